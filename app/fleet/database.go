package fleet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/vault"
)

const (
	// patience is the longest that anything waits for the database.
	patience = 5 * time.Second
	// rest is how long a failure is repeated to callers before the database is tried again.
	rest = time.Second
)

// database is one member's connection to one ledger. It connects when it is first used.
type database struct {
	address  policies.LedgerAddress
	accounts *vault.Accounts
	patience time.Duration

	turn     chan struct{} // its holder owns the next four
	conn     *pgconn.PgConn
	password string // that conn was opened with
	failure  error
	failedAt time.Time

	mu        sync.Mutex
	unsettled map[string]policies.Money // real figures that are not stored yet, by entry
	settling  bool
}

func newDatabase(address policies.LedgerAddress, accounts *vault.Accounts, patience time.Duration) *database {
	return &database{address: address, accounts: accounts, patience: patience, turn: make(chan struct{}, 1), unsettled: map[string]policies.Money{}}
}

// use stores the settlements that wait, and then does work, which must be safe to repeat.
func (d *database) use(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, d.patience)
	defer cancel()
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return d.explain(ctx.Err())
	}
	password, err := d.readPassword(ctx)
	if err != nil || password != d.password {
		d.hangUp()
		d.password, d.failure = password, nil
	}
	if err != nil {
		return d.explain(err)
	}
	if d.failure != nil && time.Since(d.failedAt) < rest {
		return d.failure
	}
	reused := d.conn != nil
	if err = d.attempt(ctx, work); err != nil && reused && ctx.Err() == nil {
		err = d.attempt(ctx, work) // the server may have restarted since
	}
	if d.failure = nil; err != nil {
		err = d.explain(err)
		if !errors.Is(ctx.Err(), context.Canceled) {
			d.failure, d.failedAt = err, time.Now()
		}
	}
	return err
}

func (d *database) attempt(ctx context.Context, work func(context.Context) error) (err error) {
	if d.conn == nil {
		if d.conn, err = dial(ctx, d.address, d.password); err != nil {
			return err
		}
	}
	if err = d.storeSettlements(ctx); err == nil && work != nil {
		err = work(ctx)
	}
	if err != nil {
		d.hangUp()
	}
	return err
}

func (d *database) hangUp() {
	if d.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), rest)
		defer cancel()
		_ = d.conn.Close(ctx) // it is closed all the same
		d.conn = nil
	}
}

func (d *database) readPassword(ctx context.Context) (string, error) {
	header, _, origins, err := d.accounts.Credential(ctx, d.address.PasswordService())
	switch {
	case ctx.Err() != nil:
		return "", errors.New("the keychain did not give its password in time")
	case err != nil:
		return "", err
	case !slices.Contains(origins, d.address.Origin()):
		return "", errors.New("the stored password is for another server; run `gatehouse connect ledger`")
	}
	return header.Get(policies.LedgerPasswordHeader), nil
}

// query returns once the statement's transaction has been committed. An empty argument is NULL.
func (d *database) query(ctx context.Context, columns int, statement string, args ...string) ([][][]byte, error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		if arg != "" {
			values[i] = []byte(arg)
		}
	}
	result := d.conn.ExecParams(ctx, statement, values, nil, nil, nil).Read()
	if result.Err == nil && (len(result.Rows) == 0 || slices.ContainsFunc(result.Rows, func(row [][]byte) bool { return len(row) != columns })) {
		return nil, errReply
	}
	return result.Rows, result.Err
}

var errReply = errors.New("its reply is not that of a Gatehouse ledger")

// explain words a failure. What the server said is outside text.
func (d *database) explain(err error) error {
	reason := err.Error()
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		reason = rootCause(err)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		reason = fmt.Sprintf("no answer in %s", d.patience)
	} else if said, ok := errors.AsType[*pgconn.PgError](err); ok {
		reason = said.Message + map[string]string{
			"28P01": "; run `gatehouse connect ledger`",
			"3F000": "; its admin must run the SQL of `gatehouse fleet schema`",
			"42883": "; its admin must run the SQL of `gatehouse fleet schema`",
			"42501": "; its admin must grant you the role gatehouse_member",
		}[said.Code]
	}
	return fmt.Errorf("the fleet's ledger at %s cannot be reached (%.400s)", d.address.Origin(), plain.Line(d.accounts.MaskString(reason)))
}

// rootCause leaves out the layers of a failed connection, each of which repeats the address.
func rootCause(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.Err
	}
	for {
		inner := errors.Unwrap(err)
		if tries, ok := err.(interface{ Unwrap() []error }); ok && len(tries.Unwrap()) > 0 { // only this layer
			inner = tries.Unwrap()[0]
		}
		if inner == nil {
			return err.Error()
		}
		err = inner
	}
}
