package tables

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"gatehouse/internal/textfile"
)

const byteOrderMark = "\ufeff"

// Decode returns a file's text, without a byte order mark. If label is "", it finds out the encoding.
func Decode(data []byte, label string) (string, error) {
	charset, err := charsetOf(data, label)
	if err != nil {
		return "", err
	}
	if charset != unicode.UTF8 || !utf8.Valid(data) {
		data, _ = charset.NewDecoder().Bytes(data) // these decoders replace what they cannot read
	}
	if label == "" && bytes.IndexByte(bytes.TrimRight(data, "\x00"), 0) >= 0 {
		return "", invalid(`it is not text; read it with {as: "bytes"}, or name its encoding, as in {encoding: "utf-16le"}`)
	}
	return strings.TrimPrefix(string(data), byteOrderMark), nil
}

func charsetOf(data []byte, label string) (encoding.Encoding, error) {
	wide := wideCharset(data[:min(len(data), 4096)])
	switch {
	case wide != nil && (label == "" || strings.EqualFold(label, "utf-16")):
		return wide, nil
	case label != "":
		charset, err := htmlindex.Get(label)
		if err != nil || charset == encoding.Replacement {
			return nil, invalid(`there is no encoding %.40q; encodings are like "utf-8" or "windows-1251"`, label)
		}
		return charset, nil
	case utf8.Valid(data):
		return unicode.UTF8, nil
	}
	if line := brokenUTF8(data); line > 0 {
		return nil, invalid(`it is UTF-8, but line %d is not; pass {encoding: "utf-8"} to have the broken characters replaced, or name another encoding`, line)
	}
	if textfile.LooksCyrillic(data) {
		return charmap.Windows1251, nil
	}
	return charmap.Windows1252, nil
}

// wideCharset recognises UTF-32 and UTF-16, and is nil for anything else.
func wideCharset(head []byte) encoding.Encoding {
	if bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")) {
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	}
	if order, wide := textfile.LooksWide(head); wide {
		return unicode.UTF16(order, unicode.UseBOM)
	}
	return nil
}

// brokenUTF8 returns the first bad line of text that is mostly UTF-8, and 0 for other text.
func brokenUTF8(data []byte) int {
	first, balance := -1, 0
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			if balance--; first < 0 {
				first = at
			}
		}
		at += size
	}
	if balance < 0 {
		return 0
	}
	return 1 + lineEnds(string(data[:first]))
}

func lineEnds(text string) int {
	return strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
}
