package config

import (
	"strings"
	"testing"

	"gatehouse/policies"
)

func TestAnEditsNarrowingDoesNotWaitForItsWidening(t *testing.T) {
	r := newRig(t, allowing("a", "b"))
	r.savePolicy(allowing("b", "c") + "[limits]\nrequests = 5\n")
	r.want("b", ErrWaiting)
	if got := r.w.Rules().Policy.Limits.Requests; got != 5 {
		t.Errorf("the limit is %d", got)
	}
	r.answer(r.question(), errNo)
	r.want("b", ErrRefused)
	r.savePolicy(brokenFile)
	if got := allowed(r.w.Rules()); got != "b" {
		t.Errorf("a broken edit brought back %q", got)
	}
	r.savePolicy(allowing("a", "b"))
	r.want("ab", nil)
	r.savePolicy(allowing("b", "c"))
	r.answer(r.question(), nil)
	r.want("bc", nil)
}

func TestNorDoesThatOfAServiceOrTheSettings(t *testing.T) {
	r := newRig(t, shopPolicy)
	r.save(r.home.Service("shop"), strings.Replace(shopService, "GET /a", "GET /b", 1))
	wantVerdicts := func(a, b policies.Verdict) {
		t.Helper()
		gotA, gotB := verdict(r.w.Rules(), "shop", "https://shop.example/a"), verdict(r.w.Rules(), "shop", "https://shop.example/b")
		if gotA != a || gotB != b {
			t.Errorf("got %v and %v, want %v and %v", gotA, gotB, a, b)
		}
	}
	wantVerdicts(policies.Ask, policies.Ask)
	r.answer(r.question(), nil)
	wantVerdicts(policies.Ask, policies.Allow)

	r.save(r.home.Settings(), "version = 1\ncost.global = 2.0\nask.timeout = '1h'\n")
	if got := r.store.Settings(); got.GlobalCap != 2*policies.Dollar || got.AskTimeout != policies.DefaultSettings().AskTimeout {
		t.Errorf("the settings are %+v", got)
	}
}
