"""The benchmarks run, and notice a run that went wrong. No figure is judged here."""

import dataclasses
import subprocess
import sys

import pytest
from sites import SANITIZED
from soap import service_offer
from standards import SOURCE

sys.path.append(str(SOURCE / "bench"))
from driver import crowd, load, operations  # noqa: E402
from driver.figures import Amount, Broken, Row, Target  # noqa: E402

pytestmark = pytest.mark.skipif(SANITIZED, reason="benchmarks use the release build")


@pytest.mark.parametrize("names", [["check", "create", "read", "start", "cli"], ["restart", "operations"]], ids=" ".join)
def test_the_exit_code_follows_the_table(names):
    done = subprocess.run([SOURCE / "scripts/bench", "--quick", *names], capture_output=True, text=True, timeout=300)
    assert done.returncode == int("**missed**" in done.stdout), done.stdout + done.stderr
    assert {line.split()[1] for line in done.stdout.splitlines() if line.startswith("|")} >= set(names)


@pytest.mark.parametrize(
    "unit, baseline, target, met, missed",
    [
        ("/s", 1000, Target("≥", 25, "%"), 250, 249),
        ("µs", 20, Target("≤", 5, "×"), 100, 101),
        ("µs", 1000, Target("≥", 100, "× faster"), 10, 11),
        ("MiB", 10, Target("<", 30, "MiB"), 29, 30),
    ],
)
def test_verdicts(unit, baseline, target, met, missed):
    rows = (
        Row("", Amount(n, unit), "", Amount(baseline, unit), target, "faster" in target.unit) for n in (met, missed)
    )
    assert [row.missed for row in rows] == [False, True]


def test_a_refusal_breaks_the_run(site):
    with pytest.raises(Broken, match="requests failed"):
        load.drive(site, site.port, load.creation(service_offer(load.VALUE, Cores=9999)), seconds=1)


def test_an_operation_that_is_not_timed_breaks_the_run(site):
    offered = {(each.interface, name) for each in operations.INTERFACES for name in each.all(site.admin)}
    timed = {each for each in offered if not any(each[1] in names for names in operations.UNTIMED.values())}
    operations.require_all(timed, site.admin)
    forgotten = {("SOAP", "site:Grant"), ("JSON", "POST /api/grants"), ("wsag", "grant"), ("libwsag", "grant")}
    with pytest.raises(Broken) as broken:
        operations.require_all(timed - forgotten, site.admin)
    assert all(f"{name} ({interface})" in str(broken.value) for interface, name in forgotten)


def test_a_crowd_must_stay_connected(new_site):
    site = new_site().start()
    with crowd.Crowd(site) as many:
        many.add_idle(4)
        many.add_four_slow()
        with many.dripping():
            assert load.run_round(site, site.port, load.CREATE, seconds=1, connections=1).p99 > 0
        many.require_open()
        site.kill()
        with pytest.raises(Broken, match="has closed . of the crowd's 8"):
            many.require_open()


def test_the_floor_parses_the_offer(site):
    """gSOAP lets an attribute appear twice, and libxml2 does not."""
    body = load.CREATE.body.replace("<h:Plan>", "<h:Plan a='1' a='2'>")
    with load.launch_floor(site) as floor, pytest.raises(Broken, match="no well-formed offer"):
        load.await_floor(site, floor)
        load.drive(site, floor.port, dataclasses.replace(load.CREATE, body=body), seconds=1)


def test_each_acknowledged_agreement_must_be_stored_once(new_site):
    site = new_site().start()
    stored = site.admin.create(service_offer()).rpartition("/")[2]
    load.require_stored(site, [stored], rounds=0)
    for acknowledged in [stored, "0" * 16], [stored, stored], []:
        with pytest.raises(Broken):
            load.require_stored(site, acknowledged, rounds=0)
