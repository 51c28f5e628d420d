package isolate

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/sandbox/fault"
)

// fetcher is a host that answers fetches with a function.
type fetcher struct {
	echo
	fetch func(context.Context, Request) (*Reply, error)
}

func (f *fetcher) Fetch(ctx context.Context, r Request) (*Reply, error) { return f.fetch(ctx, r) }

func skipUnderRace(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector's own memory counts against a worker's cap")
	}
}

func TestFourRunAndTheRestQueue(t *testing.T) {
	g, arrived, proceed := newGroup(t), make(chan struct{}, 9), make(chan struct{})
	host := &fetcher{fetch: func(context.Context, Request) (*Reply, error) {
		arrived <- struct{}{}
		<-proceed
		return &Reply{Status: 200}, nil
	}}
	script := Script{Code: `return (await fetch("/")).status`}
	var runs sync.WaitGroup
	for range maxRuns + 2 {
		runs.Go(func() {
			result, err := g.Run(t.Context(), script, roomy, host)
			expect(t, "queued", result, err, "200")
		})
	}
	for range maxRuns {
		<-arrived
	}
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := g.Run(ctx, Script{Code: "return 1"}, roomy, host); !fault.Is(err, fault.Stopped) || len(arrived) > 0 {
		t.Errorf("a fifth run: %v, and %d more requests", err, len(arrived))
	}
	other := g.pool.NewGroup()
	defer other.Close()
	result, err := other.Run(t.Context(), Script{Code: "return 1"}, roomy, host)
	expect(t, "another task", result, err, "1")
	close(proceed)
	runs.Wait()
}

func TestGreedyScriptsFailAlone(t *testing.T) {
	skipUnderRace(t)
	t.Parallel()
	g := newGroup(t)
	const memory, deep = "limit: the script needed more...", "limit: calls or values are nested..."
	for _, c := range [][2]string{
		{`return "x".repeat(2 ** 33).length`, memory},
		{`const a = []; for (;;) a.push({n: a.length})`, memory},
		{`const a = []; for (;;) a.push(new Uint8Array(1 << 20))`, memory},
		{`return "x".repeat(2 ** 24).length`, "16777216"},
		{`return new ArrayBuffer(2 ** 40).byteLength`, memory},
		{`return new ArrayBuffer(2 ** 26).byteLength`, "67108864"},
		{`let a = []; for (let i = 0; i < 5e5; i++) a = [a]; return a.flat(Infinity)`, "limit: ..."},
		{`const a = []; a[0] = a; return a.flat(Infinity)`, deep},
		{`const f = n => n ? [n - 1].map(f)[0] + 1 : 0; return f(1000)`, "1000"},
		{`return eval("[".repeat(1e6))`, "script_error: SyntaxError..."},
		{`return "x".repeat(2 ** 24 - 1)`, "limit: the result of the script is larger than 16MiB..."},
		{`return "x".repeat(2 ** 24 - 2)`, `"xx...xx"`},
	} {
		result, err := g.Run(t.Context(), Script{Code: c[0]}, roomy, new(echo))
		expect(t, c[0], result, err, c[1])
	}
}

// Unwinding through built-ins is slow, so either the depth or the time may be what stops these.
func TestRecursionThroughBuiltinsFailsAlone(t *testing.T) {
	t.Parallel()
	g, short := newGroup(t), roomy
	short.Time = 300 * time.Millisecond
	for _, code := range []string{`const o = {toString() { return [o].join() }}; return String(o)`, `const f = () => [1].map(f); f()`} {
		result, err := g.Run(t.Context(), Script{Code: code}, short, new(echo))
		expect(t, code, result, err, "limit: ...")
		result, err = g.Run(t.Context(), Script{Code: "return 1"}, roomy, new(echo))
		expect(t, "after "+code, result, err, "1")
	}
}

func TestGarbageIsNotHeldAgainstAScript(t *testing.T) {
	skipUnderRace(t)
	t.Parallel()
	const code = `const held = []; for (let i = 0; i < 128; i++) held.push(new Uint8Array(1 << 20));
		for (let i = 0; i < 1000; i++) new Uint8Array(1 << 20);
		for (let i = 0; i < 3e5; i++) ({i, text: "n" + i});
		return held.length`
	result, err := newGroup(t).Run(t.Context(), Script{Code: code}, roomy, new(echo))
	expect(t, "half the limit", result, err, "128")
}

