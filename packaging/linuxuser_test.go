//go:build dist && linux

package main

import (
	"bufio"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"gatehouse/internal/xtest"
)

const (
	nobodyID     = 65534
	desktopEntry = "share/applications/app.gatehouse.Gatehouse.desktop"

	// The desktop is the test's, and the app is another user's.
	sharedBus = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow user="*"/><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`
)

// A linuxUser has an empty home outside the checkout, and is not root even if the test is.
type linuxUser struct {
	*testing.T
	home string
}

func newLinuxUser(t *testing.T) linuxUser {
	// Not t.TempDir, which is closed to other users, and too long for a socket.
	home, err := os.MkdirTemp("", "home-")
	u := linuxUser{t, home}
	u.must(err)
	t.Cleanup(func() { os.RemoveAll(home) })
	u.own()
	return u
}

func (u linuxUser) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// own gives the user what the test has put in their home.
func (u linuxUser) own() {
	if os.Getuid() == 0 {
		u.tool("chown", "-R", "65534:65534", u.home)
	}
}

func (u linuxUser) path(name string) string { return filepath.Join(u.home, name) }

func (u linuxUser) write(name, text string) {
	u.must(os.MkdirAll(filepath.Dir(u.path(name)), 0o755))
	u.must(os.WriteFile(u.path(name), []byte(text), 0o644))
	u.own()
}

func (u linuxUser) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = u.home, []string{"HOME=" + u.home, "PATH=/usr/bin:/bin:/snap/bin", "LANG=C.UTF-8"}
	if os.Getuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobodyID, Gid: nobodyID}}
	}
	return cmd
}

func (u linuxUser) succeeds(cmd *exec.Cmd) string {
	u.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func (u linuxUser) run(program string, args ...string) string {
	u.Helper()
	return u.succeeds(u.command(program, args...))
}

// tool runs a program as whoever runs the test.
func (u linuxUser) tool(program string, args ...string) string {
	u.Helper()
	return u.succeeds(exec.Command(program, args...))
}

func (u linuxUser) sees(text string, wants ...string) {
	u.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			u.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

// files lists all that is in the home.
func (u linuxUser) files() (names []string) {
	u.must(fs.WalkDir(os.DirFS(u.home), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names
}

func (u linuxUser) hasOnly(want []string) {
	u.Helper()
	if got := u.files(); !slices.Equal(got, want) {
		u.Errorf("the home has\n%q\nwant\n%q", got, want)
	}
}

func (u linuxUser) startDesktop() *xtest.Desktop {
	config := filepath.Join(u.TempDir(), "bus.conf")
	u.must(os.WriteFile(config, []byte(sharedBus), 0o600))
	bus := exec.Command("dbus-daemon", "--config-file", config, "--nofork", "--print-address")
	out, err := bus.StdoutPipe()
	u.must(err)
	u.must(bus.Start())
	u.Cleanup(func() {
		_ = bus.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = bus.Wait()
	})
	address, err := bufio.NewReader(out).ReadString('\n')
	u.must(err)
	return xtest.StartWith(u.T, xtest.Options{Bus: strings.TrimSpace(address)})
}

// uses runs the demo and the desktop app under a prefix, and calls meanwhile while the app is up.
func (u linuxUser) uses(prefix string, meanwhile func()) {
	entry := filepath.Join(prefix, desktopEntry)
	u.tool("desktop-file-validate", entry)
	u.run(prefix+"/bin/gatehouse", "demo", "--unattended")

	desktop := u.startDesktop()
	panel := desktop.StartPanel(u.T)
	// The app is started by its entry's own words.
	text := u.tool("cat", entry)
	_, line, _ := strings.Cut(text, "\nExec=")
	line, _, _ = strings.Cut(line, "\n")
	tray := u.command("sh", "-c", "exec "+line)
	tray.Env, tray.Stderr = append(tray.Env, desktop.Env()...), os.Stderr
	u.must(tray.Start())
	var ended atomic.Bool
	go func() {
		_ = tray.Wait() // its ProcessState is read below
		ended.Store(true)
	}()
	defer func() { _ = tray.Process.Kill() }() // it has ended, unless the test failed

	class := strings.Split(desktop.Run(u.T, "xprop", "-id", desktop.Wait(u.T, "Gatehouse").ID, "WM_CLASS"), `"`)
	u.sees(text, "\nStartupWMClass="+class[len(class)-2]+"\n")
	desktop.Until(u.T, "the icon's menu", func() bool { return panel.Has("Quit") })
	meanwhile()
	u.write("sum.js", "return 40 + 2")
	u.sees(u.run(prefix+"/bin/gatehouse", "run", "sum.js"), "42")
	desktop.Repeat(u.T, "the app to quit", func() { panel.Click("Quit") }, ended.Load)
	if !tray.ProcessState.Success() {
		u.Errorf("the app ended with %s", tray.ProcessState)
	}
	_, err := os.Stat(u.path(".local/share/gatehouse/gatehouse.db"))
	u.must(err)
}
