// Package core wires Gatehouse's parts together. The tray app, `serve` and
// `run` each host one of these, and a home has at most one at a time.
package core

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"sync"
	"time"

	"gatehouse/app/agent"
	"gatehouse/app/ask"
	"gatehouse/app/budget"
	"gatehouse/app/chat"
	"gatehouse/app/config"
	"gatehouse/app/control"
	"gatehouse/app/fleet"
	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/marks"
	"gatehouse/app/store"
	"gatehouse/app/task"
	"gatehouse/app/team"
	"gatehouse/browser"
	"gatehouse/browser/logins"
	"gatehouse/internal/version"
	"gatehouse/policies"
	"gatehouse/sandbox/gate"
	"gatehouse/sandbox/isolate"
	"gatehouse/vault"
	"gatehouse/vault/oauth"
)

// Options say how a core is hosted.
type Options struct {
	Home home.Home
	// Worker is the gatehouse program that runs scripts; by default, this one.
	Worker string
	// Approver is set if the host will answer the core's Questions.
	Approver bool
	// Terminal is set if that approver is a terminal, which cannot show a page.
	Terminal bool
	// Background marks a core that nobody started by hand. It gives way to one
	// that is, and ends with its last client.
	Background bool
	// TakeOver ends a background core that holds the home, rather than failing.
	TakeOver bool
	// Notice, if set, is told what the person should know, such as a broken edit.
	Notice func(message string)
	// Show, if set, opens the host's window. Any caller of the socket can ask for it, and it must not block.
	Show func()
	// Team, if set, takes the place of the system's team folder. It is for tests, and for Sealed.
	Team *team.Place

	guest    bool          // it runs beside the person's own core; see Visit
	resolver gate.Resolver // in place of the system's; see Sealed
}

// Core is a running Gatehouse.
type Core struct {
	options   Options
	db        *sql.DB
	files     *config.Store
	secrets   *vault.Vault
	accounts  *vault.Accounts
	logins    *logins.Store
	isolates  *isolate.Pool
	questions *ask.Queue
	journal   *journal.Journal
	marks     *marks.Store
	ledger    *budget.Ledger
	fleet     *fleet.Ledger
	tasks     *task.Manager
	chat      *chat.Chat
	watchers  watchers
	guests    guests

	wired   chan struct{} // closed when every part is in place
	closers []func()      // in the order of opening
	closing sync.Once
	done    chan struct{}
}

// Start starts a core. It fails with ErrRunning if the home has one.
func Start(options Options) (*Core, error) {
	if options.Notice == nil {
		options.Notice = func(string) {}
	}
	c := &Core{options: options, wired: make(chan struct{}), done: make(chan struct{})}
	if err := c.open(); err != nil {
		c.Close()
		return nil, err
	}
	c.onClose(c.guests.close)
	c.onClose(c.keepPruning())
	close(c.wired)
	go c.roomForTasks()
	if options.Show != nil {
		go c.spareOnlyForAgents()
	}
	if options.Background {
		go c.endWithLastClient()
	}
	return c, nil
}

