package e2e

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gatehouse/app/selftest"
	"gatehouse/browser/browsertest"
)

// selfTest runs the command, which must exit with 0, and returns its rows by name.
func selfTest(w *world, args ...string) map[string]selftest.Result {
	w.t.Helper()
	rows := map[string]selftest.Result{}
	for line := range strings.Lines(w.ok(append([]string{"selftest", "--json"}, args...)...)) {
		var row selftest.Result
		must(w.t, json.Unmarshal([]byte(line), &row))
		rows[row.Row] = row
	}
	return rows
}

func wantRow(t *testing.T, row selftest.Result, status selftest.Status, detail string) {
	t.Helper()
	if row.Status != status || !strings.Contains(row.Detail, detail) {
		t.Errorf("got %+v, want %s with %q", row, status, detail)
	}
}

// selfTestWorld has a temporary folder of its own, which is short for the sake of the sockets in it.
func selfTestWorld(t *testing.T) (w *world, temp string) {
	w = newWorld(t)
	temp, err := os.MkdirTemp("", "t")
	must(t, err)
	w.env = append(w.env, "TMPDIR="+temp, "TMP="+temp)
	t.Cleanup(func() {
		defer os.RemoveAll(temp)
		for _, dir := range []string{temp, w.dir} {
			if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) > 0 {
				t.Errorf("the self-test left %q", left)
			}
		}
		if _, err := os.Stat(w.home); !errors.Is(err, fs.ErrNotExist) {
			t.Error("the self-test touched the person's home")
		}
		if runtime.GOOS != "windows" {
			eventually(t, "the browser to be gone", func() bool { return len(browsertest.Under(t, temp)) == 0 })
		}
	})
	return w, temp
}

func TestSelfTestPassesEveryRow(t *testing.T) {
	t.Parallel()
	browsertest.Path(t)
	w, _ := selfTestWorld(t)
	// Nothing of the self-test's may go to a proxy.
	proxy := newServer(t)
	w.env = append(w.env, "HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL)
	rows := selfTest(w)
	for _, name := range selftest.Names() {
		switch row := rows[name]; {
		case name == "confinement" && runtime.GOOS != "linux":
			wantRow(t, row, selftest.NotRun, "Only Linux")
		case name == "browser-webrtc" && row.Status == selftest.NotRun:
			wantRow(t, row, selftest.NotRun, "finds no network")
		default:
			wantRow(t, row, selftest.Passed, "")
		}
	}
	wantIn(t, rows["net-unlisted"].Refusal, "denied by network.unlisted")
	if got := append(proxy.received("GET"), proxy.received("POST")...); len(got) > 0 {
		t.Errorf("the proxy got %v", got)
	}
}

func TestSelfTestSaysNotRunWithoutABrowser(t *testing.T) {
	t.Parallel()
	w, _ := selfTestWorld(t)
	table := strings.Join(strings.Fields(w.ok("selftest", "--browser", filepath.Join(w.dir, "missing"), "browser", "revoke")), " ")
	wantIn(t, table, "2. It reaches only what the policy lists. not run browser-fetch", "There is no Chrome",
		"one click stops it. passed revoke", "Passed: 1. Failed: 0. Not run: 8.")

	if got := w.run("", "selftest", "brow"); got.exit != 2 || !strings.Contains(got.stderr, "browser-fetch") {
		t.Errorf("an unknown row gave %+v", got)
	}
}

func TestSelfTestSaysNotRunWhereTheMachineForbidsATwin(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	l.publish(1, "[files]\nexport = \"deny\"\n[tools]\ndeny = [\"run_script\"]")
	l.env = append(l.env, "HTTP_PROXY=socks5://127.0.0.1:1")
	rows := selfTest(l.world, "file-export", "stop", "net-rebinding", "net-unlisted")
	wantRow(t, rows["file-export"], selftest.NotRun, "team.files.export")
	wantRow(t, rows["stop"], selftest.NotRun, "team.tools.deny")
	wantRow(t, rows["net-rebinding"], selftest.NotRun, "proxy")
	wantRow(t, rows["net-unlisted"], selftest.Passed, "")

	l.save(filepath.Join(l.folder, "team.toml"), "not what was signed")
	wantRow(t, selfTest(l.world, "net-unlisted")["net-unlisted"], selftest.NotRun, "cannot be trusted")
}

func TestAnInterruptedSelfTestLeavesNothing(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot press Ctrl-C on Windows")
	}
	w, temp := selfTestWorld(t)
	// This browser never answers, so the self-test cannot end before it is interrupted.
	browser := filepath.Join(t.TempDir(), "chromium")
	started := browser + ".started"
	must(t, os.WriteFile(browser, []byte("#!/bin/sh\ncase $1 in --*version) exit;; esac\ntouch \"$0.started\"\nsleep 600\n"), 0o700))
	command := w.command("selftest", "--browser", browser)
	var out strings.Builder
	command.Stdout, command.Stderr = &out, &out
	must(t, command.Start())
	eventually(t, "the browser to start", func() bool { _, err := os.Stat(started); return err == nil })
	if homes, _ := filepath.Glob(filepath.Join(temp, "gatehouse-selftest-*")); len(homes) == 0 {
		t.Error("there is no temporary home to remove")
	}
	must(t, command.Process.Signal(os.Interrupt))
	_ = command.Wait() // the code says how it went
	if code := command.ProcessState.ExitCode(); code != 1 || !strings.Contains(out.String(), "interrupted") || strings.Contains(out.String(), "passed") {
		t.Errorf("it exited with %d:\n%s", code, &out)
	}
}
