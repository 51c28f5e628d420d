// Package stats sums up the journal by task, day and policy, in one pass over its rows.
package stats

import (
	"maps"
	"math/bits"
	"slices"
)

// Figures are those of one task, or of a group of them. docs/stats.md defines each.
type Figures struct {
	Task   string `json:"task,omitempty"`
	Day    string `json:"day,omitempty"`
	Policy string `json:"policy,omitempty"`
	Total  bool   `json:"total,omitempty"`
	// Tasks includes the Pruned ones, which are in no other figure.
	Tasks  int64 `json:"tasks"`
	Pruned int64 `json:"pruned,omitempty"`
	// Counts is nil if every task is pruned.
	*Counts
}

// Counts are what is known of tasks that still have their rows.
type Counts struct {
	Calls            int64   `json:"calls"`
	Actions          int64   `json:"actions"`
	Refused          int64   `json:"refused"`
	RefusalRate      float64 `json:"refusal_rate"`
	PageNoise        int64   `json:"page_noise"`
	LimitsHit        int64   `json:"limits_hit"`
	ToolErrors       int64   `json:"tool_errors"`
	Questions        int64   `json:"questions"`
	QuestionsPerTask float64 `json:"questions_per_task"`
	Signs            int64   `json:"signs"`
	// TaskTime is nil if no task has ended, and CallTime if no call has.
	TaskTime *Spread `json:"task_ms,omitempty"`
	CallTime *Spread `json:"call_ms,omitempty"`
}

// Spread describes durations, in milliseconds.
type Spread struct {
	Median int64 `json:"median"`
	P95    int64 `json:"p95"`
}

// histogram counts durations by their leading bits, so that its size does not grow with their number.
type histogram map[int64]int64

// keptBits makes a duration exact up to 255 ms, and less than 1% short above that.
const keptBits = 8

func (h histogram) add(ms int64) {
	ms = max(ms, 0)
	dropped := max(0, bits.Len64(uint64(ms))-keptBits)
	h[ms>>dropped<<dropped]++
}

func (h histogram) merge(other histogram) {
	for ms, count := range other {
		h[ms] += count
	}
}

func (h histogram) spread() *Spread {
	if len(h) == 0 {
		return nil
	}
	var total, below int64
	for _, count := range h {
		total += count
	}
	var spread Spread
	for _, ms := range slices.Sorted(maps.Keys(h)) {
		if below*100 < total*50 {
			spread.Median = ms
		}
		if below*100 < total*95 {
			spread.P95 = ms
		}
		below += h[ms]
	}
	return &spread
}

// tally is figures in the making.
type tally struct {
	head         Figures
	counts       Counts
	tasks, calls histogram
}

func newTally(head Figures) *tally { return &tally{head: head, tasks: histogram{}, calls: histogram{}} }

func (t *tally) merge(other *tally) {
	t.head.Tasks += other.head.Tasks
	t.head.Pruned += other.head.Pruned
	c, o := &t.counts, other.counts
	c.Calls += o.Calls
	c.Actions += o.Actions
	c.Refused += o.Refused
	c.PageNoise += o.PageNoise
	c.LimitsHit += o.LimitsHit
	c.ToolErrors += o.ToolErrors
	c.Questions += o.Questions
	c.Signs += o.Signs
	t.tasks.merge(other.tasks)
	t.calls.merge(other.calls)
}

func (t *tally) figures() Figures {
	figures, c := t.head, t.counts
	if known := figures.Tasks - figures.Pruned; known > 0 {
		c.RefusalRate = float64(c.Refused) / float64(max(c.Actions, 1))
		c.QuestionsPerTask = float64(c.Questions) / float64(known)
		c.TaskTime, c.CallTime = t.tasks.spread(), t.calls.spread()
		figures.Counts = &c
	}
	return figures
}
