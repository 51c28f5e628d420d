package cli

import (
	"cmp"
	"database/sql"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatehouse/app/journal"
	"gatehouse/app/report"
	"gatehouse/internal/plain"
)

func reportCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "report TASK",
		Short: "Explain a task in one HTML page",
		Long: "Writes one page that loads nothing and runs nothing: the timeline, approvals, hosts, files, cost\n" +
			"and screenshots. It goes to stdout if that is piped, and otherwise to a file that only you can read.",
		Example:           "  gatehouse report t7\n  gatehouse report t7 -o incident.html",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeTaskIDs(env),
	}
	asJSON := jsonFlag(command)
	output := command.Flags().StringP("output", "o", "", "write the page to `FILE`, or to stdout for -")
	command.RunE = func(command *cobra.Command, args []string) error {
		return withDatabase(env, func(db *sql.DB) error {
			ctx := command.Context()
			task, err := journal.FindTask(ctx, db, args[0])
			if err != nil {
				return err
			}
			if *output == "-" || *output == "" && !*asJSON && !term.IsTerminal(int(env.out.Fd())) {
				return report.Write(ctx, env.out, env.home, db, task.ID)
			}
			path := fullPath(cmp.Or(*output, "gatehouse-report-"+task.ID+".html"))
			if err := report.Save(ctx, path, env.home, db, task.ID); err != nil {
				return err
			}
			if *asJSON {
				return env.printJSON(map[string]string{"task": task.ID, "file": path})
			}
			_, err = fmt.Fprintln(env.out, "Wrote", plain.Line(path))
			return err
		})
	}
	return command
}
