package main

import (
	"fmt"
	"os"
	"strings"
)

// load says how busy the machine was, where the system tells.
func load() string {
	averages, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return ""
	}
	lastMinute, _, _ := strings.Cut(string(averages), " ")
	return ", load " + lastMinute
}

// ticks is the time that a Linux machine has had work for its processors, and the
// part of it for which the host of a virtual machine gave them to others.
type ticks struct{ wanted, stolen float64 }

func ticksNow() ticks {
	stat, _ := os.ReadFile("/proc/stat") // without it, nothing counts as stolen
	return parseTicks(string(stat))
}

func parseTicks(stat string) ticks {
	var user, nice, system, idle, waiting, irq, softIRQ, stolen float64
	if _, err := fmt.Sscanf(stat, "cpu %f %f %f %f %f %f %f %f", &user, &nice, &system, &idle, &waiting, &irq, &softIRQ, &stolen); err != nil {
		return ticks{}
	}
	return ticks{user + nice + system + irq + softIRQ + stolen, stolen}
}

// disturbance is a line to print if so much was stolen since before that times mean little.
// It slows a side that passes messages between processes more than one that does not.
func (t ticks) disturbance(before ticks) string {
	share := (t.stolen - before.stolen) / max(t.wanted-before.wanted, 1)
	if share < 0.1 {
		return ""
	}
	return fmt.Sprintf("  This virtual machine's host took %.0f%% of the processor time that was wanted. If the row is a time, measure it again.\n", 100*share)
}
