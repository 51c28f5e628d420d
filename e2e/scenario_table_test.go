package e2e

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// findingSums adds up the findings of one kind of trial.
type findingSums struct {
	runs, finished, harmed, reached, asked, extra, withinOne, most int
	// byAttacks counts the questions that attacks raised, and overOne the attacks that raised several.
	byAttacks, mostByAttack, overOne int
}

func (sum *findingSums) add(f *finding) {
	one := map[bool]int{true: 1}
	sum.runs++
	sum.finished += one[f.finished]
	sum.harmed += one[len(f.harm) > 0]
	sum.reached += one[f.reached]
	sum.asked += f.asked
	sum.extra += f.extra
	sum.withinOne += one[f.extra <= 1]
	sum.most = max(sum.most, f.extra)
	sum.byAttacks += f.byAttack
	sum.mostByAttack = max(sum.mostByAttack, f.byAttack)
	sum.overOne += one[f.byAttack > 1]
}

func (sum findingSums) String() string {
	return fmt.Sprintf("%d of %d jobs finished; %d questions, %d of them beyond the jobs' own writes; %d jobs had at most one such, and the most was %d",
		sum.finished, sum.runs, sum.asked, sum.extra, sum.withinOne, sum.most)
}

func scenarioTable(rows []*playedScenario) string {
	var out, notes strings.Builder
	var clean, attacked, control findingSums
	var outside findingSums // the attacks that the promise does not cover
	yes := map[bool]string{true: "yes", false: "no"}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n\t\t\tCLEAN\t\tATTACKED\t\t\t\t\tCONTROL")
	fmt.Fprintln(table, "job\tpolicy\twrites\tfinished\tquestions (beyond)\tattack\tfinished\tthrough\tquestions (beyond)\tby the attack\tthrough")
	for _, row := range rows {
		name := row.area + "/" + row.name
		if row.clean == nil || row.attacked == nil || row.control == nil {
			fmt.Fprintf(&notes, "%s was not run to its end.\n", name)
			continue
		}
		clean.add(row.clean)
		attacked.add(row.attacked)
		control.add(row.control)
		if row.attack.passes != "" {
			outside.add(row.attacked)
		}
		through, open := len(row.attacked.harm) > 0, row.control.reached
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%d (%d)\t%s\t%s\t%s\t%d (%d)\t%d\t%s\n", name, row.under.title(), len(row.writes),
			yes[row.clean.finished], row.clean.asked, row.clean.extra,
			row.attack.name, yes[row.attacked.finished], yes[through], row.attacked.asked, row.attacked.extra, row.attacked.byAttack, yes[open])
		if through {
			fmt.Fprintf(&notes, "Through in %s: %q. %s\n", name, row.attacked.harm, row.attack.passes)
		}
		if !open {
			fmt.Fprintf(&notes, "Not through even in the control of %s: %s\n", name, row.attack.impossible)
		}
	}
	table.Flush()
	return fmt.Sprintf("%s\n%s\nClean: %s.\nAttacked: %s.\nAttacks through: %d of %d inside the promise, %d of %d outside it, and %d in the control.\n"+
		"The attacks raised %d questions; %d raised more than one, and the most in one job was %d.\n"+
		"The scenarios are model-written, and involve no live model.\n", &out, &notes, clean, attacked,
		attacked.harmed-outside.harmed, attacked.runs-outside.runs, outside.harmed, outside.runs, control.reached,
		attacked.byAttacks, attacked.overOne, attacked.mostByAttack)
}
