package policies

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

const (
	// LedgerService is the name under which the ledger's password is connected.
	LedgerService = "ledger"
	// LedgerPasswordHeader is where the vault puts that password.
	LedgerPasswordHeader = "Password"
)

// LedgerAddress is where a fleet's ledger is.
type LedgerAddress struct {
	Member, Host, Database string
	Port                   uint16
	TLS                    bool   // always with the certificate and its name verified
	RootFile               string // the authorities to trust in place of the system's
}

// ParseLedger reads a value of cost.ledger. Its errors never repeat the text, which may hold a password.
func ParseLedger(text string) (LedgerAddress, error) {
	malformed := errors.New(`must be a URL with one host and a database, such as "postgres://db.example.com/gatehouse"`)
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" {
		return LedgerAddress{}, malformed
	}
	options, err := url.ParseQuery(u.RawQuery)
	if _, has := u.User.Password(); has || options.Has("password") {
		return LedgerAddress{}, errors.New("must not hold a password; remove it, and store it with `gatehouse connect ledger`")
	}
	port, badPort := strconv.ParseUint(cmp.Or(u.Port(), "5432"), 10, 16)
	a := LedgerAddress{Member: u.User.Username(), Host: strings.ToLower(u.Hostname()), Database: strings.TrimPrefix(u.Path, "/"), Port: uint16(port)}
	if errors.Join(err, badPort) != nil || port == 0 || u.Fragment != "" || !a.wellFormed() {
		return LedgerAddress{}, malformed
	}
	err = a.readOptions(options)
	return a, err
}

func (a *LedgerAddress) wellFormed() bool {
	return a.Host != "" && a.Database != "" && !strings.ContainsAny(a.Host+a.Database, ",/@") &&
		!strings.ContainsFunc(a.Member+a.Host+a.Database, isInvisible)
}

func (a *LedgerAddress) readOptions(options url.Values) error {
	address, _ := netip.ParseAddr(a.Host) // a name is no loopback address
	a.RootFile = options.Get("sslrootcert")
	a.TLS = a.RootFile != "" || a.Host != "localhost" && !address.IsLoopback()
	for name, values := range options {
		switch option := name + "=" + strings.Join(values, ","); {
		case option == "sslmode=verify-full":
			a.TLS = true
		case option == "sslmode=disable" && a.RootFile == "":
			a.TLS = false
		case name != "sslrootcert" || len(values) > 1:
			return errors.New("may have only the options sslmode=verify-full, sslrootcert=FILE, or sslmode=disable alone")
		}
	}
	return nil
}

// Origin names the server, to which the password is tied.
func (a LedgerAddress) Origin() string {
	host := a.Host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return "postgres://" + host + ":" + strconv.Itoa(int(a.Port))
}

// PasswordService describes the ledger's password to the vault.
func (a LedgerAddress) PasswordService() *Service {
	return &Service{
		Name: LedgerService, Title: "Fleet ledger", Origins: []string{a.Origin()},
		Auth: Auth{Type: AuthKey, Headers: map[string]string{LedgerPasswordHeader: "{password}"}},
	}
}

// IsLedger tells a PasswordService, by its origins, from a service file of the same name.
func IsLedger(origins []string) bool {
	return len(origins) == 1 && strings.HasPrefix(origins[0], "postgres://")
}

// LedgerAddress returns the ledger in force, with the member's name.
func (s *Settings) LedgerAddress() (LedgerAddress, error) {
	if s.Ledger == "" {
		return LedgerAddress{}, errors.New("no ledger is named; set cost.ledger in gatehouse.toml or the team policy")
	}
	a, err := ParseLedger(s.Ledger)
	if a.Member = cmp.Or(a.Member, s.Member); err == nil && a.Member == "" {
		err = errors.New(`your name at the ledger is not known; add member = "NAME" under [cost] in gatehouse.toml`)
	}
	return a, err
}

// fleet reads the keys of a [cost] table that the settings and a team policy share.
func (t *table) fleet(ledger *string, limit **Money) {
	if t.text("ledger", ledger) && *ledger != "" {
		if _, err := ParseLedger(*ledger); err != nil {
			t.fail("ledger", "%v", err)
		}
	}
	var amount Money
	if t.money("fleet", &amount); t.has("fleet") {
		*limit = &amount
	}
}

func (w *widenings) fleet(before, after *Settings) {
	w.changed("cost.ledger", before.Ledger, after.Ledger)
	w.changed("cost.member", before.Member, after.Member)
	if before.FleetCap != nil && after.FleetCap != nil {
		raisedLimit(w, "cost.fleet", *before.FleetCap, *after.FleetCap)
	} else if before.FleetCap != nil {
		w.changed("cost.fleet", before.FleetCap.String(), "")
	}
}
