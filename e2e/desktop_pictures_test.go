package e2e

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"gatehouse/app/agent/model"
	"gatehouse/app/agent/model/modeltest"
	"gatehouse/internal/xtest"
)

var picturesDir = flag.String("pictures", "", "the folder for the manual's pictures; scripts/pictures.sh sets it")

// studio is a seller's desktop at 200%.
type studio struct {
	*seat
	bank *server
}

func newStudio(t *testing.T, theme string) *studio {
	if *picturesDir == "" {
		t.Skip("`make pictures` runs this")
	}
	desktop, w := xtest.StartWith(t, xtest.Options{Scale: 2}), newWorld(t)
	desktop.StartTray(t)
	w.client, w.env = "Shop assistant", append(w.env, "FYNE_THEME="+theme)
	s := &studio{&seat{w, desktop, w.withShop("")}, newBank(t)}
	s.policy(fmt.Sprintf("[network]\ninternal = [%q]\ndeny = [\"DELETE %s\"]\n[services.shop]\nprice = { \"GET /v1/reports/**\" = 0.30 }\n", s.shop.host(), s.shop.URL))
	s.write("policies/books.toml", "version = 1\n"+sitePolicy(s.bank, ""))
	s.settings(patientAgents)
	return s
}

func (s *studio) take(name string, area image.Rectangle) {
	file, err := os.Create(filepath.Join(*picturesDir, name+".png"))
	must(s.t, err)
	must(s.t, errors.Join(png.Encode(file, s.desktop.Still(s.t, area)), file.Close()))
}

// portrait takes a window with the pointer out of it, once its buttons have woken.
func (s *studio) portrait(name string, window *xtest.Window) {
	window.Raise(s.t)
	s.desktop.Point(s.t, image.Pt(1600, 10))
	time.Sleep(2 * time.Second)
	s.take(name, window.Area())
}

// menuArea is the tray's icon with its open menu, which ends where the black desktop begins.
func (s *studio) menuArea() image.Rectangle {
	screen, inside := s.desktop.Still(s.t, xtest.Everything), image.Pt(20, 76)
	black, corner := color.RGBA{A: 0xff}, inside
	for screen.RGBAAt(corner.X, inside.Y) != black && corner.In(screen.Rect) {
		corner.X++
	}
	for screen.RGBAAt(inside.X, corner.Y) != black && corner.In(screen.Rect) {
		corner.Y++
	}
	return image.Rectangle{Min: image.Pt(2, 0), Max: corner}
}

func (s *studio) look(bot *agent, paths ...string) {
	for _, path := range paths {
		bot.call("fetch", args{"service": "shop", "url": path}).ok()
	}
}

func TestPicturesInLight(t *testing.T) {
	s := newStudio(t, "light")
	s.startTray()
	window := s.desktop.Wait(t, mainWindow)
	window.Click(t, "Skip for now")

	bot := s.agent()
	s.look(bot, "/v1/reports/returns")
	bot.call("fetch", args{"service": "shop", "url": "/v1/reviews/17", "method": "DELETE"}).fails("denied")
	refund := post("/v1/orders/2041/refund", `{"amount":24.90,"currency":"EUR","reason":"The teapot arrived broken."}`)
	refund["headers"] = args{"Content-Type": "application/json"}
	refunded := bot.start("fetch", refund)
	dialog := s.question("teapot")
	s.portrait("question", dialog)

	s.desktop.Point(t, s.desktop.OpenMenu(t, "Open Gatehouse"))
	s.take("tray", s.menuArea())
	s.desktop.Run(t, "xdotool", "key", "Escape")
	dialog.ClickUntil(t, "Allow once", dialog.Gone)
	refunded().ok()

	window.Click(t, "Shop assistant*")
	window.Await(t, "Allowed once")
	s.portrait("activity", window)
	s.takeLiveView()
}

func (s *studio) takeLiveView() {
	t := s.t
	s.client = "Bookkeeper"
	keeper := s.agent("--policy", "books")
	keeper.call("browser_navigate", args{"url": s.bank.URL + "/puzzle"}).ok()
	paused := keeper.start("pause_for_human", args{"kind": "captcha", "reason": "The bank wants a person before it shows the statement."})
	view := s.desktop.Wait(t, liveWindow)
	view.Await(t, "orange circle")
	s.desktop.Repeat(t, "a tile to be chosen", func() {
		if circles := view.Spots(t, orange); len(circles) > 0 {
			s.desktop.ClickAt(t, circles[0])
		}
	}, s.bank.arrived("POST", "/chosen", "1"))
	s.portrait("live", view)
	view.ClickUntil(t, "Done", view.Gone)
	paused().ok()
}

func TestPicturesInDark(t *testing.T) {
	s := newStudio(t, "dark")
	s.useModel(modeltest.New(t, modeltest.Anthropic,
		calls("fetch", `{"service":"shop","url":"/v1/orders"}`),
		calls("fetch", `{"service":"shop","url":"/v1/returns"}`),
		modeltest.Turn{Usage: model.Usage{Input: 16_400, Output: 300}, Text: "The shop took **€1,284.50** this week, from 42 orders.\n\n" +
			"- **Teapots** sold best: 17 orders, €423.30.\n- **Mugs** came next: 14 orders, €252.00.\n- One teapot arrived broken, and its buyer asks for a refund.\n\n" +
			"Shall I refund order `2041`? You will be asked before anything is sent."},
	), patientAgents)
	s.startTray()
	window := s.desktop.Wait(t, mainWindow)
	window.Click(t, "Skip for now")
	window.Click(t, "Chat")
	window.Click(t, "Enter sends*")
	window.Type(t, "How did the shop do this week?")
	window.Press(t, "Return")
	window.Await(t, "Shall I refund")
	s.portrait("chat", window)

	bot := s.agent()
	s.look(bot, "/v1/reports/sales", "/v1/reports/returns", "/v1/reports/stock")
	paid := bot.start("fetch", args{"service": "shop", "url": "/v1/reports/reviews"})
	dialog := s.question("to the task's cap")
	s.portrait("cost", dialog)
	dialog.Close(t)
	paid().fails("limit")
}
