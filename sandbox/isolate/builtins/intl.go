package builtins

import (
	"slices"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/builtins/intl"
	"gatehouse/sandbox/isolate/js"
)

// methods are those of one Intl object. Each is bound to it, so that
// list.sort(collator.compare) and list.map(format.format) work.
type methods map[string]func(first, second goja.Value) any

// namespace makes the global Intl.
func (l *locales) namespace() goja.Value {
	namespace := l.vm.NewObject()
	for name, build := range map[string]func(tags, options goja.Value) ([]intl.Setting, methods){
		"NumberFormat": l.numberFormat, "DateTimeFormat": l.dateTimeFormat, "Collator": l.collator,
		"PluralRules": l.pluralRules, "ListFormat": l.listFormat, "RelativeTimeFormat": l.relativeTimeFormat,
	} {
		define(namespace, name, l.class(name, build))
	}
	define(namespace, "getCanonicalLocales", l.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		return l.list(l.canonical(call.Argument(0)))
	}))
	return namespace
}

func (l *locales) class(name string, build func(tags, options goja.Value) ([]intl.Setting, methods)) goja.Value {
	var class *goja.Object
	class = l.vm.ToValue(func(call goja.ConstructorCall) *goja.Object {
		if call.NewTarget == nil { // called without new
			call.This = l.vm.CreateObject(get(class, "prototype").ToObject(l.vm))
		}
		settings, bound := build(call.Argument(0), call.Argument(1))
		bound["resolvedOptions"] = func(_, _ goja.Value) any { return l.record(settings...) }
		for name, method := range bound {
			define(call.This, name, l.vm.ToValue(func(call goja.FunctionCall) goja.Value {
				return l.vm.ToValue(method(call.Argument(0), call.Argument(1)))
			}))
		}
		return call.This
	}).ToObject(l.vm)
	define(class, "name", l.vm.ToValue(name))
	define(class, "supportedLocalesOf", l.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		return l.list(slices.DeleteFunc(l.canonical(call.Argument(0)), func(tag string) bool { return !intl.Supported(tag) }))
	}))
	return class
}

func (l *locales) canonical(tags goja.Value) (names []string) {
	for _, name := range l.names(tags) {
		name, err := intl.Canonical(name)
		if l.check(err); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (l *locales) list(texts []string) goja.Value {
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return l.vm.NewArray(items...)
}

func (l *locales) record(settings ...intl.Setting) goja.Value {
	object := l.vm.NewObject()
	for _, setting := range settings {
		if texts, ok := setting.Value.([]string); ok {
			setting.Value = l.list(texts)
		}
		js.Check(setOwn(object, setting.Name, l.vm.ToValue(setting.Value)))
	}
	return object
}

// formatting makes format and formatToParts.
func (l *locales) formatting(parts func(first, second goja.Value) []intl.Part) methods {
	return methods{
		"format": func(first, second goja.Value) any { return intl.Join(parts(first, second)) },
		"formatToParts": func(first, second goja.Value) any {
			var items []any
			for _, part := range parts(first, second) {
				items = append(items, l.record(intl.Setting{Name: "type", Value: part.Type}, intl.Setting{Name: "value", Value: part.Value}))
			}
			return l.vm.NewArray(items...)
		},
	}
}

func (l *locales) numberFormat(tags, options goja.Value) ([]intl.Setting, methods) {
	f := format(l, "number", tags, options, intl.NewNumberFormat)
	return f.Resolved(), l.formatting(func(value, _ goja.Value) []intl.Part { return f.Parts(numeral(value)) })
}

func (l *locales) dateTimeFormat(tags, options goja.Value) ([]intl.Setting, methods) {
	f := l.dateFormat(tags, options, intl.AnyFields)
	bound := l.formatting(func(value, _ goja.Value) []intl.Part { return f.Parts(l.moment(value)) })
	bound["format"] = func(value, _ goja.Value) any { return f.Format(l.moment(value)) }
	return f.Resolved(), bound
}

func (l *locales) collator(tags, options goja.Value) ([]intl.Setting, methods) {
	c := format(l, "collator", tags, options, intl.NewCollator)
	return c.Resolved(), methods{"compare": func(a, b goja.Value) any { return c.Compare(a.String(), b.String()) }}
}

func (l *locales) pluralRules(tags, options goja.Value) ([]intl.Setting, methods) {
	r := format(l, "plural", tags, options, intl.NewPluralRules)
	return r.Resolved(), methods{"select": func(value, _ goja.Value) any { return r.Select(numeral(value)) }}
}

func (l *locales) listFormat(tags, options goja.Value) ([]intl.Setting, methods) {
	f := format(l, "list", tags, options, intl.NewListFormat)
	return f.Resolved(), l.formatting(func(items, _ goja.Value) []intl.Part {
		if goja.IsUndefined(items) {
			return nil
		}
		return f.Parts(l.texts(items))
	})
}

func (l *locales) relativeTimeFormat(tags, options goja.Value) ([]intl.Setting, methods) {
	f := format(l, "relative", tags, options, intl.NewRelativeTimeFormat)
	return f.Resolved(), l.formatting(func(value, unit goja.Value) []intl.Part {
		parts, err := f.Parts(value.ToFloat(), unit.String())
		l.check(err)
		return parts
	})
}
