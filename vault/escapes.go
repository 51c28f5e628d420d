package vault

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// escapeDepth is how many layers of escaping are seen through.
	escapeDepth = 2
	maxEntity   = 12
)

// reading is one thing that the data at some place may stand for.
type reading struct {
	text [utf8.UTFMax]byte
	size int
	end  int // where the data goes on
}

func byteReading(b byte, end int) reading { return reading{[utf8.UTFMax]byte{b}, 1, end} }

func runeReading(r rune, end int) reading {
	result := reading{end: end}
	result.size = utf8.EncodeRune(result.text[:], r)
	return result
}

// ambiguous marks the bytes that may stand for something other than themselves.
var ambiguous = [256]bool{'%': true, '\\': true, '&': true, '+': true, '\r': true, '\n': true}

// readings appends each way to read the data at a place: as it is, and as a
// URL's, JSON's or HTML's escape, whose first character may be escaped again.
func readings(found []reading, data []byte, at int) []reading {
	if at >= len(data) {
		return found
	}
	from := len(found)
	found = append(found, byteReading(data[at], at+1))
	for range escapeDepth {
		to := len(found)
		for _, first := range found[from:to] {
			found = unescape(found, data, first.text[0], first.end)
		}
		from = to
	}
	return found
}

// unescape appends the readings of an escape whose first character is read.
func unescape(found []reading, data []byte, first byte, at int) []reading {
	switch first {
	case '+':
		return append(found, byteReading(' ', at))
	case '%':
		if value, ok := digits(data, at, 2, 16); ok {
			return append(found, byteReading(byte(value), at+2))
		}
	case '&':
		if r, end, ok := entity(data, at); ok {
			return append(found, runeReading(r, end))
		}
	case '\\':
		return afterBackslash(found, data, at)
	}
	return found
}

func afterBackslash(found []reading, data []byte, at int) []reading {
	if at >= len(data) {
		return found
	}
	switch c := data[at]; c {
	case 'n':
		return append(found, byteReading('\n', at+1))
	case 'r':
		return append(found, byteReading('\r', at+1))
	case 'u':
		if r, end, ok := codePoint(data, at+1); ok {
			return append(found, runeReading(r, end))
		}
	case 'x':
		if value, ok := digits(data, at+1, 2, 16); ok {
			return append(found, byteReading(byte(value), at+3))
		}
	case '/', '"', '\'':
		return append(found, byteReading(c, at+1))
	case '\\':
		found = append(found, byteReading(c, at+1))
		// In JSON inside JSON, the escaped character is escaped once more.
		if at+1 < len(data) && (data[at+1] == '/' || data[at+1] == '"' || data[at+1] == '\\') {
			found = append(found, byteReading(data[at+1], at+2))
		}
	}
	return found
}

// codePoint reads what follows \u, with the second half of a surrogate pair.
func codePoint(data []byte, at int) (r rune, end int, ok bool) {
	r, ok = digits(data, at, 4, 16)
	if end = at + 4; !ok || !utf16.IsSurrogate(r) {
		return r, end, ok
	}
	for _, lead := range []string{`\u`, `\\u`} {
		if low, ok := digits(data, end+len(lead), 4, 16); ok && bytes.HasPrefix(data[end:], []byte(lead)) {
			return utf16.DecodeRune(r, low), end + len(lead) + 4, true
		}
	}
	return 0, 0, false
}

// entities are HTML's names for ASCII characters.
var entities = map[string]rune{
	"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\'', "sol": '/', "bsol": '\\', "plus": '+', "equals": '=',
	"lowbar": '_', "period": '.', "comma": ',', "colon": ':', "semi": ';', "excl": '!', "quest": '?', "num": '#',
	"dollar": '$', "percnt": '%', "ast": '*', "commat": '@', "lpar": '(', "rpar": ')', "lbrack": '[', "rbrack": ']',
	"lsqb": '[', "rsqb": ']', "lbrace": '{', "rbrace": '}', "lcub": '{', "rcub": '}', "vert": '|', "verbar": '|',
	"grave": '`', "Hat": '^',
}

// entity reads what follows an ampersand.
func entity(data []byte, at int) (r rune, end int, ok bool) {
	name, _, closed := bytes.Cut(data[at:min(len(data), at+maxEntity)], []byte(";"))
	switch {
	case !closed || len(name) < 2:
	case name[0] != '#':
		r, ok = entities[string(name)]
	case name[1] == 'x' || name[1] == 'X':
		r, ok = digits(name, 2, len(name)-2, 16)
	default:
		r, ok = digits(name, 1, len(name)-1, 10)
	}
	return r, at + len(name) + 1, ok
}

func digits(data []byte, at, count int, base rune) (value rune, ok bool) {
	if count == 0 || at+count > len(data) {
		return 0, false
	}
	for _, c := range data[at : at+count] {
		digit := base
		if lower := c | 0x20; c >= '0' && c <= '9' {
			digit = rune(c - '0')
		} else if lower >= 'a' && lower <= 'f' {
			digit = rune(lower-'a') + 10
		}
		if value = value*base + digit; digit >= base || value > utf8.MaxRune {
			return 0, false
		}
	}
	return value, true
}
