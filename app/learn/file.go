package learn

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gatehouse/internal/plain"
)

// file writes TOML. Outside text gets in only by quote and comment, and so stays text.
type file struct{ strings.Builder }

// item is an entry of a list, with its comment.
type item struct{ text, why string }

func itemsOf(why map[string]string) (items []item) {
	for _, text := range slices.Sorted(maps.Keys(why)) {
		items = append(items, item{text, why[text]})
	}
	return items
}

func quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case !plain.Visible(r) || r < ' ':
			fmt.Fprintf(&out, `\U%08X`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}

func inline(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (w *file) line(text, why string) {
	if why != "" {
		if text != "" {
			text += " "
		}
		text += "# " + plain.Line(strings.ToValidUTF8(why, "?"))
	}
	w.WriteString(text + "\n")
}

func (w *file) comment(text string) { w.line("", text) }

var bareKey = regexp.MustCompile(`^[\w-]+$`)

func (w *file) table(names ...string) {
	for i, name := range names {
		if !bareKey.MatchString(name) {
			names[i] = quote(name)
		}
	}
	w.line("\n["+strings.Join(names, ".")+"]", "")
}

func (w *file) key(name, value, why string) { w.line(name+" = "+value, why) }

func (w *file) unless(name, value string, isDefault bool) {
	if !isDefault {
		w.key(name, value, "")
	}
}

func (w *file) list(name string, items []item) {
	switch len(items) {
	case 0:
	case 1:
		w.key(name, inline([]string{items[0].text}), items[0].why)
	default:
		w.key(name, "[", "")
		for _, entry := range items {
			w.line("  "+quote(entry.text)+",", entry.why)
		}
		w.line("]", "")
	}
}
