package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
)

// write stores a batch in one transaction, and syncs it if it holds a commit.
func write(db *sql.DB, batch []entry) (err error) {
	if !slices.ContainsFunc(batch, func(e entry) bool { return e.kind != flush }) {
		return nil
	}
	ctx := context.Background()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	mode := `PRAGMA synchronous = FULL`
	if !slices.ContainsFunc(batch, func(e entry) bool { return e.kind == commit }) {
		// The connection's next user expects the store's own setting.
		defer func(restore string) { _, _ = conn.ExecContext(ctx, restore) }(mode)
		mode = `PRAGMA synchronous = NORMAL`
	}
	if _, err := conn.ExecContext(ctx, mode); err != nil {
		return err
	}
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	w := &writer{tx: tx, chains: map[int64]*chain{}}
	if err := w.write(batch); err != nil {
		return err
	}
	return tx.Commit()
}

// writer reads each chain's head inside its transaction and remembers nothing
// after it. So neither a failed batch nor another process can fork a chain.
type writer struct {
	tx      *sql.Tx
	insert  *sql.Stmt
	chains  map[int64]*chain
	lastRow int64
	hasher  hasher
}

func (w *writer) write(batch []entry) (err error) {
	// Each pruning of tasks leaves a row outside any task, so that chain's end is past every ID that was freed.
	err = w.tx.QueryRow(`SELECT max(coalesce(max(id), 0), coalesce((SELECT last_row FROM tasks WHERE id = 0), 0)) FROM journal`).Scan(&w.lastRow)
	if err != nil {
		return err
	}
	w.insert, err = w.tx.Prepare(`INSERT INTO journal (id, task, time, type, fields, hash) VALUES (?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer func() { _ = w.insert.Close() }()
	for i := range batch {
		if err := w.entry(&batch[i]); err != nil {
			return err
		}
	}
	for _, c := range w.chains {
		_, err := w.tx.Exec(`UPDATE tasks SET ended = ?, outcome = ?, row_count = ?, first_row = ?, last_row = ?, head = ?
			WHERE id = ?`, c.ended, c.outcome, c.rows, c.firstRow, c.lastRow, c.head, c.number)
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) entry(e *entry) error {
	if e.kind == flush {
		return nil
	}
	if e.kind == begin {
		err := w.tx.QueryRow(`INSERT INTO tasks (workspace, client, started) VALUES (?, ?, ?) RETURNING id`,
			e.opens.info.Workspace, e.opens.info.Client, e.time).Scan(&e.task)
		if err != nil {
			return err
		}
		e.opens.number = e.task
	}
	c, err := w.chain(e.task)
	if err != nil {
		return err
	}
	if c.ended != 0 && c.number != notes {
		return w.afterEnd(e)
	}
	if err := w.row(c, e.time, e.rowType, e.fields); err != nil || e.kind != end {
		return err
	}
	c.ended, c.outcome = e.time, e.outcome
	return w.seal(c)
}

// afterEnd keeps a sealed task as it is. A reply may still come in after a
// stop, though, and that is worth knowing.
func (w *writer) afterEnd(e *entry) error {
	if e.kind == commit {
		e.refusal = ErrEnded
	}
	if e.kind == commit || e.kind == end {
		return nil
	}
	c, err := w.chain(notes)
	if err != nil {
		return err
	}
	return w.row(c, e.time, TypeLate, encodeOrExplain(map[string]any{
		"of_task": taskID(e.task), "row_type": e.rowType, "row": json.RawMessage(e.fields),
	}))
}

func (w *writer) chain(number int64) (*chain, error) {
	if c, ok := w.chains[number]; ok {
		return c, nil
	}
	c, err := loadChain(context.Background(), w.tx, number)
	if errors.Is(err, sql.ErrNoRows) {
		// Someone removed the task. Verify will say so; the others go on.
		c.ended, err = now(), nil
	}
	w.chains[number] = c
	return c, err
}

func (w *writer) row(c *chain, time int64, rowType, fields string) error {
	w.lastRow++
	c.head = w.hasher.row(c.head, record{w.lastRow, c.number, time, rowType, fields})
	if c.rows++; c.rows == 1 {
		c.firstRow = w.lastRow
	}
	c.lastRow = w.lastRow
	_, err := w.insert.Exec(w.lastRow, c.number, time, rowType, fields, c.head)
	return err
}

func (w *writer) seal(c *chain) error {
	previous, err := newestSeal(w.tx)
	if err != nil {
		return err
	}
	if _, err := w.tx.Exec(`UPDATE tasks SET kept_from = coalesce((SELECT believed FROM clock), 0) WHERE id = ?`, c.number); err != nil {
		return err
	}
	_, err = w.tx.Exec(`INSERT OR REPLACE INTO seals (task, hash) VALUES (?, ?)`, c.number, w.hasher.seal(previous, c))
	return err
}
