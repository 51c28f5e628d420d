package policies

import (
	"slices"
	"strings"
)

// SourceKind is a kind of private source. Its values are stored.
type SourceKind string

// The kinds of private source.
const (
	FromService  SourceKind = "service"
	FromInternal SourceKind = "internal" // the internal hosts, taken as one
	FromFiles    SourceKind = "files"    // the input folder
	FromLogin    SourceKind = "login"    // the sites of a saved login
	FromSignIn   SourceKind = "sign_in"  // the sites of a hand-over
)

// Source is something private that an agent can read. To have read it leaves a
// mark, after which data may go only to that source and to its `share_with`.
type Source struct {
	Kind  SourceKind `json:"kind"`
	Name  string     `json:"name,omitempty"`  // of a service or a login
	Sites []string   `json:"sites,omitempty"` // that are signed in
	// Team is the team's name for the service, if the team calls it private. No local name or edit changes it.
	Team string `json:"team,omitempty"`
}

// ID tells one source from another.
func (s Source) ID() string {
	id := strings.TrimSpace(string(s.Kind) + " " + s.Name + " " + strings.Join(s.Sites, " "))
	if s.Team != "" {
		id += " " + TeamPrefix + s.Team
	}
	return id
}

// Destination is where an action would take data.
type Destination struct {
	URL     *URL
	Service string // whose credential goes along, if one does
}

// ID is the service, or else the site. Without the credential a service's own
// host is only a site, since the agent could bring somebody else's.
func (d Destination) ID() string {
	if d.Service != "" {
		return d.Service
	}
	return d.URL.Site()
}

// ShareWith returns the entries of a `share_with` that stand for the destination.
func (d Destination) ShareWith() []string {
	id := d.ID()
	scheme, domain, isSite := strings.Cut(id, "://")
	if _, named := d.URL.registrableDomain(); !isSite || !named {
		return []string{id}
	}
	if d.URL.port != defaultPort(d.URL.scheme) {
		domain += ":*"
	}
	return []string{scheme + "://" + domain, scheme + "://*." + domain}
}

// SourceOf returns the private source that a request reads, other than a signed-in site.
func (r *Rules) SourceOf(req Request) (Source, bool) {
	if r.Team != nil {
		source, private := r.local.SourceOf(req)
		if req.Service != "" {
			source.Team = r.Team.privateAt(req.URL)
		}
		return source, private || source.Team != ""
	}
	if req.Service != "" {
		return Source{Kind: FromService, Name: req.Service}, r.Policy.Services[req.Service].Private
	}
	return Source{Kind: FromInternal}, r.Policy.Network.Internal.contains(req.URL) ||
		r.pending != nil && r.pending.Policy.Network.Internal.contains(req.URL)
}

// MayFlow reports whether the policy lets a source's data go to a destination unasked.
func (r *Rules) MayFlow(from Source, to Destination) bool {
	if r.Team != nil {
		return r.local.MayFlow(from, to) && r.TeamFlow(from, to).Verdict == Allow
	}
	if r.pending != nil && !r.pending.MayFlow(from, to) {
		return false
	}
	var home bool
	switch from.Kind {
	case FromService:
		access, named := r.Policy.Services[from.Name]
		home = to.Service == from.Name || named && !access.Private && from.Team == ""
	case FromInternal:
		home = r.Policy.Network.Internal.contains(to.URL)
	case FromLogin, FromSignIn:
		home = to.Service == "" && slices.Contains(from.Sites, to.URL.Site())
	}
	shared, _ := r.shareWith(from)
	return home || slices.ContainsFunc(shared, to.isNamedBy)
}

// SharingTable returns the table of the policy's file whose `share_with` is the
// source's, or nil if it has none.
func (r *Rules) SharingTable(from Source) []string {
	_, table := r.shareWith(from)
	return table
}

func (r *Rules) shareWith(from Source) (entries, table []string) {
	switch from.Kind {
	case FromService:
		if access, named := r.Policy.Services[from.Name]; named {
			return access.ShareWith, []string{"services", from.Name}
		}
	case FromLogin:
		if login, named := r.Policy.Logins[from.Name]; named {
			return login.ShareWith, []string{"logins", from.Name}
		}
	case FromInternal:
		return r.Policy.Network.ShareWith, []string{"network"}
	case FromFiles:
		return r.Policy.Files.ShareWith, []string{"files"}
	}
	return nil, nil
}

// isNamedBy reports whether an entry of a `share_with`, a service or an origin, covers the destination.
func (d Destination) isNamedBy(entry string) bool {
	if !strings.Contains(entry, "://") {
		return entry == d.Service
	}
	p, err := parsePattern(entry, noMethods)
	if err != nil || defaultPort(p.scheme) != defaultPort(d.URL.scheme) {
		return false
	}
	for s := range sitesOf(d.URL) {
		if s == p.site {
			return true
		}
	}
	return false
}

// Title names a source for a person.
func (r *Rules) Title(s Source) string {
	switch s.Kind {
	case FromService:
		if service := r.Services[s.Name]; service != nil {
			return service.Title
		}
		return s.Name
	case FromInternal:
		return "your internal hosts"
	case FromFiles:
		return "your folder"
	}
	return "your account at " + strings.ReplaceAll(strings.Join(s.Sites, ", "), "https://", "")
}

// DestinationTitle names a destination for a person.
func (r *Rules) DestinationTitle(d Destination) string {
	if d.Service != "" {
		return r.Title(Source{Kind: FromService, Name: d.Service})
	}
	return strings.TrimPrefix(d.ID(), "https://")
}
