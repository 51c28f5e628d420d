package agent

import (
	"path/filepath"
	"testing"

	"gatehouse/policies"
	"gatehouse/vault"
)

func TestATeamsCapEndsTheDiscountOfAModelThatIsOpen(t *testing.T) {
	settings, err := policies.ParseSettings("gatehouse.toml", []byte("version = 1\n[model]\nprovider = 'openai'\nname = 'gpt-5.4-mini'\n"+
		"base_url = 'http://localhost:11434/v1'\nprice = { input = 0, output = 0 }"))
	if err != nil {
		t.Fatal(err)
	}
	var team *policies.Team
	accounts := vault.NewAccounts(vault.Open(vault.Config{HomeID: "test", Dir: t.TempDir(), KeyFile: filepath.Join(t.TempDir(), "key")}))
	opened, err := Open(t.Context(), func() policies.Model { return settings.Under(team).Model }, accounts, nil)
	if err != nil {
		t.Fatal(err)
	}
	if cost := opened.Price().Worst(1000, 1000); cost != 0 {
		t.Errorf("with no team, a call may cost %s", cost)
	}
	if team, err = policies.ParseTeam("team.toml", []byte("version = 1\nserial = 1\ncost.task = 1")); err != nil {
		t.Fatal(err)
	}
	if opened.Price().Worst(1000, 1000) == 0 {
		t.Error("under the team's cap, a call is still free")
	}
}
