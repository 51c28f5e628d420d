package policies

// Size is a number of bytes.
type Size int64

// Binary multiples of a byte.
const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
)

// Money is whole micro-dollars.
type Money int64

// Dollar is one US dollar.
const Dollar Money = 1_000_000
