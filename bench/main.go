// Command bench measures Gatehouse beside its peers, and fails if it misses a
// target. Run it from the repository's root; docs/benchmarks.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// rows is all that is measured. A new comparison is one file and one entry here.
var rows = []row{
	scriptRow, requestsRow, startRow, decideRow, activityRow, activityTaskRow, memoryRow, bridgeMemoryRow,
	tableCSVRow, tableJSONRow, tableCSVGrowthRow, tableJSONGrowthRow,
	browserStartRow, browserFlowRow, browserTableRow, browserBytesRow, browserToolsRow, browserMemoryRow,
	journalTimeRow("replay"), journalTimeRow("stats"), journalTimeRow("verify"),
	journalMemoryRow("replay"), journalMemoryRow("stats"), journalMemoryRow("verify"),
	questionRow, idleCPURow, idleMemoryRow, idleHeapRow, changesRow, changesMemoryRow,
}

var errMissed = errors.New("a target was missed")

func main() {
	names := flag.String("rows", strings.Join(rowNames(), ","), "the rows to measure, joined by commas")
	rounds := flag.Int("rounds", 9, "how often each side of a row is measured")
	program := flag.String("gatehouse", "bin/gatehouse", "the program to measure")
	flag.Parse()
	chosen, err := choose(*names)
	if err == nil && (*rounds < 1 || flag.NArg() > 0) {
		err = errors.New("-rounds must be at least 1, and rows are chosen with -rows")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, os.Stdout, *program, chosen, *rounds)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func rowNames() (names []string) {
	for _, r := range rows {
		names = append(names, r.name)
	}
	return names
}

func choose(names string) (chosen []row, err error) {
	for name := range strings.SplitSeq(names, ",") {
		i := slices.Index(rowNames(), strings.TrimSpace(name))
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(rowNames(), ", "))
		}
		chosen = append(chosen, rows[i])
	}
	return chosen, nil
}

// run measures every chosen row, even after one has failed.
func run(ctx context.Context, out io.Writer, program string, chosen []row, rounds int) error {
	for _, r := range chosen {
		if err := install(ctx, r.needs); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "%s/%s, %d cores, %s%s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), load())
	fmt.Fprintf(out, "Each figure is the median of %d rounds, with the least and the most in brackets.\n", rounds)
	var failures []error
	for _, r := range chosen {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if r.available != nil {
			if why := r.available(); why != nil {
				fmt.Fprintf(out, "\n%s: not run: %v\n", r.name, why)
				continue
			}
		}
		before := ticksNow()
		result, err := r.measure(ctx, program, rounds)
		if err == nil {
			result.print(out)
			fmt.Fprint(out, ticksNow().disturbance(before))
		}
		if err == nil && !result.met() {
			err = errMissed
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
		}
	}
	return errors.Join(failures...)
}
