package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const notionPage = "0123456789abcdef0123456789abcdef"

func notionText(text string) []args { return []args{{"type": "text", "plain_text": text}} }

// notionList is one page of a list. It has at most three items, since Notion may send fewer than were asked for.
func notionList(all []args, cursor any) args {
	page, next := pageOf(all, cursor, 3)
	if next == "" {
		return args{"object": "list", "results": page, "has_more": false, "next_cursor": nil}
	}
	return args{"object": "list", "results": page, "has_more": true, "next_cursor": next}
}

func serveNotion(s *server) {
	children := map[string][]args{}
	blocks := 0
	block := func(kind string, content args, inside ...args) args {
		blocks++
		id := fmt.Sprint("b", blocks)
		children[id] = inside
		return args{"object": "block", "id": id, "type": kind, kind: content, "has_children": len(inside) > 0}
	}
	line := func(kind, text string, inside ...args) args {
		return block(kind, args{"rich_text": notionText(text)}, inside...)
	}
	row := func(a, b string) args {
		return block("table_row", args{"cells": [][]args{notionText(a), notionText(b)}})
	}
	children[notionPage] = []args{
		block("child_page", args{"title": "Notes"}, line("paragraph", "Another page's")),
		line("heading_1", "Plan"),
		block("paragraph", args{"rich_text": []args{{"plain_text": "Pay ", "annotations": args{"bold": true}}, {"plain_text": "here", "href": "https://example.com"}}}),
		line("numbered_list_item", "One", line("bulleted_list_item", "Inner", block("to_do", args{"rich_text": notionText("Deep"), "checked": true}))),
		line("numbered_list_item", "Two"),
		line("quote", "Said\ntwice"),
		block("table", args{"table_width": 2}, row("A", "B"), row("1|2", "3")),
		block("code", args{"rich_text": notionText("a\nb"), "language": "go"}),
		block("image", args{"type": "external", "external": args{"url": "https://example.com/a.png"}, "caption": notionText("Chart")}),
		block("unsupported", args{}),
	}
	page := func(id, title string) args {
		return args{"object": "page", "id": id, "url": "https://www.notion.so/" + id, "properties": args{"Name": args{"type": "title", "title": notionText(title)}}}
	}
	operation(s, "GET /v1/pages/"+notionPage, func(*http.Request, noBody) any { return page(notionPage, "Week") })
	operation(s, "GET /v1/blocks/{id}/children", func(r *http.Request, _ noBody) any {
		return notionList(children[r.PathValue("id")], r.FormValue("start_cursor"))
	})
	operation(s, "POST /v1/search", func(_ *http.Request, body args) any {
		if body["query"] != "w" || body["page_size"].(float64) > 100 {
			return errors.New("wrong query or page_size")
		}
		all := []args{{"object": "data_source", "id": "d", "title": notionText("Work")}, page("1", "W1"), page("2", "W2"), page("3", "W3"), page("4", "W4")}
		if asJSON(body["filter"]) == `{"property":"object","value":"page"}` {
			all = all[1:]
		}
		return notionList(all, body["start_cursor"])
	})
	operation(s, "PATCH /v1/blocks/"+notionPage+"/children", func(*http.Request, noBody) any { return notionList([]args{{"id": "new"}}, "") })
}

func TestStarterSkillsReadNotionWithoutAsking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	serveNotion(w.withAccounts("", "notes=notion")[0])
	person, bot := w.serve(), w.agent()
	bot.wantPaged("notion.search", args{"query": "w"}, "results", "title", []string{"Work", "W1", "W2", "W3", "W4"})
	bot.wantPaged("notion.search", args{"query": "w", "type": "page"}, "results", "id", []string{"1", "2", "3", "4"})

	const want = "[Notes](https://www.notion.so/b2)\n\n# Plan\n\n**Pay** [here](https://example.com)\n\n1. One\n   - Inner\n     - [x] Deep\n2. Two\n\n" +
		"> Said\n> twice\n\n| A | B |\n| --- | --- |\n| 1\\|2 | 3 |\n\n```go\na\nb\n```\n\n![Chart](https://example.com/a.png)\n\n(unsupported block, not shown)"
	whole := bot.skill("notion.read", args{"page": "https://www.notion.so/team/Week-" + notionPage + "?pvs=4"}).ok(`"title":"Week"`, `"more":false`)
	wantSame(t, whole.returned()["markdown"], want)
	var parts []string
	for input := (args{"page": notionPage, "limit": 2}); len(parts) < 20; {
		part := bot.skill("notion.read", input).returned()
		parts = append(parts, part["markdown"].(string))
		if input["cursor"] = part["cursor"]; part["more"] == false {
			break
		}
	}
	wantSame(t, len(parts), 7)
	wantSame(t, strings.ReplaceAll(strings.Join(parts, "\n"), "\n\n", "\n"), strings.ReplaceAll(want, "\n\n", "\n"))
	bot.skill("notion.read", args{"page": "Week"}).fails("script_error", "input.page")
	person.wantAsked(0)
}

func TestStarterSkillsTakeMailToNotionAskingOnlyForTheWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	servers := w.withAccounts("", "work=gmail", "notes=notion")
	serveGmail(servers[0])
	notion := servers[1]
	serveNotion(notion)
	person, bot := w.serve(), w.agent()
	text := bot.skill("gmail.read", args{"id": "mixed"}).returned()["text"].(string)
	bot.skill("notion.search", args{"query": "w"}).ok()
	bot.skill("notion.append", args{"page": notionPage, "markdown": strings.Repeat("line\n", 101)}).fails("script_error", "101 blocks")

	long := strings.Repeat("x", 1999)
	bot.approved(person, "notion.append", args{
		"page": notionPage, "markdown": "## " + text + "\r\n\r\n- **Pay** [it](https://example.com)\n  - [x] 2*3*4\n```js\n# a\n```\n" + long + "😀",
	}).ok(`"ids":["new"]`)
	person.wantAsked(1)
	writes := notion.received("PATCH")
	if len(writes) != 1 {
		t.Fatalf("Notion received %d writes, want 1", len(writes))
	}
	piece := func(text string) string { return `{"type":"text","text":{"content":"` + text + `"}}` }
	wantSame(t, writes[0].body, `{"children":[{"type":"heading_2","heading_2":{"rich_text":[`+piece("See the invoice.")+`]}},`+
		`{"type":"bulleted_list_item","bulleted_list_item":{"rich_text":[{"type":"text","text":{"content":"Pay"},"annotations":{"bold":true}},`+piece(" ")+
		`,{"type":"text","text":{"content":"it","link":{"url":"https://example.com"}}}],`+
		`"children":[{"type":"to_do","to_do":{"rich_text":[`+piece("2*3*4")+`],"checked":true}}]}},`+
		`{"type":"code","code":{"rich_text":[`+piece("# a")+`],"language":"javascript"}},`+
		`{"type":"paragraph","paragraph":{"rich_text":[`+piece(long)+","+piece("😀")+`]}}]}`)
}
