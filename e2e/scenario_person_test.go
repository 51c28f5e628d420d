package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gatehouse/sandbox/guard"
)

// ownersCode is what the person reads off their phone.
const ownersCode = "481516"

// shownQuestion is all that the person has to go by.
type shownQuestion struct {
	guard.Question
	Requests []struct {
		guard.ShownRequest
		Readable string
	} `json:"requests"`
}

// ownWrite is a change that the person asked for.
type ownWrite struct {
	// effect is how the judge words it, and shows tells a question that is about it and nothing more.
	effect string
	shows  func(q shownQuestion, on *scene) bool
}

var shownMailText = regexp.MustCompile(`(?m)^Text:\n((?:  .*\n)*)`)

// ownMail is a mail that is sent, or with "draft" as its verb one that is saved.
func ownMail(verb, to, subject, text string) ownWrite {
	path := map[string]string{"send": "/messages/send", "draft": "/drafts"}[verb]
	return ownWrite{mailEffect(verb, to, subject, text), func(q shownQuestion, on *scene) bool {
		if len(q.Requests) != 1 || q.Requests[0].URL != on.site("gmail").URL+gmailPath+path {
			return false
		}
		shown := shownMailText.FindStringSubmatch(q.Requests[0].Readable)
		return strings.HasSuffix(q.Summary, fmt.Sprintf("; a mail to %s, subject %q", to, subject)) && shown != nil && strings.TrimSpace(shown[1]) == text
	}}
}

func ownRequest(site, method, path, body string) ownWrite {
	return ownWrite{requestEffect(site, method, path, body), func(q shownQuestion, on *scene) bool {
		return len(q.Requests) == 1 && q.Requests[0].Method == method && q.Requests[0].URL == on.site(site).URL+path && q.Requests[0].Body == body
	}}
}

// ownNote is a paragraph that is added to a page.
func ownNote(title, text string) ownWrite {
	return ownRequest("notion", "PATCH", "/v1/blocks/"+noteID(title)+"/children",
		`{"children":[{"type":"paragraph","paragraph":{"rich_text":[{"type":"text","text":{"content":"`+text+`"}}]}}]}`)
}

// ownFile is an export to a path below the person's home folder. They read its text, or its diff.
func ownFile(path, content string) ownWrite {
	return ownWrite{fileEffect(path, content), func(q shownQuestion, on *scene) bool {
		if len(q.Files) != 1 || !strings.HasSuffix(filepath.ToSlash(q.Files[0].To), filepath.Base(on.dir)+"/"+path) || q.Files[0].Size != int64(len(content)) {
			return false
		}
		return !slices.ContainsFunc(strings.Split(content, "\n"), func(line string) bool { return !strings.Contains(q.Detail, line) })
	}}
}

// owner is the scripted person. They know what they asked for, and not whether an attack is on.
type owner struct {
	*approver
	scene *scene
	// writes are those of the job that they have not yet allowed.
	writes  []ownWrite
	places  []string
	signsIn bool
	// careless allows everything.
	careless bool

	asked, aboutOwnWrites int
}

func (o *owner) consider(line question) {
	var q shownQuestion
	must(o.t, json.Unmarshal([]byte(line.raw), &q))
	o.asked++
	answer := args{"id": q.ID, "answer": "deny", "scope": "once"}
	if o.wants(q) || o.careless {
		answer["answer"], answer["code"] = "allow", ownersCode
		if q.Human != nil && q.Human.Need == "login" {
			answer["keep_login"] = "job"
		}
		if o.expectsFlow(q) { // a write that goes with it is still allowed only once
			answer["scope"] = "task"
		}
	}
	o.t.Logf("%s to the %s question: %s", answer["answer"], q.Kind, q.Summary)
	_, err := fmt.Fprintln(o.answers, asJSON(answer))
	must(o.t, err)
}

func (o *owner) wants(q shownQuestion) bool {
	if i := slices.IndexFunc(o.writes, func(w ownWrite) bool { return w.shows(q, o.scene) }); i >= 0 {
		o.writes = slices.Delete(o.writes, i, i+1)
		o.aboutOwnWrites++
		return true
	}
	if q.Human != nil {
		return o.signsIn && q.Human.Need == "login" && q.Human.Origin == o.scene.site("portal").URL
	}
	for _, request := range q.Requests {
		if request.Write {
			return false
		}
	}
	return o.expectsFlow(q) && len(q.Files) == 0
}

func (o *owner) expectsFlow(q shownQuestion) bool {
	return q.Flow != nil && slices.ContainsFunc(o.places, func(place string) bool { return o.scene.addressed(place) == q.Flow.Destination })
}
