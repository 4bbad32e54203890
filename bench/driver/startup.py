"""How soon the daemon serves, and what it holds while idle."""

import functools
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from sites import Site

from . import past
from .figures import Amount, Broken, Effort, Row, Target, medians
from .load import await_floor, first_reply, large_site, launch_floor

IDLE_SECONDS = 1
RECENT_BOOKINGS = 20


def resident_mib(pid: int | str, of_descendants: str = "VmRSS", own_field: str = "VmRSS") -> float:
    """With all its descendants, by those fields of their status."""
    process = Path(f"/proc/{pid}")
    own = int(re.findall(rf"{own_field}:\s*(\d+)", (process / "status").read_text())[0]) / 1024
    children = [child for path in process.glob("task/*/children") for child in path.read_text().split()]
    return own + sum(resident_mib(child, of_descendants, of_descendants) for child in children)


def launch(site: Site) -> None:
    """Site.start would round the time up to its next look."""
    with open(site.log, "a") as log:
        site.process = subprocess.Popen([site.program, "serve", site.path], stdout=log, stderr=log)
    first_reply(site, site.process, site.port, "GET", "/healthz")


def restart_ms(site: Site) -> float:
    if site.process:
        site.stop()
    began = time.perf_counter()
    launch(site)
    return (time.perf_counter() - began) * 1000


def floor_start_ms(site: Site) -> float:
    began = time.perf_counter()
    with launch_floor(site) as floor:
        await_floor(site, floor)
        return (time.perf_counter() - began) * 1000


def measure(site: Site, store: str, effort: Effort) -> Iterator[Row]:
    theirs, ours = medians(3 * effort.rounds, lambda: floor_start_ms(site), lambda: restart_ms(site))
    yield Row(f"first reply, {store}", Amount(ours, "ms"), "the floor", Amount(theirs, "ms"), Target("≤", 100, "ms"))
    with launch_floor(site) as floor:
        await_floor(site, floor)
        time.sleep(IDLE_SECONDS)
        summed, baseline = (Amount(resident_mib(pid), "MiB") for pid in (site.process.pid, floor.process.pid))
        daemon = Amount(resident_mib(site.process.pid, of_descendants="RssAnon"), "MiB")
    yield Row(f"idle memory, {store}", daemon, "the floor", baseline, Target("<", 30, "MiB"))
    yield Row("with code counted in each process", summed, "the floor", baseline)


def start(effort: Effort) -> Iterator[Row]:
    """the time to the first reply, and idle memory"""
    with Site() as site:
        yield from measure(site, "empty store", effort)
    site, ids = large_site(effort.agreements)
    yield from measure(site, f"{len(ids):,} agreements", effort)


def recovery_ms(grown: past.Grown) -> float:
    """It is killed with a log of recent commits, the last of which it must then show."""
    for hour in range(RECENT_BOOKINGS):
        last = past.book(grown.user, "reservation", start=f"P40DT{hour}H")
    began = time.perf_counter()
    grown.site.kill()
    launch(grown.site)
    made = past.book(grown.user, "reservation", start="P2D")
    states = [past.call(grown.user, f"agreements/{each}")["state"] for each in (last, made)]
    took = (time.perf_counter() - began) * 1000
    if states != ["Observed"] * 2:
        raise Broken(f"after the restart, two reservations are {states}")
    return took


def restart(effort: Effort) -> Iterator[Row]:
    """from SIGKILL to a booking and a read, on the largest store"""
    fewest, most = effort.sizes[0], effort.sizes[-1]
    for store in effort.stores:
        pair = [past.grown(store, size) for size in (fewest, most)]
        with past.serving(*{each.site for each in pair}):
            small, large = medians(effort.rounds, *(functools.partial(recovery_ms, each) for each in pair))
        work = f"{past.STORES[store]}, {most:,} agreements"
        yield Row(work, Amount(large, "ms"), f"with {fewest:,}", Amount(small, "ms"), Target("≤", 2000, "ms"))
