package look

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/internal/plain"
)

const (
	codeInset = 10
	// codeRows is the most rows that a Code asks room for. It uses more if it is given more.
	codeRows = 10
	// leastColumns keeps a width that is not yet known from making a row of each character.
	leastColumns = 16
)

// Code shows a text of any size in numbered lines. Long lines wrap, so that nothing hides
// off to the right, and only the rows in sight are drawn.
func Code(text string) fyne.CanvasObject {
	text = strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	c := &code{text: strings.ReplaceAll(plain.Text(text), "\t", "    "), widths: map[rune]float32{}}
	c.digits = len(strconv.Itoa(strings.Count(c.text, "\n") + 1))
	c.cell = fyne.MeasureText(strings.Repeat("0", 100), monoSize, fyne.TextStyle{Monospace: true})
	c.cell = fyne.NewSize(c.cell.Width/100, c.cell.Height+3)
	c.face = NewFace(theme.ColorNameInputBackground, theme.ColorNameSeparator, 8)
	c.sheet = container.New(codeSheet{c})
	c.scroll = container.NewVScroll(c.sheet)
	c.scroll.OnScrolled = func(fyne.Position) { c.draw() }
	c.ExtendBaseWidget(c)
	return c
}

type code struct {
	widget.BaseWidget
	text   string
	digits int
	cell   fyne.Size
	widths map[rune]float32 // of characters that another font may draw

	rows    []codeRow
	columns int // that the rows were wrapped to
	face    *Face
	sheet   *fyne.Container
	scroll  *container.Scroll
}

// A codeRow that continues a line has no number.
type codeRow struct {
	number int
	text   string
}

func (c *code) gutter() float32 { return codeInset + float32(c.digits+2)*c.cell.Width }

func (c *code) wrap(width float32) {
	columns := int((width - c.gutter() - 2*codeInset) / c.cell.Width)
	if columns = max(columns, leastColumns); columns == c.columns {
		return
	}
	c.columns, c.rows = columns, c.rows[:0]
	line := 0
	for text := range strings.SplitSeq(c.text, "\n") {
		line++
		number, start, used := line, 0, float32(0)
		for at, r := range text {
			cells := c.cellsOf(r)
			if used+cells > float32(columns) && at > start {
				c.rows = append(c.rows, codeRow{number, text[start:at]})
				number, start, used = 0, at, 0
			}
			used += cells
		}
		c.rows = append(c.rows, codeRow{number, text[start:]})
	}
}

func (c *code) cellsOf(r rune) float32 {
	if r < utf8.RuneSelf {
		return 1
	}
	if _, known := c.widths[r]; !known {
		c.widths[r] = max(1, fyne.MeasureText(string(r), monoSize, fyne.TextStyle{Monospace: true}).Width/c.cell.Width)
	}
	return c.widths[r]
}

// draw gives the rows in sight to the sheet's texts, of which each row has two.
func (c *code) draw() {
	first := min(len(c.rows), max(0, int((c.scroll.Offset.Y-codeInset)/c.cell.Height)))
	count := min(len(c.rows)-first, max(0, int(c.scroll.Size().Height/c.cell.Height))+2)
	for len(c.sheet.Objects) < 2*count {
		c.sheet.Objects = append(c.sheet.Objects, &canvas.Text{TextSize: monoSize, TextStyle: fyne.TextStyle{Monospace: true}})
	}
	c.sheet.Objects = c.sheet.Objects[:2*count]
	put := func(object fyne.CanvasObject, words string, color fyne.ThemeColorName, x, y float32) {
		text := object.(*canvas.Text)
		text.Text, text.Color = words, theme.Color(color)
		text.Move(fyne.NewPos(x, y))
		text.Resize(text.MinSize())
		text.Refresh()
	}
	for i, row := range c.rows[first : first+count] {
		number, y := "", codeInset+float32(first+i)*c.cell.Height
		if row.number > 0 {
			number = strconv.Itoa(row.number)
		}
		put(c.sheet.Objects[2*i], number, theme.ColorNamePlaceHolder, codeInset+float32(c.digits-len(number))*c.cell.Width, y)
		put(c.sheet.Objects[2*i+1], row.text, theme.ColorNameForeground, c.gutter(), y)
	}
}

// FocusGained implements fyne.Focusable.
func (c *code) FocusGained() { c.edge(theme.ColorNamePrimary) }

// FocusLost implements fyne.Focusable.
func (c *code) FocusLost() { c.edge(theme.ColorNameSeparator) }

func (c *code) edge(color fyne.ThemeColorName) {
	c.face.Edge = color
	c.face.Refresh()
}

// TypedRune implements fyne.Focusable.
func (c *code) TypedRune(rune) {}

// TypedKey scrolls.
func (c *code) TypedKey(key *fyne.KeyEvent) {
	ScrollByKey(c.scroll, key.Name)
	c.draw()
}

// ScrollByKey moves a scroll as an arrow, Page Up, Page Down, Home or End does.
func ScrollByKey(scroll *container.Scroll, key fyne.KeyName) {
	const step = 24
	page, all := scroll.Size().Height, scroll.Content.MinSize().Height
	by := map[fyne.KeyName]float32{
		fyne.KeyUp: -step, fyne.KeyDown: step, fyne.KeyPageUp: step - page, fyne.KeyPageDown: page - step, fyne.KeyHome: -all, fyne.KeyEnd: all,
	}[key]
	scroll.ScrollToOffset(fyne.NewPos(0, max(0, min(scroll.Offset.Y+by, all-page))))
}

// CreateRenderer implements fyne.Widget.
func (c *code) CreateRenderer() fyne.WidgetRenderer { return codeRenderer{c} }

type codeRenderer struct{ c *code }

func (r codeRenderer) Destroy()                     {}
func (r codeRenderer) Objects() []fyne.CanvasObject { return []fyne.CanvasObject{r.c.face, r.c.scroll} }

func (r codeRenderer) MinSize() fyne.Size {
	return fyne.NewSize(120, float32(max(1, min(len(r.c.rows), codeRows)))*r.c.cell.Height+2*codeInset)
}

func (r codeRenderer) Layout(size fyne.Size) {
	r.c.wrap(size.Width)
	r.c.face.Resize(size)
	r.c.scroll.Resize(size)
	r.c.scroll.Refresh()
	r.c.draw()
}

func (r codeRenderer) Refresh() {
	r.c.face.Refresh()
	r.Layout(r.c.Size())
}

// codeSheet is as tall as all the rows, though it holds few of them.
type codeSheet struct{ c *code }

func (codeSheet) Layout([]fyne.CanvasObject, fyne.Size) {}

func (s codeSheet) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, float32(len(s.c.rows))*s.c.cell.Height+2*codeInset)
}
