package schema

func settings() node {
	return table("Settings for every workspace.", keys{
		"ask": table("Questions to the person.", keys{
			"timeout":       duration("After this a question is refused, and its task stops.", "10m"),
			"pending_after": duration(`After this an MCP call returns "pending".`, "45s"),
		}),
		"cost": table("Caps on spending.", keys{
			"global": dollars("The cap on all workspaces in one UTC day.").or(25),
			"ledger": text("The PostgreSQL database that holds a fleet to one daily cap. It has no password.").like("postgres://db.example.com/gatehouse"),
			"member": text("Your role in that database, if its URL names none."),
			"fleet":  dollars("Lowers, for this machine, the fleet's daily cap that the database has."),
		}),
		"model":   model(),
		"browser": table("The browser.", keys{"path": text("The browser to run. By default the Chrome, Chromium or Edge that is installed.").like("/usr/bin/chromium")}),
		"network": table("The way out.", keys{"proxy": text("An upstream proxy. By default, that of HTTPS_PROXY.").like("http://proxy.corp.example:3128")}),
		"journal": table("The record.", keys{"keep": duration("How long a finished task is kept.", "30d")}),
		"window":  table("The desktop app.", keys{"theme": choice("Its colours.", "system", "light", "dark").or("system")}),
	})
}

func model() node {
	return table("The built-in agent's model.", keys{
		"provider": choice("Whose API it speaks.", "anthropic", "openai").or("anthropic"),
		"name":     text("The model's name at the provider."),
		"context":  integer("Its context window, in tokens.", 8000, 10_000_000),
		"api":      choice(`The API to use, with provider = "openai" only.`, "responses", "chat"),
		"base_url": text("A server in place of the provider's own.").like("http://localhost:11434/v1"),
		"price": table("The price of a million tokens.", keys{
			"input":       dollars("Input tokens.").like(3),
			"output":      dollars("Output tokens.").like(15),
			"cache_read":  dollars("Tokens read from the cache; by default as input."),
			"cache_write": dollars("Tokens written to the cache; by default as input."),
		}).needs("input", "output"),
	})
}
