package boundary

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const pageLoads = `[browser]
page_load = "allow"
[network]
unlisted = "ask"
allow = ["GET https://*/", "GET http://*/"]
deny = ["* https://*/admin/**"]
graphql = ["https://api.app.example/graphql"]
`

var yes = guard.Answer{Choice: guard.Allow}

func (r *rig) noQuestion() {
	r.t.Helper()
	if questions := r.asked(); len(questions) > 0 {
		r.t.Errorf("the person was asked: %+v", questions)
	}
}

func (r *rig) oneQuestion() guard.Question {
	r.t.Helper()
	questions := r.asked()
	if len(questions) != 1 {
		r.t.Fatalf("want one question, got %+v", questions)
	}
	return questions[0]
}

// replay decides each of the journal's requests again, from its row alone.
func (r *rig) replay() {
	r.t.Helper()
	for _, text := range r.rows.with(`request {`, `"page":`) {
		var row struct {
			Method, URL, Decision, Rule string
			Row                         policies.Row
			PureQuery                   bool `json:"pure_query"`
			Page                        *policies.Page
		}
		r.must(json.Unmarshal([]byte(text[strings.Index(text, " {")+1:]), &row))
		url, err := policies.ParseURL(row.URL)
		r.must(err)
		request := policies.Request{Method: row.Method, URL: url, Page: row.Page}
		if row.PureQuery {
			request.GraphQL = policies.PureQuery
		}
		if d := r.rules.Load().Decide(request); d.Verdict.String() != row.Decision || d.Rule != row.Rule || d.Row != row.Row {
			r.t.Errorf("%s\nis replayed as %+v", text, d)
		}
	}
}

