package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"gatehouse/app/autostart"
	"gatehouse/internal/xtest"
)

// A desk is a stage with a desktop of its own, and a site that agents may read and must ask to write to.
type desk struct {
	*stage
	*xtest.Desktop
	site string
}

func onDesk(setUp func(*desk) (ours, peer side, err error)) func(*stage) (side, side, error) {
	return func(s *stage) (side, side, error) {
		site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		s.onClose(site.Close)
		policy := fmt.Sprintf("version = 1\n[network]\ninternal = [%q]\nallow = [\"GET %s\"]\nunlisted = \"ask\"\n", site.Listener.Addr(), site.URL)
		if err := os.WriteFile(filepath.Join(s.home.Policies(), "default.toml"), []byte(policy), 0o600); err != nil {
			return nil, nil, err
		}
		desktop, err := xtest.Open(s.dir, xtest.Options{})
		if err != nil {
			return nil, nil, err
		}
		s.onClose(desktop.Close)
		if err := desktop.OpenTray(); err != nil {
			return nil, nil, err
		}
		return setUp(&desk{s, desktop, site.URL})
	}
}

// app is one of the desktop programs that lie beside gatehouse.
func (d *desk) app(name string, args ...string) *exec.Cmd {
	command := d.command(filepath.Join(filepath.Dir(d.program), name), args...)
	command.Env = append(append(command.Env, "LANG=en_US.UTF-8"), d.Env()...)
	return command
}

// A trayApp is a running app with an icon in the tray.
type trayApp struct{ *client }

// startApp starts an app in an empty tray, and waits for its icon.
func (d *desk) startApp(command *exec.Cmd) (trayApp, error) {
	if err := d.await("an empty tray", func() bool { return !d.HasIcon() }); err != nil {
		return trayApp{}, err
	}
	c, err := start(command)
	if err != nil {
		return trayApp{}, err
	}
	if err = d.await("the app's icon", d.HasIcon); err != nil {
		trayApp{c}.quit()
	}
	return trayApp{c}, err
}

// startIdle starts Gatehouse as after a login: with its icon, and no window.
func (d *desk) startIdle() (trayApp, error) {
	app, err := d.startApp(d.app("gatehouse-tray", autostart.Flag))
	if err == nil && d.Find("Gatehouse") != nil {
		app.quit()
		err = errors.New("the window opened, though the app was started as at a login")
	}
	return app, err
}

func (a trayApp) quit() {
	_ = a.command.Process.Signal(syscall.SIGTERM) // close kills one that stays
	a.close()
}

// await looks every millisecond, since rows time what it waits for.
func (d *desk) await(what string, done func() bool) error {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if d.ctx.Err() != nil || time.Now().After(deadline) {
			return fmt.Errorf("gave up waiting for %s", what)
		}
	}
	return nil
}
