package cli

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"gatehouse/app/stats"
)

func statsCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "stats",
		Short: "Sum up refusals, limits, errors, durations and questions, by day and policy",
		Example: "  gatehouse stats --since 7d\n" +
			"  gatehouse stats --by task --policy shop --json",
		Args: cobra.NoArgs,
	}
	by := command.Flags().String("by", "", "give a row to each `day|policy|task`, not to each day and policy")
	since := command.Flags().String("since", "", "count only tasks begun since `WHEN`: a date such as 2026-01-31, or an age such as 7d or 12h")
	policy, asJSON := env.policyFlag(command), jsonFlag(command)
	flag := command.Flags().Lookup("policy")
	*policy, flag.DefValue, flag.Usage = "", "", "count only this policy's tasks"
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		query := stats.Query{Policy: *policy}
		if query.By, err = stats.ParseBy(*by); err != nil {
			return usageError("--by: %w", err)
		}
		if query.Since, err = stats.ParseSince(*since, time.Now()); err != nil {
			return usageError("--since: %w", err)
		}
		return withDatabase(env, func(db *sql.DB) error {
			if *asJSON {
				return stats.Read(command.Context(), db, query, func(f stats.Figures) error { return env.printJSON(f) })
			}
			return env.printStats(command.Context(), db, query)
		})
	}
	return command
}

func (e *environment) printStats(ctx context.Context, db *sql.DB, query stats.Query) error {
	var rows [][]string
	var total stats.Figures
	err := stats.Read(ctx, db, query, func(f stats.Figures) error {
		rows, total = append(rows, append(statsNames(query.By, f), statsCells(f)...)), f
		return nil
	})
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		e.warn("the journal has no such tasks")
		return nil
	}
	rows[len(rows)-1][0] = "total"
	header := append(statsNames(query.By, stats.Figures{Task: "TASK", Day: "DAY", Policy: "POLICY"}),
		"TASKS", "REFUSED", "NOISE", "LIMITS", "ERRORS", "ASKED/TASK", "SIGNS", "TASK TIME", "CALL TIME")
	if err := e.printTable(header, rows); err != nil {
		return err
	}
	fmt.Fprintln(e.out, "\nTimes are the median / the 95th percentile. NOISE is what pages were refused by themselves.")
	if total.Pruned > 0 {
		fmt.Fprintln(e.out, "Pruned tasks have no rows left, and count under TASKS only.")
	}
	return nil
}

func statsNames(by stats.By, f stats.Figures) []string {
	switch by {
	case stats.ByDay:
		return []string{f.Day}
	case stats.ByPolicy:
		return []string{f.Policy}
	case stats.ByTask:
		return []string{f.Task, f.Day, f.Policy}
	}
	return []string{f.Day, f.Policy}
}

func statsCells(f stats.Figures) []string {
	tasks := fmt.Sprint(f.Tasks)
	if f.Pruned > 0 {
		tasks += fmt.Sprintf(" (%d pruned)", f.Pruned)
	}
	if f.Counts == nil {
		return []string{tasks, "-", "-", "-", "-", "-", "-", "-", "-"}
	}
	return []string{
		tasks, fmt.Sprintf("%d of %d (%.0f%%)", f.Refused, f.Actions, 100*f.RefusalRate), fmt.Sprint(f.PageNoise), fmt.Sprint(f.LimitsHit),
		fmt.Sprint(f.ToolErrors), fmt.Sprintf("%.1f", f.QuestionsPerTask), fmt.Sprint(f.Signs), spreadWords(f.TaskTime), spreadWords(f.CallTime),
	}
}

func spreadWords(spread *stats.Spread) string {
	if spread == nil {
		return "-"
	}
	words := func(ms int64) string {
		if ms < 1000 {
			return fmt.Sprintf("%dms", ms)
		}
		return (time.Duration(ms) * time.Millisecond).Round(time.Second / 10).String()
	}
	return words(spread.Median) + " / " + words(spread.P95)
}
