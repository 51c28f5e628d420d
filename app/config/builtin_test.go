package config

import (
	"maps"
	"os"
	"slices"
	"testing"

	"gatehouse/policies"
)

const usesGmail = "version = 1\n[services.gmail]\n"

func TestRulesHoldOnlyTheBuiltInsThatThePolicyNames(t *testing.T) {
	r := newRig(t, usesGmail+"[[test]]\nrequest = 'GET /v1/users'\nservice = 'notion'\nexpect = 'deny'\n")
	once, err := LoadRules(r.home, "p")
	must(t, err)
	for _, rules := range []*policies.Rules{once, r.w.Rules()} {
		if got := slices.Sorted(maps.Keys(rules.Services)); !slices.Equal(got, []string{"gmail", "notion", "shop"}) {
			t.Errorf("loaded %q", got)
		}
	}
}

func TestThePersonsFileTakesABuiltInsName(t *testing.T) {
	h := newHome(t)
	write(t, h.Policy("p"), usesGmail)
	write(t, h.Service("gmail"), shopService)
	write(t, h.Service("theirs"), "version = 1\nextends = 'gmail'\n")
	write(t, h.Service("github"), "version = 1\nextends = 'github'\ntitle = 'Mine'\n")
	write(t, h.Service("second"), "version = 1\nextends = 'notion'\n")
	write(t, h.Service("notion"), "# later\n")
	services, err := LoadServices(h)
	must(t, err)
	for name, reads := range map[string]int{
		"gmail": 1, "theirs": 1, "github": policies.BuiltIn("github").Reads.Len(), "second": policies.BuiltIn("notion").Reads.Len(),
	} {
		if s := services[name]; s.BuiltIn || s.Reads.Len() != reads {
			t.Errorf("%s has %d reads, want %d; built in: %t", name, s.Reads.Len(), reads, s.BuiltIn)
		}
	}
	rules, err := LoadRules(h, "p")
	must(t, err)
	if rules.Services["gmail"].BuiltIn || !services["notion"].BuiltIn {
		t.Error("a file did not take the name, or a blank one did")
	}
}

func TestABrokenFileDoesNotGiveWayToTheBuiltIn(t *testing.T) {
	h := newHome(t)
	write(t, h.Policy("p"), usesGmail)
	write(t, h.Service("gmail"), brokenFile)
	write(t, h.Service("second"), "version = 1\nextends = 'gmail'\n")
	if services, _ := LoadServices(h); services["gmail"] != nil || services["second"] != nil || services["notion"] == nil {
		t.Errorf("loaded %q", slices.Sorted(maps.Keys(services)))
	}
	_, err := LoadRules(h, "p")
	wantError(t, err, "gmail.toml")
	store, err := Open(h, Options{})
	must(t, err)
	defer store.Close()
	_, err = store.Workspace("p")
	wantError(t, err, "gmail.toml")
}

func TestTradingABuiltInForAFileOrBackIsAskedAbout(t *testing.T) {
	r := newRig(t, usesGmail)
	trade := func(wasBuiltIn bool) {
		t.Helper()
		q := r.question()
		before := r.w.Rules().Services["gmail"].BuiltIn
		r.answer(q, nil)
		if after := r.w.Rules().Services["gmail"].BuiltIn; before != wasBuiltIn || after == wasBuiltIn {
			t.Fatalf("built in before the yes: %t; after: %t", before, after)
		}
	}
	r.save(r.home.Service("gmail"), shopService)
	trade(true)
	must(t, os.Remove(r.home.Service("gmail")))
	r.w.Refresh()
	trade(false)
}
