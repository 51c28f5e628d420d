// Package activity is the screen that shows what tasks have asked, done and been refused.
package activity

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/journal"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
)

// New builds the screen: the list of tasks, or the task that is its subject.
func New(env *screen.Env) fyne.CanvasObject {
	a := &activity{env: env, holder: container.NewStack()}
	if env.Subject == "" {
		a.showTasks()
	} else {
		a.showTask(env.Subject, journal.Match{})
	}
	return a.holder
}

// activity keeps the list while a task is open, so that the person comes back to where they were.
type activity struct {
	env    *screen.Env
	holder *fyne.Container
	tasks  *taskList
	task   part
}

func (a *activity) showTasks() {
	a.task.end()
	if a.tasks == nil {
		a.tasks = newTaskList(a.env, a.showTask)
	}
	look.Fill(a.holder, a.tasks.page)
}

func (a *activity) showTask(id string, match journal.Match) {
	look.Fill(a.holder, newTaskPage(a.task.begin(a.env), id, match, a.showTasks))
}

// part is something on the screen that another takes the place of, such as a search.
type part struct{ cancel context.CancelFunc }

// begin ends what the part was doing, and returns the Env of what it does next.
func (p *part) begin(env *screen.Env) *screen.Env {
	p.end()
	inner := *env
	inner.Context, p.cancel = context.WithCancel(env.Context)
	return &inner
}

func (p *part) end() {
	if p.cancel != nil {
		p.cancel()
	}
}

// when writes a time in figures, which every language reads.
func when(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("2006-01-02 15:04")
}
