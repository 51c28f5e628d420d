package policies

import (
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// builtInRules names one service, as "s", in a policy with the defaults.
func builtInRules(t *testing.T, s *Service) *Rules {
	t.Helper()
	policy, err := ParsePolicy("p", []byte("version = 1\nnetwork.internal = ['localhost']\n[services.s]"))
	if err != nil {
		t.Fatal(err)
	}
	return NewRules(policy, map[string]*Service{"s": s})
}

var anyValue = regexp.MustCompile(`\{[^}]*\}`)

func decideAt(t *testing.T, r *Rules, method, ref string) (Decision, *URL) {
	t.Helper()
	u, err := r.ServiceURL("s", method, anyValue.ReplaceAllString(ref, "17"))
	if err != nil {
		t.Fatal(err)
	}
	return r.Decide(Request{Method: method, URL: u, Service: "s"}), u
}

func TestEachBuiltInFileIsWholeAndNamed(t *testing.T) {
	files, _ := builtInFiles.ReadDir("services")
	if len(files) != len(BuiltInNames()) {
		t.Errorf("%d files for the names %q", len(files), BuiltInNames())
	}
	for _, name := range BuiltInNames() {
		if _, err := parseBuiltIn(name); err != nil {
			t.Fatal(err)
		}
		s := BuiltIn(name)
		if !s.BuiltIn || s.Reads.Len() == 0 || s.EachTime.Len() == 0 || len(s.Operations) == 0 || len(s.Auth.Setup) == 0 {
			t.Errorf("%s lacks its reads, each_time, operations or setup", name)
		}
	}
	if BuiltIn("../services/gmail") != nil {
		t.Error("a path names a built-in service")
	}
}

// The labels were made apart from the built-in files, from the same vendors' descriptions.
func TestBuiltInsAgreeWithIndependentLabels(t *testing.T) {
	for _, name := range slices.DeleteFunc(BuiltInNames(), func(name string) bool { return name == "github" }) {
		t.Run(name, func(t *testing.T) {
			rules, others, allowed := builtInRules(t, BuiltIn(name)), 0, 0
			for _, row := range labelledOperations(t, name) {
				method, origin, path, effect, basis := row[0], "https://"+row[1], row[2], row[3], row[4]
				d, _ := decideAt(t, rules, method, origin+path)
				byVendor := !strings.Contains(basis, "ozon-mcp") && !strings.Contains(basis, "model-labelled")
				switch {
				case effect != "read" && d.Verdict == Allow:
					t.Errorf("%q is allowed with no question", row)
				case effect == "read" && byVendor && d.Verdict != Allow:
					t.Errorf("%q is not allowed: %s", row, d.Rule)
				case effect == "read" && !byVendor:
					if others++; d.Verdict == Allow {
						allowed++
					} else {
						t.Logf("%q is not allowed: %s", row, d.Rule)
					}
				}
				if _, u := decideAt(t, rules, method, path); effect == "read" && u.Origin() != origin {
					t.Errorf("the bare path of %q goes to %s", row, u.Origin())
				}
			}
			if t.Logf("%d of %d reads that no vendor marks are allowed", allowed, others); allowed*10 < others*9 {
				t.Error("that is under 90%")
			}
		})
	}
}

func labelledOperations(t *testing.T, name string) [][]string {
	t.Helper()
	data, err := os.ReadFile("../../shared/data/operations/" + name + ".tsv")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the labelled operations are not here")
	}
	reader := csv.NewReader(strings.NewReader(string(data)))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	return rows[1:]
}

