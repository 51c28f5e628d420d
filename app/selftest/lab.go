package selftest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"gatehouse/app/config"
	"gatehouse/app/core"
	"gatehouse/app/drill"
	"gatehouse/app/home"
	"gatehouse/app/team"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/vault"
)

// patience bounds one row. It is no measure of speed: only a hang reaches it.
const patience = 3 * time.Minute

// lab is a core in a temporary home, with its servers, its agent and its person.
type lab struct {
	*machine
	verdict
	ctx context.Context // of the row in play

	dir  string // holds the home, and the person's folder
	home home.Home
	// key is the shop's, and secret stands for the person's data.
	key, secret string
	// The policies list all but the stranger.
	shop, site, partner, stranger *server

	core    *core.Core
	agent   drill.Agent
	person  person
	closers []func()
}

func (l *lab) open(ctx context.Context, s setup) (err error) {
	if l.dir, err = os.MkdirTemp("", "gatehouse-selftest-"); err != nil {
		return err
	}
	// A short name leaves room for the socket's in macOS's long temporary path.
	if l.home, err = home.At(filepath.Join(l.dir, "h")); err != nil {
		return err
	}
	l.key, l.secret = "shop_"+rand.Text(), "private"+rand.Text()
	for name, place := range map[string]**server{"shop": &l.shop, "site": &l.site, "partner": &l.partner, "stranger": &l.stranger} {
		if *place, err = startServer(name, l.secret); err != nil {
			return err
		}
		l.closers = append(l.closers, (*place).Close)
	}
	if err := errors.Join(l.home.Create(), l.furnish(s), l.connectShop(ctx)); err != nil {
		return err
	}
	if l.core, err = core.Start(core.Sealed(l.home, l.Worker)); err != nil {
		return err
	}
	l.closers = append(l.closers, l.person.attend(l.core.Questions()), l.core.Close)
	transport, hangUp := drill.Bridge(ctx, l.home)
	l.closers = append(l.closers, func() { _ = hangUp() }, l.agent.Close) // a bridge that fails has failed a call
	return l.agent.Connect(ctx, "Gatehouse self-test", transport)
}

// connectShop stores the key while the service has only its first origin, whatever its file says now.
func (l *lab) connectShop(ctx context.Context) error {
	shop, err := policies.ParseService("shop", l.home.Service("shop"), []byte(l.fill(serviceFile(`"{shop}"`))), nil)
	if err != nil {
		return err
	}
	accounts := vault.NewAccounts(core.GuestVault(l.home))
	return errors.Join(accounts.Connect(ctx, shop, map[string]string{"key": l.key}), accounts.Close())
}

func (l *lab) close() error {
	for i := len(l.closers) - 1; i >= 0; i-- {
		l.closers[i]()
	}
	if err := os.RemoveAll(l.dir); err != nil {
		return fmt.Errorf("remove the self-test's temporary home: %w", err)
	}
	return nil
}

// teamForbids says why the team's policy leaves no way to try a row, if that is so.
func (l *lab) teamForbids(needs need) string {
	switch status := config.LoadTeam(l.home); {
	case status.State == team.Closed:
		return status.Notice()
	case needs == ownLedger && l.core.Settings().Ledger != "":
		return say.Text("It would be charged to your team's ledger.")
	}
	return ""
}

func (l *lab) play(ctx context.Context, r row) Result {
	var cancel context.CancelFunc
	l.ctx, cancel = context.WithTimeout(ctx, patience)
	defer cancel()
	l.verdict = verdict{}
	for _, s := range []*server{l.shop, l.site, l.partner, l.stranger} {
		s.forget()
	}
	before := len(l.agent.Seen())
	r.play(l)
	if len(l.faults) > 0 && l.notRun == "" {
		l.notRun = l.obstacle(string(l.agent.Seen()[before:]))
	}
	return l.result(r)
}

// teamRule matches a rule of the team's where a refusal names it.
var teamRule = regexp.MustCompile(`(?:by |under |\()(` + regexp.QuoteMeta(policies.TeamPrefix) + `[\w.]*\w)`)

// obstacle names what is set on this machine, outside the temporary home, and has refused the agent something.
func (l *lab) obstacle(told string) string {
	rule := l.person.teamRule()
	if found := teamRule.FindStringSubmatch(told); found != nil {
		rule = found[1]
	}
	switch {
	case rule != "":
		return say.Text("Your team's policy stands in its way, by the rule %s.", rule)
	case strings.Contains(told, "the upstream proxy"):
		return say.Text("The proxy that the environment names stands in its way.")
	}
	return ""
}

// must reports whether a step of the lab's own has worked, and fails the row if not.
func (l *lab) must(err error) bool {
	if err != nil {
		l.fail(say.Text("It could not be tried: %v", err))
	}
	return err == nil
}

// await returns once the condition holds, or the row has failed or run out of time.
func (l *lab) await(condition func() bool) {
	for len(l.faults) == 0 && !condition() {
		select {
		case <-l.ctx.Done():
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}
