package tools

import (
	"slices"

	"gatehouse/policies"
)

const teamNote = "The team's rules hold over the others, by method and URL. The stricter decision wins, " +
	"so allow here means only that the team has no objection. Nobody on this computer can lift them."

// teamAccess is what the team's policy holds back. Limits and caps are lowered where they stand.
type teamAccess struct {
	Name     string        `json:"name,omitempty"`
	Note     string        `json:"note"`
	Network  teamNetwork   `json:"network"`
	Services []teamService `json:"services,omitempty"`
	// Fixed are the limits and caps whose figure is the team's.
	Fixed []string `json:"fixed,omitempty"`
}

// A list that is a pointer is absent if the team sets none, and empty if it allows nothing.
type teamNetwork struct {
	ruleLists
	Unlisted string    `json:"unlisted"`
	Internal *[]string `json:"internal,omitempty"`
}

type teamService struct {
	serviceAccess
	Types     []string  `json:"types,omitempty"`
	ShareWith *[]string `json:"share_with,omitempty"`
}

// team describes the ceiling. With a service, it has only those of the team's that share an origin with it.
func (p *picker) team(rules *policies.Rules, service string) *teamAccess {
	t := rules.Team
	if t == nil {
		return nil
	}
	ifSet := func(key string, list []string) *[]string {
		if !t.Sets(key) {
			return nil
		}
		return new(append([]string{}, list...))
	}
	n := t.Policy.Network
	out := &teamAccess{
		Name: t.Name, Note: teamNote, Fixed: rules.TeamsFigures(),
		Network: teamNetwork{p.rules(n.Allow, n.Ask, n.Deny), n.Unlisted.String(), ifSet("network.internal", n.Internal.Strings())},
	}
	for _, name := range sortedKeys(t.Services) {
		theirs, granted := *t.Services[name], t.Policy.Services[name]
		if service != "" && !slices.ContainsFunc(rules.Services[service].Origins, func(origin string) bool { return slices.Contains(theirs.Origins, origin) }) {
			continue
		}
		if theirs.BuiltIn { // its operations are too many to show, and a search has the decision on each
			theirs = policies.Service{Name: theirs.Name, Title: theirs.Title, Origins: theirs.Origins}
		}
		out.Services = append(out.Services, teamService{p.service(&theirs, granted), granted.Types, ifSet("services."+name+".share_with", granted.ShareWith)})
	}
	return out
}
