package budget

import (
	"database/sql"
	"time"
)

// now is never before the last entry. What was spent while the clock was set
// back would otherwise look old once it was put right.
func (l *Ledger) now(db querier) (time.Time, error) {
	var last int64
	err := db.QueryRow(`SELECT coalesce(max(time), 0) FROM ledger`).Scan(&last)
	return time.UnixMicro(max(last, l.clock().UnixMicro())), err
}

// followClock is now for a writer. It believes a clock that has run for a whole window behind the last
// entry, and dates the entries back to it. Else one call made under a date far ahead would keep
// the caps from refilling until that date.
func (l *Ledger) followClock(tx *sql.Tx) (time.Time, error) {
	var last, since int64
	if err := tx.QueryRow(`SELECT (SELECT coalesce(max(time), 0) FROM ledger), behind_since FROM ledger_clock`).Scan(&last, &since); err != nil {
		return time.Time{}, err
	}
	wall, next := l.clock().UnixMicro(), since
	switch {
	case wall >= last:
		next = 0
	case since == 0 || wall < since:
		next = wall
	case wall-since >= window.Microseconds():
		for _, table := range []string{"ledger", "cap_extras"} {
			if _, err := tx.Exec(`UPDATE `+table+` SET time = time - ? WHERE time > ?`, last-wall, wall); err != nil {
				return time.Time{}, err
			}
		}
		last, next = wall, 0
	}
	var err error
	if next != since {
		_, err = tx.Exec(`UPDATE ledger_clock SET behind_since = ?`, next)
	}
	return time.UnixMicro(max(last, wall)), err
}
