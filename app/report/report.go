// Package report explains one task in an HTML page that loads nothing and runs
// nothing. The page is streamed, so memory does not grow with the task.
package report

import (
	"bufio"
	"context"
	"crypto/sha256"
	"database/sql"
	_ "embed" // the page and its style
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"iter"
	"os"
	"path/filepath"
	"time"

	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/timeline"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

var (
	//go:embed page.html
	source string
	//go:embed page.css
	style string
)

// page is what the template reads.
type page struct {
	survey
	Task  journal.Summary
	Made  time.Time
	Chain journal.Report

	ctx     context.Context
	db      *sql.DB
	folder  string
	lastRow int64 // of the task's own, when it was surveyed
	err     error // the first of any reading
}

// Write writes a task's page. An unknown task is journal.ErrNoTask, and nothing is written.
func Write(ctx context.Context, out io.Writer, h home.Home, db *sql.DB, id string) error {
	task, err := journal.FindTask(ctx, db, id)
	if err != nil {
		return err
	}
	p := &page{Task: task, Made: time.Now(), ctx: ctx, db: db, folder: filepath.Join(h.Tasks(), task.ID)}
	for row := range p.rows {
		p.add(row)
	}
	if p.err != nil {
		return p.err
	}
	p.lastRow = p.newest
	if p.Chain, err = journal.VerifyTask(ctx, db, task.ID); err != nil && !task.Pruned {
		return err
	}
	layout, err := template.New("page").Funcs(functions()).Parse(source)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(out)
	if err := errors.Join(layout.Execute(buffer, p), p.err); err != nil {
		return err
	}
	return buffer.Flush()
}

// Save writes the page to a file that only its owner can read. If it fails, a file that was there stays.
func Save(ctx context.Context, path string, h home.Home, db *sql.DB, id string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; name one, such as report.html", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".report-*")
	if err != nil {
		return fmt.Errorf("%s cannot be written (%w); name a file in a folder of yours", path, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(Write(ctx, file, h, db, id), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// rows yields the task's rows, and then the later ones about it. A running
// task is read to the same row each time, so that the page agrees with itself.
func (p *page) rows(yield func(journal.Row) bool) {
	for _, rows := range []iter.Seq2[journal.Row, error]{
		journal.Rows(p.ctx, p.db, journal.Filter{Task: p.Task.ID}), journal.About(p.ctx, p.db, p.Task.ID),
	} {
		for row, err := range rows {
			if p.Task.Pruned && errors.Is(err, journal.ErrPruned) {
				break
			} else if err != nil {
				p.err = errors.Join(p.err, err)
				return
			}
			if row.Task != "" && p.lastRow != 0 && row.ID > p.lastRow {
				break
			}
			if !yield(row) {
				return
			}
		}
	}
}

// Outcome words how the task ended.
func (p *page) Outcome() string {
	if p.Task.Ended.IsZero() {
		return "Still running"
	}
	return timeline.Outcome(p.Task.Outcome)
}

// Lasted is how long the task ran.
func (p *page) Lasted() time.Duration {
	lasted := p.Task.Ended.Sub(p.Task.Started)
	if lasted < time.Second {
		return lasted.Round(time.Millisecond)
	}
	return lasted.Round(time.Second)
}

func functions() template.FuncMap {
	return template.FuncMap{
		"line":  plain.Line,
		"text":  plain.Text,
		"size":  say.Size[int64],
		"date":  func(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04:05 MST") },
		"clock": func(t time.Time) string { return t.Local().Format(time.TimeOnly) },
		"style": func() template.CSS { return template.CSS(style) },
		"styleHash": func() string {
			sum := sha256.Sum256([]byte(style))
			return base64.StdEncoding.EncodeToString(sum[:])
		},
	}
}
