package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

// Migrations are numbered from 1 without holes, so their count is the version.
//
//go:embed migrations/*.sql
var migrations embed.FS

const lockTimeout = time.Minute

// upToDate spares an ordinary start the lock and the parsing of migrations.
func upToDate(db *sql.DB) (bool, error) {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return false, err
	}
	var tables, ours, version int
	err = db.QueryRow(`SELECT count(*), count(*) FILTER (WHERE name = ?) FROM sqlite_schema`,
		goose.DefaultTablename).Scan(&tables, &ours)
	switch {
	case err != nil || tables == 0:
		return false, err
	case ours == 0:
		return false, ErrDamaged
	}
	if err := db.QueryRow(`SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&version); err != nil {
		return false, err
	}
	if version > len(files) {
		return false, fmt.Errorf("%w (format %d; this one reads up to %d)", ErrNewer, version, len(files))
	}
	return version == len(files), nil
}

func migrate(db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(context.Background()); err != nil {
		return err
	}
	// The mode is kept in the file, so no later connection has to ask for it.
	_, err = db.Exec(`PRAGMA journal_mode = WAL`)
	return err
}

// create builds the database under another name, which takes one sync in all
// and lets no one see it half made.
func create(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft, err := os.OpenFile(path+".new", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", address(draft.Name(), "_pragma=synchronous(OFF)&_pragma=journal_mode(MEMORY)"))
	if err == nil {
		err = errors.Join(migrate(db), db.Close())
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	// The log of a database that was moved aside would be played into this one.
	if err := os.Rename(path+"-wal", path+"-wal.old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// locked keeps other processes from making or migrating the database meanwhile.
func locked(path string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("lock it for an update: %w", err)
	}
	return errors.Join(work(), lock.Unlock())
}
