package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is JSON, which may have comments and trailing commas.
type jsonFormat struct{}

const (
	space = " \t\r\n"
	// maxOpen keeps the parser, which recurses, within its stack.
	maxOpen = 100_000
)

// parseTree adds the line end that hujson wants after a last comment.
func parseTree(text string) (hujson.Value, error) { return hujson.Parse([]byte(text + "\n")) }

func onlyComments(text string) bool { return hujson.Extra(text + "\n").IsValid() }

func tooDeep(text string) bool {
	open := 0
	for i := 0; i < len(text) && open <= maxOpen; i++ {
		switch text[i] {
		case '[', '{':
			open++
		case ']', '}':
			open = max(0, open-1)
		}
	}
	return open > maxOpen
}

func (jsonFormat) parse(text string) (map[string]any, error) {
	if onlyComments(text) {
		return map[string]any{}, nil
	}
	if tooDeep(text) {
		return nil, fmt.Errorf("it nests more than %d levels deep", maxOpen)
	}
	tree, err := parseTree(text)
	if err != nil {
		// The parser quotes what it could not read, which may be a key that lacks its quotes.
		fault, _, quotes := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), "invalid literal")
		if quotes {
			fault += "invalid value; text needs straight quotes, and each \\ in it doubled"
		}
		return nil, errors.New(fault)
	}
	if tree.Value.Kind() != '{' {
		line := strings.Count(text[:tree.StartOffset], "\n") + 1
		return nil, fmt.Errorf("line %d, column %d: expected {", line, tree.StartOffset-lineStart(text, tree.StartOffset)+1)
	}
	tree.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(tree.Pack()))
	decoder.UseNumber()
	var parsed map[string]any
	return parsed, decoder.Decode(&parsed)
}

// descend follows path as far as it exists, and returns the rest. Of two like keys the last counts, as in JavaScript.
func descend(text string, path []string) (found hujson.Value, rest []string) {
	found, _ = parseTree(text)
	for ; len(path) > 0; path = path[1:] {
		object, i := member(found, path[0])
		if i < 0 {
			break
		}
		found = object.Members[i].Value
	}
	return found, path
}

func member(parent hujson.Value, key string) (*hujson.Object, int) {
	object, ok := parent.Value.(*hujson.Object)
	if ok {
		for i, m := range slices.Backward(object.Members) {
			if m.Name.Value.(hujson.Literal).String() == key {
				return object, i
			}
		}
	}
	return object, -1
}

func (jsonFormat) set(text string, path []string, value any) string {
	if onlyComments(text) {
		newline := newlineOf(text)
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += newline
		}
		text += "{}" + newline
	}
	found, rest := descend(text, path)
	style := styleOf(text, found)
	if object, ok := found.Value.(*hujson.Object); ok && len(rest) > 0 {
		return style.add(text, found, object, field{rest[0], nest(rest[1:], value)})
	}
	return text[:found.StartOffset] + style.render(nest(rest, value), indentAt(text, found.StartOffset)) + text[found.EndOffset:]
}

// jsonStyle is how a file is laid out. One that is all on a line has the zero style.
type jsonStyle struct{ newline, step string }

func styleOf(text string, at hujson.Value) jsonStyle {
	root, _ := descend(text, nil)
	style := jsonStyle{newlineOf(text), "  "}
	members := root.Value.(*hujson.Object).Members
	if len(members) == 0 {
		return style
	}
	inner, isObject := at.Value.(*hujson.Object)
	oneLine := func(v hujson.Value) bool { return !strings.Contains(text[v.StartOffset:v.EndOffset], "\n") }
	if oneLine(root) || isObject && len(inner.Members) > 0 && oneLine(at) {
		return jsonStyle{}
	}
	if step := indentAt(text, members[0].Name.StartOffset); step != "" {
		style.step = step
	}
	return style
}

func indentAt(text string, at int) string {
	line := text[lineStart(text, at):at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (s jsonStyle) line(indent string) string {
	if s.newline == "" {
		return ""
	}
	return s.newline + indent
}

func (s jsonStyle) render(value any, indent string) string {
	var parts []string
	switch value := value.(type) {
	case table:
		for _, f := range value {
			parts = append(parts, s.member(f, indent+s.step))
		}
		return "{" + strings.Join(parts, ",") + s.line(indent) + "}"
	case []string:
		for _, item := range value {
			parts = append(parts, s.render(item, ""))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	encoded, _ := json.Marshal(value) // a string or a number
	return string(encoded)
}

func (s jsonStyle) member(f field, indent string) string {
	return s.line(indent) + s.render(f.key, "") + ": " + s.render(f.value, indent)
}

// add puts a member last, below any comment on the one before it.
func (s jsonStyle) add(text string, parent hujson.Value, object *hujson.Object, f field) string {
	closing, outer := parent.EndOffset-1, indentAt(text, parent.StartOffset)
	at := len(strings.TrimRight(text[:closing], space))
	lineEnd := strings.IndexByte(text[at:closing], '\n')
	if lineEnd >= 0 {
		at = len(cutNewline(text[:at+lineEnd+1]))
	}
	if len(object.Members) == 0 {
		added := s.member(f, outer+s.step)
		if lineEnd < 0 {
			added += s.line(outer)
		}
		return text[:at] + added + text[at:]
	}
	last := object.Members[len(object.Members)-1]
	added := s.member(f, indentAt(text, last.Name.StartOffset))
	if commaAfter(text, last.Value) >= 0 {
		return text[:at] + added + "," + text[at:]
	}
	return text[:last.Value.EndOffset] + "," + text[last.Value.EndOffset:at] + added + text[at:]
}

// commaAfter returns the place of the comma that follows a value, or -1.
func commaAfter(text string, value hujson.Value) int {
	if at := value.EndOffset + len(value.AfterExtra); text[at] == ',' {
		return at
	}
	return -1
}

func (j jsonFormat) remove(text string, path []string) string {
	parent, rest := descend(text, path[:len(path)-1])
	object, i := member(parent, path[len(path)-1])
	if len(rest) > 0 || i < 0 {
		return text
	}
	m := object.Members[i]
	before, after := text[:m.Name.StartOffset], text[m.Value.EndOffset:]
	if comma := commaAfter(text, m.Value); comma >= 0 {
		after = text[m.Value.EndOffset:comma] + text[comma+1:]
	} else if i > 0 {
		comma = commaAfter(text, object.Members[i-1].Value)
		before = before[:comma] + before[comma+1:]
	}
	// A line that is left empty goes too.
	if next := strings.TrimLeft(after, " \t\r"); strings.HasPrefix(next, "\n") {
		before = cutNewline(strings.TrimRight(before, " \t"))
	}
	if len(object.Members) == 1 && strings.TrimSpace(before[parent.StartOffset:]) == "{" && strings.HasPrefix(strings.TrimLeft(after, space), "}") {
		before, after = strings.TrimRight(before, space), strings.TrimLeft(after, space)
	}
	return j.remove(before+after, path) // the key may be there twice
}

func (jsonFormat) restore(text, earlier string, path []string) string {
	now, _ := descend(text, path)
	then, _ := descend(earlier, path)
	return text[:now.StartOffset] + earlier[then.StartOffset:then.EndOffset] + text[now.EndOffset:]
}
