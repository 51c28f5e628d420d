package guard

// Unit is what a limit counts.
type Unit meter

// The units. Time is in nanoseconds.
const (
	UnitTime     = Unit(meterTime)
	UnitRequests = Unit(meterRequests)
	UnitBytesIn  = Unit(meterBytesIn)
	UnitBytesOut = Unit(meterBytesOut)
	UnitRefusals = Unit(meterRefusals)
	UnitDisk     = Unit(meterDisk)
)

// LimitQuestion is what a question of KindLimit is about.
type LimitQuestion struct {
	Unit Unit
	// Allowed includes what earlier answers added, and Next is the amount that does not fit.
	Used, Allowed, Next int64
	// Extra is what a yes adds.
	Extra int64
}
