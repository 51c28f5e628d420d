package chat

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
)

// spot makes something answer to a click, and to Space or Enter.
type spot struct {
	widget.BaseWidget
	content fyne.CanvasObject
	face    *look.Face
	tapped  func()
}

func newSpot(content fyne.CanvasObject, tapped func()) *spot {
	s := &spot{content: content, face: look.NewFace("", "", 4), tapped: tapped}
	s.ExtendBaseWidget(s)
	return s
}

func (s *spot) Tapped(*fyne.PointEvent) { s.tapped() }
func (s *spot) Cursor() desktop.Cursor  { return desktop.PointerCursor }
func (s *spot) FocusGained()            { s.fill(look.ColorChosen) }
func (s *spot) FocusLost()              { s.fill("") }
func (s *spot) TypedRune(rune)          {}

func (s *spot) fill(color fyne.ThemeColorName) {
	s.face.Fill = color
	s.face.Refresh()
}

func (s *spot) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeySpace || key.Name == fyne.KeyReturn {
		s.tapped()
	}
}

func (s *spot) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(s.face, s.content))
}
