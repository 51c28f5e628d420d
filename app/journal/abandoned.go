package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// OutcomeAbandoned is the outcome of a task whose core ended before it did.
const OutcomeAbandoned = "abandoned"

// TypeUnsettled marks an abandoned task's write that may or may not have arrived.
const TypeUnsettled = "unsettled"

// CloseAbandoned ends each task that is still open, marks its writes that have
// no outcome, and returns the tasks' ids. It is for a core that holds the
// home's lock and has begun no task yet.
func (j *Journal) CloseAbandoned() ([]string, error) {
	ctx := context.Background()
	var open []int64
	err := each(ctx, j.db, `SELECT id FROM tasks WHERE ended = 0 AND id > 0 ORDER BY id`, nil, func(rows *sql.Rows) error {
		open = append(open, 0)
		return rows.Scan(&open[len(open)-1])
	})
	if err != nil {
		return nil, fmt.Errorf("look for abandoned tasks: %w", err)
	}
	var ids []string
	for _, number := range open {
		task := &Task{journal: j, number: number}
		if err := task.markUnsettled(ctx); err != nil {
			return ids, err
		}
		if err := task.End(OutcomeAbandoned, nil); err != nil {
			return ids, err
		}
		ids = append(ids, task.ID())
	}
	return ids, nil
}

// actionFields are those by which the rows of one action are paired.
type actionFields struct {
	Action  int64  `json:"action"`
	Method  string `json:"method,omitempty"`
	URL     string `json:"url,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Write   bool   `json:"write,omitempty"`
	Refused string `json:"refused,omitempty"`
	Outcome string `json:"outcome"`
}

func (t *Task) markUnsettled(ctx context.Context) error {
	writes := map[int64]actionFields{}
	for row, err := range Rows(ctx, t.journal.db, Filter{Task: t.ID()}) {
		if err != nil {
			return err
		}
		var fields actionFields
		if json.Unmarshal(row.Fields, &fields) != nil {
			continue
		}
		switch row.Type {
		case "request", "use":
			if fields.Write && fields.Refused == "" {
				fields.Outcome = "unknown"
				writes[fields.Action] = fields
			}
		case "reply", "used", TypeUnsettled:
			delete(writes, fields.Action)
		}
	}
	for _, action := range slices.Sorted(maps.Keys(writes)) {
		t.Append(TypeUnsettled, writes[action])
	}
	return nil
}
