package cli

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gatehouse/app/budget"
	"gatehouse/app/config"
	"gatehouse/app/journal"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// shownTasks is how many finished tasks the table has room for.
const shownTasks = 10

const unseenBill = "Gatehouse counts its own agent's model calls and services' priced operations.\n" +
	"It cannot see an outside MCP client's own model bill."

// costRow is one meter.
type costRow struct {
	Meter     guard.CapKind `json:"meter"`
	Task      string        `json:"task,omitempty"`
	Workspace string        `json:"workspace,omitempty"`
	Open      bool          `json:"open,omitempty"`
	// Cost is a task's own. Its Spent also has what the connection's other tasks cost.
	Cost  *policies.Money `json:"cost,omitempty"`
	Spent policies.Money  `json:"spent"`
	Cap   *policies.Money `json:"cap,omitempty"` // absent if the policy cannot be read
	Extra policies.Money  `json:"extra,omitempty"`
}

func costCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "cost",
		Short: "Show what is spent under the task, workspace and global caps",
		Long:  "Shows the open tasks, those that spent in the last 24 hours, each workspace, and the UTC day.\n\n" + unseenBill,
		Example: "  gatehouse cost\n" +
			"  gatehouse cost --policy shop --json",
		Args: cobra.NoArgs,
	}
	policy, asJSON := env.policyFlag(command), jsonFlag(command)
	flag := command.Flags().Lookup("policy")
	*policy, flag.DefValue, flag.Usage = "", "", "show only this policy's tasks and workspace"
	command.RunE = func(command *cobra.Command, _ []string) error {
		return withDatabase(env, func(db *sql.DB) error {
			rows, err := env.costRows(command.Context(), db, *policy)
			if err != nil {
				return err
			}
			if !*asJSON {
				return env.printCosts(rows)
			}
			for _, row := range rows {
				if err := env.printJSON(row); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return command
}

// costRows returns the tasks, then the workspaces, then the day.
func (e *environment) costRows(ctx context.Context, db *sql.DB, only string) ([]costRow, error) {
	settings, err := config.LoadSettings(e.home)
	if err != nil {
		return nil, err
	}
	ledger := budget.NewLedger(db, time.Now)
	tasks, open, err := costedTasks(ctx, db, ledger)
	if err != nil {
		return nil, err
	}
	workspaces := config.Workspaces(e.home)
	for _, task := range tasks {
		workspaces = append(workspaces, task.Workspace)
	}
	if only != "" {
		if !slices.Contains(workspaces, only) {
			return nil, usageError("there is no policy %s; leave out --policy to see them all", only)
		}
		workspaces = []string{only}
		tasks = slices.DeleteFunc(tasks, func(task budget.TaskCost) bool { return task.Workspace != only })
	}
	slices.Sort(workspaces)
	workspaces = slices.Compact(workspaces)

	report := costReport{ledger: ledger, global: settings.GlobalCap, caps: e.policyCaps(workspaces)}
	for _, task := range tasks {
		report.add(costRow{Meter: guard.TaskCap, Task: task.Task, Open: open[task.Task], Cost: &task.Cost}, task.Payer)
	}
	for _, name := range workspaces {
		report.add(costRow{Meter: guard.WorkspaceCap}, guard.Payer{Workspace: name})
	}
	report.add(costRow{Meter: guard.GlobalCap}, guard.Payer{})
	return report.rows, report.err
}

// costedTasks lists the tasks that have spent lately, and the open ones that have not.
func costedTasks(ctx context.Context, db *sql.DB, ledger *budget.Ledger) (tasks []budget.TaskCost, open map[string]bool, err error) {
	if tasks, err = ledger.Recent(); err != nil {
		return nil, nil, err
	}
	all, err := journal.Tasks(ctx, db)
	open = map[string]bool{}
	for _, task := range all {
		if !task.Ended.IsZero() {
			continue
		}
		open[task.ID] = true
		if !slices.ContainsFunc(tasks, func(listed budget.TaskCost) bool { return listed.Task == task.ID }) {
			tasks = append(tasks, budget.TaskCost{Payer: guard.Payer{Task: task.ID, Workspace: task.Workspace}})
		}
	}
	return tasks, open, err
}

func (e *environment) policyCaps(workspaces []string) map[string]policies.Cost {
	caps := map[string]policies.Cost{}
	for _, name := range workspaces {
		if rules, err := config.LoadRules(e.home, name); err == nil {
			caps[name] = rules.Policy.Cost
		} else {
			e.warn("the caps of %s are not known: %v", name, err)
		}
	}
	return caps
}

// costReport gathers rows, and keeps the first error.
type costReport struct {
	ledger guard.Ledger
	global policies.Money
	caps   map[string]policies.Cost
	rows   []costRow
	err    error
}

func (r *costReport) add(row costRow, payer guard.Payer) {
	caps, known := r.caps[payer.Workspace]
	meters, err := r.ledger.Read(payer, guard.Caps{Task: caps.Task, Workspace: caps.Workspace, Global: r.global})
	meter := meters.Of(row.Meter)
	row.Workspace, row.Spent, row.Extra = payer.Workspace, meter.Spent, meter.Extra
	if known || row.Meter == guard.GlobalCap {
		row.Cap = &meter.Cap
	}
	r.rows, r.err = append(r.rows, row), cmp.Or(r.err, err)
}

func (e *environment) printCosts(rows []costRow) error {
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
		table = append(table, row.cells())
	}
	if err := e.printTable([]string{"METER", "OF", "SPENT", "CAP", "NOTE"}, table); err != nil {
		return err
	}
	_, err := fmt.Fprintln(e.out, "\n"+unseenBill)
	return err
}

func (r costRow) cells() []string {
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
	}
	if r.Cap != nil {
		limit = r.Cap.String()
	}
	if r.Extra > 0 {
		note += fmt.Sprintf("; you added %s", r.Extra)
	}
	return []string{string(r.Meter), of, r.Spent.String(), limit, note}
}
