// Package screentest opens a screen on a real core, in a window that is drawn in memory.
// The test's own goroutine is the UI thread: what a screen posts to it runs while the test waits.
package screentest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"gatehouse/app/core"
	"gatehouse/app/home"
	"gatehouse/app/team/teamtest"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/translations"
	"gatehouse/internal/keyringtest"
	"gatehouse/internal/say"
	"gatehouse/vault"
)

// patience bounds every wait. It is no measure of speed: only a hang reaches it.
const patience = 90 * time.Second

// Size is the room that the window gives a screen when it first opens.
var Size = fyne.NewSize(800, 660)

// Rig is a home, its core and a window.
type Rig struct {
	*testing.T
	Home   home.Home
	Core   *core.Core
	Window fyne.Window
	// Opened is the last screen that was asked for, as NAME or NAME/SUBJECT.
	Opened string

	lead   *teamtest.Lead
	posted chan func()
	leave  context.CancelFunc
}

// New starts a core in a home with these files, which are named as in the home and may be nil.
// Its secrets are kept by a key file. It runs no script unless the test has called NeedWorker.
func New(t *testing.T, files map[string]string) *Rig {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv(vault.KeyFileVariable, filepath.Join(dir, "key.txt"))
	name, value, _ := strings.Cut(keyringtest.NoBus, "=")
	t.Setenv(name, value)
	r := &Rig{T: t, lead: teamtest.New(t), posted: make(chan func(), 1024), leave: func() {}}
	var err error
	r.Home, err = home.At(filepath.Join(dir, "home"))
	r.Must(err)
	for name, content := range files {
		r.Write(name, content)
	}
	r.Core, err = core.Start(core.Options{Home: r.Home, Worker: worker, Approver: true, Team: &r.lead.Place})
	r.Must(err)
	t.Cleanup(r.Core.Close)
	app := test.NewTempApp(t)
	app.Settings().SetTheme(look.Theme(look.Light))
	r.Window = app.NewWindow("Gatehouse")
	r.Window.SetPadded(false)
	t.Cleanup(func() { r.leave() })
	return r
}

// worker is where NeedWorker builds the program that runs scripts.
var worker = filepath.Join(os.TempDir(), fmt.Sprintf("gatehouse-screentest-%d", os.Getpid()), "gatehouse")

var environment = os.Environ() // from before a test has moved HOME, and with it Go's caches

var buildWorker = sync.OnceValue(func() error {
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", worker, "gatehouse/cmd/gatehouse")
	build.Env = append(environment, "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build gatehouse: %w\n%s", err, out)
	}
	return nil
})

// NeedWorker builds the gatehouse program, and returns its path. The package's TestMain must call Main.
func NeedWorker(t *testing.T) string {
	t.Helper()
	if err := buildWorker(); err != nil {
		t.Fatal(err)
	}
	return worker
}

// Main runs the tests, and removes what NeedWorker built.
func Main(m *testing.M) {
	m.Run()
	os.RemoveAll(filepath.Dir(worker))
}

// Must ends the test at an error.
func (r *Rig) Must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// Write writes a file in the home.
func (r *Rig) Write(name, content string) {
	r.Helper()
	path := filepath.Join(r.Home.Config, name)
	r.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.Must(os.WriteFile(path, []byte(content), 0o600))
}

// Join puts a team policy in force, to which the version and a serial are added.
func (r *Rig) Join(text string) {
	r.Helper()
	r.lead.Publish(text)
	r.Core.SettingsStanding() // which reads the files now
	if closed := r.Core.Team().Closed; closed != "" {
		r.Fatal(closed)
	}
}

// Speak sets the language of screens that are opened afterwards, such as "ru".
func (r *Rig) Speak(language string) {
	r.Setenv("LANGUAGE", language)
	r.Must(translations.Load())
	r.Cleanup(func() { say.Use(nil) })
}

// Open leaves the present screen, and opens one.
func (r *Rig) Open(build screen.Builder, subject string) {
	r.leave()
	var ctx context.Context
	ctx, r.leave = context.WithCancel(context.Background())
	r.Window.SetContent(build(&screen.Env{
		Context: ctx, Core: r.Core, Window: r.Window, Subject: subject,
		Open: func(name screen.Name, subject string) { r.Opened = strings.TrimSuffix(string(name)+"/"+subject, "/") },
		OnUI: func(change func()) { r.posted <- change },
	}))
	r.Window.Resize(Size)
}

// Eventually serves as the UI thread until the condition holds.
func (r *Rig) Eventually(what string, condition func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !condition(); {
		if time.Now().After(deadline) {
			r.Fatalf("still waiting for %s; the window shows:\n%s", what, r.Text())
		}
		select {
		case change := <-r.posted:
			change()
		case <-time.After(20 * time.Millisecond):
		}
	}
}
