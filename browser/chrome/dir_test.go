//go:build !windows

package chrome

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASnapsFolderIsNotHiddenAndIsSweptUp(t *testing.T) {
	home := resolve(t.TempDir())
	t.Setenv("HOME", home)
	base := filepath.Join(home, ".local", "browsers")
	dir, err := NewDir(base)
	if err != nil {
		t.Fatal(err)
	}
	actual, err := reachable(dir, "/snap/bin/chromium")
	if err != nil || !strings.HasPrefix(actual, home+"/snap/chromium/common/") {
		t.Fatalf("got %s, %v", actual, err)
	}
	if err := errors.Join(writeProfile(actual), Sweep(base)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir, actual} {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is left: %v", path, err)
		}
	}
}

func TestSweepKeepsWhatIsNotABrowsers(t *testing.T) {
	base, documents := t.TempDir(), t.TempDir()
	kept := []string{filepath.Join(base, "notes.txt"), filepath.Join(documents, "letter.txt")}
	err := errors.Join(os.WriteFile(kept[0], nil, 0o600), os.WriteFile(kept[1], nil, 0o600),
		os.Symlink(documents, filepath.Join(base, dirPrefix+"link")), Sweep(base), Sweep(filepath.Join(base, "never made")))
	for _, path := range kept {
		_, missing := os.Stat(path)
		err = errors.Join(err, missing)
	}
	if err != nil {
		t.Error(err)
	}
}
