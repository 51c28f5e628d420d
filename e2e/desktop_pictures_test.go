package e2e

import (
	"errors"
	"flag"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"gatehouse/app/agent/model/modeltest"
	"gatehouse/internal/xtest"
)

var picturesDir = flag.String("pictures", "", "the folder for the manual's pictures; scripts/pictures.sh sets it")

// blue is the main button's colour, near enough in either theme.
var blue = color.RGBA{R: 0x35, G: 0x65, B: 0xd8}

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
	s.policy(`[network]
internal = ["` + s.shop.host() + `", "` + s.bank.host() + `"]
allow = ["GET ` + s.bank.URL + `", "POST ` + s.bank.URL + `"]
deny = ["https://collect.example"]
[services.shop]
price = { "GET /v1/reports/**" = 0.30 }
`)
	s.settings(patientAgents)
	return s
}

func (s *studio) take(name string, area image.Rectangle) {
	file, err := os.Create(filepath.Join(*picturesDir, name+".png"))
	must(s.t, err)
	must(s.t, errors.Join(png.Encode(file, s.desktop.Still(s.t, area)), file.Close()))
}

// portrait takes a window with the pointer out of it. One with a button that is at first
// disabled is taken once that has turned blue.
func (s *studio) portrait(name string, window *xtest.Window, awaitButton bool) {
	window.Raise(s.t)
	s.desktop.Point(s.t, image.Pt(1600, 10))
	s.desktop.Until(s.t, "the main button", func() bool { return !awaitButton || len(window.Spots(s.t, blue)) > 0 })
	s.take(name, window.Area())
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

	s.client = "Bookkeeper"
	keeper := s.agent()
	keeper.call("browser_navigate", args{"url": s.bank.URL + "/puzzle"}).ok()
	paused := keeper.start("pause_for_human", args{"kind": "captcha", "reason": "The bank wants a person before it shows the statement."})
	view := s.desktop.Wait(t, liveWindow)
	view.Await(t, "orange circle")
	s.desktop.Repeat(t, "a tile to be chosen", func() {
		if circles := view.Spots(t, orange); len(circles) > 0 {
			s.desktop.ClickAt(t, circles[0])
		}
	}, s.bank.arrived("POST", "/chosen", "1"))
	s.portrait("live", view, true)
	view.ClickUntil(t, "Done", view.Gone)
	paused().ok()
	keeper.call("task_end", nil).ok()

	s.client = "Shop assistant"
	bot := s.agent()
	s.look(bot, "/v1/orders", "/v1/reports/returns")
	bot.call("fetch", args{"url": "https://collect.example/orders", "method": "POST", "body": "[]"}).fails("denied")
	refund := post("/v1/orders/2041/refund", `{"amount":24.90,"currency":"EUR","reason":"The teapot arrived broken."}`)
	refund["headers"] = args{"Content-Type": "application/json"}
	refunded := bot.start("fetch", refund)
	dialog := s.question("teapot")
	s.portrait("question", dialog, true)

	s.desktop.Point(t, s.desktop.OpenMenu(t, "Open Gatehouse"))
	s.take("tray", image.Rect(0, 0, 640, 640))
	s.desktop.Run(t, "xdotool", "key", "Escape")
	dialog.ClickUntil(t, "Allow once", dialog.Gone)
	refunded().ok()

	window.Click(t, "Shop assistant*")
	window.Await(t, "refund")
	s.portrait("activity", window, false)
}

func TestPicturesInDark(t *testing.T) {
	s := newStudio(t, "dark")
	s.useModel(modeltest.New(t, modeltest.Anthropic,
		calls("fetch", `{"service":"shop","url":"/v1/orders"}`),
		calls("fetch", `{"service":"shop","url":"/v1/returns"}`),
		modeltest.Turn{Text: "The shop took **€1,284.50** this week, from 42 orders.\n\n" +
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
	s.portrait("chat", window, false)

	bot := s.agent()
	s.look(bot, "/v1/reports/sales", "/v1/reports/returns", "/v1/reports/stock")
	paid := bot.start("fetch", args{"service": "shop", "url": "/v1/reports/reviews"})
	dialog := s.question("to the task's cap")
	s.portrait("cost", dialog, true)
	dialog.Close(t)
	paid().fails("limit")
}
