package drive

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/input"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
)

// PressKey presses a key, such as "a", "Enter" or "Control+Shift+ArrowLeft", wherever the focus is.
func (d *Driver) PressKey(ctx context.Context, tab *tabs.Tab, name string) error {
	c, err := parseChord(name)
	if err != nil {
		return err
	}
	return d.press(ctx, tab, c)
}

func (d *Driver) press(ctx context.Context, tab *tabs.Tab, c chord) error {
	if err := d.usable(tab); err != nil {
		return err
	}
	frame, err := d.focusedFrame(ctx, tab)
	if err != nil {
		return err
	}
	if err := d.admit(frame); err != nil {
		return err
	}
	if use := c.clipboardUse(); use != "" {
		return d.useClipboard(ctx, frame, use)
	}
	_, err = sendChord(tab, c)(ctx)
	return err
}

// sendChord sends all of a chord's events at once, so that a dialog cannot leave a key down.
func sendChord(tab *tabs.Tab, c chord) reply {
	var bits int64
	for _, held := range c.held {
		bits |= held.bit
		sendKey(tab, input.DispatchKeyEventTypeRawKeyDown, held, bits)
	}
	kind, own := input.DispatchKeyEventTypeKeyDown, bits|c.key.bit
	if c.key.shifted {
		own |= shiftBit
	}
	if c.key.text == "" || bits&^shiftBit != 0 {
		kind = input.DispatchKeyEventTypeRawKeyDown
	}
	sendKey(tab, kind, c.key, own, c.commands()...)
	last := sendKey(tab, input.DispatchKeyEventTypeKeyUp, c.key, own&^c.key.bit)
	for _, held := range slices.Backward(c.held) {
		bits &^= held.bit
		last = sendKey(tab, input.DispatchKeyEventTypeKeyUp, held, bits)
	}
	return last
}

func sendKey(tab *tabs.Tab, kind input.DispatchKeyEventType, k key, bits int64, commands ...string) reply {
	event := input.DispatchKeyEventParams{Type: kind, Modifiers: bits, Key: k.name, Code: k.code, WindowsVirtualKeyCode: k.number, Commands: commands}
	if kind == input.DispatchKeyEventTypeKeyDown {
		event.Text, event.UnmodifiedText = k.text, k.text
	}
	return chrome.Send(tab.Session, input.DispatchKeyEvent, event)
}

// insert puts text in place of the selection as an on-screen keyboard does: all at
// once, between the press and release of a nameless key, which wakes widgets that listen for keys.
func insert(ctx context.Context, tab *tabs.Tab, text string) error {
	if text == "" {
		_, err := sendChord(tab, chord{key: namedKeys()["delete"]})(ctx)
		return err
	}
	nameless := key{name: "Unidentified", number: 229}
	sendKey(tab, input.DispatchKeyEventTypeRawKeyDown, nameless, 0)
	inserted := chrome.Send(tab.Session, input.InsertText, input.InsertTextParams{Text: text})
	released := sendKey(tab, input.DispatchKeyEventTypeKeyUp, nameless, 0)
	if _, err := inserted(ctx); err != nil {
		return err
	}
	_, err := released(ctx)
	return err
}

// useClipboard copies, cuts or pastes with a clipboard that the Driver keeps.
// Those keys never reach Chrome, so on no system can they reach the person's clipboard.
func (d *Driver) useClipboard(ctx context.Context, frame *tabs.Frame, use string) error {
	d.mu.Lock()
	text := d.clipboard
	d.mu.Unlock()
	var done struct {
		Text    string
		Handled bool
	}
	if err := frame.Call(ctx, &done, `(...a) => driveFields.clipboard(...a)`, use, text, mostText); err != nil {
		return err
	}
	if use != "paste" && done.Text != "" {
		d.change(func() { d.clipboard = done.Text })
	}
	switch {
	case done.Handled:
	case use == "paste" && text != "":
		return insert(ctx, frame.Tab, text)
	case use == "cut" && done.Text != "":
		return insert(ctx, frame.Tab, "")
	}
	return nil
}
