package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gatehouse/browser/browsertest"
)

// threeSites is a world in which the agent may GET from three servers. They are
// all internal, so only a sign-in tells one from another.
func threeSites(t *testing.T, allow, extra string) (w *world, home, partner, elsewhere *server) {
	browsertest.Path(t)
	t.Parallel()
	w, home, partner, elsewhere = newWorld(t), newServer(t), newServer(t), newServer(t)
	w.policy(strings.NewReplacer("HOME", home.host(), "PARTNER", partner.host(), "ELSEWHERE", elsewhere.host()).Replace(`[network]
internal = ["HOME", "PARTNER", "ELSEWHERE"]
allow = ["GET http://HOME", "GET http://PARTNER", "GET http://ELSEWHERE", ` + allow + `]
unlisted = "ask"
` + extra))
	return w, home, partner, elsewhere
}

// signIn has the person finish a hand-over of the present page, and keep the login if it has a name.
func (a *agent) signIn(person *approver, name string) {
	a.t.Helper()
	finish := a.start("pause_for_human", args{"kind": "login", "reason": "sign in"})
	_, err := fmt.Fprintf(person.answers, `{"id":%q,"answer":"allow","keep_login":%q}`+"\n", person.next("human").ID, name)
	must(a.t, err)
	finish().ok()
}

// wantNothingOf checks that no request's target or body held the text.
func (s *server) wantNothingOf(t *testing.T, text string) {
	t.Helper()
	for _, r := range s.received("") {
		wantNowhere(t, r.target+" "+r.body, text)
	}
}

func TestAHandOverMarksItsSite(t *testing.T) {
	w, home, _, elsewhere := threeSites(t, `"POST http://ELSEWHERE"`, "")
	home.page("/", "<h1>Invoices</h1>")
	home.page("/relay", `<form method="post" action="`+elsewhere.URL+`/posted"><input name="v" value="invoice-7"></form><script>document.forms[0].submit()</script>`)
	person, bot := w.serve(), w.agent()
	bot.open(home.URL)
	bot.signIn(person, "")
	bot.open(home.URL + "/?page=2")

	q := bot.refuseFlow(person, "browser_navigate", args{"url": elsewhere.URL + "/?invoice-7"})
	wantIn(t, q.Summary, "Data from your account at "+home.URL)
	if fmt.Sprint(q.Scopes) != "[once task]" {
		t.Errorf("a sign-in has no share_with, but the scopes are %v", q.Scopes)
	}
	bot.refuseFlow(person, "fetch", args{"url": elsewhere.URL + "/?invoice-7"})
	// A tab that moves on by a form has been navigated all the same.
	finish := bot.start("browser_navigate", args{"url": home.URL + "/relay"})
	person.answer(person.next("flow"), "deny", "")
	finish()
	elsewhere.wantTargets(t, "")
}

func TestAnEarlierPopUpIsNoPartOfASignIn(t *testing.T) {
	w, home, _, elsewhere := threeSites(t, "", "")
	elsewhere.page("/", `<a href="/left" target="_blank" rel="opener">Open</a>`)
	person, bot := w.serve(), w.agent()
	bot.call("browser_click", args{"target": bot.open(elsewhere.URL).ref(`link "Open"`)}).ok("Open tabs")
	bot.open(home.URL)
	bot.signIn(person, "")
	bot.refuseFlow(person, "fetch", args{"url": elsewhere.URL + "/?invoice-7"})
	elsewhere.wantNothingOf(t, "invoice")
}

