package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"
)

// settleTime lets one side's background work end before the other is measured.
const settleTime = 100 * time.Millisecond

// A row is one comparison. On both sides, less is better.
type row struct {
	name       string // for -rows
	work       string
	ours, peer string // what the two sides are called
	unit       unit
	atMost     float64      // the target for ours divided by the peer's
	needs      []string     // packages of peers/package.json
	available  func() error // if set, says why the row cannot run here
	mostRounds int          // if set, bounds the rounds of a slow row
	setUp      func(*stage) (ours, peer side, err error)
}

// A side does its work once, checks that it was really done, and returns the
// figure in seconds or bytes.
type side func() (float64, error)

// A unit is how a figure is shown.
type unit struct {
	name string
	size float64
}

var (
	milliseconds = unit{"ms", 1e-3}
	microseconds = unit{"us", 1e-6}
	nanoseconds  = unit{"ns", 1e-9}
	kibibytes    = unit{"KiB", 1 << 10}
	mebibytes    = unit{"MiB", 1 << 20}
)

// measure warms both sides up with a round that is not counted. They then take
// turns to go first, so that a machine that drifts favours neither.
func (r row) measure(ctx context.Context, program string, rounds int) (result, error) {
	s, err := newStage(ctx, program)
	if err != nil {
		return result{}, err
	}
	defer s.close()
	ours, peer, err := r.setUp(s)
	if err != nil {
		return result{}, err
	}
	if r.mostRounds > 0 {
		rounds = min(rounds, r.mostRounds)
	}
	sides, names := [2]side{ours, peer}, [2]string{r.ours, r.peer}
	var figures [2][]float64
	for round := range 1 + rounds {
		for _, i := range [2]int{round % 2, 1 - round%2} {
			time.Sleep(settleTime)
			figure, err := sides[i]()
			if err == nil && figure <= 0 {
				err = fmt.Errorf("the figure %v is no measurement", figure)
			}
			if err != nil {
				return result{}, fmt.Errorf("%s: %w", names[i], err)
			}
			figures[i] = append(figures[i], figure)
		}
	}
	return result{row: r, ours: figures[0][1:], peer: figures[1][1:]}, nil
}

type result struct {
	row        row
	ours, peer []float64
}

func (r result) ratio() float64 { return median(r.ours) / median(r.peer) }

func (r result) met() bool { return r.ratio() <= r.row.atMost }

func (r result) print(out io.Writer) {
	verdict := "MISSED"
	if r.met() {
		verdict = "met"
	}
	fmt.Fprintf(out, "\n%s: %s\n", r.row.name, r.row.work)
	fmt.Fprintf(out, "  %-16s %s\n", r.row.ours, r.row.unit.show(r.ours))
	fmt.Fprintf(out, "  %-16s %s\n", r.row.peer, r.row.unit.show(r.peer))
	fmt.Fprintf(out, "  %-16s %8.3f      target: at most %g, %s\n", "ratio", r.ratio(), r.row.atMost, verdict)
}

func (u unit) show(figures []float64) string {
	return fmt.Sprintf("%8.1f %-4s (%.1f to %.1f)", median(figures)/u.size, u.name, slices.Min(figures)/u.size, slices.Max(figures)/u.size)
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// meanTime is the side that does work many times and gives the mean, in which,
// unlike in a median, pauses for garbage collection count.
func meanTime(times int, work func() error) side {
	return func() (float64, error) {
		began := time.Now()
		for range times {
			if err := work(); err != nil {
				return 0, err
			}
		}
		return time.Since(began).Seconds() / float64(times), nil
	}
}
