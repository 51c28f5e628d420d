package core

import (
	"context"
	"errors"
	"io/fs"
	"maps"

	"gatehouse/app/config"
	"gatehouse/app/history"
	"gatehouse/app/journal"
	"gatehouse/app/kept"
	"gatehouse/app/task"
	"gatehouse/app/timeline"
	"gatehouse/internal/textfile"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// Running lists the tasks that have not ended, newest first.
func (c *Core) Running() []task.Running { return c.tasks.Running() }

// StopTask ends one task, and returns once it is over. Its agent needs the person's leave to start another.
func (c *Core) StopTask(id string) error {
	if err := c.tasks.Stop(id); !fault.Is(err, fault.NotFound) { // it may have ended just before the click
		return err
	}
	return nil
}

// WatchTask returns a view of a running task's browser that takes no input.
func (c *Core) WatchTask(id string) (guard.View, error) { return c.tasks.Watch(id) }

// FindTasks returns a list of tasks, of which nothing is read yet.
func (c *Core) FindTasks(search history.Search) *history.Tasks {
	return &history.Tasks{Home: c.Home(), DB: c.db, Search: search}
}

// FindSteps returns a task's timeline, of which nothing is read yet.
func (c *Core) FindSteps(id string, match journal.Match) *history.Steps {
	return &history.Steps{Home: c.Home(), DB: c.db, Task: id, Match: match}
}

// Explain returns the details of a step, and what can be done if it was refused.
func (c *Core) Explain(ctx context.Context, of journal.Summary, step timeline.Step) (details []timeline.Detail, remedy timeline.Remedy, err error) {
	rows, err := history.Rows(ctx, c.db, of.ID, step)
	for _, row := range rows {
		details = append(details, timeline.Details(row)...)
	}
	if len(rows) > 0 && step.Kind == timeline.Refused {
		remedy = c.remedy(of.Workspace, rows[0])
	}
	return details, remedy, err
}

// remedy offers only an edit that works on the policy as it is now, and an undoing of what still stands.
func (c *Core) remedy(policy string, row journal.Row) timeline.Remedy {
	workspace, err := c.files.Workspace(policy)
	if err != nil {
		return timeline.Remedy{Advice: err.Error()}
	}
	rules := workspace.Rules()
	services := map[string]*policies.Service{}
	known, _ := config.LoadServices(c.Home()) // a broken one is unknown
	maps.Copy(services, known)
	maps.Copy(services, rules.Services)
	remedy := timeline.RemedyFor(row, policies.NewRules(rules.Local().Policy, services).Under(rules.Team))
	if !c.tasks.Refuses(remedy.Undo) {
		remedy.Undo = nil
	}
	if remedy.Edit == nil {
		return remedy
	}
	source, err := textfile.Read(c.Home().Policy(policy), int64(policies.MaxFileSize))
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		_, err = remedy.Edit(source)
	}
	if err != nil {
		return timeline.Remedy{Advice: err.Error(), Undo: remedy.Undo}
	}
	return remedy
}

// UndoRefusal takes back the person's no, so that they may be asked again.
func (c *Core) UndoRefusal(id string, remedy timeline.Remedy) { c.tasks.Undo(id, remedy.Undo) }

// TaskFiles returns a task's files, for review under the policy in force.
func (c *Core) TaskFiles(ctx context.Context, id string) (kept.Folder, error) {
	found, err := journal.FindTask(ctx, c.db, id)
	if err != nil {
		return kept.Folder{}, err
	}
	workspace, err := c.files.Workspace(found.Workspace)
	if err != nil {
		return kept.Folder{}, err
	}
	return kept.Folder{Home: c.Home(), DB: c.db, Journal: c.journal, Task: found.ID, Rules: workspace.Rules, Changed: c.watchers.notify}, nil
}
