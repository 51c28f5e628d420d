package builtins

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
)

const (
	// MaxDepth is how deeply arrays and objects may nest in JSON, read or written.
	MaxDepth = 1000
	// MaxDigits is the length of the longest integer that JSON may hold.
	// Reading digits takes time that grows with the square of their number.
	MaxDigits = 4096
)

// ParseJSON reads UTF-8 JSON, with or without a byte order mark, as JSON.parse
// does. It keeps no reference to data.
//
// An error from ParseJSON or Stringify comes from goja: a *goja.Exception, or
// a *goja.InterruptedError or *goja.StackOverflowError. A native function
// throws any of them with panic(err); a promise is rejected with the
// Exception's Value.
func ParseJSON(vm *goja.Runtime, data []byte) (value goja.Value, err error) {
	err = js.Protect(vm, func() { value = parse(vm, bytes.TrimPrefix(data, []byte("\uFEFF"))) })
	return value, err
}

// Stringify writes a script's result as JSON. Where JSON.stringify would lose
// it, undefined is null, a Set or a typed array is an array, a Map is an object
// (or an array of pairs, if its keys would not survive as names), an Error has
// its name and message, and a RegExp is its text. See ParseJSON for the errors.
func Stringify(vm *goja.Runtime, value goja.Value) ([]byte, error) {
	w := jsonWriter{vm: vm, result: true}
	err := js.Protect(vm, func() {
		if !w.write(nil, jsonKey{index: -1}, orUndefined(value)) {
			w.out = append(w.out, "null"...)
		}
	})
	if err != nil {
		return nil, err
	}
	return w.out, nil
}

func installJSON(vm *goja.Runtime, json *goja.Object) {
	define(json, "parse", vm.ToValue(func(call goja.FunctionCall) goja.Value {
		value := parse(vm, jsonSource(call.Argument(0)))
		reviver, ok := goja.AssertFunction(call.Argument(1))
		if !ok {
			return value
		}
		return revive(vm, reviver, holderOf(vm, value), "", 0)
	}))
	define(json, "stringify", vm.ToValue(func(call goja.FunctionCall) goja.Value {
		w := jsonWriter{vm: vm}
		w.setReplacer(call.Argument(1))
		w.setGap(call.Argument(2))
		var holder *goja.Object
		if w.replacer != nil {
			holder = holderOf(vm, call.Argument(0))
		}
		if !w.write(holder, jsonKey{index: -1}, call.Argument(0)) {
			return goja.Undefined()
		}
		return vm.ToValue(string(w.out))
	}))
}

func holderOf(vm *goja.Runtime, value goja.Value) *goja.Object {
	holder := vm.NewObject()
	js.Check(setOwn(holder, "", value))
	return holder
}

func setOwn(object *goja.Object, name string, value goja.Value) error {
	return object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
}

// jsonSource is the text as UTF-8, with escapes for the lone surrogates that
// UTF-8 cannot carry.
func jsonSource(value goja.Value) []byte {
	text := value.String()
	if units, ok := value.(goja.String); ok && strings.Contains(text, "\uFFFD") {
		return appendUnits(nil, units, utf8.AppendRune)
	}
	return []byte(text)
}

// appendUnits appends each character with add, and each lone surrogate as an escape.
func appendUnits(out []byte, text goja.String, add func([]byte, rune) []byte) []byte {
	for i, n := 0, text.Length(); i < n; i++ {
		r := rune(text.CharAt(i))
		if utf16.IsSurrogate(r) && i+1 < n {
			if pair := utf16.DecodeRune(r, rune(text.CharAt(i+1))); pair != utf8.RuneError {
				r = pair
				i++
			}
		}
		if utf16.IsSurrogate(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = add(out, r)
		}
	}
	return out
}

func revive(vm *goja.Runtime, reviver goja.Callable, holder *goja.Object, name string, depth int) goja.Value {
	value := get(holder, name)
	if object, ok := value.(*goja.Object); ok {
		if depth >= MaxDepth { // a reviver can graft a cycle onto the value
			panic(tooDeep(vm))
		}
		visit := func(key string) {
			// The standard ignores a property that refuses the change.
			if revived := revive(vm, reviver, object, key, depth+1); goja.IsUndefined(revived) {
				_ = object.Delete(key)
			} else {
				_ = setOwn(object, key, revived)
			}
		}
		if kind(object) == "Array" {
			for i := range get(object, "length").ToInteger() {
				visit(strconv.FormatInt(i, 10))
			}
		} else {
			for _, key := range object.Keys() {
				visit(key)
			}
		}
	}
	return js.Must(reviver(holder, vm.ToValue(name), value))
}

func tooDeep(vm *goja.Runtime) *goja.Object {
	return newError(vm, "RangeError", "JSON cannot nest more than %d levels deep", MaxDepth)
}
