package agent

import (
	"testing"

	"gatehouse/sandbox/fault"
)

func TestAFailureSpeaksToThePerson(t *testing.T) {
	for given, want := range map[string]string{
		"the cap is reached, and the person did not raise it. Stop, and tell them what is left to do": "the cap is reached, and you did not raise it",
		"the person stopped this task. Do not go on until they tell you to":                           "you stopped this task",
		"the person refused POST a.example. Do not try it again; tell them what you meant to do":      "you refused POST a.example",
		"the person has stopped everything. Nothing runs until they resume it":                        "you have stopped everything. Nothing runs until you resume it",
		"the disk is full. Ask the person to free some disk space":                                    "the disk is full. Please free some disk space",
	} {
		if got := ForPerson(fault.New(fault.Limit, "%s", given)); got.Message != want || got.Code != fault.Limit {
			t.Errorf("%q became %v", given, got)
		}
		if got := ForPerson(fault.New(fault.ScriptError, "%s", given)); got.Message != given {
			t.Errorf("a script's words became %v", got)
		}
	}
}
