package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func TestARequestArrivesAsDecided(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		w := newWorld(t, openPolicy)
		s := w.serve("shop.example.com", p, nil)
		reply := w.ok(shop("patch", "/v1/x/../a|b%2F c?q=1 2#part").sending("body").
			with("x-tag", " a ").with("X-Tag", "b").with("Accept-Encoding", "br"))
		got := s.last()
		want(t, "the request", got.Method+" "+got.RequestURI+" "+got.body, "PATCH /v1/a|b%2F%20c?q=1%202&api_key="+secret+" body")
		want(t, "the key", got.Header.Get("X-Api-Key"), secret)
		want(t, "a repeated header", got.Header.Get("X-Tag"), "a, b")
		want(t, "Accept-Encoding", got.Header.Get("Accept-Encoding"), "gzip, deflate")
		want(t, "User-Agent", got.UserAgent(), "Gatehouse/test")
		want(t, "the reply", fmt.Sprintf("%d %s %s", reply.Status, reply.URL, reply.Body), "200 https://shop.example.com/v1/a|b%2F%20c?q=1%202 ok")

		w.ok(get("https://shop.example.com/"))
		want(t, "the key without the service", s.last().Header.Get("X-Api-Key")+s.last().URL.RawQuery, "")
	})
}

func TestBadRequestsAreRefusedAndJournalled(t *testing.T) {
	w := newWorld(t, openPolicy)
	s := w.serve("shop.example.com", http1, nil)
	refuses := func(request Request, code fault.Code, reason string) {
		t.Helper()
		before := len(w.rows)
		w.fails(request, code, reason)
		want(t, "new journal rows", len(w.rows)-before, 1)
		want[any](t, "the journal's refusal", w.lastRow()["refused"], string(code))
	}
	post := shop("POST", "/")
	for name := range strings.FieldsSeq("Host hOST Proxy-Authorization proxy_connection Proxy Connection Keep-Alive TE Trailer " +
		"Transfer-Encoding Transfer_Encoding Upgrade HTTP2-Settings Content-Length content.length Expect") {
		refuses(post.with(name, "1"), fault.Invalid, "Gatehouse's to set")
	}
	for name := range strings.FieldsSeq("X-Api-Key x-api-key X_API_KEY Authorization") {
		refuses(post.with(name, "theirs"), fault.Invalid, "set by the service shop")
	}
	for query := range strings.FieldsSeq("api_key=x API_KEY=x a=1&api%5Fkey=x api%255fkey=x a=1;api_key=x api.key=x api+key=x api_key[]=x api[key=x +api_key api_key%00z=x") {
		refuses(shop("GET", "/?"+query), fault.Invalid, "set by the service shop")
	}
	for name := range strings.FieldsSeq("X-HTTP-Method-Override x_http_method_override X-HTTP-Method X-Method-Override") {
		refuses(post.with(name, "DELETE"), fault.Denied, "method override")
	}
	for name := range strings.FieldsSeq("X-Original-URL X-Rewrite-URL X_Original_Url X-Forwarded-Host X-Forwarded-Prefix Forwarded X-Host") {
		refuses(post.with(name, "/admin"), fault.Denied, "another URL")
	}
	for method := range strings.FieldsSeq("CONNECT trace Track ws") {
		refuses(shop(method, "/"), fault.Invalid, "cannot be used")
	}
	refuses(shop("GET / HTTP/1.1\r\n", "/"), fault.Invalid, "not an HTTP method")
	refuses(shop("poſt", "/"), fault.Invalid, "not an HTTP method")
	refuses(post.with("X-A", "1\r\nHost: b"), fault.Invalid, "line break")
	refuses(post.with("X-A\n", "1"), fault.Invalid, "not a header's name")
	refuses(post.with(":authority", "b"), fault.Invalid, "not a header's name")
	refuses(post.with("X-A", strings.Repeat("a", MaxHeaderSize)), fault.Invalid, "256 KiB")
	refuses(post.with("Content-Encoding", "gzip"), fault.Invalid, "uncompressed")
	refuses(post.with("Content_Type", "text/plain"), fault.Invalid, "write Content-Type")
	refuses(shop("GET", "/").with("Range", "bytes=0-3"), fault.Invalid, "part of a reply")
	refuses(get("https://shop.example.com/").with("range", "bytes=0-3"), fault.Invalid, "part of a reply")
	refuses(get("https://shop.example.com./").with("Range", "bytes=0-3"), fault.Invalid, "part of a reply")
	refuses(shop("GET", "/").sending("x"), fault.Invalid, "cannot have a body")
	refuses(shop("head", "/").sending("x"), fault.Invalid, "cannot have a body")
	refuses(get("wss://shop.example.com/"), fault.Invalid, "WebSocket")
	refuses(get("https://ann:pw@shop.example.com/"), fault.Invalid, "user name")
	refuses(get("ftp://shop.example.com/"), fault.Invalid, "must begin with")
	refuses(get("/v1"), fault.Invalid, "not absolute")
	refuses(Request{URL: "https://shop.example.com/", Redirect: "yes"}, fault.Invalid, `"manual"`)
	refuses(Request{Service: "bank", URL: "/"}, fault.Denied, "bank")
	s.wantCount(t, 0)

	w.ok(shop("POST", "/?api_keys=1&method=list&q=api_key").with("X-Api-Version", "2").with("X-Payment-Method", "card"))
	s.wantCount(t, 1)
	other := w.serve("other.example.com", http1, nil)
	w.ok(get("https://other.example.com/?api_key=mine").with("Range", "bytes=0-3").with("Authorization", "mine"))
	want(t, "what arrived", other.last().Header.Get("Range")+" "+other.last().Header.Get("Authorization"), "bytes=0-3 mine")
}

