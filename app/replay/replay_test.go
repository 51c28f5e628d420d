package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"gatehouse/app/journal"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// tape is a task's journal, its marks and its person.
type tape struct {
	guard.Marks
	rows   []journal.Row
	marks  []policies.Source
	answer guard.Answer
}

func newTape() *tape {
	t := &tape{}
	t.Append(journal.TypeTaskStart, journal.TaskInfo{Workspace: "shop"})
	return t
}

func (t *tape) Append(rowType string, fields any) {
	data, _ := json.Marshal(fields)
	t.rows = append(t.rows, journal.Row{Task: "t1", Type: rowType, Fields: data})
}

func (t *tape) Commit(rowType string, fields any) error {
	t.Append(rowType, fields)
	return nil
}

func (t *tape) List() []policies.Source                                   { return t.marks }
func (t *tape) Ask(context.Context, guard.Question) (guard.Answer, error) { return t.answer, nil }

func (t *tape) replay(rules *policies.Rules, scope Scope) Report {
	report, _ := Run(func(yield func(journal.Row, error) bool) {
		for _, row := range t.rows {
			yield(row, nil)
		}
	}, rules, scope)
	return report
}

func rulesOf(t *testing.T, text string) *policies.Rules {
	t.Helper()
	policy, err := policies.ParsePolicy("test.toml", []byte("version = 1\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return policies.NewRules(policy, map[string]*policies.Service{"github": policies.BuiltIn("github")})
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

var hosts = []string{"a.example", "b.example", "api.github.com"}

func randomRules(t *testing.T, r *rand.Rand) *policies.Rules {
	pattern := func() string {
		if r.IntN(5) == 0 {
			return "WS wss://" + pick(r, hosts...)
		}
		return pick(r, "GET https://", "POST https://", "* https://") + pick(r, hosts...) + pick(r, "", "/x/**")
	}
	return rulesOf(t, fmt.Sprintf(`[network]
allow = [%q, %q, %q]
ask = [%q]
deny = ["* https://%s/x/1"]
graphql = ["https://a.example/graphql"]
unlisted = %q
[browser]
page_load = %q
[files]
share_with = ["https://%s"]
[services.github]
private = false
`, pattern(), pattern(), pattern(), pattern(), pick(r, hosts...), pick(r, "ask", "deny"), pick(r, "allow", "rules"), pick(r, hosts...)))
}

func randomRequest(r *rand.Rand) *guard.Request {
	coin := func() bool { return r.IntN(3) == 0 }
	request, scheme := &guard.Request{Method: pick(r, "GET", "POST", "WS"), Header: http.Header{"Content-Type": {"application/json"}}}, "https://"
	if request.Method == "WS" {
		scheme = "wss://"
	}
	request.URL, _ = policies.ParseURL(scheme + pick(r, hosts...) + pick(r, "/", "/x/1", "/x/2?q=1", "/graphql"))
	if request.Method == "POST" {
		request.Body = []byte(pick(r, `{"query":"{a}"}`, `{"query":"mutation{a}"}`))
	}
	if coin() {
		request.Service = "github"
	} else if !coin() {
		request.Page = &guard.Page{Own: !coin(), MovesTab: coin(), Facts: policies.Page{
			Kind: pick(r, policies.Load, policies.Beacon, policies.Navigation, policies.Form), Origin: "https://" + pick(r, hosts...),
			SignedIn: coin(), During: coin(), Evaluated: coin(), HandOver: coin(), Ask: coin(),
		}}
	}
	if coin() {
		request.RedirectedFrom = request.URL
	}
	return request
}

func (t *tape) guard(rules *policies.Rules) *guard.Guard {
	return guard.New(guard.Config{Rules: func() *policies.Rules { return rules }, Recorder: t, Approver: t, Marks: t})
}

func TestReplayDecidesAsTheGuardDoes(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		rules, other, record := randomRules(t, r), randomRules(t, r), newTape()
		g := record.guard(rules)
		for range 30 {
			record.marks = pick(r, nil, []policies.Source{{Kind: policies.FromFiles}})
			record.answer = guard.Answer{Choice: pick(r, guard.Allow, guard.Deny), Scope: pick(r, guard.Once, guard.ForTask)}
			action, before := guard.Action{Request: randomRequest(r)}, len(record.rows)
			if permit, err := g.Authorize(t.Context(), action); err == nil {
				permit.Finish(guard.Outcome{})
			}
			if len(record.rows) == before {
				continue // a page's repeated refusal
			}
			fresh := &tape{marks: record.marks, answer: guard.Answer{Choice: guard.Deny}}
			_, _ = fresh.guard(other).Authorize(t.Context(), action)
			past, _ := Read(record.rows[before])
			want, _ := Read(fresh.rows[0])
			if got, sure := past.under(other); !sure || got.Verdict != want.Decision {
				t.Fatalf("seed %d: %s replays as %+v, but the guard wrote %s", seed, record.rows[before].Fields, got, fresh.rows[0].Fields)
			}
		}
		if report := record.replay(rules, Scope{}); report.Requests == 0 || report.Unchanged != report.Requests {
			t.Fatalf("seed %d, with no edit:\n%s", seed, strings.Join(report.Lines(), "\n"))
		}
	}
}

func TestDoubtfulRowsAreCountedAndGroupsAreBounded(t *testing.T) {
	record := newTape()
	add := func(method, url, rule string) {
		record.Append("request", map[string]string{"method": method, "url": url, "decision": "allow", "rule": rule})
	}
	add("GET", "nonsense", "the gate")
	add("GET", "https://a.example/[masked]", "")
	add("GET", "https://a.example/"+strings.Repeat("a", maxAddress), "")
	add("POST", "https://a.example/graphql", "")
	for n := range 2 * maxGroups {
		add("GET", fmt.Sprintf("https://h%d.example/", n), "")
	}
	rules := rulesOf(t, "[network]\nallow = [\"GET https://a.example\"]\ngraphql = [\"https://a.example/graphql\"]\nunlisted = \"deny\"")
	report := record.replay(rules, Scope{Workspace: "shop"})
	if fmt.Sprint(report.Undecided) != "map[gate:1 graphql:1 url:2]" || report.Denied != 2*maxGroups || len(report.Groups) != maxGroups+1 {
		t.Errorf("%v undecided, and %d denied in %d groups", report.Undecided, report.Denied, len(report.Groups))
	}
	if report := record.replay(rules, Scope{Workspace: "other"}); report.Requests != 0 {
		t.Errorf("another workspace has %d requests", report.Requests)
	}
}
