package journal

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gatehouse/app/store"
)

const day = 24 * time.Hour

func prune(t testing.TB, db *sql.DB, ahead, keep time.Duration) (removed []string) {
	t.Helper()
	p := Pruner{DB: db, RemoveFiles: func(task string) error { removed = append(removed, task); return nil }}
	_, err := p.Prune(context.Background(), time.Now().Add(ahead), keep)
	must(t, err)
	return removed
}

func pin(t testing.TB, db *sql.DB, id string, pinned bool) {
	t.Helper()
	_, err := Pin(context.Background(), db, id, pinned)
	must(t, err)
}

func TestOldTasksArePrunedAroundAPinnedOne(t *testing.T) {
	db := sample(t)
	pin(t, db, "t2", true)
	pin(t, db, "t4", true)
	if removed := prune(t, db, day, 2*day); removed != nil {
		t.Fatalf("young tasks went: %v", removed)
	}
	if removed := prune(t, db, 2*day, day); !slices.Equal(removed, []string{"t1", "t3"}) {
		t.Fatalf("removed %v", removed)
	}
	if _, types := rowsOf(t, db, Filter{}); types != "task_start request reply task_end task_start request prune" || intact(t, db).Pruned != 2 {
		t.Errorf("left %s", types)
	}
	_, pinErr := Pin(t.Context(), db, "t1", true)
	_, verifyErr := VerifyTask(t.Context(), db, "t1")
	_, _, readErr := readPage(t.Context(), db, Filter{Task: "t1"})
	if !errors.Is(pinErr, ErrPruned) || !errors.Is(verifyErr, ErrPruned) || !errors.Is(readErr, ErrPruned) {
		t.Error(pinErr, verifyErr, readErr)
	}
	if found, err := FindTasks(t.Context(), db, TaskQuery{}); err != nil || len(found) != 2 || !found[1].Pinned {
		t.Error(found, err)
	}
	pin(t, db, "t2", false)
	prune(t, db, 2*day, day)
	_, newest, err := Newest(t.Context(), db)
	must(t, err)
	prune(t, db, 4*day, day)
	intact(t, db)
	pin(t, db, "t4", false)
	if rows, types := rowsOf(t, db, Filter{}); types != "task_start request unpin" || rows[2].ID <= newest {
		t.Errorf("left %v after row %d", rows, newest)
	}
	intact(t, db)
}

func TestALateRowOfAPinnedTaskStays(t *testing.T) {
	j, db := open(t)
	task := start(t, j)
	must(t, task.End("done", nil))
	task.Append("reply", nil)
	must(t, j.Flush())
	pin(t, db, "t1", true)
	prune(t, db, 2*day, day)
	if _, types := rowsOf(t, db, Filter{}); !strings.Contains(types, TypeLate) {
		t.Errorf("left %s", types)
	}
}

// Scraps may stay where SQLite has moved rows between pages, but not one in a hundred.
func TestPrunedTextIsOverwritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	j, db := openAt(t, path)
	gone, stays := start(t, j), start(t, j)
	random := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		gone.Append("request", fields{"url": strings.Repeat("pruned-text", 1+random.IntN(30)*random.IntN(20))})
		stays.Append("request", fields{"url": "pinned-text"})
	}
	must(t, errors.Join(gone.End("done", nil), stays.End("done", nil)))
	pin(t, db, stays.ID(), true)
	prune(t, db, 2*day, day)
	file, err := os.ReadFile(path)
	log, logErr := os.ReadFile(path + "-wal")
	must(t, errors.Join(err, logErr))
	if left := bytes.Count(append(file, log...), []byte("pruned-text")); left > 1500 || len(log) > 1<<16 || !bytes.Contains(file, []byte("pinned-text")) {
		t.Errorf("%d pieces are left", left)
	}
	exec(t, db, `VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`) // as the docs advise
	if file, err = os.ReadFile(path); err != nil || bytes.Contains(file, []byte("pruned-text")) {
		t.Error("scraps outlived a VACUUM", err)
	}
	must(t, store.Check(t.Context(), path))
	intact(t, db)
}

