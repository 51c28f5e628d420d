package question

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// A kind is how one sort of question is told from the others at a glance.
type kind struct {
	name   string
	icon   fyne.Resource
	tone   look.Tone
	height float32 // of the window, less what its answers need beside the footer
	// boxless is set if the question has no outside text to read.
	boxless bool
}

func kindOf(q guard.Question) kind {
	const tall, medium = 620, 540
	switch {
	case q.Flow != nil:
		return kind{say.Text("Private data may leave"), theme.VisibilityIcon(), look.Bad, 584, false}
	case q.Human != nil:
		return kind{say.Text("Over to you"), theme.LoginIcon(), look.Info, 420, false}
	case q.Cost != nil:
		return kind{say.Text("Cost cap reached"), capIcon, look.Caution, 470, true}
	case q.Limit != nil:
		return kind{say.Text("Limit reached"), theme.MediaPauseIcon(), look.Caution, 320, true}
	case q.Kind == guard.KindResume:
		return kind{say.Text("Work is stopped"), theme.MediaPlayIcon(), look.Good, 244, true}
	case q.Kind == guard.KindFlow:
		return kind{say.Text("New conversation"), theme.HistoryIcon(), look.Caution, 256, true}
	case q.Kind == guard.KindPolicy:
		return kind{say.Text("Wider permissions"), theme.SettingsIcon(), look.Bad, medium, false}
	case q.Kind == guard.KindExport:
		return kind{say.Text("Files for your computer"), theme.DownloadIcon(), look.Good, tall, false}
	case q.Tool == "browser_file_upload":
		return kind{say.Text("Files for a web page"), theme.UploadIcon(), look.Caution, 480, false}
	case q.Tool == "save_skill":
		return kind{say.Text("Change to a skill"), theme.DocumentCreateIcon(), look.Caution, medium, false}
	case len(q.Requests) == 0:
		return kind{say.Text("Use of a tool"), theme.ComputerIcon(), look.Caution, medium, false}
	case slices.ContainsFunc(q.Requests, func(r guard.ShownRequest) bool { return r.Write }):
		return kind{say.Text("Request to write"), theme.MailSendIcon(), look.Info, 580, false}
	}
	return kind{say.Text("Request to read"), theme.SearchIcon(), look.Info, 480, false}
}

var capIcon = fyne.NewStaticResource("cap.svg", []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">`+
	`<path d="M4 14h4v7H4z"/><path d="M10 9h4v12h-4z"/><path d="M16 6h4v15h-4z"/><path d="M2 2h20v2H2z"/></svg>`))

func (k kind) drawIcon(p *pen, x, y, size float32) {
	p.box(k.tone.Fill, size/4, x, y, size, size)
	p.icon(k.icon, k.tone.Text, x+size/5, y+size/5, size*3/5)
}

// drawMore draws a pill that ends at x, if other questions wait.
func drawMore(p *pen, more int, x, y float32) {
	if more > 0 {
		text := say.Count(more, "%d more waiting", "%d more waiting")
		width := noticeFont.width(text) + 20
		p.box(look.ColorChosen, 10, x-width, y, width, 20)
		p.text(noticeFont, text, x-width+10, y+2)
	}
}
