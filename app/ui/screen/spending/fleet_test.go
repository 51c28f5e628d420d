package spending_test

import (
	"testing"

	"gatehouse/app/connect"
	"gatehouse/app/fleet"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/app/ui/screen/spending"
	"gatehouse/internal/pgtest"
)

func TestTheFleetByMemberAndWithoutItsDatabase(t *testing.T) {
	database := pgtest.Start(t)
	database.SQL(fleet.Schema + `SELECT gatehouse_admin.set_cap(50); CREATE ROLE laptop1 LOGIN PASSWORD 'a-long-password' IN ROLE gatehouse_member;
		INSERT INTO gatehouse_admin.entries VALUES ('laptop1', 'a', now() + '1 hour', 0, 4000000), ('laptop2', 'a', now() + '1 hour', 0, 12500000)`)
	r := screentest.New(t, map[string]string{"gatehouse.toml": "version = 1\n[cost]\nledger = '" + database.URL("laptop1") + "'\n"})
	service, err := connect.FindService(r.Home, "ledger")
	r.Must(err)
	r.Must(r.Core.ConnectAccount(t.Context(), connect.Request{Service: service, Secrets: map[string]string{"password": "a-long-password"}}))
	r.Open(spending.New, "")
	r.See("$16.50 of $50.00", "laptop2\n$12.50", "$0.00 of $25.00")
	r.Picture("spending-fleet")
	database.Stop("fast")
	r.Open(spending.New, "")
	r.See("Paid calls are refused", "$0.00 of $25.00")
	r.Picture("spending-fleet-down")
}
