package main

import (
	"os/exec"
	"time"
)

// idleTime is how long a server is left alone before its memory is read.
const idleTime = time.Second

// Gatehouse's side counts `gatehouse mcp` as well as the core and its spare
// worker, since that is what a client gets in place of Playwright MCP.
var memoryRow = row{
	name: "memory", work: "idle after the tool list, with no browser: " + memoryMeasure() + " of all processes",
	ours: "Gatehouse", peer: "Playwright MCP", unit: mebibytes, atMost: 0.5,
	needs: []string{playwrightMCP},
	setUp: func(s *stage) (ours, peer side, err error) {
		ours = func() (float64, error) {
			size, err := idleMemory(s.gatehouse(), "run_script", 3)
			if err != nil {
				return 0, err
			}
			return size, s.awaitNoCore()
		}
		peer = func() (float64, error) { return idleMemory(s.playwright(), "browser_navigate", 1) }
		return ours, peer, nil
	},
}

// idleMemory checks the count of processes, so that neither a missing worker nor a browser goes unseen.
func idleMemory(server *exec.Cmd, tool string, processes int) (float64, error) {
	c, err := connect(server)
	if err != nil {
		return 0, err
	}
	defer c.close()
	if err := c.expectTool(tool); err != nil {
		return 0, err
	}
	time.Sleep(idleTime)
	size, count, err := treeMemory(server.Process.Pid)
	if err != nil {
		return 0, err
	}
	return float64(size), expect("the count of processes", count, processes)
}
