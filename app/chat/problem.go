package chat

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatehouse/app/agent"
	"gatehouse/app/timeline"
	"gatehouse/internal/say"
	"gatehouse/sandbox/fault"
)

// commands are the parts of messages that send a person to a terminal, with what stands for them in a window.
var commands = []struct {
	pattern *regexp.Regexp
	instead string
}{
	{regexp.MustCompile(" \\(store another with `[^`]*`\\)|; store one with `[^`]*`|, from the tray or with `[^`]*`|; list_skills, or `.*"), ""},
	{regexp.MustCompile("run `gatehouse connect ([^` ]*)[^`]*`"), "connect $1 under Accounts"},
	{regexp.MustCompile("run `gatehouse marks clear` for a"), "start a"},
	{regexp.MustCompile("with --folder"), "in a new conversation"},
	{regexp.MustCompile(", and model.base_url in the settings| as model.name in the settings"), ""},
}

// Problem is a failure as a person at a window reads it.
type Problem struct {
	Code   fault.Code
	Detail string
}

// Explain words a failure for a window.
func Explain(err error) Problem {
	failure := agent.ForPerson(err)
	detail := failure.Message
	if failure.Code != fault.ScriptError && detail != "" {
		for _, command := range commands {
			detail = command.pattern.ReplaceAllString(detail, command.instead)
		}
		first, size := utf8.DecodeRuneInString(detail)
		detail = string(unicode.ToUpper(first)) + strings.TrimSuffix(detail[size:], ".") + "."
	}
	return Problem{failure.Code, detail}
}

// Title says what kind of failure it is, in the person's language.
func (p Problem) Title() string {
	switch p.Code {
	case fault.Denied, fault.Rejected, fault.Unanswered, fault.Limit:
		return timeline.Failure(p.Code)
	case fault.Stopped:
		return say.Text("It was stopped")
	case fault.NotConnected:
		return say.Text("A key is missing or wrong")
	case fault.Network:
		return say.Text("The server gave no usable answer")
	case fault.ScriptError:
		return say.Text("The script failed")
	default:
		return say.Text("It did not work")
	}
}
