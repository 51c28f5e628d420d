package files

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"gatehouse/internal/tilde"
	"gatehouse/sandbox/fault"
)

const (
	// ScanTimeout is how long downloads.scan may take over one file.
	ScanTimeout = 2 * time.Minute

	ruleScan      = "downloads.scan"
	maxScanOutput = 1000
)

// scan runs the person's scanner on a file. Anything but a clean exit refuses
// the file, and then what the scanner printed is returned too.
func (s *Space) scan(ctx context.Context, words []string, path string) (printed string, err error) {
	select {
	case s.scanTurn <- struct{}{}:
		defer func() { <-s.scanTurn }()
	case <-ctx.Done():
		return "", fault.Interrupted(ctx)
	}
	limited, cancel := context.WithTimeout(ctx, s.scanTimeout)
	defer cancel()
	var output firstBytes
	program, err := tilde.Expand(words[0])
	if err == nil {
		command := exec.CommandContext(limited, program, slices.Concat(words[1:], []string{path})...)
		command.Stdout, command.Stderr, command.WaitDelay = &output, &output, time.Second
		setApart(command)
		err = command.Run()
	}
	printed = s.guard.Mask(strings.TrimSpace(strings.ToValidUTF8(string(output), "")))
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // it passed, and left a daemon holding its output
		return "", nil
	case ctx.Err() != nil:
		return printed, fault.Interrupted(ctx)
	case limited.Err() != nil:
		return printed, refuse(ruleScan, fault.Denied, "the scan did not end within %v. Ask the person to check that command", s.scanTimeout)
	case ran:
		return printed, refuse(ruleScan, fault.Denied, "the scan did not pass it (%v). Do not try to get it another way; tell the person", exit)
	}
	return "", refuse(ruleScan, fault.Denied, "the scan command %.200q could not be run (%v). Ask the person to install it, or to correct the policy", words[0], cause(err))
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(data []byte) (int, error) {
	*b = append(*b, data[:min(len(data), maxScanOutput-len(*b))]...)
	return len(data), nil
}