func TestWaitingIsNotRunningTime(t *testing.T) {
	t.Parallel()
	limits := roomy
	limits.Time = 2 * time.Second
	slow := &fetcher{fetch: func(context.Context, Request) (*Reply, error) {
		time.Sleep(limits.Time)
		return &Reply{Status: 200}, nil
	}}
	for code, want := range map[string]string{
		`return (await fetch("/")).status`:                      "200",
		`return api.tool("slow")`:                               "null",
		`return new Promise(done => setTimeout(done, 2001, 1))`: "1",
		`for (;;) { await new Promise(done => setTimeout(done)); for (const end = Date.now() + 50; Date.now() < end;); }`: "limit: the script ran for more than 2s...",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			result, err := newGroup(t).Run(t.Context(), Script{Code: code}, limits, slow)
			expect(t, code, result, err, want)
		})
	}
}

func TestUnawaitedFetchesAllFinish(t *testing.T) {
	skipUnderRace(t)
	t.Parallel()
	host, limits := new(echo), roomy
	limits.Memory = 1 << 30 // each takes about 2.5 KB while it is queued
	result, err := newGroup(t).Run(t.Context(), Script{Code: `for (let i = 0; i < 1e5; i++) fetch("/"); return 1`}, limits, host)
	expect(t, "100,000", result, err, "1")
	if host.arrived.Load() != 1e5 || host.released.Load() != 1e5 {
		t.Errorf("%d arrived and %d released", host.arrived.Load(), host.released.Load())
	}
}

func TestBigReply(t *testing.T) {
	skipUnderRace(t)
	t.Parallel()
	row := `{"id":1,"note":"` + strings.Repeat("x", 1005) + `"},`
	body := []byte("[" + strings.Repeat(row, 30<<10) + "0]")
	host := &fetcher{fetch: func(context.Context, Request) (*Reply, error) { return &Reply{Status: 200, Body: body}, nil }}
	g := newGroup(t)
	for code, want := range map[string]string{
		`return (await (await fetch("/")).json()).length`:                                                       "30721",
		`return JSON.parse(await (await fetch("/")).text()).length`:                                             "30721",
		`let n = 0; for (let i = 0; i < 10; i++) n += (await (await fetch("/")).text()).length >> 20; return n`: "300",
	} {
		result, err := g.Run(t.Context(), Script{Code: code}, roomy, host)
		expect(t, code, result, err, want)
	}
}

// The host has room for one reply, as a gate short of memory does, so a late Release would stop the next fetch for good.
func TestEachReplyIsReleasedOnceAndAtOnce(t *testing.T) {
	t.Parallel()
	g := newGroup(t)
	const eight = `const all = Array.from({length: 8}, () => fetch("/", {signal: globalThis.signal}));`
	for _, c := range [][2]string{
		{eight + `return (await Promise.all(all)).length`, "8"},
		{eight + `return 1`, "1"},
		{`const first = fetch("/hang"); ` + eight + `await Promise.all(all); throw new Error("x")`, "script_error: Error: x..."},
		{eight + `throw new Error("x")`, "script_error: Error: x..."},
		{`const c = new AbortController(); signal = c.signal;` + eight + `c.abort(); return (await Promise.allSettled(all))[0].status`, `"rejected"`},
		{eight + `new ArrayBuffer(2 ** 40)`, "..."}, // the worker dies, in words that depend on the build
		{eight + `fetch("/stop"); for (;;) {}`, "stopped: ..."},
		{`await fetch("/both")`, "denied: ..."},
	} {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		var room sync.Mutex
		var given, released atomic.Int64
		host := &fetcher{fetch: func(ctx context.Context, r Request) (reply *Reply, err error) {
			switch r.URL {
			case "/hang":
				<-ctx.Done()
			case "/stop":
				stop()
			case "/both":
				err = fault.New(fault.Denied, "no rule")
			}
			room.Lock()
			given.Add(1)
			return &Reply{Status: 200, Body: make([]byte, 1<<20), Release: func() { released.Add(1); room.Unlock() }}, err
		}}
		result, err := g.Run(ctx, Script{Code: c[0]}, roomy, host)
		stop()
		expect(t, c[0], result, err, c[1])
		if given.Load() == 0 || given.Load() != released.Load() {
			t.Errorf("%s: %d given and %d released", c[0], given.Load(), released.Load())
		}
	}
}
