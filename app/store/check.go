package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
)

// Check reads all of a database's pages for damage. It neither migrates nor writes.
func Check(ctx context.Context, path string) error {
	mode := "mode=ro&_pragma=busy_timeout(2000)"
	if _, err := os.Stat(path + "-wal"); err != nil {
		mode += "&immutable=1" // nobody has it open, and a reader would leave a log behind
	}
	db, err := sql.Open("sqlite", address(path, mode))
	if err == nil {
		err = errors.Join(check(ctx, db), db.Close())
	}
	if err != nil {
		return explain(path, err)
	}
	return nil
}

func check(ctx context.Context, db *sql.DB) error {
	if _, err := upToDate(db); err != nil {
		return err
	}
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w (%s)", ErrDamaged, verdict)
}
