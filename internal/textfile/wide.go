package textfile

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// LooksWide recognises UTF-16 from the start of a file that may not be text at all: by its
// byte order mark, or by the zero halves of its ASCII characters, which all fall on one side.
func LooksWide(head []byte) (order unicode.Endianness, wide bool) {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	// It must begin with a character of an alphabet, from Latin to Arabic, or else
	// a program or a script that is padded with zeros would pass for Chinese.
	const highestPage = 0x06
	enough := func(side int) bool {
		return zeros[side] > len(head)/50 && zeros[side] > 20*zeros[1-side] && head[side] <= highestPage
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return unicode.BigEndian, true
	case enough(1):
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, enough(0)
}
