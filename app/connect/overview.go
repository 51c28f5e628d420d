package connect

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/policies"
	"gatehouse/vault"
)

// State is how an account stands.
type State int

// The states. Those up to Orphaned have secrets stored.
const (
	Lapsed    State = iota // it must be connected again
	Connected              // with a key, whose rights only its service knows
	SignedIn               // with OAuth, at a service that has no scopes for writing
	ReadOnly
	ReadWrite
	Orphaned // its service's file is gone or broken
	Unknown  // the keychain has not said
	NotConnected
)

// Stored reports whether there is something to disconnect.
func (s State) Stored() bool { return s <= Orphaned }

// Account is what is shown of one service.
type Account struct {
	Name, Title string
	Origins     []string
	BuiltIn     bool
	State       State
	Policies    []string // that name it
}

// Overview is all of a home's accounts.
type Overview struct {
	Accounts []Account      // first those that need attention, then the connected ones
	Broken   []config.Fault // the first of each service file that has any
	Model    policies.Model
	ModelKey State
	// Keychain is why secrets cannot be read: vault.ErrLocked, vault.ErrNoKeychain, or the context's end.
	Keychain error
}

// Overview lists the services. It goes on without the keychain if that takes longer than patience.
func (a *Accounts) Overview(ctx context.Context, model policies.Model, patience time.Duration) Overview {
	services, broken := config.LoadServices(a.home)
	if ledger, err := ledgerService(a.home); err == nil && services[ledger.Name] == nil {
		services[ledger.Name] = ledger
	}
	o := Overview{Model: model.WithDefaults()}
	for _, fault := range config.Faults(broken) {
		if fault.File == "" || !slices.ContainsFunc(o.Broken, func(listed config.Fault) bool { return listed.File == fault.File }) {
			o.Broken = append(o.Broken, fault)
		}
	}
	users := PoliciesWith(a.home, func(p *policies.Policy) map[string]policies.ServiceAccess { return p.Services })
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	o.ModelKey = a.state(ctx, o.Model.KeyService(), &o.Keychain)
	for _, name := range slices.Sorted(maps.Keys(services)) {
		s := services[name]
		o.Accounts = append(o.Accounts, Account{name, s.Title, s.Origins, s.BuiltIn, a.state(ctx, s, &o.Keychain), users[name]})
	}
	earlier, _ := a.stored.EverConnected() // without them, the list is still of use
	for _, name := range earlier {
		if services[name] == nil && name != policies.ModelService && a.state(ctx, &policies.Service{Name: name}, &o.Keychain).Stored() {
			o.Accounts = append(o.Accounts, Account{Name: name, Title: name, State: Orphaned, Policies: users[name]})
		}
	}
	slices.SortStableFunc(o.Accounts, func(x, y Account) int {
		return cmp.Or(cmp.Compare(x.State.rank(), y.State.rank()), strings.Compare(strings.ToLower(x.Title), strings.ToLower(y.Title)))
	})
	return o
}

func (s State) rank() State {
	if s > Lapsed && s < Orphaned {
		return Connected
	}
	return s
}

// state leaves alone a keychain that has failed: one unlock prompt that went unanswered is enough.
func (a *Accounts) state(ctx context.Context, service *policies.Service, keychain *error) State {
	if errors.Is(*keychain, vault.ErrNoKeychain) {
		return NotConnected
	} else if *keychain != nil {
		return Unknown
	}
	standing, err := a.stored.Standing(ctx, service)
	for _, failure := range []error{vault.ErrLocked, vault.ErrNoKeychain, context.Cause(ctx)} {
		if err != nil && errors.Is(err, failure) {
			*keychain = failure
			return a.state(ctx, service, keychain)
		}
	}
	writes := service.Auth.WriteScopes
	switch {
	case err != nil || standing.Stored && !standing.Usable:
		return Lapsed
	case !standing.Stored:
		return NotConnected
	case !standing.OAuth:
		return Connected
	case len(writes) == 0:
		return SignedIn
	case slices.ContainsFunc(writes, func(scope string) bool { return !slices.Contains(standing.Scopes, scope) }):
		return ReadOnly
	}
	return ReadWrite
}

// LookAgain lets the next Overview ask a keychain that had failed.
func (a *Accounts) LookAgain() {
	services, _ := config.LoadServices(a.home) // Overview reports what these two lack
	names, _ := a.stored.EverConnected()
	for _, name := range slices.AppendSeq(append(names, policies.ModelService), maps.Keys(services)) {
		a.stored.Forget(name)
	}
}

// PoliciesWith lists, for each name in one table of the policies, those that have it.
func PoliciesWith[T any](h home.Home, table func(*policies.Policy) map[string]T) map[string][]string {
	users := map[string][]string{}
	for _, policy := range config.Workspaces(h) {
		if rules, err := config.LoadRules(h, policy); err == nil {
			for name := range table(rules.Policy) {
				users[name] = append(users[name], policy)
			}
		}
	}
	return users
}
