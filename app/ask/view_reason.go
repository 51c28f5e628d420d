package ask

import (
	"cmp"
	"slices"
	"strings"

	"gatehouse/internal/say"
)

// why says a question's Reason to the person, each clause once. A clause that it does not know stays as it is.
func why(reason string) string {
	var clauses []string
	known := reasons()
	for clause := range strings.SplitSeq(reason, "; ") {
		clause = strings.TrimPrefix(clause, "also, ")
		if clause = cmp.Or(known[clause], clause); !slices.Contains(clauses, clause) {
			clauses = append(clauses, clause)
		}
	}
	return capitalize(strings.Join(clauses, "; "))
}

// reasons is keyed by the journal's words. A test fails if their source rewords one.
func reasons() map[string]string {
	return map[string]string{
		"this is not one of the service's reads, so it is a write, about which the person is asked": say.Text("writes to this service need your approval"),

		"this is one of the service's reads, about which the person is asked": say.Text("reads from this service need your approval"),

		"no rule covers this request, so the person is asked": say.Text("none of your rules covers this"),

		"an ask rule matches this request, so the person is asked": say.Text("one of your rules says to ask you"),

		"the agent has read private data, and any of it could be in this": say.Text("your private data could be in this"),

		"the agent cannot go on without you": say.Text("the agent cannot go on without you"),

		"files leave a task only with the person's approval": say.Text("files leave a task only if you agree"),

		"\"allow\" covers only new files of the download types, and one of these would replace a file": say.Text("one of these would replace a file of yours"),

		"\"allow\" covers only new files of the download types, and one of these is of another type": say.Text("one of these is not of a type that you allow"),

		"\"allow\" covers only new files of the download types, and one of these is named as a program's settings are": say.Text("one of these is named like a program's settings"),

		"a script can read all that the page holds, and act as its user": say.Text("a script can read the whole page, and act as you"),

		"a page can read a file as soon as it is given": say.Text("a page can read a file as soon as it is given"),

		"this task did not create it, and later tasks will run the new code": say.Text("this task did not create it, and later tasks will run the new code"),

		"it allows more than the version in force": say.Text("it allows more; what it tightens holds even if you refuse"),

		"its last task was stopped, and it has made a new call": say.Text("its last task was stopped, and it has made a new call"),

		"`gatehouse resume` was run on this computer": say.Text("“gatehouse resume” was run on this computer"),

		"`gatehouse marks clear` was run on this computer": say.Text("“gatehouse marks clear” was run on this computer"),

		"allow it only if you start a new conversation": say.Text("allow it only if you start a new conversation"),
	}
}