// A trigger stands for a crash or a full disk: the transaction in which it fires is lost.
func TestPruningThatIsCutOffVerifiesAndGoesOn(t *testing.T) {
	for _, point := range []string{
		`INSERT ON events WHEN new.kind = 'prune'`, `DELETE ON journal WHEN old.id = 100`,
		`UPDATE ON tasks WHEN new.pruned = 2`, `DELETE ON journal WHEN old.task = 0`,
	} {
		j, db := open(t)
		j.Note("stop", nil)
		task := start(t, j)
		for range 2 * pruneRows {
			task.Append("request", nil)
		}
		must(t, task.End("done", nil))
		exec(t, db, `CREATE TRIGGER cut BEFORE `+point+` BEGIN SELECT raise(FAIL, 'full'); END`)
		p := Pruner{DB: db}
		if _, err := p.Prune(t.Context(), time.Now().Add(2*day), day); err == nil {
			t.Fatalf("%s did not fire", point)
		}
		intact(t, db)
		exec(t, db, `DROP TRIGGER cut`)
		prune(t, db, 2*day, day)
		if _, types := rowsOf(t, db, Filter{}); types != "prune" || intact(t, db).Pruned != 1 {
			t.Errorf("%s left %.80s", point, types)
		}
	}
}

func TestALeapOfTheClockIsDoubtedForADay(t *testing.T) {
	db := sample(t)
	for _, ahead := range []time.Duration{400 * day, 400*day + time.Hour, 0, -400 * day, 0, 400 * day} {
		if removed := prune(t, db, ahead, 30*day); removed != nil {
			t.Fatalf("at %v it removed %v", ahead, removed)
		}
	}
	if removed := prune(t, db, 402*day, 30*day); len(removed) != 3 {
		t.Errorf("removed %v", removed)
	}
	intact(t, db)
}

func TestATaskThatEndedUnderAClockSetBackIsKeptInFull(t *testing.T) {
	j, db := open(t)
	exec(t, db, fmt.Sprintf(`UPDATE clock SET believed = %d`, time.Now().Add(400*day).UnixMicro()))
	must(t, start(t, j).End("done", nil))
	if early, due := prune(t, db, 400*day, day), prune(t, db, 402*day, day); early != nil || len(due) != 1 {
		t.Error(early, due)
	}
}

func TestATrimThatWasOvertakenIsDropped(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*sql.DB)
		stays     bool
	}{
		"nothing": {func(*sql.DB) {}, false},
		"a pin":   {func(db *sql.DB) { pin(t, db, "t1", true) }, true},
	} {
		j, db := open(t)
		must(t, start(t, j).End("done", nil))
		j.Note("discard", fields{"of_task": "t1"})
		must(t, j.Flush())
		later := time.Now().Add(2 * day).UnixMicro()
		p := pass{&Pruner{DB: db}, later, later, day.Microseconds()}
		next, err := p.nextTrim(t.Context())
		must(t, err)
		c.meanwhile(db)
		must(t, p.step(t.Context(), func(tx *sql.Tx) error { return p.applyTrim(t.Context(), tx, next) }))
		if _, types := rowsOf(t, db, Filter{}); strings.Contains(types, "discard") != c.stays {
			t.Errorf("after %s, %q is left", name, types)
		}
		intact(t, db)
	}
}

func TestAPinThatComesJustBeforeThePruningHolds(t *testing.T) {
	db, later := sample(t), time.Now().Add(2*day).UnixMicro()
	p := pass{&Pruner{DB: db}, later, later, day.Microseconds()}
	due, err := p.due(t.Context(), notes)
	must(t, err)
	pin(t, db, "t2", true)
	must(t, p.step(t.Context(), func(tx *sql.Tx) error { return p.mark(t.Context(), tx, due) }))
	if removed := prune(t, db, 2*day, day); len(due) != 3 || !slices.Equal(removed, []string{"t1", "t3"}) {
		t.Errorf("of %v, removed %v", due, removed)
	}
	intact(t, db)
}

func TestARowAboutARunningTaskStays(t *testing.T) {
	j, db := open(t)
	j.Note("load", nil)
	j.Note("refusal_undone", fields{"of_task": start(t, j).ID()})
	must(t, j.Flush())
	prune(t, db, 2*day, day)
	if _, types := rowsOf(t, db, Filter{}); types != "task_start refusal_undone" {
		t.Errorf("left %s", types)
	}
	intact(t, db)
}
