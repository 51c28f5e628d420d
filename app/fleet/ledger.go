// Package fleet holds many machines to one daily cap, in a PostgreSQL database that they share.
package fleet

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"sync"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
	"gatehouse/vault"
)

// Schema is the SQL that prepares the database.
//
//go:embed schema.sql
var Schema string

// Ledger puts the fleet's cap on top of a machine's own ledger, whenever the settings
// name a database. Of guard.Ledger's methods, only a paid Reserve ever waits for it.
type Ledger struct {
	guard.Ledger
	settings func() *policies.Settings
	accounts *vault.Accounts
	patience time.Duration
	life     context.Context
	end      context.CancelFunc

	mu        sync.Mutex
	databases map[policies.LedgerAddress]*database // an earlier one may still be owed settlements
	open      map[int64]entry                      // by the machine's own reservation
}

// entry is a reservation that is not settled yet. Without a fleet it has only an amount.
type entry struct {
	amount   policies.Money
	database *database
	id       string
}

// NewLedger returns a ledger that has made no connection yet.
func NewLedger(own guard.Ledger, settings func() *policies.Settings, accounts *vault.Accounts) *Ledger {
	life, end := context.WithCancel(context.Background())
	return &Ledger{
		Ledger: own, settings: settings, accounts: accounts, patience: patience, life: life, end: end,
		databases: map[policies.LedgerAddress]*database{}, open: map[int64]entry{},
	}
}

// Reserve implements guard.Ledger. The fleet's refusals are errors, so that no question offers to raise its cap.
func (l *Ledger) Reserve(payer guard.Payer, caps guard.Caps, charge guard.Spend) (guard.Reservation, guard.Meters, error) {
	reservation, meters, err := l.Ledger.Reserve(payer, caps, charge)
	if err != nil || reservation.ID == 0 {
		return reservation, meters, err
	}
	e := entry{amount: reservation.Amount}
	if settings := l.settings(); e.amount > 0 && (settings.Ledger != "" || settings.FleetCap != nil) {
		charge.Worst, charge.Least = e.amount, max(1, charge.Least)
		if e, err = l.reserveShared(settings, charge); err != nil || e.amount < reservation.Amount {
			l.Ledger.Settle(reservation.ID, e.amount)
		}
		if err != nil {
			return guard.Reservation{}, meters, err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[reservation.ID], reservation.Amount = e, e.amount
	return reservation, meters, nil
}

func (l *Ledger) reserveShared(settings *policies.Settings, charge guard.Spend) (e entry, err error) {
	var meter guard.Meter
	if e.database, err = l.database(settings); err == nil {
		e.id = rand.Text()
		e.amount, meter, err = e.database.reserve(l.life, e.id, charge, settings.FleetCap)
	}
	if err != nil {
		return entry{}, fault.New(fault.Limit, "%s was not sent, because it has a price and %v. "+
			"Free calls still work, and paid ones will as soon as the ledger does. Try again later, or tell the person", charge.What, err)
	}
	if e.amount < charge.Least {
		who := "Only the ledger's admin can raise that cap"
		if settings.FleetCap != nil && *settings.FleetCap == meter.Cap {
			who = "That cap is set in the team policy or the settings"
		}
		return entry{}, fault.New(fault.Limit, "%s could cost %s, which would pass the fleet's daily cap (cost.fleet: %s is spent). "+
			"%s, and it starts afresh at 00:00 UTC. Stop, and tell the person what is left to do", charge.What, charge.Worst, meter, who)
	}
	return e, nil
}

// Settle implements guard.Ledger.
func (l *Ledger) Settle(id int64, cost policies.Money) {
	l.mu.Lock()
	e, known := l.open[id]
	delete(l.open, id)
	l.mu.Unlock()
	if !known || cost != e.amount {
		l.Ledger.Settle(id, cost)
	}
	if e.database != nil {
		e.database.settle(l.life, e.id, cost)
	}
}

func (l *Ledger) database(settings *policies.Settings) (*database, error) {
	address, err := settings.LedgerAddress()
	if err != nil {
		return nil, fmt.Errorf("the fleet's cap cannot be checked: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.databases[address] == nil {
		l.databases[address] = newDatabase(address, l.accounts, l.patience)
	}
	return l.databases[address], nil
}

// Recall has the vault load the password, so that it is masked before its first use.
func (l *Ledger) Recall() {
	if address, err := policies.ParseLedger(l.settings().Ledger); err == nil {
		go l.accounts.Recall(l.life, address.PasswordService())
	}
}

// KeepMasked calls Recall now and after each edit, since a team policy may name the ledger at any time.
func (l *Ledger) KeepMasked(edited func() <-chan struct{}) {
	go func() {
		for l.life.Err() == nil {
			next := edited()
			l.Recall()
			select {
			case <-next:
			case <-l.life.Done():
			}
		}
	}()
}

// Close stores what settlements it can, and hangs up.
func (l *Ledger) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.end()
	for _, d := range l.databases {
		d.close()
	}
}
