package policies

import "testing"

func TestSlipsAreShownRespelt(t *testing.T) {
	expectFaults(t, policyFault, "version = 1\n", map[string]string{
		"files.input\u00a0= 'a'":                           `2: afresh: files.input = 'a'`,
		`files.input = “C:\Users\me”`:                      `2: files.input = 'C:\Users\me'`,
		`files.input = "C:\Users\O'Brien"`:                 `2: files.input = "C:\\Users\\O'Brien"`,
		`files.input = "C:\data\"`:                         `2: files.input = 'C:\data\'`,
		`files.input = "C:\u2020"`:                         `2: write 'C:\u2020'`,
		`downloads.scan = ["C:\av\scan.exe", "-q"]`:        `2: ['C:\av\scan.exe', "-q"]`,
		`test = [{request = "a.com", expect = "ask"}]`:     `2: write "GET https://a.com"`,
		`test = [{request = "put a.com", expect = "ask"}]`: `2: write "PUT https://a.com"`,
	})
	expectFaults(t, settingsFault, "version = 1\n", map[string]string{
		`network.proxy = "proxy.corp:3128"`: `2: proxy = "http://proxy.corp:3128"`,
		`model.base_url = "a.com/v1"`:       `2: base_url = "https://a.com/v1"`,
		`browser.path = "C:\bin\new"`:       `2: 'C:\bin\new'`,
	})
	expectFaults(t, serviceFault, "version = 1\norigins = ['https://a.com']\nauth.type = 'client_credentials'\n", map[string]string{
		`auth.token_url = "a.com/token"`: `4: token_url = "https://a.com/token"`,
	})
}

func TestHostsInSettingsAreSpeltPlainly(t *testing.T) {
	s, err := ParseSettings("f", []byte("version = 1\nnetwork.proxy = 'HTTP://Me:Pw@BÜCHER.example:3128'\nmodel.base_url = 'HTTPS://API.Example.com/V1'"))
	if err != nil || s.Proxy != "http://Me:Pw@xn--bcher-kva.example:3128" || s.Model.BaseURL != "https://api.example.com/V1" {
		t.Errorf("%+v, %v", s, err)
	}
}
