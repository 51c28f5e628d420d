package worker

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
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
	soft atomic.Int64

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
		for range d.wake {
			for awake := true; awake; {
				time.Sleep(watchEvery)
				d.checkMemory()
				awake = d.checkTime()
			}
		}
	}()
	return d
}

// checkMemory ends the process if the script holds too much. A collector that has fallen behind is not the script's fault.
func (d *watchdog) checkMemory() {
	used := bytesOf("/memory/classes/heap/objects:bytes")
	d.mu.Lock()
	limit := d.memory
	d.peak = max(d.peak, used)
	d.mu.Unlock()
	d.leaveRoom(limit)
	if used <= limit {
		return
	}
	if used < 2*limit { // beyond that, do not wait: the system may have no cap of its own
		runtime.GC()
		used = bytesOf("/gc/heap/live:bytes")
	}
	if used > limit {
		os.Exit(wire.ExitMemory)
	}
}

// leaveRoom sets the soft limit, without which garbage alone would take a script past the hard one.
// It stays clear of what the script holds, or a script that grows would do nothing but collect.
func (d *watchdog) leaveRoom(limit int64) {
	held := bytesOf("/gc/heap/live:bytes")
	if soft := max(limit/4*3, held+held/8+limit/8); d.soft.Swap(soft) != soft {
		debug.SetMemoryLimit(soft)
	}
}

// bytesOf adds the stacks to a measure of the heap.
func bytesOf(heap string) int64 {
	samples := []metrics.Sample{{Name: heap}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// checkTime reports whether there is more to watch.
func (d *watchdog) checkTime() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.asleep = d.since.IsZero(); d.asleep {
		return false
	}
	switch {
	case d.used+time.Since(d.since) <= d.limit:
	case d.interrupted.IsZero():
		d.interrupted = time.Now()
		if d.vm != nil {
			d.vm.Interrupt(nil)
		}
	case time.Since(d.interrupted) > grace:
		os.Exit(wire.ExitTime) //nolint:gocritic // the lock ends with the process
	}
	return true
}

func (d *watchdog) begin(limit time.Duration, memory int64) {
	d.mu.Lock()
	if d.memory != memory {
		d.leaveRoom(memory)
		debug.SetMaxStack(maxGoStack)
		debug.SetGCPercent(300)
	}
	d.limit, d.memory = limit, memory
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
