package worker

import (
	"container/heap"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
)

type timerKind int

const (
	once      timerKind = iota
	repeating           // setInterval
	deadline            // AbortSignal.timeout, which must outlive the script's return as its request does
)

type timer struct {
	realm *realm
	id    int64
	kind  timerKind
	delay time.Duration
	due   time.Time
	fire  func()
	index int
}

// timerHeap has the timer that is due first on top.
type timerHeap []*timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	return h[i].due.Before(h[j].due) || h[i].due.Equal(h[j].due) && h[i].id < h[j].id
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(item any) {
	t := item.(*timer)
	t.index, *h = len(*h), append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return t
}

// next is zero with no timers.
func (h timerHeap) next() time.Time {
	if len(h) == 0 {
		return time.Time{}
	}
	return h[0].due
}

func (l *loop) fireTimer() {
	t := l.timers[0]
	if t.kind == repeating {
		t.due = time.Now().Add(max(t.delay, time.Millisecond))
		heap.Fix(&l.timers, t.index)
	} else {
		t.realm.clearTimer(t.id)
	}
	t.realm.enter(t.fire)
	l.sendQueued()
}

func (r *realm) setTimer(kind timerKind) js.Native {
	return func(c goja.FunctionCall) goja.Value {
		callback := c.Argument(0)
		if _, ok := goja.AssertFunction(callback); !ok {
			panic(r.vm.NewTypeError("a timer's first argument must be a function"))
		}
		args := slices.Clone(c.Arguments[min(2, len(c.Arguments)):])
		delay := time.Duration(min(max(c.Argument(1).ToInteger(), 0), math.MaxInt32)) * time.Millisecond
		r.lastTimer++
		t := &timer{realm: r, id: r.lastTimer, kind: kind, delay: delay, due: time.Now().Add(delay), fire: func() { r.invoke(callback, args...) }}
		r.timers[t.id] = t
		heap.Push(&r.loop.timers, t)
		return r.vm.ToValue(t.id)
	}
}

func (r *realm) clearTimer(id int64) {
	if t := r.timers[id]; t != nil {
		delete(r.timers, id)
		heap.Remove(&r.loop.timers, t.index)
	}
}

// dropTimers keeps timers from holding up a script that has returned. It says so, as one may have been meant to write.
func (r *realm) dropTimers() {
	dropped := 0
	for id, t := range r.timers {
		if t.kind != deadline {
			r.clearTimer(id)
			dropped++
		}
	}
	if dropped > 0 {
		r.loop.log(fmt.Sprintf("warn: %s has returned, so %d pending timer(s) will not fire", r.script.title(), dropped))
	}
}
