package chrome_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
)

// again runs the current test in a process with those attributes, in a folder that anybody may use.
func again(t *testing.T, attributes *syscall.SysProcAttr) {
	t.Helper()
	browsertest.Path(t)
	dir, err := os.MkdirTemp("", "chrome-test")
	must(t, err)
	defer os.RemoveAll(dir)
	must(t, os.Chmod(dir, 0o777))
	program, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "test"), program, 0o755))
	command := exec.CommandContext(t.Context(), filepath.Join(dir, "test"), "-test.v", "-test.run=^"+t.Name()+"$")
	command.Dir, command.SysProcAttr, command.Env = dir, attributes, append(os.Environ(), "TMPDIR="+dir, "CHROME_TEST_AGAIN=1")
	out, err := command.CombinedOutput()
	switch {
	case command.ProcessState == nil:
		t.Skipf("this system does not allow such a process: %v", err)
	case strings.Contains(string(out), "--- SKIP"):
		t.Skipf("%s", out)
	case err != nil || !strings.Contains(string(out), "--- PASS"):
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestAnOrdinaryUsersPagesAreInChromesSandbox(t *testing.T) {
	if os.Geteuid() == 0 {
		const nobody = 65534
		again(t, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}})
		return
	}
	if exec.Command("unshare", "--user", "true").Run() != nil {
		t.Skip("this system has no user namespaces for this user")
	}
	browser, processes := startUnder(t, t.TempDir())
	renderers := 0
	for _, p := range processes {
		if !strings.Contains(p.Command, "--type=renderer") {
			continue
		}
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.ID))
		if err != nil {
			continue // that of the blank page has just ended
		}
		renderers++
		_, ids, _ := strings.Cut(string(status), "NSpid:")
		ids, _, _ = strings.Cut(ids, "\n")
		if !strings.Contains(string(status), "Seccomp:\t2") || len(strings.Fields(ids)) < 2 || strings.Contains(p.Command, "--no-sandbox") {
			t.Errorf("this renderer lacks a filter or a namespace: %s\n%s", p.Command, status)
		}
		// The watchdog and Close know a browser's processes by their group.
		if group, err := syscall.Getpgid(p.ID); err == nil && group != browser.PID() {
			t.Errorf("this renderer has left the group: %s", p.Command)
		}
	}
	if renderers == 0 {
		t.Errorf("no renderer is among %v", processes)
	}
	browser.Close()
	eventually(t, "the processes to end", func() bool { return len(browsertest.Left(t, processes)) == 0 })
}

func TestWithoutUserNamespacesChromeDoesNotRunBare(t *testing.T) {
	if os.Getenv("CHROME_TEST_AGAIN") == "" {
		// A user who is not mapped in their namespace is not root, and cannot make another.
		again(t, &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER})
		return
	}
	browser, err := chrome.Start(t.Context(), chrome.Options{Path: browsertest.Path(t), Dir: t.TempDir(), Flags: browsertest.LoopbackOnly})
	if err == nil {
		browser.Close()
	}
	if err == nil || !strings.Contains(err.Error(), "forbids it user namespaces") {
		t.Errorf("got %v", err)
	}
}
