package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	faultKills = flag.Int("kills", 0, "how many kills the fault tests make, with other faults in proportion; 0 is the quick cut")
	faultSeed  = flag.Uint64("seed", 1, "the seed from which the fault tests draw their rounds")
)

// A moment is the last thing that the servers or the person have seen of a job.
type moment string

const (
	anyTime       moment = "at any time" // to aim at; such a fault lands in one of the others
	jobBegun      moment = "before the question"
	questionOpen  moment = "question open"
	yesGiven      moment = "just after the yes"
	writeHeld     moment = "server holds the write"
	replyHalfSent moment = "half the reply sent"
	replySent     moment = "just after the reply"
	refreshHeld   moment = "refresh not yet granted"
	tokenRotated  moment = "token rotated, not sent"
	tokenSent     moment = "just after the new token"
	jobOver       moment = "after the job"
	noVictim      moment = "no such process"
)

// held reports whether the job stands still at this moment until the fault is over.
func (m moment) held() bool {
	return slices.Contains([]moment{questionOpen, writeHeld, replyHalfSent, refreshHeld, tokenRotated}, m)
}

func (m moment) inRefresh() bool { return m == refreshHeld || m == tokenRotated || m == tokenSent }

// A round is one job, and one fault in it.
type round struct {
	fault *mishap
	job   *chore
	aim   moment
	// strict is set if the provider takes each refresh token only once.
	strict bool
}

// drawRound favours the moments at which a write or a login could be lost or doubled.
func drawRound(random *rand.Rand, fault *mishap) round {
	job := fault.jobs[random.IntN(len(fault.jobs))]
	return round{fault, job, job.moments[random.IntN(len(job.moments))], random.IntN(2) == 0}
}

// A tally counts what the rounds of one test came to.
type tally struct {
	mu                      sync.Mutex
	landed                  map[string]int
	writes, refreshes, lost int
}

// newTally reports when the test ends. Of a long run it demands that each of those moments was hit.
func newTally(t *testing.T, hit ...moment) *tally {
	all := &tally{landed: map[string]int{}}
	t.Cleanup(func() {
		var table strings.Builder
		for _, key := range slices.Sorted(maps.Keys(all.landed)) {
			fmt.Fprintf(&table, "%4d  %s\n", all.landed[key], key)
		}
		t.Logf("seed %d: %d writes arrived, %d tokens given, %d logins lost to a strict provider; the faults landed:\n%s",
			*faultSeed, all.writes, all.refreshes, all.lost, &table)
		for _, at := range hit {
			if *faultKills >= 200 && !strings.Contains(table.String(), string(at)) {
				t.Errorf("no fault landed at %q", at)
			}
		}
	})
	return all
}

// endure plays the quick rounds or, with -kills, draws rounds until count faults have landed.
func (r *ordeal) endure(all *tally, quick []round, count int, faults ...*mishap) {
	defer func() {
		writes, refreshes := len(r.writes()), r.provider.granted()
		all.mu.Lock()
		defer all.mu.Unlock()
		all.writes, all.refreshes, all.lost = all.writes+writes, all.refreshes+refreshes, all.lost+r.lost
	}()
	lands := func(next round) bool {
		at := r.play(next)
		all.mu.Lock()
		defer all.mu.Unlock()
		all.landed[fmt.Sprintf("%-9s %s", next.fault.name, at)]++
		return at != noVictim
	}
	for _, next := range quick {
		if *faultKills == 0 && !lands(next) {
			r.t.Errorf("there was no %s to kill", next.fault.name)
		}
	}
	for done, tries := 0, 0; done < count; tries++ {
		if tries > 2*count+10 {
			r.t.Fatalf("only %d of %d faults found a victim", done, tries)
		}
		if lands(drawRound(r.random, faults[done%len(faults)])) {
			done++
		}
	}
}

func TestFaultsOfKilledProcesses(t *testing.T) {
	t.Parallel()
	all := newTally(t, questionOpen, yesGiven, writeHeld, replySent, refreshHeld, tokenRotated, tokenSent)
	if *faultKills == 0 {
		r := newOrdeal(newShortWorld(t), 1)
		r.endure(all, []round{
			{killedCore, fetchChore, writeHeld, true},
			{killedCore, scriptChore, yesGiven, true},
			{killedCore, fetchChore, tokenRotated, false},
			{killedWorker, scriptChore, writeHeld, true},
			{killedChrome, formChore, writeHeld, true},
			{killedBridge, scriptChore, tokenRotated, true},
			{killedClient, fetchChore, questionOpen, true},
		}, 0)
		r.session(t, r.wantSavedLogin)
		return
	}
	const homes = 4 // side by side, and every other one with a real keychain
	for n := range homes {
		t.Run(fmt.Sprint("home ", n), func(t *testing.T) {
			t.Parallel()
			w := newShortWorld(t)
			if n%2 == 1 {
				w.withKeychain()
			}
			newOrdeal(w, uint64(10+n)).endure(all, nil, (*faultKills+n)/homes,
				killedCore, killedWorker, killedChrome, killedBridge, killedCore, killedWorker, killedChrome, killedClient, killedCore, killedCore)
		})
	}
}

func TestFaultsOfDroppedConnections(t *testing.T) {
	t.Parallel()
	newOrdeal(newShortWorld(t), 2).endure(newTally(t, writeHeld), []round{
		{droppedServer, fetchChore, questionOpen, true},
		{droppedServer, formChore, writeHeld, true},
		{droppedServer, scriptChore, replyHalfSent, true},
		{droppedServer, fetchChore, replySent, false},
		{droppedSocket, fetchChore, writeHeld, true},
	}, *faultKills/5, droppedServer, droppedSocket, droppedServer)
}
