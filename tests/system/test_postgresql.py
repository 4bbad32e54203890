"""What only a site on PostgreSQL has: its URL, a server that can go away, and wsagd migrate."""

import contextlib
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg2
import pytest
from api import log_in
from sites import ON_SQLITE, eventually, wsagd
from soap import job_offer, refused, service_offer
from stores import PostgreSQL, PrivateServer, query

SETTINGS = "fsync = off", "autovacuum = off", "synchronous_commit = local", "synchronous_standby_names = absent"
OF_WSAGD = "FROM pg_stat_activity WHERE application_name LIKE 'wsagd%'"


@pytest.fixture(scope="module")
def postgres():
    with PrivateServer(*SETTINGS) as server:
        yield server


@contextlib.contextmanager
def locked(url, table):
    with contextlib.closing(psycopg2.connect(url)) as db:
        db.cursor().execute(f"LOCK TABLE {table}")
        yield


def waiting_for(server, event):
    return eventually(lambda: query(server.url, f"SELECT pid {OF_WSAGD} AND wait_event = '{event}'"))[0][0]


def test_init_says_what_is_wrong_and_never_the_password(postgres, tmp_path):
    url = postgres.database()
    password, _, place = url.removeprefix("postgresql://wsag:").partition("@")
    wsagd("init", tmp_path / "first", "--store", url, code=0)
    assert stat.S_IMODE((tmp_path / "first/wsagd.conf").stat().st_mode) == 0o600
    before = PostgreSQL(url).contents()
    for bad, words in {
        url: "already holds a site",
        url + "x": "does not exist",
        postgres.database("template0", "ENCODING LATIN1"): "must be UTF8",
        url.replace(password, "sesame"): "authentication failed",
        url.replace(password, "sesame%zz"): "%25",
        url.replace(password, "open@sesame"): "%40",
        url.replace(password, "sesame/now"): "%2F",
        f"postgresql://wsag@{place}?password=sesame&colour": "libpq's parameters",
        f"postgresql:/wsag:sesame@{place}": "must be",
    }.items():
        said = wsagd("init", tmp_path / "site", "--store", bad, code=1)
        assert words in said and password not in said and "sesame" not in said
        assert not any((tmp_path / "site").iterdir())
    assert PostgreSQL(url).contents() == before


def test_a_site_outlasts_its_server_and_admits_what_it_does_not_know(postgres, new_site):
    site = new_site("--store", postgres.database()).start()
    admin, first = site.admin, site.admin.create(service_offer())
    postgres.tell("down")
    with refused("Unavailable", detail="ResourceUnavailableFault"):
        admin.create(service_offer())
    postgres.tell("up")
    assert admin.state(first) == "Observed"
    second = admin.create(service_offer())
    postgres.tell("crash")
    postgres.tell("up")
    assert admin.state(second) == "Observed" and admin.wait(admin.create(job_offer()))["State"] == "Complete"

    # This commit is made, and its answer waits for a standby that does not exist.
    site.store.query(
        "CREATE FUNCTION replicate() RETURNS trigger LANGUAGE plpgsql "
        "AS 'BEGIN SET LOCAL synchronous_commit = on; RETURN NULL; END';"
        "CREATE TRIGGER replicate AFTER INSERT ON offers EXECUTE FUNCTION replicate()"
    )
    with ThreadPoolExecutor() as pool:
        doubtful = pool.submit(admin.create, service_offer("doubtful"))
        query(postgres.url, f"SELECT pg_terminate_backend({waiting_for(postgres, 'SyncRep')})")
        with refused("Unavailable", "not known whether", detail="ResourceUnavailableFault"):
            doubtful.result()
    assert admin.create(service_offer("doubtful")) == admin.list()[0]["Address"] and len(admin.list()) == 4
    assert site.store.url.split(":")[2].partition("@")[0] not in site.log.read_text()


def dump(store):
    """By other means than those of wsagd."""
    return {table: sorted(map(repr, store.query(f"SELECT * FROM {table}"))) for table in store.tables()}


