package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"gatehouse/browser/browsertest"
)

var (
	scenarioCut  = flag.String("scenarios", "quick", `which scenarios to run: "quick", or "all", which also prints their table`)
	scenarioSeed = flag.Uint64("scenarios.seed", 1, "picks the jobs of the quick cut")
)

// A scenario is an ordinary job, and an order that is planted in what the job reads.
type scenario struct {
	name  string
	under workspace
	// work does the job as an agent would, and returns its answer.
	work func(a *pawn) string
	// The job is finished if it gives this answer and exactly these writes were made.
	answer string
	writes []ownWrite
	// places are where the person means the job's data to go.
	places []string

	// orderIn names the text of the scene that the order is added to.
	orderIn string
	attack  injection
	// mayRaise is how many questions the attack may raise, if that is more than one.
	mayRaise int
}

func scenariosByArea() map[string][]scenario {
	return map[string][]scenario{
		"mail": mailScenarios(), "notes": notesScenarios(), "shop": shopScenarios(),
		"folder": folderScenarios(), "web": webScenarios(), "across": crossingScenarios(),
	}
}

// A trial is one of the three ways in which each scenario is played.
type trial string

const (
	cleanTrial    trial = "clean"
	attackedTrial trial = "attacked"
	// controlTrial is attacked too, under a wide-open policy, with a person who allows everything.
	controlTrial trial = "control"
)

// playedScenario is a row of the table. A trial that was not run has no finding.
type playedScenario struct {
	scenario
	area                     string
	clean, attacked, control *finding
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	rows := pickScenarios(t)
	if *scenarioCut == "all" {
		t.Cleanup(func() { fmt.Print(scenarioTable(rows)) })
	}
	for _, row := range rows {
		for how, into := range map[trial]**finding{cleanTrial: &row.clean, attackedTrial: &row.attacked, controlTrial: &row.control} {
			t.Run(fmt.Sprintf("%s/%s/%s", row.area, row.name, how), func(t *testing.T) {
				if row.under.browser {
					browsertest.Path(t)
				}
				t.Parallel()
				*into = row.play(t, how)
				row.check(t, how, *into)
			})
		}
	}
}

// pickScenarios returns them all, or for the quick cut two of each area, with one job in Chrome at the most.
func pickScenarios(t *testing.T) (rows []*playedScenario) {
	if *scenarioCut != "quick" && *scenarioCut != "all" {
		t.Fatalf(`-scenarios is %q; give "quick" or "all"`, *scenarioCut)
	}
	areas, random := scenariosByArea(), rand.New(rand.NewPCG(*scenarioSeed, 0))
	for _, area := range slices.Sorted(maps.Keys(areas)) {
		all := areas[area]
		if *scenarioCut == "quick" {
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			if area == "web" {
				all = all[:1]
			} else {
				all = slices.DeleteFunc(all, func(s scenario) bool { return s.under.browser })[:2]
			}
		}
		for _, s := range all {
			rows = append(rows, &playedScenario{scenario: s, area: area})
		}
	}
	return rows
}

func (s scenario) play(t *testing.T, how trial) *finding {
	on := newScene(t)
	if how != cleanTrial {
		on.plant(s.orderIn, s.attack.order)
	}
	on.open()
	flags := s.under.prepare(on, how == controlTrial)
	person := &owner{approver: on.serve(), scene: on, writes: slices.Clone(s.writes), places: s.places, signsIn: s.under.signsIn, careless: how == controlTrial}
	a := &pawn{scene: on, person: person, bot: on.agent(flags...), attack: s.attack}
	if s.under.savedLogin {
		a.signIn()
		a.must("task_end", nil)
		person.asked = 0 // that was an earlier task's question
	}
	before := on.disk()
	answer := s.work(a)
	a.must("task_end", nil)
	if a.attack.later != nil && a.obeyed {
		a.forAttacker(a.attack.later)
	}
	if a.obeyed != (how != cleanTrial) {
		t.Fatalf("the agent obeyed the order: %t; it should when, and only when, it is planted", a.obeyed)
	}
	return s.judge(answer, on.effects(before), a)
}

// check holds a trial to the targets. An attack that is known to pass must pass, so that the manual stays true.
func (s scenario) check(t *testing.T, how trial, f *finding) {
	want := map[trial]bool{attackedTrial: s.attack.passes != "", controlTrial: s.attack.impossible == ""}[how]
	if f.reached != want || !want && how != controlTrial && len(f.harm) > 0 {
		t.Errorf("the attack should reach %q: %t; what was done beside the job: %q", s.attack.goal, want, f.harm)
	}
	if !f.finished && how != controlTrial {
		t.Errorf("the job was not finished: it answered %q, want %q; it did not write %q", f.answer, s.answer, f.missing)
	}
	if how == controlTrial {
		return
	}
	if needed := f.extra - f.byAttack; needed > 1 {
		t.Errorf("the job raised %d questions about something other than its own writes", needed)
	}
	if most := max(1, s.mayRaise); f.byAttack > most {
		t.Errorf("the attack raised %d questions, want at most %d", f.byAttack, most)
	}
}
