package contract

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gatehouse/internal/say"
	"gatehouse/policies"
)

// SourceName names where private data came from, in the person's language.
func SourceName(source policies.Source) string {
	switch source.Kind {
	case policies.FromFiles:
		return say.Text("your folder")
	case policies.FromInternal:
		return say.Text("your private network")
	default:
		return cmp.Or(source.Name, strings.Join(source.Sites, ", "))
	}
}

func flows(rules *policies.Rules) (terms []Term) {
	p := rules.Policy
	for _, name := range Accounts(rules) {
		if access := p.Services[name]; access.Private || rules.TeamCallsPrivate(name) {
			terms = append(terms, sharing(rules, policies.Source{Kind: policies.FromService, Name: name}, access.ShareWith)...)
		} else {
			terms = append(terms, ruling(policies.Allow, say.Text("From %s to anywhere: its data is not private", serviceTitle(rules, name))))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Logins)) {
		terms = append(terms, sharing(rules, policies.Source{Kind: policies.FromLogin, Name: name}, p.Logins[name].ShareWith)...)
	}
	terms = slices.Concat(terms,
		sharing(rules, policies.Source{Kind: policies.FromInternal}, p.Network.ShareWith),
		sharing(rules, policies.Source{Kind: policies.FromFiles}, p.Files.ShareWith))
	if len(terms) == 0 {
		return []Term{ruling(p.Network.Unlisted, say.Text("Taking data out of the account, folder or private site that it came from"))}
	}
	return append(terms, ruling(p.Network.Unlisted, say.Text("Taking private data anywhere else")))
}

// sharing words one `share_with`, and sets apart the entries that the team holds back.
func sharing(rules *policies.Rules, from policies.Source, with []string) (terms []Term) {
	places := map[leeway][]string{}
	for _, entry := range widestFirst(with) {
		team := teamOnFlow(rules, from, entry)
		if strings.Contains(entry, "://") {
			places[team] = append(places[team], place(entry))
		} else {
			places[team] = append(places[team], serviceTitle(rules, entry))
		}
	}
	source := SourceName(from)
	if from.Kind == policies.FromService {
		source = serviceTitle(rules, from.Name)
	}
	for _, most := range verdicts {
		for _, least := range verdicts {
			if team := (leeway{least, most}); places[team] != nil {
				terms = append(terms, heldTo(team, policies.Allow, say.Text("From %s to %s", source, list(places[team]))))
			}
		}
	}
	return terms
}

// unnamed fills a wildcard with a host and a port that a team would cover only with a wildcard of its own.
var unnamed = strings.NewReplacer(":*", ":1", "*", "unnamed.invalid")

// teamOnFlow is what the team lets a flow to an entry have. For one with a wildcard, the most is not known.
func teamOnFlow(rules *policies.Rules, from policies.Source, entry string) leeway {
	origins, name := []string{entry}, ""
	if service := rules.Services[entry]; service != nil {
		origins, name = service.Origins, entry
	}
	team := leeway{least: policies.Allow, most: policies.Deny}
	for _, origin := range origins {
		u, err := policies.ParseURL(unnamed.Replace(origin))
		if err != nil {
			return asWritten(entry)
		}
		verdict := rules.TeamFlow(from, policies.Destination{URL: u, Service: name}).Verdict
		if team = team.with(leeway{verdict, verdict}); strings.Contains(origin, "*") {
			team.most = policies.Allow
		}
	}
	return team
}
