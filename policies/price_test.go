package policies_test

import (
	"encoding/json"
	"testing"

	"gatehouse/policies"
)

func TestTheDearestPriceOfAnyReadingCounts(t *testing.T) {
	policy, err := policies.ParsePolicy("test.toml", []byte(`version = 1
[services.shop]
price = { "POST /v1/**" = 0.01, "POST /v1/search" = 0.30, "POST /v1/*" = 0, "GET /v1/report" = 2, "POST /graphql" = 0.05 }`))
	if err != nil {
		t.Fatal(err)
	}
	shop, err := policies.ParseService("shop", "shop.toml", []byte(`version = 1
origins = ["https://api.example.com"]
graphql = ["/graphql"]
[auth]
type = "key"
headers = { Authorization = "Bearer {key}" }`), nil)
	if err != nil {
		t.Fatal(err)
	}
	rules := policies.NewRules(policy, map[string]*policies.Service{"shop": shop})
	for _, c := range []struct{ method, path, want string }{
		{"POST", "/v1/search?q=1", "$0.30"}, {"POST", "/v1/SEARCH/", "$0.30"}, {"POST", "/v1//%73earch", "$0.30"},
		{"POST", "/v1/other", "$0.01"}, {"HEAD", "/v1/report", "$2.00"}, {"GET", "/v1/search", "$0.00"}, {"POST", "/graphql", "$0.05"},
	} {
		url, err := rules.ServiceURL("shop", c.method, c.path)
		if err != nil {
			t.Fatal(err)
		}
		if got := rules.PriceOf(policies.Request{Method: c.method, URL: url, Service: "shop", GraphQL: policies.PureQuery}); got.String() != c.want {
			t.Errorf("%s %s costs %s, want %s", c.method, c.path, got, c.want)
		}
	}
}

func FuzzMoneyInJSON(f *testing.F) {
	for _, seed := range []string{"0.3", "1e3", "-0.000001", "1e400", `"5"`, "null", "999999999.999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second policies.Money
		if json.Unmarshal([]byte(text), &first) != nil || max(first, -first) > 1e9*policies.Dollar {
			return
		}
		written, err := json.Marshal(first)
		if err != nil || json.Unmarshal(written, &second) != nil || first != second {
			t.Errorf("%s was read as %s, written as %s (%v) and read as %s", text, first, written, err, second)
		}
	})
}
