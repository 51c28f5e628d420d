package e2e

import (
	"bufio"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gatehouse/browser/browsertest"
)

var (
	loadFor      = flag.Duration("load", 0, "run the whole load for this long, and hold it to its targets")
	loadRaceFor  = flag.Duration("load-race", 0, "run the whole load for this long on a build with the race detector")
	loadProfiles = flag.String("load-profiles", "", "keep the core's heap profiles in this `folder`")
)

const (
	stopTarget = time.Second
	// restSlack is for the database's connections, which come and go. A leak of one for each task is more.
	restSlack = 6
)

var wholeCrowd = crowdSize{scripts: 50, browsers: 5, think: time.Second}

func TestACrowdLeavesNothingBehindAndStopsAsOne(t *testing.T) {
	t.Parallel()
	c := newCrowd(t, crowdSize{scripts: 5, browsers: 1}, false)
	c.work(0, func() {})
	c.stopInFullFlight()
	c.wantRest()
}

func TestLoad(t *testing.T) {
	if *loadFor == 0 {
		t.Skip("it runs with -load=10m")
	}
	c := newCrowd(t, wholeCrowd, false)
	var samples []sample
	c.work(*loadFor, func() { samples = c.watch(*loadFor) })
	wantLevel(t, samples)
	stop := c.stopInFullFlight()
	if slowest := max(stop.calls, stop.processes, stop.command); slowest > stopTarget {
		t.Errorf("the stop took %v, and its target is %v", slowest, stopTarget)
	}
	c.wantRest()
}

func TestLoadWithTheRaceDetector(t *testing.T) {
	if *loadRaceFor == 0 {
		t.Skip("it runs with -load-race=1m")
	}
	c := newCrowd(t, wholeCrowd, true)
	c.work(*loadRaceFor, func() {})
	c.stopInFullFlight()
	c.wantRest()
	must(t, c.person.quit())
	if reports := c.raceReports(); reports != "" {
		t.Fatalf("the race detector says:\n%s", reports)
	}
	c.person = c.serve()
	c.probe("race")
	wantIn(t, c.raceReports(), "DATA RACE", "probe.go")
}

func (c *crowd) raceReports() (all string) {
	files, err := filepath.Glob(filepath.Join(c.dir, "race.*"))
	must(c.t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(c.t, err)
		all += string(text)
	}
	return all
}

// stopTimes count from just before `gatehouse stop` is started.
type stopTimes struct{ calls, processes, command time.Duration }

// stopInFullFlight stops everything while every client is in a call that would never end.
func (c *crowd) stopInFullFlight() (took stopTimes) {
	t := c.t
	ends := c.takeOff()
	tree, exited := c.tree(), make(chan time.Time, 1)
	running := slices.DeleteFunc(slices.Clone(tree), func(p browsertest.Process) bool { return p.ID == c.corePID() })
	if len(running) <= len(c.clients) {
		t.Fatalf("only these run for %d clients: %v", len(c.clients), running)
	}

	began := time.Now()
	go func() {
		if got := c.run("", "stop"); got.exit != 0 {
			t.Errorf("stop gave %+v", got)
		}
		exited <- time.Now()
	}()
	// The one that may stay is the spare worker, which has run nothing.
	eventually(t, "the workers and browsers to end", func() bool {
		running = slices.DeleteFunc(running, func(p browsertest.Process) bool { return !alive(p.ID) })
		return len(running) == 0 || len(running) == 1 && isWorker(running[0])
	})
	took.processes = time.Since(began)
	took.command = receive(t, "the end of the command", exited).Sub(began)
	for range c.clients {
		end := receive(t, "the end of a call", ends)
		end.fails("stopped", "stopped everything")
		took.calls = max(took.calls, end.at.Sub(began))
	}
	eventually(t, "only the core and its spare worker to be left", func() bool { return len(c.tree()) <= 2 })
	for _, client := range c.clients {
		client.call("fetch", args{"service": "shop", "url": "/v1/late"}).fails("stopped")
	}

	since := c.wantAllPermittedBeforeTheStop()
	requests, last := c.site.total()
	t.Logf("%d requests arrived. From the start of `gatehouse stop`, in ms: the cut-off %d, the last arrival %d, the end of %d calls %d, of %d processes %d, of the command %d",
		requests, since.Sub(began).Milliseconds(), last.Sub(began).Milliseconds(), len(c.clients), took.calls.Milliseconds(),
		len(tree)-2, took.processes.Milliseconds(), took.command.Milliseconds())
	c.ok("resume") // which the person confirms
	c.clients[0].call("fetch", args{"service": "shop", "url": "/v1/late"}).ok()
	c.site.want(t, "/v1/late", 1)
	return took
}

// wantAllPermittedBeforeTheStop checks that each request that ever arrived has a row that let it
// go before the cut-off, which is the `since` of the journal's stop row. It returns that moment.
func (c *crowd) wantAllPermittedBeforeTheStop() (since time.Time) {
	t := c.t
	var permitted map[string]time.Time
	eventually(t, "the stop's row", func() bool {
		permitted, since = c.readJournal()
		return !since.IsZero()
	})
	for path, count := range c.site.counts() {
		switch at, found := permitted[path]; {
		case !found:
			t.Errorf("%s arrived with no row that let it go", path)
		case at.After(since):
			t.Errorf("%s arrived, and was let go %v after the cut-off", path, at.Sub(since))
		case count > 1 && strings.Contains(path, "/write/"):
			t.Errorf("%s arrived %d times", path, count)
		case strings.Contains(path, unanswered):
			t.Errorf("%s arrived with no yes", path)
		}
	}
	c.ok("log", "verify")
	return since
}

// readJournal returns when each path was first let go, and the cut-off if there has been one.
func (c *crowd) readJournal() (permitted map[string]time.Time, since time.Time) {
	log := c.command("log", "--json")
	printed, err := log.StdoutPipe()
	must(c.t, err)
	must(c.t, log.Start())
	permitted = map[string]time.Time{}
	for rows := json.NewDecoder(bufio.NewReader(printed)); rows.More(); {
		var row struct {
			Type, URL, Refused string
			Time, Since        time.Time
		}
		must(c.t, rows.Decode(&row))
		path := strings.TrimPrefix(row.URL, c.site.URL)
		if _, known := permitted[path]; row.Type == "request" && row.Refused == "" && !known {
			permitted[path] = row.Time
		} else if row.Type == "stop" {
			since = row.Since
		}
	}
	must(c.t, log.Wait())
	return permitted, since
}

// wantRest sends the clients away, and waits for the core to be as it was before they came.
func (c *crowd) wantRest() {
	t := c.t
	for _, client := range c.clients {
		client.session.Close()
	}
	var now sample
	defer func() {
		if t.Failed() {
			t.Logf("at rest the core had %v, and now has %v:\n%s", c.rest, now, c.probe("goroutines"))
		}
	}()
	eventually(t, "the core to give back its goroutines and file handles", func() bool {
		now = c.coreSample()
		return now[goroutines] <= c.rest[goroutines]+restSlack && now[handles] <= c.rest[handles]+restSlack
	})
	if left, _ := filepath.Glob(filepath.Join(c.home, "profiles", "*")); len(left) > 0 {
		t.Errorf("these profiles are left: %v", left)
	}
	c.keepHeapProfile("rest")
	now = c.coreSample()
	t.Logf("at rest, before and after: %.0f and %.0f goroutines, %.0f and %.0f file handles; %.1f MiB of live heap after",
		c.rest[goroutines], now[goroutines], c.rest[handles], now[handles], now[liveHeap])
}
