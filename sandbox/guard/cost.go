package guard

import (
	"context"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Spend is a step that costs money and is no request, such as a model call.
type Spend struct {
	Tool string
	// What names the step for the person, in Gatehouse's words: "a call to claude-sonnet-5-5".
	What string
	// Worst is the most that the step could cost. Least is the smallest
	// reservation that the caller can make do with; zero means Worst.
	Worst, Least policies.Money
}

// Budget connects a guard to the ledger. With the zero value, nothing that has a price is permitted.
type Budget struct {
	Ledger Ledger
	Payer  Payer
	// GlobalCap returns the cap now in force.
	GlobalCap func() policies.Money
}

// Reserved returns the most that the action may cost.
func (p *Permit) Reserved() policies.Money { return p.reservation.Amount }

// Meters returns what is spent or reserved under each cap.
func (g *Guard) Meters() (Meters, error) {
	if g.Budget.Ledger == nil {
		return Meters{}, errNoLedger
	}
	meters, err := g.Budget.Ledger.Read(g.Budget.Payer, g.caps())
	if err == nil {
		g.Allowance.spent.Store(int64(meters.Task.Spent))
	}
	return meters, err
}

// Spent returns what counts toward the task's cap, with what is reserved for
// calls under way. If the ledger cannot be read, it is the last figure known.
func (g *Guard) Spent() policies.Money {
	_, _ = g.Meters()
	return policies.Money(g.Allowance.spent.Load())
}

// Usage returns the allowance's counters, with the cost and the caps.
func (g *Guard) Usage() Usage {
	usage := g.Allowance.Usage()
	if meters, err := g.Meters(); err == nil {
		usage.Caps = &meters
	}
	usage.Cost = policies.Money(g.Allowance.spent.Load())
	return usage
}

var errNoLedger = fault.New(fault.Limit, "nothing that has a price can be done, because this task has no cost ledger")

func (g *Guard) caps() Caps {
	rules := g.Rules()
	return Caps{Task: rules.Policy.Cost.Task, Workspace: rules.Policy.Cost.Workspace, Global: g.Budget.GlobalCap(), Team: rules.Team}
}

// withSpendAsUse gives a bare Spend the form in which every other step of the guard knows an action.
func (a Action) withSpendAsUse() Action {
	if a.Spend == nil || a.Request != nil || a.Use != nil {
		return a
	}
	decision := policies.Decision{Verdict: policies.Allow, Rule: "cost", Reason: "it may be done within the caps"}
	if a.Spend.Worst < 0 || a.Spend.Least < 0 {
		decision = policies.Decision{Rule: "the guard", Reason: "its cost is negative"}
	}
	a.Use = &Use{Tool: a.Spend.Tool, Summary: a.Spend.What, Decision: decision}
	return a
}

// charge is what the action may cost. Its Worst is zero if the action is free.
func (p *Permit) charge() Spend {
	var charge Spend
	switch r := p.action.Request; {
	case p.action.Spend != nil:
		charge = *p.action.Spend
	case r != nil && r.Service != "":
		if charge.Worst = p.rules.PriceOf(p.request); charge.Worst > 0 {
			charge.What = p.subject()
		}
	}
	if charge.Least == 0 || charge.Least > charge.Worst {
		charge.Least = charge.Worst
	}
	return charge
}

// reserveCost enters the action's worst case in the ledger, asking the person at a cap.
func (g *Guard) reserveCost(ctx context.Context, p *Permit) error {
	charge := p.charge()
	if charge.Worst == 0 {
		return nil
	}
	if _, err := g.tryReserve(p, charge); err != nil || p.reservation.ID != 0 {
		return err
	}
	noteWait(ctx)
	// All that reach a cap together wait on one question.
	if err := g.costTurn.take(ctx); err != nil {
		return err
	}
	defer g.costTurn.free()
	for ctx.Err() == nil {
		meters, err := g.tryReserve(p, charge)
		if err != nil || p.reservation.ID != 0 {
			return err
		}
		if err := g.raiseCaps(ctx, charge, meters); err != nil {
			return err
		}
	}
	return fault.Interrupted(ctx)
}

func (g *Guard) tryReserve(p *Permit, charge Spend) (Meters, error) {
	if g.Budget.Ledger == nil {
		return Meters{}, errNoLedger
	}
	reservation, meters, err := g.Budget.Ledger.Reserve(g.Budget.Payer, g.caps(), charge)
	if err != nil {
		return meters, unwritableLedger(charge, err)
	}
	p.reservation = reservation
	g.Allowance.spent.Store(int64(meters.Task.Spent + reservation.Amount))
	return meters, nil
}

func unwritableLedger(charge Spend, err error) error {
	if fault.Is(err, fault.Limit) {
		return err
	}
	return fault.New(fault.Limit, "%s was not sent, because it has a price and the cost ledger could not be written (%v). "+
		"Ask the person to free some disk space, then try again", charge.What, err)
}

// settleCost ends the reservation, and returns what the action cost: all that
// was reserved, unless the real figure is known.
func (p *Permit) settleCost(known *policies.Money) policies.Money {
	reservation, budget := p.reservation, p.guard.Budget
	if p.settled {
		return 0
	}
	p.settled = true
	if known == nil || *known < 0 || *known == reservation.Amount || budget.Ledger == nil {
		if reservation.ID != 0 { // a fleet's entry can be lowered until it is settled
			budget.Ledger.Settle(reservation.ID, reservation.Amount)
		}
		return reservation.Amount
	}
	if reservation.ID == 0 { // it was thought to be free; an empty charge always fits
		var err error
		if reservation, _, err = budget.Ledger.Reserve(budget.Payer, p.guard.caps(), Spend{}); err != nil {
			return *known
		}
	}
	budget.Ledger.Settle(reservation.ID, *known)
	return *known
}

// refund gives back the reservation of an action that got no permit.
func (p *Permit) refund() {
	if p.reservation.ID != 0 {
		p.guard.Budget.Ledger.Settle(p.reservation.ID, 0)
		p.reservation = Reservation{}
	}
}
