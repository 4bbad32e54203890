"""People at a terminal, who use the wsag command."""

import glob
import json
import os
import subprocess
from datetime import datetime
from pathlib import Path

BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"
YEAR = datetime.now().year + 2


class Person:
    """Runs wsag with a home of their own."""

    def __init__(self, prefix, home, *options):
        self.command = [prefix / "bin/wsag", *options]
        self.home = home
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("WSAG_", "XDG_"))}
        self.environment = inherited | {"HOME": str(home), "TZ": BERLIN}

    def __call__(self, *words, code=0, typing=b"", **variables):
        done = subprocess.run(
            [*self.command, *words],
            env=self.environment | variables,
            cwd=self.home,
            input=typing,
            capture_output=True,
            timeout=60,
        )
        done.out, done.err = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
        assert code in (None, done.returncode), done.err
        return done

    def json(self, *words, **more):
        return json.loads(self("--json", *words, **more).out)

    def start(self, *words, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        return subprocess.Popen([*self.command, *words], env=self.environment, **streams)

    def log_in(self, address, ca, name, token, *options, **more):
        return self("login", address, "--user", name, "--ca", ca, *options, typing=token, **more)

    def make(self, *words, **more):
        """The id that a command prints."""
        return self(*words, **more).out.strip()

    def show(self, agreement):
        return self.json("show", agreement)

    def book(self, *options):
        """A job that stays waiting."""
        return self("run", "--start", "1d", "--time", "1s", *options, "true").out.strip()


def between(record, first, second):
    return datetime.fromisoformat(record[second]) - datetime.fromisoformat(record[first])


def booked(record):
    return {booking["resource"]: booking["amount"] for booking in record["bookings"]}


def memory_limit(person, job):
    """By its cgroup if it has one, and else by the rlimit that it keeps printing."""
    for name in ("memory.max", "memory.limit_in_bytes"):
        # Path.glob fails if another test's group goes meanwhile.
        for knob in map(Path, glob.glob(f"/sys/fs/cgroup/**/{job}/{name}", recursive=True)):
            return int(knob.read_text()) >> 20
    last = person("logs", job).out.split()[-1:]
    return int(last[0]) >> 10 if last and last[0].isdigit() else None


def read_to_end(terminal):
    seen = b""
    try:
        while piece := os.read(terminal, 65536):
            seen += piece
    except OSError:  # how Linux reports that the other side has closed
        pass
    os.close(terminal)
    return seen


def join(owner, name):
    home = owner.home / name
    home.mkdir()
    user = Person(owner.command[0].parent.parent, home)
    user.log_in(owner.site.address, owner.site.path / "ca.pem", name, owner("user", "add", name).stdout)
    return user


def at(clock):
    """A time on a winter's day, when Berlin is an hour ahead of UTC."""
    return f"{YEAR}-01-10 {clock}"
