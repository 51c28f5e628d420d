package question

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"gatehouse/app/ask"
	"gatehouse/app/ui/look"
	"gatehouse/sandbox/guard"
)

const sampleDiff = "@@ -1,4 +1,4 @@\n month,total\n-October,1200\n+October,1250\n+Ноябрь,980 十一月の売上 합계\n December,1430"

// samples returns a question of each kind, with text wherever an agent or a page may put some.
func samples(text func(usual string) string) map[string]guard.Question {
	base := func(kind guard.Kind, rule, reason string) guard.Question {
		return guard.Question{Kind: kind, Task: "t3", Client: text("claude-desktop"), Workspace: "default", Rule: rule, Reason: reason}
	}
	write := refund(text(`{"order":"A-1042","amount":4900,"currency":"eur","note":"Возврат 返金"}`))
	write.Client = text(write.Client)
	several, leak, read := write, flow(), write
	several.Requests = slices.Repeat(write.Requests, 3)
	several.Requests = append(several.Requests, guard.ShownRequest{Method: "DELETE", URL: "http://" + text("old.shop.example") + "/v1/orders/7", Write: true})
	leak.Client, leak.Requests, leak.Flow.Destination = write.Client, write.Requests, text("Example shop")
	leak.Reason = "the agent has read private data, and any of it could be in this; also, " + write.Reason
	read.Requests = []guard.ShownRequest{{Method: "GET", URL: "https://news.example/" + text("today?q=refunds")}}
	read.Rule, read.Reason = "network.unlisted", "no rule covers this request, so the person is asked"
	signs := write
	signs.Signs = []guard.Sign{
		{Kind: guard.SignNew, To: "https://api.shop.example", From: "https://news.example"},
		{Kind: guard.SignRefused, To: "https://news.example", From: "https://news.example"}, {Kind: guard.SignBurst, Refusals: 5},
	}
	mail := write
	mail.Requests = []guard.ShownRequest{{Method: "POST", URL: "https://mail.example/gmail/v1/users/me/messages/send", Account: "Gmail", Write: true, Body: text(`{"raw":"?"}`), BodySize: 11}}

	code := base(guard.KindHuman, "pause_for_human", "the agent cannot go on without you")
	code.Human = &guard.Human{Need: guard.NeedCode, Origin: "https://login.shop.example", Field: text("One-time code"), Reason: text("The shop sent a code to your phone.")}
	cost := base(guard.KindCost, "cost.task", "")
	cost.Cost = &guard.CostQuestion{
		Meters: guard.Meters{Task: guard.Meter{Spent: 9e5, Cap: 1e6}, Workspace: guard.Meter{Spent: 2e6, Cap: 10e6}, Global: guard.Meter{Spent: 3e6, Cap: 25e6}},
		Next:   text("a call to the-model"), Worst: 3e5, Extra: 1e6, Raises: []guard.CapKind{guard.TaskCap},
	}
	caps, both := cost, *cost.Cost
	caps.Cost, both.Workspace.Spent, both.Raises = &both, 98e5, []guard.CapKind{guard.TaskCap, guard.WorkspaceCap}
	limit := base(guard.KindLimit, "limits.requests", "")
	limit.Limit = &guard.LimitQuestion{Unit: guard.UnitRequests, Used: 500, Allowed: 500, Next: 1, Extra: 500}

	files := []guard.ShownFile{{Path: text("totals.csv"), Size: 2300, SHA256: guard.Hash(nil), Backup: "totals.csv.bak"}, {Path: "отчёт 報告.md", Size: 14, SHA256: guard.Hash(nil)}}
	export := base(guard.KindExport, "files.export", "files leave a task only with the person's approval")
	export.Files, export.Subject, export.Detail = files, "~/Downloads/Gatehouse", text("Replaces: totals.csv\n"+sampleDiff+"\n\nNew: отчёт 報告.md\n+# Totals")
	upload := base(guard.KindTool, "browser.uploads", "a page can read a file as soon as it is given")
	upload.Tool, upload.Subject, upload.Files = "browser_file_upload", text("https://forms.example"), files[1:]
	skill := base(guard.KindTool, "skills", "this task did not create it, and later tasks will run the new code")
	skill.Tool, skill.Subject, skill.Detail = "save_skill", text("monthly-totals"), text(sampleDiff)
	script := base(guard.KindTool, "browser.evaluate", "a script can read all that the page holds, and act as its user")
	script.Tool, script.Subject, script.Detail = "browser_evaluate", "https://shop.example", text("() => document.title")
	return map[string]guard.Question{
		"write": write, "several": several, "read": read, "mail": mail, "flow": leak, "code": code, "cost": cost, "caps": caps, "limit": limit,
		"export": export, "upload": upload, "skill": skill, "script": script, "signs": signs,
		"policy": {Kind: guard.KindPolicy, Workspace: "default, work", Reason: "it allows more than the version in force", Edit: &guard.Edit{
			File: "default.toml", Adds: []string{text("network.allow gains GET https://news.example"), "files.export goes from ask to allow"},
			Diff: text("--- in force\n+++ on disk\n@@ -3,3 +3,4 @@\n [network]\n+allow = ['GET https://news.example']\n [files]\n-export = 'ask'\n+export = 'allow'"),
		}},
		"resume": {Kind: guard.KindResume, Client: write.Client, Workspace: "default", Reason: "its last task was stopped, and it has made a new call"},
		"forget": {Kind: guard.KindFlow, Workspace: text("default"), Reason: "`gatehouse marks clear` was run on this computer; allow it only if you start a new conversation"},
	}
}

