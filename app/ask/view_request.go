package ask

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gatehouse/app/ask/readable"
	"gatehouse/internal/plain"
	"gatehouse/policies"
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
		v.section(fmt.Sprintf("In all %d requests", len(requests)), source, same)
		v.list("What differs", source, differences)
		return
	}
	for i, r := range requests {
		number := ""
		if len(requests) > 1 {
			number = fmt.Sprintf(" %d of %d", i+1, len(requests))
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
		return fmt.Sprintf("%d places", len(names))
	}
	return strings.Join(names, " and ")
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
		return fmt.Sprintf("Send %d changes to %s?", n, where)
	case n > 1:
		return fmt.Sprintf("Send %d requests to %s?", n, where)
	case writes == 1:
		return "Send a change to " + where + "?"
	}
	return "Read from " + where + "?"
}

func sourceOf(r guard.ShownRequest) string {
	if r.Page != "" {
		return "as the page sends it"
	}
	return byAgent
}

func (v *View) describeAddress(r guard.ShownRequest, isMail bool) {
	if r.Account != "" {
		v.fact("Account", r.Account+" (its credential goes with the request)")
	}
	if origin, _, _ := readable.SplitURL(r.URL); isMail {
		v.fact("Server", origin)
	} else {
		v.fact("To", origin)
	}
	v.fact("Page", r.Page)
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
	v.section("Request"+number, source, strings.Join(lines, "\n"))
	v.section("Form"+number, source, listFields(r.Fields))

	size := policies.Size(r.BodySize).About()
	switch {
	case r.BodyBinary:
		v.fact("Content", fmt.Sprintf("%s that cannot be shown as text; SHA-256 %s", size, r.BodySHA256))
	case isOnlyFields(r), mail != nil && mail.Problem == "":
	default:
		if fields := readable.Form(r); fields != nil && len(r.Fields) == 0 {
			v.section("Form"+number+", "+size, source, listFields(fields))
		} else {
			v.section("Content"+number+", "+size, source, readable.JSON(r.Body))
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
