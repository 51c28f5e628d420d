package learn

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gatehouse/app/journal"
	"gatehouse/policies"
)

const shopFile = `version = 1
origins = ["https://api.shop.example"]
reads = ["GET /v1/**"]
writes = ["GET /v1/orders/purge"]
graphql = ["/graphql"]
[auth]
headers = { Authorization = "Bearer {key}" }
`

type obj = map[string]any

// job is a task whose requests a real policy decides.
type job struct {
	t     *testing.T
	rules *policies.Rules
	rows  []journal.Row
}

func check[T any](t *testing.T, value T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func parseRules(t *testing.T, text string) *policies.Rules {
	t.Helper()
	shop, err := policies.ParseService("shop", "shop.toml", []byte(shopFile), nil)
	services := map[string]*policies.Service{"shop": check(t, shop, err)}
	policy, err := policies.ParsePolicy("p.toml", []byte(text))
	return policies.NewRules(check(t, policy, err), services)
}

func newJob(t *testing.T, policy string) *job {
	j := &job{t: t, rules: parseRules(t, "version = 1\n"+policy)}
	j.add(journal.TypeTaskStart, obj{"policy_hash": j.rules.Policy.Hash})
	return j
}

func (j *job) add(rowType string, fields obj) {
	data, err := json.Marshal(fields)
	j.rows = append(j.rows, journal.Row{Task: "t1", Time: time.Unix(0, 0), Type: rowType, Fields: check(j.t, data, err)})
}

// request reads "METHOD URL", and gives the shop's credential to its own host.
func request(t *testing.T, text string) policies.Request {
	method, address, _ := strings.Cut(text, " ")
	u, err := policies.ParseURL(address)
	req := policies.Request{Method: method, URL: check(t, u, err)}
	if u.Hostname() == "api.shop.example" {
		req.Service = "shop"
	}
	return req
}

// try records a request, to which the person says yes or no if asked.
func (j *job) try(req policies.Request, yes bool, more obj) (d policies.Decision, passed bool) {
	d = j.rules.Decide(req)
	row := obj{
		"action": len(j.rows), "method": req.Method, "url": req.URL.String(), "service": req.Service, "decision": d.Verdict, "rule": d.Rule,
		"write": d.Write, "page": req.Page, "row": d.Row, "pure_query": req.GraphQL == policies.PureQuery,
	}
	passed = d.Verdict == policies.Allow || d.Verdict == policies.Ask && yes
	if !passed {
		row["refused"] = "denied"
	} else if d.Verdict == policies.Ask {
		row["approval"] = "once"
	}
	for name, value := range more {
		row[name] = value
	}
	j.add("request", row)
	return d, passed
}

func (j *job) do(requests ...string) {
	for _, text := range requests {
		j.try(request(j.t, text), true, nil)
	}
}

func (j *job) lesson() *lesson {
	l := newLesson(j.rules)
	for _, row := range j.rows {
		check(j.t, 0, l.read(row))
	}
	return l
}

func (j *job) learn() (string, *policies.Rules) {
	j.t.Helper()
	text, err := j.lesson().policy([]string{"t1"})
	rules := parseRules(j.t, check(j.t, text, err))
	if failures := rules.Test(); len(failures) > 0 || len(rules.Policy.Tests) == 0 {
		j.t.Fatalf("its tests: %v\n%s", failures, text)
	}
	return text, rules
}

// want learns, and tries "VERDICT METHOD URL" lines.
func (j *job) want(lines ...string) (string, *policies.Rules) {
	j.t.Helper()
	text, rules := j.learn()
	for _, line := range lines {
		verdict, rest, _ := strings.Cut(line, " ")
		if got := rules.Decide(request(j.t, rest)).Verdict; got.String() != verdict {
			j.t.Errorf("want %s, got %s, under\n%s", line, got, text)
		}
	}
	return text, rules
}

func TestIDsBecomeStarsButLetNothingRefusedIn(t *testing.T) {
	j := newJob(t, `[network]
allow = ["GET https://*.a.example", "WS wss://chat.a.example"]
deny = ["* https://7.a.example/users/1", "* https://7.a.example/users/root/**"]
unlisted = "ask"
[services.shop]`)
	const site, shop = "https://7.a.example", "https://api.shop.example"
	j.do("GET "+site+"/users/5", "GET "+site+"/users/1", "GET "+shop+"/v1/orders/18c2f0a9b3d4e5f6", "POST "+shop+"/v1/refunds/2026-01-31",
		"GET "+site+"/wiki/a", "GET "+site+"/wiki/b", "GET "+site+"/wiki/c", "GET "+site+"/wiki/d", "GET https://b.example/news", "WS wss://chat.a.example/x")
	j.want("allow GET "+site+"/users/6", "deny GET "+site+"/users/1", "deny GET "+site+"/users/root", "deny GET https://8.a.example/users/5",
		"allow GET "+shop+"/v1/orders/9", "deny GET "+shop+"/v1/orders/purge", "deny GET "+shop+"/v1/customers", "ask POST "+shop+"/v1/refunds/3",
		"allow GET "+site+"/wiki/e", "allow GET https://b.example/news", "deny GET https://b.example/", "allow WS wss://chat.a.example/")
}

func TestOutsideTextWritesNothing(t *testing.T) {
	j := newJob(t, "[network]\nallow = [\"GET https://*\"]")
	j.do("GET https://a.example/*", "GET https://a.example/x/**", "GET https://a.example/k/[masked]", "GET https://a.example/%2A",
		"GET https://a.example/long… (9 more bytes)", `GET https://a.example/q"]'#`, "GET https://a.example/ok")
	j.try(request(t, "GET https://a.example/"), true, obj{"url": "https://*.example/\n[services.shop]"})
	j.add("sign", obj{"kind": "burst", "message": "odd\n[services.shop]\r\x7f"})
	text, rules := j.want("allow GET https://a.example/ok", "deny GET https://a.example/other", "deny GET https://a.example/x/y", "deny GET https://b.example/")
	if len(rules.Policy.Services) > 0 || rules.Policy.Network.Allow.Len() != 2 || strings.Count(text, "# Left out") != 6 || !strings.Contains(text, "# Sign of a hijack in t1: odd") {
		t.Error(text)
	}
}

func TestARefusalThatNoDenyCanSpellStopsTheStar(t *testing.T) {
	for _, refused := range []string{"[masked]", "a*b", "7/"} {
		j := newJob(t, "[network]\nallow = [\"GET https://a.example/k/7\", \"GET https://a.example/k/8/\"]")
		j.do("GET https://a.example/k/7", "GET https://a.example/k/8/", "GET https://a.example/k/"+refused)
		j.want("allow GET https://a.example/k/7", "deny GET https://a.example/k/9", "deny GET https://a.example/k/"+refused)
	}
}

func TestGraphQLAndPages(t *testing.T) {
	j := newJob(t, `[network]
allow = ["GET https://a.example"]
deny = ["* https://ads.example"]
graphql = ["https://a.example/gql"]
[browser]
page_load = "allow"`)
	query := request(t, "POST https://a.example/gql")
	query.GraphQL = policies.PureQuery
	load, ad := request(t, "GET https://cdn.example/x.js"), request(t, "GET https://ads.example/*")
	load.Page = &policies.Page{Kind: policies.Load, Origin: "https://a.example"}
	ad.Page = load.Page
	for _, req := range []policies.Request{query, load, ad} {
		j.try(req, true, nil)
	}
	text, rules := j.want("deny POST https://a.example/gql", "deny GET https://cdn.example/x.js")
	if rules.Decide(query).Verdict != policies.Allow || rules.Decide(load).Verdict != policies.Allow || rules.Decide(ad).Verdict != policies.Deny || strings.Contains(text, "cdn.example") {
		t.Error(text)
	}
}

func TestTheRestIsKeptAsUsed(t *testing.T) {
	hash := strings.Repeat("a", 64)
	j := newJob(t, `[network]
allow = ["GET https://*"]
[services.shop]
types = ["application/json"]
share_with = ["https://*.a.example", "https://unused.example"]
price = { "GET /v1/**" = 0.02 }
[files]
input = 'C:\Shop "x"'
[downloads]
scan = ["scanner"]
[programs]
jq = { file = "jq.wasm", sha256 = "`+hash+`" }
yq = { file = "yq.wasm", sha256 = "`+hash+`" }
[limits]
requests = 15
tabs = 2`)
	j.do("GET https://api.shop.example/v1/orders", "GET https://w.a.example/")
	shop := []policies.Source{{Kind: policies.FromService, Name: "shop"}}
	j.try(request(t, "GET https://yes.example/"), true, obj{"flow": shop, "flow_approval": "once"})
	j.try(request(t, "GET https://no.example/"), true, obj{"flow": shop, "refused": "denied", "decision": "ask", "rule": "services.shop.share_with"})
	j.add("reply", obj{"size": 5 << 20, "cost": 0.1})
	j.add("mark", obj{"kind": "files"})
	j.add("call", obj{"tool": "api.files.read"})
	j.add("download", obj{"path": "downloads/a.csv"})
	j.add("use", obj{"tool": "file_export", "decision": "ask", "approval": "once"})
	j.add("use", obj{"tool": "run_program", "decision": "allow", "summary": `Run the program "jq"`})
	text, rules := j.want("deny GET https://no.example/")
	p, access := rules.Policy, rules.Policy.Services["shop"]
	_, noBrowser := p.Tools.Denies("browser_click")
	_, noFiles := p.Tools.Denies("file_read")
	got := fmt.Sprintln(access.Private, access.Types, access.ShareWith, access.Prices[0].Amount, p.Files.Input, p.Files.Export, p.Downloads.Types, p.Downloads.Scan,
		len(p.Programs), p.Programs["jq"].File, p.Limits.Requests, p.Limits.Tabs, p.Limits.BytesIn, p.Cost.Task, noBrowser, noFiles)
	want := `true [application/json] [https://w.a.example https://yes.example] $0.02 C:\Shop "x" ask [csv] [scanner] 1 jq.wasm 15 2 20MiB $0.50 true false` + "\n"
	if got != want {
		t.Errorf("got  %swant %s%s", got, want, text)
	}
}

func TestAHugeTaskStaysSmall(t *testing.T) {
	j := newJob(t, "[network]\nallow = [\"GET https://a.example\"]")
	for i := range maxOperations + 500 {
		j.do(fmt.Sprint("GET https://a.example/items/", i))
	}
	j.do("GET https://a.example/last")
	if kept := len(j.lesson().operations); kept != maxOperations+1 {
		t.Errorf("it keeps %d operations", kept)
	}
}

func randomRequest(random *rand.Rand, origins []string) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	text := pick("GET", "GET", "GET", "POST", "DELETE") + " " + pick(origins...) + pick("/v1", "/v1", "/docs")
	for range random.IntN(3) {
		text += "/" + pick("orders", "orders", "admin", "purge", "a", "b", "c", "7", "8", "9", "2026-01-02", "9f8e7d6c5b4a3210", "caf%C3%A9")
	}
	return text
}

