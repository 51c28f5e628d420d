package worker

import (
	"github.com/dop251/goja"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/js"
	"gatehouse/sandbox/isolate/wire"
)

func (r *realm) callTool(c goja.FunctionCall) goja.Value {
	p := r.newPromise()
	return p.attempt(func() {
		use := &wire.Tool{Name: r.nameIn(c.Argument(0), "api.tool(name, args) takes the tool's name first"), Args: []byte("{}")}
		if args := c.Argument(1); !goja.IsUndefined(args) && !goja.IsNull(args) {
			use.Args = js.Must(builtins.Stringify(r.vm, args))
		}
		if use.Args[0] != '{' {
			panic(r.vm.NewTypeError("api.tool(name, args) takes an object as args"))
		}
		if most := r.loop.job.RequestBytes; int64(len(use.Args)) > most {
			p.refuse(fault.New(fault.Limit, "the tool's arguments are larger than %s; pass less", wire.Size(most)))
			return
		}
		result := new(wire.Data)
		r.loop.submit(r.loop.newCall(r, wire.KindTool, use), p.answer(result, func() {
			js.Check(p.resolve(js.Must(builtins.ParseJSON(r.vm, result.Bytes))))
		}))
	})
}
