package e2e

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestABadScriptFailsAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.policy("[limits]\nscript_time = \"2s\"\nmemory = \"128MiB\"")
	w.serve()
	bot, other := w.agent(), w.agent()
	for name, code := range map[string]string{
		"loop":       `for (;;) {}`,
		"recursion":  `const f = () => f() + 1; return f()`,
		"allocation": `const kept = []; for (;;) kept.push("x".repeat(1 << 20) + kept.length)`,
		"regex":      `return /^(a+)+\1$/.test("a".repeat(60) + "!")`,
		"cycle":      `const o = {}; o.o = o; return o`,
		"log":        `for (;;) console.log("x".repeat(1000))`,
	} {
		neighbour := other.start("run_script", args{"code": "await new Promise(r => setTimeout(r, 100)); return 'fine'"})
		if got := bot.script(code); !strings.HasPrefix(got.text, "limit: ") && !strings.HasPrefix(got.text, "script_error: ") || len(got.text) > 20_000 {
			t.Errorf("%s: got %.200s (%d bytes)", name, got.text, len(got.text))
		}
		neighbour().ok("fine")
		bot.script("return 1").ok(`"result":1`)
	}
	bot.script("const a = 1;\n  a.b.c").fails("script_error", "line 2")
}

func TestAHostileReplyEndsAtTheLimit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := w.withSite("[limits]\nresponse = \"1MiB\"")
	site.mux.HandleFunc("/bomb", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		for packed := gzip.NewWriter(w); ; {
			if _, err := packed.Write(make([]byte, 1<<20)); err != nil || packed.Flush() != nil {
				return
			}
		}
	})
	bot := w.agent()
	bot.call("fetch", args{"url": site.URL + "/bomb"}).fails("limit", "limits.response")
	bot.call("fetch", args{"url": site.URL}).ok(`"status":200`)
}

func TestALimitPausesTheTaskAndEndingItRefillsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site, person, bot := w.withSite("[limits]\nrequests = 3"), w.serve(), w.agent()
	finish := bot.start("run_script", args{
		"code":  `return (await Promise.allSettled([...Array(10)].map(() => fetch(input.url)))).map(r => r.reason?.code ?? "sent").sort().join()`,
		"input": args{"url": site.URL},
	})
	person.answer(person.next("limit"), "allow", "")
	person.answer(person.next("limit"), "deny", "")
	finish().ok(strings.Repeat("limit,", 4) + strings.Repeat("sent,", 5) + "sent")
	bot.call("task_end", nil).ok()
	bot.call("fetch", args{"url": site.URL}).fails("limit", "limits.requests")
	person.wantAsked(2)
	if got := len(site.received("")); got != 6 {
		t.Errorf("%d requests arrived, want 6", got)
	}
}

func TestIdlenessEndsTheTaskAndRefillsItsLimits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := w.withSite("[limits]\nrequests = 1\nidle = \"1s\"")
	bot := w.agent()
	bot.call("run_script", args{"code": `await fetch(input.url); await fetch(input.url)`, "input": args{"url": site.URL}}).fails("limit")
	eventually(t, "the task to go idle", func() bool { return w.rows("tasks")[0]["outcome"] == "idle" })
	bot.call("fetch", args{"url": site.URL}).ok()
}

func TestASleepingScriptIsHeldToTheTasksTime(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.policy("[limits]\ntime = \"1s\"")
	w.agent().script(`await new Promise(r => setTimeout(r, 1e9))`).fails("limit", "limits.time")
}

func TestSixteenRequestsAreInFlightAndNoMore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := w.withSite("")
	var mu sync.Mutex
	var now, most int
	full := make(chan struct{})
	open := sync.OnceFunc(func() { time.AfterFunc(200*time.Millisecond, func() { close(full) }) })
	site.mux.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		now++
		if most = max(most, now); now == 16 {
			open()
		}
		mu.Unlock()
		select {
		case <-full:
		case <-r.Context().Done():
		}
		mu.Lock()
		now--
		mu.Unlock()
	})
	w.agent().script(fmt.Sprintf(`return (await Promise.all([...Array(40)].map(() => fetch("%s/slow")))).length`, site.URL)).ok(`"result":40`)
	mu.Lock()
	defer mu.Unlock()
	if most != 16 {
		t.Errorf("%d requests were in flight at once, want 16", most)
	}
}

func TestALargeResultComesInPartsWithNothingLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bot := w.agent()
	const code, count = `return [...Array(6000).keys()].map(id => ({id, title: "order number " + id}))`, 6000
	var rows []any
	for part := bot.script(code).ok(); ; part = bot.call("wait", args{"id": part.value["more"]}).ok() {
		if len(part.text) > 65_000 {
			t.Fatalf("a part has %d bytes", len(part.text))
		}
		rows = append(rows, part.value["result"].([]any)...)
		if part.value["more"] == nil {
			break
		}
	}
	var printed []any
	must(t, json.Unmarshal([]byte(w.ok("run", w.script(code))), &printed))
	if len(printed) != count || fmt.Sprint(rows) != fmt.Sprint(printed) {
		t.Errorf("the parts hold %d rows and `run` printed %d; want the same %d", len(rows), len(printed), count)
	}
}
