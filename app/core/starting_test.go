package core

import (
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gatehouse/app/journal"
	"gatehouse/app/skills"
	"gatehouse/app/task"
	"gatehouse/internal/xtest"
	"gatehouse/sandbox/fault"
)

func startAlone(t *testing.T) *Core {
	t.Helper()
	c, err := Start(rivalOptions(t, t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// awaitIn returns once one goroutine is in all of the functions. Its callers cannot be parallel tests.
func awaitIn(t *testing.T, functions ...string) {
	t.Helper()
	stacks := make([]byte, 4<<20)
	xtest.Until(t, functions[0], func() bool {
		return slices.ContainsFunc(strings.Split(string(stacks[:runtime.Stack(stacks, true)]), "\n\n"), func(stack string) bool {
			return !slices.ContainsFunc(functions, func(name string) bool { return !strings.Contains(stack, name+"(") })
		})
	})
}

// stallStart runs call, and returns while the first row of its task waits for the journal.
// finish lets the journal go on, and waits for call.
func stallStart(t *testing.T, c *Core, call func()) (finish func()) {
	t.Helper()
	stalled, released := make(chan struct{}), make(chan struct{})
	c.journal.AfterWrite(sync.OnceFunc(func() {
		close(stalled)
		<-released
	}))
	c.journal.Note("stall", nil)
	<-stalled
	var calling sync.WaitGroup
	calling.Go(call)
	finish = sync.OnceFunc(func() {
		close(released)
		calling.Wait()
	})
	t.Cleanup(finish)
	awaitIn(t, "journal.(*Journal).Begin")
	return finish
}

// recorded returns one field of each row of that type.
func recorded(t *testing.T, c *Core, rowType, field string) (values []string) {
	t.Helper()
	for row, err := range journal.Rows(t.Context(), c.db, journal.Filter{}) {
		var fields map[string]any
		if err != nil || json.Unmarshal(row.Fields, &fields) != nil {
			t.Fatalf("read %s: %v", row.Fields, err)
		}
		if value, ok := fields[field].(string); ok && row.Type == rowType {
			values = append(values, value)
		}
	}
	return values
}

func TestATaskThatWaitsForTheJournalHoldsNobodyUpAndMissesNoEnd(t *testing.T) {
	for name, want := range map[string]struct {
		meanwhile func(*testing.T, *Core)
		code      fault.Code
		outcome   string
	}{
		"nothing": {func(*testing.T, *Core) {}, "", "ended"},
		"a stop": {func(t *testing.T, c *Core) {
			if err := c.StopEverything(); err != nil {
				t.Error(err)
			}
		}, fault.Stopped, "stopped"},
		"a shutdown": {func(t *testing.T, c *Core) {
			go c.tasks.Close()
			awaitIn(t, "sync.(*WaitGroup).Wait", "task.(*Connection).close")
		}, fault.Stopped, "shutdown"},
	} {
		t.Run(name, func(t *testing.T) {
			c := startAlone(t)
			connection, err := c.tasks.Connect(task.Options{Policy: "default", OneOff: true})
			if err != nil {
				t.Fatal(err)
			}
			var code fault.Code
			finish := stallStart(t, c, func() {
				if failure := connection.Call(t.Context(), task.Call{Tool: "list_skills"}).Error; failure != nil {
					code = failure.Code
				}
			})
			listed := make(chan task.Load, 1)
			go func() { listed <- c.tasks.Load() }()
			xtest.Until(t, "the load", func() bool { return len(listed) == 1 })
			want.meanwhile(t, c)
			finish()
			connection.Close()
			if got := recorded(t, c, journal.TypeTaskEnd, "outcome"); code != want.code || !slices.Equal(got, []string{want.outcome}) {
				t.Errorf("the call gave %q, and the tasks ended as %q", code, got)
			}
			if calls := recorded(t, c, "call", "tool"); (len(calls) > 0) != (want.code == "") {
				t.Errorf("the calls were %q", calls)
			}
		})
	}
}

func TestTheSkillThatWasCheckedIsTheOneThatRuns(t *testing.T) {
	c := startAlone(t)
	shelf := skills.Open(c.Home(), "default")
	if err := shelf.Save(skills.Skill{Name: "sum", Code: "return 'seen'"}, nil); err != nil {
		t.Fatal(err)
	}
	seen, err := shelf.Get("sum")
	if err != nil {
		t.Fatal(err)
	}
	// With no worker it fails, but only once its source is in the journal.
	finish := stallStart(t, c, func() { _, _ = c.RunSkill(t.Context(), "default", seen, nil) })
	if err := shelf.Save(skills.Skill{Name: "sum", Code: "return 'swapped'"}, &seen); err != nil {
		t.Fatal(err)
	}
	finish()
	if ran := recorded(t, c, "skill", "code"); len(ran) != 1 || !strings.Contains(ran[0], "seen") {
		t.Errorf("it loaded %q", ran)
	}
}
