package builtins

import (
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/builtins/intl"
	"gatehouse/sandbox/isolate/js"
)

// locales connects one runtime to package intl.
type locales struct {
	vm *goja.Runtime
	// A sort or a table asks for the same few formats over and over.
	formats map[string]any
}

const cachedFormats = 64

// installLocales adds Intl, and replaces goja's methods that ignore the locale.
func installLocales(vm *goja.Runtime) {
	l := &locales{vm: vm}
	Lazy(vm, vm.GlobalObject(), "Intl", l.namespace)
	method := func(class, name string, body js.Native) {
		define(get(global(vm, class), "prototype").ToObject(vm), name, vm.ToValue(body))
	}
	method("Number", "toLocaleString", l.numberToString)
	method("BigInt", "toLocaleString", l.numberToString)
	amend(vm, "Date", func(date *goja.Object) {
		prototype := get(date, "prototype").ToObject(vm)
		define(prototype, "toLocaleString", vm.ToValue(l.dateToString(intl.DateAndTime)))
		define(prototype, "toLocaleDateString", vm.ToValue(l.dateToString(intl.DateFields)))
		define(prototype, "toLocaleTimeString", vm.ToValue(l.dateToString(intl.TimeFields)))
	})
	method("Array", "toLocaleString", l.arrayToString())
	method("String", "localeCompare", func(call goja.FunctionCall) goja.Value {
		collator := format(l, "collator", call.Argument(1), call.Argument(2), intl.NewCollator)
		return vm.ToValue(collator.Compare(call.This.String(), call.Argument(0).String()))
	})
	method("String", "toLocaleUpperCase", func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(l.resolve(l.names(call.Argument(0))).Upper(call.This.String()))
	})
	method("String", "toLocaleLowerCase", func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(l.resolve(l.names(call.Argument(0))).Lower(call.This.String()))
	})
}

func (l *locales) check(err error) {
	if refusal, ok := errors.AsType[*intl.Error](err); ok {
		panic(newError(l.vm, refusal.Class, "%s", refusal.Message))
	}
	js.Check(err)
}

// names reads a tag or a list of tags.
func (l *locales) names(value goja.Value) []string {
	if goja.IsString(value) {
		return []string{value.String()}
	}
	if list, ok := value.(*goja.Object); ok && list.ClassName() == "Array" {
		return l.texts(list)
	}
	return nil
}

func (l *locales) texts(iterable goja.Value) (texts []string) {
	l.vm.ForOf(iterable, func(item goja.Value) bool {
		texts = append(texts, item.String())
		return true
	})
	return texts
}

func (l *locales) resolve(names []string) *intl.Locale {
	locale, err := intl.Resolve(names)
	l.check(err)
	return locale
}

// format returns what build makes of a script's locales and options.
func format[T any](l *locales, kind string, tags, options goja.Value, build func(*intl.Locale, intl.Options) (T, error)) T {
	names := l.names(tags)
	var given []string // name, value, name, value
	if object, ok := options.(*goja.Object); ok {
		for _, name := range object.Keys() {
			if value := get(object, name); !goja.IsUndefined(value) {
				given = append(given, name, value.String())
			}
		}
	}
	key := kind + "\x00" + strings.Join(names, "\x00") + "\x01" + strings.Join(given, "\x00")
	if known, ok := l.formats[key].(T); ok {
		return known
	}
	settings := intl.Options{}
	for pair := range slices.Chunk(given, 2) {
		settings[pair[0]] = pair[1]
	}
	made, err := build(l.resolve(names), settings)
	l.check(err)
	if l.formats == nil || len(l.formats) >= cachedFormats {
		l.formats = map[string]any{}
	}
	l.formats[key] = made
	return made
}

func (l *locales) dateFormat(tags, options goja.Value, fields intl.Fields) *intl.DateTimeFormat {
	return format(l, "date"+strings.Repeat("+", int(fields)), tags, options, func(locale *intl.Locale, options intl.Options) (*intl.DateTimeFormat, error) {
		return intl.NewDateTimeFormat(locale, options, fields)
	})
}

// numeral is a number as text, with every digit of a BigInt or a string.
func numeral(value goja.Value) string {
	if object, ok := value.(*goja.Object); goja.IsBigInt(value) || goja.IsString(value) || ok && kind(object) == "BigInt" {
		return value.String()
	}
	number := value.ToNumber()
	if number.ToFloat() == 0 && math.Signbit(number.ToFloat()) {
		return "-0"
	}
	return number.String()
}

func (l *locales) moment(value goja.Value) time.Time {
	if goja.IsUndefined(value) {
		return time.Now()
	}
	milliseconds := value.ToFloat()
	if math.IsNaN(milliseconds) || math.Abs(milliseconds) > 8.64e15 {
		panic(newError(l.vm, "RangeError", "Invalid time value"))
	}
	return time.UnixMilli(int64(milliseconds))
}

func (l *locales) numberToString(call goja.FunctionCall) goja.Value {
	number := format(l, "number", call.Argument(0), call.Argument(1), intl.NewNumberFormat)
	return l.vm.ToValue(intl.Join(number.Parts(numeral(call.This))))
}

func (l *locales) dateToString(fields intl.Fields) js.Native {
	return func(call goja.FunctionCall) goja.Value {
		if math.IsNaN(call.This.ToFloat()) {
			return l.vm.ToValue("Invalid Date")
		}
		return l.vm.ToValue(l.dateFormat(call.Argument(0), call.Argument(1), fields).Format(l.moment(call.This)))
	}
}

func (l *locales) arrayToString() js.Native {
	var open []*goja.Object
	return func(call goja.FunctionCall) goja.Value {
		array := call.This.ToObject(l.vm)
		if slices.Contains(open, array) {
			return l.vm.ToValue("")
		}
		if len(open) >= MaxDepth {
			panic(newError(l.vm, "RangeError", "arrays cannot nest more than %d levels deep here", MaxDepth))
		}
		open = append(open, array)
		defer func() { open = open[:len(open)-1] }()
		var texts []string
		for i := range get(array, "length").ToInteger() {
			text := ""
			if item := orUndefined(array.GetIdx(i)); !goja.IsUndefined(item) && !goja.IsNull(item) {
				text = invoke(l.vm, item.ToObject(l.vm), "toLocaleString", call.Arguments...).String()
			}
			texts = append(texts, text)
		}
		return l.vm.ToValue(strings.Join(texts, ","))
	}
}
