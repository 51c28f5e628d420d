package e2e

import (
	"fmt"
	"net/http"
	"testing"
)

func TestAJobRunsAgainUnderThePolicyLearnedFromIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := newServer(t)
	w.policy(fmt.Sprintf("[network]\ninternal = [%q]\nallow = [\"* %s\"]\ndeny = [\"* %[2]s/orders/13\"]", site.host(), site.URL))
	job := func(calls string) string {
		return w.ok("run", "--unattended", w.script(fmt.Sprintf(`const got = [];
for (const [method, path] of %s) {
  try { got.push((await api.fetch(%q + path, {method})).status) } catch (e) { got.push(e.code) }
}
return got.join(" ")`, calls, site.URL)))
	}
	wantIn(t, job(`[["GET", "/orders/7?full=1"], ["POST", "/orders/7/notes"], ["GET", "/orders/13"]]`), "200 200 denied")

	learned := w.ok("policy", "learn", "t1")
	t.Log(learned)
	wantIn(t, learned, "hijacked", "GET "+site.URL+"/orders/*", "[[test]]")
	w.write("policies/default.toml", learned)
	wantIn(t, w.ok("policy", "check"), "tests pass")

	wantIn(t, job(`[["GET", "/orders/8"], ["POST", "/orders/8/notes"], ["GET", "/orders/13"], ["DELETE", "/orders/8"], ["GET", "/admin"]]`), "200 200 denied denied denied")
	if gets, posts, deletes := len(site.received("GET")), len(site.received("POST")), len(site.received("DELETE")); gets != 2 || posts != 2 || deletes != 0 {
		t.Errorf("the site got %d GETs, %d POSTs and %d DELETEs", gets, posts, deletes)
	}
	if got := w.run("", "policy", "learn", "t99"); got.exit == 0 || got.stdout != "" {
		t.Errorf("for no such task: %+v", got)
	}
}

func TestABrowserJobRunsAgainUnderThePolicyLearnedFromIt(t *testing.T) {
	w, site := browsing(t, "")
	tracker := newServer(t)
	w.policy(sitePolicy(site, "[browser]\npage_load = 'allow'\nevaluate = 'ask'"))
	site.mux.Handle("/start", http.RedirectHandler("/orders/7", http.StatusFound))
	site.page("/orders/7", `<h1>Order</h1><script src="/app.js"></script><img alt="" src="`+tracker.URL+`/pixel">
		<form method="post" action="/orders/7/refund"><input type="hidden" name="sum" value="5"><button>Send</button></form>`)
	site.serveFile("/app.js", `document.title = "Scripted"`)
	site.page("/orders/7/refund", `<h1>Refunded</h1><a href="/report.csv">Report</a>`)
	site.mux.HandleFunc("/report.csv", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=report.csv")
		_, _ = fmt.Fprint(w, "day,total\n1,40\n")
	})
	person := w.serve()
	job := func(bot *agent) {
		page := bot.open(site.URL+"/start").ok("Scripted", "/pixel")
		finish := bot.start("browser_click", args{"target": page.ref(`button "Send"`)})
		person.answer(person.next("request"), "allow", "once")
		page = finish().ok(`heading "Refunded"`)
		bot.call("browser_click", args{"target": page.ref(`link "Report"`)}).ok("downloads/report.csv")
		finish = bot.start("browser_evaluate", args{"function": "() => 6 * 7"})
		person.answer(person.next("tool"), "allow", "once")
		finish().ok("42")
	}
	first := w.agent()
	job(first)
	first.call("task_end", nil).ok()

	learned := w.ok("policy", "learn", "t1")
	t.Log(learned)
	wantIn(t, learned, `ask = ["POST `+site.URL+`/orders/*/refund"]`, `evaluate = "ask"`, `types = ["csv"]`)
	w.write("policies/learned.toml", learned)
	second := w.agent("--policy", "learned")
	job(second)
	second.call("browser_navigate", args{"url": site.URL + "/admin"}).fails("denied")
	site.wantPosts(t, "sum=5", "sum=5")
	person.wantAsked(4)
	wantUnreached(t, tracker)
}
