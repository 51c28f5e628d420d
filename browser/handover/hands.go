package handover

import (
	"context"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/guard"
)

const (
	maxQueued = 2000
	maxPasted = 16 << 10
	// The protocol's bits for modifier keys.
	controlBit, shiftBit = 2, 8
)

// keyCodes has the keys that type nothing, with the numbers that pages know them by.
var keyCodes = map[string]int64{
	"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
	"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46,
}

// editing names what Control and a letter do. Chrome on macOS does not know it by itself.
var editing = map[string]string{"a": "selectAll", "z": "undo"}

// Send implements guard.View.
func (v *view) Send(in guard.Input) {
	v.update(func() {
		last := len(v.inputs) - 1
		switch {
		case v.dialogs[v.tab] != nil:
			// This cannot queue, since the click that opened the dialog is still waiting for it.
			if in.Gesture == guard.Accept || in.Gesture == guard.DropPrompt {
				v.secrets.Add(in.Text) // nothing says what a prompt is for
				chrome.Send(v.tab.Session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: in.Gesture == guard.Accept, PromptText: in.Text})
			}
		case in.Gesture == guard.Move && last >= 0 && v.inputs[last].Gesture == guard.Move:
			v.inputs[last].Input = in
		case len(v.inputs) < maxQueued:
			v.inputs = append(v.inputs, sent{in, v.tab, v.origin})
			signal(v.queued)
		}
	})
}

// sent is an input, and the page that the person meant it for.
type sent struct {
	guard.Input
	tab    *tabs.Tab
	origin string
}

// hands carries out what the person does, one thing after another.
type hands struct {
	view  *view
	typed typed
	// begin is called before each input.
	begin func()

	pressed bool
	clicks  int64
	clicked struct {
		guard.Input
		at time.Time
	}
}

// work returns when the view is dead and all that was sent is done, or when ctx ends.
func (h *hands) work(ctx context.Context) {
	v := h.view
	for ctx.Err() == nil {
		v.mu.Lock()
		inputs, dead := v.inputs, v.dead
		v.inputs = nil
		v.mu.Unlock()
		for _, in := range inputs {
			h.begin()
			h.do(ctx, in)
		}
		if dead {
			return
		}
		select {
		case <-v.queued:
		case <-v.closed:
		case <-ctx.Done():
		}
	}
}

// isStale reports whether the page has become another origin's since the person saw it.
func (in sent) isStale() bool { return originOf(in.tab.Main.Document()) != in.origin }

func (h *hands) do(ctx context.Context, in sent) {
	if in.isStale() || ctx.Err() != nil {
		h.pressed = false
		return
	}
	switch in.Gesture {
	case guard.Move:
		h.mouse(ctx, in, input.DispatchMouseEventTypeMouseMoved)
	case guard.Wheel:
		h.mouse(ctx, in, input.DispatchMouseEventTypeMouseWheel)
	case guard.Press:
		h.press(ctx, in)
	case guard.Release:
		if h.pressed {
			h.pressed = false
			h.mouse(ctx, in, input.DispatchMouseEventTypeMouseReleased)
			h.look(ctx, in, "")
		}
	case guard.Type:
		h.write(ctx, in)
	case guard.Key:
		h.key(ctx, in)
	case guard.Back:
		h.back(ctx, in.tab)
	case guard.Reload:
		chrome.Send(in.tab.Session, page.Reload, page.ReloadParams{})
	case guard.Accept, guard.DropPrompt:
		if open := h.setList(nil); open != nil && in.Gesture == guard.Accept {
			briefly(ctx, func(ctx context.Context) (any, error) {
				return nil, open.frame.Call(ctx, nil, pageScript, "choose", in.Option)
			})
		}
	}
}

// briefly waits for a page to take an input. If it does not, the person sees that for themselves.
func briefly[R any](ctx context.Context, wait func(context.Context) (R, error)) {
	ctx, cancel := context.WithTimeout(ctx, pageWait)
	defer cancel()
	_, _ = wait(ctx)
}

func (h *hands) setList(next *list) (was *list) {
	h.view.update(func() {
		if was, h.view.list = h.view.list, next; was != next {
			signal(h.view.changed)
		}
	})
	return was
}

func (h *hands) back(ctx context.Context, tab *tabs.Tab) {
	briefly(ctx, func(ctx context.Context) (any, error) {
		if tab != h.view.handed {
			return nil, tab.Close(ctx)
		}
		return nil, tab.Main.Call(ctx, nil, `() => history.back()`)
	})
}

