package drive_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
	"gatehouse/browser/drive"
	"gatehouse/browser/secrets"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

const tabLimit = 4

// patient are limits that a loaded machine does not reach. A test of a limit shortens that one.
var patient = drive.Limits{Element: time.Minute, Load: time.Minute, Requests: time.Minute, Script: time.Minute}

// browser is a real Chrome with a Driver.
type browser struct {
	*drive.Driver
	conn  *chrome.Conn
	tabs  *tabs.Tabs
	sight *sight.Sight
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB, config drive.Config) *browser {
	t.Helper()
	conn := browsertest.Start(t, browsertest.LoopbackOnly...).Conn
	d := drive.New(conn, config)
	all, err := tabs.Track(t.Context(), conn, tabs.Config{Script: sight.Script() + drive.Script(), Prepare: d.Prepare, Limit: func() int { return tabLimit }})
	must(t, err)
	d.Bind(all)
	return &browser{d, conn, all, sight.New(all, new(secrets.Set))}
}

// TestWithPatience runs, in one browser, all that needs no Config of its own. The tests
// that wait for a limit to run out do so meanwhile.
func TestWithPatience(t *testing.T) {
	t.Parallel()
	b := start(t, drive.Config{Limits: patient})
	t.Run("the mouse", func(t *testing.T) { theMouse(t, b) })
	t.Run("fields and keys", func(t *testing.T) { fieldsAndKeys(t, b) })
	t.Run("an action waits for what it caused", func(t *testing.T) { anActionWaitsForWhatItCaused(t, b) })
	t.Run("dialogs", func(t *testing.T) { dialogs(t, b) })
	t.Run("real widgets", func(t *testing.T) { realWidgets(t, b) })
}

// visit is a tab, with a server of its own.
type visit struct {
	*browser
	t      testing.TB
	ctx    context.Context
	tab    *tabs.Tab
	mux    *http.ServeMux
	port   string
	ending chan struct{}
}

// run gives a subtest a new tab.
func (b *browser) run(t *testing.T, name string, test func(*testing.T, *visit)) {
	t.Run(name, func(t *testing.T) { test(t, b.visit(t)) })
}

func (b *browser) visit(t testing.TB) *visit {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	v := &visit{browser: b, t: t, ctx: ctx, mux: http.NewServeMux(), ending: make(chan struct{})}
	server := httptest.NewServer(v.mux)
	v.port = server.URL[strings.LastIndex(server.URL, ":")+1:]
	v.mux.HandleFunc("/never", func(http.ResponseWriter, *http.Request) { <-v.ending })
	v.serve("/favicon.ico", "")
	v.serve("/plain", `<title>plain</title><button onclick="document.title = 'works'">Go</button>`)
	t.Cleanup(func() {
		cancel()
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		for open := b.tabs.List(); len(open) > 0; open = b.tabs.List() {
			must(t, open[0].Close(ctx))
		}
		close(v.ending)
		server.CloseClientConnections()
		server.Close()
	})
	var err error
	v.tab, err = b.tabs.New(ctx)
	must(t, err)
	return v
}

func (v *visit) url(path string) string { return "http://a.test:" + v.port + path }

// serve adds a page, in which PORT stands for the server's port.
func (v *visit) serve(path, html string) {
	v.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<!doctype html><script>var seen = []</script>", strings.ReplaceAll(html, "PORT", v.port))
	})
}

func (v *visit) open(html string) drive.Outcome {
	v.t.Helper()
	v.serve("/{$}", html)
	return v.do(v.goTo("/"))
}

type action = func(context.Context) error

func (v *visit) do(act action) drive.Outcome {
	v.t.Helper()
	outcome, err := v.Do(v.ctx, v.tab, act)
	must(v.t, err)
	return outcome
}

// fails checks that an action fails with that code, for that reason.
func (v *visit) fails(act action, code fault.Code, reason string) {
	v.t.Helper()
	if _, err := v.Do(v.ctx, v.tab, act); !fault.Is(err, code) || !strings.Contains(err.Error(), reason) {
		v.t.Errorf("got %v, want %s: ...%s...", err, code, reason)
	}
}

func (v *visit) snapshot() (text string) {
	v.t.Helper()
	_, err := v.Look(v.ctx, v.tab, func(ctx context.Context) (err error) {
		text, err = v.sight.Snapshot(ctx, v.tab, sight.Options{})
		return err
	})
	must(v.t, err)
	return text
}

func (v *visit) shows(texts ...string) {
	v.t.Helper()
	snapshot := v.snapshot()
	for _, text := range texts {
		if !strings.Contains(snapshot, text) {
			v.t.Fatalf("no %s in:\n%s", text, snapshot)
		}
	}
}

var refPattern = regexp.MustCompile(`\[ref=(\w+)\]`)

// find returns the element of an #id, or else of the first line of the snapshot with that text and a ref.
func (v *visit) find(target string) sight.Element {
	v.t.Helper()
	if !strings.HasPrefix(target, "#") {
		snapshot, ref := v.snapshot(), ""
		for line := range strings.Lines(snapshot) {
			if match := refPattern.FindStringSubmatch(line); match != nil && ref == "" && strings.Contains(line, target) {
				ref = match[1]
			}
		}
		if ref == "" {
			v.t.Fatalf("no ref for %s in:\n%s", target, snapshot)
		}
		target = ref
	}
	element, err := v.sight.Resolve(v.ctx, v.tab, target)
	must(v.t, err)
	return element
}

func (v *visit) goTo(path string) action {
	return func(ctx context.Context) error { return v.Navigate(ctx, v.tab, v.url(path)) }
}

func (v *visit) click(target string) action {
	e := v.find(target)
	return func(ctx context.Context) error { return v.Click(ctx, e, drive.Click{}) }
}

func (v *visit) typeIn(target, text string, how drive.Typing) action {
	e := v.find(target)
	return func(ctx context.Context) error { return v.Type(ctx, e, text, how) }
}

func (v *visit) fill(target, kind, value string) action {
	e := v.find(target)
	return func(ctx context.Context) error { return v.FillField(ctx, e, kind, value) }
}

func (v *visit) drag(from, to string) action {
	start, end := v.find(from), v.find(to)
	return func(ctx context.Context) error { return v.Drag(ctx, start, end) }
}

func (v *visit) press(keys ...string) action {
	return func(ctx context.Context) error {
		for _, key := range keys {
			if err := v.PressKey(ctx, v.tab, key); err != nil {
				return err
			}
		}
		return nil
	}
}

func (v *visit) answer(accept bool, text string) action {
	return func(ctx context.Context) error { return v.HandleDialog(ctx, v.tab, accept, text) }
}

// is checks what an expression gives in the page, as a string. It waits for nothing.
func (v *visit) is(expression, want string) {
	v.t.Helper()
	v.isIn(nil, "String("+expression+")", want)
}

func (v *visit) isIn(e *sight.Element, function, want string) {
	v.t.Helper()
	got, err := v.Evaluate(v.ctx, v.tab, function, e)
	must(v.t, err)
	if got != fmt.Sprintf("%q", want) {
		v.t.Errorf("%s is %s, want %q", function, got, want)
	}
}

// recovers checks that the tab can go on to another page, and work there.
func (v *visit) recovers() {
	v.t.Helper()
	v.do(v.goTo("/plain"))
	v.do(v.click(`button "Go"`))
	v.is("document.title", "works")
}
