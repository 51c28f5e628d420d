package guard

import (
	"fmt"

	"gatehouse/policies"
)

// Ledger keeps what has been spent. It is safe for concurrent use.
type Ledger interface {
	// Reserve enters Meters.Grant(charge), in one transaction that is durable
	// before it returns. If nothing is granted, it returns only the meters.
	// A *fault.Error is a refusal in the ledger's own words, which no question can lift.
	Reserve(payer Payer, caps Caps, charge Spend) (Reservation, Meters, error)
	// Settle replaces a reservation by the real figure, whether or not that fits.
	// If it cannot be stored, Reserve fails until it has been.
	Settle(id int64, cost policies.Money)
	// Extend adds to the payer's caps of those kinds.
	Extend(payer Payer, kinds []CapKind, extra policies.Money) error
	// Read returns the payer's meters.
	Read(payer Payer, caps Caps) (Meters, error)
	// Refill starts an allowance's task cap afresh.
	Refill(allowance string) error
}

// Payer says whose caps a task spends under.
type Payer struct {
	Task, Workspace string
	// Allowance names what the task cap is counted over: a connection's tasks, one after another.
	Allowance string
}

// Reservation is an entry in the ledger. The zero value is none.
type Reservation struct {
	ID     int64
	Amount policies.Money
}

// CapKind is one of the caps.
type CapKind string

// The caps.
const (
	TaskCap      CapKind = "task"
	WorkspaceCap CapKind = "workspace"
	GlobalCap    CapKind = "global"
	FleetCap     CapKind = "fleet" // not among the Meters: a Ledger that has it refuses by itself
)

// Key is the cap as the policy or the settings name it.
func (k CapKind) Key() string { return "cost." + string(k) }

// Caps are the caps as the policy and the settings give them.
type Caps struct {
	Task, Workspace, Global policies.Money
	// Team, if set, bounds what the person's answers add to them.
	Team *policies.Team
}

// Fill gives meters that have their Spent and Extra their caps. A ledger calls it in the
// transaction that read them, so that no raise can come between the ceiling and the reservation.
func (c Caps) Fill(m Meters) Meters {
	fill := func(meter *Meter, kind CapKind, own policies.Money) {
		meter.Cap = min(own+meter.Extra, teamCap(c.Team, kind))
		meter.Extra = max(0, meter.Cap-own)
	}
	fill(&m.Task, TaskCap, c.Task)
	fill(&m.Workspace, WorkspaceCap, c.Workspace)
	fill(&m.Global, GlobalCap, c.Global)
	return m
}

// Meter is how much of a cap is spent or reserved.
type Meter struct {
	Spent policies.Money `json:"spent"`
	// Cap includes Extra, which the person added at a question.
	Cap   policies.Money `json:"cap"`
	Extra policies.Money `json:"extra,omitempty"`
}

// Left is negative if a call cost more than was reserved for it, or the cap was lowered.
func (m Meter) Left() policies.Money { return m.Cap - m.Spent }

func (m Meter) String() string { return fmt.Sprintf("%s of %s", m.Spent, m.Cap) }

// Meters are a payer's three meters at one moment.
type Meters struct {
	Task      Meter `json:"task"`
	Workspace Meter `json:"workspace"`
	Global    Meter `json:"global"`
}

// Grant returns how much to reserve: the worst case, or all that is left if that will do.
func (m Meters) Grant(charge Spend) (amount policies.Money, fits bool) {
	amount = max(0, min(charge.Worst, m.Task.Left(), m.Workspace.Left(), m.Global.Left()))
	return amount, amount >= charge.Least
}

// Of returns the meter of one cap.
func (m Meters) Of(kind CapKind) Meter {
	switch kind {
	case TaskCap:
		return m.Task
	case WorkspaceCap:
		return m.Workspace
	default:
		return m.Global
	}
}
