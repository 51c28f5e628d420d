package guard

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gatehouse/policies"
)

// maxMissing bounds the list of rules that an unattended run lacked.
const maxMissing = 50

// Allowance is what a connection has used and been refused. It passes from
// each task to the next, so that ending a task refills nothing.
type Allowance struct {
	mu      sync.Mutex
	used    [meters]int64
	extra   [meters]int64 // added by the person
	closed  [meters]bool  // the person would add no more
	since   time.Time     // when the running task began; zero between tasks
	refused map[[sha256.Size]byte]int
	salt    string // of the names of refusals
	missing []string
	spent   atomic.Int64 // as last read from the ledger, which is what counts
}

// NewAllowance returns an allowance of which nothing is used.
func NewAllowance() *Allowance {
	return &Allowance{salt: rand.Text(), refused: map[[sha256.Size]byte]int{}}
}

// Usage is how much of an allowance is used.
type Usage struct {
	Requests int64 `json:"requests"`
	BytesIn  int64 `json:"bytes_in"`
	BytesOut int64 `json:"bytes_out"`
	Seconds  int64 `json:"seconds"`
	// Cost and Caps are filled in by Guard.Usage.
	Cost policies.Money `json:"cost"`
	Caps *Meters        `json:"caps,omitempty"`
}

// Usage returns the counters.
func (a *Allowance) Usage() Usage {
	a.mu.Lock()
	defer a.mu.Unlock()
	return Usage{
		Requests: a.used[meterRequests], BytesIn: a.used[meterBytesIn], BytesOut: a.used[meterBytesOut],
		Seconds: a.reading(meterTime) / int64(time.Second),
	}
}

// MissingRules lists the changes to the policy that would have let through
// what was denied only because there was nobody to ask.
func (a *Allowance) MissingRules() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.missing)
}

func (a *Allowance) noteMissing(rule string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.missing) < maxMissing && !slices.Contains(a.missing, rule) {
		a.missing = append(a.missing, rule)
	}
}

func (a *Allowance) refuse(matter [sha256.Size]byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refused[matter]++
}

func (a *Allowance) wasRefused(matter [sha256.Size]byte) bool { return a.timesRefused(matter) > 0 }

func (a *Allowance) timesRefused(matter [sha256.Size]byte) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.refused[matter]
}

func (a *Allowance) startClock() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.used[meterTime], a.since = a.reading(meterTime), time.Now()
}

func (a *Allowance) stopClock() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.used[meterTime], a.since = a.reading(meterTime), time.Time{}
}

// reading is a meter's present figure. The caller holds the lock.
func (a *Allowance) reading(m meter) int64 {
	if m == meterTime && !a.since.IsZero() {
		return a.used[m] + int64(time.Since(a.since))
	}
	return a.used[m]
}

// left is how much more a meter can take. The caller holds the lock.
func (a *Allowance) left(m meter, rules *policies.Rules) int64 {
	return min(m.limit(rules.Policy.Limits)+a.extra[m], m.ceiling(rules)) - a.reading(m)
}

// count charges what has happened already, whether or not it fits.
func (a *Allowance) count(m meter, amount int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.used[m] += amount
}

func (a *Allowance) over(m meter, rules *policies.Rules) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.left(m, rules) < 0
}

// shortfall describes a cost that does not fit.
type shortfall struct {
	cost
	used, lacking int64
	closed        bool
}

// take charges all of the costs, or none and returns the first that does not fit.
func (a *Allowance) take(rules *policies.Rules, costs []cost) (shortfall, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range costs {
		if left := a.left(c.meter, rules); c.amount > left {
			return shortfall{cost: c, used: a.reading(c.meter), lacking: c.amount - left, closed: a.closed[c.meter]}, false
		}
	}
	for _, c := range costs {
		a.used[c.meter] += c.amount
	}
	return shortfall{}, true
}

func (a *Allowance) extend(m meter, amount int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.extra[m] += amount
}

// close records that the person would not extend a meter.
func (a *Allowance) close(m meter) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed[m] = true
}
