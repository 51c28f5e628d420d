package activity

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/kept"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/sandbox/files"
)

// maxOffered bounds the menu of files. The others come up as these are dealt with.
const maxOffered = 100

// ReviewFiles opens the review of a task's files, one at a time.
func ReviewFiles(env *screen.Env, taskID string) { (&fileSheet{env: env, task: taskID}).open("") }

type fileSheet struct {
	env  *screen.Env
	task string
	// news says what became of the last file.
	news string

	folder  kept.Folder
	waiting []files.File
	file    files.File
	review  kept.Review
	problem error // why the file cannot be exported
	dismiss func()
}

// open shows the file at path, or else the first that waits.
func (s *fileSheet) open(path string) {
	ctx := context.WithoutCancel(s.env.Context)
	s.env.Act(say.Text("This could not be read"), func() (err error) {
		if s.folder, err = s.env.Core.TaskFiles(ctx, s.task); err != nil {
			return err
		}
		if s.waiting = s.folder.Waiting(); len(s.waiting) > 0 {
			s.file = s.waiting[max(0, slices.IndexFunc(s.waiting, func(file files.File) bool { return file.Path == path }))]
			s.review, s.problem = s.folder.Review(ctx, s.file.Path)
		}
		return nil
	}, s.show)
}

func (s *fileSheet) show() {
	body := look.Column(look.Gap)
	if s.news != "" {
		body.Add(look.Banner(look.Good, s.news))
	}
	leave := look.Button(say.Text("Close"), func() { s.dismiss() })
	if len(s.waiting) == 0 {
		body.Add(look.Text(say.Text("No file is waiting for review.")))
		s.dismiss = s.env.Sheet(screen.Narrow, say.Text("Files"), body, leave)
		return
	}
	body.Add(look.Row(s.picker(), look.Note(say.Size(s.file.Size)).Word()))
	export := look.Primary(say.Text("Export"), func() {
		s.finish(say.Text("Exported to %s", s.review.To), func() error { return s.folder.Export(context.WithoutCancel(s.env.Context), s.review) })
	})
	if s.problem != nil {
		body.Add(look.Banner(look.Bad, s.problem.Error()))
		export.Disable()
	} else {
		afterPause(s.env, export)
		if s.review.Backup != "" {
			body.Add(look.Banner(look.Caution, say.Text("This replaces a file of yours, of which a backup is kept.")))
		}
		// The place comes first, so that a long file cannot push it out of sight.
		body.Add(look.Column(look.Tight, look.Note(say.Text("It would be saved as")), look.Mono(s.review.To)))
		body.Add(look.Code(s.review.Text))
	}
	discard := look.Button(say.Text("Discard"), func() {
		s.env.Confirm(say.Text("Discard this file?"), say.Text("%s will be deleted for good.", s.file.Path), say.Text("Discard"), func() {
			s.finish(say.Text("Discarded %s", s.file.Path), func() error { return s.folder.Discard(s.file.Path) })
		})
	})
	s.dismiss = s.env.Sheet(screen.Broad, say.Count(len(s.waiting), "%d file to review", "%d files to review"), body, leave, discard, export)
}

func (s *fileSheet) picker() fyne.CanvasObject {
	if len(s.waiting) == 1 {
		return look.Strong(s.file.Path).Line()
	}
	picker := &widget.Select{Selected: plain.Line(s.file.Path)}
	for _, file := range s.waiting[:min(len(s.waiting), maxOffered)] {
		picker.Options = append(picker.Options, plain.Line(file.Path))
	}
	picker.OnChanged = func(string) {
		s.dismiss()
		s.news = ""
		s.open(s.waiting[picker.SelectedIndex()].Path)
	}
	picker.ExtendBaseWidget(picker)
	return look.Edged(picker)
}

// finish deals with the file, and goes on to the next.
func (s *fileSheet) finish(news string, work func() error) {
	s.dismiss()
	s.env.Act(say.Text("Nothing was changed"), work, func() {
		s.news = news
		s.open("")
	})
}
