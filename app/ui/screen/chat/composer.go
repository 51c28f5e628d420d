package chat

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// composer is where a message is typed. Enter sends it, and Shift+Enter breaks a line.
type composer struct {
	widget.Entry
	send  func()
	turn  func(page fyne.KeyName)
	shift bool
	rows  int
}

func newComposer(send func(), turn func(fyne.KeyName)) *composer {
	c := &composer{send: send, turn: turn}
	c.MultiLine, c.Wrapping = true, fyne.TextWrapWord
	c.ExtendBaseWidget(c)
	return c
}

// grow makes room for the lines that are typed, and reports whether the height has changed.
func (c *composer) grow() bool {
	rows := min(max(2, strings.Count(c.Text, "\n")+1), 6)
	if rows == c.rows {
		return false
	}
	c.rows = rows
	c.SetMinRowsVisible(rows)
	return true
}

// AcceptsTab lets Tab move on to the buttons.
func (c *composer) AcceptsTab() bool { return false }

func isShift(key *fyne.KeyEvent) bool {
	return key.Name == desktop.KeyShiftLeft || key.Name == desktop.KeyShiftRight
}

func (c *composer) KeyDown(key *fyne.KeyEvent) {
	c.shift = c.shift || isShift(key)
	c.Entry.KeyDown(key)
}

func (c *composer) KeyUp(key *fyne.KeyEvent) {
	c.shift = c.shift && !isShift(key)
	c.Entry.KeyUp(key)
}

func (c *composer) FocusLost() {
	c.shift = false
	c.Entry.FocusLost()
}

func (c *composer) TypedKey(key *fyne.KeyEvent) {
	switch {
	case !c.shift && (key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter):
		c.send()
	case key.Name == fyne.KeyPageUp || key.Name == fyne.KeyPageDown:
		c.turn(key.Name)
	default:
		c.Entry.TypedKey(key)
	}
}
