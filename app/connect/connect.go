// Package connect connects and disconnects accounts, for any front end.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pkg/browser"

	"gatehouse/app/config"
	"gatehouse/app/control"
	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/store"
	"gatehouse/policies"
	"gatehouse/vault"
)

// Accounts changes a home's accounts, and tells its core and its journal.
type Accounts struct {
	home   home.Home
	place  *vault.Vault
	stored *vault.Accounts
	notice func(message string)
	// record is the journal of the core whose own accounts these are. In another process it is nil.
	record func(rowType string, fields any)
}

// InCore returns a running core's own accounts, so that it uses a change at once.
func InCore(h home.Home, place *vault.Vault, stored *vault.Accounts, record func(rowType string, fields any), notice func(message string)) *Accounts {
	return &Accounts{home: h, place: place, stored: stored, notice: notice, record: record}
}

// Open returns a home's accounts. notice is told what the person should know
// meanwhile, and may be called from another goroutine.
func Open(h home.Home, place *vault.Vault, notice func(message string)) *Accounts {
	stored := vault.NewAccounts(place)
	// A broken file must not stand in the way of revoking.
	if settings, err := config.LoadSettings(h); err == nil {
		stored.UseProxy(func() string { return settings.Proxy })
	} else {
		notice("any proxy in the settings is not used, since they cannot be read: " + err.Error())
	}
	return &Accounts{home: h, place: place, stored: stored, notice: notice}
}

// Place says where secrets go, in words that can follow "kept in".
func (a *Accounts) Place() string { return a.place.Describe() }

// UsesKeyFile reports whether that place is not the keychain.
func (a *Accounts) UsesKeyFile() bool { return a.place.UsesKeyFile() }

// CheckStorage fails if no secret could be stored now. Call it before asking for one.
func (a *Accounts) CheckStorage(ctx context.Context) error { return a.stored.CheckStorage(ctx) }

// FindService returns the service with that name, or says which there are.
func FindService(h home.Home, name string) (*policies.Service, error) {
	if err := home.CheckName("service", name); err != nil {
		return nil, err
	}
	if name == policies.ModelService {
		settings, err := config.LoadSettings(h)
		if err != nil {
			return nil, err
		}
		return settings.Model.KeyService(), nil
	}
	services, broken := config.LoadServices(h)
	if service := services[name]; service != nil {
		return service, nil
	}
	if _, err := os.Stat(h.Service(name)); err == nil && broken != nil {
		return nil, broken
	}
	if name == policies.LedgerService {
		return ledgerService(h)
	}
	known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(services)), ", "), "none yet")
	return nil, fmt.Errorf("there is no service %q (known: %s); describe it in %s", name, known, h.Service(name))
}

// ledgerService describes the password of the fleet's ledger that is in force.
func ledgerService(h home.Home) (*policies.Service, error) {
	settings, err := config.LoadSettings(h)
	if err != nil {
		return nil, err
	}
	address, err := settings.LedgerAddress()
	if err != nil {
		return nil, err
	}
	return address.PasswordService(), nil
}

// OpenBrowser opens a page in the person's own browser. It may wait until that closes.
func OpenBrowser(url string) error { return browser.OpenURL(url) }

// A browser's chatter has no place among a command's results. With nil it goes
// to the null device, and not to a pipe that breaks when Gatehouse ends.
func init() { browser.Stdout, browser.Stderr = nil, nil }

type change struct {
	Service string   `json:"service"`
	Origins []string `json:"origins,omitempty"`
	Scopes  []string `json:"scopes,omitempty"`
	Revoked bool     `json:"revoked,omitempty"`
}

// announce tells a running core, and the journal, that a credential changed.
func (a *Accounts) announce(ctx context.Context, rowType string, row change) error {
	if a.record != nil {
		a.record(rowType, row)
		return nil
	}
	told := control.CredentialChanged(context.WithoutCancel(ctx), a.home, row.Service)
	db, err := store.Open(a.home.Database())
	if err != nil {
		return errors.Join(told, err)
	}
	j := journal.New(db)
	j.Note(rowType, row)
	return errors.Join(told, j.Close(), db.Close())
}
