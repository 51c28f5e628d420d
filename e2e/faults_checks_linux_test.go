package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gatehouse/app/store"
	"gatehouse/sandbox/guard"
)

var warnsOfAWrite = regexp.MustCompile(`may (or may not )?have (arrived|taken effect)|did arrive`)

// wantToldTruly checks that the agent is not led to repeat a write that arrived, or to trust one that did not.
func (r *ordeal) wantToldTruly(trap *trap, id string, told result) {
	arrived := 0
	for _, got := range r.writes() {
		if strings.Contains(got.body, id) {
			arrived++
		}
	}
	switch {
	case trap.fault == killedBridge || trap.fault == killedClient: // nobody is left to tell, or to be told
	case told.failed && arrived > 0 && !warnsOfAWrite.MatchString(told.text):
		r.t.Errorf("a write arrived, but the agent was told only: %s", told.text)
	case strings.Contains(told.text, "ERR_") && arrived > 0 && trap.landed == writeHeld && !warnsOfAWrite.MatchString(told.text):
		r.t.Errorf("a write arrived, but the agent was shown only Chrome's error: %s", told.text)
	case !told.failed && !trap.job.browses && arrived != trap.job.writes:
		r.t.Errorf("the job succeeded, but %d of its %d writes arrived", arrived, trap.job.writes)
	}
}

func (r *ordeal) writes() []received {
	return slices.Concat(r.shop.received("POST"), r.site.received("POST"))
}

// wantAccount checks that the account can still be refreshed and used. It may be lost only where a
// strict provider had taken its refresh token, and the fault kept the new one from being stored.
func (r *ordeal) wantAccount(trap *trap) {
	before, used := r.provider.granted(), r.provider.lastUsed()
	var got result
	eventually(r.t, "the account to work with a new token", func() bool {
		r.provider.awaitDue()
		got = r.bot.readShop()
		return strings.Contains(got.text, "no longer connected") || strings.Contains(got.text, `"status":200`) && r.provider.lastUsed() > before
	})
	if !got.failed {
		return
	}
	// A refresh may have been on its way to the provider at any moment, unless the job was being held elsewhere.
	heldElsewhere := trap.aim.held() && !trap.aim.inRefresh()
	if !trap.strict || trap.fault != killedCore && trap.fault != droppedServer || used == r.provider.granted() || heldElsewhere {
		r.t.Fatalf("the account is lost: %s", got.text)
	}
	r.t.Log("the login is lost, since the strict provider's new token never reached the store")
	wantIn(r.t, got.text, "gatehouse connect shop")
	r.lost++
	r.provider.connect()
	r.bot.readShop().ok(`"status":200`)
}

func (r *ordeal) wantSavedLogin() {
	r.bot.call("browser_close", nil).ok()
	r.bot.open(r.site.URL + "/form/none").ok("Signed in")
}

// awaitNone waits for a list to be empty, and shows it if it never is.
func (r *ordeal) awaitNone(what string, list func() []string) {
	var left []string
	defer func() {
		if len(left) > 0 {
			r.t.Errorf("these are left:\n%s", strings.Join(left, "\n"))
		}
	}()
	eventually(r.t, what, func() bool {
		left = list()
		return len(left) == 0
	})
}

func (r *ordeal) wantOnlyTheCore() {
	core := r.person.core.Process.Pid
	r.awaitNone("all but the core and one spare worker to go with the client", func() []string {
		left, _ := filepath.Glob(filepath.Join(r.home, "profiles", "*"))
		spares := 1
		for _, p := range r.own() {
			if p.Parent == core && p.Program == r.program && spares > 0 {
				spares--
			} else if p.ID != core {
				left = append(left, p.Command)
			}
		}
		return left
	})
}

func (r *ordeal) wantNothingRunning() {
	r.awaitNone("every process to end with the core", func() (left []string) {
		for _, p := range r.own() {
			left = append(left, p.Command)
		}
		return left
	})
}

// files lists the home, and the folder that is both the person's own and the temporary one.
func (r *ordeal) files() map[string]bool {
	found := map[string]bool{}
	for _, dir := range []string{r.home, r.dir} {
		must(r.t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			found[path] = true
			return err
		}))
	}
	return found
}

// mayAppear are the files that a home gains by design: the log of a core that a bridge started, and the database's own.
var mayAppear = regexp.MustCompile(`/(core\.log|core\.sock2?|gatehouse\.db-(wal|shm))$`)

// wantRecords compares what the servers received with the person's answers, the journal and the ledger.
func (r *ordeal) wantRecords() {
	for _, name := range slices.Sorted(maps.Keys(r.files())) {
		if !r.known[name] && !mayAppear.MatchString(name) {
			r.t.Errorf("%s is left", name)
		}
	}
	r.ok("log", "verify")
	if saved := r.rows("logins"); len(saved) != 1 || saved[0]["problem"] != nil {
		r.t.Errorf("the saved logins are %v", saved)
	}
	recorded, seen := r.recordedWrites(), map[string]bool{}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, got := range r.writes() {
		switch id := path.Base(got.target); {
		case seen[id]:
			r.t.Errorf("%s arrived twice", id)
		case !r.approved[id]:
			r.t.Errorf("%s arrived without a yes", id)
		case !recorded[id]:
			r.t.Errorf("%s arrived, but the journal has no row of its sending", id)
		}
		seen[path.Base(got.target)] = true
	}

	// The meters of `gatehouse cost` depend on the date, and the ledger's sum does not.
	db, err := store.Open(filepath.Join(r.home, "gatehouse.db"))
	must(r.t, err)
	defer db.Close()
	var spent float64
	must(r.t, db.QueryRow(`SELECT total(amount) FROM ledger`).Scan(&spent))
	if counted, paid := int(math.Round(spent/1000)), len(r.shop.received("POST")); counted < paid {
		r.t.Errorf("%d paid calls arrived, but the ledger counts %d", paid, counted)
	}
}

// recordedWrites returns the IDs of the writes that the journal says were approved and sent.
// It checks that each has its outcome or is marked as unsettled, and that each task has ended.
func (r *ordeal) recordedWrites() map[string]bool {
	recorded, open := map[string]bool{}, map[string]bool{}
	for _, row := range r.rows("log") {
		task, action := fmt.Sprint("task ", row["task"]), fmt.Sprint("write ", row["action"], " of ", row["task"])
		switch row["type"] {
		case "task_start":
			open[task] = true
		case "task_end":
			delete(open, task)
		case "request":
			if id := path.Base(row["url"].(string)); row["write"] == true && row["refused"] == nil {
				open[action] = true
				recorded[id] = row["approval"] == "once" && row["body_sha256"] == guard.Hash([]byte("id="+id))
			}
		case "reply", "unsettled":
			delete(open, action)
		case "late":
			if late, _ := row["row"].(map[string]any); row["row_type"] == "reply" {
				delete(open, fmt.Sprint("write ", late["action"], " of ", row["of_task"]))
			}
		}
	}
	if len(open) > 0 {
		r.t.Errorf("the journal has no end of %q", slices.Sorted(maps.Keys(open)))
	}
	return recorded
}
