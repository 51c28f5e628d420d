package openapi_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"gatehouse/app/openapi"
	"gatehouse/policies"
)

const head = "openapi: 3.1.0\nservers: [{url: 'https://api.example.com/v1'}]\n"

const shop = head + `info: {title: Shop}
x-shared: &safe {x-read-only: true}
paths:
  /orders:
    parameters: [{$ref: '#/components/parameters/a~1b'}]
    get: {summary: List orders}
    post: {requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}}}
  /orders/{id}: {get: {}, delete: {x-read-only: true}}
  /orders/purge: {get: {x-readonly-method: false}}
  /orders/elsewhere: {$ref: 'other.yaml'}
  /search: {post: {<<: *safe}}
  /{thing}: {post: {}}
  /find/{kind}: {post: {x-readOnly: true}}
  /find/Rebuild/: {post: {}}
  /doubt: {get: {x-read-only: true, x-readonly-method: maybe}}
  /files/{id}.json: {get: {}}
  /jobs/{id}:get: {post: {x-read-only: true}}
  /keys/{id}: {get: {}}
  /keys/{id}:burn: {get: {x-read-only: false}}
  /graphql: {get: {}}
  /all/**: {get: {}}
components:
  parameters: {a/b: {name: page, in: query}}
  schemas:
    Order: {required: [sku], properties: {sku: {}, parent: {$ref: '#/components/schemas/Order'}}, allOf: [{$ref: '#/components/schemas/Order'}]}
`

func propose(t testing.TB, document, origin string) *openapi.Proposal {
	t.Helper()
	p, err := openapi.Import([]byte(document), "shop", origin)
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, document)
	}
	return p
}

func decide(t testing.TB, s *policies.Service, request string) policies.Decision {
	t.Helper()
	policy, err := policies.ParsePolicy("p", []byte("version = 1\n[services.shop]\n"))
	if err != nil {
		t.Fatal(err)
	}
	method, path, _ := strings.Cut(request, " ")
	u, err := policies.ParseURL("https://api.example.com/v1" + path)
	if err != nil {
		t.Fatal(err)
	}
	return policies.NewRules(policy, map[string]*policies.Service{"shop": s}).Decide(policies.Request{Method: method, URL: u, Service: "shop"})
}

func TestOnlyReadsPassUnasked(t *testing.T) {
	p := propose(t, shop, "")
	for rule, requests := range map[string][]string{
		"services.shop.reads": {"GET /orders", "GET /orders/7", "POST /search", "POST /find/hats", "GET /files/7.json"},
		"services.shop.writes": {
			"POST /orders", "DELETE /orders/7", "GET /orders/purge", "HEAD /orders/purge", "GET /orders/elsewhere", "POST /find/rebuild",
			"GET /doubt", "POST /jobs/7:cancel", "GET /keys/7:burn", "GET /graphql", "GET /all/x", "GET /unlisted",
		},
	} {
		for _, request := range requests {
			if d := decide(t, p.Service, request); d.Rule != rule || d.OnceOnly != strings.HasPrefix(request, "DELETE") {
				t.Errorf("%s: %+v, want %s", request, d, rule)
			}
		}
	}
	for _, want := range []string{
		`"GET /v1/orders", # REVIEW: List orders`,
		`"GET /v1/keys/*", # has no effect while writes holds /v1/keys/*`,
		`"GET /v1/files/*", # REVIEW CLOSELY, it matches more than /v1/files/{id}.json`,
		`"POST /v1/orders" = { summary = "", params = "sku, page?, parent?" }`,
		"# PLACEHOLDER",
	} {
		if !strings.Contains(string(p.File), want) {
			t.Errorf("no %s in\n%s", want, p.File)
		}
	}
}

func TestNoWildcardSwallowsAWrite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "A", "b", "%61", "{x}", "{x}:go", "{x}.{y}"}
	fill := strings.NewReplacer("{x}", "7", "{y}", "8")
	allowed := 0
	for range 300 {
		document, writes, reads := head+"paths:\n", []string{}, []string{}
		for range 4 {
			path := "/" + parts[random.IntN(len(parts))] + "/" + parts[random.IntN(len(parts))]
			if slices.Contains(writes, path) || slices.Contains(reads, path) {
				continue
			}
			read := random.IntN(2) == 0
			document += fmt.Sprintf("  '%s': {get: {x-read-only: %t}, post: {x-read-only: %[2]t}}\n", path, read)
			if read {
				reads = append(reads, path)
			} else {
				writes = append(writes, path)
			}
		}
		s := propose(t, document, "").Service
		for _, method := range []string{"GET ", "POST "} {
			for _, path := range writes {
				if !decide(t, s, method+fill.Replace(path)).Write {
					t.Fatalf("%s%s is a read of\n%s", method, path, document)
				}
			}
			for _, path := range reads {
				if !decide(t, s, method+fill.Replace(path)).Write {
					allowed++
				}
			}
		}
	}
	if allowed < 200 {
		t.Errorf("only %d reads were allowed", allowed)
	}
}

