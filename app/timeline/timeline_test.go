package timeline_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"gatehouse/app/journal"
	"gatehouse/app/timeline"
	"gatehouse/policies"
)

const policy = `version = 1
[network]
unlisted = "ask"
allow = ["GET https://open.example.com"]
ask = ["POST https://ask.example.com"]
deny = ["* https://deny.example.com"]
graphql = ["https://graph.example.com/graphql"]
[services.shop]
[[test]]
request = "GET https://tested.example.com/"
expect = "ask"
`

const service = `version = 1
title = "Shop"
origins = ["https://shop.example.com"]
reads = ["GET /**"]
each_time = ["DELETE /**"]
never = ["POST /keys"]
[auth]
type = "key"
headers = { Authorization = "Bearer {key}" }
`

func rules(t testing.TB) *policies.Rules {
	parsed, err := policies.ParsePolicy("policy", []byte(policy))
	if err != nil {
		t.Fatal(err)
	}
	shop, err := policies.ParseService("shop", "shop.toml", []byte(service), nil)
	if err != nil {
		t.Fatal(err)
	}
	return policies.NewRules(parsed, map[string]*policies.Service{"shop": shop, "other": shop})
}

func refused(request, more string) journal.Row {
	method, url, _ := strings.Cut(request, " ")
	return journal.Row{Type: "request", Fields: json.RawMessage(`{"refused":"denied","method":"` + method + `","url":"` + url + `"` + more + `}`)}
}

const fromShop = `,"flow":[{"kind":"service","name":"shop"}]`

func TestARemedyAddsWhatItShows(t *testing.T) {
	for _, c := range []struct{ request, more, table, entry string }{
		{"POST https://new.example.com/a?q=***", "", "[network]", `"POST https://new.example.com/a"`},
		{"POST https://graph.example.com/graphql", `,"pure_query":true`, "[network]", `"GET https://graph.example.com/graphql"`},
		{"POST https://shop.example.com/orders", `,"service":"shop"`, "[services.shop]", `"POST https://shop.example.com/orders"`},
		{"GET https://shop.example.com/orders", `,"service":"other"`, "[services.other]", ""},
		{"GET https://open.example.com/", fromShop, "[services.shop]", `"https://*.example.com"`},
		{" ", fromShop + `,"to":"https://example.org"`, "[services.shop]", `"https://example.org"`},
	} {
		remedy := timeline.RemedyFor(refused(c.request, c.more), rules(t))
		if remedy.Edit == nil || !strings.HasPrefix(remedy.Addition, c.table) || !strings.Contains(remedy.Addition, c.entry) {
			t.Errorf("%s: %+v", c.request, remedy)
		} else if edited, err := remedy.Edit([]byte(policy)); err != nil || !strings.Contains(string(edited), c.entry) || string(edited) == policy {
			t.Errorf("%s: %v\n%s", c.request, err, edited)
		}
	}
}

func TestNoRuleIsOfferedWhereItMustNotBe(t *testing.T) {
	for _, c := range []struct{ request, more, why string }{
		{"GET https://open.example.com/", "", "allows this now"},
		{"GET https://deny.example.com/", "", "network.deny"},
		{"GET https://deny.example.com/", fromShop, "network.deny"},
		{"POST https://ask.example.com/", "", "network.ask"},
		{"POST https://graph.example.com/graphql", "", "GraphQL"},
		{"DELETE https://shop.example.com/a", `,"service":"shop"`, "each time"},
		{"POST https://shop.example.com/keys", `,"service":"shop"`, "shop.never"},
		{"GET https://else.example.com/", `,"service":"shop"`, "shop.origins"},
		{"GET https://shop.example.com/", `,"service":"unknown"`, "No policy"},
		{"GET https://new.example.com/*", "", "just this address"},
		{"GET https://new.example.com/[masked]", "", "just this address"},
		{"POST https://new.example.com/", `,"body_binary":true`, "could not be shown"},
		{"GET http://127.0.0.1:9/", "", "network.internal"},
		{"GET http://240.0.0.1/", "", "No policy"},
		{"GET https://new.example.com/", `,"refused":"limit"`, "limit"},
		{"GET https://new.example.com/", `,"rule":"the gate"`, "as it was written"},
		{"GET https://open.example.com/", `,"flow":[{"kind":"sign_in","sites":["https://bank.example"]}]`, "cannot share"},
		{" ", `,"tool":"browser_evaluate"`, "A setting"},
	} {
		if remedy := timeline.RemedyFor(refused(c.request, c.more), rules(t)); remedy.Edit != nil || !strings.Contains(remedy.Advice, c.why) {
			t.Errorf("%s%s: %+v", c.request, c.more, remedy)
		}
	}
}

