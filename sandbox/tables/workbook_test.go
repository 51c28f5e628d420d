package tables

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestAWorkbookFromAnotherWriter(t *testing.T) {
	f := excelize.NewFile()
	style := func(code string) int {
		id, err := f.NewStyle(&excelize.Style{CustomNumFmt: &code})
		must(t, err)
		return id
	}
	const sheet = "Счета"
	_, err := f.NewSheet(sheet)
	must(t, err,
		f.SetCellValue(sheet, "A1", "Report"),
		f.SetSheetRow(sheet, "B3", &[]any{"id", "code", "sum", "at", "day", "took", "paid", "rich"}),
		f.SetSheetRow(sheet, "B4", &[]any{int64(9007199254740993), "007", 1234.5, time.Date(2026, 12, 31, 8, 30, 0, 0, time.UTC), 46387, 1.5, true}),
		f.SetCellRichText(sheet, "I4", []excelize.RichTextRun{{Text: "a"}, {Text: "b"}}),
		f.SetCellStyle(sheet, "D4", "D4", style(`[Red]#,##0.00 "days"`)),
		f.SetCellStyle(sheet, "F4", "F4", style(`dd\.mm\.yyyy`)),
		f.SetCellStyle(sheet, "G4", "G4", style(`[h]:mm`)))
	read := func(options Options) string {
		data, err := f.WriteToBuffer()
		must(t, err)
		return show(Read("t.xlsx", data.Bytes(), options))
	}
	const want = "id=#9007199254740993 code=007 sum=#1234.5 at=2026-12-31T08:30:00 day=2026-12-31 took=36:00:00 paid=#true rich=ab"
	if got := read(Options{}); got != want {
		t.Errorf("the only filled sheet: got %s", got)
	}
	must(t, f.SetCellValue("Sheet1", "A1", "notes"))
	for name, want := range map[string]string{"счета": want, "": `the sheets "Sheet1", "Счета"; choose one`, "May": `no sheet "May"`} {
		if got := read(Options{Sheet: name}); !strings.Contains(got, want) {
			t.Errorf("sheet %q: got %s, want %s", name, got, want)
		}
	}
	must(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	if got := read(Options{Sheet: sheet}); !strings.Contains(got, "day=2031-01-01") {
		t.Errorf("counting from 1904: got %s", got)
	}
}

func TestAnotherReaderSeesNoFormula(t *testing.T) {
	data, err := Write("t.xlsx", [][]Cell{{{Text: "=1+1"}, {"-2.5", Number}, {"true", Bool}}})
	must(t, err)
	f, err := excelize.OpenReader(bytes.NewReader(data))
	must(t, err)
	rows, err := f.GetRows("Sheet1")
	must(t, err)
	if formula, _ := f.GetCellFormula("Sheet1", "A1"); formula != "" || strings.Join(rows[0], " ") != "=1+1 -2.5 TRUE" {
		t.Errorf("got %q, and the formula %q", rows, formula)
	}
}

func TestHostileWorkbooksAreRefused(t *testing.T) {
	for want, cells := range map[string]string{
		"zip bomb":           strings.Repeat(" ", 2*anyRatio),
		"4000000 cells":      strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 300),
		"in no column":       `<row><c r="ZZZZZZZZZZZZZZZZ1"><v>1</v></c></row>`,
		"cell A1 is missing": `<row><c r="A1" t="s"><v>7</v></c></row>`,
		"damaged":            `<row><c><v>1`,
		"a=#1":               `<row><c t="str"><f>X</f><v>a</v></c></row><row><c><v>1</v></c></row>`,
	} {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for _, part := range append([][2]string{{"xl/worksheets/sheet1.xml", "<worksheet><sheetData>" + cells + "</sheetData></worksheet>"}}, fixedParts...) {
			w, err := archive.Create(part[0])
			must(t, err)
			_, err = io.WriteString(w, part[1])
			must(t, err)
		}
		must(t, archive.Close())
		if got := show(Read("t.xlsx", data.Bytes(), Options{})); !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
}
