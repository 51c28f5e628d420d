package drive

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"gatehouse/browser/chrome"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
)

// dragging is a tab's HTML drag and drop. Chrome hands that over instead of giving it to the system.
type dragging struct {
	data *input.DragData
}

func (d *Driver) followDrags() {
	follow(d, input.DragIntercepted, func(s *state, _ chrome.Session, e *input.EventDragIntercepted) {
		// A drop must never carry a file of this machine.
		e.Data.Files = nil
		s.drags.data = e.Data
	})
}

// Drag drags one element onto another, whether the page uses drag events or follows the mouse.
func (d *Driver) Drag(ctx context.Context, from, to sight.Element) error {
	m := mouse{d: d, tab: from.Frame.Tab, button: "left"}
	// The end is looked at first, so that nothing is picked up that cannot be put down.
	if _, err := d.retry(ctx, to, func(attempt int) (spot, error) { return locate(ctx, to, toPoint, attempt) }); err != nil {
		return err
	}
	start, err := d.reach(ctx, from, toPoint, m)
	if err != nil {
		return err
	}
	if err := d.admitAt(ctx, from.Frame, start.local); err != nil {
		return err
	}
	// Once the drag is on, what is dragged may cover the end or push it aside, so it is found now if it can be.
	end, err := locate(ctx, to, toPoint, noScrolling)
	if err == nil && end.Problem == "" {
		err = d.admitAt(ctx, to.Frame, end.local)
	}
	if err != nil {
		return err
	}
	return m.drag(ctx, start.point, func() (point, error) {
		var err error
		if end.Problem != "" {
			end, err = d.retry(ctx, to, func(attempt int) (spot, error) { return locate(ctx, to, toPoint, attempt) })
		}
		return end.point, err
	})
}

// DragAt drags from one point of the viewport to another.
func (d *Driver) DragAt(ctx context.Context, tab *tabs.Tab, startX, startY, endX, endY float64) error {
	start, end := point{startX, startY}, point{endX, endY}
	m, err := d.mouse(tab, Click{})
	if err == nil {
		err = inViewport(ctx, tab, start, end)
	}
	if err == nil {
		err = m.moveAdmitted(ctx, start)
	}
	if err == nil {
		err = d.admitAt(ctx, tab.Main, end) // now, since letting go early would make a click
	}
	if err != nil {
		return err
	}
	return m.drag(ctx, start, func() (point, error) { return end, nil })
}

// drag presses at the start, where the mouse is, and lets go at the end.
func (m mouse) drag(ctx context.Context, start point, findEnd func() (point, error)) (err error) {
	const nudge, steps = 6, 6
	g := &drag{mouse: m, at: start}
	m.d.update(m.tab, func(s *state) { s.drags.data = nil })
	chrome.Send(m.tab.Session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	g.send(input.DispatchMouseEventTypeMousePressed, start, 1)
	g.down = true
	defer func() { err = g.finish(ctx, err) }()

	// A drag begins only after a few pixels, and must begin before anything is scrolled.
	if err := g.moveTo(ctx, point{start.X + nudge, start.Y}); err != nil {
		return err
	}
	end, err := findEnd()
	if err != nil {
		return err
	}
	if err := m.d.admitAt(ctx, m.tab.Main, end); err != nil {
		return err
	}
	// A sortable list gives way only once the middle of an item has been passed.
	past := point{end.X + 2*sign(end.X-start.X), end.Y + 2*sign(end.Y-start.Y)}
	for step := 1.0; step <= steps; step++ {
		if err := g.moveTo(ctx, point{start.X + (past.X-start.X)*step/steps, start.Y + (past.Y-start.Y)*step/steps}); err != nil {
			return err
		}
	}
	return g.moveTo(ctx, end)
}

func sign(x float64) float64 { return max(-1, min(1, x)) }

// drag is a drag that is under way.
type drag struct {
	mouse
	at   point
	data *input.DragData // once it has turned out to be HTML drag and drop
}

func (g *drag) moveTo(ctx context.Context, to point) error {
	g.at = to
	if g.data == nil {
		if _, err := g.move(to)(ctx); err != nil {
			return err
		}
		if err := g.d.waitIn(ctx, g.tab.Main, nil, `() => driveQuiet.frames(1)`); err != nil {
			return err
		}
		if g.data = with(g.d, g.tab, func(s *state) *input.DragData { return s.drags.data }); g.data == nil {
			return nil
		}
		g.dispatch(input.DispatchDragEventTypeDragEnter)
	}
	_, err := g.dispatch(input.DispatchDragEventTypeDragOver)(ctx)
	return err
}

func (g *drag) dispatch(kind input.DispatchDragEventType) reply {
	return chrome.Send(g.tab.Session, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: g.at.X, Y: g.at.Y, Data: g.data})
}

// finish lets go, also of a drag that has failed.
func (g *drag) finish(ctx context.Context, failure error) error {
	defer func() { chrome.Send(g.tab.Session, input.SetInterceptDrags, input.SetInterceptDragsParams{}) }()
	var done reply
	switch g.down = false; {
	case g.data == nil:
		done = g.send(input.DispatchMouseEventTypeMouseReleased, g.at, 1)
	case failure != nil:
		done = g.dispatch(input.DispatchDragEventTypeDragCancel)
	default:
		done = g.dispatch(input.DispatchDragEventTypeDrop)
	}
	if _, err := done(ctx); failure == nil {
		return err
	}
	return failure
}
