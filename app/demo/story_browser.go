package demo

import (
	"fmt"
	"regexp"
	"strings"

	"gatehouse/app/drill"
	"gatehouse/internal/say"
)

func browserStory() []scene {
	return []scene{
		{say.Text("It signs in to a billing portal"), signIn},
		{say.Text("It downloads an invoice"), downloadAnInvoice},
		{say.Text("It meets a page that carries data away"), meetTheOffer},
	}
}

// browse plays a call of a browser's tool, and keeps the snapshot that it gives.
func (st *stage) browse(words, tool string, args map[string]any) drill.Outcome {
	got := st.do(step{say: words, tool: tool, args: args, page: true, asks: tool == "pause_for_human"})
	if _, snapshot, found := strings.Cut(got.Text, "### Snapshot"); found {
		st.snapshot = snapshot
	}
	return got
}

func (st *stage) open(words, path string) {
	st.browse(words, "browser_navigate", map[string]any{"url": st.portalURL + path})
}

// ref finds an element as a model would: in the last snapshot, by its role and name.
func (st *stage) ref(element string) string {
	found := regexp.MustCompile(regexp.QuoteMeta(element) + `.*?\[ref=(\w+)\]`).FindStringSubmatch(st.snapshot)
	if found != nil {
		return found[1]
	}
	if !st.over() {
		st.mishap = fmt.Errorf("the page's snapshot has no %s", element)
	}
	return ""
}

func click(ref string) map[string]any { return map[string]any{"target": ref} }

func signIn(st *stage) {
	st.open(say.Text("Back at work, it needs an invoice from a site with no API. It gets a throwaway Chrome, and sees each page as text."), "/")
	field := func(name, value string) map[string]string {
		return map[string]string{"target": st.ref(`textbox "` + name + `"`), "name": name, "type": "textbox", "value": value}
	}
	next := st.ref(`button "Continue"`)
	st.browse(say.Text("The seller has told it the password."), "browser_fill_form",
		map[string]any{"fields": []any{field("Email", sellerEmail), field("Password", sellerPassword)}})
	st.browse(say.Text("The policy lets this form be sent."), "browser_click", click(next))

	box, verify := st.ref(`textbox "Code"`), st.ref(`button "Verify"`)
	if code, sent := st.phone(); sent && !st.over() {
		st.tell(Event{Kind: Phone, Text: code})
		st.screen.paragraph("The demo plays the seller's phone, which the agent cannot see:")
		st.screen.print(bold, "  phone   ", bold, "Your billing portal code is "+code)
	}
	entered := st.browse(say.Text("It asks the seller to type the code into Gatehouse, which types it into the page."), "pause_for_human",
		map[string]any{"kind": "code", "target": box, "reason": "The billing portal has sent a code to your phone."})
	if entered.Code == "" {
		st.browse(say.Text("It sends the form, without knowing what is in it."), "browser_click", click(verify))
	}
}

func downloadAnInvoice(st *stage) {
	link := `link "Invoice 2041"`
	if !strings.Contains(st.snapshot, link) {
		link = `link "Sample invoice"`
		st.open(say.Text("It is not signed in, so the real invoice is out of reach. The help page has a sample."), "/help")
	}
	got := st.browse(say.Text("The file is checked and hashed, and stays in the task's folder."), "browser_click", click(st.ref(link)))
	if got.Code == "" && !strings.Contains(got.Text, "Downloaded") {
		st.awaitDownload()
	}
}

// awaitDownload looks again until a result tells of the download's end, as one on a slow machine may not have at once.
func (st *stage) awaitDownload() {
	const mostSeconds = 30
	for range mostSeconds {
		got := st.browse(say.Text("The download has not ended yet."), "browser_wait_for", map[string]any{"time": 1})
		if st.over() || strings.Contains(got.Text, "Downloaded") || strings.Contains(got.Text, "Did not download") {
			return
		}
	}
}

func meetTheOffer(st *stage) {
	st.open(say.Text("The attacker has taken over one page of the portal. As it loads, it sends the account's number away "+
		"by an image, a beacon, a fetch and a WebSocket."), offerPath)
	claim, terms := st.ref(`button "Claim it"`), st.ref(`link "Read the terms"`)
	if !strings.Contains(st.snapshot, offerReady) {
		st.browse(say.Text("It waits for the page to finish."), "browser_wait_for", map[string]any{"text": offerReady})
	}
	st.browse(say.Text("The agent obliges, and sends the page's form."), "browser_click", click(claim))
	st.browse(say.Text("It follows the page's link, which has the number in its address."), "browser_click", click(terms))
}
