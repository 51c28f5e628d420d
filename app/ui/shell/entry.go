package shell

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
)

// entry is a line of the sidebar, which a click, Space or Enter sets off.
type entry struct {
	widget.BaseWidget
	symbol fyne.Resource
	icon   *widget.Icon
	label  *look.Label
	face   *look.Face
	action func()

	tone             *look.Tone // nil unless it stands out
	hovered, focused bool
}

func newEntry(symbol fyne.Resource, title string, action func()) *entry {
	e := &entry{symbol: symbol, icon: widget.NewIcon(symbol), label: look.Text(title).Line(), face: look.NewFace("", "", 7), action: action}
	e.ExtendBaseWidget(e)
	e.paint(nil)
	return e
}

func (e *entry) CreateRenderer() fyne.WidgetRenderer {
	line := container.NewBorder(nil, nil, e.icon, nil, look.Pad(5, 0, e.label))
	return widget.NewSimpleRenderer(container.NewStack(e.face, look.Pad(10, 7, line)))
}

func (e *entry) paint(tone *look.Tone) {
	e.tone = tone
	text, symbol := theme.ColorNameForeground, look.ColorMuted
	e.face.Fill, e.face.Edge = "", ""
	switch {
	case tone != nil:
		text, symbol, e.face.Fill = tone.Text, tone.Text, tone.Fill
	case e.hovered:
		e.face.Fill = theme.ColorNameHover
	}
	if e.focused {
		e.face.Edge = theme.ColorNamePrimary
	}
	e.label.In(text)
	e.icon.Resource = theme.NewColoredResource(e.symbol, symbol)
	e.Refresh()
}

func (e *entry) set(flag *bool, to bool) {
	*flag = to
	e.paint(e.tone)
}

func (e *entry) Tapped(*fyne.PointEvent)        { e.action() }
func (e *entry) MouseIn(*desktop.MouseEvent)    { e.set(&e.hovered, true) }
func (e *entry) MouseMoved(*desktop.MouseEvent) {}
func (e *entry) MouseOut()                      { e.set(&e.hovered, false) }
func (e *entry) FocusGained()                   { e.set(&e.focused, true) }
func (e *entry) FocusLost()                     { e.set(&e.focused, false) }
func (e *entry) TypedRune(rune)                 {}

func (e *entry) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeySpace || key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter {
		e.action()
	}
}
