package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func runIn(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = folder
	printed, err := output(cmd)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(printed)
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func putFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// newCheckout returns a repository with one commit, and a way to run git there.
func newCheckout(t *testing.T) (root string, git func(args string)) {
	t.Setenv("GIT_CONFIG_GLOBAL", putFile(t, filepath.Join(t.TempDir(), "config"), "[user]\nname = Test\nemail = test@example.invalid\n"))
	t.Setenv("GIT_COMMITTER_DATE", "2026-03-04T05:06:08+02:00")
	root = t.TempDir()
	git = func(args string) { runIn(t, root, "git", strings.Fields(args)...) }
	git("init")
	git("commit --allow-empty -m first")
	return root, git
}

func TestVersionsRiseWithTheHistory(t *testing.T) {
	root, git := newCheckout(t)
	const commit = "commit --allow-empty -m next"
	_, noDpkg := exec.LookPath("dpkg")
	last := "0"
	for _, step := range []struct{ git, text, msi string }{
		{commit, "0.0.0+2.gHASH", "0.0.0.2"},
		{"tag v1.9.0-rc.1", "1.9.0-rc.1", "1.9.0.0"},
		{commit, "1.9.0-rc.1+1.gHASH", "1.9.0.1"},
		{"tag v1.9.0-rc.2", "1.9.0-rc.2", "1.9.0.0"},
		{"tag -a -m release v1.9.0", "1.9.0", "1.9.0.0"},
		{commit, "1.9.0+1.gHASH", "1.9.0.1"},
		{"tag v1.10.0", "1.10.0", "1.10.0.0"},
	} {
		git(step.git)
		v, at, err := readVersion(root)
		if err != nil {
			t.Fatal(err)
		}
		if want := strings.Replace(step.text, "HASH", v.commit[:8], 1); v.String() != want || v.msi() != step.msi {
			t.Errorf("after %s: %s and %s, want %s and %s", step.git, v, v.msi(), want, step.msi)
		}
		if at.String() != "2026-03-04 03:06:08 +0000 UTC" {
			t.Errorf("the time is %s", at)
		}
		if noDpkg == nil && exec.Command("dpkg", "--compare-versions", last, "lt", v.linux()).Run() != nil {
			t.Errorf("dpkg does not put %s before %s", last, v.linux())
		}
		last = v.linux()
	}
	putFile(t, filepath.Join(root, "new.go"), "package new")
	if v, _, err := readVersion(root); err != nil || v.String() != "1.10.0+0.g"+v.commit[:8]+".dirty" {
		t.Errorf("with a new file: %s, %v", v, err)
	}
}

func TestAVersionIsNotGuessed(t *testing.T) {
	for _, tag := range []string{"v1.2", "v1.02.0", "v1.2.0-a-b", "v1.2.0+x", "v256.0.0", "v1.0.65536"} {
		if v, err := parseTag(tag); err == nil {
			t.Errorf("%s was read as %s", tag, v)
		}
	}
	root, git := newCheckout(t)
	git("commit --allow-empty -m next")
	shallow := t.TempDir()
	runIn(t, shallow, "git", "clone", "--depth=1", "--no-local", root, ".")
	if _, _, err := readVersion(shallow); err == nil || !strings.Contains(err.Error(), "--unshallow") {
		t.Errorf("a shallow clone: %v", err)
	}
	runIn(t, shallow, "git", "tag", "v1.0.0")
	if v, _, err := readVersion(shallow); err != nil || v.String() != "1.0.0" {
		t.Errorf("a shallow clone at a tag: %s, %v", v, err)
	}
}
