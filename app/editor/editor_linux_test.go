package editor

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTheFirstEditorThatWorksGetsTheFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Chdir(dir)
	install := func(name, script string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	install("-a b.toml", "echo >ran")
	if Open("-a b.toml") == nil {
		t.Fatal("it opened with no editor")
	}
	install("xdg-mime", "echo mine.desktop")
	install("gtk-launch", `printf '%s|' "$@" >opened`)
	if err := Open("-a b.toml"); err != nil {
		t.Fatal(err)
	}
	var opened []byte
	want := "mine.desktop|" + filepath.Join(dir, "-a b.toml") + "|"
	for deadline := time.Now().Add(90 * time.Second); string(opened) != want; time.Sleep(5 * time.Millisecond) {
		if opened, _ = os.ReadFile("opened"); time.Now().After(deadline) {
			t.Fatalf("the editor got %q", opened)
		}
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("the file was run")
	}
}
