package builtins

import (
	"fmt"
	"math/big"
	"reflect"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
)

// Bytes returns the contents of an ArrayBuffer, a typed array or a DataView.
// The slice shares the script's memory: copy it to keep it.
func Bytes(vm *goja.Runtime, value goja.Value) ([]byte, bool) {
	object, ok := value.(*goja.Object)
	if !ok {
		return nil, false
	}
	if object.ExportType() == reflect.TypeFor[goja.ArrayBuffer]() {
		buffer, ok := object.Export().(goja.ArrayBuffer)
		return buffer.Bytes(), ok
	}
	var data []byte
	ok = false
	err := js.Protect(vm, func() {
		if !invoke(vm, global(vm, "ArrayBuffer"), "isView", object).ToBoolean() {
			return
		}
		// A view of a detached buffer is empty, and goja cannot export it.
		ok = object.Get("byteLength").ToInteger() == 0 || exportBytes(vm, object, &data)
	})
	return data, ok && err == nil
}

// exportBytes survives a detached view whose byteLength a script has redefined.
func exportBytes(vm *goja.Runtime, view *goja.Object, data *[]byte) (ok bool) {
	defer func() { ok = recover() == nil && ok }()
	return vm.ExportTo(view, data) == nil
}

func global(vm *goja.Runtime, name string) *goja.Object {
	return get(vm.GlobalObject(), name).ToObject(vm)
}

// get reads a property, with undefined where goja gives nil.
func get(object *goja.Object, name string) goja.Value { return orUndefined(object.Get(name)) }

func orUndefined(value goja.Value) goja.Value {
	if value == nil {
		return goja.Undefined()
	}
	return value
}

// invoke calls a method of object.
func invoke(vm *goja.Runtime, object *goja.Object, name string, args ...goja.Value) goja.Value {
	method, ok := goja.AssertFunction(object.Get(name))
	if !ok {
		panic(vm.NewTypeError("%s is not a function", name))
	}
	return js.Must(method(object, args...))
}

// newError makes an error of a standard class, such as "RangeError".
func newError(vm *goja.Runtime, class, format string, args ...any) *goja.Object {
	return js.Must(vm.New(global(vm, class), vm.ToValue(fmt.Sprintf(format, args...))))
}

// namedError stands in for a DOMException, which scripts tell apart by name.
func namedError(vm *goja.Runtime, name, format string, args ...any) *goja.Object {
	failure := newError(vm, "Error", format, args...)
	define(failure, "name", vm.ToValue(name))
	return failure
}

func mustBytes(vm *goja.Runtime, value goja.Value) []byte {
	data, ok := Bytes(vm, value)
	if !ok {
		panic(vm.NewTypeError("expected an ArrayBuffer, a typed array or a DataView; for text, use new TextEncoder().encode(text)"))
	}
	return data
}

// kind names what an object really is, whatever its prototype says: its goja
// class, but also "Map", "Set", "BigInt", "Promise", "ArrayBuffer" and
// "TypedArray", which goja files under "Object".
func kind(object *goja.Object) string {
	class := object.ClassName()
	if class != "Object" {
		return class
	}
	switch exported := object.ExportType(); {
	case exported == reflect.TypeFor[map[string]any](), exported == nil:
		return class
	case exported == reflect.TypeFor[goja.Proxy]():
		return proxyKind(object)
	case exported == reflect.TypeFor[[][2]any]():
		return "Map"
	case exported == reflect.TypeFor[[]any]():
		return "Set"
	case exported == reflect.TypeFor[*big.Int]():
		return "BigInt"
	case exported == reflect.TypeFor[*goja.Promise]():
		return "Promise"
	case exported == reflect.TypeFor[goja.ArrayBuffer]():
		return "ArrayBuffer"
	case exported.Kind() == reflect.Slice:
		return "TypedArray"
	}
	return class
}

// proxyKind is "Array" for a proxy of an array, as Array.isArray has it.
func proxyKind(object *goja.Object) string {
	for object != nil && object.ExportType() == reflect.TypeFor[goja.Proxy]() {
		proxy, _ := object.Export().(goja.Proxy)
		object = proxy.Target()
	}
	if object != nil && object.ClassName() == "Array" {
		return "Array"
	}
	return "Object"
}
