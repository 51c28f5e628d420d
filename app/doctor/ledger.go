package doctor

import (
	"context"

	"gatehouse/app/config"
	"gatehouse/app/fleet"
	"gatehouse/internal/say"
)

func checkLedger(ctx context.Context, o Options) []Check {
	settings, err := config.LoadSettings(o.Home)
	if err != nil {
		return found(Warning, say.Text("It cannot be checked while the settings have an error."), "")
	}
	if settings.Ledger == "" && settings.FleetCap == nil {
		return fine(say.Text("This machine is in no fleet."))
	}
	address, err := settings.LedgerAddress()
	if err == nil {
		_, err = fleet.Today(ctx, settings, o.Vault)
	}
	if err != nil {
		return found(Warning, say.Text("Paid calls are refused until the fleet's ledger answers. Free work goes on."), err.Error())
	}
	return fine(say.Text("The ledger at %s answers.", address.Origin()))
}
