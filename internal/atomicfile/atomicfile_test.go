package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSweepTakesOnlyDraftsAndSpoilsNoWrite(t *testing.T) {
	dir, drafts := t.TempDir(), 0
	if err := os.WriteFile(filepath.Join(dir, ".another.1.tmp"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	err := WriteIf(filepath.Join(dir, "file"), []byte("new"), func() error {
		if drafts++; drafts == 1 {
			Sweep(dir)
		}
		return nil
	})
	data, _ := os.ReadFile(filepath.Join(dir, "file"))
	left, _ := os.ReadDir(dir)
	if err != nil || drafts != 2 || string(data) != "new" || len(left) != 2 {
		t.Errorf("after %d drafts the file has %q (%v), and the folder %v", drafts, data, err, left)
	}
}
