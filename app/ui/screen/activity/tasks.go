package activity

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/history"
	"gatehouse/app/journal"
	"gatehouse/app/timeline"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// taskList is every task, under a search.
type taskList struct {
	env     *screen.Env
	page    fyne.CanvasObject
	rows    *rows[history.Task]
	search  history.Search
	reading part
	// readMore asks for the next page, if there is one.
	readMore func()
}

func newTaskList(env *screen.Env, open func(id string, match journal.Match)) *taskList {
	l := &taskList{env: env}
	l.rows = newRows(func(task history.Task) int64 { return task.Number }, l.newRow, func(task history.Task) { open(task.ID, l.search.Within(task)) })
	controls := look.Column(look.Tight*2,
		look.Row(searchField(say.Text("Search by site, address, tool, agent or task"), &l.search.Text, l.find), l.policyPicker()),
		look.Beside(
			filter(say.Text("Running now"), &l.search.Running, l.find),
			filter(say.Text("Refusals"), &l.search.Refusals, l.find),
			filter(say.Text("Writes"), &l.search.Writes, l.find)))
	l.page = look.Page(say.Text("Activity"), say.Text("What agents asked for, what was done, and what came back."), under(controls, l.rows.Container))
	l.find()
	return l
}

func (l *taskList) policyPicker() fyne.CanvasObject {
	picker := widget.NewSelect(nil, nil)
	all := say.Text("All policies")
	picker.PlaceHolder = all
	picker.OnChanged = func(name string) {
		if l.search.Workspace = name; name == all {
			l.search.Workspace = ""
		}
		l.find()
	}
	go func() {
		names := append([]string{all}, l.env.Core.Policies()...)
		l.env.Do(func() { picker.SetOptions(names) })
	}()
	return look.Edged(picker)
}

// find starts the search anew, and gives up the one before.
func (l *taskList) find() {
	search := l.search
	tasks := l.env.Core.FindTasks(search)
	var pages atomic.Int32
	pages.Store(1)
	l.rows.say(loading())
	var again func()
	again = screen.Follow(l.reading.begin(l.env), func(ctx context.Context) (history.TaskList, error) {
		return tasks.Read(ctx, int(pages.Load()))
	}, func(list history.TaskList, err error) {
		l.readMore = func() {
			if list.More && pages.CompareAndSwap(int32(list.Pages), int32(list.Pages+1)) {
				again()
			}
		}
		switch {
		case err != nil:
			l.rows.say(unreadable(err))
		case len(list.Tasks) > 0:
			l.rows.show(list.Tasks)
		case search != history.Search{}:
			l.rows.say(nothingFound())
		case list.Used:
			l.rows.say(look.Empty(theme.HistoryIcon(), say.Text("Earlier tasks are no longer kept"), say.Text("Each task appears here as it runs, step by step.")))
		default:
			l.rows.say(look.Empty(theme.HistoryIcon(), say.Text("No agent has worked here yet"), say.Text("Each task appears here as it runs, step by step."),
				look.Primary(say.Text("Set up an agent"), func() { l.env.Open(screen.Agents, "") })))
		}
	})
}

func (l *taskList) newRow() (fyne.CanvasObject, func(int, history.Task)) {
	name, note := look.Strong("").Line(), look.Note("").Line()
	files, refused, outcome := look.NewPill(), look.NewPill(), look.NewPill()
	badges := container.New(layout.NewCustomPaddedHBoxLayout(8), files.Container, refused.Container, outcome.Container)
	return look.Row(look.Column(look.Tight, name, note), badges), func(index int, task history.Task) {
		if index >= len(l.rows.items)-history.TaskPage/4 {
			l.readMore()
		}
		name.Set(client(task.Summary))
		note.Set(about(task.Summary))
		files.Set(look.Caution, say.Count(task.Files, "%d file to review", "%d files to review"))
		if task.AtLeast {
			refused.Set(look.Bad, say.Text("Refused: %d+", task.Refused))
		} else {
			refused.Set(look.Bad, say.Text("Refused: %d", task.Refused))
		}
		files.Hidden, refused.Hidden = task.Files == 0, task.Refused == 0
		outcome.Set(state(task.Summary))
	}
}

func client(task journal.Summary) string { return cmp.Or(task.Client, say.Text("An unnamed agent")) }

func about(task journal.Summary) string {
	parts := []string{when(task.Started), task.ID, task.Workspace}
	if task.Pinned {
		parts = append(parts, say.Text("Pinned"))
	}
	return strings.Join(parts, " · ")
}

func state(task journal.Summary) (look.Tone, string) {
	if task.Ended.IsZero() {
		return look.Good, say.Text("Running now")
	}
	return look.Neutral, timeline.Outcome(task.Outcome)
}
