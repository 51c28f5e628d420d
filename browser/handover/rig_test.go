package handover_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
	"gatehouse/browser/handover"
	"gatehouse/browser/secrets"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// Each child of a page's body is a row of this height, so that a test can click by number.
const style = `<!doctype html><meta charset=utf-8><style>body,form{margin:0}input,button,select,iframe{display:block;box-sizing:border-box;width:300px;height:50px;border:0}</style>`

// rig is a browser, a site, and a person whom the test plays.
type rig struct {
	*testing.T
	ctx     context.Context
	config  handover.Config
	tab     *tabs.Tab
	port    string
	arrived chan string // each POST, with whether its body was a secret by then
	begun   atomic.Int32
	person  func(guard.Question) guard.Answer
}

func (r *rig) Ask(_ context.Context, q guard.Question) (guard.Answer, error) { return r.person(q), nil }
func (r *rig) Append(string, any)                                            {}
func (r *rig) Commit(string, any) error                                      { return nil }

// newRig opens the page "/" at a.test. PORT in a page stands for the server's.
func newRig(t *testing.T, pages map[string]string) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	r, hidden := &rig{T: t, ctx: ctx, arrived: make(chan string, 10)}, &secrets.Set{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			value := request.FormValue("v")
			r.arrived <- fmt.Sprintf("%s masked=%t", value, hidden.Mask(value) != value)
			w.Header()["Set-Cookie"] = []string{"sid=0123456789abcdef; HttpOnly", "theme=dark-blue"}
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, style, strings.ReplaceAll(pages[request.URL.Path], "PORT", r.port))
	}))
	t.Cleanup(server.Close)
	r.port = server.URL[strings.LastIndexByte(server.URL, ':')+1:]

	conn := browsertest.Start(t, browsertest.LoopbackOnly...).Conn
	all, err := tabs.Track(ctx, conn, tabs.Config{Script: sight.Script(), Prepare: func(*tabs.Tab, chrome.Session) {}, Limit: func() int { return 5 }})
	r.must(err)
	rules := &policies.Rules{Policy: &policies.Policy{Limits: policies.Limits{Time: time.Hour, Requests: 1000}}}
	r.config = handover.Config{
		Conn: conn, Tabs: all, Secrets: hidden, Sight: sight.New(all, hidden), CanShow: true,
		Guard: guard.New(guard.Config{Rules: func() *policies.Rules { return rules }, Recorder: r, Approver: r}),
		Begin: func(context.Context) func() []string {
			r.begun.Add(1)
			return func() []string { return []string{"http://a.test"} }
		},
		TypeInto: func(ctx context.Context, field sight.Element, text string) error {
			r.must(field.Frame.Call(ctx, nil, `(e) => e.focus()`, field.Object))
			_, err := chrome.Call(ctx, r.tab.Session, input.InsertText, input.InsertTextParams{Text: text})
			return err
		},
	}
	r.tab, err = all.New(ctx)
	r.must(err)
	r.open("a.test")
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) origin(host string) string { return "http://" + host + ":" + r.port }

func (r *rig) open(host string) {
	r.must(r.tab.Main.Call(r.ctx, nil, `() => {}`)) // a new tab must be set up first
	before := r.tab.Main.Document().Number
	chrome.Send(r.tab.Session, page.Navigate, page.NavigateParams{URL: r.origin(host)})
	r.must(r.config.Tabs.Await(r.ctx, func() bool { d := r.tab.Main.Document(); return d.Number != before && d.Origin == r.origin(host) }))
	r.loaded(r.tab)
}

// loaded waits until a tab has been drawn, and so takes input.
func (r *rig) loaded(tab *tabs.Tab) {
	r.must(tab.Main.Call(r.ctx, nil, `async () => { while (document.readyState != "complete") await new Promise(requestAnimationFrame) }`))
	for _, frame := range tab.Frames() {
		r.must(frame.Call(r.ctx, nil, `async () => { for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame) }`))
	}
}

// hand gives the tab to the person, who does something and presses Done.
func (r *rig) hand(do func(seat)) {
	r.Helper()
	r.person = func(q guard.Question) guard.Answer {
		s := seat{r, q.Human.View}
		s.until(func(scene guard.Scene) bool { return len(scene.JPEG) > 0 && scene.Width > 0 })
		do(s)
		return guard.Answer{Choice: guard.Allow}
	}
	_, err := handover.New(r.config).Pause(r.ctx, r.tab, "login", "please", nil)
	r.must(err)
}

func (r *rig) wantArrival(want string) {
	r.Helper()
	select {
	case got := <-r.arrived:
		if got != want {
			r.Errorf("the server got %q, want %q", got, want)
		}
	case <-r.ctx.Done():
		r.Fatalf("%q never arrived", want)
	}
}

func (r *rig) wantFault(err error, code fault.Code, part string) {
	r.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), part) {
		r.Errorf("got %v, want %s with %q", err, code, part)
	}
}

// seat is the person's side of a view.
type seat struct {
	*rig
	guard.View
}

func (s seat) until(shown func(guard.Scene) bool) guard.Scene {
	s.Helper()
	for {
		scene, err := s.Next(s.ctx)
		if s.must(err); shown(scene) {
			return scene
		}
	}
}

func (s seat) click(row int) {
	for _, gesture := range []guard.Gesture{guard.Press, guard.Release} {
		s.Send(guard.Input{Gesture: gesture, X: 150, Y: float64(25 + 50*row)})
	}
}

func (s seat) write(text string) {
	for _, r := range text {
		s.Send(guard.Input{Gesture: guard.Type, Text: string(r)})
	}
}

func (s seat) press(key string) { s.Send(guard.Input{Gesture: guard.Key, Text: key}) }
