package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
)

func (f *fixture) item(label string) *fyne.MenuItem {
	f.t.Helper()
	for _, item := range f.menu.Items {
		if item.Label == label {
			return item
		}
	}
	f.t.Fatalf("the menu has no %q", label)
	return nil
}

func TestTrayShowsEachState(t *testing.T) {
	f := newFixture(t)
	want := func(icon fyne.Resource, label string) {
		t.Helper()
		f.update()
		f.item(label)
		if f.icon != icon {
			t.Errorf("the icon is %s, want %s", f.icon.Name(), icon.Name())
		}
	}
	want(idleIcon, "No task is running")
	f.tasks = 2
	want(workingIcon, "2 tasks running")
	q := f.ask(refund("{}"))
	want(waitingIcon, "1 question waiting…")
	q.withdraw()
	f.stopped = true
	want(stoppedIcon, "Resume")
	if f.builds != 4 {
		t.Errorf("the menu was built %d times for 4 states", f.builds)
	}
}

func TestALateClickOnStopNeverResumes(t *testing.T) {
	f := newFixture(t)
	stop := f.item("Stop everything")
	f.stopped = true
	f.update()
	if stop.Action(); <-f.switched != "stop" {
		t.Error("Stop everything resumed")
	}
	if f.item("Resume").Action(); <-f.switched != "resume" {
		t.Error("Resume stopped")
	}
}

func TestTheWindowServesWhileThereIsNoTray(t *testing.T) {
	f := newFixture(t)
	for _, hasTray := range []bool{false, true, false} {
		f.hasTray.Store(hasTray)
		if f.update(); f.windowOpen == hasTray {
			t.Fatalf("tray: %v, window: %v", hasTray, f.windowOpen)
		}
	}
	if test.Tap(f.window.flip); <-f.switched != "stop" {
		t.Error("the window's button did not stop everything")
	}
}

func TestANoticeWaitsInTheMenuUntilItIsRead(t *testing.T) {
	f := newFixture(t)
	f.inbox.notice("default.toml:3:1: unknown key")
	f.update()
	f.item("Read 1 notice…").Action()
	windows := f.app.Driver().AllWindows()
	if got := test.RenderToMarkup(windows[len(windows)-1].Canvas()); !strings.Contains(got, "unknown key") {
		t.Errorf("the notice is not in the window:\n%s", got)
	}
	if left := f.look().notices; left != 0 || f.alerts != 1 {
		t.Errorf("%d notices are left after %d notifications, want none after one", left, f.alerts)
	}
}
