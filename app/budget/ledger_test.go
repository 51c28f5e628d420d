package budget_test

import (
	"context"
	"database/sql"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/app/budget"
	"gatehouse/app/store"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const cent = policies.Dollar / 100

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a ledger with a clock of its own, and a person who gives one answer.
type rig struct {
	t      *testing.T
	db     *sql.DB
	ledger *budget.Ledger
	now    time.Time
	global policies.Money
	answer guard.Answer
	asked  atomic.Int32
}

func newRig(t *testing.T) *rig {
	db, err := store.Open(filepath.Join(t.TempDir(), "gatehouse.db"))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	r := &rig{t: t, db: db, now: time.Date(2026, 12, 1, 23, 0, 0, 0, time.UTC), global: 25 * policies.Dollar}
	r.ledger = budget.NewLedger(db, func() time.Time { return r.now })
	return r
}

func (r *rig) Ask(context.Context, guard.Question) (guard.Answer, error) {
	r.asked.Add(1)
	return r.answer, nil
}
func (*rig) Append(string, any)       {}
func (*rig) Commit(string, any) error { return nil }

// task returns the guard of a new connection, under those lines of [cost].
func (r *rig) task(name, caps string) *guard.Guard {
	policy, err := policies.ParsePolicy("test.toml", []byte("version = 1\n[cost]\n"+caps))
	must(r.t, err)
	rules := policies.NewRules(policy, nil)
	return guard.New(guard.Config{
		Rules: func() *policies.Rules { return rules }, Recorder: r, Approver: r,
		Budget: guard.Budget{
			Ledger: r.ledger, Payer: guard.Payer{Task: name, Allowance: name, Workspace: "default"},
			GlobalCap: func() policies.Money { return r.global },
		},
	})
}

func spend(g *guard.Guard, worst, least policies.Money) (*guard.Permit, error) {
	return g.Authorize(context.Background(), guard.Action{Spend: &guard.Spend{Tool: "model", What: "a call", Worst: worst, Least: least}})
}

func (r *rig) reserve(g *guard.Guard, worst, least, want policies.Money) *guard.Permit {
	r.t.Helper()
	permit, err := spend(g, worst, least)
	must(r.t, err)
	if permit.Reserved() != want {
		r.t.Fatalf("%s was reserved, want %s", permit.Reserved(), want)
	}
	return permit
}

func (r *rig) refuse(g *guard.Guard, worst policies.Money, reason string) {
	r.t.Helper()
	if _, err := spend(g, worst, 0); !fault.Is(err, fault.Limit) || !strings.Contains(err.Error(), reason) {
		r.t.Fatalf("got %v, want a limit that names %q", err, reason)
	}
}

func (r *rig) wantSpent(g *guard.Guard, want policies.Money) {
	r.t.Helper()
	if got := g.Spent(); got != want {
		r.t.Fatalf("%s is spent, want %s", got, want)
	}
}

func TestAReservationShrinksToFitAndSettlesToTheRealFigure(t *testing.T) {
	r := newRig(t)
	g := r.task("t1", "")
	r.reserve(g, 60*cent, cent, 60*cent).Finish(guard.Outcome{Cost: new(10 * cent)})
	r.reserve(g, 60*cent, cent, 60*cent).Finish(guard.Outcome{})
	r.wantSpent(g, 70*cent)
	r.reserve(g, 60*cent, cent, 30*cent).Finish(guard.Outcome{Cost: new(45 * cent)})
	r.wantSpent(g, 115*cent)
	r.refuse(g, 1, "cost.task")
	r.refuse(g, 1, "did not raise it")
	if r.asked.Load() != 1 {
		t.Errorf("the person was asked %d times", r.asked.Load())
	}
	r.reserve(g, 0, 0, 0).Finish(guard.Outcome{Cost: new(cent)})
	r.wantSpent(g, 116*cent)
	if _, err := spend(g, -cent, 0); !fault.Is(err, fault.Denied) {
		t.Errorf("a negative cost gave %v", err)
	}
}

func TestACallThatIsStoppedCostsNothing(t *testing.T) {
	g := newRig(t).task("t1", "")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := g.Authorize(ctx, guard.Action{Spend: &guard.Spend{Worst: cent}}); err == nil || g.Spent() != 0 {
		t.Errorf("got %v, and %s is spent", err, g.Spent())
	}
}

func TestTheWindowsMoveOnlyForward(t *testing.T) {
	r := newRig(t)
	r.global = 3 * policies.Dollar
	task := func(name string) *guard.Guard { return r.task(name, "task = 9\nworkspace = 2") }
	start := r.now
	r.reserve(task("t1"), 100*cent, 0, 100*cent)
	r.now = start.Add(-72 * time.Hour)
	r.reserve(task("t2"), 500*cent, cent, 100*cent)
	r.now = start
	r.refuse(task("t3"), cent, "cost.workspace")

	r.answer = guard.Answer{Choice: guard.Allow}
	r.reserve(task("t4"), 100*cent, 0, 100*cent)
	r.refuse(task("t5"), cent, "cost.global")
	r.answer, r.now = guard.Answer{}, start.Add(time.Hour) // a new UTC day
	r.reserve(task("t6"), 500*cent, cent, 100*cent)
	r.now = start.Add(24*time.Hour - time.Second)
	r.refuse(task("t7"), cent, "$4.00 of $4.00")
	r.now = start.Add(24 * time.Hour) // the extra has lapsed, and only t6 counts
	r.reserve(task("t8"), 500*cent, cent, 100*cent)
}

func TestALedgerThatCannotBeWrittenRefusesAndForgetsNothing(t *testing.T) {
	r := newRig(t)
	r.db.SetMaxOpenConns(1)
	g := r.task("t1", "")
	permit := r.reserve(g, 10*cent, 0, 10*cent)
	_, err := r.db.Exec(`PRAGMA query_only = 1`)
	must(t, err)
	permit.Finish(guard.Outcome{Cost: new(80 * cent)})
	r.refuse(g, cent, "free some disk space")
	r.reserve(g, 0, 0, 0)

	_, err = r.db.Exec(`PRAGMA query_only = 0`)
	must(t, err)
	r.reserve(g, 50*cent, cent, 20*cent)
}

func TestTwoLedgersOnOneDatabaseShareTheCaps(t *testing.T) {
	r := newRig(t)
	ledgers := []*budget.Ledger{r.ledger, budget.NewLedger(r.db, func() time.Time { return r.now })}
	var granted atomic.Int64
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() {
			reservation, _, err := ledgers[i%2].Reserve(guard.Payer{}, guard.Caps{Task: 100, Workspace: 100, Global: 100}, guard.Spend{Worst: 30, Least: 30})
			if granted.Add(int64(reservation.Amount)); err != nil {
				t.Error(err)
			}
		})
	}
	if all.Wait(); granted.Load() != 90 {
		t.Errorf("%d was granted under a cap of 100, want 90", granted.Load())
	}
}
