package builtins

import (
	"time"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/builtins/intl"
)

// Preload does what needs the operating system. Call it before confinement.
func Preload() {
	intl.LocalZone() // this also makes package time read the zone's rules
}

// Install adds everything that the package comment lists to a fresh runtime.
func Install(vm *goja.Runtime) {
	amend(vm, "JSON", func(json *goja.Object) { installJSON(vm, json) })
	installLocales(vm)

	globals := vm.GlobalObject()
	(&module{vm: vm, file: "url.js", host: urlHost}).provide(globals, "URL", "URLSearchParams")
	(&module{vm: vm, file: "text.js", host: textHost}).provide(globals, "TextEncoder", "TextDecoder")
	(&module{vm: vm, file: "crypto.js", host: cryptoHost}).provide(globals, "crypto")
	language := &module{vm: vm, file: "language.js", host: languageHost}
	language.provide(globals, "structuredClone")
	language.provide(global(vm, "Array"), "fromAsync")

	define(globals, "atob", vm.ToValue(atob))
	define(globals, "btoa", vm.ToValue(btoa))
	symbol := global(vm, "Symbol")
	define(symbol, "dispose", goja.NewSymbol("Symbol.dispose"))
	define(symbol, "asyncDispose", goja.NewSymbol("Symbol.asyncDispose"))
	start := time.Now()
	Lazy(vm, globals, "performance", func() goja.Value { return performance(vm, start) })
}

func performance(vm *goja.Runtime, start time.Time) goja.Value {
	object := vm.NewObject()
	define(object, "timeOrigin", vm.ToValue(float64(start.UnixMicro())/1000))
	define(object, "now", vm.ToValue(func() float64 { return float64(time.Since(start).Microseconds()) / 1000 }))
	return object
}

// Lazy gives object a property whose value is made when it is first read. From
// then on, or once it is assigned to, it is an ordinary writable, configurable
// property. Like the standard globals, it is not enumerable.
func Lazy(vm *goja.Runtime, object *goja.Object, name string, build func() goja.Value) {
	var value goja.Value
	// One function is both getter and setter, which halves the cost per runtime.
	access := vm.ToValue(func(call goja.FunctionCall) goja.Value {
		if len(call.Arguments) > 0 {
			value = call.Arguments[0]
		} else if value == nil {
			value = build()
		}
		define(object, name, value)
		return value
	})
	_ = object.DefineAccessorProperty(name, access, access, goja.FLAG_TRUE, goja.FLAG_FALSE) // see define
}

// amend changes one of goja's globals when a script first names it. That suits
// only an object that no literal leads to.
func amend(vm *goja.Runtime, name string, change func(*goja.Object)) {
	object := global(vm, name)
	Lazy(vm, vm.GlobalObject(), name, func() goja.Value {
		change(object)
		return object
	})
}

// define sets a property the way built-in methods are set. It can fail only on
// an object that the script has frozen, which then rightly stays as it is.
func define(object *goja.Object, name string, value goja.Value) {
	_ = object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}
