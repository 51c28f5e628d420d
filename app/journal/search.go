package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	// countedRows is how far back from a task's end a listing looks for refusals.
	countedRows = 500
	latestBytes = 8 << 20

	// In a JSON string a quote is escaped, so no outside text can pass for these keys.
	isRefusal = `(type IN ('request', 'use', 'download') AND instr(fields, '"refused":"'))`
	isWrite   = `(type IN ('request', 'use') AND instr(fields, '"write":true'))`
	hasText   = `(fields LIKE :text ESCAPE '\' AND json_valid(fields) AND
		concat_ws(' ', fields ->> 'url', fields ->> 'tool', fields ->> 'origin', fields ->> 'service', fields ->> 'path', fields ->> 'summary') LIKE :text ESCAPE '\')`
	isNamed = `(client LIKE :text ESCAPE '\' OR 't' || tasks.id = lower(:exact))`
)

// Match chooses rows by what they are about. Its zero value chooses all.
type Match struct {
	// Text is a part of a URL, or of the name of a tool, service or file.
	Text             string
	Refusals, Writes bool
}

// sql returns the condition, in which a row has the text if text holds.
func (m Match) sql(text string) string {
	conditions := []string{"1"}
	if m.Refusals {
		conditions = append(conditions, isRefusal)
	}
	if m.Writes {
		conditions = append(conditions, isWrite)
	}
	if m.Text != "" {
		conditions = append(conditions, text)
	}
	return strings.Join(conditions, " AND ")
}

// bind returns the arguments that a query names, from these and the match's own.
func (m Match) bind(query string, values map[string]any) (args []any) {
	values["text"], values["exact"] = "%"+strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(m.Text)+"%", m.Text
	for name, value := range values {
		if strings.Contains(query, ":"+name) {
			args = append(args, sql.Named(name, value))
		}
	}
	return args
}

// TaskQuery chooses tasks: those that have a row that matches. The text may also be of the client's name, or the task's ID.
type TaskQuery struct {
	Match
	Workspace string
	Open      bool
	// After and Before, unless 0, bound the tasks' numbers. AfterRow leaves earlier rows unsearched.
	After, Before, AfterRow int64
	Limit                   int
}

// Listed is a task that was found.
type Listed struct {
	Summary
	Number int64
	// Refused counts its refusals. If AtLeast is set, only its last rows were counted.
	Refused int
	AtLeast bool
}

// FindTasks returns the tasks that are not pruned, newest first.
// Without a match, the time that it takes does not grow with the journal.
func FindTasks(ctx context.Context, db *sql.DB, q TaskQuery) (found []Listed, err error) {
	index := "whole_tasks"
	if q.Open {
		index = "open_tasks"
	}
	query := `SELECT ` + chainColumns + `, (SELECT count(*) FROM journal WHERE journal.id BETWEEN max(first_row, last_row - :counted) AND last_row
		AND task = tasks.id AND ` + isRefusal + `) FROM tasks INDEXED BY ` + index + ` WHERE pruned = 0 AND id > :above AND id < :below AND :policy IN ('', workspace)`
	if q.Open {
		query += ` AND ended = 0`
	}
	if q.Match != (Match{}) {
		query += ` AND EXISTS (SELECT 1 FROM journal WHERE journal.id BETWEEN max(first_row, :row + 1) AND last_row AND task = tasks.id AND ` +
			q.sql(`(`+isNamed+` OR `+hasText+`)`) + `)`
	}
	query += ` ORDER BY id DESC LIMIT :limit`
	args := q.bind(query, map[string]any{
		"counted": countedRows, "above": q.After, "below": cmp.Or(q.Before, math.MaxInt64), "policy": q.Workspace, "row": q.AfterRow, "limit": cmp.Or(q.Limit, -1),
	})
	err = each(ctx, db, query, args, func(rows *sql.Rows) error {
		var c chain
		var refused int
		err := rows.Scan(c.targets(&refused)...)
		found = append(found, Listed{c.summary(), c.number, refused, c.lastRow-c.firstRow > countedRows})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the tasks: %w", err)
	}
	return found, nil
}

// Newest returns the number of the newest task, and the ID of the newest row.
func Newest(ctx context.Context, db *sql.DB) (task, row int64, err error) {
	err = db.QueryRowContext(ctx, `SELECT (SELECT max(id) FROM tasks), (SELECT coalesce(max(id), 0) FROM journal)`).Scan(&task, &row)
	return task, row, err
}

// Span is those of a task's rows whose IDs lie strictly between After and, unless it is 0, Before.
type Span struct {
	Task          string
	After, Before int64
}

// Latest returns, in order, the last rows of a span that match, and whether there may be earlier ones.
func Latest(ctx context.Context, db *sql.DB, span Span, match Match, limit int) (page []Row, more bool, err error) {
	size := 0
	err = span.each(ctx, db, match.sql(hasText)+` ORDER BY id DESC`, match, map[string]any{}, func(row Row) bool {
		if more = len(page) == limit || size > latestBytes; !more {
			page, size = append(page, row), size+len(row.Fields)
		}
		return !more
	})
	slices.Reverse(page)
	return page, more, err
}

// First returns a span's first row of a type in which a field has a value, or nil.
func First(ctx context.Context, db *sql.DB, span Span, rowType, field string, value any) (found *Row, err error) {
	values := map[string]any{"type": rowType, "field": field, "value": value}
	err = span.each(ctx, db, `type = :type AND json_valid(fields) AND fields ->> :field = :value ORDER BY id`, Match{}, values, func(row Row) bool {
		found = &row
		return false
	})
	return found, err
}

func (s Span) each(ctx context.Context, db *sql.DB, rest string, match Match, values map[string]any, visit func(Row) bool) error {
	c, err := findWhole(ctx, db, s.Task)
	if err != nil {
		return err
	}
	query := `SELECT id, time, type, fields FROM journal WHERE id > :above AND id < :below AND task = :task AND ` + rest
	values["above"], values["below"], values["task"] = max(s.After, c.firstRow-1), min(cmp.Or(s.Before, math.MaxInt64), c.lastRow+1), c.number
	err = each(ctx, db, query, match.bind(query, values), func(rows *sql.Rows) error {
		var r record
		if err := rows.Scan(&r.id, &r.time, &r.rowType, &r.fields); err != nil {
			return err
		}
		if !visit(Row{r.id, time.UnixMicro(r.time), taskID(c.number), r.rowType, json.RawMessage(r.fields)}) {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return fmt.Errorf("read the journal: %w", err)
	}
	return nil
}
