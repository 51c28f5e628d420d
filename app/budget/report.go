package budget

import (
	"cmp"
	"slices"

	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// MemberMeter is the kind of a row that has one member's part of the fleet's spending, and no cap.
const MemberMeter guard.CapKind = "member"

// Row is one meter.
type Row struct {
	Meter     guard.CapKind `json:"meter"`
	Task      string        `json:"task,omitempty"`
	Workspace string        `json:"workspace,omitempty"`
	Member    string        `json:"member,omitempty"`
	Open      bool          `json:"open,omitempty"`
	// Cost is a task's own. Its Spent also has what the connection's other tasks cost.
	Cost  *policies.Money `json:"cost,omitempty"`
	Spent policies.Money  `json:"spent"`
	Cap   *policies.Money `json:"cap,omitempty"` // absent if the policy cannot be read
	Extra policies.Money  `json:"extra,omitempty"`
}

// Survey says which meters to read.
type Survey struct {
	Recent     []TaskCost
	Open       []guard.Payer // the tasks that have not ended, whether or not they have spent
	SkipEnded  bool
	Workspaces []string // to which those of the tasks are added
	Global     policies.Money
	Team       *policies.Team // nil if there is none
	// Caps returns a workspace's caps, or nil if they are not known.
	Caps func(workspace string) *policies.Cost
}

// Rows returns the meters of the tasks, then the workspaces, then the day.
func (l *Ledger) Rows(s Survey) (rows []Row, err error) {
	tasks, open := slices.Clone(s.Recent), map[string]bool{}
	for _, payer := range s.Open {
		open[payer.Task] = true
		if !slices.ContainsFunc(tasks, func(listed TaskCost) bool { return listed.Task == payer.Task }) {
			tasks = append(tasks, TaskCost{Payer: payer})
		}
	}
	workspaces := slices.Clone(s.Workspaces)
	for _, task := range tasks {
		workspaces = append(workspaces, task.Workspace)
	}
	slices.Sort(workspaces)
	workspaces = slices.Compact(workspaces)
	caps := map[string]*policies.Cost{"": {}}
	for _, name := range workspaces {
		caps[name] = s.Caps(name)
	}
	add := func(row Row, payer guard.Payer) {
		own := cmp.Or(caps[payer.Workspace], &policies.Cost{})
		meters, failed := l.Read(payer, guard.Caps{Task: own.Task, Workspace: own.Workspace, Global: s.Global, Team: s.Team})
		meter := meters.Of(row.Meter)
		row.Workspace, row.Spent, row.Extra = payer.Workspace, meter.Spent, meter.Extra
		if caps[payer.Workspace] != nil {
			row.Cap = &meter.Cap
		}
		rows, err = append(rows, row), cmp.Or(err, failed)
	}
	for _, task := range tasks {
		if open[task.Task] || !s.SkipEnded {
			add(Row{Meter: guard.TaskCap, Task: task.Task, Open: open[task.Task], Cost: &task.Cost}, task.Payer)
		}
	}
	for _, name := range workspaces {
		add(Row{Meter: guard.WorkspaceCap}, guard.Payer{Workspace: name})
	}
	add(Row{Meter: guard.GlobalCap}, guard.Payer{})
	return rows, err
}

// Costliest returns up to n of the tasks that cost anything, dearest first. Each is listed once,
// whichever allowances it spent from.
func Costliest(recent []TaskCost, n int) (tasks []TaskCost) {
	at := map[string]int{}
	for _, task := range recent {
		if i, seen := at[task.Task]; seen {
			tasks[i].Cost += task.Cost
		} else if task.Cost > 0 {
			at[task.Task], tasks = len(tasks), append(tasks, task)
		}
	}
	slices.SortStableFunc(tasks, func(a, b TaskCost) int { return cmp.Compare(b.Cost, a.Cost) })
	return tasks[:min(n, len(tasks))]
}
