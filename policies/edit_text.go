package policies

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"

	"gatehouse/internal/textfile"
)

// decodeForEdit returns a file's text with its line ends as they are, and the
// way back to the file's own encoding and byte order mark.
func decodeForEdit(source []byte) (text string, encode func(string) ([]byte, error), err error) {
	clean, err := textfile.Decode(source)
	if err != nil {
		return "", nil, err
	}
	for _, candidate := range []encoding.Encoding{
		encoding.Nop,
		textunicode.UTF16(textunicode.LittleEndian, textunicode.IgnoreBOM),
		textunicode.UTF16(textunicode.BigEndian, textunicode.IgnoreBOM),
	} {
		whole, err := candidate.NewDecoder().String(string(source))
		text := strings.TrimPrefix(whole, "\uFEFF")
		end := textfile.LineEnd([]byte(text))
		if err != nil || strings.ReplaceAll(text, end, "\n") != string(clean) {
			continue
		}
		mark := whole[:len(whole)-len(text)]
		if end == "\r" { // which the parser cannot read
			text = string(clean)
		}
		return text, func(edited string) ([]byte, error) {
			if end == "\r" {
				edited = strings.ReplaceAll(edited, "\n", end)
			}
			return candidate.NewEncoder().Bytes([]byte(mark + edited))
		}, nil
	}
	return "", nil, errors.New("the file's encoding cannot be kept; save it as UTF-8")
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
