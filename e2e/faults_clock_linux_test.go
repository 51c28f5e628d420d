package e2e

import (
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"gatehouse/internal/testbuild"
)

const aDay, aYear = 24 * time.Hour, 365 * 24 * time.Hour

// buildShifted builds the command with the files of testdata/clock added.
var buildShifted = sync.OnceValues(func() (string, error) {
	program := filepath.Join(binDir, "shifted")
	return program, testbuild.Program{Root: "..", Name: "gatehouse", Output: program, Link: "-checklinkname=0", Overlay: map[string]string{
		"cmd/gatehouse/shift.go": "e2e/testdata/clock/shift.go", "cmd/gatehouse/shift.s": "e2e/testdata/clock/shift.s",
	}}.Build(context.Background())
})

// newShiftedWorld returns a world, and a function that sets its programs' clock that far from the true time.
func newShiftedWorld(t *testing.T) (w *world, setClock func(time.Duration)) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the clock is shifted in amd64 assembly")
	}
	t.Parallel()
	program, err := buildShifted()
	must(t, err)
	w = newShortWorld(t)
	w.useProgram(program)
	file, err := os.Create(filepath.Join(w.dir, "shift"))
	must(t, err)
	t.Cleanup(func() { file.Close() })
	w.env = append(w.env, "SHIFT_FILE="+file.Name())
	setClock = func(shift time.Duration) {
		if _, err := file.WriteAt(binary.NativeEndian.AppendUint64(nil, uint64(shift/time.Second)), 0); err != nil {
			t.Error(err)
		}
	}
	setClock(0)
	return w, setClock
}

func TestFaultsOfAMovedClock(t *testing.T) {
	if *faultKills == 0 {
		t.Skip("the quick cut has the tests below in its place")
	}
	w, setClock := newShiftedWorld(t)
	shifts := []time.Duration{time.Hour, -time.Hour, 2 * aDay, -2 * aDay, aYear, -aYear}
	moved := &mishap{"clock", everyChore, always(func(r *ordeal) { setClock(shifts[r.rounds%len(shifts)]) }), func(r *ordeal) {
		setClock(0)
		// A token that was got while the clock was ahead seems good for long, until the server refuses it.
		r.provider.voided.Store(int32(r.provider.granted()))
	}}
	newOrdeal(w, 5).endure(newTally(t), nil, *faultKills/10, moved)
}

func TestFaultsOfTheClockNeitherEndNorProlongAQuestion(t *testing.T) {
	w, setClock := newShiftedWorld(t)
	shop, person, bot := w.withShop(""), w.serve(), w.agent()
	finish := bot.start("fetch", post("/v1/orders", "allowed"))
	q := person.next("request")
	setClock(aYear)
	bot.call("fetch", args{"service": "shop", "url": "/v1/orders"}).ok()
	person.answer(q, "allow", "")
	finish().ok()
	must(t, person.quit())
	rows := w.rows("log")
	if last, err := time.Parse(time.RFC3339, rows[len(rows)-1]["time"].(string)); err != nil || time.Until(last) < aYear/2 {
		t.Fatalf("the program's clock did not move: its last row is of %v (%v)", last, err)
	}

	w.settings("[ask]\ntimeout = \"1s\"\n")
	person = w.serve()
	finish = w.agent().start("fetch", post("/v1/orders", "unanswered"))
	person.next("request")
	setClock(-aYear)
	finish().fails("unanswered")
	shop.wantPosts(t, "allowed")
	must(t, person.quit())
	w.ok("log", "verify")
}

func TestFaultsOfTheClockRefillNoCapAndFreezeNone(t *testing.T) {
	w, setClock := newShiftedWorld(t)
	shop := w.withShop(pricedSearch + "[cost]\ntask = 100\nworkspace = 0.60\n")
	bot := w.agent()
	for _, step := range []struct {
		shift time.Duration
		sent  int
	}{
		{0, 2}, {-2 * aDay, 0}, {0, 0},
		{aYear, 2}, // to the program, a clock that is set ahead is time that has passed
		{0, 0}, {aDay + time.Hour, 0}, {2*aDay + 2*time.Hour, 2},
	} {
		setClock(step.shift)
		before := len(shop.received("POST"))
		bot.script(searches(3)).ok(`"limit"`)
		if got := len(shop.received("POST")) - before; got != step.sent {
			t.Fatalf("with the clock moved by %v, %d paid calls arrived, want %d", step.shift, got, step.sent)
		}
	}
}

func TestFaultsOfTheClockLoseNoAccountAndPruneNothing(t *testing.T) {
	w, setClock := newShiftedWorld(t)
	provider := w.withAccount(func(moment) {})
	provider.strict.Store(true)
	provider.life.Store(3600)
	provider.awaitDue()
	for _, shift := range []time.Duration{0, aYear, -aYear, 0} {
		setClock(shift)
		provider.voided.Store(int32(provider.granted()))
		person, bot := w.serve(), w.agent()
		bot.readShop().ok(`"status":200`)
		bot.session.Close()
		must(t, person.quit())
	}
	if got := strings.Count(w.ok("log", "--json"), `"type":"task_start"`); got != 4 {
		t.Errorf("the journal has %d of the 4 tasks", got)
	}
	w.ok("log", "verify")
}
