package screen

import (
	"testing"
	"time"
)

func TestAFloodOfChangesIsDrawnOnceASecondUntilItEnds(t *testing.T) {
	var p pace
	start := time.Now()
	now, drawings := start, 0
	for ; now.Sub(start) < time.Minute; now = now.Add(p.rest + 50*time.Millisecond) {
		p.drew(now)
		drawings++
	}
	if drawings < 50 || drawings > 65 {
		t.Errorf("a minute's flood was drawn %d times, want about 60", drawings)
	}
	if p.drew(now.Add(5 * time.Second)); p.rest != shortestRest {
		t.Errorf("after a quiet spell the rest is %v, want %v", p.rest, shortestRest)
	}
}
