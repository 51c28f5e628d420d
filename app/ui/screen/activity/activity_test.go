package activity_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/control"
	"gatehouse/app/task"
	"gatehouse/app/tools"
	"gatehouse/app/ui/screen/activity"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

type args = map[string]any

// rig is a core with one agent, and a server that counts the writes that reach it.
type rig struct {
	*screentest.Rig
	agent        *control.Client
	url, exports string
	writes       atomic.Int32
}

func newRig(t *testing.T) *rig {
	r := &rig{exports: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodGet {
			r.writes.Add(1)
		}
		if request.URL.Path == "/page" {
			_, _ = io.WriteString(w, page)
			return
		}
		_, _ = io.WriteString(w, "three orders")
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	r.Rig = screentest.New(t, map[string]string{"policies/default.toml": fmt.Sprintf(
		"version = 1\n# Mine.\n[network]\nunlisted = \"ask\"\ninternal = [%q]\nallow = [\"GET %[2]s\"]\ndeny = [\"* %[2]s/admin/**\"]\n[files]\nexport_to = %[3]q\n",
		strings.TrimPrefix(r.url, "http://"), r.url, r.exports)})
	var err error
	r.agent, err = control.Dial(t.Context(), r.Home, &task.Options{Policy: "default"})
	r.Must(err)
	t.Cleanup(r.agent.Close)
	return r
}

// call makes a call, says no to any question, and counts those.
func (r *rig) call(tool string, arguments args) (result tools.Result, asked int) {
	r.Helper()
	encoded, err := json.Marshal(arguments)
	r.Must(err)
	var done atomic.Bool
	go func() {
		defer done.Store(true)
		result, err = r.agent.Call(r.Context(), task.Call{Tool: tool, Arguments: encoded, Client: "Claude Desktop"})
	}()
	r.Eventually("the call's end", func() bool {
		for _, q := range r.Core.Questions().Waiting() {
			if r.Core.Questions().Answer(q.ID, guard.Answer{Choice: guard.Deny}) {
				asked++
			}
		}
		return done.Load()
	})
	r.Must(err)
	return result, asked
}

func (r *rig) order() (tools.Result, int) {
	return r.call("fetch", args{"url": r.url + "/orders?for=me", "method": "POST", "body": "{\n\"item\": \"kettle\"\n}"})
}

func TestARefusalIsUndoneAndThenAllowed(t *testing.T) {
	r := newRig(t)
	r.Open(activity.New, "")
	r.See("No agent has worked here yet")
	r.Picture("activity-empty")
	r.call("fetch", args{"url": r.url + "/orders"})
	r.call("fetch", args{"url": r.url + "/admin/users"})
	r.order()
	r.See("Refused: 2")
	r.Tap("Claude Desktop")
	r.See("200 OK", "You were asked", "POST "+r.url, "Agent's call", "POST "+strings.TrimPrefix(r.url, "http://"))
	r.Picture("task-full")
	r.Tap("You were asked")
	r.See("What you were shown", "kettle")
	r.Picture("step-question")
	r.Tap("Close")
	r.Tap("GET " + r.url + "/admin/users")
	r.See("outranks any rule")
	if strings.Contains(r.Text(), "Allow this next time") {
		t.Error("a rule is offered against a deny rule")
	}
	r.Tap("Go to the policy")
	if r.Opened != "policies/default" {
		t.Errorf("opened %q", r.Opened)
	}

	write := "POST " + r.url + "/orders?for=***"
	r.Tap("Writes")
	if _, asked := r.order(); asked != 0 {
		t.Fatal("a refused question was asked again")
	}
	r.Tap(write)
	r.See("Let it ask again")
	r.Picture("step-refused")
	r.Tap("Let it ask again")
	r.See("Your refusal is undone")
	r.Tap("Close")
	if _, asked := r.order(); asked != 1 || r.writes.Load() != 0 {
		t.Fatalf("after the undoing: %d questions, %d writes", asked, r.writes.Load())
	}

	r.Tap(write)
	r.Tap("Allow this next time")
	r.See(`allow = ["POST ` + r.url + `/orders"]`)
	r.Picture("step-rule")
	r.Tap("Add the rule")
	r.See("The rule is added")
	r.Tap("Close")
	if result, asked := r.order(); result.Error != nil || asked != 0 || r.writes.Load() != 1 {
		t.Fatalf("under the new rule: %v, %d questions, %d writes", result.Error, asked, r.writes.Load())
	}
	if _, asked := r.call("fetch", args{"url": r.url + "/orders/1", "method": "POST"}); asked != 1 || r.writes.Load() != 1 {
		t.Error("the rule allows more than it showed")
	}

	r.Tap("Stop")
	r.See("Stopped")
	if result, _ := r.call("list_access", args{}); result.Error == nil || result.Error.Code != fault.Stopped {
		t.Errorf("the agent went on after Stop: %+v", result)
	}
}

func TestARefusedFlowIsUndoneAndThenShared(t *testing.T) {
	r := newRig(t)
	folder := t.TempDir()
	r.Must(os.WriteFile(filepath.Join(folder, "diary.txt"), []byte("private"), 0o600))
	r.Must(r.Core.EditPolicy("default", func(source []byte) ([]byte, error) { return fmt.Appendf(source, "input = %q\n", folder), nil }))
	r.call("file_read", args{"path": "in/diary.txt"})
	fetch := func(n, questions int) tools.Result {
		t.Helper()
		result, asked := r.call("fetch", args{"url": fmt.Sprint(r.url, "/", n)})
		if asked != questions {
			t.Fatalf("fetch %d put %d questions: %s", n, asked, result.Text())
		}
		return result
	}
	for n, questions := range []int{1, 1, 1, 0} {
		fetch(n, questions)
	}
	r.Open(activity.New, "t1")
	r.Tap("Refusals")
	r.Tap("GET " + r.url + "/3")
	r.Tap("Let it ask again")
	r.See("Your refusal is undone")
	r.Tap("Close")
	fetch(3, 1)
	r.Tap("GET " + r.url + "/3")
	r.Tap("Allow this next time")
	r.See("[files]", "share_with")
	r.Tap("Add the rule")
	r.See("The rule is added")
	if result := fetch(3, 0); result.Error != nil {
		t.Error(result.Error)
	}
}

func TestOnlyTheBytesThatWereShownAreExported(t *testing.T) {
	r := newRig(t)
	report := filepath.Join(r.exports, "report.csv")
	holds := func(want string) {
		t.Helper()
		if got, err := os.ReadFile(report); err != nil || string(got) != want {
			t.Fatalf("the report holds %q, %v", got, err)
		}
	}
	r.Must(os.WriteFile(report, []byte("item\nold\n"), 0o600))
	r.call("file_write", args{"path": "out/report.csv", "content": "item\nshown\n"})
	r.call("file_write", args{"path": "out/scrap.txt", "content": "scrap"})
	r.Open(activity.New, "t1")
	r.Tap("2 files to review")
	r.See("-old", "+shown")
	r.Picture("files-full")
	r.call("file_write", args{"path": "out/report.csv", "content": "item\nswapped\n"})
	r.Tap("Export")
	r.See("has changed since it was shown")
	holds("item\nold\n")
	r.Tap("Close")

	r.Tap("2 files to review")
	r.See("+swapped")
	r.Tap("Export")
	r.See("Exported to", "+scrap")
	holds("item\nswapped\n")
	r.Tap("Discard")
	r.See("for good")
	r.Tap("Discard")
	r.See("No file is waiting")
	r.Tap("Close")
	r.Eventually("the button to go", func() bool { return !strings.Contains(r.Text(), "to review") })
	for _, path := range []string{filepath.Join(r.exports, "scrap.txt"), filepath.Join(r.Home.Tasks(), "t1", "out", "scrap.txt")} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s exists", path)
		}
	}
}

