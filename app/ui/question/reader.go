package question

import (
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

const (
	rowHeight   = 19
	readerTop   = 32 // the band that says whose text this is
	readerBelow = 8
	gutter      = 22
	barWidth    = 18
)

// reader shows outside text of any length, marked as such. It draws only the rows in
// view, and counts in rows, as pixels lose their precision in a text of millions of lines.
type reader struct {
	sheet
	passages []passage
	ofFile   bool // it shows an edited file, whoever edited it
	top      int
	wheel    float32 // scrolling that has not yet added up to a row
}

func newReader() *reader {
	r := &reader{}
	r.setUp(r, r.drawRows)
	return r
}

// rows counts each passage's rows and its heading.
func (r *reader) rows() (n int) {
	for _, p := range r.passages {
		n += 1 + len(p.starts)
	}
	return n
}

func (r *reader) page() int { return max(1, int((r.Size().Height-readerTop-readerBelow)/rowHeight)) }

func (r *reader) scrollTo(row int) {
	if row = max(0, min(row, r.rows()-r.page())); row != r.top {
		r.top = row
		r.Refresh()
	}
}

func (r *reader) drawRows(p *pen, size fyne.Size) {
	p.card(0, 0, size.Width, size.Height)
	band := p.box(look.ColorOutsideBg, 0, 1, 1, size.Width-2, readerTop-5)
	band.TopLeftCornerRadius, band.TopRightCornerRadius = 7, 7
	whose := say.Text("Written by the agent, a page or a file, not by Gatehouse")
	if r.ofFile {
		whose = say.Text("The file's text, not Gatehouse's words")
	}
	p.text(markFont, whose, 12, 6)

	rows, page := r.rows(), r.page()
	for i := range min(page, rows-r.top) {
		r.drawRow(p, r.top+i, float32(readerTop+i*rowHeight))
	}
	if rows <= page {
		return
	}
	p.textBefore(markFont, r.position(), size.Width-12, 6)
	track := size.Height - readerTop - readerBelow
	thumb := max(24, track*float32(page)/float32(rows))
	p.box(theme.ColorNameDisabled, 3, size.Width-12, readerTop+(track-thumb)*float32(r.top)/float32(rows-page), 6, thumb)
}

// position says how much is out of view.
func (r *reader) position() string {
	if below := r.rows() - r.top - r.page(); below > 0 {
		return say.Count(below, "↓ %d more line below", "↓ %d more lines below")
	}
	return say.Count(r.top, "↑ %d line above", "↑ %d lines above")
}

func (r *reader) drawRow(p *pen, row int, y float32) {
	for _, passage := range r.passages {
		if row == 0 {
			p.text(headingFont, passage.Label, 12, y+2)
			return
		}
		if row <= len(passage.starts) {
			if tint, ok := passage.tint(row - 1); ok {
				p.box(tint, 0, 15, y, r.Size().Width-15-barWidth, rowHeight)
			}
			text, continued := passage.row(row - 1)
			drawOutsideText(p, text, continued, y)
			return
		}
		row -= 1 + len(passage.starts)
	}
}

// drawOutsideText draws a row beside a bar, which no heading has. The bar is dotted
// where the row only goes on from the one above.
func drawOutsideText(p *pen, text string, continued bool, y float32) {
	if continued {
		p.box(look.ColorOutside, 0, 13, y+4, 2, 2)
		p.box(look.ColorOutside, 0, 13, y+13, 2, 2)
	} else {
		p.box(look.ColorOutside, 0, 13, y, 2, rowHeight)
	}
	drawCells(p, text, gutter, y)
}

func cellWidth() float32 { return outsideFont.width("0000000000") / 10 }

// drawCells draws each character in its own place, from left to right.
func drawCells(p *pen, text string, x, y float32) {
	cell := cellWidth()
	for _, run := range runs(text) {
		if run.text == "_" { // at some scales, Fyne clips this one away with the foot of its line
			p.box(outsideFont.color, 0, x+cell*float32(run.column)+0.5, y+rowHeight-3, cell-1, 1.25)
			continue
		}
		first, _ := utf8.DecodeRuneInString(run.text)
		if unicode.IsMark(first) {
			run.text = "◌" + run.text // an accent needs something to sit on to be seen
		}
		f, room, top := outsideFont, cell*float32(run.cells), y+1
		if cells(first) > 1 || first >= firstFallback && unicode.IsLetter(first) {
			// A system font's letters stand lower, and Fyne would clip their feet to the fixed-width font's line.
			f.style.Monospace, top = false, y-2
		}
		if needed := f.width(run.text); needed > room*1.02 {
			f.size *= room / needed
		}
		p.text(f, run.text, x+cell*float32(run.column), top+(outsideFont.size-f.size)/2)
	}
}

func (r *reader) Scrolled(e *fyne.ScrollEvent) {
	r.wheel -= e.Scrolled.DY / 8
	rows := int(r.wheel)
	r.wheel -= float32(rows)
	r.scrollTo(r.top + rows)
}

// Tapped jumps to the place on the scroll bar.
func (r *reader) Tapped(e *fyne.PointEvent) {
	if e.Position.X >= r.Size().Width-barWidth {
		r.seek(e.Position.Y)
	}
}

func (r *reader) Dragged(e *fyne.DragEvent) {
	if e.Position.X >= r.Size().Width-4*barWidth { // a hand strays while it drags
		r.seek(e.Position.Y)
	}
}

func (r *reader) DragEnd() {}

func (r *reader) seek(y float32) {
	share := float64((y - readerTop) / (r.Size().Height - readerTop - readerBelow))
	r.scrollTo(int(share*float64(r.rows())) - r.page()/2)
}

func (r *reader) scrollByKey(key fyne.KeyName) {
	row, ok := map[fyne.KeyName]int{
		fyne.KeyUp: r.top - 1, fyne.KeyDown: r.top + 1,
		fyne.KeyPageUp: r.top - r.page(), fyne.KeyPageDown: r.top + r.page(),
		fyne.KeyHome: 0, fyne.KeyEnd: r.rows(),
	}[key]
	if ok {
		r.scrollTo(row)
	}
}
