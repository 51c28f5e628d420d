// Package plain turns outside text into text that can only be read: it cannot
// drive a terminal, reorder what is around it, or hide a part of itself.
package plain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line makes every control, direction and invisible character in s visible,
// line breaks included.
func Line(s string) string { return escape(s, false) }

// Text is Line for a text whose line breaks and tabs are kept.
func Text(s string) string { return escape(s, true) }

// Clip shortens s to at most limit bytes, at a character's edge, and says how
// much is left out.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	kept := Prefix(s, limit)
	return fmt.Sprintf("%s… (%d more bytes)", kept, len(s)-len(kept))
}

// Prefix returns at most the first limit bytes of s, ending at a character's edge.
func Prefix(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// maxMarks is how many combining marks may pile on one letter before they are
// spelt out, since a tall pile covers the lines around it.
const maxMarks = 3

func escape(s string, keepLines bool) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	marks := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if marks++; r < utf8.RuneSelf || !unicode.IsMark(r) {
			marks = 0
		}
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[i])
		case keepLines && (r == '\n' || r == '\t'), Visible(r) && marks <= maxMarks:
			out.WriteString(s[i : i+size])
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case r > 0xffff:
			fmt.Fprintf(&out, `\u{%x}`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		i += size
	}
	return out.String()
}

// Visible reports whether r is drawn as itself, and does nothing else.
func Visible(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= ' ' && r != 0x7f
	}
	const brailleBlank = '\u2800'
	return unicode.IsGraphic(r) && r != brailleBlank &&
		!unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
