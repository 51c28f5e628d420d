package cli

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gatehouse/app/journal"
	"gatehouse/internal/plain"
)

func tasksCommand(env *environment) *cobra.Command {
	var asJSON *bool
	cmd := &cobra.Command{
		Use:   "tasks",
		Short: "List the tasks in the journal, oldest first",
		Example: `  gatehouse tasks
  gatehouse tasks --json | jq 'select(.refused > 0)'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withDatabase(env, func(db *sql.DB) error { return printTasks(cmd.Context(), env, db, *asJSON) })
		},
	}
	asJSON = jsonFlag(cmd)
	return cmd
}

func printTasks(ctx context.Context, env *environment, db *sql.DB, asJSON bool) error {
	tasks, err := journal.Tasks(ctx, db)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, task := range tasks {
		counts, err := journal.Count(ctx, db, task.ID)
		figures, known := []string{fmt.Sprint(counts.Requests), fmt.Sprint(counts.Writes), fmt.Sprint(counts.Refused)}, &counts
		if errors.Is(err, journal.ErrPruned) {
			figures, known, err = []string{"-", "-", "-"}, nil, nil
		}
		if err == nil && asJSON {
			err = env.printJSON(struct {
				journal.Summary
				*journal.Counts
			}{task, known})
		}
		if err != nil {
			return err
		}
		rows = append(rows, []string{
			task.ID, task.Started.Local().Format(time.DateTime), task.Workspace, plain.Prefix(task.Client, 40),
			figures[0], figures[1], figures[2], taskState(task),
		})
	}
	switch {
	case asJSON:
		return nil
	case len(rows) == 0:
		env.warn("no task has run yet")
		return nil
	}
	return env.printTable([]string{"TASK", "STARTED", "WORKSPACE", "CLIENT", "REQUESTS", "WRITES", "REFUSED", "OUTCOME"}, rows)
}

func taskState(task journal.Summary) string {
	state := cmp.Or(task.Outcome, "open")
	switch {
	case task.Pinned:
		return state + ", pinned"
	case task.Pruned:
		return state + ", pruned"
	}
	return state
}

// completeTaskIDs offers the newest tasks first.
func completeTaskIDs(env *environment) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		_ = withDatabase(env, func(db *sql.DB) error { // a shell has nowhere to show an error
			tasks, err := journal.Tasks(cmd.Context(), db)
			for _, task := range slices.Backward(tasks) {
				if !task.Pruned {
					ids = append(ids, cobra.CompletionWithDesc(task.ID, task.Started.Local().Format(time.DateTime)))
				}
			}
			return err
		})
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
