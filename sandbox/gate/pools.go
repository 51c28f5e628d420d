package gate

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"time"

	"gatehouse/sandbox/fault"
)

// pools holds one session's connections.
type pools struct {
	open    context.Context
	dialer  *Dialer
	tickets tls.ClientSessionCache
	direct  direct

	mu         sync.Mutex
	transports map[poolKey]*http.Transport
}

// poolKey holds all that a connection's checks rested on, beside the host and
// port by which net/http sorts connections. So a connection is reused only by a
// request that could have opened it.
type poolKey struct {
	internal bool
	proxy    string // the setting
	forward  bool   // plain HTTP, handed to the proxy
}

func newPools(open context.Context, dialer *Dialer) *pools {
	return &pools{open: open, dialer: dialer, tickets: tls.NewLRUClientSessionCache(0), transports: map[poolKey]*http.Transport{}}
}

// delivery is how far a request got.
type delivery struct {
	conn net.Conn
	// begun is set once a write may have left the machine.
	begun bool
}

func (d *delivery) address() string {
	if d.conn == nil {
		return ""
	}
	return d.conn.RemoteAddr().String()
}

// way tells a transport how to connect for one request.
type way struct {
	target Target
	proxy  *url.URL
	route  *route // nil until the name has been looked up
}

type wayKey struct{}

func (p *pools) roundTrip(ctx context.Context, request *http.Request, target Target, write bool, sent *delivery) (*http.Response, error) {
	key := poolKey{internal: target.Internal, proxy: p.dialer.proxies.setting()}
	proxy, err := p.dialer.proxies.choose(key.proxy, target)
	if err != nil {
		return nil, err
	}
	w := &way{target: target, proxy: proxy}
	if !write && goesDirect(request, w) {
		return p.sendDirect(ctx, request, w, sent)
	}
	// Most proxies tunnel only to port 443, so plain HTTP is handed to them whole.
	// One connection then serves many hosts, and each request needs its own check.
	if proxy != nil && !target.TLS {
		if w.route, err = p.dialer.plan(ctx, target, proxy); err != nil {
			return nil, err
		}
		key.forward = w.route.proxy != nil
	}
	ctx = httptrace.WithClientTrace(context.WithValue(ctx, wayKey{}, w), &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { sent.conn = info.Conn },
	})
	request = request.WithContext(ctx)

	var response *http.Response
	if write {
		response, err = p.sendOnce(request, key, w, sent)
	} else {
		response, err = p.transport(key, proxy).RoundTrip(request)
	}
	if err == nil && key.forward && response.StatusCode == http.StatusProxyAuthRequired {
		response.Body.Close()
		sent.begun = false
		return nil, proxyRefusal(proxy, response.StatusCode)
	}
	return response, err
}

// sendOnce sends a write on a connection of its own. A Transport would resend
// it whenever it guessed that to be safe: by its method, an Idempotency-Key, or
// an HTTP/2 error code. A ClientConn has no such loop. And a new connection
// cannot have gone stale, which would leave the outcome unknown for no reason.
func (p *pools) sendOnce(request *http.Request, key poolKey, w *way, sent *delivery) (*http.Response, error) {
	transport := p.newTransport(key, w.proxy)
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (conn net.Conn, err error) {
		sent.conn, err = dial(ctx, network, address)
		return sent.conn, err
	}
	conn, err := transport.NewClientConn(request.Context(), request.URL.Scheme, w.target.address())
	if err != nil {
		return nil, err
	}
	if err := request.Context().Err(); err != nil {
		conn.Close()
		return nil, err
	}
	sent.begun = true
	response, err := conn.RoundTrip(request)
	if err != nil {
		conn.Close()
		return nil, err
	}
	response.Body = soleBody{response.Body, conn}
	return response, nil
}

// soleBody is the body of a connection's only reply.
type soleBody struct {
	io.ReadCloser
	conn io.Closer
}

func (b soleBody) Close() error {
	defer b.conn.Close()
	return b.ReadCloser.Close()
}

func (p *pools) transport(key poolKey, proxy *url.URL) *http.Transport {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.transports[key] == nil {
		p.transports[key] = p.newTransport(key, proxy)
	}
	return p.transports[key]
}

func (p *pools) newTransport(key poolKey, proxy *url.URL) *http.Transport {
	transport := &http.Transport{
		DialContext:            p.dial,
		TLSClientConfig:        &tls.Config{RootCAs: p.dialer.config.RootCAs, ClientSessionCache: p.tickets},
		TLSHandshakeTimeout:    2 * p.dialer.config.SilenceTimeout, // for a dial that outlives its request's watchdog
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
		DisableCompression:     true,
		MaxResponseHeaderBytes: MaxHeaderSize,
		MaxIdleConns:           maxIdle,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        idleTimeout,
	}
	if key.forward {
		// The dialer has done TLS to the proxy, if that was needed.
		transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: proxy.Host, User: proxy.User})
	}
	return transport
}

// dial ignores the address that net/http asks for, in favour of the one that was decided on.
func (p *pools) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	w, ok := ctx.Value(wayKey{}).(*way)
	if !ok {
		return nil, fault.New(fault.Denied, "a connection was wanted for no permitted request")
	}
	conn, err := p.connect(ctx, w)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (p *pools) connect(ctx context.Context, w *way) (*sessionConn, error) {
	// net/http lets a dial outlive its request, but it must not outlive the task.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.open, cancel)()

	conn, err := p.dialer.connect(ctx, w)
	if err != nil {
		return nil, err
	}
	return &sessionConn{conn, context.AfterFunc(p.open, func() { conn.Close() })}, nil
}

// sessionConn is closed with its session, whether it is idle or not.
type sessionConn struct {
	net.Conn
	forget func() bool
}

func (c *sessionConn) Close() error {
	c.forget()
	return c.Conn.Close()
}
