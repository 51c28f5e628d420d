package replay

import (
	"iter"
	"time"

	"github.com/go-json-experiment/json"

	"gatehouse/app/journal"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Scope chooses among the rows. Its zero value chooses all.
type Scope struct {
	Workspace string
	Since     time.Time
}

type replayer struct {
	rules  *policies.Rules
	scope  Scope
	open   map[string]*task // only the chosen tasks that have not ended, so that memory stays level
	report Report
	groups map[Kind]*Group
}

type task struct{ counted bool }

// Run decides the requests among the rows by the rules, and reports what would change.
func Run(rows iter.Seq2[journal.Row, error], rules *policies.Rules, scope Scope) (Report, error) {
	r := replayer{rules: rules, scope: scope, open: map[string]*task{}, groups: map[Kind]*Group{}}
	r.report.Undecided = map[Doubt]int{}
	for row, err := range rows {
		if err != nil {
			return Report{}, err
		}
		r.take(row)
	}
	r.report.sort()
	return r.report, nil
}

func (r *replayer) take(row journal.Row) {
	switch t := r.open[row.Task]; {
	case row.Type == journal.TypeTaskStart:
		var info journal.TaskInfo
		if r.scope.Workspace == "" || json.Unmarshal(row.Fields, &info) == nil && info.Workspace == r.scope.Workspace {
			r.open[row.Task] = &task{}
		}
	case row.Type == journal.TypeTaskEnd:
		delete(r.open, row.Task)
	case t == nil || row.Time.Before(r.scope.Since):
	default:
		if !t.counted {
			t.counted = true
			r.report.Tasks++
		}
		if row.Type == "request" {
			r.request(row)
		} else if row.Type == "result" && (len(r.rules.Policy.Tools.Deny) > 0 || r.rules.Team != nil) {
			r.tool(row)
		}
	}
}

func (r *replayer) request(row journal.Row) {
	r.report.Requests++
	past, doubt := read(row)
	if doubt != "" {
		r.report.Undecided[doubt]++
		return
	}
	switch now, sure := past.under(r.rules); {
	case !sure:
		r.report.Undecided[UnreadBody]++
	case now.Verdict == past.was():
		r.report.Unchanged++
	default:
		request := past.Request
		r.note(Kind{
			Now: now.Verdict, Was: past.was(), Rule: now.Rule,
			Method: request.Method, Service: request.Service, Origin: request.URL.Origin(),
		}, request.URL.Path(), row.Task)
	}
}

// tool judges a call by its result. One that was denied is no change: the row does not say by what.
func (r *replayer) tool(row journal.Row) {
	var f struct {
		Tool string     `json:"tool"`
		Code fault.Code `json:"code"`
	}
	if json.Unmarshal(row.Fields, &f) != nil || f.Code == fault.Denied || f.Code == fault.NotFound {
		return
	}
	if rule, hidden := r.rules.Policy.Tools.Denies(f.Tool); hidden {
		r.note(Kind{Now: policies.Deny, Was: policies.Allow, Tool: f.Tool, Rule: rule}, "", row.Task)
	}
}
