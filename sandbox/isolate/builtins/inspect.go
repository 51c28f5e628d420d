package builtins

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
)

// The bounds of one call of Inspect.
const (
	inspectDepth   = 4
	inspectMembers = 100
	inspectValues  = 5000
	inspectString  = 10_000
	inspectBytes   = 64 << 10
	inspectWidth   = 72
)

// Inspect formats its arguments as console.log does in Node. It shows 4 levels
// below the top, 100 members of each collection and 64 KiB in all, and says
// where it has left something out. A getter that throws does not stop it.
func Inspect(vm *goja.Runtime, args ...goja.Value) string {
	in := inspector{vm: vm}
	var words []string
	err := js.Protect(vm, func() {
		if len(args) > 1 && goja.IsString(args[0]) {
			var text string
			text, args = in.substitute(args[0].String(), args[1:])
			words = append(words, text)
		}
		for _, arg := range args {
			words = append(words, in.top(orUndefined(arg)))
		}
	})
	if err != nil {
		words = append(words, "[cannot be shown]")
	}
	return shorten(strings.Join(words, " "), inspectBytes)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := strings.ToValidUTF8(text[:limit], "")
	return fmt.Sprintf("%s... %d more bytes", kept, len(text)-len(kept))
}

type inspector struct {
	vm            *goja.Runtime
	open          []*goja.Object
	values, bytes int
}

func (in *inspector) spent() bool { return in.values > inspectValues || in.bytes > inspectBytes }

func (in *inspector) top(value goja.Value) string {
	if goja.IsString(value) {
		return value.String()
	}
	return in.show(value)
}

// substitute fills in %s and its kin, and returns the arguments left over.
func (in *inspector) substitute(format string, args []goja.Value) (string, []goja.Value) {
	var out strings.Builder
	for i := 0; i < len(format); i++ {
		switch rest := format[i:]; {
		case strings.HasPrefix(rest, "%%"):
			out.WriteByte('%')
			i++
		case rest[0] == '%' && len(rest) > 1 && len(args) > 0 && strings.IndexByte("sdifjoOc", rest[1]) >= 0:
			out.WriteString(in.verb(rest[1], args[0]))
			args = args[1:]
			i++
		default:
			out.WriteByte(rest[0])
		}
	}
	return out.String(), args
}

func (in *inspector) verb(verb byte, value goja.Value) string {
	converter := map[byte]string{'d': "Number", 'i': "parseInt", 'f': "parseFloat"}[verb]
	switch {
	case verb == 'c':
		return ""
	case verb == 's':
		return in.top(value)
	case verb == 'j':
		if text, err := Stringify(in.vm, value); err == nil {
			return string(text)
		}
	case converter != "" && !goja.IsBigInt(value):
		value = invoke(in.vm, in.vm.GlobalObject(), converter, value)
	}
	return in.show(value)
}

func (in *inspector) show(value goja.Value) (text string) {
	in.values++
	switch value := value.(type) {
	case *goja.Object:
		return in.guarded(func() string { return in.object(value) })
	case *goja.Symbol:
		text = "Symbol(" + value.String() + ")"
	case goja.String:
		text = quote(shorten(value.String(), inspectString))
	default:
		text = value.String()
		if goja.IsBigInt(value) {
			text += "n"
		} else if text == "0" && math.Signbit(value.ToFloat()) {
			text = "-0"
		}
	}
	in.bytes += len(text)
	return text
}

func (in *inspector) guarded(show func() string) (text string) {
	if in.vm.Try(func() { text = show() }) != nil {
		return "[threw when read]"
	}
	return text
}

func (in *inspector) object(object *goja.Object) string {
	if slices.Contains(in.open, object) {
		return "[Circular]"
	}
	class, name := kind(object), constructorName(object)
	if text, ok := in.leaf(object, class, name); ok {
		in.bytes += len(text)
		return text
	}
	if len(in.open) > inspectDepth || in.spent() {
		return "[" + strings.Trim(name, "[]") + "]"
	}
	in.open = append(in.open, object)
	defer func() { in.open = in.open[:len(in.open)-1] }()
	switch class {
	case "Array", "TypedArray":
		length := get(object, "length").ToInteger()
		prefix := fmt.Sprintf("%s(%d) ", name, length)
		if name == "Array" {
			prefix = ""
		}
		return layout(prefix+"[", in.members(length, func(i int64) string { return in.show(orUndefined(object.GetIdx(i))) }), "]")
	case "Map", "Set":
		size := get(object, "size").ToInteger()
		return layout(fmt.Sprintf("%s(%d) {", name, size), in.entries(object, size, class == "Map"), "}")
	case "Promise":
		return layout("Promise {", []string{in.promise(object)}, "}")
	case "Error":
		return in.failure(object)
	}
	if name == "Object" {
		return layout("{", in.properties(object, object.Keys()), "}")
	}
	if _, iterable := goja.AssertFunction(object.GetSymbol(goja.SymIterator)); iterable && slices.Contains([]string{"URLSearchParams", "Headers", "FormData"}, name) {
		size := get(invoke(in.vm, global(in.vm, "Array"), "from", object).ToObject(in.vm), "length").ToInteger()
		return layout(name+" {", in.entries(object, size, true), "}")
	}
	return layout(name+" {", in.properties(object, object.Keys()), "}")
}

