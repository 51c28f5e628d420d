package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func mustOpen(t testing.TB, path string) *sql.DB {
	t.Helper()
	db, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func mustExec(t testing.TB, db *sql.DB, statement string) {
	t.Helper()
	if _, err := db.Exec(statement); err != nil {
		t.Fatal(err)
	}
}

func TestOddPathsGivePrivateFilesInWALMode(t *testing.T) {
	for _, name := range []string{"a b", "a#b", "100%41", "дом", "a?mode=memory&b"} {
		if runtime.GOOS == "windows" && strings.Contains(name, "?") {
			continue
		}
		path := filepath.Join(t.TempDir(), name, "gatehouse.db")
		db := mustOpen(t, path)
		mustExec(t, db, `INSERT INTO seals VALUES (1, 1, x'00')`)
		var mode string
		var level int
		err := db.QueryRow(`SELECT * FROM pragma_journal_mode, pragma_synchronous`).Scan(&mode, &level)
		if err != nil || mode != "wal" || level != 2 {
			t.Errorf("%s: mode %q, synchronous %d, %v", name, mode, level, err)
		}
		for _, suffix := range []string{"", "-wal", "-shm"} {
			if info, err := os.Stat(path + suffix); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("%s%s: %v, %v", name, suffix, info, err)
			}
		}
	}
}

func TestAddressOfAWindowsDrive(t *testing.T) {
	if got := address("C:/A B/#1.db", "q"); got != "file:///C:/A B/%231.db?q" {
		t.Error(got)
	}
}

func TestManyOpenAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			db, err := Open(path)
			if err == nil {
				_, err = db.Exec(`INSERT INTO seals (task, hash) VALUES (?, x'00')`, i)
				db.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	var count int
	if err := mustOpen(t, path).QueryRow(`SELECT count(*) FROM seals`).Scan(&count); err != nil || count != 8 {
		t.Errorf("%d rows, %v", count, err)
	}
}

func TestAnEmptyFileIsMigrated(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	mustExec(t, mustOpen(t, path), `SELECT * FROM journal`)
}

func TestRefusedDatabasesAreLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		statement string
		damage    func([]byte) []byte
		want      error
	}{
		"newer":     {`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`, bytes.Clone, ErrNewer},
		"foreign":   {`DROP TABLE goose_db_version`, bytes.Clone, ErrDamaged},
		"text":      {`SELECT 1`, func([]byte) []byte { return bytes.Repeat([]byte("text"), 999) }, ErrDamaged},
		"truncated": {`SELECT 1`, func(b []byte) []byte { return b[:5000] }, ErrDamaged},
	} {
		path := filepath.Join(t.TempDir(), "db")
		db := mustOpen(t, path)
		mustExec(t, db, c.statement)
		db.Close()
		before, _ := os.ReadFile(path)
		before = c.damage(before)
		if err := os.WriteFile(path, before, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); !errors.Is(err, c.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", name, err)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s: the file was changed", name)
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	for name, step := range map[string]int{"first": 1, "again": 0} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			for n := 0; b.Loop(); n += step {
				mustOpen(b, filepath.Join(dir, fmt.Sprint(n))).Close()
			}
		})
	}
}
