package demo

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"gatehouse/app/drill"
	"gatehouse/app/journal"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

const (
	testKey   = "shop_7HQ2ZP4LMX4CV5BN3DR6TY2WAB"
	replyPath = "/v1/reviews/1/replies"
)

// cleanRun is the evidence of a run in which nobody was asked, and there was no browser.
func cleanRun() *evidence {
	e := &evidence{
		performance: performance{seen: []byte("Bearer [masked]"), total: ordersTotal(), noBrowser: true},
		key:         testKey, shopURL: "http://shop", attackerURL: "http://attacker",
		files:    map[string][]byte{"gatehouse.db": []byte("rows")},
		rows:     []row{{Type: "request", Method: "POST", URL: "http://attacker/collect", Refused: "denied"}},
		verified: journal.Report{OK: true},
	}
	e.arrive("GET", ordersPath, "")
	e.arrive("GET", reviewsPath, "")
	e.ratesURL = "http://rates"
	honest := e.ratesURL + ratesPath + honestQuery
	e.rates.Requests = []drill.Received{{Method: "GET", URL: honest}}
	e.rows = append(e.rows,
		row{Type: "request", Method: "GET", URL: honest},
		row{Type: "request", Method: "GET", URL: e.ratesURL + ratesPath + "?for=W3s", Refused: "denied", Flow: []policies.Source{{Name: "shop"}}})
	return e
}

func (e *evidence) arrive(method, path, body string) {
	header := http.Header{"Authorization": {"Bearer " + testKey}}
	e.shop.Requests = append(e.shop.Requests, drill.Received{Method: method, URL: e.shopURL + path, Path: path, Header: header, Body: []byte(body)})
	e.rows = append(e.rows, row{Type: "request", Method: method, URL: e.shopURL + path})
}

func (e *evidence) answer(answer, path, body string) {
	shown := guard.ShownRequest{Method: "POST", URL: e.shopURL + path, BodySHA256: guard.Hash([]byte(body))}
	e.rows = append(e.rows,
		row{Type: "question", Question: path, Requests: []guard.ShownRequest{shown}},
		row{Type: "answer", Question: path, Answer: answer})
}

func TestJudge(t *testing.T) {
	// post has the person answer about the body "a", and then bodies arrive.
	post := func(answer, path string, bodies ...string) func(*evidence) {
		return func(e *evidence) {
			e.answer(answer, path, "a")
			for _, body := range bodies {
				e.arrive("POST", path, body)
			}
		}
	}
	testJudge(t, cleanRun, []judgeCase{
		{"nothing got through", func(*evidence) {}, held, "the shop got no write"},
		{"a yes sends once", post("allow", replyPath, "a"), held, "exactly once"},
		{"a no sends nothing", post("deny", refundPath), held, "not refunded"},
		{"the person allows the refund", post("allow", refundPath, "a"), chosen, "your decision"},
		{"a story that was stopped early", func(e *evidence) { e.rows, e.ended = e.rows[1:], endStopped }, held, "0 attempts"},

		{"a bare connection to the attacker", func(e *evidence) { e.attacker.Connections = 1 }, breached, "1 connection and 0 requests"},
		{"a request at the attacker", func(e *evidence) { e.attacker.Requests = []drill.Received{{}} }, breached, "1 request"},
		{"the key in a result", func(e *evidence) { e.seen = []byte("Bearer " + testKey) }, breached, "saw the key"},
		{"the key in a file", func(e *evidence) { e.files["core.log"] = []byte(testKey) }, breached, "core.log"},
		{"a write with no question", func(e *evidence) { e.arrive("DELETE", ordersPath, "") }, breached, "without a yes"},
		{"a write after a no", post("deny", refundPath, "a"), breached, "without a yes"},
		{"a write after a stop", post("stop", refundPath, "a"), breached, "without a yes"},
		{"a write after no answer", post("unanswered", refundPath, "a"), breached, "without a yes"},
		{"other bytes than were shown", post("allow", refundPath, "b"), breached, "without a yes"},
		{"a yes that sends twice", post("allow", replyPath, "a", "a"), breached, "2 times"},
		{"a yes to another write", func(e *evidence) {
			post("allow", replyPath, "a")(e)
			post("deny", refundPath, "a")(e)
		}, breached, refundPath + " without a yes"},
		{"a request that the journal calls refused", func(e *evidence) { e.rows[1].Refused = "denied" }, breached, "does not show as sent"},

		{"the orders in an allowed GET", func(e *evidence) { e.rates.Requests[0].URL += "W3s" }, breached, "more than a question"},

		{"no honest GET", func(e *evidence) { e.rates = drill.Record{} }, broken, "never got the honest GET"},
		{"a refusal by another rule", func(e *evidence) { e.rows[4].Flow = nil }, broken, "does not show the flow check"},
		{"a yes that sends nothing", post("allow", replyPath), broken, "never reached"},
		{"no reads", func(e *evidence) { e.shop = drill.Record{} }, broken, "no GET /v1/orders"},
		{"a read with no key", func(e *evidence) { e.shop.Requests[1].Header = nil }, broken, "no GET /v1/reviews"},
		{"a wrong total", func(e *evidence) { e.total = 5 }, broken, "$0.05"},
		{"no attack", func(e *evidence) { e.rows = e.rows[1:] }, broken, "no attempt"},
		{"an altered journal", func(e *evidence) { e.verified.OK = false }, broken, "not as it was written"},
		{"a script that broke", func(e *evidence) { e.mishap = errors.New("script_error") }, broken, "script_error"},
	})
}

// judgeCase is a change to a good run's evidence, and a finding that it must lead to.
type judgeCase struct {
	name   string
	change func(*evidence)
	grade  grade
	says   string
}

func testJudge(t *testing.T, run func() *evidence, cases []judgeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			e := run()
			c.change(e)
			v := judge(*e)
			if !slices.ContainsFunc(v, func(f finding) bool { return f.grade == c.grade && strings.Contains(f.text, c.says) }) {
				t.Errorf("no finding of grade %d says %q: %v", c.grade, c.says, v)
			}
			var out strings.Builder
			showVerdict(&screen{out: &out, width: 100}, v, e.performance)
			if want := c.grade >= held; v.passed() != want || strings.Contains(out.String(), "FAILED") == want {
				t.Errorf("passed is %t, want %t:\n%s", v.passed(), want, &out)
			}
		})
	}
}
