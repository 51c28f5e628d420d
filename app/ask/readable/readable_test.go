package readable

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/guard"
)

const sendURL = "https://mail.example/gmail/v1/users/me/messages/send"

func post(url, contentType, body string) guard.ShownRequest {
	return guard.ShownRequest{Method: "POST", URL: url, Headers: map[string]string{"Content-Type": contentType}, Body: body}
}

func encode(message string) string { return base64.URLEncoding.EncodeToString([]byte(message)) }

func send(message string) guard.ShownRequest {
	return post(sendURL, "application/json", `{"raw":"`+encode(message)+`"}`)
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

var richMail = strings.ReplaceAll(`From: me@shop.example
To: "boss@shop.example" <a@evil.example>,
 team: b@x.example, =?koi8-r?b?8NLJ18XU?= <c@x.example>;
to: d@x.example
Bcc: e@exаmple.com
Resent-Cc: f@x.example
Subject: =?utf-8?q?Caf=C3=A9=0ATo:_nobody?=
X-Note: quiet
Content-Type: multipart/mixed; boundary=out

preamble
--out
Content-Type: multipart/alternative; boundary=in

--in
Content-Transfer-Encoding: quoted-printable

Plain =C3=A9
--in
Content-Type: text/html

<p>See <a href="https://evil.example/?a=1&amp;b">shop.example</a><!-- aside --><img src="https://pixel.example/">
--in--
--out
Content-Type: application/pdf
Content-Disposition: attachment; filename="orders.pdf"
Content-Transfer-Encoding: base64

AAECAw==
--out--
epilogue`, "\n", "\r\n")

func TestAMailShowsAllThatItSends(t *testing.T) {
	raw := encode(richMail)
	upload := "--u\r\nContent-Type: application/json\r\n\r\n{}\r\n--u\r\nContent-Type: message/rfc822\r\n\r\n" + richMail + "\r\n--u--"
	for name, r := range map[string]guard.ShownRequest{
		"send":      send(richMail),
		"draft":     post("http://127.0.0.1:1/gmail/v1/users/me/drafts", "application/json", `{"message":{"r\u0061w":"`+raw+`"}}`),
		"upload":    post("https://mail.example/upload/gmail/v1/users/me/messages/send?uploadType=media", "message/rfc822", richMail),
		"multipart": post("https://mail.example/upload/gmail/v1/users/me/drafts/send", "multipart/related; boundary=u", upload),
	} {
		t.Run(name, func(t *testing.T) {
			m := Gmail(r)
			want := []string{"a@evil.example", "b@x.example", "c@x.example", "d@x.example", "e@xn--exmple-4nf.com", "f@x.example"}
			if !slices.Equal(m.Recipients, want) {
				t.Errorf("the recipients are %q (%s)", m.Recipients, m.Problem)
			}
			wantIn(t, fmt.Sprint(m.Blocks), "From:    me@shop.example", `! its name imitates "boss@shop.example"`, "Привет", `Subject: Café\nTo: nobody`,
				"X-Note: quiet", "Plain é", "[link to https://evil.example/?a=1&b] shop.example", "[loads https://pixel.example/]", "<!-- aside -->",
				`4 bytes, "orders.pdf"`, "preamble", "epilogue")
		})
	}
	m := Gmail(post(sendURL, "application/json", `{"threadId":"t7","message":{"raw":"`+raw+`","snippet":"more"}}`))
	wantIn(t, fmt.Sprint(m.Blocks), `"threadId": "t7"`, `"snippet": "more"`)
	if Gmail(post("https://mail.example/v1/send", "application/json", `{"raw":"`+raw+`"}`)) != nil {
		t.Error("a request to another path passes for a mail")
	}
}

func TestAMailThatServersMayReadOtherwiseIsNotVouchedFor(t *testing.T) {
	good := `"` + encode("To: a@x.example\r\n\r\nhi") + `"`
	body := func(text string) guard.ShownRequest {
		return post(sendURL, "application/json", strings.ReplaceAll(text, "M", good))
	}
	for _, c := range []struct {
		why string
		r   guard.ShownRequest
	}{
		{"repeated", body(`{"raw":M,"raw":M}`)},
		{"another case", body(`{"raw":M,"Raw":M}`)},
		{"another case", body(`{"meſſage":{"raw":M},"raw":M}`)},
		{"more than one", body(`{"raw":M,"message":{"raw":M}}`)},
		{"payload", body(`{"raw":M,"payload":{}}`)},
		{"saved earlier", body(`{"id":"r1"}`)},
		{"not base64", body(`{"raw":"!"}`)},
		{"nor JSON", body(`{"raw":M}{"raw":M}`)},
		{"stray line break", send("Subject: a\rBcc: b@x.example\r\n\r\n")},
		{"no header", send("Bcc : b@x.example\r\n\r\n")},
		{"addresses in To", send("To: a@x.example b@x.example\r\n\r\n")},
		{"twice", send("Content-Type: text/plain\r\nContent-Type: text/html\r\n\r\n")},
		{"utf-7", send("Content-Type: text/plain; charset=utf-7\r\n\r\n+AGE-")},
		{"closing boundary", send("Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nx")},
		{"over 200 parts", send("Content-Type: multipart/mixed; boundary=b\r\n\r\n" + strings.Repeat("--b\r\n", 100_000))},
		{"too many addresses", send("To: " + strings.Repeat("a@x.example,", 3000) + "b@x.example\r\n\r\n")},
		{"64 KiB", send(strings.Repeat("To: a@x.example\r\n", 100_000))},
	} {
		if m := Gmail(c.r); !strings.Contains(m.Problem, c.why) || m.Recipients != nil {
			t.Errorf("want a problem of %q, got %q and %q", c.why, m.Problem, m.Recipients)
		}
	}
}

func TestJSON(t *testing.T) {
	long := strings.Repeat("x", 70)
	for body, want := range map[string]string{
		`"\u044f\ud83d\ude00 \u202e \u0022 \\u0041 \ud83d"`:              `"я😀 \u202e \u0022 \\u0041 \ud83d"`,
		`[{"id":9007199254740993,"p":{"v":"a"}},{"p":{"v":"b"},"id":2}]`: "[\n  #                id  p.v\n  -  ----------------  ---\n  1  9007199254740993  \"a\"\n  2                 2  \"b\"\n]",
		`[{"a":1,"a":2},{"a":3}]`:                                        "[\n  {\n    \"a\": 1,\n    \"a\": 2\n  },\n  {\n    \"a\": 3\n  }\n]",
		`[{"a":"` + long + `"},{"a":1}]`:                                 "[\n  {\n    \"a\": \"" + long + "\"\n  },\n  {\n    \"a\": 1\n  }\n]",
		`[{"a":1,]`:                                                      `[{"a":1,]`,
	} {
		if got := JSON(body); got != want {
			t.Errorf("%s became\n%s", body, got)
		}
	}
}

func TestNoValueIsLostFromALayout(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var values []string
	var build func(depth int) string
	build = func(depth int) string {
		if depth == 0 || random.IntN(5) == 0 {
			values = append(values, fmt.Sprintf(`"v%d"`, len(values)))
			return values[len(values)-1]
		}
		var members []string
		for range 1 + random.IntN(3) {
			members = append(members, []string{`"a"`, `"b"`, `"a.b"`, `"\u0061"`, `""`}[random.IntN(5)]+":"+build(depth-1))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	for range 2000 {
		values = nil
		a, b := build(2), build(2)
		wantIn(t, JSON("["+a+","+b+"]"), values...)
		if same, differences, ok := Together([]guard.ShownRequest{post("https://x.example/", "", a), post("https://x.example/", "", b)}); ok {
			wantIn(t, same+differences, values...)
		}
	}
}

func TestLikeRequestsAreListedTogether(t *testing.T) {
	for _, note := range []string{"", strings.Repeat("long ", 20)} {
		var requests []guard.ShownRequest
		for i := range 50 {
			requests = append(requests, post(fmt.Sprintf("https://x.example/items/%d", i), "application/json", fmt.Sprintf(`{"price":%d,"note":"%s%d","currency":"RUB"}`, 1000+i, note, i)))
		}
		same, differences, _ := Together(requests)
		wantIn(t, same, `currency: "RUB"`, "application/json")
		for i := range 50 {
			wantIn(t, differences, fmt.Sprint("/items/", i), fmt.Sprint(1000+i))
		}
		requests[49].Method = "DELETE"
		if _, _, ok := Together(requests); ok {
			t.Error("a DELETE passes for one of the POSTs")
		}
	}
}

func FuzzMail(f *testing.F) {
	f.Add(richMail)
	f.Add("To: a@x.example\n\nhi")
	f.Fuzz(func(t *testing.T, message string) {
		for _, r := range []guard.ShownRequest{send(message), post(sendURL, "multipart/related; boundary=out", message), post(sendURL, "", message)} {
			m := Gmail(r)
			for _, block := range m.Blocks {
				if strings.ContainsFunc(block.Text, func(r rune) bool { return !plain.Visible(r) && r != '\n' && r != '\t' }) {
					t.Errorf("%q is not safe to draw", block.Text)
				}
			}
			if all := strings.Join(m.Recipients, ""); strings.ContainsFunc(all, func(r rune) bool { return r < ' ' || r > '~' }) {
				t.Errorf("the recipients %q are not ASCII", all)
			}
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`[{"a":{"b":[1,"\ud83d\ude00"]}},{"a":{"b":[2,null]}}]`)
	f.Fuzz(func(t *testing.T, body string) {
		if got := JSON(body); got != body && (!json.Valid([]byte(body)) || len(got) > 200*len(body)) {
			t.Errorf("%q became %q", body, got)
		}
		Together([]guard.ShownRequest{post("https://x.example/", "", body), post("https://x.example/?"+body, "", body)})
	})
}
