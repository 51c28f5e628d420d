package main

import (
	"strings"
	"testing"
)

func TestARowIsCalledDisturbedOnlyIfMuchTimeWasStolen(t *testing.T) {
	before := parseTicks("cpu  100 0 100 5000 9 0 0 700 0 0\ncpu0 1 2 3")
	if said := parseTicks("cpu  150 0 125 9000 9 0 0 725 0 0\n").disturbance(before); !strings.Contains(said, "took 25%") {
		t.Errorf("with a quarter stolen it says %q", said)
	}
	if said := parseTicks("cpu  190 0 105 9000 9 0 0 705 0 0\n").disturbance(before); said != "" {
		t.Errorf("with a twentieth stolen it says %q", said)
	}
	if said := parseTicks("").disturbance(parseTicks("")); said != "" {
		t.Errorf("with no figures it says %q", said)
	}
}
