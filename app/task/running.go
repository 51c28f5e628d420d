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
