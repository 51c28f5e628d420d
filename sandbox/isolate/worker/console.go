package worker

import (
	"fmt"
	"time"

	"github.com/dop251/goja"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/js"
	"gatehouse/sandbox/isolate/wire"
)

func (r *realm) print(line string) {
	if !r.loop.log(line) {
		r.vm.Interrupt(fault.New(fault.Limit, "the script logged more than %d lines or %s; log less, and return what matters",
			wire.MaxLogLines, wire.Size(wire.MaxLogBytes)))
	}
}

func (r *realm) newConsole() goja.Value {
	console := r.vm.NewObject()
	add := func(method func(goja.FunctionCall), names ...string) {
		for _, name := range names {
			js.Check(console.Set(name, r.function(name, func(c goja.FunctionCall) goja.Value {
				method(c)
				return goja.Undefined()
			})))
		}
	}
	printer := func(prefix string) func(goja.FunctionCall) {
		return func(c goja.FunctionCall) { r.print(prefix + builtins.Inspect(r.vm, c.Arguments...)) }
	}
	add(printer(""), "log", "info", "debug", "trace", "group", "groupCollapsed")
	add(printer("warn: "), "warn")
	add(printer("error: "), "error")
	add(func(c goja.FunctionCall) { r.print(builtins.Inspect(r.vm, c.Argument(0))) }, "dir", "table")
	add(func(goja.FunctionCall) {}, "groupEnd", "clear")
	add(func(c goja.FunctionCall) {
		if !c.Argument(0).ToBoolean() {
			r.print("error: assertion failed " + builtins.Inspect(r.vm, c.Arguments[min(1, len(c.Arguments)):]...))
		}
	}, "assert")

	counts, started := map[string]int{}, map[string]time.Time{}
	add(func(c goja.FunctionCall) {
		counts[label(c)]++
		r.print(fmt.Sprintf("%s: %d", label(c), counts[label(c)]))
	}, "count")
	add(func(c goja.FunctionCall) { started[label(c)] = time.Now() }, "time")
	add(func(c goja.FunctionCall) {
		if since, ok := started[label(c)]; ok {
			r.print(fmt.Sprintf("%s: %.3fms", label(c), time.Since(since).Seconds()*1000))
		}
	}, "timeLog", "timeEnd")
	return console
}

func label(c goja.FunctionCall) string {
	if goja.IsUndefined(c.Argument(0)) {
		return "default"
	}
	return c.Argument(0).String()
}
