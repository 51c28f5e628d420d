package gate

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func TestMain(m *testing.M) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		os.Unsetenv(name)
		os.Unsetenv(strings.ToLower(name))
	}
	goleak.VerifyTestMain(m)
}

const (
	secret = "Sk-Live-4f9a7C2e81b3"
	masked = "[secret]"

	shopFile = `version = 1
origins = ["https://shop.example.com", "https://eu.example.com", "https://new.example.com"]
reads = ["GET /**"]
writes = ["GET /purge"]
[auth]
type = "key"
headers = { X-Api-Key = "{key}" }
query = { api_key = "{key}" }
`
	// openPolicy allows everything, so that a refusal can only be the gate's.
	openPolicy = `version = 1
[network]
allow = ["* https://*:*", "* http://*:*"]
[services.shop]
writes = "allow"
`
)

// world is a gate and a real guard in a pretended network. Its names and
// addresses exist only in its own tables, and lead only to the test's servers.
type world struct {
	t       testing.TB
	gate    *Gate
	session *Session
	roots   *x509.CertPool
	rules   atomic.Pointer[policies.Rules]
	answer  func(guard.Question) guard.Answer

	disconnected, recalled, diskFull atomic.Bool
	// renewable makes Renew succeed, and renewals counts the times that it has.
	renewable atomic.Bool
	renewals  atomic.Int32

	mu        sync.Mutex
	names     map[string][]netip.Addr
	listeners map[string]string // a pretended address's real, loopback one
	lookups   []string
	dials     []string
	questions []guard.Question
	rows      []map[string]any
}

func newWorld(t testing.TB, policy string, options ...func(*Config)) *world {
	w := &world{t: t, roots: x509.NewCertPool(), names: map[string][]netip.Addr{}, listeners: map[string]string{}}
	w.setPolicy(policy)
	config := Config{Keys: w, Resolver: w, Dial: w.dial, RootCAs: w.roots, UserAgent: "Gatehouse/test"}
	for _, option := range options {
		option(&config)
	}
	w.gate = New(config)
	w.session = w.newSession()
	t.Cleanup(w.gate.Close)
	return w
}

func (w *world) newSession() *Session {
	return w.gate.NewSession(guard.New(guard.Config{Rules: w.rules.Load, Recorder: w, Approver: w}))
}

func (w *world) setPolicy(text string) { w.rules.Store(parseRules(w.t, text, shopFile)) }

func parseRules(t testing.TB, policyFile, serviceFile string) *policies.Rules {
	t.Helper()
	policy, err := policies.ParsePolicy("test.toml", []byte(policyFile))
	if err != nil {
		t.Fatal(err)
	}
	shop, err := policies.ParseService("shop", "shop.toml", []byte(serviceFile), nil)
	if err != nil {
		t.Fatal(err)
	}
	return policies.NewRules(policy, map[string]*policies.Service{"shop": shop})
}

func withNetwork(line string) string {
	return strings.Replace(openPolicy, "[network]\n", "[network]\n"+line+"\n", 1)
}

// Credential leaves out new.example.com, as if that had been added to the file later.
func (w *world) Credential(context.Context, *policies.Service) (http.Header, url.Values, []string, error) {
	if w.disconnected.Load() {
		return nil, nil, nil, fault.New(fault.NotConnected, "shop is not connected")
	}
	w.recalled.Store(true)
	origins := []string{"https://shop.example.com", "https://eu.example.com", "http://shop.example.com", "http://localhost:8080"}
	header := http.Header{"X-Api-Key": {secret}}
	if w.renewable.Load() {
		header.Set("Authorization", fmt.Sprint("Bearer ", w.renewals.Load()))
	}
	return header, url.Values{"api_key": {secret}}, origins, nil
}

func (w *world) Renew(_ context.Context, _ *policies.Service, rejected http.Header) bool {
	if !w.renewable.Load() {
		return false
	}
	want(w.t, "the rejected token", rejected.Get("Authorization"), fmt.Sprint("Bearer ", w.renewals.Add(1)-1))
	return true
}

func (w *world) Recall(context.Context, *policies.Service) { w.recalled.Store(true) }

func (w *world) Mask(data []byte) []byte {
	if !w.recalled.Load() || !bytes.Contains(data, []byte(secret)) {
		return data
	}
	return bytes.ReplaceAll(data, []byte(secret), []byte(masked))
}

func (w *world) FindsInAnyCase(text string) bool {
	return w.recalled.Load() && strings.Contains(strings.ToLower(text), strings.ToLower(secret))
}

func (w *world) Ask(_ context.Context, q guard.Question) (guard.Answer, error) {
	w.mu.Lock()
	w.questions = append(w.questions, q)
	w.mu.Unlock()
	if w.answer == nil {
		return guard.Answer{}, nil
	}
	return w.answer(q), nil
}

