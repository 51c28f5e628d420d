package files

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestSweepRemovesACutExportsDraftsFromThePersonsFolder(t *testing.T) {
	tasks, folder := t.TempDir(), t.TempDir()
	s := &Space{dir: filepath.Join(tasks, "t1")}
	err := os.Mkdir(s.dir, 0o700)
	batch, _ := s.noteDrafts(folder)
	for _, name := range []string{draftName(batch, 0), draftName(batch, 1), draftName("OTHER", 0), "report.csv"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	if err := errors.Join(err, Sweep(tasks)); err != nil {
		t.Fatal(err)
	}
	theirs, _ := os.ReadDir(folder)
	ours, _ := os.ReadDir(tasks)
	if len(ours) != 0 || len(theirs) != 2 || theirs[0].Name() != draftName("OTHER", 0) {
		t.Errorf("the person's folder has %v, and the tasks' %v", theirs, ours)
	}
}
