package chat

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/ui/look"
)

// transcript is a scroll of rows that holds only those in sight, so that a frame costs
// the same however long the conversation is.
type transcript struct {
	*fyne.Container
	scroll *container.Scroll
	sheet  *fyne.Container
	draw   func(*row) fyne.CanvasObject

	rows   []*row
	height float32
	// following keeps the end in sight, until the person scrolls away from it.
	following bool
	arranging bool
}

func newTranscript(draw func(*row) fyne.CanvasObject) *transcript {
	t := &transcript{draw: draw, following: true}
	t.sheet = container.New(sheetLayout{t})
	t.scroll = container.NewVScroll(t.sheet)
	t.scroll.OnScrolled = func(fyne.Position) { t.scrolled() }
	t.Container = container.New(frameLayout{t}, t.scroll)
	return t
}

func (t *transcript) show(rows []*row) {
	t.rows = rows
	t.arrange(t.scroll.Size())
}

func (t *transcript) scrolled() {
	if !t.arranging {
		t.following = t.scroll.Offset.Y >= t.height-t.scroll.Size().Height-look.Tight
		t.pick()
	}
}

func (t *transcript) turn(key fyne.KeyName) {
	look.ScrollByKey(t.scroll, key)
	t.scrolled()
}

func (t *transcript) arrange(size fyne.Size) {
	width := size.Width - 2*look.Margin
	if width <= 0 {
		return
	}
	t.arranging, t.height = true, 0
	for _, r := range t.rows {
		if r.object == nil {
			r.object = t.draw(r)
		}
		if r.width != width {
			r.width = width
			for range 3 { // a text's height follows from its width, and its parent's from that
				r.object.Resize(fyne.NewSize(width, r.object.MinSize().Height))
			}
		}
		if at := fyne.NewPos(look.Margin, t.height); r.object.Position() != at {
			r.object.Move(at)
		}
		t.height += r.object.Size().Height
	}
	t.height += look.Gap
	t.scroll.Resize(size)
	t.sheet.Resize(fyne.NewSize(size.Width, max(size.Height, t.height)))
	if end := max(0, t.height-size.Height); t.following || t.scroll.Offset.Y > end {
		t.scroll.Offset.Y = end
	}
	t.pick()
	t.scroll.Base.Refresh() // the bar; Scroll.Refresh would also redraw every row
	t.arranging = false
}

// pick gives the sheet the rows in sight.
func (t *transcript) pick() {
	var inSight []fyne.CanvasObject
	top := t.scroll.Offset.Y
	for _, r := range t.rows {
		if o := r.object; o != nil && o.Position().Y+o.Size().Height >= top && o.Position().Y <= top+t.scroll.Size().Height {
			if inSight = append(inSight, o); !slices.Contains(t.sheet.Objects, o) {
				o.Refresh() // the theme may have changed while it was out of sight
			}
		}
	}
	t.sheet.Objects = inSight
}

type frameLayout struct{ t *transcript }

func (l frameLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) { l.t.arrange(size) }
func (frameLayout) MinSize([]fyne.CanvasObject) fyne.Size          { return fyne.Size{} }

type sheetLayout struct{ t *transcript }

func (sheetLayout) Layout([]fyne.CanvasObject, fyne.Size)   {}
func (l sheetLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, l.t.height) }
