// Package tables reads CSV, TSV and XLSX files as people save them, and writes
// them so that a spreadsheet runs nothing in them.
//
// It parses untrusted bytes, so only the confined worker calls it. Its errors
// are *fault.Error, and leave the file's name to the caller.
package tables

import (
	"bytes"
	"path"
	"strings"

	"gatehouse/sandbox/fault"
)

// maxCells counts the empty cells too, which a file can imply without holding them.
const maxCells = 4_000_000

// Kind is what a cell holds. In a CSV or TSV file, it is always Text.
type Kind uint8

// The kinds of cell. A date is Text, in the ISO form.
const (
	Text   Kind = iota
	Number      // written as strconv.ParseFloat reads it
	Bool        // "true" or "false"
)

// Cell is one value. The zero Cell is empty.
type Cell struct {
	Text string
	Kind Kind
}

// row is a row that is not empty, without the empty cells at its end.
type row struct {
	line, last int // the lines where it begins and ends, from 1
	cells      []Cell
}

// NoHeader is the Options.Header which says that every row is data.
const NoHeader = -1

// Options settle what a file leaves open. Each is found out if left at zero.
type Options struct {
	Sheet     string
	Header    int // the line, or the sheet's row, that has the column names
	Delimiter string
	Encoding  string
}

// Table is the rows below a header, without the empty ones.
type Table struct {
	// Columns has no two names alike, and is nil with NoHeader.
	Columns []Column
	// Rows may each end before the last column.
	Rows [][]Cell
}

// Column names the cells at one index of each row.
type Column struct {
	Name  string
	Index int
}

// Read reads a table. The content decides its format, since exports are often misnamed.
func Read(name string, data []byte, options Options) (Table, error) {
	if len(data) == 0 {
		return Table{}, invalid("it is empty, as a failed export is; get it again")
	}
	read := readDelimited
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte(oldOffice)) {
		read = readSheet
	} else if strings.EqualFold(path.Ext(name), ".xlsx") && bytes.IndexByte(data, 0) >= 0 {
		return Table{}, damaged("it is no ZIP archive")
	}
	rows, err := read(data, options)
	if err != nil {
		return Table{}, err
	}
	return arrange(rows, options.Header)
}

// Write returns the contents of a file with that name and those rows.
func Write(name string, rows [][]Cell) ([]byte, error) {
	switch strings.ToLower(path.Ext(name)) {
	case ".csv":
		return writeDelimited(rows, ','), nil
	case ".tsv":
		return writeDelimited(rows, '\t'), nil
	case ".xlsx":
		return writeWorkbook(rows)
	}
	return nil, invalid("rows can be written only to a .csv, .tsv or .xlsx file; for JSON, write JSON.stringify(rows)")
}

func blank(c Cell) bool { return strings.TrimSpace(c.Text) == "" }

func trimEnd(cells []Cell) []Cell {
	end := len(cells)
	for end > 0 && blank(cells[end-1]) {
		end--
	}
	return cells[:end:end]
}

func invalid(format string, args ...any) error { return fault.New(fault.Invalid, format, args...) }

func tooManyCells() error {
	return fault.New(fault.Limit, "it has more than %d cells; ask for it in parts", maxCells)
}
