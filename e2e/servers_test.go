package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const shopKey = "sk_live_7Hq2Zp9LmX4cV8bN3dR6tY1w"

// server is a loopback server that remembers all that reached it.
type server struct {
	*httptest.Server
	mux         *http.ServeMux
	connections atomic.Int32

	mu  sync.Mutex
	got []received
}

type received struct {
	method, target, body string
	header               http.Header
}

// newServer answers whatever has no handler in its mux with {"ok":true}.
func newServer(t *testing.T) *server {
	s := &server{mux: http.NewServeMux()}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { reply(w, map[string]bool{"ok": true}) })
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.got = append(s.got, received{r.Method, r.RequestURI, string(body), r.Header})
		s.mu.Unlock()
		s.mux.ServeHTTP(w, r)
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func (s *server) host() string { return strings.TrimPrefix(s.URL, "http://") }

// received returns the requests with that method, or all of them for "".
func (s *server) received(method string) []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.got), func(r received) bool { return method != "" && r.method != method })
}

// wantPosts checks the bodies of all POSTs that arrived.
func (s *server) wantPosts(t *testing.T, bodies ...string) {
	t.Helper()
	var got []string
	for _, r := range s.received("POST") {
		got = append(got, r.body)
	}
	if !slices.Equal(got, bodies) {
		t.Errorf("the server received POSTs of %q, want %q", got, bodies)
	}
}

// withShop starts a shop, connects it as the service "shop", and writes a
// policy that has it. The extra text follows the line [services.shop].
func (w *world) withShop(extra string) *server {
	w.t.Helper()
	shop := newServer(w.t)
	shop.mux.HandleFunc("GET /v1/orders", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"orders":[{"id":9007199254740993,"total":40},{"id":7,"total":2}]}`)
	})
	shop.mux.HandleFunc("GET /v1/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Seen", r.Header.Get("Authorization"))
		reply(w, r.Header)
	})
	w.describeShop(shop)
	w.policy(shopPolicy(shop, extra))
	if got := w.run(`{"key":"`+shopKey+`"}`, "connect", "shop", "--stdin"); got.exit != 0 {
		w.t.Fatalf("connect exited with %d: %s", got.exit, got.stderr)
	}
	return shop
}

func (w *world) describeShop(shop *server) {
	w.write("services/shop.toml", fmt.Sprintf(`version = 1
title = "Example shop"
origins = [%q]
reads = ["GET /v1/**"]
each_time = ["POST /v1/messages"]
[auth]
type = "key"
headers = { Authorization = "Bearer {key}" }
`, shop.URL))
}

func shopPolicy(shop *server, extra string) string {
	return fmt.Sprintf("# The person's own comment.\n[network]\ninternal = [%q]\n[services.shop]\n%s\n", shop.host(), extra)
}

// withSite starts a server that needs no credential, and writes a policy that
// may GET from it and asks about the rest. The extra text follows in [network].
func (w *world) withSite(extra string) *server {
	site := newServer(w.t)
	w.policy(sitePolicy(site, extra))
	return site
}

func sitePolicy(site *server, extra string) string {
	return fmt.Sprintf("[network]\ninternal = [%q]\nallow = [\"GET %s\"]\nunlisted = \"ask\"\n%s\n", site.host(), site.URL, extra)
}
