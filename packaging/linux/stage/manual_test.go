package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestTheManualHasEveryCommandAndFlag(t *testing.T) {
	run := func(*cobra.Command, []string) {}
	root := &cobra.Command{Use: "gatehouse", Long: "About it all."}
	group := &cobra.Command{Use: "policy", Short: "Policies", Run: run}
	check := &cobra.Command{Use: "check FILE", Long: ".toml files\n'quoted' a\\b é", Example: "  gatehouse policy check a", Run: run}
	check.Flags().String("as-of", "", "the `DAY` to check")
	group.AddCommand(check)
	root.AddCommand(group, &cobra.Command{Use: "inner", Hidden: true, Run: run})

	page, err := commandsManual(func(command ...string) (string, error) {
		var out strings.Builder
		root.SetOut(&out)
		root.SetArgs(append(command, "--help"))
		err := root.Execute()
		return out.String(), err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"About it all.", ".SS gatehouse policy\n", ".SS gatehouse policy check FILE\n",
		".B \\-\\-as\\-of DAY\nthe DAY to check\n", ".EX\n  gatehouse policy check a\n.EE",
		"\\&.toml files\n\\(aqquoted\\(aq a\\eb \\[u00E9]",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the manual lacks %q:\n%s", want, page)
		}
	}
	if strings.Contains(page, "inner") {
		t.Error("the manual has a hidden command")
	}
}

func TestHelpInAnotherLayoutIsRefused(t *testing.T) {
	if _, err := commandsManual(func(...string) (string, error) { return "USAGE\n  gatehouse\n", nil }); err == nil {
		t.Error("an empty manual was made")
	}
}
