package ui

import (
	"strings"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

var modifiers = map[glfw.ModifierKey]fyne.KeyModifier{
	glfw.ModShift: fyne.KeyModifierShift, glfw.ModControl: fyne.KeyModifierControl,
	glfw.ModAlt: fyne.KeyModifierAlt, glfw.ModSuper: fyne.KeyModifierSuper,
}

// hearKeys listens below Fyne, which gives a key only to the focused widget: there a text
// field or a button would swallow Esc and the window's shortcuts.
func hearKeys(window fyne.Window, hear func(fyne.KeyName, fyne.KeyModifier) bool) {
	drawn, ok := window.(interface{ RunWithContext(func()) })
	if !ok {
		return
	}
	drawn.RunWithContext(func() {
		var toFyne glfw.KeyCallback
		toFyne = glfw.GetCurrentContext().SetKeyCallback(func(w *glfw.Window, key glfw.Key, code int, action glfw.Action, held glfw.ModifierKey) {
			var modifier fyne.KeyModifier
			for theirs, ours := range modifiers {
				if held&theirs != 0 {
					modifier |= ours
				}
			}
			if action != glfw.Press || !hear(keyName(key, code), modifier) {
				toFyne(w, key, code, action, held)
			}
		})
	})
}

// keyName names Esc, the digits by their place, and the letters as the layout has them if it is a Latin one.
func keyName(key glfw.Key, code int) fyne.KeyName {
	switch {
	case key == glfw.KeyEscape:
		return fyne.KeyEscape
	case key >= glfw.Key0 && key <= glfw.Key9:
		return fyne.KeyName(rune(key))
	case key < glfw.KeyA || key > glfw.KeyZ:
		return fyne.KeyUnknown
	}
	if name := glfw.GetKeyName(key, code); len(name) == 1 {
		return fyne.KeyName(strings.ToUpper(name))
	}
	return fyne.KeyName(rune(key))
}
