package handover

import (
	"context"
	_ "embed"
	"sync"
	"time"

	"gatehouse/browser/tabs"
)

const (
	// pageWait bounds each wait for a page, which may be spinning or showing a dialog.
	pageWait  = 5 * time.Second
	maxFrames = 50
)

//go:embed page.js
var pageScript string

// focused is what has the keyboard. Number and Value are set only for a secret field.
type focused struct {
	Within bool   `json:"within"` // it is in a frame within this one
	Found  bool   `json:"found"`
	Secret bool   `json:"secret"`
	Number int    `json:"number"`
	Value  string `json:"value"` // once the text has been typed
	Full   bool   `json:"full"`  // it then takes no more

	document tabs.Document
}

// findFocus says where text would go. If a page does not answer, it may be to a secret field.
func findFocus(ctx context.Context, frame *tabs.Frame, text string) focused {
	ctx, cancel := context.WithTimeout(ctx, pageWait)
	defer cancel()
	f := focused{document: frame.Document()}
	if frame.Call(ctx, &f, pageScript, "focus", text) != nil {
		return focused{Secret: true, document: f.document}
	}
	if f.Within {
		// A frame does not say which of its children has the focus, but the others have none.
		for _, inner := range inEach(frame.Children(), func(child *tabs.Frame) focused { return findFocus(ctx, child, text) }) {
			if inner.Found {
				return inner
			}
			f.Secret = f.Secret || inner.Secret
		}
	}
	return f
}

// pointed is what is under the pointer.
type pointed struct {
	Submits bool     `json:"submits"`
	Options []string `json:"options"` // of a select

	frame *tabs.Frame
}

func findPointed(ctx context.Context, tab *tabs.Tab) pointed {
	ctx, cancel := context.WithTimeout(ctx, pageWait)
	defer cancel()
	for _, p := range inEach(tab.Frames(), func(frame *tabs.Frame) pointed {
		p := pointed{frame: frame}
		_ = frame.Call(ctx, &p, pageScript, "pointer", "") // then the click is a plain one
		return p
	}) {
		if p.Submits || len(p.Options) > 0 {
			return p
		}
	}
	return pointed{}
}

// inEach asks frames all at once, so that one that hangs does not keep the others from answering.
func inEach[T any](frames []*tabs.Frame, ask func(*tabs.Frame) T) []T {
	answers := make([]T, min(len(frames), maxFrames))
	var asking sync.WaitGroup
	for i := range answers {
		asking.Go(func() { answers[i] = ask(frames[i]) })
	}
	asking.Wait()
	return answers
}
