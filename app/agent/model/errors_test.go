package model_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"gatehouse/app/agent/model"
	"gatehouse/app/agent/model/modeltest"
	"gatehouse/policies"
)

func fails(t *testing.T, c model.Client) (e *model.Error) {
	t.Helper()
	if _, err := c.Stream(t.Context(), question(), nil); !errors.As(err, &e) {
		t.Fatalf("got %v, want a *model.Error", err)
	}
	return e
}

func open(t *testing.T, cfg model.Config) model.Client {
	t.Helper()
	c, err := model.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFailuresAreTypedAndTriedOnce(t *testing.T) {
	cases := []struct {
		turn     modeltest.Turn
		kind     model.Kind
		unbilled bool
		wait     time.Duration
	}{
		{modeltest.Turn{Status: 429, RetryAfter: "7"}, model.Busy, true, 7 * time.Second},
		{modeltest.Turn{Status: 529, Error: "Overloaded"}, model.Busy, true, 0},
		{modeltest.Turn{Status: 504}, model.Busy, false, 0},
		{modeltest.Turn{Status: 429, Error: "insufficient_quota"}, model.Other, true, 0},
		{modeltest.Turn{Status: 400, Error: "prompt is too long: 9 tokens > 8 maximum"}, model.TooLong, true, 0},
		{modeltest.Turn{Status: 500, Error: "image input is not supported"}, model.NoImages, true, 0},
		{modeltest.Turn{Status: 400, Error: "tiny does not support tools"}, model.NoTools, true, 0},
		{modeltest.Turn{Status: 404, Error: "no such model"}, model.Other, true, 0},
		{modeltest.Turn{Text: "half", Cut: true}, model.Cut, false, 0},
		{modeltest.Turn{Text: "half", Error: "Overloaded"}, model.Busy, false, 0},
		{modeltest.Turn{Raw: []string{}}, model.Cut, false, 0},
		{modeltest.Turn{Raw: []string{"<html>"}}, model.Cut, false, 0},
	}
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		for _, c := range cases {
			s := modeltest.New(t, format, c.turn)
			e := fails(t, s.Client())
			equal(t, e.Message, []any{e.Kind, e.Unbilled, e.RetryAfter, len(s.Requests()), strings.Contains(e.Message, c.turn.Error)},
				[]any{c.kind, c.unbilled, c.wait, 1, true})
		}
	})
}

func TestWrongKeyIsNotRepeated(t *testing.T) {
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		e := fails(t, open(t, model.Config{Settings: modeltest.New(t, format).Settings(), Key: "sk-wrong"}))
		equal(t, e.Message, []any{e.Kind, e.Unbilled, strings.Contains(fmt.Sprintf("%#v", e), "sk-wrong"), strings.Contains(e.Message, "[key]")},
			[]any{model.WrongKey, true, false, true})
	})
}

func TestNothingComesFromTheEnvironment(t *testing.T) {
	for _, name := range strings.Fields("ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID") {
		t.Setenv(name, "ambient")
	}
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Extra: ambient")
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		s := modeltest.New(t, format, modeltest.Turn{})
		s.Key = ""
		ask(t, s.Client(), question())
		if headers := fmt.Sprint(s.Requests()[0].Header); strings.Contains(headers, "ambient") {
			t.Error(headers)
		}
	})
}

// at is a configuration of the format for a server of the test's own.
func at(t *testing.T, format modeltest.Format, handler http.HandlerFunc) (model.Config, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	settings := modeltest.New(t, format).Settings()
	settings.BaseURL = server.URL
	return model.Config{Settings: settings, Key: modeltest.Key}, server
}

func TestRedirectIsNotFollowed(t *testing.T) {
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		target := modeltest.New(t, format)
		cfg, _ := at(t, format, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, strings.TrimSuffix(target.URL, "/v1")+r.URL.Path, http.StatusTemporaryRedirect)
		})
		e := fails(t, open(t, cfg))
		equal(t, e.Message, []any{strings.Contains(e.Message, "redirect"), len(target.Requests())}, []any{true, 0})
	})
}

func TestOnlyAnUnsentRequestIsFree(t *testing.T) {
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		cfg, server := at(t, format, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		e := fails(t, open(t, cfg))
		equal(t, e.Message, []any{e.Kind, e.Unbilled}, []any{model.Cut, false})
		cfg.Settings.BaseURL = strings.Replace(server.URL, "http:", "https:", 1) // no handshake, so no connection
		e = fails(t, open(t, cfg))
		equal(t, e.Message, []any{e.Kind, e.Unbilled}, []any{model.Unreachable, true})
	})
}

