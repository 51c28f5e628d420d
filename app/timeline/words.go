package timeline

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"gatehouse/app/journal"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func (f *fields) step(rowType string) Step {
	var step Step
	switch rowType {
	case "call":
		return Step{Kind: Asked, Title: ToolTitle(f.Tool), Subject: f.callSubject()}
	case "question":
		return Step{Kind: Question, Title: say.Text("You were asked"), Subject: f.Summary}
	case "request":
		step = Step{Title: f.requestTitle(), Subject: f.Method + " " + f.URL}
	case "use":
		step = Step{Title: ToolTitle(f.Tool), Subject: f.Summary}
	case "browser":
		step = Step{Title: ToolTitle(f.Tool), Subject: cmp.Or(strings.Join(append(f.Targets, f.Input...), " · "), f.Origin)}
		if step.Failed = f.Code != ""; step.Failed {
			step.CameBack = Failure(fault.Code(f.Code))
		}
	case "download":
		step = Step{Title: say.Text("Download a file"), Subject: cmp.Or(f.Path, f.Name), CameBack: say.Size(f.Size)}
	case "file":
		step = Step{Title: ToolTitle("file_write"), Subject: f.Path, CameBack: say.Size(f.Size)}
	default:
		return f.event(rowType)
	}
	if step.Kind, step.Write = Executed, f.Write; f.Refused != "" {
		step.Kind, step.CameBack, step.Failed = Refused, f.refusal(), true
		step.code = f.Refused
	}
	return step
}

func (f *fields) callSubject() string {
	if f.Tool == "fetch" {
		return strings.TrimSpace(f.argument("method") + " " + cmp.Or(f.argument("host"), f.argument("service")))
	}
	line, _, _ := strings.Cut(strings.TrimSpace(f.argument("code")), "\n")
	return cmp.Or(f.argument("url"), f.argument("path"), f.argument("name"), line)
}

func (f *fields) requestTitle() string {
	if f.Rule == ruleGate { // it was never judged to be a read or a write
		return ToolTitle("fetch")
	}
	_, host, _ := strings.Cut(f.URL, "://")
	if end := strings.IndexAny(host, "/?"); end >= 0 {
		host = host[:end]
	}
	if name := []rune(host); len(name) > maxHost { // its end says whose it is
		host = "…" + string(name[len(name)-maxHost:])
	}
	place := cmp.Or(f.Service, host, f.URL)
	if f.Write {
		return say.Text("Write to %s", place)
	}
	return say.Text("Read from %s", place)
}

func (f *fields) event(rowType string) Step {
	switch rowType {
	case journal.TypeTaskStart:
		return Step{Title: say.Text("The task began")}
	case journal.TypeTaskEnd:
		return Step{Title: say.Text("The task ended"), CameBack: Outcome(f.Outcome)}
	case journal.TypeUnsettled:
		return Step{Title: say.Text("This write may or may not have arrived"), Subject: cmp.Or(f.URL, f.Tool), Failed: true}
	case journal.TypeGap:
		return Step{Title: say.Text("Steps were lost while the disk was full"), Subject: strconv.FormatInt(f.LostRows, 10), Failed: true}
	case "skill":
		return Step{Title: say.Text("A skill was loaded"), Subject: f.Name}
	case "login":
		return Step{Title: say.Text("A saved login was loaded"), Subject: f.Name}
	case "mark":
		return Step{Title: say.Text("The agent read private data"), Subject: cmp.Or(f.Name, strings.Join(f.Sites, ", "))}
	case "marks_cleared":
		return Step{Title: say.Text("You began a new conversation")}
	case "cap_raised":
		return Step{Title: say.Text("You raised a cap")}
	case "pin":
		return Step{Title: say.Text("You pinned the task as evidence")}
	case "unpin":
		return Step{Title: say.Text("You unpinned the task")}
	case "page_error":
		return Step{Title: say.Text("The page had an error"), Subject: f.Error}
	case "refusal_undone":
		return Step{Title: say.Text("You took back a refusal")}
	case "discard":
		return Step{Title: say.Text("You discarded a file"), Subject: f.Path}
	case journal.TypeLate:
		return f.late()
	}
	return Step{Title: rowType}
}

