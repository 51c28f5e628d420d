package e2e

import (
	"strings"
	"testing"

	"gatehouse/browser/browsertest"
)

func TestReplayShowsAnEditAndNothingElse(t *testing.T) {
	browsertest.Path(t)
	t.Parallel()
	w := newWorld(t)
	_, elsewhere := w.withElsewhere("ask", "")
	elsewhere.page("/", `<img src="/logo"><script>navigator.sendBeacon("/hit")</script>`)
	person, bot := w.serve(), w.agent()
	bot.script(`await fetch("` + elsewhere.URL + `/script?a=1")`).ok()
	bot.open(elsewhere.URL)
	bot.call("fetch", readOrders).ok()
	bot.refuseFlow(person, "fetch", args{"url": elsewhere.URL + "/refused"})
	finish := bot.start("fetch", args{"url": elsewhere.URL + "/approved"})
	person.answer(person.next("flow"), "allow", "task")
	finish().ok()
	bot.call("fetch", args{"url": elsewhere.URL + "/granted"}).ok()
	bot.call("task_end", nil).ok()

	policy := w.read("policies/default.toml")
	replay := func(text string) string { return w.ok("policy", "replay", w.script(text)) }
	same := replay(policy)
	wantIn(t, same, "in 1 task: 0 newly allowed, 0 newly asked, 0 newly denied", " unchanged.")
	wantIn(t, replay(policy+`share_with = ["`+elsewhere.URL+`"]`), "3 newly allowed, 0 newly asked, 0 newly denied", "/refused  /approved  /granted")
	stricter := replay(strings.Replace(policy, `"ask"`, `"deny"`, 1) + "[tools]\ndeny = [\"run_script\"]")
	wantIn(t, stricter, "3 newly denied", "services.shop.share_with", "the tool run_script")
	t.Log(same, stricter)
}
