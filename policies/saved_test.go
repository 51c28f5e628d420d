package policies

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	textunicode "golang.org/x/text/encoding/unicode"
)

// These files have every key that takes a method, a host, a size or a time.
const (
	cleanPolicy = `version = 1
[network]
allow = ["GET|HEAD https://HOST/a/**", "WS wss://HOST"]
ask = ["POST https://*.HOST"]
deny = ["DELETE https://HOST:8443"]
graphql = ["https://HOST/graphql"]
internal = ["HOST:8443"]
share_with = ["https://HOST"]
[services.shop]
allow = ["POST https://HOST/a"]
ask = ["GET https://HOST/b"]
deny = ["DELETE /c"]
share_with = ["https://HOST"]
price = { "POST https://HOST/a" = 0.01 }
[logins.portal]
share_with = ["https://HOST"]
[files]
share_with = ["https://HOST"]
[downloads]
max_size = "100MB"
[limits]
time = "90s"
idle = "90s"
script_time = "90s"
memory = "100MB"
bytes_in = "100MB"
bytes_out = "100MB"
response = "100MB"
disk = "100MB"
[[test]]
request = "GET https://HOST/a/b"
expect = "allow"
`
	cleanService = `version = 1
origins = ["https://HOST"]
reads = ["POST https://HOST/a"]
writes = ["GET https://HOST/b"]
each_time = ["POST https://HOST/c"]
never = ["DELETE https://HOST/d"]
graphql = ["https://HOST/graphql"]
[auth]
type = "oauth"
authorize_url = "https://HOST/a"
token_url = "https://HOST/t"
revoke_url = "https://HOST/r"
device_url = "https://HOST/d"
[operations]
"GET https://HOST/e" = { summary = "Lists" }
`
	cleanSettings = `version = 1
ask = { timeout = "90s", pending_after = "90s" }
model = { provider = "openai", base_url = "https://HOST/v1" }
network.proxy = "http://HOST:3128"
journal.keep = "90s"
`
)

// meaning parses a file, and drops what only records how it was spelt.
func meaning(t *testing.T, kind Kind, text string) any {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatalf("%s: %v", quote(text), err)
		}
	}
	switch kind {
	case ServiceKind:
		s, err := ParseService("shop", "f", []byte(text), nil)
		must(err)
		return []any{s.Origins, s.Auth, s.Operations, spellings(s.Reads, s.Writes, s.EachTime, s.Never, s.GraphQL)}
	case SettingsKind:
		s, err := ParseSettings("f", []byte(text))
		must(err)
		s.Hash = ""
		return *s
	}
	p, err := ParsePolicy("f", []byte(text))
	must(err)
	n, shop := p.Network, p.Services["shop"]
	return []any{
		spellings(n.Allow, n.Ask, n.Deny, n.GraphQL, shop.Allow, shop.Ask, shop.Deny, shop.Prices[0].Operations),
		n.Internal.Strings(), n.ShareWith, shop.ShareWith, p.Logins, p.Files, p.Downloads, p.Limits, NewRules(p, nil).Test(),
	}
}

func spellings(lists ...Patterns) (all [][]string) {
	for _, list := range lists {
		all = append(all, list.Strings())
	}
	return all
}

func TestEveryKindOfFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	methods := regexp.MustCompile(`\b(GET|HEAD|POST|DELETE|WS)\b`)
	for kind, file := range map[Kind]string{PolicyKind: cleanPolicy, ServiceKind: cleanService, SettingsKind: cleanSettings} {
		want := meaning(t, kind, strings.ReplaceAll(file, "HOST", "xn--bcher-kva.example"))
		if reflect.DeepEqual(want, meaning(t, kind, strings.ReplaceAll(file, "HOST", "other.example"))) {
			t.Fatalf("the comparison of %s files is blind to hosts", kind)
		}
		for _, host := range []string{"XN--BCHER-KVA.EXAMPLE", "bücher.example", "BÜCHER.Example"} {
			typed := strings.NewReplacer("HOST", host, "100MB", "100 MB", "90s", "90 s").Replace(methods.ReplaceAllStringFunc(file, strings.ToLower))
			for _, end := range []string{"\n", "\r\n", "\r"} {
				for _, mark := range []string{"", "\uFEFF"} {
					text := mark + strings.ReplaceAll("# mine\n"+typed, "\n", end)
					little, _ := textunicode.UTF16(textunicode.LittleEndian, textunicode.IgnoreBOM).NewEncoder().String(text)
					big, _ := textunicode.UTF16(textunicode.BigEndian, textunicode.IgnoreBOM).NewEncoder().String(text)
					for encoding, saved := range map[string]string{"UTF-8": text, "UTF-16LE": little, "UTF-16BE": big} {
						if got := meaning(t, kind, saved); !reflect.DeepEqual(got, want) {
							t.Fatalf("%s, %s, %s, %q, %q:\n got %v\nwant %v", kind, host, encoding, end, mark, got, want)
						}
					}
				}
			}
		}
	}
}

func TestALoneCRCannotHideARuleInAComment(t *testing.T) {
	expectFaults(t, policyFault, "version = 1\n", map[string]string{"# a\rnetwork.unlisted = 'ask'\n": "2: lone CR"})
}

func TestEndlessKeysAndListsNeverReachTheParser(t *testing.T) {
	key := strings.Repeat("a.", 1000) + "a"
	for _, text := range []string{
		key + " = 1", "[" + key + "]", "a = {" + key + " = 1}", strings.Repeat(`"=". '#' .`, 1000),
		`a = {b = """x"""", ` + key + " = 1}", `a = {b = '\', ` + key + " = 1}", "a = [" + strings.Repeat("1,", maxValues+1),
	} {
		d := &document{text: []byte(text), lineStarts: []int{0}}
		if d.checkBulk(); len(d.faults) != 1 {
			t.Errorf("%s: %v", quote(text), d.faults)
		}
	}
	for _, text := range []string{"# " + key, `a = "\"` + key + `"`, "a = '''\n'" + key + "'''", "a = [" + strings.Repeat("1.5,", 100) + "]"} {
		if _, err := openDocument("f", []byte(text)); err != nil {
			t.Errorf("%s: %v", quote(text), err)
		}
	}
}
