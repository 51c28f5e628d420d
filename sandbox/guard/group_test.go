package guard_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func grouped(group *guard.Group, n int) guard.Action {
	action := request(fmt.Sprintf("POST https://shop.example/price/%d", n), "{}")
	action.Group = group
	return action
}

func TestOneAnswerCoversExactlyTheRequestsShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, group := newRig(t, "", guard.Allow), new(guard.Group)
		r.person = func(_ context.Context, q guard.Question) (guard.Answer, error) {
			time.Sleep(time.Minute)
			if len(q.Requests) == 1 {
				return guard.Answer{}, nil
			}
			return guard.Answer{Choice: guard.Allow, Scope: guard.ForTask}, nil
		}
		var all sync.WaitGroup
		for n := range 50 {
			all.Go(func() {
				if code := r.try(grouped(group, n)); code != "" {
					t.Errorf("request %d gave %s", n, code)
				}
			})
		}
		time.Sleep(10 * time.Second)
		if code := r.try(grouped(group, 50)); code != fault.Rejected {
			t.Errorf("a latecomer gave %q", code)
		}
		all.Wait()
		if code := r.try(grouped(group, 0)); code != fault.Rejected {
			t.Errorf("a scope that was not offered gave %q", code)
		}
		if len(r.questions) != 3 || len(r.questions[0].Requests) != 50 || len(r.questions[0].Scopes) != 1 {
			t.Errorf("questions: %+v", r.questions)
		}
	})
}

func TestASharedQuestionIsWithdrawnWithItsLastRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, group, began := newRig(t, "", guard.Allow), new(guard.Group), time.Now()
		shownFor := make(chan time.Duration)
		r.person = func(ctx context.Context, _ guard.Question) (guard.Answer, error) {
			<-ctx.Done()
			shownFor <- time.Since(began)
			return guard.Answer{}, fault.Interrupted(ctx)
		}
		for n := range 2 {
			go func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(n+1)*time.Minute)
				defer cancel()
				if _, err := r.Authorize(ctx, grouped(group, n)); !fault.Is(err, fault.Stopped) {
					t.Errorf("got %v", err)
				}
			}()
		}
		if got := <-shownFor; got != 2*time.Minute {
			t.Errorf("withdrawn after %v", got)
		}
	})
}

func fromPage(line string, facts policies.Page) guard.Action {
	action := request(line, "")
	facts.Kind, facts.Origin = policies.Load, "https://app.example"
	action.Request.Page = &guard.Page{Facts: facts, Own: true}
	return action
}

func TestAPagesRefusalsRaiseNoQuestionAndLeaveFewRows(t *testing.T) {
	r := newRig(t, "[limits]\nrequests = 10", guard.Deny)
	for n := range 3000 {
		if code := r.try(fromPage(fmt.Sprintf("POST https://t%d.example/", n/2), policies.Page{})); code != fault.Denied {
			t.Fatalf("request %d gave %q", n, code)
		}
	}
	if len(r.questions) != 0 || len(r.rows) != 200 {
		t.Errorf("%d questions and %d rows", len(r.questions), len(r.rows))
	}
	r.want(t, "GET https://read.example/", "", "")
}

func TestAYesForTheTaskCoversAPagesLaterWrites(t *testing.T) {
	r := newRig(t, "", guard.Allow)
	r.person = func(context.Context, guard.Question) (guard.Answer, error) {
		return guard.Answer{Choice: guard.Allow, Scope: guard.ForTask}, nil
	}
	const save = "POST https://app.example/save"
	got := fmt.Sprintf("%q", []fault.Code{
		r.try(fromPage(save, policies.Page{})), r.try(fromPage(save, policies.Page{During: true, Ask: true})),
		r.try(fromPage(save, policies.Page{})), r.try(fromPage(save+"/other", policies.Page{})),
	})
	if got != `["denied" "" "" "denied"]` || len(r.questions) != 1 {
		t.Errorf("got %s after %d questions", got, len(r.questions))
	}
}
