package policies

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// editSpan is a range of a text's bytes.
type editSpan struct{ start, end int }

// editPlace is where a table's header, or a key with its value, stands in a text.
type editPlace struct {
	editSpan
	path   []string // from the document's root
	under  int      // how much of path the enclosing header or inline table gives
	kind   unstable.Kind
	value  editSpan // of a string or a number
	last   editSpan // the last item of an array or inline table, if it has any
	inline bool     // inside an inline table
}

// writeInto returns text with the addition, spelt as its table already is.
func (a addition) writeInto(text string) string {
	path, value := a.table, "{}"
	if a.key != "" {
		path, value = append(slices.Clone(a.table), a.key), "["+spellString(a.item)+"]"
	}
	for _, place := range findEditPlaces(text) {
		if place.kind == unstable.Array && slices.Equal(place.path, path) {
			return place.withItem(text, spellString(a.item))
		}
	}
	return withNewKey(text, a.table, path, value)
}

// withNewKey adds the key at path, which is one of table's or else the table itself.
func withNewKey(text string, table, path []string, value string) string {
	var inlineTable, neighbour *editPlace
	for _, place := range findEditPlaces(text) {
		switch {
		case place.kind == unstable.InlineTable && keyStartsWith(path, place.path):
			inlineTable = &place
		case !place.inline && place.under <= len(table) && keyStartsWith(place.path, table):
			neighbour = &place
		}
	}
	switch {
	case inlineTable != nil:
		return inlineTable.withItem(text, spellKey(path[len(inlineTable.path):])+" = "+value)
	case neighbour != nil:
		return withLineAfter(text, neighbour.editSpan, spellKey(path[neighbour.under:])+" = "+value)
	}
	text = withLineAtEnd(withLineAtEnd(text, ""), "["+spellKey(table)+"]")
	if len(path) > len(table) {
		text = withLineAtEnd(text, spellKey(path[len(table):])+" = "+value)
	}
	return text
}

func keyStartsWith(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// findEditPlaces lists the headers and keys of valid TOML, in order.
func findEditPlaces(text string) (places []editPlace) {
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			places = appendEditPlaces(places, node, table, false)
			continue
		}
		table = keyOfNode(nil, node)
		places = append(places, editPlace{editSpan: spanOfNode(node.Child()), path: table, under: len(table), kind: node.Kind})
	}
	return places
}

// appendEditPlaces adds a key's place, and then those of the keys in its value.
func appendEditPlaces(places []editPlace, pair *unstable.Node, table []string, inline bool) []editPlace {
	at, path, value := len(places), keyOfNode(table, pair), pair.Value()
	places = append(places, editPlace{editSpan: spanOfNode(pair), path: path, under: len(table), kind: value.Kind, inline: inline})
	places[at].value = spanOfNode(value)
	for items := value.Children(); items.Next(); {
		places[at].last = spanOfNode(items.Node())
		if value.Kind == unstable.InlineTable {
			places = appendEditPlaces(places, items.Node(), path, true)
		}
	}
	return places
}

func keyOfNode(table []string, node *unstable.Node) []string {
	path := slices.Clone(table)
	for parts := node.Key(); parts.Next(); {
		path = append(path, string(parts.Node().Data))
	}
	return path
}

func spanOfNode(node *unstable.Node) editSpan {
	return editSpan{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

// withItem adds an item to the array or inline table at p: on a line of its own
// if the closing bracket has one, else beside the last.
func (p editPlace) withItem(text, item string) string {
	closing, empty := p.end-1, p.last == editSpan{}
	lineStart, indent := lineAround(text, closing)
	switch ownLine := lineStart+len(indent) == closing; {
	case !ownLine && empty:
		return text[:closing] + item + text[closing:]
	case !ownLine:
		return text[:p.last.end] + ", " + item + text[p.last.end:]
	}
	indent += "  "
	if start, itsIndent := lineAround(text, p.last.start); !empty && start > p.start {
		indent = itsIndent
	}
	rest := indent + item + "," + lineEndOf(text) + text[lineStart:]
	if empty || commaComesFirst(text[p.last.end:closing]) {
		return text[:lineStart] + rest
	}
	return text[:p.last.end] + "," + text[p.last.end:lineStart] + rest
}

// commaComesFirst reports a comma in a gap of white space and comments.
func commaComesFirst(gap string) bool {
	for line := range strings.Lines(gap) {
		if strings.HasPrefix(strings.TrimSpace(line), ",") {
			return true
		}
	}
	return false
}

// lineAround returns where the line that holds offset starts, and its indentation.
func lineAround(text string, offset int) (start int, indent string) {
	start = strings.LastIndexByte(text[:offset], '\n') + 1
	line := text[start:]
	return start, line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// withLineAfter adds a line below span, indented like it.
func withLineAfter(text string, span editSpan, line string) string {
	_, indent := lineAround(text, span.start)
	length := strings.IndexByte(text[span.end:], '\n')
	if length < 0 {
		return withLineAtEnd(text, indent+line)
	}
	next := span.end + length + 1
	return text[:next] + indent + line + lineEndOf(text) + text[next:]
}

func withLineAtEnd(text, line string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += lineEndOf(text)
	}
	return text + line + lineEndOf(text)
}

func lineEndOf(text string) string {
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}
