// Package kept lets the person review and export the files that tasks have
// left behind. It needs no running core.
package kept

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/guard"
	"gatehouse/vault"
)

// Own returns Gatehouse's own folders and files, which no task may read or write.
func Own(h home.Home) []string {
	own := []string{h.Config, h.Data, h.Run()}
	if key := os.Getenv(vault.KeyFileVariable); key != "" {
		if path, err := filepath.Abs(key); err == nil {
			own = append(own, path)
		}
	}
	return own
}

// Task is a task with its files that were never exported.
type Task struct {
	journal.Summary
	Files []files.File `json:"files"`
}

// List returns the tasks that have such files, oldest first.
func List(ctx context.Context, h home.Home, db *sql.DB) ([]Task, error) {
	tasks, err := journal.Tasks(ctx, db)
	var list []Task
	for _, task := range tasks {
		if task.Pruned {
			continue
		}
		if waiting := Waiting(h, task.ID); len(waiting) > 0 {
			list = append(list, Task{task, waiting})
		}
	}
	return list, err
}

// Request says what to export.
type Request struct {
	Task string
	// Paths are as the agent names them. With none, it is all that was never exported.
	Paths []string
	// To, if set, is an absolute path that stands in place of the task's own export folder.
	To string
	// Approver is shown the review.
	Approver guard.Approver
	// Rules, if set, are those in force in a core, and stand in place of the files on disk.
	Rules *policies.Rules
}

// Export copies a task's files out once the approver has allowed it, and records
// that in the journal. With an error, it still returns the files that did leave.
func Export(ctx context.Context, h home.Home, db *sql.DB, request Request) (exported []guard.ShownFile, err error) {
	task, err := journal.FindTask(ctx, db, request.Task)
	if errors.Is(err, journal.ErrNoTask) || err == nil && task.ID != request.Task {
		return nil, fault.New(fault.NotFound, "there is no task %.80q; `gatehouse export` lists those that have files", request.Task)
	} else if err != nil {
		return nil, err
	}
	if task.Pruned {
		return nil, fault.New(fault.NotFound, "the files of %s are gone: it was pruned, being older than journal.keep", task.ID)
	}
	rules := request.Rules
	if rules == nil {
		if rules, err = config.LoadRules(h, task.Workspace); err != nil {
			return nil, err
		}
	}
	record := recorder{journal.New(db), request.Task}
	defer func() { err = errors.Join(err, record.journal.Close()) }()
	reviewer := guard.New(guard.Config{Rules: func() *policies.Rules { return rules }, Recorder: record, Approver: request.Approver})
	defer reviewer.Close()
	space := reopen(h, request.Task, reviewer, request.To)
	paths := request.Paths
	if len(paths) == 0 {
		for _, file := range space.Unexported() {
			paths = append(paths, file.Path)
		}
	}
	for batch := range slices.Chunk(paths, files.MaxPaths) {
		done, err := space.Export(ctx, batch)
		if exported = append(exported, done...); err != nil {
			return exported, err
		}
	}
	return exported, nil
}

// recorder writes rows outside any task, since the task's own chain is sealed.
type recorder struct {
	journal *journal.Journal
	task    string
}

func (r recorder) Append(rowType string, fields any) { r.journal.Note(rowType, r.row(fields)) }

func (r recorder) Commit(rowType string, fields any) error {
	return r.journal.CommitNote(rowType, r.row(fields))
}

func (r recorder) row(fields any) map[string]any {
	row := map[string]any{}
	if data, err := json.Marshal(fields); err != nil || json.Unmarshal(data, &row) != nil {
		row["error"] = "the row could not be encoded"
	}
	row["of_task"] = r.task
	return row
}