func (h *hands) press(ctx context.Context, in sent) {
	if h.setList(nil) != nil {
		return
	}
	h.mouse(ctx, in, input.DispatchMouseEventTypeMouseMoved)
	under := findPointed(ctx, in.tab)
	h.typed.leave(under.Submits)
	if len(under.Options) > 0 {
		h.setList(&list{guard.Prompt{Options: under.Options}, under.frame})
		return
	}
	const doubleClick, stray = 400 * time.Millisecond, 5
	if time.Since(h.clicked.at) > doubleClick || math.Hypot(in.X-h.clicked.X, in.Y-h.clicked.Y) > stray {
		h.clicks = 0
	}
	h.pressed, h.clicks, h.clicked.Input, h.clicked.at = true, h.clicks%3+1, in.Input, time.Now()
	h.mouse(ctx, in, input.DispatchMouseEventTypeMousePressed)
}

func (h *hands) mouse(ctx context.Context, in sent, kind input.DispatchMouseEventType) {
	event := input.DispatchMouseEventParams{Type: kind, X: in.X, Y: in.Y, Modifiers: modifiers(in.Input)}
	if h.pressed {
		event.Button, event.Buttons, event.Force = input.MouseButtonLeft, 1, 0.5
	}
	switch kind {
	case input.DispatchMouseEventTypeMousePressed, input.DispatchMouseEventTypeMouseReleased:
		event.Button, event.ClickCount = input.MouseButtonLeft, h.clicks
	case input.DispatchMouseEventTypeMouseWheel:
		// Chrome wants both, and a zero would be left out.
		const nothing = 1e-9
		event.DeltaX, event.DeltaY = in.DX+nothing, in.DY+nothing
	}
	briefly(ctx, chrome.Send(in.tab.Session, input.DispatchMouseEvent, event))
}

// look notes the field that has the keyboard, as it will be once text is typed in it.
func (h *hands) look(ctx context.Context, in sent, text string) {
	f := findFocus(ctx, in.tab.Main, text)
	h.typed.note(f, text)
	h.view.update(func() {
		origin := originOf(f.document)
		if origin == h.view.origin || in.isStale() {
			origin = ""
		}
		if origin != h.view.frameOrigin {
			h.view.frameOrigin = origin
			signal(h.view.changed)
		}
	})
}

// write types one character as a key, which is what a code's boxes listen for, and pastes more.
func (h *hands) write(ctx context.Context, in sent) {
	text := strings.TrimRight(plain.Prefix(in.Text, maxPasted), "\r\n")
	h.look(ctx, in, text)
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case text == "" || in.isStale():
	case size < len(text):
		h.typed.leave(false)
		briefly(ctx, chrome.Send(in.tab.Session, input.InsertText, input.InsertTextParams{Text: text}))
	default:
		event := input.DispatchKeyEventParams{Key: text, Text: text}
		if r < utf8.RuneSelf && (r == ' ' || unicode.IsLetter(r) || unicode.IsDigit(r)) {
			event.WindowsVirtualKeyCode = int64(unicode.ToUpper(r))
		}
		stroke(ctx, in.tab, event)
	}
}

func (h *hands) key(ctx context.Context, in sent) {
	event := input.DispatchKeyEventParams{Key: in.Text, Code: in.Text, WindowsVirtualKeyCode: keyCodes[in.Text], Modifiers: modifiers(in.Input)}
	switch command := editing[in.Text]; {
	case in.Control && command != "":
		event.Code, event.Commands = "Key"+strings.ToUpper(in.Text), []string{command}
	case event.WindowsVirtualKeyCode == 0:
		return
	case in.Text == "Enter":
		event.Text = "\r"
		h.typed.leave(true)
	case in.Text == "Backspace" && !in.Control:
		h.typed.erase()
	default:
		h.typed.leave(false)
	}
	stroke(ctx, in.tab, event)
	if in.Text != "Enter" {
		h.look(ctx, in, "")
	}
}

// stroke presses a key and lets it go.
func stroke(ctx context.Context, tab *tabs.Tab, event input.DispatchKeyEventParams) {
	if event.Type = input.DispatchKeyEventTypeKeyDown; event.Text == "" {
		event.Type = input.DispatchKeyEventTypeRawKeyDown
	}
	chrome.Send(tab.Session, input.DispatchKeyEvent, event)
	event.Type, event.Text, event.Commands = input.DispatchKeyEventTypeKeyUp, "", nil
	briefly(ctx, chrome.Send(tab.Session, input.DispatchKeyEvent, event))
}

func modifiers(in guard.Input) (bits int64) {
	if in.Control {
		bits |= controlBit
	}
	if in.Shift {
		bits |= shiftBit
	}
	return bits
}
