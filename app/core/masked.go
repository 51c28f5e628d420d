package core

import "io"

// maskedWriter keeps secrets out of the process's log.
type maskedWriter struct {
	out  io.Writer
	mask func([]byte) []byte
}

func (w maskedWriter) Write(line []byte) (int, error) {
	_, err := w.out.Write(w.mask(line))
	return len(line), err
}
