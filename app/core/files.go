package core

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"gatehouse/app/ask"
	"gatehouse/app/config"
	"gatehouse/sandbox/guard"
)

// openConfig loads the policy, service and settings files, and keeps them live.
func (c *Core) openConfig() (*config.Store, error) {
	options := config.Options{Loaded: c.recordLoad, Changed: c.watchers.notify, Team: c.options.Team}
	if c.options.Approver {
		options.Confirm = c.confirmEdit
	}
	files, err := config.Open(c.options.Home, options)
	if err != nil {
		return nil, err
	}
	c.onClose(files.Close)
	if c.options.Approver {
		c.questions = ask.NewQueue(func() time.Duration { return files.Settings().AskTimeout })
	}
	return files, nil
}

// confirmEdit asks the person about an edit that allows more than before.
func (c *Core) confirmEdit(ctx context.Context, change config.Change) error {
	if err := c.ready(ctx); err != nil {
		return err
	}
	answer, err := c.tasks.Ask(ctx, guard.Question{
		Kind:      guard.KindPolicy,
		Workspace: strings.Join(change.Workspaces, ", "),
		Summary:   fmt.Sprintf("Apply the edit to %s", c.shortName(change.File)),
		Reason:    "it allows more than the version in force",
		Detail:    "• " + strings.Join(change.Adds, "\n• ") + "\n\nAny rule or limit that the edit tightens holds already.\n\n" + change.Diff,
		Edit:      &guard.Edit{File: c.shortName(change.File), Adds: change.Adds, Diff: change.Diff},
	})
	if err == nil && answer.Choice != guard.Allow {
		err = config.ErrRefused
	}
	return err
}

func (c *Core) recordLoad(event config.Event) {
	if event.Team != nil {
		c.recordTeam(*event.Team)
		return
	}
	row := struct {
		File    string `json:"file"`
		SHA256  string `json:"sha256,omitempty"`
		Outcome string `json:"outcome"`
		Error   string `json:"error,omitempty"`
	}{File: c.shortName(event.File), SHA256: event.Hash, Outcome: event.Outcome}
	if event.Err != nil {
		row.Error = event.Err.Error()
	}
	c.journal.Note("load", row)
	if event.Outcome == config.Broken {
		c.options.Notice(fmt.Sprintf("%s was not loaded; its last good version, if it had one, stays in force.\n%v", row.File, event.Err))
	}
}

// shortName is a file's path within the home.
func (c *Core) shortName(file string) string {
	if name, err := filepath.Rel(c.options.Home.Config, file); err == nil {
		return filepath.ToSlash(name)
	}
	return file
}
