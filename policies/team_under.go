package policies

import (
	"maps"
	"slices"
)

// Under returns rules that allow only what both r and the team do. A nil team is no ceiling.
func (r *Rules) Under(t *Team) *Rules {
	if t == nil || r == nil || r.Policy == nil {
		return r
	}
	local := r.Local()
	p := local.Policy.lowered(t.Policy)
	p.Tools.team = t
	if t.Sets("browser.page_load") {
		p.Browser.PageLoad = p.Browser.PageLoad && t.Policy.Browser.PageLoad
	}
	if t.Sets("downloads.types") {
		p.Downloads.Types = common(p.Downloads.Types, t.Policy.Downloads.Types)
	}
	if t.Sets("logins") || t.Closed != "" {
		p.Logins = inBoth(p.Logins, t.Policy.Logins)
	}
	if t.Sets("programs") {
		p.Programs = maps.Clone(p.Programs)
		maps.DeleteFunc(p.Programs, func(_ string, program Program) bool { return !t.pins(program) })
	}
	return &Rules{Policy: p, Services: local.Services, Team: t, local: local}
}

// Local returns the rules without the team's ceiling. They are for judging a
// person's own file, never for deciding an action.
func (r *Rules) Local() *Rules {
	if r != nil && r.local != nil {
		return r.local
	}
	return r
}

// Under is Rules.Under for the settings. The team's ledger replaces the person's.
func (s *Settings) Under(t *Team) *Settings {
	if t == nil {
		return s
	}
	both := *s
	if t.GlobalCap != nil {
		both.GlobalCap = min(s.GlobalCap, *t.GlobalCap)
	}
	if t.FleetCap != nil && (s.FleetCap == nil || *t.FleetCap < *s.FleetCap) {
		both.FleetCap = t.FleetCap
	}
	if t.Ledger != "" {
		both.Ledger = t.Ledger
	}
	both.Model.NoDiscount = t.capsSpending()
	return &both
}

// Judge takes a tool's decision, tightens it if the policy has been narrowed since, and
// names the team if the ceiling is what decided.
func (r *Rules) Judge(d Decision) Decision {
	if now, known := r.Policy.verdictOf(d.Rule); known && now < d.Verdict {
		d.Verdict, d.Reason = now, "the policy changed meanwhile"
	}
	t := r.Team
	switch {
	case t == nil || d.Team:
		return d
	case t.Closed != "":
		return t.closedDecision()
	case d.Rule == "programs" && t.Sets("programs"):
		d.Reason += ". Of its programs, only those run whose hashes the team's policy lists"
		return d
	}
	ceiling, known := t.Policy.verdictOf(d.Rule)
	if !known || ceiling == Allow || d.Verdict < ceiling {
		return d
	}
	d.Verdict = ceiling
	return t.own(d, "this comes under "+d.Rule)
}

// verdictOf returns the value of a key that decides a tool's action.
func (p *Policy) verdictOf(key string) (verdict Verdict, known bool) {
	switch key {
	case "browser.evaluate":
		return p.Browser.Evaluate, true
	case "browser.uploads":
		return p.Browser.Uploads, true
	case "files.export":
		return p.Files.Export, true
	}
	return Deny, false
}

// deniesTool is Tools.Denies for the team, which may be nil.
func (t *Team) deniesTool(name string) (rule string, denied bool) {
	if t == nil {
		return "", false
	}
	if t.Closed != "" {
		return closedRule + ": " + t.Closed, true
	}
	rule, denied = t.Policy.Tools.Denies(name)
	return TeamPrefix + rule, denied
}

// Hides reports whether a tool is left out of the list that agents see. A closed
// ceiling hides none, so that an agent can call one and be told the reason.
func (t Tools) Hides(name string) bool {
	if t.team != nil && t.team.Closed != "" {
		t.team = nil
	}
	_, denied := t.Denies(name)
	return denied
}

// RefusesType returns the team's rule, if it has one, that keeps a reply of this type from the agent.
func (t *Team) RefusesType(from *URL, contentType string) (rule string, accepted []string) {
	if t == nil {
		return "", nil
	}
	s, _ := t.serviceAt(from)
	if s == nil || t.Policy.Services[s.Name].AcceptsType(contentType) {
		return "", nil
	}
	return TeamPrefix + "services." + s.Name + ".types", slices.Clone(t.Policy.Services[s.Name].Types)
}
