package e2e

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"gatehouse/app/autostart"
	"gatehouse/internal/xtest"
)

const (
	mainWindow   = "Gatehouse"
	askingWindow = "Gatehouse asks"

	// patientAgents keeps a call waiting for its answer, however slowly the screen is read.
	patientAgents = "[ask]\npending_after = \"10m\"\n"
)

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
	w.settings(patientAgents)
	return &seat{w, desktop, w.withShop("")}
}

// trayApp is a running gatehouse-tray.
type trayApp struct {
	*exec.Cmd
	stderr bytes.Buffer
	ended  atomic.Bool
}

func (s *seat) startTray(flags ...string) *trayApp {
	program, err := buildTray()
	must(s.t, err)
	tray := &trayApp{Cmd: exec.Command(program, flags...)}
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

// question waits for a dialog that says all these things.
func (s *seat) question(texts ...string) *xtest.Window {
	s.t.Helper()
	dialog := s.desktop.Wait(s.t, askingWindow)
	dialog.Await(s.t, texts...)
	return dialog
}

// enterCode types a code into its dialog. That ignores keys that come early, so each try starts afresh.
func enterCode(t *testing.T, desktop *xtest.Desktop, code string) {
	t.Helper()
	const hint = "Type or paste the code"
	var dialog *xtest.Window
	desktop.Until(t, "a question about a code", func() bool {
		dialog = desktop.Find(askingWindow) // at first it may be the one before
		return dialog != nil && dialog.Shows(t, hint)
	})
	retype := func() {
		dialog.Press(t, slices.Concat(slices.Repeat([]string{"BackSpace"}, len(code)), strings.Split(code, ""))...)
	}
	desktop.Repeat(t, "the box to take keys", retype, func() bool { return !dialog.Shows(t, hint) })
	retype() // it may have begun to take them in the middle of the code
	desktop.Repeat(t, "the code to be sent", func() { dialog.Press(t, "Return") }, dialog.Gone)
}

// answer has the agent send a write, and repeats a gesture at the dialog until that
// closes, since Allow ignores one that comes early.
func (s *seat) answer(a *agent, body string, gesture func(*xtest.Window)) result {
	s.t.Helper()
	done := a.start("fetch", post("/v1/refunds", body))
	dialog := s.desktop.Wait(s.t, askingWindow)
	s.desktop.Repeat(s.t, "the dialog to close", func() { gesture(dialog) }, dialog.Gone)
	return done()
}

func TestTraySendsOnlyWhatThePersonAllows(t *testing.T) {
	s := newSeat(t)
	panel := s.desktop.StartPanel(t)
	tray := s.startTray(autostart.Flag)
	xtest.Until(t, "the tray menu", func() bool { return panel.Has("No task is running") })
	a := s.agent()

	s.answer(a, "closed", func(w *xtest.Window) { w.Close(t) }).fails("rejected")
	s.answer(a, "Enter", func(w *xtest.Window) { w.Press(t, "Return") }).fails("rejected")
	s.answer(a, "typed", func(w *xtest.Window) {
		w.Press(t, "space", "Tab", "space", "Tab", "space", "Tab", "space", "shift+Tab", "space", "y", "Escape")
	}).fails("rejected")
	s.shop.wantPosts(t)
	// The first agent has been refused too often to be asked about again.
	s.answer(s.agent(), "by keyboard", func(w *xtest.Window) { w.Press(t, "ctrl+shift+Return") }).ok()
	xtest.Until(t, "a notification", func() bool { return panel.Notifications() > 0 })

	if s.desktop.Find(mainWindow) != nil {
		t.Error("the window opened at login, though there is a tray")
	}
	panel.Close()
	s.desktop.Wait(t, mainWindow)
	must(t, tray.Process.Signal(syscall.SIGTERM))
	s.wantExit(tray, 0)
	s.shop.wantPosts(t, "by keyboard")
	if bytes.Contains(tray.stderr.Bytes(), []byte("locale")) {
		t.Error("the tray app complained of LANG=C.UTF-8")
	}
}

func TestTraySendsNothingAtTheTimeOut(t *testing.T) {
	s := newSeat(t)
	s.settings("[ask]\ntimeout = \"2s\"\n")
	s.startTray()
	s.desktop.Wait(t, mainWindow)
	s.agent().call("fetch", post("/v1/refunds", "nobody there")).fails("unanswered")
	xtest.Until(t, "the dialog to close", func() bool { return s.desktop.Find(askingWindow) == nil })
	s.shop.wantPosts(t)
}

func TestTheWindowServesWhereThereIsNoTray(t *testing.T) {
	s := newSeat(t)
	tray := s.startTray()
	window := s.desktop.Wait(t, mainWindow)
	orders := func() result { return s.agent().call("fetch", args{"service": "shop", "url": "/v1/orders"}) }
	window.Click(t, "Stop everything")
	window.Click(t, "Keep accounts")
	orders().fails("stopped")
	window.Click(t, "Resume")
	window.Await(t, "Stop everything")
	orders().ok("total")
	if got := s.shop.received(""); len(got) != 1 {
		t.Errorf("the shop received %v, want only the request after Resume", got)
	}

	window.Close(t)
	window.Click(t, "Quit", "Cancel")
	s.wantExit(tray, 0)
}

func TestASecondLaunchRaisesTheFirstAndQuitRefusesWhatWaits(t *testing.T) {
	s := newSeat(t)
	s.desktop.StartTray(t)
	first := s.startTray()
	window := s.desktop.Wait(t, mainWindow)
	s.desktop.OpenMenu(t, "Quit")
	s.desktop.Run(t, "xdotool", "key", "Escape")
	window.Close(t)
	s.desktop.Until(t, "the window to close", window.Gone)
	s.wantExit(s.startTray(), 0)
	s.desktop.Wait(t, mainWindow)

	waiting := s.agent().start("fetch", post("/v1/refunds", "still waiting"))
	s.desktop.Wait(t, askingWindow)
	s.desktop.Choose(t, "Quit", first.ended.Load)
	s.wantExit(first, 0)
	waiting().fails("stopped")
	s.shop.wantPosts(t)
}

func TestTrayTakesOverFromServeAndRefusesOnSIGTERM(t *testing.T) {
	s := newSeat(t)
	headless := s.serve()
	tray := s.startTray()
	offer := s.desktop.Wait(t, "Gatehouse is already running")
	offer.Where(t, "Take over")
	a := s.agent()
	asked := a.start("fetch", post("/v1/refunds", "beforehand"))
	headless.answer(headless.next("request"), "allow", "once")
	asked().ok()

	offer.Click(t, "Take over")
	s.desktop.Wait(t, mainWindow)
	must(t, headless.quit())
	waiting := s.agent().start("fetch", post("/v1/refunds", "afterwards"))
	s.question("afterwards")
	must(t, tray.Process.Signal(syscall.SIGTERM))
	s.wantExit(tray, 0)
	waiting().fails("stopped")
	s.shop.wantPosts(t, "beforehand")
}
