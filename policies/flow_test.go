package policies

import (
	"fmt"
	"strings"
	"testing"
)

func TestMayFlow(t *testing.T) {
	rules := testRules(t, `[network]
internal = ["wiki.corp.example"]
share_with = ["https://*"]
[services.shop]
share_with = ["notion", "https://hooks.example.com", "https://*.partner.example", "https://ports.example:*"]
[logins.bank]
share_with = ["shop"]
`)
	for _, c := range []struct {
		from        Source
		may, mayNot []string // "URL" or "URL SERVICE"
	}{
		{
			Source{Kind: FromService, Name: "shop"},
			[]string{"https://api.shop.example shop", "https://api.notion.com notion", "https://HOOKS.example.com/x?y", "wss://hooks.example.com",
				"https://a.partner.example", "https://a.b.partner.example", "https://ports.example:8443"},
			[]string{"https://api.shop.example", "https://api.notion.com", "https://api.github.com github", "http://hooks.example.com", "https://hooks.example.com:8443",
				"https://example.com", "https://a.hooks.example.com", "https://hooks.example.com.evil.example", "https://partner.example", "https://evilpartner.example"},
		},
		{Source{Kind: FromService, Name: "removed"}, nil, []string{"https://hooks.example.com"}},
		{Source{Kind: FromInternal}, []string{"http://wiki.corp.example", "https://any.example"}, []string{"http://any.example"}},
		{
			Source{Kind: FromLogin, Name: "bank", Sites: []string{"https://bank.example"}},
			[]string{"https://www.bank.example", "wss://live.bank.example", "https://api.shop.example shop"},
			[]string{"http://bank.example", "https://api.bank.example other", "https://hooks.example.com"},
		},
		{Source{Kind: FromSignIn, Sites: []string{"https://ann.github.io"}}, []string{"https://ann.github.io"}, []string{"https://eve.github.io", "https://api.shop.example shop"}},
		{Source{Kind: "of a later version"}, nil, []string{"https://any.example"}},
	} {
		for want, lines := range map[bool][]string{true: c.may, false: c.mayNot} {
			for _, line := range lines {
				url, service, _ := strings.Cut(line, " ")
				if got := rules.MayFlow(c.from, Destination{URL: testURL(t, url), Service: service}); got != want {
					t.Errorf("from %s to %s gave %t", c.from.ID(), line, got)
				}
			}
		}
	}
}

func TestAlwaysSharesWithThatSiteAlone(t *testing.T) {
	shop := Source{Kind: FromService, Name: "shop"}
	for url, other := range map[string]string{
		"https://www.example.co.uk": "https://other.co.uk", "https://ann.github.io": "https://eve.github.io", "https://a.example.org:8443": "http://a.example.org:8443",
		"http://localhost:3000": "http://localhost:3001", "https://93.184.216.34": "https://93.184.216.35", "wss://live.example.org": "ws://live.example.org",
	} {
		to := Destination{URL: testURL(t, url)}
		rules := testRules(t, fmt.Sprintf("[services.shop]\nshare_with = [\"%s\"]", strings.Join(to.ShareWith(), `", "`)))
		if !rules.MayFlow(shop, to) || rules.MayFlow(shop, Destination{URL: testURL(t, other)}) {
			t.Errorf("%q should cover %s and not %s", to.ShareWith(), url, other)
		}
	}
}

func TestAStrictWordIsNeverCorrectedToAllow(t *testing.T) {
	for word, want := range map[string]string{"deny": "rules", "ask": "rules", "block": "rules", "alow": "allow"} {
		_, err := ParsePolicy("p.toml", fmt.Appendf(nil, "version = 1\n[browser]\npage_load = %q\n", word))
		if !strings.Contains(fmt.Sprint(err), fmt.Sprintf("did you mean %q", want)) {
			t.Errorf("%s gave %v", word, err)
		}
	}
}
