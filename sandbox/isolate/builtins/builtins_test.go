package builtins

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
)

func newRuntime() *goja.Runtime {
	vm := goja.New()
	Install(vm)
	js.Check(vm.Set("api", map[string]any{"number": Number(vm), "date": Date(vm)}))
	return vm
}

func run(t testing.TB, vm *goja.Runtime, source string) goja.Value {
	t.Helper()
	value, err := vm.RunString("(" + source + ")")
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return value
}

// outcome is an expression's awaited value as JSON, or what describe makes of its error e.
func outcome(t *testing.T, source, describe string) string {
	t.Helper()
	value := run(t, newRuntime(), "(async () => JSON.stringify(await ("+source+")))().catch((e) => "+describe+")")
	promise, ok := value.Export().(*goja.Promise)
	if !ok || promise.State() != goja.PromiseStateFulfilled {
		t.Fatalf("%s did not finish", source)
	}
	return promise.Result().String()
}

func TestScriptsGetWhatNodeGives(t *testing.T) {
	var rows [][2]string
	if err := json.Unmarshal(js.Must(os.ReadFile("testdata/node.json")), &rows); err != nil || len(rows) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, row := range rows {
		t.Run("", func(t *testing.T) {
			t.Parallel() // runtimes share compiled programs and locale tables
			if got := outcome(t, row[0], "`throws ${e.name}`"); got != row[1] {
				t.Errorf("%s\n got %s\nwant %s", row[0], got, row[1])
			}
		})
	}
}

