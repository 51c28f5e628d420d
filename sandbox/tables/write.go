package tables

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"gatehouse/sandbox/fault"
)

var signedNumber = regexp.MustCompile(`^[-+](\d[\d.,\pZ]*|[.,]\d+)([eE][-+]?\d+)?%?$`)

// startsFormula reports whether a spreadsheet might run text. It looks past
// apostrophes, so that adding one and taking one away undo each other.
func startsFormula(text string) bool {
	text = strings.TrimLeft(text, "' \n")
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0 && !signedNumber.MatchString(text)
}

// writeDelimited begins with a byte order mark, without which Excel does not take it for UTF-8.
func writeDelimited(rows [][]Cell, delimiter byte) []byte {
	out := []byte(byteOrderMark)
	for _, cells := range rows {
		for i, cell := range cells {
			if i > 0 {
				out = append(out, delimiter)
			}
			text := cell.Text
			if startsFormula(text) {
				text = "'" + text
			}
			if strings.ContainsAny(text, "\",;|\t\r\n") { // whichever of them the reader splits at
				text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			}
			out = append(out, text...)
		}
		out = append(out, "\r\n"...)
	}
	return out
}

const (
	maxSheetRows = 1 << 20 // Excel's, as is the next
	maxCellText  = 32767

	schemas     = "http://schemas.openxmlformats.org/"
	mainSpace   = ` xmlns="` + schemas + `spreadsheetml/2006/main"`
	officeLinks = schemas + "officeDocument/2006/relationships"
	linksStart  = `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	sheetType   = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// fixedParts is a workbook of one sheet. Its second style keeps a cell text even when it is edited.
var fixedParts = [][2]string{
	{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + sheetType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + sheetType + `worksheet+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + sheetType + `styles+xml"/></Types>`},
	{"_rels/.rels", linksStart + `<Relationship Id="rId1" Type="` + officeLinks + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	{"xl/workbook.xml", `<workbook` + mainSpace + ` xmlns:r="` + officeLinks + `"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
	{"xl/_rels/workbook.xml.rels", linksStart + `<Relationship Id="rId1" Type="` + officeLinks + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + officeLinks + `/styles" Target="styles.xml"/></Relationships>`},
	{"xl/styles.xml", `<styleSheet` + mainSpace + `><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" quotePrefix="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`},
}

func writeWorkbook(rows [][]Cell) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, fixed := range fixedParts {
		part, err := archive.Create(fixed[0])
		if err == nil {
			_, err = io.WriteString(part, xml.Header+fixed[1])
		}
		if err != nil {
			return nil, err
		}
	}
	part, err := archive.Create("xl/worksheets/sheet1.xml")
	if err != nil {
		return nil, err
	}
	if err := writeSheet(bufio.NewWriter(part), rows); err != nil {
		return nil, err
	}
	err = archive.Close()
	return out.Bytes(), err
}

// writeSheet leaves the errors of writing to Flush.
func writeSheet(w *bufio.Writer, rows [][]Cell) error {
	fmt.Fprint(w, xml.Header+`<worksheet`+mainSpace+`><sheetData>`)
	for i, cells := range rows {
		if i == maxSheetRows || len(cells) > maxColumns {
			return fault.New(fault.Limit, "a sheet holds %d rows of %d cells; write a .csv file", maxSheetRows, maxColumns)
		}
		fmt.Fprintf(w, `<row r="%d">`, i+1)
		for j, cell := range cells {
			place := fmt.Sprint(columnName(j), i+1)
			if len(cell.Text) > maxCellText && len(utf16.Encode([]rune(cell.Text))) > maxCellText {
				return fault.New(fault.Limit, "cell %s has more than the %d characters that a sheet's cell holds; shorten it, or write a .csv file", place, maxCellText)
			}
			writeCell(w, place, cell)
		}
		fmt.Fprint(w, `</row>`)
	}
	fmt.Fprint(w, `</sheetData></worksheet>`)
	return w.Flush()
}

// unwritable is what XML cannot hold, and what would be read as an escape.
var unwritable = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[0-9A-Fa-f]{4}`)

func writeCell(w io.Writer, place string, cell Cell) {
	switch {
	case cell.Text == "":
	case cell.Kind == Number:
		fmt.Fprintf(w, `<c r="%s"><v>%s</v></c>`, place, cell.Text)
	case cell.Kind == Bool:
		fmt.Fprintf(w, `<c r="%s" t="b"><v>%d</v></c>`, place, bit(cell.Text == "true"))
	default:
		text := unwritable.ReplaceAllStringFunc(cell.Text, func(found string) string {
			first, size := utf8.DecodeRuneInString(found)
			return fmt.Sprintf("_x%04X_%s", first, found[size:])
		})
		fmt.Fprintf(w, `<c r="%s" s="%d" t="inlineStr"><is><t xml:space="preserve">`, place, bit(startsFormula(cell.Text)))
		_ = xml.EscapeText(w, []byte(text))
		fmt.Fprint(w, `</t></is></c>`)
	}
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// columnName is the inverse of columnOf.
func columnName(column int) (name string) {
	for column++; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}
