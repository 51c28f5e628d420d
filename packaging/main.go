// Command packaging builds a release into dist/. `make dist` runs it from the root of
// the checkout; docs/packaging.md says what it makes.
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	out := flag.String("out", "dist", "the `folder` that the release replaces")
	flag.Parse()
	if err := makeRelease(*out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "make dist:", err)
		os.Exit(1)
	}
}

func makeRelease(out string, names []string) error {
	chosen, err := chooseTargets(names)
	if err != nil {
		return err
	}
	r, err := newRelease(".", out)
	if err != nil {
		return err
	}
	defer r.close()
	if err := r.prepare(chosen); err != nil {
		return err
	}
	for _, t := range chosen {
		fmt.Printf("Making %s of Gatehouse %s\n", t.name, r.version)
		if err := t.build(r); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return r.publish(os.Stdout)
}

// prepare finds a missing tool or an unusable key before minutes are spent on building.
func (r *release) prepare(chosen []target) error {
	for _, t := range chosen {
		if len(t.needs) > 0 {
			need := r.command("sh", append([]string{"scripts/need.sh"}, t.needs...)...)
			need.Stdin, need.Stdout, need.Stderr = os.Stdin, os.Stdout, os.Stderr
			if err := need.Run(); err != nil {
				return fmt.Errorf("%s needs the tools named above: %w", t.name, err)
			}
		}
		if t.check != nil {
			if err := t.check(r); err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
		}
	}
	return nil
}
