"""Every kind of request for a long time, in which the daemon and its helpers must not grow."""

import random
import signal
import statistics
import time
from pathlib import Path
from typing import NamedTuple

import flows
from api import log_in
from bookings import moment, reservation_offer, soon
from receivers import HOOKS, Receiver, subscribe
from sites import Site, eventually
from soap import FACTORY, Caller, Line, create_input, envelope, refused, service_offer
from talks import Talk
from traffic import DAY, SITE_OPTIONS, SITE_SECTIONS, Client, Traffic

HELPERS = "wsag-launcher", "wsag-reader"
SAMPLES = 90
ALLOWED_GROWTH = {"KiB": 512, "threads": 2, "descriptors": 8}
BALLAST, BALLAST_PIECE = 40 << 20, 20 << 10
# Each thread's cache of freed blocks is bounded, but a seldom used thread takes hours to fill it.
NO_THREAD_CACHES = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


class Visiting(Client):
    """A client who also does what leaves nothing to check afterwards."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.position = {}
        self.stories += [self.read, self.browse, self.blunder, self.hang_up, self.watch, self.negotiate, self.notify, self.run_workflow]

    def read(self):
        user = self.user.again()
        for summary in user.list(Limit=3):
            user.describe(summary["Address"])
            user.get(summary["Address"], "Terms")
        user.get(FACTORY, "Template")
        for page in "/healthz", "/", FACTORY + "?wsdl", "/api/openapi.yaml":
            assert user.http("GET", page).status == 200, page
        assert self.admin.http("GET", "/metrics").status == 200
        user.connection.close()

    def browse(self):
        browser, _ = log_in(self.user)
        browser("GET /api/agreements", limit=5)
        browser("GET /api/templates/{name}", name="reservation")
        browser("POST /api/quotes", template="reservation", values={"cpus": 1, "start": "P1D", "duration": "PT2H"})
        browser("GET /api/calendar", steps=24, until=moment(soon(DAY)), **{"from": moment(soon(0))})
        browser("GET /api/accounts")
        for address, _ in list(self.services)[-1:]:
            for part in "", "/terms", "/series", "/violations":
                browser("GET /api/agreements/{id}" + part, id=address[-16:])
        browser("DELETE /api/session")
        browser.caller.connection.close()

    def blunder(self):
        name = next(self.names)
        for code, offer in ("NotCompliant", service_offer(name, Cores=9999)), ("NoCapacity", self.slot(cpus=513)):
            with refused(code):
                self.user.create(offer)
        with refused("NotFound"):
            self.user.describe("/services/Agreement/" + self.chance.randbytes(8).hex())
        whole = envelope(create_input(service_offer(name))).encode()
        xml, json = {"Content-Type": "text/xml"}, {"Content-Type": "application/json"}
        for caller, path, body, headers in (
            (self.user, FACTORY, whole[: self.chance.randrange(len(whole))], xml),
            (self.user, FACTORY, envelope(f"<site:{name}/>"), xml),
            (self.user, FACTORY, whole.replace(b"wsag:Terms", b"wsag:" + name.encode()), xml),
            (self.user, FACTORY, self.chance.randbytes(2000), xml),
            (self.user, "/api/agreements", '{"template": "batch", "values": {"%s": [' % name, json),
            (self.user, "/api/quotes", '{"template": "batch", "values": {"%s": 1}}' % name, json),
            (self.user, "/" + name, "", xml),
            (Caller(self.user.site, name, "a wrong token"), FACTORY, whole, xml),
        ):
            assert caller.http("POST", path, body, headers).status >= 400, body

    def hang_up(self):
        request = Line(self.user)
        text = request.request(FACTORY, "<site:Watch><site:Wait>PT1S</site:Wait></site:Watch>")
        request.send(text[: self.chance.choice((10, len(text) - 10))]).close()
        for address, _ in list(self.services)[-1:]:
            line = Line(self.user)
            line.send(line.request(address, "<site:Watch><site:Wait>PT1S</site:Wait></site:Watch>")).close()

    def watch(self):
        reply = self.user.site_call(FACTORY, "Watch", **self.position, Wait="PT0.1S")
        self.position = {"Position": reply.findtext("{*}Position")}

    def negotiate(self):
        talk, start = Talk(self.user), soon(self.chance.randrange(DAY, 30 * DAY))
        assert talk.offer(reservation_offer(start, start + 3600, cpus=self.chance.choice((1, 600))))
        talk.call("Terminate")

    def notify(self):
        subscription = subscribe(self.user, self.traffic.receiver.address, policy=self.chance.choice(("", "<site:Webhook/>")))
        self.serve()
        self.user.call(subscription, "<wsnt:Unsubscribe/>")

    def run_workflow(self):
        if self.chance.random() < 0.25:
            flows.send(self.rival, flows.workflow(flows.task("first", "echo >out"), flows.task("second", "true", flows.take("first", "out"))))


def usage(site):
    """Of the daemon and its lasting helpers. Pages of files are left out: the kernel may take them back."""
    daemon = site.process.pid
    children = [pid for task in Path(f"/proc/{daemon}/task").iterdir() for pid in read(task / "children").split()]
    found = {}
    for process in (Path(f"/proc/{pid}") for pid in (daemon, *children)):
        status = dict(line.split(":", 1) for line in read(process / "status").splitlines())
        name = status.get("Name", "").strip()
        if name in ("wsagd", *HELPERS):
            found[name, "KiB"] = sum(int(status[part].split()[0]) for part in ("RssAnon", "VmSwap"))
            found[name, "threads"] = int(status["Threads"])
            found[name, "descriptors"] = len(list((process / "fd").iterdir()))
    return found


def read(path):
    try:
        return path.read_text()
    except (FileNotFoundError, ProcessLookupError):  # it has just ended
        return ""


class Change(NamedTuple):
    before: float
    after: float
    grown: bool


def growth(samples):
    """The first third is the warm-up. Each figure is judged by its medians in the other two."""
    third = len(samples) // 3
    medians = {key: [statistics.median(each[key] for each in part) for part in (samples[-2 * third : -third], samples[-third:])] for key in samples[0]}
    return {key: Change(before, after, after - before > ALLOWED_GROWTH[key[1]]) for key, (before, after) in medians.items()}


def fill_page_cache(site, size):
    """SQLite's writer keeps up to 12 MiB of the store, which would otherwise look like a leak for an hour."""
    for _ in range(size // BALLAST_PIECE):
        padding = f"<!-- {random.randbytes(BALLAST_PIECE // 2).hex()} --></wsag:All>"
        site.admin.terminate(site.admin.create(service_offer().replace("</wsag:All>", padding)))


def campaign(seconds, seed, say=print, samples=SAMPLES, ballast=BALLAST):
    with Site(*SITE_OPTIONS, **SITE_SECTIONS, callbacks=HOOKS) as site, Receiver() as receiver:
        fill_page_cache(site.start(NO_THREAD_CACHES), ballast)
        traffic, taken, heard = Traffic(site, seed, clients=2, kind=Visiting), [], 0
        traffic.receiver = receiver
        receiver.answer = lambda _: 503 if random.random() < 0.02 else 202
        subscribe(site.admin, receiver.address)
        with traffic.flowing(pause=0.08) as check_clients:
            for number in range(samples):
                site.process.send_signal(signal.SIGHUP)
                time.sleep(seconds / samples)
                check_clients()
                heard += len(receiver.taken)
                receiver.taken.clear()
                taken.append(usage(site))
                if number % 3 == 2:
                    say(f"{seconds * (number + 1) / samples:5.0f} s:", *(f"{value} {unit}" for (name, unit), value in taken[-1].items() if name == "wsagd"))
        eventually(lambda: heard or receiver.taken)
        say(f"{traffic}; {heard} notifications, {samples} reloads")
    figures = growth(taken)
    for (name, unit), (before, after, grown) in figures.items():
        say(f"{name:14} {before:8.0f} to {after:8.0f} {unit:12} {'GROWN' if grown else 'flat'}")
    return figures
