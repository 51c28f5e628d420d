package budget

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"gatehouse/policies"
)

const (
	day = 24 * time.Hour
	// MaxSeries is how many series a History has at most, which is as many as colours can tell apart.
	MaxSeries = 6
)

// History is what was spent on each of some UTC days, of which the last is today.
type History struct {
	First  time.Time
	Series []Series // dearest first
	All    Series
}

// Series is one workspace's spending or, with no name, that of all the others.
type Series struct {
	Workspace string
	Days      []policies.Money
	Total     policies.Money
}

func (s *Series) add(day int, amount policies.Money) {
	s.Days[day] += amount
	s.Total += amount
}

// History adds up the last days, reading only the ledger's index.
func (l *Ledger) History(days int) (History, error) {
	h, err := l.history(days)
	if err != nil {
		return History{}, fmt.Errorf("read the cost ledger: %w", err)
	}
	if len(h.Series) > MaxSeries {
		others := Series{Days: make([]policies.Money, days)}
		for _, series := range h.Series[MaxSeries-1:] {
			for at, amount := range series.Days {
				others.add(at, amount)
			}
		}
		h.Series = append(h.Series[:MaxSeries-1], others)
	}
	return h, nil
}

func (l *Ledger) history(days int) (h History, err error) {
	now, err := l.now(l.db)
	if err != nil {
		return h, err
	}
	h.First, h.All.Days = now.UTC().Truncate(day).AddDate(0, 0, 1-days), make([]policies.Money, days)
	rows, err := l.db.Query(`SELECT (time - ?1) / ?2, workspace, sum(amount) FROM ledger
		WHERE time >= ?1 AND time < ?1 + ?2 * ?3 AND amount > 0 GROUP BY 1, 2`, h.First.UnixMicro(), day.Microseconds(), days)
	if err != nil {
		return h, err
	}
	defer rows.Close()
	byName := map[string]Series{}
	for rows.Next() {
		var at int
		var name string
		var amount policies.Money
		if err := rows.Scan(&at, &name, &amount); err != nil {
			return h, err
		}
		series, seen := byName[name]
		if !seen {
			series = Series{Workspace: name, Days: make([]policies.Money, days)}
		}
		series.add(at, amount)
		h.All.add(at, amount)
		byName[name] = series
	}
	h.Series = slices.SortedFunc(maps.Values(byName), func(a, b Series) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Workspace, b.Workspace))
	})
	return h, rows.Err()
}

// Axis returns a round step, and how many of them (at most 4) reach the dearest day.
func (h History) Axis() (step policies.Money, steps int) {
	highest := max(1, slices.Max(h.All.Days))
	for power := policies.Money(1); ; power *= 10 {
		for _, step := range []policies.Money{power, 2 * power, 5 * power} {
			if steps := (highest-1)/step + 1; steps <= 4 {
				return step, int(steps)
			}
		}
	}
}
