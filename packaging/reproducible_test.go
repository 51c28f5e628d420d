//go:build dist

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Both builds are without keys, since OpenPGP and time-stamped signatures hold the time of signing.
func TestTwoBuildsOfOneCommitAreEqual(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	commit := runIn(t, root, "git", "rev-parse", "HEAD")
	shared := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "DIST") || strings.HasPrefix(entry, "MAKE") })
	shared = append(shared, "PATH="+filepath.Join(root, ".tools")+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"} {
		shared = append(shared, name+"="+runIn(t, root, "go", "env", name))
	}
	build := func(folder, umask string, environment ...string) string {
		clone := filepath.Join(t.TempDir(), folder)
		cmd := exec.Command("sh", "-ec", `umask "$1"; git clone -q "$2" "$3"; cd "$3"; git checkout -q "$4"; make dist`, "sh", umask, root, clone, commit)
		cmd.Env = slices.Concat(shared, environment, []string{"TMPDIR=" + t.TempDir()})
		if _, err := output(cmd); err != nil {
			t.Fatal(err)
		}
		return contentOf(t, filepath.Join(clone, "dist", "SHA256SUMS-unsigned"))
	}
	other := []string{"TZ=Pacific/Chatham", "USER=two", "LOGNAME=two", "LC_ALL=C", "SOURCE_DATE_EPOCH=1"}
	if os.Getenv("COLD") != "" {
		other = append(other, "GOCACHE="+t.TempDir())
	}
	first := build("one", "022", "TZ=UTC", "USER=one", "LOGNAME=one")
	if second := build("elsewhere/two", "077", other...); first != second || first == "" {
		t.Fatalf("the first build:\n%s\nthe second:\n%s", first, second)
	}
	for line := range strings.Lines(first) {
		if !strings.Contains(line, "-unsigned.") {
			t.Errorf("built without keys, but not named so: %s", line)
		}
	}
	t.Log("\n" + first)
}