func TestEncodingsReadAlike(t *testing.T) {
	for _, document := range []string{shop, "{\n\t\"swagger\": 2.0, \"host\": \"a.example\",\n\"paths\": {\"\\/é\": {\"get\": {}}}}"} {
		saved := "\ufeff" + strings.ReplaceAll(document, "\n", "\r\n")
		var wide []byte
		for _, unit := range utf16.Encode([]rune(saved)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		for _, form := range []string{saved, string(wide)} {
			if got, want := propose(t, form, "").File, propose(t, document, "").File; !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
	}
}

func TestServers(t *testing.T) {
	for _, c := range []struct{ top, origin, want string }{
		{"servers: [{url: 'http://localhost:3000'}, {url: 'https://A.example/{v}/', variables: {v: {default: v2}}}]", "", "https://a.example GET /v2/x"},
		{"servers: [{url: 'http://127.0.0.1:3000'}]", "", "http://127.0.0.1:3000 GET /x"},
		{"host: a.example\nbasePath: /api\nschemes: [http, https]", "", "https://a.example GET /api/x"},
		{"servers: [{url: //a.example}]", "", "https://a.example GET /x"},
		{"servers: [{url: /api}]", "https://b.example", "https://b.example GET /api/x"},
		{"servers: [{url: '{root}/api'}]", "https://b.example", "https://b.example GET /api/x"},
		{"servers: [{url: 'https://{you}.example/api'}]", "https://b.example/own", "https://b.example GET /own/x"},
		{"servers: [{url: 'https://a.example/1'}, {url: 'https://b.example/2'}]", "https://b.example", "https://b.example GET /2/x"},
		{"", "", "names no server"},
		{"servers: [{url: /api}]", "", "--origin"},
		{"servers: [{url: 'https://{you}.example', variables: {you: {default: demo}}}]", "", "fixed host"},
		{"servers: [{url: 'https://bank.example@evil.example'}]", "", "fixed host"},
		{"host: a.example\nschemes: [http]", "", "not a whole https://"},
		{"", "http://b.example", "only over https"},
	} {
		p, err := openapi.Import([]byte("openapi: 3.0.0\npaths: {/x: {get: {}}}\n"+c.top), "shop", c.origin)
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.Join(slices.Concat(p.Service.Origins, p.Service.Reads.Strings()), " ")
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.top, got, c.want)
		}
	}
}

func TestOtherSitesAreNamed(t *testing.T) {
	document := head + `paths: {/a: {get: {}}, /b: {get: {servers: [{url: 'https://files.example.net'}]}}}
components: {securitySchemes: {s: {type: oauth2, flows: {clientCredentials: {tokenUrl: 'https://login.example.org/t'}}}}}`
	p := propose(t, document, "")
	if got := strings.Join(p.Warnings, "\n"); !strings.Contains(got, "files.example.net would get") || !strings.Contains(got, "login.example.org/t, which is on another site") {
		t.Errorf("warnings: %s", got)
	}
	if got := propose(t, document, "https://api.example.com").Service.Origins; len(got) != 1 || len(p.Service.Origins) != 2 {
		t.Errorf("origins: %v with --origin, %v without", got, p.Service.Origins)
	}
}

func TestAuth(t *testing.T) {
	type texts = map[string]string
	guess := policies.Auth{Type: "key", Headers: texts{"Authorization": "Bearer {key}"}}
	oauth := policies.Auth{
		Type: "oauth", AuthorizeURL: "https://example.com/a", TokenURL: "https://api.example.com/t",
		Scopes: []string{"read"}, WriteScopes: []string{"write"}, TokenBody: "form", TokenAuth: "body",
	}
	client := oauth
	client.Type, client.AuthorizeURL = "client_credentials", ""
	for scheme, c := range map[string]struct {
		want        policies.Auth
		placeholder bool
	}{
		"type: apiKey, in: header, name: X-Key": {want: policies.Auth{Type: "key", Headers: texts{"X-Key": "{key}"}}},
		"type: apiKey, in: query, name: a.key":  {want: policies.Auth{Type: "key", Query: texts{"a.key": "{key}"}}},
		"type: http, scheme: Bearer":            {want: guess},
		"type: http, scheme: basic":             {want: policies.Auth{Type: "key", Basic: "{user}:{password}"}},
		"type: oauth2, flows: {authorizationCode: {authorizationUrl: 'https://example.com/a', tokenUrl: /t}}": {want: oauth},
		"type: oauth2, flow: accessCode, authorizationUrl: 'https://example.com/a', tokenUrl: /t":             {want: oauth},
		"type: oauth2, flow: application, tokenUrl: /t":                                                       {want: client},
		"type: oauth2, flow: application, tokenUrl: 'http://example.com/t'":                                   {guess, true},
		"type: apiKey, in: header, name: Host":                                                                {guess, true},
		"type: openIdConnect":                                                                                 {guess, true},
	} {
		p := propose(t, head+"security: [{s: [read, write]}]\npaths: {/a: {get: {security: [{s: [read]}]}, put: {}}}\ncomponents: {securitySchemes: {s: {"+scheme+"}}}", "")
		if !reflect.DeepEqual(p.Service.Auth, c.want) || strings.Contains(string(p.File), "PLACEHOLDER") != c.placeholder {
			t.Errorf("%s:\n%s", scheme, p.File)
		}
	}
	both := propose(t, head+`security: [{a: [], b: []}]
paths: {/a: {get: {}}}
securityDefinitions: {a: {type: apiKey, in: header, name: Client-Id}, b: {type: apiKey, in: header, name: Api-Key}}`, "")
	if got := both.Service.Auth.Secrets(); !slices.Equal(got, []string{"api-key", "client-id"}) {
		t.Errorf("secrets: %v", got)
	}
}
