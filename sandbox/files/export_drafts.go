package files

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A note in the task's folder is named for one export's drafts, and holds the person's folder that they are in.
const draftsNote = ".drafts-"

func draftPrefix(batch string) string { return ".gatehouse-" + batch + "-" }

func draftName(batch string, index int) string {
	return fmt.Sprintf("%s%d.tmp", draftPrefix(batch), index)
}

// noteDrafts names a batch of drafts in the person's folder, so that after a crash Sweep finds them.
func (s *Space) noteDrafts(folder string) (batch string, forget func()) {
	batch = rand.Text()
	note := filepath.Join(s.dir, draftsNote+batch)
	_ = os.WriteFile(note, []byte(folder), 0o600) // an export is worth more than its tidying
	return batch, func() { _ = os.Remove(note) }
}

// removeDrafts removes the drafts of the exports that a task had not finished.
func removeDrafts(taskDir string) {
	notes, _ := os.ReadDir(taskDir)
	for _, note := range notes {
		batch, isNote := strings.CutPrefix(note.Name(), draftsNote)
		if !isNote {
			continue
		}
		folder, _ := os.ReadFile(filepath.Join(taskDir, note.Name()))
		entries, _ := os.ReadDir(string(folder))
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), draftPrefix(batch)) {
				_ = os.Remove(filepath.Join(string(folder), entry.Name()))
			}
		}
		_ = os.Remove(filepath.Join(taskDir, note.Name()))
	}
}
