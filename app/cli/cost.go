package cli

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"gatehouse/app/budget"
	"gatehouse/app/config"
	"gatehouse/app/core"
	"gatehouse/app/fleet"
	"gatehouse/app/stats"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// shownTasks is how many finished tasks the table has room for.
const shownTasks = 10

const unseenBill = "Gatehouse counts its own agent's model calls and services' priced operations.\n" +
	"It cannot see an outside MCP client's own model bill."

func costCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "cost",
		Short: "Show what is spent under the task, workspace, global and fleet caps",
		Long:  "Shows the open tasks, those that spent in the last 24 hours, each workspace, and the UTC day.\nWith cost.ledger, it shows the fleet by member too.\n\n" + unseenBill,
		Example: "  gatehouse cost\n" +
			"  gatehouse cost --policy shop --json",
		Args: cobra.NoArgs,
	}
	policy, asJSON := env.policyFlag(command), jsonFlag(command)
	flag := command.Flags().Lookup("policy")
	*policy, flag.DefValue, flag.Usage = "", "", "show only this policy's tasks and workspace"
	command.RunE = func(command *cobra.Command, _ []string) error {
		return withDatabase(env, func(db *sql.DB) error {
			settings, err := config.LoadSettings(env.home)
			if err != nil {
				return err
			}
			rows, err := env.costRows(command.Context(), db, settings.GlobalCap, *policy)
			if err != nil {
				return err
			}
			shared, unreached := fleet.Today(command.Context(), settings, core.OpenVault(env.home))
			if rows = append(rows, shared...); !*asJSON {
				return cmp.Or(env.printCosts(rows), unreached)
			}
			for _, row := range rows {
				if err := env.printJSON(row); err != nil {
					return err
				}
			}
			return unreached
		})
	}
	return command
}

func (e *environment) costRows(ctx context.Context, db *sql.DB, global policies.Money, only string) ([]budget.Row, error) {
	rows, err := stats.Meters(ctx, e.home, db, global, func(policy string, err error) {
		if only == "" || policy == only {
			e.warn("the caps of %s are not known: %v", policy, err)
		}
	})
	if err != nil || only == "" {
		return rows, err
	}
	rows = slices.DeleteFunc(rows, func(row budget.Row) bool { return row.Meter != guard.GlobalCap && row.Workspace != only })
	if len(rows) == 1 {
		return nil, usageError("there is no policy %s; leave out --policy to see them all", only)
	}
	return rows, nil
}

func (e *environment) printCosts(rows []budget.Row) error {
	hidden := -shownTasks
	for _, row := range rows {
		if row.Meter == guard.TaskCap && !row.Open {
			hidden++
		}
	}
	if hidden > 0 {
		e.warn("%d earlier tasks are left out; --json lists them", hidden)
	}
	var table [][]string
	for _, row := range rows {
		if hidden > 0 && row.Meter == guard.TaskCap && !row.Open {
			hidden--
			continue
		}
		table = append(table, costCells(row))
	}
	if err := e.printTable([]string{"METER", "OF", "SPENT", "CAP", "NOTE"}, table); err != nil {
		return err
	}
	_, err := fmt.Fprintln(e.out, "\n"+unseenBill)
	return err
}

func costCells(r budget.Row) []string {
	of, note, limit := "all workspaces", "today (UTC)", "unknown"
	switch r.Meter {
	case guard.TaskCap:
		of, note = r.Task+" ("+r.Workspace+")", "ended"
		if r.Open {
			note = "open"
		}
		if *r.Cost != r.Spent {
			note += fmt.Sprintf("; %s its own, the rest its connection's", r.Cost)
		}
	case guard.WorkspaceCap:
		of, note = r.Workspace, "last 24 hours"
	case guard.FleetCap:
		of = "all members"
	case budget.MemberMeter:
		of, limit = r.Member, "-"
	}
	if r.Cap != nil {
		limit = r.Cap.String()
	}
	if r.Extra > 0 {
		note += fmt.Sprintf("; you added %s", r.Extra)
	}
	return []string{string(r.Meter), of, r.Spent.String(), limit, note}
}
