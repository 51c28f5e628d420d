package history_test

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gatehouse/app/history"
	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/store"
	"gatehouse/app/timeline"
)

type row = map[string]any

type rig struct {
	*testing.T
	home    home.Home
	db      *sql.DB
	journal *journal.Journal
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
	t.Cleanup(func() {
		r.must(r.journal.Close())
		r.must(r.db.Close())
	})
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) begin(policy, client string) *journal.Task {
	task, err := r.journal.Begin(journal.TaskInfo{Workspace: policy, Client: client})
	r.must(err)
	return task
}

func (r *rig) expect(tasks *history.Tasks, want string) {
	r.Helper()
	r.must(r.journal.Flush())
	list, err := tasks.Read(r.Context(), 1)
	r.must(err)
	var ids []string
	for _, task := range list.Tasks {
		ids = append(ids, task.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		r.Errorf("%+v finds %q, not %q", tasks.Search, got, want)
	}
}

func TestSearchFindsTasksAndKeepsUp(t *testing.T) {
	r := newRig(t)
	live, shop, mail := r.begin("default", "Claude"), r.begin("default", "Cursor"), r.begin("work", "Codex")
	shop.Append("request", row{"url": "https://shop.example.com/a_b", "write": true})
	mail.Append("request", row{"url": "https://mail.example.com/axb", "refused": "denied"})
	mail.Append("call", row{"tool": "run_script", "arguments": row{"code": `shop "write":true`}})
	r.must(shop.End("ended", nil))
	r.must(mail.End("ended", nil))
	find := func(search history.Search) *history.Tasks {
		return &history.Tasks{Home: r.home, DB: r.db, Search: search}
	}
	for text, want := range map[string]string{"": "t1 t3 t2", "SHOP.example": "t2", "a_b": "t2", "%": "", "run_script": "t3", "cursor": "t2", "T3": "t3", "url": "", "'": ""} {
		r.expect(find(history.Search{Match: journal.Match{Text: text}}), want)
	}
	r.expect(find(history.Search{Workspace: "work"}), "t3")
	r.expect(find(history.Search{Match: journal.Match{Writes: true}}), "t2")
	refusals, running := find(history.Search{Match: journal.Match{Refusals: true}}), find(history.Search{Running: true})
	r.expect(refusals, "t3")
	r.expect(running, "t1")

	live.Append("use", row{"refused": "rejected"})
	r.expect(refusals, "t1 t3")
	r.must(live.End("ended", nil))
	r.begin("default", "Later")
	r.expect(refusals, "t3 t1")
	r.expect(running, "t4")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := find(history.Search{}).Read(cancelled, 1); err == nil {
		t.Error("a cancelled search went on")
	}
}

func TestTasksComeAPageAtATimeWithAnOldLiveOneFirst(t *testing.T) {
	r := newRig(t)
	r.begin("default", "old")
	for range history.TaskPage + 5 {
		r.must(r.begin("default", "past").End("ended", nil))
	}
	tasks := &history.Tasks{Home: r.home, DB: r.db}
	for pages, want := range []int{history.TaskPage + 1, history.TaskPage + 6} {
		list, err := tasks.Read(t.Context(), pages+1)
		if err != nil || len(list.Tasks) != want || list.Tasks[0].ID != "t1" || list.More != (pages == 0) {
			t.Fatalf("page %d: %d tasks, more %v, %v", pages, len(list.Tasks), list.More, err)
		}
	}
}

func TestAListLeftOpenStaysShortAndPagingFindsEveryTask(t *testing.T) {
	r := newRig(t)
	r.begin("default", "old")
	tasks := &history.Tasks{Home: r.home, DB: r.db}
	r.expect(tasks, "t1")
	const ended = 7*history.TaskPage + 5
	for range ended {
		r.must(r.begin("default", "past").End("ended", nil))
	}
	list, err := tasks.Read(t.Context(), 1)
	if err != nil || len(list.Tasks) != 1+6*history.TaskPage || !list.More {
		t.Fatalf("%d tasks, more %v, %v", len(list.Tasks), list.More, err)
	}
	for list.More {
		list, err = tasks.Read(t.Context(), list.Pages+1)
		r.must(err)
	}
	if len(list.Tasks) != 1+ended || list.Tasks[0].ID != "t1" || list.Tasks[ended].ID != "t2" {
		t.Errorf("paging found %d tasks of %d", len(list.Tasks), 1+ended)
	}
}

func TestStepsArePairedAcrossPagesSearchesAndReadings(t *testing.T) {
	const requests = 400
	for _, match := range []journal.Match{{}, {Writes: true}, {Text: "example.com"}} {
		r := newRig(t)
		task, other := r.begin("default", "a"), r.begin("default", "b")
		for n := 1; n <= requests; n++ {
			task.Append("request", row{"action": n, "method": "PUT", "url": fmt.Sprint("https://example.com/", n), "write": true})
			other.Append("reply", row{"action": n, "status": 500})
		}
		for n := 1; n < requests; n++ {
			task.Append("reply", row{"action": n, "status": 200})
		}
		r.must(r.journal.Flush())
		steps := &history.Steps{Home: r.home, DB: r.db, Task: task.ID(), Match: match}
		answered := func(pages int) (int, history.StepList) {
			list, err := steps.Read(t.Context(), pages)
			r.must(err)
			return len(slices.DeleteFunc(slices.Clone(list.Steps), func(step timeline.Step) bool { return step.CameBack != "200 OK" })), list
		}
		if _, list := answered(1); !list.Earlier || len(list.Steps) == 0 || len(list.Steps) >= requests {
			t.Fatalf("%+v: the first page has %d steps", match, len(list.Steps))
		}
		if n, list := answered(9); n != requests-1 || list.Earlier {
			t.Fatalf("%+v: %d are answered", match, n)
		}
		task.Append("reply", row{"action": requests, "status": 200})
		r.must(r.journal.Flush())
		if n, _ := answered(9); n != requests {
			t.Fatalf("%+v: %d are answered after the last reply", match, n)
		}
	}
}
