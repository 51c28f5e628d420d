package files_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/files/filestest"
)

// withFolder returns a task whose input folder holds those files, and Gatehouse's own home and key file.
func withFolder(t *testing.T, policy string, contents map[string]string) (task *filestest.Task, dir string) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, content := range contents {
		write(t, filepath.Join(dir, name), content)
	}
	return filestest.NewWith(t, policy, files.Config{Folder: dir, Own: []string{filepath.Join(dir, "gh"), filepath.Join(dir, "mine.txt")}}), dir
}

func wantListed(t *testing.T, task *filestest.Task, path string, want ...string) {
	t.Helper()
	listed, err := task.List(path)
	var got []string
	for _, file := range listed {
		got = append(got, file.Path)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%q lists %q (%v), want %q", path, got, err, want)
	}
}

func TestSecretsAndLinksInTheFolderLeadNowhere(t *testing.T) {
	needsUnix(t)
	contents := map[string]string{
		"notes.txt": "-----BEGIN RSA " + "PRIVATE KEY-----\nneedle", "age.txt": "# needle\nAGE-SECRET-KEY-1QQ",
		"wide.txt": saved(utf16LE, "needle -----BEGIN "+"PRIVATE KEY-----"), "account.json": `{"needle": "-----BEGIN ` + `PRIVATE KEY-----\n"}`,
	}
	for _, name := range []string{
		".env", ".ENV.local", "app/prod.env", ".ssh/known_hosts", ".ſsh/config", "a/.AWS/config", ".git/config", ".git-credentials", "ID_RSA", "tls/site.PEM",
		".config/gh/hosts.yml", "browser/Local State", "browser/Default/History", "gh/policies/default.toml", "mine.txt", "ENV~1",
	} {
		contents[name] = "needle"
	}
	task, dir := withFolder(t, exportPolicy(t.TempDir(), "allow"), contents)
	task.Person = allow
	write(t, filepath.Join(dir, "sub", "keynote.txt"), "a needle")
	outside := filepath.Join(t.TempDir(), "outside.txt")
	write(t, outside, "needle")
	must(t, os.Symlink(outside, filepath.Join(dir, "out.txt")))
	must(t, os.Symlink(".env", filepath.Join(dir, "near.txt")))
	must(t, os.Symlink(".ssh", filepath.Join(dir, "folder")))
	must(t, os.Link(outside, filepath.Join(dir, "hard.txt")))
	must(t, exec.CommandContext(t.Context(), "mkfifo", filepath.Join(dir, "pipe.txt")).Run())
	hidden := []string{"out.txt", "near.txt", "folder/known_hosts", "hard.txt", "pipe.txt", ".ssh", "gh"}
	for name := range contents {
		hidden = append(hidden, name)
	}
	uses := func(path string) []error {
		_, readErr := task.Read(path, 0, 99)
		_, allErr := task.ReadAll(path, 999)
		_, listErr := task.List(path)
		_, searchErr := task.Search(t.Context(), "needle", path)
		_, _, stageErr := task.Stage(t.Context(), []string{path})
		_, exportErr := task.Export(t.Context(), []string{path})
		return []error{readErr, allErr, listErr, searchErr, stageErr, exportErr}
	}
	for _, name := range hidden {
		for _, err := range uses("in/" + name) {
			wantFault(t, err, fault.NotFound, "links or secrets")
		}
	}
	for _, err := range uses("in/sub/keynote.txt") {
		must(t, err)
	}
	wantListed(t, task, "", "in/sub/keynote.txt")
	if found, err := task.Search(t.Context(), "needle", ""); err != nil || len(found.Matches) != 1 || found.Skipped != 0 {
		t.Errorf("found %+v, %v", found, err)
	}
}