func (w *world) Append(rowType string, fields any) {
	row := map[string]any{"type": rowType}
	data, err := json.Marshal(fields)
	if err = errors.Join(err, json.Unmarshal(data, &row)); err != nil || bytes.Contains(data, []byte(secret)) {
		w.t.Errorf("bad journal row %s: %v", data, err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rows = append(w.rows, row)
}

func (w *world) Commit(rowType string, fields any) error {
	if w.diskFull.Load() {
		return errors.New("disk full")
	}
	w.Append(rowType, fields)
	return nil
}

func (w *world) lastRow() map[string]any {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.rows[len(w.rows)-1]
}

func (w *world) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lookups = append(w.lookups, host)
	if w.names[host] == nil {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	return w.names[host], nil
}

// blackHole stands in listeners for an address that never answers.
const blackHole = "black hole"

func (w *world) dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	w.dials = append(w.dials, address)
	listener := w.listeners[address]
	w.mu.Unlock()
	switch listener {
	case "":
		return nil, errors.New("connection refused")
	case blackHole:
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return new(net.Dialer).DialContext(ctx, network, listener)
}

func (w *world) name(host string, addrs ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.names[host] = nil
	for _, addr := range addrs {
		w.names[host] = append(w.names[host], netip.MustParseAddr(addr))
	}
}

func (w *world) route(address, listener string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.listeners[address] = listener
}

func (w *world) traffic() (lookups, dials []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.lookups), slices.Clone(w.dials)
}

type protocol string

const (
	plainHTTP protocol = "plain"
	http1     protocol = "HTTP/1.1"
	http2     protocol = "HTTP/2.0"
)

func eachProtocol(t *testing.T, test func(*testing.T, protocol)) {
	t.Run("HTTP1", func(t *testing.T) { test(t, http1) })
	t.Run("HTTP2", func(t *testing.T) { test(t, http2) })
}

type arrival struct {
	*http.Request
	body string
}

type server struct {
	*httptest.Server
	mu       sync.Mutex
	arrivals []arrival
}

func (s *server) address() string { return s.Listener.Addr().String() }

func (s *server) got() []arrival {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.arrivals)
}

func (s *server) last() arrival { return s.got()[len(s.got())-1] }

func (s *server) wantCount(t testing.TB, want int) {
	t.Helper()
	if got := len(s.got()); got != want {
		t.Fatalf("%d requests arrived, want %d", got, want)
	}
}

// start runs a server that no name leads to yet. With no handler it answers "ok".
func (w *world) start(p protocol, handler http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.arrivals = append(s.arrivals, arrival{r, string(body)})
		s.mu.Unlock()
		if handler == nil {
			fmt.Fprint(rw, "ok")
			return
		}
		handler(rw, r)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	if s.EnableHTTP2 = p == http2; p == plainHTTP {
		s.Start()
	} else {
		s.StartTLS()
		w.roots.AddCert(s.Certificate())
	}
	w.t.Cleanup(func() {
		w.gate.Close()
		s.Close()
	})
	return s
}

// serve runs a server for host, at a pretended public address.
func (w *world) serve(host string, p protocol, handler http.HandlerFunc) *server {
	s := w.start(p, handler)
	addr := fmt.Sprintf("11.0.0.%d", len(w.names)+1)
	w.name(host, addr)
	w.route(addr+":80", s.address())
	w.route(addr+":443", s.address())
	return s
}

func get(url string) Request { return Request{URL: url} }

func shop(method, path string) Request { return Request{Service: "shop", Method: method, URL: path} }

func (r Request) with(name, value string) Request {
	r.Header = append(slices.Clone(r.Header), [2]string{name, value})
	return r
}

func (r Request) sending(body string) Request {
	r.Body = []byte(body)
	return r
}

func (w *world) ok(request Request) *Reply {
	w.t.Helper()
	reply, err := w.session.Do(context.Background(), request)
	if err != nil {
		w.t.Fatalf("%s %.200s: %v", request.Method, request.URL, err)
	}
	reply.Release()
	return reply
}

// fails expects an error with the code and the reason, and returns its message.
func (w *world) fails(request Request, code fault.Code, reason string) string {
	w.t.Helper()
	_, err := w.session.Do(context.Background(), request)
	return wantFault(w.t, err, code, reason)
}

func wantFault(t testing.TB, err error, code fault.Code, reason string) string {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), reason) || strings.Contains(err.Error(), secret) {
		t.Fatalf("got %v\nwant %s: ...%s... with no secret", err, code, reason)
	}
	return err.Error()
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// raw answers with exactly these bytes, and hangs up.
func raw(text string) http.HandlerFunc {
	return func(rw http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(rw).Hijack(); err == nil {
			fmt.Fprint(conn, text)
			conn.Close()
		}
	}
}

func flush(rw http.ResponseWriter) { rw.(http.Flusher).Flush() }
