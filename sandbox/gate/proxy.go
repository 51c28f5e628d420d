package gate

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"gatehouse/sandbox/fault"
)

// proxies chooses the upstream proxy. Its errors name a proxy by host and port
// alone, since the URL may hold a password.
type proxies struct {
	setting     func() string
	environment *httpproxy.Config
	// unlessExempt gives nil for loopback hosts and those in NO_PROXY.
	unlessExempt func(*url.URL) (*url.URL, error)
}

func newProxies(setting func() string) *proxies {
	if setting == nil {
		setting = func() string { return "" }
	}
	environment := httpproxy.FromEnvironment()
	// httpproxy goes direct if it cannot parse the proxy's URL. That must be an
	// error instead, so the library is asked only about NO_PROXY.
	exemptions := httpproxy.Config{HTTPSProxy: "http://proxy.invalid", NoProxy: environment.NoProxy}
	return &proxies{setting: setting, environment: environment, unlessExempt: exemptions.ProxyFunc()}
}

// choose returns nil if the target is to be reached directly.
func (p *proxies) choose(setting string, target Target) (*url.URL, error) {
	raw := cmp.Or(setting, p.environment.HTTPProxy)
	if target.TLS {
		raw = cmp.Or(setting, p.environment.HTTPSProxy)
	}
	if raw == "" || isLocalhost(target.Host) {
		return nil, nil
	}
	if proxied, err := p.unlessExempt(&url.URL{Scheme: "https", Host: target.address()}); proxied == nil {
		return nil, err
	}
	return parseProxy(raw)
}

func parseProxy(raw string) (*url.URL, error) {
	if raw = strings.TrimSpace(raw); !strings.Contains(raw, "://") {
		raw = "http://" + raw
	}
	// A password with a bare /, ? or # in it would be read as the host, and then be shown.
	proxy, err := url.Parse(raw)
	if err != nil || proxy.Hostname() == "" || proxy.Scheme != "http" && proxy.Scheme != "https" ||
		proxy.User == nil && strings.Contains(raw, "@") || len(proxy.Path) > 1 || proxy.RawQuery != "" || proxy.Fragment != "" {
		return nil, fault.New(fault.Network, "the upstream proxy is not an http:// or https:// URL; ask the person to correct network.proxy in the settings, or HTTPS_PROXY and HTTP_PROXY")
	}
	if proxy.Port() == "" {
		port := "80"
		if proxy.Scheme == "https" {
			port = "443"
		}
		proxy.Host = net.JoinHostPort(proxy.Hostname(), port)
	}
	return proxy, nil
}

// dialProxy checks no address: the person chose the proxy, and it is usually at a private one.
func (d *Dialer) dialProxy(ctx context.Context, proxy *url.URL) (net.Conn, error) {
	conn, err := d.config.Dial(ctx, "tcp", proxy.Host)
	if err != nil {
		return nil, proxyFailure(proxy, err)
	}
	if proxy.Scheme == "http" {
		return conn, nil
	}
	secure := tls.Client(conn, &tls.Config{ServerName: proxy.Hostname(), RootCAs: d.config.RootCAs})
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, proxyFailure(proxy, err)
	}
	return secure, nil
}

// tunnel asks for the host by name, since proxies filter by name.
func (d *Dialer) tunnel(ctx context.Context, proxy *url.URL, target Target) (net.Conn, error) {
	conn, err := d.dialProxy(ctx, proxy)
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, func() { conn.Close() })
	status, err := d.askForTunnel(conn, proxy, target)
	if !keep() {
		err = ctx.Err()
	}
	switch {
	case err != nil:
		err = proxyFailure(proxy, err)
	case status/100 != 2:
		err = proxyRefusal(proxy, status)
	default:
		return conn, nil
	}
	conn.Close()
	return nil, err
}

func (d *Dialer) askForTunnel(conn net.Conn, proxy *url.URL, target Target) (status int, err error) {
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: target.address()}, Host: target.address(),
		Header: http.Header{"User-Agent": {d.config.UserAgent}},
	}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return 0, err
	}
	// The buffer swallows nothing of the tunnel: in HTTP and TLS the client speaks first.
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, MaxHeaderSize)), request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return 0, err
	}
	return response.StatusCode, nil
}

func proxyFailure(proxy *url.URL, err error) error {
	return fault.New(fault.Network, "could not use the upstream proxy %s (%s); ask the person to check it", proxy.Host, cause(err))
}

func proxyRefusal(proxy *url.URL, status int) error {
	if status == http.StatusProxyAuthRequired {
		return fault.New(fault.Network, "the upstream proxy %s wants a valid user name and password (status 407); ask the person to put them in its URL", proxy.Host)
	}
	return fault.New(fault.Network, "the upstream proxy %s refused the connection (status %d); check the host, or ask the person whether the proxy allows it", proxy.Host, status)
}