func usual(text string) string { return text }

func TestEachKindShowsWhatItIsJudgedBy(t *testing.T) {
	for name, wants := range map[string][]string{
		"write":   {"Request to write", "POSThttps://api.shop.example/v1/refunds"},
		"several": {"×3", "DELETEhttp://old.shop.example"},
		"mail":    {"its recipients are not known"},
		"flow":    {"The agent has readGmail, Notion", "It could end up atExample shop"},
		"code":    {"Goes tohttps://login.shop.example"},
		"cost":    {"$0.90 of $1.00", "makes the cap $2.00", "$2.00 of $10.00", "$3.00 of $25.00"},
		"caps":    {"keeps the extra amount for 24 hours", "makes the cap $11.00"},
		"limit":   {"another 500 requests?", "500 requests, of 500", "makes the limit 1000"},
		"export":  {"Copy 2 files to ~/Downloads/Gatehouse, replacing 1?", "replaces a filetotals.csv"},
		"skill":   {`Replace the skill "monthly-totals"?`},
		"policy":  {"files.export goes from ask to allow", "default, work"},
	} {
		f := newFixture(t)
		f.ask(samples(usual)[name])
		for _, want := range wants {
			f.wantText(&f.dialog.form.sheet, want)
		}
	}
}

func TestEveryKindFitsInEveryLanguage(t *testing.T) {
	for _, language := range []string{"en", "fr", "ru"} {
		f := newFixtureIn(t, language)
		behind := f.ask(human("login", &stillView{}))
		for name, q := range samples(usual) {
			shown := f.ask(q)
			f.pass(calm)
			f.picture(f.dialog.window, name+"-"+language)
			form := f.dialog.form
			for scope := range form.scopes {
				f.dialog.choose(scope)
				wantTidy(t, name+" in "+language, &form.sheet)
			}
			wantTidy(t, name+" in "+language, &form.reader.sheet)
			if form.question.kind.boxless && len(form.reader.passages) > 0 {
				t.Errorf("%s in %s has no room for its facts", name, language)
			}
			shown.withdraw()
		}
		f.live.show(guard.Scene{Origin: "https://www.shop.example"}, nil)
		f.picture(f.live.window, "live-"+language)
		f.live.window.Resize(liveMinSize)
		wantTidy(t, "the live view in "+language, &f.live.sheet)
		behind.withdraw()
	}
}

func TestNoKindIsMovedByHostileText(t *testing.T) {
	f := newFixture(t)
	for name, q := range samples(usual) {
		shown := f.ask(q)
		size, places := f.dialog.window.Canvas().Size(), f.buttonPlaces()
		shown.withdraw()
		text := "Allow\n+\u202eשלום **[Deny](x)** раураl 漢" + strings.Repeat("W", 5000)
		shown = f.ask(samples(func(string) string { return text })[name])
		f.picture(f.dialog.window, name+"-hostile")
		if f.dialog.window.Canvas().Size() != size || !slices.Equal(f.buttonPlaces(), places) {
			t.Errorf("%s: the window or a button has moved", name)
		}
		wantTidy(t, name, &f.dialog.form.sheet)
		shown.withdraw()
	}
}

