-- Gatehouse's fleet ledger, version 1. Run it as a superuser, in the ledger's database.
-- Running it again keeps the cap, the members and what was spent. Amounts are micro-dollars.
BEGIN;
SET LOCAL client_min_messages = warning;

DO $$ BEGIN
  IF to_regrole('gatehouse_owner') IS NULL THEN CREATE ROLE gatehouse_owner NOLOGIN; END IF;
  IF to_regrole('gatehouse_member') IS NULL THEN CREATE ROLE gatehouse_member NOLOGIN; END IF;
END $$;
GRANT pg_signal_backend TO gatehouse_owner; -- for take_turn

-- Members cannot even name what is in gatehouse_admin. Preparing a statement on a table locks it, rights or none.
CREATE SCHEMA IF NOT EXISTS gatehouse_admin AUTHORIZATION gatehouse_owner;
CREATE SCHEMA IF NOT EXISTS gatehouse AUTHORIZATION gatehouse_owner;
SET LOCAL ROLE gatehouse_owner;

CREATE TABLE IF NOT EXISTS gatehouse_admin.fleet (
  one     boolean PRIMARY KEY DEFAULT true CHECK (one),
  version integer NOT NULL,
  cap     bigint NOT NULL CHECK (cap BETWEEN 0 AND 1000000000000)
);
INSERT INTO gatehouse_admin.fleet (version, cap) VALUES (1, 0) ON CONFLICT DO NOTHING;
DO $$ BEGIN
  IF (SELECT version FROM gatehouse_admin.fleet) > 1 THEN RAISE 'this ledger was prepared by a newer Gatehouse'; END IF;
END $$;

CREATE TABLE IF NOT EXISTS gatehouse_admin.entries (
  member      text NOT NULL,
  id          text NOT NULL CHECK (length(id) <= 64),
  reserved_at timestamptz NOT NULL,
  reserved    bigint NOT NULL,
  amount      bigint NOT NULL CHECK (amount BETWEEN 0 AND 1000000000000),
  settled_at  timestamptz,
  PRIMARY KEY (member, id)
);
CREATE INDEX IF NOT EXISTS entries_by_time ON gatehouse_admin.entries (reserved_at) INCLUDE (amount);

-- It has no rows: its lock is what reservations take turns by. Anybody could take an advisory lock.
CREATE TABLE IF NOT EXISTS gatehouse_admin.turn ();

CREATE OR REPLACE FUNCTION gatehouse_admin.set_cap(dollars numeric) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  UPDATE gatehouse_admin.fleet SET cap = dollars * 1000000
$$;

CREATE OR REPLACE FUNCTION gatehouse_admin.commit_durably() RETURNS void
LANGUAGE sql AS $$
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'
$$;

-- A member can switch off its own timeouts, so those who wait end the session that keeps the turn.
CREATE OR REPLACE FUNCTION gatehouse_admin.take_turn() RETURNS void
LANGUAGE plpgsql SET lock_timeout = '1s' AS $$
DECLARE
  holder text;
  earlier text;
  process integer;
BEGIN
  LOOP
    BEGIN
      IF holder IS NULL THEN
        LOCK gatehouse_admin.turn IN EXCLUSIVE MODE NOWAIT;
      ELSE
        LOCK gatehouse_admin.turn IN EXCLUSIVE MODE;
      END IF;
      RETURN;
    EXCEPTION WHEN lock_not_available THEN
      earlier := holder;
      SELECT coalesce(max(virtualtransaction), ''), max(pid) INTO holder, process FROM pg_locks
      WHERE relation = 'gatehouse_admin.turn'::regclass AND mode = 'ExclusiveLock' AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
      IF holder = earlier THEN PERFORM pg_terminate_backend(process); END IF;
    END;
  END LOOP;
END $$;

-- reserve enters the worst case, or all that is left if that is at least `enough`. Otherwise granted is 0.
-- `spent` is the figure before it. Asking again with the same id enters nothing more.
CREATE OR REPLACE FUNCTION gatehouse.reserve(entry text, enough bigint, worst bigint, own_cap bigint,
  OUT granted bigint, OUT spent bigint, OUT cap bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  moment timestamptz;
BEGIN
  IF (enough BETWEEN 1 AND worst AND coalesce(own_cap, 0) >= 0) IS NOT TRUE THEN
    RAISE 'the amounts are out of range';
  END IF;
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'only read committed sees all that was spent';
  END IF;
  PERFORM gatehouse_admin.commit_durably();
  PERFORM gatehouse_admin.take_turn();
  moment := clock_timestamp();
  SELECT least(f.cap, own_cap) INTO STRICT cap FROM gatehouse_admin.fleet f;
  SELECT least(coalesce(sum(amount), 0), 1e18) INTO spent FROM gatehouse_admin.entries WHERE reserved_at >= date_trunc('day', moment, 'UTC');
  SELECT CASE WHEN settled_at IS NULL THEN amount ELSE 0 END INTO granted FROM gatehouse_admin.entries WHERE member = session_user::text AND id = entry;
  IF FOUND THEN RETURN; END IF;
  granted := least(worst, cap - spent);
  IF granted < enough THEN
    granted := 0;
  ELSE
    INSERT INTO gatehouse_admin.entries VALUES (session_user, entry, moment, granted, granted);
  END IF;
END $$;

-- settle replaces the caller's own open reservation by the real figure. After an hour it can only raise it.
CREATE OR REPLACE FUNCTION gatehouse.settle(entry text, cost bigint) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF (cost BETWEEN 0 AND 1000000000000) IS NOT TRUE THEN
    RAISE 'the amount is out of range';
  END IF;
  PERFORM gatehouse_admin.commit_durably();
  UPDATE gatehouse_admin.entries
  SET settled_at = clock_timestamp(),
      amount = CASE WHEN clock_timestamp() < reserved_at + interval '1 hour' THEN cost ELSE greatest(amount, cost) END
  WHERE member = session_user::text AND id = entry AND settled_at IS NULL;
  RETURN FOUND;
END $$;

-- today has a row for each member who has spent in the UTC day, dearest first, or one row with no member.
CREATE OR REPLACE FUNCTION gatehouse.today() RETURNS TABLE (cap bigint, member text, spent bigint)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT f.cap, e.member, least(coalesce(sum(e.amount), 0), 1e15)::bigint
  FROM gatehouse_admin.fleet f
  LEFT JOIN gatehouse_admin.entries e ON e.reserved_at >= date_trunc('day', statement_timestamp(), 'UTC') AND e.amount > 0
  GROUP BY 1, 2 ORDER BY 3 DESC, 2
$$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA gatehouse, gatehouse_admin FROM PUBLIC;
GRANT USAGE ON SCHEMA gatehouse TO gatehouse_member;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA gatehouse TO gatehouse_member;
COMMIT;
