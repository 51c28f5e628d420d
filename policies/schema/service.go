package schema

func service() node {
	return table("Where an API is, which of its operations only read, and how its key is attached.", keys{
		"title":     text("The name that people see.").like("Example shop"),
		"extends":   text("A service whose keys this file starts from. A key written here replaces that key whole.").like("gmail"),
		"origins":   list("The only origins that get the credential.", "https://api.example.com"),
		"reads":     list("Operations that change nothing. Any other is a write, even a GET.", "GET /v1/orders/*"),
		"writes":    list("Known writes. This beats reads.", "GET /v1/orders/purge"),
		"each_time": list("Writes for which a yes holds only once.", "POST /v1/messages"),
		"never":     list("Operations that are refused under any policy.", "POST /batch/**"),
		"graphql":   list("Endpoints at which a pure query is a read.", "/graphql"),
		"auth":      auth(),
		"rate_limit": table("How the service says that it has had too many calls.", keys{
			"status": typed("array", "Statuses that say so, besides 429.").with("items", integer("A status.", 400, 599)).like([]int{420}),
			"retry":  named("Headers that say when to try again.", choice("The header's unit.", "seconds", "minutes", "date", "unix")),
		}),
		"operations": named(`What agents find with list_access, by keys such as "GET /v1/orders/{id}". It permits nothing.`, table("An operation.", keys{
			"summary": text("What it does.").like("One order"),
			"params":  text("Its parameters. A ? marks an optional one.").like("id, fields?"),
		})),
	})
}

func auth() node {
	value := text("Each {name} is a secret that `gatehouse connect` asks for. Never write the secret itself here.")
	return table("How the credential is got and attached.", keys{
		"type":             choice("The kind of credential.", "key", "oauth", "client_credentials").or("key"),
		"headers":          named("Headers for each request.", value).like(node{"Authorization": "Bearer {key}"}),
		"query":            named("Query parameters for each request.", value).like(node{"api_key": "{key}"}),
		"basic":            text("HTTP Basic's user and password.").like("{user}:{password}"),
		"setup":            list("Steps that say how to get the key or the OAuth client.", "Open Settings, then API keys."),
		"authorize_url":    text("OAuth's consent page.").like("https://example.com/oauth/authorize"),
		"device_url":       text("Where OAuth's device flow begins.").like("https://example.com/oauth/device"),
		"token_url":        text("Where tokens are got.").like("https://example.com/oauth/token"),
		"revoke_url":       text("Where tokens are revoked.").like("https://example.com/oauth/revoke"),
		"scopes":           list("The scopes that are asked for.", "orders.read"),
		"write_scopes":     list("The scopes that `connect --write` adds.", "orders.write"),
		"client_id":        text("An OAuth client to use when the person gives none."),
		"authorize_params": named("More query parameters for the consent page.", text("Its value.")).like(node{"prompt": "consent"}),
		"redirect_port":    integer("A fixed port for the callback. 0 is any free one.", 0, 65535).or(0),
		"token_body":       choice("The format of a request for a token.", "form", "json").or("form"),
		"token_auth":       choice("Where that request carries the client.", "body", "basic").or("body"),
		"revoke_style":     choice(`How a token is revoked. "standard" is RFC 7009.`, "standard", "github").or("standard"),
	})
}
