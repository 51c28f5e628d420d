package question

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
)

// buttonStyle is a button's colours.
type buttonStyle struct{ text, fill, edge fyne.ThemeColorName }

var (
	plainButton    = buttonStyle{theme.ColorNameForeground, look.ColorRaised, theme.ColorNameInputBorder}
	defaultButton  = buttonStyle{theme.ColorNameForegroundOnPrimary, theme.ColorNamePrimary, theme.ColorNamePrimary}
	chosenButton   = buttonStyle{look.ColorLink, look.ColorChosen, theme.ColorNamePrimary}
	dangerButton   = buttonStyle{theme.ColorNameError, theme.ColorNameBackground, theme.ColorNameInputBorder}
	disabledButton = buttonStyle{theme.ColorNameDisabled, theme.ColorNameBackground, theme.ColorNameInputBorder}
)

// button cannot take the keyboard's focus, as Fyne's own does. A dialog may open while
// the person types elsewhere, and then no run of Tab and Space may press anything.
type button struct {
	widget.BaseWidget
	onTap   func()
	style   buttonStyle
	hovered bool

	label       *canvas.Text
	face, shade *canvas.Rectangle
}

func newButton(label string, style buttonStyle, onTap func()) *button {
	b := &button{
		onTap: onTap,
		style: style,
		label: &canvas.Text{Text: label, TextSize: strongFont.size, TextStyle: strongFont.style, Alignment: fyne.TextAlignCenter},
		face:  &canvas.Rectangle{CornerRadius: 7, StrokeWidth: 1},
		shade: &canvas.Rectangle{CornerRadius: 7},
	}
	b.ExtendBaseWidget(b)
	b.paint()
	return b
}

// buttonWidth is what a button needs for a label, which is in Gatehouse's words.
func buttonWidth(label string) float32 { return strongFont.width(label) + 28 }

func (b *button) set(label string, style buttonStyle) {
	if b.label.Text != label || b.style != style {
		b.label.Text, b.style = label, style
		b.Refresh()
	}
}

func (b *button) paint() {
	b.label.Color = theme.Color(b.style.text)
	b.face.FillColor, b.face.StrokeColor = theme.Color(b.style.fill), theme.Color(b.style.edge)
	b.shade.FillColor = theme.Color(theme.ColorNameHover)
	b.shade.Hidden = !b.hovered || b.style == disabledButton
}

func (b *button) Refresh() {
	b.paint()
	b.BaseWidget.Refresh()
}

func (b *button) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(b.face, b.shade, b.label))
}

func (b *button) Tapped(*fyne.PointEvent) { b.onTap() }

func (b *button) MouseIn(*desktop.MouseEvent) {
	b.hovered = true
	b.Refresh()
}

func (b *button) MouseMoved(*desktop.MouseEvent) {}

func (b *button) MouseOut() {
	b.hovered = false
	b.Refresh()
}