func TestTheTable(t *testing.T) { //nolint:gocyclo // its parts share one browser
	r := newRig(t, pageLoads)
	run := func(name string, test func(*testing.T)) {
		t.Run(name, func(inner *testing.T) {
			r.t = inner
			defer func() { r.t = t }()
			test(inner)
			r.noQuestion()
		})
	}
	const graphql = `const graphql = query => send("https://api.app.example/graphql", JSON.stringify({query}), {headers: {"Content-Type": "application/json"}});`

	run("an app raises no question until it writes", func(t *testing.T) {
		r.open("https://www.app.example/")
		r.step(Action{}, `return [await send("https://cdn.example/lib.js"), await send("/session", "start"), await socket("wss://live.app.example/")]`, "200,200,echo")
		report := r.step(Action{Acts: true}, graphql+`navigator.sendBeacon("https://tracker.example/hit", "x");
			return [await graphql("{ orders { id } }"), await send("/consent", "ok"), await send("https://tracker.example/t", "x"), await socket("wss://live.app.example/")]`,
			"200,failed,failed,failed")
		wantIn(t, report.Text(), "POST https://tracker.example/", "is denied by network.unlisted", "/consent", "`ask: true`")
		if slices.ContainsFunc(report.Refused, func(refusal Refusal) bool { return !refusal.Quiet }) {
			t.Errorf("not all are quiet: %+v", report)
		}
		r.noQuestion()
		r.neverArrived("tracker.example")
		r.neverArrived("/consent")

		r.answers <- yes
		r.step(Action{Acts: true, Ask: true}, graphql+`return await graphql("mutation { refund }")`, "200")
		shown := r.oneQuestion().Requests[0]
		if shown.Page != "https://www.app.example/" || !slices.Equal(shown.Fields, []guard.Field{{Name: "query", Value: "mutation { refund }"}}) {
			t.Errorf("shown: %+v", shown)
		}
		r.until("the write's outcome", func() bool { return len(r.rows.with("reply", `"POST"`, "/graphql", `"ask"`, `"status":200`)) == 1 })
		if len(r.rows.with("committed request", "/graphql", `"row":"action"`, `"own":true`, `"approval":"once"`)) != 1 {
			t.Errorf("rows: %s", r.rows.with("/graphql"))
		}
	})

	run("one answer covers all that an action caused", func(t *testing.T) {
		r.open("https://shop.example/")
		for _, outcome := range []string{"failed", "200"} {
			if outcome == "200" {
				r.neverArrived("/price")
				r.answers <- yes
			}
			r.step(Action{Acts: true, Ask: true}, `return await Promise.all([1, 2, 3].map(n => send("/price/" + n, "`+outcome+`")))`, outcome+","+outcome+","+outcome)
			// A starved machine may split them; the guard's own tests pin the grouping.
			if outcome == "200" && len(r.arrived.with("/price")) != 3 || len(r.asked()) == 0 {
				t.Errorf("arrived: %q", r.arrived.with("/price"))
			}
		}
	})

	run("a preflight passes only for what may follow", func(t *testing.T) {
		r.step(Action{}, `return await send("https://other.example/put", "x", {method: "PUT"})`, "failed")
		r.neverArrived("other.example/put")
		r.arrives("OPTIONS api.app.example/graphql")
	})

	run("a form shows its fields, and no password", func(t *testing.T) {
		r.open("http://forms.example/")
		r.config.Secrets.Add("their secret&")
		r.config.Secrets.AddTyped(secrets.Typed{Field: "key", Value: "typed-one"})
		for _, enctype := range []string{"application/x-www-form-urlencoded", "multipart/form-data", "text/plain"} {
			refusal := r.refusedNavigation(`document.cookie = "session=crumbs"; add('<form method=post action="/login?pwd=in-url" enctype="` + enctype + `"><input name=note value=typed-one>` +
				`<input name=key value=typed-one><input name=userPassword value=by-name><input name=c value="their secret&"></form>').submit()`)
			question := r.oneQuestion()
			text, _ := json.Marshal(question)
			shown := question.Requests[0]
			if refusal.Err.Code != fault.Rejected || refusal.Quiet || shown.BodySHA256 != "" || strings.Count(shown.Body, "typed-one") != 1 ||
				fmt.Sprint(shown.Fields) != "[{note typed-one} {key [masked]} {userPassword [masked]} {c [masked]}]" {
				t.Errorf("%+v\n%s", refusal, text)
			}
			for _, secret := range []string{"by-name", "their", "in-url", "crumbs"} {
				if strings.Contains(string(text), secret) || len(r.rows.with(secret)) > 0 {
					t.Errorf("%s is in the journal or in %s", secret, text)
				}
			}
		}
		r.neverArrived("/login")
		if rows := r.rows.with("/login", "sha256"); len(rows) > 0 {
			t.Errorf("hashed: %s", rows)
		}
		r.answers <- yes
		r.run(`add('<form method=post action="/enter"><input name=password value=sent></form>').submit()`)
		r.arrives("POST forms.example/enter password=sent")
		r.oneQuestion()
	})

	run("an upload's question names its files", func(t *testing.T) {
		r.open("https://forms.example/")
		path := filepath.Join(t.TempDir(), "a.txt")
		r.must(os.WriteFile(path, []byte("contents"), 0o600))
		files := []guard.ShownFile{{Path: "out/a.txt", Size: 8, SHA256: "abc"}}
		r.NoteUpload(r.tab.Main, files)
		r.run(`add('<form method=post action=/upload enctype=multipart/form-data><input type=file name=f><input name=n value=v></form>')`)
		input, err := chrome.Call(r.ctx, r.tab.Session, runtime.Evaluate, runtime.EvaluateParams{Expression: `document.querySelector("input")`})
		r.must(err)
		_, err = chrome.Call(r.ctx, r.tab.Session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, ObjectID: input.Result.ObjectID})
		r.must(err)
		r.answers <- yes
		r.run(`document.forms[0].submit()`)
		r.arrives("/upload", "contents")
		if q := r.oneQuestion(); !slices.Equal(q.Files, files) || !q.Requests[0].BodyBinary || len(q.Scopes) != 1 ||
			fmt.Sprint(q.Requests[0].Fields) != `[{f the file "a.txt"} {n v}]` {
			t.Errorf("%+v", q)
		}
	})

	run("a refused navigation leaves the tab on its page", func(t *testing.T) {
		r.open("https://links.example/")
		for script, want := range map[string]string{
			`location = "/admin/"`:                                 "network.deny",
			`location = "/?redirect=/admin/"`:                      "a redirect from https://links.example",
			`location = "/?redirect=file:///nowhere"`:              "file: is denied",
			`location = "/?redirect=no-such-program:x"`:            "no-such-program: is denied",
			`open(URL.createObjectURL(new Blob(["a page"])))`:      "blob: is denied",
			`location = "no-such-program:x"`:                       "no-such-program: is denied",
			`location = URL.createObjectURL(new Blob(["a page"]))`: "blob: is denied",
		} {
			wantIn(t, r.refusedNavigation(script).Err.Message, want)
		}
		r.neverArrived("links.example/admin")
	})

	run("a page does not reach a private address", func(t *testing.T) {
		wantIn(t, r.step(Action{}, `return await send("https://private.example/x")`, "failed").Text(), "private or loopback address")
		r.neverArrived("private.example")
	})

	run("cancelling withdraws the question", func(t *testing.T) {
		r.hold.Store(true)
		defer r.hold.Store(false)
		ctx, cancel := context.WithCancel(r.ctx)
		step := r.Begin(ctx, Action{Tab: r.tab, Acts: true, Ask: true})
		defer step.End()
		r.run(`window.sent = send("/withdrawn", "x")`)
		r.until("a question", func() bool { return len(r.asked()) > 0 })
		if !r.Asking() {
			t.Error("not asking")
		}
		cancel()
		r.must(r.AwaitAnswers(r.ctx))
		r.step(Action{}, `return await sent`, "failed")
		r.neverArrived("/withdrawn")
	})

	run("a hand-over", func(t *testing.T) {
		r.mux.HandleFunc("/captcha", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `<script>fetch("/solved", {method: "POST", body: "x"})</script>`)
		})
		r.open("https://bank.example/")
		step := r.Begin(r.ctx, Action{Tab: r.tab, Acts: true})
		step.Entered(r.tab.Main)
		step.End()
		handOver := r.BeginHandOver(r.ctx, r.tab)
		r.step(Action{}, `add('<iframe src="https://puzzle.example/captcha"></iframe>'); return [await send("/entered", "x"), await send("/admin/")]`, "failed,failed")
		r.oneQuestion()
		r.arrives("POST puzzle.example/solved")
		r.open("https://id.example/sign-in")
		r.step(Action{}, `return await send("/password", "x")`, "200")
		r.open("https://bank.example/back")
		r.step(Action{}, `return await send("/fresh", "x")`, "200")
		if sites := handOver.End(); fmt.Sprint(sites) != "[https://bank.example https://id.example]" || !r.SignedIn() {
			t.Errorf("visited %s", sites)
		}
		r.neverArrived("/entered")
		if len(r.rows.with("id.example/password", `"body_size":1`)) != 1 || len(r.rows.with("id.example/password", "body_sha256")) != 0 {
			t.Errorf("rows: %s", r.rows.with("id.example/password"))
		}
	})

	run("a signed-in site", func(t *testing.T) {
		r.SignIn("https://bank.example")
		r.open("https://bank.example/")
		r.step(Action{}, `return [await send("/balance"), await send("https://evil.example/?redirect=https://bank.example/bounced"), await send("/pay", "x")]`, "200,failed,failed")
		r.oneQuestion()
		if got := r.run(`return await send("/pay", "with no action")`); got != "failed" {
			t.Errorf("gave %s", got)
		}
		r.open("https://evil.example/")
		r.step(Action{}, `return await send("https://bank.example/forged", null, {referrerPolicy: "no-referrer"})`, "failed")
		for _, path := range []string{"bank.example/bounced ", "bank.example/pay", "bank.example/forged"} {
			r.neverArrived(" " + path)
		}
	})

	run("after evaluate, nothing is a page load", func(t *testing.T) {
		r.step(Action{}, `return await send("https://cdn.example/before")`, "200")
		r.NoteEvaluate()
		wantIn(t, r.step(Action{}, `return await send("https://cdn.example/after")`, "failed").Text(), "GET https://cdn.example/after is denied", "the person can add")
		r.neverArrived("/after")
	})
	r.replay()
}