func (f *fields) late() Step {
	held := decode(journal.Row{Fields: f.Row})
	step := Step{Title: say.Text("This came after the task had ended"), Subject: cmp.Or(held.URL, held.Tool, held.Path)}
	if _, closes := held.pair(f.RowType); closes {
		step.CameBack, step.Failed = held.cameBack(f.RowType)
	}
	return step
}

// ToolTitle words the common tools. The others' names say enough.
func ToolTitle(tool string) string {
	switch tool {
	case "run_script":
		return say.Text("Run a script")
	case "fetch":
		return say.Text("Send a request")
	case "list_access":
		return say.Text("List what is allowed")
	case "browser_navigate":
		return say.Text("Open a page")
	case "browser_snapshot", "browser_read", "browser_find", "browser_take_screenshot":
		return say.Text("Look at the page")
	case "browser_click":
		return say.Text("Click on the page")
	case "browser_type", "browser_fill_form", "browser_press_key":
		return say.Text("Type on the page")
	case "pause_for_human":
		return say.Text("Ask for your help")
	case "run_program":
		return say.Text("Run a program")
	case "list_skills":
		return say.Text("Look for a skill")
	case "run_skill":
		return say.Text("Run a skill")
	case "save_skill":
		return say.Text("Save a skill")
	case "file_list", "file_search":
		return say.Text("Look through files")
	case "file_read":
		return say.Text("Read a file")
	case "file_write":
		return say.Text("Write a file")
	case "file_export":
		return say.Text("Export files")
	}
	return tool
}

// Outcome words how a task ended.
func Outcome(outcome string) string {
	switch outcome {
	case "ended", "idle":
		return say.Text("Finished")
	case "stopped":
		return say.Text("Stopped")
	case "unanswered":
		return Failure(fault.Unanswered)
	case "shutdown", journal.OutcomeAbandoned:
		return say.Text("Interrupted")
	}
	return outcome
}

func (f *fields) cameBack(rowType string) (text string, failed bool) {
	switch {
	case rowType == "answer":
		return f.answer()
	case f.Outcome == "unknown":
		return say.Text("May have arrived"), true
	case f.Code != "":
		return Failure(fault.Code(f.Code)), true
	case f.Error != "":
		return say.Text("Failed"), true
	case f.Status != 0:
		text = strings.TrimSpace(strconv.Itoa(f.Status) + " " + http.StatusText(f.Status))
	default:
		text = say.Text("Done")
	}
	if f.Size > 0 {
		text += " · " + say.Size(f.Size)
	}
	return text, f.Status >= http.StatusBadRequest
}

func (f *fields) answer() (text string, failed bool) {
	switch {
	case f.Answer == "unanswered":
		return Failure(fault.Unanswered), true
	case f.Answer == "withdrawn":
		return say.Text("Withdrawn"), false
	case f.Answer == string(guard.Clear):
		return say.Text("You began a new conversation"), false
	case f.Answer != string(guard.Allow):
		return Failure(fault.Rejected), true
	case f.Scope == guard.Always:
		return say.Text("Allowed always"), false
	case f.Scope == guard.ForTask:
		return say.Text("Allowed for this task"), false
	}
	return say.Text("Allowed once"), false
}

// Failure words an error's code.
func Failure(code fault.Code) string {
	switch code {
	case fault.Denied:
		return say.Text("The policy forbids it")
	case fault.Rejected:
		return say.Text("You said no")
	case fault.Unanswered:
		return say.Text("No answer in time")
	case fault.Limit:
		return say.Text("Over a limit")
	case fault.Stopped:
		return say.Text("Stopped")
	case fault.NotConnected:
		return say.Text("Not connected")
	}
	return say.Text("Failed")
}

func (f *fields) refusal() string {
	switch {
	case f.Refused == fault.Invalid && f.Rule == ruleGate:
		return say.Text("Not a valid request")
	case f.Refused != fault.Denied:
	case policies.IsTeamRule(f.Rule) && f.Decision != policies.Ask.String():
		return say.Text("Your team's rule")
	case len(f.held()) > 0:
		return say.Text("Could leak private data")
	case f.Rule == "network.unlisted":
		return say.Text("No rule allows it")
	case f.Rule == "network.internal", f.Rule == "address":
		return say.Text("A private address")
	case f.Rule == "services", f.Rule == "services."+f.Service:
		return say.Text("Not in the policy")
	case f.Decision == policies.Ask.String():
		return say.Text("Nobody to ask")
	}
	return Failure(f.Refused)
}
