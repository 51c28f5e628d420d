// Command guards shows that the self-test can fail. It breaks each guard in turn, and
// requires the matching rows to fail. The edits go into a temporary build, by
// `go build -overlay`; the source on disk is never changed.
//
//	go run ./scripts/guards [ROW...]
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "guards:", err)
		os.Exit(1)
	}
}

func run(rows []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := checkTable(".", guards); err != nil {
		return err
	}
	for _, row := range rows {
		if !slices.ContainsFunc(guards, func(g guard) bool { return slices.Contains(g.rows, row) }) {
			return fmt.Errorf("there is no row %q; `gatehouse selftest` lists them", row)
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(guards), func(g guard) bool {
		return len(rows) > 0 && !slices.ContainsFunc(g.rows, func(row string) bool { return slices.Contains(rows, row) })
	})
	dir, err := os.MkdirTemp("", "gatehouse-guards-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	began := time.Now()
	program, err := build(ctx, ".", dir, chosen)
	if err != nil {
		return err
	}
	// A row that fails with nothing broken would prove nothing by failing again.
	if err := wantPasses(program, rows); err != nil {
		return err
	}
	fmt.Println("With no guard broken, each row passes.")
	caught := 0
	for _, g := range chosen {
		switch err := g.wantFailures(program); {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case err != nil:
			fmt.Printf("MISSED  %s: %v\n", g.name, err)
		default:
			caught++
			fmt.Printf("caught  %s: %s\n", g.name, strings.Join(g.rows, ", "))
		}
	}
	fmt.Printf("The self-test caught %d of %d broken guards, in %v.\n", caught, len(chosen), time.Since(began).Round(time.Second))
	if caught < len(chosen) {
		return errors.New("a row did not fail as it should")
	}
	return nil
}
