package journal

import "time"

const (
	// maxStep is how far the clock may move between two prunings and be believed at once.
	maxStep = int64(3 * 24 * time.Hour / time.Microsecond)
	// doubt is how long the clock must go on from a longer leap.
	doubt = int64(24 * time.Hour / time.Microsecond)
	// clockGrain spares most starts a write.
	clockGrain = int64(time.Hour / time.Microsecond)
)

// clock is the row of the clock table. It keeps a wrong date from erasing the journal.
type clock struct{ believed, leap int64 }

func (c clock) at(wall int64) clock {
	if c.leap != 0 && wall >= c.leap+doubt && distance(wall, c.believed) > maxStep {
		c = clock{believed: c.leap}
	}
	switch {
	case distance(wall, c.believed) <= maxStep:
		return clock{believed: wall}
	case c.leap == 0 || wall < c.leap:
		c.leap = wall
	}
	return c
}

func distance(a, b int64) int64 { return max(a-b, b-a) }