func TestCancelCountsOnceSent(t *testing.T) {
	eachFormat(t, func(t *testing.T, format modeltest.Format) {
		c := modeltest.New(t, format, modeltest.Turn{Text: "half", Hang: true}).Client()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for _, unbilled := range []bool{false, true} {
			_, err := c.Stream(ctx, question(), func(string) { cancel() })
			var e *model.Error
			if !errors.As(err, &e) || !errors.Is(err, context.Canceled) || e.Kind != model.Canceled || e.Unbilled != unbilled {
				t.Errorf("got %#v, want canceled with Unbilled %v", err, unbilled)
			}
		}
	})
}

func TestSilentAndEndlessStreamsEnd(t *testing.T) {
	silent := modeltest.New(t, modeltest.Chat, modeltest.Turn{Hang: true})
	endless, _ := at(t, modeltest.Chat, func(w http.ResponseWriter, _ *http.Request) {
		comment := ": " + strings.Repeat("x", 1<<15) + "\n"
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, comment)
		}
	})
	slow := endless
	slow.Longest = time.Millisecond
	for limit, cfg := range map[string]model.Config{
		"silent for 50ms": {Settings: silent.Settings(), Key: modeltest.Key, Silence: 50 * time.Millisecond},
		"limit of 64 MiB": endless,
		"limit of 1ms":    slow,
	} {
		if e := fails(t, open(t, cfg)); !strings.Contains(e.Message, limit) || !e.Temporary() {
			t.Errorf("got %q, want %q", e.Message, limit)
		}
	}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestWhereARequestGoes(t *testing.T) {
	for _, c := range []struct{ provider, base, api, key, want string }{
		{"anthropic", "", "", "k3y", "https://api.anthropic.com/v1/messages"},
		{"openai", "", "", "k3y", "https://api.openai.com/v1/responses"},
		{"openai", "", "chat", "k3y", "https://api.openai.com/v1/chat/completions"},
		{"openai", "https://eu.api.openai.com/v1/", "", "k3y", "https://eu.api.openai.com/v1/responses"},
		{"openai", "https://models.example/x", "", "k3y", "https://models.example/x/chat/completions"},
		{"openai", "http://models.example", "", "", "http://models.example/v1/chat/completions"},
		{"openai", "http://models.example", "", "k3y", "not sent unencrypted"},
		{"openai", "http://localhost.example", "", "k3y", "not sent unencrypted"},
		{"openai", "https://me:pw@models.example", "", "", "no password"},
		{"openai", "", "", "a\nb", "odd character"},
		{"anthropic", "", "", "", "no key"},
		{"", "", "", "k3y", "no model"},
	} {
		var got string
		record := transport(func(r *http.Request) (*http.Response, error) {
			got = r.URL.String()
			return nil, errors.New("recorded")
		})
		settings := policies.Model{Provider: c.provider, Name: "m", BaseURL: c.base, API: c.api}
		if client, err := model.New(model.Config{Settings: settings, Key: c.key, HTTP: &http.Client{Transport: record}}); err != nil {
			got = err.Error()
		} else if fails(t, client).Unbilled {
			t.Error("a transport that reports nothing was taken to have sent nothing")
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestPlainLoopbackSkipsTheProxy(t *testing.T) {
	s := modeltest.New(t, modeltest.Chat, modeltest.Turn{Text: "direct"})
	proxied := &http.Transport{Proxy: func(*http.Request) (*url.URL, error) { return nil, errors.New("the proxy was asked") }}
	c := open(t, model.Config{Settings: s.Settings(), Key: modeltest.Key, HTTP: &http.Client{Transport: proxied}})
	equal(t, "text", ask(t, c, question()).Text, "direct")
}

func TestAPISetting(t *testing.T) {
	parse := func(provider string) (*policies.Settings, error) {
		return policies.ParseSettings("settings.toml", fmt.Appendf(nil, "version = 1\n[model]\nprovider = %q\napi = \"chat\"\n", provider))
	}
	if s, err := parse("openai"); err != nil || s.Model.API != "chat" {
		t.Errorf("got %+v, %v", s, err)
	}
	if _, err := parse("anthropic"); err == nil || !strings.Contains(err.Error(), "is only for") {
		t.Errorf("got %v", err)
	}
}
