package main

import (
	"os/exec"
	"time"
)

var startRow = row{
	name: "start", work: "start with no core and no display, to the tool list",
	ours: "gatehouse mcp", peer: "Playwright MCP", unit: milliseconds, atMost: 1.0 / 5,
	needs: []string{playwrightMCP},
	setUp: func(s *stage) (ours, peer side, err error) {
		ours = func() (float64, error) {
			seconds, err := timeToTools(s.gatehouse(), "run_script")
			if err != nil {
				return 0, err
			}
			// Or the next round would join this core, and not start its own.
			return seconds, s.awaitNoCore()
		}
		peer = func() (float64, error) { return timeToTools(s.playwright(), "browser_navigate") }
		return ours, peer, nil
	},
}

func timeToTools(server *exec.Cmd, tool string) (float64, error) {
	began := time.Now()
	c, err := connect(server)
	if err != nil {
		return 0, err
	}
	defer c.close()
	err = c.expectTool(tool)
	return time.Since(began).Seconds(), err
}
