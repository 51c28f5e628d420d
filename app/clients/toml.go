package clients

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlFormat struct{}

func (tomlFormat) parse(text string) (map[string]any, error) {
	parsed := map[string]any{}
	err := toml.Unmarshal([]byte(text), &parsed)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := fault.Position()
		err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(fault.Error(), "toml: "))
	}
	return parsed, err
}

// statement is a table's header, or a key with its value.
type statement struct {
	path, table       []string // in full; table is the one that it stands in, or opens
	start, value, end int
	header            bool
	inline            bool // it stands between braces
	braces            bool // its value is between braces
}

func statements(text string) (all []statement) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var current []string
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			all = append(all, assignments(text, node, current, false)...)
			continue
		}
		var end int
		current, end = keyOf(node)
		all = append(all, statement{path: current, table: current, start: lineStart(text, end), end: end, header: true})
	}
	return all
}

func keyOf(node *unstable.Node) (keys []string, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		keys, end = append(keys, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return keys, end
}

// assignments returns a key with its value, and those inside that value.
func assignments(text string, node *unstable.Node, in []string, inline bool) []statement {
	keys, keyEnd := keyOf(node)
	s := statement{
		path: slices.Concat(in, keys), table: in, inline: inline, braces: node.Value().Kind == unstable.InlineTable,
		start: int(node.Raw.Offset), value: len(text) - len(strings.TrimLeft(text[keyEnd:], " \t=")), end: int(node.Raw.Offset + node.Raw.Length),
	}
	all := []statement{s}
	for inner := node.Value().Children(); s.braces && inner.Next(); {
		all = append(all, assignments(text, inner.Node(), s.path, true)...)
	}
	return all
}

func under(path, parent []string) bool {
	return len(path) >= len(parent) && slices.Equal(path[:len(parent)], parent)
}

// nextLine returns where the line after a place starts.
func nextLine(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

func (t tomlFormat) set(text string, path []string, value any) string {
	var braces, neighbour *statement
	for _, s := range statements(text) {
		switch {
		case slices.Equal(s.path, path) && !s.header:
			return text[:s.value] + tomlValue(value) + text[s.end:]
		case under(s.path, path):
			return t.set(t.remove(text, path), path, value)
		case s.braces && under(path, s.path):
			braces = &s
		case !s.inline && under(s.path, path[:2]) && under(path, s.table) && (neighbour == nil || len(s.table) >= len(neighbour.table)):
			neighbour = &s
		}
	}
	switch {
	case braces != nil:
		added, at := " "+assignment(path[len(braces.path):], value), braces.value+1
		if !strings.HasPrefix(strings.TrimLeft(text[at:], space), "}") {
			added += ","
		}
		return text[:at] + added + text[at:]
	case neighbour != nil:
		return insertLines(text, nextLine(text, neighbour.end), indentAt(text, neighbour.start)+assignment(path[len(neighbour.table):], value))
	}
	lines := []string{"[" + strings.Join(path[:2], ".") + "]"}
	switch fields := nest(path[2:], value).(type) {
	case table:
		for _, f := range fields {
			lines = append(lines, assignment([]string{f.key}, f.value))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			lines = append(lines, assignment([]string{tomlValue(key)}, fields[key]))
		}
	}
	return appendTable(text, lines...)
}

func appendTable(text string, lines ...string) string {
	if text != "" {
		lines = slices.Insert(lines, 0, "")
	}
	return insertLines(text, len(text), lines...)
}

// insertLines leaves a file that has no last line end without one.
func insertLines(text string, at int, lines ...string) string {
	newline := newlineOf(text)
	if at > 0 && text[at-1] != '\n' {
		return text + newline + strings.Join(lines, newline)
	}
	return text[:at] + strings.Join(lines, newline) + newline + text[at:]
}

// assignment does not quote keys, since ours need none.
func assignment(keys []string, value any) string {
	return strings.Join(keys, ".") + " = " + tomlValue(value)
}

func tomlValue(value any) string {
	if fields, ok := value.(table); ok {
		var parts []string
		for _, f := range fields {
			parts = append(parts, assignment([]string{f.key}, f.value))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	var out strings.Builder
	_ = toml.NewEncoder(&out).SetTablesInline(true).Encode(map[string]any{"v": value}) // the result is parsed before it is written
	return strings.TrimSpace(strings.TrimPrefix(out.String(), "v = "))
}

func (tomlFormat) remove(text string, path []string) string {
	for {
		all := slices.DeleteFunc(statements(text), func(s statement) bool { return !under(s.path, path) || s.inline && under(s.table, path) })
		if len(all) == 0 {
			return text
		}
		text = all[len(all)-1].cut(text)
	}
}

func (s statement) cut(text string) string {
	if s.inline {
		before, after := strings.TrimRight(text[:s.start], " \t"), text[s.end:]
		if rest, found := strings.CutPrefix(strings.TrimLeft(after, " \t"), ","); found {
			return before + rest
		}
		return strings.TrimSuffix(before, ",") + after
	}
	end := nextLine(text, s.end)
	before := text[:lineStart(text, s.start)]
	if shorter := cutNewline(before); s.header && strings.HasSuffix(shorter, "\n") {
		before = shorter
	}
	if text[end-1] != '\n' {
		return cutNewline(before)
	}
	return before + text[end:]
}

func (t tomlFormat) restore(text, earlier string, path []string) string {
	var lines []string
	from := 0
	for _, s := range statements(earlier) {
		switch {
		case !under(s.path, path) || s.inline && under(s.table, path):
			continue
		case !under(s.table, path): // it had no header of its own
			parsed, _ := t.parse(earlier)
			return t.set(text, path, lookUp(parsed, path...))
		case s.header:
			if from = s.start; lines != nil {
				lines = append(lines, "")
			}
		}
		end := nextLine(earlier, s.end)
		lines, from = append(lines, cutNewline(earlier[from:end])), end
	}
	return appendTable(t.remove(text, path), lines...)
}
