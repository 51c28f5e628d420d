package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"gatehouse/app/home"
)

const journalRounds, journalTaskRows = 3, 200

var journalSize = flag.Int("journal-rows", 1_000_000, "the rows of the larger journal for replay, stats and verify")

// replayedPolicy changes some of what fillJournal's tasks were told, and leaves the rest.
const replayedPolicy = `version = 1
[network]
allow = ["GET https://shop.example.com/orders/**", "GET https://ads.example.com"]
deny = ["* https://shop.example.com/orders/t1-7"]
`

// journalCommands are the command lines, each with a text that its output must have.
var journalCommands = map[string]struct {
	args []string
	want string
}{
	"replay": {[]string{"policy", "replay", "draft.toml"}, "Newly denied"},
	"stats":  {[]string{"stats"}, "default"},
	"verify": {[]string{"log", "verify"}, "intact"},
}

// A journalRun is one command's figures over one journal, a pair a round.
type journalRun struct {
	seconds, bytes []float64
	err            error
}

// journalRuns has each command's runs over the larger journal and the smaller. The journals take long to write, so
// the first row that needs them measures for all.
var journalRuns map[string]*[2]journalRun

func journalTimeRow(command string) row {
	return journalRow(command, command, "time", milliseconds, 12, func(r journalRun) []float64 { return r.seconds })
}

func journalMemoryRow(command string) row {
	r := journalRow(command+"-memory", command, "peak RSS", mebibytes, 1.3, func(r journalRun) []float64 { return r.bytes })
	r.available = func() error {
		if runtime.GOOS != "linux" {
			return errors.New("peak memory is read from Linux's /proc")
		}
		return nil
	}
	return r
}

func journalRow(name, command, what string, unit unit, atMost float64, figures func(journalRun) []float64) row {
	return row{
		name: name, work: command + " over a whole journal: " + what,
		ours: "large journal", peer: "a tenth of it", unit: unit, atMost: atMost, mostRounds: journalRounds,
		setUp: func(s *stage) (ours, peer side, err error) {
			if journalRuns == nil {
				if journalRuns, err = s.runOverJournals(); err != nil {
					return nil, nil, err
				}
			}
			runs := journalRuns[command]
			return inTurn(figures(runs[0])), inTurn(figures(runs[1])), errors.Join(runs[0].err, runs[1].err)
		},
	}
}

func inTurn(figures []float64) side {
	turn := 0
	return func() (float64, error) {
		turn++
		return figures[turn%len(figures)], nil
	}
}

func (s *stage) runOverJournals() (map[string]*[2]journalRun, error) {
	var homes [2]home.Home
	for i, rows := range [2]int{*journalSize, *journalSize / 10} {
		h, err := home.At(filepath.Join(s.dir, fmt.Sprint(rows)))
		if err == nil {
			err = h.Create()
		}
		if err == nil {
			err = fillJournal(h, rows, journalTaskRows)
		}
		if err != nil {
			return nil, err
		}
		homes[i] = h
	}
	all := map[string]*[2]journalRun{}
	if err := os.WriteFile(filepath.Join(s.dir, "draft.toml"), []byte(replayedPolicy), 0o600); err != nil {
		return nil, err
	}
	for name, command := range journalCommands {
		all[name] = &[2]journalRun{}
		for turn := range 2 * journalRounds {
			if run := &all[name][turn%2]; run.err == nil {
				run.err = s.runOverJournal(homes[turn%2], command.args, command.want, run)
			}
		}
	}
	return all, nil
}

// runOverJournal reads the peak from /proc, since a child's rusage starts from its parent's.
func (s *stage) runOverJournal(h home.Home, args []string, want string, run *journalRun) error {
	var out bytes.Buffer
	command := s.command(s.program, args...)
	command.Env, command.Stdout = append(command.Env, home.Variable+"="+h.Data), &out
	began := time.Now()
	if err := command.Start(); err != nil {
		return err
	}
	status, ended := fmt.Sprintf("/proc/%d/status", command.Process.Pid), make(chan error)
	go func() { ended <- command.Wait() }()
	for peak := int64(0); ; {
		select {
		case <-time.After(5 * time.Millisecond):
			kibibytes, _ := procNumber(status, "VmHWM") // 0 once it has ended
			peak = max(peak, kibibytes<<10)
		case err := <-ended:
			run.seconds, run.bytes = append(run.seconds, time.Since(began).Seconds()), append(run.bytes, float64(peak))
			if err == nil && !bytes.Contains(out.Bytes(), []byte(want)) {
				err = fmt.Errorf("%v did not print %q", args, want)
			}
			return err
		}
	}
}