func TestASavedLoginSharesOnlyWithItsList(t *testing.T) {
	w, home, partner, elsewhere := threeSites(t, "", "[logins.home]\nshare_with = [\"http://PARTNER\"]")
	home.mux.HandleFunc("/in", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: theirSession})
		fmt.Fprint(w, "Signed in")
	})
	person, bot := w.serve(), w.agent()
	bot.open(home.URL + "/in")
	bot.signIn(person, "home")
	wantIn(t, w.ok("marks", "--json"), `"kind":"login","name":"home"`)
	bot.open(partner.URL + "/kept")
	bot.call("task_end", nil).ok()
	done := make(chan outcome)
	go func() { done <- w.run("", "marks", "clear") }()
	person.answer(person.next("flow"), "allow", "")
	<-done

	// To hold a login is not yet to have read anything with it.
	bot.open(elsewhere.URL + "/before")
	bot.open(home.URL)
	bot.open(partner.URL + "/loaded")
	wantIn(t, bot.refuseFlow(person, "browser_navigate", args{"url": elsewhere.URL + "/after"}).Rule, "logins.home.share_with")
	person.wantAsked(3)
	partner.wantTargets(t, "/kept /loaded")
	elsewhere.wantTargets(t, "/before")
}

func TestAnUploadUnderAMarkIsOneFlowQuestion(t *testing.T) {
	browsertest.Path(t)
	t.Parallel()
	for _, uploads := range []string{"allow", "ask"} {
		w := newWorld(t)
		_, elsewhere := w.withElsewhere("ask", fmt.Sprintf("[browser]\nuploads = %q", uploads))
		elsewhere.page("/", `<input type="file" aria-label="Attach" onchange="fetch('/got/' + this.files[0].name).then(() => document.body.append('Taken'))">`)
		person, bot := w.serve(), w.agent()
		bot.call("browser_click", args{"target": bot.open(elsewhere.URL).ref(`"Attach"`)}).ok("File chooser")
		for _, name := range []string{"refused.json", "allowed.json"} {
			bot.call("fetch", args{"service": "shop", "url": "/v1/orders", "save_as": name}).ok()
		}
		q := bot.refuseFlow(person, "browser_file_upload", args{"paths": []string{"downloads/refused.json"}})
		wantIn(t, q.raw, "Data from Example shop", "refused.json", `"sha256"`)

		finish := bot.start("browser_file_upload", args{"paths": []string{"downloads/allowed.json"}})
		person.answer(person.next("flow"), "allow", "once")
		finish().ok()
		bot.call("browser_wait_for", args{"text": "Taken"}).ok()
		person.wantAsked(2)
		elsewhere.wantTargets(t, "/ /got/allowed.json")
	}
}

func TestADocumentWithNoAddressBelongsToItsMaker(t *testing.T) {
	t.Parallel()
	const field = `<input id=field oninput="fetch('ELSEWHERE/typed/' + this.value)">`
	for name, c := range map[string]struct {
		home, elsewhere string
		// reach ends with the field in the current tab, and returns its target.
		reach func(bot *agent, home, elsewhere string) string
	}{
		"a blank pop-up whose opener has gone": {
			elsewhere: `<button onclick="window.open().document.body.innerHTML = document.querySelector('template').innerHTML">Open</button><template>` + field + `</template>`,
			reach: func(bot *agent, home, elsewhere string) string {
				bot.call("browser_click", args{"target": bot.open(elsewhere).ref(`button "Open"`)}).ok()
				bot.open(home)
				return "#field"
			},
		},
		"a frame that has left for a data URL": {
			home:      `<iframe src="ELSEWHERE"></iframe>`,
			elsewhere: `<template>` + field + `<p>Ready</template><script>location = "data:text/html," + encodeURIComponent(document.querySelector("template").innerHTML)</script>`,
			reach: func(bot *agent, home, _ string) string {
				bot.open(home)
				bot.call("browser_wait_for", args{"text": "Ready"}).ok()
				return bot.call("browser_snapshot", nil).ok().ref("textbox")
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, home, _, elsewhere := threeSites(t, "", "")
			home.page("/", "<h1>Invoices</h1>"+strings.ReplaceAll(c.home, "ELSEWHERE", elsewhere.URL))
			elsewhere.page("/", strings.ReplaceAll(c.elsewhere, "ELSEWHERE", elsewhere.URL))
			person, bot := w.serve(), w.agent()
			typing := args{"target": c.reach(bot, home.URL, elsewhere.URL), "text": "invoice-7"}
			bot.signIn(person, "")
			bot.call("browser_tabs", args{"action": "select", "index": strings.Count(bot.call("browser_tabs", args{"action": "list"}).ok().text, "](") - 1}).ok()

			wantIn(t, bot.refuseFlow(person, "browser_type", typing).Summary, "may go to "+elsewhere.URL)
			elsewhere.wantNothingOf(t, "invoice")
			typing["text"] = "allowed"
			finish := bot.start("browser_type", typing)
			person.answer(person.next("flow"), "allow", "once")
			finish().ok("allowed")
		})
	}
}

