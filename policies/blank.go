package policies

import (
	"strings"

	"gatehouse/internal/textfile"
)

// Blank reports whether a file has only white space and comments.
func Blank(source []byte) bool {
	if text, err := textfile.Decode(source); err == nil {
		source = text
	}
	for line := range strings.Lines(string(source)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}
