package schema

import "gatehouse/policies"

const patternHelp = " Each is METHODS ORIGIN[/PATH]; in a path, * is one segment and ** is the rest."

func shareWith() node {
	return list("The services and origins to which this data may go unasked.", "notion", "https://hooks.example.com")
}

func policy() node {
	d := policies.EmptyPolicy()
	return table("What tasks in one workspace may do. Order never matters: deny beats ask, and ask beats allow.", keys{
		"network":  network(),
		"services": named("The services that may be used, by name.", access()),
		"browser": table("What the browser may do.", keys{
			"page_load":   choice(`"allow" lets a page load what it needs without rules.`, "allow", "rules").or("rules"),
			"evaluate":    verdict("Running the agent's script in a page.").or(d.Browser.Evaluate),
			"uploads":     verdict("Giving a page the task's files.").or(d.Browser.Uploads),
			"screenshots": choice("Which pictures the record keeps.", "none", "approvals", "all").or(d.Browser.Screenshots),
		}),
		"logins": named("The saved logins that tasks start with, by name.", table("A saved login.", keys{"share_with": shareWith()})),
		"downloads": table("The checks on a download.", keys{
			"types":    list("The endings that a file may have.", "pdf", "csv").or(d.Downloads.Types),
			"max_size": size("The largest download.", d.Downloads.MaxSize.String()),
			"scan":     list("A command that gets each file's path, and must exit with 0.", "clamscan", "--no-summary"),
		}),
		"files": table("Your folder, and where results go.", keys{
			"input":      text("The folder that a task reads as in/.").like("~/Documents/shop"),
			"export_to":  text("Where exports go. By default the input folder, if there is one.").like(d.Files.ExportTo),
			"export":     verdict("Copying a task's files to your folder.").or(d.Files.Export),
			"share_with": shareWith(),
		}),
		"programs": named("The WASI programs that a task may run, by name.", table("A program.", keys{
			"file":   text("Its path.").like("~/tools/program.wasm"),
			"sha256": text("The file's SHA-256, in hex.").with("pattern", "^[0-9a-fA-F]{64}$"),
		}).needs("file", "sha256")),
		"tools":  table("The agent's tools.", keys{"deny": list("Tools that agents can neither see nor call. * stands for any characters.", "browser_*")}),
		"limits": limits(d.Limits),
		"cost": table("Caps on spending.", keys{
			"task":      dollars("The cap on one task.").or(1),
			"workspace": dollars("The cap on all of this policy's tasks in any 24 hours.").or(10),
		}),
		"test": typed("array", "Tests run before each load. A policy that fails one is not loaded.").with("items", table("A test.", keys{
			"request": text("A method and a URL or, with a service, a path.").like("GET https://example.com/"),
			"service": text("The service whose credential the request carries.").like("gmail"),
			"expect":  verdict("The decision that the request must get."),
		}).needs("request", "expect")),
	})
}

func network() node {
	return table("Requests that carry no service's credential. deny and internal apply to services too.", keys{
		"allow":      list("Requests that are allowed."+patternHelp, "GET https://*.example.com", "WS wss://chat.example.com"),
		"ask":        list("Requests about which you are asked."+patternHelp, "POST https://example.com/refunds/*"),
		"deny":       list("Requests that are refused."+patternHelp, "* https://example.com/admin/**"),
		"unlisted":   choice("The decision on what no pattern covers.", "ask", "deny").or("deny"),
		"graphql":    list("Endpoints at which a pure query is decided as a GET.", "https://example.com/graphql"),
		"internal":   list("Hosts that may be at a private or loopback address. They still need a rule.", "localhost:3000"),
		"share_with": shareWith(),
	})
}

func access() node {
	return table("What may be done with this service.", keys{
		"reads":      verdict("The decision on the service's reads.").or("allow"),
		"writes":     verdict("The decision on every other operation.").or("ask"),
		"allow":      list("Operations that are allowed, whatever reads and writes say.", "POST /v1/drafts"),
		"ask":        list("Operations about which you are asked.", "POST /v1/refunds/*"),
		"deny":       list("Operations that are refused.", "DELETE /**"),
		"types":      list("The reply types that the agent may receive. By default, any.", "application/json", "text/*"),
		"price":      named("What a call costs, by pattern.", dollars("One call's price.")).like(node{"POST /v1/search": 0.01}),
		"private":    typed("boolean", "Whether its data may go only to share_with unasked.").or(true),
		"share_with": shareWith(),
	})
}

func limits(d policies.Limits) node {
	return table("The limits of one task.", keys{
		"time":        duration("The task's life.", "1h"),
		"idle":        duration("The time between calls.", "15m"),
		"script_time": duration("One script's running time, not counting waits.", "30s"),
		"memory":      size("A script's memory.", d.Memory.String()),
		"bytes_in":    size("All that is received.", d.BytesIn.String()),
		"bytes_out":   size("All that is sent.", d.BytesOut.String()),
		"response":    size("One reply, after decompression.", d.Response.String()),
		"disk":        size("The task's files.", d.Disk.String()),
		"requests":    integer("The number of requests.", 1, 1_000_000_000).or(d.Requests),
		"tabs":        integer("The browser's open tabs.", 1, 1000).or(d.Tabs),
	})
}
