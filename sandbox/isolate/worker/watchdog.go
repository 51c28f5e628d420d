package worker

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/wire"
)

const (
	watchEvery = 10 * time.Millisecond
	grace      = 300 * time.Millisecond // for an interrupt to work, before the process ends instead
	keepMemory = 64 << 20               // a run that used more gives it back
	maxGoStack = 64 << 20
)

// watchdog counts a run's running time, and holds the run to its time and memory.
type watchdog struct {
	wake chan struct{}

	mu           sync.Mutex
	limit, used  time.Duration
	memory, peak int64
	since        time.Time // when running last resumed; zero while waiting
	vm           *goja.Runtime
	interrupted  time.Time
	asleep       bool
}

func newWatchdog() *watchdog {
	d := &watchdog{wake: make(chan struct{}, 1), asleep: true}
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
		for range d.wake {
			for awake := true; awake; {
				time.Sleep(watchEvery)
				metrics.Read(samples)
				awake = d.inspect(int64(samples[0].Value.Uint64() - samples[1].Value.Uint64() - samples[2].Value.Uint64()))
			}
		}
	}()
	return d
}

// inspect reports whether there is more to watch.
func (d *watchdog) inspect(memory int64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.asleep = d.since.IsZero(); d.asleep {
		return false
	}
	d.peak = max(d.peak, memory)
	switch {
	case memory > d.memory:
		os.Exit(wire.ExitMemory)
	case d.used+time.Since(d.since) <= d.limit:
	case d.interrupted.IsZero():
		d.interrupted = time.Now()
		if d.vm != nil {
			d.vm.Interrupt(nil)
		}
	case time.Since(d.interrupted) > grace:
		os.Exit(wire.ExitTime)
	}
	return true
}

func (d *watchdog) begin(job *wire.Job) {
	d.mu.Lock()
	if d.memory != job.Memory {
		// Without a soft limit, garbage alone would take a script past the hard one.
		debug.SetMemoryLimit(job.Memory / 4 * 3)
		debug.SetGCPercent(300)
		debug.SetMaxStack(maxGoStack)
	}
	d.limit, d.memory = time.Duration(job.Nanoseconds), job.Memory
	d.used, d.peak, d.interrupted = 0, 0, time.Time{}
	d.mu.Unlock()
	d.resume()
}

// end reports whether the run used much memory.
func (d *watchdog) end() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.since, d.vm = time.Time{}, nil
	return d.peak > min(keepMemory, d.memory/2)
}

func (d *watchdog) resume() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.since = time.Now()
	if d.asleep {
		d.asleep = false
		d.wake <- struct{}{}
	}
}

// pause stops the clock, and reports whether any time is left.
func (d *watchdog) pause() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.used += time.Since(d.since)
	d.since = time.Time{}
	return d.used <= d.limit
}

// watch names the runtime to interrupt.
func (d *watchdog) watch(vm *goja.Runtime) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.vm = vm
}
