package tools

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// accessEnv has every built-in service, and a small one that describes nothing.
func accessEnv(t *testing.T) *Env {
	t.Helper()
	shop, err := policies.ParseService("shop", "f", []byte(`version = 1
origins = ["https://shop.example"]
reads = ["GET /v1/orders", "GET https://shop.example/v1/priceLists/*"]
each_time = ["POST|PUT /v1/refunds"]
auth.headers.A = "{a}"`), nil)
	if err != nil {
		t.Fatal(err)
	}
	source, services := "version = 1\nservices.shop.deny = ['PUT /**']\n", map[string]*policies.Service{"shop": shop}
	for _, name := range policies.BuiltInNames() {
		source, services[name] = source+"services."+name+" = {}\n", policies.BuiltIn(name)
	}
	policy, err := policies.ParsePolicy("p", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	g := guard.New(guard.Config{Rules: func() *policies.Rules { return policies.NewRules(policy, services) }})
	t.Cleanup(g.Close)
	return &Env{Guard: g, Notice: func() string { return "" }, Connected: func(context.Context, string) (bool, error) { return true, nil }}
}

func accessOf(t *testing.T, env *Env, args accessArgs) (out access, size int) {
	t.Helper()
	out.found = &found{}
	value := listAccess(t.Context(), env, args).Value
	if err := json.Unmarshal(value, &out); err != nil {
		t.Fatal(err)
	}
	return out, len(value)
}

func TestListAccessIsBriefWithNoArguments(t *testing.T) {
	out, size := accessOf(t, accessEnv(t), accessArgs{})
	shop := out.Services[slices.IndexFunc(out.Services, func(s serviceAccess) bool { return s.Name == "shop" })]
	if size > 6000 || len(out.Services) != 8 || out.Omitted < 1000 || out.Hint == "" || len(shop.Operations.Reads) != 2 {
		t.Errorf("%d bytes: %+v", size, out)
	}
}

func TestSearchFindsOperationsWithTheirDecisions(t *testing.T) {
	env := accessEnv(t)
	for _, c := range []struct{ service, query, want, decision string }{
		{"gmail", "send an email", "POST /gmail/v1/users/{userId}/messages/send", "ask"},
		{"gmail", "Attachments", "GET /gmail/v1/users/{userId}/messages/{messageId}/attachments/{id}", "allow"},
		{"gmail", "search mail", "GET /gmail/v1/users/{userId}/messages", "allow"},
		{"github", "list pullRequests", "GET /repos/{owner}/{repo}/pulls", "allow"},
		{"github", "create issue", "POST /repos/{owner}/{repo}/issues", "ask"},
		{"github", "create deploy keys", "POST /repos/{owner}/{repo}/keys", "deny"},
		{"notion", "append", "PATCH /v1/blocks/{block_id}/children", "ask"},
		{"wildberries", "reviews", "GET /api/v1/feedbacks", "allow"},
		{"wildberries", "delete campaign", "GET /adv/v0/delete", "ask"},
		{"ozon-seller", "list fbs orders", "POST /v3/posting/fbs/list", "allow"},
		{"", "advertising spend", "GET /adv/v1/upd", "allow"},
		{"", "yandex orders zzzz", "GET /v2/campaigns/{campaignId}/orders", "allow"},
		{"shop", "price list", "GET /v1/priceLists/*", "allow"},
		{"shop", "refund", "POST /v1/refunds", "ask"},
		{"shop", "refund", "PUT /v1/refunds", "deny"},
	} {
		out, _ := accessOf(t, env, accessArgs{Service: c.service, Query: c.query})
		best := out.Matches[:min(5, len(out.Matches))]
		if !slices.ContainsFunc(best, func(m match) bool { return m.Method+" "+m.Path == c.want && m.Decision == c.decision }) {
			var got []string
			for _, m := range best {
				got = append(got, m.Method+" "+m.Path+" "+m.Decision)
			}
			t.Errorf("%+v: the best are %q", c, got)
		}
	}
	out, _ := accessOf(t, env, accessArgs{Service: "github", Query: "graphql"})
	if m := out.Matches[0]; m.Decision != "allow" || m.Mutation != "ask" || !strings.Contains(m.Params, "variables?") {
		t.Errorf("GraphQL is %+v", m)
	}
	for _, query := range []string{"zzzz", "?!"} {
		if out, _ := accessOf(t, env, accessArgs{Query: query}); out.Total != 0 {
			t.Errorf("%q matches %d", query, out.Total)
		}
	}
}

func TestPagesHoldEachOperationOnce(t *testing.T) {
	env, seen := accessEnv(t), map[string]int{}
	for args := (accessArgs{Service: "wildberries"}); ; {
		out, size := accessOf(t, env, args)
		for _, m := range out.Matches {
			seen[m.Method+" "+m.Origin+m.Path]++
		}
		if size > 25_000 {
			t.Errorf("a page has %d bytes", size)
		}
		if args.Offset = out.NextOffset; args.Offset == 0 {
			break
		}
	}
	for _, op := range policies.BuiltIn("wildberries").Operations {
		if seen[op.String()] != 1 {
			t.Errorf("%s was listed %d times", op, seen[op.String()])
		}
	}
	if out, _ := accessOf(t, env, accessArgs{Service: "shop", Offset: 1 << 40}); len(out.Matches) != 0 || out.Total != 4 {
		t.Errorf("past the end: %+v", out.found)
	}
}
