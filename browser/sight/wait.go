package sight

import (
	"context"
	"errors"
	"strings"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

var waitLook = look{Prose: true, Elements: findLook.Elements, Characters: findLook.Characters, PerText: findLook.PerText}

// HasText reports whether a tab shows a text, in any frame and any letter case.
func (s *Sight) HasText(ctx context.Context, tab *tabs.Tab, text string) (bool, error) {
	if text = strings.ToLower(squeeze(text)); text == "" {
		return false, fault.New(fault.Invalid, "the text is empty. Give the words to look for")
	}
	root, err := s.capture(ctx, tab, "", waitLook)
	if err != nil {
		return false, err
	}
	var shown strings.Builder
	flatten(root, &shown)
	return strings.Contains(strings.ToLower(squeeze(shown.String())), text), nil
}

// flatten writes the words of a tree as they are read.
func flatten(n *node, out *strings.Builder) {
	apart := n.Block || n.Frame != "" || (n.Control && n.Role != "link" && n.Role != "generic")
	if apart {
		out.WriteByte(' ')
		defer out.WriteByte(' ')
	}
	out.WriteString(n.Text)
	if n.Role == "button" && len(n.Children) == 0 {
		out.WriteString(n.Name)
	}
	for _, child := range n.Children {
		flatten(child, out)
	}
}

// WaitText returns once a tab shows a text, or with gone, once it does not. It
// waits across navigations, until ctx ends: give that a limit, and a *fault.Error as its cause.
func (s *Sight) WaitText(ctx context.Context, tab *tabs.Tab, text string, gone bool) error {
	for {
		// The watch starts before the look, so that no change falls between them.
		frames := tab.Frames()
		frames = frames[:min(len(frames), maxFrames)]
		failed := s.inEach(ctx, frames, func(ctx context.Context, frame *tabs.Frame) error {
			return frame.Call(ctx, nil, `() => sight().expectChange()`)
		})
		shown, err := s.HasText(ctx, tab, text)
		switch {
		case err == nil && shown != gone:
			return nil
		case ctx.Err() != nil:
			return fault.Interrupted(ctx)
		case errors.Is(err, chrome.ErrGone), err != nil && (tab.Closed() || tab.Crashed()), fault.Is(err, fault.Invalid):
			return err
		}
		awaitChange(ctx, frames, failed)
	}
}

// awaitChange returns when one of the frames that are being watched has changed, or gone.
func awaitChange(ctx context.Context, frames []*tabs.Frame, unwatched map[*tabs.Frame]error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, frame := range frames {
		if unwatched[frame] == nil || frame.Parent == nil {
			go func() {
				defer cancel()
				_ = frame.Call(ctx, nil, `() => sight().changed()`) // a failure is a change too
			}()
		}
	}
	<-ctx.Done()
}
