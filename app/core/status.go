package core

// Status is what a tray icon shows.
type Status struct {
	Stopped bool // everything is, until Resume
	Tasks   int
}

// Status returns the core's present state.
func (c *Core) Status() Status {
	load := c.tasks.Load()
	return Status{Stopped: load.Stopped, Tasks: load.Tasks}
}
