package agent

import (
	"regexp"
	"strings"

	"gatehouse/sandbox/fault"
)

// orders are the ends of the guard's messages that tell a model how to behave.
var orders = regexp.MustCompile(`(\. (Stop, and tell|Do not (try|go on)|Tell the person)[^.]*|[;,] (or )?tell the person)$`)

var toYou = strings.NewReplacer(
	"your last task was stopped, and the person has not let you go on. They can", "the agent was stopped. You can let it go on",
	"They can let you go on", "You can let it go on",
	"until they resume", "until you resume",
	"until the person fixes", "until you fix",
	"Ask the person to", "Please", "ask the person to", "please",
	"Ask the person for", "Choose",
	"the person has", "you have", "the person's", "your",
	"The person", "You", "the person", "you",
)

// ForPerson rewords a failure, which was written for a model, for the person whom it speaks of.
func ForPerson(err error) *fault.Error {
	failure := fault.From(err, fault.Invalid)
	if failure.Code == fault.ScriptError {
		return failure // the script's own words
	}
	return &fault.Error{Code: failure.Code, Message: toYou.Replace(orders.ReplaceAllString(failure.Message, ""))}
}