// leaf shows the objects whose members are of no interest.
func (in *inspector) leaf(object *goja.Object, class, name string) (string, bool) {
	if _, ok := goja.AssertFunction(object); ok {
		if name := get(object, "name").String(); name != "" {
			return "[Function: " + name + "]", true
		}
		return "[Function (anonymous)]", true
	}
	switch {
	case class == "Date" && math.IsNaN(object.ToFloat()):
		return "Invalid Date", true
	case class == "Date":
		return invoke(in.vm, object, "toISOString").String(), true
	case class == "RegExp":
		return object.String(), true
	case class == "Number", class == "String", class == "Boolean", class == "BigInt":
		return "[" + class + ": " + in.show(invoke(in.vm, object, "valueOf")) + "]", true
	case class == "ArrayBuffer":
		return "ArrayBuffer { byteLength: " + get(object, "byteLength").String() + " }", true
	case name == "URL":
		return "URL { href: " + quote(object.String()) + " }", true
	}
	return "", false
}

func constructorName(object *goja.Object) string {
	prototype := object.Prototype()
	if prototype == nil {
		return "[Object: null prototype]"
	}
	if constructor, ok := prototype.Get("constructor").(*goja.Object); ok {
		if name := get(constructor, "name").String(); name != "" {
			return name
		}
	}
	return "Object"
}

func (in *inspector) members(count int64, show func(int64) string) []string {
	var members []string
	for i := range count {
		if i == inspectMembers || in.spent() {
			if count-i == 1 {
				return append(members, "... 1 more item")
			}
			return append(members, fmt.Sprintf("... %d more items", count-i))
		}
		members = append(members, in.guarded(func() string { return show(i) }))
	}
	return members
}

func (in *inspector) properties(object *goja.Object, names []string) []string {
	return in.members(int64(len(names)), func(i int64) string {
		label := shorten(names[i], inspectString)
		in.bytes += len(label)
		if !isIdentifier(label) {
			label = quote(label)
		}
		return label + ": " + in.guarded(func() string { return in.show(get(object, names[i])) })
	})
}

func (in *inspector) entries(object *goja.Object, size int64, keyed bool) []string {
	iterator := invoke(in.vm, object, "entries").ToObject(in.vm)
	return in.members(size, func(int64) string {
		pair := get(invoke(in.vm, iterator, "next").ToObject(in.vm), "value").ToObject(in.vm)
		if keyed {
			return in.show(get(pair, "0")) + " => " + in.show(get(pair, "1"))
		}
		return in.show(get(pair, "0"))
	})
}

func (in *inspector) promise(object *goja.Object) string {
	promise, ok := object.Export().(*goja.Promise)
	switch {
	case !ok || promise.State() == goja.PromiseStatePending:
		return "<pending>"
	case promise.State() == goja.PromiseStateRejected:
		return "<rejected> " + in.show(promise.Result())
	}
	return in.show(promise.Result())
}

// failure leaves out the stack, whose positions are those of the script as it
// was compiled, not as it was written.
func (in *inspector) failure(object *goja.Object) string {
	text := shorten(object.String(), inspectString)
	in.bytes += len(text)
	names := slices.DeleteFunc(object.Keys(), func(name string) bool { return name == "name" || name == "message" })
	members := in.properties(object, names)
	for _, hidden := range []string{"cause", "errors"} {
		if value := object.Get(hidden); value != nil && !slices.Contains(names, hidden) {
			members = append(members, "["+hidden+"]: "+in.show(value))
		}
	}
	if len(members) == 0 {
		return text
	}
	return layout(text+" {", members, "}")
}

// layout puts the members on one line if they fit. If not, each has a line of
// its own, except that short ones in a long array share lines.
func layout(start string, members []string, end string) string {
	if len(members) == 0 {
		return start + end
	}
	if line := strings.Join(members, ", "); len(start)+len(line) <= inspectWidth && !strings.Contains(line, "\n") {
		return start + " " + line + " " + end
	}
	var lines []string
	for i, member := range members {
		last := len(lines) - 1
		if end == "]" && len(members) > 6 && i > 0 && max(len(member), len(members[i-1])) <= 16 && len(lines[last])+len(member) < inspectWidth {
			lines[last] += ", " + member
		} else {
			lines = append(lines, member)
		}
	}
	return start + "\n  " + strings.ReplaceAll(strings.Join(lines, ",\n"), "\n", "\n  ") + "\n" + end
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && (r > unicode.MaxASCII || !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r))) {
			return false
		}
	}
	return name != ""
}

func quote(text string) string {
	escaped := string(appendQuoted(nil, text))
	if strings.Contains(text, "'") {
		return escaped
	}
	return "'" + strings.ReplaceAll(escaped[1:len(escaped)-1], `\"`, `"`) + "'"
}
