package journal

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"strconv"
	"strings"
)

// notes is the number of the chain of rows outside any task.
const notes = 0

func taskID(number int64) string {
	if number == notes {
		return ""
	}
	return "t" + strconv.FormatInt(number, 10)
}

func taskNumber(id string) (int64, bool) {
	number, err := strconv.ParseInt(strings.TrimPrefix(strings.ToLower(id), "t"), 10, 64)
	return number, err == nil && number > notes
}

// chain is a row of the tasks table.
type chain struct {
	number                  int64
	workspace, client       string
	started, ended          int64
	outcome                 string
	rows, firstRow, lastRow int64
	head                    []byte // the last row's hash
	pinned                  bool
	pruned                  int
}

const chainColumns = `tasks.id, workspace, client, started, ended, outcome, row_count, first_row, last_row, head, pinned, pruned`

// targets are the places for chainColumns and whatever is selected after them.
func (c *chain) targets(more ...any) []any {
	return append([]any{
		&c.number, &c.workspace, &c.client, &c.started, &c.ended, &c.outcome, &c.rows, &c.firstRow, &c.lastRow, &c.head,
		&c.pinned, &c.pruned,
	}, more...)
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func loadChain(ctx context.Context, db querier, number int64) (*chain, error) {
	c := &chain{number: number}
	return c, db.QueryRowContext(ctx, `SELECT `+chainColumns+` FROM tasks WHERE id = ?`, number).Scan(c.targets()...)
}

// record is a row of the journal table, without its hash.
type record struct {
	id, task, time  int64
	rowType, fields string
}

// hasher keeps its buffer from row to row. What it hashes is a stored format:
// see docs/journal.md.
type hasher struct{ buffer []byte }

func (h *hasher) row(previous []byte, r record) []byte {
	return h.sum("gatehouse row 1", previous, []int64{r.id, r.task, r.time}, r.rowType, r.fields)
}

// seal needs none of the task's rows, so it can outlive them.
func (h *hasher) seal(previous []byte, c *chain) []byte {
	return h.sum("gatehouse seal 1", previous, []int64{c.number, c.started, c.ended, c.rows, c.firstRow, c.lastRow},
		c.workspace, c.client, c.outcome, string(c.head))
}

func (h *hasher) sum(label string, previous []byte, numbers []int64, texts ...string) []byte {
	b := h.buffer[:0]
	b = append(b, label...)
	b = append(binary.BigEndian.AppendUint64(b, uint64(len(previous))), previous...)
	for _, number := range numbers {
		b = binary.BigEndian.AppendUint64(b, uint64(number))
	}
	for _, text := range texts {
		b = append(binary.BigEndian.AppendUint64(b, uint64(len(text))), text...)
	}
	h.buffer = b
	sum := sha256.Sum256(b)
	return sum[:]
}
