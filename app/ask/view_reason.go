package ask

import (
	"cmp"
	"strings"

	"gatehouse/internal/say"
)

// why translates the clauses of a question's Reason. One that it does not know stays in English.
func why(reason string) string {
	clauses := strings.Split(reason, "; ")
	for i, clause := range clauses {
		if rest, also := strings.CutPrefix(clause, "also, "); also {
			clauses[i] = say.Text("also, %s", cmp.Or(reasons()[rest], rest))
		} else {
			clauses[i] = cmp.Or(reasons()[clause], clause)
		}
	}
	return capitalize(strings.Join(clauses, "; "))
}

func reasons() map[string]string {
	return map[string]string{
		"this is not one of the service's reads, so it is a write, about which the person is asked": say.Text("this is not one of the service's reads, so it is a write, about which the person is asked"),

		"this is one of the service's reads, about which the person is asked": say.Text("this is one of the service's reads, about which the person is asked"),

		"no rule covers this request, so the person is asked": say.Text("no rule covers this request, so the person is asked"),

		"an ask rule matches this request, so the person is asked": say.Text("an ask rule matches this request, so the person is asked"),

		"the agent has read private data, and any of it could be in this": say.Text("the agent has read private data, and any of it could be in this"),

		"the agent cannot go on without you": say.Text("the agent cannot go on without you"),

		"files leave a task only with the person's approval": say.Text("files leave a task only with the person's approval"),

		"a script can read all that the page holds, and act as its user": say.Text("a script can read all that the page holds, and act as its user"),

		"a page can read a file as soon as it is given": say.Text("a page can read a file as soon as it is given"),

		"this task did not create it, and later tasks will run the new code": say.Text("this task did not create it, and later tasks will run the new code"),

		"it allows more than the version in force": say.Text("it allows more than the version in force"),

		"its last task was stopped, and it has made a new call": say.Text("its last task was stopped, and it has made a new call"),

		"`gatehouse resume` was run on this computer": say.Text("`gatehouse resume` was run on this computer"),

		"`gatehouse marks clear` was run on this computer": say.Text("`gatehouse marks clear` was run on this computer"),

		"allow it only if you start a new conversation": say.Text("allow it only if you start a new conversation"),
	}
}
