package gate

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// How many idle connections a pool keeps, and for how long.
const (
	maxIdle     = 64
	idleTimeout = 90 * time.Second
)

var errHeadersExceeded = errors.New("the reply's headers exceeded the limit")

// direct sends GETs and HEADs over plain HTTP/1.1 on the caller's goroutine. A
// Transport passes each through two more goroutines, which costs more than the
// round trip itself when the server is near.
type direct struct {
	mu   sync.Mutex
	idle []*directConn // the oldest first
}

type directConn struct {
	*sessionConn
	// target includes Internal, so a connection is reused only by a request that could have opened it.
	target    Target
	in        io.LimitedReader
	reader    *bufio.Reader
	writer    *bufio.Writer
	idleSince time.Time
}

func goesDirect(request *http.Request, w *way) bool {
	return canPeek && w.proxy == nil && !w.target.TLS && (request.Method == http.MethodGet || request.Method == http.MethodHead)
}

// sendDirect is for reads alone: if a connection proves stale, it sends again on a new one.
func (p *pools) sendDirect(ctx context.Context, request *http.Request, w *way, sent *delivery) (*http.Response, error) {
	if c := p.direct.take(w.target); c != nil {
		sent.conn = c
		response, err := p.direct.roundTrip(ctx, c, request)
		if err == nil || c.in.N < MaxHeaderSize || ctx.Err() != nil {
			return response, err
		}
	}
	conn, err := p.connect(ctx, w)
	if err != nil {
		return nil, err
	}
	c := &directConn{sessionConn: conn, target: w.target, in: io.LimitedReader{R: conn}, writer: bufio.NewWriter(conn)}
	c.reader, sent.conn = bufio.NewReader(&c.in), c
	return p.direct.roundTrip(ctx, c, request)
}

func (d *direct) roundTrip(ctx context.Context, c *directConn, request *http.Request) (*http.Response, error) {
	// The connection is closed on another goroutine, too late for a request that is cancelled already.
	if err := ctx.Err(); err != nil {
		c.Close()
		return nil, err
	}
	detach := context.AfterFunc(ctx, func() { c.Close() })
	response, err := c.exchange(request)
	if err != nil {
		detach()
		c.Close()
		return nil, err
	}
	response.Body = &directBody{
		source: response.Body, pool: d, conn: c, detach: detach,
		ended: response.Body == http.NoBody, keepAlive: !response.Close && response.StatusCode >= http.StatusOK,
	}
	return response, nil
}

// exchange returns the reply that follows any interim ones, which count toward its headers' size.
func (c *directConn) exchange(request *http.Request) (*http.Response, error) {
	c.in.N = MaxHeaderSize
	if err := request.Write(c.writer); err != nil {
		return nil, err
	}
	if err := c.writer.Flush(); err != nil {
		return nil, err
	}
	for {
		response, err := http.ReadResponse(c.reader, request)
		switch {
		case err != nil && c.in.N <= 0:
			return nil, errHeadersExceeded
		case err != nil:
			return nil, err
		case response.StatusCode/100 != 1 || response.StatusCode == http.StatusSwitchingProtocols:
			c.in.N = math.MaxInt64
			return response, nil
		}
	}
}

// take returns an idle connection, or nil. Bytes that came while it was idle
// would pass for the next reply, so such a connection is closed.
func (d *direct) take(target Target) *directConn {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := len(d.idle) - 1; i >= 0; i-- {
		c := d.idle[i]
		if c.target != target {
			continue
		}
		d.idle = slices.Delete(d.idle, i, i+1)
		if time.Since(c.idleSince) < idleTimeout && isQuiet(c.Conn) {
			return c
		}
		c.Close()
	}
	return nil
}

func (d *direct) put(c *directConn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	c.idleSince = time.Now()
	for len(d.idle) == maxIdle || len(d.idle) > 0 && c.idleSince.Sub(d.idle[0].idleSince) > idleTimeout {
		d.idle[0].Close()
		d.idle = slices.Delete(d.idle, 0, 1)
	}
	d.idle = append(d.idle, c)
}

// directBody frees its connection when it is closed.
type directBody struct {
	source io.Reader // never closed, which would read it to its end
	pool   *direct
	conn   *directConn
	// detach reports true once, unless the request was cancelled.
	detach                   func() bool
	ended, keepAlive, closed bool
}

func (b *directBody) Read(p []byte) (int, error) {
	if b.closed {
		return 0, net.ErrClosed
	}
	n, err := b.source.Read(p)
	b.ended = errors.Is(err, io.EOF)
	return n, err
}

func (b *directBody) Close() error {
	if b.closed {
		return nil
	}
	b.closed = true
	if b.detach() && b.ended && b.keepAlive && b.conn.reader.Buffered() == 0 {
		b.pool.put(b.conn)
		return nil
	}
	return b.conn.Close()
}
