"""Load from wrk, and the floor that a site's rates are held against."""

import functools
import json
import os
import signal
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPSConnection
from pathlib import Path

from sites import BUILD, Site, free_port
from soap import FACTORY, create_input, envelope, service_offer
from standards import SOURCE

from .figures import Amount, Broken, Effort, Row, Target, medians

CONNECTIONS = 16
PATIENCE = 30  # seconds for a reply
VALUE = "{VALUE}"  # becomes 16 characters that differ from one request to the next
AGREEMENT = f"/services/Agreement/{VALUE}"

at_end = ExitStack()


@dataclass(frozen=True)
class Request:
    path: str
    body: str
    good_reply: str  # a Lua pattern
    values: Sequence[str] = ()  # for VALUE; by default each is new
    fresh_values: Callable[[], Sequence[str]] | None = None  # or a round's, all as long, each to be used once


def creation(offer: str) -> Request:
    return Request(FACTORY, envelope(create_input(offer)), "/services/Agreement/(%x+)<")


OFFER = service_offer(VALUE)
CREATE = creation(OFFER)


def run_wrk(seconds: int, *arguments: object) -> str:
    """On a machine that stalls, the round goes on until it has had a reply."""
    command = ["wrk", "--duration", seconds + PATIENCE, "--timeout", PATIENCE, *arguments]
    with subprocess.Popen(map(str, command), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as wrk:
        end = time.monotonic() + seconds
        any("the first reply" in line for line in wrk.stdout)
        time.sleep(max(0, end - time.monotonic()))
        wrk.send_signal(signal.SIGINT)
        report = wrk.stdout.read()
    if wrk.returncode:
        raise Broken(f"wrk failed: {report}")
    return report


@dataclass(frozen=True)
class Round:
    rate: float  # of replies, all of which must be good
    p99: float  # microseconds
    captures: list[str]  # of the pattern, in each


def run_round(site: Site, port: int, request: Request, seconds: int, connections: int = CONNECTIONS) -> Round:
    lines = request.fresh_values() if request.fresh_values else request.values
    length = len(request.body.replace(VALUE, lines[0] if request.fresh_values else "0" * 16).encode())
    head = (
        f"POST {request.path} HTTP/1.1\r\nHost: localhost:{port}\r\nAuthorization: {site.admin.authorization}\r\n"
        f"Content-Type: text/xml; charset=utf-8\r\nContent-Length: {length}\r\n\r\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        message, values, results = (Path(folder, name) for name in ("request", "values", "results"))
        message.write_bytes((head + request.body).encode())
        values.write_text("\n".join(lines))
        report = run_wrk(
            seconds,
            *("--threads", 1, "--connections", connections),
            *("--script", SOURCE / "bench/load.lua", f"https://127.0.0.1:{port}"),
            *("--", message, values, results, request.good_reply, "in-turn" if request.fresh_values else "any"),
        )
        captures = results.read_text().splitlines()
    if not captures:
        raise Broken(f"{request.path} gave no reply")
    p99, length = map(int, report.split()[-2:])
    return Round(len(captures) * 1e6 / length, p99, captures)


def drive(
    site: Site, port: int, request: Request, seconds: int, connections: int = CONNECTIONS
) -> tuple[float, list[str]]:
    done = run_round(site, port, request, seconds, connections)
    return done.rate, done.captures


@dataclass(frozen=True)
class Floor:
    process: subprocess.Popen[bytes]
    port: int


@contextmanager
def launch_floor(site: Site) -> Iterator[Floor]:
    """It has the site's certificate, and may not be listening yet."""
    port = free_port()
    with subprocess.Popen(
        [BUILD / "bench/floor", str(port), site.path / "server.pem", site.path / "server.key"]
    ) as process:
        try:
            yield Floor(process, port)
        finally:
            process.kill()


def first_reply(
    site: Site, process: subprocess.Popen[bytes], port: int, method: str, path: str, body: str = ""
) -> None:
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with closing(HTTPSConnection("localhost", port, context=site.tls, timeout=60)) as connection:
            try:
                connection.request(method, path, body.encode(), {"Content-Type": "text/xml"})
                if connection.getresponse().status == 200:
                    return
            except ConnectionRefusedError:
                time.sleep(0.0005)
    raise Broken(f"{process.args!r} did not serve")


def await_floor(site: Site, floor: Floor) -> None:
    first_reply(site, floor.process, floor.port, "POST", CREATE.path, CREATE.body)


def cpu_microseconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) * 1e6 / os.sysconf("SC_CLK_TCK")


def beside_floor(work: str, site: Site, request: Request, effort: Effort, percent: int) -> tuple[list[Row], list[str]]:
    """The rows for a request that must reach `percent` of the floor, and all its captures."""
    captures: dict[int, list[str]] = defaultdict(list)
    cpu: dict[int, float] = defaultdict(float)

    def rate_of(server: Site | Floor, sent: Request) -> float:
        before = cpu_microseconds(server.process.pid)
        rate, more = drive(site, server.port, sent, effort.seconds)
        cpu[server.port] += cpu_microseconds(server.process.pid) - before
        captures[server.port] += more
        return rate

    with launch_floor(site) as floor:
        await_floor(site, floor)
        theirs, ours = medians(effort.rounds, lambda: rate_of(floor, CREATE), lambda: rate_of(site, request))
    our_cost, their_cost = (Amount(cpu[port] / len(captures[port]), "µs") for port in (site.port, floor.port))
    rows = [
        Row(work, Amount(ours, "/s"), "the floor", Amount(theirs, "/s"), Target("≥", percent, "%")),
        Row("server CPU for each", our_cost, "the floor", their_cost),
    ]
    return rows, captures[site.port]


def require_stored(site: Site, acknowledged: list[str], rounds: int) -> None:
    """wrk ends a round with a request open on each connection, and the site may keep those too."""
    site.kill()
    site.start()
    stored = {agreement["id"] for agreement in json.loads(site.wsag("ls", "--json").stdout)}
    kept = stored.intersection(acknowledged)
    if len(kept) != len(acknowledged) or len(stored - kept) > rounds * CONNECTIONS:
        raise Broken(
            f"{len(acknowledged)} agreements were acknowledged; the store has {len(kept)} of them, and {len(stored)} in all"
        )


@functools.cache
def large_site(agreements: int) -> tuple[Site, list[str]]:
    """A running site with at least so many agreements, and their ids. Benchmarks share it."""
    site = at_end.enter_context(Site()).start()
    ids: list[str] = []
    while len(ids) < agreements:
        ids += drive(site, site.port, CREATE, seconds=1)[1]
    return site, ids
