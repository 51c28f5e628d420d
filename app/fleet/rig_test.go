package fleet

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatehouse/app/budget"
	"gatehouse/app/store"
	"gatehouse/internal/pgtest"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
	"gatehouse/vault"
)

const (
	password = "correct-horse-battery"
	cent     = policies.Dollar / 100
	// ample is reached only by a hang, however slow the machine.
	ample = 90 * time.Second
)

var roomy = guard.Caps{Task: maxAmount, Workspace: maxAmount, Global: maxAmount}

// prepared starts a ledger with a cap of $1, and the members ann and bob.
func prepared(t *testing.T) *pgtest.Server {
	server := pgtest.Start(t)
	server.SQL(Schema + fmt.Sprintf(`SELECT gatehouse_admin.set_cap(1);
		CREATE ROLE ann LOGIN PASSWORD '%s' IN ROLE gatehouse_member; CREATE ROLE bob LOGIN PASSWORD '%[1]s' IN ROLE gatehouse_member;`, password))
	return server
}

type machine struct {
	*Ledger
	t   *testing.T
	set *policies.Settings
}

func newMachine(t *testing.T, url string) machine {
	dir, settings := t.TempDir(), &policies.Settings{Ledger: url}
	db, err := store.Open(filepath.Join(dir, "db"))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	accounts := vault.NewAccounts(vault.Open(vault.Config{HomeID: "test", Dir: dir, KeyFile: filepath.Join(t.TempDir(), "key")}))
	m := machine{NewLedger(budget.NewLedger(db, time.Now), func() *policies.Settings { return settings }, accounts), t, settings}
	m.patience = ample
	t.Cleanup(m.Close)
	m.connect(password)
	return m
}

func (m machine) connect(secret string) {
	address, err := m.set.LedgerAddress()
	must(m.t, err)
	must(m.t, m.accounts.Connect(m.t.Context(), address.PasswordService(), map[string]string{"password": secret}))
}

func (m machine) try(least, worst policies.Money) (guard.Reservation, error) {
	reservation, _, err := m.Reserve(guard.Payer{}, roomy, guard.Spend{What: "a call", Least: least, Worst: worst})
	return reservation, err
}

func (m machine) granted(least, worst, want policies.Money) int64 {
	m.t.Helper()
	reservation, err := m.try(least, worst)
	if err != nil || reservation.Amount != want {
		m.t.Fatalf("reserved %s (%v), want %s", reservation.Amount, err, want)
	}
	return reservation.ID
}

func (m machine) refused(amount policies.Money, words string) {
	m.t.Helper()
	if reservation, err := m.try(amount, amount); reservation.ID != 0 || !fault.Is(err, fault.Limit) || !strings.Contains(err.Error(), words) {
		m.t.Fatalf("got %+v, %v; want a refusal with %q", reservation, err, words)
	}
}

func (m machine) wantOwn(spent policies.Money) {
	m.t.Helper()
	if meters, err := m.Read(guard.Payer{}, roomy); err != nil || meters.Task.Spent != spent {
		m.t.Errorf("the machine counts %s (%v), want %s", meters.Task.Spent, err, spent)
	}
}

func cents(server *pgtest.Server) string {
	return server.SQL(`SELECT sum(spent)::bigint / 10000 FROM gatehouse.today()`)
}

func wantCents(t *testing.T, server *pgtest.Server, want int) {
	t.Helper()
	if got := cents(server); got != fmt.Sprint(want) {
		t.Fatalf("the fleet has spent %s cents, want %d", got, want)
	}
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for end := time.Now().Add(ample); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
