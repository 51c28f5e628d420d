package vault

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"
)

func maskerOf(values ...string) *masker {
	m := &masker{}
	for _, value := range values {
		m.learn(secrets{"key": value})
	}
	return m
}

func inUTF16LE(text string) string { return inUTF16(text, binary.LittleEndian) }

func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

func randomSecret(random *rand.Rand) string {
	alphabet := []rune(`abcnuxXYZ0123456789-_/+=%&\"'<> #;é я😀`)
	secret := []rune{'k'}
	for range 8 + random.IntN(30) {
		secret = append(secret, alphabet[random.IntN(len(alphabet))])
	}
	return string(secret) + "z"
}

// escapers each escape any subset of a text's characters.
func escapers(random *rand.Rand) map[string]func(string) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	some := func(escape func(rune) string) func(string) string {
		return func(text string) (escaped string) {
			for _, r := range text {
				escaped += escape(r)
			}
			return escaped
		}
	}
	inURL := some(func(r rune) (all string) {
		for _, b := range []byte(string(r)) {
			all += fmt.Sprintf(pick("%%%02x", "%%%02X"), b)
		}
		return pick(all, string(r), url.QueryEscape(string(r)))
	})
	someJSON := some(func(r rune) (all string) {
		for _, unit := range utf16.Encode([]rune{r}) {
			all += fmt.Sprintf(pick(`\u%04x`, `\u%04X`), unit)
		}
		return pick(all, inJSON(string(r)), strings.ReplaceAll(inJSON(string(r)), "/", `\/`))
	})
	return map[string]func(string) string{
		"plain": strings.Clone, "URL": inURL, "JSON": someJSON,
		"URL twice":  func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
		"JSON twice": func(s string) string { return strings.ReplaceAll(inJSON(someJSON(s)), "/", pick("/", `\/`)) },
		"HTML": some(func(r rune) string {
			return pick(html.EscapeString(string(r)), fmt.Sprintf(pick("&#%d;", "&#x%X;", "&#%03d;"), r))
		}),
		"HTML in JSON": func(s string) string { return inJSON(html.EscapeString(s)) },
		"URL in JSON":  func(s string) string { return inJSON(inURL(s)) },
	}
}

func TestEveryEncodingIsMasked(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		secret := randomSecret(random)
		m := maskerOf(key, secret, secret[:5])
		check := func(name, text, want string) {
			if got := string(m.mask([]byte(text))); got != want {
				t.Fatalf("%q as %s: %q became %q", secret, name, text, got)
			}
		}
		check("UTF-16", inUTF16LE("«"+secret+"»"), inUTF16LE("«"+Marker+"»"))
		check("UTF-16BE", inUTF16("«"+secret+"»", binary.BigEndian), inUTF16("«"+Marker+"»", binary.BigEndian))
		check("hex", hex.EncodeToString([]byte(secret)), Marker)
		for name, escape := range escapers(random) {
			check(name, "("+escape(secret)+escape(secret)+")", "("+Marker+Marker+")")
			for offset := range 3 {
				for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
					text := encoding.EncodeToString([]byte("user:"[offset:] + secret + "!"))
					// What is left is the 7 characters of the user, the 2 of the "!", edges and padding.
					before, after, found := strings.Cut(string(m.mask([]byte(escape(text)))), Marker)
					if !found || name == "plain" && (len(before) > 7 || len(after) > 5) {
						t.Fatalf("%q in base64 as %s: %q…%q", secret, name, before, after)
					}
				}
			}
		}
	}
}

