package worker

import (
	"sync"

	"github.com/dop251/goja"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/js"
	"gatehouse/sandbox/isolate/wire"
)

const maxSkillDepth = 8

// installGlobals makes everything on first use, since most scripts use little of it.
func (r *realm) installGlobals() {
	global := r.vm.GlobalObject()
	var api goja.Value
	getAPI := r.vm.ToValue(func(goja.FunctionCall) goja.Value {
		if api == nil {
			api = r.newAPI()
		}
		return api
	})
	js.Check(global.DefineAccessorProperty("api", getAPI, nil, goja.FLAG_FALSE, goja.FLAG_TRUE))
	js.Check(global.DefineAccessorProperty("ctx", getAPI, nil, goja.FLAG_FALSE, goja.FLAG_TRUE))
	js.Check(global.DefineDataProperty(noteThrow, r.vm.ToValue(r.noteThrow), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))

	for _, name := range webClasses {
		builtins.Lazy(r.vm, global, name, func() goja.Value { return r.webPart(name) })
	}
	builtins.Lazy(r.vm, global, "console", r.newConsole)
	builtins.Lazy(r.vm, global, "fetch", func() goja.Value { return r.invoke(getAPI).ToObject(r.vm).Get("fetch") })

	clearTimer := func(c goja.FunctionCall) goja.Value {
		r.clearTimer(c.Argument(0).ToInteger())
		return goja.Undefined()
	}
	for _, f := range []struct {
		name string
		call js.Native
	}{
		{"setTimeout", r.setTimer(once)}, {"setInterval", r.setTimer(repeating)},
		{"clearTimeout", clearTimer}, {"clearInterval", clearTimer},
		{"queueMicrotask", r.queueMicrotask},
		{"require", func(goja.FunctionCall) goja.Value { panic(r.vm.NewTypeError(noModules)) }},
	} {
		js.Check(global.DefineDataProperty(f.name, r.function(f.name, f.call), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
}

// function names a native, which goja would otherwise name after the Go code.
func (r *realm) function(name string, call js.Native) goja.Value {
	object := r.vm.ToValue(call).(*goja.Object)
	js.Check(object.DefineDataProperty("name", r.vm.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	return object
}

var deepFreeze = sync.OnceValue(func() *goja.Program {
	return goja.MustCompile("freeze", `(function freeze(value) {
		if (Object(value) !== value || Object.isFrozen(value)) return value;
		Object.freeze(value);
		for (const key of Object.getOwnPropertyNames(value)) freeze(value[key]);
		return value;
	})`, true)
})

func (r *realm) newAPI() goja.Value {
	api := r.vm.NewObject()
	js.Check(api.Set("fetch", r.function("fetch", r.fetchPlain)))
	js.Check(api.Set("fetch_with_oauth", r.function("fetch_with_oauth", r.fetchService)))
	js.Check(api.Set("call", r.function("call", r.callSkill)))
	js.Check(api.Set("tool", r.function("tool", r.callTool)))
	js.Check(api.Set("files", r.newFiles()))
	js.Check(api.Set("number", builtins.Number(r.vm)))
	js.Check(api.Set("date", builtins.Date(r.vm)))
	return r.invoke(js.Must(r.vm.RunProgram(deepFreeze())), api)
}

func (r *realm) callSkill(c goja.FunctionCall) goja.Value {
	p := r.newPromise()
	return p.attempt(func() {
		name := r.nameIn(c.Argument(0), "api.call(skill, input) takes the skill's name first")
		if r.depth == maxSkillDepth {
			p.refuse(fault.New(fault.Limit, "skills may call each other at most %d deep", maxSkillDepth))
			return
		}
		var input []byte
		if !goja.IsUndefined(c.Argument(1)) {
			input = js.Must(builtins.Stringify(r.vm, c.Argument(1)))
		}
		source := new(wire.Source)
		r.loop.submit(r.loop.newCall(r, wire.KindSkill, &wire.Data{Bytes: []byte(name)}), p.answer(source, func() {
			skill := newRealm()
			skill.depth = r.depth + 1
			r.skills[skill] = true
			// The skill starts from the loop, so that no runtime is entered while another is.
			r.loop.next = func() {
				if r.settled != nil {
					skill.start(r.loop, *source, input, r.skillSettled(skill, p))
				}
			}
		}))
	})
}

func (r *realm) skillSettled(skill *realm, p *promise) func([]byte, *fault.Error) {
	return func(value []byte, failure *fault.Error) {
		delete(r.skills, skill)
		r.enter(func() {
			p.attempt(func() {
				if failure != nil {
					p.refuse(failure)
				} else {
					js.Check(p.resolve(js.Must(builtins.ParseJSON(r.vm, value))))
				}
			})
		})
	}
}

// nameIn returns the name of a skill, a service or a tool.
func (r *realm) nameIn(value goja.Value, usage string) string {
	if !goja.IsString(value) || value.String() == "" || len(value.String()) > wire.MaxName {
		panic(r.vm.NewTypeError(usage))
	}
	return value.String()
}

func (r *realm) queueMicrotask(c goja.FunctionCall) goja.Value {
	callback := c.Argument(0)
	if _, ok := goja.AssertFunction(callback); !ok {
		panic(r.vm.NewTypeError("queueMicrotask takes a function"))
	}
	// What the callback throws becomes a rejection that nothing handles.
	p := r.newPromise()
	then, _ := goja.AssertFunction(p.value.ToObject(r.vm).Get("then"))
	js.Must(then(p.value, callback))
	js.Check(p.resolve(goja.Undefined()))
	return goja.Undefined()
}
