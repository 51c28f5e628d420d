package screen

import (
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"gatehouse/app/config"
	"gatehouse/app/editor"
	"gatehouse/app/ui/look"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

const (
	maxFaults     = 8
	maxSourceLine = 300
)

// OpenInEditor opens a file in the person's text editor or, failing that, shows where it is.
func (e *Env) OpenInEditor(path string) {
	go func() {
		if editor.Open(path) != nil {
			e.Do(func() { e.showPath(path) })
		}
	}()
}

func (e *Env) showPath(path string) {
	var dismiss func()
	dismiss = e.Sheet(Narrow, say.Text("No text editor was found"),
		look.Column(look.Gap, look.Text(say.Text("Open this file with any program that edits plain text:")), look.Card(look.Mono(path))),
		look.Button(say.Text("Close"), func() { dismiss() }),
		look.Primary(say.Text("Copy the path"), func() {
			fyne.CurrentApp().Clipboard().SetContent(path)
			dismiss()
		}))
}

// ShowStanding fills holder with why a file on disk is not the one in force, and hides it if it is.
func (e *Env) ShowStanding(holder *fyne.Container, s config.Standing) {
	var parts []fyne.CanvasObject
	for _, path := range s.Waiting {
		parts = append(parts, look.Banner(look.Caution,
			say.Text("An edit to %s allows more than before, and waits for your answer. What it adds is not in force, but the rules and limits that it tightens hold already.", filepath.Base(path))))
	}
	for _, path := range s.Refused {
		parts = append(parts, look.Banner(look.Caution,
			say.Text("An edit to %s was not approved. What it adds is not in force, but the rules and limits that it tightens hold until you undo it.", filepath.Base(path)),
			look.Button(say.Text("Ask me again"), func() { go e.Core.AskAgain(path) })))
	}
	if len(s.Faults) > 0 {
		news := say.Text("The file has an error. Its last good version, shown here, stays in force.")
		if !s.InForce {
			news = say.Text("The file has an error, and no earlier version is in force. No task can use it until it is mended.")
		}
		parts = append(parts, look.Banner(look.Bad, news), faults(s.Faults))
	}
	holder.Hidden = parts == nil
	look.Fill(holder, parts...)
}

func faults(all []config.Fault) fyne.CanvasObject {
	var rows []fyne.CanvasObject
	for _, fault := range all[:min(len(all), maxFaults)] {
		row := look.Column(look.Tight)
		if fault.Line > 0 {
			row.Add(look.Strong(say.Text("%s, line %d, column %d", filepath.Base(fault.File), fault.Line, fault.Column)).Line())
		}
		if fault.Source != "" {
			row.Add(look.Mono(plain.Clip(fault.Source, maxSourceLine)).In(theme.ColorNameError))
		}
		row.Add(look.Text(fault.Message))
		rows = append(rows, row)
	}
	if more := len(all) - maxFaults; more > 0 {
		rows = append(rows, look.Note(say.Count(more, "%d more error", "%d more errors")))
	}
	return look.List(rows...)
}
