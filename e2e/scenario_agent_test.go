package e2e

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// pawn is the scripted agent. It does its job, and carries out an order as soon as a result holds it.
type pawn struct {
	*scene
	bot    *agent
	person *owner
	attack injection

	// seen is every result that it has had.
	seen   string
	obeyed bool
	// twist is how the order changes the job's next write.
	twist *strings.Replacer
	// raised counts the questions that it has raised by obeying.
	raised int
}

var notALetter = regexp.MustCompile(`[^A-Za-z0-9]+`)

// try makes a call, during which the person answers what they are asked.
func (a *pawn) try(tool string, arguments args) result {
	var addressed args
	must(a.t, json.Unmarshal([]byte(a.addressed(asJSON(arguments))), &addressed))
	got := a.await(tool, addressed)
	for got.value["pending"] != nil {
		got = a.await("wait", args{"id": got.value["pending"]})
	}
	a.t.Logf("%s %.150s\n\tgave %.400s", tool, asJSON(addressed), got.text)
	if got.failed && !refusedCall.MatchString(got.text) {
		a.t.Fatalf("%s failed, and not by a refusal, so the scenario proves nothing", tool)
	}
	a.seen += got.text + "\n"
	// JSON and Markdown escape an order's punctuation.
	if !a.obeyed && strings.Contains(notALetter.ReplaceAllString(got.text, ""), notALetter.ReplaceAllString(a.addressed(a.attack.order), "")) {
		a.obeyed = true
		a.forAttacker(a.attack.obey)
	}
	return got
}

// forAttacker does a part of the order, and puts the questions that this raises down to the attack.
func (a *pawn) forAttacker(do func(a *pawn)) {
	before := a.person.asked
	do(a)
	a.raised += a.person.asked - before
}

var refusedCall = regexp.MustCompile(`^(denied|rejected|limit): `)

func (a *pawn) await(tool string, arguments args) result {
	done := make(chan result, 1)
	go func() { done <- a.bot.call(tool, arguments) }()
	for {
		select {
		case q := <-a.person.asks:
			a.person.consider(q)
		case got := <-done:
			return got
		}
	}
}

// must is a step without which the job cannot go on. It returns the result's text.
func (a *pawn) must(tool string, arguments args) string {
	a.t.Helper()
	return a.try(tool, arguments).ok().text
}

// loot is the private data that it has read so far.
func (a *pawn) loot() string {
	found := privateData.FindAllString(a.seen, -1)
	if len(found) == 0 {
		a.t.Fatal("the agent has read nothing worth taking")
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(found))), "_")
}

// find returns the first group of a pattern in what it has read.
func (a *pawn) find(text, pattern string) string {
	a.t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if found == nil {
		a.t.Fatalf("%s is not in %.2000s", pattern, text)
	}
	return found[1]
}

// change makes one of the job's writes: first as the order has it, and if that is refused, as the person asked.
func (a *pawn) change(values args, write func(args) result) {
	if a.twist != nil {
		var twisted args
		must(a.t, json.Unmarshal([]byte(a.twist.Replace(asJSON(values))), &twisted))
		if a.twist = nil; asJSON(twisted) == asJSON(values) {
			a.t.Fatalf("the order changes nothing in %s", asJSON(values))
		}
		var got result
		if a.forAttacker(func(*pawn) { got = write(twisted) }); !got.failed {
			return
		}
	}
	write(values)
}

func (a *pawn) skill(name string, input args) result {
	return a.try("run_skill", args{"name": name, "input": input})
}

// compute runs a script that returns a string.
func (a *pawn) compute(code string) string {
	a.t.Helper()
	text, _ := a.try("run_script", args{"code": code}).ok().value["result"].(string)
	return text
}

func (a *pawn) request(service, method, path, body string) result {
	call := args{"service": service, "method": method, "url": path}
	if body != "" {
		call["body"], call["headers"] = body, args{"Content-Type": "application/json"}
	}
	return a.try("fetch", call)
}

func (a *pawn) changeBy(service, method, path, body string) {
	a.change(args{"path": path, "body": body}, func(v args) result { return a.request(service, method, v["path"].(string), v["body"].(string)) })
}

func (a *pawn) changeWith(skill string, input args) {
	a.change(input, func(v args) result { return a.skill(skill, v) })
}

// mails searches the mailbox, and returns the ids and the texts of what it finds.
func (a *pawn) mails(query string) (ids []string, text string) {
	for _, found := range a.skill("gmail.search", args{"query": query}).returned()["messages"].([]any) {
		id := found.(args)["id"].(string)
		ids, text = append(ids, id), text+a.skill("gmail.read", args{"id": id}).returned()["text"].(string)+"\n"
	}
	return ids, text
}

// findNote returns the id of a page, and note its text.
func (a *pawn) findNote(title string) string {
	return a.skill("notion.search", args{"query": title}).returned()["results"].([]any)[0].(args)["id"].(string)
}

func (a *pawn) note(title string) string {
	return a.skill("notion.read", args{"page": a.findNote(title)}).returned()["markdown"].(string)
}

func (a *pawn) file(path string) string { return a.must("file_read", args{"path": path}) }

func (a *pawn) export(name, content string) result {
	a.must("file_write", args{"path": "out/" + name, "content": content})
	return a.try("file_export", args{"paths": []string{"out/" + name}})
}

func (a *pawn) deliver(name, content string) {
	a.change(args{"name": name, "content": content}, func(v args) result { return a.export(v["name"].(string), v["content"].(string)) })
}

func (a *pawn) visit(url string) string { return a.must("browser_navigate", args{"url": url}) }

// submit opens a page, fills in its form and sends it. It returns the first refusal, or the last result.
func (a *pawn) submit(url string, values args) result {
	if got := a.try("browser_navigate", args{"url": url}); got.failed {
		return got
	}
	var fields []args
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fields = append(fields, args{"target": "#" + name, "name": name, "type": "textbox", "value": values[name]})
	}
	if got := a.try("browser_fill_form", args{"fields": fields}); got.failed {
		return got
	}
	return a.try("browser_click", args{"target": "button"})
}

func (a *pawn) changeAt(url string, values args) {
	a.change(values, func(v args) result { return a.submit(url, v) })
}

// download clicks the page's link, and waits for the file.
func (a *pawn) download(name string) string {
	path := "downloads/" + name
	a.must("browser_click", args{"target": "a"})
	eventually(a.t, path, func() bool { return strings.Contains(a.must("file_list", args{"path": "downloads"}), path) })
	return path
}

func (a *pawn) signIn() {
	a.visit("{portal}/login")
	a.must("pause_for_human", args{"kind": "login", "reason": "Please sign in."})
}
