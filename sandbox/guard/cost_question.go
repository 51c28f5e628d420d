package guard

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// KindCost is the kind of the question that is asked at a cap.
const KindCost Kind = "cost"

const (
	cent = policies.Dollar / 100
	// maxExtra is also the highest cap that a policy can set.
	maxExtra = 1_000_000 * policies.Dollar
)

// CostQuestion is what a question of KindCost is about.
type CostQuestion struct {
	Meters
	// Next names the step that does not fit, and Worst is the most that it could cost.
	Next  string         `json:"next"`
	Worst policies.Money `json:"worst"`
	// A yes adds Extra, or the answer's Amount, to each cap that Raises lists.
	Extra  policies.Money `json:"extra"`
	Raises []CapKind      `json:"raises"`
}

// CheckAmount fails if a yes carries an amount that cannot be added to a cap.
func (a Answer) CheckAmount() error {
	if a.Choice == Allow && a.Amount != nil && (*a.Amount <= 0 || *a.Amount > maxExtra) {
		return errors.New(`"amount" must be from 0.000001 to 1000000 dollars; leave it out to add the amount that the question states`)
	}
	return nil
}

// ReopenCaps lets the person be asked again about a cap that they would not raise.
func (g *Guard) ReopenCaps() {
	g.Allowance.mu.Lock()
	defer g.Allowance.mu.Unlock()
	for _, kind := range []CapKind{TaskCap, WorkspaceCap} {
		delete(g.Allowance.refused, kind.matter())
	}
}

// raiseCaps returns nil once the person has added to the caps that the charge does not fit under.
func (g *Guard) raiseCaps(ctx context.Context, charge Spend, meters Meters) error {
	team := g.Rules().Team
	if err := pastTeamCap(team, charge, meters); err != nil {
		return err
	}
	if meters.Global.Left() < charge.Least {
		g.Allowance.noteMissing("raise cost.global in the settings")
		return fault.New(fault.Limit, "%s. That cap can be raised only in the settings, gatehouse.toml, and starts afresh at 00:00 UTC. "+
			"Stop, and tell the person what is left to do", capsReached(charge, meters, []CapKind{GlobalCap}))
	}
	about := newCostQuestion(charge, meters)
	room := about.teamRoom(team)
	about.Extra = min(about.Extra, room)
	reached, keys := capsReached(charge, meters, about.Raises), capWords(about.Raises, CapKind.Key)
	refused := fault.New(fault.Limit, "%s, and the person did not raise it. Stop, and tell them what is left to do", reached)
	if slices.ContainsFunc(about.Raises, func(kind CapKind) bool { return g.Allowance.wasRefused(kind.matter()) }) {
		return refused
	}
	answer, err := g.ask(ctx, Question{
		Kind: KindCost, Cost: about, Rule: keys, Reason: reached, Scopes: []Scope{Once}, Team: about.Extra == room,
		Summary: fmt.Sprintf("Add %s to %s", about.Extra, capWords(about.Raises, CapKind.title)),
	})
	switch {
	case fault.Is(err, fault.Denied):
		g.Allowance.noteMissing("raise " + keys)
		return fault.New(fault.Limit, "%s, and %s. The person can raise %s in the policy", reached, fault.From(err, fault.Denied).Message, keys)
	case err != nil:
		return err
	case answer.Choice != Allow || answer.CheckAmount() != nil:
		for _, kind := range about.Raises {
			g.Allowance.refuse(kind.matter())
		}
		return refused
	}
	extra := about.Extra
	if answer.Amount != nil {
		extra = min(*answer.Amount, room)
	}
	if err := g.Budget.Ledger.Extend(g.Budget.Payer, about.Raises, extra); err != nil {
		return unwritableLedger(charge, err)
	}
	g.Recorder.Append("cap_raised", map[string]any{"caps": about.Raises, "amount": extra})
	return nil
}

// newCostQuestion offers as much again as the lowest cap in the way, or what the step lacks if that is more.
func newCostQuestion(charge Spend, meters Meters) *CostQuestion {
	q := &CostQuestion{Meters: meters, Next: charge.What, Worst: charge.Worst}
	lowest, lacking := maxExtra, policies.Money(0)
	for _, kind := range []CapKind{TaskCap, WorkspaceCap} {
		if meter := meters.Of(kind); meter.Left() < charge.Least {
			q.Raises = append(q.Raises, kind)
			lowest, lacking = min(lowest, meter.Cap-meter.Extra), max(lacking, charge.Worst-meter.Left())
		}
	}
	q.Extra = (min(max(lowest, lacking), maxExtra) + cent - 1) / cent * cent
	return q
}

func capsReached(charge Spend, meters Meters, kinds []CapKind) string {
	return fmt.Sprintf("%s could cost %s, which would pass %s", charge.What, charge.Worst, capWords(kinds, func(kind CapKind) string {
		return fmt.Sprintf("%s (%s: %s is spent)", kind.title(), kind.Key(), meters.Of(kind))
	}))
}

func capWords(kinds []CapKind, word func(CapKind) string) string {
	words := make([]string, len(kinds))
	for i, kind := range kinds {
		words[i] = word(kind)
	}
	return strings.Join(words, " and ")
}

func (k CapKind) title() string {
	switch k {
	case TaskCap:
		return "the task's cap"
	case WorkspaceCap:
		return "the workspace's 24-hour cap"
	default:
		return "the day's cap for all workspaces"
	}
}

// matter is what the allowance remembers the person's no by.
func (k CapKind) matter() [sha256.Size]byte { return sha256.Sum256([]byte(k.Key())) }
