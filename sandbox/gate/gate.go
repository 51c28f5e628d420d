// Package gate is the only code that dials for a task. It sends a request that
// the guard has permitted, adds the service's credential, and hands back a
// reply that is bounded in size and time and holds no secret.
package gate

import (
	"cmp"
	"context"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// The gate's fixed limits.
const (
	// MaxRedirects is how many redirects one request may follow, as on the web.
	MaxRedirects = 20
	// MaxInFlight is how many bytes of bodies one task may hold at a time.
	MaxInFlight = 128 << 20
	// MaxHeaderSize bounds the headers of a request, and those of a reply.
	MaxHeaderSize = 256 << 10
)

// Keys holds the services' credentials.
type Keys interface {
	// Credential returns what to add to a request, and the origins that the
	// service had when it was connected. It fails with fault.NotConnected.
	Credential(ctx context.Context, service *policies.Service) (header http.Header, query url.Values, origins []string, err error)
	// Renew is told of credential headers that got a 401, and reports whether
	// Credential now gives others.
	Renew(ctx context.Context, service *policies.Service, rejected http.Header) bool
	// Recall makes Mask know the service's secrets, if that can be done.
	Recall(ctx context.Context, service *policies.Service)
	// Mask hides every known secret, in all its encodings. It returns its
	// argument if there is none.
	Mask([]byte) []byte
	// FindsInAnyCase reports whether text holds a secret, whatever the case of its letters.
	FindsInAnyCase(text string) bool
}

// Resolver looks up names; *net.Resolver is one.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Config sets up a Gate. Only Keys is required.
type Config struct {
	Keys Keys
	// Proxy returns the upstream proxy's URL. It is called for each request. If
	// it is nil or returns "", HTTPS_PROXY and HTTP_PROXY apply. NO_PROXY always does.
	Proxy     func() string
	UserAgent string

	Resolver Resolver
	// Dial opens a TCP connection to an address that has been checked, or to the proxy.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// RootCAs replaces the system's roots.
	RootCAs *x509.CertPool
	// SilenceTimeout is how long a server may take to connect, to answer, or to
	// send more of a body. The default is 30 seconds.
	SilenceTimeout time.Duration
	// TotalTimeout bounds one request and its reply, leaving out the time in
	// which Gatehouse holds them up. The default is 10 minutes.
	TotalTimeout time.Duration
}

// Gate holds what all tasks share. It is safe for concurrent use.
type Gate struct {
	config Config
	dialer *Dialer
	open   context.Context
	close  context.CancelCauseFunc
}

// New returns a Gate. It reads the proxy variables of the environment now.
func New(config Config) *Gate {
	config.UserAgent = cmp.Or(config.UserAgent, "Gatehouse")
	config.SilenceTimeout = cmp.Or(config.SilenceTimeout, 30*time.Second)
	config.TotalTimeout = cmp.Or(config.TotalTimeout, 10*time.Minute)
	if config.Resolver == nil {
		config.Resolver = net.DefaultResolver
	}
	if config.Dial == nil {
		config.Dial = new(net.Dialer).DialContext
	}
	g := &Gate{config: config, dialer: newDialer(config)}
	g.open, g.close = context.WithCancelCause(context.Background())
	return g
}

// Dialer returns the checked dialer, for a task's traffic that is not a Request.
func (g *Gate) Dialer() *Dialer { return g.dialer }

// Close closes every session.
func (g *Gate) Close() {
	g.close(fault.New(fault.Stopped, "Gatehouse is shutting down"))
}

// Request is what an agent asks to send.
type Request struct {
	// Service names the service whose credential goes with the request, if any.
	Service string
	// Method is GET if empty.
	Method string
	// URL may be a bare path if Service is set.
	URL    string
	Header [][2]string
	Body   []byte
	// Redirect is "follow" (the default), "manual" or "error", as on the web.
	Redirect string
	// Sink, if set, gets the body of a successful reply, which Reply then lacks.
	Sink Sink
	// Group, if set, lets it share a question with the requests that are sent with it.
	Group *guard.Group
}

// Reply is a whole reply, decompressed and with its secrets masked.
type Reply struct {
	Status     int
	URL        string
	Redirected bool
	Header     http.Header
	Body       []byte
	// Sunk is set if the body went to the request's Sink.
	Sunk bool
	// Release frees the reply's share of MaxInFlight. Call it once the body has
	// been passed on, without waiting for another request: that one may be
	// queued behind this. Further calls do nothing.
	Release func()
}
