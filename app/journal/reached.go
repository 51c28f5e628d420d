package journal

import (
	"context"
	"database/sql"
)

// recalledRows is how far back Reached looks, so that its time does not grow with the journal.
const recalledRows = 50_000

// Reached visits the URL of each recent request that a workspace's agents were
// permitted, and says whether it was a write. What pages loaded is left out.
func (j *Journal) Reached(ctx context.Context, workspace string, visit func(url string, write bool)) error {
	query := `SELECT coalesce(fields ->> 'url', ''), ` + isWrite + ` FROM journal CROSS JOIN tasks ON tasks.id = task
		WHERE journal.id > (SELECT max(id) FROM journal) - ? AND type = 'request' AND workspace = ? AND NOT ` + isRefusal + `
		AND (NOT instr(fields, '"page":{') OR instr(fields, '"own":true')) AND json_valid(fields)`
	return each(ctx, j.db, query, []any{recalledRows, workspace}, func(rows *sql.Rows) error {
		var url string
		var write bool
		err := rows.Scan(&url, &write)
		if err == nil {
			visit(url, write)
		}
		return err
	})
}
