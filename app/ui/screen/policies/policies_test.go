package policies

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/screen/screentest"
	"gatehouse/sandbox/guard"
)

const shop = `version = 1
[network]
allow = ["GET https://*.example.com", "POST https://shop.example.com/search"]
deny = ["* https://shop.example.com/admin/**"]
[services.github]
deny = ["DELETE /**"]
share_with = ["https://shop.example.com"]
[[test]]
request = "GET https://shop.example.com/admin"
expect = "deny"
`

func choose(r *screentest.Rig, option string) {
	r.Eventually(option+" to choose", func() bool {
		for _, object := range r.Visible() {
			if s, ok := object.(*widget.Select); ok {
				if s.SetSelected(option); s.Selected == option {
					return true
				}
			}
		}
		return false
	})
}

func TestAPolicyIsReadAndTried(t *testing.T) {
	r := screentest.New(t, map[string]string{"policies/a.toml": "version = 1", "policies/shop.toml": shop})
	r.Open(New, "shop")
	r.See("Reading any site under example.com", "Account: GitHub", "passes its 1 test")
	address := r.Entry("example.com/page")
	address.SetText("shop.example.com/admin/x")
	r.See("network.deny: * https://shop.example.com/admin/**")
	r.Picture("policies-full")
	choose(r, "github")
	choose(r, "POST")
	address.SetText("/user/repos")
	r.See("https://api.github.com/user/repos", "services.github.writes")
	choose(r, "a")
	r.See("Any request to a website", "That is not an address yet")

	r.Speak("ru")
	r.Open(New, "shop")
	r.See("GitHub")
	r.Window.Resize(fyne.NewSize(680, 520))
	r.Picture("policies-ru")
	for _, object := range r.Visible() {
		if scroll, ok := object.(*container.Scroll); ok {
			scroll.ScrollToBottom()
		}
	}
	r.Picture("policies-ru-end")
}

func TestEditsAreFollowed(t *testing.T) {
	r := screentest.New(t, map[string]string{"policies/shop.toml": shop})
	r.Open(New, "")
	r.Entry("example.com/page").SetText("other.example")
	r.See("network.unlisted")

	r.Write("policies/shop.toml", strings.Replace(shop, "allow =", "alow = [] # \u202e"+strings.Repeat("W", 900)+"\nallow =", 1))
	r.See("last good version", "shop.toml, line 3, column 1", `alow = [] # \u202e`, "Reading any site under example.com")
	r.Picture("policies-broken")
	if width := r.Window.Content().MinSize().Width; width > 680 {
		t.Errorf("the screen needs a width of %v", width)
	}
	r.Write("policies/shop.toml", strings.Replace(shop, "admin/**", "other", 1))
	r.See("it expects deny, but the decision is allow")

	r.Write("policies/shop.toml", strings.Replace(shop, "*.example.com", "*", 1))
	r.See("waits for your answer", "network.unlisted")
	answer(r, false)
	r.See("was not approved", "network.unlisted")
	r.Picture("policies-refused")
	r.Tap("Ask me again")
	answer(r, true)
	r.See("Reading any public website", "network.allow: GET https://*")

	r.Write("policies/new.toml", "version = 1\n[")
	choose(r, "new")
	r.See("no earlier version is in force")
}

func TestWithNoPolicyAndNoEditor(t *testing.T) {
	r := screentest.New(t, nil)
	r.Open(New, "")
	r.See("Reading any public website")
	r.Picture("policies-default")
	r.Must(os.Remove(r.Home.Policy("default")))
	r.See("There is no policy")
	r.Picture("policies-empty")
	r.Tap("Create the default policy")
	r.See("Reading any public website")

	if runtime.GOOS != "linux" {
		return // the others always have an editor
	}
	t.Setenv("PATH", t.TempDir())
	r.Tap("Open in an editor")
	r.See("No text editor was found")
	r.Picture("policies-no-editor")
	r.Tap("Copy the path")
	if got := fyne.CurrentApp().Clipboard().Content(); got != r.Home.Policy("default") {
		t.Errorf("copied %q", got)
	}
}

func answer(r *screentest.Rig, yes bool) {
	reply := guard.Answer{}
	if yes {
		reply.Choice = guard.Allow
	}
	queue := r.Core.Questions()
	r.Eventually("a question", func() bool {
		waiting := queue.Waiting()
		return len(waiting) > 0 && queue.Answer(waiting[0].ID, reply)
	})
}
