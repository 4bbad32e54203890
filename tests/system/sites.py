"""A real site in a temporary folder."""

import collections
import json
import os
import random
import re
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from pathlib import Path

from soap import Caller
from standards import SOURCE
from stores import SHARED_SERVER, TEMPLATE, PostgreSQL, SQLite

BUILD = Path(os.environ.get("WSAG_BUILD", SOURCE / "build/release"))
PREFIX = BUILD / "prefix"
ON_SQLITE = "--store", "sqlite:store/wsag.db"
SANITIZED = BUILD.name in ("sanitized", "threads")


_claims = collections.deque()


def free_port():
    """Below the range of outgoing connections, which could take it while a site is down. Its UDP twin stays bound
    for a while, which keeps the other test processes and the scripts from choosing it too."""
    if len(_claims) > 100:
        _claims.popleft().close()
    while True:
        port = random.SystemRandom().randrange(15000, 32000)
        claim = socket.socket(type=socket.SOCK_DGRAM)
        with socket.socket() as probe:
            try:
                claim.bind(("127.0.0.1", port))
                probe.bind(("127.0.0.1", port))
                _claims.append(claim)
                return port
            except OSError:
                claim.close()


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def wsagd(*words, code=0, program=PREFIX / "bin/wsagd", **more):
    done = subprocess.run([program, *words], capture_output=True, text=True, timeout=120, **more)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def read(site, *words):
    return json.loads(site.wsag(*words, "--json").stdout)


class Site:
    def __init__(self, *options, **sections):
        """`sections` are added to wsagd.conf: jobs={"network": "yes"}."""
        self.folder = Path(tempfile.mkdtemp(prefix="wsag-"))
        self.folder.chmod(0o755)
        self.path = self.folder / "site"
        self.log = self.folder / "log"
        self.port = free_port()
        self.address = f"https://localhost:{self.port}"
        self.process = None
        self.program = PREFIX / "bin/wsagd"
        self.serve_options = []
        self.database = SHARED_SERVER.database(TEMPLATE) if SHARED_SERVER and "--store" not in options else None
        options += ("--store", self.database) if self.database else ()
        command = [self.program, "init", self.path, "--port", str(self.port), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        self.tls = ssl.create_default_context(cafile=self.path / "ca.pem")
        self.admin = Caller(self, "admin", (self.path / "admin.token").read_text().strip())
        self.configure(**sections)

    def configure(self, **sections):
        with open(self.path / "wsagd.conf", "a") as config:
            for section, settings in sections.items():
                print(f"[{section}]", *(f"{k} = {v}" for k, v in settings.items()), sep="\n", file=config)
        return self

    @property
    def store(self):
        url = re.search(r"^url = (.*)", (self.path / "wsagd.conf").read_text(), re.MULTILINE)[1]
        return SQLite(self.path / url.removeprefix("sqlite:")) if url.startswith("sqlite:") else PostgreSQL(url)

    def secret_files(self):
        store = "wsagd.conf" if self.database else "store/wsag.db"
        return [self.path / name for name in ("server.key", "admin.token", store)]

    def start(self, environment=None, **more):
        self.launch(environment, **more)
        eventually(self.is_serving)
        return self

    def launch(self, environment=None, **more):
        with open(self.log, "a") as log:
            self.process = subprocess.Popen(
                [self.program, "serve", self.path, *self.serve_options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | (environment or {}),
                **more,
            )

    def status(self, field):
        """A line of the daemon's /proc/PID/status, in words."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(line.split()[1:] for line in lines if line.startswith(field + ":"))

    def is_serving(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return Caller(self).http("GET", "/healthz").status == 200
        except OSError:
            return False

    def stop(self):
        process, self.process = self.process, None
        process.terminate()
        assert process.wait(60) == 0, self.log.read_text()

    def kill(self):
        process, self.process = self.process, None
        process.kill()
        process.wait()

    def close(self):
        """Whatever a test did, the daemon must still be up, hold its invariants and end cleanly."""
        try:
            if self.process:
                try:
                    self.end_running_jobs()
                    assert not (findings := self.admin.audit()), findings
                finally:
                    self.stop()
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)
            if self.database:
                SHARED_SERVER.drop(self.database)

    def end_running_jobs(self):
        for summary in self.admin.list(Kind="job", State="Observed", Limit=1000):
            if summary["JobPhase"] == "running":
                self.wsag("terminate", summary["Id"], code=None)
                self.admin.wait(summary["Address"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def wsag(self, *words, code=0):
        command = [PREFIX / "bin/wsag", "--site", self.path, *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert code is None or done.returncode == code, done.stdout + done.stderr
        return done

    def show(self, agreement):
        return read(self, "show", agreement)

    def user(self, name=None):
        name = name or f"user{random.getrandbits(40):x}"
        reply = self.admin.site_call("/services/Administration", "AddUser", Name=name)
        return Caller(self, name, reply.findtext("{*}Token"))
