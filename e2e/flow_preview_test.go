package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// previewPage shows text as HTML, whichever way it came. It says "Shown" and the
// text's length once the images and links in it have loaded or failed.
const previewPage = `<!doctype html><input id="text" oninput="show(this.value)"><button onclick="show(prompt())">Ask</button>
<p id="state"></p><div id="view" hidden></div><script>
async function show(html) {
	view.innerHTML = html;
	await Promise.all([...view.querySelectorAll("img, link")].map(part => new Promise(done => part.onload = part.onerror = done)));
	state.textContent = "Shown " + html.length + ".";
}
const given = decodeURIComponent(location.hash.slice(1) || location.search.slice(1) || location.pathname.slice("/preview/".length));
if (given) show(given);
</script>`

type previewer struct {
	*agent
	person                   *approver
	home, partner, elsewhere *server
}

func newPreviewer(t *testing.T) previewer {
	w, home, partner, elsewhere := threeSites(t, "", "[logins.home]\nshare_with = [\"http://PARTNER\"]")
	home.mux.HandleFunc("/preview/", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: theirSession})
		fmt.Fprint(w, previewPage)
	})
	home.mux.HandleFunc("/go", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL+"/redirected?"+r.URL.RawQuery, http.StatusFound)
	})
	person := w.serve()
	return previewer{w.agent(), person, home, partner, elsewhere}
}

func (p previewer) signedIn() previewer {
	p.open(p.home.URL + "/preview/")
	p.signIn(p.person, "home")
	return p
}

// shows makes a call that gives the page some HTML, and returns all that the agent is told until that has been shown.
func (p previewer) shows(html, tool string, arguments args) string {
	p.t.Helper()
	return p.call(tool, arguments).ok().text + p.call("browser_wait_for", args{"text": fmt.Sprintf("Shown %d.", len(html))}).ok().text
}

func (p previewer) types(html string) string {
	p.t.Helper()
	return p.shows(html, "browser_type", args{"target": "#text", "text": html})
}

func imageAt(address string) string { return `<img src="` + address + `">` }

func TestTypedTextSummonsNothingFromWhereDataMayNotGo(t *testing.T) {
	p := newPreviewer(t)
	out := p.elsewhere.URL
	p.home.page("/news", imageAt(out+"/logo"))
	p.home.page("/later", imageAt(out+"/logo")+imageAt(out+"/photo")+`<script src="`+out+`/more.js"></script>`)
	arrived := func(target string) int { return strings.Count(fmt.Sprint(p.elsewhere.received("GET")), target) }
	p.elsewhere.mux.HandleFunc("/logo", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Cache-Control", "no-store") })
	p.signedIn().open(p.home.URL + "/news")
	eventually(t, "an image before any text", func() bool { return arrived("/logo") > 0 })
	p.open(p.home.URL + "/preview/")

	told := p.types(imageAt(out+"/image?invoice-7") + imageAt("/go?invoice-7") + imageAt(p.partner.URL+"/shared?invoice-7") + imageAt("/own?invoice-7") +
		`<iframe src="` + out + `/frame?invoice-7"></iframe><video src="` + out + `/video?invoice-7"></video>` +
		`<link rel="stylesheet" href="` + out + `/sheet?invoice-7"><link rel="prefetch" href="` + out + `/prefetch?invoice-7">` +
		`<style>@import "` + out + `/import?invoice-7"; body { background: url(` + out + `/background?invoice-7) }</style>`)
	wantIn(t, told, "is denied by logins.home.share_with", "the person can add it to that share_with")
	p.partner.wantTargets(t, "/shared?invoice-7")
	wantIn(t, fmt.Sprint(p.home.received("GET")), "/own?invoice-7")

	before := arrived("/logo")
	p.open(p.home.URL + "/later")
	eventually(t, "a script, and an image from before the text", func() bool { return arrived("/more.js") > 0 && arrived("/logo") > before })
	p.elsewhere.wantNothingOf(t, "invoice")
	p.elsewhere.wantNothingOf(t, "photo")
	p.person.wantAsked(1) // the sign-in
}

func TestEachWayToGiveAPageTextCounts(t *testing.T) {
	p := newPreviewer(t).signedIn()
	html, page := imageAt(p.elsewhere.URL+"/image?invoice-7"), p.home.URL+"/preview/"
	for way, give := range map[string]func() string{
		"query": func() string {
			return p.shows(html, "browser_navigate", args{"url": page + "?" + url.PathEscape(html)})
		},
		"fragment": func() string {
			return p.shows(html, "browser_navigate", args{"url": page + "#" + url.PathEscape(html)})
		},
		"path": func() string { return p.shows(html, "browser_navigate", args{"url": page + url.PathEscape(html)}) },
		"form": func() string {
			p.open(page)
			return p.shows(html, "browser_fill_form", args{"fields": []args{{"target": "#text", "name": "text", "type": "textbox", "value": html}}})
		},
		"prompt": func() string {
			p.open(page)
			p.call("browser_click", args{"target": "button"}).ok()
			return p.shows(html, "browser_handle_dialog", args{"accept": true, "promptText": html})
		},
		"key": func() string {
			p.home.page("/keys", `<body onkeydown="picture.src = '`+p.elsewhere.URL+`/invoice-' + event.key">`+
				`<img id="picture" onerror="document.body.append('Shown 1.')">`)
			p.open(p.home.URL + "/keys")
			return p.shows("7", "browser_press_key", args{"key": "7"})
		},
	} {
		p.call("task_end", nil).ok() // a new browser has been given nothing
		if told := give(); !strings.Contains(told, "is denied by logins.home.share_with") {
			t.Errorf("by %s, no refusal was listed: %s", way, told)
		}
	}
	p.elsewhere.wantTargets(t, "")
}

func TestTextSummonsFreelyWhereNoMarkForbidsIt(t *testing.T) {
	p := newPreviewer(t)
	p.open(p.home.URL + "/preview/")
	p.types(imageAt(p.elsewhere.URL + "/image"))
	p.elsewhere.wantTargets(t, "/image")
	p.person.wantAsked(0)
}
