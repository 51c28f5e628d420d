package doctor

import (
	"cmp"
	"context"

	"gatehouse/app/config"
	"gatehouse/app/team"
	"gatehouse/internal/say"
)

func checkTeam(ctx context.Context, o Options) []Check {
	status := config.FetchTeam(ctx, o.Home)
	switch {
	case status.State == team.None:
		return fine(say.Text("This machine has no team policy."))
	case status.State == team.Closed:
		return found(Failed, say.Text("The team policy cannot be trusted, so nothing is allowed."), status.Problem)
	case status.Problem != "":
		return found(Warning, say.Text("The team policy could not be refreshed, so serial %d stays in force.", status.Serial), status.Problem)
	}
	return fine(say.Text("Serial %d is in force, from %s.", status.Serial, cmp.Or(status.Address, status.Folder)))
}
