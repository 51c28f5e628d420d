package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// The gaps between things.
const (
	Tight  = 3  // between the lines of one thing
	Gap    = 10 // between things
	Wide   = 20 // between the parts of a screen
	Margin = 24 // around a screen
)

// Column stacks things, each as wide as the column.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(gap), objects...)
}

// Beside puts things side by side, each at its own size and centred in the height.
func Beside(objects ...fyne.CanvasObject) *fyne.Container {
	row := container.New(layout.NewCustomPaddedHBoxLayout(8))
	for _, object := range objects {
		row.Objects = append(row.Objects, middle(object))
	}
	return row
}

// Row gives main all the width that the things at its right end leave.
func Row(main fyne.CanvasObject, end ...fyne.CanvasObject) *fyne.Container {
	return container.NewBorder(nil, nil, nil, container.New(layout.NewCustomPaddedLayout(0, 0, 8, 0), Beside(end...)), middle(main))
}

// middle centres an object in the height, and takes no room while the object is hidden.
func middle(object fyne.CanvasObject) *fyne.Container { return container.New(middleLayout{}, object) }

type middleLayout struct{}

func (middleLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	if !objects[0].Visible() {
		return fyne.Size{}
	}
	return objects[0].MinSize()
}

func (middleLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	object := objects[0]
	object.Resize(fyne.NewSize(size.Width, object.Size().Height)) // a wrapped text's height follows from its width
	height := object.MinSize().Height
	object.Resize(fyne.NewSize(size.Width, height))
	object.Move(fyne.NewPos(0, max(0, size.Height-height)/2))
}

// Pad leaves room beside, and above and below, an object.
func Pad(x, y float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(y, y, x, x), object)
}

// Page is a screen: its title, a line on what it is for, buttons beside them, and a body that fills the rest.
func Page(title, purpose string, body fyne.CanvasObject, actions ...fyne.CanvasObject) fyne.CanvasObject {
	head := Row(Column(Tight, Title(title).Line(), Note(purpose)), actions...)
	return container.NewBorder(container.New(layout.NewCustomPaddedLayout(Wide, Gap, Margin, Margin), head), nil, nil, nil, body)
}

// Scroll is a Page's body that may be longer than the window.
func Scroll(content fyne.CanvasObject) *container.Scroll {
	return container.NewVScroll(container.New(layout.NewCustomPaddedLayout(Tight, Margin, Margin, Margin), content))
}

// Section is a heading above some things.
func Section(heading string, objects ...fyne.CanvasObject) *fyne.Container {
	return Column(Gap, append([]fyne.CanvasObject{Heading(heading)}, objects...)...)
}

// Card sets things apart on a raised face.
func Card(objects ...fyne.CanvasObject) *fyne.Container {
	return container.NewStack(NewFace(ColorCard, theme.ColorNameSeparator, 10), Pad(16, 12, Column(Gap, objects...)))
}

// List is a card of rows, with a line between each two.
func List(rows ...fyne.CanvasObject) *fyne.Container {
	var ruled []fyne.CanvasObject
	for i, row := range rows {
		if i > 0 {
			ruled = append(ruled, widget.NewSeparator())
		}
		ruled = append(ruled, row)
	}
	return Card(ruled...)
}

// Empty says why there is nothing to show, and offers what would change that.
func Empty(icon fyne.Resource, title, hint string, actions ...fyne.CanvasObject) fyne.CanvasObject {
	picture := container.NewGridWrap(fyne.NewSquareSize(44), widget.NewIcon(theme.NewDisabledResource(icon)))
	return middle(Pad(64, Margin, Column(Gap,
		container.NewCenter(picture), Heading(title).Centred(), Text(hint).In(ColorMuted).Centred(), container.NewCenter(Beside(actions...)))))
}

// Fill replaces what a container holds.
func Fill(c *fyne.Container, objects ...fyne.CanvasObject) {
	c.Objects = objects
	c.Refresh()
}
