// Package store opens Gatehouse's one SQLite database and keeps its tables up
// to date.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The reasons for which a database that exists is refused. It is left as it is.
var (
	ErrNewer   = errors.New("it was written by a newer version of Gatehouse")
	ErrDamaged = errors.New("it is damaged, or is not Gatehouse's database")
)

// The cache is small since rows are appended and read in order. secure_delete
// is on for every connection, since any write may move text that is pruned later.
const options = "_pragma=busy_timeout(5000)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)" +
	"&_pragma=cache_size(-512)&_pragma=journal_size_limit(8388608)&_pragma=secure_delete(1)&_txlock=immediate"

// Open returns the database at path, made or migrated as needed. Any number of
// processes may have it open.
func Open(path string) (*sql.DB, error) {
	db, err := open(path)
	if err != nil {
		return nil, explain(path, err)
	}
	return db, nil
}

func open(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err = os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		err = locked(path, func() error { return create(path) })
	}
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", address(path, options))
	if err != nil {
		return nil, err
	}
	current, err := upToDate(db)
	if err == nil && !current {
		err = locked(path, func() error { return errors.Join(os.Chmod(path, 0o600), migrate(db)) })
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// address spells an absolute path as a file: URI with an empty authority,
// which also suits a Windows drive or share.
func address(path, query string) string {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	return "file://" + strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23").Replace(path) + "?" + query
}

func explain(path string, err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		if code := failure.Code() & 0xff; code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
			err = fmt.Errorf("%w (%w)", ErrDamaged, err)
		}
	}
	hint := "check that the folder is writable and the disk has room"
	switch {
	case errors.Is(err, ErrNewer):
		hint = "update Gatehouse"
	case errors.Is(err, ErrDamaged):
		hint = "restore it from a backup, or move it aside to start an empty journal"
	}
	return fmt.Errorf("open the database %s: %w; %s", path, err, hint)
}
