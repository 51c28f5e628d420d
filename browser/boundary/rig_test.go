package boundary

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"golang.org/x/net/websocket"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/gate"
	"gatehouse/sandbox/guard"
)

// notes is a list that many goroutines add to.
type notes struct {
	mu   sync.Mutex
	list []string
}

func (n *notes) add(note string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.list = append(n.list, note)
}

// with returns the notes that hold all of the parts.
func (n *notes) with(parts ...string) []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(n.list), func(note string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(note, part) })
	})
}

// rig is a real browser behind a boundary. Every name is looked up as one public
// address, which is never dialled: the rig's own two servers stand for it.
type rig struct {
	*Boundary
	t       *testing.T
	ctx     context.Context
	stop    context.CancelFunc
	tab     *tabs.Tab
	rules   atomic.Pointer[policies.Rules]
	mux     *http.ServeMux
	answers chan guard.Answer // if it is empty, the person refuses
	hold    atomic.Bool       // the person waits for an answer to give

	arrived, lookups, rows notes
	mu                     sync.Mutex
	questions              []guard.Question
}

func newRig(t *testing.T, policy string, flags ...string) *rig {
	r := &rig{t: t, mux: http.NewServeMux(), answers: make(chan guard.Answer, 10)}
	r.ctx, r.stop = context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(r.stop)
	r.load(policy)
	r.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, "<!doctype html><body>a page")
	})
	plain, secure := r.server(), r.server()
	plain.Start()
	secure.EnableHTTP2 = true
	secure.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	secure.StartTLS()
	dialer := gate.New(gate.Config{Resolver: r, Dial: func(ctx context.Context, _, address string) (net.Conn, error) {
		server := plain
		if strings.HasSuffix(address, "443") {
			server = secure
		}
		return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
	}}).Dialer()

	proxy, err := Listen()
	r.must(err)
	t.Cleanup(proxy.Close)
	conn := browsertest.Start(t, slices.Concat(proxy.Flags(), flags, []string{"--ignore-certificate-errors", "--disable-popup-blocking"})...).Conn
	all, err := tabs.Track(r.ctx, conn, tabs.Config{Limit: func() int { return 20 }, Prepare: func(tab *tabs.Tab, session chrome.Session) {
		chrome.Send(session, network.Enable, network.EnableParams{})
		// Chrome loads no media in a tab that a pop-up has hidden.
		chrome.Send(session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
		r.Prepare(tab, session)
	}})
	r.must(err)
	set := new(secrets.Set)
	r.Boundary, err = Attach(r.ctx, Config{
		Proxy: proxy, Conn: conn, Tabs: all, Dialer: dialer, Secrets: set, Context: r.ctx,
		Guard: guard.New(guard.Config{Rules: r.rules.Load, Recorder: r, Approver: r, Mask: set.Mask}),
	})
	r.must(err)
	r.tab, err = all.New(r.ctx)
	r.must(err)
	return r
}

func (r *rig) server() *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Upgrade") == "websocket" {
			r.arrived.add("WS " + request.Host + request.URL.Path)
			websocket.Server{Handler: r.echo}.ServeHTTP(w, request)
			return
		}
		var body []byte
		if request.URL.Path != "/stream" { // whose handler reads it as it comes
			body, _ = io.ReadAll(request.Body)
		}
		r.arrived.add(fmt.Sprintf("%s %s%s %s", request.Method, request.Host, request.URL.RequestURI(), body))
		for _, name := range []string{"Origin", "Headers", "Methods"} {
			w.Header().Set("Access-Control-Allow-"+name, "*")
		}
		w.Header().Set("Cache-Control", "no-store")
		if to := request.URL.Query().Get("redirect"); to != "" {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusTemporaryRedirect)
			return
		}
		r.mux.ServeHTTP(w, request)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	r.t.Cleanup(server.Close)
	return server
}

func (r *rig) echo(conn *websocket.Conn) {
	for message := ""; websocket.Message.Receive(conn, &message) == nil; {
		r.arrived.add(fmt.Sprintf("%s got %.100s", conn.Request().Host, message))
		_ = websocket.Message.Send(conn, message)
	}
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) load(policy string) {
	parsed, err := policies.ParsePolicy("test.toml", []byte("version = 1\n"+policy))
	r.must(err)
	r.rules.Store(policies.NewRules(parsed, nil))
}

func (r *rig) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if r.lookups.add(host); strings.HasPrefix(host, "private.") {
		return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
	}
	return []netip.Addr{netip.MustParseAddr("93.184.216.34")}, nil
}

func (r *rig) Append(rowType string, fields any) {
	data, _ := json.Marshal(fields)
	r.rows.add(rowType + " " + string(data))
}

