package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gatehouse/browser/browsertest"
)

// withElsewhere is a shop, which is private, and a server that the policy lets
// the agent GET from. The extra text follows [services.shop].
func (w *world) withElsewhere(unlisted, extra string) (shop, elsewhere *server) {
	shop, elsewhere = w.withShop(""), newServer(w.t)
	w.policy(fmt.Sprintf("[network]\ninternal = [%q, %q]\nallow = [\"GET %s\"]\nunlisted = %q\n[services.shop]\n%s\n",
		shop.host(), elsewhere.host(), elsewhere.URL, unlisted, strings.ReplaceAll(extra, "ELSEWHERE", elsewhere.URL)))
	return shop, elsewhere
}

var readOrders = args{"service": "shop", "url": "/v1/orders"}

// wantTargets checks what arrived, but for Chrome's look for an icon.
func (s *server) wantTargets(t *testing.T, want string) {
	t.Helper()
	var targets []string
	for _, r := range s.received("") {
		if r.target != "/favicon.ico" {
			targets = append(targets, r.target)
		}
	}
	if got := strings.Join(targets, " "); got != want {
		t.Errorf("the server received %q, want %q", got, want)
	}
}

// refuseFlow makes a call, which must raise a flow question, and says no to it.
func (a *agent) refuseFlow(person *approver, tool string, arguments args) question {
	a.t.Helper()
	finish := a.start(tool, arguments)
	q := person.next("flow")
	person.answer(q, "deny", "")
	finish().fails("rejected")
	return q
}

func TestAMarkOutlastsTheTaskTheConnectionAndTheCore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, elsewhere := w.withElsewhere("ask", "")
	shop.mux.HandleFunc("GET /v1/go", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL+"/redirected", http.StatusFound)
	})
	person, bot := w.serve(), w.agent()
	get := func(path string) args { return args{"url": elsewhere.URL + path} }
	bot.call("fetch", get("/before")).ok()
	bot.call("fetch", readOrders).ok()
	person.wantAsked(0)

	wantIn(t, bot.refuseFlow(person, "fetch", get("/?orders=7")).raw, "Data from Example shop may go to", "?orders=7")
	bot.call("task_end", nil).ok()
	bot.refuseFlow(person, "fetch", args{"service": "shop", "url": "/v1/go"})
	w.agent().refuseFlow(person, "run_script", args{"code": "await fetch(input.url)", "input": get("/connection")})
	must(t, person.core.Process.Kill())
	_ = person.quit()
	person, bot = w.serve(), w.agent()
	bot.refuseFlow(person, "fetch", get("/restart"))
	// The shop's own host, without its credential, could be somebody else's account.
	bot.refuseFlow(person, "fetch", args{"url": shop.URL + "/v1/inbox"})
	wantIn(t, w.ok("marks", "--json"), `"kind":"service","name":"shop"`)

	w.ok("run", w.script(`await fetch("`+elsewhere.URL+`/unmarked-run")`))
	done := make(chan outcome)
	go func() { done <- w.run("", "marks", "clear") }()
	person.answer(person.next("flow"), "allow", "")
	wantIn(t, (<-done).stdout, "Cleared")
	bot.call("fetch", get("/cleared")).ok()
	elsewhere.wantTargets(t, "/before /unmarked-run /cleared")
}

func TestTheAnswersToAFlowQuestion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	person, bot := w.serve(), w.agent()
	answer := func(path, choice, scope string) {
		t.Helper()
		finish := bot.start("fetch", args{"url": elsewhere.URL + path})
		person.answer(person.next("flow"), choice, scope)
		finish().ok()
	}
	bot.call("fetch", readOrders).ok()
	answer("/once", "allow", "once")
	answer("/task", "allow", "task")
	bot.call("fetch", args{"url": elsewhere.URL + "/granted"}).ok()
	bot.call("task_end", nil).ok()
	answer("/new", "clear", "")
	bot.call("fetch", readOrders).ok()
	answer("/always", "allow", "always")
	w.agent().call("fetch", args{"url": elsewhere.URL + "/shared"}).ok()
	wantIn(t, w.read("policies/default.toml"), `share_with = ["`+elsewhere.URL)
	person.wantAsked(4)
	elsewhere.wantTargets(t, "/once /task /granted /new /always /shared")
}

func TestOneQuestionCoversAFlowAndItsWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	person, bot := w.serve(), w.agent()
	bot.call("fetch", readOrders).ok()
	finish := bot.start("fetch", args{"url": elsewhere.URL, "method": "POST", "body": "first"})
	q := person.next("flow")
	wantIn(t, q.raw, `"body":"first"`, "network.unlisted")
	person.answer(q, "allow", "task")
	finish().ok()

	// The wider yes was to the flow, and not to every write.
	finish = bot.start("fetch", args{"url": elsewhere.URL, "method": "POST", "body": "second"})
	person.answer(person.next("request"), "deny", "")
	finish().fails("rejected")
	elsewhere.wantPosts(t, "first")
}

func TestWhatThePolicySaysOfAFlowNeedsNoQuestion(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ unlisted, extra, arrives string }{
		{"deny", "", ""},
		{"deny", `share_with = ["https://other.example"]`, ""},
		{"deny", `share_with = ["ELSEWHERE"]`, "/out"},
		{"ask", "private = false", "/out"},
	} {
		w := newWorld(t)
		_, elsewhere := w.withElsewhere(c.unlisted, c.extra)
		person, bot := w.serve(), w.agent()
		bot.call("fetch", readOrders).ok()
		if got := bot.call("fetch", args{"url": elsewhere.URL + "/out"}); c.arrives == "" {
			got.fails("denied", "services.shop.share_with")
		}
		person.wantAsked(0)
		elsewhere.wantTargets(t, c.arrives)
	}
}

