package clients

import (
	"fmt"
	"strings"
)

// format edits a file's text in place. Each method but parse is given text that parses.
type format interface {
	parse(text string) (map[string]any, error)
	// set gives the key at path a value, and makes the tables that lead to it.
	set(text string, path []string, value any) string
	remove(text string, path []string) string
	// restore makes the entry at path what it is in an earlier text.
	restore(text, earlier string, path []string) string
}

// table is a value whose keys are written in order.
type table []field

type field struct {
	key   string
	value any
}

// nest puts a value under a path of keys.
func nest(path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	return table{{path[0], nest(path[1:], value)}}
}

// lookUp returns the parsed value at path, or nil.
func lookUp(value any, path ...string) any {
	for _, key := range path {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

// same is reflect.DeepEqual, except that TOML's nan equals itself.
func same(a, b any) bool { return fmt.Sprintf("%#v", a) == fmt.Sprintf("%#v", b) }

func newlineOf(text string) string {
	if first, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// cutNewline takes one line end off a text's end.
func cutNewline(text string) string {
	if rest, found := strings.CutSuffix(text, "\n"); found {
		return strings.TrimSuffix(rest, "\r")
	}
	return text
}
