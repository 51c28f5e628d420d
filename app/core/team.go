package core

import "gatehouse/app/team"

// recordTeam journals each change in how the team policy stands, and tells of any fault.
func (c *Core) recordTeam(status team.Status) {
	c.journal.Note("team", status)
	if notice := status.Notice(); notice != "" {
		c.options.Notice(notice)
	}
}
