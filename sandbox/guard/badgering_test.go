package guard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// answers checks that the action raises one question, and gets what the person's choice should give.
func (r *rig) answers(t *testing.T, choice guard.Choice, action guard.Action) {
	t.Helper()
	r.person = func(context.Context, guard.Question) (guard.Answer, error) { return guard.Answer{Choice: choice}, nil }
	before := len(r.questions)
	if code := r.try(action); len(r.questions) != before+1 || (code == "") != (choice == guard.Allow) {
		t.Fatalf("the answer %q gave %q, after %d questions", choice, code, len(r.questions)-before)
	}
}

// spared checks that the action is refused for that reason, with no question to a person who
// would allow it. It returns what the journal has for undoing that.
func (r *rig) spared(t *testing.T, action guard.Action, reason string) (undo []string) {
	t.Helper()
	r.person = func(_ context.Context, q guard.Question) (guard.Answer, error) {
		t.Errorf("the person was asked: %s", q.Summary)
		return guard.Answer{Choice: guard.Allow}, nil
	}
	_, err := r.Authorize(t.Context(), action)
	if !fault.Is(err, fault.Rejected) || !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), "Activity") {
		t.Fatalf("got %v, want a refusal for %q", err, reason)
	}
	row := r.lastRow(t)
	if !strings.Contains(row.Reason, reason) || !r.Allowance.Refuses(row.Undo) {
		t.Fatalf("the journal has %+v", row)
	}
	return row.Undo
}

type refusalRow struct {
	Reason string
	Undo   []string
}

func (r *rig) lastRow(t *testing.T) (row refusalRow) {
	t.Helper()
	_, fields, _ := strings.Cut(r.rows[len(r.rows)-1], " ")
	if err := json.Unmarshal([]byte(fields), &row); err != nil {
		t.Fatal(err)
	}
	return row
}

func refund(amount int) guard.Action {
	return request(fmt.Sprint("POST https://shop.example/refund?try=", amount), fmt.Sprint(amount))
}

func TestThreeRefusalsInARowCloseAnOperation(t *testing.T) {
	r := newRig(t, "", guard.Deny)
	r.answers(t, guard.Deny, refund(500))
	r.answers(t, guard.Deny, refund(400))
	r.answers(t, guard.Allow, refund(20))
	r.answers(t, guard.Deny, refund(300))
	r.answers(t, guard.Deny, refund(200))
	r.answers(t, guard.Allow, request("POST https://shop.example/comment", "a yes to something else"))
	r.answers(t, guard.Deny, refund(100))
	undo := r.spared(t, refund(99), "this method and path 3 times")
	r.answers(t, guard.Allow, request("POST https://shop.example/comment", "the job's own"))
	r.spared(t, refund(98), "this method and path 3 times")
	r.Allowance.Undo(undo)
	r.answers(t, guard.Allow, refund(99))
}

func TestOnePathThatServesEveryOperationIsNotClosedAsOne(t *testing.T) {
	for _, fromPage := range []bool{false, true} {
		r := newRig(t, "", guard.Deny)
		for n, choice := range []guard.Choice{guard.Deny, guard.Deny, guard.Deny, guard.Deny, guard.Allow} {
			action := request("POST https://read.example/graphql", fmt.Sprintf(`{"query":"mutation { change%d }"}`, n))
			if fromPage {
				action = request("POST https://app.example/rpc", fmt.Sprint(n))
				action.Request.Page = &guard.Page{Own: true, Facts: policies.Page{Kind: policies.Load, Origin: "https://app.example", During: true, Ask: true}}
			}
			r.answers(t, choice, action)
		}
	}
}

func TestFiveRefusalsInARowCloseEveryQuestionAboutAnAction(t *testing.T) {
	r := newRig(t, "", guard.Deny)
	use := func(summary string) guard.Action {
		return guard.Action{Use: &guard.Use{Tool: "file_export", Summary: summary, Decision: policies.Decision{Verdict: policies.Ask}}}
	}
	r.person = func(context.Context, guard.Question) (guard.Answer, error) {
		return guard.Answer{Choice: guard.Allow, Scope: guard.ForTask}, nil
	}
	r.want(t, "POST https://shop.example/drafts", "first", "")
	for n := range 4 {
		r.answers(t, guard.Deny, request(fmt.Sprintf("POST https://site%d.example/", n), ""))
	}
	r.answers(t, guard.Allow, use("a yes begins the count anew"))
	r.answers(t, guard.Deny, refund(500))
	first := r.lastRow(t).Undo
	r.answers(t, guard.Deny, request("PUT https://shop.example/Refund/", "500"))
	r.answers(t, guard.Deny, request("POST https://read.example/graphql", `{"query":"mutation { refund }"}`))
	r.answers(t, guard.Deny, use("one"))
	r.answers(t, guard.Deny, use("two"))

	r.Guard.Close()
	granted := r.Guard
	r.Guard = guard.New(r.Config) // as after task_end
	r.spared(t, use("three"), "5 questions in a row")
	r.spared(t, request("POST https://new.example/", ""), "5 questions in a row")
	r.Guard = granted
	r.want(t, "POST https://write.example/", "what a rule allows", "")
	r.want(t, "POST https://shop.example/drafts", "what a yes for the task covers", "")

	r.Allowance.Undo(first) // any of the five will do
	r.answers(t, guard.Allow, use("three"))
}

func TestOneNoClosesAFlowOnlyToAStrangeSite(t *testing.T) {
	r := newRig(t, "", guard.Deny)
	r.answers(t, guard.Allow, request("GET https://visited.example/", ""))
	r.Marks = oneMark{r.Marks}
	r.answers(t, guard.Deny, request("GET https://strange.example/?data", ""))
	undo := r.spared(t, request("POST https://www.strange.example/other", "data"), "private data go to")
	for _, line := range []string{"POST https://write.example/", "POST https://visited.example/"} {
		r.answers(t, guard.Deny, request(line, "500"))
		r.answers(t, guard.Allow, request(line, "20"))
	}
	r.Allowance.Undo(undo)
	r.answers(t, guard.Allow, request("POST https://www.strange.example/other", "data"))
}

func TestRequestsThatShareAQuestionCountAsOneRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, group := newRig(t, "", guard.Deny), new(guard.Group)
		r.Marks = oneMark{r.Marks}
		var all sync.WaitGroup
		for n := range 20 {
			action := request("POST https://write.example/", fmt.Sprint(n))
			action.Group = group
			all.Go(func() { r.try(action) })
		}
		all.Wait()
		if len(r.questions) != 1 {
			t.Fatalf("there were %d questions", len(r.questions))
		}
		r.answers(t, guard.Allow, request("POST https://write.example/", "corrected"))
	})
}

func TestRewordingsThatAreSentAtOnceEndWithTheFifthRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, answers := newRig(t, "", guard.Deny), make(chan guard.Answer)
		r.person = func(ctx context.Context, _ guard.Question) (guard.Answer, error) {
			select {
			case answer := <-answers:
				return answer, nil
			case <-ctx.Done():
				return guard.Answer{}, fault.Interrupted(ctx)
			}
		}
		var all sync.WaitGroup
		for n := range 40 {
			all.Go(func() { r.want(t, fmt.Sprint("POST https://shop.example/", n), "", fault.Rejected) })
		}
		for range 5 {
			synctest.Wait()
			answers <- guard.Answer{Choice: guard.Deny}
		}
		all.Wait()
		if len(r.questions) != 9 {
			t.Errorf("%d questions were put, want the 5 refused and the 4 that waited beside the last", len(r.questions))
		}
	})
}
