package activity_test

import (
	"fmt"
	"testing"

	"gatehouse/app/ui/screen/activity"
)

func TestARunOfRefusalsIsUndone(t *testing.T) {
	r := newRig(t)
	post := func(n, questions int) {
		t.Helper()
		if result, asked := r.call("fetch", args{"url": fmt.Sprint(r.url, "/orders/", n), "method": "POST"}); asked != questions || r.writes.Load() != 0 {
			t.Fatalf("write %d put %d questions, and %d arrived: %s", n, asked, r.writes.Load(), result.Text())
		}
	}
	for n, questions := range []int{1, 1, 1, 1, 1, 0} {
		post(n, questions)
	}
	r.Open(activity.New, "t1")
	r.Tap("Refusals")
	r.Tap("POST " + r.url + "/orders/5")
	r.See("5 questions in a row")
	r.Tap("Let it ask again")
	r.See("Your refusal is undone")
	post(5, 1)
}
