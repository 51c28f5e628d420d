package budget

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"gatehouse/app/store"
)

func TestAnAllowanceThatIsUsedDuringThePruningKeepsItsRows(t *testing.T) {
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := store.Open(filepath.Join(t.TempDir(), "db"))
	check(nil, err)
	defer db.Close()
	check(db.Exec(`INSERT INTO ledger VALUES (1, 1, '', 'back', '', 1), (2, 1, '', 'gone', '', 1), (3, 1, '', 'newest', '', 1)`))
	spending, err := db.Begin()
	check(nil, err)
	check(spending.Exec(`INSERT INTO ledger VALUES (4, ?, '', 'back', '', 1)`, time.Now().UnixMicro()))

	l, done := NewLedger(db, time.Now), make(chan error, 1)
	go func() { done <- l.Prune(t.Context(), time.Now(), time.Now()) }()
	for len(done) == 0 && l.mu.TryLock() { // until it has chosen its rows, and waits to write
		l.mu.Unlock()
		time.Sleep(time.Millisecond)
	}
	check(nil, errors.Join(spending.Commit(), <-done))
	var left string
	check(nil, db.QueryRow(`SELECT group_concat(id) FROM (SELECT id FROM ledger ORDER BY id)`).Scan(&left))
	if left != "1,4" {
		t.Errorf("left the rows %s", left)
	}
}