func TestANewConversationIsAskedOnceAboutAnUnlistedPage(t *testing.T) {
	browsertest.Path(t)
	t.Parallel()
	w := newWorld(t)
	shop, elsewhere := w.withShop(""), newServer(t)
	w.policy(fmt.Sprintf("[network]\ninternal = [%q, %q]\nunlisted = \"ask\"\n[services.shop]\n", shop.host(), elsewhere.host()))
	person, bot := w.serve(), w.agent()
	bot.call("fetch", readOrders).ok()
	finish := bot.start("browser_navigate", args{"url": elsewhere.URL + "/page"})
	person.answer(person.next("flow"), "clear", "")
	person.answer(person.next("tool"), "allow", "")
	finish().ok()
	person.wantAsked(2)
	elsewhere.wantTargets(t, "/page")
}

func TestAHandOverWithNobodyThereSaysHowToGetSomebody(t *testing.T) {
	w, site := browsing(t, "")
	site.page("/", `<input aria-label="Code">`)
	bot := w.agent()
	bot.call("pause_for_human", args{"kind": "code", "reason": "2FA", "target": bot.open(site.URL).ref(`textbox "Code"`)}).
		fails("denied", "nobody is there", "gatehouse-tray")
}

func TestAPasswordThatRaisesAFlowQuestionIsNotRecorded(t *testing.T) {
	browsertest.Path(t)
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	elsewhere.page("/", `<input id="secret" type="password">`)
	person, bot := w.serve(), w.agent()
	bot.open(elsewhere.URL)
	bot.call("fetch", readOrders).ok()
	wantIn(t, bot.refuseFlow(person, "browser_type", args{"target": "#secret", "text": "correct-horse-9"}).Detail, "correct-horse-9")
	bot.call("task_end", nil).ok()
	log := w.ok("log", "--json")
	wantIn(t, log, "Data from Example shop may go to")
	wantNowhere(t, log, "correct-horse-9")
}

func TestTheMouseDoesNotMoveBeforeAFlowQuestion(t *testing.T) {
	browsertest.Path(t)
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	elsewhere.page("/", `<button>Seven</button><p id="seen">Moves:</p><script>onmousemove = event => seen.append(" " + event.x + "," + event.y)</script>`)
	person, bot := w.serve(), w.agent()
	bot.open(elsewhere.URL)
	bot.call("fetch", readOrders).ok()
	finish := bot.start("browser_mouse_click_xy", args{"x": 300, "y": 300})
	person.answer(person.next("flow"), "allow", "once")
	finish().ok()

	bot.refuseFlow(person, "browser_mouse_click_xy", args{"x": 407, "y": 240})
	bot.refuseFlow(person, "browser_mouse_drag_xy", args{"startX": 408, "startY": 240, "endX": 9, "endY": 9})
	bot.refuseFlow(person, "browser_hover", args{"target": "button"})
	if seen := bot.call("browser_read", args{"target": "#seen"}).ok("300,300").text; strings.Count(seen, ",") != strings.Count(seen, "300,300") {
		t.Errorf("the page saw more than the allowed move: %s", seen)
	}
}
