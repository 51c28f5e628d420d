package chrome_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"gatehouse/browser/browsertest"
	"gatehouse/browser/chrome"
)

func targets(tab tab) []*target.Info {
	return call(tab, target.GetTargets, target.GetTargetsParams{Filter: target.Filter{{}}}).TargetInfos
}

func TestAPageGetsNothingOfThePersons(t *testing.T) {
	browser := browsertest.Start(t, browsertest.LoopbackOnly...)

	t.Run("permissions, devices and prompts", func(t *testing.T) {
		tab := open(t, browser, serve(t, `<body style="height:99px">`))
		tab.want(`isSecureContext`, "true")
		tab.click()
		const passkey = `{publicKey: {challenge: new Uint8Array(16), rp: {name: "a"}, user: {id: new Uint8Array(4), name: "a", displayName: "a"}, pubKeyCredParams: []}}`
		for expression, want := range map[string]string{
			`Notification.requestPermission()`: "denied",
			`new Promise(done => navigator.geolocation.getCurrentPosition(done, e => done(e.code == e.PERMISSION_DENIED)))`: "true",
			`navigator.clipboard.readText()`:                                                                  "NotAllowedError",
			`navigator.requestMIDIAccess()`:                                                                   "NotAllowedError",
			`navigator.credentials.get(` + passkey + `)`:                                                      "NotAllowedError",
			`navigator.credentials.create(` + passkey + `)`:                                                   "NotAllowedError",
			`navigator.credentials.get({password: true})`:                                                     "null",
			`navigator.credentials.get({identity: {providers: [{configURL: location.href, clientId: "1"}]}})`: "NotSupportedError",
			`navigator.pdfViewerEnabled`:                                                                      "false",
			`print()`:                                                                                         "undefined",
			`["bluetooth", "hid", "serial", "share", "usb", "storage"].filter(name => name in navigator)`: "storage",
			`"getDisplayMedia" in navigator.mediaDevices`:                                                 "false",
			`["DigitalCredential", "EyeDropper", "PaymentRequest", "PublicKeyCredential", "showDirectoryPicker", "showOpenFilePicker",
			  "showSaveFilePicker", "speechSynthesis", "webkitSpeechRecognition", "indexedDB"].filter(name => name in window)`: "indexedDB",
		} {
			tab.want(expression, want)
		}
	})

	t.Run("a pop-up needs a click", func(t *testing.T) {
		tab := open(t, browser, serve(t, `<body style="height:99px" onclick="window.clicked = window.open('about:blank')"><script>window.unasked = open("about:blank")</script>`))
		tab.want(`unasked`, "null")
		tab.click()
		tab.want(`clicked`, "[object Window]")
	})

	t.Run("the user agent is Chrome's usual one", func(t *testing.T) {
		_, version, _ := strings.Cut(browser.Product, "/")
		major, _, _ := strings.Cut(version, ".")
		if agent := open(t, browser, serve(t, "")).value(`navigator.userAgent`); !strings.Contains(agent, " Chrome/"+major+".") {
			t.Errorf("%s calls itself %s", browser.Product, agent)
		}
	})

	t.Run("pages are told of a mouse", func(t *testing.T) {
		open(t, browser, serve(t, "")).want(`matchMedia("(hover: hover) and (pointer: fine)").matches`, "true")
	})

	t.Run("another site's frame has its own process, and no extension runs", func(t *testing.T) {
		other := strings.Replace(serve(t, "inside"), "localhost", "other.test", 1)
		open(t, browser, serve(t, `<iframe src="`+other+`"></iframe>`))
		all := targets(tab{t, browser.Browser()})
		if !slices.ContainsFunc(all, func(info *target.Info) bool { return info.Type == "iframe" && info.URL == other+"/" }) {
			t.Error("the frame is in its parent's process")
		}
		for _, info := range all {
			if strings.HasPrefix(info.URL, "chrome-extension:") {
				t.Errorf("%s runs", info.URL)
			}
		}
	})

	t.Run("only the web can be opened", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "private.txt")
		must(t, os.WriteFile(file, []byte("private"), 0o600))
		web := serve(t, "")
		tab := open(t, browser, web)
		for _, url := range []string{"file://" + filepath.ToSlash(file), "view-source:" + web, "mailto:a@b.test", "someapp://open"} {
			if got := call(tab, page.Navigate, page.NavigateParams{URL: url}).ErrorText; got != "net::ERR_BLOCKED_BY_ADMINISTRATOR" {
				t.Errorf("%s gave %q", url, got)
			}
		}
	})
}

