package learn

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"gatehouse/app/journal"
	"gatehouse/policies"
)

// unknownHeaders stands for the headers and query of a request whose row does not say what it sent.
const unknownHeaders = 4 << 10

// usage is what one task used, or the most that any did.
type usage struct {
	began                       time.Time
	took                        time.Duration
	requests, in, out, response int64
	cost, reserved              policies.Money
}

func (l *lesson) measure(row journal.Row, f *fields) {
	t, most := &l.task, &l.most
	switch {
	case row.Type == journal.TypeTaskStart:
		*t = usage{began: row.Time}
	case row.Type == "request" && f.Refused == "":
		t.requests++
		if t.out += f.Sent; f.Sent == 0 {
			t.out += int64(len(f.URL)) + f.BodySize + unknownHeaders
		}
	case row.Type == "reply" || row.Type == "download":
		t.in += f.Size
		most.response = max(most.response, f.Size)
	}
	t.cost += f.Cost
	if row.Type != journal.TypeTaskEnd { // which may come long after the work
		most.took = max(most.took, row.Time.Sub(t.began))
	}
	most.requests, most.in, most.out = max(most.requests, t.requests), max(most.in, t.in), max(most.out, t.out)
	most.cost, most.reserved = max(most.cost, t.cost), max(most.reserved, f.Reserved)
}

// headroom is at least three times what was used: 1, 2 or 5 units, times a power of ten.
func headroom[T ~int64](used, unit, least, ceiling T) T {
	for power := unit; power < ceiling; power *= 10 {
		for _, step := range []T{1, 2, 5} {
			if round := power * step; round >= least && round/3 >= used {
				return min(round, ceiling)
			}
		}
	}
	return ceiling
}

func spellTime(d time.Duration) string {
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}} {
		if d%unit.size == 0 {
			return fmt.Sprintf("%d%s", d/unit.size, unit.name)
		}
	}
	return fmt.Sprintf("%dms", max(1, d.Milliseconds()))
}

func dollars(m policies.Money) string { return strings.TrimPrefix(m.String(), "$") }

func (l *lesson) writeLimits(w *file) {
	old, usual, most := l.old.Policy.Limits, policies.EmptyPolicy(), l.most
	size := func(key string, used int64, least, ceiling policies.Size) {
		w.key(key, quote(headroom(policies.Size(used), policies.MiB, least, ceiling).String()), "used "+policies.Size(used).About())
	}
	leastIn := 10 * policies.MiB
	if l.usedAny("browser_") {
		leastIn = 200 * policies.MiB // pages vary, and not all that they load is measured
	}
	w.table("limits")
	w.key("time", quote(spellTime(headroom(most.took, time.Minute, 10*time.Minute, old.Time))), "took "+most.took.Round(time.Second).String())
	w.key("requests", strconv.FormatInt(headroom(most.requests, 1, 20, old.Requests), 10), fmt.Sprintf("made %d", most.requests))
	size("bytes_in", most.in, leastIn, old.BytesIn)
	size("bytes_out", most.out, policies.MiB, old.BytesOut)
	size("response", most.response, leastIn/2, old.Response)
	w.unless("idle", quote(spellTime(old.Idle)), old.Idle == usual.Limits.Idle)
	w.unless("script_time", quote(spellTime(old.ScriptTime)), old.ScriptTime == usual.Limits.ScriptTime)
	w.unless("memory", quote(old.Memory.String()), old.Memory == usual.Limits.Memory)
	w.unless("disk", quote(old.Disk.String()), old.Disk == usual.Limits.Disk)
	w.unless("tabs", strconv.Itoa(old.Tabs), old.Tabs == usual.Limits.Tabs)

	caps := l.old.Policy.Cost
	w.table("cost")
	// A call must fit under the cap with all that it might cost.
	w.key("task", dollars(headroom(most.cost, policies.Dollar/100, max(policies.Dollar/10, 3*most.cost+most.reserved), caps.Task)), "spent "+most.cost.About())
	w.unless("workspace", dollars(caps.Workspace), caps.Workspace == usual.Cost.Workspace)
}
