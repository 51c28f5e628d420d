package main

import (
	"fmt"
	"os/exec"
	"time"
)

// restTime lets a browser finish starting, and drop what it needed only for that.
const restTime = 3 * time.Second

var browserMemoryRow = coldBrowserRow(row{
	name: "browser-memory", work: "one page open: " + memoryMeasure() + " of all processes", unit: mebibytes, atMost: 1,
}, func(b *browsing, server *exec.Cmd) (float64, error) {
	c, err := connect(server)
	if err != nil {
		return 0, err
	}
	defer c.close()
	if err := b.openShop(c); err != nil {
		return 0, err
	}
	time.Sleep(restTime)
	size, count, err := treeMemory(server.Process.Pid)
	if err == nil && count < 6 {
		err = fmt.Errorf("only %d processes were counted, so the browser is not among them", count)
	}
	return float64(size), err
})
