package vault

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gatehouse/policies"
)

type secrets = map[string]string

func shop() *policies.Service {
	return &policies.Service{Name: "shop", Origins: []string{"https://shop.example"}, Auth: policies.Auth{
		Type: policies.AuthKey, Headers: secrets{"authorization": "Bearer {key}"}, Query: secrets{"client": "{id}"},
	}}
}

func TestAnAccountsLife(t *testing.T) {
	v, ctx := Open(withKeyFile(t)), t.Context()
	cli, core := NewAccounts(v), NewAccounts(v)
	_, _, _, err := core.Credential(ctx, shop())
	wantError(t, err, "not_connected: ", "gatehouse connect shop")
	must(t, cli.Connect(ctx, shop(), secrets{"key": "\ufeff " + key + "\r\n", "id": "{key}"}))

	edited := shop()
	edited.Origins = []string{"https://other.example"}
	header, query, origins, err := core.Credential(ctx, edited)
	if err != nil || header.Get("Authorization") != "Bearer "+key || query.Get("client") != "{key}" || !slices.Equal(origins, shop().Origins) {
		t.Fatal(header, query, origins, err)
	}
	edited.Auth.Query["more"] = "{token}"
	_, _, _, err = core.Credential(ctx, edited)
	wantError(t, err, "not_connected: ", `needs the secret "token"`)

	for _, want := range []bool{true, false} {
		if found, err := cli.Disconnect(ctx, "shop"); err != nil || found != (Removal{Found: want, HadKey: want}) {
			t.Error(found, err)
		}
	}
	core.Forget("shop")
	if connected, err := core.Connected(ctx, "shop"); connected || err != nil || core.MaskString(key) != Marker {
		t.Error(connected, err, core.MaskString(key))
	}
}

func TestBadSecretsLeaveTheOldOnes(t *testing.T) {
	accounts, ctx := NewAccounts(Open(withKeyFile(t))), t.Context()
	must(t, accounts.Connect(ctx, shop(), secrets{"key": key, "id": "1"}))
	for want, given := range map[string]secrets{
		`"id" of shop is missing`:     {"key": "new"},
		"missing or empty":            {"key": " \n", "id": "1"},
		"only these secrets: id, key": {"key": "new", "id": "1", key: ""},
		"line break":                  {"key": key + "\r\nHost: x", "id": "1"},
		"invisible":                   {"key": "a\u200bb", "id": "1"},
		"16 KiB":                      {"key": strings.Repeat("k", MaxSecret+1), "id": "1"},
	} {
		wantError(t, accounts.Connect(ctx, shop(), given), "invalid: ", want)
	}
	if header, _, _, err := accounts.Credential(ctx, shop()); err != nil || header.Get("Authorization") != "Bearer "+key {
		t.Error(header, err)
	}
}

func TestUnreadableRecordsAreNotConnected(t *testing.T) {
	v := Open(withKeyFile(t))
	for stored, want := range map[string]string{`{"version":2,"secrets":[]}`: "newer version", key: "damaged"} {
		must(t, v.Set(t.Context(), accountName("shop"), []byte(stored)))
		_, _, _, err := NewAccounts(v).Credential(t.Context(), shop())
		wantError(t, err, "not_connected: ", want)
	}
}

type counted struct {
	backend
	reads atomic.Int32
}

func (c *counted) get(ctx context.Context, name string) ([]byte, error) {
	c.reads.Add(1)
	return c.backend.get(ctx, name)
}

func TestTheVaultIsReadOnce(t *testing.T) {
	v, ctx := Open(withKeyFile(t)), t.Context()
	must(t, NewAccounts(v).Connect(ctx, shop(), secrets{"key": key, "id": "1"}))
	counter := &counted{backend: v.backend}
	accounts := NewAccounts(&Vault{backend: counter})
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			accounts.Recall(ctx, &policies.Service{Name: "absent"})
			if _, _, _, err := accounts.Credential(ctx, shop()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if counter.reads.Load() != 2 {
		t.Errorf("%d reads for two services", counter.reads.Load())
	}
	fresh := NewAccounts(v)
	before := fresh.MaskString(key)
	if fresh.Recall(ctx, shop()); before != key || fresh.MaskString(key) != Marker {
		t.Error("Recall did not teach Mask the secret")
	}
}

func TestReadSecrets(t *testing.T) {
	text := "\ufeff{\"key\": \"" + key + "\",\r\n\"id\": 9007199254740993}\r\n"
	for _, input := range []string{text, inUTF16LE(text)} {
		if got, err := ReadSecrets(strings.NewReader(input)); err != nil || got["key"] != key || got["id"] != "9007199254740993" {
			t.Error(got, err)
		}
	}
	for _, input := range []string{"", key, `{"key":null}`, `{"key":["` + key + `"]}`, `{"key":"a"}{}`} {
		_, err := ReadSecrets(strings.NewReader(input))
		wantError(t, err, "one JSON object")
	}
	_, err := ReadSecrets(strings.NewReader(strings.Repeat(" ", 1<<20)))
	wantError(t, err, "256 KiB")
}
