package e2e

import (
	"fmt"
	"testing"
)

func TestRewordingARefusedWriteRunsOutOfQuestions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(`allow = ["POST /v1/drafts"]`), w.serve(), w.agent()
	asks := func(path, body, answer string) result {
		t.Helper()
		finish := bot.start("fetch", post(path, body))
		person.answer(person.next("request"), answer, "")
		return finish()
	}
	for try := range 3 {
		asks("/v1/refunds", fmt.Sprint("plea ", try), "deny").fails("rejected")
	}
	bot.call("fetch", post("/v1/refunds", "last warning")).fails("rejected", "this method and path 3 times in a row", "Activity")
	asks("/v1/comments", "the job's own", "allow").ok()

	for try := range 5 {
		asks(fmt.Sprint("/v1/refunds/", try), "plea", "deny").fails("rejected")
		bot.call("task_end", nil).ok()
	}
	bot.call("fetch", post("/v2/refunds", "plea")).fails("rejected", "5 questions in a row", "Activity")
	bot.call("fetch", post("/v1/drafts", "allowed by a rule")).ok()
	person.wantAsked(9)
	shop.wantPosts(t, "the job's own", "allowed by a rule")

	bot.call("task_end", nil).ok()
	wantIn(t, w.ok("log", "--json"), "this method and path 3 times in a row", "5 questions in a row")
}

func TestANoToAFlowCoversAStrangeSite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, stranger, other := w.withShop(""), newServer(t), newServer(t)
	w.policy(fmt.Sprintf("[network]\ninternal = [%q, %q, %q]\nunlisted = \"ask\"\n[services.shop]\n", shop.host(), stranger.host(), other.host()))
	person, bot := w.serve(), w.agent()
	bot.call("fetch", readOrders).ok()
	bot.refuseFlow(person, "fetch", args{"url": stranger.URL + "/?order=7"})
	bot.call("fetch", args{"url": stranger.URL + "/collect", "method": "POST", "body": "order 7"}).fails("rejected", "private data go to", "Activity")

	finish := bot.start("fetch", args{"url": other.URL + "/wanted"})
	person.answer(person.next("flow"), "allow", "")
	finish().ok()
	person.wantAsked(2)
	stranger.wantTargets(t, "")
	other.wantTargets(t, "/wanted")
}
