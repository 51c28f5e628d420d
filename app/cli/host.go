package cli

import (
	"context"
	"errors"

	"golang.org/x/term"

	"gatehouse/app/ask"
	"gatehouse/app/control"
	"gatehouse/app/core"
	"gatehouse/app/task"
)

// startCore hosts a core in this process.
func (e *environment) startCore(options core.Options) (*core.Core, error) {
	options.Home = e.home
	options.Notice = func(message string) { e.warn("%s", message) }
	return core.Start(options)
}

// askOnTerminal answers a core's questions from this terminal until the core ends.
func (e *environment) askOnTerminal(hosted *core.Core) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-hosted.Done()
		cancel()
	}()
	e.asksHere = true
	width, _, _ := term.GetSize(int(e.errOut.Fd())) // zero stands for not known
	go ask.Terminal{In: e.in, Out: e.errOut, Width: width, Typed: e.typed}.Serve(ctx, hosted.Questions())
}

// joinOrHost returns a client of the running core or, with none, of one that
// this process hosts until leave is called. If asks is set, the terminal is
// that core's approver.
func (e *environment) joinOrHost(ctx context.Context, options *task.Options, asks bool) (client *control.Client, leave func(), err error) {
	// Another process may take the home between the look and the start, and end again.
	const tries = 5
	for range tries {
		if client, err = control.Dial(ctx, e.home, options); err == nil {
			return client, client.Close, nil
		} else if !errors.Is(err, control.ErrNoCore) {
			return nil, nil, err
		}
		var hosted *core.Core
		if hosted, err = e.startCore(core.Options{Approver: asks, Terminal: true}); errors.Is(err, core.ErrRunning) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		if asks {
			e.askOnTerminal(hosted)
		}
		if client, err = control.Dial(ctx, e.home, options); err != nil {
			hosted.Close()
			return nil, nil, err
		}
		return client, func() {
			client.Close()
			hosted.CloseWhenQuiet(ctx)
		}, nil
	}
	return nil, nil, err
}
