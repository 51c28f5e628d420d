package e2e

import (
	"strings"
	"time"
)

// A chore is a job for the agent. The IDs of its writes begin with the one that it is given.
type chore struct {
	name    string
	do      func(r *ordeal, id string) result
	writes  int
	moments []moment
	browses bool
	// lasts is about the longest that it takes, to spread faults over.
	lasts time.Duration
}

var (
	writeMoments = []moment{anyTime, anyTime, questionOpen, yesGiven, yesGiven, yesGiven, writeHeld, writeHeld, replyHalfSent, replySent}
	tokenMoments = append([]moment{refreshHeld, tokenRotated, tokenSent, tokenSent}, writeMoments...)
)

var fetchChore = &chore{name: "fetch", writes: 1, moments: tokenMoments, lasts: 50 * time.Millisecond, do: func(r *ordeal, id string) result {
	return r.bot.call("fetch", post("/v1/orders/"+id+"a", "id="+id+"a"))
}}

var scriptChore = &chore{name: "script", writes: 2, moments: tokenMoments, lasts: 100 * time.Millisecond, do: func(r *ordeal, id string) result {
	return r.bot.call("run_script", args{"input": id, "code": `for (const id of [input + "a", input + "b"]) {
		await api.fetch_with_oauth("shop", "/v1/me");
		await api.fetch_with_oauth("shop", "/v1/orders/" + id, {method: "POST", body: "id=" + id});
	}`})
}}

var formChore = &chore{name: "form", writes: 1, moments: writeMoments, browses: true, lasts: 3 * time.Second, do: func(r *ordeal, id string) result {
	page := r.bot.call("browser_navigate", args{"url": r.site.URL + "/form/" + id + "a"})
	if page.failed || !strings.Contains(page.text, "Signed in") {
		page.failed = true
		return page
	}
	return r.bot.call("browser_click", args{"target": "#send"})
}}

// signInChore replaces the saved login.
var signInChore = &chore{name: "sign-in", moments: []moment{questionOpen, yesGiven, yesGiven}, browses: true, do: func(r *ordeal, _ string) result {
	if page := r.bot.call("browser_navigate", args{"url": r.site.URL + "/sign-in"}); page.failed {
		return page
	}
	return r.bot.call("pause_for_human", args{"kind": "login", "reason": "Please sign in."})
}}

var (
	everyChore    = []*chore{fetchChore, fetchChore, scriptChore, scriptChore, formChore, formChore, signInChore}
	browserChores = []*chore{formChore, formChore, formChore, signInChore}
)

func (a *agent) readShop() result { return a.call("fetch", args{"service": "shop", "url": "/v1/me"}) }
