"""What was acknowledged survives a power cut and a full disk. test_stress.py has kill -9."""

import contextlib
import http.client
import itertools
import json
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sites import Site, eventually
from soap import job_offer, refused, service_offer
from standards import SOURCE
from stores import SHARED_SERVER
from watched import post_json


class Load:
    """Clients that make offers until the site goes away, and remember what became of each."""

    def __init__(self, site):
        self.site = site
        self.acknowledged, self.terminated = set(), set()

    def client(self):
        caller = self.site.admin.again()
        with contextlib.suppress(OSError, http.client.HTTPException):
            for number in itertools.count():
                address = caller.create(service_offer())
                self.acknowledged.add(address)
                if number % 3 == 0:
                    caller.terminate(address)
                    self.terminated.add(address)

    @contextlib.contextmanager
    def until_killed(self):
        with ThreadPoolExecutor() as pool:
            clients = [pool.submit(self.client) for _ in range(3)]
            try:
                self.advance(3)
                yield
            finally:
                self.site.kill()
        for client in clients:
            client.result()

    def advance(self, count):
        goal = len(self.acknowledged) + count
        eventually(lambda: len(self.acknowledged) >= goal)

    def lost(self):
        stored = {each["Address"]: each["State"] for each in self.site.admin.list_all()}
        return (self.acknowledged - stored.keys()) | {
            address for address in self.terminated if stored.get(address) != "Terminated"
        }


class Disk:
    """A site on the disk of disk.c."""

    def __init__(self, site, library):
        self.site, self.store = site, site.path / "store"
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        self.environment = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer}
        shutil.copy(self.store / "wsag.db", self.store / "wsag.db.synced")
        self.start()

    def start(self):
        self.site.start(self.environment)

    def become(self, condition):
        (self.store / "noticed").unlink(missing_ok=True)
        for flag in self.site.path.glob("disk-*"):
            flag.unlink()
        if condition:
            (self.site.path / f"disk-{condition}").touch()

    def wait_until_noticed(self):
        eventually((self.store / "noticed").exists)

    def lose_power(self):
        self.become(None)
        for name in ("wsag.db", "wsag.db-wal", "wsag.db-shm"):
            (self.store / name).unlink()
        for synced in self.store.glob("*.synced"):
            shutil.copy(synced, synced.with_suffix(""))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    if SHARED_SERVER:
        pytest.skip("this disk is under SQLite's file")
    built = tmp_path_factory.mktemp("disk") / "disk.so"
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-Wno-missing-attributes"]
    subprocess.run(["cc", *flags, Path(__file__).with_name("disk.c"), "-o", built], check=True)
    return built


@pytest.fixture
def disk(new_site, library):
    return Disk(new_site(), library)


def lost_in_a_power_cut(disk, load, condition):
    with load.until_killed():
        if condition:
            disk.become(condition)
            disk.wait_until_noticed()
        if condition == "lying":
            load.advance(10)
        time.sleep(0.2)  # for any reply that does not wait
    disk.lose_power()
    disk.start()
    return load.lost()


def test_replies_wait_for_the_disk(disk):
    load = Load(disk.site)
    for condition in ("stuck", None, "stuck", None):
        assert not lost_in_a_power_cut(disk, load, condition)


def test_that_power_cut_would_catch_replies_that_did_not_wait(disk):
    assert lost_in_a_power_cut(disk, Load(disk.site), "lying")


def test_a_failed_sync_is_not_acknowledged(disk):
    admin = disk.site.admin
    admin.create(service_offer())
    disk.become("broken")
    with refused("Unavailable"):
        admin.create(service_offer("again"))
    disk.become(None)
    assert admin.state(admin.create(service_offer("again"))) == "Observed" and len(admin.list()) == 2


def test_a_full_disk_refuses_and_the_site_recovers(disk):
    site, admin = disk.site, disk.site.admin
    service = admin.create(service_offer())
    job = admin.create(job_offer("until [ -e go ]; do sleep 0.05; done"))
    admin.wait_running(job)
    disk.become("full")
    (site.path / "jobs" / job[-16:] / "work/go").touch()
    disk.wait_until_noticed()

    for write in (
        lambda: admin.create(service_offer("refused")),
        lambda: admin.create(job_offer()),
        lambda: admin.terminate(service),
        lambda: site.user("newcomer"),
    ):
        with refused("Unavailable", "disk is full", detail="ResourceUnavailableFault"):
            write()
    assert [each["State"] for each in admin.list()] == ["Observed"] * 2

    disk.become(None)
    assert admin.wait(job)["State"] == "Complete"
    assert len(admin.list()) == 2 and admin.audit() == []
    site.user("newcomer")
    address = admin.create(service_offer("refused", Cores=3))
    site.kill()
    disk.lose_power()
    disk.become("full")
    disk.start()
    assert admin.state(address) == "Observed"
    disk.become(None)


