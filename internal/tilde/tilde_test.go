package tilde

import (
	"path/filepath"
	"testing"
)

func TestOnlyALeadingTildeIsTheHome(t *testing.T) {
	setHome := func(dir string) {
		t.Setenv("HOME", dir)
		t.Setenv("USERPROFILE", dir)
	}
	home := t.TempDir()
	setHome(home)
	for path, want := range map[string]string{"~": home, "~/a/b": filepath.Join(home, "a", "b"), "~other/a": "~other/a", "a/~/b": "a/~/b", "": ""} {
		if got, err := Expand(path); got != want || err != nil {
			t.Errorf("%q gives %q, %v", path, got, err)
		}
	}
	setHome("")
	if got, err := Expand("~/a"); got != "~/a" || err == nil {
		t.Errorf("with no home it gives %q, %v", got, err)
	}
}