func (r *rig) Commit(rowType string, fields any) error {
	r.Append("committed "+rowType, fields)
	return nil
}

func (r *rig) Ask(ctx context.Context, q guard.Question) (guard.Answer, error) {
	r.mu.Lock()
	r.questions = append(r.questions, q)
	r.mu.Unlock()
	if len(r.answers) == 0 && !r.hold.Load() {
		return guard.Answer{}, nil
	}
	select {
	case answer := <-r.answers:
		return answer, nil
	case <-ctx.Done():
		return guard.Answer{}, context.Cause(ctx)
	}
}

// asked returns the questions since it was last called.
func (r *rig) asked() []guard.Question {
	r.mu.Lock()
	defer r.mu.Unlock()
	questions := r.questions
	r.questions = nil
	return questions
}

func (r *rig) until(what string, condition func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waited in vain for %s\narrived: %q", what, r.arrived.with())
		}
	}
}

func (r *rig) arrives(parts ...string) {
	r.t.Helper()
	r.until(fmt.Sprint(parts), func() bool { return len(r.arrived.with(parts...)) > 0 })
}

func (r *rig) neverArrived(parts ...string) {
	r.t.Helper()
	if got := r.arrived.with(parts...); len(got) > 0 {
		r.t.Errorf("these arrived: %q", got)
	}
}

// open navigates, and waits until the page has loaded.
func (r *rig) open(url string) {
	r.t.Helper()
	before := r.tab.Main.Document().Number
	result, err := chrome.Call(r.ctx, r.tab.Session, page.Navigate, page.NavigateParams{URL: url})
	if r.must(err); result.ErrorText != "" {
		r.t.Fatalf("%s: %s\n%s", url, result.ErrorText, r.Begin(r.ctx, Action{}).End().Text())
	}
	r.must(r.config.Tabs.Await(r.ctx, func() bool { return r.tab.Main.Document().Number != before }))
	r.run(`if (document.readyState != "complete") await new Promise(done => addEventListener("load", done))`)
}

// helpers are there for each script: send gives a status or "failed", and socket an echo or "failed".
const helpers = `
const send = (url, body, init) => fetch(url, {method: body ? "POST" : "GET", body, ...init}).then(reply => reply.status, () => "failed");
const socket = url => new Promise(done => {
	const ws = new WebSocket(url);
	ws.onopen = () => ws.send("echo"); ws.onmessage = event => { done(event.data); ws.close() }; ws.onerror = () => done("failed");
});
const add = html => { const box = document.body.appendChild(document.createElement("div")); box.innerHTML = html; return box.firstChild };
`

// run runs the body of an async function as the page's own script.
func (r *rig) run(script string) string {
	r.t.Helper()
	return runIn(r.ctx, r.t, r.tab, script)
}

func runIn(ctx context.Context, t *testing.T, tab *tabs.Tab, script string) string {
	t.Helper()
	result, err := chrome.Call(ctx, tab.Session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: "(async () => {" + helpers + script + "\n})().then(String)", AwaitPromise: new(true), UserGesture: new(true),
	})
	if err != nil {
		t.Fatal(err)
	} else if result.ExceptionDetails != nil {
		t.Fatal(result.ExceptionDetails.Exception.Description)
	}
	var text string
	if err := json.Unmarshal(result.Result.Value, &text); err != nil {
		t.Fatal(err)
	}
	return text
}

// step runs a script within one step, and checks what it returns.
func (r *rig) step(action Action, script, want string) Report {
	r.t.Helper()
	action.Tab = r.tab
	step := r.Begin(r.ctx, action)
	got := r.run(script)
	report := step.End()
	if got != want {
		r.t.Errorf("%s\ngave %s, want %s\n%s", script, got, want, report.Text())
	}
	return report
}

// refusedNavigation runs a script, and waits for the refusal of the navigation that it starts.
func (r *rig) refusedNavigation(script string) (refusal Refusal) {
	r.t.Helper()
	before := r.tab.Main.Document()
	step := r.Begin(r.ctx, Action{Tab: r.tab, Acts: true})
	defer step.End()
	r.run(script)
	r.until("a refusal of "+script, func() bool {
		refused := r.Begin(r.ctx, Action{}).End().Refused
		i := slices.IndexFunc(refused, func(refusal Refusal) bool { return refusal.Navigation })
		if i >= 0 {
			refusal = refused[i]
		}
		return i >= 0
	})
	if r.run("return location.href") != before.URL {
		r.t.Errorf("%s left the page", script)
	}
	return refusal
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %s", part, text)
		}
	}
}
