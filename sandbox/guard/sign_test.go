package guard

import (
	"strconv"
	"testing"
	"time"
)

func TestABurstIsFastOrLong(t *testing.T) {
	for pause, want := range map[time.Duration]int{time.Second: burstRefusals, time.Hour: slowRefusals} {
		var l Lookout
		count := 1
		for at := time.Now(); count < 100 && l.countRefusal(at) == 0; at = at.Add(pause) {
			count++
		}
		if count != want {
			t.Errorf("%s apart, %d refusals made a burst, want %d", pause, count, want)
		}
	}
}

func TestAFloodOfSignsKeepsTheFirstAndTheLast(t *testing.T) {
	var l Lookout
	for n := range 100 {
		l.hold(Sign{Kind: SignRefused, To: strconv.Itoa(n)})
	}
	l.Rest()
	if got := l.Pending(nil); len(got) != maxPending || got[0].To != "0" || got[maxPending-1].To != "99" {
		t.Errorf("got %+v", got)
	}
}
