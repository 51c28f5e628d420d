package sight

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/input"

	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
	"gatehouse/sandbox/fault"
)

// everything is all the text that an agent can get of the page.
func (v *visitor) everything() string {
	return strings.Join([]string{v.changes(), v.snapshot(), v.markdown(""), v.find("", ".")}, "\n")
}

func (v *visitor) enter(text string) {
	_, err := chrome.Call(v.ctx, v.tab.Session, input.InsertText, input.InsertTextParams{Text: text})
	v.check(err)
}

func shownPasswordsStayHidden(v *visitor) {
	const field = `<input id=p type=password name=pw>`
	for _, c := range []struct{ html, focus, show string }{
		{field, `p.focus()`, `p.type = "text"`},
		{field, `p.focus()`, `p.replaceWith(Object.assign(document.createElement("input"), {value: p.value}))`},
		{field, `p.focus()`, `p.replaceWith(Object.assign(document.createElement("button"), {textContent: p.value}))`},
		{`<input id=p autocomplete="section-a one-time-code">`, `p.focus()`, `p.removeAttribute("autocomplete")`},
		{`<div id=h></div>`, `var r = h.attachShadow({mode: "open"}); r.innerHTML = "` + field + `"; r.firstChild.focus()`, `r.firstChild.type = "text"`},
		{field + `<button aria-labelledby=p></button>`, `p.focus()`, `p.type = "button"`},
	} {
		v.open(`<input value=Public>` + c.html)
		v.run(c.focus)
		v.enter("hunter2-zq")
		v.run(c.show)
		shown := v.everything()
		v.lacks(shown, "hunter", "zq")
		v.has(shown, "Public", "<secret>")
		v.equal(v.find("hunt", ""), "# No matches.")
		v.equal(v.shows("hunt")+v.shows("public"), "falsetrue")
	}

	v.open(`<input id=a><input id=b value=typed-by-agent><p>typed-by-agent`)
	v.set.AddTyped(secrets.Typed{Value: "typed-by-agent"})
	v.check(v.sight.HideField(v.ctx, v.resolve("#a")))
	v.run(`a.value = "77"`)
	v.has(v.snapshot(), "- textbox: <secret>\n  - textbox: <secret>\n  - paragraph: typed-by-agent")
	// Were it a password field, an agent could keep what it types anywhere from the journal.
	v.equal(fmt.Sprint(v.resolve("#a").Secret, v.resolve("#b").Secret), "true false")
}

func echoedSecretsAreMasked(v *visitor) {
	const secret = "zq7  Horse&x"
	page := `<p>Hello zq7  Horse&amp;x!<p>zq<strong>7 Hor</strong>se&amp;x<p><a title="zq7  Horse&amp;x" href="/?p=zq7++Horse%26x"></a>` +
		`<p>` + base64.StdEncoding.EncodeToString([]byte(secret)) + `<p>Code 493 817<p><input value=4><input value=9><input value=3><input value=8><input value=1><input value=7>` +
		v.frame("other", `<select><option>zq7  Horse&amp;x</select>`) + `<p>` + strings.Repeat("-", 5995) + `zq7  Horse&amp;x`
	parts := []string{"zq7", "Hor", "enE3ICBIb3Jz", "493 817", `: "9"`}
	v.open(page)
	v.has(v.snapshot(), parts...)
	v.resolve(`a[title^=zq]`)

	v.set.Add(secret)
	v.set.Add("493817")
	v.open(page)
	shown := v.everything()
	v.lacks(shown, parts...)
	v.has(shown, "Hello <secret>!", "Code <secret>")
	v.equal(v.find("", "zq|Hor"), "# No matches.")
	v.equal(v.shows("zq7"), "false")
	v.equal(v.resolve("a").Label, `link "<secret>"`)
	for _, guess := range []string{`a[title^=zq]`, `a[title^=no]`, `a[title*/**/=zq]`} {
		_, err := v.sight.Resolve(v.ctx, v.tab, guess)
		v.fails(err, fault.Denied, "part of an attribute")
	}
}

func selectorsConfirmNoGuess(v *visitor) {
	page := `<input name=q value=tea><a title=4938 href=/next>Next</a>` +
		`<input id=first maxlength=1 autocomplete=one-time-code><input maxlength=1><input maxlength=1><input maxlength=1>`
	v.open(page)
	v.resolve(`[value=tea]`)
	v.resolve(`a[title="4938"]`)

	v.run(`document.querySelectorAll("[maxlength]").forEach((box, i) => box.setAttribute("value", "4938"[i]))`)
	v.check(v.sight.CollectSecrets(v.ctx, v.tab))
	for _, guess := range []string{`#first[value="4"]`, `#first[value="5"]`, `#first[VALUE="4"]`, `#first[\76 alue="4"]`, `a[title="4938"]`, `a[title="1111"]`} {
		_, err := v.sight.Resolve(v.ctx, v.tab, guess)
		v.fails(err, fault.Denied, "an attribute that holds a secret")
	}
	for _, harmless := range []string{`[name=q]`, `a[href="/next"]`, `#first[maxlength="1"]`, `a[title]`} {
		v.resolve(harmless)
	}
}

