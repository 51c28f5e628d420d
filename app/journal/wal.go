package journal

import "context"

// flushPruned takes pruned text out of the write-ahead log, unless that has been done.
func (p *Pruner) flushPruned(ctx context.Context) error {
	var newest int64
	err := p.DB.QueryRowContext(ctx, `SELECT coalesce(max(seal), 0) FROM events
		WHERE seal > (SELECT scrubbed FROM clock) AND kind IN (?, ?)`, kindPrune, kindTrim).Scan(&newest)
	if err != nil || newest == 0 {
		return err
	}
	if emptied, err := p.emptyLog(ctx); err != nil || !emptied {
		return err
	}
	_, err = p.DB.ExecContext(ctx, `UPDATE clock SET scrubbed = ? WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE pruned = 1)`, newest)
	return err
}

// emptyLog empties the write-ahead log. It waits for no reader, since writers
// would wait too; the next pruning tries again.
func (p *Pruner) emptyLog(ctx context.Context) (emptied bool, err error) {
	conn, err := p.DB.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close() }()
	ctx = context.WithoutCancel(ctx)
	var patience string
	if err := conn.QueryRowContext(ctx, `PRAGMA busy_timeout`).Scan(&patience); err != nil {
		return false, err
	}
	defer func() { _, _ = conn.ExecContext(ctx, `PRAGMA busy_timeout = `+patience) }()
	if _, err := conn.ExecContext(ctx, `PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(PASSIVE)`); err != nil {
		return false, err
	}
	var busy, pages, moved int
	err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &pages, &moved)
	return busy == 0, err
}
