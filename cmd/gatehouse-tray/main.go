// Command gatehouse-tray hosts Gatehouse's core on a desktop, with its icon, its window
// and the dialogs in which it asks.
package main

import (
	"fmt"
	"os"

	"gatehouse/app/autostart"
	"gatehouse/app/launch"
	"gatehouse/app/ui"
	"gatehouse/internal/version"
)

const usage = `Gatehouse stands between AI agents and your accounts. This is its desktop app.

Usage: gatehouse-tray [FLAG]

With no flag it opens its window, or brings up that of the one that is running.

  --login       start with only the icon, as at login
  --background  the same, for an agent's client: exit if Gatehouse is running already
  --version     print the version
  --help        print this

The command line is the program gatehouse, which must be in the same folder.
`

func main() {
	starter := ui.Person
	for _, arg := range os.Args[1:] {
		switch arg {
		case autostart.Flag:
			starter = ui.Login
		case launch.BackgroundFlag:
			starter = ui.Client
		case "--version":
			fmt.Println("gatehouse-tray", version.Version)
			return
		case "--help", "-h":
			fmt.Print(usage)
			return
		default:
			fmt.Fprintf(os.Stderr, "gatehouse-tray: unknown argument %q\nSee `gatehouse-tray --help`.\n", arg)
			os.Exit(2)
		}
	}
	if err := ui.Run(starter); err != nil {
		fmt.Fprintln(os.Stderr, "gatehouse-tray:", err)
		os.Exit(1)
	}
}