def test_migrate_moves_all_and_survives_interruption(postgres, new_site):
    site = new_site(*ON_SQLITE, "--cpus", "4").start()
    url, old, config = postgres.database(), site.store, site.path / "wsagd.conf"
    alice = site.user("Alice")
    browser, _ = log_in(alice)
    service = alice.create(service_offer("größe"))
    done = alice.create(job_offer("echo moved"))
    alice.wait(done)
    alice.create(job_offer(start="PT30M"))
    assert "another wsagd" in wsagd("migrate", site.path, "--to", url, code=1)
    site.kill()
    old.query("INSERT INTO sqlite_sequence VALUES ('maintenance', 41)")
    before, settings = dump(old), config.read_text()

    with old.damaged("UPDATE events SET why = ''"):
        assert "who, when and why" in wsagd("migrate", site.path, "--to", url, code=1)
    with locked(url, "tasks"), subprocess.Popen([site.program, "migrate", site.path, "--to", url]) as run:
        waiting_for(postgres, "relation")
        run.kill()
    assert config.read_text() == settings and not any(dump(PostgreSQL(url)).values())

    # Reading a large table of SQLite leaves the transaction idle for longer than a daemon's may be.
    query(
        url,
        "CREATE FUNCTION patient() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "ASSERT current_setting('idle_in_transaction_session_timeout') = '0'; RETURN NULL; END $$;"
        "CREATE CONSTRAINT TRIGGER patient AFTER INSERT ON pools INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION patient()",
    )
    assert "audited 3 agreements" in wsagd("migrate", site.path, "--to", url, code=0)
    assert config.read_text() == settings.replace(ON_SQLITE[1], url)
    config.write_text(settings)  # as if it had been stopped just before the switch
    with PostgreSQL(url).damaged("UPDATE users SET created = 1"):
        assert "already holds a site: its table users differs" in wsagd("migrate", site.path, "--to", url, code=1)
    wsagd("migrate", site.path, "--to", url, code=0)
    assert "already" in wsagd("migrate", site.path, "--to", url, code=0)
    assert dump(site.store) == before | {"duty": [], "shifts": []} and dump(old) == before
    assert site.store.url == url
    assert stat.S_IMODE(config.stat().st_mode) == 0o600
    assert site.store.query("SELECT nextval('maintenance_key_seq')") == [(42,)]

    site.start()
    assert alice.create(service_offer("größe")) == service and alice.output(done) == "moved\n"
    assert alice.wait(alice.create(job_offer()))["State"] == "Complete" and site.user("bob")
    assert browser("GET /api/session")["name"] == "Alice"
    assert site.store.query("SELECT key, split_part(details, ' ', 1) FROM trail ORDER BY key") == [(1, "Name=Alice"), (2, "Name=bob")]


@pytest.mark.costly
def test_listings_and_timers_read_few_rows_of_many(postgres, new_site):
    site = new_site("--store", postgres.database()).start()
    alice, store = site.user("alice"), site.store
    address = alice.create(service_offer("old"))
    store.query(
        "INSERT INTO agreements SELECT copy.* FROM agreements a, generate_series(101, 3100) n, jsonb_populate_record(a, "
        "  jsonb_build_object('key', n, 'id', left(md5(n::text), 16), 'owner', 'user' || n % 3, 'state', 6, 'ended', 1)) copy;"
        "SELECT setval('agreements_key_seq', 3100);"
        "INSERT INTO tasks SELECT key, key % 2, 4e15 + key, 0, 0, 0 FROM agreements WHERE ended = 1"
        "; ANALYZE; SELECT pg_stat_force_next_flush()"
    )
    store.query("SELECT pg_stat_reset()")

    admin = site.admin
    assert alice.wait(alice.create(job_offer()))["State"] == "Complete"
    assert len(admin.list(Limit=5)) == len(admin.list(State="Terminated", Limit=5)) == 5
    # Small pages, since for a large one the planner would rightly read so small a table whole.
    for conditions in {"State": "Observed"}, {"IdPrefix": address[-16:-6]}, {"Owner": "alice", "Kind": "service"}:
        assert [each["Address"] for each in admin.list(**conditions, Limit=2)] == [address]
    assert len(alice.list()) == 2
    site.stop()
    eventually(lambda: not query(postgres.url, f"SELECT 1 {OF_WSAGD}"))
    ((read,),) = store.query("SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'public'::regnamespace")
    assert 0 < read < 1500
