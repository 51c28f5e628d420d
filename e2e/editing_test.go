package e2e

import (
	"strings"
	"testing"
)

func TestAMissingOrEmptyPolicyAllowsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site, person := w.withSite(""), w.serve()
	w.write("policies/empty.toml", "")
	w.write("policies/broken.toml", "version = 1\n[network]\nalow = [\"* http://*:*\"]\n")
	fetch := args{"url": site.URL}
	w.agent("--policy", "empty").call("fetch", fetch).fails("denied")
	w.agent("--policy", "missing").call("fetch", fetch).fails("denied")
	w.agent("--policy", "broken").call("fetch", fetch).fails("denied", "broken.toml:3:1", "allow")
	person.wantAsked(0)
	if got := site.connections.Load(); got != 0 {
		t.Errorf("the server saw %d connections", got)
	}
	w.agent().call("fetch", fetch).ok()
}

func TestEditsNarrowAtOnceWidenByLeaveAndNeverBreak(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site, person, bot := w.withSite(""), w.serve(), w.agent()
	get := func(path string) result { return bot.call("fetch", args{"url": site.URL + path}) }
	get("/first").ok()

	w.policy("[network\n")
	get("/while-broken").ok()
	bot.call("list_access", nil).ok("last good policy", "default.toml:2")

	w.policy(sitePolicy(site, `deny = ["* `+site.URL+`/admin/**"]`))
	get("/admin/narrowed").fails("denied", "/admin/**")

	w.policy(sitePolicy(site, ""))
	get("/admin/waiting").fails("denied")
	q := person.next("policy")
	wantIn(t, q.Detail, "/admin/**")
	person.answer(q, "allow", "")
	eventually(t, "the wider policy", func() bool { return !get("/admin/widened").failed })

	var paths []string
	for _, r := range site.received("") {
		paths = append(paths, r.target)
	}
	if got, want := strings.Join(paths, " "), "/first /while-broken /admin/widened"; got != want {
		t.Errorf("the server received %s, want %s", got, want)
	}
}

func TestADenyAddedWhileTheQuestionWaitsBeatsTheYes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	finish := bot.start("fetch", post("/v1/refunds", "too late"))
	q := person.next("request")
	w.policy(shopPolicy(shop, `deny = ["POST /v1/refunds"]`))
	bot.call("list_access", nil).ok("/v1/refunds")
	person.answer(q, "allow", "once")
	finish().fails("denied", "POST /v1/refunds")
	shop.wantPosts(t)
}
