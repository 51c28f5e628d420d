package policies

import (
	"strings"
	"testing"
)

func TestLedgerAddresses(t *testing.T) {
	for text, tls := range map[string]bool{
		"postgres://DB.example.com/g": true, "postgresql://ann@10.0.0.1:6543/g": true, "postgres://localhost.example.com/g": true,
		"postgres://localhost/g": false, "postgres://[::1]/g": false, "postgres://127.0.0.1/g?sslmode=verify-full": true, "postgres://db/g?sslmode=disable": false,
	} {
		if a, err := ParseLedger(text); err != nil || a.TLS != tls {
			t.Errorf("%s gave %+v, %v", text, a, err)
		}
	}
	for _, text := range []string{
		"postgres://ann:hunter2@db/g", "postgres://db/g?password=hunter2", "postgres://ann:hunter2%@db/g", "postgres://ann:12/hunter2@db/g", "host=db password=hunter2",
		"postgres://db", "postgres:///g", "postgres://a,b/g", "postgres://db:0/g", "postgres://db/g?sslmode=require", "postgres://db/g?host=other",
	} {
		if _, err := ParseSettings("s.toml", []byte("version = 1\n[cost]\nledger = '"+text+"'")); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestLeavingTheFleetIsAWidening(t *testing.T) {
	in, lower := &Settings{Ledger: "postgres://db/g", FleetCap: new(2 * Dollar)}, &Settings{Ledger: "postgres://db/g", FleetCap: new(Dollar)}
	if len(SettingsWidenings(in, &Settings{})) != 2 || len(SettingsWidenings(lower, in)) != 1 || len(SettingsWidenings(in, lower)) != 0 {
		t.Error("only a higher cap, or none, or another ledger should need a yes")
	}
}

func FuzzParseLedger(f *testing.F) {
	f.Add("postgres://ann@db:5432/g?sslmode=verify-full")
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := ParseLedger(text); err == nil && (a.Host == "" || a.Port == 0 || a.RootFile != "" && !a.TLS) {
			t.Errorf("%q gave %+v", text, a)
		}
	})
}
