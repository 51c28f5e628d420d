package doctor

import (
	"context"
	"errors"
	"runtime"
	"strings"

	"gatehouse/app/config"
	"gatehouse/app/launch"
	"gatehouse/browser/chrome"
	"gatehouse/internal/panel"
	"gatehouse/internal/say"
	"gatehouse/sandbox/isolate"
	"gatehouse/vault"
)

func checkKeychain(ctx context.Context, o Options) []Check {
	switch err := o.Vault.Probe(ctx); {
	case err == nil:
		return fine(say.Text("Secrets are kept in %s.", o.Vault.Describe()))
	case errors.Is(err, vault.ErrNoKeychain):
		return found(Failed, say.Text("There is no keychain, so no account can be connected."),
			say.Text("Install GNOME Keyring or KWallet, and log in again. On a server, set %s to the path of a key file.", vault.KeyFileVariable))
	case errors.Is(err, vault.ErrLocked):
		return found(Failed, err.Error(), say.Text("Answer any password prompt that is open, and check again."))
	default:
		return found(Failed, err.Error(), say.Text("Set %s to the key file that the secrets were encrypted with.", vault.KeyFileVariable))
	}
}

func checkBrowser(_ context.Context, o Options) []Check {
	var configured string
	if settings, err := config.LoadSettings(o.Home); err == nil {
		configured = settings.BrowserPath
	}
	path, err := chrome.Find(configured)
	switch {
	case err == nil:
		return fine(path)
	case configured != "":
		return found(Failed, say.Text("The browser that the settings name cannot be run."), err.Error())
	}
	return found(Warning, say.Text("There is no browser that agents can use, so they can work only with APIs."), err.Error())
}

func checkConfinement(ctx context.Context, o Options) []Check {
	pool := isolate.NewPool(o.Program)
	defer pool.Close()
	measures, err := pool.Confinement(ctx)
	if err != nil {
		return found(Failed, err.Error(), say.Text("No script can run. Install Gatehouse again; on Linux, the kernel must have seccomp."))
	}
	listed := strings.Join(measures, ", ")
	if runtime.GOOS == "linux" && !strings.Contains(listed, "Landlock") {
		return found(Warning, listed, say.Text("For a second layer, use Linux 5.13 or later with Landlock turned on."))
	}
	return fine(listed)
}

func checkTray(ctx context.Context, _ Options) []Check {
	_, installed := launch.Beside("gatehouse-tray")
	switch {
	case !launch.HasDesktop():
		return found(Warning, say.Text("There is no display, so no dialog can be shown."), say.Text("Run `gatehouse serve` to answer questions in a terminal."))
	case !installed:
		return found(Warning, say.Text("The program gatehouse-tray is missing, so no dialog can be shown."), say.Text("Keep it in the same folder as gatehouse."))
	case !panel.Present(ctx):
		return found(Warning, say.Text("This desktop has no tray, so the window serves instead."), say.Text("On GNOME, install the AppIndicator extension."))
	}
	return fine(say.Text("The desktop has a tray."))
}
