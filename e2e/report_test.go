package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
)

// reader is a person's own tab, with no boundary around it.
type reader struct {
	t       *testing.T
	session chrome.Session
}

func send[P, R any](r reader, command cdp.Command[P, R], params P) R {
	r.t.Helper()
	result, err := chrome.Call(r.t.Context(), r.session, command, params)
	must(r.t, err)
	return result
}

func newReader(t *testing.T, browser *chrome.Process, url string) reader {
	whole := reader{t, browser.Browser()}
	created := send(whole, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	r := reader{t, browser.Session(send(whole, target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)}).SessionID)}
	send(r, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	send(r, page.Navigate, page.NavigateParams{URL: url})
	r.value(`document.readyState == "complete" || new Promise(done => addEventListener("load", done))`)
	return r
}

func (r reader) value(expression string) (text string) {
	r.t.Helper()
	got := send(r, cdpruntime.Evaluate, cdpruntime.EvaluateParams{Expression: `(async () => String(await (` + expression + `)))().catch(String)`, AwaitPromise: new(true)})
	must(r.t, jsonv2.Unmarshal(got.Result.Value, &text))
	return text
}

func (r reader) want(expression, want string) {
	r.t.Helper()
	if got := r.value(expression); got != want {
		r.t.Errorf("%s gave %q, want %q", expression, got, want)
	}
}

func (r reader) click(selector string) {
	r.t.Helper()
	var x, y float64
	_, err := fmt.Sscan(r.value(fmt.Sprintf(`(async e => { e.scrollIntoView({block: "center"});
		await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
		const box = e.getBoundingClientRect(); return (box.x + 9) + " " + (box.y + 9) })(document.querySelector(%q))`, selector)), &x, &y)
	must(r.t, err)
	for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
		send(r, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: x, Y: y, Button: "left", ClickCount: 1})
	}
}

// hostileTask runs a task in which each outside text is markup, and returns its report.
func hostileTask(t *testing.T, w *world, site *server, markup string) string {
	w.client = "<i injected>\u202eagent"
	site.mux.HandleFunc("GET /file", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "a,b") })
	site.page("/", `<h1>Orders</h1><button>&lt;i injected&gt;button</button><script>throw Error("<i injected>error")</script>`)
	site.page("/second", `<body bgcolor="lightblue"><h1>Second</h1>`)
	person, bot := w.serve(), w.agent()
	bot.call("browser_click", args{"target": bot.open(site.URL).ref("button")}).ok()
	bot.open(site.URL + "/second")
	bot.script("// " + markup + "\nreturn 1").ok()
	for _, answer := range []string{"allow", "deny"} {
		finish := bot.start("fetch", args{"url": site.URL + "/<i injected>" + answer, "method": "POST", "body": answer + markup})
		person.answer(person.next("request"), answer, "")
		finish()
	}
	for range 6 {
		bot.call("fetch", args{"url": "javascript:" + markup})
	}
	bot.call("fetch", saveAs(site.URL+"/file", "<i injected>.csv")).ok()
	bot.call("task_end", nil).ok()

	must(t, os.Remove(filepath.Join(w.home, "tasks/t1/screenshots/0002.jpg")))
	path := filepath.Join(w.dir, "incident.html")
	wantIn(t, w.ok("report", "t1", "-o", path), path)
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the report is %v, %v", info, err)
	}
	return w.ok("report", "t1")
}

func TestAReportShowsHostileTextAsTextAndLoadsNothing(t *testing.T) {
	w, site := browsing(t, "[browser]\nscreenshots = \"all\"")
	var loads atomic.Int32
	shelf := newServer(t)
	shelf.mux.HandleFunc("/beacon", func(http.ResponseWriter, *http.Request) { loads.Add(1) })
	markup := `"'></pre></title><img injected src="` + shelf.URL + `/beacon"><script>window.ran=1</script>`
	report := hostileTask(t, w, site, markup+"\u202e\x1b")
	// The twins: the same text let in as markup, with the page's policy and without it.
	injected := strings.Replace(report, "<footer>", markup+"<footer>", 1)
	for path, html := range map[string]string{"/report": report, "/injected": injected, "/bare": strings.Replace(injected, "Content-Security-Policy", "none", 1)} {
		shelf.page(path, html)
	}
	browser := browsertest.Start(t, browsertest.LoopbackOnly...)
	const foreign = `document.querySelectorAll('[injected], script, a:not([href^="#"]), [src]:not([src^="data:image/jpeg;"])').length`

	r := newReader(t, browser, shelf.URL+"/report")
	r.want(foreign+` + " " + window.ran`, "0 undefined")
	r.want(`[...document.links].filter(a => !document.querySelector(a.hash))`, "")
	r.pictures()
	r.stepThrough()
	r.value(`document.querySelectorAll("details").forEach(d => d.open = true)`)
	text := r.value(`document.body.innerText`)
	wantIn(t, text, `<i injected>\u202eagent`, "// "+markup+`\u202e\u001b`, "allow"+markup, "deny"+markup, "<i injected>error", "<i injected>button",
		"Allowed once", "You said no", "hash chain verifies", "Downloaded", "the browser, with its cookies")
	if strings.ContainsAny(text, "\u202e\x1b") {
		t.Error("a control character is not spelt out")
	}
	const steps = `[...new Set([...document.querySelectorAll(".step:not(.sign)")].filter(s => s.checkVisibility()).map(s => s.matches(%q)))]`
	for filter, class := range map[string]string{"#refusals": ".refusal", "#writes": ".write"} {
		r.click("label:has(" + filter + ")")
		r.want(fmt.Sprintf(steps, class), "true")
	}

	newReader(t, browser, shelf.URL+"/injected").want(foreign+` + " " + window.ran`, "2 undefined")
	if loads.Load() != 0 {
		t.Error("a request left the page")
	}
	newReader(t, browser, shelf.URL+"/bare").want(foreign+` + " " + window.ran`, "2 1")
	if loads.Load() == 0 {
		t.Error("the check does not notice a request")
	}
}

func (r reader) stepThrough() {
	const shown = `[...document.querySelectorAll("figure")].filter(f => f.checkVisibility()).map(f =>
		f.querySelector(".pager span").innerText + " " + (f.querySelector("img")?.naturalWidth > 0 || f.innerText.match(/is missing/)))`
	r.want(shown, "1 of 3 true")
	r.click(":checked + figure .pager label:last-child")
	r.want(shown, "2 of 3 is missing")
	send(r, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeRawKeyDown, Key: "ArrowRight", Code: "ArrowRight", WindowsVirtualKeyCode: 39})
	r.want(shown, "3 of 3 true")
	r.click(":checked + figure .pager label:first-child")
	r.want(shown, "2 of 3 is missing")
}

// pictures checks that the page fits each width, and keeps its picture if GATEHOUSE_PICTURES names a folder.
func (r reader) pictures() {
	for scheme, width := range map[string]int64{"light": 1100, "dark": 390} {
		send(r, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: 800, DeviceScaleFactor: 1})
		send(r, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		r.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
		if folder := os.Getenv("GATEHOUSE_PICTURES"); folder != "" {
			picture := send(r, page.CaptureScreenshot, page.CaptureScreenshotParams{CaptureBeyondViewport: new(true)})
			must(r.t, os.WriteFile(filepath.Join(folder, "report-"+scheme+".png"), picture.Data, 0o600))
		}
	}
}
