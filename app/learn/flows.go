package learn

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"gatehouse/policies"
)

// flow is a source's data on its way to an entry of a share_with.
type flow struct {
	kind     policies.SourceKind
	name, to string
}

func entryFor(to policies.Destination) string {
	if to.Service != "" {
		return to.Service
	}
	return to.URL.Origin()
}

func (l *lesson) readFlow(f *fields, to policies.Destination) {
	if !spellable("GET", to.URL.Origin()) {
		return
	}
	for _, source := range f.Flow {
		key := flow{source.Kind, source.Name, entryFor(to)}
		if l.flows[key] == nil {
			if len(l.flows) >= maxNames {
				continue
			}
			l.flows[key] = &history{}
		}
		h := l.flows[key]
		h.approved, h.refused = h.approved || f.Refused == "", h.refused || f.Refused != ""
		switch {
		case h.approved && h.refused:
			l.note("You both allowed and refused data from " + l.old.Title(source) + " to go to " + key.to + ", so it may not.")
		case h.approved && source.Kind == policies.FromSignIn:
			l.note("Data from " + l.old.Title(source) + " went to " + key.to + `. Only a question can allow that: set unlisted = "ask".`)
		}
	}
}

// shareWith lists the places that were used, and to which the old policy or the person let the source's data go.
func (l *lesson) shareWith(source policies.Source) []item {
	why := map[string]string{}
	for _, op := range l.sorted {
		to := policies.Destination{URL: op.tries[0].URL, Service: op.service}
		if op.takesData && !l.isHome(source, to) && l.old.MayFlow(source, to) {
			why[entryFor(to)] = ""
		}
	}
	for key, h := range l.flows {
		switch {
		case key.kind != source.Kind || key.name != source.Name:
		case h.refused:
			delete(why, key.to)
		default:
			why[key.to] = "WIDER than your answer: from now on, only an ask rule asks before data goes here"
		}
	}
	return itemsOf(why)
}

func (l *lesson) isHome(source policies.Source, to policies.Destination) bool {
	switch source.Kind {
	case policies.FromService:
		return to.Service == source.Name
	case policies.FromInternal:
		return l.isInternal(to.URL)
	}
	return to.Service == "" && slices.Contains(source.Sites, to.URL.Site())
}

func (l *lesson) isInternal(u *policies.URL) bool {
	_, listed := l.old.SourceOf(policies.Request{URL: u})
	addr, isAddr := u.Addr()
	return listed || u.Hostname() == "localhost" || isAddr && policies.ClassifyAddress(addr) == policies.Internal
}

func hostAndPort(u *policies.URL) string {
	if addr, ok := u.Addr(); ok {
		return netip.AddrPortFrom(addr, uint16(u.Port())).String()
	}
	return strings.TrimSuffix(u.Hostname(), ".") + ":" + strconv.Itoa(u.Port())
}
