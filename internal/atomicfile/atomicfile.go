// Package atomicfile replaces a file so that a crash or a full disk leaves
// either the old contents or the new, never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const draftSuffix = ".gatehouse.tmp"

// Write puts data at path. A new file is readable by its owner alone; one that
// exists keeps its permissions, and a link keeps pointing at its target.
func Write(path string, data []byte) error {
	return WriteIf(path, data, func() error { return nil })
}

// WriteIf is Write for a file that another program writes too. It calls check after the
// slow part, just before the file is replaced, and gives up if that fails.
func WriteIf(path string, data []byte, check func() error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	err := replace(path, data, check)
	if errors.Is(err, fs.ErrNotExist) { // another process's Sweep may have taken the draft
		err = replace(path, data, check)
	}
	return err
}

// Sweep removes from a folder the drafts that a crash has left. A Write that is under way survives it.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir) // what stays, the next Sweep finds
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, ".") && strings.HasSuffix(name, draftSuffix) {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
}

func replace(path string, data []byte, check func() error) error {
	dir := filepath.Dir(path)
	file, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*"+draftSuffix)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if old, statErr := os.Stat(path); err == nil && statErr == nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = check()
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return syncDir(dir)
}

// syncDir makes a rename durable. Windows cannot sync a folder.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