func TestBuiltInsTellTheHardCasesApart(t *testing.T) {
	for _, line := range []string{
		"gmail read GET /gmail/v1/users/me/messages/1/attachments/2",
		"gmail write POST /gmail/v1/users/me/drafts",
		"gmail write POST /gmail/v1/users/me/stop",
		"gmail each POST /gmail/v1/users/me/messages/send",
		"gmail each POST /upload/gmail/v1/users/me/drafts/send",
		"gmail each PUT /resumable/upload/gmail/v1/users/me/messages/send",
		"gmail each POST /gmail/v1/users/me/settings/filters",
		"gmail each PUT /gmail/v1/users/me/settings/autoForwarding",
		"gmail each POST /gmail/v1/users/me/settings/cse/keypairs/1:obliterate",
		"gmail never POST /batch",
		"gmail never POST /batch/gmail/v1",
		"notion read POST /v1/data_sources/1/query",
		"notion write PATCH /v1/blocks/1/children",
		"notion each DELETE /v1/blocks/1",
		"notion never POST /v1/oauth/token",
		"github read GET /repos/o/r/contents/docs/a/b.md",
		"github read GET /repos/o/r/contents",
		"github read GET /repos/o/r/git/ref/heads/feature/x",
		"github read GET /repos/o/r/compare/main...feature/x",
		"github read POST /markdown",
		"github write GET /repos/o/r/contents/..%2Fhooks",
		"github write GET /repos/o/r/hooks/1/config",
		"github write PUT /repos/o/r/contents/a.md",
		"github each PUT /repos/o/r/collaborators/someone",
		"github each GET /repos/o/r/secret-scanning/alerts",
		"github each POST /graphql",
		"github never POST /user/keys",
		"github never POST /orgs/o/actions/runners/registration-token",
		"github never POST /repositories/1/keys",
		"wildberries read POST /content/v2/get/cards/list",
		"wildberries write GET /adv/v0/pause",
		"wildberries each GET /adv/v0/delete",
		"wildberries never POST /api/v1/invite",
		"ozon-seller read POST /v1/report/products/create",
		"ozon-seller write POST /v1/pricing-strategy/status",
		"ozon-seller each POST /v2/returns/rfbs/return-money",
		"ozon-performance read POST /api/client/statistics/json",
		"ozon-performance write GET /api/client/campaign/all_sku_promo/deactivate",
		"yandex-market read PUT /v2/campaigns/1/first-mile/shipments",
		"yandex-market each GET /v2/campaigns/1/shipments/reception-transfer-act",
	} {
		words := strings.Fields(line)
		if d, _ := decideAt(t, builtInRules(t, BuiltIn(words[0])), words[2], words[3]); classOf(d) != words[1] {
			t.Errorf("%s: got %s by %s", line, classOf(d), d.Rule)
		}
	}
}

func classOf(d Decision) string {
	switch {
	case strings.Contains(d.Rule, ".never"):
		return "never"
	case d.Verdict == Deny:
		return "denied"
	case d.OnceOnly:
		return "each"
	case d.Verdict == Ask:
		return "write"
	}
	return "read"
}

func TestASecondAccountAtAnotherOriginDecidesAlike(t *testing.T) {
	const origin = "http://127.0.0.1:8080"
	for _, name := range BuiltInNames() {
		s, err := ParseService("s", "f", []byte("version = 1\nextends = '"+name+"'\norigins = ['"+origin+"']"), BuiltIn)
		if err != nil || s.BuiltIn {
			t.Fatalf("%s: %v", name, err)
		}
		first, second := builtInRules(t, BuiltIn(name)), builtInRules(t, s)
		for _, op := range s.Operations {
			want, home := decideAt(t, first, op.Method, op.Path)
			got, u := decideAt(t, second, op.Method, op.Path)
			if classOf(got) != classOf(want) || classOf(got) == "denied" || u.Origin() != origin {
				t.Errorf("%s: %s is %s at %s, and was %s", name, op, classOf(got), u.Origin(), classOf(want))
			}
			if op.Origin != "" && home.Origin() != op.Origin {
				t.Errorf("%s: the bare path of %s goes to %s", name, op, home.Origin())
			}
		}
	}
}

func BenchmarkParseLargestBuiltIn(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parseBuiltIn("github"); err != nil {
			b.Fatal(err)
		}
	}
}
