package cli

import (
	"database/sql"
	"io"

	"github.com/spf13/cobra"

	"gatehouse/app/learn"
)

func policyLearnCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "learn TASK...",
		Short: "Print the smallest policy under which a task passes again",
		Long: `Print the smallest policy under which a task passes again.

Ids become *, approved writes become ask, and what was refused stays out. Read
it before you use it: a hijacked task teaches a hijacked policy.`,
		Example: `  gatehouse policy learn t3 > draft.toml
  gatehouse policy learn t3 t4 t7`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeTaskIDs(env),
	}
	asJSON := jsonFlag(command)
	command.RunE = func(cmd *cobra.Command, tasks []string) error {
		return withDatabase(env, func(db *sql.DB) error {
			learned, err := learn.FromTasks(cmd.Context(), db, env.home, tasks)
			if err != nil {
				return err
			}
			if *asJSON {
				return env.printJSON(learned)
			}
			_, err = io.WriteString(env.out, learned.Policy)
			return err
		})
	}
	return command
}
