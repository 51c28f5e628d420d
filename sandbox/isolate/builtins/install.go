package builtins

import (
	"time"
	_ "time/tzdata" // a confined worker cannot read the system's zone files

	"github.com/dop251/goja"
)

// Preload does what needs the operating system. Call it before confinement.
func Preload() {
	time.Now().Zone() // the local zone is read on first use
}

// Install adds everything that the package comment lists to a fresh runtime.
func Install(vm *goja.Runtime) {
	installJSON(vm)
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

// define sets a property the way built-in methods are set. It can fail only on
// an object that the script has frozen, which then rightly stays as it is.
func define(object *goja.Object, name string, value goja.Value) {
	_ = object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}