func TestWhatNode20CannotCheck(t *testing.T) {
	for source, want := range map[string]string{
		`Array.fromAsync([Promise.resolve(1), 2], async (n, i) => n * 10 + i)`:                                                                     `[10,21]`,
		`Array.fromAsync({length: 1, 0: Promise.resolve("a")})`:                                                                                    `["a"]`,
		`Array.fromAsync({[Symbol.asyncIterator]() { let n = 0; return {next: async () => ({value: n, done: n++ === 2})} }})`:                      `[0,1]`,
		`[Uint8Array.fromBase64("-_8", {alphabet: "base64url"}).toHex(), Uint8Array.fromHex("fbff").toBase64()]`:                                   `["fbff","+/8="]`,
		`[Object.groupBy([1, 2], (n) => n % 2), [...new Set([1]).union(new Set([2]))], [1].values().map((n) => -n).toArray(), RegExp.escape(".")]`: `[{"0":[2],"1":[1]},[1,2],[-1],"\\."]`,
		`JSON.parse("[9007199254740991,9007199254740992,-9007199254740993,123456789012345678901234567890,1e30]").map((n) => typeof n + n)`:         `["number9007199254740991","bigint9007199254740992","bigint-9007199254740993","bigint123456789012345678901234567890","number1e+30"]`,
		`({id: 12345678901234567890n, raw: JSON.rawJSON("1.10"), boxed: Object(1n)})`:                                                              `{"id":12345678901234567890,"raw":1.10,"boxed":1}`,
		`new Date(0).toLocaleTimeString("en-US", {timeZone: "UTC", hour12: false})`:                                                                `"00:00:00"`,
		`new Date(0).toLocaleTimeString("sv", {timeZone: "+05:30"})`:                                                                               `"05:30:00"`,
		`new Date(0).toLocaleString("sv") === new Date(0).toLocaleString("sv", {timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone})`:      `true`,
		`[new Date(0).toLocaleDateString("en-IE", {timeZone: "UTC"}), 1234.5.toLocaleString("th")]`:                                                `["01/01/1970","1,234.5"]`,
		`JSON.parse("[1,\"é\",x]")`:                                                    `SyntaxError undefined Unexpected token 'x' in JSON at position 7, near "[1,\"é\",x]"`,
		`["1 234,50", 7, "(5)"].map(api.number)`:                                       `[1234.5,7,-5]`,
		`[api.number("1,234", {decimal: ","}), typeof api.number("9007199254740993")]`: `[1.234,"bigint"]`,
		`api.number("1,234")`:                                                          `Error invalid api.number: "1,234" is ambiguous: it is 1234 or 1.234; pass {decimal: "."} or {decimal: ","} to name the decimal mark`,
		`api.number(undefined)`:                                                        `Error invalid api.number takes text, not undefined; check the column's name`,
		`api.number("1", {decimals: ","})`:                                             `Error invalid unknown option decimals; the only option is decimal`,
		`api.date("1/2/2026", "dmy")`:                                                  `Error invalid the second argument is an object, such as {order: "dmy"}`,
		`[api.date("31.12.2026"), api.date("01/02/2026", {order: "mdy"}), api.date(new Date(0))]`: `["2026-12-31T00:00:00.000Z","2026-01-02T00:00:00.000Z","1970-01-01T00:00:00.000Z"]`,
		`api.date("01/02/2026")`: `Error invalid api.date: "01/02/2026" is ambiguous: it is 1 February 2026 or January 2, 2026; pass {order: "dmy"} or {order: "mdy"}`,
	} {
		if got := outcome(t, source, "`${e.name} ${e.code} ${e.message}`"); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestLazyIsMadeOnceAndThenOrdinary(t *testing.T) {
	vm, made := goja.New(), 0
	for _, name := range []string{"read", "assigned"} {
		Lazy(vm, vm.GlobalObject(), name, func() goja.Value { made++; return vm.ToValue(made) })
	}
	got := run(t, vm, `assigned = 9, JSON.stringify([read, read, assigned, Object.getOwnPropertyDescriptor(globalThis, "read")])`).String()
	if want := `[1,1,9,{"value":1,"writable":true,"enumerable":false,"configurable":true}]`; got != want || made != 1 {
		t.Errorf("got %s, made %d times", got, made)
	}
}

func TestAScriptMayDeclareTheNameOfAGlobal(t *testing.T) {
	got, err := newRuntime().RunString(`const URL = "mine"; function structuredClone() { return 1 }; URL + structuredClone() + new URLSearchParams("a=b")`)
	if err != nil || got.String() != "mine1a=b" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRuntimesShareNoState(t *testing.T) {
	run(t, newRuntime(), `URL.prototype.mark = Intl.NumberFormat.mark = crypto.mark = 1, new Intl.PluralRules().resolvedOptions().pluralCategories[0] = "x"`)
	if got := outcome(t, `[URL.prototype.mark, Intl.NumberFormat.mark, crypto.mark, new Intl.PluralRules().resolvedOptions().pluralCategories[0]]`, "e"); got != `[null,null,null,"one"]` {
		t.Error(got)
	}
}

func TestBytes(t *testing.T) {
	const buffer = "new Uint8Array([97, 98, 99, 100]).buffer"
	for source, want := range map[string]string{
		buffer: "abcd", "new Uint16Array(" + buffer + ", 2)": "cd", "new DataView(" + buffer + ", 1, 2)": "bc",
		"((v) => (v.buffer.transfer(), v))(new Uint8Array(" + buffer + ", 2))": "",
		`"abcd"`: "no", "[97]": "no", "null": "no", "{byteLength: 0}": "no", "Object.create(Uint8Array.prototype)": "no",
	} {
		vm := newRuntime()
		data, ok := Bytes(vm, run(t, vm, source))
		if ok != (want != "no") || ok && string(data) != want {
			t.Errorf("%s: got %q, %v", source, data, ok)
		}
	}
}

func inspect(t *testing.T, args string) string {
	t.Helper()
	vm := newRuntime()
	js.Check(vm.Set("log", func(args ...goja.Value) string { return Inspect(vm, args...) }))
	return run(t, vm, "log("+args+")").String()
}

func TestInspect(t *testing.T) {
	for args, want := range map[string]string{
		`"a", 1, -0, 2n, null, undefined, Symbol("s"), ["b", "it's"]`:                              `a 1 -0 2n null undefined Symbol(s) [ 'b', "it's" ]`,
		`"%s=%d %i%% %o %j%c %s", "x", "4", 2.9, {a: 1}, [1], "red"`:                               `x=4 2% { a: 1 } [1] %s`,
		`{"a-b": new Map([[1, new Set(["x"])]]), f() {}, e: []}`:                                   `{ 'a-b': Map(1) { 1 => Set(1) { 'x' } }, f: [Function: f], e: [] }`,
		`((a) => (a.a = a))({})`:                                                                   `{ a: [Circular] }`,
		`[[[[[[1]]]]]]`:                                                                            `[ [ [ [ [ [Array] ] ] ] ] ]`,
		`Object.assign(new TypeError("bad", {cause: 1}), {code: "x"})`:                             `TypeError: bad { code: 'x', [cause]: 1 }`,
		`new (class Order { id = 1 })(), new Date(0), /a/g, new Uint8Array(2), Promise.resolve(1)`: `Order { id: 1 } 1970-01-01T00:00:00.000Z /a/g Uint8Array(2) [ 0, 0 ] Promise { 1 }`,
		`new URL("http://a.example"), new URLSearchParams("a=1")`:                                  `URL { href: 'http://a.example/' } URLSearchParams { 'a' => '1' }`,
		`{get a() { throw 1 }, b: 2}`:                                                              `{ a: [threw when read], b: 2 }`,
		`{a: "x".repeat(70), b: {c: 1}}`:                                                           "{\n  a: '" + strings.Repeat("x", 70) + "',\n  b: { c: 1 }\n}",
	} {
		if got := inspect(t, args); got != want {
			t.Errorf("%s\n got %s\nwant %s", args, got, want)
		}
	}
}

func TestInspectIsBounded(t *testing.T) {
	for _, args := range []string{`"é".repeat(1e6)`, `new Array(4e9)`, `[1, 2, 3, 4, 5].reduce((a) => Array(200).fill(a), "x".repeat(999))`} {
		if got := inspect(t, args); len(got) > inspectBytes+40 || !strings.Contains(got, " more ") {
			t.Errorf("%s: %d bytes, ending in %q", args, len(got), got[max(0, len(got)-40):])
		}
	}
}

func BenchmarkInstall(b *testing.B) {
	b.Run("without", func(b *testing.B) {
		for b.Loop() {
			goja.New()
		}
	})
	b.Run("with", func(b *testing.B) {
		for b.Loop() {
			Install(goja.New())
		}
	})
}
