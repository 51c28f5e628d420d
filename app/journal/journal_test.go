package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"gatehouse/app/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fields = map[string]any

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t testing.TB, path string) (*Journal, *sql.DB) {
	t.Helper()
	db, err := store.Open(path)
	must(t, err)
	j := New(db)
	t.Cleanup(func() { j.Close(); db.Close() })
	return j, db
}

func open(t testing.TB) (*Journal, *sql.DB) { return openAt(t, filepath.Join(t.TempDir(), "db")) }

func start(t testing.TB, j *Journal) *Task {
	t.Helper()
	task, err := j.Begin(TaskInfo{Workspace: "default", Client: "test", Version: "1.2.3", PolicyHash: "abc"})
	must(t, err)
	return task
}

func exec(t testing.TB, db *sql.DB, statements string) {
	t.Helper()
	_, err := db.Exec(statements)
	must(t, err)
}

func rowsOf(t testing.TB, db *sql.DB, filter Filter) (rows []Row, types string) {
	t.Helper()
	var names []string
	for row, err := range Rows(t.Context(), db, filter) {
		must(t, err)
		rows, names = append(rows, row), append(names, row.Type)
	}
	return rows, strings.Join(names, " ")
}

func intact(t testing.TB, db *sql.DB) Report {
	t.Helper()
	report, err := Verify(t.Context(), db)
	if err != nil || !report.OK {
		t.Fatalf("verify: %v, %v", report.Problems, err)
	}
	return report
}

func TestATaskFromStartToSeal(t *testing.T) {
	j, db := open(t)
	task := start(t, j)
	task.Append("request", fields{"id": int64(1<<53 + 1), "refused": "denied", "write": true})
	j.Note("stop", nil)
	must(t, task.Commit("request", fields{"write": true}))
	if _, types := rowsOf(t, db, Filter{}); types != "task_start request stop request" {
		t.Errorf("after a commit: %s", types)
	}
	must(t, task.End("done", fields{"n": 1}))
	rows, _ := rowsOf(t, db, Filter{Task: "t1"})
	for i, want := range []string{
		`"task":"t1","type":"task_start","workspace":"default","client":"test","version":"1.2.3","policy_hash":"abc"}`,
		`"type":"request","id":9007199254740993,"refused":"denied","write":true}`,
		`"type":"request","write":true}`,
		`"type":"task_end","n":1,"outcome":"done"}`,
	} {
		if text, err := json.Marshal(rows[i]); err != nil || !strings.HasSuffix(string(text), want) {
			t.Errorf("row %d: %s, %v", i, text, err)
		}
	}
	if _, types := rowsOf(t, db, Filter{AfterID: 2}); types != "stop request task_end" {
		t.Errorf("after row 2: %s", types)
	}
	tasks, err := Tasks(t.Context(), db)
	if err != nil || len(tasks) != 1 || tasks[0].Outcome != "done" || tasks[0].Rows != 4 || tasks[0].Ended.IsZero() {
		t.Errorf("%+v, %v", tasks, err)
	}
	if counts, err := Count(t.Context(), db, "t1"); err != nil || counts != (Counts{Requests: 2, Writes: 1, Refused: 1}) {
		t.Errorf("%+v, %v", counts, err)
	}
	if _, err := Count(t.Context(), db, "t2"); !errors.Is(err, ErrNoTask) {
		t.Error(err)
	}
	intact(t, db)
}

func TestAnEndedTaskStaysAsSealed(t *testing.T) {
	j, db := open(t)
	task := start(t, j)
	must(t, task.End("stopped", nil))
	must(t, task.End("done", nil))
	task.Append("reply", fields{"status": 200})
	if err := task.Commit("request", nil); !errors.Is(err, ErrEnded) {
		t.Errorf("commit after the end: %v", err)
	}
	rows, types := rowsOf(t, db, Filter{})
	if types != "task_start task_end late" || string(rows[2].Fields) != `{"of_task":"t1","row":{"status":200},"row_type":"reply"}` {
		t.Errorf("%s: %s", types, rows[len(rows)-1].Fields)
	}
	intact(t, db)
	must(t, j.Close())
	if err := task.Commit("request", nil); !errors.Is(err, ErrClosed) {
		t.Errorf("commit after Close: %v", err)
	}
}

func TestFieldsThatAreNoObject(t *testing.T) {
	j, db := open(t)
	task := start(t, j)
	task.Append("odd", 7)
	if task.Commit("request", make(chan int)) == nil {
		t.Error("a row that cannot be recorded was committed")
	}
	must(t, j.Close())
	if rows, types := rowsOf(t, db, Filter{}); types != "task_start odd" || !strings.Contains(string(rows[1].Fields), "unrecorded") {
		t.Error(types)
	}
}

func TestTwoWritersAndAReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	first, db := openAt(t, path)
	second, _ := openAt(t, path)
	var group sync.WaitGroup
	for _, j := range []*Journal{first, second, first, second} {
		task := start(t, j)
		group.Go(func() {
			for i := range 300 {
				task.Append("request", fields{"n": i})
				j.Note("note", nil)
				if i%60 == 0 && task.Commit("write", nil) != nil {
					t.Error("a commit failed")
				}
			}
			if err := task.End("done", nil); err != nil {
				t.Error(err)
			}
		})
	}
	for range 5 {
		intact(t, db)
	}
	group.Wait()
	if rows, _ := rowsOf(t, db, Filter{}); len(rows) != 4*607 || intact(t, db).Tasks != 4 {
		t.Errorf("%d rows", len(rows))
	}
}

func TestFollowSeesBatchedRowsAndEndsWithItsTask(t *testing.T) {
	j, db := open(t)
	task := start(t, j)
	var types []string
	for row, err := range Follow(t.Context(), db, Filter{Task: "t1"}) {
		must(t, err)
		switch types = append(types, row.Type); row.Type {
		case TypeTaskStart:
			task.Append("request", nil)
		case "request":
			must(t, task.End("done", nil))
		}
	}
	if !slices.Equal(types, []string{TypeTaskStart, "request", TypeTaskEnd}) {
		t.Error(types)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, err := range Follow(ctx, db, Filter{}) {
		must(t, err)
		cancel()
	}
}

func TestAbandonedTasksAreClosedAndTheirIDsNotReused(t *testing.T) {
	j, db := open(t)
	must(t, start(t, j).End("done", nil))
	task := start(t, j)
	must(t, task.Commit("request", fields{"action": 1, "write": true}))
	task.Append("reply", fields{"action": 1})
	task.Append("request", fields{"action": 2, "write": true, "refused": "denied"})
	must(t, task.Commit("request", fields{"action": 3, "write": true, "method": "POST"}))
	must(t, j.Close())

	next := New(db)
	defer next.Close()
	if ids, err := next.CloseAbandoned(); err != nil || !slices.Equal(ids, []string{"t2"}) {
		t.Fatal(ids, err)
	}
	rows, types := rowsOf(t, db, Filter{Task: "t2", AfterID: 7})
	if types != "unsettled task_end" || string(rows[0].Fields) != `{"action":3,"method":"POST","write":true,"outcome":"unknown"}` {
		t.Errorf("%s: %s", types, rows[0].Fields)
	}
	if id := start(t, next).ID(); id != "t3" {
		t.Error(id)
	}
	intact(t, db)
}

func TestAFullDisk(t *testing.T) {
	j, db := open(t)
	db.SetMaxOpenConns(1) // the limit below belongs to a connection
	task := start(t, j)
	exec(t, db, `PRAGMA max_page_count = 1`)
	big := fields{"text": strings.Repeat("x", 256<<10)}
	if err := task.Commit("unsent", big); err == nil || !strings.Contains(err.Error(), "disk is full") {
		t.Fatalf("commit on a full disk: %v", err)
	}
	const appended = 50
	for range appended {
		task.Append("request", big)
	}
	if task.Commit("unsent", nil) == nil || task.End("done", nil) == nil {
		t.Fatal("a row overtook those that wait for room")
	}
	exec(t, db, `PRAGMA max_page_count = 1000000`)
	must(t, j.Flush())

	rows, types := rowsOf(t, db, Filter{Task: "t1"})
	kept := strings.Count(types, "request")
	if want := "task_start " + strings.Repeat("request ", maxQueued/(256<<10)) + "gap task_end"; types != want {
		t.Fatal(types)
	}
	var gap map[string]int
	must(t, json.Unmarshal(rows[kept+1].Fields, &gap))
	if gap["lost_rows"]+kept != appended {
		t.Errorf("%d rows kept, and the gap says %v", kept, gap)
	}
	must(t, start(t, j).Commit("sent", big))
	intact(t, db)
}

func TestASlowDiskLosesNothing(t *testing.T) {
	j, db := open(t)
	task := start(t, j)
	for range 50 {
		task.Append("request", fields{"text": strings.Repeat("x", 256<<10)})
	}
	must(t, j.Flush())
	if _, types := rowsOf(t, db, Filter{}); types != "task_start"+strings.Repeat(" request", 50) {
		t.Error(types)
	}
}

// BenchmarkAppend includes the writer's time.
func BenchmarkAppend(b *testing.B) {
	j, _ := open(b)
	task := start(b, j)
	row := &struct{ Method, URL, Decision, Rule string }{"GET", "http://127.0.0.1:8080/v1/orders?page=***", "allow", "GET http://127.0.0.1:*"}
	b.ReportAllocs()
	b.ResetTimer()
	for range b.N {
		task.Append("request", row)
	}
	must(b, j.Flush())
}
