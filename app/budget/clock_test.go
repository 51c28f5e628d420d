package budget_test

import (
	"testing"
	"time"
)

func TestADateFarAheadDoesNotFreezeTheCaps(t *testing.T) {
	r := newRig(t)
	const caps = "task = 9\nworkspace = 2"
	start := r.now
	r.now = start.AddDate(1, 0, 0)
	r.reserve(r.task("t1", caps), 200*cent, 0, 200*cent)
	for _, hours := range []int{0, 23, 24, 47} {
		r.now = start.Add(time.Duration(hours) * time.Hour)
		r.refuse(r.task("t2", caps), cent, "cost.workspace")
	}
	r.now = start.Add(48 * time.Hour)
	r.reserve(r.task("t3", caps), 200*cent, 0, 200*cent)
}
