package policies

import (
	"testing"

	"gatehouse/app/ui/screen/screentest"
)

func TestAPolicyIsMadeFromATemplate(t *testing.T) {
	r := screentest.New(t, map[string]string{"policies/a.toml": "version = 1"})
	r.Open(New, "")
	r.Tap("New policy…")
	r.See("No network.")
	r.Picture("new-folder")
	choose(r, "Test an app that I am building")
	r.Entry("http://localhost:3000").SetText("localhost:5173/app")
	r.Tap("Create the policy")
	r.See("localhost:5173", "passes its 4 tests")
	r.Picture("new-made")

	r.Tap("New policy…")
	choose(r, "Test an app that I am building")
	r.Entry("http://localhost:3000").SetText("localhost:1")
	r.Picture("new-origin")
	r.Tap("Create the policy")
	r.See("already a policy named local-app")
}
