package builtins

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
)

// jsonWriter is JSON.stringify, with BigInts and a limit on depth.
type jsonWriter struct {
	vm       *goja.Runtime
	result   bool // keep what JSON.stringify writes as {}
	replacer goja.Callable
	only     []string // the replacer as a list of names; nil is all names
	gap      string
	open     []*goja.Object
	out      []byte
}

// jsonKey is an index, or a name if the index is negative. It becomes a script
// value only when a script asks for it.
type jsonKey struct {
	name  string
	index int64
}

func (k jsonKey) String() string {
	if k.index < 0 {
		return k.name
	}
	return strconv.FormatInt(k.index, 10)
}

func (w *jsonWriter) setReplacer(replacer goja.Value) {
	w.replacer, _ = goja.AssertFunction(replacer)
	if list, ok := replacer.(*goja.Object); ok && kind(list) == "Array" {
		w.only = []string{}
		for i := range get(list, "length").ToInteger() {
			name := w.unbox(orUndefined(list.GetIdx(i)))
			if (goja.IsString(name) || goja.IsNumber(name)) && !slices.Contains(w.only, name.String()) {
				w.only = append(w.only, name.String())
			}
		}
	}
}

func (w *jsonWriter) setGap(gap goja.Value) {
	gap = w.unbox(gap)
	if text, ok := gap.(goja.String); ok {
		w.gap = text.Substring(0, min(10, text.Length())).String()
	} else if goja.IsNumber(gap) {
		w.gap = strings.Repeat(" ", int(min(10, max(0, gap.ToInteger()))))
	}
}

func (w *jsonWriter) unbox(value goja.Value) goja.Value {
	if object, ok := value.(*goja.Object); ok {
		switch kind(object) {
		case "Number":
			return object.ToNumber()
		case "String":
			return object.ToString()
		case "Boolean", "BigInt":
			return w.vm.ToValue(object.Export())
		}
	}
	return value
}

// write appends value, and reports false if JSON has no form for it.
func (w *jsonWriter) write(holder *goja.Object, key jsonKey, value goja.Value) bool {
	if _, ok := value.(*goja.Object); ok || goja.IsBigInt(value) {
		if toJSON, ok := goja.AssertFunction(value.ToObject(w.vm).Get("toJSON")); ok {
			value = js.Must(toJSON(value, w.vm.ToValue(key.String())))
		}
	}
	if w.replacer != nil {
		value = js.Must(w.replacer(holder, w.vm.ToValue(key.String()), value))
	}
	switch value := w.unbox(value).(type) {
	case goja.String:
		w.out = appendString(w.out, value)
	case *goja.Symbol:
		return false
	case *goja.Object:
		if _, ok := goja.AssertFunction(value); ok {
			return false
		}
		w.container(key, value)
	default:
		if goja.IsUndefined(value) {
			return false
		}
		if goja.IsNumber(value) && (math.IsNaN(value.ToFloat()) || math.IsInf(value.ToFloat(), 0)) {
			value = goja.Null()
		}
		w.out = append(w.out, value.String()...)
	}
	return true
}

func (w *jsonWriter) container(key jsonKey, object *goja.Object) {
	if slices.Contains(w.open, object) {
		panic(w.vm.NewTypeError("Converting circular structure to JSON: property %q leads back to a value that contains it", key.String()))
	}
	if len(w.open) >= MaxDepth {
		panic(tooDeep(w.vm))
	}
	w.open = append(w.open, object)
	if w.result {
		object = plainForm(w.vm, object)
	}
	switch class := kind(object); {
	case class == "RawJSON":
		w.out = append(w.out, get(object, "rawJSON").String()...)
	case class == "Array", w.result && class == "TypedArray":
		w.array(object)
	case w.result && class == "RegExp":
		w.out = appendQuoted(w.out, object.String())
	default:
		w.object(object)
	}
	w.open = w.open[:len(w.open)-1]
}

