// Package cell reads numbers and dates as people write them in tables. Where a
// text has two readings it returns an error that says how to choose: it never
// guesses.
package cell

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// MaxLength is the longest text, in bytes, that is read as a number or a date.
const MaxLength = 200

// tidy gives each kind of space, dash, apostrophe and digit one spelling, and
// drops invisible marks.
func tidy(text string) (string, error) {
	if len(text) > MaxLength {
		return "", fmt.Errorf("the text is longer than %d bytes; pass one cell at a time", MaxLength)
	}
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r > ' ' && r <= '~':
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		case r == '−', r >= '‐' && r <= '–':
			return '-'
		case r == '’', r == 'ʼ':
			return '\''
		case r >= '！' && r <= '～': // full-width ASCII
			return r - '！' + '!'
		}
		return r
	}, text))
	if text == "" {
		return "", errors.New("the cell is empty; skip empty cells first")
	}
	return text, nil
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func allDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}
