package drive

import (
	"cmp"
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"gatehouse/browser/chrome"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

// Click says how to click. Its zero value is one click of the left button.
type Click struct {
	Button    string // left, right or middle
	Double    bool
	Modifiers []string // Alt, Control, ControlOrMeta, Meta or Shift
}

// reply waits until the page has handled an input event.
type reply = func(context.Context) (cdp.Empty, error)

// mouse sends a tab's mouse events.
type mouse struct {
	d         *Driver
	tab       *tabs.Tab
	button    input.MouseButton
	modifiers int64
	down      bool
}

var buttonBits = map[input.MouseButton]int64{"left": 1, "right": 2, "middle": 4}

func (d *Driver) mouse(tab *tabs.Tab, how Click) (mouse, error) {
	m := mouse{d: d, tab: tab, button: input.MouseButton(cmp.Or(how.Button, "left"))}
	if buttonBits[m.button] == 0 {
		return m, fault.New(fault.Invalid, "The button must be left, right or middle.")
	}
	for _, name := range how.Modifiers {
		held, ok := modifierNamed(name)
		if !ok {
			return m, fault.New(fault.Invalid, "%.40q is no modifier. Use Alt, Control, ControlOrMeta, Meta or Shift.", name)
		}
		m.modifiers |= held.bit
	}
	return m, d.usable(tab)
}

func (m mouse) send(kind input.DispatchMouseEventType, at point, count int64) reply {
	event := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Modifiers: m.modifiers, Button: m.button, ClickCount: count}
	if kind == input.DispatchMouseEventTypeMousePressed || m.down {
		event.Buttons, event.Force = buttonBits[m.button], 0.5
	} else if kind == input.DispatchMouseEventTypeMouseMoved {
		event.Button = "none"
	}
	return chrome.Send(m.tab.Session, input.DispatchMouseEvent, event)
}

func (m mouse) move(to point) reply {
	m.d.update(m.tab, func(s *state) { s.pointer = to })
	return m.send(input.DispatchMouseEventTypeMouseMoved, to, 0)
}

// click sends the release with the press, so that a dialog between them cannot leave the button down.
func (m mouse) click(ctx context.Context, at point, double bool) error {
	m.send(input.DispatchMouseEventTypeMousePressed, at, 1)
	released := m.send(input.DispatchMouseEventTypeMouseReleased, at, 1)
	if double {
		m.send(input.DispatchMouseEventTypeMousePressed, at, 2)
		released = m.send(input.DispatchMouseEventTypeMouseReleased, at, 2)
	}
	_, err := released(ctx)
	return err
}

// Click clicks an element, once it is visible, enabled, still and uncovered.
func (d *Driver) Click(ctx context.Context, e sight.Element, how Click) error {
	m, err := d.mouse(e.Frame.Tab, how)
	if err != nil {
		return err
	}
	at, err := d.reach(ctx, e, toClick, m)
	if err != nil {
		return err
	}
	if err := d.admitAt(ctx, e.Frame, at.local); err != nil {
		return err
	}
	return m.click(ctx, at.point, how.Double)
}

// Hover moves the mouse onto an element.
func (d *Driver) Hover(ctx context.Context, e sight.Element) error {
	at, err := d.reach(ctx, e, toPoint, mouse{d: d, tab: e.Frame.Tab})
	if err != nil {
		return err
	}
	return d.admitAt(ctx, e.Frame, at.local)
}

// ClickAt clicks at a point of the viewport.
func (d *Driver) ClickAt(ctx context.Context, tab *tabs.Tab, x, y float64, how Click) error {
	at := point{x, y}
	m, err := d.mouse(tab, how)
	if err == nil {
		err = inViewport(ctx, tab, at)
	}
	if err == nil {
		err = m.moveAdmitted(ctx, at)
	}
	if err != nil {
		return err
	}
	return m.click(ctx, at, how.Double)
}

// moveAdmitted moves to a point that the caller chose. The move itself tells a
// page two numbers, and may bring another frame under the mouse.
func (m mouse) moveAdmitted(ctx context.Context, to point) error {
	if err := m.d.admitAt(ctx, m.tab.Main, to); err != nil {
		return err
	}
	if _, err := m.move(to)(ctx); err != nil {
		return err
	}
	return m.d.admitAt(ctx, m.tab.Main, to)
}

// Wheel scrolls whatever is under the mouse by that many pixels.
func (d *Driver) Wheel(ctx context.Context, tab *tabs.Tab, deltaX, deltaY float64) error {
	if err := d.usable(tab); err != nil {
		return err
	}
	at := with(d, tab, func(s *state) point { return s.pointer })
	if err := d.admitAt(ctx, tab.Main, at); err != nil {
		return err
	}
	// Chrome insists on both deltas, and cdproto's own type leaves out one that is zero.
	wheel := cdp.Command[map[string]any, cdp.Empty]{Method: input.CommandDispatchMouseEvent}
	_, err := chrome.Call(ctx, tab.Session, wheel, map[string]any{"type": "mouseWheel", "x": at.X, "y": at.Y, "deltaX": deltaX, "deltaY": deltaY})
	if err != nil {
		return err
	}
	// The scrolling is done off the page's thread, which hears of it a frame or two later.
	return d.waitIn(ctx, tab.Main, nil, `() => driveQuiet.frames(2)`)
}

func inViewport(ctx context.Context, tab *tabs.Tab, points ...point) error {
	var size point
	if err := tab.Main.Call(ctx, &size, `() => ({x: innerWidth, y: innerHeight})`); err != nil {
		return err
	}
	for _, at := range points {
		if !(at.X >= 0 && at.Y >= 0 && at.X < size.X && at.Y < size.Y) {
			return fault.New(fault.Invalid, "(%g, %g) is outside the viewport, which is %g by %g. Scroll with browser_mouse_wheel first.", at.X, at.Y, size.X, size.Y)
		}
	}
	return nil
}
