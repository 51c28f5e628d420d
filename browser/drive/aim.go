package drive

import (
	"context"
	"errors"

	"gatehouse/browser/chrome"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

// point is a place in a viewport, in CSS pixels.
type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// need is what an action asks of its element, as aim.js knows it.
type need string

const (
	toPoint need = "point" // visible and uncovered
	toClick need = "click" // and enabled
	toEdit  need = "edit"  // and not read-only
)

// spot is where an element can be hit, or why it cannot.
type spot struct {
	point
	Problem string `json:"problem"`
	Gone    bool   `json:"gone"`

	local point // in the element's own frame
}

var errGone = fault.New(fault.NotFound, "The element is no longer in the page. Take a new snapshot.")

// elementError words the failure of a call on an element, which is nearly always that its document has gone.
func elementError(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, chrome.ErrGone) || errors.Is(err, tabs.ErrScript) {
		return err
	}
	return errGone
}

// locate finds a point of the tab's viewport at which the element is on top, in
// its own frame and in each around that. Each attempt scrolls in another way.
func locate(ctx context.Context, e sight.Element, need need, attempt int) (at spot, err error) {
	if err := e.Frame.Call(ctx, &at, `(...a) => driveAim.locate(...a)`, e.Object, need, attempt, e.Frame.Parent != nil); err != nil {
		return at, elementError(ctx, err)
	}
	if at.Gone {
		return at, errGone
	}
	at.local = at.point
	for frame := e.Frame; frame.Parent != nil && at.Problem == ""; frame = frame.Parent {
		owner, err := frame.Owner(ctx)
		if err == nil {
			err = frame.Parent.Call(ctx, &at, `(...a) => driveAim.outward(...a)`, owner, at.point)
		}
		if err != nil {
			return at, elementError(ctx, err)
		}
	}
	return at, nil
}

// retry makes attempts, a frame or more apart, until one has no problem or the time for an element is up.
func (d *Driver) retry(ctx context.Context, e sight.Element, try func(attempt int) (spot, error)) (spot, error) {
	if err := d.usable(e.Frame.Tab); err != nil {
		return spot{}, err
	}
	// An attempt is never cut short: a page that does not answer is the watcher's to deal with.
	patience, cancel := d.limit(ctx, d.config.Limits.Element)
	defer cancel()
	const leastAttempts = 6 // every way to scroll
	for attempt := 0; ; attempt++ {
		at, err := try(attempt)
		if err != nil || at.Problem == "" {
			return at, err
		}
		if patience.Err() != nil && attempt >= leastAttempts {
			return at, fault.New(fault.Invalid, "After %v, the element %s. Take a snapshot to see what to deal with first.", d.config.Limits.Element, d.clip(at.Problem, 300))
		}
		if err := d.waitIn(ctx, e.Frame, nil, `(n) => driveQuiet.frames(n)`, min(attempt+1, 5)); err != nil {
			return at, elementError(ctx, err)
		}
	}
}

// reach moves the mouse onto an element, once that is ready and still.
func (d *Driver) reach(ctx context.Context, e sight.Element, need need, m mouse) (spot, error) {
	return d.retry(ctx, e, func(attempt int) (spot, error) {
		first, err := locate(ctx, e, need, attempt)
		if err != nil || first.Problem != "" {
			return first, err
		}
		if _, err := m.move(first.point)(ctx); err != nil {
			return first, err
		}
		arrived := e.Frame.Parent == nil
		if e.Frame.Parent == nil {
			err = d.waitIn(ctx, e.Frame, nil, `(element) => driveQuiet.letMove(element)`, e.Object)
		} else {
			// Chrome routes the mouse to a frame by what it last drew, so ask whether it got there.
			err = d.waitIn(ctx, e.Frame, &arrived, `async () => { await driveQuiet.frames(1); return driveAim.hovered() }`)
		}
		if err != nil {
			return first, elementError(ctx, err)
		}
		second, err := locate(ctx, e, need, noScrolling)
		switch {
		case second.Problem != "":
		case second.point != first.point:
			second.Problem = "is still moving"
		case !arrived:
			second.Problem = "is in a frame that the mouse does not reach"
		}
		return second, err
	})
}

const noScrolling = -1

// frameAt returns the innermost frame at a point of a frame's viewport.
func (d *Driver) frameAt(ctx context.Context, frame *tabs.Frame, at point) (*tabs.Frame, error) {
	return d.descend(ctx, frame, &at, `(...a) => driveAim.inward(...a)`)
}

// focusedFrame returns the frame that keys go to.
func (d *Driver) focusedFrame(ctx context.Context, tab *tabs.Tab) (*tabs.Frame, error) {
	return d.descend(ctx, tab.Main, &point{}, `(owner, at) => owner.getRootNode().activeElement === owner ? at : null`)
}

// descend goes down through the frames for whose element a function gives a point.
// It starts from the frames, not the document, where a closed shadow root can hide one.
func (d *Driver) descend(ctx context.Context, frame *tabs.Frame, at *point, function string) (*tabs.Frame, error) {
	for _, child := range frame.Children() {
		var inner *point
		owner, err := child.Owner(ctx)
		if err == nil {
			err = frame.Call(ctx, &inner, function, owner, at)
		}
		if err != nil && d.frame(child.ID) != nil {
			return nil, elementError(ctx, err)
		}
		if inner != nil {
			return d.descend(ctx, child, inner, function)
		}
	}
	return frame, nil
}

// admit is called before each input, with the frame that will get it.
func (d *Driver) admit(frame *tabs.Frame) error {
	if d.config.BeforeInput != nil {
		if err := d.config.BeforeInput(frame); err != nil {
			return err
		}
	}
	d.update(frame.Tab, func(s *state) { s.touched, s.inARow, s.chooser = frame, 0, nil })
	return nil
}

// admitAt is admit for whichever frame is at a point of a frame's viewport.
func (d *Driver) admitAt(ctx context.Context, frame *tabs.Frame, at point) error {
	frame, err := d.frameAt(ctx, frame, at)
	if err != nil {
		return err
	}
	return d.admit(frame)
}
