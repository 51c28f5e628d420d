package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/browser/browsertest"
	"gatehouse/internal/xtest"
	"gatehouse/sandbox/guard"
)

const (
	liveWindow    = "Gatehouse: over to you"
	theirPassword = "Tr0ub4dor-staple"
	theirSession  = "5e55104-0123456789abcdef"
)

// portal is a site that signs people in at a second, and shows a CAPTCHA of a third.
type portal struct {
	site, signIn, captcha *httptest.Server
	seen                  sync.Map // "METHOD /path value"
}

// Each part of a page is a quarter of its height, so that all are in view at any size.
const quarters = `<!doctype html><style>body,form{margin:0}input,button,iframe{display:block;box-sizing:border-box;width:100%;height:25vh;font:20px sans-serif}</style>`

func (w *world) withPortal(extra string) *portal {
	browsertest.Path(w.t)
	p := &portal{}
	var hosts, rules []string
	for _, server := range []**httptest.Server{&p.site, &p.signIn, &p.captcha} {
		*server = httptest.NewServer(p)
		w.t.Cleanup((*server).Close)
		hosts, rules = append(hosts, (*server).Listener.Addr().String()), append(rules, "GET "+(*server).URL)
	}
	w.policy(fmt.Sprintf("[network]\ninternal = [\"%s\"]\nallow = [\"%s\"]\nunlisted = \"ask\"\n%s\n", strings.Join(hosts, `", "`), strings.Join(rules, `", "`), extra))
	return p
}

func (p *portal) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.seen.Store(strings.TrimSpace(r.Method+" "+r.URL.Path+" "+r.PostFormValue("v")), true)
	w.Header().Set("Content-Type", "text/html")
	page := func(body string) { fmt.Fprint(w, quarters, body) }
	switch r.URL.Path {
	case "/":
		if cookie, err := r.Cookie("sid"); err != nil || cookie.Value != theirSession {
			http.Redirect(w, r, p.signIn.URL+"/sign-in", http.StatusFound)
			return
		}
		page(`<h1>Your invoices</h1><p id=p></p><script>p.textContent = document.cookie + " " + localStorage.note</script>`)
	case "/sign-in":
		page(`<form method=post action=/check><input name=v type=password placeholder="Your password" onfocus="fetch('/focused')">
			<button type=button onclick="v.type = 'text'; fetch('/shown')">Show password</button>
			<iframe src="` + p.captcha.URL + `/puzzle"></iframe><button>Sign in now</button></form>`)
	case "/puzzle":
		page(`<button style="height:100vh" onclick="fetch('/solve', {method: 'POST', body: new URLSearchParams({v: event.isTrusted})})">I am a person</button>`)
	case "/check":
		http.Redirect(w, r, p.site.URL+"/back", http.StatusSeeOther)
	case "/back":
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: theirSession})
		page(`<p>A careless site says ` + theirPassword + `</p><script>localStorage.note = "remembered"; fetch("/landed")</script>`)
	case "/code":
		page(`<form method=post action=/verify><input id=code name=v aria-label="Your number"><button id=go>Verify</button></form>`)
	case "/verify":
		page(`<p>Accepted ` + r.PostFormValue("v") + `</p>`)
	}
}

func (p *portal) saw(request string) bool {
	_, seen := p.seen.Load(request)
	return seen
}

func wantNowhere(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if at := strings.Index(text, secret); at >= 0 {
			t.Errorf("%q shows in: %.400s", secret, text[max(0, at-200):])
		}
	}
}

// screenshot returns what the agent is given of the page as a picture.
func (a *agent) screenshot() string {
	got, err := a.session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: "browser_take_screenshot", Arguments: args{}})
	must(a.t, err)
	for _, content := range got.Content {
		if picture, ok := content.(*sdk.ImageContent); ok {
			return string(picture.Data)
		}
	}
	text, _ := json.Marshal(got)
	a.t.Fatalf("there is no picture in %s", text)
	return ""
}

