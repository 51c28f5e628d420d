package gate

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"strings"

	"gatehouse/sandbox/fault"
)

// decode undoes a reply's Content-Encoding. What it cannot undo it refuses,
// since the agent could undo it and find a secret that was not masked.
func decode(wire io.Reader, contentEncoding []string) (io.Reader, error) {
	if len(contentEncoding) == 0 {
		return wire, nil
	}
	encoding := strings.Join(contentEncoding, ", ")
	buffered := bufio.NewReader(wire)
	start, err := buffered.Peek(2)
	if len(start) == 0 && errors.Is(err, io.EOF) {
		return buffered, nil
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch strings.ToLower(encoding) {
	case "", "identity":
		return buffered, nil
	case "gzip", "x-gzip":
		return gzip.NewReader(buffered)
	case "deflate":
		// The standard asks for a zlib wrapper, which some servers leave out.
		if len(start) == 2 && start[0]&0x0f == 8 && (int(start[0])<<8|int(start[1]))%31 == 0 {
			return zlib.NewReader(buffered)
		}
		return flate.NewReader(buffered), nil
	}
	return nil, fault.New(fault.Network, "the reply has a Content-Encoding other than gzip or deflate, which Gatehouse did not ask for and cannot check; ask the server for another format")
}
