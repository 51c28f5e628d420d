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
	places := map[policies.Verdict][]string{}
	for _, entry := range widestFirst(with) {
		most := teamOnFlow(rules, from, entry)
		if strings.Contains(entry, "://") {
			places[most] = append(places[most], place(entry))
		} else {
			places[most] = append(places[most], serviceTitle(rules, entry))
		}
	}
	source := SourceName(from)
	if from.Kind == policies.FromService {
		source = serviceTitle(rules, from.Name)
	}
	for _, most := range verdicts {
		if places[most] != nil {
			terms = append(terms, heldTo(most, policies.Allow, say.Text("From %s to %s", source, list(places[most]))))
		}
	}
	return terms
}

// teamOnFlow is the most that the team lets a flow to an entry have. For one with a wildcard, that is not known.
func teamOnFlow(rules *policies.Rules, from policies.Source, entry string) policies.Verdict {
	origins, name := []string{entry}, ""
	if service := rules.Services[entry]; service != nil {
		origins, name = service.Origins, entry
	}
	most := policies.Deny
	for _, origin := range origins {
		u, err := policies.ParseURL(origin)
		if err != nil || strings.Contains(origin, "*") {
			return policies.Allow
		}
		most = max(most, rules.TeamFlow(from, policies.Destination{URL: u, Service: name}).Verdict)
	}
	return most
}
