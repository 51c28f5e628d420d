// Package worker is the inside of a worker process: it runs the core's scripts, one top-level run at a time.
//
// One goroutine does it all. It reads the pipe, runs the JavaScript and writes
// the pipe, so that a message costs no hand-off between threads.
package worker

import (
	"bufio"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/confine"
	"gatehouse/sandbox/isolate/wire"
)

// Threads is how many processors a worker uses: one for the script, one for the collector.
const Threads = 2

// Serve confines the process and runs what arrives on in. It exits the process when the pipe closes.
func Serve(in io.Reader, out io.Writer) {
	runtime.GOMAXPROCS(Threads)
	builtins.Preload()
	p := &pipe{in: bufio.NewReaderSize(in, 16<<10), out: out}
	report, err := confine.Self()
	if err != nil {
		p.send(wire.Encode(wire.KindHello, 0, &wire.Hello{Version: wire.Version, Problem: err.Error(), NoSeccomp: errors.Is(err, confine.ErrNoSeccomp)}))
		os.Exit(1)
	}
	measures := append([]string{"separate process", "no inherited environment", "time and memory watchdog"}, report.Measures...)
	p.send(wire.Encode(wire.KindHello, 0, &wire.Hello{
		Version: wire.Version, Confinement: strings.Join(measures, "\n"), AddressSpace: report.AddressSpace,
	}))

	dog := newWatchdog()
	for {
		next := newRealm() // made while the core is busy with the last result
		if frame := p.nextOrder(); frame.Kind == wire.KindWork {
			serveWork(p, dog, frame)
		} else {
			serveScript(p, dog, frame, next)
		}
		if dog.end() {
			debug.FreeOSMemory()
		}
	}
}

func serveScript(p *pipe, dog *watchdog, frame wire.Frame, top *realm) {
	job := new(wire.Job)
	mustDecode(frame, job)
	dog.begin(time.Duration(job.Nanoseconds), job.Memory)
	l := newLoop(p, dog, job)
	if frame.Kind == wire.KindCheck {
		_, failure := compile(job.Source)
		l.finish([]byte("null"), failure)
	} else {
		l.run(top)
	}
}

// pipe is the worker's only way out.
type pipe struct {
	in      *bufio.Reader
	out     io.Writer
	reading chan wire.Frame // not nil while a read is under way on another goroutine
	yielded time.Time
	lastID  uint32 // never reused, so a late answer to an earlier run matches no call
}

func (p *pipe) send(packet wire.Packet) {
	if packet.Send(p.out) != nil {
		os.Exit(0)
	}
}

func (p *pipe) fail(failure *fault.Error) {
	p.send(wire.Encode(wire.KindFail, 0, wire.FailureOf(failure.Reworded("%s", shorten(failure.Message, wire.MaxFailure)))))
}

func (p *pipe) read() wire.Frame {
	frame, err := wire.Read(p.in, math.MaxUint32)
	if err != nil {
		os.Exit(0)
	}
	return frame
}

// receive waits for a frame, but only until the deadline if that is not zero.
func (p *pipe) receive(deadline time.Time) (wire.Frame, bool) {
	if p.reading == nil {
		if deadline.IsZero() {
			p.yieldNowAndThen()
			return p.read(), true
		}
		p.reading = make(chan wire.Frame, 1)
		go func(to chan<- wire.Frame) { to <- p.read() }(p.reading)
	}
	var expired <-chan time.Time
	if !deadline.IsZero() {
		timer := time.NewTimer(time.Until(deadline))
		defer timer.Stop()
		expired = timer.C
	}
	select {
	case frame := <-p.reading:
		p.reading = nil
		return frame, true
	case <-expired:
		return wire.Frame{}, false
	}
}

// yieldNowAndThen keeps the Go runtime from taking this goroutine for one that hogs its processor,
// as it does after 10 ms without a yield. It would then move that processor to another thread at every read.
func (p *pipe) yieldNowAndThen() {
	if time.Since(p.yielded) > 4*time.Millisecond {
		runtime.Gosched()
		p.yielded = time.Now()
	}
}

// nextOrder skips the late answers to an earlier run.
func (p *pipe) nextOrder() wire.Frame {
	for {
		frame, _ := p.receive(time.Time{})
		if frame.Kind == wire.KindRun || frame.Kind == wire.KindCheck || frame.Kind == wire.KindWork {
			return frame
		}
	}
}

// mustDecode panics, since the core has checked that both sides speak one version.
func mustDecode(frame wire.Frame, m wire.Message) {
	if err := frame.Decode(m); err != nil {
		panic(err)
	}
}
