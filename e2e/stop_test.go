package e2e

import (
	"strings"
	"testing"
)

func TestAStoppedTaskNeedsThePersonsLeaveToGoOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot, other := w.withShop(""), w.serve(), w.agent(), w.agent()
	finish := bot.start("fetch", post("/v1/refunds", "stopped"))
	w.ok("stop", person.next("request").Task)
	finish().fails("stopped")
	other.script("return 1").ok()

	finish = bot.start("run_script", args{"code": "return 1"})
	person.answer(person.next("resume"), "deny", "")
	finish().fails("stopped")
	bot.call("task_end", nil).ok()
	bot.script("return 1").fails("stopped", "gatehouse resume")
	person.wantAsked(2)

	done := make(chan outcome)
	go func() { done <- w.run("", "resume") }()
	person.answer(person.next("resume"), "allow", "")
	wantIn(t, (<-done).stdout, "Resumed")

	finish = bot.start("fetch", post("/v1/refunds", "answered with stop"))
	person.answer(person.next("request"), "stop", "")
	finish().fails("stopped")
	finish = bot.start("run_script", args{"code": "return 1"})
	person.answer(person.next("resume"), "allow", "")
	finish().ok()
	shop.wantPosts(t)
}

func TestStopEverythingLastsAcrossARestart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site, person, bot := w.withSite(""), w.serve(), w.agent()
	finish := bot.start("run_script", args{"code": `for (;;) await fetch(input.url).catch(() => {})`, "input": args{"url": site.URL}})
	eventually(t, "the script's requests", func() bool { return len(site.received("")) > 0 })
	w.ok("stop")
	finish().fails("stopped")
	must(t, person.quit())

	person = w.serve()
	const late = "/after-the-stop"
	bot.call("fetch", args{"url": site.URL + late}).fails("stopped", "gatehouse resume")
	if got := w.run("", "run", w.script("return 1")); got.exit != 3 {
		t.Errorf("run gave %+v, want exit code 3", got)
	}
	for answer, exit := range []int{3, 0} {
		for _, r := range site.received("") {
			if r.target == late {
				t.Fatal("a request arrived while everything was stopped")
			}
		}
		done := make(chan outcome)
		go func() { done <- w.run("", "resume") }()
		person.answer(person.next("resume"), []string{"deny", "allow"}[answer], "")
		if got := <-done; got.exit != exit {
			t.Fatalf("resume gave %+v, want exit code %d", got, exit)
		}
	}
	bot.call("fetch", args{"url": site.URL + late}).ok(`"status":200`)
}

func TestACrashLeavesAJournalThatTheNextStartCloses(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(`allow = ["POST /v1/drafts"]`), w.serve(), w.agent()
	bot.call("fetch", post("/v1/drafts", "before the crash")).ok()
	must(t, person.core.Process.Kill())
	_ = person.quit()
	shop.wantPosts(t, "before the crash")
	if log := w.ok("log", "--json"); !strings.Contains(log, `"method":"POST"`) {
		t.Errorf("the write that was sent is not in the journal:\n%s", log)
	}

	bot.script("return 1").ok()
	if tasks := w.rows("tasks"); !strings.Contains(w.ok("tasks", "--json"), `"abandoned"`) || len(tasks) != 2 {
		t.Errorf("want the crashed task closed and a new one, got %v", tasks)
	}
	w.ok("log", "verify")
}

func TestAStoppedAgentStaysStoppedWhenTheCoreIsReplaced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(`allow = ["POST /v1/drafts"]`), w.serve(), w.agent()
	finish := bot.start("fetch", post("/v1/refunds", "stopped"))
	person.answer(person.next("request"), "stop", "")
	finish().fails("stopped")
	must(t, person.quit())

	bot.call("fetch", post("/v1/drafts", "while held")).fails("stopped", "gatehouse resume")
	w.ok("resume")
	bot.call("fetch", post("/v1/drafts", "resumed")).ok()
	shop.wantPosts(t, "resumed")
}

func TestAnAgentThatKeepsWithdrawingItsQuestionsIsStopped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	bot.script(`for (;;) await api.fetch_with_oauth("shop", "/v1/refunds", {method: "POST", signal: AbortSignal.timeout(400)}).catch(() => {})`).fails("stopped", "withdrawn")
	bot.script("return 1").fails("stopped")
	if asked := person.asked.Load(); asked > 12+4 { // five can wait at once
		t.Errorf("the person was asked %d times", asked)
	}
	shop.wantPosts(t)
}