func TestSomeFoldersAreRefusedAsInputs(t *testing.T) {
	needsUnix(t)
	above := t.TempDir()
	person, own := filepath.Join(above, "person"), filepath.Join(above, "person", "work", "gh")
	t.Setenv("HOME", person)
	write(t, filepath.Join(own, "tasks", "a.txt"), "")
	write(t, filepath.Join(person, ".ssh", "old", "a.txt"), "")
	must(t, os.Symlink(person, filepath.Join(person, "work", "home")))
	must(t, os.Symlink(own, filepath.Join(person, "shortcut")))
	for dir, reason := range map[string]string{
		"/": "root", "~": "home folder", above: "home folder", "~/work/home": "home folder", "~/work/..": "home folder",
		own: "Gatehouse's own", "~/shortcut/tasks": "Gatehouse's own", "~/.ssh/old": "secrets",
		"~/none": "no such folder", "~/work/gh/tasks/a.txt": "a file", "work": "full path",
	} {
		_, err := filestest.NewWith(t, fmt.Sprintf("[files]\ninput = %q", dir), files.Config{Own: []string{own}}).List("in")
		wantFault(t, err, fault.Denied, reason)
	}
	write(t, filepath.Join(person, "work", "a.txt"), "")
	wantListed(t, filestest.NewWith(t, "[files]\ninput = \"~/work\"", files.Config{Own: []string{own}}), "in", "in/a.txt")
}

func TestEachLookAtTheFolderLeavesAMark(t *testing.T) {
	for name, look := range map[string]func(*filestest.Task){
		"list":    func(task *filestest.Task) { _, _ = task.List("") },
		"missing": func(task *filestest.Task) { _, _ = task.Read("in/none.txt", 0, 99) },
		"whole":   func(task *filestest.Task) { _, _ = task.ReadAll("in/a.txt", 99) },
		"search":  func(task *filestest.Task) { _, _ = task.Search(t.Context(), "x", "") },
		"upload":  func(task *filestest.Task) { _, _, _ = task.Stage(t.Context(), []string{"in/a.txt"}) },
		"export":  func(task *filestest.Task) { _, _ = task.Export(t.Context(), []string{"in/a.txt"}) },
		"replace": func(task *filestest.Task) { _, _ = task.Export(t.Context(), []string{"out/a.txt"}) },
	} {
		task, _ := withFolder(t, "", map[string]string{"a.txt": "a"})
		wantListed(t, task, "out/", []string{}...)
		put(t, task, "out/a.txt", "b")
		before := len(task.Rows("mark"))
		look(task)
		if marks := task.Rows("mark"); before != 0 || len(marks) == 0 || marks[0]["kind"] != "files" {
			t.Errorf("%s: %d marks before, and then %v", name, before, marks)
		}
	}
}

func TestSearch(t *testing.T) {
	task, _ := withFolder(t, "", map[string]string{
		"a.csv": saved(utf16LE, "name\r\nЧайник;5\r\n"), "b.csv": saved(charmap.Windows1251, "большой чайник"), "c.png": png,
		"long.txt": strings.Repeat("filler\n", 30000) + strings.Repeat("a", 5000) + " ЧАЙНИК", "pin.txt": filestest.Secret,
	})
	found, err := task.Search(t.Context(), "чайник|(a+)+b|hunt", "in")
	if err != nil || len(found.Matches) != 3 || found.Skipped != 1 || found.Incomplete {
		t.Fatalf("found %+v, %v", found, err)
	}
	if last := found.Matches[2]; found.Matches[0] != (files.Match{Path: "in/a.csv", Line: 2, Text: "Чайник;5"}) ||
		last.Line != 30001 || !strings.HasSuffix(last.Text, "ЧАЙНИК") || len(last.Text) > 310 {
		t.Errorf("found %+v", found)
	}
	if found, err = task.Search(t.Context(), "^filler$", "in/long.txt"); err != nil || len(found.Matches) != 100 || !found.Incomplete {
		t.Errorf("found %d, %v", len(found.Matches), err)
	}
	for _, pattern := range []string{"", "(", strings.Repeat(".{999}", 9)} {
		_, err = task.Search(t.Context(), pattern, "")
		wantFault(t, err, fault.Invalid, "regular expression")
	}
}

func TestAWholeReadHasALimitAndNoCredential(t *testing.T) {
	task, _ := withFolder(t, "", map[string]string{"a.txt": "pin " + filestest.Secret, "b.txt": saved(utf16LE, "pin "+filestest.Secret)})
	for _, path := range []string{"in/a.txt", "in/b.txt"} {
		if data, err := task.ReadAll(path, 99); err != nil || !strings.HasSuffix(string(data), "pin [secret]") {
			t.Errorf("got %q, %v", data, err)
		}
	}
	_, err := task.ReadAll("in/a.txt", 3)
	wantFault(t, err, fault.Limit, "read whole")
	if part, more, err := task.ListPart(t.Context(), "in", 1, 1); err != nil || more || len(part) != 1 || part[0].Path != "in/b.txt" {
		t.Errorf("got %v, %v, %v", part, more, err)
	}
}
