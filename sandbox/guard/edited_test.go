package guard_test

import (
	"context"
	"strings"
	"testing"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func TestAnEditJustBeforeAQuestionIsNotMissed(t *testing.T) {
	for host, want := range map[string]fault.Code{"other.example": fault.Denied, "third.example": ""} {
		r := newRig(t, "", guard.Allow)
		action, edited := request("POST https://other.example/", ""), false
		action.Ready = func(context.Context) error {
			if !edited {
				r.load(t, strings.Replace(basePolicy, "read.example/admin/**", host, 1))
				r.Reconsider()
			}
			edited = true
			return nil
		}
		if got := r.try(action); got != want || (len(r.questions) == 0) != (want == fault.Denied) {
			t.Errorf("a deny of %s gave %q after %d questions", host, got, len(r.questions))
		}
	}
}

func TestAnOpenConnectionIsDecidedOnceForEachEdit(t *testing.T) {
	r := newRig(t, "", guard.Allow)
	permit, err := r.Authorize(t.Context(), request("GET https://read.example/feed", ""))
	if err != nil {
		t.Fatal(err)
	}
	defer permit.Finish(guard.Outcome{Status: 200})
	r.load(t, basePolicy+"[limits]\ntabs = 2")
	if allocations := testing.AllocsPerRun(100, func() { err = permit.Revoked() }); err != nil || allocations > 0 {
		t.Errorf("after an edit about something else: %v, with %v allocations", err, allocations)
	}
	r.load(t, strings.Replace(basePolicy, "/admin/**", "/feed", 1))
	if err := permit.Revoked(); !fault.Is(err, fault.Denied) {
		t.Errorf("after a deny: %v", err)
	}
}
