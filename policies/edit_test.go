package policies

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	textunicode "golang.org/x/text/encoding/unicode"
)

const editedRule = "GET https://new.example"

// editCases are files after their version line. What the edit inserts stands
// between « and », with @ for the quoted rule.
var editCases = []struct{ name, service, text string }{
	{"no table", "", "# mine\n«\n[network]\nallow = [@]\n»"},
	{"no final newline", "", "[network] # mine«\nallow = [@]\n»"},
	{"no list", "", "[network]\n  unlisted = 'ask' # why\n«  allow = [@]\n»\n# next\n[limits]\ntabs = 1\n"},
	{"empty list", "", "[network]\nallow = [«@»] # ]\n"},
	{"one line", "", "[network]\nallow = ['GET https://a.example'«, @»] # ]\n"},
	{"one line, final comma", "", "[network]\nallow = [ 'GET https://a.example'«, @», ]\n"},
	{"many lines", "", "[network]\nallow = [\n\t'GET https://a.example', # a\n\t# 'b',\n«\t@,\n»]\n"},
	{"comma only in a comment", "", "[network]\nallow = [\n  'GET https://a.example'«,» # a, b\n«  @,\n»]\n"},
	{"comma on its own line", "", "[network]\nallow = [\n  'GET https://a.example' # a\n  ,\n«  @,\n»]\n"},
	{"only comments", "", "[network]\nallow = [ # none\n«  @,\n»]\n"},
	{"long string", "", "[network]\nallow = ['''\nGET https://a.example'''«, @»]\n"},
	{"quoted keys", "", "[ \"net\\u0077ork\" ]\n'allow' = [«@»]\n"},
	{"dotted list", "", "network . allow = [«@»]\n"},
	{"dotted table", "", "network.unlisted = 'ask'\n«network.allow = [@]\n»[limits]\ntabs = 1\n"},
	{"inline list", "", "network = { allow = [«@»], unlisted = 'ask' }\n"},
	{"inline table", "", "network = { unlisted = 'ask'«, allow = [@]» }\n"},
	{"empty inline table", "", "network = {«allow = [@]»}\n"},
	{"header in a string", "", "[files]\ninput = \"\"\"~/a\\\n[network]\\\nb\"\"\"\n«\n[network]\nallow = [@]\n»"},
	{"service", "shop", "[services.other]\nallow = []\n[services.shop]\n«allow = [@]\n»[network]\nallow = []\n"},
	{"service with a dot", "a.b", "[services.'a.b']\n«allow = [@]\n»"},
	{"service before its prices", "shop", "[services.shop]\n«allow = [@]\n»[services.shop.price]\n'POST /a' = 1.0\n"},
	{"service implied by its prices", "shop", "[services.shop.price]\n'POST /a' = 1.0\n«\n[services.shop]\nallow = [@]\n»"},
	{"dotted service", "shop", "[services]\nshop.private = false\n«shop.allow = [@]\n»other.private = false\n"},
	{"inline service", "shop", "services = { shop = { private = false«, allow = [@]» }, other = {} }\n"},
	{"dotted inside inline", "shop", "services = { shop.private = false«, shop.allow = [@]» }\n"},
}

func beforeAndAfterEdit(marked string) (before, after string) {
	marked = "version = 1\n" + marked
	for part := range strings.SplitSeq(marked, "»") {
		kept, _, _ := strings.Cut(part, "«")
		before += kept
	}
	return before, strings.NewReplacer("«", "", "»", "", "@", `"`+editedRule+`"`).Replace(marked)
}

func TestAddAllowKeepsTheFileAsItWas(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(order textunicode.Endianness, mark textunicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, _ := textunicode.UTF16(order, mark).NewEncoder().String(crlf("# é😀\n" + text))
			return encoded
		}
	}
	for saved, save := range map[string]func(string) string{
		"plain":         func(text string) string { return text },
		"CRLF":          crlf,
		"CR":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"mixed":         func(text string) string { return "#\n#\r\n" + text },
		"BOM":           func(text string) string { return "\uFEFF" + text },
		"UTF-16LE":      utf16(textunicode.LittleEndian, textunicode.UseBOM),
		"UTF-16BE":      utf16(textunicode.BigEndian, textunicode.UseBOM),
		"UTF-16 no BOM": utf16(textunicode.LittleEndian, textunicode.IgnoreBOM),
	} {
		for _, c := range editCases {
			before, after := beforeAndAfterEdit(c.text)
			for _, source := range []string{before, after} {
				got, err := AddAllow([]byte(save(source)), c.service, editedRule)
				if err != nil || string(got) != save(after) {
					t.Errorf("%s, %s:\n got %q, %v\nwant %q", c.name, saved, got, err, save(after))
				}
			}
		}
	}
}

