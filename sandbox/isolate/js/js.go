// Package js carries errors between Go and a script, in which a panic is a throw.
package js

import "github.com/dop251/goja"

// Native is a function that scripts call. It throws by panicking with a value.
type Native = func(goja.FunctionCall) goja.Value

// Check throws err into the script, unless it is nil.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Must is Check for a call that also returns a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Protect runs work, which may throw or be interrupted, and returns what
// stopped it. Runtime.Try would let an interruption through as a panic.
func Protect(vm *goja.Runtime, work func()) error {
	run, _ := goja.AssertFunction(vm.ToValue(func(goja.FunctionCall) goja.Value {
		work()
		return goja.Undefined()
	}))
	_, err := run(goja.Undefined())
	return err
}
