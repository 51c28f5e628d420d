package clients

import (
	"os/exec"

	"gatehouse/internal/say"
)

// State is how a client stands to Gatehouse.
type State string

// The states.
const (
	NotFound   State = "not_found" // there is no sign of the client
	NotAdded   State = "not_added"
	Added      State = "added"
	Stale      State = "stale"    // it has an entry, which Add would mend
	Disabled   State = "disabled" // the person has turned its entry off, which Add leaves so
	Unreadable State = "unreadable"
)

// Status is a client's state, and a row of `setup --json`.
type Status struct {
	ID       string `json:"client"`
	Name     string `json:"name"`
	File     string `json:"file"`
	State    State  `json:"state"`
	Policy   string `json:"policy,omitempty"`
	Problem  string `json:"problem,omitempty"`
	OwnTools string `json:"own_tools"`
	// Dead is set if the entry's program cannot be run at all.
	Dead bool `json:"-"`
}

// Warning tells of the client's own tools, and how to turn them off.
func (s Status) Warning() string {
	return say.Text("%s has tools of its own that run code or reach the web. They are outside Gatehouse, which can neither see nor stop them.", s.Name) + "\n" + s.OwnTools
}

// List returns every client's status.
func (s Setup) List() (list []Status) {
	for _, c := range All() {
		list = append(list, s.Status(c))
	}
	return list
}

// Status reads a client's file.
func (s Setup) Status(c Client) Status {
	status := Status{ID: c.ID, Name: c.Name, File: c.File, OwnTools: c.OwnTools, State: NotFound}
	if !c.installed() {
		return status
	}
	f, err := c.read()
	if err != nil {
		status.State, status.Problem = Unreadable, err.Error()
		return status
	}
	e := f.entry()
	if !s.ours(e) {
		status.State = NotAdded
		return status
	}
	status.State, status.Policy = Stale, e.policy()
	program, err := exec.LookPath(e.command())
	switch {
	case e["enabled"] == false || e["disabled"] == true:
		status.State, status.Problem = Disabled, say.Text("Its entry is turned off. Turn it on in %s to use Gatehouse.", c.Name)
	case err != nil:
		status.Problem, status.Dead = say.Text("It starts %s, which is not there.", e.command()), true
	case !sameFile(program, s.Program):
		status.Problem = say.Text("It starts another copy of Gatehouse, %s.", program)
	case !s.usesHome(e):
		status.Problem = say.Text("It uses another of Gatehouse's homes.")
	case !s.hasPolicy(status.Policy):
		status.Problem = noPolicyError(status.Policy).Error()
	case len(s.timeouts(c, e)) > 0:
		status.Problem = say.Text("It would give up on a call before you have had time to answer.")
	default:
		status.State = Added
	}
	return status
}
