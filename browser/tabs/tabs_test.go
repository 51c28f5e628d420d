package tabs_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
)

func TestEveryFrameHasAWorldThatThePageCannotSee(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, port, _ := strings.Cut(r.Host, ":")
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<script>document.title = location.hostname + " " + typeof ours</script>`)
		switch r.URL.Path {
		case "/":
			fmt.Fprintf(w, `<iframe src="/same"></iframe><iframe src="http://b.test:%s/other"></iframe>`, port)
		case "/other":
			fmt.Fprintf(w, `<iframe src="http://c.test:%s/nested"></iframe>`, port)
		}
	}))
	defer server.Close()

	all, err := tabs.Track(ctx, browsertest.Start(t, browsertest.LoopbackOnly...).Conn, tabs.Config{
		Script: `globalThis.ours = 1`, Prepare: func(*tabs.Tab, chrome.Session) {}, Limit: func() int { return 1 },
	})
	if err != nil {
		t.Fatal(err)
	}
	tab, err := all.New(ctx)
	if err != nil {
		t.Fatal(err)
	}
	chrome.Send(tab.Session, page.Navigate, page.NavigateParams{URL: strings.Replace(server.URL, "127.0.0.1", "a.test", 1)})
	loaded := func() bool {
		return len(slices.DeleteFunc(tab.Frames(), func(f *tabs.Frame) bool { return f.Document().URL == "about:blank" })) == 4
	}
	if err := all.Await(ctx, loaded); err != nil {
		t.Fatal(err)
	}
	var titles []string
	for _, frame := range tab.Frames() {
		var title string
		if err := frame.Call(ctx, &title, `async (n) => { while (!document.title) await new Promise(r => setTimeout(r, 5)); return document.title + " " + (ours + n) }`, 1); err != nil {
			t.Fatal(err)
		}
		titles = append(titles, title)
	}
	if got, want := strings.Join(titles, ", "), "a.test undefined 2, a.test undefined 2, b.test undefined 2, c.test undefined 2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	// A frame that is touched before it loads keeps its window, and Chrome announces no new world.
	chrome.Send(tab.Session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: `{ const f = document.createElement("iframe"); f.src = "/late"; document.body.append(f); f.contentWindow.touched = 1 }`,
	})
	late := func(f *tabs.Frame) bool { return strings.HasSuffix(f.Document().URL, "/late") }
	if err := all.Await(ctx, func() bool { return slices.ContainsFunc(tab.Frames(), late) }); err != nil {
		t.Fatal(err)
	}
	for _, frame := range tab.Frames()[1:] {
		var source string
		owner, err := frame.Owner(ctx)
		if err == nil {
			err = errors.Join(frame.Call(ctx, nil, `() => ours`), frame.Parent.Call(ctx, &source, `(owner) => owner.src`, owner))
		}
		if err != nil || source != frame.Document().URL {
			t.Errorf("the owner of %s has the source %q: %v", frame.Document().URL, source, err)
		}
	}

	if _, err := all.New(ctx); err == nil || all.TakeRefused() != 1 {
		t.Errorf("a tab past the limit gave %v", err)
	}
	if err := tab.Close(ctx); err != nil || len(all.List()) != 0 {
		t.Errorf("after closing: %v, %d tabs", err, len(all.List()))
	}
}
