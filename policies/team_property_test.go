package policies

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// team drafts a team policy that omits about half of its keys. Its service has the local one's name.
func (d *drafter) team() *Team {
	lines := []string{"services.shop.definition.origins = ['https://a.example']"}
	lists := d.draft().lists
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		if d.IntN(2) == 0 {
			lines = append(lines, fmt.Sprintf("%s = ['%s']", strings.Replace(key, "file.", "services.shop.definition.", 1), strings.Join(lists[key], "', '")))
		}
	}
	for _, line := range []string{
		"network.unlisted = " + d.pick("'ask'", "'deny'"), "browser.page_load = " + d.pick("'allow'", "'rules'"),
		"services.shop.reads = " + d.pick("'ask'", "'deny'"), "services.shop.writes = " + d.pick("'ask'", "'deny'"),
		"services.shop.private = true", "limits.requests = " + d.pick("1", "999999"), "cost.task = " + d.pick("0", "99"),
	} {
		if d.IntN(2) == 0 {
			lines = append(lines, line)
		}
	}
	return testTeam(d.t, strings.Join(lines, "\n"))
}

func TestUnderATeamNothingIsWiderThanEitherSide(t *testing.T) {
	d, verdicts := newDrafter(t, 81), map[Verdict]int{}
	for range 200 {
		base := d.draft()
		local, edit, team := d.rules(base), d.rules(d.edit(base, 3)), d.team()
		both := local.Under(team)
		waiting, swapped := local.NarrowedBy(edit).Under(team), both.NarrowedBy(edit)
		if p := both.Policy; p.Limits.Requests != min(local.Policy.Limits.Requests, team.Policy.Limits.Requests) ||
			p.Cost.Task != min(local.Policy.Cost.Task, team.Policy.Cost.Task) {
			t.Fatalf("limits %+v, caps %+v", p.Limits, p.Cost)
		}
		for range 60 {
			r := d.request()
			got, ceiling := both.Decide(r), team.Decide(r)
			verdicts[got.Verdict]++
			if how := freedom(local, both, r) + freedom(both, waiting, r); how != "" {
				t.Fatalf("%s %s", describeRequest(r), how)
			}
			if looser := ceiling.Write && !got.Write || got.Internal && !ceiling.Internal; got.Verdict > ceiling.Verdict ||
				got.Verdict != Deny && looser || ceiling.Team && ceiling.Verdict != Allow && !got.OnceOnly || waiting.Decide(r) != swapped.Decide(r) {
				t.Fatalf("%s: %+v under %+v", describeRequest(r), got, ceiling)
			}
			for _, source := range draftSources {
				if to := (Destination{r.URL, r.Service}); both.MayFlow(source, to) && both.TeamFlow(source, to).Verdict != Allow {
					t.Fatalf("%s carries %s", describeRequest(r), source.ID())
				}
			}
		}
	}
	if min(verdicts[Allow], verdicts[Ask], verdicts[Deny]) < 100 {
		t.Errorf("some verdict was hardly tried: %v", verdicts)
	}
}

func TestAnEmptyTeamPolicyChangesNothing(t *testing.T) {
	d, empty := newDrafter(t, 82), testTeam(t, "")
	for range 200 {
		local := d.rules(d.draft())
		both := local.Under(empty)
		policy := *both.Policy
		if policy.Tools.team = nil; !reflect.DeepEqual(&policy, local.Policy) {
			t.Fatalf("%+v became %+v", local.Policy, policy)
		}
		for range 60 {
			r := d.request()
			if was, now := local.Decide(r), both.Decide(r); was != now || freedom(both, local, r) != "" {
				t.Fatalf("%s: %+v became %+v", describeRequest(r), was, now)
			}
		}
	}
}

func TestNoLocalServiceChangesATeamsDecision(t *testing.T) {
	d := newDrafter(t, 83)
	for range 200 {
		team, one, redefined := d.team(), d.rules(d.draft()), d.rules(d.draft())
		policy := *redefined.Policy
		policy.Services = map[string]ServiceAccess{"mine": policy.Services["shop"]}
		other := NewRules(&policy, map[string]*Service{"mine": redefined.Services["shop"]})
		for range 40 {
			r := d.request()
			r.Service, r.Page = "shop", nil
			renamed := r
			renamed.Service = "mine"
			a, b := one.Under(team).Decide(r), other.Under(team).Decide(renamed)
			if a.Team != b.Team && min(a.Verdict, b.Verdict) != Deny || a.Team && b.Team && a.Rule != b.Rule || team.Decide(r) != team.Decide(renamed) {
				t.Fatalf("%s: %+v, and renamed %+v", describeRequest(r), a, b)
			}
		}
	}
}
