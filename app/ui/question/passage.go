package question

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/text/width"

	"gatehouse/app/ask"
	"gatehouse/app/ui/look"
)

// columns is how many cells a row of the reader has.
const columns = 66

// firstFallback is where the letters end that the fixed-width font is sure to have.
const firstFallback = 0x0460

// A passage is a section of outside text, broken into rows. Only the offsets are
// kept, since the text may run to megabytes.
type passage struct {
	ask.Section
	starts []int
	signs  []byte // in a diff, the first byte of the line that each row belongs to
}

func newPassage(section ask.Section) passage {
	p := passage{Section: section}
	for at := 0; at < len(section.Text); at += rowLength(section.Text[at:]) {
		p.starts = append(p.starts, at)
		switch {
		case !section.Diff:
		case at == 0 || section.Text[at-1] == '\n':
			p.signs = append(p.signs, section.Text[at])
		default:
			p.signs = append(p.signs, p.signs[len(p.signs)-1])
		}
	}
	return p
}

// rowLength returns how many bytes of text go in one row, its line end included. It
// breaks after a space if one is near the end of the row.
func rowLength(text string) int {
	used, afterSpace := 0, 0
	for i, r := range text {
		if r == '\n' {
			return i + 1
		}
		if used += cells(r); used > columns {
			if afterSpace > 0 {
				return afterSpace
			}
			return i
		}
		if r == ' ' && used > columns*3/4 {
			afterSpace = i + 1
		}
	}
	return len(text)
}

// row returns a row's text, and whether it goes on from the row above.
func (p passage) row(i int) (text string, continued bool) {
	start, end := p.starts[i], len(p.Text)
	if i+1 < len(p.starts) {
		end = p.starts[i+1]
	}
	return strings.TrimSuffix(p.Text[start:end], "\n"), start > 0 && p.Text[start-1] != '\n'
}

// tint returns the colour behind a row. A row that goes on from the one above has that
// row's, whatever it begins with.
func (p passage) tint(i int) (color fyne.ThemeColorName, tinted bool) {
	if p.Diff {
		color, tinted = diffTints[p.signs[i]]
	}
	return color, tinted
}

var diffTints = map[byte]fyne.ThemeColorName{'+': look.ColorGoodBg, '-': look.ColorBadBg, '@': theme.ColorNameSeparator}

// lastCells returns as much of the end of a line as fits a width, when drawn in cells.
func lastCells(line string, space float32) string {
	room := int(space/cellWidth()) - 1
	for end := len(line); end > 0; {
		r, size := utf8.DecodeLastRuneInString(line[:end])
		if room -= cells(r); room < 0 {
			return "…" + line[end:]
		}
		end -= size
	}
	return line
}

func cells(r rune) int {
	if r >= utf8.RuneSelf {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			return 2
		}
	}
	return 1
}

// A run is text that is drawn in one piece, within its own cells.
type run struct {
	text          string
	column, cells int
}

// runs splits a row for drawing. Latin, Greek and Cyrillic letters, which the fixed-width
// font has, stay together. Any other character is drawn alone, so that it can neither
// reorder its neighbours, nor pile up on them, nor push them out of sight.
func runs(row string) []run {
	var all []run
	column, open := 0, false
	for _, r := range row {
		regular := r >= ' ' && r < firstFallback && r != '_' && !unicode.IsMark(r)
		if r == '\t' {
			r = '→'
		}
		if !regular || !open {
			all = append(all, run{column: column})
		}
		last := &all[len(all)-1]
		last.text += string(r)
		last.cells += cells(r)
		column += cells(r)
		open = regular
	}
	return all
}
