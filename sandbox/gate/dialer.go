package gate

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// proxiedLookupTimeout bounds a look-up where a proxy can do without it. On
// some networks, questions about outside names are simply never answered.
const proxiedLookupTimeout = 3 * time.Second

// Target is a host and port that the guard has permitted.
type Target struct {
	// Host is as policies.URL.Hostname spells it.
	Host string
	Port int
	// TLS chooses between HTTPS_PROXY and HTTP_PROXY. The dialer itself speaks no TLS to the host.
	TLS bool
	// Internal is the decision's: the host may be at a private or loopback address.
	Internal bool
}

func (t Target) address() string { return net.JoinHostPort(t.Host, strconv.Itoa(t.Port)) }

// Dialer opens connections to checked addresses. It is safe for concurrent use.
type Dialer struct {
	config  Config
	proxies *proxies
}

func newDialer(config Config) *Dialer {
	return &Dialer{config: config, proxies: newProxies(config.Proxy)}
}

// Dial looks the host up once, checks every address, and connects to one of
// them, or else tunnels through the upstream proxy. Call it only with a permit,
// since a look-up alone can carry data away. Its error is a *fault.Error.
func (d *Dialer) Dial(ctx context.Context, target Target) (net.Conn, error) {
	proxy, err := d.proxies.choose(d.proxies.setting(), target)
	if err != nil {
		return nil, err
	}
	return d.connect(ctx, &way{target: target, proxy: proxy})
}

// route is either checked addresses or a proxy.
type route struct {
	addrs []netip.Addr
	proxy *url.URL
}

func (d *Dialer) connect(ctx context.Context, w *way) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, d.config.SilenceTimeout)
	defer cancel()
	r := w.route
	if r == nil {
		r, err = d.plan(ctx, w.target, w.proxy)
	}
	switch {
	case err != nil:
	case r.proxy == nil:
		if conn, err = d.race(ctx, r.addrs, uint16(w.target.Port)); err != nil {
			err = fault.New(fault.Network, "could not connect to %s (%s); check the host and port, or try later", w.target.address(), cause(err))
		}
	case w.route != nil: // planned ahead, to hand plain HTTP to the proxy
		conn, err = d.dialProxy(ctx, r.proxy)
	default:
		conn, err = d.tunnel(ctx, r.proxy, w.target)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fault.New(fault.Network, "%s was silent for %v, which is the limit; try later", w.target.address(), d.config.SilenceTimeout)
	}
	return conn, err
}

// plan looks the host up and checks it. A host at an internal address is
// reached directly: a company's proxy is its way out, and would take 127.0.0.1
// to mean itself.
func (d *Dialer) plan(ctx context.Context, target Target, proxy *url.URL) (*route, error) {
	if proxy != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, min(proxiedLookupTimeout, d.config.SilenceTimeout/2))
		defer cancel()
	}
	addrs, err := d.resolve(ctx, target.Host)
	if err != nil || len(addrs) == 0 {
		// On many company networks only the proxy can resolve outside names.
		if proxy != nil && (target.Internal || !isLocalName(target.Host)) {
			return &route{proxy: proxy}, nil
		}
		return nil, fault.New(fault.Network, "no address was found for %s; check its spelling and the network", target.Host)
	}
	for _, addr := range addrs {
		// The address is not named, since it would map the network for the agent.
		switch class := policies.ClassifyAddress(addr); {
		case class == policies.Public:
		case class != policies.Internal:
			return nil, fault.New(fault.Denied, "%s is at a link-local or reserved address, which no policy opens", target.Host)
		case !target.Internal:
			return nil, fault.New(fault.Denied, "%s is at a private or loopback address; the person can open it by naming it in network.internal, unless a team's policy has such a list without it", target.Host)
		default:
			proxy = nil
		}
	}
	return &route{addrs: addrs, proxy: proxy}, nil
}

func (d *Dialer) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	// A credential may go to localhost without TLS, so no name server gets a say in where that is.
	if isLocalhost(host) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	return d.config.Resolver.LookupNetIP(ctx, "ip", host)
}

func isLocalhost(host string) bool {
	host = strings.TrimRight(host, ".")
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// isLocalName reports whether a name cannot be a public one, so that a proxy
// could resolve it only to something on its own network.
func isLocalName(host string) bool {
	host = strings.TrimRight(host, ".")
	dot := strings.LastIndexByte(host, '.')
	switch host[dot+1:] {
	case "internal", "local", "localdomain", "lan", "home", "corp", "intranet", "private", "arpa", "svc":
		return true
	}
	return dot < 0
}
