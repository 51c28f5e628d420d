package cli_test

import (
	"errors"

	"github.com/rogpeppe/go-internal/testscript"

	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/store"
)

// recorded writes a task with one allowed GET into the journal, and sends nothing: `recorded WORKSPACE URL`.
func recorded(ts *testscript.TestScript, _ bool, args []string) {
	h, err := home.At(ts.Getenv("GATEHOUSE_HOME"))
	ts.Check(err)
	ts.Check(h.Create())
	db, err := store.Open(h.Database())
	ts.Check(err)
	j := journal.New(db)
	task, err := j.Begin(journal.TaskInfo{Workspace: args[0]})
	ts.Check(err)
	task.Append("request", map[string]any{"method": "GET", "url": args[1], "decision": "allow"})
	task.Append("result", map[string]any{"tool": "fetch"})
	ts.Check(errors.Join(task.End("done", nil), j.Close(), db.Close()))
}
