// Package e2e uses the built programs as a person and an agent would, and
// judges them by what the servers received.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"gatehouse/internal/keyringtest"
	"gatehouse/internal/testbuild"
)

// patience bounds every wait. It is no measure of speed: only a hang reaches it.
const patience = 90 * time.Second

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "gatehouse-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	os.RemoveAll(binDir)
	os.Exit(code)
}

// build compiles one of the programs into a folder below binDir.
func build(folder, name string, cgo bool) (string, error) {
	path := filepath.Join(binDir, folder, name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	return path, testbuild.Program{Root: "..", Name: name, Output: path, CGO: cgo}.Build(context.Background())
}

// The command is alone in its folder, so that it never finds a tray app to start.
var buildCommand = sync.OnceValues(func() (string, error) { return build("alone", "gatehouse", false) })

// world is one person's machine: a home, and the environment that leads to it.
type world struct {
	t       *testing.T
	program string
	dir     string // for the person's own files
	home    string
	env     []string
	client  string // what its agents call themselves

	lifetime time.Duration // that its commands may take beyond the usual, in a long run
}

// newWorld has a key file in place of a keychain, and no display.
func newWorld(t *testing.T) *world {
	t.Helper()
	program, err := buildCommand()
	must(t, err)
	dir := t.TempDir()
	w := &world{t: t, program: program, dir: dir, home: filepath.Join(dir, "home")}
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + dir, keyringtest.NoBus,
		"GATEHOUSE_HOME=" + w.home, "GATEHOUSE_KEY_FILE=" + filepath.Join(dir, "key.txt"),
	}
	t.Cleanup(w.awaitNoCore)
	return w
}

// awaitNoCore waits for a core that a bridge started to end with its last client.
func (w *world) awaitNoCore() {
	eventually(w.t, "the core to end", func() bool { return !locked(filepath.Join(w.home, "core.lock")) })
}

// without removes variables from the environment.
func (w *world) without(names ...string) {
	var kept []string
next:
	for _, entry := range w.env {
		for _, name := range names {
			if strings.HasPrefix(entry, name+"=") {
				continue next
			}
		}
		kept = append(kept, entry)
	}
	w.env = kept
}

// write saves a file of the home, all at once as editors do.
func (w *world) write(name, text string) {
	w.t.Helper()
	path := filepath.Join(w.home, name)
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(w.t, os.WriteFile(path+".new", []byte(text), 0o600))
	must(w.t, os.Rename(path+".new", path))
}

func (w *world) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.home, name))
	must(w.t, err)
	return string(data)
}

// policy writes the default policy, and settings the settings; the version line is added.
func (w *world) policy(text string)   { w.write("policies/default.toml", "version = 1\n"+text) }
func (w *world) settings(text string) { w.write("gatehouse.toml", "version = 1\n"+text) }

// script saves a script outside the home, and returns its path.
func (w *world) script(code string) string {
	w.t.Helper()
	file, err := os.CreateTemp(w.dir, "*.js")
	must(w.t, err)
	_, err = file.WriteString(code)
	must(w.t, errors.Join(err, file.Close()))
	return file.Name()
}

// command returns a gatehouse command that is killed if it outlives the test.
func (w *world) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience+w.lifetime)
	w.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, w.program, args...)
	command.Env, command.Dir = w.env, w.dir
	return command
}

type outcome struct {
	stdout, stderr string
	exit           int
}

// run runs a command to its end. It may be used off the test's goroutine.
func (w *world) run(stdin string, args ...string) outcome {
	w.t.Helper()
	command := w.command(args...)
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		w.t.Errorf("gatehouse %v: %v", args, err)
		return outcome{exit: -1}
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// ok runs a command that must succeed, and returns what it printed.
func (w *world) ok(args ...string) string {
	w.t.Helper()
	got := w.run("", args...)
	if got.exit != 0 {
		w.t.Fatalf("gatehouse %v exited with %d:\n%s%s", args, got.exit, got.stdout, got.stderr)
	}
	return got.stdout
}

// rows returns the objects that a command prints with --json.
func (w *world) rows(args ...string) []map[string]any {
	w.t.Helper()
	var rows []map[string]any
	for line := range strings.Lines(w.ok(append(args, "--json")...)) {
		var row map[string]any
		must(w.t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// receive returns the next value of a channel.
func receive[T any](t *testing.T, what string, channel <-chan T) T {
	t.Helper()
	select {
	case value, open := <-channel:
		if !open {
			t.Fatalf("%s will never come", what)
		}
		return value
	case <-time.After(patience):
		t.Fatalf("gave up waiting for %s", what)
		panic("unreachable")
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func locked(path string) bool {
	if _, err := os.Stat(path); err != nil {
		return false
	}
	lock := flock.New(path)
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// needs skips a test where a program is missing, unless all tests must run.
func needs(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err == nil {
		return
	}
	if os.Getenv("GATEHOUSE_TEST_ALL") != "" {
		t.Fatalf("%s is not installed; `make test` installs it", program)
	}
	t.Skipf("%s is not installed", program)
}
