package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"gatehouse/internal/atomicfile"
)

// Sweep removes what a crash left staged in the tasks' folders. No task may be running.
func Sweep(tasksDir string) error {
	entries, err := os.ReadDir(tasksDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			tidy(filepath.Join(tasksDir, entry.Name()))
		}
	}
	return err
}

// tidy removes a task's staging, and its folder if nothing else is there.
// Whatever fails is tried again by the next Sweep.
func tidy(dir string) {
	removeDrafts(dir)
	atomicfile.Sweep(dir)
	_ = os.RemoveAll(filepath.Join(dir, stagingDir))
	_ = os.Remove(filepath.Join(dir, downloadsDir))
	_ = os.Remove(filepath.Join(dir, outDir))
	_ = os.Remove(dir)
}
