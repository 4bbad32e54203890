"""Sites that have run for days or for years. One real shift of agreements is copied in SQL."""

import functools
import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from guilds import Guild
from sites import ON_SQLITE, Site, eventually
from soap import ADMINISTRATION, Caller
from stores import PostgreSQL, PrivateServer, SQLite
from trading import ANY_PORT

from .figures import Broken, Target
from .load import at_end

STORES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
TAGS = 1 << 16  # one begins the ids of each shift
SHIFT = 100  # agreements in each half of a day
LARGEST = TAGS * SHIFT
FINISHED = ["batch", "reservation", "service"] * 30
IN_FORCE = ["service"] * 5 + ["reservation"] * 4 + ["batch"]
OWNERS = 100  # who take turns at a third of each shift
DOCUMENTED = 100  # the last shifts, whose finished agreements still have their offers and terms
STATES = 7
HOUR = 3600 * 10**6
LEAD = 30  # hours until the first booking that is in force; no time of a finished agreement is as late
COPIED = "agreements", "bookings", "events", "violations", "samples", "tasks", "transfers", "permits", "trail"
FLAT = Target("≤", 2, "×")
SETTINGS = {
    "resources": {"gpus": 8, "bandwidth": "100Gbit/s"},
    "price gpus": {"policy": "utilisation", "floor": "0.5", "ceiling": "2"},
    "sites": ANY_PORT,
    "auctions": {"sell": "yes", "host": "yes"},
    "bidding": {"enabled": "yes", "buyers": "admin"},
    "limits": {"quota": "1000d"},
    "credit": {"EUR": 10**9},
    "evaluator": {"host": "admin"},
    "clearing": {"member": "owner0"},
    "jobs": {"stage": "https://localhost:*"},
    "callbacks": ANY_PORT,
    "matching": {"enabled": "yes", "discovery": "yes"},
}


def compared(sizes: Sequence[int]) -> tuple[int, int]:
    """The two that growth is judged between."""
    return 10_000 if 10_000 in sizes[:-1] else sizes[0], sizes[-1]


def call(caller: Caller, path: str, body: dict[str, Any] | None = None, **query: Any) -> Any:
    address = f"/api/{path}?{urlencode(query, doseq=True)}"
    request = (
        ("GET", address) if body is None else ("POST", address, json.dumps(body), {"Content-Type": "application/json"})
    )
    response = caller.http(*request)
    if response.status != 200:
        raise Broken(f"{address}: {response.body.decode()}")
    return json.loads(response.body)


def book(caller: Caller, template: str, **values: Any) -> str:
    return call(caller, "agreements", {"template": template, "values": values})["id"]


