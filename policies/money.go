package policies

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// MarshalJSON writes the amount exactly, as a number of dollars.
func (m Money) MarshalJSON() ([]byte, error) {
	return []byte(strings.Replace(m.String(), "$", "", 1)), nil
}

// UnmarshalJSON reads a number of dollars.
func (m *Money) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	dollars, err := strconv.ParseFloat(string(data), 64)
	if err != nil || math.Abs(dollars) > 1e12 {
		return errors.New("an amount is a number of dollars, such as 2.50")
	}
	*m = Money(math.Round(dollars * float64(Dollar)))
	return nil
}

// About rounds to cents, unless that would hide most of what there is.
func (m Money) About() string {
	const cent = Dollar / 100
	switch {
	case m >= 10*cent:
		m = (m + cent/2) / cent * cent
	case m >= cent/10:
		m = (m + 50) / 100 * 100
	}
	return m.String()
}