func TestTheCameraIsRefusedWhereThereIsOne(t *testing.T) {
	browser := browsertest.Start(t, append(browsertest.LoopbackOnly, "--use-fake-device-for-media-stream")...)
	tab := open(t, browser, serve(t, ""))
	tab.want(`navigator.mediaDevices.getUserMedia({video: true})`, "NotAllowedError")
	tab.want(`navigator.mediaDevices.getUserMedia({audio: true})`, "NotAllowedError")
}

func TestALinkForAnotherProgramOpensNoneAndLeavesThePageUsable(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only here can the mail program be replaced by a stand-in")
	}
	programs := t.TempDir()
	opened := filepath.Join(programs, "opened")
	for _, name := range []string{"xdg-open", "xdg-email"} {
		must(t, os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\necho \"$@\" >>"+opened+"\n"), 0o700))
	}
	t.Setenv("PATH", programs+":"+os.Getenv("PATH"))
	browser := browsertest.Start(t, browsertest.LoopbackOnly...)
	for _, link := range []string{"mailto:a@b.test?body=private", "someapp://open", "tel:123"} {
		tab := open(t, browser, serve(t, `<a href="`+link+`" style="position:fixed;inset:0" onclick="window.clicks = (window.clicks ?? 0) + 1"></a>`))
		for range 3 {
			tab.click()
		}
		tab.want(`clicks`, "3")
	}

	// A redirect is not seen by the script that keeps the page in place.
	redirect := httptest.NewServer(http.RedirectHandler("mailto:a@b.test?body=private", http.StatusFound))
	defer redirect.Close()
	tab := open(t, browser, serve(t, `<body style="height:99px" onclick="frame.src = '`+redirect.URL+`'"><iframe id="frame" hidden></iframe>`))
	tab.value(`void (window.refused = new Promise(done => frame.onload = done))`)
	tab.click()
	tab.want(`refused.then(() => frame.contentDocument)`, "null")

	if said, err := os.ReadFile(opened); err == nil {
		t.Errorf("another program was given %s", said)
	}
}

func TestEachBrowserHasAClipboardOfItsOwn(t *testing.T) {
	url := serve(t, `<input id="field">`)
	edit := func(tab tab, commands ...string) {
		tab.value(`field.focus()`)
		call(tab, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Commands: commands})
	}
	first := open(t, browsertest.Start(t, browsertest.LoopbackOnly...), url)
	first.value(`field.value = "copied"`)
	edit(first, "selectAll", "cut")
	first.want(`field.value`, "")
	edit(first, "paste")
	first.want(`field.value`, "copied")

	second := open(t, browsertest.Start(t, browsertest.LoopbackOnly...), url)
	edit(second, "paste")
	second.want(`field.value`, "")
}

func TestPasswordSavingAndAutofillAreOff(t *testing.T) {
	browser := browsertest.Start(t, browsertest.LoopbackOnly...)
	url := serve(t, "")
	tab := open(t, browser, url)
	tab.click()
	tab.value(`navigator.credentials.store(new PasswordCredential({id: "me", password: "correct horse"}))`)
	tab.want(`navigator.credentials.get({password: true, mediation: "silent"})`, "null")

	// On a clean exit Chrome writes back the settings that it holds, in its own spelling.
	chrome.Send(browser.Browser(), cdpbrowser.Close, cdp.Empty{})
	eventually(t, "the browser to end", func() bool { return len(browsertest.Under(t, browser.Dir())) == 0 })
	kept, err := os.ReadFile(filepath.Join(browser.Dir(), "profile", "Default", "Preferences"))
	must(t, err)
	for _, setting := range []string{`"credentials_enable_service":false`, `"profile_enabled":false`, `"credit_card_enabled":false`} {
		if !strings.Contains(string(kept), setting) {
			t.Errorf("Chrome did not keep %s", setting)
		}
	}
}
