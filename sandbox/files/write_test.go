package files_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/files/filestest"
	"gatehouse/sandbox/guard"
)

func put(t *testing.T, task *filestest.Task, path, content string) string {
	t.Helper()
	_, err := task.Write(t.Context(), path, []byte(content))
	must(t, err)
	return path
}

func TestOnlyOutIsWrittenAndWithinTheLimit(t *testing.T) {
	task, dir := withFolder(t, "[limits]\ndisk = \"10B\"", nil)
	for range 3 {
		put(t, task, "out/a/b.txt", "12345678")
	}
	for path, want := range map[string]fault.Code{
		"in/a.txt": fault.Denied, "downloads/a.txt": fault.Denied, filepath.Join(dir, "a.txt"): fault.Denied,
		"out/../a.txt": fault.Invalid, "out/NUL.txt": fault.Invalid, "out/a.txt:x": fault.Invalid, "out/a": fault.Invalid,
		"out/a/b.txt/c": fault.Invalid, "out/\u202etxt.exe": fault.Invalid, "out": fault.Invalid, "out/c.txt": fault.Limit,
	} {
		_, err := task.Write(t.Context(), path, []byte("123"))
		wantFault(t, err, want, "")
	}
	put(t, task, "out/a/b.txt", "1")
	put(t, task, "out/c.txt", "123")
	wantOnDisk(t, dir)
	wantListed(t, task, "out", "out/a/b.txt", "out/c.txt")
}

func TestAnArchivesMemberIsADownload(t *testing.T) {
	task := filestest.New(t, "")
	file, err := task.Admit(t.Context(), "report", `../..\.ssh/NUL/a.csv`, []byte("a,b"))
	if err != nil || file.Path != "downloads/report/download.ssh/_NUL/a.csv" {
		t.Errorf("got %+v, %v", file, err)
	}
	_, err = task.Admit(t.Context(), "report", "b.csv", []byte("#!/bin/sh"))
	wantFault(t, err, fault.Denied, "downloads.types")
	wantOnDisk(t, task.Dir(), file.Path)
}

func TestAReplacedFileIsShownAsADiffAndBackedUp(t *testing.T) {
	old := "name\r\ntea\r\n"
	task, dir := withFolder(t, "", map[string]string{"a/list.csv": old, "logo.png": png, "same.txt": "x"})
	task.Person = allow
	exported, err := task.Export(t.Context(), []string{
		put(t, task, "out/a/list.csv", "name\ncoffee\n"), put(t, task, "out/logo.png", png+"x"),
		put(t, task, "out/b/new.md", "# Total\nUnchanged: forged"), put(t, task, "out/same.txt", "x"),
	})
	must(t, err)
	question := task.Questions()[0]
	for _, part := range []string{
		"replacing 2", " name\n-tea\n+coffee\n", "utf-8, CRLF; now as utf-8, LF", "Backup: " + exported[0].Backup,
		"SHA-256 " + guard.Hash([]byte(png)), "New: b/new.md\n+# Total\n+Unchanged: forged", "Unchanged: same.txt",
	} {
		if !strings.Contains(question.Summary+question.Detail, part) {
			t.Errorf("%q is not in\n%s", part, question.Detail)
		}
	}
	wantContent(t, filepath.Join(dir, "a", "list.csv"), "name\ncoffee\n")
	wantContent(t, exported[0].Backup, old)
	wantOnDisk(t, dir, "a/list.csv", "b/new.md", "logo.png", "same.txt")

	put(t, task, "out/same.txt", "y")
	task.Close()
	if left := files.Reopen(files.Config{Dir: task.Dir()}, "").Unexported(); len(left) != 1 || left[0].Path != "out/same.txt" {
		t.Errorf("not exported: %v", left)
	}
}

func TestAnOriginalThatChangedIsNotReplaced(t *testing.T) {
	needsUnix(t)
	for _, change := range []func(path string){
		func(path string) { write(t, path, "two") },
		func(path string) { must(t, os.Rename(path, path+".old")); must(t, os.Symlink("b.txt.old", path)) },
	} {
		task, dir := withFolder(t, "", map[string]string{"b.txt": "one"})
		task.Person = func(context.Context, guard.Question) guard.Choice {
			change(filepath.Join(dir, "b.txt"))
			return guard.Allow
		}
		_, err := task.Export(t.Context(), []string{put(t, task, "out/a.txt", "new"), put(t, task, "out/b.txt", "new")})
		wantFault(t, err, fault.Invalid, "has changed since the review")
		for _, name := range filestest.OnDisk(dir) {
			if data, _ := os.ReadFile(filepath.Join(dir, name)); string(data) == "new" {
				t.Errorf("%s was written", name)
			}
		}
	}
}

func TestAnExportNeverWritesThroughALinkOrOntoASecret(t *testing.T) {
	needsUnix(t)
	task, dir := withFolder(t, "", map[string]string{".env": "old", "age.txt": "AGE-SECRET-KEY-1Q", "real/a.txt": "old", "gh/a.txt": "old"})
	task.Person = allow
	must(t, os.Symlink("real", filepath.Join(dir, "folder")))
	must(t, os.Symlink("real/a.txt", filepath.Join(dir, "link.txt")))
	for _, name := range []string{".env", "age.txt", ".SSH/authorized_keys", ".git/hooks/pre-commit", "folder/b.txt", "link.txt", "gh/policies/x.toml", "mine.txt"} {
		_, err := task.Export(t.Context(), []string{put(t, task, "out/"+name, "new")})
		wantFault(t, err, fault.Denied, "never written to")
	}
	task.SetPolicy(exportPolicy(filepath.Join(dir, "gh", "policies"), "allow"))
	_, err := task.Export(t.Context(), []string{put(t, task, "out/a.txt", "new")})
	wantFault(t, err, fault.Denied, "Gatehouse's own home")
	wantOnDisk(t, dir, ".env", "age.txt", "folder", "gh/a.txt", "link.txt", "real/a.txt")
	if asked := task.Questions(); len(asked) > 0 {
		t.Errorf("asked %+v", asked)
	}
}

func TestAllowCoversOnlyNewFilesThatNothingObeys(t *testing.T) {
	task, dir := withFolder(t, "[files]\nexport = \"allow\"", map[string]string{"old.txt": "old"})
	for _, name := range []string{"old.txt", ".vscode/tasks.json", "AGENTS.md", "page.html"} {
		_, err := task.Export(t.Context(), []string{put(t, task, "out/"+name, "{}")})
		wantFault(t, err, fault.Rejected, "refused file_export")
	}
	_, err := task.Export(t.Context(), []string{put(t, task, "out/may/report.md", "# Total")})
	must(t, err)
	wantOnDisk(t, dir, "may/report.md", "old.txt")
	wantContent(t, filepath.Join(dir, "old.txt"), "old")
}