def work_a_shift(site: Site, users: list[Caller]) -> None:
    for number, template in enumerate(FINISHED):
        user = users[number // 3 % len(users)]
        made = book(user, template)
        if number == 2:
            call(site.admin, f"agreements/{made}/samples", {"name": "availability", "value": 90})
        if template != "batch":
            call(user, f"agreements/{made}/terminate", {})
    eventually(lambda: not site.store.query("SELECT 1 FROM tasks UNION SELECT 1 FROM agreements WHERE ended = 0"), 120)
    for number, template in enumerate(IN_FORCE):
        slot = {"start": f"PT{LEAD}H{7 * number}M", "deadline": f"PT{LEAD + 1}H{7 * number}M", "cpus": number}
        book(users[number % len(users)], template, **({} if template == "service" else slot))


def copies_of(site: Site, table: str, condition: str = "TRUE") -> str:
    """SQL that replaces its rows by a copy for each shift. What is past moves back by the shift's age. What is to
    come moves ahead, by so much less that the future is booked as densely as the past."""
    rows, names = site.store.query(f"SELECT * FROM {table}"), site.store.columns(table)
    now = int(time.time()) * 10**6

    def copy(name: str, values: tuple[Any, ...]) -> str:
        if name in ("key", "agreement") and isinstance(values[-1], int):
            return f"{name} + shift * {len(rows) if table in ('transfers', 'permits', 'trail') else SHIFT}"
        if name in ("id", "agreement", "agreement_id", "reference"):
            return f"tag || substr({name}, 5)"
        if "owner0" in values:
            return f"CASE WHEN {name} = 'owner0' THEN whose ELSE {name} END"
        if any(isinstance(value, int) and abs(value - now) < 1000 * HOUR for value in values):
            past, future = f"1 AND {now + (LEAD - 1) * HOUR}", f"1 AND {now + 1000 * HOUR}"
            return f"{name} + CASE WHEN {name} BETWEEN {past} THEN -age WHEN {name} BETWEEN {future} THEN age / 20 ELSE 0 END"
        return name

    return f"""
        CREATE TEMP TABLE seed AS SELECT * FROM {table};
        DELETE FROM {table};
        INSERT INTO {table} SELECT {', '.join(map(copy, names, zip(*rows)))} FROM ages CROSS JOIN seed WHERE {condition};
        DROP TABLE seed;"""


def growth(site: Site, shifts: int) -> str:
    ages = (f"({n}, '{n * 40503 % TAGS:04x}', 'owner{n % OWNERS}', {(shifts - n) * 12 * HOUR})" for n in range(shifts))
    in_force = ", ".join(str(key) for (key,) in site.store.query("SELECT key FROM agreements WHERE ended = 0"))
    none = ", ".join(f"({state}, 0, 0, 0, 0)" for state in range(STATES))
    documented = f"shift >= {shifts - DOCUMENTED} OR {{}} IN ({in_force})"
    return f"""
        CREATE TEMP TABLE ages (shift bigint, tag text, whose text, age bigint);
        INSERT INTO ages VALUES {', '.join(ages)};
        {''.join(copies_of(site, table) for table in COPIED)}
        {copies_of(site, 'offers', documented.format('key'))}
        {copies_of(site, 'terms', documented.format('agreement'))}
        DELETE FROM census;
        INSERT INTO census SELECT state, {shifts * SHIFT}, sum(one), sum(violations), sum(job), 0, sum(job * booked_cpus), 0
            FROM (SELECT state, 1 AS one, violations, CASE WHEN kind = 1 AND ended = 0 THEN 1 ELSE 0 END AS job, booked_cpus
                  FROM agreements UNION ALL VALUES {none}) AS counted GROUP BY state;"""


def fill_sqlite(store: SQLite, script: str) -> None:
    extras = store.query("SELECT type, name, sql FROM sqlite_schema WHERE type <> 'table' AND sql NOT NULL")
    with store.connect() as db:
        db.executescript(
            f"""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -300000;
            {''.join(f'DROP {kind} {name};' for kind, name, _ in extras)}
            {script}
            {''.join(f'{sql};' for _, _, sql in extras)}
            PRAGMA journal_mode = WAL"""
        )
    with open(store.file, "rb") as file:
        os.fsync(file.fileno())


def fill_postgresql(store: PostgreSQL, script: str) -> None:
    indexes = store.query(
        "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public' "
        "AND indexname NOT IN (SELECT conname FROM pg_constraint)"
    )
    serials = "agreements", "transfers", "permits", "trail"
    store.tamper(
        f"""
        SET maintenance_work_mem = '300MB';
        {''.join(f'DROP INDEX {name};' for name, _ in indexes)}
        {script}
        {''.join(f'{sql};' for _, sql in indexes)}
        {''.join(f"SELECT setval('{table}_key_seq', max(key)) FROM {table};" for table in serials)}"""
    )
    store.query("VACUUM ANALYZE")  # as autovacuum would have long ago
    store.query("CHECKPOINT")


@dataclass(frozen=True)
class Grown:
    """`user` and the guild's member have a third of the agreements each, and `owner` has a three-hundredth."""

    site: Site
    user: Caller
    guild: Guild
    owner: Caller


@functools.cache
def server() -> PrivateServer:
    return at_end.enter_context(PrivateServer())


@functools.cache
def grown(store: str, agreements: int) -> Grown:
    """Benchmarks share it, and it is stopped between them."""
    where = ON_SQLITE if store == "sqlite" else ("--store", server().database())
    site = at_end.enter_context(Site("--cpus", "256", "--memory", "256G", *where, **SETTINGS))
    with serving(site):
        owners = [site.user(f"owner{number}") for number in range(min(OWNERS, agreements // SHIFT))]
        for owner in owners:
            site.admin.site_call(ADMINISTRATION, "SetCredit", Account=owner.name, Currency="EUR", CreditLimit=10**6)
        result = Grown(site, site.user("regular"), Guild(site, site), owners[0])
        site.wsag("group", "allocate", result.guild.name, "--money", "unlimited")
        result.guild.set("--budget", "unlimited", "--privilege", "parallel")
        work_a_shift(site, [result.user, result.guild.member, result.owner])
    site.store.query("DELETE FROM trail WHERE key > 3")  # users are not added again in each shift
    (fill_sqlite if store == "sqlite" else fill_postgresql)(site.store, growth(site, agreements // SHIFT))
    if (stored := site.store.query("SELECT count(*) FROM agreements")[0][0]) != agreements:
        raise Broken(f"the store has {stored} agreements, not {agreements}")
    return result


@contextmanager
def serving(*sites: Site) -> Iterator[None]:
    """They are stopped without the audit, which a copied ledger would not pass."""
    try:
        for site in sites:
            site.start()
        yield
    finally:
        for site in sites:
            if site.process:
                site.stop()
