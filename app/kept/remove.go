package kept

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"gatehouse/app/home"
	"gatehouse/app/journal"
)

// Remove deletes all of a task's files.
func Remove(h home.Home, task string) error { return os.RemoveAll(filepath.Join(h.Tasks(), task)) }

// RemoveStrays deletes the old folders of tasks that the journal does not know, as after it was moved aside.
func RemoveStrays(ctx context.Context, h home.Home, db *sql.DB, before time.Time) error {
	entries, err := os.ReadDir(h.Tasks())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr != nil || !info.IsDir() || !info.ModTime().Before(before) {
			continue
		}
		if _, findErr := journal.FindTask(ctx, db, entry.Name()); errors.Is(findErr, journal.ErrNoTask) {
			err = errors.Join(err, Remove(h, entry.Name()))
		}
	}
	return err
}
