package drive_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"gatehouse/browser/chrome"
	"gatehouse/browser/drive"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

func (v *visit) raises(outcome drive.Outcome, want string) {
	v.t.Helper()
	if outcome.Dialog == nil || outcome.Dialog.Type+" "+outcome.Dialog.Message != want {
		v.t.Fatalf("got %+v, want the dialog %s", outcome, want)
	}
}

func dialogs(t *testing.T, b *browser) {
	b.run(t, "confirm and prompt get their answers", func(t *testing.T, v *visit) {
		v.open(`<button id=b onclick="seen.push(confirm('Sure?'), prompt('Name?'), prompt('Town?', 'Bath'))">B</button>`)
		click := v.click("#b")
		v.raises(v.do(click), "confirm Sure?")
		v.fails(click, fault.Invalid, "browser_handle_dialog")
		if _, err := v.Look(v.ctx, v.tab, func(context.Context) error { return nil }); !fault.Is(err, fault.Invalid) {
			t.Errorf("a look gave %v", err)
		}
		v.raises(v.do(v.answer(false, "")), "prompt Name?")
		v.raises(v.do(v.answer(true, "typed")), "prompt Town?")
		v.do(v.answer(true, ""))
		v.is("seen", "false,typed,Bath")
		v.fails(v.answer(true, ""), fault.NotFound, "No dialog")
	})
	for name, html := range map[string]string{
		"on load":            `<script>alert("Hi")</script>`,
		"in a frame":         `<iframe src="/alert"></iframe>`,
		"in a foreign frame": `<iframe src="http://b.test:PORT/alert"></iframe>`,
	} {
		b.run(t, name, func(_ *testing.T, v *visit) {
			v.serve("/alert", `<script>alert("Hi")</script>`)
			v.raises(v.open(html+"<h1>After</h1>"), "alert Hi")
			v.do(v.answer(true, ""))
			v.shows("After")
		})
	}
	b.run(t, "in a pop-up", func(_ *testing.T, v *visit) {
		v.serve("/alert", `<script>alert("Hi")</script>`)
		v.open(`<button id=b onclick="window.open('/alert')">Open</button>`)
		v.raises(v.do(v.click("#b")), "alert Hi")
		v.do(v.answer(true, ""))
		v.shows("Open")
	})
	b.run(t, "a loop of them is ended", func(t *testing.T, v *visit) {
		outcome := v.open(`<h1>Before</h1><script>for (;;) alert("Again")</script>`)
		for answers := 0; outcome.Dialog != nil && answers < 20; answers++ {
			outcome = v.do(v.answer(true, ""))
		}
		if !outcome.Muted || outcome.Dialog != nil {
			t.Fatalf("got %+v", outcome)
		}
		v.shows("Before")
	})
	b.run(t, "a loop of them can be left", func(_ *testing.T, v *visit) {
		v.raises(v.open(`<script>for (;;) alert("Again")</script>`), "alert Again")
		v.recovers()
	})
	b.run(t, "before leaving", func(_ *testing.T, v *visit) {
		v.open(`<title>draft</title><a id=a href=/plain>A</a><script>onbeforeunload = e => e.preventDefault()</script>`)
		for _, leave := range []action{v.click("#a"), v.goTo("/plain")} {
			v.raises(v.do(leave), "beforeunload ")
			v.do(v.answer(false, ""))
			v.is("document.title", "draft")
		}
		v.raises(v.do(v.goTo("/plain")), "beforeunload ")
		v.do(v.answer(true, ""))
		v.is("document.title", "plain")
	})
}

