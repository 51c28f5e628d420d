package drive_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"

	"gatehouse/browser/chrome"
	"gatehouse/browser/drive"
	"gatehouse/sandbox/fault"
)

func (v *visit) serveSlowly(path string, delay time.Duration) {
	v.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(delay)
		fmt.Fprint(w, "<title>slow</title>")
	})
}

func anActionWaitsForWhatItCaused(t *testing.T, b *browser) {
	b.run(t, "a debounce, then one request after another", func(_ *testing.T, v *visit) {
		v.serveSlowly("/slow", 100*time.Millisecond)
		v.open(`<input id=q oninput="setTimeout(async () => { await (await fetch('/slow')).text(); await (await fetch('/slow?2')).text(); seen.push(q.value) }, 300)">`)
		v.do(v.typeIn("#q", "found", drive.Typing{}))
		v.is("seen", "found")
	})
	b.run(t, "a navigation after a timer, and the way back", func(t *testing.T, v *visit) {
		v.serveSlowly("/slow", 200*time.Millisecond)
		v.open(`<title>first</title><button id=b onclick="setTimeout(() => location = 'http://b.test:PORT/slow', 50)">B</button><a id=a href="#part">A</a>`)
		back := func(ctx context.Context) error { return v.Back(ctx, v.tab) }
		if outcome := v.do(v.click("#b")); !outcome.Navigated || outcome.Loading {
			t.Errorf("got %+v", outcome)
		}
		v.is("document.title", "slow")
		v.do(back)
		v.do(v.click("#a"))
		v.is("document.title + location.hash", "first#part")
		v.do(back)
		v.is("document.title + location.hash", "first")
	})
	b.run(t, "but not for polls, streams, tickers or animations", func(_ *testing.T, v *visit) {
		v.mux.HandleFunc("/stream", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			_ = http.NewResponseController(w).Flush()
			<-v.ending
		})
		v.open(`<p id=p>0</p><button id=b onclick="fetch('/never?2'); fetch('/stream'); tick(); seen.push(1)">B</button><script>
			function tick() { p.innerText++; setTimeout(tick, 5) }
			tick(); p.animate({opacity: [0, 1]}, {duration: 300, iterations: Infinity})</script>`)
		v.is("void fetch('/never?1')", "undefined")
		v.do(v.click("#b"))
		v.is("seen", "1")
	})
	b.run(t, "new tabs, and one that closes itself", func(t *testing.T, v *visit) {
		v.serveSlowly("/slow", 200*time.Millisecond)
		v.serve("/closing", `<button id=b onclick="window.close()">Close</button>`)
		v.open(`<a id=a href=/slow target=_blank>A</a><button id=b onclick="window.open('/closing')">B</button>`)
		if opened := v.do(v.click("#a")).NewTabs; len(opened) != 1 || opened[0].Main.Document().URL != v.url("/slow") {
			t.Fatalf("got %+v", opened)
		}
		v.tab = v.do(v.click("#b")).NewTabs[0]
		if outcome := v.do(v.click("#b")); !outcome.Closed {
			t.Errorf("got %+v", outcome)
		}
	})
	b.run(t, "errors of HTTP and of the network", func(t *testing.T, v *visit) {
		v.mux.HandleFunc("/broken", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		if notes := v.do(v.goTo("/missing")).Notes(); len(notes) != 1 || !strings.Contains(notes[0], "404") {
			t.Errorf("got %q", notes)
		}
		v.fails(v.goTo("/broken"), fault.Network, "net::ERR_")
		v.recovers()
	})
	b.run(t, "an attachment leaves the tab usable", func(t *testing.T, v *visit) {
		_, err := chrome.Call(v.ctx, v.conn.Browser(), cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", EventsEnabled: new(true)})
		must(t, err)
		v.mux.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=a.txt")
			fmt.Fprint(w, "text")
		})
		v.open(`<a id=a href=/file>A</a><button id=b onclick="seen.push(1)">B</button>`)
		for _, act := range []action{v.click("#a"), v.goTo("/file")} {
			if outcome := v.do(act); !outcome.Download || outcome.Navigated {
				t.Errorf("got %+v", outcome)
			}
			v.do(v.click("#b"))
		}
		v.is("seen", "1,1")
	})
}

func TestNoLimitRunsWhileThePersonIsAsked(t *testing.T) {
	t.Parallel()
	var held atomic.Bool
	held.Store(true)
	const brief = 100 * time.Millisecond
	v := start(t, drive.Config{Held: held.Load, Limits: drive.Limits{Element: brief, Load: brief, Requests: brief, Script: time.Minute}}).visit(t)
	v.serveSlowly("/slow", 6*brief)
	v.open(`<button id=a onclick="fetch('/slow').then(r => r.text()).then(() => seen.push(1))">A</button><button id=b onclick="fetch('/never')">B</button>`)
	v.do(v.click("#a"))
	v.is("seen", "1")
	held.Store(false)
	if outcome := v.do(v.click("#b")); outcome.Pending != 1 {
		t.Errorf("with nobody asked, got %+v", outcome)
	}
}

// BenchmarkStep times a step of a form: an action, and the wait for the page to settle.
func BenchmarkStep(b *testing.B) {
	v := start(b, drive.Config{}).visit(b)
	v.open(`<input id=q><button id=b onclick="this.innerText++">0</button>`)
	for name, act := range map[string]action{"click": v.click("#b"), "type": v.typeIn("#q", "some text", drive.Typing{})} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				v.do(act)
			}
		})
	}
}
