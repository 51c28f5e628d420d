package worker

import (
	"github.com/dop251/goja"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/js"
	"gatehouse/sandbox/isolate/wire"
)

const (
	stackDepth = 8 // enough to get from a native, through the web classes, to the script
	maxThrown  = 2 << 10
)

// refusal is the truth about an Error that Gatehouse made, whatever the script then does to the object.
type refusal struct {
	failure *fault.Error
	stack   []goja.StackFrame // of the call that was refused
}

// promise is one that Go settles, and where the script asked for it.
type promise struct {
	realm           *realm
	value           goja.Value
	resolve, reject func(any) error
	stack           []goja.StackFrame
}

func (r *realm) newPromise() *promise {
	value, resolve, reject := r.vm.NewPromise()
	return &promise{r, r.vm.ToValue(value), resolve, reject, r.vm.CaptureCallStack(stackDepth, nil)}
}

// attempt turns what step throws into a rejection, as an async function does.
func (p *promise) attempt(step func()) goja.Value {
	if exception := p.realm.vm.Try(step); exception != nil {
		js.Check(p.reject(exception.Value()))
	}
	return p.value
}

func (p *promise) refuse(failure *fault.Error) {
	r := p.realm
	object := js.Must(r.vm.New(r.vm.Get("Error"), r.vm.ToValue(failure.Message)))
	js.Check(object.Set("code", string(failure.Code)))
	r.refusals[object] = refusal{failure, p.stack}
	js.Check(p.reject(object))
}

// answer calls then for an Answer, and rejects for a Refusal.
func (p *promise) answer(m wire.Message, then func()) func(wire.Frame) {
	return func(frame wire.Frame) {
		p.attempt(func() {
			if frame.Kind == wire.KindAnswer {
				mustDecode(frame, m)
				then()
				return
			}
			var failure wire.Failure
			mustDecode(frame, &failure)
			p.refuse(failure.Fault())
		})
	}
}

// noteThrow remembers where a value is being thrown.
func (r *realm) noteThrow(c goja.FunctionCall) goja.Value {
	r.thrown, r.thrownAt = c.Argument(0), r.vm.CaptureCallStack(stackDepth, nil)
	return r.thrown
}

// uncaught words a value that the script threw.
func (r *realm) uncaught(thrown goja.Value) *fault.Error {
	object, _ := thrown.(*goja.Object)
	if known, ok := r.refusals[object]; ok {
		return r.script.locate(known.failure, known.stack)
	}
	text := "the script threw a value that cannot be shown"
	var stack []goja.StackFrame
	_ = r.try(func() { // a getter may throw again, which leaves the text above
		if object == nil || object.ClassName() != "Error" {
			text = "uncaught " + builtins.Inspect(r.vm, thrown)
			if r.thrown != nil && r.thrown.SameAs(thrown) {
				stack = r.thrownAt
			}
			return
		}
		// Throwing an Error again is how goja gives out the stack that it was made with.
		stack = r.vm.Try(func() { panic(thrown) }).Stack()
		text = explainFlags(thrown.String())
	})
	return r.script.locate(&fault.Error{Code: fault.ScriptError, Message: shorten(text, maxThrown)}, stack)
}
