package builtins

import (
	"embed"
	"sync"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
)

//go:embed js/*.js
var sources embed.FS

// programs holds each file of js/ that has been compiled, for all runtimes.
var programs sync.Map

// host is what Go lends to a file of js/.
type host map[string]any

// module runs a file of js/ when one of its exports is first wanted. The file
// is one function, which takes the host and returns the exports.
type module struct {
	vm      *goja.Runtime
	file    string
	host    func(*goja.Runtime) host
	exports *goja.Object
}

// provide makes the named exports lazy properties of object.
func (m *module) provide(object *goja.Object, names ...string) {
	for _, name := range names {
		Lazy(m.vm, object, name, func() goja.Value { return m.load().Get(name) })
	}
}

func (m *module) load() *goja.Object {
	if m.exports == nil {
		cached, _ := programs.Load(m.file)
		program, ok := cached.(*goja.Program)
		if !ok {
			program = goja.MustCompile("builtin:"+m.file, string(js.Must(sources.ReadFile("js/"+m.file))), true)
			programs.Store(m.file, program)
		}
		run, _ := goja.AssertFunction(js.Must(m.vm.RunProgram(program)))
		m.exports = js.Must(run(goja.Undefined(), m.vm.ToValue(map[string]any(m.host(m.vm))))).ToObject(m.vm)
	}
	return m.exports
}

func languageHost(*goja.Runtime) host { return host{"kind": kind} }
