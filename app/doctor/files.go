package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"gatehouse/app/clients"
	"gatehouse/app/config"
	"gatehouse/app/store"
	"gatehouse/internal/say"
)

func badFile(err error) []Check {
	return found(Failed, err.Error(), say.Text("Open that file, and correct it."))
}

func checkPolicies(_ context.Context, o Options) (checks []Check) {
	names := config.Workspaces(o.Home)
	for _, name := range names {
		rules, err := config.LoadRules(o.Home, name)
		if err == nil {
			err = errors.Join(rules.Local().Test()...)
		}
		if err != nil {
			checks = append(checks, badFile(err)...)
		}
	}
	switch {
	case checks != nil:
		return checks
	case len(names) == 0:
		return fine(say.Text("It will be made at the first start."))
	}
	return fine(say.Text("No errors in %s.", strings.Join(names, ", ")))
}

func checkServices(_ context.Context, o Options) []Check {
	if _, err := config.LoadServices(o.Home); err != nil {
		return badFile(err)
	}
	return fine(say.Text("No errors in %s.", o.Home.Services()))
}

func checkSettings(_ context.Context, o Options) []Check {
	if _, err := config.LoadSettings(o.Home); err != nil {
		return badFile(err)
	}
	return fine(say.Text("No errors in %s.", o.Home.Settings()))
}

func checkDatabase(ctx context.Context, o Options) []Check {
	path := o.Home.Database()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fine(say.Text("It will be made at the first start."))
	}
	switch err := store.Check(ctx, path); {
	case err == nil:
		return fine(say.Text("No errors in %s.", path))
	case errors.Is(err, store.ErrNewer):
		return found(Failed, err.Error(), say.Text("Update Gatehouse."))
	default:
		return found(Failed, err.Error(), say.Text("Quit Gatehouse. Then restore that file from a backup, or move it aside."))
	}
}

func checkClients(_ context.Context, o Options) (checks []Check) {
	var added []string
	for _, client := range o.List() {
		status := Warning
		if client.Dead {
			status = Failed
		}
		switch client.State {
		case clients.Added:
			added = append(added, client.Name)
		case clients.Stale:
			checks = append(checks, found(status, client.Name+": "+client.Problem,
				say.Text("Choose Repair on the Agents screen, or run `gatehouse setup %s`.", client.ID))...)
		case clients.Disabled:
			checks = append(checks, found(Warning, say.Text("Gatehouse is turned off in %s.", client.Name), client.Problem)...)
		case clients.Unreadable:
			checks = append(checks, found(status, client.Problem, say.Text("Open that file, and correct it."))...)
		}
	}
	if added != nil {
		checks = append(checks, fine(say.Text("Gatehouse is added to %s.", strings.Join(added, ", ")))...)
	} else if checks == nil {
		checks = found(Warning, say.Text("Gatehouse is added to none of the agents that it knows."), say.Text("Add it on the Agents screen, or with `gatehouse setup`."))
	}
	return checks
}