func secretsAreCollectedFromAllFrames(v *visitor) {
	v.set.AddTyped(secrets.Typed{Value: "the agent's"})
	v.open(`<input value=name><input type=password value=first><input type=password value="the agent's"><div id=h></div>` +
		v.frame("other", `<input maxlength=1 autocomplete=one-time-code value=1>`+strings.Repeat(`<input maxlength=1 value=2>`, 5)))
	v.run(`var r = h.attachShadow({mode: "closed"}); r.innerHTML = "<input type=password>"; r.firstChild.focus()`)
	v.enter("shut")
	v.check(v.sight.CollectSecrets(v.ctx, v.tab))
	v.equal(fmt.Sprint(slices.Sorted(slices.Values(v.set.Theirs()))), "[122222 first shut]")
}

func (v *visitor) picture(options ScreenshotOptions) image.Image {
	v.Helper()
	data, mediaType, err := v.sight.Screenshot(v.ctx, v.tab, options)
	v.text("", err)
	picture, format, err := image.Decode(bytes.NewReader(data))
	v.check(err)
	v.equal(mediaType, "image/"+format)
	return picture
}

func colour(picture image.Image, x, y int) string {
	switch r, g, b, _ := picture.At(x, y).RGBA(); {
	case r > 0xf000 && g < 0x1000:
		return "red"
	case r == g && g == b && r > 0x7000 && r < 0x9000:
		return "grey"
	}
	return "other"
}

func samePixels(a, b image.Image) bool {
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			if a.At(x, y) != b.At(x, y) {
				return false
			}
		}
	}
	return a.Bounds() == b.Bounds()
}

func picturesDoNotDependOnSecrets(v *visitor) {
	shoot := func(secret, public string) image.Image {
		fields := strings.ReplaceAll(`<style>* { transition: all 9s }</style><input type=password value=S><input value=S><input id=p type=password value=S-own>
			<input placeholder=S><p>Was S, <b>S</b></p><script>p.type = "text"</script>`, "S", secret)
		v.set.Add(secret)
		v.open(fields + v.frame("other", fields+public))
		before := v.run("document.body.innerHTML")
		picture := v.picture(ScreenshotOptions{})
		v.equal(v.run("document.body.innerHTML"), before)
		return picture
	}
	first := shoot("secret", "Public")
	if !samePixels(first, shoot("a-much-longer-one", "Public")) {
		v.Error("two passwords gave different pictures")
	}
	if samePixels(first, shoot("secret", "Other")) {
		v.Error("two public texts gave the same picture")
	}

	v.run(`new MutationObserver(() => { const b = document.querySelector("b").firstChild; if (b.data !== "secret") b.data = "secret" })
		.observe(document, {subtree: true, characterData: true})`)
	_, _, err := v.sight.Screenshot(v.ctx, v.tab, ScreenshotOptions{})
	v.fails(err, fault.Denied, "no screenshot was taken")
}

func picturesAreFramed(v *visitor) {
	v.open(`<div style="height: 40000px"></div>` + v.frame("other", `<p>Above</p><button style="width: 80px; height: 30px; border: 0; background: red"></button>`) + `<i></i>`)
	button := v.picture(ScreenshotOptions{Target: v.ref(v.snapshot(), "button")})
	v.equal(fmt.Sprint(button.Bounds().Max), "(80,30)")
	v.equal(colour(button, 1, 1)+colour(button, 78, 28), "redred")
	v.equal(fmt.Sprint(v.picture(ScreenshotOptions{FullPage: true, Type: "jpeg"}).Bounds().Dy()), fmt.Sprint(maxSide))
	for reason, options := range map[string]ScreenshotOptions{"not png": {Type: "gif"}, "not css": {Scale: "2"}, "either": {Target: "i", FullPage: true}} {
		_, _, err := v.sight.Screenshot(v.ctx, v.tab, options)
		v.fails(err, fault.Invalid, reason)
	}
	_, _, err := v.sight.Screenshot(v.ctx, v.tab, ScreenshotOptions{Target: "i"})
	v.fails(err, fault.NotFound, "not visible")
}