func TestAPageThatNeverFinishes(t *testing.T) {
	t.Parallel()
	limits := patient
	limits.Load, limits.Requests = 300*time.Millisecond, 300*time.Millisecond
	var held atomic.Bool
	b := start(t, drive.Config{Limits: limits, Held: held.Load})
	// Only the wait that is tested may run out.
	unhurried := func(work func()) {
		held.Store(true)
		defer held.Store(false)
		work()
	}
	loadSlowly := func(v *visit, path string) drive.Outcome {
		held.Store(true)
		go func() {
			_ = v.tabs.Await(v.ctx, func() bool { return v.tab.Main.Document().URL == v.url(path) })
			_ = v.tab.Main.Call(v.ctx, nil, `async () => { while (!document.querySelector("h1")) await driveQuiet.frames(1) }`)
			held.Store(false)
		}()
		return v.do(v.goTo(path))
	}
	b.run(t, "its document", func(t *testing.T, v *visit) {
		v.mux.HandleFunc("/half", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<!doctype html><h1>So far</h1>", strings.Repeat(" ", 2000))
			_ = http.NewResponseController(w).Flush()
			<-v.ending
		})
		if outcome := loadSlowly(v, "/half"); !outcome.Loading {
			t.Errorf("got %+v", outcome)
		}
		v.shows("So far")
		unhurried(v.recovers)
	})
	b.run(t, "an image", func(t *testing.T, v *visit) {
		v.serve("/image", `<img src=/never><button id=b onclick="seen.push(1)">B</button><h1>End</h1>`)
		if outcome := loadSlowly(v, "/image"); !outcome.Loading {
			t.Errorf("got %+v", outcome)
		}
		unhurried(func() { v.do(v.click("#b")) })
		v.is("seen", "1")
	})
	b.run(t, "a server that does not answer", func(t *testing.T, v *visit) {
		unhurried(func() { v.open(`<a id=a href=/never>Stay</a>`) })
		if outcome := v.do(v.click("#a")); !outcome.Abandoned {
			t.Errorf("got %+v", outcome)
		}
		v.fails(v.goTo("/never"), fault.Network, "No page was loaded")
		v.shows("Stay")
	})
}

func TestAPageThatSpinsOrCrashes(t *testing.T) {
	t.Parallel()
	limits := patient
	limits.Script = 1500 * time.Millisecond
	b := start(t, drive.Config{Limits: limits})
	const spinSoon = "void setTimeout(() => { for (;;); })"
	b.run(t, "on load, on a click and while it is read", func(t *testing.T, v *visit) {
		if outcome := v.open(`<button id=b onclick="for (;;);">Spin</button><script>for (;;);</script>`); !outcome.Stopped {
			t.Errorf("got %+v", outcome)
		}
		if outcome := v.do(v.click("#b")); !outcome.Stopped {
			t.Errorf("got %+v", outcome)
		}
		v.is(spinSoon, "undefined")
		v.shows("Spin")
	})
	b.run(t, "again and again, and is left", func(_ *testing.T, v *visit) {
		v.open(`<h1>Spin</h1>`)
		v.is("void setInterval(() => { for (;;); })", "undefined")
		v.recovers()
	})
	b.run(t, "in a way that cannot be stopped, and is left", func(_ *testing.T, v *visit) {
		v.open(`<h1>Spin</h1>`)
		v.is("void (clearTimeout = () => {}, setInterval(() => { for (;;); }))", "undefined")
		v.recovers()
	})
	b.run(t, "in laying out 50 MB of text, and is left", func(t *testing.T, v *visit) {
		v.open(`<button id=b onclick="document.body.append('word '.repeat(1e7))">Grow</button>`)
		// A fast machine may get through it.
		if _, err := v.Do(v.ctx, v.tab, v.click("#b")); err != nil && (!fault.Is(err, fault.Limit) || !strings.Contains(err.Error(), "browser_navigate")) {
			t.Errorf("got %v", err)
		}
		v.recovers()
	})
	b.run(t, "and is closed", func(t *testing.T, v *visit) {
		v.open(`<h1>Spin</h1>`)
		v.is(spinSoon, "undefined")
		must(t, v.tab.Close(v.ctx))
		v.fails(v.press("a"), fault.NotFound, "has closed")
	})
	b.run(t, "in the agent's own function", func(t *testing.T, v *visit) {
		v.open(`<h1>Here</h1>`)
		var result string
		evaluate := func(function string) action {
			return func(ctx context.Context) (err error) {
				result, err = v.Evaluate(ctx, v.tab, function, nil)
				return err
			}
		}
		v.fails(evaluate("() => { for (;;); }"), fault.ScriptError, "cut short")
		v.fails(evaluate("() => new Promise(() => {})"), fault.Limit, "did not finish")
		v.fails(evaluate("() => nothing.here"), fault.ScriptError, "nothing is not defined")
		v.fails(evaluate("() => {"), fault.ScriptError, "SyntaxError")
		if v.do(evaluate("async () => 'x'.repeat(1e7) // long")); len(result) > 70<<10 || !strings.Contains(result, "Cut at 64 KiB") {
			t.Errorf("got %d bytes", len(result))
		}
	})
	b.run(t, "a crash", func(t *testing.T, v *visit) {
		v.open(`<h1>Here</h1>`)
		outcome := v.do(func(ctx context.Context) error {
			_, err := chrome.Call(ctx, v.tab.Session, page.Crash, cdp.Empty{})
			return err
		})
		if !outcome.Crashed {
			t.Errorf("got %+v", outcome)
		}
		v.fails(v.press("a"), fault.Invalid, "has crashed")
		v.recovers()
	})
}

