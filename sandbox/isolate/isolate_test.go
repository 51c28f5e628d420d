package isolate

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/sandbox/fault"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == WorkerArg {
		if fake := fakeWorkers[filepath.Base(os.Args[0])]; fake != nil {
			fake()
			return
		}
		RunWorker()
	}
	os.Exit(m.Run())
}

var roomy = Limits{Time: time.Minute, Memory: 256 << 20, RequestBytes: 1 << 20}

// echo answers a request with its body, and takes a skill's name as its code.
type echo struct{ arrived, released atomic.Int64 }

func (e *echo) Fetch(ctx context.Context, r Request) (*Reply, error) {
	switch r.URL {
	case "/deny":
		return nil, fault.New(fault.Denied, "no rule")
	case "/hang":
		<-ctx.Done()
		return nil, ctx.Err()
	case "/json":
		r.Body = []byte(`{"id":9007199254740993}`)
	}
	e.arrived.Add(1)
	return &Reply{Status: 200, Header: http.Header{"X-Service": {r.Service}}, Body: r.Body, Release: func() { e.released.Add(1) }}, nil
}

func (*echo) Skill(_ context.Context, name string) (Script, error) { return Script{Code: name}, nil }

func (*echo) File(_ context.Context, _ string, head json.RawMessage, data []byte) (json.RawMessage, []byte, error) {
	return head, data, nil
}

// Tool returns its arguments if it is named "args", and else its name as JSON.
func (*echo) Tool(_ context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	switch name {
	case "args":
		return args, nil
	case "deny":
		return nil, fault.New(fault.Denied, "no rule")
	case "slow":
		time.Sleep(2100 * time.Millisecond)
		return nil, nil
	}
	return json.RawMessage(name), nil
}

// expect wants the result, or the error; "..." stands for any middle part.
func expect(t *testing.T, name string, result Result, err error, want string) {
	t.Helper()
	got := string(result.Value)
	if err != nil {
		got = err.Error()
	}
	start, end, partial := strings.Cut(want, "...")
	if matches := got == want || partial && strings.HasPrefix(got, start) && strings.HasSuffix(got, end); !matches {
		t.Errorf("%s\ngot  %.400s\nwant %s", name, got, want)
	}
}

func newGroup(t testing.TB) *Group { return groupOf(t, os.Args[0]) }

func groupOf(t testing.TB, executable string) *Group {
	pool := NewPool(executable)
	t.Cleanup(pool.Close)
	g := pool.NewGroup()
	t.Cleanup(g.Close)
	return g
}

