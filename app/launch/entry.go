package launch

import (
	"cmp"
	"slices"

	"gatehouse/app/home"
	"gatehouse/vault"
)

// Places returns the variables without which a client's bridge would not find this home's files and secrets.
func Places(h home.Home) map[string]string {
	places := map[string]string{}
	for _, name := range placeVariables {
		if value := ownValue(name); name == vault.KeyFileVariable {
			places[name] = cmp.Or(value, readNote(h)[name])
		} else if h.ID == "" {
			places[name] = value
		}
		if places[name] == "" {
			delete(places, name)
		}
	}
	return places
}

// Passing names the variables that a client should pass on. Their values are not to be
// written down: they change from one login to the next, or may hold a password.
func Passing() []string { return slices.Concat(sessionVariables, proxyVariables) }
