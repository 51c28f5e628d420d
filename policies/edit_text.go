package policies

import (
	"fmt"
	"strings"
	"unicode"

	"gatehouse/internal/textfile"
)

// decodeForEdit returns a file's text with its line ends as they are, and the
// way back to the file's own encoding and byte order mark.
func decodeForEdit(source []byte) (text string, encode func(string) []byte, err error) {
	text, save, err := textfile.Verbatim(source)
	if err != nil || textfile.LineEnd([]byte(text)) != "\r" {
		return text, save, err
	}
	// The parser cannot read lines that end in a lone CR.
	return strings.ReplaceAll(text, "\r", "\n"), func(edited string) []byte { return save(strings.ReplaceAll(edited, "\n", "\r")) }, nil
}

// spellString quotes text for TOML, with all that is invisible escaped.
func spellString(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			quoted.WriteRune(r)
		case r <= 0xFFFF:
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			fmt.Fprintf(&quoted, `\U%08X`, r)
		}
	}
	return `"` + quoted.String() + `"`
}

// spellKey writes a dotted key, quoting the parts that need it.
func spellKey(path []string) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	parts := make([]string, len(path))
	for i, part := range path {
		if parts[i] = part; part == "" || strings.Trim(part, bare) != "" {
			parts[i] = spellString(part)
		}
	}
	return strings.Join(parts, ".")
}
