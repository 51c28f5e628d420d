package settings

import "testing"

func TestTheDailyCapStopsAtTheTeamsAndSaysSo(t *testing.T) {
	r := open(t, nil)
	r.Join("cost.global = 20")
	r.Open(New, "")
	r.See("Your team's policy allows at most $20.00.")
	amount := enter(r, "$25.00", "90")
	r.Eventually("the team's cap", func() bool { return amount.Text == "$20.00" })
	r.Picture("settings-team")
	enter(r, "$25.00", "5")
	r.Eventually("a lower cap", func() bool { return amount.Text == "$5.00" })
}
