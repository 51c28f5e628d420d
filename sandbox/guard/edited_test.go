package guard_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"gatehouse/policies"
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

func TestAYesToAToolDoesNotOutliveADeny(t *testing.T) {
	for _, rule := range []string{"browser.evaluate", "browser.uploads", "files.export"} {
		table, key, _ := strings.Cut(rule, ".")
		for edit, want := range map[string]fault.Code{"deny": fault.Denied, "ask": ""} {
			r, withdrawn := newRig(t, "", guard.Allow), false
			r.person = func(ctx context.Context, _ guard.Question) (guard.Answer, error) {
				r.load(t, fmt.Sprintf("%s[%s]\n%s = %q", basePolicy, table, key, edit))
				r.Reconsider()
				withdrawn = ctx.Err() != nil
				return guard.Answer{Choice: guard.Allow}, nil // as a click may, at that very moment
			}
			got := r.try(guard.Action{Use: &guard.Use{Tool: "tool", Decision: policies.Decision{Verdict: policies.Ask, Rule: rule}}})
			if got != want || withdrawn != (want == fault.Denied) {
				t.Errorf("%s = %s gave %q; withdrawn: %v", rule, edit, got, withdrawn)
			}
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