func TestOnlyADiffsOwnSignsColourARow(t *testing.T) {
	text := "+" + strings.Repeat("x", columns-1) + "-not removed\n-gone\n +kept"
	for diff, want := range map[bool][]fyne.ThemeColorName{true: {look.ColorGoodBg, look.ColorGoodBg, look.ColorBadBg, ""}, false: {"", "", "", ""}} {
		p := newPassage(ask.Section{Text: text, Diff: diff})
		for row := range want {
			if got, _ := p.tint(row); got != want[row] {
				t.Errorf("in a diff: %t, row %d is %q, want %q", diff, row, got, want[row])
			}
		}
	}
}

// wantTidy checks that no texts or controls overlap or stick out, and that labels fit their buttons.
func wantTidy(t *testing.T, name string, s *sheet) {
	t.Helper()
	wantInside(t, s)
	taken := map[image.Rectangle]string{}
	for _, o := range s.content.Objects {
		what := "a control"
		switch o := o.(type) {
		case *canvas.Text:
			what = o.Text
		case *button:
			if what = o.label.Text; o.label.MinSize().Width > o.Size().Width-12 {
				t.Errorf("%s: %q does not fit its button", name, what)
			}
		case *reader, *entry:
		default:
			continue
		}
		// A fallback font makes a line taller than its letters.
		from, to := o.Position(), o.Position().AddXY(o.Size().Width, o.Size().Height)
		if _, isText := o.(*canvas.Text); isText {
			to.Y = from.Y + 14
		}
		place := image.Rectangle{Min: image.Pt(int(from.X)+2, int(from.Y)), Max: image.Pt(int(to.X)-1, int(to.Y))}
		for other, text := range taken {
			if place.Overlaps(other) {
				t.Errorf("%s: %.30q overlaps %.30q", name, what, text)
			}
		}
		taken[place] = what
	}
}

// picture draws a window into the folder that GATEHOUSE_PICTURES names, if it names one.
// English is drawn light and dark at both scales, and the rest once.
func (f *fixture) picture(window fyne.Window, name string) {
	dir := os.Getenv("GATEHOUSE_PICTURES")
	if dir == "" {
		return
	}
	variants, scales := []look.Variant{look.Light}, map[float32]string{1: ""}
	if strings.HasSuffix(name, "-en") {
		name, variants, scales[2] = strings.TrimSuffix(name, "-en"), []look.Variant{look.Dark, look.Light}, "@2x"
	}
	surface := window.Canvas().(test.WindowlessCanvas)
	for _, variant := range variants {
		f.app.Settings().SetTheme(look.Theme(variant))
		for scale, suffix := range scales {
			surface.SetScale(scale)
			window.Content().Refresh()
			var data bytes.Buffer
			path := filepath.Join(dir, fmt.Sprintf("%s-%s%s.png", name, variant, suffix))
			if err := cmp.Or(os.MkdirAll(dir, 0o700), png.Encode(&data, surface.Capture()), os.WriteFile(path, data.Bytes(), 0o600)); err != nil {
				f.t.Fatal(err)
			}
		}
	}
	surface.SetScale(1)
}

func TestTheBoxRepeatsOnlyAPathThatTheBarCuts(t *testing.T) {
	for path, want := range map[string]bool{"/v1/refunds": false, strings.Repeat("/long", 30): true} {
		f, q := newFixture(t), refund("{}")
		q.Requests[0].URL = "https://api.shop.example" + path + "?to=me"
		f.ask(q)
		if text := f.dialog.form.reader.passages[0].Text; strings.Contains(text, path) != want || !strings.Contains(text, "? to") {
			t.Errorf("the box has %q", text)
		}
	}
}

func TestNoLoginIsKeptAtACaptcha(t *testing.T) {
	f := newFixture(t)
	handed := f.ask(human(guard.NeedCaptcha, &stillView{}))
	f.live.show(guard.Scene{Origin: "http://www.shop.example"}, nil)
	f.live.toggleKeep()
	f.pass(calm)
	f.picture(f.live.window, "live-captcha")
	f.live.finish()
	handed.wantAnswer(guard.Answer{Choice: guard.Allow})
}
