package connect_test

import (
	"testing"

	"gatehouse/app/connect"
	"gatehouse/app/home"
	"gatehouse/vault"
)

func TestANewServiceTakesNoNameOfGatehousesOwnSecrets(t *testing.T) {
	h, err := home.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	accounts := connect.Open(h, vault.Open(vault.Config{HomeID: h.ID, Dir: h.Secrets()}), func(string) {})
	for title, want := range map[string]string{"Ledger": "ledger-2", "Model": "model-2", "Books": "books"} {
		service, err := accounts.AddService(connect.NewService{Title: title, Address: "api.example.com"})
		if err != nil || service.Name != want {
			t.Errorf("%s became %+v: %v", title, service, err)
		}
	}
}
