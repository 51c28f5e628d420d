package tables

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"testing"

	"gatehouse/sandbox/fault"
)

// A change to a packed workbook only breaks its checksum, so this one packs what it is given.
func FuzzSheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="inlineStr"><is><t>a_x000A_</t></is></c><c s="1"><v>45000.5</v></c><c t="s"><v>0</v></c></row>`, "yyyy-mm-dd")
	f.Add(`<row><c r="ZZZZ1"><v>1</v></c></row>`, "[h]:mm")
	f.Add(`<row><c s="1"><v>1.5</v></c><c t="b"><v>1</v></c></row>`, "[h]:mm")
	f.Fuzz(func(t *testing.T, sheet, format string) {
		parts := map[string]string{}
		for _, part := range fixedParts {
			parts[part[0]] = part[1]
		}
		parts["xl/worksheets/sheet1.xml"] = "<worksheet><sheetData>" + sheet + "</sheetData></worksheet>"
		parts["xl/styles.xml"] = `<styleSheet><numFmts><numFmt numFmtId="200" formatCode="` + format + `"/></numFmts><cellXfs><xf/><xf numFmtId="200"/></cellXfs></styleSheet>`
		var book bytes.Buffer
		archive := zip.NewWriter(&book)
		for name, text := range parts {
			part, _ := archive.CreateHeader(&zip.FileHeader{Name: name}) // it is in memory
			_, _ = io.WriteString(part, text)
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		table, err := Read("t.xlsx", book.Bytes(), Options{Header: NoHeader})
		if _, worded := errors.AsType[*fault.Error](err); err != nil && !worded {
			t.Fatalf("an error with no code: %v", err)
		}
		for _, cells := range table.Rows {
			if len(cells) == 0 || len(cells) > maxColumns || blank(cells[len(cells)-1]) {
				t.Fatalf("a row of %d cells is empty, too wide or ends in a blank", len(cells))
			}
		}
	})
}
