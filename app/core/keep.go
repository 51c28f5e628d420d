package core

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"gatehouse/app/journal"
	"gatehouse/app/kept"
	"gatehouse/browser/chrome"
	"gatehouse/internal/atomicfile"
	"gatehouse/policies/schema"
	taskfiles "gatehouse/sandbox/files"
)

// sweep clears up after a crash.
func (c *Core) sweep() {
	h := c.options.Home
	folders := []string{h.Config, h.Data, h.Run(), h.Policies(), h.Services(), h.Secrets(), h.Logins(), filepath.Join(h.Config, schema.Folder)}
	workspaces, _ := os.ReadDir(h.Skills("")) // there may be no skills
	for _, workspace := range workspaces {
		folders = append(folders, h.Skills(workspace.Name()))
	}
	for _, folder := range folders {
		atomicfile.Sweep(folder)
	}
	if err := errors.Join(chrome.Sweep(h.Profiles()), taskfiles.Sweep(h.Tasks())); err != nil {
		c.options.Notice("what earlier tasks left could not all be removed: " + err.Error())
	}
}

// keepPruning applies journal.keep in the background: now, and then hourly unless the keep is shorter.
func (c *Core) keepPruning() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped, started := make(chan struct{}), time.Now()
	pruner := &journal.Pruner{DB: c.db, RemoveFiles: func(task string) error { return kept.Remove(c.Home(), task) }}
	go func() {
		defer close(stopped)
		for told := false; ctx.Err() == nil; {
			keep := c.Settings().JournalKeep
			err := c.prune(ctx, pruner, keep, started)
			if err != nil && !told && ctx.Err() == nil {
				c.options.Notice("what is older than journal.keep could not all be removed, and will be tried again: " + err.Error())
			}
			told = err != nil
			select {
			case <-ctx.Done():
			case <-time.After(min(max(keep, time.Minute), time.Hour)):
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

func (c *Core) prune(ctx context.Context, pruner *journal.Pruner, keep time.Duration, started time.Time) error {
	defer c.watchers.notify()
	before, err := pruner.Prune(ctx, time.Now(), keep)
	if before.IsZero() {
		return err
	}
	return errors.Join(err, kept.RemoveStrays(ctx, c.Home(), c.db, before), c.ledger.Prune(ctx, before.Add(keep), started))
}

// Pin keeps a task from being pruned or, with pinned unset, lets it be.
func (c *Core) Pin(ctx context.Context, id string, pinned bool) error {
	defer c.watchers.notify()
	_, err := journal.Pin(ctx, c.db, id, pinned)
	return err
}
