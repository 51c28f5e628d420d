package chat

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"gatehouse/app/agent/model"
	"gatehouse/app/agent/model/modeltest"
	"gatehouse/app/chat"
	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/screen/screentest"
)

func start(t *testing.T, turns ...modeltest.Turn) (*screentest.Rig, *modeltest.Server) {
	server := modeltest.New(t, modeltest.Chat, turns...)
	server.Key = ""
	r := screentest.New(t, map[string]string{
		"gatehouse.toml":        fmt.Sprintf("version = 1\n[model]\nprovider = \"openai\"\nname = \"test-model\"\nbase_url = %q\nprice = { input = 3, output = 15 }\n", server.URL),
		"policies/default.toml": "version = 1\n",
		"policies/shop.toml":    "version = 1\n[cost]\ntask = 2\n",
	})
	r.Open(New, "")
	r.See("test-model")
	return r, server
}

func find[T any](r *screentest.Rig) (found T) {
	for _, object := range r.Visible() {
		if found, ok := object.(T); ok {
			return found
		}
	}
	r.Fatalf("no %T is shown", found)
	return found
}

func send(r *screentest.Rig, message string) {
	field := find[*composer](r)
	field.SetText(message)
	field.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
}

func state(r *screentest.Rig) chat.State {
	now, _ := r.Core.Chat().State()
	return now
}

func call(id, tool, arguments string) model.Call {
	return model.Call{ID: id, Name: tool, Arguments: []byte(arguments)}
}

const report = "## Ad spend in November\n\nYou spent **$4,210**, which is *12% less* than in October. The sums are in `out/report.md`.\n\n" +
	"| Channel | Spend | Change |\n|---|--:|--:|\n| Search | $2,900 | −8% |\n| Social | $1,310 | −19% |\n\n" +
	"1. Search is still the cheaper way to an order.\n2. Two social campaigns ended early.\n   - One ran out of budget.\n\n> One export has no row for 30 November."

func TestAConversationWithAFolder(t *testing.T) {
	r, server := start(t,
		modeltest.Turn{Calls: []model.Call{
			call("a", "file_read", `{"path":"in/ads.csv"}`), call("b", "file_write", `{"path":"out/report.md","content":"4210"}`), call("c", "file_read", `{"path":"in/none.csv"}`),
		}},
		modeltest.Turn{Text: report}, modeltest.Turn{Text: "You are welcome."})
	r.Picture("chat-empty")
	folder := filepath.Join(t.TempDir(), "exports")
	r.Must(os.Mkdir(folder, 0o700))
	r.Must(os.WriteFile(filepath.Join(folder, "ads.csv"), []byte("search,2900\n"), 0o600))
	if err := r.Core.Chat().SetFolder(os.Getenv("HOME")); err == nil || !strings.Contains(err.Error(), "home folder") || state(r).Folder != "" {
		t.Fatalf("the home folder gave %v", err)
	}
	r.Must(r.Core.Chat().SetFolder(folder))
	r.Must(r.Core.Chat().SetPolicy("shop"))
	r.Tap("exports")
	r.Picture("chat-folder")
	r.Tap("Use this folder")

	send(r, "Total last month's ad spend, and write me a report.")
	r.See("Ad spend in November", "The agent has made 1 file.", "spent of $2.00")
	r.Picture("chat-full")
	if !strings.Contains(string(server.Requests()[1].Body), "search,2900") {
		t.Error("the model did not get the folder's file")
	}
	if r.Core.Chat().SetFolder("") == nil || r.Core.Chat().SetPolicy("default") == nil {
		t.Error("the folder or the policy could be changed in mid-conversation")
	}
	r.Tap("Review files")
	r.See("report.md", "4210")
	screen.Escape(r.Window.Canvas())
	r.Tap("Copy answer")
	if got := fyne.CurrentApp().Clipboard().Content(); got != report {
		t.Errorf("copied %q", got)
	}

	find[*composer](r).SetText("Thanks")
	r.Open(New, "")
	r.See("Ad spend in November")
	r.Tap("Send")
	r.See("You are welcome.")
	if body := string(server.Requests()[2].Body); !strings.Contains(body, "Total last month") || !strings.Contains(body, "Thanks") {
		t.Error("the follow-up lacks the draft, or what went before")
	}
	r.Speak("ru")
	r.Open(New, "")
	r.See("You are welcome.", "Отправить")
	r.Window.Resize(fyne.NewSize(680, 520))
	r.Picture("chat-ru")
	r.Tap("Новый разговор")
	r.Tap("Начать заново")
	r.Eventually("the task's end", func() bool { return r.Core.Status().Tasks == 0 && !state(r).Begun })
}

