package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Sweep removes the folders of the tasks that ended longer ago than keep, and
// what a crash left staged in the others. The tasks whose IDs are in spared,
// such as those that are running, are left alone.
func Sweep(tasksDir string, keep time.Duration, spared ...string) error {
	entries, err := os.ReadDir(tasksDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		info, statErr := entry.Info()
		if statErr != nil || !info.IsDir() || slices.Contains(spared, entry.Name()) {
			continue
		}
		if dir := filepath.Join(tasksDir, entry.Name()); time.Since(info.ModTime()) > keep {
			err = errors.Join(err, os.RemoveAll(dir))
		} else {
			tidy(dir)
		}
	}
	return err
}

// tidy removes a task's staging, and its folder if nothing else is there.
// Whatever fails is tried again by the next Sweep.
func tidy(dir string) {
	_ = os.RemoveAll(filepath.Join(dir, stagingDir))
	_ = os.Remove(filepath.Join(dir, downloadsDir))
	_ = os.Remove(filepath.Join(dir, outDir))
	_ = os.Remove(dir)
}
