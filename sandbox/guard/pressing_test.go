package guard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func TestThreeRefusalsInARowEndTheQuestionsAboutAnOperation(t *testing.T) {
	r, tries := newRig(t, "", guard.Deny), 0
	try := func(path string, choice guard.Choice, want fault.Code, asked int) {
		t.Helper()
		r.person = func(context.Context, guard.Question) (guard.Answer, error) { return guard.Answer{Choice: choice}, nil }
		tries++
		r.want(t, fmt.Sprintf("POST https://other.example%s?n=%d", path, tries), fmt.Sprint(tries), want)
		if len(r.questions) != asked {
			t.Fatalf("after try %d the person had %d questions, want %d", tries, len(r.questions), asked)
		}
	}
	try("/move", guard.Deny, fault.Rejected, 1)
	try("/move", guard.Deny, fault.Rejected, 2)
	try("/move", guard.Allow, "", 3)
	for asked := 4; asked <= 6; asked++ {
		try("/move", guard.Deny, fault.Rejected, asked)
	}
	try("/move", guard.Allow, fault.Rejected, 6)
	var row struct{ Undo []string }
	if err := json.Unmarshal([]byte(strings.TrimPrefix(r.rows[len(r.rows)-1], "request ")), &row); err != nil {
		t.Fatal(err)
	}
	try("/comment", guard.Allow, "", 7)
	r.Allowance.Undo(row.Undo)
	try("/move", guard.Allow, "", 8)
}
