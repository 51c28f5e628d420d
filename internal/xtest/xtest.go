// Package xtest gives a test a desktop of its own: an X server, a window manager and a
// session bus, with a mouse and keyboard to work them as a person would.
package xtest

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. It is long, since only a failing test uses it up.
const patience = 60 * time.Second

// Desktop is a private desktop, which ends with its test.
type Desktop struct {
	display, bus, home string
}

// Start starts a desktop. Without the programs for one it skips the test, or fails it if
// GATEHOUSE_TEST_ALL is set.
func Start(t testing.TB) *Desktop {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the desktop tests run on Linux")
	}
	for _, program := range []string{"Xvfb", "openbox", "xdotool", "wmctrl", "dbus-daemon"} {
		if _, err := exec.LookPath(program); err != nil {
			if os.Getenv("GATEHOUSE_TEST_ALL") != "" {
				t.Fatalf("%s is missing: `make test` installs it", program)
			}
			t.Skipf("%s is missing: `make test` installs it", program)
		}
	}
	d := &Desktop{home: t.TempDir()}
	d.display = ":" + d.serve(t, "Xvfb", "-displayfd", "1", "-screen", "0", "1600x1500x24", "-nolisten", "tcp", "-noreset")

	// The usual session bus would start this machine's keyring and portals on demand.
	config := filepath.Join(d.home, "bus.conf")
	if err := os.WriteFile(config, []byte(busConfig), 0o600); err != nil {
		t.Fatal(err)
	}
	d.bus = d.serve(t, "dbus-daemon", "--config-file", config, "--nofork", "--print-address")
	d.serve(t, "openbox", "--sm-disable", "--startup", "echo ready")
	return d
}

const busConfig = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// Env returns the variables that put a program on this desktop.
func (d *Desktop) Env() []string {
	return []string{"DISPLAY=" + d.display, "DBUS_SESSION_BUS_ADDRESS=" + d.bus, "WAYLAND_DISPLAY=", "FYNE_SCALE=1", "FYNE_DISABLE_DPI_DETECTION=1"}
}

func (d *Desktop) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(d.Env(), "HOME="+d.home, "PATH="+os.Getenv("PATH"), "LANG=C.UTF-8")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// serve starts a program that runs until the test ends, and returns its first line.
func (d *Desktop) serve(t testing.TB, program string, args ...string) string {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	cmd := d.command(ctx, program, args...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		t.Fatalf("starting %s: %v", program, err)
	}
	t.Cleanup(func() {
		stop()
		_ = cmd.Wait() // it was told to end
	})
	defer time.AfterFunc(patience, stop).Stop()
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("%s did not become ready: %v", program, err)
	}
	return strings.TrimSpace(line)
}

func (d *Desktop) try(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, err := d.command(ctx, program, args...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Run runs a program on the desktop, and returns what it printed.
func (d *Desktop) Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	out, err := d.try(program, args...)
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return out
}

// Until waits for done to return true, and fails the test if it never does.
func Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Window is a window on a Desktop.
type Window struct {
	desktop *Desktop
	// ID is the X server's number for it.
	ID string
}

// Find returns the visible window with exactly this title, or nil.
func (d *Desktop) Find(title string) *Window {
	out, err := d.try("xdotool", "search", "--onlyvisible", "--limit", "1", "--name", "^"+regexp.QuoteMeta(title)+"$")
	if _, notID := strconv.Atoi(out); err != nil || notID != nil {
		return nil
	}
	return &Window{desktop: d, ID: out}
}

// Wait waits for a window with exactly this title to show.
func (d *Desktop) Wait(t testing.TB, title string) *Window {
	t.Helper()
	var w *Window
	Until(t, fmt.Sprintf("the window %q", title), func() bool {
		w = d.Find(title)
		return w != nil
	})
	return w
}

// Click clicks at a point, in pixels from the window's top left corner.
func (w *Window) Click(t testing.TB, x, y int) {
	t.Helper()
	w.desktop.Run(t, "xdotool", "mousemove", "--window", w.ID, strconv.Itoa(x), strconv.Itoa(y), "sleep", "0.1", "click", "1")
}

// Press focuses the window and presses keys, named as xdotool names them.
func (w *Window) Press(t testing.TB, keys ...string) {
	t.Helper()
	w.desktop.Run(t, "xdotool", append([]string{"windowactivate", "--sync", w.ID, "key", "--delay", "30"}, keys...)...)
}

// Close does what the close button in the window's frame does.
func (w *Window) Close(t testing.TB) {
	t.Helper()
	w.desktop.Run(t, "wmctrl", "-i", "-c", w.ID)
}
