package boundary

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"strings"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/gate"
)

// serveWeb serves one tunnel or one plain request. What has no route, such as
// Chrome's calls home and its preconnects, is refused without a word to anyone.
func (b *Boundary) serveWeb(ctx context.Context, c *client) {
	request, url, err := c.readRequest()
	if err != nil {
		return
	}
	tunnel := request.Method == http.MethodConnect
	r, repeated := b.routes.take(request.Method, url)
	if tunnel {
		r = b.routes.find(url.Origin(), func(*route) bool { return true })
	}
	switch {
	case repeated: // a status would pass for the server's, and hide that the outcome is unknown
	case r == nil:
		c.forbid()
	case !tunnel:
		b.forward(ctx, c, request, r)
	case c.acceptTunnel() == nil:
		if hello, ok := c.readHello(url.Hostname()); ok {
			if server, err := b.dial(ctx, c, r); err == nil {
				relay(c, hello, server)
			}
		}
	}
}

// dial connects for a route, until ctx ends.
func (b *Boundary) dial(ctx context.Context, c *client, r *route) (*metered, error) {
	_ = c.SetReadDeadline(time.Time{})
	firstLasting := b.routes.firstLasting(r)
	conn, err := b.config.Dialer.Dial(ctx, gate.Target{
		Host: r.url.Hostname(), Port: r.url.Port(), TLS: isSecure(r.url), Internal: r.permit.Decision().Internal,
	})
	if err != nil {
		b.routes.connected(r, "", err)
		b.failed(r, err)
		return nil, err
	}
	b.routes.connected(r, conn.RemoteAddr().String(), nil)
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return &metered{conn: conn, ctx: ctx, boundary: b, route: r, firstLasting: firstLasting}, nil
}

// failed reports why the proxy gave up, of which Chrome learns only that the connection closed.
func (b *Boundary) failed(r *route, err error) {
	if !fault.Is(err, fault.Stopped) {
		b.report(Refusal{Method: r.method, URL: r.url.String(), Navigation: r.navigation, Quiet: !r.navigation && !fault.Is(err, fault.Limit)}, err)
	}
}

func isSecure(url *policies.URL) bool { return url.Scheme() == "https" || url.Scheme() == "wss" }

// relay copies both ways, beginning with what was read already, until either side ends.
func relay(c *client, read []byte, server *metered) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(c.Conn, server)
		_ = c.Close()
	}()
	_, _ = io.Copy(server, io.MultiReader(bytes.NewReader(read), c.reader))
	_ = server.conn.Close()
	<-done
}

// forward sends one plain request, and then ends the connection: so no second
// request can ride on the first one's leave, and Chrome never resends a write.
func (b *Boundary) forward(ctx context.Context, c *client, request *http.Request, r *route) {
	server, err := b.dial(ctx, c, r)
	if err != nil {
		return
	}
	for _, name := range []string{"Proxy-Connection", "Proxy-Authorization", "Connection", "Upgrade"} {
		request.Header.Del(name)
	}
	var head bytes.Buffer
	origin := r.url.Origin()
	fmt.Fprintf(&head, "%s %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n", r.method, strings.TrimPrefix(r.url.String(), origin), strings.TrimPrefix(origin, "http://"))
	_ = request.Header.Write(&head)
	head.WriteString("\r\n")
	go func() {
		_, err := io.Copy(server, io.MultiReader(&head, request.Body))
		// A server may reply without reading it all, so only a refusal ends the exchange early.
		if err == nil || !fault.From(err, fault.Network).Code.Refusal() {
			_, _ = io.Copy(io.Discard, c.reader) // until Chrome hangs up
		}
		_ = server.conn.Close()
	}()

	limit := &io.LimitedReader{R: server, N: gate.MaxHeaderSize}
	replies := bufio.NewReader(limit)
	reply, err := http.ReadResponse(replies, request) //nolint:bodyclose // Write closes it, and the connection ends here
	for err == nil && reply.StatusCode < http.StatusOK {
		reply, err = http.ReadResponse(replies, request) //nolint:bodyclose // Write closes it, and the connection ends here
	}
	if err == nil {
		limit.N, reply.Close = math.MaxInt64, true
		reply.Header.Del("Connection")
		reply.Header.Del("Proxy-Connection")
		_ = reply.Write(c.Conn)
	}
}

// metered is a connection to a server whose bytes count toward the task's limits.
type metered struct {
	conn     net.Conn
	ctx      context.Context
	boundary *Boundary
	route    *route

	firstLasting int
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.conn.Read(p)
	if n > 0 {
		if err := m.charge(func(ctx context.Context) error { return m.route.permit.Receive(ctx, n) }); err != nil {
			return 0, err
		}
	}
	return n, err
}

func (m *metered) Write(p []byte) (int, error) {
	if err := m.checkLasting(); err != nil {
		return 0, err
	}
	unpaid := m.boundary.routes.unpaid(m.route, int64(len(p)))
	if err := m.charge(func(ctx context.Context) error { return m.route.permit.Send(ctx, unpaid) }); err != nil {
		return 0, err
	}
	return m.conn.Write(p)
}

// checkLasting keeps the agent's script from sending through what a page opened earlier.
func (m *metered) checkLasting() error {
	b := m.boundary
	if !b.Evaluated() {
		return nil
	}
	for _, r := range b.routes.lastingIn(m.route, m.firstLasting) {
		if err := r.permit.OutlastsScript(m.ctx); err != nil {
			b.failed(r, err)
			return err
		}
	}
	return nil
}

func (m *metered) charge(count func(context.Context) error) error {
	if m.ctx.Err() != nil {
		return fault.Interrupted(m.ctx)
	}
	ctx, done := m.boundary.watchWaits(m.ctx)
	defer done()
	err := m.route.permit.Revoked()
	if err == nil {
		err = count(ctx)
	}
	if err != nil {
		m.boundary.failed(m.route, err)
	}
	return err
}
