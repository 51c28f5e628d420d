package report_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/report"
	"gatehouse/app/store"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

type row = map[string]any

// rig is a journal with one open task.
type rig struct {
	*testing.T
	home    home.Home
	db      *sql.DB
	journal *journal.Journal
	task    *journal.Task
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t}
	var err error
	r.home, err = home.At(t.TempDir())
	r.must(err)
	r.must(r.home.Create())
	r.db, err = store.Open(r.home.Database())
	r.must(err)
	r.journal = journal.New(r.db)
	t.Cleanup(func() { _, _ = r.journal.Close(), r.db.Close() })
	r.task, err = r.journal.Begin(journal.TaskInfo{Workspace: "default"})
	r.must(err)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// want makes the page, and checks how often each text is in it.
func (r *rig) want(counts map[string]int) string {
	r.Helper()
	r.must(r.journal.Flush())
	var page strings.Builder
	r.must(report.Write(r.Context(), &page, r.home, r.db, "t1"))
	for text, want := range counts {
		if got := strings.Count(page.String(), text); got != want {
			r.Errorf("%q is there %d times, want %d", text, got, want)
		}
	}
	return page.String()
}

func TestThePageSaysHowFarItCanBeTrusted(t *testing.T) {
	r := newRig(t)
	r.want(map[string]int{"had not ended": 1, "was abandoned": 0})
	r.must(r.task.End(journal.OutcomeAbandoned, row{}))
	r.want(map[string]int{"had not ended": 0, "was abandoned": 1, "chain verifies": 1, "does not verify": 0})
	_, err := r.db.Exec(`UPDATE journal SET time = 1 WHERE type = 'task_start'`)
	r.must(err)
	r.want(map[string]int{"chain verifies": 0, "does not verify": 1})
}

func TestAPrunedTaskIsSaidToBeSo(t *testing.T) {
	r := newRig(t)
	r.must(r.task.End("ended", row{}))
	r.want(map[string]int{"was pruned": 0, "Requests": 1})
	_, err := (&journal.Pruner{DB: r.db}).Prune(r.Context(), time.Now().Add(time.Minute), time.Nanosecond)
	r.must(err)
	r.want(map[string]int{"was pruned": 1, "Requests": 0, "verifies": 0})
}

func TestALaterExportIsInItsOwnTasksReport(t *testing.T) {
	r := newRig(t)
	r.must(r.task.End("ended", row{}))
	for _, task := range []string{"t1", "t2"} {
		r.journal.Note("use", row{"of_task": task, "action": 1, "tool": "file_export", "files": []row{{"path": "out/a", "sha256": "of-" + task}}})
		r.journal.Note("used", row{"of_task": task, "action": 1})
	}
	r.want(map[string]int{">Exported<": 1, "SHA-256 of-t1": 1, "of-t2": 0, "Afterwards": 1})
}

func TestWhatCameAfterwardsIsInPlainWords(t *testing.T) {
	r := newRig(t)
	r.must(r.task.End("stopped", row{}))
	r.task.Append("reply", row{"action": 1, "url": "https://shop.example/slow", "status": 201})
	r.journal.Note("refusal_undone", row{"of_task": "t1", "undo": []string{"a"}})
	r.journal.Note("discard", row{"of_task": "t1", "path": "out/a"})
	r.want(map[string]int{
		"after the task had ended": 1, "shop.example/slow": 1, "201 Created": 1, "You took back a refusal": 1, "You discarded a file": 1,
		">late<": 0, "refusal_undone": 0, ">discard<": 0,
	})
}

func TestOnlyImagesInTheTasksFolderAreEmbedded(t *testing.T) {
	r := newRig(t)
	var picture bytes.Buffer
	r.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	folder, outside := filepath.Join(r.home.Tasks(), "t1", "screenshots"), filepath.Join(r.home.Tasks(), "0001.png")
	r.must(os.MkdirAll(folder, 0o700))
	r.must(os.WriteFile(outside, picture.Bytes(), 0o600))
	r.must(os.WriteFile(filepath.Join(folder, "0001.png"), picture.Bytes(), 0o600))
	r.must(os.WriteFile(filepath.Join(folder, "0002.jpg"), []byte("<svg/>"), 0o600))
	if err := os.Symlink(outside, filepath.Join(folder, "0003.png")); err != nil {
		t.Skip(err)
	}
	for _, name := range []string{"0001.png", "0002.jpg", "0003.png", "0004.jpg", "../../0001.png"} {
		r.task.Append("browser", row{"screenshot": "screenshots/" + name})
	}
	r.task.Append("browser", row{"screenshot": outside})
	r.want(map[string]int{"data:image/png": 1, "<img": 1, "not an image": 2, "is missing": 1, "not a screenshot": 2})
}

func TestALongTaskLosesOnlyOrdinarySteps(t *testing.T) {
	const requests = 10_000
	r := newRig(t)
	r.task.Append("call", row{"call": 1, "tool": "run_script"})
	for i := 1; i <= requests; i++ {
		request := row{"action": i, "method": "GET", "url": "https://shop.test/read", "write": i%100 == 1}
		if i%100 == 50 {
			request["refused"] = "denied"
			r.task.Append("sign", row{"kind": "burst", "message": "odd"})
			r.task.Append("question", row{"question": fmt.Sprint(i), "summary": "may I"})
		}
		if r.task.Append("request", request); request["refused"] == nil {
			r.task.Append("reply", row{"action": i, "url": request["url"], "status": 200})
		}
	}
	r.task.Append("result", row{"call": 1, "code": "limit"})
	r.must(r.task.End("ended", row{}))
	page := r.want(map[string]int{
		`refused refusal"`: 100, `executed write"`: 100, `step sign"`: 100, `step question"`: 100, "card approval": 100, "Over a limit": 1, "<td>10000</td>": 1,
	})
	shown, leftOut := strings.Count(page, `class="step `), 0
	for _, rest := range strings.Split(page, "steps left out: ")[1:] {
		var n int
		_, err := fmt.Sscanf(rest, "%d", &n)
		r.must(err)
		leftOut += n
	}
	if all := requests + 204; shown > all/4 || shown+leftOut != all {
		t.Errorf("%d steps are shown and %d said to be left out, of %d", shown, leftOut, all)
	}
}

func TestCostAndUploadsAreAddedUp(t *testing.T) {
	r := newRig(t)
	r.want(map[string]int{"No cost was recorded": 1, ">Uploaded<": 0})
	const url = "https://shop.test/up"
	r.task.Append("request", row{"action": 1, "method": "POST", "url": url, "write": true, "files": []row{{"path": "in/a", "sha256": "sent"}}})
	r.task.Append("reply", row{"action": 1, "url": url, "status": 200, "cost": 2 * policies.Dollar})
	r.task.Append("request", row{"action": 2, "method": "POST", "url": url, "refused": "denied", "files": []row{{"path": "in/b", "sha256": "held"}}})
	r.task.Append("cap_raised", row{"amount": 5 * policies.Dollar})
	r.want(map[string]int{"$2.00</b> in all so far": 1})
	r.must(r.task.End("ended", row{"usage": guard.Usage{Cost: 3 * policies.Dollar}}))
	r.want(map[string]int{
		"$3.00</b> in all<": 1, "$2.00 at <code>https://shop.test<": 1, "raised a cap by $5.00": 1, "No cost was recorded": 0,
		">Uploaded<": 1, ">Upload refused<": 1, "SHA-256 sent": 1, "SHA-256 held": 1,
	})
}
