package core

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"gatehouse/app/journal"
	"gatehouse/app/report"
)

// Report writes a task's report into the task's folder, so that it is pruned with the task, and returns its path.
func (c *Core) Report(ctx context.Context, id string) (string, error) {
	task, err := journal.FindTask(ctx, c.db, id)
	if err != nil {
		return "", err
	}
	if task.Pruned { // nothing would remove its folder again
		return "", fmt.Errorf("%s has no report: %w", task.ID, journal.ErrPruned)
	}
	folder := filepath.Join(c.Home().Tasks(), task.ID)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(folder, "report.html")
	return path, report.Save(ctx, path, c.Home(), c.db, task.ID)
}
