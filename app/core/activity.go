package core

import "gatehouse/app/task"

// Running lists the tasks that have not ended, newest first.
func (c *Core) Running() []task.Running { return c.tasks.Running() }

// StopTask ends one task, and returns once it is over. Its agent needs the person's leave to start another.
func (c *Core) StopTask(id string) error { return c.tasks.Stop(id) }
