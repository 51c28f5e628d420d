package drive

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"

	"gatehouse/sandbox/fault"
)

func TestChords(t *testing.T) {
	for text, want := range map[string]struct {
		name, code string
		bits       int64
	}{
		"a": {"a", "KeyA", 0}, "KeyA": {"a", "KeyA", 0}, "Shift+1": {"!", "Digit1", shiftBit}, "Space": {" ", "Space", 0},
		"ctrl+shift+a": {"A", "KeyA", controlBit | shiftBit}, "Control++": {"+", "Equal", controlBit}, "F5": {"F5", "F5", 0},
		"Esc": {"Escape", "Escape", 0}, "Shift": {"Shift", "ShiftLeft", 0}, "č": {"č", "", 0}, "Enter": {"Enter", "Enter", 0},
	} {
		if c, err := parseChord(text); err != nil || c.key.name != want.name || c.key.code != want.code || c.bits() != want.bits {
			t.Errorf("%s gave %+v, %v", text, c, err)
		}
	}
	for _, text := range []string{"", "Control+", "a+b", "hello", "\xff"} {
		if _, err := parseChord(text); !fault.Is(err, fault.Invalid) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func FuzzNoChordPastesThroughChrome(f *testing.F) {
	for _, seed := range []string{"Control+v", "Meta+Shift+V", "ControlOrMeta+KeyV", "Shift+Insert", "Paste", "v", "Shift++"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseChord(text)
		const v, insert = 86, 45 // Chrome goes by these numbers
		pastes := c.key.number == v && c.bits()&(controlBit|metaBit) != 0 || c.key.number == insert && c.bits()&shiftBit != 0
		if err == nil && (pastes && c.clipboardUse() != "paste" || c.key.name == "") {
			t.Errorf("%q gave %+v", text, c)
		}
	})
}

func TestAFloodOfRequestsIsKeptWithinBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var l requestLog
	var lines []string
	for i := 1; i <= 5*mostRequests; i++ {
		l.add(&request{id: network.RequestID(strconv.Itoa(i)), scripted: true, began: i})
		l.end(network.RequestID(strconv.Itoa(random.IntN(i))), "", i)
		if lines = append(lines, strings.Repeat("x", random.IntN(mostLine))); len(l.byID) > mostRequests || len(l.kept) > mostRequests || len(l.kept)+l.dropped != i {
			t.Fatalf("after %d: %d kept, %d under way, %d dropped", i, len(l.kept), len(l.byID), l.dropped)
		}
	}
	if text := listing(lines, 0, ""); len(text) > mostListing+100 || !strings.HasSuffix(text, lines[len(lines)-1]) {
		t.Errorf("the listing has %d bytes", len(text))
	}
}
