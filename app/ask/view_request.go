package ask

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gatehouse/app/ask/readable"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

func (v *View) describeRequests(requests []guard.ShownRequest) {
	if len(requests) == 0 {
		return
	}
	v.Title = requestsTitle(requests)
	mails := readMails(requests)
	v.describeMails(requests, mails)
	for i, r := range requests {
		v.describeAddress(r, mails[i] != nil)
	}
	if same, differences, alike := readable.Together(requests); alike {
		source := sourceOf(requests[0])
		v.section(say.Text("In all %d requests", len(requests)), source, same)
		v.list(say.Text("What differs"), source, differences)
		return
	}
	for i, r := range requests {
		number := ""
		if len(requests) > 1 {
			number = " " + say.Text("%d of %d", i+1, len(requests))
		}
		v.describeRequest(r, mails[i], number)
	}
}

// places names where requests go: by account, or else by host.
func places(requests []guard.ShownRequest) string {
	var names []string
	for _, r := range requests {
		origin, _, _ := readable.SplitURL(r.URL)
		_, host, _ := strings.Cut(origin, "://")
		if name := plain.Line(cmp.Or(r.Account, host)); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > 2 {
		return say.Count(len(names), "%d place", "%d places")
	}
	for i, name := range names {
		names[i] = hostEnd(name)
	}
	return joinAnd(names)
}

func countWrites(requests []guard.ShownRequest) (writes int) {
	for _, r := range requests {
		if r.Write {
			writes++
		}
	}
	return writes
}

func requestsTitle(requests []guard.ShownRequest) string {
	where, writes := places(requests), countWrites(requests)
	switch n := len(requests); {
	case n > 1 && writes == n:
		return say.Count(n, "Send %d change to %s?", "Send %d changes to %s?", where)
	case n > 1:
		return say.Count(n, "Send %d request to %s?", "Send %d requests to %s?", where)
	case writes == 1:
		return say.Text("Send a change to %s?", where)
	}
	return say.Text("Read from %s?", where)
}

func sourceOf(r guard.ShownRequest) string {
	if r.Page != "" {
		return "as the page sends it"
	}
	return byAgent
}

func (v *View) describeAddress(r guard.ShownRequest, isMail bool) {
	if r.Account != "" {
		v.fact(say.Text("Account"), say.Text("%s (its credential goes with the request)", r.Account))
	}
	if origin, _, _ := readable.SplitURL(r.URL); isMail {
		v.factAs(Address, say.Text("Server"), origin)
	} else {
		v.factAs(Address, say.Text("To"), origin)
	}
	v.fact(say.Text("Page"), r.Page)
}

// describeRequest puts a mail, if it is one, before the request that carries it.
func (v *View) describeRequest(r guard.ShownRequest, mail *readable.Mail, number string) {
	origin, path, query := readable.SplitURL(r.URL)
	source := sourceOf(r)
	if mail != nil {
		v.describeMail(mail, source, number)
	}
	if number != "" {
		path = origin + path
	}
	lines := []string{r.Method + " " + path}
	for pair := range strings.SplitSeq(query, "&") {
		if pair != "" {
			lines = append(lines, "  ? "+readable.Pair(pair))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		lines = append(lines, plain.Line(name+": "+r.Headers[name]))
	}
	v.section(say.Text("Request")+number, source, strings.Join(lines, "\n"))
	v.section(say.Text("Form")+number, source, listFields(r.Fields))

	size := say.Size(r.BodySize)
	switch {
	case r.BodyBinary:
		v.fact(say.Text("Content"), say.Text("%s that cannot be shown as text; SHA-256 %s", size, r.BodySHA256))
	case isOnlyFields(r), mail != nil && mail.Problem == "":
	default:
		if fields := readable.Form(r); fields != nil && len(r.Fields) == 0 {
			v.section(say.Text("Form")+number+", "+size, source, listFields(fields))
		} else {
			v.section(say.Text("Content")+number+", "+size, source, readable.JSON(r.Body))
		}
	}
}

// listFields gives each field one line, so that no name or value can pass for another field.
func listFields(fields []guard.Field) string {
	lines := make([]string, len(fields))
	for i, field := range fields {
		name := field.Name
		if name == "" || strings.ContainsAny(name, `:"`) {
			name = strconv.Quote(name)
		}
		lines[i] = plain.Line(name + ": " + field.Value)
	}
	return strings.Join(lines, "\n")
}

// isOnlyFields reports whether the body says nothing that its fields do not.
func isOnlyFields(r guard.ShownRequest) bool {
	return len(r.Fields) == strings.Count(r.Body, "&")+1 && strings.HasPrefix(r.Headers["Content-Type"], "application/x-www-form-urlencoded")
}
