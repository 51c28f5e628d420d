package core

import (
	"context"
	"errors"
	"time"

	"gatehouse/app/connect"
	"gatehouse/browser/logins"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

// keychainWait is how long the list of accounts waits for a keychain, which may be showing its unlock prompt.
const keychainWait = time.Second

// Accounts connects and disconnects the core's own accounts.
func (c *Core) Accounts() *connect.Accounts {
	return connect.InCore(c.Home(), c.secrets, c.accounts, c.journal.Note, c.options.Notice)
}

// ConnectAccount connects a service. Stop everything ends its wait, so that a consent page
// left open cannot bring back an account afterwards. While all is stopped, it can be begun anew.
func (c *Core) ConnectAccount(ctx context.Context, request connect.Request) error {
	waiting, end := context.WithCancel(ctx)
	defer end()
	stopped := c.Status().Stopped
	go func() {
		c.waitFor(waiting, func() bool {
			before := stopped
			stopped = c.Status().Stopped
			return stopped && !before
		})
		end()
	}()
	made, err := c.Accounts().Connect(waiting, request)
	if !made.Stored && waiting.Err() != nil && ctx.Err() == nil {
		return errors.New(say.Text("Everything is stopped"))
	}
	return err
}

// AccountsOverview lists the accounts. If it has gone on without the keychain, Changes signals once that answers.
func (c *Core) AccountsOverview(ctx context.Context) connect.Overview {
	overview := c.Accounts().Overview(ctx, c.Settings().Model, keychainWait)
	if errors.Is(overview.Keychain, context.DeadlineExceeded) {
		go func() {
			c.Accounts().Overview(ctx, c.Settings().Model, time.Minute)
			c.watchers.notify()
		}()
	}
	return overview
}

// RetryKeychain lets the accounts and the saved logins be read again from a keychain that had failed.
func (c *Core) RetryKeychain() {
	c.Accounts().LookAgain()
	c.logins.LookAgain()
	c.watchers.notify()
}

// DisconnectAll disconnects every account, going on past failures, and says what became of each.
func (c *Core) DisconnectAll(ctx context.Context) (removals []connect.Removal, err error) {
	err = c.Accounts().DisconnectAll(ctx, func(removal connect.Removal) { removals = append(removals, removal) })
	return removals, err
}

// SetModel changes the built-in agent's model, and stores its key if one is given.
func (c *Core) SetModel(ctx context.Context, choice connect.ModelChoice) error {
	return c.Accounts().SetModel(ctx, c.Settings().Model, choice, c.EditSettings)
}

// SavedLogin is a login, and the policies whose tasks start with it.
type SavedLogin struct {
	logins.Listed
	Policies []string
}

// SavedLogins lists the logins that the person has kept.
func (c *Core) SavedLogins(ctx context.Context) (saved []SavedLogin, err error) {
	list, err := c.logins.Glance(ctx)
	if len(list) == 0 {
		return nil, err
	}
	users := connect.PoliciesWith(c.Home(), func(p *policies.Policy) map[string]policies.Login { return p.Logins })
	for _, login := range list {
		saved = append(saved, SavedLogin{login, users[login.Name]})
	}
	return saved, nil
}

// ForgetLogin removes a saved login and its key.
func (c *Core) ForgetLogin(ctx context.Context, name string) error {
	defer c.watchers.notify()
	return c.logins.Forget(ctx, name)
}
