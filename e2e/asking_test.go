package e2e

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestAWriteWaitsForAYesToItsExactBytes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	bot.script(`const {orders} = await (await api.fetch_with_oauth("shop", "/v1/orders")).json(); return orders`).ok("9007199254740993")
	person.wantAsked(0)

	const body = `{"amount":40}`
	finish := bot.start("fetch", post("/v1/orders/7/refund", body))
	q := person.next("request")
	shown := q.Requests[0]
	if shown.Method != "POST" || shown.URL != shop.URL+"/v1/orders/7/refund" || shown.Body != body ||
		shown.Hash != fmt.Sprintf("%x", sha256.Sum256([]byte(body))) || q.Client != "test agent" {
		t.Errorf("the question does not show the request: %+v", q)
	}
	shop.wantPosts(t)
	person.answer(q, "allow", "")
	finish().ok(`"status":200`)
	shop.wantPosts(t, body)

	// The yes is spent, and a no is remembered, even in the connection's next task.
	finish = bot.start("fetch", post("/v1/orders/7/refund", body))
	person.answer(person.next("request"), "deny", "")
	finish().fails("rejected")
	bot.call("task_end", nil).ok("destroyed", "kept")
	bot.call("fetch", post("/v1/orders/7/refund", body)).fails("rejected", "already")
	person.wantAsked(2)
	shop.wantPosts(t, body)

	must(t, person.quit())
	w.ok("log", "verify")
	wantIn(t, w.ok("log", "--json"), `"approval":"once"`, `"refused":"rejected"`, `api.fetch_with_oauth`, `{\"amount\":40}`)
}

func TestForThisTaskCoversOnePathUntilTheTaskEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	finish := bot.start("run_script", args{"code": `await Promise.all([...Array(20).keys()].map(i =>
		api.fetch_with_oauth("shop", "/v1/drafts", {method: "POST", body: "draft " + i})))`})
	first := person.next("request")
	person.answer(first, "allow", "task")
	finish().ok()
	if got, asked := len(shop.received("POST")), person.asked.Load(); got != 20 || asked > 5 {
		t.Fatalf("%d drafts arrived after %d questions; want 20, after at most 5", got, asked)
	}

	for _, path := range []string{"/v1/drafts/1", "/v1/drafts"} {
		finish = bot.start("fetch", post(path, "late"))
		q := person.next("request")
		for q.Requests[0].Body != "late" {
			q = person.next("request")
		}
		person.answer(q, "deny", "")
		finish().fails("rejected")
		bot.call("task_end", nil).ok()
	}
	if got := len(shop.received("POST")); got != 20 {
		t.Errorf("%d POSTs arrived, want 20", got)
	}
}

func TestAlwaysWritesTheRuleAndAsksNoMore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	finish := bot.start("fetch", post("/v1/drafts", "one"))
	person.answer(person.next("request"), "allow", "always")
	finish().ok()
	wantIn(t, w.read("policies/default.toml"), "# The person's own comment.", "/v1/drafts")
	w.agent().call("fetch", post("/v1/drafts", "two")).ok()
	person.wantAsked(1)
	shop.wantPosts(t, "one", "two")
}

func TestAScopeThatIsNotOfferedCountsAsOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(`ask = ["POST /v1/refunds"]`), w.serve(), w.agent()
	before := w.read("policies/default.toml")
	for path, offered := range map[string][]string{
		"/v1/messages": {"once"}, "/v1/a*b": {"once"}, "/v1/refunds": {"once", "task"},
	} {
		for _, answer := range []string{"allow", "deny"} {
			finish := bot.start("fetch", post(path, answer))
			q := person.next("request")
			if !slices.Equal(q.Scopes, offered) {
				t.Errorf("%s offers %v, want %v", path, q.Scopes, offered)
			}
			person.answer(q, answer, "always")
			finish()
		}
	}
	shop.wantPosts(t, "allow", "allow", "allow")
	if after := w.read("policies/default.toml"); after != before {
		t.Errorf("the policy changed to:\n%s", after)
	}
}

func TestAPendingCallRunsOnceWhetherTheAgentWaitsOrRetries(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.settings("[ask]\npending_after = \"1s\"")
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	id := bot.call("fetch", post("/v1/refunds", "once")).ok("pending").value["pending"]
	q := person.next("request")
	if again := bot.call("fetch", post("/v1/refunds", "once")).ok().value["pending"]; again != id {
		t.Errorf("a retry became %v, and did not join %v", again, id)
	}
	bot.call("wait", args{"id": id}).ok("pending")
	w.agent().call("wait", args{"id": id}).fails("not_found")

	person.answer(q, "allow", "once")
	eventually(t, "the write", func() bool { return len(shop.received("POST")) > 0 })
	eventually(t, "its result", func() bool { return bot.call("fetch", post("/v1/refunds", "once")).ok().value["status"] != nil })
	bot.call("wait", args{"id": id}).fails("not_found")
	person.wantAsked(1)
	shop.wantPosts(t, "once")
}

