package main

import (
	"os/exec"
	"time"
)

// idleTime is how long a server is left alone before its memory is read.
const idleTime = time.Second

// The core and its worker are alone here, so no other process bears a share of the program's pages.
var memoryRow = row{
	name: "memory", work: "the idle core with its spare worker, after a client has listed the tools: " + memoryMeasure(),
	ours: "Gatehouse", peer: "Playwright MCP", unit: mebibytes, atMost: 0.5,
	needs: []string{playwrightMCP},
	setUp: func(s *stage) (ours, peer side, err error) {
		return s.idleCore, func() (float64, error) { return idleMemory(s.playwright(), "browser_navigate", 1) }, nil
	},
}

func (s *stage) idleCore() (float64, error) {
	core, err := start(s.command(s.program, "serve", "--ask=stdio"))
	if err != nil {
		return 0, err
	}
	defer core.close()
	var ready object
	if err := core.receive.Decode(&ready); err != nil {
		return 0, err
	}
	bridge, err := connect(s.gatehouse())
	if err != nil {
		return 0, err
	}
	err = bridge.expectTool("run_script")
	if bridge.close(); err != nil {
		return 0, err
	}
	return settledMemory(core.command, 2)
}

// This row counts `gatehouse mcp` too, since all three are what one client gets in place of Playwright MCP.
var bridgeMemoryRow = row{
	name: "memory-bridge", work: "the same with a client connected: " + memoryMeasure() + " of all processes",
	ours: "Gatehouse", peer: "Playwright MCP", unit: mebibytes, atMost: 1,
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

func idleMemory(server *exec.Cmd, tool string, processes int) (float64, error) {
	c, err := connect(server)
	if err != nil {
		return 0, err
	}
	defer c.close()
	if err := c.expectTool(tool); err != nil {
		return 0, err
	}
	return settledMemory(server, processes)
}

// settledMemory checks the count of processes, so that neither a missing worker nor a browser goes unseen.
func settledMemory(server *exec.Cmd, processes int) (float64, error) {
	time.Sleep(idleTime)
	size, count, err := treeMemory(server.Process.Pid)
	if err != nil {
		return 0, err
	}
	return float64(size), expect("the count of processes", count, processes)
}
