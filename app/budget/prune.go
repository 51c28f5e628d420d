package budget

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// charted is more than any chart looks back.
const charted = 100 * day

// Prune deletes the rows of pruned tasks that no chart or cap needs. An allowance
// keeps all its rows if it has been used since the core started, or within charted.
func (l *Ledger) Prune(ctx context.Context, now, started time.Time) error {
	before := min(now.Add(-charted).UnixMicro(), started.UnixMicro())
	// The newest row stays, so that neither IDs nor times go back.
	for _, old := range []struct{ table, where string }{
		{"ledger", `time < ?1 AND id < (SELECT max(id) FROM ledger)
			AND NOT EXISTS (SELECT 1 FROM ledger AS later WHERE later.allowance = ledger.allowance AND later.time >= ?1)
			AND NOT EXISTS (SELECT 1 FROM tasks WHERE tasks.id = CAST(substr(task, 2) AS INTEGER) AND tasks.id > 0 AND pruned = 0)`},
		{"cap_extras", `time < ?1 AND NOT (cap = 'task' AND EXISTS (SELECT 1 FROM ledger WHERE allowance = owner))`},
	} {
		if err := l.deleteAll(ctx, old.table, old.where, before); err != nil {
			return fmt.Errorf("prune the cost ledger: %w", err)
		}
	}
	return nil
}

// deleteAll takes the write lock only if there is something to delete, and for a few rows at a time.
func (l *Ledger) deleteAll(ctx context.Context, table, where string, before int64) error {
	for {
		var ids string
		err := l.db.QueryRowContext(ctx, `SELECT json_group_array(n) FROM (SELECT rowid AS n FROM `+table+` WHERE `+where+` LIMIT 256)`, before).Scan(&ids)
		if err != nil || ids == "[]" {
			return err
		}
		err = l.write(func(tx *sql.Tx, _ time.Time) error {
			// The condition is tried again, since a caller may have come back to its allowance.
			_, err := tx.Exec(`DELETE FROM `+table+` WHERE rowid IN (SELECT value FROM json_each(?2)) AND `+where, before, ids)
			return err
		})
		if err != nil {
			return err
		}
	}
}
