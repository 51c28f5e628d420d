package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gatehouse/policies"
)

const (
	maxWays   = 50
	maxScopes = 200

	placeholderAuth = `# PLACEHOLDER: the document names no credential that Gatehouse can attach. This is a guess;
# put in what the API's own documentation asks for, such as query = { api_key = "{key}" }.
type = "key"
headers = { Authorization = "Bearer {key}" }
`
)

// chooseAuth returns the body of [auth] for the most used way of signing in that can be had.
func chooseAuth(root node, operations []*operation, origin string) string {
	schemes := root.get("components").get("securitySchemes")
	if !schemes.exists() {
		schemes = root.get("securityDefinitions")
	}
	for _, names := range waysToSignIn(schemes, operations) {
		body := keyAuth(schemes, names)
		var urls []string
		if body == "" && len(names) == 1 {
			body, urls = oauthAuth(schemes.get(names[0]), origin)
			body += scopeLines(names[0], operations)
		}
		if !loads(body) {
			continue
		}
		for _, url := range urls {
			if !sameSite(url, origin) {
				root.doc.warn("signing in would use %s, which is on another site than %s", url, origin)
			}
		}
		return "# From the document's security scheme " + oneLine(strings.Join(names, " and "), 100) + ".\n" + body
	}
	root.doc.warn("it names no credential that Gatehouse can attach, so [auth] is a placeholder to correct")
	return placeholderAuth
}

// loads leaves it to the service parser to refuse such things as a key in the Host header.
func loads(auth string) bool {
	_, err := policies.ParseService("", "", []byte("version = 1\norigins = ['https://example.com']\n[auth]\n"+auth), nil)
	return err == nil
}

// waysToSignIn lists the sets of schemes that are sent together, the most used first.
func waysToSignIn(schemes node, operations []*operation) (ways [][]string) {
	uses := map[string]int{}
	add := func(names []string) {
		key := strings.Join(names, "\n")
		if len(names) == 0 || len(names) > 8 || uses[key] == 0 && len(ways) == maxWays {
			return
		}
		if uses[key]++; uses[key] == 1 {
			ways = append(ways, names)
		}
	}
	for _, op := range operations {
		for _, requirement := range op.security.items() {
			add(requirement.keys())
		}
	}
	slices.SortStableFunc(ways, func(a, b []string) int { return uses[strings.Join(b, "\n")] - uses[strings.Join(a, "\n")] })
	if len(ways) == 0 {
		for _, name := range schemes.keys() {
			add([]string{name})
		}
	}
	return ways
}

// keyAuth is empty unless each of the schemes is a key, a bearer token or HTTP Basic.
func keyAuth(schemes node, names []string) string {
	var headers, query []string
	var basic string
	for _, name := range names {
		scheme := schemes.get(name)
		lower := func(key string) string { return strings.ToLower(scheme.get(key).text()) }
		kind, field, secret := lower("type"), scheme.get("name").text(), "{key}"
		if len(names) > 1 {
			secret = "{" + strings.ToLower(cmp.Or(toWord(oneLine(field, 64)), "token")) + "}"
		}
		isKey := kind == "apikey" && len(field) <= 64 && isWord(field, ".[]$")
		switch {
		case kind == "basic", kind == "http" && lower("scheme") == "basic":
			basic = "basic = \"{user}:{password}\"\n"
		case kind == "http" && lower("scheme") == "bearer":
			headers = append(headers, `Authorization = "Bearer `+secret+`"`)
		case isKey && lower("in") == "header":
			headers = append(headers, tomlKey(field)+" = "+strconv.Quote(secret))
		case isKey && lower("in") == "query":
			query = append(query, tomlKey(field)+" = "+strconv.Quote(secret))
		default:
			return ""
		}
	}
	return "type = \"key\"\n" + inlineTable("headers", headers) + inlineTable("query", query) + basic
}

// oauthAuth returns the keys for a scheme's authorization code flow, or else its
// client credentials flow, with the URLs in them. It is empty if there is neither.
func oauthAuth(scheme node, origin string) (body string, urls []string) {
	if !strings.EqualFold(scheme.get("type").text(), "oauth2") {
		return "", nil
	}
	code, client := scheme.get("flows").get("authorizationCode"), scheme.get("flows").get("clientCredentials")
	switch scheme.get("flow").text() { // Swagger 2
	case "accessCode":
		code = scheme
	case "application":
		client = scheme
	}
	authorize, token := endpoint(code.get("authorizationUrl"), origin), endpoint(code.get("tokenUrl"), origin)
	if authorize != "" && token != "" {
		return fmt.Sprintf("type = \"oauth\"\nauthorize_url = %q\ntoken_url = %q\n", authorize, token), []string{authorize, token}
	}
	if token = endpoint(client.get("tokenUrl"), origin); token != "" {
		return fmt.Sprintf("type = \"client_credentials\"\ntoken_url = %q\n", token), []string{token}
	}
	return "", nil
}

// endpoint returns a URL as it would be used, or "" if no secret may go there.
func endpoint(url node, origin string) string {
	text := strings.TrimSpace(url.text())
	if strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") {
		text = origin + text
	}
	u, err := credentialURL(text)
	if err != nil {
		return ""
	}
	return u.String()
}

// scopeLines keeps the scopes that no read names for `connect --write`.
func scopeLines(scheme string, operations []*operation) string {
	forReads := map[string]bool{}
	for _, op := range operations {
		read := op.isRead()
		for _, requirement := range op.security.items() {
			for _, item := range requirement.get(scheme).items() {
				if scope := item.text(); len(scope) <= 200 && isWord(scope, ".:/|+@*") && (read || !forReads[scope]) {
					forReads[scope] = read
				}
			}
		}
	}
	lists := map[bool][]string{}
	for _, scope := range slices.Sorted(maps.Keys(forReads)) {
		if read := forReads[scope]; len(lists[read]) < maxScopes {
			lists[read] = append(lists[read], scope)
		}
	}
	if len(lists) == 0 {
		return ""
	}
	return "# REVIEW: these are all the scopes that the operations name. Keep the fewest that you need.\n" +
		textList("scopes", lists[true]) + textList("write_scopes", lists[false])
}
