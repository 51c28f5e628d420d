package readable

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/width"
)

const (
	tableWidth = 66 // what the dialog's box holds
	maxColumns = 40
	maxName    = 200
	absent     = "–" // no JSON value is written so
)

// A row is one thing's values, each under the path that leads to it.
type row []cell

type cell struct{ name, text string }

var simpleKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\pN_-]*$`) })

// add flattens a value into the row. It fails where a cell would hide a duplicate key.
func (r *row) add(path string, v *value) bool {
	if len(*r) == maxColumns || len(path) > maxName {
		return false
	}
	if len(v.items) == 0 {
		*r = append(*r, cell{cmp.Or(path, "(content)"), v.String()})
		return true
	}
	seen := map[string]bool{}
	for i, item := range v.items {
		step := "[" + strconv.Itoa(i) + "]"
		if v.kind == '{' {
			name := item.name()
			if seen[name] {
				return false
			}
			seen[name] = true
			if step = legible(item.key); simpleKey().MatchString(step[1 : len(step)-1]) {
				step = step[1 : len(step)-1]
			}
			if path != "" {
				step = "." + step
			}
		}
		if !r.add(path+step, item) {
			return false
		}
	}
	return true
}

// column is one name's text in every row.
type column struct {
	name  string
	texts []string
}

func (c column) isConstant() bool {
	return !slices.ContainsFunc(c.texts, func(text string) bool { return text != c.texts[0] })
}

// columnsOf fails unless the rows are alike: at least two thirds of the cells are filled.
func columnsOf(rows []row) (columns []column, ok bool) {
	filled := 0
	for i, r := range rows {
		for _, c := range r {
			at := slices.IndexFunc(columns, func(have column) bool { return have.name == c.name })
			if at < 0 {
				if at = len(columns); at == maxColumns {
					return nil, false
				}
				columns = append(columns, column{c.name, slices.Repeat([]string{absent}, len(rows))})
			}
			columns[at].texts[i] = c.text
			filled++
		}
	}
	return columns, 3*filled >= 2*len(columns)*len(rows)
}

// lift takes out the columns that are the same in every row, as lines.
func lift(columns []column) (same []string, differing []column) {
	for _, c := range columns {
		if c.isConstant() {
			same = append(same, c.name+": "+c.texts[0])
		} else {
			differing = append(differing, c)
		}
	}
	return same, differing
}

func arrayTable(v *value, room int) ([]string, bool) {
	if v.kind != '[' || len(v.items) < 2 {
		return nil, false
	}
	rows := make([]row, len(v.items))
	for i, item := range v.items {
		if item.kind != '{' || len(item.items) == 0 || !rows[i].add("", item) {
			return nil, false
		}
	}
	columns, ok := columnsOf(rows)
	if !ok {
		return nil, false
	}
	if lines, ok := table(columns, len(rows), room); ok {
		return lines, true
	}
	same, differing := lift(columns)
	for i := range same {
		same[i] = "in every row, " + same[i]
	}
	lines, ok := table(differing, len(rows), room)
	return append(same, lines...), ok && len(differing) > 0
}

// table draws numbered rows, unless they need more than room.
func table(columns []column, rows, room int) ([]string, bool) {
	numbers := column{name: "#"}
	for i := range rows {
		numbers.texts = append(numbers.texts, strconv.Itoa(i+1))
	}
	prefix := commonPath(columns)
	lines := make([]string, rows+2)
	for _, c := range slices.Concat([]column{numbers}, columns) {
		name := strings.TrimPrefix(c.name, prefix)
		widest := cells(name)
		for _, text := range c.texts {
			widest = max(widest, cells(text))
		}
		if room -= widest; room < 0 {
			return nil, false
		}
		room -= 2
		numeric := !slices.ContainsFunc(c.texts, func(text string) bool { return text != absent && !strings.ContainsAny(text[:1], "-0123456789") })
		for i, text := range slices.Concat([]string{name, strings.Repeat("-", widest)}, c.texts) {
			if gap := strings.Repeat(" ", widest-cells(text)); numeric {
				lines[i] += gap + text + "  "
			} else {
				lines[i] += text + gap + "  "
			}
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	if prefix != "" {
		lines = slices.Insert(lines, 0, fmt.Sprintf("under %s:", strings.TrimSuffix(prefix, ".")))
	}
	return lines, true
}

// commonPath returns the steps, with their last dot, that begin the name of every column.
func commonPath(columns []column) string {
	if len(columns) < 2 {
		return ""
	}
	prefix, _, _ := strings.Cut(columns[0].name, `"`)
	for _, c := range columns {
		for !strings.HasPrefix(c.name, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	if strings.HasPrefix(prefix, "(") {
		return ""
	}
	return prefix[:strings.LastIndexByte(prefix, '.')+1]
}

func cells(text string) (n int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
		n++
	}
	return n
}
