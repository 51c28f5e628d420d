package budget

import (
	"math"
	"math/bits"

	"gatehouse/policies"
)

const (
	million = 1_000_000
	// ceiling is above any cap, and low enough that sums of it do not overflow.
	// A count of tokens comes from a server, and may be anything.
	ceiling = 1_000_000_000 * policies.Dollar
)

// Tokens is what one model call used. No token is in two fields, and Output includes reasoning.
type Tokens struct {
	Input, CacheRead, CacheWriteShort, CacheWriteLong, Output int64
}

// Rates are the prices of a million tokens.
type Rates struct {
	Input, CacheRead, CacheWriteShort, CacheWriteLong, Output policies.Money
}

// Price is what a model costs. The zero value is free.
type Price struct {
	Rates
	// Long applies to the whole of a call whose prompt has more than LongOver tokens, if that is set.
	Long     Rates
	LongOver int64
}

// Cost returns what a call cost, rounded up.
func (p Price) Cost(t Tokens) policies.Money {
	var prompt int64
	for _, count := range []int64{t.Input, t.CacheRead, t.CacheWriteShort, t.CacheWriteLong} {
		prompt += min(max(count, 0), math.MaxInt64/4)
	}
	r := p.ratesFor(prompt)
	return total(item{t.Input, r.Input}, item{t.CacheRead, r.CacheRead},
		item{t.CacheWriteShort, r.CacheWriteShort}, item{t.CacheWriteLong, r.CacheWriteLong}, item{t.Output, r.Output})
}

// Worst returns the most that a call could cost whose prompt has up to
// inputTokens, however the server divides them between its caches.
func (p Price) Worst(inputTokens, maxOutput int64) policies.Money {
	r := p.ratesFor(inputTokens)
	return total(item{inputTokens, r.dearestInput()}, item{maxOutput, r.Output})
}

// OutputFor returns the highest output limit whose Worst is within the budget.
// It is 0 if the prompt alone is not, and at most math.MaxInt32.
func (p Price) OutputFor(budget policies.Money, inputTokens int64) int64 {
	low, high := int64(0), int64(math.MaxInt32)
	for low < high {
		if middle := (low + high + 1) / 2; p.Worst(inputTokens, middle) <= budget {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low
}

func (p Price) ratesFor(prompt int64) Rates {
	if p.LongOver > 0 && prompt > p.LongOver {
		return p.Long
	}
	return p.Rates
}

func (r Rates) dearestInput() policies.Money {
	return max(r.Input, r.CacheRead, r.CacheWriteShort, r.CacheWriteLong)
}

type item struct {
	tokens int64
	rate   policies.Money
}

// total adds in 128 bits, and rounds up once.
func total(items ...item) policies.Money {
	high, low := uint64(0), uint64(million-1)
	for _, it := range items {
		h, l := bits.Mul64(uint64(max(it.tokens, 0)), uint64(max(it.rate, 0)))
		var carry uint64
		low, carry = bits.Add64(low, l, 0)
		if high += h + carry; high >= million {
			return ceiling
		}
	}
	micros, _ := bits.Div64(high, low, million)
	return policies.Money(min(micros, uint64(ceiling)))
}
