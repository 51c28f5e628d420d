package guard_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func (r *rig) join(t *testing.T, text string) {
	t.Helper()
	team, err := policies.ParseTeam("team.toml", []byte("version = 1\nserial = 1\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	r.rules.Store(r.rules.Load().Under(team))
}

// answering makes the person give this yes to everything, whether or not it is offered.
func (r *rig) answering(answer guard.Answer) {
	answer.Choice = guard.Allow
	r.person = func(context.Context, guard.Question) (guard.Answer, error) { return answer, nil }
}

func (r *rig) wantTeamsQuestions(t *testing.T, from, count int) {
	t.Helper()
	if len(r.questions) != from+count {
		t.Fatalf("%d questions, want %d", len(r.questions), from+count)
	}
	for _, q := range r.questions[from:] {
		if !q.Team || !slices.Equal(q.Scopes, []guard.Scope{guard.Once}) {
			t.Errorf("%+v", q)
		}
	}
}

func TestNoGrantAnswersATeamsRule(t *testing.T) {
	r := newRig(t, "", guard.Allow)
	r.answering(guard.Answer{Scope: guard.ForTask})
	r.want(t, "POST https://new.example/a", "1", "")
	r.want(t, "POST https://new.example/a", "2", "")
	r.join(t, "[network]\nask = ['POST https://new.example']\ndeny = ['* https://write.example']")
	r.want(t, "POST https://new.example/a", "3", "")
	r.want(t, "POST https://new.example/a", "4", "")
	r.want(t, "POST https://write.example/", "", fault.Denied)
	r.wantTeamsQuestions(t, 1, 2)
	if rows := strings.Join(r.rows, "\n"); strings.Count(rows, `"team":true`) != 3 {
		t.Errorf("three rows should name the team:\n%s", rows)
	}
}

type folderMark struct{ oneMark }

func (folderMark) List() []policies.Source { return []policies.Source{{Kind: policies.FromFiles}} }

func TestNoFlowGrantAnswersATeamsList(t *testing.T) {
	r := newRig(t, "", guard.Allow)
	r.Marks = folderMark{}
	r.answering(guard.Answer{Scope: guard.ForTask})
	r.want(t, "GET https://read.example/1", "", "")
	r.join(t, "files.share_with = ['https://read.example']")
	r.want(t, "GET https://read.example/2", "", "")
	r.join(t, "files.share_with = []")
	r.want(t, "GET https://read.example/3", "", "")
	r.want(t, "GET https://read.example/4", "", "")
	r.join(t, "files.share_with = []\nnetwork = {unlisted = 'deny', allow = ['GET https://read.example']}")
	r.want(t, "GET https://read.example/5", "", fault.Denied)
	r.wantTeamsQuestions(t, 1, 2)
}

func TestAYesTakesNoDataWhereTheTeamHasRefusedItMeanwhile(t *testing.T) {
	const list = "network = {unlisted = 'deny', allow = ['GET https://read.example']}\nfiles.share_with = "
	for shared, want := range map[string]fault.Code{"[]": fault.Denied, "['https://read.example']": ""} {
		r := newRig(t, "", guard.Allow)
		r.Marks = folderMark{}
		r.person = func(context.Context, guard.Question) (guard.Answer, error) {
			r.join(t, list+shared)
			return guard.Answer{Choice: guard.Allow}, nil
		}
		if r.want(t, "GET https://read.example/", "", want); len(r.questions) != 1 {
			t.Errorf("%d questions", len(r.questions))
		}
	}
}

func TestOnlyALimitThatIsTheTeamsIsNamedSo(t *testing.T) {
	r := newRig(t, "[limits]\ntabs = 2\nmemory = '256MiB'", guard.Allow)
	r.join(t, "[limits]\ntabs = 3\nmemory = '128MiB'")
	own, theirs := fault.AtLimit("limits.tabs", "too many tabs for limits.memory.example"), r.NameTeam(fault.AtLimit("limits.memory", "too much"))
	if r.NameTeam(own) != own || !strings.Contains(theirs.Message, "the team's (team.limits.memory)") || r.NameTeam(theirs) != theirs {
		t.Errorf("the member's gives %v, and the team's %v", r.NameTeam(own), r.NameTeam(theirs))
	}
}

func TestAYesRaisesALimitOnlyUpToTheTeams(t *testing.T) {
	r := newRig(t, "[limits]\nrequests = 2", guard.Allow)
	r.join(t, "limits.requests = 3")
	for range 3 {
		r.want(t, "GET https://read.example/", "", "")
	}
	r.want(t, "GET https://read.example/", "", fault.Limit)
	r.wantTeamsQuestions(t, 0, 1)
}

// taskLedger counts toward the task's cap alone.
type taskLedger struct {
	guard.Ledger
	spent, extra policies.Money
}

func (l *taskLedger) Read(_ guard.Payer, caps guard.Caps) (guard.Meters, error) {
	return caps.Fill(guard.Meters{Task: guard.Meter{Spent: l.spent, Extra: l.extra}}), nil
}

func (l *taskLedger) Reserve(payer guard.Payer, caps guard.Caps, charge guard.Spend) (guard.Reservation, guard.Meters, error) {
	meters, err := l.Read(payer, caps)
	amount, fits := meters.Grant(charge)
	if !fits {
		return guard.Reservation{}, meters, err
	}
	l.spent += amount
	return guard.Reservation{ID: 1, Amount: amount}, meters, err
}

func (l *taskLedger) Settle(int64, policies.Money) {}

func (l *taskLedger) Extend(_ guard.Payer, _ []guard.CapKind, extra policies.Money) error {
	l.extra += extra
	return nil
}

func TestAYesRaisesACapOnlyUpToTheTeams(t *testing.T) {
	for _, addedBefore := range []policies.Money{0, 50 * policies.Dollar} {
		r, ledger := newRig(t, "", guard.Allow), &taskLedger{extra: addedBefore}
		config := r.Config
		config.Budget = guard.Budget{Ledger: ledger, GlobalCap: func() policies.Money { return 100 * policies.Dollar }}
		r.Guard = guard.New(config)
		r.answering(guard.Answer{Amount: new(99 * policies.Dollar)})
		r.join(t, "cost.task = 3")
		for i, want := range []fault.Code{"", "", "", fault.Limit} {
			if got := r.try(guard.Action{Spend: &guard.Spend{Tool: "model", Worst: policies.Dollar}}); got != want {
				t.Errorf("with %s added, call %d gave %q", addedBefore, i, got)
			}
		}
	}
}

func TestAClosedTeamPermitsNoTool(t *testing.T) {
	r := newRig(t, "", guard.Allow)
	use := guard.Action{Use: &guard.Use{Tool: "save_skill", Decision: policies.Decision{Verdict: policies.Allow}}}
	before := r.try(use)
	r.rules.Store(r.rules.Load().Under(policies.ClosedTeam("its file is missing")))
	if _, err := r.Authorize(t.Context(), use); before != "" || !fault.Is(err, fault.Denied) || !strings.Contains(err.Error(), "its file is missing") {
		t.Errorf("before: %q; closed: %v", before, err)
	}
}