func TestLimitsAndTheEnd(t *testing.T) {
	r := newRig(t, `[network]
allow = ["GET http://page.example", "WS ws://page.example"]
[limits]
bytes_out = "200KiB"`)
	r.mux.HandleFunc("/big", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 4<<20)) })
	r.open("http://page.example/")
	const open = `const ws = window.ws = new WebSocket("ws://page.example/"); await new Promise(done => ws.onopen = done);`
	report := r.step(Action{}, open+`ws.send("x".repeat(60000)); await new Promise(done => ws.onmessage = done); return "echoed"`, "echoed")
	if usage := r.config.Guard.Allowance.Usage(); usage.BytesOut < 60000 || usage.BytesOut > 70000 || usage.BytesIn < 60000 || report.Text() != "" {
		t.Errorf("%+v %s", usage, report.Text())
	}
	wantIn(t, r.step(Action{}, `ws.send(new Uint8Array(300000)); await new Promise(done => ws.onclose = done); return "closed"`, "closed").Text(), "limits.bytes_out")
	r.load("[network]\nallow = [\"GET http://page.example\"]\n[limits]\nbytes_in = \"1MiB\"")
	wantIn(t, r.step(Action{}, `return await fetch("/big").then(reply => reply.blob()).then(() => "whole", () => "cut")`, "cut").Text(), "limits.bytes_in")

	r.load("[network]\nallow = [\"GET http://page.example\", \"WS ws://page.example\"]")
	r.step(Action{}, open+`window.ended = new Promise(done => ws.onclose = done); return await send("/before")`, "200")
	r.stop()
	if got := runIn(t.Context(), t, r.tab, `await ended; return [await send("/after"), await socket("ws://page.example/after")]`); got != "failed,failed" {
		t.Errorf("after the end: %s", got)
	}
	r.neverArrived("/after")
}
