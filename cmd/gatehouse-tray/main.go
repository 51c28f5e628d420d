// Command gatehouse-tray hosts Gatehouse's core on a desktop, and asks its questions in
// native dialogs.
package main

import (
	"fmt"
	"os"

	"gatehouse/app/ui"
)

func main() {
	if err := ui.Run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "gatehouse-tray:", err)
		os.Exit(1)
	}
}
