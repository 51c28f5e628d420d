package xtest

import (
	"fmt"
	"image"
	"regexp"
	"strconv"
	"testing"
)

// Window is a window on a Desktop.
type Window struct {
	desktop *Desktop
	// ID is the X server's number for it.
	ID string
}

// Find returns the visible window with exactly this title, or nil.
func (d *Desktop) Find(title string) *Window {
	out, err := d.Try("xdotool", "search", "--onlyvisible", "--limit", "1", "--name", "^"+regexp.QuoteMeta(title)+"$")
	if _, notID := strconv.Atoi(out); err != nil || notID != nil {
		return nil
	}
	return &Window{desktop: d, ID: out}
}

// Wait waits for a window with exactly this title to show.
func (d *Desktop) Wait(t testing.TB, title string) *Window {
	t.Helper()
	var w *Window
	d.Until(t, fmt.Sprintf("the window %q", title), func() bool {
		w = d.Find(title)
		return w != nil
	})
	return w
}

// Area is the part of the screen that the window's content takes. It is empty once the window is gone.
func (w *Window) Area() image.Rectangle {
	out, _ := w.desktop.Try("xwininfo", "-id", w.ID)
	found := geometry.FindStringSubmatch(out)
	if found == nil {
		return image.Rectangle{}
	}
	var n [4]int
	for i := range n {
		n[i], _ = strconv.Atoi(found[i+1])
	}
	return image.Rect(n[0], n[1], n[0]+n[2], n[1]+n[3])
}

var geometry = regexp.MustCompile(`(?s)upper-left X: +(-?\d+).*?upper-left Y: +(-?\d+).*Width: (\d+).*Height: (\d+).*IsViewable`)

// Gone reports whether the window has been closed or hidden.
func (w *Window) Gone() bool { return w.Area().Empty() }

// Active reports whether the window has the keyboard.
func (w *Window) Active() bool {
	id, _ := w.desktop.Try("xdotool", "getactivewindow")
	return id == w.ID
}

// Raise brings the window to the front, and gives it the keyboard, unless it is gone.
func (w *Window) Raise(t testing.TB) {
	t.Helper()
	w.desktop.Until(t, "the window to come to the front", func() bool {
		if w.Active() || w.Gone() {
			return true
		}
		_, _ = w.desktop.Try("xdotool", "windowactivate", w.ID) // the next round tells
		return false
	})
}

// Press focuses the window and presses keys, named as xdotool names them.
func (w *Window) Press(t testing.TB, keys ...string) {
	t.Helper()
	w.keyboard(t, "key", keys...)
}

// Type focuses the window and types a text.
func (w *Window) Type(t testing.TB, text string) {
	t.Helper()
	w.keyboard(t, "type", text)
}

func (w *Window) keyboard(t testing.TB, how string, keys ...string) {
	t.Helper()
	if w.Raise(t); !w.Gone() {
		w.desktop.Run(t, "xdotool", append([]string{how, "--delay", "20", "--"}, keys...)...)
	}
}

// Close does what the close button in the window's frame does.
func (w *Window) Close(t testing.TB) {
	t.Helper()
	if out, err := w.desktop.Try("wmctrl", "-i", "-c", w.ID); err != nil && !w.Gone() {
		t.Fatalf("closing a window: %v\n%s", err, out)
	}
}

// Point moves the pointer to a point of the screen.
func (d *Desktop) Point(t testing.TB, at image.Point) {
	t.Helper()
	d.Run(t, "xdotool", "mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y))
}

// ClickAt clicks a point of the screen.
func (d *Desktop) ClickAt(t testing.TB, at image.Point) {
	t.Helper()
	d.Point(t, at)
	d.Run(t, "xdotool", "sleep", "0.1", "click", "1")
}

func middle(area image.Rectangle) image.Point { return area.Min.Add(area.Max).Div(2) }
