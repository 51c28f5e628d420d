// Package xtest gives a test a desktop of its own: an X server, a window manager and a
// session bus, with a mouse and keyboard to work them as a person would.
package xtest

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. It is long, since only a failing test uses it up.
const patience = 90 * time.Second

// Options say how a desktop differs from the usual one.
type Options struct {
	// Scale is how many pixels the screen has to a point. Zero is 1.
	Scale int
	// Bus is the address of a session bus to use, in place of a new one.
	Bus string
}

// Desktop is a private desktop.
type Desktop struct {
	Options
	display, home string
	stops         []func()
	read          map[[sha256.Size]byte]string // what each picture of a phrase says
}

// Available says why this machine can have no desktop, or returns nil.
func Available() error {
	if runtime.GOOS != "linux" {
		return errors.New("it needs Linux, for a desktop of its own")
	}
	return installed("Xvfb", "openbox", "xdotool", "xwininfo", "wmctrl", "dbus-daemon")
}

func installed(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is missing: `make test-tools` installs it", program)
		}
	}
	return nil
}

// need skips the test if something is missing, or fails it if GATEHOUSE_TEST_ALL is set.
func need(t testing.TB, missing error) {
	t.Helper()
	if missing != nil && (runtime.GOOS != "linux" || os.Getenv("GATEHOUSE_TEST_ALL") == "") {
		t.Skip(missing)
	}
	check(t, missing)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Start starts the usual desktop, which ends with its test.
func Start(t testing.TB) *Desktop {
	t.Helper()
	return StartWith(t, Options{})
}

// StartWith is Start with options.
func StartWith(t testing.TB, options Options) *Desktop {
	t.Helper()
	need(t, Available())
	d, err := Open(t.TempDir(), options)
	check(t, err)
	t.Cleanup(d.Close)
	return d
}

// Open starts a desktop that keeps its files in the folder home, and lasts until Close.
func Open(home string, options Options) (*Desktop, error) {
	options.Scale = max(options.Scale, 1)
	d := &Desktop{Options: options, home: home, read: map[[sha256.Size]byte]string{}}
	if err := d.open(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Desktop) open() error {
	size := fmt.Sprintf("%dx%dx24", 1600*d.Scale, 1100*d.Scale)
	// With -r no key repeats, however late its release comes.
	number, err := d.serve("Xvfb", "-displayfd", "1", "-screen", "0", size, "-fbdir", d.home, "-nocursor", "-r", "-nolisten", "tcp", "-noreset")
	if err != nil {
		return err
	}
	if d.display = ":" + number; d.Bus == "" {
		// The usual session bus would start this machine's keyring and portals on demand.
		if err := d.write("bus.conf", busConfig); err != nil {
			return err
		}
		if d.Bus, err = d.serve("dbus-daemon", "--config-file", filepath.Join(d.home, "bus.conf"), "--nofork", "--print-address"); err != nil {
			return err
		}
	}
	_, err = d.serve("openbox", "--sm-disable", "--startup", "echo ready")
	return err
}

// Close ends the desktop's programs.
func (d *Desktop) Close() {
	for _, stop := range slices.Backward(d.stops) {
		stop()
	}
}

func (d *Desktop) write(name, text string) error {
	path := filepath.Join(d.home, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

const busConfig = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// Env returns the variables that put a program on this desktop.
func (d *Desktop) Env() []string {
	return []string{"DISPLAY=" + d.display, "DBUS_SESSION_BUS_ADDRESS=" + d.Bus, "WAYLAND_DISPLAY=", "FYNE_DISABLE_DPI_DETECTION=1",
		"FYNE_SCALE=" + strconv.Itoa(d.Scale), "GDK_SCALE=" + strconv.Itoa(d.Scale)}
}

func (d *Desktop) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(d.Env(), "HOME="+d.home, "PATH="+os.Getenv("PATH"), "LANG=C.UTF-8", "NO_AT_BRIDGE=1", "OMP_THREAD_LIMIT=1")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// launch starts a program that runs until the desktop is closed.
func (d *Desktop) launch(program string, args ...string) (out io.Reader, stop func(), err error) {
	ctx, stop := context.WithCancel(context.Background())
	cmd := d.command(ctx, program, args...)
	if out, err = cmd.StdoutPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return nil, nil, fmt.Errorf("starting %s: %w", program, err)
	}
	d.stops = append(d.stops, func() {
		stop()
		_ = cmd.Wait() // it was told to end
	})
	return out, stop, nil
}

// serve launches a program, and returns its first line.
func (d *Desktop) serve(program string, args ...string) (string, error) {
	out, stop, err := d.launch(program, args...)
	if err != nil {
		return "", err
	}
	defer time.AfterFunc(patience, stop).Stop()
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("%s did not become ready: %w", program, err)
	}
	return strings.TrimSpace(line), nil
}

// Try is Run for a caller that is no test, or that expects failures.
func (d *Desktop) Try(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, err := d.command(ctx, program, args...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Run runs a program on the desktop, and returns what it printed.
func (d *Desktop) Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	out, err := d.Try(program, args...)
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return out
}

// Until waits for done to return true, and fails the test if it never does.
func Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !within(patience, done) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

func within(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Until is the function of that name, but a failure leaves a screenshot.
func (d *Desktop) Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !within(patience, done) {
		t.Fatalf("gave up waiting for %s; %s", what, d.evidence())
	}
}

// Repeat makes a gesture until its effect shows, as a person does whose click came too
// early. It must be one that does no harm if it is made twice.
func (d *Desktop) Repeat(t testing.TB, what string, gesture func(), done func() bool) {
	t.Helper()
	d.Until(t, what, func() bool {
		gesture()
		return within(1200*time.Millisecond, done)
	})
}
