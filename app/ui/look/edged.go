package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Edged gives a picker the edge of a text field, without which it is lost on a light card.
func Edged(picker *widget.Select) *fyne.Container {
	return container.NewStack(picker, NewFace("", theme.ColorNameInputBorder, theme.InputRadiusSize()))
}
