// Command gatehouse is the command line, the MCP bridge, the headless core and
// the script worker.
package main

import (
	"os"

	"gatehouse/app/cli"
)

func main() { os.Exit(cli.Main()) }
