package question

import (
	"testing"

	"gatehouse/sandbox/guard"
)

func TestEachKindSaysThatItIsTheTeams(t *testing.T) {
	const each, room = "asks about this each time", "all that your team's policy lets you add"
	for _, language := range []string{"en", "fr", "ru"} {
		f := newFixtureIn(t, language)
		for name, want := range map[string]string{"write": each, "flow": each, "export": each, "upload": each, "cost": room, "caps": room, "limit": room} {
			q := samples(usual)[name]
			q.Team, q.Scopes, q.Grant = true, []guard.Scope{guard.Once}, ""
			if name == "write" {
				q.Rule = "team.services.shop.writes"
				q.Reason = `this is not one of the service's reads, so it is a write, and the team's policy "Example shop" has the person asked each time`
			}
			shown := f.ask(q)
			f.pass(calm)
			f.picture(f.dialog.window, "team-"+name+"-"+language)
			form := f.dialog.form
			wantTidy(t, name+" in "+language, &form.sheet)
			if form.question.kind.boxless && len(form.reader.passages) > 0 {
				t.Errorf("%s in %s has no room for its facts", name, language)
			}
			if language == "en" {
				f.wantText(&form.sheet, want)
			}
			shown.withdraw()
		}
	}
}
