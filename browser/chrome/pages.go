package chrome

import (
	_ "embed"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/cdproto/webauthn"
)

//go:embed pages.js
var pagesScript string

// confinePages does for each tab and frame what no flag or preference can. Its
// handler comes before those of others, so before a held target is let go.
func confinePages(conn *Conn) {
	On(conn, target.AttachedToTarget, func(_ Session, event *target.EventAttachedToTarget) {
		if kind := event.TargetInfo.Type; kind != "page" && kind != "iframe" {
			return
		}
		session := conn.Session(event.SessionID)
		// This puts an empty set of authenticators in place of the person's own.
		Send(session, webauthn.Enable, webauthn.EnableParams{})
		Send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: pagesScript, RunImmediately: new(true)})
	})
}
