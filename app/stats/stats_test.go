package stats

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"gatehouse/app/journal"
	"gatehouse/app/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFiguresOfAKnownJournal(t *testing.T) {
	db, err := store.Open(filepath.Join(t.TempDir(), "db"))
	must(t, err)
	defer db.Close()
	j := journal.New(db)
	var tasks []*journal.Task
	for _, policy := range []string{"shop", "shop", "old"} {
		task, err := j.Begin(journal.TaskInfo{Workspace: policy})
		must(t, err)
		tasks = append(tasks, task)
	}
	for _, row := range [][2]string{
		{"request", `{"url":"\"refused\":\"denied"}`}, {"result", `{"ms":10}`},
		{"request", `{"refused":"limit"}`}, {"result", `{"ms":20,"code":"limit"}`},
		{"result", `{"ms":30,"code":"limit"}`}, {"result", `{"ms":200,"code":"network"}`},
		{"request", `{"page":{}}`}, {"request", `{"page":{},"refused":"denied"}`},
		{"request", `{"page":{},"own":true,"noise":true,"refused":"denied"}`},
		{"request", `{"page":{},"own":true,"refused":"denied"}`}, {"use", `{}`}, {"sign", `{}`},
		{"question", `{"question":"q1","kind":"limit"}`}, {"answer", `{"question":"q1","answer":"allow"}`},
	} {
		for _, task := range tasks {
			task.Append(row[0], json.RawMessage(row[1]))
		}
	}
	must(t, tasks[0].End("ended", nil))
	must(t, tasks[2].End("ended", nil))
	must(t, j.Close())
	_, err = db.Exec(`UPDATE tasks SET pruned = 1 WHERE id = 3`)
	must(t, err)
	read := func(q Query) (all []Figures) {
		must(t, Read(t.Context(), db, q, func(f Figures) error { all = append(all, f); return nil }))
		return all
	}

	got := read(Query{By: ByPolicy})
	if len(got) != 3 || got[0] != (Figures{Policy: "old", Tasks: 1, Pruned: 1}) || got[2].Tasks != 3 || !reflect.DeepEqual(got[1].Counts, got[2].Counts) {
		t.Fatalf("by policy: %+v", got)
	}
	want := Counts{
		Calls: 8, Actions: 8, Refused: 4, RefusalRate: 0.5, PageNoise: 4, LimitsHit: 6, ToolErrors: 2,
		Questions: 2, QuestionsPerTask: 1, Signs: 2, TaskTime: got[1].TaskTime, CallTime: &Spread{20, 200},
	}
	if !reflect.DeepEqual(*got[1].Counts, want) || want.TaskTime == nil {
		t.Errorf("got %+v, want %+v", *got[1].Counts, want)
	}
	if got = read(Query{By: ByTask, Policy: "shop"}); len(got) != 3 || got[1].Task != "t2" || got[1].TaskTime != nil {
		t.Errorf("by task: %+v", got)
	}
	if got = read(Query{Since: time.Now().Add(time.Hour)}); len(got) != 0 {
		t.Errorf("in the future: %+v", got)
	}
}

func TestSince(t *testing.T) {
	now := time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)
	for text, valid := range map[string]bool{"2026-01-29": true, "2 D": true, "48h": true, "-2d": false, "soon": false} {
		if got, err := ParseSince(text, now); valid != (err == nil) || valid && !got.Equal(now.AddDate(0, 0, -2)) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}
