package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Face is a rounded rectangle whose colours follow the theme.
type Face struct {
	widget.BaseWidget
	// Fill and Edge may be empty, for none.
	Fill, Edge fyne.ThemeColorName
	shape      *canvas.Rectangle
}

// NewFace returns a face.
func NewFace(fill, edge fyne.ThemeColorName, radius float32) *Face {
	f := &Face{Fill: fill, Edge: edge, shape: &canvas.Rectangle{CornerRadius: radius}}
	f.ExtendBaseWidget(f)
	return f
}

// CreateRenderer implements fyne.Widget.
func (f *Face) CreateRenderer() fyne.WidgetRenderer {
	r := faceRenderer{widget.NewSimpleRenderer(f.shape), f}
	r.paint()
	return r
}

type faceRenderer struct {
	fyne.WidgetRenderer
	face *Face
}

func (r faceRenderer) Refresh() {
	r.paint()
	r.WidgetRenderer.Refresh()
}

func (r faceRenderer) paint() {
	shape := r.face.shape
	shape.FillColor, shape.StrokeWidth = color.Transparent, 0
	if r.face.Fill != "" {
		shape.FillColor = theme.Color(r.face.Fill)
	}
	if r.face.Edge != "" {
		shape.StrokeColor, shape.StrokeWidth = theme.Color(r.face.Edge), 1
	}
}
