"""A client that stalls in its TLS handshake costs nothing, and holds nothing up."""

import contextlib
import socket
import ssl
import time
from pathlib import Path

import pytest


def ticks(site):
    return sum(map(int, Path(f"/proc/{site.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))


class Greeter:
    def __init__(self, site, version=ssl.TLSVersion.TLSv1_3):
        context = ssl.create_default_context(cafile=site.path / "ca.pem")
        context.maximum_version = version
        self.socket = socket.create_connection(("127.0.0.1", site.port), timeout=30)
        self.heard, self.said = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.tls = context.wrap_bio(self.heard, self.said, server_hostname="localhost")
        with contextlib.suppress(ssl.SSLWantReadError):
            self.tls.do_handshake()

    def say(self, size=-1):
        self.socket.sendall(self.said.read(size))
        return self

    def complete(self, step):
        while True:
            with contextlib.suppress(ssl.SSLWantReadError):
                return step()
            assert self.heard.write(self.say().socket.recv(1 << 16))


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_stalled_handshake_takes_no_processor_and_can_go_on(new_site, version):
    site = new_site().start()
    greeters = [Greeter(site, version).say(size) for size in (1, 100, -1)]
    greeters[-1].socket.recv(1, socket.MSG_PEEK)
    before = ticks(site)
    time.sleep(1.5)
    assert ticks(site) - before < 5
    for each in greeters:
        each.complete(each.tls.do_handshake)
        each.tls.write(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert each.complete(each.tls.read).startswith(b"HTTP/1.1 200")
    stalled = Greeter(site, version).say()
    stalled.socket.recv(1)
    site.stop()


def test_a_handshake_is_broken_off_however_it_trickles(new_site):
    site = new_site(server={"idle_timeout": "1s"}).start()
    silent, trickling = Greeter(site).say(1), Greeter(site)
    with pytest.raises(ConnectionError):
        for _ in range(200):
            trickling.say(1)
            time.sleep(0.1)
    with contextlib.suppress(ConnectionResetError):
        assert len(silent.socket.makefile("rb").read()) < 10  # an alert at most
