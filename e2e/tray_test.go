package e2e

import (
	"bytes"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"gatehouse/internal/xtest"
)

const askingWindow = "Gatehouse asks"

var buildTray = sync.OnceValues(func() (string, error) {
	if _, err := build("desktop", "gatehouse", false); err != nil {
		return "", err
	}
	return build("desktop", "gatehouse-tray", true)
})

// seat is a person at a desktop, with a shop connected.
type seat struct {
	*world
	desktop *xtest.Desktop
	shop    *server
}

func newSeat(t *testing.T) *seat {
	desktop, w := xtest.Start(t), newWorld(t)
	return &seat{w, desktop, w.withShop("")}
}

// trayApp is a running gatehouse-tray.
type trayApp struct {
	*exec.Cmd
	stderr bytes.Buffer
	ended  atomic.Bool
}

func (s *seat) startTray() *trayApp {
	program, err := buildTray()
	must(s.t, err)
	tray := &trayApp{Cmd: exec.Command(program)}
	tray.Env = slices.Concat(s.env, s.desktop.Env(), []string{"LANG=C.UTF-8"})
	tray.Stderr = &tray.stderr
	must(s.t, tray.Start())
	go func() {
		_ = tray.Wait() // the tests read ProcessState
		tray.ended.Store(true)
	}()
	s.t.Cleanup(func() {
		_ = tray.Process.Kill() // it may have ended
		eventually(s.t, "the tray app to die", tray.ended.Load)
		if s.t.Failed() {
			s.t.Logf("the tray app wrote:\n%s", &tray.stderr)
		}
	})
	return tray
}

func (s *seat) wantExit(tray *trayApp, code int) {
	s.t.Helper()
	eventually(s.t, "the tray app to end", tray.ended.Load)
	if got := tray.ProcessState.ExitCode(); got != code {
		s.t.Errorf("the tray app exited with %d, want %d", got, code)
	}
}

// answer has the agent send a write, and repeats a gesture at the dialog until the call
// ends, since Allow ignores one that comes early.
func (s *seat) answer(a *agent, body string, gesture func(*xtest.Window)) result {
	s.t.Helper()
	done := make(chan result, 1)
	go func() { done <- a.call("fetch", post("/v1/refunds", body)) }()
	window := s.desktop.Wait(s.t, askingWindow)
	for {
		select {
		case r := <-done:
			xtest.Until(s.t, "the dialog to close", func() bool { return s.desktop.Find(askingWindow) == nil })
			return r
		case <-time.After(1500 * time.Millisecond):
			if s.desktop.Find(askingWindow) != nil {
				gesture(window)
			}
		}
	}
}

func TestTraySendsOnlyWhatThePersonAllows(t *testing.T) {
	s := newSeat(t)
	panel := s.desktop.StartPanel(t)
	tray := s.startTray()
	xtest.Until(t, "the tray menu", func() bool { return panel.Has("No task is running") })
	a := s.agent()
	clickAllow := func(w *xtest.Window) { w.ClickUntil(t, "Allow", w.Gone) }

	s.answer(a, "clicked Deny", func(w *xtest.Window) { w.ClickUntil(t, "Deny*", w.Gone) }).fails("rejected")
	s.answer(a, "closed", func(w *xtest.Window) { w.Close(t) }).fails("rejected")
	s.answer(a, "Enter", func(w *xtest.Window) { w.Press(t, "Return") }).fails("rejected")
	s.answer(a, "typed", func(w *xtest.Window) {
		w.Press(t, "space", "Tab", "space", "Tab", "space", "Tab", "space", "shift+Tab", "space", "y", "Escape")
	}).fails("rejected")
	s.shop.wantPosts(t)

	s.answer(a, "clicked Allow", clickAllow).ok()
	s.answer(a, "by keyboard", func(w *xtest.Window) { w.Press(t, "ctrl+shift+Return") }).ok()
	xtest.Until(t, "a notification", func() bool { return panel.Notifications() > 0 })

	s.answer(a, "stopped", func(*xtest.Window) { panel.Click("Stop everything") }).fails("stopped")
	a.call("fetch", args{"service": "shop", "url": "/v1/orders"}).fails("stopped")
	xtest.Until(t, "the menu to offer Resume", func() bool { return panel.Has("Resume") })
	xtest.Until(t, "Resume to work", func() bool {
		panel.Click("Resume")
		return panel.Has("Stop everything")
	})
	s.agent().call("fetch", args{"service": "shop", "url": "/v1/orders"}).ok("total")

	if s.desktop.Find("Gatehouse") != nil {
		t.Error("the window that stands in for a tray shows beside one")
	}
	panel.Close()
	s.desktop.Wait(t, "Gatehouse").Close(t)
	s.wantExit(tray, 0)
	s.shop.wantPosts(t, "clicked Allow", "by keyboard")
	if bytes.Contains(tray.stderr.Bytes(), []byte("locale")) {
		t.Error("the tray app complained of LANG=C.UTF-8")
	}
}

func TestTraySendsNothingAtTheTimeOut(t *testing.T) {
	s := newSeat(t)
	s.settings("[ask]\ntimeout = \"2s\"\n")
	s.startTray()
	s.desktop.Wait(t, "Gatehouse")
	s.agent().call("fetch", post("/v1/refunds", "nobody there")).fails("unanswered")
	xtest.Until(t, "the dialog to close", func() bool { return s.desktop.Find(askingWindow) == nil })
	s.shop.wantPosts(t)
}

func TestTrayGivesWayToTheFirstAndRefusesOnSIGTERM(t *testing.T) {
	s := newSeat(t)
	first := s.startTray()
	s.desktop.Wait(t, "Gatehouse")
	second := s.startTray()
	s.desktop.Wait(t, "Gatehouse is already running").Close(t)
	s.wantExit(second, 1)

	waiting := s.agent().start("fetch", post("/v1/refunds", "still waiting"))
	s.desktop.Wait(t, askingWindow)
	must(t, first.Process.Signal(syscall.SIGTERM))
	s.wantExit(first, 0)
	waiting().fails("stopped")
	s.shop.wantPosts(t)
}
