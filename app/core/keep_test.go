package core

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"gatehouse/app/budget"
	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/kept"
	"gatehouse/app/store"
)

func TestPruningTakesFilesAndCostsButNotAPinnedTasks(t *testing.T) {
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	h := home.Home{Data: t.TempDir()}
	db, err := store.Open(h.Database())
	check(nil, err)
	defer db.Close()
	c, j := &Core{options: Options{Home: h}, db: db, ledger: budget.NewLedger(db, time.Now)}, journal.New(db)
	defer j.Close()
	for _, id := range []string{"t1", "t2", "t3", "stray"} {
		dir := filepath.Join(h.Tasks(), id)
		check(nil, errors.Join(os.MkdirAll(dir, 0o700), os.Chtimes(dir, time.Unix(1, 0), time.Unix(1, 0))))
		if id != "stray" {
			task, err := j.Begin(journal.TaskInfo{})
			check(nil, err)
			check(nil, task.End("done", nil))
		}
	}
	check(db.Exec(`INSERT INTO ledger VALUES (1, 1, 't1', 'a', '', 1), (2, 1, 't2', 'b', '', 1), (3, 1, 't3', 'c', '', 1), (4, ?, 't3', 'c', '', 1)`, time.Now().UnixMicro()))
	check(nil, c.Pin(t.Context(), "t2", true))
	pruner := &journal.Pruner{DB: db, RemoveFiles: func(task string) error { return kept.Remove(h, task) }}
	check(pruner.Prune(t.Context(), time.Now().Add(time.Hour), time.Minute))
	check(nil, c.prune(t.Context(), pruner, time.Minute, time.Now()))
	var costs string
	check(nil, db.QueryRow(`SELECT group_concat(id) FROM (SELECT id FROM ledger ORDER BY id)`).Scan(&costs))
	if left, err := os.ReadDir(h.Tasks()); err != nil || len(left) != 1 || left[0].Name() != "t2" || costs != "2,3,4" {
		t.Error(left, err, costs)
	}
}
