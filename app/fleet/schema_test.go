package fleet

import (
	"strings"
	"testing"

	"gatehouse/internal/pgtest"
	"gatehouse/policies"
)

// session runs a member's own SQL, and returns the last value that it gave, or its error.
func session(t *testing.T, server *pgtest.Server, member string) func(statements string) string {
	address, err := policies.ParseLedger(server.URL(member))
	must(t, err)
	conn, err := dial(t.Context(), address, password)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return func(statements string) (last string) {
		results, err := conn.Exec(t.Context(), statements).ReadAll()
		if err != nil {
			return err.Error()
		}
		for _, result := range results {
			for _, row := range result.Rows {
				last = string(row[0])
			}
		}
		return last
	}
}

func TestAMemberCannotLowerWhatWasSpent(t *testing.T) {
	t.Parallel()
	server := prepared(t)
	ann, bob := session(t, server, "ann"), session(t, server, "bob")
	bob(`SELECT gatehouse.reserve('bobs', 1, 300000, NULL)`)
	ann(`SELECT gatehouse.reserve('done', 1, 500000, NULL), gatehouse.settle('done', 200000), gatehouse.reserve('old', 1, 100000, NULL), gatehouse.reserve('open', 1, 100000, NULL)`)
	server.SQL(`UPDATE gatehouse_admin.entries SET reserved_at = reserved_at - interval '61 minutes' WHERE id = 'old'`)
	const denied, outside = "permission denied", "out of range"
	for _, try := range [][2]string{
		{`UPDATE gatehouse_admin.entries SET amount = 0`, denied},
		{`DELETE FROM gatehouse_admin.entries`, denied},
		{`TRUNCATE gatehouse_admin.entries`, denied},
		{`INSERT INTO gatehouse_admin.entries VALUES ('ann', 'x', now(), 0, -5)`, denied},
		{`SELECT gatehouse_admin.set_cap(100)`, denied},
		{`PREPARE holds AS DELETE FROM gatehouse_admin.turn`, denied},
		{`SET ROLE gatehouse_owner`, denied},
		{`SET SESSION AUTHORIZATION bob`, denied},
		{`GRANT gatehouse_owner TO ann`, "42501"},
		{`DROP SCHEMA gatehouse_admin CASCADE`, "must be owner"},
		{`ALTER FUNCTION gatehouse.settle RESET search_path`, "must be owner"},
		{`CREATE FUNCTION gatehouse.settle(text, integer) RETURNS boolean LANGUAGE sql AS 'SELECT true'`, denied},
		{`SELECT gatehouse.reserve('x', -5, -5, NULL)`, outside},
		{`SELECT gatehouse.reserve('x', NULL, NULL, NULL)`, outside},
		{`SELECT gatehouse.settle('open', -1)`, outside},
		{`SELECT gatehouse.settle('open', NULL)`, outside},
		{`SELECT gatehouse.settle('open', 9223372036854775807)`, outside},
		{`SELECT gatehouse.settle('bobs', 0)`, "f"},
		{`SELECT gatehouse.settle('done', 0)`, "f"},
		{`SELECT gatehouse.settle('old', 0)`, "t"},
		{`SELECT granted FROM gatehouse.reserve('done', 1, 1, NULL)`, "0"},
		{`SELECT granted FROM gatehouse.reserve('open', 1, 100000, NULL)`, "100000"},
		{`SET TIME ZONE 'Etc/GMT-14'; CREATE TEMP TABLE entries (amount bigint); SELECT granted FROM gatehouse.reserve('x', 900000, 900000, 9000000)`, "0"},
		{`SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT gatehouse.reserve('x', 1, 1, NULL)`, "read committed"},
		{`SET synchronous_commit = off; SELECT gatehouse.reserve('open', 1, 1, NULL); SHOW synchronous_commit`, "on"},
	} {
		if got := ann(try[0]); got != try[1] && (len(try[1]) < 3 || !strings.Contains(got, try[1])) {
			t.Errorf("%s gave %q, want %q", try[0], got, try[1])
		}
	}
	const sum = `SELECT sum(amount) FROM gatehouse_admin.entries`
	if got := server.SQL(sum); got != "700000" {
		t.Errorf("%s is spent, want 700000", got)
	}
	if ann(`SELECT gatehouse.settle('open', 40000)`); server.SQL(sum) != "640000" {
		t.Error("the member's own open reservation was not settled")
	}

	ann(`SET idle_in_transaction_session_timeout = 0; BEGIN; SELECT gatehouse.reserve('held', 1, 1, NULL)`)
	if got := bob(`SELECT granted FROM gatehouse.reserve('next', 1, 10000, NULL)`); got != "10000" {
		t.Errorf("behind a member who keeps the turn, another got %q", got)
	}
	if ann(`COMMIT`); server.SQL(sum) != "650000" {
		t.Error("the session that kept the turn was not ended")
	}
}
