package vault

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

func TestNoRefreshTokenIsSpentWhileNothingCanBeStored(t *testing.T) {
	r := newRig(t, -time.Minute)
	r.storage.broken.Store(true)
	r.wantFailure(r.process(), "login is kept", "locked")
	r.wantRequests(0)
	r.storage.broken.Store(false)
	r.wantToken(r.process(), 1)
}

func TestATokenThatDoesNotRotateIsRefreshedThoughNothingCanBeStored(t *testing.T) {
	r := newRig(t, -time.Minute)
	r.intercept(func(w http.ResponseWriter) bool {
		fmt.Fprintf(w, `{"access_token":%q,"expires_in":3600}`, access(int(r.requests.Load())))
		return true
	})
	accounts := r.process()
	rejected := r.wantToken(accounts, 1)
	r.storage.broken.Store(true)
	accounts.Renew(t.Context(), r.service, rejected)
	r.wantToken(accounts, 2)
}

func TestOnlyARefreshInDoubtIsMadeAgain(t *testing.T) {
	r := newRig(t, -time.Minute)
	r.intercept(func(w http.ResponseWriter) bool {
		w.WriteHeader(http.StatusGatewayTimeout)
		return true
	})
	r.wantFailure(r.process(), "login is kept")
	r.before.Store(nil)
	for range 2 {
		next := r.process()
		next.FinishRefreshes()
		next.working.Wait()
		r.wantRequests(2)
	}
	r.wantToken(r.process(), 1)
}