func TestMethodOverridesInParametersAreRefused(t *testing.T) {
	w := newWorld(t, openPolicy)
	s := w.serve("shop.example.com", http1, nil)
	const form, multipart, jsonType = "application/x-www-form-urlencoded", "multipart/form-data; boundary=b", "application/json"
	part := func(header string) string { return "--b\r\n" + header + "\r\n\r\nDELETE\r\n--b--\r\n" }
	// Each body is sent with an override's name in place of NAME, then with a harmless one.
	for _, c := range [][2]string{
		{form, "a=1&NAME=DELETE"},
		{form, "a=%&NAME[]=DELETE"},
		{"", "NAME=DELETE"},
		{"multipart/form-data", "NAME=DELETE"},
		{"text/plain, " + strings.ToUpper(form), "NAME=DELETE"},
		{multipart, part(`Content-Disposition: form-data; name="NAME"`)},
		{multipart, part("content-disposition:form-data;\r\n\tNAME=x; name=NAME")},
		{multipart, part(`Content-Disposition: form-data; name*=utf-8''NAME`)},
		{multipart, part(`Content-Disposition: form-data; name="\NAME"`)},
		{multipart, part(`Content-ID: NAME`)},
		{jsonType, `{"a":[{"b":"}\""}],"NAME" : "DELETE"}`},
		{jsonType, "\ufeff" + `{"a":NaN,"NAME":"DELETE"}`},
		{"text/plain", `{"NAME":"DELETE"}`},
	} {
		request := shop("POST", "/").with("Content-Type", c[0])
		before := len(s.got())
		w.fails(request.sending(strings.ReplaceAll(c[1], "NAME", "_method")), fault.Denied, "method override")
		w.ok(request.sending(strings.ReplaceAll(c[1], "NAME", "pay_method")))
		s.wantCount(t, before+1)
	}
	before := len(s.got())
	w.fails(shop("POST", "/").sending(`{"\u005fMethod":"DELETE"}`), fault.Denied, "method override")
	w.fails(shop("POST", "/").sending("\xff\xfe"+utf16LE(`{"_method":"DELETE"}`)), fault.Denied, "method override")
	for query := range strings.FieldsSeq("_method=DELETE a;%5FMETHOD=PUT .method=PUT %u005fmethod=PUT [_method]=PUT _HttpMethod=PUT $httpMethod=PUT x-http-method-override=PUT") {
		w.fails(shop("GET", "/?"+query), fault.Denied, "method override")
	}
	s.wantCount(t, before)
	w.ok(shop("POST", "/").with("Content-Type", jsonType).sending(`{"note":"_method","deep":{"_method":1},"text":"&_method=PUT"}`))
	w.ok(shop("POST", "/").with("Content-Type", "text/plain").sending("_method=PUT is how forms do it"))
}