func (w *jsonWriter) array(array *goja.Object) {
	w.out = append(w.out, '[')
	length := get(array, "length").ToInteger()
	for i := range length {
		w.separate(i == 0)
		if !w.write(array, jsonKey{index: i}, orUndefined(array.GetIdx(i))) {
			w.out = append(w.out, "null"...)
		}
	}
	w.end(length <= 0, ']')
}

func (w *jsonWriter) object(object *goja.Object) {
	w.out = append(w.out, '{')
	names := w.only
	if names == nil {
		names = object.Keys()
	}
	var exact *goja.Object
	empty := true
	for i, name := range names {
		start := len(w.out)
		w.separate(empty)
		var value goja.Value
		if w.only == nil && strings.Contains(name, "\uFFFD") { // perhaps a lone surrogate, which a Go string cannot spell
			if exact == nil {
				exact = invoke(w.vm, global(w.vm, "Object"), "keys", object).ToObject(w.vm)
			}
			key := orUndefined(exact.GetIdx(int64(i)))
			w.out = appendString(w.out, key)
			value = invoke(w.vm, global(w.vm, "Reflect"), "get", object, key)
		} else {
			w.out = appendQuoted(w.out, name)
			value = get(object, name)
		}
		w.out = append(w.out, ':')
		if w.gap != "" {
			w.out = append(w.out, ' ')
		}
		if w.write(object, jsonKey{name: name, index: -1}, value) {
			empty = false
		} else {
			w.out = w.out[:start]
		}
	}
	w.end(empty, '}')
}

func (w *jsonWriter) separate(first bool) {
	if !first {
		w.out = append(w.out, ',')
	}
	w.indent(len(w.open))
}

func (w *jsonWriter) end(empty bool, bracket byte) {
	if !empty {
		w.indent(len(w.open) - 1)
	}
	w.out = append(w.out, bracket)
}

func (w *jsonWriter) indent(depth int) {
	if w.gap != "" {
		w.out = append(w.out, '\n')
		for range depth {
			w.out = append(w.out, w.gap...)
		}
	}
}

// plainForm turns a Set, a Map or an Error into an array or a plain object.
func plainForm(vm *goja.Runtime, object *goja.Object) *goja.Object {
	list := func() *goja.Object { return invoke(vm, global(vm, "Array"), "from", object).ToObject(vm) }
	switch kind(object) {
	case "Set":
		return list()
	case "Map":
		pairs, plain := list(), vm.CreateObject(nil)
		for i := range get(pairs, "length").ToInteger() {
			pair := orUndefined(pairs.GetIdx(i)).ToObject(vm)
			key := get(pair, "0")
			if _, isObject := key.(*goja.Object); isObject || plain.Get(key.String()) != nil {
				return pairs
			}
			js.Check(plain.Set(key.String(), get(pair, "1")))
		}
		return plain
	case "Error":
		plain := vm.CreateObject(nil)
		for _, name := range slices.Concat([]string{"name", "message"}, object.Keys(), []string{"cause", "errors"}) {
			js.Check(plain.Set(name, get(object, name)))
		}
		return plain
	}
	return object
}

func appendString(out []byte, value goja.Value) []byte {
	text := value.String()
	if units, ok := value.(goja.String); ok && strings.Contains(text, "\uFFFD") {
		return append(appendUnits(append(out, '"'), units, appendEscaped), '"')
	}
	return appendQuoted(out, text)
}

func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	start := 0
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			out = appendEscaped(append(out, text[start:i]...), rune(c))
			start = i + 1
		}
	}
	return append(append(out, text[start:]...), '"')
}

func appendEscaped(out []byte, r rune) []byte {
	if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
		return append(out, '\\', `"\bfnrt`[i])
	}
	if r < ' ' {
		return fmt.Appendf(out, `\u%04x`, r)
	}
	return utf8.AppendRune(out, r)
}
