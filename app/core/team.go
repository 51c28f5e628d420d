package core

import (
	"gatehouse/app/team"
	"gatehouse/policies"
)

// Team returns the team's ceiling, or nil if there is no team.
func (c *Core) Team() *policies.Team { return c.files.Team().Ceiling }

// recordTeam journals each change in how the team policy stands, and tells of any fault.
func (c *Core) recordTeam(status team.Status) {
	c.journal.Note("team", status)
	if notice := status.Notice(); notice != "" {
		c.options.Notice(notice)
	}
}
