package sight

import (
	"context"
	"errors"
	"maps"
	"slices"

	"gatehouse/browser/tabs"
)

// cover is what keeps a tab's secrets out of one screenshot.
type cover struct {
	tab     *tabs.Tab
	loaded  map[*tabs.Frame]int  // each frame's tabs.Document.Number at the start
	failed  map[*tabs.Frame]bool // those that could not cover themselves
	blanked map[*tabs.Frame]bool // those that their parent has covered whole
}

// cover covers the secrets in each frame. A frame that does not answer is
// blanked by its parent. Whatever the error, the cover must be lifted.
func (s *Sight) cover(ctx context.Context, tab *tabs.Tab) (*cover, error) {
	c := &cover{tab: tab, loaded: map[*tabs.Frame]int{}, failed: map[*tabs.Frame]bool{}, blanked: map[*tabs.Frame]bool{}}
	frames, known := tab.Frames(), s.known()
	for _, frame := range frames {
		c.loaded[frame] = frame.Document().Number
	}
	failures := s.inEach(ctx, frames, func(ctx context.Context, frame *tabs.Frame) error {
		if err := s.teach(ctx, frame, false); err != nil {
			return err
		}
		if err := openClosedRoots(ctx, frame); err != nil {
			return err
		}
		return frame.Call(ctx, nil, `(known) => sight().cover(known)`, known)
	})
	for frame := range failures {
		c.failed[frame] = true
	}
	if err := failures[tab.Main]; err != nil {
		return c, err
	}
	for _, frame := range frames {
		if !c.failed[frame] || c.hides(frame) || s.tabs.Frame(frame.ID) != frame {
			continue
		}
		var done bool
		if err := frame.Parent.Call(ctx, &done, `(id) => sight().coverFrame(id)`, frame.ID); err != nil || !done {
			return c, errUncovered
		}
		c.blanked[frame] = true
	}
	return c, nil
}

// hides reports whether a frame is blanked, or within one that is.
func (c *cover) hides(frame *tabs.Frame) bool {
	return frame != nil && (c.blanked[frame] || c.hides(frame.Parent))
}

// lift puts the page back, and reports whether every secret was covered all along.
func (s *Sight) lift(ctx context.Context, c *cover) bool {
	ctx = context.WithoutCancel(ctx)
	uncover := func(ctx context.Context, frame *tabs.Frame) error {
		var held bool
		if err := frame.Call(ctx, &held, `() => sight().uncover()`); err != nil || held {
			return err
		}
		return errUncovered
	}
	// A frame that was too slow may still cover itself, and takes this call after that one.
	go s.inEach(ctx, slices.Collect(maps.Keys(c.failed)), uncover)
	covered := slices.DeleteFunc(slices.Collect(maps.Keys(c.loaded)), func(frame *tabs.Frame) bool { return c.failed[frame] })
	failures := s.inEach(ctx, covered, uncover)

	// A document that came or went meanwhile had no cover. That matters once the person has entered something.
	strict := len(s.secrets.Theirs()) > 0
	for frame, err := range failures {
		if !c.hides(frame) && (strict || frame.Parent == nil || errors.Is(err, errUncovered)) {
			return false
		}
	}
	return !strict || !slices.ContainsFunc(c.tab.Frames(), func(frame *tabs.Frame) bool {
		return !c.hides(frame) && c.loaded[frame] != frame.Document().Number
	})
}
