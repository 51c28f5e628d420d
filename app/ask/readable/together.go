package readable

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/guard"
)

// Together lays out like requests as what they all have, and a table or list of
// what differs, with an entry for each. It fails if they are better read one by one.
func Together(requests []guard.ShownRequest) (same, differences string, ok bool) {
	if len(requests) < 2 {
		return "", "", false
	}
	first := requests[0]
	origin, path, _ := SplitURL(first.URL)
	rows := make([]row, len(requests))
	for i, r := range requests {
		other, otherPath, _ := SplitURL(r.URL)
		if r.Method != first.Method || other != origin || r.Service != first.Service || r.Page != first.Page || !rows[i].addRequest(r) {
			return "", "", false
		}
		if otherPath != path {
			path = "/…"
		}
	}
	columns, ok := columnsOf(rows)
	if !ok {
		return "", "", false
	}
	shared, differing := lift(columns)
	shared = slices.DeleteFunc(shared, func(line string) bool { return strings.HasPrefix(line, "(path): ") })
	lines, fits := table(differing, len(rows), tableWidth)
	switch {
	case len(differing) == 0:
		lines = []string{fmt.Sprintf("Nothing: it is the same request %d times.", len(rows))}
	case !fits:
		lines = list(differing, len(rows))
	}
	return strings.Join(slices.Insert(shared, 0, plain.Line(first.Method+" "+path)), "\n"), strings.Join(lines, "\n"), true
}

// addRequest puts what is not of the body in parentheses, as no key's column is named.
func (r *row) addRequest(request guard.ShownRequest) bool {
	if request.BodyBinary || len(request.Fields) > 0 || len(request.Body) > maxJSON || len(request.Headers) > maxColumns/2 || mailAction(request) != "" {
		return false
	}
	_, path, query := SplitURL(request.URL)
	*r = append(*r, cell{"(path)", plain.Line(path)})
	if query != "" {
		var pairs []string
		for pair := range strings.SplitSeq(query, "&") {
			pairs = append(pairs, strconv.Quote(unescape(pair)))
		}
		*r = append(*r, cell{"(query)", plain.Line(strings.Join(pairs, " "))})
	}
	for _, name := range slices.Sorted(maps.Keys(request.Headers)) {
		*r = append(*r, cell{plain.Line("(header " + name + ")"), plain.Line(strconv.Quote(request.Headers[name]))})
	}
	if request.Body == "" {
		return true
	}
	if body, isJSON := parseJSON(request.Body); isJSON {
		return r.add("", body)
	}
	fields := Form(request)
	for i, field := range fields {
		if i == maxColumns || slices.ContainsFunc(fields[:i], func(f guard.Field) bool { return f.Name == field.Name }) {
			return false
		}
		*r = append(*r, cell{plain.Line("(field " + strconv.Quote(field.Name) + ")"), plain.Line(strconv.Quote(field.Value))})
	}
	return len(fields) > 0
}

func list(columns []column, rows int) (lines []string) {
	for i := range rows {
		number := fmt.Sprintf("%3d  ", i+1)
		for _, c := range columns {
			lines, number = append(lines, number+c.name+": "+c.texts[i]), "     "
		}
	}
	return lines
}

// SplitURL takes apart a URL that is in the form in which it is sent.
func SplitURL(address string) (origin, path, query string) {
	address, query, _ = strings.Cut(address, "?")
	scheme, rest, _ := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	return scheme + "://" + host, "/" + path, query
}

// Pair decodes one name and value of a query.
func Pair(pair string) string { return plain.Line(unescape(pair)) }

func unescape(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		return decoded
	}
	return text
}

// Form returns the fields of a URL-encoded body, in order, or nil if it is not plainly one.
func Form(r guard.ShownRequest) (fields []guard.Field) {
	if mediaType, _ := contentType(r); mediaType != "application/x-www-form-urlencoded" || len(r.Body) > maxJSON {
		return nil
	}
	if _, isJSON := parseJSON(r.Body); isJSON {
		return nil
	}
	for pair := range strings.SplitSeq(r.Body, "&") {
		name, text, found := strings.Cut(pair, "=")
		if _, err := url.QueryUnescape(pair); err != nil || !found {
			return nil
		}
		fields = append(fields, guard.Field{Name: unescape(name), Value: unescape(text)})
	}
	return fields
}
