package main

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// fixedRow's sides give these figures in turn, and note the order in which they are called.
func fixedRow(order *string, ours, peer []float64) row {
	giving := func(mark string, figures []float64) side {
		return func() (figure float64, err error) {
			*order += mark
			figure, figures = figures[0], figures[1:]
			return figure, nil
		}
	}
	return row{name: "fixed", unit: unit{"s", 1}, atMost: 0.5, setUp: func(*stage) (side, side, error) {
		return giving("o", ours), giving("p", peer), nil
	}}
}

func TestTheVerdictRestsOnMediansAfterAWarmUp(t *testing.T) {
	for _, c := range []struct {
		ours []float64
		want error
		says string
	}{
		{[]float64{900, 1, 5, 700}, nil, "0.500      target: at most 0.5, met"},
		{[]float64{1, 6, 1, 7}, errMissed, "0.600      target: at most 0.5, MISSED"},
	} {
		t.Run(c.says, func(t *testing.T) {
			t.Parallel()
			var order string
			var out strings.Builder
			err := run(t.Context(), &out, "unused", []row{fixedRow(&order, c.ours, []float64{1, 10, 9, 11})}, 3)
			if !errors.Is(err, c.want) || !strings.Contains(out.String(), c.says) || order != "oppooppo" {
				t.Errorf("got %v, the order %s, and:\n%s", err, order, &out)
			}
		})
	}
}

func TestWorkThatWasNotDoneIsNoFigure(t *testing.T) {
	var order string
	if _, err := fixedRow(&order, []float64{0}, []float64{1}).measure(t.Context(), "unused", 1); err == nil || !strings.Contains(err.Error(), "no measurement") {
		t.Errorf("a figure of zero gave %v", err)
	}
	idle := new(orders).counting(func() (float64, error) { return 1, nil })
	if _, err := idle(); err == nil || !strings.Contains(err.Error(), "is 0, not 2000") {
		t.Errorf("a side that sent nothing gave %v", err)
	}
}

func TestRowsAreChosenByName(t *testing.T) {
	if chosen, err := choose("memory, start"); err != nil || len(chosen) != 2 || chosen[1].name != "start" {
		t.Errorf("got %v, %v", chosen, err)
	}
	if _, err := choose("launch"); err == nil || !strings.Contains(err.Error(), "start") {
		t.Errorf("an unknown row gave %v", err)
	}
}

func TestGeneratedRulesDecideAsExpected(t *testing.T) {
	decide, err := decisions(100)
	if err == nil {
		_, err = decide()
	}
	if err != nil {
		t.Error(err)
	}
}

func TestMemoryCoversChildren(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("ps would count itself")
	}
	child, err := start(exec.Command("cat"))
	if err != nil {
		t.Fatal(err)
	}
	defer child.close()
	if size, count, err := treeMemory(os.Getpid()); err != nil || count != 2 || size < 1<<20 {
		t.Errorf("got %d bytes in %d processes, %v", size, count, err)
	}
}

func TestAnEchoOfTheCallIsNotASightOfThePage(t *testing.T) {
	typed := typeIn("City", "Cork").shows
	if echo := "Ran: textbox \"City\".fill('Cork')\n- textbox \"City\" [ref=e4]\n- text: Cork"; hasLine(echo, typed) {
		t.Errorf("%q was seen in %q", typed, echo)
	}
	if snapshot := "- main:\n  - textbox \"City\" [active] [ref=e4]: Cork"; !hasLine(snapshot, typed) {
		t.Errorf("%q was not seen in %q", typed, snapshot)
	}
}
