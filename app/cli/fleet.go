package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"gatehouse/app/fleet"
)

func fleetCommand(env *environment) *cobra.Command {
	const example = "  gatehouse fleet schema | sudo -u postgres psql -v ON_ERROR_STOP=1 gatehouse"
	return groupCommand(&cobra.Command{
		Use: "fleet", Short: "Prepare the database that holds a team to one daily cap", Example: example,
	}, &cobra.Command{
		Use:     "schema",
		Short:   "Print the SQL that prepares PostgreSQL as a fleet's ledger; it is safe to run again",
		Example: example,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprint(env.out, fleet.Schema)
			return err
		},
	})
}
