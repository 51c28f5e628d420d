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
