package learn

import (
	"strings"
	"testing"

	"gatehouse/policies"
)

func TestAStarReachesNoIDThatTheOldPolicyLeftOut(t *testing.T) {
	const site = "https://a.example"
	named := []string{"GET " + site + "/users/7", "POST " + site + "/accounts/7/pay"}
	for _, page := range []string{"a", "b", "c", "d"} {
		named = append(named, "GET "+site+"/wiki/"+page)
	}
	for _, unlisted := range []string{"ask", "deny"} {
		j := newJob(t, "[network]\nunlisted = "+quote(unlisted)+"\nallow = "+inline(append(named, "GET "+site+"/open/**")))
		j.do(append(named, "GET "+site+"/open/7")...)
		j.want("allow "+named[0], "allow "+named[1], "allow "+named[2], "allow GET "+site+"/open/8",
			"deny GET "+site+"/users/8", "deny POST "+site+"/accounts/8/pay", "deny GET "+site+"/wiki/e")
	}
}

func TestPageLoadOpensNoHostThatWasDenied(t *testing.T) {
	j := newJob(t, "[network]\ndeny = [\"* https://ads.example\"]\n[browser]\npage_load = \"allow\"")
	load, ad := request(t, "GET https://cdn.example/x.js"), request(t, "GET https://ads.example/x.js")
	load.Page = &policies.Page{Kind: policies.Load, Origin: "https://a.example"}
	ad.Page = load.Page
	j.try(load, true, nil)
	if text, rules := j.learn(); rules.Decide(load).Verdict != policies.Allow || rules.Decide(ad).Verdict != policies.Deny {
		t.Error(text)
	}
}

func TestAFlowThatWasApprovedOnceIsAskedAboutAgain(t *testing.T) {
	j := newJob(t, "[network]\nunlisted = \"ask\"\n[services.shop]")
	j.do("GET https://api.shop.example/v1/orders")
	shop := []policies.Source{{Kind: policies.FromService, Name: "shop"}}
	j.try(request(t, "GET https://b.example/search"), true, obj{"flow": shop, "flow_approval": "once"})
	if text, _ := j.want("ask GET https://b.example/search", "deny GET https://b.example/"); strings.Count(text, "WIDER") != 2 {
		t.Error(text)
	}
}
