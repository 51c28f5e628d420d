package policies

import (
	"testing"

	"fyne.io/fyne/v2"

	"gatehouse/app/ui/screen/screentest"
)

const shopTeam = `name = "Example shop"
[network]
allow = ["GET https://*.wikipedia.org"]
deny = ["* https://api.github.com/orgs/*/members/**"]
unlisted = "deny"
[services.github]
writes = "ask"
[services.shop]
writes = "deny"
share_with = ["github"]
price = { "POST /v1/search" = 0.01 }
definition = { origins = ["https://api.shop.example"], reads = ["GET /v1/orders/**", "POST /v1/search"] }
[limits]
time = "30m"
[cost]
task = 2
global = 20`

func TestTheTeamsRulesComeFirstAndDecideATrial(t *testing.T) {
	r := screentest.New(t, map[string]string{"policies/shop.toml": shop})
	r.Join(shopTeam)
	r.Open(New, "shop")
	r.See("Your team's policy: Example shop")
	r.Entry("example.com/page").SetText("www.example.com/")
	r.See("team.network.unlisted")
	r.Window.Resize(fyne.NewSize(800, 1900))
	r.Picture("policies-team")
}
