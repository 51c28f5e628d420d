package policies

import (
	"reflect"
	"slices"
)

// newAccess describes a service that the policy did not name before.
func (w *widenings) newAccess(name string, access ServiceAccess, service *Service) {
	table := "services." + name
	if service == nil {
		w.add("%s: tasks may use this service, once it has a file", table)
	} else {
		w.add("%s: tasks may use this service, at %q", table, service.Origins)
	}
	w.access(table, ServiceAccess{Private: true, Types: access.Types, Prices: access.Prices}, access)
}

func (w *widenings) access(table string, was, now ServiceAccess) {
	w.loosened(table+".reads", was.Reads, now.Reads)
	w.loosened(table+".writes", was.Writes, now.Writes)
	w.rules(table, [3]Patterns{was.Allow, was.Ask, was.Deny}, [3]Patterns{now.Allow, now.Ask, now.Deny})
	if was.Private && !now.Private {
		w.add("%s.private: its data may go anywhere that tasks can reach", table)
	}
	w.shared(table, was.ShareWith, now.ShareWith)
	if len(was.Types) > 0 {
		if len(now.Types) == 0 {
			w.add("%s.types: allows replies of any type", table)
		}
		w.each(table, ".types: allows replies of the type %q", was.Types, now.Types)
	}
	if !slices.EqualFunc(was.Prices, now.Prices, func(a, b Price) bool {
		return a.Amount == b.Amount && slices.Equal(a.Operations.Strings(), b.Operations.Strings())
	}) {
		w.add("%s.price: changes what calls count toward the caps", table)
	}
}

// service compares two versions of a service's file, as a policy with this access uses it.
func (w *widenings) service(name string, access ServiceAccess, was, now *Service) {
	label := "service " + name
	switch {
	case now == nil || was == now:
		return
	case was == nil || was.BuiltIn != now.BuiltIn:
		w.add("%s: is newly defined, at %q", label, now.Origins)
		return
	}
	// Even with fewer origins, or another order, a bare path may go elsewhere.
	if !slices.Equal(was.Origins, now.Origins) {
		w.add("%s: is at %q in place of %q", label, now.Origins, was.Origins)
	}
	w.each(label, ": a bare path may go to %q", was.placed(), now.placed())
	w.each(label, ": a bare path may no longer go to %q", now.placed(), was.placed())
	w.each(label, ": %q counts as a read", was.Reads.Strings(), now.Reads.Strings())
	w.each(label, ": %q is no longer a known write", now.Writes.Strings(), was.Writes.Strings())
	w.each(label, ": one yes may cover many of %q", now.EachTime.Strings(), was.EachTime.Strings())
	w.each(label, ": no longer refuses %q", now.Never.Strings(), was.Never.Strings())
	w.graphQL(label, was.GraphQL, now.GraphQL)
	if access.Writes > access.Reads {
		const words = ": %q counts as a write, which the policy limits less than a read"
		w.each(label, words, now.Reads.Strings(), was.Reads.Strings())
		w.each(label, words, was.Writes.Strings(), now.Writes.Strings())
		w.each(label, words, was.EachTime.Strings(), now.EachTime.Strings())
	}
	if !reflect.DeepEqual(was.Auth, now.Auth) {
		w.add("%s: changes how its credential is obtained or sent", label)
	}
}