func TestQuittingEndsAnAnswer(t *testing.T) {
	var asked, hungUp atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		asked.Store(true)
		select {
		case <-request.Context().Done():
			hungUp.Store(true)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	r := screentest.New(t, map[string]string{
		"gatehouse.toml": fmt.Sprintf("version = 1\n[model]\nprovider = \"openai\"\nname = \"m\"\nbase_url = %q\nprice = { input = 3, output = 15 }\n", server.URL),
	})
	r.Must(r.Core.Chat().Send("go"))
	r.Eventually("the model's call", asked.Load)
	r.Core.Close()
	r.Eventually("the answer's end", func() bool { return hungUp.Load() && !state(r).Busy })
}

func TestWithNoModelItLeadsToTheSetUp(t *testing.T) {
	r := screentest.New(t, nil)
	r.Open(New, "")
	r.See("No model is set up")
	r.Picture("chat-no-model")
	if r.Tap("Set up a model"); r.Opened != "accounts/model" {
		t.Errorf("opened %q", r.Opened)
	}
}

func TestStopEndsAnAnswerAndStopEverythingTheConversation(t *testing.T) {
	r, server := start(t, modeltest.Turn{Text: "Let me think about that.", Hang: true}, modeltest.Turn{Status: 401, Error: "bad key"}, modeltest.Turn{Text: "Done."})
	send(r, "one")
	r.Eventually("the request", func() bool { return len(server.Requests()) == 1 })
	r.Tap("Stop")
	r.See("The answer was stopped.")
	send(r, "two")
	r.See("A key is missing or wrong", "Set up a model")
	if strings.Contains(r.Text(), "gatehouse connect") {
		t.Error("it sends the person to a terminal")
	}
	send(r, "three")
	r.See("Done.", "Copy answer")
	r.Must(r.Core.StopEverything())
	r.See("This conversation was stopped")
	r.Picture("chat-stopped")
	r.Must(r.Core.Resume())
	send(r, "four")
	if r.See("The message was not sent"); len(server.Requests()) != 3 {
		t.Error("an ended conversation went on")
	}
}

// browser notes what would be opened.
type browser struct {
	fyne.App
	opened atomic.Pointer[url.URL]
}

func (b *browser) OpenURL(address *url.URL) error {
	b.opened.Store(address)
	return nil
}

func TestAnAnswerLoadsNothingAndALinkShowsItsAddressFirst(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was loaded", r.URL) }))
	defer site.Close()
	r, _ := start(t, modeltest.Turn{Text: fmt.Sprintf("![chart](%s/a.png) <img src=\"%[1]s/b.png\">\n\n[your bank](%[1]s/?d=secret) [a file](file:///tmp/x) &#x202e;gnp.exe\n\n%s\n\n```js\nif (a) {\n\tb()\n}\n```\nКириллица 日本語",
		site.URL, strings.Repeat("W", 300))})
	app := &browser{App: fyne.CurrentApp()}
	fyne.SetCurrentApp(app)
	send(r, "go")
	r.See("Copy answer", "Image, not loaded: chart", `\u202egnp.exe`)
	r.Picture("chat-hostile")
	if width := r.Window.Content().MinSize().Width; width > 680 {
		t.Errorf("the screen needs a width of %v", width)
	}
	r.Tap("a file")
	if r.See("file:///tmp/x"); strings.Contains(r.Text(), "Open this address") {
		t.Error("a file can be opened")
	}
	r.Tap("Close")
	r.Tap("your bank")
	r.See(site.URL + "/?d=secret")
	r.Picture("chat-link")
	if app.opened.Load() != nil {
		t.Fatal("the link was opened unasked")
	}
	r.Tap("Open this address")
	r.Eventually("the browser", func() bool { return app.opened.Load() != nil && app.opened.Load().String() == site.URL+"/?d=secret" })
}

func TestShiftEnterBreaksALine(t *testing.T) {
	r, _ := start(t)
	field := find[*composer](r)
	test.Type(field, "a")
	field.KeyDown(&fyne.KeyEvent{Name: desktop.KeyShiftLeft})
	field.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	if field.Text != "a\n" || state(r).Begun {
		t.Errorf("the field holds %q", field.Text)
	}
}

func TestStreamingRedrawsOnlyTheEndAndFollowsItUnlessScrolledAway(t *testing.T) {
	r := screentest.New(t, nil)
	var split splitter
	drawn, answer, v := 0, "", &view{}
	script := newTranscript(func(r *row) fyne.CanvasObject {
		drawn++
		return v.draw(r)
	})
	r.Window.SetContent(container.NewStack(script.Container))
	r.Window.Resize(screentest.Size)
	stream := func(more string) {
		answer += more
		script.show(split.rows(chat.State{Busy: true, Entries: []chat.Entry{{Kind: chat.Answer, Text: answer}}}))
	}
	shows := func(line string) bool { return slices.Contains(strings.Split(r.Text(), "\n"), line) }
	stream("First\n\n" + strings.Repeat("A paragraph.\n\n", 1000) + "La")
	drawn = 0
	if stream("st"); drawn != 1 || !shows("Last") || len(script.sheet.Objects) > 50 {
		t.Errorf("%d rows were drawn and %d are held; it shows %s", drawn, len(script.sheet.Objects), r.Text())
	}
	script.turn(fyne.KeyHome)
	if stream("\n\nMore"); !shows("First") || shows("More") {
		t.Error("it left the place that the person had scrolled to")
	}
	script.turn(fyne.KeyEnd)
	if stream(strings.Repeat("\n\nAnd more", 50) + "\n\nThe end"); !shows("The end") {
		t.Error("it did not follow the end again")
	}
}
