package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"gatehouse/app/config"
	"gatehouse/app/team"
	"gatehouse/internal/plain"
)

func teamCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "team",
		Short: "Show which team policy holds on this machine",
		Long: `Show which team policy holds on this machine.

If it comes from an address, this fetches it first, and a running Gatehouse
takes it up. The exit code is 1 if it cannot be trusted, so that nothing is allowed.`,
		Example: "  gatehouse team\n  gatehouse team --json",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		status := config.FetchTeam(cmd.Context(), env.home)
		switch {
		case *asJSON:
			err = env.printJSON(status)
		case status.State == team.None:
			_, err = fmt.Fprintln(env.out, plain.Line("This machine has no team policy. An admin would put it in "+cmp.Or(status.Folder, "the system's folder")+"."))
		case status.State == team.InForce:
			_, err = fmt.Fprintf(env.out, "Team     %s\nSerial   %d\nSHA-256  %s\nFrom     %s\n",
				plain.Line(status.Name), status.Serial, status.Hash, plain.Line(cmp.Or(status.Address, status.Folder)))
		}
		if notice := status.Notice(); notice != "" {
			env.warn("%s", notice)
		}
		if err == nil && status.State == team.Closed {
			err = exitError{code: exitFailed}
		}
		return err
	}
	return command
}
