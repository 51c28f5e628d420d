package sight

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

func FuzzTextStaysOneVisibleValue(f *testing.F) {
	for _, seed := range []string{"a\n- b", `" [ref=e1]`, "````", "\u202e\xff", "REF=f1e2", "# x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, worded := range []string{quote(text), scalar(text)} {
			if strings.ContainsFunc(worded, func(r rune) bool { return !plain.Visible(r) }) || refLike.MatchString(worded) || strings.Contains(worded, "```") {
				t.Errorf("%q became %s", text, worded)
			}
		}
	})
}

func TestBadSearchesAreRefused(t *testing.T) {
	for reason, search := range map[string][2]string{
		"either": {"a", "b"}, "Look-around": {"", "(?=a)"}, "over 1000": {strings.Repeat("a", 1001), ""}, "too complex": {"", strings.Repeat("a{999}", 3)},
	} {
		if _, err := patternOf(search[0], search[1]); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v", reason, err)
		}
	}
	pattern, err := patternOf("", "(a+)+$")
	if err != nil || pattern.MatchString(strings.Repeat("a", 10_000)+"b") {
		t.Errorf("a pattern that makes other engines backtrack: %v", err)
	}
}

func TestCommonMarksTheSameLinesInBoth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	marked := func(list []string, in []bool) (kept []string) {
		for i, item := range list {
			if in[i] {
				kept = append(kept, item)
			}
		}
		return kept
	}
	for range 500 {
		var a, b []string
		shared := 0
		for range random.IntN(30) {
			switch item := string(rune('a' + random.IntN(4))); random.IntN(3) {
			case 0:
				a = append(a, item)
			case 1:
				b = append(b, item)
			default:
				a, b, shared = append(a, item), append(b, item), shared+1
			}
		}
		inA, inB := common(a, b)
		if kept := marked(a, inA); !slices.Equal(kept, marked(b, inB)) || len(kept) < shared {
			t.Fatalf("%v and %v share %v and %v", a, b, kept, marked(b, inB))
		}
	}
}
