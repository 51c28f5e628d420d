package fleet

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"gatehouse/policies"
)

const maxReply = 1 << 20

func dial(ctx context.Context, address policies.LedgerAddress, password string) (*pgconn.PgConn, error) {
	config, err := blankConfig()
	if err != nil {
		return nil, err
	}
	config.Host, config.Port, config.Database = address.Host, address.Port, address.Database
	config.User, config.Password = address.Member, password
	config.MaxProtocolMessageBodyLen = maxReply
	config.RuntimeParams = map[string]string{"application_name": "gatehouse", "default_transaction_isolation": "read committed"}
	if !address.TLS {
		// Whoever has the port then learns no password, and must prove that it knows it.
		config.RequireAuth = "scram-sha-256"
	} else if config.TLSConfig, err = verifying(address); err != nil {
		return nil, err
	}
	return pgconn.ConnectConfig(ctx, config)
}

func verifying(address policies.LedgerAddress) (*tls.Config, error) {
	config := &tls.Config{ServerName: address.Host, MinVersion: tls.VersionTLS12}
	if address.RootFile == "" {
		return config, nil
	}
	roots, err := os.ReadFile(address.RootFile)
	if err != nil {
		return nil, fmt.Errorf("read sslrootcert: %w", err)
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(roots) {
		return nil, errors.New("sslrootcert holds no certificate in PEM form")
	}
	return config, nil
}

var environment sync.Mutex

// blankConfig owes nothing to PG* variables or to files in the home folder. pgconn accepts only
// what it has parsed, and has no way to ignore the variables, so they are put aside meanwhile.
func blankConfig() (*pgconn.Config, error) {
	environment.Lock()
	defer environment.Unlock()
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToUpper(name), "PG") {
			_ = os.Unsetenv(name) // it fails only for a name that cannot be set
			defer func() { _ = os.Setenv(name, value) }()
		}
	}
	return pgconn.ParseConfig("host=localhost user=none password=none sslmode=disable sslrootcert='' sslcert='' sslkey=''")
}
