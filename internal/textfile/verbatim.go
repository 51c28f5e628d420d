package textfile

import (
	"bytes"
	"unicode/utf16"
)

// Verbatim is Decode for a file that will be written back. It leaves line ends as they
// are, and save gives a text the file's own encoding and byte order mark.
func Verbatim(data []byte) (text string, save func(string) []byte, err error) {
	if _, err := Decode(data); err != nil {
		return "", nil, err
	}
	order, mark := utf16Order(data), ""
	if order != nil {
		data, _ = fromUTF16(data, order)
	}
	data, marked := bytes.CutPrefix(data, []byte("\uFEFF"))
	if marked {
		mark = "\uFEFF"
	}
	return string(data), func(text string) []byte {
		if order == nil {
			return []byte(mark + text)
		}
		units := utf16.Encode([]rune(mark + text))
		encoded := make([]byte, 2*len(units))
		for i, unit := range units {
			order.PutUint16(encoded[2*i:], unit)
		}
		return encoded
	}, nil
}
