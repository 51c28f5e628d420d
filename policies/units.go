package policies

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Size is a number of bytes.
type Size int64

// Binary multiples of a byte.
const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
)

const maxSize = 1024 * GiB

// String spells the size exactly, in the largest unit that divides it, as a file would.
func (s Size) String() string {
	for _, unit := range []string{"TiB", "TB", "GiB", "GB", "MiB", "MB", "KiB", "kB"} {
		if n := Size(sizeUnits[unit]); s != 0 && s%n == 0 {
			return fmt.Sprintf("%d%s", s/n, unit)
		}
	}
	return fmt.Sprintf("%dB", int64(s))
}

// About spells the size for a person to read: "93 bytes", or rounded, as in "10.0 MiB".
func (s Size) About() string {
	if s == 1 {
		return "1 byte"
	}
	if s < KiB {
		return fmt.Sprintf("%d bytes", int64(s))
	}
	amount, units := float64(s)/1024, []string{"KiB", "MiB", "GiB", "TiB"}
	for amount >= 1023.95 && len(units) > 1 { // what would round to 1024.0 takes the next unit
		amount, units = amount/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %s", amount, units[0])
}

// Money is whole micro-dollars.
type Money int64

// Dollar is one US dollar.
const Dollar Money = 1_000_000

// String spells the amount exactly, with at least two decimals: $1.00, $0.0025.
func (m Money) String() string {
	sign, dollars, micros := "", m/Dollar, m%Dollar
	if m < 0 {
		sign, dollars, micros = "-", -dollars, -micros
	}
	decimals := fmt.Sprintf("%06d", int64(micros))
	return fmt.Sprintf("%s$%d.%s%s", sign, int64(dollars), decimals[:2], strings.TrimRight(decimals[2:], "0"))
}

func parseMoney(number string) (Money, error) {
	dollars, err := strconv.ParseFloat(strings.ReplaceAll(number, "_", ""), 64)
	if err != nil || math.IsNaN(dollars) || dollars < 0 || dollars > 1e6 {
		return 0, errors.New("must be from 0 to 1000000 dollars")
	}
	amount := Money(math.Round(dollars * float64(Dollar)))
	if amount == 0 && dollars > 0 {
		return 0, errors.New("must be 0, or at least 0.000001 dollars")
	}
	return amount, nil
}

const day = 24 * time.Hour

var (
	sizeUnits = map[string]int64{
		"B": 1, "byte": 1, "bytes": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12,
		"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40,
	}
	timeUnits = map[string]int64{
		"ms": 1e6, "s": 1e9, "sec": 1e9, "second": 1e9, "seconds": 1e9,
		"m": 60e9, "min": 60e9, "minute": 60e9, "minutes": 60e9,
		"h": 3600e9, "hour": 3600e9, "hours": 3600e9,
		"d": int64(day), "day": int64(day), "days": int64(day),
	}
	quantityTerm = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?)[\s\p{Zs}]*(\pL+)[\s\p{Zs}]*`)
)

// parseQuantity reads numbers with units, such as "100 MB" or "1h30m", and adds them up.
func parseQuantity(text string, units map[string]int64) (float64, error) {
	if text = clip(strings.TrimSpace(text)); strings.HasPrefix(text, "-") {
		return 0, errors.New("it cannot be negative")
	}
	names := slices.Sorted(maps.Keys(units))
	total := 0.0
	for rest, first := text, true; first || rest != ""; first = false {
		term := quantityTerm.FindStringSubmatch(rest)
		if term == nil {
			return 0, fmt.Errorf("%s is not a number followed by a unit", quote(text))
		}
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, term[2]) })
		if i < 0 {
			return 0, fmt.Errorf("unknown unit %s; did you mean %q?", quote(term[2]), nearest(term[2], names))
		}
		n, err := strconv.ParseFloat(term[1], 64)
		if err != nil {
			return 0, err
		}
		total += math.Round(n * float64(units[names[i]]))
		rest = rest[len(term[0]):]
	}
	return total, nil
}
