package pgtest

import "os/exec"

func dropRoot(*exec.Cmd) error { return nil }

func handOver(string) error { return nil }
