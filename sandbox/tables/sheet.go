package tables

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const maxColumns = 16384 // Excel's

// eachElement visits the elements that visit has not itself read past.
func eachElement(d *xml.Decoder, visit func(xml.StartElement) error) error {
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if start, ok := token.(xml.StartElement); ok {
			err = visit(start)
		}
		if err != nil {
			return err
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// content reads to the end of a cell or a shared string, and returns its value
// without its formula and its guide to pronunciation.
func content(d *xml.Decoder) (string, error) {
	var text []byte
	for depth, wanted := 1, false; depth > 0; {
		token, err := d.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if name := token.Name.Local; name == "rPh" {
				err = d.Skip()
			} else {
				depth, wanted = depth+1, name == "v" || name == "t"
			}
		case xml.EndElement:
			depth, wanted = depth-1, false
		case xml.CharData:
			if wanted {
				text = append(text, token...)
			}
		}
		if err != nil {
			return "", err
		}
	}
	return unescape(string(text)), nil
}

// escaped is how a workbook spells a character that XML cannot hold.
var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(found string) string {
		code, _ := strconv.ParseUint(found[2:6], 16, 16) // the pattern has checked it
		return string(rune(code))
	})
}

func (b *workbook) readStrings(d *xml.Decoder) error {
	return eachElement(d, func(element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		if len(b.strings) == maxCells {
			return tooManyCells()
		}
		text, err := content(d)
		b.strings = append(b.strings, text)
		return err
	})
}

func (b *workbook) rows(sheet sheetEntry) (rows []row, err error) {
	line, column := 0, -1 // a file may leave out the place of what follows directly
	err = b.scan(sheet.part, func(d *xml.Decoder) error {
		return eachElement(d, func(element xml.StartElement) (err error) {
			switch place := attribute(element, "r"); element.Name.Local {
			case "row":
				if line, column = line+1, -1; place != "" {
					line, err = strconv.Atoi(place)
				}
			case "c":
				if column++; place != "" {
					column = columnOf(place)
				}
				var cell Cell
				if cell, err = b.cell(d, element); err == nil && !blank(cell) {
					rows, err = b.put(rows, line, column, cell)
				}
			}
			return err
		})
	})
	return rows, err
}

func (b *workbook) put(rows []row, line, column int, cell Cell) ([]row, error) {
	if column < 0 || column >= maxColumns {
		return nil, fmt.Errorf("a cell of row %d is in no column", line)
	}
	if len(rows) == 0 || rows[len(rows)-1].line != line {
		rows = append(rows, row{line: line, last: line})
	}
	r := &rows[len(rows)-1]
	if more := column + 1 - len(r.cells); more > 0 {
		if b.cells += more; b.cells > maxCells {
			return nil, tooManyCells()
		}
		r.cells = append(r.cells, make([]Cell, more)...)
	}
	r.cells[column] = cell
	return rows, nil
}

// columnOf returns 0 for A1, and 27 for AB9.
func columnOf(place string) (column int) {
	for i := 0; i < len(place) && column <= maxColumns && place[i]|0x20 >= 'a' && place[i]|0x20 <= 'z'; i++ {
		column = column*26 + int(place[i]|0x20-'a') + 1
	}
	return column - 1
}

func (b *workbook) cell(d *xml.Decoder, element xml.StartElement) (Cell, error) {
	text, err := content(d)
	if err != nil || text == "" {
		return Cell{}, err
	}
	switch attribute(element, "t") {
	case "s":
		i, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || i < 0 || i >= len(b.strings) {
			return Cell{}, fmt.Errorf("the text of cell %s is missing", attribute(element, "r"))
		}
		return Cell{Text: b.strings[i]}, nil
	case "b":
		return Cell{strconv.FormatBool(text == "1" || text == "true"), Bool}, nil
	case "", "n":
		style, _ := strconv.Atoi(attribute(element, "s")) // 0 if there is none
		return b.number(strings.TrimSpace(text), style), nil
	}
	return Cell{Text: text}, nil
}

func (b *workbook) number(text string, style int) Cell {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return Cell{Text: text}
	}
	if style >= 0 && style < len(b.styles) {
		if date, ok := b.styles[style].date(value, b.from1904); ok {
			return Cell{Text: date}
		}
	}
	if strings.ContainsAny(text, ".eE") { // Excel saves 0.07 as 7.0000000000000007E-2
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	return Cell{text, Number}
}
