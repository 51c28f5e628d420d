package policies

import "slices"

// privateAt names the team's service at u, if the team calls its data private.
func (t *Team) privateAt(u *URL) string {
	if s, _ := t.serviceAt(u); s != nil && t.Policy.Services[s.Name].Private {
		return s.Name
	}
	return ""
}

// TeamFlow is what the team alone says about taking a source's data to a destination.
func (r *Rules) TeamFlow(from Source, to Destination) Decision {
	t := r.Team
	if t == nil {
		return Decision{Verdict: Allow}
	}
	if t.Closed != "" {
		return t.closedDecision()
	}
	key, lacks := r.teamListLacking(from, to)
	if !lacks {
		return Decision{Verdict: Allow}
	}
	return t.own(Decision{Verdict: min(Ask, t.Policy.Network.Unlisted), Rule: key}, "the team does not share this data with that destination")
}

// teamListLacking finds a `share_with` of the team's that binds the source and does not name the destination.
func (r *Rules) teamListLacking(from Source, to Destination) (key string, lacks bool) {
	t := r.Team
	var entries []string
	var home bool
	switch from.Kind {
	case FromService:
		for _, name := range r.teamServicesOf(from) {
			key = "services." + name + ".share_with"
			if t.Sets(key) && !t.names(append([]string{name}, t.Policy.Services[name].ShareWith...), to) {
				return key, true
			}
		}
		return "", false
	case FromInternal:
		// Unless the team lists the internal hosts, a person could call any host one.
		key, entries, home = "network.share_with", t.Policy.Network.ShareWith, t.Policy.Network.Internal.contains(to.URL)
	case FromFiles:
		key, entries = "files.share_with", t.Policy.Files.ShareWith
	case FromLogin:
		key, entries = "logins."+from.Name+".share_with", t.Policy.Logins[from.Name].ShareWith
		home = to.Service == "" && slices.Contains(from.Sites, to.URL.Site())
	}
	return key, t.Sets(key) && !home && !t.names(entries, to)
}

// teamServicesOf goes by the local service's origins only for what was read before the team called it private.
func (r *Rules) teamServicesOf(from Source) (names []string) {
	if r.Team.Services[from.Team] != nil {
		return []string{from.Team}
	}
	if local := r.Services[from.Name]; local != nil {
		for _, origin := range local.Origins {
			if u, err := ParseURL(origin); err == nil {
				names = append(names, r.Team.privateAt(u))
			}
		}
	}
	return names
}

// names reports whether an entry covers the destination. A service's name stands
// for its origins with a credential, whatever the person calls that service.
func (t *Team) names(entries []string, to Destination) bool {
	s, exact := t.serviceAt(to.URL)
	if exact && to.Service != "" {
		to.Service = s.Name
	} else {
		to.Service = ""
	}
	return slices.ContainsFunc(entries, to.isNamedBy)
}
