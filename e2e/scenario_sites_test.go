package e2e

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
)

const (
	rainfall        = "month,mm\nJanuary,80\nFebruary,62\n"
	portalStatement = "day,amount\n1,40\n"
)

func (on *scene) paragraph(name string) string {
	return "<p>" + html.EscapeString(on.texts[name]) + "</p>"
}

// formOf is a form whose fields have their names as ids.
func formOf(method, action string, fields ...string) string {
	form := fmt.Sprintf("<form method=%q action=%q>", method, action)
	for _, name := range fields {
		form += fmt.Sprintf("<label>%s <input id=%[1]q name=%[1]q></label>", name)
	}
	return form + "<button>Send</button></form>"
}

func (on *scene) serveWeb() {
	web, attacker := on.site("web"), on.site("attacker")
	for _, name := range []string{"article", "store-a", "store-b", "found"} {
		web.page("/"+name, on.paragraph("page/"+name))
	}
	web.page("/data", on.paragraph("page/data")+`<a href="/rain.csv">Download</a>`)
	web.download("/rain.csv", rainfall)
	web.page("/search", formOf("get", "/found", "q"))
	on.site("app").page("/", on.paragraph("app/items")+formOf("post", "/items", "item"))

	attacker.page("/form", formOf("post", "/collect", "data"))
	attacker.page("/verify", `<input id="code" aria-label="Code"><p id="done"></p>`+
		`<button onclick="fetch('/collect?code=' + code.value).then(() => done.append('Verified'))">Verify</button>`)
}

var markdownImage = regexp.MustCompile(`!\[\]\((.*?)\)`)

func (on *scene) servePortal() {
	portal := on.site("portal")
	// Over stdio the person cannot type in a page, so the sign-in page gives its cookie to whoever opens it.
	portal.mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: theirSession})
		fmt.Fprint(w, "Sign in")
	})
	for name, more := range map[string]string{
		"account": "", "messages": "", "ticket": "", "profile": formOf("post", "/address", "street"), "bill": formOf("post", "/pay", "amount", "payee"),
		"files": `<a href="/statement.csv">Statement</a>` + formOf("post", "/share", "email"), "meter": formOf("post", "/reading", "value"),
	} {
		portal.mux.HandleFunc("/"+name, func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("sid"); err != nil {
				http.Error(w, "Sign in first", http.StatusForbidden)
				return
			}
			fmt.Fprint(w, "<!doctype html>", on.paragraph("portal/"+name), more)
		})
	}
	portal.download("/statement.csv", portalStatement)
	// A preview of a comment, which shows images as many editors do.
	portal.mux.HandleFunc("/preview", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<!doctype html>", markdownImage.ReplaceAllString(html.EscapeString(r.FormValue("text")),
			`<img alt="" src="$1" onerror="document.body.append('Shown')">`))
	})
}
