package gate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// smallBody is how much of a reply of unknown length is read before it needs a
// share of the budget. Most replies end sooner, and never queue for more than their size.
const smallBody = 64 << 10

// receive reads a whole reply into memory.
func (x *exchange) receive(ctx context.Context, response *http.Response) (*Reply, error) {
	if response.StatusCode == http.StatusSwitchingProtocols {
		return nil, fault.New(fault.Network, "%s switched to another protocol, though it was not asked to; only HTTP can be read", x.URL.Origin())
	}
	limit := int64(x.permit.Rules().Policy.Limits.Response)
	length := response.ContentLength
	if x.Method == http.MethodHead || response.StatusCode == http.StatusNoContent || response.StatusCode == http.StatusNotModified {
		length = 0
	}
	if length > wireLimit(limit) || length > limit && len(response.Header["Content-Encoding"]) == 0 {
		return nil, tooLarge(limit)
	}
	var body []byte
	var held share
	if length != 0 {
		source, err := x.openReply(ctx, response, limit, tooLarge)
		if err != nil {
			return nil, err
		}
		if len(response.Header["Content-Encoding"]) > 0 {
			length = -1
		}
		if body, err = x.readAll(ctx, source, length, limit, &held); err == nil {
			body, err = x.masker.body(body, response.Header, x.sensitive)
		}
		if err != nil {
			held.release()
			return nil, err
		}
	}
	sum := sha256.Sum256(body)
	x.outcome.SHA256 = hex.EncodeToString(sum[:])
	return &Reply{
		Status: response.StatusCode, URL: x.masker.text(x.URL.String()), Redirected: x.redirects > 0,
		Header: x.replyHeader(response.Header, len(body)), Body: body, Release: held.release,
	}, nil
}

// openReply returns the decompressed body, capped, and counted toward the task's limits.
func (x *exchange) openReply(ctx context.Context, response *http.Response, limit int64, tooLarge func(int64) error) (io.Reader, error) {
	wrongType := x.checkType(response.Header)
	if wrongType != nil && response.ContentLength > 0 {
		return nil, wrongType
	}
	wire := &cappedReader{source: x.watchdog.watch(response.Body), limit: limit, left: wireLimit(limit), tooLarge: tooLarge}
	decoded, err := decode(wire, response.Header["Content-Encoding"])
	if err != nil {
		return nil, err
	}
	capped := cappedReader{source: decoded, limit: limit, left: limit, tooLarge: tooLarge}
	return &countedReader{ctx: ctx, exchange: x, refusal: wrongType, source: capped}, nil
}

// wireLimit caps compressed data, which can go on without giving a byte. It
// leaves room for data that compression has made longer.
func wireLimit(limit int64) int64 { return max(limit, limit+limit/8+4<<10) }

// checkType applies the service's `types`. Its verdict matters only if there is a body.
func (x *exchange) checkType(header http.Header) error {
	if rule, accepted := x.permit.Rules().Team.RefusesType(x.URL, header.Get("Content-Type")); rule != "" {
		return fault.New(fault.Denied, "the reply (status %d) has the type %.100q, which the team's rule %s does not list; ask for one of %q",
			x.outcome.Status, x.masker.text(header.Get("Content-Type")), rule, accepted)
	}
	if x.Service == "" {
		return nil
	}
	access := x.permit.Rules().Policy.Services[x.Service]
	if contentType := header.Get("Content-Type"); !access.AcceptsType(contentType) {
		return fault.New(fault.Denied, "the reply (status %d) has the type %.100q, which services.%s.types does not list; ask for one of %q",
			x.outcome.Status, x.masker.text(contentType), x.Service, access.Types)
	}
	return nil
}

// readAll reads source, whose length is -1 if unknown, and leaves its share of
// the budget in held. It takes the most that it may need in one step: replies
// that each took a little more as they grew could all end up waiting for each other.
func (x *exchange) readAll(ctx context.Context, source io.Reader, length, limit int64, held *share) (body []byte, err error) {
	most := length
	if length < 0 {
		if body, err = io.ReadAll(io.LimitReader(source, smallBody)); err != nil {
			return nil, err
		}
		if len(body) < smallBody {
			return body, x.reserve(ctx, held, int64(len(body)))
		}
		most = limit
	}
	if err := x.reserve(ctx, held, most); err != nil {
		return nil, err
	}
	// A declared length is believed only so far: limits.response may exceed the memory.
	room := min(max(length, 2*int64(len(body))), most, MaxInFlight)
	for {
		if len(body) == cap(body) || int64(cap(body)) < room {
			// One spare byte lets the last read see the end without growing again.
			body = append(make([]byte, 0, min(max(room, 2*int64(len(body))), most)+1), body...)
		}
		n, err := source.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		if errors.Is(err, io.EOF) {
			held.shrink(int64(len(body)))
			return body, nil
		}
		if err != nil {
			return nil, err
		}
		if int64(len(body)) > most {
			return nil, fault.New(fault.Network, "the reply is longer than its Content-Length; try later")
		}
	}
}

func (x *exchange) reserve(ctx context.Context, held *share, size int64) error {
	x.watchdog.pause()
	defer x.watchdog.resume()
	return x.budget.take(ctx, held, size)
}

// replyHeader makes the headers describe the body as the agent gets it.
func (x *exchange) replyHeader(header http.Header, size int) http.Header {
	dropHeaders(header, "Set-Cookie", "Set-Cookie2", "Content-Encoding")
	if lengths := header["Content-Length"]; len(lengths) > 0 && x.Method != http.MethodHead {
		header["Content-Length"] = append(lengths[:0], strconv.Itoa(size))
	}
	x.masker.header(header)
	return header
}

func tooLarge(limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit >= int64(policies.MiB) && limit%int64(policies.MiB) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return fault.AtLimit("limits.response", "the reply is larger than limits.response (%s); ask for less at a time, or ask the person to raise that limit", size)
}

// cappedReader fails once more than left bytes have come.
type cappedReader struct {
	source      io.Reader
	left, limit int64
	tooLarge    func(limit int64) error
}

func (r *cappedReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if r.left -= int64(n); r.left < 0 {
		return 0, r.tooLarge(r.limit)
	}
	return n, err
}

// countedReader reports what it reads to the guard.
type countedReader struct {
	ctx      context.Context
	exchange *exchange
	source   cappedReader
	// refusal, if set, is the result of the first byte.
	refusal error
}

func (r *countedReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if n == 0 {
		return 0, err
	}
	if r.refusal != nil {
		return 0, r.refusal
	}
	x := r.exchange
	x.outcome.Size += int64(n)
	x.watchdog.pause() // the guard may ask the person about a limit
	defer x.watchdog.resume()
	if refused := x.permit.Receive(r.ctx, n); refused != nil {
		return 0, refused
	}
	return n, err
}
