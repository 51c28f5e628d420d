package gate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"slices"

	"gatehouse/sandbox/fault"
)

// Sink takes a body that is not to be held in memory, decompressed and with
// its secrets masked. Its limit stands in for limits.response.
type Sink interface {
	// Limit returns the largest body that it takes.
	Limit() int64
	// Grow is told how large the body is now known to be, before those bytes
	// are written. It fails past Limit, and may wait for the person.
	Grow(ctx context.Context, size int64) error
	io.Writer
}

// A streamed body is masked a window at a time. The window's tail, which is
// longer than the longest secret in its longest spelling, begins the next one.
const (
	window     = 2 << 20
	windowTail = 256 << 10
)

// isFile reports whether a reply's body is what was asked for, as opposed to
// an explanation, or nothing.
func (x *exchange) isFile(response *http.Response) bool {
	status := response.StatusCode
	return status/100 == 2 && status != http.StatusNoContent && status != http.StatusResetContent && x.Method != http.MethodHead
}

// stream passes a reply's body to the sink.
func (x *exchange) stream(ctx context.Context, response *http.Response) (*Reply, error) {
	declared := max(response.ContentLength, 0)
	if len(response.Header["Content-Encoding"]) > 0 {
		declared = 0
	}
	if err := x.grow(ctx, declared); err != nil {
		return nil, err
	}
	source, err := x.openReply(ctx, response, x.sink.Limit(), func(limit int64) error { return x.overflow(ctx, limit) })
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	out := maskingWriter{masker: x.masker, header: response.Header, sensitive: x.sensitive, to: io.MultiWriter(x.sink, hash)}
	piece := make([]byte, smallBody)
	for ended := false; !ended; {
		n, err := source.Read(piece)
		if ended = errors.Is(err, io.EOF); err != nil && !ended {
			return nil, err
		}
		if err := x.grow(ctx, x.outcome.Size); err != nil {
			return nil, err
		}
		if err := out.write(piece[:n], ended); err != nil {
			return nil, err
		}
	}
	x.outcome.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return &Reply{
		Status: response.StatusCode, URL: x.masker.text(x.URL.String()), Redirected: x.redirects > 0,
		Header: x.replyHeader(response.Header, out.written), Sunk: true, Release: func() {},
	}, nil
}

func (x *exchange) grow(ctx context.Context, size int64) error {
	x.watchdog.pause()
	defer x.watchdog.resume()
	return x.sink.Grow(ctx, size)
}

// overflow lets the sink word the refusal of a body that has passed its limit.
func (x *exchange) overflow(ctx context.Context, limit int64) error {
	if err := x.grow(ctx, limit+1); err != nil {
		return err
	}
	return fault.New(fault.Limit, "the limit on a download's size changed during the transfer; try again")
}

// maskingWriter masks a stream as if it had all of it at once.
type maskingWriter struct {
	masker    masker
	header    http.Header
	sensitive bool
	to        io.Writer

	held    []byte
	written int
}

func (w *maskingWriter) write(piece []byte, last bool) error {
	if w.held = append(w.held, piece...); len(w.held) < window && !last {
		return nil
	}
	masked, err := w.masker.body(w.held, w.header, w.sensitive)
	if err != nil {
		return err
	}
	taken := len(w.held)
	if !last {
		if masked, taken, err = w.divide(masked); err != nil {
			return err
		}
	}
	n, err := w.to.Write(masked)
	w.written += n
	w.held = slices.Delete(w.held, 0, taken)
	return err
}

// divide finds a place before the window's tail that is inside no secret, and
// returns it with the masked bytes before it.
func (w *maskingWriter) divide(masked []byte) (head []byte, at int, err error) {
	at = len(w.held) - windowTail
	if bytes.Equal(masked, w.held) {
		return masked[:at], at, nil
	}
	const tries = 100
	for step := range tries {
		at -= step * step
		head = w.masker.keys.Mask(w.held[:at])
		if rest, ok := bytes.CutPrefix(masked, head); ok && bytes.Equal(rest, w.masker.keys.Mask(w.held[at:])) {
			return head, at, nil
		}
	}
	return nil, 0, fault.New(fault.Denied, "the reply repeats a secret so densely that it cannot be masked on its way to a file; ask for something else")
}