func TestACodeReachesTheSiteAndNobodyElse(t *testing.T) {
	w := newWorld(t)
	p := w.withPortal("")
	person, a := w.serve(), w.agent()
	var told, pictures []string
	for _, code := range []string{"481726", "905533"} {
		a.call("browser_navigate", args{"url": p.site.URL + "/code"}).ok("Your number")
		paused := a.start("pause_for_human", args{"kind": "code", "reason": "2FA", "target": "#code"})
		q := person.next("human")
		wantIn(t, q.Summary, p.site.URL)
		_, err := fmt.Fprintf(person.answers, `{"id":%q,"answer":"allow","code":%q}`+"\n", q.ID, code)
		must(t, err)
		told = append(told, paused().ok().text, a.call("browser_snapshot", args{}).ok("Your number").text)
		a.call("browser_press_key", args{"key": "Tab"}).ok() // a caret blinks
		pictures = append(pictures, a.screenshot())
	}
	if pictures[0] != pictures[1] {
		t.Error("a screenshot tells one code from another")
	}

	clicked := a.start("browser_click", args{"target": "#go"})
	q := person.next("request")
	person.answer(q, "allow", "once")
	told = append(told, fmt.Sprint(q), clicked().ok("Accepted").text, a.call("browser_network_requests", args{}).ok().text)
	if !p.saw("POST /verify 905533") {
		t.Error("the code did not arrive")
	}
	a.call("task_end", args{}).ok()
	wantNowhere(t, strings.Join(told, "\n")+w.ok("log", "--json"), "481726", "905533", guard.Hash([]byte("v=905533")))
}

func TestAnUnansweredHandOverStopsTheTask(t *testing.T) {
	w := newWorld(t)
	p := w.withPortal("")
	w.settings("[ask]\ntimeout = \"1s\"\n")
	person, a := w.serve(), w.agent()
	a.call("browser_navigate", args{"url": p.site.URL}).ok("Sign in")
	a.call("pause_for_human", args{"kind": "login", "reason": "sign in"}).fails("unanswered", "stopped")
	person.next("human")
	next := a.start("browser_snapshot", args{})
	person.next("resume")
	if !next().failed {
		t.Error("the agent went on")
	}
}

func TestAPersonSignsInThroughTheLiveViewAndKeepsTheLogin(t *testing.T) {
	s := &seat{world: newWorld(t), desktop: xtest.Start(t)}
	p := s.withPortal("[logins.portal]")
	s.settings(patientAgents)
	s.startTray()
	s.desktop.Wait(t, mainWindow)
	a := s.agent()
	a.call("browser_navigate", args{"url": p.site.URL}).ok("Sign in")
	paused := a.start("pause_for_human", args{"kind": "login", "reason": "Please sign in, so that I can fetch the invoices."})
	window := s.desktop.Wait(t, liveWindow)
	// A click that comes before the picture is lost, as a person's would be.
	click := func(label, request string) { window.ClickUntil(t, label, func() bool { return p.saw(request) }) }
	click("Your password", "GET /focused")
	window.Type(t, theirPassword)
	click("Show password", "GET /shown")
	click("I am a person", "POST /solve true")
	keep := window.Where(t, "Keep this login*")
	s.desktop.ClickAt(t, keep)
	s.desktop.ClickAt(t, keep.Add(image.Pt(200, 0))) // the box for its name
	window.Press(t, "ctrl+a", "p", "o", "r", "t", "a", "l")
	click("Sign in now", "POST /check "+theirPassword)
	eventually(t, "the way back to the site", func() bool { return p.saw("GET /landed") })
	window.ClickUntil(t, "Done", window.Gone)

	told := paused().ok("[logins.portal]").text + a.call("browser_snapshot", args{}).ok("A careless site says").text
	told += a.call("browser_navigate", args{"url": p.site.URL}).ok("Your invoices").text
	a.call("task_end", args{}).ok()
	told += a.call("browser_navigate", args{"url": p.site.URL}).ok("Your invoices", "remembered").text
	a.call("task_end", args{}).ok()
	wantIn(t, s.ok("logins"), "portal", p.site.URL, p.signIn.URL)
	wantNowhere(t, told+s.ok("log", "--json")+s.read("logins/login-portal.age"), theirPassword, theirSession, guard.Hash([]byte("v="+theirPassword)))

	s.ok("logins", "forget", "portal")
	a.call("browser_navigate", args{"url": p.site.URL}).ok("Sign in")
}

func TestTrayWithADeadDisplayStartsNoCore(t *testing.T) {
	xtest.Start(t) // skips where the tray app cannot be built
	w := newWorld(t)
	program, err := buildTray()
	must(t, err)
	w.program, w.env = program, append(w.env, "DISPLAY=gone")
	got := w.run("")
	wantIn(t, got.stderr, "no display", "gatehouse serve")
	if _, err := os.Stat(w.home); got.exit != 1 || err == nil {
		t.Errorf("it exited with %d, and looking for its home gave %v", got.exit, err)
	}
}
