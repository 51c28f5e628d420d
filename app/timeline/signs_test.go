package timeline_test

import (
	"strings"
	"testing"

	"gatehouse/app/journal"
	"gatehouse/app/timeline"
	"gatehouse/sandbox/guard"
)

func TestASignNamesEachOriginOnce(t *testing.T) {
	for _, kind := range []guard.SignKind{guard.SignRefused, guard.SignNew} {
		for _, from := range []string{"https://a.example", "https://b.example"} {
			got := timeline.SignWords(guard.Sign{Kind: kind, To: "https://a.example", From: from})
			if strings.Count(got, "https://a.example") != 1 || strings.Count(got, from) != 1 {
				t.Error(got)
			}
		}
	}
}

func TestAnUnparseableURLIsCalledInvalid(t *testing.T) {
	row := journal.Row{Type: "request", Fields: []byte(`{"url":"ht!tp:","rule":"the gate","refused":"invalid"}`)}
	if step, _ := new(timeline.Builder).Add(row); step.CameBack != "Not a valid request" {
		t.Errorf("got %+v", step)
	}
}

func TestPinsAreWorded(t *testing.T) {
	for _, rowType := range []string{"pin", "unpin"} {
		if step, _ := new(timeline.Builder).Add(journal.Row{Type: rowType}); !strings.HasPrefix(step.Title, "You "+rowType) {
			t.Errorf("got %+v", step)
		}
	}
}
