package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"gatehouse/browser/secrets"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
	"gatehouse/vault"
)

// What pages can add to one task's record.
const (
	maxPageErrors  = 200
	maxScreenshots = 500
	maxRecorded    = 2000 // bytes of one text
)

// journal records what is done in a browser. Its requests, downloads and
// questions are recorded where they are decided.
type journal struct {
	guard       *guard.Guard
	dir         string // the task's folder
	pageErrors  atomic.Int32
	screenshots int
}

// actionRow is one call, as it was carried out.
type actionRow struct {
	Tool    string   `json:"tool"`
	Origin  string   `json:"origin,omitempty"` // of the frame that it was done in
	Targets []string `json:"targets,omitempty"`
	// Input is what was typed, pressed or chosen, or the address that was opened.
	Input []string `json:"input,omitempty"`
	// Page is the tab's address afterwards.
	Page       string     `json:"page,omitempty"`
	Code       fault.Code `json:"code,omitempty"`
	Screenshot string     `json:"screenshot,omitempty"`
}

func (j *journal) text(text string) string { return plain.Clip(j.guard.Mask(text), maxRecorded) }

func (j *journal) action(v *visit, err error) {
	row := v.row
	if v.tab != nil {
		row.Page = j.guard.RecordedURL(v.tab.Main.Document().URL)
	}
	if err != nil {
		row.Code = fault.From(err, fault.Network).Code
	}
	for i, target := range row.Targets {
		row.Targets[i] = j.text(target)
	}
	j.guard.Recorder.Append("browser", row)
}

func (j *journal) pageError(tab *tabs.Tab, text string) {
	if j.pageErrors.Add(1) <= maxPageErrors {
		j.guard.Recorder.Append("page_error", map[string]string{"origin": tab.Main.Document().Origin, "error": j.text(text)})
	}
}

// noteInput records text that the agent enters.
func (v *visit) noteInput(text string) {
	v.row.Input = append(v.row.Input, v.browser.journal.text(text))
}

// noteTyped records text that is typed in a field, unless that is one for a password or code.
func (v *visit) noteTyped(field sight.Element, text string) {
	if field.Secret {
		v.browser.config.Secrets.AddTyped(secrets.Typed{Field: field.Name, Value: text})
		text = vault.Marker
	}
	v.noteInput(text)
}

// planPicture does what browser.screenshots says. The page that a
// question was about is gone by the time of the answer, so for "approvals" the
// picture is taken before each action, and kept if the action raised a question.
func (v *visit) planPicture(ctx context.Context, how manner) (keep func()) {
	config := v.browser.config
	switch mode := config.Guard.Rules().Policy.Browser.Screenshots; {
	case how.quiet || mode == "none":
		return func() {}
	case mode == "all":
		return func() { v.keepPicture(v.picture(ctx)) }
	}
	before, asked := v.picture(ctx), config.Asked()
	return func() {
		if config.Asked() > asked {
			v.keepPicture(before)
		}
	}
}

// picture returns the page with its secrets covered, or nil if it cannot be seen now.
func (v *visit) picture(ctx context.Context) (image []byte) {
	if v.tab == nil || v.browser.journal.screenshots >= maxScreenshots {
		return nil
	}
	_ = v.look(ctx, func(ctx context.Context) (err error) {
		image, _, err = v.sight.Screenshot(ctx, v.tab, sight.ScreenshotOptions{Type: "jpeg"})
		return err
	})
	return image
}

func (v *visit) keepPicture(image []byte) {
	j := &v.browser.journal
	name := fmt.Sprintf("screenshots/%04d.jpg", j.screenshots+1)
	path := filepath.Join(j.dir, name)
	if image != nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil && os.WriteFile(path, image, 0o600) == nil {
		j.screenshots++
		v.row.Screenshot = name
	}
}
