package spending_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2/widget"

	"gatehouse/app/connect"
	"gatehouse/app/fleet"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/app/ui/screen/spending"
	"gatehouse/internal/pgtest"
)

func TestTheFleetByMemberAndWithoutItsDatabase(t *testing.T) {
	database := pgtest.Start(t)
	database.SQL(fleet.Schema + `SELECT gatehouse_admin.set_cap(50); CREATE ROLE laptop1 LOGIN PASSWORD 'a-long-password' IN ROLE gatehouse_member;
		INSERT INTO gatehouse_admin.entries VALUES ('laptop1', 'a', now(), 0, 4000000), ('laptop2', 'a', now(), 0, 12500000)`)
	r := screentest.New(t, map[string]string{"gatehouse.toml": "version = 1\n[cost]\nledger = '" + database.URL("laptop1") + "'\n"})
	service, err := connect.FindService(r.Home, "ledger")
	r.Must(err)
	r.Must(r.Core.ConnectAccount(t.Context(), connect.Request{Service: service, Secrets: map[string]string{"password": "a-long-password"}}))
	r.Join("cost.global = 20")
	r.Open(spending.New, "")
	r.See("$16.50 of $50.00", "laptop2\n$12.50", "laptop1 (you)\n$4.00", "$0.00 of $20.00", "allows at most $20.00")
	r.Picture("spending-fleet")
	database.Stop("fast")
	r.Open(spending.New, "")
	r.See("Paid calls are refused", "$0.00 of $20.00")
	r.Picture("spending-fleet-down")
	database.Resume()
	r.Eventually("the fleet again", func() bool {
		for _, object := range r.Visible() {
			if button, ok := object.(*widget.Button); ok && button.Text == "Try again" {
				button.OnTapped()
			}
		}
		return strings.Contains(r.Text(), "$16.50 of $50.00")
	})
}