func TestFloodsAndListings(t *testing.T) {
	t.Parallel()
	var reported atomic.Int32
	b := start(t, drive.Config{
		Limits: patient, OnPageError: func(*tabs.Tab, string) { reported.Add(1) },
		Redact: strings.NewReplacer("hunter2", "[secret]").Replace,
	})
	has := func(t *testing.T, text string, err error, wanted ...string) {
		t.Helper()
		must(t, err)
		for _, want := range wanted {
			if unwanted, not := strings.CutPrefix(want, "!"); strings.Contains(text, unwanted) == not || len(text) > 32<<10 {
				t.Errorf("want %s in these %d bytes:\n%.2000s", want, len(text), text)
			}
		}
	}
	b.run(t, "the console", func(t *testing.T, v *visit) {
		v.open(`<script>console.log("a\nb", 1, {c: 2}, [3]); console.debug("fine print"); console.warn("x".repeat(996) + "hunter2"); null.x</script>`)
		text, err := v.Console(v.tab, "", false)
		has(t, text, err, "(Errors: 1, Warnings: 1)", "[LOG] a\n  b 1 {c: 2} [3] @ "+v.url("/"), "[ERROR] TypeError", "!fine print", "!hunt")
		if errors, warnings := v.NewErrors(v.tab); errors != 1 || warnings != 1 || reported.Load() != 1 {
			t.Errorf("got %d errors, %d warnings and %d reports", errors, warnings, reported.Load())
		}
		v.serve("/flood", `<script>for (let i = 0; i < 2000; i++) console.log(i, "y".repeat(2000))</script>`)
		v.do(v.goTo("/flood"))
		text, err = v.Console(v.tab, "debug", false)
		has(t, text, err, "Total messages: 2000", "[LOG] 1999 ", "earlier ones are left out")
		text, err = v.Console(v.tab, "error", true)
		has(t, text, err, "TypeError", "![LOG]")
	})
	b.run(t, "requests", func(t *testing.T, v *visit) {
		v.open(`<script>fetch("/plain?p=hunter2", {method: "POST", body: "the body"}).then(r => r.text()); fetch("/missing").then(r => r.text())</script>`)
		text, err := v.Requests(v.tab, false, "")
		has(t, text, err, "[POST] "+v.url("/plain?p=[secret]")+" => [200] OK", "/missing => [404] Not Found", "!the body", "!"+v.url("/ "))
		text, err = v.Requests(v.tab, true, "/$|hunt")
		has(t, text, err, "[GET] "+v.url("/ => [200]"), "!plain")
	})
	b.run(t, "a request whose answer is never read", func(_ *testing.T, v *visit) {
		v.mux.HandleFunc("/unread", func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("Cache-Control", "no-store"); r.URL.RawQuery == "chunked" {
				_ = http.NewResponseController(w).Flush()
			}
			fmt.Fprint(w, "{}")
		})
		v.open(`<button id=b onclick="for (const q of ['', '?chunked']) fetch('/unread' + q, {method: 'POST'}).then(r => seen.push(r.status))">B</button>`)
		v.do(v.click("#b"))
		v.is("seen", "200,200")
	})
	b.run(t, "pop-ups", func(t *testing.T, v *visit) {
		v.open(`<button id=b onclick="window.open('/plain'); for (let i = 0; i < 10; i++) window.open('/plain')">Open</button>`)
		for range tabLimit + 1 {
			v.do(v.click("#b"))
		}
		if open, refused := len(v.tabs.List()), v.tabs.TakeRefused(); open != tabLimit || refused == 0 {
			t.Errorf("%d tabs are open, and %d were refused", open, refused)
		}
		v.recovers()
	})
}