def test_a_store_of_a_newer_format_is_left_alone(new_site):
    site = new_site()
    site.store.set_format(999)
    before = site.store.contents()
    done = subprocess.run([site.program, "serve", site.path], capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "format 999" in done.stderr and "newer wsagd" in done.stderr
    assert site.store.contents() == before


def return_to_format_1(store):
    first, second = ((SOURCE / f"src/store/format-{n}.sql").read_text() for n in (1, 2))
    for index in re.findall(r"CREATE INDEX (\w+)", second):
        store.query(f"DROP INDEX {index}")
    for table, column in re.findall(r"ALTER TABLE (\w+) ADD COLUMN (\w+)", second):
        store.query(f"ALTER TABLE {table} DROP COLUMN {column}")
    for index in re.findall(r"DROP INDEX (\w+)", second):
        store.query(re.search(rf"CREATE INDEX {index} [^;]*", first)[0])
    store.set_format(1)


def test_a_store_of_format_1_opens_whole(new_site):
    def seen():
        at_risk = (json.loads(site.admin.http("GET", f"/api/risks?{since}").body)["agreements"] for since in ("", "from=2100-01-01T00:00:00Z"))
        slots = re.search(r"RequestedSlots>(\d+)", site.wsag("glue").stdout)[1]
        return *([each["agreement_id"] for each in page] for page in at_risk), slots, len(site.admin.list(State="Observed"))

    site = new_site("--cpus", "4").start()
    site.admin.create(job_offer(start="PT30M", TotalCPUCount=3))
    for name, values in {"calm": [100], "mended": [90, 100], "broken": [90]}.items():
        address = site.admin.create(service_offer(name))
        for value in values:
            post_json(site.admin, address.rpartition("/")[2], {"name": "availability", "value": value})
    assert seen() == (["broken", "mended"], ["broken"], "3", 4)
    site.stop()
    return_to_format_1(site.store)
    site.start()
    assert seen() == (["broken", "mended"], ["broken"], "3", 4)


# The audit


@pytest.fixture(scope="module")
def audited():
    with Site("--cpus", "4") as site:
        admin = site.start().admin
        admin.create(service_offer("service"))
        admin.create(job_offer(agreement_id="booked", start="PT30M"))
        admin.wait(admin.create(job_offer(agreement_id="done")))
        yield site


def of(name):
    return f"(SELECT key FROM agreements WHERE agreement_id = '{name}')"


DAMAGE = {
    "5 of 4": "UPDATE bookings SET amount = 5 WHERE live = 1 AND resource = 'cpus'",
    "not booked": "UPDATE bookings SET live = 0",
    "longer than it should": "UPDATE bookings SET live = 1",
    "lost its offer": f"DELETE FROM offers WHERE key = {of('service')}",
    "belongs to nothing": "DELETE FROM agreements WHERE agreement_id = 'service'",
    "differs from its entries": "UPDATE transfers SET amount = amount + 1",
    "two parties": "UPDATE transfers SET payer = 'other'",
    "more than it can cost": "UPDATE agreements SET most_cost = 1 WHERE agreement_id = 'done'",
    "differ from its transfers": "CREATE TEMP TABLE again AS SELECT * FROM transfers;"
    "UPDATE again SET key = key + 100, reference = reference || '2'; INSERT INTO transfers SELECT * FROM again",
    "task is missing": "DELETE FROM tasks",
    "left over": f"UPDATE tasks SET agreement = {of('service')} WHERE agreement = {of('booked')}",
    "gaps": f"DELETE FROM events WHERE agreement = {of('done')} AND revision = 2",
    "who, when and why": "UPDATE events SET why = ''",
    "not a move": "UPDATE events SET to_state = 5 WHERE revision = 1",
    "does not lead to its state": "UPDATE agreements SET state = 6 WHERE agreement_id = 'service'",
}


@pytest.mark.parametrize("finding", DAMAGE)
def test_the_audit_finds_damage(audited, finding):
    if finding == "belongs to nothing" and SHARED_SERVER:
        pytest.skip("only SQLite lets a client leave foreign keys unchecked")
    with audited.store.damaged(DAMAGE[finding]):
        assert finding in audited.wsag("audit", code=1).stdout
    assert audited.admin.audit() == []
