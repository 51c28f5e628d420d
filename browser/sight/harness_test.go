package sight

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

// rig is a browser, and a server of the pages that tests make.
type rig struct {
	tabs  *tabs.Tabs
	port  string
	pages sync.Map
	count int
}

var inChrome = []func(*visitor){
	widgetsAreWorded, framesAndShadowsAreInPlace, staleRefsAreNeverAnotherElement, selectorsMatchOneElement, pageTextStaysText,
	changesSayWhatIsNew, longTablesAreFolded, hugePagesAreBounded, aStuckFrameHoldsNothingUp, waitingFollowsThePage,
	shownPasswordsStayHidden, echoedSecretsAreMasked, selectorsConfirmNoGuess, secretsAreCollectedFromAllFrames, picturesDoNotDependOnSecrets, picturesAreFramed,
}

// TestInChrome runs all that needs a browser, in one.
func TestInChrome(t *testing.T) {
	r := &rig{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		html, _ := r.pages.Load(request.URL.Path)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<!doctype html>", html)
	}))
	defer server.Close()
	r.port = server.URL[strings.LastIndex(server.URL, ":"):]
	var err error
	r.tabs, err = tabs.Track(t.Context(), browsertest.Start(t, browsertest.LoopbackOnly...).Conn, tabs.Config{
		Script: Script(), Prepare: func(*tabs.Tab, chrome.Session) {}, Limit: func() int { return 10 },
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range inChrome {
		_, name, _ := strings.Cut(goruntime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), "sight.")
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
			defer cancel()
			set := &secrets.Set{}
			v := &visitor{T: t, rig: r, ctx: ctx, set: set, sight: New(r.tabs, set)}
			v.sight.framePatience = time.Minute
			v.newTab()
			test(v)
		})
	}
}

// visitor is one test's tab.
type visitor struct {
	*testing.T
	*rig
	ctx   context.Context
	set   *secrets.Set
	sight *Sight
	tab   *tabs.Tab
}

func (v *visitor) check(err error) {
	v.Helper()
	if err != nil {
		v.Fatal(err)
	}
}

func (v *visitor) newTab() {
	tab, err := v.tabs.New(v.ctx)
	v.check(err)
	v.tab = tab
	v.Cleanup(func() { _ = tab.Close(context.Background()) })
}

// serve returns the URL of a new page on a site.
func (v *visitor) serve(site, html string) string {
	v.count++
	path := fmt.Sprint("/", v.count)
	v.pages.Store(path, html)
	return "http://" + site + ".test" + v.port + path
}

func (v *visitor) frame(site, html string) string {
	return `<iframe width=500 height=200 src="` + v.serve(site, html) + `"></iframe>`
}

func (v *visitor) open(html string) {
	v.Helper()
	url := v.serve("main", html)
	_, err := chrome.Call(v.ctx, v.tab.Session, page.Navigate, page.NavigateParams{URL: url})
	v.check(err)
	v.check(v.tabs.Await(v.ctx, func() bool { return v.tab.Main.Document().URL == url }))
	v.check(v.tab.Main.Call(v.ctx, nil, `() => document.readyState === "complete" || new Promise((done) => addEventListener("load", () => done()))`))
}

// run runs a script as the page's own.
func (v *visitor) run(script string) string {
	v.Helper()
	ran, err := chrome.Call(v.ctx, v.tab.Session, runtime.Evaluate, runtime.EvaluateParams{Expression: script})
	v.check(err)
	if ran.ExceptionDetails != nil {
		v.Fatal(&tabs.ThrownError{Details: ran.ExceptionDetails})
	}
	return string(ran.Result.Value)
}

func (v *visitor) text(text string, err error) string {
	v.Helper()
	if thrown, ok := errors.AsType[*tabs.ThrownError](err); ok {
		v.Fatal(thrown)
	}
	v.check(err)
	if len(text) > maxBytes {
		v.Errorf("an answer has %d bytes", len(text))
	}
	return text
}

func (v *visitor) snapshotOf(options Options) string {
	v.Helper()
	return v.text(v.sight.Snapshot(v.ctx, v.tab, options))
}
func (v *visitor) snapshot() string { v.Helper(); return v.snapshotOf(Options{}) }
func (v *visitor) changes() string  { v.Helper(); return v.text(v.sight.Changes(v.ctx, v.tab)) }

func (v *visitor) find(text, regex string) string {
	v.Helper()
	return v.text(v.sight.Find(v.ctx, v.tab, text, regex))
}

func (v *visitor) markdown(target string) string {
	v.Helper()
	return v.text(v.sight.Markdown(v.ctx, v.tab, target))
}

func (v *visitor) resolve(target string) Element {
	v.Helper()
	element, err := v.sight.Resolve(v.ctx, v.tab, target)
	v.check(err)
	return element
}

// after returns what a pattern's group matches after some words.
func (v *visitor) after(text, words, pattern string) string {
	v.Helper()
	found := regexp.MustCompile(regexp.QuoteMeta(words) + ".*?" + pattern).FindStringSubmatch(text)
	if found == nil {
		v.Fatalf("no %s in:\n%s", words, clip(text, 3000))
	}
	return found[1]
}

func (v *visitor) ref(text, words string) string {
	v.Helper()
	return v.after(text, words, `\[ref=(\w+)\]`)
}

var anyRef = regexp.MustCompile(` \[ref=\w+\]`)

// has checks for texts, refs aside.
func (v *visitor) has(text string, wanted ...string) {
	v.Helper()
	for _, want := range wanted {
		if !strings.Contains(anyRef.ReplaceAllString(text, ""), want) {
			v.Errorf("no %s in:\n%s", want, clip(text, 3000))
		}
	}
}

func (v *visitor) lacks(text string, unwanted ...string) {
	v.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			v.Errorf("%s is in:\n%s", part, clip(text, 3000))
		}
	}
}

func (v *visitor) equal(got, want string) {
	v.Helper()
	if got != strings.TrimPrefix(want, "\n") {
		v.Errorf("got:\n%s\nwant:%s", got, want)
	}
}

func (v *visitor) fails(err error, code fault.Code, reason string) {
	v.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), reason) {
		v.Errorf("got %v, want %s: %s", err, code, reason)
	}
}
