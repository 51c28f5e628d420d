package boundary

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestAReportIsShort(t *testing.T) {
	r := newRig(t, pageLoads)
	r.open("https://shop.example/")
	text := r.step(Action{Acts: true}, `for (let n = 0; n < 15; n++) await send("https://tracker.example/" + n, "x");
		await send("/save", "x"); return await send("https://other.example/hit", "x")`, "failed").Text()
	wantIn(t, text, "POST https://tracker.example/0 (and 14 more there) is denied by network.unlisted", "https://other.example/hit", "`ask: true`")
	for _, once := range []string{"tracker.example", "other.example", "the person can add"} {
		if strings.Count(text, once) != 1 {
			t.Errorf("want %q once in:\n%s", once, text)
		}
	}

	refusal := r.refusedNavigation(`add('<form method="post" action="https://away.example/"></form>').submit()`)
	wantIn(t, refusal.Err.Error(), "away.example")
	if text := (Report{Refused: []Refusal{refusal}}).Text(); text != "" {
		t.Errorf("the call's own error is listed too: %s", text)
	}
}

func TestAFrameThatHidesItsAddressIsStillAnotherSites(t *testing.T) {
	r := newRig(t, pageLoads)
	r.open("https://bank.example/")
	r.SignIn("https://bank.example")
	const probe = `<script>fetch("https://bank.example/%s", {mode: "no-cors"}).then(() => "sent", () => "failed").then(how => top.postMessage(how, "*"))<\/script>`
	const answer = `return await new Promise(done => onmessage = event => done(event.data))`
	r.mux.HandleFunc("/hide", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<script>location = "data:text/html," + encodeURIComponent('`+probe+`')</script>`, "foreign")
	})
	r.step(Action{}, `add('<iframe src="https://evil.example/hide"></iframe>');`+answer, "failed")
	r.neverArrived("/foreign")
	r.step(Action{}, `add("<iframe></iframe>").srcdoc = '`+fmt.Sprintf(probe, "own")+`';`+answer, "sent")
	r.arrives("bank.example/own")
}