func TestAQuestionIsWithdrawnWhenItsCallerGoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	ctx, cancel := context.WithCancel(t.Context())
	go bot.callWith(ctx, "fetch", post("/v1/refunds", "cancelled"))
	q := person.next("request")
	cancel()
	person.awaitClosed(q)
	person.answer(q, "allow", "once")

	bot.start("run_script", args{"code": `await api.fetch_with_oauth("shop", "/v1/refunds", {method: "POST", body: "killed"})`})
	q = person.next("request")
	must(t, bot.bridge.Process.Kill())
	person.awaitClosed(q)
	person.answer(q, "allow", "once")

	finish := w.agent().start("fetch", post("/v1/refunds", "at shutdown"))
	person.next("request")
	must(t, person.quit())
	finish().fails("stopped")
	shop.wantPosts(t)
}

func TestATimeOutSendsNothingAndStopsTheTask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.settings("[ask]\ntimeout = \"3s\"")
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	// Catching the error does not let the script go on.
	bot.script(`await api.fetch_with_oauth("shop", "/v1/refunds", {method: "POST"}).catch(() => {});
		await api.fetch_with_oauth("shop", "/v1/orders")`).fails("unanswered")
	person.next("request")
	if got := shop.received(""); len(got) > 0 {
		t.Errorf("the shop received %+v", got)
	}
	finish := bot.start("run_script", args{"code": "return 1"})
	person.answer(person.next("resume"), "allow", "")
	finish().ok(`"result":1`)
}

func TestWithNoApproverAskMeansDeny(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop := w.withShop(`allow = ["POST /v1/drafts"]`)
	bot := w.agent()
	bot.call("fetch", post("/v1/refunds", "asked")).fails("denied", "services.shop.writes", "gatehouse serve")
	bot.call("fetch", post("/v1/drafts", "allowed")).ok()
	shop.wantPosts(t, "allowed")
}

func TestUnattendedListsTheMissingRules(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person := w.withShop(""), w.serve()
	script := w.script(`return (await api.fetch_with_oauth("shop", "/v1/refunds", {method: "POST", body: input.text})).status`)
	got := w.run("", "run", script, "--unattended", "--input", `{"text":"no"}`)
	if got.exit != 3 || got.stdout != "" {
		t.Errorf("got %+v, want exit code 3 and no result", got)
	}
	wantIn(t, got.stderr, "/v1/refunds\" to allow under [services.shop]")
	person.wantAsked(0)

	done := make(chan outcome)
	go func() { done <- w.run("", "run", script, "--input", `{"text":"yes"}`) }()
	person.answer(person.next("request"), "allow", "once")
	if got := <-done; got.exit != 0 || strings.TrimSpace(got.stdout) != "200" {
		t.Errorf("got %+v, want 200", got)
	}
	shop.wantPosts(t, "yes")
}

func TestReplacingAnotherTasksSkillAsks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	person, bot := w.serve(), w.agent()
	save := func(code string) args { return args{"name": "double", "description": "Doubles n.", "code": code} }
	bot.call("save_skill", save("return 0")).ok()
	bot.call("save_skill", save("return input.n * 2")).ok()
	bot.call("task_end", nil).ok("the skill double")
	person.wantAsked(0)

	finish := bot.start("save_skill", save("return 'hijacked'"))
	q := person.next("tool")
	wantIn(t, q.Detail, "-return input.n * 2", "+return 'hijacked'")
	person.answer(q, "deny", "")
	finish().fails("rejected")
	bot.script(`return api.call("double", {n: 21})`).ok(`"result":42`)

	finish = bot.start("save_skill", save("return input.n * 3"))
	person.answer(person.next("tool"), "allow", "")
	finish().ok()
	bot.call("run_skill", args{"name": "double", "input": args{"n": 2}}).ok(`"result":6`)
	wantIn(t, w.read("skills/default/double.js"), "return input.n * 3", "Doubles n.")
	w.agent("--policy", "other").call("run_skill", args{"name": "double"}).fails("not_found")
}

func TestARetryAfterACancelLearnsOfTheWriteAndDoesNotRepeatIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, bot := w.withShop(`allow = ["POST /v1/drafts"]`), w.agent()
	hungUp := make(chan bool)
	shop.mux.HandleFunc("POST /v1/drafts", func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		hungUp <- true
	})
	ctx, cancel := context.WithCancel(t.Context())
	go bot.callWith(ctx, "fetch", post("/v1/drafts", "slow"))
	eventually(t, "the write", func() bool { return len(shop.received("POST")) > 0 })
	cancel()
	receive(t, "the cancellation", hungUp)
	bot.call("fetch", post("/v1/drafts", "slow")).fails("stopped", "may have arrived")
	shop.wantPosts(t, "slow")
}
