package templates

import (
	"strings"
	"testing"

	"gatehouse/policies"
)

func render(name string, o Options) (string, error) {
	template, err := Find(name)
	if err != nil {
		return "", err
	}
	file, err := template.Render(o)
	return string(file), err
}

func TestOriginsAsPeopleTypeThem(t *testing.T) {
	for _, c := range [][3]string{
		{"local-app", "localhost:3000", `["* http://localhost:3000", "WS ws://localhost:3000"]`},
		{"local-app", " HTTP://LocalHost:3000/app?x=\"#y ", `internal = ["localhost:3000"]`},
		{"local-app", "localhost", `internal = ["localhost:80"]`},
		{"local-app", "[::1]:65535", `"* http://[::1]:65535"`},
		{"local-app", "https://shop.test", `"WS wss://shop.test"`},
		{"signed-in-site", "Portal.Example.com/login", `allow = ["GET https://portal.example.com"]`},
		{"signed-in-site", "example.com", `"GET https://www.example.com"`},
		{"signed-in-site", "пример.рф", "[logins.xn--e1afmkfd-xn--p1ai-443]"},
	} {
		if file, err := render(c[0], Options{Name: "Моя", Origin: c[1]}); !strings.Contains(file, c[2]) {
			t.Errorf("%s: want %s, got %v\n%s", c[1], c[2], err, file)
		}
	}
	for _, bad := range []string{"", "3000", "*", "*.localhost", "localhost:*", `a".localhost`, "localhost\"]\n[x", "me:pw@localhost", "ws://localhost", "file:///x", "example.com"} {
		if file, err := render("local-app", Options{Origin: bad}); err == nil {
			t.Errorf("%q gave\n%s", bad, file)
		}
	}
}

func TestAFolderStaysText(t *testing.T) {
	const folder = `C:\new "x" '''] {{.}} #`
	file, err := render("offline", Options{Folder: folder})
	if err != nil {
		t.Fatal(err)
	}
	if policy, err := policies.ParsePolicy("f", []byte(file)); err != nil || policy.Files.Input != folder {
		t.Errorf("%v\n%s", err, file)
	}
}

func TestARefusalNamesTheCommandForAPlainLocalOriginOnly(t *testing.T) {
	for url, want := range map[string]string{
		"http://LOCALHOST:3000/a": "http://localhost:3000", "http://[::1]:81/": `"http://[::1]:81"`,
		"http://a$(b).localhost/": "", "http://192.168.0.1/": "",
	} {
		reason := policies.NewRules(nil, nil).Explain("GET", url, "").Reason
		if _, got, _ := strings.Cut(reason, "policy new dev --template local-app --origin "); got != want {
			t.Errorf("%s: %s", url, reason)
		}
	}
}

func FuzzOrigin(f *testing.F) {
	f.Add("localhost:3000/x")
	f.Add("http://a\"]\n.test")
	f.Fuzz(func(t *testing.T, origin string) {
		file, err := render("local-app", Options{Origin: origin})
		if err != nil {
			return
		}
		if policy, err := policies.ParsePolicy("f", []byte(file)); err != nil || policy.Network.Allow.Len() != 2 || strings.Count(file, "*") != 1 {
			t.Errorf("%v\n%s", err, file)
		}
	})
}
