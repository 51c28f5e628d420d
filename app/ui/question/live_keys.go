package question

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// The keys of the live view, beside those that allow and stop. They work wherever the
// keyboard's focus is, and never reach the page.
var (
	cancelKeys = shortcut(fyne.Key0, fyne.KeyModifierShift)
	pageKeys   = shortcut(fyne.Key1, fyne.KeyModifierShift)
	keepKeys   = shortcut(fyne.Key2, fyne.KeyModifierShift)
)

func (w *liveWindow) bindKeys() {
	w.keys = map[string]func(){}
	for keys, action := range map[fyne.Shortcut]func(){
		allowKeys: w.finish, cancelKeys: w.cancel.onTap, stopKeys: w.stop.onTap, pageKeys: w.focusPage, keepKeys: w.toggleKeep,
	} {
		w.keys[keys.ShortcutName()] = action
		w.window.Canvas().AddShortcut(keys, func(pressed fyne.Shortcut) { w.takeKeys(pressed) })
	}
}

// takeKeys reports whether the keys are the window's own. As in the dialog, every press starts the wait again.
func (w *liveWindow) takeKeys(keys fyne.Shortcut) bool {
	action, ours := w.keys[keys.ShortcutName()]
	if ours {
		if w.isCalm() {
			action()
		}
		w.disturb()
	}
	return ours
}

func (w *liveWindow) focusPage() { w.window.Canvas().Focus(w.screen) }

func (w *liveWindow) toggleKeep() {
	if !w.offersKeep() {
		return
	}
	if w.keep.SetChecked(!w.keep.Checked); w.keep.Checked {
		w.window.Canvas().Focus(w.name)
	}
}

// entry leaves the window's own keys to it, which Fyne's would swallow.
type entry struct {
	widget.Entry
	takeKeys func(fyne.Shortcut) bool
}

func newEntry(password bool, takeKeys func(fyne.Shortcut) bool) *entry {
	e := &entry{takeKeys: takeKeys}
	e.Password, e.Wrapping, e.Scroll = password, fyne.TextWrapOff, fyne.ScrollHorizontalOnly
	e.ExtendBaseWidget(e)
	return e
}

func (e *entry) TypedShortcut(keys fyne.Shortcut) {
	if !e.takeKeys(keys) {
		e.Entry.TypedShortcut(keys)
	}
}
