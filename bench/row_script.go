package main

var scriptRow = row{
	name: "script", work: "run_script of `return 1` over MCP, beside a fresh isolate and context in a running Node",
	ours: "Gatehouse", peer: "isolated-vm", unit: microseconds, atMost: 1,
	needs: []string{isolatedVM},
	setUp: func(s *stage) (ours, peer side, err error) {
		const code, times = "return 1", 500
		c, err := s.session(s.gatehouse())
		if err != nil {
			return nil, nil, err
		}
		// A runtime that was used again would be quicker, and would count to 2.
		for range 2 {
			if err := c.runScript(object{"code": "return globalThis.runs = (globalThis.runs ?? 0) + 1"}, 1); err != nil {
				return nil, nil, err
			}
		}
		ours = meanTime(times, func() error { return c.runScript(object{"code": code}, 1) })
		peer, err = s.nodeSide("isolate.js", object{"code": code, "times": times}, times, "--no-node-snapshot")
		return ours, peer, err
	},
}