func (r *rig) list() *widget.List {
	for _, object := range r.Visible() {
		if list, ok := object.(*widget.List); ok {
			return list
		}
	}
	r.Fatal("no list is shown")
	return nil
}

func TestATimelineFollowsItsEndUnlessThePersonHasScrolled(t *testing.T) {
	r := newRig(t)
	fetch := func(n int) string {
		r.call("fetch", args{"url": fmt.Sprint(r.url, "/page/", n)})
		return fmt.Sprint("GET ", r.url, "/page/", n)
	}
	for n := range 10 {
		fetch(n)
	}
	r.Open(activity.New, "t1")
	r.See(fetch(10))
	r.See(fetch(11))
	list := r.list()
	list.ScrollToOffset(120)
	steps := list.Length()
	fetch(12)
	r.Eventually("more steps", func() bool { return list.Length() > steps })
	if offset := list.GetScrollOffset(); offset != 120 {
		t.Errorf("the list moved to %v", offset)
	}
}

func TestTheListIsSearched(t *testing.T) {
	r := newRig(t)
	r.call("file_write", args{"path": "out/a.txt", "content": "a"})
	r.call("task_end", args{})
	r.call("fetch", args{"url": r.url + "/admin/\u202e" + strings.Repeat("long", 90)})
	r.order()
	r.call("task_end", args{})
	r.call("fetch", args{"url": r.url + "/parcels"})
	r.Open(activity.New, "")
	r.See("t1", "t2", "t3", "1 file to review", "Refused: 2")
	r.Picture("activity-full")
	field := r.Entry("Search by site, address, tool, agent or task")
	field.SetText("parcels")
	r.Eventually("one task", func() bool { return strings.Contains(r.Text(), "· t3") && !strings.Contains(r.Text(), "· t2") })
	field.SetText("nowhere")
	r.See("Nothing matches")
	r.Open(activity.New, "t99")
	r.See("Nothing matches")

	r.Speak("ru")
	r.Open(activity.New, "")
	r.See("· t2")
	r.Picture("activity-ru")
	r.Open(activity.New, "t2")
	r.See("POST")
	r.Window.Resize(fyne.NewSize(680, 520))
	r.Picture("task-ru")
}
