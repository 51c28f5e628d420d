package activity

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

// rowHeight is that of every row, so that a place in a list follows from its index.
const rowHeight = 50

// rows is a list of which only what is in sight is drawn, or a message in its place.
type rows[T comparable] struct {
	*fyne.Container
	list    *widget.List
	card    fyne.CanvasObject
	message *fyne.Container
	items   []T
	key     func(T) int64
	// grows is set if new items come at the end, which is then followed while it is in sight.
	grows bool
}

// A rowMaker makes a row, and the function that has it show an item. Rows are used again,
// since Fyne holds a dropped widget for a minute, in which a busy list would drop thousands.
type rowMaker[T any] func() (row fyne.CanvasObject, show func(index int, item T))

func newRows[T comparable](key func(T) int64, newRow rowMaker[T], open func(T)) *rows[T] {
	r := &rows[T]{key: key, message: container.NewStack()}
	r.list = widget.NewList(
		func() int { return len(r.items) },
		func() fyne.CanvasObject {
			row, show := newRow()
			return container.New(&cell[T]{show: show}, look.Pad(12, 0, row))
		},
		func(i int, object fyne.CanvasObject) {
			holder := object.(*fyne.Container)
			if shown := holder.Layout.(*cell[T]); i < len(r.items) && shown.item != r.items[i] {
				shown.item = r.items[i]
				shown.show(i, shown.item)
				holder.Refresh()
			}
		})
	r.list.OnSelected = func(i int) {
		r.list.Unselect(i)
		open(r.items[i])
	}
	r.card = container.NewStack(look.NewFace(look.ColorCard, theme.ColorNameSeparator, 10), look.Pad(4, 4, r.list))
	r.Container = container.NewStack(r.card, r.message)
	return r
}

// cell lays out a row, and remembers what it shows.
type cell[T any] struct {
	item T
	show func(int, T)
}

func (*cell[T]) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, rowHeight) }

func (*cell[T]) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	for _, object := range objects {
		object.Resize(size)
	}
}

// show replaces the items, and keeps in its place the one that the person is looking at.
func (r *rows[T]) show(items []T) {
	pitch := rowHeight + theme.Padding()
	offset, before := r.list.GetScrollOffset(), r.items
	atEnd := offset+r.list.Size().Height >= float32(len(before))*pitch-pitch/2
	r.items = items
	look.Fill(r.message)
	r.card.Show()
	r.Refresh()
	switch top := int(offset / pitch); {
	case r.grows && atEnd && (len(before) == 0 || r.key(before[0]) <= r.key(items[0])):
		r.list.ScrollToOffset(float32(len(items))*pitch - theme.Padding() - r.list.Size().Height)
	case len(before) == 0:
		r.list.ScrollToOffset(0)
	case top < len(before) && (r.grows || offset > 0):
		if now := slices.IndexFunc(items, func(item T) bool { return r.key(item) == r.key(before[top]) }); now >= 0 {
			r.list.ScrollToOffset(offset + float32(now-top)*pitch)
		}
	}
}

// say shows a message in place of the list.
func (r *rows[T]) say(message fyne.CanvasObject) {
	r.items = nil
	r.card.Hide()
	look.Fill(r.message, message)
}

func loading() fyne.CanvasObject {
	return container.NewCenter(look.Note(say.Text("Loading…")).Word())
}

func unreadable(err error) fyne.CanvasObject {
	return look.Empty(theme.ErrorIcon(), say.Text("This could not be read"), err.Error())
}

func nothingFound() fyne.CanvasObject {
	return look.Empty(theme.SearchIcon(), say.Text("Nothing matches"), say.Text("Try other words, or fewer filters."))
}

// under puts a list under the controls that search it, within the screen's margins.
func under(controls, list fyne.CanvasObject) fyne.CanvasObject {
	head := container.New(layout.NewCustomPaddedLayout(0, look.Gap, 0, 0), controls)
	return container.New(layout.NewCustomPaddedLayout(look.Tight, look.Margin, look.Margin, look.Margin), container.NewBorder(head, nil, nil, nil, list))
}

// searchField edits text, and filter on; both then call changed.
func searchField(placeholder string, text *string, changed func()) *widget.Entry {
	field := widget.NewEntry()
	field.PlaceHolder, field.Text = placeholder, *text
	field.OnChanged = func(typed string) {
		*text = strings.TrimSpace(typed)
		changed()
	}
	return field
}

func filter(label string, on *bool, changed func()) *widget.Check {
	check := widget.NewCheck(label, func(checked bool) {
		*on = checked
		changed()
	})
	check.Checked = *on
	return check
}
