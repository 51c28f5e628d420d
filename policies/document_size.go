package policies

import "bytes"

// checkBulk refuses an endless key or list before the parser sees it, since the
// parser builds a whole expression, however long, before it returns any of it.
func (d *document) checkBulk() {
	dots, part, parts := 0, 0, 0
	for i := 0; i < len(d.text) && len(d.faults) == 0; i++ {
		switch d.text[i] {
		case '"', '\'':
			i = endOfString(d.text, i)
		case '#':
			comment, _, _ := bytes.Cut(d.text[i:], []byte("\n"))
			i += len(comment) - 1
		case '\n', '=':
			dots = 0
		case ',':
			dots, parts = 0, parts+1
		case '.':
			if dots++; dots > maxNesting {
				d.fail(part, "keys are nested more than the limit of %d deep", maxNesting)
			}
			part, parts = i+1, parts+1
		}
		if parts > maxValues {
			d.tooMany(i)
		}
	}
}

func (d *document) tooMany(at int) {
	d.fail(at, "the file has more than the limit of %d values", maxValues)
}

// endOfString finds the last byte of the string that opens at start, closed or not.
func endOfString(text []byte, start int) int {
	mark := text[start]
	closer := []byte{mark, mark, mark}
	long := bytes.HasPrefix(text[start:], closer)
	if !long {
		closer = closer[:1]
	}
	for i := start + len(closer); i < len(text); i++ {
		switch {
		case text[i] == '\\' && mark == '"':
			i++
		case text[i] == '\n' && !long:
			return i - 1
		case text[i] == mark && bytes.HasPrefix(text[i:], closer):
			i += len(closer) - 1
			for long && i+1 < len(text) && text[i+1] == mark { // quotes just before the closing three are text
				i++
			}
			return i
		}
	}
	return len(text) - 1
}
