package contract

import (
	"maps"
	"slices"

	"gatehouse/internal/say"
	"gatehouse/policies"
)

// ceiling words what a team policy holds back. The limits, files and tools of the other sections are under it already.
func ceiling(t *policies.Team) []Section {
	if t == nil {
		return nil
	}
	title := say.Text("Your team's policy")
	if t.Name != "" {
		title = say.Text("Your team's policy: %s", t.Name)
	}
	if t.Closed != "" {
		return []Section{{title, []Term{ruling(policies.Deny, say.Text("Every action")), fact(t.Closed)}}}
	}
	n := t.Policy.Network
	terms := slices.Concat([]Term{fact(say.Text("It outranks everything below, and only your team's administrator can change it."))},
		patterns(policies.Patterns{}, n.Ask, n.Deny, asWritten))
	if n.Unlisted != policies.Allow {
		for _, open := range patterns(n.Allow, policies.Patterns{}, policies.Patterns{}, asWritten) {
			terms = append(terms, leftToYou(open.Text))
		}
		terms = append(terms, ruling(n.Unlisted, say.Text("Any request that the team does not list")))
	}
	if deny := t.Policy.Tools.Deny; len(deny) > 0 {
		terms = append(terms, ruling(policies.Deny, say.Text("Using these tools: %s", list(deny))))
	}
	if t.Sets("network.internal") || t.Sets("network.share_with") || t.Sets("files.share_with") || t.Sets("logins") {
		terms = append(terms, fact(say.Text("It also limits private hosts, saved logins or where private data may go.")))
	}
	sections := []Section{{title, terms}}
	for _, name := range slices.Sorted(maps.Keys(t.Services)) {
		sections = append(sections, Section{say.Text("Your team's policy: %s", t.Services[name].Title), ceilingAt(t, name)})
	}
	return sections
}

func leftToYou(action string) Term { return fact(say.Text("Left to your own policy: %s", action)) }

func ceilingAt(t *policies.Team, name string) []Term {
	access := t.Policy.Services[name]
	terms := slices.Concat([]Term{
		ruling(access.Reads, say.Text("Reading from the account")), ruling(access.Writes, say.Text("Changing or sending anything")),
	}, patterns(access.Allow, access.Ask, access.Deny, asWritten))
	for i, term := range terms {
		if *term.Verdict == policies.Allow {
			terms[i] = leftToYou(term.Text)
		}
	}
	if access.Private {
		terms = append(terms, fact(say.Text("Its data is private, whatever your own policy says.")))
	}
	if len(access.Types) > 0 {
		terms = append(terms, fact(say.Text("Agents receive only replies of these types: %s.", list(access.Types))))
	}
	if len(access.Prices) > 0 {
		terms = append(terms, fact(say.Text("Some calls have a price, which counts toward the caps.")))
	}
	return terms
}

// leeway is the least and the most that the team lets the actions of one term have.
type leeway struct{ least, most policies.Verdict }

func (l leeway) with(other leeway) leeway {
	return leeway{min(l.least, other.least), max(l.most, other.most)}
}

// heldTo is a ruling of the person's own, or the team's if that lets it have less.
func heldTo(team leeway, own policies.Verdict, action string) Term {
	switch {
	case team.most < own:
		return ruling(team.most, say.Text("%s (your team's policy overrides yours)", action))
	case team.least < own:
		return ruling(own, say.Text("%s (only in part: your team's policy limits it)", action))
	}
	return ruling(own, action)
}

// underTeam is for the person's rules for a service or, with "", for websites.
func underTeam(rules *policies.Rules, service string) func(pattern string) leeway {
	if rules.Team == nil {
		return asWritten
	}
	return func(pattern string) leeway {
		return leeway{rules.TeamLeastOnRule(service, pattern), rules.TeamOnRule(service, pattern)}
	}
}

func asWritten(string) leeway { return leeway{policies.Allow, policies.Allow} }
