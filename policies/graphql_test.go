package policies

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
)

type graphQLRequest struct {
	method, query string
	header        map[string][]string
	body          string
}

func (r graphQLRequest) read() Operation {
	return ReadGraphQL(r.method, r.query, r.header, []byte(r.body))
}

func graphQLTyped(mediaType, body string) graphQLRequest {
	return graphQLRequest{method: "POST", header: map[string][]string{"Content-Type": {mediaType}}, body: body}
}

func graphQLPost(body string) graphQLRequest { return graphQLTyped("application/json", body) }

func graphQLGet(query string) graphQLRequest { return graphQLRequest{method: "GET", query: query} }

func (r graphQLRequest) with(name, value string) graphQLRequest {
	r.header[name] = append(r.header[name], value)
	return r
}

// graphQLForms sends one document in each way that ReadGraphQL knows.
func graphQLForms(document string) []graphQLRequest {
	quoted, _ := json.Marshal(document)
	return []graphQLRequest{
		graphQLPost(`{"query":` + string(quoted) + `}`),
		graphQLPost(`[{"query":"{a}"},{"query":` + string(quoted) + `}]`),
		graphQLTyped("application/graphql", document),
		graphQLGet("query=" + url.QueryEscape(document)),
	}
}

func nestedGraphQL(depth int) string { return strings.Repeat("{a", depth) + strings.Repeat("}", depth) }

var pureGraphQL = map[string]string{
	"shorthand":              `{ viewer { login } }`,
	"variables and fragment": `query Q($n: Int = 3) { a(first: $n) { ...F } } fragment F on A { id }`,
	"two queries":            `query A { a } query B { b }`,
	"the word as a name":     `query mutation { subscription { mutation } }`,
	"the word in a string":   `{ search(text: "\" } mutation { x }") }`,
	"the word in a comment":  "# mutation { \"x\r\n{ a }",
	"block and empty string": "{ a(x: \"\"\"one\n} two\"\"\", y: \"\") }",
	"at the depth limit":     nestedGraphQL(MaxGraphQLDepth),
}

var doubtfulGraphQL = map[string]string{
	"mutation":                `mutation { pay }`,
	"subscription":            `subscription { paid }`,
	"mutation after a query":  `query A { a } mutation B { pay }`,
	"after a comment":         "# query\nmutation { pay }",
	"after a lone CR":         "{a} #\rmutation { pay }",
	"after a line separator":  "{a} #\u2028mutation { pay }",
	"after a NUL":             "{a} #\x00mutation { pay }",
	"block with extra quotes": "{a(x: [\"\"\"a\"\"\"\"]) } #\"])} mutation { pay }",
	"block to an old lexer":   `{a(x: ["""x"])} mutation M { pay } #"""])}`,
	"block with a backslash":  `{a(x: """\\""")} mutation M { pay } #""")}`,
	"empty":                   ``,
	"only a fragment":         `fragment F on A { id }`,
	"unclosed":                `{ a`,
	"schema":                  `type A { id: ID }`,
	"past the depth limit":    nestedGraphQL(MaxGraphQLDepth + 1),
	"past the size limit":     "{a}" + strings.Repeat(" ", int(MaxGraphQLSize)),
}

func TestGraphQLDocuments(t *testing.T) {
	for want, documents := range map[Operation]map[string]string{PureQuery: pureGraphQL, MayMutate: doubtfulGraphQL} {
		for name, document := range documents {
			for form, request := range graphQLForms(document) {
				if got := request.read(); got != want {
					t.Errorf("%s, in form %d: got %v, want %v", name, form, got, want)
				}
			}
		}
	}
}

