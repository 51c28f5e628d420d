package journal

import (
	"database/sql"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// woven has six finished tasks whose rows are mixed at random. If pruned, t2, t4 and t5 are left, pinned.
func woven(t *testing.T, random *rand.Rand, pruned bool) *sql.DB {
	j, db := open(t)
	var tasks []*Task
	for range 6 {
		tasks = append(tasks, start(t, j))
	}
	for n := range 60 {
		if tasks[random.IntN(6)].Append("request", fields{"n": n}); n%10 == 0 {
			j.Note("load", fields{"n": n})
		}
	}
	for _, task := range tasks {
		must(t, task.End("done", nil))
	}
	if pruned {
		for _, id := range []string{"t2", "t4", "t5"} {
			pin(t, db, id, true)
		}
		prune(t, db, 2*day, day)
	}
	return db
}

func TestTamperingAnywhereIsFound(t *testing.T) {
	const removeTask = `DELETE FROM journal WHERE task = $T; DELETE FROM tasks WHERE id = $T; DELETE FROM events WHERE task = $T; DELETE FROM seals WHERE task = $T`
	ways := []string{
		`UPDATE journal SET fields = fields || ' ' WHERE id = $A`,
		`DELETE FROM journal WHERE id = $A`,
		`INSERT INTO journal SELECT $FREE, $T, time, type, fields, hash FROM journal WHERE id = $A`,
		`UPDATE journal SET id = -id WHERE id IN ($A, $B); UPDATE journal SET id = $A + $B + id WHERE id < 0`,
		removeTask, strings.ReplaceAll(removeTask, "$T", "6"),
		`DELETE FROM journal WHERE task = $W; UPDATE tasks SET pruned = 2, pinned = 0 WHERE id = $W`,
		`UPDATE tasks SET pinned = NOT pinned WHERE id = $T`,
		`DELETE FROM events WHERE seal = $S; DELETE FROM seals WHERE id = $S`,
	}
	random := rand.New(rand.NewPCG(5, 6))
	for _, pruned := range []bool{false, true} {
		db := woven(t, random, pruned)
		pick := func(query string) string {
			var list string
			must(t, db.QueryRow(`SELECT group_concat(id) FROM `+query).Scan(&list))
			ids := strings.Split(list, ",")
			return ids[random.IntN(len(ids))]
		}
		for n := range 3 * len(ways) {
			a := pick(`journal`)
			statements := strings.NewReplacer("$A", a, "$B", pick(`journal WHERE id != `+a), "$T", pick(`tasks WHERE id > 0`), "$S", pick(`seals`),
				"$W", pick(`tasks WHERE id > 0 AND pruned = 0`), "$FREE", pick(`(SELECT id + 1 AS id FROM journal EXCEPT SELECT id FROM journal)`)).Replace(ways[n%len(ways)])
			path := filepath.Join(t.TempDir(), "copy")
			_, err := db.Exec(`VACUUM INTO ?`, path)
			must(t, err)
			_, twin := openAt(t, path)
			intact(t, twin)
			exec(t, twin, statements)
			if report, err := Verify(t.Context(), twin); err != nil || report.OK {
				t.Errorf("%s went unnoticed (pruned: %v): %v", statements, pruned, err)
			}
		}
	}
}

func TestAPruningWithGoodHashesMustStillKeepTheRules(t *testing.T) {
	for _, c := range []struct {
		task  int64
		after time.Duration
		want  string
	}{{1, 2 * day, "[]"}, {1, time.Hour, "sooner than"}, {2, 2 * day, "while it was pinned"}, {4, 2 * day, "before it had ended"}} {
		db := sample(t)
		pin(t, db, "t2", true)
		for _, e := range []event{{kind: kindKeep, keep: day.Microseconds()}, {kind: kindPrune, task: c.task, time: now() + c.after.Microseconds()}} {
			must(t, transact(t.Context(), db, func(tx *sql.Tx) error { return addEvent(tx, e) }))
		}
		exec(t, db, fmt.Sprintf(`DELETE FROM journal WHERE task = %d; UPDATE tasks SET pruned = 2, pinned = 0 WHERE id = %[1]d`, c.task))
		if report, err := Verify(t.Context(), db); err != nil || !strings.Contains(fmt.Sprint(report.Problems), c.want) {
			t.Errorf("%v gave %v, %v", c, report.Problems, err)
		}
	}
}

func TestANotedSealOutlivesPruningAndShowsARollback(t *testing.T) {
	db, path := sample(t), filepath.Join(t.TempDir(), "older")
	_, err := db.Exec(`VACUUM INTO ?`, path)
	must(t, err)
	_, older := openAt(t, path)
	pin(t, db, "t1", true)
	seal, err := hex.DecodeString(intact(t, db).Seal)
	must(t, err)
	prune(t, db, 2*day, day)
	for db, want := range map[*sql.DB]bool{db: true, older: false} {
		if report, err := VerifySince(t.Context(), db, seal); err != nil || report.OK != want {
			t.Error(want, report, err)
		}
	}
}

func TestVerifyTaskLooksAtOneTask(t *testing.T) {
	for _, statement := range []string{
		`UPDATE journal SET type = 'x' WHERE id = 6`, `DELETE FROM journal WHERE id = 8`, `UPDATE tasks SET client = 'x' WHERE id = 2`, `DELETE FROM seals WHERE task = 2`,
	} {
		db := sample(t)
		exec(t, db, statement)
		for _, id := range []string{"t1", "t2", "t4"} {
			if report, err := VerifyTask(t.Context(), db, id); err != nil || report.OK != (id != "t2") {
				t.Error(statement, id, report, err)
			}
		}
	}
}

func TestADatabaseOfFormat3MigratesWhole(t *testing.T) {
	statements, err := os.ReadFile("testdata/format3.sql")
	must(t, err)
	path := filepath.Join(t.TempDir(), "db")
	old, err := sql.Open("sqlite", path)
	must(t, err)
	exec(t, old, string(statements))
	must(t, old.Close())
	j, db := openAt(t, path)
	var others int
	must(t, db.QueryRow(`SELECT count(*) FROM marks, ledger, cap_extras`).Scan(&others))
	if report := intact(t, db); report.Rows != 6 || report.Tasks != 3 || others != 1 {
		t.Fatal(report, others)
	}
	_, err = j.CloseAbandoned()
	must(t, err)
	prune(t, db, 0, day)
	prune(t, db, 2*day, 30*day)
	if report := intact(t, db); report.Pruned != 2 {
		t.Error(report)
	}
}
