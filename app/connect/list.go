package connect

import (
	"context"
	"errors"
	"maps"
	"slices"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/vault"
)

// Listed is one line of `services --json`.
type Listed struct {
	Name      string   `json:"name"`
	Title     string   `json:"title"`
	Origins   []string `json:"origins"`
	Auth      string   `json:"auth"`
	BuiltIn   bool     `json:"built_in"`
	Connected bool     `json:"connected"`
	Problem   string   `json:"problem,omitempty"` // why its secrets could not be read
}

// List returns a home's good services by name, and what is wrong with the others. Unlike
// Overview, it waits for the keychain, and gives each failure in full.
func List(ctx context.Context, h home.Home, place *vault.Vault) (listed []Listed, broken error) {
	services, broken := config.LoadServices(h)
	stored := vault.NewAccounts(place)
	var err error
	for _, name := range slices.Sorted(maps.Keys(services)) {
		s := services[name]
		line := Listed{Name: name, Title: s.Title, Origins: s.Origins, Auth: s.Auth.Type, BuiltIn: s.BuiltIn}
		// One unlock prompt that went unanswered is enough.
		if !errors.Is(err, vault.ErrLocked) {
			line.Connected, err = stored.Connected(ctx, name)
		}
		if err != nil {
			line.Problem = err.Error()
		}
		listed = append(listed, line)
	}
	return listed, broken
}