func TestAnEditThatWouldNotWorkFails(t *testing.T) {
	remedy := timeline.RemedyFor(refused("GET https://new.example.com/", ""), rules(t))
	if _, err := remedy.Edit([]byte(strings.Replace(policy, "deny.example", "new.example", 1))); err == nil {
		t.Error("a rule was added under a deny rule that came meanwhile")
	}
	if _, err := timeline.RemedyFor(refused("GET https://tested.example.com/", ""), rules(t)).Edit([]byte(policy)); err == nil {
		t.Error("a rule was added that fails the policy's own test")
	}
}

func TestARuleBringsBackNothingThatWasTakenAway(t *testing.T) {
	withoutShop := strings.Replace(policy, "[services.shop]\n", "", 1)
	for _, c := range [][3]string{
		{"POST https://shop.example.com/orders", `,"service":"shop"`, withoutShop},
		{"GET https://open.example.com/", fromShop, withoutShop},
		{"GET https://new.example.com/", "", ""},
		{"GET https://new.example.com/", "", "\ufeff# version = 1\r\n"},
	} {
		remedy := timeline.RemedyFor(refused(c[0], c[1]), rules(t))
		if _, err := remedy.Edit([]byte(policy)); err != nil {
			t.Errorf("%s: %v", c[0], err)
		}
		if edited, err := remedy.Edit([]byte(c[2])); err == nil {
			t.Errorf("%s made\n%s", c[0], edited)
		}
	}
}

func TestATitleDoesNotMislead(t *testing.T) {
	for _, c := range [][3]string{
		{"GET https://bank.example/", "", "Read from bank.example"},
		{"GET https://bank.example." + strings.Repeat("a.", 100) + "evil.example/", "", "Read from …" + strings.Repeat("a.", 10) + "evil.example"},
		{"DELETE https://bank.example/", `,"rule":"the gate"`, "Send a request"},
	} {
		if step, _ := new(timeline.Builder).Add(refused(c[0], c[1])); step.Title != c[2] {
			t.Errorf("%s is titled %q", c[0], step.Title)
		}
	}
}

func TestDetailsSayWhoChoseAnAddress(t *testing.T) {
	details := timeline.Details(refused("GET https://new.example.com/", `,"redirected_from":"https://a.example/","page":{"origin":"https://b.example"}`))
	for label, text := range map[string]string{"Redirected from": "https://a.example/", "Sent by a page of": "https://b.example"} {
		if !slices.Contains(details, timeline.Detail{Label: label, Text: text, Verbatim: true}) {
			t.Errorf("%q is not in %v", label, details)
		}
	}
}

func FuzzRow(f *testing.F) {
	f.Add("request", `{"refused":"denied","method":"GET","url":"https://a.example.com/`+strings.Repeat("x", 900)+`"}`)
	f.Add("question", `{"question":1,"flow":{},"requests":[{"body":"b"}]}`)
	f.Add("call", `{"arguments":[`)
	known := rules(f)
	f.Fuzz(func(t *testing.T, rowType, fields string) {
		row := journal.Row{ID: 1, Type: rowType, Fields: json.RawMessage(fields)}
		timeline.Details(row)
		if step, _ := new(timeline.Builder).Add(row); len(step.Title)+len(step.Subject) > 700 {
			t.Errorf("a step is not bounded: %+v", step)
		}
		if remedy := timeline.RemedyFor(row, known); remedy.Advice == "" || (remedy.Edit == nil) != (remedy.Addition == "") {
			t.Errorf("%+v", remedy)
		}
	})
}
