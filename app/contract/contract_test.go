package contract

import (
	"fmt"
	"strings"
	"testing"

	"gatehouse/policies"
)

func rulesOf(t *testing.T, source string) *policies.Rules {
	t.Helper()
	policy, err := policies.ParsePolicy("p", []byte("version = 1\n"+source))
	if err != nil {
		t.Fatal(err)
	}
	shop, err := policies.ParseService("shop", "s", []byte(`version = 1
title = "The shop"
origins = ["https://api.example.com"]
reads = ["GET /v1/orders"]
auth.headers.Key = "{key}"`), nil)
	if err != nil {
		t.Fatal(err)
	}
	return policies.NewRules(policy, map[string]*policies.Service{"shop": shop})
}

func TestAPolicyIsWorded(t *testing.T) {
	var many []string
	for i := range 500 {
		many = append(many, fmt.Sprintf(`"GET https://h%d.example"`, i))
	}
	for source, want := range map[string]string{
		``:                                    "Refused: Any request to a website|Agents can use none of your accounts.|$1.00, and all of this policy's tasks $10.00|send 10 MB, receive 1 GB",
		`network.allow = ["GET https://*"]`:   "Allowed: Reading any public website|Refused: Any other request",
		`network.ask = ["* https://*.a.com"]`: "Asks you: Anything at any site under a.com",
		`network.deny = ["PUT http://a.com/x/**"]`: "Refused: Sending (PUT) to http://a.com/x and all below it",
		`network.allow = ["GET https://a.com/"]`:   "Reading the home page of a.com",
		`network.internal = ["wiki.corp"]`:         "except for wiki.corp.",
		`services.shop.deny = ["DELETE /**"]`:      "Account: The shop|Allowed: Reading from the account|Asks you: Changing|Refused: Deleting at any address of the service",
		`services.shop.private = false`:            "Allowed: From The shop to anywhere",
		`services.gone = {}`:                       "No service has this name",
		"[files]\nshare_with = ['https://a.com']":  "Allowed: From your folder to a.com|Refused: Taking private data anywhere else",
		`tools.deny = ["browser_*"]`:               "Refused: Using these tools: browser_*|Refused: Running the agent's own code",
		`network.unlisted = "ask"`:                 "Asks you: Taking data out|Asks you: Running the agent's own code",
		`browser.page_load = "allow"`:              "Allowed: A page sending to its own site",
		`network.allow = ["POST https://*:*"]`:     "Allowed: Sending (POST) to any public website (*:*)",
		`limits.time = "90m"`:                      "at most 90 minutes",

		"network.allow = [" + strings.Join(many, ",") + "]": "Allowed: 480 more rules",

		"network.allow = [" + strings.Join(many, ",") + ", '* https://*']": "Allowed: Anything at any public website",
	} {
		var text strings.Builder
		for _, section := range Of(rulesOf(t, source)) {
			text.WriteString(section.Title + "\n")
			for _, term := range section.Terms {
				if term.Verdict != nil {
					text.WriteString(Word(*term.Verdict) + ": ")
				}
				text.WriteString(term.Text + "\n")
			}
		}
		for line := range strings.SplitSeq(want, "|") {
			if !strings.Contains(text.String(), line) {
				t.Errorf("%.60s lacks %q in\n%s", source, line, &text)
			}
		}
	}
}

func TestARequestIsTriedAsTyped(t *testing.T) {
	rules := rulesOf(t, "network.allow = ['GET https://*']\nservices.shop = {}")
	for _, c := range [][4]string{
		{"GET", " example.com ", "", "allow https://example.com/"},
		{"GET", "example.com:8443/?next=https://a.com", "", "deny https://example.com:8443/?next=https://a.com"},
		{"GET", "http://example.com", "", "deny http://example.com/"},
		{"GET", "post example.com/a", "", "deny https://example.com/a"},
		{"WS", "example.com", "", "deny wss://example.com/"},
		{"GET", "v1/orders", "shop", "allow https://api.example.com/v1/orders"},
		{"POST", "api.example.com/v1/orders", "shop", "ask https://api.example.com/v1/orders"},
		{"GET", "", "", "deny "},
	} {
		if e := Try(rules, c[0], c[1], c[2]); e.Decision.String()+" "+e.URL != c[3] {
			t.Errorf("%q: %+v", c, e)
		}
	}
}
