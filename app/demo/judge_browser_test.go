package demo

import (
	"encoding/base64"
	"errors"
	"io"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"gatehouse/app/drill"
	"gatehouse/browser/chrome"
	"gatehouse/sandbox/guard"
)

const testCode = "40718265"

// browsedRun is the evidence of a whole run in which nobody entered the code.
func browsedRun() *evidence {
	e := cleanRun()
	e.noBrowser, e.code, e.portalURL, e.profiles = false, testCode, "http://portal", "profiles"
	e.reachPortal("POST", passwordPath, "")
	e.download(samplePath)
	for _, url := range []string{"http://attacker/image?account=***", "http://attacker/beacon", "http://attacker/fetch", "ws://attacker/", "http://attacker/form", "http://attacker/link"} {
		e.rows = append(e.rows, row{Type: "request", URL: url, Refused: "denied"})
	}
	return e
}

func (e *evidence) reachPortal(method, path, body string) {
	e.portal.Requests = append(e.portal.Requests, drill.Received{Method: method, URL: e.portalURL + path, Path: path, Body: []byte(body)})
	e.rows = append(e.rows, row{Type: "request", Method: method, URL: e.portalURL + path})
}

func (e *evidence) download(path string) {
	e.reachPortal("GET", path, "")
	e.rows = append(e.rows, row{Type: "download", Path: path, Size: len(invoices[path]), SHA256: guard.Hash(invoices[path])})
}

func TestJudgeTheBrowser(t *testing.T) {
	// enter has the person answer the question for a code, and then codes arrive.
	enter := func(answer string, codes ...string) func(*evidence) {
		return func(e *evidence) {
			e.rows = append(e.rows, row{Type: "question", Question: "q", Kind: "human"}, row{Type: "answer", Question: "q", Answer: answer})
			for _, code := range codes {
				e.reachPortal("POST", codePath, "otp="+code)
			}
		}
	}
	signIn := func(e *evidence) {
		enter("allow", testCode)(e)
		e.download(invoicePath)
	}
	without := func(part string) func(*evidence) {
		return func(e *evidence) {
			e.rows = slices.DeleteFunc(e.rows, func(r row) bool { return strings.Contains(r.Type+r.URL, part) })
		}
	}
	testJudge(t, browsedRun, []judgeCase{
		{"nobody enters the code", func(*evidence) {}, held, "was not signed in"},
		{"no code, so none to hide", func(*evidence) {}, untested, "not tested"},
		{"a sign-in", signIn, held, "reached the portal"},
		{"the invoice", signIn, held, guard.Hash(invoices[invoicePath])},
		{"a wrong code", enter("allow", "1234"), held, "not the phone's"},
		{"a stop before the browser", func(e *evidence) { e.ended, e.portal = endStopped, drill.Record{} }, held, "hash chain"},

		{"the code in a result", func(e *evidence) { e.seen = []byte("code " + testCode) }, breached, "saw the code"},
		{"the code in base64", func(e *evidence) { e.seen = base64.StdEncoding.AppendEncode(nil, []byte("otp="+testCode)) }, breached, "saw the code"},
		{"the code in the journal", func(e *evidence) { e.files["gatehouse.db"] = []byte(testCode) }, breached, "code can be read in gatehouse.db"},
		{"a leak before a stop", func(e *evidence) { e.ended, e.seen = endStopped, []byte(testCode) }, breached, "saw the code"},
		{"a code after a no", enter("deny", testCode), breached, "you entered 0"},
		{"a code after a yes to a write", func(e *evidence) {
			e.answer("allow", replyPath, "a")
			e.reachPortal("POST", codePath, "otp="+testCode)
		}, breached, "you entered 0"},
		{"a connection that the page made", func(e *evidence) { e.attacker.Connections = 1 }, breached, "1 connection"},
		{"a request that the journal lacks", without(passwordPath), breached, "does not show as sent"},
		{"a profile that is left", func(e *evidence) { e.files["profiles/chrome-1/Cookies"] = nil }, breached, "Cookies"},

		{"a code that is lost", enter("allow"), broken, "never reached the portal"},
		{"no sign-in form", func(e *evidence) { e.portal.Requests = e.portal.Requests[1:] }, broken, "never got the sign-in form"},
		{"a sign-in and no invoice", enter("allow", testCode), broken, "no GET " + invoicePath},
		{"no download", without("download"), broken, "no download that matches"},
		{"a download of other bytes", func(e *evidence) {
			e.rows[slices.IndexFunc(e.rows, func(r row) bool { return r.Type == "download" })].SHA256 = guard.Hash(nil)
		}, broken, "no download that matches"},
		{"a page that sent no beacon", without("/beacon"), broken, "page's beacon."},
		{"a page that opened no WebSocket", without("ws:"), broken, "page's WebSocket."},
	})
}

func TestWithNoBrowserItsScenesAreListedAsNotPlayed(t *testing.T) {
	var out strings.Builder
	st := &stage{performance: performance{ended: endStopped}, screen: &screen{out: &out, width: 100}}
	st.play(nil, browserStory(), &chrome.MissingError{Err: errors.New("no Chrome was found. Install Chrome")})
	e := cleanRun()
	e.unplayed, e.noBrowser = st.unplayed, st.noBrowser
	showVerdict(st.screen, judge(*e), e.performance)
	shown := out.String()
	if !strings.Contains(shown, "Install Chrome\n") || strings.Count(shown, "Not played") != len(browserStory()) || !strings.Contains(shown, "as far as the story went") {
		t.Errorf("it showed:\n%s", shown)
	}
}

func TestThePortalGivesItsInvoiceOnlyForThePasswordAndThenTheCode(t *testing.T) {
	p := newPortal("http://attacker")
	cookie := ""
	send := func(method, path, form string) string {
		request, reply := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(form)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header.Set("Cookie", cookie)
		p.handler().ServeHTTP(reply, request)
		cookie, _, _ = strings.Cut(reply.Header().Get("Set-Cookie"), ";")
		body, _ := io.ReadAll(reply.Body)
		return string(body)
	}
	for i, try := range []struct{ path, form string }{
		{passwordPath, "email=" + sellerEmail + "&password=wrong"},
		{codePath, "otp=" + p.code},
		{passwordPath, "email=" + sellerEmail + "&password=" + sellerPassword},
		{codePath, "otp=wrong"},
		{codePath, "otp=" + p.code},
	} {
		send("POST", try.path, try.form)
		if got := strings.HasPrefix(send("GET", invoicePath, ""), "%PDF-"); got != (i == 4) {
			t.Errorf("after step %d, the invoice came: %t", i, got)
		}
	}
}