func TestScripts(t *testing.T) {
	g := newGroup(t)
	for _, c := range []struct {
		code, want string
		arrived    int64
	}{
		{`leak = 1; return input.a`, `7`, 0},
		{`const input = typeof leak; return [input, api === ctx, Object.isFrozen(api.fetch)]`, `["undefined",true,true]`, 0},
		{`return (await fetch("/json")).json()`, `{"id":9007199254740993}`, 1},
		{`const r = await api.fetch_with_oauth("shop", "/", {method: "post", body: "é"}); return [r.ok, r.headers.get("x-service"), await r.clone().text()]`, `[true,"shop","é"]`, 1},
		{`const f = new FormData(); f.append("a", new Blob(["b"])); return (await (await fetch("/", {method: "PUT", body: f})).text()).includes('name="a"')`, `true`, 1},
		{`return new Response(new Uint8Array([0xe4, 0xe0]), {headers: {"content-type": "text/csv; charset=windows-1251"}}).text()`, `"да"`, 0},
		{`for (let i = 0; i < 500; i++) fetch("/"); setInterval(() => {}, 1); return 1`, `1`, 500},
		{`return fetch("/hang", {signal: AbortSignal.timeout(5)}).catch(e => e.name)`, `"TimeoutError"`, 0},
		{`async function* g() { yield 1; yield 2 } let n = 0; for await (const x of g()) n += x; return n`, `3`, 0},
		{`Math.abs = null; return api.call("return Math.abs(input)", -2)`, `2`, 0},
		{`const s = "return input.n ? api.call(input.s, {s: input.s, n: input.n - 1}) : 0"; return [await api.call(s, {s, n: 7}), await api.call(s, {s, n: 8}).catch(e => e.code)]`, `[0,"limit"]`, 0},
		{"\nawait fetch('/deny')", `denied: no rule (line 2...)`, 0},
		{`fetch("/deny"); return 1`, `denied: ...nothing awaited or caught this`, 0},
		{`throw Object.assign(new Error("x"), {code: "denied"})`, `script_error: Error: x...`, 0},
		{"\n  missing", `script_error: ...(line 2, column 3)`, 0},
		{"for await (const x of []) {}\n  missing", `script_error: ...(line 2, column 3)`, 0},
		{"await 1\n  throw 'no'", `script_error: uncaught no (line 2, column 3)`, 0},
		{"var f = async () => {\n  throw {a: 1} }; await f()", `script_error: uncaught ...(line 2, column 3)`, 0},
		{"for await (const x of [1]) {\n  throw x }", `script_error: uncaught 1 (line 2, column 3)`, 0},
		{`try { throw 1 } catch (e) { await Promise.reject(e + 1) }`, `script_error: uncaught 2`, 0},
		{"\n  throw new TypeError('x')", `script_error: TypeError: x (line 2, column 9)`, 0},
		{`return ["aé1".match(/[\p{L}]/gv), /^.$/v.test("😀")]`, `[["a","é"],true]`, 0},
		{`for await (const x of ["😀"]) return /^.$/v.test(x)`, `true`, 0},
		{`return /[\w--[a]]/v.test("a")`, `script_error: SyntaxError: the regular expression flag v ...(line 1, column 8)`, 0},
		{`return /a/dg.exec("a")`, `script_error: SyntaxError: the regular expression flag d ...(line 1, column 8)`, 0},
		{`new RegExp("a", "d")`, `script_error: SyntaxError: the regular expression flag d ...(line 1, column 1)`, 0},
		{`return Promise.all([api.tool("args", {id: 2n ** 60n}), api.tool("args"), api.tool('"text"'), api.tool("null")])`, `[{"id":1152921504606846976},{},"text",null]`, 0},
		{`return (await Promise.all(Array.from({length: 200}, () => api.tool("1")))).length`, `200`, 0},
		{"\nawait api.tool('deny')", `denied: no rule (line 2...)`, 0},
		{`await api.tool("args", [1])`, `script_error: TypeError: api.tool(name, args) takes an object...`, 0},
		{`await api.tool("args", {a: "x".repeat(2 ** 20)})`, `limit: the tool's arguments...`, 0},
		{`let a = ;`, `script_error: SyntaxError...(line 1, column 9)`, 0},
		{`}); fetch("/"); (async function(){`, `script_error: SyntaxError...`, 0},
		{`} fetch("/"); function f(){`, `script_error: SyntaxError...`, 0},
		{`import fs from "fs"`, `script_error: ...saved skill (line 1, column 8)`, 0},
		{`await fetch("/", {method: "POST", body: {}})`, `script_error: TypeError: a body must...`, 0},
		{`await fetch("/", {method: "POST", body: new Uint8Array(2 ** 20 + 1)})`, `limit: the request's body...`, 0},
		{`await new Promise(() => {})`, `script_error: the script awaits a promise...`, 0},
		{`const a = {}; a.a = a; return a`, `script_error: the result...`, 0},
		{`const f = () => f(); f()`, `limit: calls or values are nested...`, 0},
		{`for (;;) console.log("x".repeat(999))`, `limit: the script logged...`, 0},
		{`return 1`, `1`, 0},
	} {
		host := new(echo)
		result, err := g.Run(t.Context(), Script{Code: c.code, Input: []byte(`{"a":7}`)}, roomy, host)
		expect(t, c.code, result, err, c.want)
		if host.arrived.Load() != c.arrived || host.released.Load() != c.arrived {
			t.Errorf("%s: %d arrived and %d released, want %d", c.code, host.arrived.Load(), host.released.Load(), c.arrived)
		}
	}
}

func TestEndlessScriptsFailAlone(t *testing.T) {
	g, short := newGroup(t), roomy
	short.Time = 200 * time.Millisecond
	for _, code := range []string{`for (;;) {}`, `/^(?=a)(a+)+\1$/.test("a".repeat(60) + "b")`} {
		if _, err := g.Run(t.Context(), Script{Code: code}, short, new(echo)); !fault.Is(err, fault.Limit) || !strings.Contains(err.Error(), "script_time") {
			t.Errorf("%s: %v", code, err)
		}
		if err := g.Check(t.Context(), Script{Code: code}, roomy); err != nil {
			t.Errorf("after %s: %v", code, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := g.Run(ctx, Script{Code: `await fetch("/hang")`}, roomy, new(echo)); !fault.Is(err, fault.Stopped) {
		t.Errorf("cancelled: %v", err)
	}
}

func BenchmarkRun(b *testing.B) {
	for name, code := range map[string]string{"return": `return 1`, "2000 fetches": `for (let i = 0; i < 2000; i++) await (await fetch("/json")).json()`} {
		b.Run(name, func(b *testing.B) {
			g, host := newGroup(b), new(echo)
			for b.Loop() {
				if _, err := g.Run(b.Context(), Script{Code: code}, roomy, host); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
