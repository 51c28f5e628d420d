package tables

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	sampleRows = 200 // are enough to tell a file's shape
	titleRows  = 20  // is as far down as a header is looked for
)

// arrange parts the header from the data.
func arrange(rows []row, line int) (table Table, err error) {
	at := -1
	switch {
	case line > 0:
		if at = slices.IndexFunc(rows, func(r row) bool { return r.line == line }); at < 0 {
			return table, invalid("line %d is empty, so it cannot be the header; lines count from 1", line)
		}
	case line != NoHeader && len(rows) > 0:
		if at, err = findHeader(rows[:min(len(rows), sampleRows)]); err != nil {
			return table, err
		}
	}
	table.Rows = make([][]Cell, len(rows)-at-1)
	for i, r := range rows[at+1:] {
		table.Rows[i] = r.cells
	}
	if at >= 0 {
		table.Columns = nameColumns(rows[at].cells, table.Rows)
	}
	if len(table.Columns) > maxCells/max(1, len(table.Rows)) {
		return Table{}, tooManyCells()
	}
	return table, nil
}

// nameColumns gives a name of its own to each column that holds anything.
func nameColumns(header []Cell, rows [][]Cell) []Column {
	names, given := make([]string, len(header)), map[string]bool{}
	for i, cell := range header {
		names[i] = strings.Trim(strings.TrimSpace(cell.Text), byteOrderMark)
		given[names[i]] = true
	}
	for _, cells := range rows {
		names = append(names, make([]string, max(0, len(cells)-len(names)))...)
		for i, cell := range cells {
			if names[i] == "" && !blank(cell) {
				for names[i] = fmt.Sprint("column_", i+1); given[names[i]]; {
					names[i] += "_"
				}
			}
		}
	}
	columns, uses := []Column{}, map[string]int{}
	for i, name := range names {
		if name == "" {
			continue
		}
		unique := name
		for uses[name]++; uses[name] > 1; uses[name]++ {
			if unique = fmt.Sprint(name, "_", uses[name]); !given[unique] {
				break
			}
		}
		given[unique] = true
		columns = append(columns, Column{unique, i})
	}
	return columns
}

// findHeader returns the index of the first row that is as wide as the table,
// unless the rows about it say otherwise.
func findHeader(rows []row) (int, error) {
	width, several := usualWidth(rows)
	at := max(0, slices.IndexFunc(rows, func(r row) bool { return len(r.cells) >= width && r.filled() >= min(2, width) && !r.isCaption() }))
	if at > 0 {
		above := rows[at-1]
		touches := above.last == rows[at].line-1
		mayHead := above.filled() > 1 && !above.isCaption() && !above.hasFigures()
		switch {
		case mayHead && rows[at].hasFigures() && looksLikeData(rows[at:]): // the last columns have no names
			return at - 1, nil
		case at > titleRows, touches && (mayHead || several < at) && !opensFigures(rows[at:]):
			return 0, unclear(rows[0], rows[at])
		}
	}
	return checkHeader(rows, at, width)
}

// checkHeader makes sure of the likeliest header.
func checkHeader(rows []row, at, width int) (int, error) {
	// Notes above a table may be as wide as it is, and then only an empty line sets them off.
	for i := at + 1; i < min(len(rows), titleRows); i++ {
		if r := rows[i]; r.line > rows[i-1].last+1 && r.filled() >= rows[at].filled() && opensFigures(rows[i:]) && !r.repeats(rows[at]) {
			if width > 1 || i > 3 {
				return 0, unclear(rows[at], r)
			}
			return i, nil
		}
	}
	if looksLikeData(rows[at:]) {
		return 0, invalid("line %d, which begins with %.40q, looks like data and not like column names; pass {header: false} to get arrays, or {header: N} with the names' line",
			rows[at].line, rows[at].first())
	}
	return at, nil
}

func unclear(a, b row) error {
	return invalid("the column names may be on line %d (%.40q) or on line %d (%.40q); pass the right one, as in {header: %d}", a.line, a.first(), b.line, b.first(), b.line)
}

// usualWidth returns the commonest width among the rows with several values, and the number of such rows.
func usualWidth(rows []row) (width, several int) {
	width, counts := 1, map[int]int{}
	for _, r := range rows {
		if n := len(r.cells); r.filled() > 1 && !r.isCaption() {
			several++
			if counts[n]++; counts[n] > counts[width] || counts[n] == counts[width] && n > width {
				width = n
			}
		}
	}
	return width, several
}

var (
	figure = regexp.MustCompile(`^[-+−(\p{Sc}\pZ]*\d[-+\d.,:/'’TZ%)\p{Sc}\pZ]*$`)
	year   = regexp.MustCompile(`^(19|20)\d\d$`)
	date   = regexp.MustCompile(`\d[-/]\d|\d\.\d\d?\.\d`)
)

func isFigure(c Cell) bool { return c.Kind == Number || figure.MatchString(c.Text) }

// opensFigures reports whether the first row is words, and the second has figures.
func opensFigures(rows []row) bool {
	return len(rows) > 1 && !rows[0].hasFigures() && rows[1].hasFigures()
}

// looksLikeData reports whether the first row has a figure of the sort that is
// below it. Years, and dates above amounts, may well name columns.
func looksLikeData(rows []row) bool {
	for i, cell := range rows[0].cells {
		if !isFigure(cell) || year.MatchString(cell.Text) {
			continue
		}
		if len(rows) == 1 {
			return true
		}
		if below := rows[1].cells; i < len(below) && isFigure(below[i]) && date.MatchString(cell.Text) == date.MatchString(below[i].Text) {
			return true
		}
	}
	return false
}

func (r row) hasFigures() bool { return slices.ContainsFunc(r.cells, isFigure) }

func (r row) repeats(other row) bool { return slices.Equal(r.cells, other.cells) }

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if !blank(cell) {
			n++
		}
	}
	return n
}

func (r row) first() string {
	return strings.TrimSpace(r.cells[slices.IndexFunc(r.cells, func(c Cell) bool { return !blank(c) })].Text)
}

// isCaption is true of a line such as "Period:, December" or "# exported, by hand".
func (r row) isCaption() bool {
	first, last := r.first(), strings.TrimSpace(r.cells[len(r.cells)-1].Text)
	return r.filled() == 2 && !strings.HasSuffix(last, ":") && (strings.HasSuffix(first, ":") || strings.HasPrefix(first, "# "))
}
