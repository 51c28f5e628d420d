package worker

import (
	"errors"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/js"
	"gatehouse/sandbox/isolate/wire"
)

const maxCallStack = 10_000

// realm is one script in a runtime of its own. A called skill gets another, and
// only JSON passes between them, so neither can tamper with the other.
type realm struct {
	vm      *goja.Runtime
	loop    *loop
	script  *program
	depth   int
	main    *goja.Promise
	settled func(value []byte, failure *fault.Error) // nil once called

	calls     map[*call]bool
	skills    map[*realm]bool
	timers    map[int64]*timer
	lastTimer int64

	refusals   map[*goja.Object]refusal
	unhandled  map[*goja.Promise]int // by order of rejection
	rejections int
	thrown     goja.Value // by the latest throw statement
	thrownAt   []goja.StackFrame

	web *goja.Object
}

func newRealm() *realm {
	r := &realm{
		vm:    goja.New(),
		calls: map[*call]bool{}, skills: map[*realm]bool{}, timers: map[int64]*timer{},
		refusals: map[*goja.Object]refusal{}, unhandled: map[*goja.Promise]int{},
	}
	r.vm.SetMaxCallStackSize(maxCallStack)
	r.vm.SetParserOptions(parser.WithDisableSourceMaps)
	r.vm.SetPromiseRejectionTracker(func(p *goja.Promise, operation goja.PromiseRejectionOperation) {
		if operation == goja.PromiseRejectionReject {
			r.rejections++
			r.unhandled[p] = r.rejections
		} else {
			delete(r.unhandled, p)
		}
	})
	builtins.Install(r.vm)
	r.installGlobals()
	return r
}

func (r *realm) start(l *loop, source wire.Source, input []byte, settled func([]byte, *fault.Error)) {
	r.loop, r.settled = l, settled
	var failure *fault.Error
	if r.script, failure = compile(source); failure != nil {
		r.settle(nil, failure)
		return
	}
	r.enter(func() {
		// A global and not a parameter, so that a script may declare an `input` of its own.
		value := goja.Undefined()
		if len(input) > 0 {
			value = js.Must(builtins.ParseJSON(r.vm, input))
		}
		js.Check(r.vm.Set("input", value))
		r.main, _ = r.invoke(js.Must(r.vm.RunProgram(r.script.compiled))).Export().(*goja.Promise)
	})
}

func (r *realm) invoke(function goja.Value, args ...goja.Value) goja.Value {
	callable, ok := goja.AssertFunction(function)
	if !ok {
		panic(r.vm.NewTypeError("not a function"))
	}
	return js.Must(callable(goja.Undefined(), args...))
}

// try runs step, which may run JavaScript, and then the microtasks that follow from it.
func (r *realm) try(step func()) error {
	r.loop.dog.watch(r.vm)
	return js.Protect(r.vm, step)
}

// enter handles one event, and settles the realm if that leaves it finished or stuck.
func (r *realm) enter(event func()) {
	if r.settled == nil || r.loop.done {
		return
	}
	err := r.try(event)
	switch {
	case err != nil:
		r.fail(err)
	case r.main.State() == goja.PromiseStateRejected:
		r.settle(nil, r.uncaught(r.main.Result()))
	case len(r.calls) > 0 || len(r.skills) > 0:
		if r.returned() {
			r.dropTimers()
		}
	case !r.returned() && len(r.timers) > 0:
	case len(r.unhandled) > 0:
		failure := r.uncaught(r.firstUnhandled().Result())
		r.settle(nil, failure.Reworded("%s; nothing awaited or caught this", failure.Message))
	case r.returned():
		r.dropTimers()
		r.succeed()
	default:
		r.settle(nil, fault.New(fault.ScriptError, "%s awaits a promise that nothing can settle: no request or timer is left", r.script.title()))
	}
}

func (r *realm) returned() bool { return r.main.State() == goja.PromiseStateFulfilled }

func (r *realm) firstUnhandled() (first *goja.Promise) {
	for p, order := range r.unhandled {
		if first == nil || order < r.unhandled[first] {
			first = p
		}
	}
	return first
}

func (r *realm) succeed() {
	var value []byte
	err := r.try(func() { value = js.Must(builtins.Stringify(r.vm, r.main.Result())) })
	if exception, ok := err.(*goja.Exception); ok { //nolint:errorlint // goja does not wrap it
		failure := r.uncaught(exception.Value())
		r.settle(nil, failure.Reworded("the result of %s cannot be written as JSON: %s", r.script.title(), failure.Message))
		return
	}
	switch {
	case err != nil:
		r.fail(err)
	case len(value) > wire.MaxResult:
		r.settle(nil, fault.New(fault.Limit, "the result of %s is larger than %s; return a summary or a part", r.script.title(), wire.Size(wire.MaxResult)))
	default:
		r.settle(value, nil)
	}
}

// fail ends the realm with an error from goja. An interrupt ends the whole run, so no caller can catch it.
func (r *realm) fail(err error) {
	if interrupt, ok := errors.AsType[*goja.InterruptedError](err); ok {
		failure, given := interrupt.Value().(*fault.Error)
		if !given {
			failure = wire.OutOfTime(time.Duration(r.loop.job.Nanoseconds))
		}
		r.loop.finish(nil, r.script.locate(failure, interrupt.Stack()))
	} else if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		r.settle(nil, r.script.locate(wire.TooDeep(), overflow.Stack()))
	} else if exception, ok := errors.AsType[*goja.Exception](err); ok {
		r.settle(nil, r.uncaught(exception.Value()))
	} else {
		r.settle(nil, fault.From(err, fault.ScriptError))
	}
}

func (r *realm) settle(value []byte, failure *fault.Error) {
	if settled := r.settled; settled != nil {
		r.abandon()
		settled(value, failure)
	}
}

// abandon withdraws all that the realm and its skills are waiting for.
func (r *realm) abandon() {
	r.settled = nil
	for c := range r.calls {
		r.loop.withdraw(c)
	}
	for id := range r.timers {
		r.clearTimer(id)
	}
	for skill := range r.skills {
		skill.abandon()
	}
}
