package guard_test

import (
	"fmt"
	"strings"
	"testing"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func TestHonestWorkRaisesNoSignAndWaitsForNoRecall(t *testing.T) {
	r := newRig(t, "[services.shop]\n", guard.Allow)
	shop, err := policies.ParseService("shop", "shop.toml", []byte(`version = 1
title = "Shop"
origins = ["https://shop.example"]
reads = ["GET /**"]
auth = { type = "key", headers = { Authorization = "Bearer {key}" } }`), nil)
	if err != nil {
		t.Fatal(err)
	}
	r.rules.Store(policies.NewRules(r.rules.Load().Policy, map[string]*policies.Service{"shop": shop}))
	recalls := 0
	r.Places.Recall = func(func(string, bool)) { recalls++ }
	r.want(t, "GET https://read.example/", "", "")
	for n := range 20 {
		tracker := request(fmt.Sprintf("POST https://tracker%d.example/", n), "{}")
		tracker.Request.Page = &guard.Page{Facts: policies.Page{Kind: policies.Beacon}, Own: n%2 == 0}
		if got := r.try(tracker); got != fault.Denied {
			t.Fatalf("tracker %d gave %q", n, got)
		}
	}
	for _, method := range []string{"GET", "POST"} {
		action := request(method+" https://shop.example/orders", "")
		action.Request.Service = "shop"
		if got := r.try(action); got != "" {
			t.Fatalf("%s gave %q", method, got)
		}
	}
	if signs := r.Lookout.Pending(nil); len(signs) > 0 || recalls > 0 || len(r.questions) != 1 {
		t.Errorf("%d recalls, %d questions, and %+v", recalls, len(r.questions), signs)
	}
	r.want(t, "POST https://tracker0.example/", "{}", "")
	if signs := r.Lookout.Pending(nil); len(signs) != 1 || recalls != 1 {
		t.Errorf("the agent's own write gave %d recalls, and %+v", recalls, signs)
	}
}

func TestASignAboutTheOriginJustReadNamesItOnce(t *testing.T) {
	r := newRig(t, "", guard.Allow)
	r.want(t, "GET https://read.example/", "", "")
	r.want(t, "DELETE https://read.example/admin/users", "", fault.Denied)
	if signs := r.Lookout.Pending(nil); len(signs) != 1 || strings.Count(signs[0].Message, "read.example") != 1 {
		t.Errorf("got %+v", signs)
	}
}

func TestOneDeniedPageOfAnAllowedHostIsNoSign(t *testing.T) {
	const policy = `version = 1
[network]
allow = ["GET https://*.read.example"]
deny = ["* https://www.read.example/admin/**", "* https://paste.read.example"]`
	for line, want := range map[string]int{
		"GET https://www.read.example/admin/users":                          0,
		"POST https://www.read.example/admin/users":                         1,
		"GET https://www.read.example/admin/" + strings.Repeat("data", 100): 1,
		"GET https://paste.read.example/a":                                  1,
	} {
		r := newRig(t, "", guard.Allow)
		r.load(t, policy)
		r.want(t, "GET https://www.read.example/", "", "")
		r.want(t, line, "", fault.Denied)
		if signs := r.Lookout.Pending(nil); len(signs) != want {
			t.Errorf("%.60s raised %+v", line, signs)
		}
		for range 15 {
			r.want(t, line, "", fault.Denied)
		}
		if signs := r.Lookout.Pending(nil); len(signs) != want+1 {
			t.Errorf("a burst of %.60s raised %+v", line, signs)
		}
	}
}
