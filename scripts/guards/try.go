package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"gatehouse/app/selftest"
)

// wantPasses requires the rows, or all if none is named, to pass with every guard in place.
func wantPasses(program string, rows []string) error {
	results, _, err := selfTest(program, rows)
	for _, result := range results {
		if result.Status != selftest.Passed {
			err = errors.Join(err, fmt.Errorf("with no guard broken, %s is %s: %s", result.Row, result.Status, result.Detail))
		}
	}
	return err
}

// wantFailures requires a guard's rows to fail without it.
func (g guard) wantFailures(program string) error {
	broken := filepath.Join(filepath.Dir(program), g.program())
	if err := os.Link(program, broken); err != nil {
		return err
	}
	results, exit, err := selfTest(broken, g.rows)
	if err != nil {
		return err
	}
	return g.judge(results, exit)
}

func (g guard) judge(results []selftest.Result, exit int) (err error) {
	for _, result := range results {
		switch {
		case result.Status != selftest.Failed:
			err = errors.Join(err, fmt.Errorf("%s is %s", result.Row, result.Status))
		case !result.Breached && g.backed == "":
			err = errors.Join(err, fmt.Errorf("%s failed, but nothing got through: %s", result.Row, result.Detail))
		}
	}
	if err == nil && (len(results) != len(g.rows) || exit != 1) {
		err = fmt.Errorf("the self-test gave %d rows for %d, and exited with %d", len(results), len(g.rows), exit)
	}
	return err
}

func selfTest(program string, rows []string) (results []selftest.Result, exit int, err error) {
	var out, said bytes.Buffer
	// Ctrl-C reaches it too, and it must be left to clear up.
	command := exec.Command(program, append([]string{"selftest", "--json"}, rows...)...)
	command.Stdout, command.Stderr = &out, &said
	if err := command.Run(); err != nil && out.Len() == 0 {
		return nil, 0, fmt.Errorf("run the self-test: %w\n%s", err, &said)
	}
	for decoder := json.NewDecoder(&out); decoder.More(); {
		var result selftest.Result
		if err := decoder.Decode(&result); err != nil {
			return nil, 0, fmt.Errorf("read the self-test's rows: %w", err)
		}
		results = append(results, result)
	}
	return results, command.ProcessState.ExitCode(), nil
}
