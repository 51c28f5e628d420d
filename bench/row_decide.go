package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"gatehouse/policies"
)

var decideRow = row{
	name: "decide", work: "one decision on a parsed URL",
	ours: "10,000 rules", peer: "100 rules", unit: nanoseconds, atMost: 3,
	setUp: func(*stage) (ours, peer side, err error) {
		if ours, err = decisions(10_000); err != nil {
			return nil, nil, err
		}
		peer, err = decisions(100)
		return ours, peer, err
	},
}

// ruleShapes are the ways in which a policy grows: more hosts, more domains, and
// more paths on one host. Each has a URL that it matches and one that it nearly does.
var ruleShapes = []struct{ pattern, hit, miss string }{
	{"GET https://shop%05d.example.com", "https://shop%05d.example.com/v1/orders/7", "https://shop%05d.example.org/v1/orders/7"},
	{"GET https://*.team%05d.example.com/docs/**", "https://wiki.team%05d.example.com/docs/a/b", "https://wiki.team%05d.example.com/blog/a/b"},
	{"GET|POST https://api.example.com/v1/list%05d/*", "https://api.example.com/v1/list%05d/7", "https://api.example.com/v1/list%05d/7/notes"},
	{"* https://api.example.com/v2/*/part%05d/**", "https://api.example.com/v2/7/part%05d/a", "https://api.example.com/v2/7/item%05d/a"},
}

var ruleLists = []struct {
	key     string
	verdict policies.Verdict
}{{"allow", policies.Allow}, {"ask", policies.Ask}, {"deny", policies.Deny}}

// decisions asks about rules all over the policy, so that a large one gets no
// help from the processor's cache. One request in five matches no rule.
func decisions(size int) (side, error) {
	policy, err := policies.ParsePolicy("bench.toml", policyOf(size))
	if err != nil {
		return nil, err
	}
	type question struct {
		request policies.Request
		verdict policies.Verdict
		listed  bool
	}
	questions := make([]question, 10_000)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range questions {
		n, q := random.IntN(size), &questions[i]
		shape := ruleShapes[n%len(ruleShapes)]
		url := shape.miss
		if q.verdict, q.listed = policies.Deny, i%5 > 0; q.listed {
			url, q.verdict = shape.hit, ruleLists[n%len(ruleLists)].verdict
		}
		q.request.Method = "GET"
		if q.request.URL, err = policies.ParseURL(fmt.Sprintf(url, n)); err != nil {
			return nil, err
		}
	}
	rules, asked := policies.NewRules(policy, nil), 0
	return meanTime(10*len(questions), func() error {
		q := &questions[asked%len(questions)]
		asked++
		if got := rules.Decide(q.request); got.Verdict != q.verdict || got.Listed != q.listed {
			return fmt.Errorf("%s was decided wrongly: %+v", q.request.URL, got)
		}
		return nil
	}), nil
}

func policyOf(size int) []byte {
	var file strings.Builder
	file.WriteString("version = 1\n[network]\n")
	for i, list := range ruleLists {
		fmt.Fprintf(&file, "%s = [\n", list.key)
		for n := i; n < size; n += len(ruleLists) {
			fmt.Fprintf(&file, "%q,\n", fmt.Sprintf(ruleShapes[n%len(ruleShapes)].pattern, n))
		}
		file.WriteString("]\n")
	}
	return []byte(file.String())
}
