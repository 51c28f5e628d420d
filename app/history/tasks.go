// Package history reads the journal for a person who browses it: a page at a
// time from its end, and afterwards only what is new.
package history

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"gatehouse/app/home"
	"gatehouse/app/journal"
)

// TaskPage is how many tasks are read at a time.
const TaskPage = 40

// Search chooses tasks. Its zero value chooses all.
type Search struct {
	journal.Match
	Workspace string
	Running   bool
}

// Within returns the search among the steps of a task that it found.
func (s Search) Within(task Task) journal.Match {
	if text := strings.ToLower(s.Text); text == task.ID || strings.Contains(strings.ToLower(task.Client), text) {
		s.Text = ""
	}
	return s.Match
}

// Task is one line of the list.
type Task struct {
	journal.Listed
	// Files counts those that wait for review.
	Files int
	files fileCount
}

// Running reports whether the task has not ended.
func (t Task) Running() bool { return t.Ended.IsZero() }

// Tasks is a list of tasks that keeps up with the journal. One goroutine at a time may read it.
type Tasks struct {
	Home   home.Home
	DB     *sql.DB
	Search Search

	found         map[int64]Task
	open          []journal.Listed // at the last reading, whether they were found or not
	lastTask      int64
	lastRow       int64
	lastEvent     int64
	oldest        int64 // the task at which paging has stopped
	pages         int
	reachedOldest bool
}

// TaskList is the tasks that run, and then the others, newest first.
type TaskList struct {
	Tasks []Task
	// Pages have been read, and More may follow.
	Pages int
	More  bool
	// Used is set if there has ever been a task, even if all are pruned.
	Used bool
}

// Read returns the list as it is now, with at least that many pages if there are.
func (t *Tasks) Read(ctx context.Context, pages int) (TaskList, error) {
	lastEvent, err := journal.NewestEvent(ctx, t.DB)
	if err != nil {
		return TaskList{}, err
	}
	if lastEvent != t.lastEvent { // any task may have been pinned or pruned
		pages, *t = max(pages, t.pages), Tasks{Home: t.Home, DB: t.DB, Search: t.Search, lastEvent: lastEvent}
	}
	if err := t.catchUp(ctx); err != nil {
		return TaskList{}, err
	}
	for ; t.pages < pages && !t.reachedOldest; t.pages++ {
		page, err := t.take(ctx, journal.TaskQuery{Match: t.Search.Match, Before: t.oldest, Limit: TaskPage})
		if err != nil {
			return TaskList{}, err
		}
		if t.reachedOldest = len(page) < TaskPage; !t.reachedOldest {
			t.oldest = page[TaskPage-1].Number
		}
	}
	maps.DeleteFunc(t.found, func(_ int64, task Task) bool { return t.Search.Running && !task.Running() })
	for number, task := range t.found {
		if task.Files > 0 { // the person may have dealt with them
			task.Files = task.files.recount(t.Home, task.ID)
			t.found[number] = task
		}
	}
	rank := map[bool]int{false: 1}
	tasks := t.trim(slices.SortedFunc(maps.Values(t.found), func(a, b Task) int {
		return cmp.Or(rank[a.Running()]-rank[b.Running()], cmp.Compare(b.Number, a.Number))
	}))
	return TaskList{Pages: t.pages, More: !t.reachedOldest, Used: t.lastTask > 0, Tasks: tasks}, nil
}

// trim forgets the ended tasks that new ones have pushed far past the pages that were
// asked for, so that a list left open does not grow. Paging finds them again.
func (t *Tasks) trim(tasks []Task) []Task {
	const sparePages = 5
	firstEnded := slices.IndexFunc(tasks, func(task Task) bool { return !task.Running() })
	keep := firstEnded + (t.pages+sparePages)*TaskPage
	if firstEnded < 0 || len(tasks) <= keep {
		return tasks
	}
	for _, task := range tasks[keep:] {
		delete(t.found, task.Number)
	}
	t.oldest, t.reachedOldest = max(t.oldest, tasks[keep-1].Number), false
	return tasks[:keep]
}

// catchUp reads the only tasks that can have changed: the new ones, and those that were running.
func (t *Tasks) catchUp(ctx context.Context) error {
	lastTask, lastRow, err := journal.Newest(ctx, t.DB)
	if err != nil || t.found != nil && lastRow == t.lastRow {
		return err
	}
	open, err := journal.FindTasks(ctx, t.DB, journal.TaskQuery{Open: true})
	if err != nil {
		return err
	}
	queries := []journal.TaskQuery{{Match: t.Search.Match, After: t.lastTask}}
	if t.found == nil {
		t.found, t.reachedOldest, queries[0].Open = map[int64]Task{}, t.Search.Running, true
	}
	for _, task := range t.open {
		query := journal.TaskQuery{After: task.Number - 1, Before: task.Number + 1, AfterRow: t.lastRow}
		if _, listed := t.found[task.Number]; !listed {
			query.Match = t.Search.Match
		}
		queries = append(queries, query)
	}
	for _, query := range queries {
		if _, err := t.take(ctx, query); err != nil {
			return err
		}
	}
	t.open, t.lastTask, t.lastRow = open, lastTask, lastRow
	return nil
}

func (t *Tasks) take(ctx context.Context, query journal.TaskQuery) ([]journal.Listed, error) {
	query.Workspace = t.Search.Workspace
	page, err := journal.FindTasks(ctx, t.DB, query)
	for _, listed := range page {
		task := Task{Listed: listed, files: t.found[listed.Number].files}
		task.Files = task.files.recount(t.Home, task.ID)
		t.found[task.Number] = task
	}
	return page, err
}
