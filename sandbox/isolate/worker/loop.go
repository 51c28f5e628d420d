package worker

import (
	"strings"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/wire"
)

// loop is the event loop of one top-level run, shared by the skills that it calls.
type loop struct {
	pipe *pipe
	dog  *watchdog
	job  *wire.Job
	done bool
	next func() // what the answer being delivered leaves to be done outside its realm

	timers    timerHeap
	queued    []*call // waiting for room among the open ones
	open      map[uint32]*call
	openBytes int64

	logLines, logBytes int
}

// call is a question to the core.
type call struct {
	id       uint32
	realm    *realm
	packet   wire.Packet
	size     int64
	answered func(wire.Frame) // runs inside the realm; nil once the call is withdrawn
}

func newLoop(p *pipe, dog *watchdog, job *wire.Job) *loop {
	return &loop{pipe: p, dog: dog, job: job, open: map[uint32]*call{}}
}

func (l *loop) run(top *realm) {
	top.start(l, l.job.Source, l.job.Input, l.finish)
	for !l.done {
		if !l.dog.pause() {
			l.finish(nil, wire.OutOfTime(time.Duration(l.job.Nanoseconds)))
			return
		}
		frame, arrived := l.pipe.receive(l.timers.next())
		l.dog.resume()
		if arrived {
			l.deliver(frame)
		} else {
			l.fireTimer()
		}
	}
}

func (l *loop) finish(value []byte, failure *fault.Error) {
	if l.done {
		return
	}
	l.done = true
	if failure == nil {
		l.pipe.send(wire.Encode(wire.KindDone, 0, &wire.Data{Bytes: value}))
		return
	}
	l.pipe.fail(failure)
}

// shorten cuts out the middle of a long text, since an error ends with its place.
func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	const gap = " [...] "
	half := (most - len(gap)) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}

func (l *loop) newCall(r *realm, kind wire.Kind, m wire.Message) *call {
	l.pipe.lastID++
	packet := wire.Encode(kind, l.pipe.lastID, m)
	return &call{id: l.pipe.lastID, realm: r, packet: packet, size: packet.Size()}
}

func (l *loop) submit(c *call, answered func(wire.Frame)) {
	c.answered = answered
	c.realm.calls[c] = true
	l.queued = append(l.queued, c)
	l.sendQueued()
}

// sendQueued sends calls in order, while the core has room for them.
func (l *loop) sendQueued() {
	for len(l.queued) > 0 && !l.done {
		c := l.queued[0]
		if c.answered != nil {
			if !wire.HasRoom(len(l.open), l.openBytes, c.size, l.job.RequestBytes) {
				return
			}
			l.open[c.id] = c
			l.openBytes += c.size
			l.pipe.send(c.packet)
			c.packet = wire.Packet{}
		}
		l.queued[0], l.queued = nil, l.queued[1:]
	}
}

// withdraw drops a call. One that was sent takes up room until the core answers it.
func (l *loop) withdraw(c *call) {
	if c.answered == nil {
		return
	}
	c.answered = nil
	delete(c.realm.calls, c)
	if l.open[c.id] != nil && !l.done {
		l.pipe.send(wire.Encode(wire.KindAbort, c.id, wire.Empty{}))
	}
}

func (l *loop) deliver(frame wire.Frame) {
	c := l.open[frame.ID]
	if c == nil {
		return
	}
	delete(l.open, c.id)
	l.openBytes -= c.size
	if answered := c.answered; answered != nil {
		c.answered = nil
		delete(c.realm.calls, c)
		c.realm.enter(func() { answered(frame) })
	}
	if next := l.next; next != nil {
		l.next = nil
		next()
	}
	l.sendQueued()
}

// log sends a line at once, so that it survives the death of the process. It reports whether there was room.
func (l *loop) log(line string) bool {
	l.logLines++
	l.logBytes += len(line)
	if l.done || l.logLines > wire.MaxLogLines || l.logBytes > wire.MaxLogBytes {
		return false
	}
	l.pipe.send(wire.Encode(wire.KindLog, 0, &wire.Data{Bytes: []byte(line)}))
	return true
}