func TestMaskedJSONStaysValid(t *testing.T) {
	m := maskerOf("nabcdefgh", "0abcdefgh", `ends-with\`, "12345678901234567890", key)
	for text, want := range map[string]string{
		`"\nabcdefgh"`:                `"[masked]"`,
		`"\\nabcdefgh"`:               `"\\[masked]"`,
		`"\u00e0abcdefgh"`:            `"[masked]"`,
		`"ends-with\\"`:               `"[masked]"`,
		`"ends-with\"x"`:              `"[masked]x"`,
		`"ends-with\u00e9x"`:          `"[masked]x"`,
		`{"id":12345678901234567890}`: `{"id":999999999999}`,

		`"c2stbGl2ZS85Zjhl\r\nN2Q2Yys1YjRhPTMyMTA="`: `"[masked]A="`,
	} {
		if got := string(m.mask([]byte(text))); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestOnlyRealSecretsAreMasked(t *testing.T) {
	for _, c := range []struct {
		secrets secrets
		want    string
	}{
		{secrets{"id": "123456", "key": key}, "api 1234567 hunter2"},
		{secrets{"key": "123456"}, "api 9999999999997 hunter2"},
		{secrets{"user": "api", "password": "hunter2"}, "api 1234567 [masked]"},
	} {
		var m masker
		if m.learn(c.secrets); string(m.mask([]byte("api 1234567 hunter2"))) != c.want {
			t.Errorf("%v: want %s", c.secrets, c.want)
		}
	}
}

func TestCleanDataIsNotCopied(t *testing.T) {
	data := []byte(key[:len(key)-1] + ` \u0073k %73 &amp; \`)
	if got := maskerOf(key).mask(data); &got[0] != &data[0] || len(got) != len(data) {
		t.Errorf("%s", got)
	}
}

// A search that tried each start afresh would need minutes for these.
func TestRepetitiveDataIsSearchedInOnePass(t *testing.T) {
	slashes, flood := strings.Repeat(`\`, 60), strings.Repeat(`\`, 50_000)
	for _, secret := range []string{slashes + "key", "key" + slashes + "key", strings.Repeat("%25", 40) + "key"} {
		m := maskerOf(secret)
		for _, noise := range []string{flood, strings.Repeat(`\\%5C`, 10_000), strings.Repeat("%25", 15_000), "key" + flood} {
			if got := string(m.mask([]byte(noise))); got != noise {
				t.Errorf("%.12q: %.12q was changed", secret, noise)
			}
			for _, echo := range []string{secret, inJSON(secret), inJSON(inJSON(secret)), url.QueryEscape(secret)} {
				if got := string(m.mask([]byte(noise[:999] + " " + echo + " "))); got != noise[:999]+" "+Marker+" " {
					t.Errorf("%q became %q", echo, got[999:])
				}
			}
		}
	}
	if got := string(maskerOf(slashes).mask([]byte("(" + flood + ")"))); got != "("+Marker+")" {
		t.Errorf("overlapping echoes became %.40q", got)
	}
}

func TestNoReadingOutrunsTheWindow(t *testing.T) {
	for _, text := range []string{`&#000000092;ud83d\\ude00`, `\u0026#000000092;`, `&#000000038;#000000092;`} {
		for _, r := range readings(nil, []byte(text+"0000000000"), 0) {
			if r.end >= window {
				t.Errorf("%s is read up to %d", text, r.end)
			}
		}
	}
}

func TestASecretIsFoundInAHeadersName(t *testing.T) {
	const secret = "Sk-live-4F9a7C2e81b3"
	m := maskerOf(secret)
	for _, echo := range []string{secret, base64.RawURLEncoding.EncodeToString([]byte(secret))} {
		if name := http.CanonicalHeaderKey("x-" + echo); !m.findsInAnyCase(name) {
			t.Errorf("%s was missed", name)
		}
	}
	if m.findsInAnyCase("X-Sk-Live-4f9a7c2e81b4") || new(masker).findsInAnyCase(secret) {
		t.Error("found what is no secret")
	}
}

func FuzzMask(f *testing.F) {
	f.Add(key, `a\`, `\u00`)
	f.Add(strings.Repeat(`\`, 16), strings.Repeat(`\`, 20), "%25&#x;")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		if len(secret) < 16 || secretProblem(secret) != "" || strings.ContainsAny(secret, "[]") || isNumber(secret) {
			t.Skip()
		}
		m := maskerOf(secret)
		if got := m.mask([]byte(before + secret + after)); bytes.Contains(got, []byte(secret)) {
			t.Errorf("still there: %q", got)
		}
		if got := m.mask([]byte(`"` + inJSON(before+secret+after) + `"`)); !json.Valid(got) && !strings.Contains(secret, `"`) {
			t.Errorf("no longer JSON: %s", got)
		}
	})
}

func BenchmarkMask32MiB(b *testing.B) {
	m := maskerOf(key, "ghp_0123456789abcdefABCDEF", "eyJhbGciOiJFUzI1NiIsImtpZCI6")
	for name, row := range map[string]string{
		"JSON":    `{"id":48213,"status":"open","title":"Blue mug, large","url":"https://shop.example/p/48213"},`,
		"escaped": `{"id":48213,"title":"\u041a\u0440\u0443\u0436\u043a\u0430","url":"https:\/\/shop.example\/p"},`,
	} {
		data := bytes.Repeat([]byte(row), 32<<20/len(row))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				m.mask(data)
			}
		})
	}
}
