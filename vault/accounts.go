package vault

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/vault/oauth"
)

const (
	// A failure stands for a while, so that a loop of requests does not become
	// a loop of unlock prompts.
	credentialRetry = 5 * time.Second
	recallRetry     = 10 * time.Minute
	// recallWait is how long a request that needs no credential waits for one.
	recallWait = 3 * time.Second
)

// Accounts holds the credentials of connected services. It is safe for
// concurrent use.
type Accounts struct {
	vault     *Vault
	masker    masker
	transport http.RoundTripper
	working   sync.WaitGroup // refreshes, and tries to store them
	closing   chan struct{}

	mu      sync.Mutex
	loads   map[string]*load
	unsaved map[string]*account
	forced  map[string][]time.Time // when 401s lately caused a refresh
	repeats map[string]bool        // the accounts whose refresh is about to be made again
	closed  bool
}

// load is one reading or refresh of an account, shared by all who need it.
type load struct {
	started time.Time
	done    chan struct{} // closed once the rest is set
	ended   time.Time
	account *account
	err     error

	next *load // its latest refresh; guarded by Accounts.mu
}

// NewAccounts returns the accounts that are kept in a vault.
func NewAccounts(vault *Vault) *Accounts {
	return &Accounts{
		vault: vault, transport: oauth.NewTransport(func() string { return "" }), closing: make(chan struct{}),
		loads: map[string]*load{}, unsaved: map[string]*account{}, forced: map[string][]time.Time{}, repeats: map[string]bool{},
	}
}

// Connect stores a service's key or plain token, which from then on goes only to the
// origins that it has now. Bad secrets are a fault.Invalid, and change nothing.
func (a *Accounts) Connect(ctx context.Context, service *policies.Service, secrets map[string]string) error {
	account, err := newAccount(service, secrets)
	if err != nil {
		return err
	}
	return a.replace(ctx, service.Name, account)
}

func (a *Accounts) replace(ctx context.Context, name string, account *account) error {
	defer a.Forget(name)
	return a.vault.holding(ctx, name, func() error {
		switch _, err := a.read(name); {
		case errors.Is(err, errOtherCase):
			return fault.New(fault.Invalid, "a connected service's name differs from %s only in letter case, and this system cannot keep "+
				"their secrets apart; rename this one's file, or disconnect the other", name)
		case errors.Is(err, ErrLocked):
			return err // to go on would raise a second prompt
		}
		return a.write(ctx, name, account)
	})
}

func (a *Accounts) write(ctx context.Context, name string, account *account) error {
	defer a.learn(name, account) // it takes time, and until it is stored a rotated token can be lost
	named := *account
	named.Service = name
	stored, err := json.Marshal(named)
	if err != nil {
		return err
	}
	return a.vault.Set(ctx, accountName(name), stored)
}

func (a *Accounts) learn(name string, account *account) {
	a.masker.learn(account.Secrets)
	if l := account.Login; l != nil {
		a.masker.learnTokens(name, l.Earlier, l.Token.Access, l.Token.Refresh)
	}
}

// Connected reports whether a service has secrets stored that are not known to be void.
func (a *Accounts) Connected(ctx context.Context, name string) (bool, error) {
	account, err := a.load(name, credentialStale).wait(ctx)
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrNoKeychain) {
		return false, nil
	}
	return err == nil && account.ended(name) == nil, err
}

// Forget drops what is cached of a service, after another process changed it.
func (a *Accounts) Forget(name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.loads, name)
}

// Credential returns what to add to a service's request, and the only origins
// that may get it. The caller owns all three.
func (a *Accounts) Credential(ctx context.Context, service *policies.Service) (header http.Header, query url.Values, origins []string, err error) {
	account, err := a.current(ctx, service.Name)
	if err == nil {
		header, query, err = account.fill(service)
	}
	_, worded := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return header, query, slices.Clone(account.Origins), nil
	case ctx.Err() != nil:
		return nil, nil, nil, fault.Interrupted(ctx)
	case worded:
		return nil, nil, nil, err
	case errors.Is(err, ErrNotFound):
		return nil, nil, nil, fault.New(fault.NotConnected,
			"%s is not connected; ask the person to run `gatehouse connect %[1]s`", service.Name)
	}
	return nil, nil, nil, fault.New(fault.NotConnected,
		"%s has no usable credential: %v. Ask the person to see to that, or to run `gatehouse connect %[1]s`", service.Name, err)
}

// Recall loads a service's secrets, if it can, so that Mask knows them.
func (a *Accounts) Recall(ctx context.Context, service *policies.Service) {
	l := a.load(service.Name, func(l *load) bool { return time.Since(l.ended) > recallRetry })
	if l.finished() {
		return
	}
	ctx, cancel := context.WithDeadline(ctx, l.started.Add(recallWait))
	defer cancel()
	_, _ = l.wait(ctx)
}

// Mask replaces each secret that this process has held, in any usual encoding,
// with Marker. It never changes data, and returns data itself if it holds none.
func (a *Accounts) Mask(data []byte) []byte { return a.masker.mask(data) }

// MaskString is Mask for text.
func (a *Accounts) MaskString(text string) string { return string(a.masker.mask([]byte(text))) }

// FindsInAnyCase reports whether text holds a secret whose letters may have
// changed case, as those of a header's name do.
func (a *Accounts) FindsInAnyCase(text string) bool { return a.masker.findsInAnyCase(text) }

// credentialStale looks again for a missing account each time, which is cheap
// and raises no prompt.
func credentialStale(l *load) bool {
	return errors.Is(l.err, ErrNotFound) || time.Since(l.ended) > credentialRetry
}

// load returns the reading of an account, and starts one if there is none or
// the last one failed and is stale. It outlives the caller who starts it.
func (a *Accounts) load(name string, stale func(*load) bool) *load {
	a.mu.Lock()
	defer a.mu.Unlock()
	if l := a.loads[name]; l != nil && (!l.finished() || l.err == nil || !stale(l)) {
		return l
	}
	l := &load{started: time.Now(), done: make(chan struct{})}
	a.loads[name] = l
	go func() {
		defer close(l.done)
		l.account, l.err = a.read(name)
		l.ended = time.Now()
	}()
	return l
}

func (a *Accounts) read(name string) (*account, error) {
	stored, err := a.vault.Get(context.Background(), accountName(name))
	if err != nil {
		return nil, err
	}
	account, err := parseAccount(stored)
	if err != nil {
		return nil, err
	}
	if account.Service != "" && account.Service != name {
		return nil, errOtherCase
	}
	a.learn(name, account)
	return account, nil
}

func (l *load) finished() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

func (l *load) wait(ctx context.Context) (*account, error) {
	select {
	case <-l.done:
		return l.account, l.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