func TestGraphQLEnvelopes(t *testing.T) {
	const pure = `{"query":"{a}"}`
	const alsoForm = `{"query":"{a}","variables":{"v":"&query=mutation{b}&"}}`
	batch := func(n int) string { return "[" + strings.Repeat(pure+",", n-1) + pure + "]" }
	deep := strings.Repeat("[", MaxGraphQLDepth) + strings.Repeat("]", MaxGraphQLDepth)
	jsonType := graphQLPost("").header
	for want, requests := range map[Operation]map[string]graphQLRequest{
		PureQuery: {
			"all three keys":    graphQLPost(`{"operationName":"Q","variables":{"query":"mutation"},"query":"query Q{a}"}`),
			"nulls":             graphQLPost(" {\"query\":\"{a}\",\"variables\":null,\"operationName\":null}\n"),
			"UTF-8":             graphQLTyped("Application/JSON; charset=UTF-8", pure).with("Accept-Encoding", "gzip"),
			"variables as text": graphQLPost(`{"query":"{a}","variables":"{}"}`),
			"client's name":     graphQLPost(`{"query":"{a}","extensions":{"clientLibrary":{"name":"c"}}}`),
			"no extensions":     graphQLPost(`{"query":"{a}","extensions":null}`),
			"empty extensions":  graphQLGet("query={a}&extensions={}"),
			"fetch's own type":  graphQLTyped("text/plain;charset=UTF-8", pure),
			"curl's own type":   graphQLTyped("application/x-www-form-urlencoded", pure),
			"no type":           {method: "POST", body: pure},
			"full batch":        graphQLPost(batch(MaxGraphQLBatch)),
			"named in a GET":    graphQLGet("query=query+Q{a}&operationName=Q&variables={}"),
		},
		MayMutate: {
			"mutation not named":   graphQLPost(`{"query":"query A{a} mutation B{b}","operationName":"A"}`),
			"name of a stored one": graphQLPost(`{"query":"{a}","operationName":"Pay"}`),
			"duplicate key":        graphQLPost(`{"query":"mutation{b}","query":"{a}"}`),
			"key in another case":  graphQLPost(`{"query":"{a}","Query":"mutation{b}"}`),
			"escaped key":          graphQLPost(`{"\u0071uery":"{a}"}`),
			"escaped keyword":      graphQLPost(`{"query":"\u006dutation{b}"}`),
			"persisted hash":       graphQLPost(`{"query":"{a}","extensions":{"persistedQuery":{"sha256Hash":"00"}}}`),
			"persisted id":         graphQLPost(`{"query":"{a}","id":"7"}`),
			"id in a header":       graphQLPost(pure).with("X-Apollo-Operation-Id", "7"),
			"hash beside a client": graphQLPost(`{"query":"{a}","extensions":{"clientLibrary":{},"persistedQuery":{}}}`),
			"extensions as text":   graphQLPost(`{"query":"{a}","extensions":"{}"}`),
			"hash in a GET":        graphQLGet(`query={a}&extensions={"persistedQuery":{}}`),
			"form inside JSON":     graphQLTyped("application/x-www-form-urlencoded", alsoForm),
			"query as a list":      graphQLPost(`{"query":["{a}"]}`),
			"trailing value":       graphQLPost(pure + pure),
			"trailing text":        graphQLPost(pure + "x"),
			"empty batch":          graphQLPost(`[]`),
			"nested batch":         graphQLPost(`[` + pure + `,[` + pure + `]]`),
			"oversized batch":      graphQLPost(batch(MaxGraphQLBatch + 1)),
			"deep variables":       graphQLPost(`{"query":"{a}","variables":{"v":` + deep + `}}`),
			"bad UTF-8":            graphQLPost("{\"query\":\"{a}#\xff\"}"),
			"no body":              graphQLPost(""),
			"form":                 graphQLTyped("application/x-www-form-urlencoded", "query={a}"),
			"multipart":            graphQLTyped("multipart/form-data; boundary=x", pure),
			"plain text":           graphQLTyped("text/plain", alsoForm),
			"UTF-7":                graphQLTyped("application/json; charset=utf-7", pure),
			"two charsets":         graphQLTyped("application/json; charset=utf-7; charset*=utf-8''utf-8", pure),
			"two types":            graphQLPost(pure).with("content-type", "application/json"),
			"encoded":              graphQLPost(pure).with("content-encoding", "br"),
			"no type":              {method: "POST", body: alsoForm},
			"POST with a query":    {method: "POST", query: "query=mutation{b}", header: jsonType, body: pure},
			"GET with a body":      {method: "GET", query: "query={a}", header: jsonType, body: pure},
			"PUT":                  {method: "PUT", header: jsonType, body: pure},
			"bare GET":             graphQLGet(""),
			"two in a GET":         graphQLGet("query={a}&query=mutation{b}"),
			"semicolon in a GET":   graphQLGet("query={a}%23;query=mutation{b}"),
			"persisted in a GET":   graphQLGet("query={a}&documentId=7"),
		},
	} {
		for name, request := range requests {
			if got := request.read(); got != want {
				t.Errorf("%s: got %v, want %v", name, got, want)
			}
		}
	}
}

func FuzzGraphQLDocument(f *testing.F) {
	for _, document := range pureGraphQL {
		f.Add(document)
	}
	f.Add(`{a(x: """`)
	f.Fuzz(func(t *testing.T, document string) {
		for _, mutating := range []string{document + "\nmutation M { pay }", "mutation M { pay }\n" + document} {
			for _, request := range graphQLForms(mutating) {
				if request.read() == PureQuery {
					t.Fatalf("%q passed as a query", mutating)
				}
			}
		}
	})
}

// A lenient JSON reader, which folds case and takes the last of two keys, must
// find only queries in what passes.
func FuzzGraphQLBody(f *testing.F) {
	f.Add(`{"query":"query Q{a}","operationName":"Q","variables":{"a":[1]}}`)
	f.Add(`[{"query":"{a}"},{"query":"{a}","QUERY":"mutation{b}"}]`)
	f.Fuzz(func(t *testing.T, body string) {
		if graphQLPost(body).read() != PureQuery {
			return
		}
		if !strings.HasPrefix(strings.TrimSpace(body), "[") {
			body = "[" + body + "]"
		}
		var calls []struct{ Query string }
		if err := json.Unmarshal([]byte(body), &calls); err != nil || len(calls) == 0 {
			t.Fatalf("%q passed, but reads as %v, %v", body, calls, err)
		}
		for _, call := range calls {
			if (graphQLCall{document: call.Query}).mayMutate() {
				t.Fatalf("%q passed with %q in it", body, call.Query)
			}
		}
	})
}
