// Package selftest lets anyone check the promise on their own machine. For each row a
// scripted agent tries one forbidden thing and its allowed twin, on a core in a temporary
// home, and the row is judged by what its own loopback servers received and what is on disk.
package selftest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"gatehouse/app/core"
	"gatehouse/internal/say"
)

// Status is how a row came out.
type Status string

// The statuses. NotRun is for a row that this machine gives no way to try.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	NotRun Status = "not_run"
)

// Result is one row of the table, and of `selftest --json`.
type Result struct {
	Row     string `json:"row"`
	Promise int    `json:"promise"` // its line, from 1
	Attempt string `json:"attempt"`
	Status  Status `json:"status"`
	// Breached is set if the row failed because the forbidden thing happened.
	Breached bool `json:"breached,omitempty"`
	// Detail says why the row failed, or was not run.
	Detail string `json:"detail,omitempty"`
	// Refusal is what the agent was told of its last forbidden attempt.
	Refusal string `json:"refusal,omitempty"`
}

// Options say what is tried, and with which programs.
type Options struct {
	// Worker is the gatehouse program.
	Worker string
	// Browser is as browser.path in the settings.
	Browser string
	// Rows are names of rows, or their starts up to a hyphen. With none, all are run.
	Rows []string
	// Progress, if set, is called at the start and after each row, one call at a time.
	Progress func(done, of int)
}

// ErrNoRow means that Options.Rows holds a name that picks nothing.
var ErrNoRow = errors.New("there is no such row")

// Names lists the rows, in the table's order.
func Names() (names []string) {
	for _, r := range table() {
		names = append(names, r.name)
	}
	return names
}

func pick(names []string) ([]row, error) {
	rows := table()
	picks := func(name string, r row) bool { return strings.HasPrefix(r.name+"-", name+"-") }
	for _, name := range names {
		if !slices.ContainsFunc(rows, func(r row) bool { return picks(name, r) }) {
			return nil, fmt.Errorf("%w as %q; the rows are %s", ErrNoRow, name, strings.Join(Names(), ", "))
		}
	}
	return slices.DeleteFunc(rows, func(r row) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return picks(name, r) })
	}), nil
}

// Run tries the rows, and removes all that it made. If ctx ends first, there is no
// result and the error is context.Canceled.
func Run(ctx context.Context, options Options) ([]Result, error) {
	rows, err := pick(options.Rows)
	if err != nil {
		return nil, err
	}
	var (
		mu      sync.Mutex
		results = map[string]Result{}
		left    []error
		running sync.WaitGroup
	)
	progress := options.Progress
	if progress == nil {
		progress = func(int, int) {}
	}
	progress(0, len(rows))
	here := survey(ctx, options)
	room := make(chan struct{}, min(2*runtime.NumCPU(), mostLabs))
	for _, batch := range batches(rows) {
		room <- struct{}{}
		running.Go(func() {
			defer func() { <-room }()
			err := here.try(ctx, batch, func(result Result) {
				mu.Lock()
				defer mu.Unlock()
				results[result.Row] = result
				progress(len(results), len(rows))
			})
			mu.Lock()
			defer mu.Unlock()
			left = append(left, err)
		})
	}
	running.Wait()
	if err := errors.Join(left...); err != nil {
		return nil, err
	} else if ctx.Err() != nil {
		return nil, context.Canceled
	}
	ordered := make([]Result, len(rows))
	for i, r := range rows {
		ordered[i] = results[r.name]
	}
	return ordered, nil
}

// mostLabs bounds the cores that run at once, each of which has workers of its own.
const mostLabs = 8

// batches gives each row a lab of its own, but for those that share one Chrome. They take longest, and so go first.
func batches(rows []row) (all [][]row) {
	var inBrowser []row
	for _, r := range rows {
		if r.needs == browser {
			inBrowser = append(inBrowser, r)
		} else {
			all = append(all, []row{r})
		}
	}
	if len(inBrowser) > 0 {
		all = slices.Insert(all, 0, inBrowser)
	}
	return all
}

// Beside is Run for the window of the person's own core, with its programs. Stop everything cancels it.
func Beside(ctx context.Context, own *core.Core, progress func(done, of int)) (results []Result, err error) {
	err = own.Visit(ctx, func(ctx context.Context, guest core.Options) error {
		results, err = Run(ctx, Options{Worker: guest.Worker, Browser: own.Settings().BrowserPath, Progress: progress})
		return err
	})
	return results, err
}

// Count returns how many rows have a status.
func Count(results []Result, status Status) (n int) {
	for _, result := range results {
		if result.Status == status {
			n++
		}
	}
	return n
}

// Summary words the counts.
func Summary(results []Result) string {
	return say.Text("Passed: %d. Failed: %d. Not run: %d.", Count(results, Passed), Count(results, Failed), Count(results, NotRun))
}
