package autostart

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnEntryComesAndGoes(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	e, other := Entry{name: "gatehouse", program: "/bin/true"}, Entry{name: "gatehouse-2", program: "/a\nExec=b"}
	for _, on := range []bool{false, true, true, false, true} {
		if must(t, e.Set(on)); e.On() != on {
			t.Fatalf("it is not %v", on)
		}
	}
	if other.Set(true) == nil || other.On() {
		t.Error("a path with a line break was written")
	}
	if other.program = "/private/var/folders/x/T/AppTranslocation/1A2B/d/gatehouse-tray"; other.Set(true) == nil || other.On() {
		t.Error("a path that macOS made up was written")
	}
	path, content, _ := e.file()
	if must(t, os.WriteFile(path, []byte(content+"Hidden=true\n"), 0o600)); e.On() {
		t.Error("an entry that the desktop turned off is on")
	}
}

func TestADesktopStartsAnEntryWithOddPaths(t *testing.T) {
	for _, tool := range []string{"desktop-file-validate", "gio"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("needs %s", tool)
		}
	}
	const odd = "a b'c\"d\\e$HOME`f`&(é)"
	for _, c := range [][2]string{{odd, ""}, {odd + "%u=", ""}, {odd + "%u=", odd + "%f="}, {odd, odd}} {
		dir := t.TempDir()
		t.Setenv("XDG_CONFIG_HOME", dir)
		t.Setenv("GATEHOUSE_HOME", "")
		t.Setenv("REPORT", filepath.Join(dir, "report"))
		e := Entry{name: "gatehouse", program: filepath.Join(dir, c[0])}
		if c[1] != "" {
			e.env = []string{"GATEHOUSE_HOME=" + c[1]}
		}
		must(t, os.WriteFile(e.program, []byte("#!/bin/sh\nprintf '%s|%s' \"$*\" \"$GATEHOUSE_HOME\" >\"$REPORT\"\n"), 0o700))
		must(t, e.Set(true))
		path, content, _ := e.file()
		for _, command := range []*exec.Cmd{exec.Command("desktop-file-validate", path), exec.Command("gio", "launch", path)} {
			if out, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v: %v\n%s\n%s", command, err, out, content)
			}
		}
		var report []byte
		for deadline := time.Now().Add(90 * time.Second); len(report) == 0 && time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
			report, _ = os.ReadFile(os.Getenv("REPORT"))
		}
		if string(report) != Flag+"|"+c[1] {
			t.Fatalf("the program got %q from\n%s", report, content)
		}
	}
}
