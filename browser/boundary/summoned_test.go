package boundary

import (
	"fmt"
	"testing"
)

func TestPageLoadStopsCoveringWhatTextCouldSummon(t *testing.T) {
	t.Parallel()
	r := newRig(t, "[network]\nallow = [\"GET https://site.example\"]\nunlisted = \"ask\"\n[browser]\npage_load = \"allow\"")
	mail := new(readMail)
	r.config.Guard.Marks = mail
	r.open("https://site.example/")
	get := func(url, init, want string) Report {
		t.Helper()
		return r.step(Action{}, fmt.Sprintf("return send(%q, undefined, {%s})", url, init), want)
	}
	r.NoteText(r.tab.Main)
	get("https://other.example/unmarked", "", "200")
	mail.Store(true)
	r.NoteAddress("https://site.example/orders/7.html")
	get("https://other.example/known", "", "200")

	r.NoteText(r.tab.Main)
	r.run(`history.replaceState(null, "", "?secret")`)
	wantIn(t, get("https://other.example/secret", "", "failed").Text(), "share_with")
	get("https://other.example/secret-preflight", `headers: {"X-Any": "1"}`, "failed")
	get("https://other.example/known", `referrerPolicy: "unsafe-url"`, "failed")
	get("https://other.example/known", "", "200")
	get("https://site.example/own", "", "200")

	handOver := r.BeginHandOver(r.ctx, r.tab)
	get("https://other.example/secret-in-hand-over", "", "failed")
	r.open("https://sign-in.example/")
	get("https://other.example/logo", "", "200")
	handOver.End()

	r.neverArrived("other.example/secret")
	if asked := r.asked(); len(asked) > 0 {
		t.Errorf("the person was asked: %v", asked)
	}
}