func TestALearnedPolicyRepeatsItsTaskAndNoMore(t *testing.T) {
	origins := []string{"https://a.example", "https://w.a.example", "http://localhost:3000", "https://api.shop.example"}
	others := []string{"http://a.example", "https://a.example:8443", "https://x.a.example", "https://a.example.org", "http://localhost:3001"}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		list := func(origins ...string) string {
			var patterns []string
			for range random.IntN(4) {
				patterns = append(patterns, randomRequest(random, origins)+[]string{"", "/*", "/**"}[random.IntN(3)])
			}
			return inline(patterns)
		}
		j := newJob(t, fmt.Sprintf("[network]\ninternal = [\"localhost\"]\nunlisted = %q\nallow = [\"* https://a.example\", \"GET http://localhost:*\"]\nask = %s\ndeny = %s\n[services.shop]\nallow = %s\nask = %s\ndeny = %s",
			[]string{"ask", "deny"}[seed%2], list(origins[:3]...), list(origins...), list(""), list(""), list("")))
		seen := map[string]*history{}
		for range 1 + random.IntN(80) {
			text := randomRequest(random, origins)
			if seen[text] == nil {
				seen[text] = &history{}
			}
			d, passed := j.try(request(t, text), random.IntN(3) > 0, nil)
			h := seen[text]
			h.refused, h.allowed = h.refused || !passed, h.allowed || passed
			h.approved = h.approved || passed && d.Verdict == policies.Ask && (d.Write || d.Listed)
		}
		var lines []string
		for text, h := range seen {
			lines = append(lines, h.verdict().String()+" "+text)
			for _, other := range others {
				req := request(t, text)
				lines = append(lines, "deny "+req.Method+" "+other+req.URL.Path())
			}
		}
		first, _ := j.want(lines...)
		slices.Reverse(j.rows[1:])
		if again, _ := j.learn(); again != first || t.Failed() {
			t.Fatalf("seed %d:\n%s\nand in reverse:\n%s", seed, first, again)
		}
	}
}
