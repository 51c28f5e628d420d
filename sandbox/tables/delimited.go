package tables

import (
	"regexp"
	"strings"
)

var (
	sepLine = regexp.MustCompile(`^(?i)"?sep=([[:punct:]\t ])"?[,;\t]*(\r\n|\r|\n)`)
	markup  = regexp.MustCompile(`^(?i)\s*(<(\?xml|!doctype|html|table)|%PDF-|\[\s*\{\s*"|\{\s*"[^"]*"\s*:)`)
)

func readDelimited(data []byte, options Options) ([]row, error) {
	if d := options.Delimiter; len(d) > 1 || strings.ContainsAny(d, "\"\r\n") {
		return nil, invalid(`a delimiter is one ASCII character, such as ",", ";" or "\t"`)
	}
	text, err := Decode(data, options.Encoding)
	if err != nil {
		return nil, err
	}
	s := scanner{text: strings.TrimRight(text, "\x00\x1a"), line: 1}
	start := text[:min(len(text), 200)]
	if found := sepLine.FindStringSubmatch(start); found != nil {
		s.at, s.line, s.delimiter = len(found[0]), 2, found[1][0]
	}
	s.skipTo(options.Header)
	switch {
	case options.Delimiter != "":
		s.delimiter = options.Delimiter[0]
	case markup.MatchString(start):
		return nil, invalid("it is HTML, XML, JSON or PDF, and not CSV, TSV or XLSX; read it as text, or ask for it as CSV")
	case s.delimiter == 0:
		if s.delimiter, err = findDelimiter(s, options.Header); err != nil {
			return nil, err
		}
	}
	return s.rows(maxCells)
}

// scanner splits text into cells, which share its memory. Unlike encoding/csv, it takes
// CR as a line's end, and allows a stray quote without letting one swallow the lines after it.
type scanner struct {
	text      string
	at, line  int
	delimiter byte
}

// skipTo passes over the lines above a header, whatever they hold.
func (s *scanner) skipTo(line int) {
	for s.line < line && s.at < len(s.text) {
		if s.endLine(); s.line < line && s.at < len(s.text) && !isLineEnd(s.text[s.at]) {
			s.at++
		}
	}
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// endLine passes over the end of a line, if it is at one.
func (s *scanner) endLine() {
	if strings.HasPrefix(s.text[s.at:], "\r\n") {
		s.at++
	}
	if s.at < len(s.text) && isLineEnd(s.text[s.at]) {
		s.at++
		s.line++
	}
}

// rows reads at most so many rows. With an error, it returns those before it.
func (s *scanner) rows(most int) (rows []row, err error) {
	rows = make([]row, 0, min(most, strings.Count(s.text, "\n")+1, len(s.text)/16))
	var cells, store []Cell // rows are cut from a store, to spare an allocation for each
	for total := 0; s.at < len(s.text) && len(rows) < most; s.endLine() {
		line := s.line
		if cells, err = s.row(cells[:0]); err != nil {
			return rows, err
		}
		filled := trimEnd(cells)
		if len(filled) == 0 {
			continue
		}
		if total += len(filled); total >= maxCells {
			return rows, tooManyCells()
		}
		if len(store) < len(filled) {
			store = make([]Cell, max(len(filled), min(total, 4096)))
		}
		n := copy(store, filled)
		rows, store = append(rows, row{line, s.line, store[:n:n]}), store[n:]
	}
	return rows, nil
}

func (s *scanner) row(cells []Cell) ([]Cell, error) {
	for ; len(cells) < maxColumns; s.at++ {
		text, err := s.cell()
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(text, "'") && startsFormula(text) {
			text = text[1:] // the mark that keeps it text
		}
		cells = append(cells, Cell{Text: text})
		if s.at == len(s.text) || s.text[s.at] != s.delimiter {
			return cells, nil
		}
	}
	return nil, invalid("line %d has more than %d cells; check the delimiter, or read the file as text", s.line, maxColumns)
}

func (s *scanner) endsCell(at int) bool {
	return at == len(s.text) || s.text[at] == s.delimiter || isLineEnd(s.text[at])
}

func (s *scanner) pastSpaces(at int) int {
	for !s.endsCell(at) && s.text[at] == ' ' {
		at++
	}
	return at
}

func (s *scanner) cell() (string, error) {
	if open := s.pastSpaces(s.at); open < len(s.text) && s.text[open] == '"' {
		inner, closed := quoted(s.text[open+1:])
		if end := s.pastSpaces(min(open+len(inner)+2, len(s.text))); closed && s.endsCell(end) {
			s.at, s.line = end, s.line+lineEnds(inner)
			return strings.ReplaceAll(inner, `""`, `"`), nil
		}
		// What is left is a cell such as `"Best" tea`, or a fault.
		if !closed || strings.ContainsAny(inner, "\r\n") || strings.IndexByte(inner, s.delimiter) >= 0 {
			return "", invalid(`line %d: the quote before %.30q is not closed at the end of a cell; if the file is cut short, get it again, `+
				`or else read it as text and mend it, with "" for a quote within a cell`, s.line, inner)
		}
	}
	start, end := s.at, s.at
	for !s.endsCell(end) {
		end++
	}
	s.at = end
	return s.text[start:end], nil
}

// quoted returns the text up to the first quote that is not doubled.
func quoted(text string) (inner string, closed bool) {
	for at := 0; ; at += 2 {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return text, false
		}
		if at += next; !strings.HasPrefix(text[at:], `""`) {
			return text[:at], true
		}
	}
}

// split is how the first rows come apart at one delimiter.
type split struct {
	delimiter byte
	parted    int // rows of several cells
	alike     int // the most rows that have the same number of them
	rows      []row
}

func trySplit(s scanner, delimiter byte) split {
	s.delimiter = delimiter
	rows, _ := s.rows(sampleRows) // a fault counts against it, and is reported if it is chosen anyway
	result, widths := split{delimiter: delimiter, rows: rows}, map[int]int{}
	for _, r := range rows {
		if width := len(r.cells); width > 1 {
			widths[width]++
			result.parted, result.alike = result.parted+1, max(result.alike, widths[width])
		}
	}
	return result
}

func (a split) score() int { return a.parted + a.alike }

// hardComma is one that is neither in a number nor in a sentence.
var hardComma = regexp.MustCompile(`[^\d],[^ ]|,[^\d ]`)

func findDelimiter(s scanner, header int) (byte, error) {
	comma, other := trySplit(s, ','), trySplit(s, '\t')
	if semicolon := trySplit(s, ';'); semicolon.score() > other.score() {
		other = semicolon
	}
	if comma.parted == 0 && other.parted == 0 {
		if bar := trySplit(s, '|'); bar.alike > max(1, len(bar.rows)/2) {
			return '|', nil
		}
		return ',', nil
	}
	soft := !hardComma.MatchString(s.text[s.at:min(len(s.text), s.at+16<<10)])
	switch {
	case other.score() > comma.score(), soft && other.alike > max(1, len(other.rows)/2):
		return other.delimiter, nil
	case other.score() == comma.score() && other.delimiter == '\t':
		return '\t', nil
	case other.score() == comma.score():
		return 0, invalid(`line %d can be split at commas or at semicolons; pass {delimiter: ","} or {delimiter: ";"}`, comma.rows[0].line)
	case soft && len(comma.rows[0].cells) == 1 && header > 0:
		return '\t', nil
	case soft && len(comma.rows[0].cells) == 1:
		return 0, invalid(`line %d may head one column with commas in its cells, or be a title; pass {delimiter: ";"} for one column, or {delimiter: ","}`, comma.rows[0].line)
	}
	return ',', nil
}
