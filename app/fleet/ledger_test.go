package fleet

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/policies"
)

func TestOneCapThroughOutagesAndMidnight(t *testing.T) {
	t.Parallel()
	server := prepared(t)
	ann, bob := newMachine(t, server.URL("ann")), newMachine(t, server.URL("bob"))
	first := ann.granted(cent, 70*cent, 70*cent)
	bob.refused(31*cent, "$0.70 of $1.00")
	bob.granted(cent, 90*cent, 30*cent) // lowered to fit
	bob.wantOwn(30 * cent)

	server.Stop("immediate")
	ann.Settle(first, 20*cent)
	ann.refused(cent, "cannot be reached")
	ann.granted(0, 0, 0)
	ann.wantOwn(20 * cent)
	server.Resume()
	eventually(t, "the settlement", func() bool { return cents(server) == "50" })

	bob.set.FleetCap = new(60 * cent)
	bob.refused(11*cent, "$0.50 of $0.60")
	bob.set.FleetCap = new(9 * policies.Dollar)
	bob.refused(51*cent, "$0.50 of $1.00")
	late := bob.granted(10*cent, 10*cent, 10*cent)
	server.SQL(Schema) // again
	rows, err := bob.Today(t.Context())
	if err != nil || len(rows) != 3 || rows[0].Spent != 60*cent || *rows[0].Cap != policies.Dollar || rows[1].Member != "bob" || rows[2].Spent != 20*cent {
		t.Fatalf("today is %+v, %v", rows, err)
	}

	server.SQL(`UPDATE gatehouse_admin.entries SET reserved_at = date_trunc('day', now(), 'UTC') - interval '1 second'`)
	bob.granted(cent, 5*policies.Dollar, policies.Dollar)
	bob.Settle(late, 0)
	bob.refused(cent, "$1.00 of $1.00") // yesterday's refund makes no room today

	bob.set.Ledger = ""
	bob.refused(cent, "no ledger is named")
	bob.set.FleetCap = nil
	bob.granted(cent, cent, cent)
}

func TestThePasswordIsTheVaultsAndGoesOnlyToItsVerifiedServer(t *testing.T) {
	server := prepared(t)
	for name, value := range map[string]string{"PGPASSWORD": password, "PGSERVICE": "none", "PGSSLMODE": "require", "PGOPTIONS": "-c nonsense=1"} {
		t.Setenv(name, value)
	}
	ann := newMachine(t, server.URL("ann"))
	ann.granted(cent, cent, cent)
	ann.connect("not-the-password")
	ann.refused(cent, "gatehouse connect ledger")
	ann.connect(password)
	ann.set.Ledger = strings.Replace(server.URL("ann"), "127.0.0.1", "localhost", 1)
	ann.refused(cent, "another server")
	ann.set.Ledger = server.URL("ann") + "?sslmode=verify-full"
	ann.refused(cent, "TLS")

	site := httptest.NewTLSServer(nil) // for its certificate
	site.Close()
	key, err := x509.MarshalPKCS8PrivateKey(site.TLS.Certificates[0].PrivateKey)
	must(t, err)
	certificate, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw}), filepath.Join(t.TempDir(), "roots")
	must(t, os.WriteFile(roots, certificate, 0o600))
	server.Put("server.crt", certificate)
	server.Put("server.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	server.SQL("ALTER SYSTEM SET ssl = on")
	server.Put("pg_hba.conf", []byte("local all all trust\nhost all all 127.0.0.1/32 password\n"))
	server.Stop("fast")
	server.Resume()
	newMachine(t, server.URL("ann")+"?sslmode=verify-full").refused(cent, "certificate")
	newMachine(t, server.URL("ann")).refused(cent, "scram-sha-256") // it is asked for in the clear
	newMachine(t, server.URL("ann")+"?sslrootcert="+roots).granted(cent, cent, cent)
	wantCents(t, server, 2)
}
