// Package keyringtest gives a test a real Secret Service keychain of its own: a
// private D-Bus session with gnome-keyring on it.
package keyringtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

// NoBus is the environment entry under which a process finds no keychain on
// Linux. Merely unsetting the variable would lead it to the developer's own.
const NoBus = "DBUS_SESSION_BUS_ADDRESS=unix:path=/nonexistent/bus"

const (
	secretService = "org.freedesktop.secrets"
	login         = dbus.ObjectPath("/org/freedesktop/secrets/collection/login")
	startTimeout  = time.Minute
)

// The bus has no service folders, so it can start nothing that would outlive the test.
const busConfig = `<busconfig><type>session</type><listen>%s</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// Keyring is a running, unlocked keychain.
type Keyring struct {
	// Env leads a child process to this keychain. Put it after any other entries.
	Env []string
	// Dir has the bus's socket, named "bus", and the keychain's files.
	Dir string

	conn *dbus.Conn
}

// Start runs a keychain until the test ends. It skips the test where that cannot
// be done; on Linux under CI=true or GATEHOUSE_TEST_ALL=1 it fails it instead.
func Start(t testing.TB) *Keyring {
	t.Helper()
	need(t, "gnome-keyring-daemon")
	k := StartBus(t)
	k.run(t, "password", "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	await(t, func() error {
		locked, err := k.conn.Object(secretService, login).GetProperty("org.freedesktop.Secret.Collection.Locked")
		if err == nil && locked.Value() != false {
			err = fmt.Errorf("%s is still locked", login)
		}
		return err
	})
	return k
}

// StartBus runs only the session bus, on which a test may serve a keychain of its own making.
func StartBus(t testing.TB) *Keyring {
	t.Helper()
	need(t, "dbus-daemon")
	// A socket's path is short, and t.TempDir's may be long.
	dir, err := os.MkdirTemp("", "keyring")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	address := "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "bus"))
	k := &Keyring{Dir: dir, Env: []string{"DBUS_SESSION_BUS_ADDRESS=" + address}}

	config := filepath.Join(dir, "bus.conf")
	check(t, os.WriteFile(config, fmt.Appendf(nil, busConfig, address), 0o600))
	k.run(t, "", "dbus-daemon", "--nofork", "--config-file="+config)
	await(t, func() (err error) {
		k.conn, err = dbus.Connect(address)
		return err
	})
	t.Cleanup(func() { _ = k.conn.Close() })
	return k
}

// Conn is the test's own connection to the bus.
func (k *Keyring) Conn() *dbus.Conn { return k.conn }

// Use leads the test's own process to this keychain, until the test ends.
func (k *Keyring) Use(t testing.TB) { useBus(t, k.Env[0]) }

// UseNone leaves the test's own process with no keychain, until the test ends.
// It skips the test where the keychain is part of the OS.
func UseNone(t testing.TB) {
	need(t)
	useBus(t, NoBus)
}

// Lock locks the keychain. With no display, nothing can then unlock it.
func (k *Keyring) Lock(t testing.TB) {
	t.Helper()
	service := k.conn.Object(secretService, "/org/freedesktop/secrets")
	check(t, service.Call("org.freedesktop.Secret.Service.Lock", 0, []dbus.ObjectPath{login}).Err)
}

func useBus(t testing.TB, entry string) {
	name, address, _ := strings.Cut(entry, "=")
	t.Setenv(name, address)
	// The process shares one connection, which may be to an earlier bus.
	drop := func() {
		if conn, err := dbus.SessionBus(); err == nil {
			_ = conn.Close()
		}
	}
	drop()
	t.Cleanup(func() {
		t.Setenv(name, address)
		drop()
	})
}

func need(t testing.TB, programs ...string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can have a keychain apart from the developer's own")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			continue
		}
		if os.Getenv("CI") == "true" || os.Getenv("GATEHOUSE_TEST_ALL") == "1" {
			t.Fatalf("%s is missing: install dbus and gnome-keyring", program)
		}
		t.Skipf("%s is missing: install dbus and gnome-keyring", program)
	}
}

func (k *Keyring) run(t testing.TB, input, program string, args ...string) {
	t.Helper()
	ctx, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append([]string{"HOME=" + k.Dir, "XDG_RUNTIME_DIR=" + k.Dir, "PATH=" + os.Getenv("PATH")}, k.Env...)
	cmd.Stdin = strings.NewReader(input)
	t.Cleanup(func() {
		kill()
		_ = cmd.Wait()
	})
	check(t, cmd.Start())
}

func await(t testing.TB, ready func() error) {
	t.Helper()
	deadline := time.Now().Add(startTimeout)
	for err := ready(); err != nil; err = ready() {
		if time.Now().After(deadline) {
			t.Fatalf("the test keychain did not start: %v", err)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("test keychain: %v", err)
	}
}
