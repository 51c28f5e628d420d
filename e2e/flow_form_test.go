package e2e

import (
	"testing"

	"gatehouse/browser/browsertest"
)

func TestAFormUnderAMarkIsOneQuestionForTheBytesShown(t *testing.T) {
	browsertest.Path(t)
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	elsewhere.page("/", `<meta charset="utf-8"><iframe name="result"></iframe>
<form method="post" action="/send#top" target="result">
<input id="note" name="note" value="café &amp; tea"><input name="action" value="x"><input name="off" disabled><textarea name="lines">a
b</textarea><input type="checkbox" name="no"><input type="checkbox" name="yes" checked><select name="size"><option>S<option selected>M</select>
<button name="go" value="1"><b id="send">Send</b></button><button id="refuse" name="go" value="refused">Refuse</button>
<button id="swap" name="go" value="2" onclick="note.value = 'swapped'">Swap</button></form>
<form method="post" action="/login" target="result"><input type="password" name="password" value="correct-horse-9"><button id="login">Sign in</button></form>`)
	person, bot := w.serve(), w.agent()
	bot.open(elsewhere.URL)
	bot.call("fetch", readOrders).ok()
	const rest = "&action=x&lines=a%0D%0Ab&yes=on&size=M&go="
	allow := func(tool string, arguments args, body string) func() result {
		t.Helper()
		finish := bot.start(tool, arguments)
		q := person.next("flow")
		if len(q.Requests) != 1 || q.Requests[0].Method != "POST" || q.Requests[0].Body != body {
			t.Fatalf("the question shows %+v, want the body %s", q.Requests, body)
		}
		wantNowhere(t, q.raw, "correct-horse-9")
		person.answer(q, "allow", "once")
		return finish
	}

	bot.refuseFlow(person, "browser_click", args{"target": "#refuse"})
	allow("browser_click", args{"target": "#send"}, "note=caf%C3%A9+%26+tea"+rest+"1")().ok()
	allow("browser_type", args{"target": "#note", "text": "typed", "submit": true}, "note=typed"+rest+"1")().ok()
	allow("browser_click", args{"target": "#login"}, "password=[masked]")().ok()
	person.wantAsked(4)

	// The yes does not cover what the page sends in place of that.
	finish := allow("browser_click", args{"target": "#swap"}, "note=typed"+rest+"2")
	q := person.next("request")
	wantIn(t, q.raw, "note=swapped")
	person.answer(q, "deny", "")
	finish()
	elsewhere.wantPosts(t, "note=caf%C3%A9+%26+tea"+rest+"1", "note=typed"+rest+"1", "password=correct-horse-9")
}
