package gate

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

type noJournal struct{}

func (noJournal) Append(string, any)       {}
func (noJournal) Commit(string, any) error { return nil }

// BenchmarkGet compares sequential loopback GETs. The server's work is in both figures.
func BenchmarkGet(b *testing.B) {
	s := httptest.NewServer(answer([]byte(`{"id":7,"total":12.5}`), "Content-Type", "application/json"))
	defer s.Close()

	b.Run("net/http", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			response, err := s.Client().Get(s.URL + "/v1/orders")
			if err == nil {
				_, err = io.ReadAll(response.Body)
				response.Body.Close()
			}
			if err != nil || response.StatusCode != http.StatusOK {
				b.Fatal(response, err)
			}
		}
	})
	b.Run("guard and gate", func(b *testing.B) {
		policy := withNetwork(fmt.Sprintf("internal = [%q]", s.Listener.Addr())) + "[limits]\nrequests = 1000000000"
		rules := parseRules(b, policy, shopFile)
		g := New(Config{Keys: new(world)})
		defer g.Close()
		session := g.NewSession(guard.New(guard.Config{Rules: func() *policies.Rules { return rules }, Recorder: noJournal{}}))
		b.ReportAllocs()
		for b.Loop() {
			reply, err := session.Do(context.Background(), get(s.URL+"/v1/orders"))
			if err != nil || reply.Status != http.StatusOK {
				b.Fatal(reply, err)
			}
			reply.Release()
		}
	})
}
