"""The stores that a site can have. With WSAG_POSTGRES set, each site gets a database on that server."""

import contextlib
import os
import secrets
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import psycopg2
from keeper import Keeper

TEMPLATE = "blank"


def query(url, sql):
    with contextlib.closing(psycopg2.connect(url)) as db:
        db.autocommit = True
        with db.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else None


class Server:
    def __init__(self, url):
        self.url = url

    def url_of(self, name):
        return f"{self.url.rpartition('/')[0]}/{name}"

    def database(self, template="template1", options=""):
        """The URL of a new one."""
        name = f"site_{secrets.token_hex(6)}"
        query(self.url, f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy {options}")
        return self.url_of(name)

    def drop(self, url):
        query(self.url, f"DROP DATABASE {url.rpartition('/')[2]} (FORCE)")

    def make_template(self, wsagd):
        """A database with the tables and no rows, since copying one is quicker than making them."""
        query(self.url, f"CREATE DATABASE {TEMPLATE}")
        with tempfile.TemporaryDirectory() as site:
            subprocess.run([wsagd, "init", site, "--store", self.url_of(TEMPLATE)], check=True, stdout=subprocess.DEVNULL)
        store = PostgreSQL(self.url_of(TEMPLATE))
        store.tamper(f"TRUNCATE {', '.join(store.tables())} RESTART IDENTITY")


class PrivateServer(Server, Keeper):
    """One for a test to stop or to measure."""

    def __init__(self, *settings):
        super().__init__(self.keep("private-postgres", *settings))


SHARED_SERVER = Server(os.environ["WSAG_POSTGRES"]) if os.environ.get("WSAG_POSTGRES") else None


class SQLite:
    def __init__(self, file):
        self.file = Path(file)

    def connect(self):
        return contextlib.closing(sqlite3.connect(self.file, isolation_level=None))

    def query(self, sql):
        with self.connect() as db:
            return db.execute(sql).fetchall()

    def tables(self):
        return [name for (name,) in self.query("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")]

    def columns(self, table):
        return [name for (name,) in self.query(f"SELECT name FROM pragma_table_info('{table}')")]

    def set_format(self, version):
        self.query(f"PRAGMA user_version = {version}")

    def contents(self):
        return b"".join(file.read_bytes() for file in self.file.parent.iterdir())

    @contextlib.contextmanager
    def damaged(self, script):
        """Runs it past every trigger and foreign key, and afterwards puts all back."""
        with self.connect() as db, contextlib.closing(sqlite3.connect(":memory:")) as sound:
            db.backup(sound)
            try:
                for (trigger,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall():
                    db.execute(f"DROP TRIGGER {trigger}")
                db.executescript(script)
                yield
            finally:
                sound.backup(db)


class PostgreSQL:
    def __init__(self, url):
        self.url = url

    def query(self, sql):
        return query(self.url, sql)

    def tamper(self, script):
        self.query(f"SET session_replication_role = replica; {script}")

    def tables(self):
        return [name for (name,) in self.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'store_format'")]

    def columns(self, table):
        return [name for (name,) in self.query(f"SELECT attname FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0 ORDER BY attnum")]

    def set_format(self, version):
        self.query(f"UPDATE store_format SET version = {version}")

    def contents(self):
        rows = " UNION ALL ".join(f"SELECT {name}::text FROM {name}" for name in self.tables())
        return repr(self.query(f"{rows} UNION ALL SELECT version::text FROM store_format")).encode()

    @contextlib.contextmanager
    def damaged(self, script):
        tables = self.tables()
        saves = (f"CREATE TABLE IF NOT EXISTS sound.{name} (LIKE {name}); INSERT INTO sound.{name} TABLE {name}" for name in tables)
        self.tamper(f"CREATE SCHEMA IF NOT EXISTS sound; {'; '.join(saves)}; {script}")
        try:
            yield
        finally:
            self.tamper("; ".join(f"DELETE FROM {name}; INSERT INTO {name} TABLE sound.{name}; DELETE FROM sound.{name}" for name in tables))
