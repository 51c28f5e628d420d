package policies

import (
	"math"
	"strings"
)

// TeamPrefix begins the name of each rule that is the team's.
const TeamPrefix = "team."

// NoCeiling is the value of a limit or cap that a team policy omits.
const NoCeiling = math.MaxInt64

// Team is a ceiling over every local policy. It allows nothing: where it says
// Allow, it only has no objection. It is never changed, and is safe for concurrent use.
type Team struct {
	Name   string
	Serial int64
	Hash   string // hex SHA-256 of the file's bytes
	// Closed says why nothing is allowed, if the real team policy cannot be trusted.
	Closed string

	Ledger              string
	GlobalCap, FleetCap *Money

	// Policy holds the widest value for each key that the file omits. Sets tells
	// an omitted list from an empty one.
	Policy   *Policy
	Services map[string]*Service

	set   map[string]bool
	homes map[site]teamHome
}

// teamHome is one origin of one of the team's services.
type teamHome struct {
	service string
	scheme  string
}

func openTeam() *Team {
	return &Team{
		Services: map[string]*Service{}, set: map[string]bool{}, homes: map[site]teamHome{},
		Policy: &Policy{
			Network:   Network{Unlisted: Allow},
			Browser:   Browser{Evaluate: Allow, Uploads: Allow},
			Downloads: Downloads{MaxSize: NoCeiling},
			Files:     Files{Export: Allow},
			Limits: Limits{
				Time: NoCeiling, Idle: NoCeiling, ScriptTime: NoCeiling, Memory: NoCeiling, BytesIn: NoCeiling,
				BytesOut: NoCeiling, Response: NoCeiling, Disk: NoCeiling, Requests: NoCeiling, Tabs: math.MaxInt,
			},
			Cost: Cost{Task: NoCeiling, Workspace: NoCeiling},
		},
	}
}

// ClosedTeam returns the ceiling that allows nothing, for when the real one cannot be trusted.
func ClosedTeam(reason string) *Team {
	t := openTeam()
	if t.Closed = reason; reason == "" {
		t.Closed = "the team's policy cannot be trusted"
	}
	return t
}

// Sets reports whether the file has a key or table whose empty value is a ceiling
// too, such as "network.internal", "programs" or "services.shop.share_with".
func (t *Team) Sets(key string) bool { return t.set[key] }

// IsTeamRule reports whether a decision's rule, as the journal keeps it, is the team's.
func IsTeamRule(rule string) bool { return strings.HasPrefix(rule, TeamPrefix) }

// serviceAt returns the team's service at a URL's host and port, or nil. It also
// finds one by a scheme that is not its own, and then exact is false.
func (t *Team) serviceAt(u *URL) (s *Service, exact bool) {
	home, found := t.homes[site{u.name(), u.port}]
	if !found && u.port == 80 && !u.isLoopback() {
		home, found = t.homes[site{u.name(), 443}]
	}
	if !found {
		return nil, false
	}
	return t.Services[home.service], defaultPort(home.scheme) == defaultPort(u.scheme)
}

// own makes a decision the team's. Only a yes to the very action can answer it.
func (t *Team) own(d Decision, why string) Decision {
	whose := "the team's policy"
	if t.Name != "" {
		whose += " " + quote(t.Name)
	}
	d.Team, d.OnceOnly, d.Rule = true, true, TeamPrefix+d.Rule
	if d.Verdict == Deny {
		d.Reason = why + ", and " + whose + " refuses it. Only the team's administrator can change that"
	} else {
		d.Reason = why + ", and " + whose + " has the person asked each time"
	}
	return d
}

const closedRule = TeamPrefix + "policy"

func (t *Team) closedDecision() Decision {
	return Decision{Rule: closedRule, Reason: t.Closed, Team: true, Write: true, OnceOnly: true}
}
