package builtins

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
)

func TestJSONLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for text, refusal := range map[string]string{
		nested(MaxDepth): "", nested(MaxDepth + 1): "levels deep", strings.Repeat(`{"a":`, 1e6): "levels deep",
		strings.Repeat("9", MaxDigits): "", strings.Repeat("9", MaxDigits+1): "digits", "": "end of JSON",
	} {
		vm := newRuntime()
		value, err := ParseJSON(vm, []byte("\uFEFF"+text))
		if refusal != "" {
			if thrown, ok := errors.AsType[*goja.Exception](err); !ok || !strings.Contains(thrown.Error(), refusal) {
				t.Errorf("%.20s: got %v, want a refusal about %s", text, err, refusal)
			}
		} else if back, _ := Stringify(vm, value); err != nil || string(back) != text {
			t.Errorf("%.20s: got %.20s, %v", text, back, err)
		}
	}
}

func TestStringifyKeepsAResultUseful(t *testing.T) {
	for source, want := range map[string]string{
		`undefined`: `null`,
		`[2n ** 64n, new Set([1]), new Uint8Array([7]), /a/g]`:         `[18446744073709551616,[1],[7],"/a/g"]`,
		`new Map([["__proto__", 1], [2, 3]])`:                          `{"2":3,"__proto__":1}`,
		`[new Map([[1, "a"], ["1", "b"]]), new Map([[{}, 1]])]`:        `[[[1,"a"],["1","b"]],[[{},1]]]`,
		`Object.assign(new TypeError("bad", {cause: 1}), {code: "x"})`: `{"name":"TypeError","message":"bad","code":"x","cause":1}`,
		`((a) => [a, a])({})`:                                          `[{},{}]`,
	} {
		vm := newRuntime()
		if got, err := Stringify(vm, run(t, vm, source)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", source, got, err)
		}
	}
}

func TestStringifyRefuses(t *testing.T) {
	for source, reason := range map[string]string{
		`((a) => (a.self = a))({})`:                                  "circular",
		`((m) => m.set("self", m))(new Map())`:                       "circular",
		`Array(5000).fill().reduce((a) => [a], [])`:                  "levels deep",
		`(function more() { return {get a() { return more() }} })()`: "levels deep",
		`{toJSON() { throw new Error("mine") }}`:                     "mine",
		`{toJSON() { interrupt(); for (;;); }}`:                      "time is up",
	} {
		vm := newRuntime()
		js.Check(vm.Set("interrupt", func() { vm.Interrupt("time is up") }))
		if got, err := Stringify(vm, run(t, vm, source)); got != nil || err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %.40s, %v", source, got, err)
		}
	}
}

func FuzzParseJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,false,null],"a":{"__proto__":"é\u00e9\ud83d\ude00\ud800"}}`, `12345678901234567890`, "\"\xff\"",
		`[1,]`, `{"a":1,}`, `01`, `-`, `1.`, `1e`, `"\u+123"`, `"\x"`, "\"\n\"", "1\x00", `tru`, `[}`, `{1:1}`, ` [ ] `,
	} {
		f.Add([]byte(seed))
	}
	vm := newRuntime()
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) > MaxDepth || bytes.HasPrefix(data, []byte("\uFEFF")) {
			t.Skip()
		}
		value, err := ParseJSON(vm, data)
		if (err == nil) != json.Valid(data) {
			t.Fatalf("%q: got %v, but valid is %v", data, err, json.Valid(data))
		}
		var want, got any
		if err != nil || json.Unmarshal(data, &want) != nil { // encoding/json refuses 1e999
			return
		}
		back, err := Stringify(vm, value)
		if err != nil || !utf8.Valid(back) || json.Unmarshal(back, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q came back as %q, %v", data, back, err)
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	var rows []string
	for i := range 55_000 {
		rows = append(rows, fmt.Sprintf(`{"id":%d,"sku":"SKU-%d","region":"region %d","price":%d.25,"qty":%d,"paid":true}`, i, i*7, i%12, i%900, i%9))
	}
	data := []byte("[" + strings.Join(rows, ",") + "]")
	b.Run("parse", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			js.Must(ParseJSON(newRuntime(), data))
		}
	})
	b.Run("stringify", func(b *testing.B) {
		vm := newRuntime()
		value := js.Must(ParseJSON(vm, data))
		for b.Loop() {
			js.Must(Stringify(vm, value))
		}
	})
}
