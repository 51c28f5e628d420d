// Package textfile reads text files as people's editors really save them.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf16"
	"unicode/utf8"
)

// The reasons for which Read refuses a file that exists.
var (
	ErrTooLarge   = errors.New("the file is too large")
	ErrNotRegular = errors.New("not a regular file")
)

// EncodingError reports where a file stops being text that Decode can read.
type EncodingError struct {
	Line, Column int
}

func (e *EncodingError) Error() string {
	return fmt.Sprintf("line %d is not UTF-8 or UTF-16 text; save the file as UTF-8", e.Line)
}

// Read returns a regular file's bytes as they are on disk, if there are at most limit of them.
func Read(path string, limit int64) ([]byte, error) {
	// Look before opening: to open a named pipe would wait for its writer.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w", path, ErrNotRegular)
	}
	tooLarge := fmt.Errorf("%s: %w: the limit is %d bytes; check that it is the right file, or shorten it", path, ErrTooLarge, limit)
	if info.Size() > limit {
		return nil, tooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, nil
}

// Decode turns UTF-8 or UTF-16 text into UTF-8 with LF line ends and no byte
// order mark. Any error is an *EncodingError.
func Decode(data []byte) ([]byte, error) {
	if order := utf16Order(data); order != nil {
		var ok bool
		if data, ok = fromUTF16(data, order); !ok {
			return nil, errorAfter(data)
		}
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 {
			return nil, errorAfter(data[:i])
		}
		i += size
	}
	return bytes.ReplaceAll(data, []byte(LineEnd(data)), []byte("\n")), nil
}

// LineEnd returns the line end in UTF-8 text that Decode turns into LF. A lone CR
// is one only where there is no LF: elsewhere an editor may show it as part of a
// comment, and what follows it must not come into force unseen.
func LineEnd(text []byte) string {
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0 {
		return "\r"
	}
	return "\r\n"
}

// utf16Order recognises UTF-16 by its byte order mark, or by a first character that is ASCII.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

// fromUTF16 returns the text up to the first fault, and whether that is all of it.
func fromUTF16(data []byte, order binary.ByteOrder) (text []byte, ok bool) {
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return text, false
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return text, false
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	return text, len(data) == 0
}

func errorAfter(good []byte) error {
	good = bytes.ReplaceAll(good, []byte(LineEnd(good)), []byte("\n"))
	return &EncodingError{
		Line:   bytes.Count(good, []byte("\n")) + 1,
		Column: utf8.RuneCount(good[bytes.LastIndexByte(good, '\n')+1:]) + 1,
	}
}
