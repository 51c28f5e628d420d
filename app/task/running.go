package task

import (
	"cmp"
	"slices"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// Running is a task that has not ended.
type Running struct {
	ID, Client, Workspace string
	Started               time.Time
	HasBrowser            bool
}

// Running lists the tasks that have not ended, newest first.
func (m *Manager) Running() []Running {
	var list []Running
	for _, t := range m.tasks() {
		list = append(list, Running{t.id, t.client, t.connection.options.Policy, t.started, t.env.Browser.IsOpen()})
	}
	slices.SortFunc(list, func(a, b Running) int { return cmp.Or(len(b.ID)-len(a.ID), cmp.Compare(b.ID, a.ID)) })
	return list
}

func (m *Manager) tasks() (tasks []*task) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for c := range m.connections {
		if t := c.current(); t != nil {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

func (m *Manager) find(id string) (*task, error) {
	for _, t := range m.tasks() {
		if t.id == id {
			return t, nil
		}
	}
	return nil, fault.New(fault.NotFound, "the task %.40q is no longer running", id)
}

// Guard returns a running task's guard.
func (m *Manager) Guard(id string) (*guard.Guard, error) {
	t, err := m.find(id)
	if err != nil {
		return nil, err
	}
	return t.env.Guard, nil
}

// Watch returns a view of a running task's browser that takes no input.
func (m *Manager) Watch(id string) (guard.View, error) {
	t, err := m.find(id)
	if err != nil {
		return nil, err
	}
	return t.env.Browser.Watch(), nil
}

// Refuses reports whether any of the person's refusals, named as in the journal, still stands.
func (m *Manager) Refuses(names []string) bool {
	return slices.ContainsFunc(m.allowances(), func(a *guard.Allowance) bool { return a.Refuses(names) })
}

// Undo takes those refusals back, so that the person may be asked again.
func (m *Manager) Undo(id string, names []string) {
	for _, allowance := range m.allowances() {
		allowance.Undo(names)
	}
	m.Journal.Note("refusal_undone", map[string]any{"of_task": id, "undo": names})
}

func (m *Manager) allowances() (all []*guard.Allowance) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for c := range m.connections {
		c.mu.Lock()
		all = append(all, c.allowance)
		c.mu.Unlock()
	}
	return all
}
