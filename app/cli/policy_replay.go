package cli

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"gatehouse/app/journal"
	"gatehouse/app/replay"
	"gatehouse/app/stats"
	"gatehouse/internal/plain"
)

func policyReplayCommand(env *environment) *cobra.Command {
	var filter journal.Filter
	var scope replay.Scope
	var since string
	command := &cobra.Command{
		Use:   "replay FILE",
		Short: "Show which past requests a policy would decide otherwise",
		Long: `Show which past requests a policy would decide otherwise.

If FILE is a workspace's policy, this takes that workspace's tasks, and
otherwise all. Nothing is looked up or sent. The exit code is 0 whatever changes.`,
		Example: `  gatehouse policy replay draft.toml --policy shop
  gatehouse policy replay draft.toml --since 7d --json`,
		Args: cobra.ExactArgs(1),
	}
	command.Flags().Var((*policyName)(&scope.Workspace), "policy", "take only the tasks of this workspace")
	command.Flags().StringVar(&filter.Task, "task", "", "take only the task with this `ID`")
	command.Flags().StringVar(&since, "since", "", "take only requests from this `TIME` on: a date, or an age such as 7d")
	_ = command.RegisterFlagCompletionFunc("task", completeTaskIDs(env)) // fails only for an unknown flag
	command.MarkFlagsMutuallyExclusive("policy", "task")
	asJSON := jsonFlag(command)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		rules, err := replay.LoadRules(env.home, args[0])
		if err != nil {
			return usageError("%w", err)
		}
		if scope.Since, err = stats.ParseSince(since, time.Now()); err != nil {
			return usageError("--since: %w", err)
		}
		if scope.Workspace == "" && filter.Task == "" {
			scope.Workspace = replay.WorkspaceOf(env.home, args[0])
		}
		return withDatabase(env, func(db *sql.DB) error {
			report, err := replay.Run(journal.Rows(cmd.Context(), db, filter), rules, scope)
			if err != nil {
				return err
			}
			if *asJSON {
				return env.printReplayJSON(report, scope.Workspace)
			}
			for _, line := range append([]string{replayHeading(args[0], filter.Task, scope)}, report.Lines()...) {
				if _, err := fmt.Fprintln(env.out, plain.Line(line)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return command
}

func replayHeading(file, task string, scope replay.Scope) string {
	what := "the tasks of every workspace"
	if task != "" {
		what = "task " + task
	} else if scope.Workspace != "" {
		what = fmt.Sprintf("the tasks of the workspace %q", scope.Workspace)
	}
	if !scope.Since.IsZero() {
		what += " since " + scope.Since.Format(time.DateTime)
	}
	return fmt.Sprintf("Replayed %s against %s.", what, file)
}

func (e *environment) printReplayJSON(report replay.Report, workspace string) error {
	for _, group := range report.Groups {
		if err := e.printJSON(struct {
			Type string `json:"type"`
			*replay.Group
		}{"change", group}); err != nil {
			return err
		}
	}
	return e.printJSON(struct {
		Type      string `json:"type"`
		Workspace string `json:"workspace,omitempty"`
		replay.Report
	}{"total", workspace, report})
}
