package main

import (
	"os/exec"
	"time"
)

var browserStartRow = coldBrowserRow(row{
	name: "browser-start", work: "start with no core and no browser, to the first snapshot", unit: milliseconds, atMost: 1,
}, func(b *browsing, server *exec.Cmd) (float64, error) {
	began := time.Now()
	c, err := connect(server)
	if err != nil {
		return 0, err
	}
	defer c.close()
	err = b.openShop(c)
	return time.Since(began).Seconds(), err
})
