package builtins

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/builtins/cell"
	"gatehouse/sandbox/isolate/js"
)

// Number returns the function api.number(text, {decimal}).
func Number(vm *goja.Runtime) goja.Value {
	return vm.ToValue(func(call goja.FunctionCall) goja.Value {
		value := call.Argument(0)
		decimal := cellOption(vm, call.Argument(1), "decimal")
		if goja.IsBigInt(value) || goja.IsNumber(value) && !goja.IsNaN(value) && !goja.IsInfinity(value) {
			return value
		}
		number, err := cell.Number(cellText(vm, "api.number", value), decimal)
		if err != nil {
			panic(invalid(vm, "api.number: %s", err))
		}
		if whole := number.Whole(); whole != nil && whole.CmpAbs(big.NewInt(maxSafeInteger)) > 0 {
			return vm.ToValue(whole)
		}
		return vm.ToValue(number.Float())
	})
}

// Date returns the function api.date(text, {order}).
func Date(vm *goja.Runtime) goja.Value {
	return vm.ToValue(func(call goja.FunctionCall) goja.Value {
		value := call.Argument(0)
		order := cellOption(vm, call.Argument(1), "order")
		if date, ok := value.(*goja.Object); ok && date.ClassName() == "Date" && !math.IsNaN(date.ToFloat()) {
			return date
		}
		moment, err := cell.Date(cellText(vm, "api.date", value), order)
		if err != nil {
			panic(invalid(vm, "api.date: %s", err))
		}
		return js.Must(vm.New(global(vm, "Date"), vm.ToValue(moment.UnixMilli())))
	})
}

func cellText(vm *goja.Runtime, function string, value goja.Value) string {
	if !goja.IsString(value) {
		panic(invalid(vm, "%s takes text, not %s; check the column's name", function, shorten(Inspect(vm, value), 80)))
	}
	return value.String()
}

// cellOption reads the one option that a function has. Anything but an object
// is ignored, so that cells.map(api.number) works.
func cellOption(vm *goja.Runtime, options goja.Value, name string) string {
	object, ok := options.(*goja.Object)
	if !ok {
		if goja.IsString(options) {
			panic(invalid(vm, "the second argument is an object, such as {%s: %q}", name, options.String()))
		}
		return ""
	}
	if others := slices.DeleteFunc(object.Keys(), func(key string) bool { return key == name }); len(others) > 0 {
		panic(invalid(vm, "unknown option %s; the only option is %s", strings.Join(others, ", "), name))
	}
	if value := get(object, name); !goja.IsUndefined(value) {
		return value.String()
	}
	return ""
}

func invalid(vm *goja.Runtime, format string, args ...any) *goja.Object {
	failure := newError(vm, "Error", format, args...)
	js.Check(setOwn(failure, "code", vm.ToValue(string(fault.Invalid))))
	return failure
}
