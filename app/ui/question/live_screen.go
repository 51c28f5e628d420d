package question

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"gatehouse/sandbox/guard"
)

// webKeys gives the web's names for the keys that type nothing.
var webKeys = map[fyne.KeyName]string{
	fyne.KeyReturn: "Enter", fyne.KeyEnter: "Enter", fyne.KeyTab: "Tab", fyne.KeyEscape: "Escape",
	fyne.KeyBackspace: "Backspace", fyne.KeyDelete: "Delete", fyne.KeyHome: "Home", fyne.KeyEnd: "End",
	fyne.KeyLeft: "ArrowLeft", fyne.KeyRight: "ArrowRight", fyne.KeyUp: "ArrowUp", fyne.KeyDown: "ArrowDown",
	fyne.KeyPageUp: "PageUp", fyne.KeyPageDown: "PageDown",
}

// screen shows a tab's picture, and sends it the mouse and the keyboard. It gets the
// keyboard only when asked, since its window may open while the person types elsewhere.
type screen struct {
	picture
	send                    func(guard.Input)
	takeKeys                func(fyne.Shortcut) bool
	takeFocus, focusChanged func()

	focused, shift, pressed bool
	pointer                 fyne.Position
}

func newScreen(send func(guard.Input), takeKeys func(fyne.Shortcut) bool, takeFocus, focusChanged func()) *screen {
	s := &screen{send: send, takeKeys: takeKeys, takeFocus: takeFocus, focusChanged: focusChanged}
	s.setUp(s, s.drawPicture)
	return s
}

// point sends a gesture at a place on the screen.
func (s *screen) point(input guard.Input, at fyne.Position) {
	if s.pointer = at; !s.isBlank() {
		corner, scale := s.fit(s.Size())
		input.X, input.Y, input.Shift = float64((at.X-corner.X)/scale), float64((at.Y-corner.Y)/scale), s.shift
		s.send(input)
	}
}

func (s *screen) MouseDown(e *desktop.MouseEvent) {
	if s.takeFocus(); e.Button == desktop.MouseButtonPrimary {
		s.pressed = true
		s.point(guard.Input{Gesture: guard.Press}, e.Position)
	}
}

func (s *screen) MouseUp(e *desktop.MouseEvent) {
	if e.Button == desktop.MouseButtonPrimary {
		s.pointer = e.Position
		s.DragEnd()
	}
}

// DragEnd lets go of the button, even if that happens outside the picture.
func (s *screen) DragEnd() {
	if s.pressed {
		s.pressed = false
		s.point(guard.Input{Gesture: guard.Release}, s.pointer)
	}
}

func (s *screen) Dragged(e *fyne.DragEvent) { s.point(guard.Input{Gesture: guard.Move}, e.Position) }
func (s *screen) MouseMoved(e *desktop.MouseEvent) {
	s.point(guard.Input{Gesture: guard.Move}, e.Position)
}
func (s *screen) MouseIn(*desktop.MouseEvent) {}
func (s *screen) MouseOut()                   {}

func (s *screen) Scrolled(e *fyne.ScrollEvent) {
	const pixels = 4 // Fyne counts a notch as 25, and a browser as about 100
	s.point(guard.Input{Gesture: guard.Wheel, DX: float64(-pixels * e.Scrolled.DX), DY: float64(-pixels * e.Scrolled.DY)}, e.Position)
}

func (s *screen) FocusGained() { s.setFocused(true) }
func (s *screen) FocusLost()   { s.setFocused(false) }

func (s *screen) setFocused(focused bool) {
	s.focused, s.shift = focused, false
	s.focusChanged()
}

func (s *screen) AcceptsTab() bool { return true }

func (s *screen) KeyDown(e *fyne.KeyEvent) { s.shift = s.shift || isShift(e) }
func (s *screen) KeyUp(e *fyne.KeyEvent)   { s.shift = s.shift && !isShift(e) }

func isShift(e *fyne.KeyEvent) bool {
	return e.Name == desktop.KeyShiftLeft || e.Name == desktop.KeyShiftRight
}

func (s *screen) TypedRune(r rune) { s.send(guard.Input{Gesture: guard.Type, Text: string(r)}) }

func (s *screen) TypedKey(e *fyne.KeyEvent) {
	if name, ok := webKeys[e.Name]; ok {
		s.send(guard.Input{Gesture: guard.Key, Text: name, Shift: s.shift})
	}
}

// TypedShortcut passes on pasting and editing. Nothing goes from the page to the clipboard.
func (s *screen) TypedShortcut(shortcut fyne.Shortcut) {
	if s.takeKeys(shortcut) {
		return
	}
	switch shortcut := shortcut.(type) {
	case *fyne.ShortcutPaste:
		s.send(guard.Input{Gesture: guard.Type, Text: shortcut.Clipboard.Content()})
	case *fyne.ShortcutSelectAll, *fyne.ShortcutUndo:
		s.send(guard.Input{Gesture: guard.Key, Text: strings.ToLower(string(shortcut.(fyne.KeyboardShortcut).Key())), Control: true})
	case *desktop.CustomShortcut:
		if name, ok := webKeys[shortcut.KeyName]; ok {
			s.send(guard.Input{Gesture: guard.Key, Text: name, Shift: shortcut.Modifier&fyne.KeyModifierShift != 0, Control: true})
		}
	}
}
