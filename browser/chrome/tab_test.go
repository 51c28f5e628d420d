package chrome_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"gatehouse/browser/chrome"
)

const patience = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// serve returns the URL of a page, which is a secure context, as most of what is withheld needs.
func serve(t *testing.T, html string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, html)
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
}

type tab struct {
	t       *testing.T
	session chrome.Session
}

func call[P, R any](tab tab, command cdp.Command[P, R], params P) R {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.t.Context(), patience)
	defer cancel()
	result, err := chrome.Call(ctx, tab.session, command, params)
	must(tab.t, err)
	return result
}

func open(t *testing.T, browser *chrome.Process, url string) tab {
	t.Helper()
	whole := tab{t, browser.Browser()}
	created := call(whole, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	attached := call(whole, target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)})
	opened := tab{t, browser.Session(attached.SessionID)}
	call(opened, page.Enable, page.EnableParams{})
	call(opened, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	if failure := call(opened, page.Navigate, page.NavigateParams{URL: url}).ErrorText; failure != "" {
		t.Fatalf("open %s: %s", url, failure)
	}
	opened.value(`document.readyState == "complete" || new Promise(done => addEventListener("load", done))`)
	return opened
}

// value returns what an expression gives as text, or the name of what it throws.
func (tab tab) value(expression string) (text string) {
	tab.t.Helper()
	got := call(tab, runtime.Evaluate, runtime.EvaluateParams{
		Expression: `(async () => String(await (` + expression + `)))().catch(e => e.name)`, AwaitPromise: new(true),
	})
	must(tab.t, jsonv2.Unmarshal(got.Result.Value, &text))
	return text
}

// click clicks near the top left corner, once the page is on the screen.
func (tab tab) click() {
	tab.t.Helper()
	tab.value(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
	for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
		call(tab, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: 20, Y: 20, Button: "left", ClickCount: 1})
	}
}

func (tab tab) want(expression, want string) {
	tab.t.Helper()
	if got := tab.value(expression); got != want {
		tab.t.Errorf("%s gave %q, want %q", expression, got, want)
	}
}
