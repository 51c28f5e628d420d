package screen

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

// The widths of a sheet.
const (
	Narrow = 460
	Broad  = 680
)

// Sheet shows something over the screen, above a row of buttons, until dismiss is called.
// It is as tall as its body, which scrolls if the window is not.
func (e *Env) Sheet(width float32, title string, body fyne.CanvasObject, buttons ...fyne.CanvasObject) (dismiss func()) {
	const x, y = 20, 16
	head := look.Pad(x, y/2, look.Heading(title).Line())
	foot := look.Pad(x, y/2, look.Row(layout.NewSpacer(), buttons...))
	inside := look.Pad(x, look.Tight, body)
	frame := look.Pad(0, y/2, container.NewBorder(head, foot, nil, nil, container.NewVScroll(inside)))
	popUp := widget.NewModalPopUp(container.New(sheetLayout{e.Window.Canvas(), inside, width, buttons}, frame), e.Window.Canvas())
	popUp.Show()
	return func() { hide(popUp) }
}

// hide takes one sheet away. Fyne would take those above it too.
func hide(sheet *widget.PopUp) {
	overlays := sheet.Canvas.Overlays()
	var above []fyne.CanvasObject
	if i := slices.Index(overlays.List(), fyne.CanvasObject(sheet)); i >= 0 {
		above = slices.Clone(overlays.List()[i+1:])
	}
	sheet.Hide()
	for _, overlay := range above {
		overlays.Add(overlay)
	}
}

// Escape closes the sheet on top, by its Cancel or Close button if it has one, and reports whether there was a sheet.
func Escape(canvas fyne.Canvas) bool {
	popUp, ok := canvas.Overlays().Top().(*widget.PopUp)
	if !ok {
		return false
	}
	content, ok := popUp.Content.(*fyne.Container)
	if !ok {
		return false
	}
	sheet, ok := content.Layout.(sheetLayout)
	if !ok {
		return false
	}
	for _, object := range sheet.buttons {
		if b, ok := object.(*widget.Button); ok && b.Visible() && (b.Text == say.Text("Cancel") || b.Text == say.Text("Close")) {
			b.Tapped(nil)
			return true
		}
	}
	hide(popUp)
	return true
}

// sheetLayout sizes a frame to show all of what scrolls inside it, as far as the window allows.
type sheetLayout struct {
	window fyne.Canvas
	inside fyne.CanvasObject
	width  float32
	// buttons are here for Escape to find.
	buttons []fyne.CanvasObject
}

func (s sheetLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	const leastScroll = 32 // that Fyne gives a scroll
	room := s.window.Size().SubtractWidthHeight(2*look.Margin, 2*look.Margin)
	width := min(s.width, room.Width)
	s.inside.Resize(fyne.NewSize(width, s.inside.Size().Height)) // a wrapped text's height follows from its width
	return fyne.NewSize(width, min(room.Height, objects[0].MinSize().Height+max(0, s.inside.MinSize().Height-leastScroll)))
}

func (sheetLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }

// Tell shows a message.
func (e *Env) Tell(title, message string) {
	var dismiss func()
	dismiss = e.Sheet(Narrow, title, look.Text(message), look.Primary(say.Text("Close"), func() { dismiss() }))
}

// Confirm asks before something that cannot be undone. The button yes names what it does.
func (e *Env) Confirm(title, message, yes string, do func()) {
	var dismiss func()
	dismiss = e.Sheet(Narrow, title, look.Text(message),
		look.Button(say.Text("Cancel"), func() { dismiss() }),
		look.Danger(yes, func() {
			dismiss()
			do()
		}))
}
