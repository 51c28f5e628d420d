package policies

import (
	"testing"

	"gatehouse/app/ui/screen/screentest"
)

func TestWarningsAreShown(t *testing.T) {
	r := screentest.New(t, map[string]string{"policies/wide.toml": "version = 1\nnetwork.allow = ['POST https://*']\ntools.deny = ['fecth']"})
	r.Open(New, "wide")
	r.See("Worth a second look", "write to any host", "On line 2", `did you mean "fetch"`)
	r.Picture("policies-warnings")
}