func TestAddService(t *testing.T) {
	for _, marked := range []string{
		"«\n[services.shop]\n»",
		"[services.other]\n«\n[services.shop]\n»",
		"services.other.private = false\n«\n[services.shop]\n»",
		"services = { other = {}«, shop = {}» }\n",
		"[services.shop]\nreads = 'deny'\n",
	} {
		before, after := beforeAndAfterEdit(marked)
		if got, err := AddService([]byte(before), "shop"); err != nil || string(got) != after {
			t.Errorf("got %q, %v\nwant %q", got, err, after)
		}
	}
}

func TestEditGivesABlankFileItsVersion(t *testing.T) {
	for source, kept := range map[string]string{"": "", "# mine": "# mine\n"} {
		want := kept + "version = 1\n\n[network]\ninternal = [\"wiki.example\"]\n"
		if got, err := AddInternal([]byte(source), "wiki.example"); err != nil || string(got) != want {
			t.Errorf("got %q, %v\nwant %q", got, err, want)
		}
	}
}

func TestEditRefusals(t *testing.T) {
	for _, c := range []struct{ source, service, pattern, want string }{
		{"version = 1\n[network\n", "", editedRule, "the file as it is"},
		{"version = 1\n", "shop", "GET /a", "does not name that service"},
		{"version = 1\n", "", "fetch everything", "the file as it would be"},
		{"version = 1\n", "", editedRule + "\"]\nunlisted = \"ask\"\n#", `\"]\u000Aunlisted`},
		{"version = 1\n", "", editedRule + "/\xff", "not UTF-8"},
	} {
		got, err := AddAllow([]byte(c.source), c.service, c.pattern)
		if got != nil || err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "allow = [") {
			t.Errorf("%q: got %q, %v; want an error with %q and the line to add", c.pattern, got, err, c.want)
		}
	}
}

// onlyInserts reports whether after is before with bytes put in.
func onlyInserts(before, after []byte) bool {
	for _, b := range after {
		if len(before) > 0 && before[0] == b {
			before = before[1:]
		}
	}
	return len(before) == 0
}

func TestEditsInAnyOrderAllArrive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		before, _ := beforeAndAfterEdit(editCases[random.IntN(len(editCases))].text)
		source := []byte(before)
		for range 6 {
			service := []string{"shop", "a.b", "лавка"}[random.IntN(3)]
			host := string(rune('a'+random.IntN(3))) + ".example"
			step := func(edited []byte, err error) *Policy {
				policy, parseErr := ParsePolicy("p", edited)
				if err != nil || parseErr != nil || !onlyInserts(source, edited) {
					t.Fatalf("%q became %q: %v, %v", source, edited, err, parseErr)
				}
				source = edited
				return policy
			}
			step(AddService(source, service))
			var list []string
			switch random.IntN(4) {
			case 0:
				list = step(AddAllow(source, service, "GET https://"+host)).Services[service].Allow.Strings()
			case 1:
				list = step(AddShareWith(source, service, "https://"+host)).Services[service].ShareWith
			case 2:
				list = step(AddShareWith(source, "", "https://"+host)).Network.ShareWith
			default:
				list = step(AddInternal(source, host)).Network.Internal.Strings()
			}
			if !slices.ContainsFunc(list, func(item string) bool { return strings.HasSuffix(item, host) }) {
				t.Fatalf("%s is not among %q in %q", host, list, source)
			}
		}
	}
}

func FuzzAddAllow(f *testing.F) {
	for _, c := range editCases {
		before, _ := beforeAndAfterEdit(c.text)
		f.Add([]byte(before), c.service, editedRule)
	}
	f.Fuzz(func(t *testing.T, source []byte, service, pattern string) {
		edited, err := AddAllow(source, service, pattern)
		if err != nil {
			if strings.Contains(err.Error(), "allows no safe edit") {
				t.Fatalf("%q: %v", source, err)
			}
			return
		}
		again, err := AddAllow(edited, service, pattern)
		if err != nil || !bytes.Equal(again, edited) || !onlyInserts(source, edited) {
			t.Fatalf("%q became %q, then %q, %v", source, edited, again, err)
		}
	})
}
