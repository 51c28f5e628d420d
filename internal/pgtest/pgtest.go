// Package pgtest starts a real PostgreSQL for a test, on loopback alone.
package pgtest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Server is a running PostgreSQL with the superuser "admin".
type Server struct {
	t        testing.TB
	bin, dir string
	Port     int
}

// Start starts a server that ends with the test. Without PostgreSQL it skips the test, unless all tests must run.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, bin: programs(t)}
	s.claimPort()
	var err error
	s.dir, err = os.MkdirTemp("", "pg") // another user could not enter the test's own folder
	s.must(err)
	t.Cleanup(func() {
		_ = s.command("pg_ctl", "stop", "-m", "immediate").Run() // it may be stopped already
		s.must(os.RemoveAll(s.dir))
	})
	s.must(handOver(s.dir))
	s.run("", "initdb", "-U", "admin", "--auth-local=trust", "--auth-host=scram-sha-256", "--no-sync", "--no-locale", "-E", "UTF8")
	s.Resume()
	s.SQL(youngDay)
	return s
}

// youngDay moves the start of the server's UTC day to ten minutes ago, so that no test meets midnight.
const youngDay = `ALTER FUNCTION pg_catalog.date_trunc(text, timestamptz, text) RENAME TO real_date_trunc;
SELECT format('CREATE FUNCTION pg_catalog.date_trunc(text, timestamptz, text) RETURNS timestamptz LANGUAGE sql STABLE
	RETURN real_date_trunc($1, $2 - %1$L::interval, $3) + %1$L::interval',
	now() - real_date_trunc('day', now(), 'UTC') - interval '10 minutes') \gexec`

// claimPort picks a port below those that systems hand out, so that nothing takes it while
// the server is stopped. Its UDP twin is held against other tests' servers.
func (s *Server) claimPort() {
	for range 100 {
		s.Port = 20000 + rand.IntN(10000)
		address := net.JoinHostPort("127.0.0.1", strconv.Itoa(s.Port))
		twin, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		s.t.Cleanup(func() { _ = twin.Close() })
		if listener, err := net.Listen("tcp", address); err == nil {
			s.must(listener.Close())
			return
		}
	}
	s.t.Fatal("no port is free for PostgreSQL")
}

func programs(t testing.TB) string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is sound
	if path, err := exec.LookPath("initdb"); err == nil && len(found) == 0 {
		found = append(found, path)
	}
	if len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	if os.Getenv("GATEHOUSE_TEST_ALL") != "" {
		t.Fatal("PostgreSQL is not installed; `make test` installs it")
	}
	t.Skip("PostgreSQL is not installed")
	return ""
}

// Stop stops the server in one of pg_ctl's modes: "fast", or "immediate", which is a crash.
func (s *Server) Stop(mode string) { s.run("", "pg_ctl", "stop", "-m", mode) }

// Resume starts a server that is stopped. Its commits are not durable unless a session asks for that.
func (s *Server) Resume() {
	s.run("", "pg_ctl", "start", "-t", "90", "-l", "log", "-o",
		"-c listen_addresses=127.0.0.1 -c shared_buffers=8MB -c synchronous_commit=off -c wal_writer_delay=10s -k "+s.dir)
}

// SQL runs statements as the superuser, and returns what they print.
func (s *Server) SQL(statements string) string {
	s.t.Helper()
	return s.run("SET synchronous_commit = on;\n"+statements, "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-U", "admin", "-h", s.dir, "postgres")
}

// URL is a member's address for the database.
func (s *Server) URL(member string) string {
	return fmt.Sprintf("postgres://%s@127.0.0.1:%d/postgres", member, s.Port)
}

// Put writes a file that only the server may read, in its data folder.
func (s *Server) Put(name string, content []byte) {
	path := filepath.Join(s.dir, "data", name)
	s.must(os.WriteFile(path, content, 0o600))
	s.must(handOver(path))
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(s.bin, program), args...)
	command.Dir = s.dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "PGDATA=" + filepath.Join(s.dir, "data"), "PGPORT=" + strconv.Itoa(s.Port)}
	s.must(dropRoot(command))
	return command
}

func (s *Server) run(input, program string, args ...string) string {
	s.t.Helper()
	command := s.command(program, args...)
	command.Stdin = strings.NewReader(input)
	out, err := command.CombinedOutput()
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log")) // there may be none yet
		s.t.Fatalf("%s: %v\n%s\n%s", program, err, out, log)
	}
	return strings.TrimSpace(string(out))
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
