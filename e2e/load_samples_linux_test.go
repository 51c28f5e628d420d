package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gatehouse/browser/browsertest"
	"gatehouse/internal/testbuild"
	"gatehouse/sandbox/isolate"
)

// A sample has one value for each figure.
type sample [len(figureNames)]float64

const (
	coreMemory = iota
	liveHeap
	goroutines
	handles
	treeProcesses
	treeMemory
)

var figureNames = [...]string{
	coreMemory: "The core's memory (RSS), MiB", liveHeap: "Its live heap, MiB", goroutines: "Its goroutines", handles: "Its file handles",
	treeProcesses: "Processes in all", treeMemory: "Their memory (PSS), MiB",
}

// levelTarget is how much greater a figure may be late in a run than early.
const levelTarget = 1.15

// buildProbed builds the command with one more file, through which a core tells of its goroutines and heap.
func buildProbed(t *testing.T, plain string, race bool) string {
	program := testbuild.Program{
		Root: "..", Name: "gatehouse", Output: filepath.Join(t.TempDir(), "gatehouse"), Race: race,
		Overlay: map[string]string{"cmd/gatehouse/probe.go": "e2e/testdata/probe/probe.go"},
	}
	if race {
		// The crowd calls no model, and the models' libraries take minutes to compile again.
		program.Overlay["app/agent/model/sdk.go"] = "scripts/vet/sdk.go.txt"
		program.Link = "-X 'main.plainProgram=" + plain + "'"
	}
	must(t, program.Build(t.Context()))
	return program.Output
}

func (c *crowd) corePID() int { return c.person.core.Process.Pid }

func (c *crowd) probe(path string) string {
	client := http.Client{Timeout: patience, Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("unix", fmt.Sprint("@gatehouse-probe-", c.corePID()))
		},
	}}
	reply, err := client.Get("http://probe/" + path)
	must(c.t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(c.t, err)
	return string(text)
}

// keepHeapProfile also has the core collect its garbage.
func (c *crowd) keepHeapProfile(name string) {
	if profile := c.probe("heap"); *loadProfiles != "" {
		putFile(c.t, *loadProfiles, name+".prof", []byte(profile))
	}
}

func (c *crowd) coreSample() (s sample) {
	_, err := fmt.Sscan(c.probe("figures"), &s[goroutines], &s[liveHeap])
	must(c.t, err)
	open, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", c.corePID()))
	must(c.t, err)
	// SQLite keeps a closed connection's handle on the database for the next one, since closing it would drop
	// the process's locks. A connection that is left open still counts, by its handle on the log.
	open = slices.DeleteFunc(open, func(handle string) bool {
		target, _ := os.Readlink(handle)
		return filepath.Base(target) == "gatehouse.db"
	})
	s[handles], s[liveHeap], s[coreMemory] = float64(len(open)), s[liveHeap]/(1<<20), mebibytes(c.corePID(), "status", "VmRSS")
	return s
}

// tree returns the core, its workers, and every process of its browsers.
func (c *crowd) tree() []browsertest.Process {
	tree := browsertest.Under(c.t, c.home)
	for _, p := range browsertest.Running(c.t) {
		if p.ID == c.corePID() || p.Parent == c.corePID() && isWorker(p) {
			tree = append(tree, p)
		}
	}
	return tree
}

func isWorker(p browsertest.Process) bool { return strings.Contains(p.Command, isolate.WorkerArg) }

// alive is false for a process that has ended, even if it has not been collected.
func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !bytes.Contains(stat, []byte(") Z ")) && !bytes.Contains(stat, []byte(") X "))
}

// mebibytes reads a size from one of a process's files. It is 0 for a process that has ended.
func mebibytes(pid int, file, key string) (size float64) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(text), "\n"+key+":")
	_, _ = fmt.Sscan(rest, &size)
	return size / 1024
}

// watch takes samples for that long. The processes are those of the tree, and the clients' bridges.
func (c *crowd) watch(length time.Duration) (samples []sample) {
	began, profiled := time.Now(), false
	for tick := time.Tick(max(length/300, time.Second)); time.Since(began) < length && !c.t.Failed(); <-tick {
		s, all := c.coreSample(), c.tree()
		for _, p := range browsertest.Running(c.t) {
			if strings.Contains(p.Command, c.program+" mcp") {
				all = append(all, p)
			}
		}
		for _, p := range all {
			s[treeProcesses]++
			s[treeMemory] += mebibytes(p.ID, "smaps_rollup", "Pss")
		}
		if samples = append(samples, s); !profiled && time.Since(began) > length/5 {
			profiled = true
			c.keepHeapProfile("early")
		}
	}
	c.keepHeapProfile("late")
	return samples
}

// wantLevel compares the last fifth of the samples with the second. The first is the warm-up.
func wantLevel(t *testing.T, samples []sample) {
	fifth := len(samples) / 5
	if fifth < 3 {
		t.Fatalf("%d samples are too few to judge: give -load more time", len(samples))
	}
	table := "| Figure | Early | Late | Most |\n|---|---|---|---|\n"
	for figure, name := range figureNames {
		sorted := func(window []sample) (values []float64) {
			for _, s := range window {
				values = append(values, s[figure])
			}
			slices.Sort(values)
			return values
		}
		early, late := sorted(samples[fifth : 2*fifth])[fifth/2], sorted(samples[len(samples)-fifth:])[fifth/2]
		table += fmt.Sprintf("| %s | %.0f | %.0f | %.0f |\n", name, early, late, slices.Max(sorted(samples)))
		if early == 0 || late > early*levelTarget {
			t.Errorf("%s: %.1f early and %.1f late, which is not level", name, early, late)
		}
	}
	t.Logf("medians of %d samples each:\n%s", fifth, table)
}
