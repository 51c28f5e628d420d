// Package budget knows what models cost, and keeps the ledger that holds all
// spending to the task, workspace and global caps.
package budget

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"sync"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// window is how long spending and extras count toward a workspace's cap.
const window = 24 * time.Hour

// Ledger is the guard.Ledger that is kept in Gatehouse's database.
type Ledger struct {
	db    *sql.DB
	clock func() time.Time

	// mu spares this process's writers SQLite's polling for its lock.
	mu sync.Mutex
	// unsettled are the real figures that could not be stored yet, by reservation.
	unsettled map[int64]policies.Money
}

// NewLedger returns the ledger in db, which tells the time by clock.
func NewLedger(db *sql.DB, clock func() time.Time) *Ledger {
	return &Ledger{db: db, clock: clock, unsettled: map[int64]policies.Money{}}
}

// Reserve implements guard.Ledger.
func (l *Ledger) Reserve(payer guard.Payer, caps guard.Caps, charge guard.Spend) (reservation guard.Reservation, meters guard.Meters, err error) {
	err = l.write(func(tx *sql.Tx, now time.Time) error {
		if meters, err = read(tx, now, payer, caps); err != nil {
			return err
		}
		amount, fits := meters.Grant(charge)
		if !fits {
			return nil
		}
		reservation.Amount = amount
		return tx.QueryRow(`INSERT INTO ledger (time, task, allowance, workspace, amount) VALUES (?, ?, ?, ?, ?) RETURNING id`,
			now.UnixMicro(), payer.Task, payer.Allowance, payer.Workspace, amount).Scan(&reservation.ID)
	})
	if err != nil {
		return guard.Reservation{}, guard.Meters{}, err
	}
	return reservation, meters, nil
}

// Settle implements guard.Ledger.
func (l *Ledger) Settle(id int64, cost policies.Money) {
	l.mu.Lock()
	l.unsettled[id] = min(cost, ceiling)
	l.mu.Unlock()
	_ = l.write(func(*sql.Tx, time.Time) error { return nil }) // each later write tries again
}

// Extend implements guard.Ledger.
func (l *Ledger) Extend(payer guard.Payer, kinds []guard.CapKind, extra policies.Money) error {
	return l.write(func(tx *sql.Tx, now time.Time) error {
		for _, kind := range kinds {
			owner := payer.Workspace
			if kind == guard.TaskCap {
				owner = payer.Allowance
			}
			if _, err := tx.Exec(`INSERT INTO cap_extras (time, cap, owner, amount) VALUES (?, ?, ?, ?)`, now.UnixMicro(), kind, owner, extra); err != nil {
				return err
			}
		}
		return nil
	})
}

// Refill implements guard.Ledger. The old rows move to a name that nobody has.
func (l *Ledger) Refill(allowance string) error {
	past := rand.Text()
	return l.write(func(tx *sql.Tx, _ time.Time) error {
		if _, err := tx.Exec(`UPDATE ledger SET allowance = ? WHERE allowance = ?`, past, allowance); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE cap_extras SET owner = ? WHERE cap = 'task' AND owner = ?`, past, allowance)
		return err
	})
}

// Read implements guard.Ledger.
func (l *Ledger) Read(payer guard.Payer, caps guard.Caps) (meters guard.Meters, err error) {
	now, err := l.now(l.db)
	if err == nil {
		meters, err = read(l.db, now, payer, caps)
	}
	if err != nil {
		return guard.Meters{}, fmt.Errorf("read the cost ledger: %w", err)
	}
	return meters, nil
}

// TaskCost is what one task has spent itself.
type TaskCost struct {
	guard.Payer
	Cost policies.Money
}

// Recent lists the tasks that have spent in the last 24 hours, oldest first.
func (l *Ledger) Recent() ([]TaskCost, error) {
	now, err := l.now(l.db)
	if err != nil {
		return nil, fmt.Errorf("read the cost ledger: %w", err)
	}
	rows, err := l.db.Query(`SELECT task, allowance, workspace, sum(amount) FROM ledger
		WHERE allowance IN (SELECT allowance FROM ledger WHERE time > ?1)
		GROUP BY task, allowance, workspace HAVING max(time) > ?1 ORDER BY min(id)`, now.Add(-window).UnixMicro())
	if err != nil {
		return nil, fmt.Errorf("read the cost ledger: %w", err)
	}
	defer rows.Close()
	var tasks []TaskCost
	for rows.Next() {
		var t TaskCost
		if err := rows.Scan(&t.Task, &t.Allowance, &t.Workspace, &t.Cost); err != nil {
			return nil, fmt.Errorf("read the cost ledger: %w", err)
		}
		tasks = append(tasks, t)
	}
	return tasks, rows.Err()
}

// write does work in a transaction that holds the database's write lock from its start.
func (l *Ledger) write(work func(tx *sql.Tx, now time.Time) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	tx, err := l.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	for id, cost := range l.unsettled {
		if _, err := tx.Exec(`UPDATE ledger SET amount = ? WHERE id = ?`, cost, id); err != nil {
			return err
		}
	}
	now, err := l.followClock(tx)
	if err == nil {
		err = work(tx, now)
	}
	if err == nil {
		err = tx.Commit()
	}
	if err == nil {
		clear(l.unsettled)
	}
	return err
}

type querier interface {
	QueryRow(query string, args ...any) *sql.Row
}

func read(db querier, now time.Time, payer guard.Payer, caps guard.Caps) (m guard.Meters, err error) {
	err = db.QueryRow(`SELECT
		(SELECT coalesce(sum(amount), 0) FROM ledger WHERE allowance = ?1),
		(SELECT coalesce(sum(amount), 0) FROM ledger WHERE workspace = ?2 AND time > ?3),
		(SELECT coalesce(sum(amount), 0) FROM ledger WHERE time >= ?4),
		(SELECT coalesce(sum(amount), 0) FROM cap_extras WHERE cap = 'task' AND owner = ?1),
		(SELECT coalesce(sum(amount), 0) FROM cap_extras WHERE cap = 'workspace' AND owner = ?2 AND time > ?3)`,
		payer.Allowance, payer.Workspace, now.Add(-window).UnixMicro(), now.Truncate(24*time.Hour).UnixMicro(),
	).Scan(&m.Task.Spent, &m.Workspace.Spent, &m.Global.Spent, &m.Task.Extra, &m.Workspace.Extra)
	return caps.Fill(m), err
}
