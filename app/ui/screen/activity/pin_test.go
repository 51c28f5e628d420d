package activity_test

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"gatehouse/app/journal"
	"gatehouse/app/store"
	"gatehouse/app/ui/screen/activity"
)

func TestAPinnedTaskStaysAndAPrunedOneSaysSo(t *testing.T) {
	r := newRig(t)
	r.call("fetch", args{"url": r.url + "/page"})
	r.Open(activity.New, "t1")
	r.Tap("Pin")
	r.See("Unpin")
	r.See("Pinned")
	r.Picture("task-pinned")
	r.Must(r.Core.StopTask("t1"))
	r.Must(r.Core.Pin(t.Context(), "t1", false))

	db, err := store.Open(r.Core.Home().Database())
	r.Must(err)
	defer db.Close()
	pruner := journal.Pruner{DB: db}
	_, err = pruner.Prune(t.Context(), time.Now().Add(time.Hour), time.Minute)
	r.Must(err)
	r.Open(activity.New, "t1")
	r.See("This task is no longer kept")
	r.Picture("task-pruned")
	if _, err := r.Core.Report(t.Context(), "t1"); !errors.Is(err, journal.ErrPruned) || strings.Contains(r.Text(), "Report") {
		t.Errorf("a pruned task offers a report: %v", err)
	}
	r.Open(activity.New, "")
	r.See("Earlier tasks are no longer kept")
}

// opener is an app that notes what it is asked to open.
type opener struct {
	fyne.App
	opened atomic.Pointer[url.URL]
}

func (o *opener) OpenURL(address *url.URL) error {
	o.opened.Store(address)
	return nil
}

func TestReportOpensTheTasksPage(t *testing.T) {
	r := newRig(t)
	app := &opener{App: fyne.CurrentApp()}
	fyne.SetCurrentApp(app)
	t.Cleanup(func() { fyne.SetCurrentApp(app.App) })
	r.call("fetch", args{"url": r.url + "/page"})
	r.Open(activity.New, "t1")
	r.Tap("Report")
	r.Eventually("the report", func() bool { return app.opened.Load() != nil })
	path := filepath.Join(r.Core.Home().Tasks(), "t1", "report.html")
	page, err := os.ReadFile(path)
	r.Must(err)
	if opened := app.opened.Load(); opened.Scheme != "file" || !strings.HasSuffix(opened.Path, filepath.ToSlash(path)) || !strings.Contains(string(page), "Task t1") {
		t.Errorf("opened %v", opened)
	}
}
