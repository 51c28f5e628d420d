package accounts_test

import (
	"strings"
	"testing"

	"gatehouse/app/ui/screen/accounts"
	"gatehouse/app/ui/screen/screentest"
	"gatehouse/policies"
)

func TestTheLedgersPasswordIsStoredAndOfferedToNoPolicy(t *testing.T) {
	r := screentest.New(t, map[string]string{"gatehouse.toml": "version = 1\ncost.member = 'laptop1'\ncost.ledger = 'postgres://127.0.0.1:9/gatehouse'\n"})
	r.Open(accounts.New, "")
	r.See("Fleet ledger", "Paid calls are refused")
	r.Picture("accounts-ledger-new")
	r.Tap("Connect…")
	r.See("Sent only to postgres://127.0.0.1:9")
	r.Entry("Password").SetText("a-long-password")
	r.Picture("accounts-ledger-connect")
	r.Tap("Connect")
	r.See("Password stored")
	r.Picture("accounts-ledger")
	r.Tap("Manage")
	if shown := r.Text(); strings.Contains(shown, "Add to a policy") || header(r, "ledger", policies.LedgerPasswordHeader) != "a-long-password" {
		t.Errorf("the password is not stored, or is offered to agents:\n%s", shown)
	}
	r.Tap("Disconnect…")
	r.See("Paid calls are then refused")
	r.Tap("Disconnect")
	r.See("is disconnected")
	if header(r, "ledger", policies.LedgerPasswordHeader) != "" {
		t.Error("the password is still stored")
	}
}
