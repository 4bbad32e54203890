"""What idle and slow connections cost the clients that are at work."""

import contextlib
import itertools
import resource
import select
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse

from sites import Site
from soap import FACTORY

from .figures import Amount, Broken, Effort, Row, Target, medians
from .load import CREATE, Request, drive, run_round
from .service import state_of
from .startup import resident_mib

ADDRESSES = 50  # of the loopback network, since one alone may hold only 2,000 connections
DRIP_SECONDS = 0.25
LONG = 10_000  # bytes: more than ever drips


class Crowd(ExitStack):
    """The slow ones send or read a little at each drip, so that the site never finds them silent."""

    def __init__(self, site: Site) -> None:
        super().__init__()
        self.site = site
        self.addresses = itertools.cycle(range(2, 2 + ADDRESSES))
        self.sockets: list[socket.socket] = []
        self.drips: list[Callable[[], object]] = []

    def connect(self) -> socket.socket:
        plain = socket.socket()
        plain.settimeout(30)
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        plain.bind((f"127.0.0.{next(self.addresses)}", 0))
        plain.connect(("127.0.0.1", self.site.port))
        return plain

    def keep(self, line: socket.socket) -> socket.socket:
        self.sockets.append(self.enter_context(line))
        return line

    def send(self, text: str) -> socket.socket:
        secure = self.keep(self.site.tls.wrap_socket(self.connect(), server_hostname="localhost"))
        secure.sendall(text.encode())
        return secure

    def add_idle(self, count: int) -> None:
        """Each makes one request once all are open, so that they have the whole of `idle_timeout` before them."""
        with ThreadPoolExecutor(4) as openers:
            lines = list(openers.map(self.send, [""] * count))
        for line in lines:
            line.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        for line in lines:
            with HTTPResponse(line) as response:
                response.begin()
                response.read()

    def add_four_slow(self) -> None:
        start = f"POST {FACTORY} HTTP/1.1\r\nHost: localhost\r\n"
        header, body = self.send(start + "X-Long: "), self.send(start + f"Content-Length: {LONG}\r\n\r\n")
        reader = self.send("GET /api/openapi.yaml HTTP/1.1\r\nHost: localhost\r\n\r\n" * 200)
        greeter, hello = self.keep(self.connect()), ssl.MemoryBIO()
        with contextlib.suppress(ssl.SSLWantReadError):
            self.site.tls.wrap_bio(ssl.MemoryBIO(), hello, server_hostname="localhost").do_handshake()
        self.drips += [
            lambda: header.send(b"x"),
            lambda: body.send(b" "),
            lambda: reader.recv(1000),
            lambda: greeter.send(hello.read(1)),
        ]

    @contextlib.contextmanager
    def dripping(self) -> Iterator[None]:
        def drip() -> None:
            while not done.wait(DRIP_SECONDS):
                for each in self.drips:
                    each()

        done, thread = threading.Event(), threading.Thread(target=drip)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def require_open(self) -> None:
        closed = select.poll()
        for each in self.sockets:
            closed.register(each, select.POLLRDHUP)
        if count := len(closed.poll(0)):
            raise Broken(f"the site has closed {count} of the crowd's {len(self.sockets)} connections")


def beside_quiet(work: str, request: Callable[[Site], Request], effort: Effort) -> Iterator[Row]:
    idle, slow = effort.idle_connections, effort.idle_connections // 25
    with Site() as quiet, Site() as crowded, Crowd(crowded) as crowd:
        requests = {site: request(site.start()) for site in (quiet, crowded)}
        before = resident_mib(crowded.process.pid)
        crowd.add_idle(idle)
        grown = resident_mib(crowded.process.pid)
        for _ in range(slow // 4):
            crowd.add_four_slow()

        def slowest(site: Site) -> float:
            with crowd.dripping() if site is crowded else contextlib.nullcontext():
                return run_round(site, site.port, requests[site], effort.seconds).p99 / 1000

        alone, among = medians(effort.rounds, lambda: slowest(quiet), lambda: slowest(crowded))
        crowd.require_open()
    yield Row(
        f"{work}: p99 among {idle:,} + {slow}",
        Amount(among, "ms"),
        "no crowd",
        Amount(alone, "ms"),
        Target("≤", 2, "×"),
    )
    yield Row(
        f"memory, {(grown - before) * 1024 / idle:.0f} KiB for each idle one",
        Amount(grown, "MiB"),
        "no crowd",
        Amount(before, "MiB"),
    )


def crowd(effort: Effort) -> Iterator[Row]:
    """the 99th percentile among 5,000 idle connections and 200 slow ones"""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    yield from beside_quiet("read", lambda site: state_of(drive(site, site.port, CREATE, seconds=1)[1]), effort)
    yield next(beside_quiet("create", lambda _: CREATE, effort))