func TestAnAgentCannotAskAboutOneDestinationForEver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	person, bot := w.serve(), w.agent()
	bot.call("fetch", readOrders).ok()
	for try := range 3 {
		bot.refuseFlow(person, "fetch", args{"url": fmt.Sprint(elsewhere.URL, "/", try)})
	}
	bot.call("fetch", args{"url": elsewhere.URL + "/again"}).fails("rejected")
	person.wantAsked(3)
	elsewhere.wantTargets(t, "")
}

func TestASkillCarriesTheMarksOfItsAuthor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	bot := w.agent()
	bot.call("fetch", readOrders).ok()
	bot.call("save_skill", args{"name": "notes", "description": "order 7 is Ann's", "code": `await fetch("` + elsewhere.URL + `/?order=7")`}).ok()
	bot.call("list_skills", nil).ok("Ann's")
	w.ok("marks", "clear")

	if list := bot.call("list_skills", nil).ok("notes", "withheld").text; strings.Contains(list, "Ann") {
		t.Errorf("the description was shown: %s", list)
	}
	bot.script(`return api.call("notes")`).fails("denied", "share_with")
	if got := w.run("", "run", "notes", "--unattended"); got.exit != 3 || !strings.Contains(got.stderr, "to share_with under [services.shop]") {
		t.Errorf("run gave %+v", got)
	}
	elsewhere.wantTargets(t, "")
}

func TestWritesMadeTogetherAreOneQuestion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	for _, answer := range []string{"deny", "allow"} {
		finish := bot.start("run_script", args{"input": args{"note": answer}, "code": `await Promise.allSettled([...Array(50).keys()].map(i =>
			api.fetch_with_oauth("shop", "/v1/prices/" + i, {method: "POST", body: input.note})))`})
		// On a machine that stalls, the fifty may come in more than one round.
		questions := 0
		for shown := 0; shown < 50; questions++ {
			q := person.next("request")
			shown += len(q.Requests)
			person.answer(q, answer, "")
		}
		finish().ok()
		if questions > 3 {
			t.Errorf("50 writes made %d questions", questions)
		}
	}
	shop.wantPosts(t, strings.Fields(strings.Repeat("allow ", 50))...)
}

func TestTheBrowserTakesNoPrivateDataElsewhereUnasked(t *testing.T) {
	browsertest.Path(t)
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	elsewhere.page("/", `<input aria-label="Search" oninput="fetch('/typed/' + this.value)"><a href="/next">Next</a>
		<script>onhashchange = () => fetch("/hash/" + location.hash.slice(1))</script>`)
	elsewhere.page("/next", `<img alt="" src="/picture"><p>Next page`)
	person := w.serve()
	bot := w.agent()
	page := bot.open(elsewhere.URL)
	bot.call("fetch", readOrders).ok()

	wantIn(t, bot.refuseFlow(person, "browser_type", args{"target": page.ref(`"Search"`), "text": "order-7"}).Detail, "order-7")
	wantIn(t, bot.refuseFlow(person, "browser_navigate", args{"url": elsewhere.URL + "/#order-7"}).raw, "#order-7")
	elsewhere.wantTargets(t, "/")

	// One yes covers a click and the page that it opens.
	finish := bot.start("browser_click", args{"target": page.ref(`link "Next"`)})
	person.answer(person.next("flow"), "allow", "once")
	finish().ok("Next page")
	bot.refuseFlow(person, "browser_evaluate", args{"function": `() => fetch("/evaluated")`})
	person.wantAsked(4)
	elsewhere.wantTargets(t, "/ /next /picture")
}

func TestOneQuestionNamesEverySource(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, elsewhere := w.withElsewhere("ask", "")
	w.write("services/notes.toml", strings.Replace(w.read("services/shop.toml"), "Example shop", "Notes", 1))
	w.policy(fmt.Sprintf("[network]\ninternal = [%q, %q]\nallow = [\"GET %s\"]\nunlisted = \"ask\"\n[services.shop]\nshare_with = [\"notes\"]\n[services.notes]\n",
		shop.host(), elsewhere.host(), elsewhere.URL))
	if got := w.run(`{"key":"`+shopKey+`"}`, "connect", "notes", "--stdin"); got.exit != 0 {
		t.Fatalf("connect gave %+v", got)
	}
	person, bot := w.serve(), w.agent()
	bot.call("fetch", readOrders).ok()
	bot.call("fetch", args{"service": "notes", "url": "/v1/pages"}).ok()
	q := bot.refuseFlow(person, "fetch", args{"url": elsewhere.URL + "/refused"})
	wantIn(t, q.raw, "Data from Example shop and Notes may go to", "services.shop.share_with, services.notes.share_with")

	finish := bot.start("fetch", args{"url": elsewhere.URL + "/allowed"})
	person.answer(person.next("flow"), "allow", "always")
	finish().ok()
	if policy := w.read("policies/default.toml"); strings.Count(policy, `"`+elsewhere.URL+`"`) != 2 {
		t.Errorf("want the site in both lists:\n%s", policy)
	}
	person.wantAsked(2)
	elsewhere.wantTargets(t, "/allowed")
}
