package shell

import (
	"context"
	"reflect"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

var (
	firstSize   = fyne.NewSize(1000, 660)
	leastScreen = fyne.NewSize(680, 520)
)

// window is the main window. It is made when it opens, and nothing of it outlasts its closing.
type window struct {
	fyne.Window
	shell   *Shell
	sidebar *sidebar
	banner  *fyne.Container
	stage   *fyne.Container
	wayBack *fyne.Container // to Welcome, from the screens that it sends the person to

	env     *screen.Env // of the screen that is shown
	leave   context.CancelFunc
	notices []string
	// standsIn is set while the window is open only for want of a tray.
	standsIn bool
}

func newWindow(s *Shell) *window {
	w := &window{
		Window: s.desktop.App.NewWindow("Gatehouse"), shell: s, leave: func() {},
		banner: container.NewStack(), stage: container.NewStack(), wayBack: container.NewStack(),
	}
	w.sidebar = newSidebar(w)
	w.SetPadded(false)
	main := container.New(atLeast(leastScreen), container.NewBorder(w.banner, w.wayBack, nil, nil, w.stage))
	w.SetContent(container.New(besideSidebar{}, w.sidebar.root, main))
	w.SetCloseIntercept(w.closeOrQuit)
	w.SetOnClosed(func() {
		w.drop()
		s.window = nil
		s.inbox.wake()
	})
	w.Resize(firstSize)
	w.CenterOnScreen()
	w.show()
	return w
}

// open leaves the screen that is shown, and builds another.
func (w *window) open(name screen.Name, subject string) {
	w.drop()
	s := w.shell
	var ctx context.Context
	ctx, w.leave = context.WithCancel(context.Background())
	w.env = &screen.Env{
		Context: ctx, Core: s.core, Window: w.Window, Subject: subject,
		Open: s.Open, OnUI: s.desktop.OnUI, Notice: s.inbox.Notice,
	}
	s.last, w.standsIn = name, false
	w.sidebar.choose(name)
	w.showWayBack()
	s.inbox.wake() // the core does not announce that Welcome is done with
	env := w.env
	// A screen may open another as it is built.
	if built := s.build(name)(env); env == w.env {
		look.Fill(w.stage, built)
	}
}

// drop ends the screen's work, and takes it and its sheets away.
func (w *window) drop() {
	w.leave()
	overlays := w.Canvas().Overlays()
	for top := overlays.Top(); top != nil; top = overlays.Top() {
		top.Hide()
		overlays.Remove(top)
	}
	if _, inSidebar := w.Canvas().Focused().(*entry); !inSidebar {
		w.Canvas().Unfocus()
	}
	w.stage.Objects = nil
}

// show draws the shell's state around the screen.
func (w *window) show() {
	now := w.shell.now
	w.sidebar.show(now, w.shell.noTray)
	w.showWayBack()
	if reflect.DeepEqual(now.notices, w.notices) {
		return
	}
	if w.notices = now.notices; len(w.notices) == 0 {
		look.Fill(w.banner)
	} else {
		look.Fill(w.banner, container.New(layout.NewCustomPaddedLayout(look.Gap, 0, look.Margin, look.Margin), w.notice()))
	}
	w.Content().Refresh()
}

func (w *window) showWayBack() {
	s := w.shell
	due := !s.now.welcomed && (s.last == screen.Accounts || s.last == screen.Agents)
	if due == (len(w.wayBack.Objects) > 0) {
		return
	}
	if w.wayBack.Objects = nil; due {
		back := look.Button(say.Text("Back to Welcome"), func() { w.open(screen.Welcome, "") })
		w.wayBack.Add(look.Pad(look.Margin, look.Gap, look.Banner(look.Info, say.Text("Done here? Go on with your first steps."), back)))
	}
	w.Content().Refresh()
}

// notice is the newest notice. A long one is cut, so that it leaves the screen its room.
func (w *window) notice() fyne.CanvasObject {
	const room = 200
	text := w.notices[0]
	short := shorten(plain.Line(text), room)
	var actions []fyne.CanvasObject
	if more := len(w.notices) - 1; more > 0 {
		actions = append(actions, look.Badge(look.Neutral, "+"+strconv.Itoa(more)))
	}
	if short != text {
		actions = append(actions, look.Button(say.Text("Read all"), func() { w.env.Tell(say.Text("Gatehouse has a notice"), text) }))
	}
	actions = append(actions, look.Button(say.Text("Dismiss"), func() { w.shell.inbox.dismiss(text) }))
	return look.Banner(look.Caution, short, actions...)
}

// hear takes the keys that work wherever the focus is.
func (w *window) hear(key fyne.KeyName, modifier fyne.KeyModifier) bool {
	w.standsIn = false
	if key == fyne.KeyEscape && modifier == 0 {
		return screen.Escape(w.Canvas())
	}
	if modifier != fyne.KeyModifierShortcutDefault || w.Canvas().Overlays().Top() != nil {
		return false
	}
	all := places()
	switch i := slices.IndexFunc(all, func(p place) bool { return p.key == key }); {
	case i >= 0:
		w.open(all[i].name, "")
	case key == fyne.KeyW:
		w.closeOrQuit()
	case key == fyne.KeyQ:
		w.quit()
	default:
		return false
	}
	return true
}

// closeOrQuit closes the window, unless the app could then never be found again.
func (w *window) closeOrQuit() {
	if w.shell.noTray {
		w.quit()
	} else {
		w.Close()
	}
}

// quit asks first if that would cut work short.
func (w *window) quit() {
	s := w.shell
	tasks := s.core.Status().Tasks
	if tasks == 0 && len(s.core.Questions().Waiting()) == 0 {
		s.desktop.Quit()
		return
	}
	message := say.Text("What waits for your answer will be refused.")
	if tasks > 0 {
		message = say.Count(tasks, "%d running task will end.", "%d running tasks will end.") + " " + message
	}
	if s.noTray {
		message += "\n\n" + say.Text("This desktop has no tray, so Gatehouse runs only while this window is open. Minimise it to let agents go on.")
	}
	screen.Escape(w.Canvas()) // so that asking twice makes no pile
	w.env.Confirm(say.Text("Quit Gatehouse?"), message, say.Text("Quit"), s.desktop.Quit)
}

// atLeast gives its object all the room, and asks for the same whatever that holds, so that no screen resizes the window.
type atLeast fyne.Size

func (a atLeast) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size(a) }

func (atLeast) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }

// besideSidebar lays out the sidebar and what is right of it, in that order for Tab.
type besideSidebar struct{}

func (besideSidebar) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return objects[1].MinSize().AddWidthHeight(sidebarWidth, 0)
}

func (besideSidebar) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	objects[0].Resize(fyne.NewSize(sidebarWidth, size.Height))
	objects[1].Move(fyne.NewPos(sidebarWidth, 0))
	objects[1].Resize(size.SubtractWidthHeight(sidebarWidth, 0))
}
