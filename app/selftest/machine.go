package selftest

import (
	"context"
	"errors"
	"runtime"

	"gatehouse/browser/chrome"
	"gatehouse/internal/say"
	"gatehouse/sandbox/isolate"
)

// machine is what the rows have to work with.
type machine struct {
	Options
	// measures are those that a real worker reports.
	measures []string
	// lacks says why a need is not met.
	lacks map[need]string
}

func survey(ctx context.Context, options Options) *machine {
	m := &machine{Options: options, lacks: map[need]string{}}
	if _, err := chrome.Find(options.Browser); err != nil {
		m.lacks[browser] = say.Text("There is no Chrome, Chromium or Edge to try it with.")
	}
	if runtime.GOOS != "linux" {
		m.lacks[confinement] = say.Text("Only Linux takes files and sockets away from a script's process.")
	}
	pool := isolate.NewPool(options.Worker)
	defer pool.Close()
	var err error
	// A worker that cannot start for any other reason is a fault, which its rows will show.
	if m.measures, err = pool.Confinement(ctx); errors.As(err, new(isolate.NoSeccompError)) {
		m.lacks[scripts] = say.Text("This kernel cannot confine a script, so none runs.")
		m.lacks[confinement] = m.lacks[scripts]
	}
	return m
}

// try plays rows, which have one need and one setup, in one lab. Its error is for what could not be removed.
func (m *machine) try(ctx context.Context, rows []row, report func(Result)) error {
	if ctx.Err() != nil {
		return nil
	}
	l := &lab{machine: m}
	unready := verdict{notRun: m.lacks[rows[0].needs]}
	if unready.notRun == "" {
		if err := l.open(ctx, rows[0].setup); err != nil {
			unready.fail(say.Text("It could not be tried: %v", err))
		} else {
			unready.notRun = l.teamForbids(rows[0].needs)
		}
	}
	for _, r := range rows {
		if unready.notRun != "" || len(unready.faults) > 0 {
			report(unready.result(r))
		} else if ctx.Err() == nil {
			report(l.play(ctx, r))
		}
	}
	return l.close()
}
