package files

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"gatehouse/internal/textfile"
)

// charset is a way to save text.
type charset struct {
	name     string
	encoding encoding.Encoding
	newline  string // as saved; its length is that of a code unit
}

var (
	utf8Text = charset{"utf-8", unicode.UTF8, "\n"}
	utf16LE  = charset{"utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "\n\x00"}
	utf16BE  = charset{"utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "\x00\n"}
	cyrillic = charset{"windows-1251", charmap.Windows1251, "\n"}
	western  = charset{"windows-1252", charmap.Windows1252, "\n"}
)

// wideCharset recognises UTF-16 from a file's start.
func wideCharset(head []byte) (charset, bool) {
	order, wide := textfile.LooksWide(head)
	if order == unicode.BigEndian {
		return utf16BE, wide
	}
	return utf16LE, wide
}

// narrowCharset guesses at text that is not UTF-16.
func narrowCharset(text []byte) charset {
	var valid, invalid int
	for rest := text; len(rest) > 0 && utf8.FullRune(rest); {
		r, size := utf8.DecodeRune(rest)
		if rest = rest[size:]; size > 1 {
			valid++
		} else if r == utf8.RuneError {
			invalid++
		}
	}
	if valid >= invalid {
		return utf8Text
	}
	if textfile.LooksCyrillic(text) {
		return cyrillic
	}
	return western
}

// decode returns UTF-8 with no byte order mark.
func (c charset) decode(data []byte) []byte {
	text, _ := c.encoding.NewDecoder().Bytes(data) // these decoders replace what they cannot read
	return bytes.TrimPrefix(text, []byte("\ufeff"))
}

// asText decodes the start of a file, and reports whether it is text.
func asText(head []byte) ([]byte, bool) {
	set, wide := wideCharset(head)
	if !wide {
		set = narrowCharset(head)
	}
	text := set.decode(head)
	// Real tables do hold a stray control character, such as the separator in a bar code.
	controls := 0
	for _, b := range text {
		if b < ' ' && (b < '\t' || b > '\r') && b != 0x1b {
			controls++
		}
	}
	return text, bytes.IndexByte(text, 0) < 0 && controls <= 1+len(text)/20
}
