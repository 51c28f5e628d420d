package ask

import (
	"cmp"
	"strings"

	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// title is the question's Summary in the person's language, where its data say as much.
// Requests have titles of their own.
func title(q guard.Question) string {
	switch {
	case q.Flow != nil:
		return say.Text("Data from %s may go to %s", joinAnd(q.Flow.Sources), hostEnd(q.Flow.Destination))
	case q.Human != nil:
		return say.Text("%s at %s?", Need(q.Human), hostEnd(q.Human.Origin))
	case q.Cost != nil:
		return costTitle(q.Cost)
	case q.Limit != nil:
		return say.Text("Let the task go on for another %s?", limitWords(q.Limit.Unit, q.Limit.Extra))
	case q.Edit != nil:
		return say.Text("Apply the edit to %s?", q.Edit.File)
	case q.Kind == guard.KindResume && q.Client != "":
		return say.Text("Let this agent work again?")
	case q.Kind == guard.KindResume:
		return say.Text("Let agents work again?")
	case q.Kind == guard.KindFlow && q.Workspace != "":
		return say.Text("Forget which private data the agents under %q have read?", q.Workspace)
	}
	return say.Text("%s?", cmp.Or(useSummary(q), q.Summary))
}

// useSummary says what a tool would do, or is empty if the question does not tell.
func useSummary(q guard.Question) string {
	switch {
	case q.Subject == "":
		return ""
	case q.Kind == guard.KindExport:
		return exportSummary(q)
	case q.Tool == "save_skill":
		return say.Text("Replace the skill %q", q.Subject)
	case q.Tool == "browser_evaluate":
		return say.Text("Run the agent's script in the page at %s", hostEnd(q.Subject))
	case q.Tool == "browser_file_upload":
		return say.Count(len(q.Files), "Give %d file to the page at %s", "Give %d files to the page at %s", hostEnd(q.Subject))
	case q.Flow != nil:
		return say.Text("Give input to the page at %s", hostEnd(q.Subject))
	}
	return ""
}

func exportSummary(q guard.Question) string {
	summary, replaced := say.Count(len(q.Files), "Copy %d file to %s", "Copy %d files to %s", q.Subject), 0
	for _, file := range q.Files {
		if file.Backup != "" {
			replaced++
		}
	}
	if replaced > 0 {
		return say.Text("%s, replacing %d", summary, replaced)
	}
	return summary
}

// hostEnd cuts a long host at its start. Its end says whose it is, and a title that has no room loses its own.
func hostEnd(host string) string {
	const room = 48
	if runes := []rune(host); len(runes) > room {
		return "…" + string(runes[len(runes)-room+1:])
	}
	return host
}

// Need says what an agent wants the person to do in a page.
func Need(h *guard.Human) string {
	switch h.Need {
	case guard.NeedCode:
		return say.Text("Enter a code")
	case guard.NeedCaptcha:
		return say.Text("Solve a CAPTCHA for an agent")
	case guard.NeedLogin:
		return say.Text("Sign in for an agent")
	}
	return say.Text("Help an agent with a page")
}

func joinAnd(names []string) string {
	if last := len(names) - 1; last > 0 {
		return say.Text("%s and %s", strings.Join(names[:last], ", "), names[last])
	}
	return strings.Join(names, "")
}
