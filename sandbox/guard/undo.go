package guard

import (
	"crypto/sha256"
	"maps"
	"slices"

	"gatehouse/sandbox/fault"
)

// standingRefusals names the person's refusals that would keep the action from being asked about again.
func (p *Permit) standingRefusals(refusal *fault.Error) (names []string) {
	if refusal.Code != fault.Rejected && refusal.Code != fault.Stopped || p.action.Request == nil && p.action.Use == nil {
		return nil
	}
	_, leaves := p.destination()
	allowance, matter, topics := p.guard.Allowance, p.matter(), p.topics(leaves && len(p.held) > 0)
	if !allowance.wasRefused(matter) && allowance.firstClosed(topics) == nil {
		return nil
	}
	// A topic that is still open may be closed by the time that the person undoes this.
	names = []string{allowance.name(matter)}
	for _, t := range topics {
		names = append(names, allowance.name(t.matter))
	}
	return names
}

// name is salted, since the journal keeps it and the matter may hold a password.
func (a *Allowance) name(matter [sha256.Size]byte) string {
	return Hash(append(matter[:], a.salt...))[:16]
}

// Refuses reports whether any of the named refusals still stands.
func (a *Allowance) Refuses(names []string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for matter := range a.refused {
		if slices.Contains(names, a.name(matter)) {
			return true
		}
	}
	return false
}

// Undo forgets the named refusals. It allows nothing: the person is asked again.
func (a *Allowance) Undo(names []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.refused, func(matter [sha256.Size]byte, _ int) bool { return slices.Contains(names, a.name(matter)) })
}
