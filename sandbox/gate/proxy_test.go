package gate

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"gatehouse/sandbox/fault"
)

const proxyURL = "http://ann:hunter2@10.9.9.9:3128"

func viaProxy(url string) func(*Config) {
	return func(c *Config) { c.Proxy = func() string { return url } }
}

// startProxy runs a proxy that tunnels only to origin, and answers plain HTTP itself.
func (w *world) startProxy(p protocol, origin *server) *server {
	proxy := w.start(p, func(rw http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:hunter2")):
			rw.WriteHeader(http.StatusProxyAuthRequired)
		case r.Host == "blocked.example.com:443":
			rw.WriteHeader(http.StatusForbidden)
		case r.Method != http.MethodConnect:
			fmt.Fprint(rw, "forwarded ", r.RequestURI)
		default:
			far, err := net.Dial("tcp", origin.address())
			if err != nil {
				return
			}
			defer far.Close()
			near, _, _ := http.NewResponseController(rw).Hijack()
			fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() {
				defer near.Close()
				_, _ = io.Copy(near, far)
			}()
			_, _ = io.Copy(far, near)
		}
	})
	w.route("10.9.9.9:3128", proxy.address())
	w.route("proxy.example.com:443", proxy.address())
	return proxy
}

func TestTLSIsTunnelledThroughTheProxy(t *testing.T) {
	for url, p := range map[string]protocol{proxyURL: plainHTTP, "https://ann:hunter2@proxy.example.com": http1} {
		w := newWorld(t, openPolicy, viaProxy(url))
		s := w.serve("shop.example.com", http2, nil)
		proxy := w.startProxy(p, s)
		w.ok(shop("GET", "/"))
		w.ok(shop("POST", "/"))
		proxy.wantCount(t, 2)
		want(t, "the tunnel", proxy.last().RequestURI, "shop.example.com:443")
		want(t, "the key at the proxy", proxy.last().Header.Get("X-Api-Key"), "")
		want(t, "the proxy's password at the server", s.last().Header.Get("Proxy-Authorization"), "")
		want(t, "the protocol", s.last().Proto, string(http2))
		want(t, "plain HTTP", string(w.ok(get("http://shop.example.com/a|b")).Body), "forwarded http://shop.example.com/a|b")
	}
}

func TestNamesAreCheckedDespiteAProxy(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		w := newWorld(t, openPolicy, viaProxy(proxyURL))
		proxy := w.startProxy(plainHTTP, w.start(http1, nil))
		w.ok(get(scheme + "://only-the-proxy-knows.example.com/"))

		w.name("private.example.com", "11.0.0.1", "10.0.0.5")
		w.name("link.example.com", "169.254.1.1")
		w.fails(get(scheme+"://private.example.com/"), fault.Denied, "network.internal")
		w.fails(get(scheme+"://link.example.com/"), fault.Denied, "link-local")
		w.fails(get(scheme+"://10.9.9.9:3128/"), fault.Denied, "network.internal")
		w.fails(get(scheme+"://wiki/"), fault.Network, "no address")
		w.fails(get(scheme+"://db.cloud.internal./"), fault.Network, "no address")
		proxy.wantCount(t, 1)
	}
}

type silentResolver struct{}

func (silentResolver) LookupNetIP(ctx context.Context, _, _ string) ([]netip.Addr, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestASilentResolverLeavesTheNameToTheProxy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, openPolicy, viaProxy(proxyURL), func(c *Config) { c.Resolver, c.SilenceTimeout = silentResolver{}, time.Minute })
	proxy := w.startProxy(plainHTTP, w.start(http1, nil))
	w.ok(get("https://a.example.com/"))
	proxy.wantCount(t, 1)
}

func TestInternalAndExemptHostsGoDirect(t *testing.T) {
	t.Setenv("HTTP_PROXY", proxyURL)
	t.Setenv("NO_PROXY", "exempt.example.com")
	w := newWorld(t, withNetwork(`internal = ["wiki.example.com", "localhost"]`))
	s := w.serve("exempt.example.com", plainHTTP, nil)
	proxy := w.startProxy(plainHTTP, s)
	w.name("wiki.example.com", "10.0.0.5")
	w.route("10.0.0.5:80", s.address())
	w.route("127.0.0.1:80", s.address())
	for _, host := range []string{"exempt.example.com", "wiki.example.com", "localhost", "127.0.0.1"} {
		w.ok(get("http://" + host))
	}
	s.wantCount(t, 4)
	proxy.wantCount(t, 0)
	w.ok(get("http://other.example.com"))
	proxy.wantCount(t, 1)
}

func TestProxyFailuresHideThePassword(t *testing.T) {
	for _, c := range []struct{ proxy, url, reason string }{
		{"http://ann:hunter3@10.9.9.9:3128", "https://a.example.com", "407"},
		{"http://ann:hunter3@10.9.9.9:3128", "http://a.example.com", "407"},
		{proxyURL, "https://blocked.example.com", "status 403"},
		{"ann:hunter2@10.9.9.9:1", "https://a.example.com", "could not use the upstream proxy 10.9.9.9:1"},
		{"ann:hunter2@10.9.9.9:1", "http://a.example.com", "could not use the upstream proxy 10.9.9.9:1"},
		{"http://ann:hunter2%zz@10.9.9.9", "https://a.example.com", "network.proxy"},
		{"http://hunter2/x@10.9.9.9", "https://a.example.com", "network.proxy"},
		{"http://ann:x@hunter2#@10.9.9.9", "https://a.example.com", "network.proxy"},
		{"socks5://ann:hunter2@10.9.9.9", "https://a.example.com", "network.proxy"},
	} {
		w := newWorld(t, openPolicy, viaProxy(c.proxy))
		s := w.serve("a.example.com", http1, nil)
		w.startProxy(plainHTTP, s)
		for _, method := range []string{"GET", "POST"} {
			message := w.fails(Request{Method: method, URL: c.url}, fault.Network, c.reason)
			if strings.Contains(message, "hunter") || strings.Contains(message, "unknown") {
				t.Errorf("with %s: %s", c.proxy, message)
			}
		}
		s.wantCount(t, 0)
	}
}