func (c *Core) open() error {
	h := c.options.Home
	if err := errors.Join(h.Create(), h.CreateRun()); err != nil {
		return err
	}
	unlock, err := c.lock()
	if err != nil {
		return err
	}
	c.onClose(unlock)
	if err := config.WriteDefault(h); err != nil {
		return err
	}
	isolates, err := c.openIsolates()
	if err != nil {
		return err
	}
	if err := c.openJournal(); err != nil {
		return err
	}
	files, err := c.openConfig()
	if err != nil {
		return err
	}
	c.sweep()
	secrets := OpenVault(h)
	if c.options.guest {
		secrets = GuestVault(h)
	}
	accounts := vault.NewAccounts(secrets)
	c.files, c.secrets, c.accounts, c.isolates = files, secrets, accounts, isolates
	c.logins = logins.Open(h.Logins(), secrets)
	accounts.UseProxy(func() string { return files.Settings().Proxy })
	c.onClose(func() {
		if err := accounts.Close(); err != nil {
			c.options.Notice(err.Error())
		}
	})
	if !c.options.guest { // the process has one log, and the person's secrets are the ones to mask
		// net/http logs the bytes of a reply that it did not ask for, which may echo a secret. So this precedes any request.
		log.SetOutput(maskedWriter{os.Stderr, accounts.Mask})
		accounts.FinishRefreshes()
	}
	exit := gate.New(gate.Config{
		Keys: accounts, UserAgent: "Gatehouse/" + version.Version, Resolver: c.options.resolver,
		Proxy: func() string { return files.Settings().Proxy },
	})
	c.onClose(exit.Close)
	c.fleet = fleet.NewLedger(c.ledger, files.Settings, accounts)
	c.fleet.KeepMasked(files.Edited)
	c.onClose(c.fleet.Close)

	c.tasks = task.NewManager(task.Shared{
		Home: h, Config: files, Journal: c.journal, Gate: exit, Isolates: isolates, Accounts: accounts,
		Marks: c.marks, Ledger: c.fleet,
		Browsers: browser.Shared{
			Profiles: h.Profiles(), Path: func() string { return files.Settings().BrowserPath }, Dialer: exit.Dialer(),
			Logins: c.logins, CanShow: !c.options.Terminal,
		},
		Questions: c.questions, Changed: c.watchers.notify,
	})
	c.chat = chat.New(chat.Parts{Tasks: c.tasks, Model: c.openModel, Changes: c.Changes})
	server, err := control.Listen(h, control.Backend{
		Tasks: c.tasks, Forget: c.credentialChanged, Yield: c.yield, Host: c.host, Show: c.showSeldom(), Model: c.openModel,
	})
	if err != nil {
		return fmt.Errorf("open Gatehouse's socket: %w", err)
	}
	c.onClose(server.Close)
	c.onClose(c.tasks.Close)
	return nil
}

func (c *Core) credentialChanged(service string) {
	c.accounts.Forget(service)
	if service == policies.LedgerService {
		c.fleet.Recall()
	}
}

func (c *Core) openModel(ctx context.Context) (agent.Model, error) {
	return agent.Open(ctx, func() policies.Model { return c.Settings().Model }, c.accounts, oauth.NewTransport(func() string { return c.Settings().Proxy }))
}

// Home is where the core's files are.
func (c *Core) Home() home.Home { return c.options.Home }

// Settings returns the settings in force.
func (c *Core) Settings() *policies.Settings { return c.files.Settings() }

// OpenVault returns a home's vault.
func OpenVault(h home.Home) *vault.Vault {
	return vault.Open(vault.Config{HomeID: h.ID, Dir: h.Secrets(), KeyFile: os.Getenv(vault.KeyFileVariable)})
}

func (c *Core) openIsolates() (pool *isolate.Pool, err error) {
	worker := c.options.Worker
	if worker == "" {
		if worker, err = os.Executable(); err != nil {
			return nil, fmt.Errorf("find the program that runs scripts: %w", err)
		}
	}
	c.options.Worker = worker
	pool = isolate.NewPool(worker)
	c.onClose(pool.Close)
	return pool, nil
}

func (c *Core) openJournal() error {
	db, err := store.Open(c.options.Home.Database())
	if err != nil {
		return err
	}
	c.db, c.journal, c.marks = db, journal.New(db), marks.NewStore(db)
	c.journal.AfterWrite(c.watchers.notify)
	c.ledger = budget.NewLedger(db, time.Now)
	c.onClose(func() {
		if err := errors.Join(c.journal.Close(), db.Close()); err != nil {
			c.options.Notice("the journal's last rows could not be written: " + err.Error())
		}
	})
	// On a full disk the core still serves reads, and the next start tries again.
	if _, err := c.journal.CloseAbandoned(); err != nil {
		c.options.Notice("the tasks that a crash left open could not be closed: " + err.Error())
	}
	return nil
}

func (c *Core) onClose(closer func()) { c.closers = append(c.closers, closer) }

// Close refuses what is waiting, ends every task and frees the home. It may be
// called more than once, and returns when all is closed.
func (c *Core) Close() {
	c.closing.Do(func() {
		for _, closer := range slices.Backward(c.closers) {
			closer()
		}
		close(c.done)
	})
}

// Done is closed once the core is.
func (c *Core) Done() <-chan struct{} { return c.done }

// Questions returns the queue that the host answers, or nil without an approver.
func (c *Core) Questions() *ask.Queue { return c.questions }

// StopEverything ends every task, and admits none until Resume.
func (c *Core) StopEverything() error {
	_, err := c.tasks.StopEverything()
	return err
}

// Resume undoes every stop. It is for the person's own click, and asks nothing.
func (c *Core) Resume() error { return c.tasks.Resume() }

// ready waits until a part that started early may use the others.
func (c *Core) ready(ctx context.Context) error {
	select {
	case <-c.wired:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
