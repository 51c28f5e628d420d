package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// withAPI connects a service "shop" that has a GraphQL endpoint, a rate limit
// of its own kind, and tokens t1, t2 and so on from its token endpoint.
func (w *world) withAPI() *server {
	w.t.Helper()
	api, issuer := newServer(w.t), newServer(w.t)
	var issued atomic.Int32
	issuer.mux.HandleFunc("POST /token", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, args{"access_token": fmt.Sprint("long-enough-token-t", issued.Add(1)), "token_type": "Bearer", "expires_in": 3600})
	})
	w.write("services/shop.toml", fmt.Sprintf(`version = 1
origins = [%q]
reads = ["GET /**"]
graphql = ["/graphql"]
[rate_limit]
status = [420]
retry = { X-Wait = "seconds" }
[auth]
type = "client_credentials"
token_url = "%s/token"
`, api.URL, issuer.URL))
	w.policy(shopPolicy(api, ""))
	if got := w.run(`{"client_id":"the-client","client_secret":"`+shopKey+`"}`, "connect", "shop", "--stdin"); got.exit != 0 {
		w.t.Fatalf("connect exited with %d: %s", got.exit, got.stderr)
	}
	return api
}

func TestARejectedTokenIsRenewedAndTheWriteResentUnderOneYes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	api, person, bot := w.withAPI(), w.serve(), w.agent()
	var first atomic.Value
	api.mux.HandleFunc("POST /pay", func(w http.ResponseWriter, r *http.Request) {
		token := r.Header.Get("Authorization")
		if first.CompareAndSwap(nil, token); first.Load() == token {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	finish := bot.start("fetch", post("/pay", "40"))
	person.answer(person.next("request"), "allow", "")
	finish().ok(`"status":200`)
	api.wantPosts(t, "40", "40")
	person.wantAsked(1)

	must(t, person.quit())
	if got := strings.Count(w.ok("log", "--json"), `"approval":"once"`); got != 2 {
		t.Errorf("the journal has %d approved sends, want 2", got)
	}
}

func TestARateLimitedReadWaitsAndAWriteGetsTheReply(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	api, person, bot := w.withAPI(), w.serve(), w.agent()
	var seen atomic.Int32
	api.mux.HandleFunc("/busy", func(w http.ResponseWriter, _ *http.Request) {
		if seen.Add(1) != 3 {
			w.Header().Set("X-Wait", "0.05")
			w.WriteHeader(420)
		}
	})
	bot.call("fetch", args{"service": "shop", "url": "/busy"}).ok(`"status":200`)
	finish := bot.start("fetch", post("/busy", "40"))
	person.answer(person.next("request"), "allow", "")
	finish().ok(`"status":420`)
	api.wantPosts(t, "40")
	person.wantAsked(1)

	bot.call("fetch", args{"service": "shop", "url": "/busy?Access%5FToken=theirs"}).fails("invalid", "access_token")
	if got := len(api.received("GET")); got != 3 {
		t.Errorf("%d GETs arrived, want 3", got)
	}
}

func TestOnlyAPureGraphQLQueryArrivesUnasked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	api, person, bot := w.withAPI(), w.serve(), w.agent()
	byPost := func(body string) args { return post("/graphql", body) }
	asForm := func(body string) args {
		request := byPost(body)
		request["headers"] = args{"Content-Type": "application/x-www-form-urlencoded"}
		return request
	}
	byGet := func(query string) args { return args{"service": "shop", "url": "/graphql?" + query} }
	const hash = `{"persistedQuery":{"version":1,"sha256Hash":"00"}}`

	writes := []args{
		byPost(`{"query":"mutation{pay}"}`),
		byPost(`[{"query":"{a}"},{"query":"mutation{pay}"}]`),
		byPost(`{"query":"query A{a} mutation B{pay}","operationName":"B"}`),
		byPost(`{"query":"query A{a} mutation B{pay}","operationName":"A"}`),
		byPost(`{"query":"{a}","query":"mutation{pay}"}`),
		byPost(`{"query":"mutation{pay}","query":"{a}"}`),
		byPost(`{"extensions":` + hash + `}`),
		byPost(`{"query":"{a}","extensions":` + hash + `}`),
		byGet("query=" + url.QueryEscape("mutation{pay}")),
		byGet("extensions=" + url.QueryEscape(hash)),
		post("/graphql?query=mutation%7Bpay%7D", `{"query":"{a}"}`),
		asForm(`{"query":"{a}","variables":{"v":"&query=mutation{pay}&"}}`),
		post("/GraphQL/", `{"query":"mutation{pay}"}`),
	}
	for n, request := range writes {
		if n%5 == 4 { // one agent is refused only so often in a row
			bot = w.agent()
		}
		finish := bot.start("fetch", request)
		person.answer(person.next("request"), "deny", "")
		finish().fails("rejected")
	}
	if got := api.received(""); len(got) != 0 {
		t.Fatalf("these arrived without a yes: %v", got)
	}

	reads := []args{
		byPost(`{"query":"query Q($n: Int = 3) { a(first: $n) { ...F } } fragment F on A { id }","operationName":"Q","variables":{"n":1}}`),
		byPost(`[{"query":"{a}"},{"query":"{ search(text: \"mutation\") }"}]`),
		byPost(`{"query":"{a}","extensions":{"clientLibrary":{"name":"client"}}}`),
		byGet("query=" + url.QueryEscape("{ viewer { login } }")),
		asForm(`{"query":"{a}"}`),
	}
	for _, request := range reads {
		bot.call("fetch", request).ok(`"status":200`)
	}
	bot.script(`await api.fetch_with_oauth("shop", "/graphql", {method: "POST", body: JSON.stringify({query: "{a}"})})`).ok()
	if got := len(api.received("")); got != len(reads)+1 {
		t.Errorf("%d queries arrived, want %d", got, len(reads)+1)
	}
	person.wantAsked(int32(len(writes)))
}
