package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"
)

const (
	pageRows     = 512
	pageBytes    = 1 << 20
	followPeriod = 100 * time.Millisecond
	timeFormat   = "2006-01-02T15:04:05.000000Z07:00"
)

// ErrNoTask means that a Filter names a task that the journal does not have.
var ErrNoTask = errors.New("the journal has no such task")

// ErrPruned means that a task's rows and files are gone, since it was older than journal.keep.
var ErrPruned = errors.New("it was pruned")

// Row is one entry of the journal.
type Row struct {
	ID     int64 // rises across all tasks
	Time   time.Time
	Task   string // empty outside any task
	Type   string
	Fields json.RawMessage // an object
}

// MarshalJSON writes one flat object: time, task, type, and then the fields.
func (r Row) MarshalJSON() ([]byte, error) {
	head, err := json.Marshal(struct {
		Time string `json:"time"`
		Task string `json:"task"`
		Type string `json:"type"`
	}{r.Time.UTC().Format(timeFormat), r.Task, r.Type})
	if err != nil || len(r.Fields) <= len("{}") {
		return head, err
	}
	return append(append(head[:len(head)-1], ','), r.Fields[1:]...), nil
}

// Filter chooses rows. Its zero value chooses all.
type Filter struct {
	Task    string
	AfterID int64
}

// Rows yields the chosen rows in order. It reads a page at a time, so a slow
// consumer holds up neither the writer nor the database's checkpoints.
func Rows(ctx context.Context, db *sql.DB, filter Filter) iter.Seq2[Row, error] {
	return read(ctx, db, filter, false)
}

// Follow is Rows, and then each new row as it comes. It ends, without an
// error, when ctx does or when the chosen task has.
func Follow(ctx context.Context, db *sql.DB, filter Filter) iter.Seq2[Row, error] {
	return read(ctx, db, filter, true)
}

func read(ctx context.Context, db *sql.DB, filter Filter, follow bool) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for next := filter; ; {
			page, ended, err := readPage(ctx, db, next)
			if err != nil {
				if !follow || ctx.Err() == nil {
					yield(Row{}, err)
				}
				return
			}
			for _, row := range page {
				if next.AfterID = row.ID; !yield(row, nil) {
					return
				}
			}
			if len(page) == 0 && (!follow || ended || !pause(ctx)) {
				return
			}
		}
	}
}

func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(followPeriod):
		return true
	}
}

var errEnough = errors.New("the page is full")

func readPage(ctx context.Context, db *sql.DB, filter Filter) (page []Row, ended bool, err error) {
	query := `SELECT id, task, time, type, fields FROM journal WHERE id > ? AND id <= ?`
	args := []any{filter.AfterID, int64(math.MaxInt64)}
	if filter.Task != "" {
		c, err := findWhole(ctx, db, filter.Task)
		if err != nil {
			return nil, false, err
		}
		query += ` AND task = ?`
		args, ended = []any{max(filter.AfterID, c.firstRow-1), c.lastRow, c.number}, c.ended != 0
	}
	size := 0
	err = each(ctx, db, query+` ORDER BY id`, args, func(rows *sql.Rows) error {
		var r record
		if err := rows.Scan(&r.id, &r.task, &r.time, &r.rowType, &r.fields); err != nil {
			return err
		}
		page = append(page, Row{r.id, time.UnixMicro(r.time), taskID(r.task), r.rowType, json.RawMessage(r.fields)})
		if size += len(r.fields); size >= pageBytes || len(page) == pageRows {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, false, fmt.Errorf("read the journal: %w", err)
	}
	return page, ended, nil
}

// findWhole is findChain for a caller that needs the rows.
func findWhole(ctx context.Context, db querier, id string) (*chain, error) {
	c, err := findChain(ctx, db, id)
	if err == nil && c.pruned != whole {
		return nil, fmt.Errorf("the rows and files of %s are gone: %w, being older than journal.keep; `gatehouse pin` keeps a task", taskID(c.number), ErrPruned)
	}
	return c, err
}

func findChain(ctx context.Context, db querier, id string) (*chain, error) {
	if number, ok := taskNumber(id); ok {
		if c, err := loadChain(ctx, db, number); !errors.Is(err, sql.ErrNoRows) {
			return c, err
		}
	}
	return nil, fmt.Errorf("%w as %.40q; `gatehouse tasks` lists them", ErrNoTask, id)
}

// each visits the rows of a query until visit fails.
func each(ctx context.Context, db querier, query string, args []any, visit func(*sql.Rows) error) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
