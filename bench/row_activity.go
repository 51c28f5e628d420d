package main

import (
	"fmt"
	"path/filepath"

	"gatehouse/app/history"
	"gatehouse/app/home"
	"gatehouse/app/store"
)

const (
	smallJournal = 1000
	largeJournal = 1_000_000
	// shortTask is small enough for the small journal to fill the list's first page too.
	shortTask = 22
)

var (
	activityRow     = activityOf("activity", "open Activity and its newest task, among short tasks", largeJournal, shortTask)
	activityTaskRow = activityOf("activity-task", "open Activity and its one task, which has every row", largeJournal, largeJournal)
)

func activityOf(name, work string, rows, taskRows int) row {
	return row{
		name: name, work: work, ours: fmt.Sprintf("%d rows", rows), peer: fmt.Sprintf("%d rows", smallJournal), unit: milliseconds, atMost: 2,
		setUp: func(s *stage) (ours, peer side, err error) {
			if ours, err = s.openActivity("large", rows, taskRows); err != nil {
				return nil, nil, err
			}
			peer, err = s.openActivity("small", smallJournal, min(taskRows, smallJournal))
			return ours, peer, err
		},
	}
}

// openActivity reads what the screen does before it draws its list, and then a task's timeline.
func (s *stage) openActivity(name string, rows, taskRows int) (side, error) {
	h, err := home.At(filepath.Join(s.dir, name))
	if err == nil {
		err = h.Create()
	}
	if err == nil {
		err = fillJournal(h, rows, taskRows)
	}
	if err != nil {
		return nil, err
	}
	db, err := store.Open(h.Database())
	if err != nil {
		return nil, err
	}
	s.onClose(func() { _ = db.Close() })
	return meanTime(20, func() error {
		list, err := (&history.Tasks{Home: h, DB: db}).Read(s.ctx, 1)
		if err != nil {
			return err
		} else if want := min(history.TaskPage, rows/taskRows); len(list.Tasks) != want {
			return fmt.Errorf("the list has %d tasks, not %d", len(list.Tasks), want)
		}
		steps, err := (&history.Steps{Home: h, DB: db, Task: list.Tasks[0].ID}).Read(s.ctx, 1)
		if err == nil && len(steps.Steps) < shortTask/2 {
			return fmt.Errorf("the timeline has only %d steps", len(steps.Steps))
		}
		return err
	}), nil
}
