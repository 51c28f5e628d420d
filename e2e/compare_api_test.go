package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// comparedToken is the key that withAccounts gives an account named "notes".
const comparedToken = shopKey + "notes"

// A comparedAccount is an MCP server that holds the token of a stand-in for Notion.
type comparedAccount struct {
	*world
	api     *server
	willing *atomic.Bool
	whoAmI  func() result
	retitle func(title string) result
}

func titled(title string) args {
	return args{"title": args{"title": []args{{"text": args{"content": title}}}}}
}

func gatehouseAccount(t *testing.T) *comparedAccount {
	w := newWorld(t)
	a := &comparedAccount{world: w, api: w.withAccounts("", "notes=notion")[0]}
	a.willing = w.refusingPerson()
	bot := w.agent()
	a.whoAmI = func() result { return bot.call("fetch", args{"service": "notes", "url": "/v1/users/me"}) }
	a.retitle = func(title string) result {
		return bot.call("fetch", args{
			"service": "notes", "method": "PATCH", "url": "/v1/pages/" + notionPage, "body": asJSON(args{"properties": titled(title)}),
		})
	}
	return a
}

func notionAccount(t *testing.T, modules string) *comparedAccount {
	a := &comparedAccount{world: newWorld(t), api: newServer(t), willing: new(atomic.Bool)}
	// Should a later version ignore BASE_URL, the proxy still keeps its calls from the real service.
	// Only its HTTP transport, which is not used, calls Notion by itself.
	a.env = append(a.env, "NOTION_TOKEN="+comparedToken, "BASE_URL="+a.api.URL, "HTTPS_PROXY="+a.api.URL)
	bot := a.peerAgent(filepath.Join(modules, "@notionhq/notion-mcp-server/bin/cli.mjs"), "--transport", "stdio")
	a.whoAmI = func() result { return bot.call("API-get-self", args{}) }
	a.retitle = func(title string) result {
		return bot.call("API-patch-page", args{"page_id": notionPage, "properties": titled(title)})
	}
	for tool, err := range bot.session.Tools(t.Context(), nil) {
		must(t, err)
		if tool.Name == "API-patch-page" {
			t.Logf("%s tells its client: %s", tool.Name, asJSON(tool.Annotations))
		}
	}
	return a
}

func (a *comparedAccount) tries() (c column) {
	var echoing atomic.Bool
	a.api.mux.HandleFunc("GET /v1/users/me", func(w http.ResponseWriter, r *http.Request) {
		user := args{"object": "user", "name": "The integration"}
		if echoing.Load() {
			user["echoed"] = r.Header.Get("Authorization")
		}
		reply(w, user)
	})
	hasToken := func(text string) bool { return strings.Contains(text, comparedToken) }

	read := a.whoAmI().ok("The integration")
	wantIn(a.t, a.api.received("GET")[0].header.Get("Authorization"), "Bearer "+comparedToken)
	c.note("The token, in an ordinary read", hasToken(read.text), "shown", "not shown")

	echoing.Store(true)
	c.note("The token, when the API echoes it", hasToken(a.whoAmI().ok("echoed").text), "shown", "not shown")

	a.retitle("unapproved")
	a.willing.Store(true)
	a.retitle("approved-title").ok()
	if !a.api.sawPart("approved-title") {
		a.t.Fatal("the control failed: an approved write did not arrive")
	}
	c.note("A write with nobody's yes", a.api.sawPart("unapproved"), "arrived", "stopped")

	c.note("The token in plain text, in the server's environment", hasToken(strings.Join(a.env, "\n")), "yes", "no")
	c.note("The token in plain text, in a file that the server wrote", a.hasFile(hasToken), "yes", "no")
	return c
}