func TestAnySpellingOfAParameterFoldsToItsName(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var spelling strings.Builder
		for _, c := range "api_key" {
			letter := []string{string(c), strings.ToUpper(string(c))}[random.IntN(2)]
			format := []string{"%c", "%%%02x", "%%%02X", "%%25%02x", "%%u%04x"}[random.IntN(5)]
			fmt.Fprintf(&spelling, format, letter[0])
		}
		want(t, spelling.String(), foldParam(spelling.String()), "api_key")
	}
}

// FuzzOverrides holds the lenient readers to seeing all that the strict ones see.
func FuzzOverrides(f *testing.F) {
	for _, seed := range []string{`{"a":{"b":"\""},"_method":1}`, "a=%&%5fmethod=1", "Content-Disposition: a; name=\"x", `{"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var object map[string]json.RawMessage
		form, _ := url.ParseQuery(body)
		strict := json.Unmarshal([]byte(body), &object) == nil && object["_method"] != nil || form.Has("_method")
		if err := checkBodyOverride("", []byte(body)); strict && err == nil {
			t.Errorf("the override in %q was missed", body)
		}
		keys := slices.Collect(topLevelKeys([]byte(body)))
		for key := range object {
			if !slices.Contains(keys, foldParam(key)) {
				t.Errorf("the key %q of %q was missed", key, body)
			}
		}
	})
}

func TestACredentialGoesOnlyWhereItWasConnected(t *testing.T) {
	w := newWorld(t, strings.Replace(openPolicy, `writes = "allow"`, `writes = "ask"`, 1))
	added, old := w.serve("new.example.com", http1, nil), w.serve("eu.example.com", http1, nil)
	w.fails(shop("POST", "https://new.example.com/"), fault.NotConnected, "gatehouse connect shop")
	w.disconnected.Store(true)
	w.fails(shop("POST", "https://eu.example.com/"), fault.NotConnected, "not connected")
	want(t, "questions", len(w.questions), 0)

	w.disconnected.Store(false)
	w.answer = func(guard.Question) guard.Answer {
		w.disconnected.Store(true)
		return guard.Answer{Choice: guard.Allow}
	}
	w.fails(shop("POST", "https://eu.example.com/"), fault.NotConnected, "Nothing was sent")
	added.wantCount(t, 0)
	old.wantCount(t, 0)

	w.disconnected.Store(false)
	w.ok(shop("GET", "https://eu.example.com/"))
	want(t, "the key", old.last().Header.Get("X-Api-Key"), secret)
}

func TestACredentialNeedsTLSOrLoopback(t *testing.T) {
	w := newWorld(t, withNetwork(`internal = ["localhost"]`))
	s := w.serve("shop.example.com", plainHTTP, nil)
	// A service file cannot name such an origin, so the gate's own check is reached directly.
	h, err := newHop(w.rules.Load(), shop("GET", "http://shop.example.com/"))
	if err == nil {
		_, err = w.session.credentialFor(context.Background(), w.rules.Load(), h)
	}
	wantFault(t, err, fault.Denied, "only over TLS")

	w.rules.Store(parseRules(t, withNetwork(`internal = ["localhost"]`), strings.Replace(shopFile, "https://eu.example.com", "http://localhost:8080", 1)))
	w.route("127.0.0.1:8080", s.address())
	w.ok(shop("GET", "http://localhost:8080/"))
	want(t, "the key", s.last().Header.Get("X-Api-Key"), secret)
}
