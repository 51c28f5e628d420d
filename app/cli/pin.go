package cli

import (
	"database/sql"
	"fmt"

	"github.com/spf13/cobra"

	"gatehouse/app/journal"
)

func pinCommand(env *environment) *cobra.Command {
	return pinningCommand(env, true, "pin", "Keep a task's rows and files as evidence, whatever journal.keep says",
		"%s is pinned: its rows and files stay until you unpin it.\n")
}

func unpinCommand(env *environment) *cobra.Command {
	return pinningCommand(env, false, "unpin", "Let a pinned task be pruned again",
		"%s is not pinned: it is pruned once it is older than journal.keep.\n")
}

func pinningCommand(env *environment, pinned bool, name, short, done string) *cobra.Command {
	return &cobra.Command{
		Use:               name + " TASK",
		Short:             short,
		Example:           "  gatehouse " + name + " t3",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeTaskIDs(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withDatabase(env, func(db *sql.DB) error {
				task, err := journal.Pin(cmd.Context(), db, args[0], pinned)
				if err == nil {
					_, err = fmt.Fprintf(cmd.OutOrStdout(), done, task.ID)
				}
				return err
			})
		},
	}
}
