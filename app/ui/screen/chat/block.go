package chat

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/chat"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

const indent = 24

// drawBlock draws one piece of an answer.
func (v *view) drawBlock(block chat.Block) fyne.CanvasObject {
	text, above := v.prose(block.Spans), float32(look.Gap)
	var object fyne.CanvasObject = text
	switch block.Shape {
	case chat.Heading:
		text.size, above = text.size+float32(max(0, 7-2*block.Level)), 14
	case chat.Listing:
		object = container.NewStack(look.NewFace(look.ColorCard, theme.ColorNameSeparator, 8), look.Pad(12, look.Gap, text))
	case chat.Rule:
		object = widget.NewSeparator()
	case chat.TableHead:
		object = v.drawCells(block.Cells)
	case chat.TableRow:
		object, above = v.drawCells(block.Cells), 0
	}
	if block.Marker != "" {
		above = 5
	}
	if block.Indent > 0 {
		object = container.New(itemLayout(block.Indent*indent), look.Text(block.Marker).In(look.ColorMuted).Word(), object)
	}
	if block.Quoted {
		text.color = look.ColorMuted
		bar := look.Pad(1.5, 0, layout.NewSpacer())
		object = container.NewBorder(nil, nil, container.NewStack(look.NewFace(theme.ColorNameInputBorder, "", 1), bar), nil, inset(0, look.Gap, object))
	}
	return inset(above, 0, object)
}

func inset(above, left float32, object fyne.CanvasObject) fyne.CanvasObject {
	return container.New(layout.NewCustomPaddedLayout(above, 0, left, 0), object)
}

func (v *view) prose(spans []chat.Span) *prose {
	text := newProse(spans...)
	text.follow = v.offerLink
	return text
}

func (v *view) drawCells(cells []chat.Cell) fyne.CanvasObject {
	row := container.New(cellLayout(cells))
	for _, cell := range cells {
		text := v.prose(cell.Spans)
		text.right = cell.Right
		row.Objects = append(row.Objects, look.Pad(8, 6, text))
	}
	return look.Column(0, row, widget.NewSeparator())
}

// offerLink shows where a link leads before anything is opened: its address may carry what the agent has read.
func (v *view) offerLink(link string) {
	var dismiss func()
	buttons := []fyne.CanvasObject{look.Button(say.Text("Close"), func() { dismiss() })}
	about := look.Text(say.Text("This is not a plain web address, so Gatehouse does not open it."))
	if address := chat.Openable(link); address != nil {
		link = address.String()
		about.Set(say.Text("The agent wrote this address, and could have put private data in it. If you open it, all of it goes to %s.", address.Host))
		buttons = append(buttons, look.Button(say.Text("Open this address"), func() {
			dismiss()
			v.env.Act(say.Text("The link could not be opened"), func() error { return fyne.CurrentApp().OpenURL(address) }, nil)
		}))
	}
	dismiss = v.env.Sheet(screen.Broad, say.Text("Where this link leads"), look.Column(look.Gap, about, look.Code(link)), buttons...)
}

// itemLayout puts a list's marker before its text, which begins that far in.
type itemLayout float32

func (itemLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, objects[1].MinSize().Height)
}

func (l itemLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	marker := objects[0].MinSize()
	left := max(float32(l), marker.Width+6)
	objects[0].Resize(marker)
	objects[0].Move(fyne.NewPos(left-marker.Width-6, 0))
	objects[1].Resize(size.SubtractWidthHeight(left, 0))
	objects[1].Move(fyne.NewPos(left, 0))
}

type cellLayout []chat.Cell

func (cellLayout) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, object := range objects {
		size.Height = max(size.Height, object.MinSize().Height)
	}
	return size
}

func (l cellLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var x float32
	for i, object := range objects {
		object.Move(fyne.NewPos(x, 0))
		object.Resize(fyne.NewSize(size.Width*l[i].Share, size.Height))
		x += size.Width * l[i].Share
	}
}
