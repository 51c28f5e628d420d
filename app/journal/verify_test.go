package journal

import (
	"database/sql"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// sample has t1 in rows 1-4, t2 in 5-8, t3 in 9-12, notes in 13-14 and the open t4 in 15-16.
func sample(t *testing.T) *sql.DB {
	j, db := open(t)
	for range 3 {
		task := start(t, j)
		task.Append("request", fields{"n": 1})
		task.Append("reply", fields{"n": 2})
		must(t, task.End("done", nil))
	}
	j.Note("stop", nil)
	j.Note("resume", nil)
	start(t, j).Append("request", nil)
	must(t, j.Close())
	intact(t, db)
	return db
}

func TestVerifyNamesWhatWasAltered(t *testing.T) {
	remove := func(n int) string {
		return fmt.Sprintf(`DELETE FROM journal WHERE task = %d; DELETE FROM tasks WHERE id = %[1]d; DELETE FROM seals WHERE task = %[1]d`, n)
	}
	for statements, want := range map[string]string{
		`UPDATE journal SET fields = '{}' WHERE id = 6`:                                              "task t2, row 6: this row was edited",
		`DELETE FROM journal WHERE id = 6`:                                                           "task t2: it has 3 rows, but 4 were written",
		`UPDATE journal SET id = -id WHERE id IN (6, 7); UPDATE journal SET id = 13+id WHERE id < 0`: "task t2, row 6: this row was edited, inserted or moved",
		`INSERT INTO journal SELECT 99, task, time, type, fields, hash FROM journal WHERE id = 6`:    "task t2, row 99: this row was inserted",
		`DELETE FROM journal WHERE id IN (7, 8)`:                                                     "task t2, row 8: it was cut short",
		`DELETE FROM journal WHERE task = 2`:                                                         "task t2, row 8: it was cut short",
		`DELETE FROM journal WHERE id = 14`:                                                          "outside any task, row 14: it was cut short",
		`DELETE FROM journal WHERE id = 16`:                                                          "task t4, row 16: it was cut short",
		`UPDATE tasks SET outcome = 'stopped' WHERE id = 3`:                                          "task t3: its seal does not match",
		`DELETE FROM seals WHERE task = 3`:                                                           "task t3: its seal was removed",
		`DELETE FROM tasks WHERE id = 1`:                                                             "task t1, row 1: this row's task is not in the list",
		remove(2):                                                                                    "task t3: its seal does not match",
		remove(3):                                                                                    "task t3: it was removed",
		remove(4):                                                                                    "task t4: it was removed",
	} {
		db := sample(t)
		exec(t, db, statements)
		if report, err := Verify(t.Context(), db); err != nil || report.OK || !strings.Contains(fmt.Sprint(report.Problems), want) {
			t.Errorf("%s\ngave %v, %v\nwant %s", statements, report.Problems, err, want)
		}
	}
}

func TestAnyChangeToARowIsFound(t *testing.T) {
	changes := []string{
		`DELETE FROM journal`, `UPDATE journal SET time = time + 1`, `UPDATE journal SET type = type || 'x'`,
		`UPDATE journal SET fields = fields || ' '`, `UPDATE journal SET task = (task + 1) % 5`,
		`UPDATE journal SET id = id + 100`, `UPDATE journal SET hash = zeroblob(32)`,
		`UPDATE journal SET type = type || '{', fields = substr(fields, 2)`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 32 {
		db := sample(t)
		statement := fmt.Sprintf("%s WHERE id = %d", changes[random.IntN(len(changes))], 1+random.IntN(16))
		exec(t, db, statement)
		if report, err := Verify(t.Context(), db); err != nil || report.OK {
			t.Errorf("%s went unnoticed: %v", statement, err)
		}
	}
}

// Journals on people's disks depend on these, which were computed apart from this code.
func TestTheStoredHashesNeverChange(t *testing.T) {
	var h hasher
	row := h.row([]byte("p"), record{1, 2, 3, "request", "{}"})
	seal := h.seal(nil, &chain{1, "w", "c", 2, 3, "done", 4, 5, 6, row, false, whole})
	if got := hex.EncodeToString(seal); got != "3de12cab4ec8e46bcf4c6f7864a807db4441eaebcc3931afb02ec73b2bafc3be" {
		t.Error(got)
	}
}
