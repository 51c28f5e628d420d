package journal

import (
	"context"
	"database/sql"
	"encoding/binary"
	"slices"
)

// scrub takes the last traces of pruned text off the disk, unless that has been done.
func (p *Pruner) scrub(ctx context.Context) error {
	var newest int64
	err := p.DB.QueryRowContext(ctx, `SELECT coalesce(max(seal), 0) FROM events
		WHERE seal > (SELECT scrubbed FROM clock) AND kind IN (?, ?)`, kindPrune, kindTrim).Scan(&newest)
	if err != nil || newest == 0 {
		return err
	}
	if err := p.clearGaps(ctx); err != nil {
		return err
	}
	if emptied, err := p.emptyLog(ctx); err != nil || !emptied {
		return err
	}
	_, err = p.DB.ExecContext(ctx, `UPDATE clock SET scrubbed = ? WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE pruned = 1)`, newest)
	return err
}

// clearGaps zeroes what secure_delete misses: when SQLite moves rows between
// pages, copies of them stay in the unused middle of a page.
func (p *Pruner) clearGaps(ctx context.Context) error {
	var stale []int64
	err := each(ctx, p.DB, `SELECT pgno, data FROM sqlite_dbpage`, nil, func(rows *sql.Rows) error {
		var number int64
		var page sql.RawBytes
		err := rows.Scan(&number, &page)
		if err == nil && slices.ContainsFunc(unused(page), func(b byte) bool { return b != 0 }) {
			stale = append(stale, number)
		}
		return err
	})
	for batch := range slices.Chunk(stale, pruneRows) {
		if err == nil {
			err = p.step(ctx, func(tx *sql.Tx) error { return clearPages(tx, batch) })
		}
	}
	return err
}

// clearPages reads each page again under the write lock, since it may have changed.
func clearPages(tx *sql.Tx, numbers []int64) error {
	for _, number := range numbers {
		var page []byte
		if err := tx.QueryRow(`SELECT data FROM sqlite_dbpage WHERE pgno = ?`, number).Scan(&page); err != nil {
			return err
		}
		clear(unused(page))
		if _, err := tx.Exec(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, page, number); err != nil {
			return err
		}
	}
	return nil
}

// unused returns the bytes between a table page's cell pointers and its cells
// (sqlite.org/fileformat.html, "B-tree Pages"). Overflow and free-list pages
// start with a page number, whose first byte is below 5 in a file under 300 GB.
func unused(page []byte) []byte {
	const interior, leaf = 5, 13
	header := 8
	switch page[0] {
	case interior:
		header = 12
	case leaf:
	default:
		return nil
	}
	from, to := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if from > to || to > len(page) {
		return nil
	}
	return page[from:to]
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
