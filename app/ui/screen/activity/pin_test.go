package activity_test

import (
	"testing"
	"time"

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
	pruner := journal.Pruner{DB: db, RemoveFiles: func(string) error { return nil }}
	_, err = pruner.Prune(t.Context(), time.Now().Add(time.Hour), time.Minute)
	r.Must(err)
	r.Open(activity.New, "t1")
	r.See("This task is no longer kept")
	r.Picture("task-pruned")
}
