package contract_test

import (
	"testing"

	"gatehouse/app/contract"
	"gatehouse/policies"
)

func FuzzATrialSaysWhatItsAddressWouldGet(f *testing.F) {
	policy, err := policies.ParsePolicy("own.toml", []byte("version = 1\nnetwork.allow = ['GET https://a.example']"))
	if err != nil {
		f.Fatal(err)
	}
	rules := policies.NewRules(policy, nil)
	for _, seed := range []string{"", "/", ":", "://", "a.example/x", "get  a.example", "post https://a.example", "b.example:81/?#"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		tried := contract.Try(rules, "GET", typed, "")
		if tried.Decision == policies.Allow && rules.Explain("GET", tried.URL, "").Decision != policies.Allow {
			t.Errorf("%q is allowed, but not the address shown, %q", typed, tried.URL)
		}
	})
}
