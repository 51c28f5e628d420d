package policies

import "testing"

func TestAFolderThatAnEditLeavesIsGivenUpAtOnce(t *testing.T) {
	before := widenRules(t, widenKeys{"files": `{input = "~/a", export = "allow"}`}, nil)
	for _, c := range []struct {
		edit, input string
		export      Verdict
	}{
		{`{input = "~/a", export = "allow", share_with = ["shop"]}`, "~/a", Allow},
		{`{export = "allow"}`, "", Ask},
		{`{input = "~/a/part", export = "allow"}`, "", Ask},
		{`{input = "~/a", export_to = "~/b", export = "allow"}`, "~/a", Ask},
		{`{input = "~/b", export = "deny"}`, "", Deny},
	} {
		got := before.NarrowedBy(widenRules(t, widenKeys{"files": c.edit}, nil)).Policy.Files
		if got.Input != c.input || got.Export != c.export || got.ExportTo != "~/a" {
			t.Errorf("while %s waits: %+v", c.edit, got)
		}
	}
	if got := before.Policy.Files; got.Input != "~/a" || got.Export != Allow {
		t.Errorf("the approved version became %+v", got)
	}
}

func TestTheDearerPriceCountsWhileAnEditWaits(t *testing.T) {
	before := widenRules(t, widenKeys{"services.shop.price": `{"GET /raised" = 1, "GET /lowered" = 2}`}, nil)
	both := before.NarrowedBy(widenRules(t, widenKeys{"services.shop.price": `{"GET /raised" = 3, "GET /new" = 4}`}, nil))
	for path, want := range map[string]Money{"/raised": 3 * Dollar, "/lowered": 2 * Dollar, "/new": 4 * Dollar, "/free": 0} {
		u, err := both.ServiceURL("shop", "GET", path)
		if err != nil {
			t.Fatal(err)
		}
		if got := both.PriceOf(Request{Method: "GET", URL: u, Service: "shop"}); got != want {
			t.Errorf("%s costs %s, want %s", path, got, want)
		}
	}
}
