package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/target"

	"gatehouse/browser/boundary"
	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
)

// report words a visit for the agent, in sections as Playwright MCP has them.
func (v *visit) report(refusals boundary.Report) string {
	var out strings.Builder
	section := func(title, text string) {
		if text = strings.TrimRight(text, "\n"); text != "" {
			fmt.Fprintf(&out, "### %s\n%s\n", title, text)
		}
	}
	section("Result", v.result.Text)
	section("Refused", refusals.Text())
	section("Events", bullets(v.events()))
	section("Open tabs", v.tabList)
	if v.tab != nil {
		section("Page", v.page())
		section("Modal state", bullets(v.modals()))
	}
	if v.snapshot != "" {
		section("Snapshot", "```yaml\n"+strings.TrimRight(v.snapshot, "\n")+"\n```")
	}
	return strings.TrimRight(out.String(), "\n")
}

func bullets(lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString("- " + strings.TrimPrefix(line, "- ") + "\n")
	}
	return out.String()
}

func (v *visit) events() []string {
	events := slices.Concat(v.notes, v.outcome.Notes(), v.boundary.TakeUnanswered())
	v.notes = nil
	for _, download := range v.downloads.Take() {
		events = append(events, download.Text())
	}
	if refused := v.tabs.TakeRefused(); refused > 0 {
		events = append(events, fmt.Sprintf("%d new tabs were closed at once, because limits.tabs are open. Close some with browser_tabs.", refused))
	}
	return events
}

// page gives the page's address and title, unless they are as the agent last saw them.
func (v *visit) page() string {
	var text string
	if v.snapshot != "" {
		heading := fmt.Sprintf("- Page URL: %s\n- Page Title: %s\n", v.line(v.tab.Main.Document().URL), v.line(v.title))
		if heading != v.heading || v.outcome.Navigated {
			text, v.heading = heading, heading
		}
	}
	if status := v.outcome.Status; v.outcome.Navigated && status >= 400 {
		text += fmt.Sprintf("- HTTP status: %d\n", status)
	}
	if errors, warnings := v.driver.NewErrors(v.tab); errors+warnings > 0 {
		text += fmt.Sprintf("- Console: %d errors, %d warnings\n", errors, warnings)
	}
	return text
}

func (v *visit) modals() (modals []string) {
	if dialog := v.driver.Dialog(v.tab); dialog != nil {
		modals = append(modals, fmt.Sprintf("[%s]: can be handled by browser_handle_dialog", dialog))
	}
	if v.driver.Chooser(v.tab) != nil {
		modals = append(modals, "[File chooser]: can be handled by browser_file_upload")
	}
	return modals
}

// line makes one bounded line of a page's text. It is masked before it is cut,
// since a part of a secret would not be recognised.
func (v *visit) line(text string) string {
	return plain.Line(plain.Clip(v.browser.config.Guard.Mask(text), 500))
}

// titleOf asks the browser, which answers even when the page does not.
func (v *visit) titleOf(ctx context.Context, tab *tabs.Tab) string {
	got, err := chrome.Call(ctx, v.process.Browser(), target.GetTargetInfo, target.GetTargetInfoParams{TargetID: tab.ID})
	if err != nil {
		return ""
	}
	return got.TargetInfo.Title
}

// readTitle asks the page, since the browser hears of a new title late.
func (v *visit) readTitle(ctx context.Context) {
	_ = v.tab.Main.Call(ctx, &v.title, `() => document.title.slice(0, 5000)`) // a page may go without one
}

func (v *visit) describeTabs(ctx context.Context) {
	var lines []string
	for index, tab := range v.tabs.List() {
		state := ""
		if tab == v.instance.tab {
			state = "(current) "
		}
		if tab.Crashed() {
			state += "(crashed) "
		}
		lines = append(lines, fmt.Sprintf("%d: %s[%s](%s)", index, state, v.line(v.titleOf(ctx, tab)), v.line(tab.Main.Document().URL)))
	}
	v.tabList = bullets(lines)
}
