"""Three daemons on one PostgreSQL database."""

import json
import os
import random
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler

import pytest
from bookings import moment, reservation_offer, soon
from clocks import clock_ahead
from fleet import Fleet, at
from guilds import ANY_PORT, Guild
from races import insist
from receivers import HOOKS, Receiver, brief, history, subscribe
from sites import eventually
from soap import (
    ADMINISTRATION,
    FACTORY,
    Caller,
    Line,
    create_input,
    expiring,
    job_offer,
    offer_from,
    refused,
    renamed,
    service_offer,
    template,
)
from watched import watch

HOUR = 3600
CONFIRM = '#!/bin/sh\n[ "$WSAG_CPUS" != 7 ] || { echo "seven is unlucky"; exit 1; }\n'


@pytest.fixture(scope="module")
def whole_fleet(postgres):
    settings = {"callbacks": HOOKS, "sites": ANY_PORT, "scrape": {"allow": "http://127.0.0.1:*/metrics"}}
    settings["auctions"] = {"host": "yes"}
    with Fleet(postgres.url, 3, "--cpus", "8", "--memory", "8G", jobs={"confirm": "confirm"}, **settings) as made:
        made.gate = made.site.folder / "gate"
        made.gate.mkdir()
        made.gate.chmod(0o755)
        program = made.gate / "confirm"
        program.write_text(CONFIRM)
        program.chmod(0o755)
        config = made.site.path / "wsagd.conf"
        config.write_text(config.read_text().replace("confirm = confirm", f"confirm = {program}\nshare = {made.gate}"))
        yield made


@pytest.fixture
def fleet(whole_fleet):
    yield whole_fleet.start()
    assert not whole_fleet.start().site.admin.audit()


class HeldJob:
    """It says that it has started, and then runs until it is let go."""

    def __init__(self, fleet, caller):
        self.flag = fleet.gate / f"go{random.getrandbits(40)}"
        self.address = caller.create(job_offer(f"echo started; until [ -e {self.flag} ]; do sleep 0.05; done"))
        eventually(lambda: caller.output(self.address))

    def finish(self, caller):
        self.flag.touch()
        report = caller.wait(self.address)
        assert (report["State"], report["Job"][0]["ExitCode"]) == ("Complete", "0")
        assert caller.output(self.address) == "started\n"


def park(caller, address, operation, **values):
    line = Line(caller)
    line.send(line.request(FACTORY, "<site:ListSubscriptions/>")).payload()
    content = "".join(f"<site:{name}>{value}</site:{name}>" for name, value in values.items())
    line.send(line.request(address, f"<site:{operation}>{content}<site:Wait>PT30S</site:Wait></site:{operation}>"))
    line.socket.settimeout(20)  # so that only being woken will do
    caller.site.admin.add_template(template("service"))  # which follows it through the daemon's writer
    return line


def park_until_change(caller, address):
    return park(caller, address, "Describe", AfterRevision=caller.describe(address)["Revision"])


def test_each_daemon_sees_what_the_others_commit(fleet, new_site):
    chief, second, third = fleet.by_duty()
    user = second.user()
    text = renamed(template("service"), "fresh")
    chief.admin.add_template(text)
    address = at(third, user).create(offer_from(text))

    position = user.site_call(FACTORY, "Watch").findtext("{*}Position")
    waiting, watching = park_until_change(user, address), park(user, FACTORY, "Watch", Position=position)
    at(third, user).terminate(address)
    assert waiting.payload()[0].findtext("{*}State") == "Terminated"
    assert watching.payload().findall("{*}Event")[-1].findtext("{*}To") == "Terminated"

    with refused("Refused", "seven is unlucky"):
        user.create(job_offer(TotalCPUCount=7))
    HeldJob(fleet, user).finish(at(third, user))

    third.admin.site_call(ADMINISTRATION, "ResetToken", Name=user.name)
    with refused("Unauthenticated"):
        user.list()

    guild = Guild(fleet.site, new_site(sites=ANY_PORT).start())
    member = at(third, guild.member)
    member.terminate(member.create(reservation_offer(soon(HOUR), soon(2 * HOUR), cpus=1)))
    assert guild.money()[1] == "0.00"


def test_an_auction_is_shared_by_all_daemons(fleet):
    _, second, third = fleet.by_duty()
    buyer, seller, service = second.user(), third.user(), "/services/Auctions"
    terms = "<Direction>buy</Direction><Mechanism>first-price</Mechanism><Closes>PT1H</Closes><Reserve>9</Reserve>"
    opened = buyer.call(service, f'<OpenAuction xmlns="urn:wsag:site:1"><Terms>{terms}</Terms></OpenAuction>')
    auction = opened.findtext("*/{*}Id")
    seller.site_call(service, "PlaceBid", Auction=auction, Amount=4)
    with refused("Conflict", "one sealed bid"):
        at(second, seller).site_call(service, "PlaceBid", Auction=auction, Amount=3)
    waiting = park(seller, service, "GetAuction", Id=auction, After=1)
    buyer.site_call(service, "CloseAuction", Id=auction)
    assert waiting.payload().findtext("*/{*}State") in ("closed", "awarded")
    assert eventually(lambda: seller.site_call(service, "GetAuction", Id=auction).findtext(".//{*}Price")) == "4.00"


def race(fleet, user, offers, refusal):
    def run(number):
        return insist(at(fleet[number % 3], user), offers[number], refusal)

    with ThreadPoolExecutor(len(offers)) as threads:
        return {address.rpartition("/")[2] for address in threads.map(run, range(len(offers))) if address}


def test_the_last_cpu_and_the_last_money_are_sold_once(fleet):
    user, start = fleet.site.user(), soon(100 * HOUR)
    offers = [reservation_offer(start, start + HOUR, f"r{number // 2}", cpus=1) for number in range(24)]
    assert len(race(fleet, user, offers, "NoCapacity")) == 8

    [account] = json.loads(fleet.site.wsag("balance", user.name, "--json").stdout)
    fleet.site.wsag("credit", user.name, f"{float(account['held']) * 11 / 8:.6f}", "EUR")
    offers = [reservation_offer(start + n * HOUR, start + (n + 1) * HOUR, cpus=1) for n in range(1, 10)]
    assert len(race(fleet, user, offers, "NoFunds")) == 3


def test_each_calendar_follows_a_model_whichever_daemon_changes_it(fleet):
    seeded, zero = random.Random(os.environ.get("WSAG_SEED", 1)), soon(200 * HOUR)
    used, live = [0] * 6, []

    def count(hours, cpus):
        for hour in hours:
            used[hour] += cpus

    fleet.site.wsag("maintenance", "add", "--from", moment(zero + 2 * HOUR), "--for", "1h")
    count([2], 8)
    for _ in range(60):
        admin = seeded.choice(fleet).admin
        first, cpus = seeded.randrange(5), seeded.randint(1, 5)
        hours = range(first, first + seeded.randint(1, 2))
        offer = reservation_offer(zero + hours.start * HOUR, zero + hours.stop * HOUR, cpus=cpus)
        if live and seeded.random() < 0.35:
            address, hours, cpus = live.pop(seeded.randrange(len(live)))
            admin.terminate(address)
            count(hours, -cpus)
        elif all(used[hour] + cpus <= 8 for hour in hours):
            live.append((admin.create(offer), hours, cpus))
            count(hours, cpus)
        else:
            with refused("NoCapacity"):
                admin.create(offer)
    assert fleet.site.store.query("SELECT count(*) > 20 FROM shifts") == [(True,)]


class Metrics(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.page.encode())

    def log_message(self, *_):
        pass


def test_all_that_a_killed_daemon_had_in_hand_passes_to_another(fleet):
    chief, second, third = fleet.by_duty()
    user, answering = second.user(), threading.Event()
    with Receiver() as receiver, Receiver() as exporter:
        exporter.RequestHandlerClass, exporter.page = Metrics, "rt 1\n"
        scrape = f"<wt:Scrape Series='rt' Every='PT1S'>{exporter.origin}/metrics</wt:Scrape>"
        _, watched = watch(third, "latency lt 200", monitoring=f"<wt:Measurement Name='latency'>{scrape}</wt:Measurement>")
        job = HeldJob(fleet, user)

        receiver.answer = lambda _: 202 if answering.is_set() else answering.wait(30) and 500
        ended = user.create(service_offer())
        subscribe(user, receiver.address, at=ended)
        user.terminate(ended)
        expiring_soon = user.create(expiring(service_offer(), 1))
        chief.kill()
        answering.set()
        exporter.page = "rt 999\n"

        delivered = brief(receiver.await_end(ended))
        assert delivered == history(user, ended)[-len(delivered) :]
        assert user.wait(expiring_soon)["State"] == "Complete"
        job.finish(at(third, user))
        third.admin.wait(watched, lambda report: report["Violation"])
        third.admin.terminate(watched)


def test_the_trail_is_one_and_retention_passes_with_the_duty(fleet):
    chief, second, third = fleet.by_duty()
    user, config = chief.user(), fleet.site.path / "wsagd.conf"
    ended = user.create(service_offer())
    second.admin.terminate(ended)
    acts = third.admin.site_call(ADMINISTRATION, "GetTrail", Limit=2).iterfind("{*}Act")
    assert [act.findtext("{*}Operation") for act in acts] == ["Terminate", "AddUser"]

    text = config.read_text()
    config.write_text(text + "[retention]\nagreements = 1s\n")
    try:
        third.stop(), third.start()
    finally:
        config.write_text(text)
    second.stop(), chief.stop()
    eventually(lambda: not at(third, user).list())
    third.stop()


def test_a_daemon_that_hangs_in_a_transaction_is_shut_out(fleet):
    chief, second, _ = fleet.by_duty()
    user, start = second.user(), soon(300 * HOUR)
    job = HeldJob(fleet, user)
    waiting = park_until_change(at(chief, user), service := user.create(service_offer()))
    line = Line(at(chief, user))
    everything = reservation_offer(start, start + HOUR, cpus=8)
    with Receiver() as receiver:
        with fleet.hung_in_a_transaction(chief, lambda: line.send(line.request(FACTORY, create_input(everything)))):
            address = user.create(everything)
            user.terminate(service)
            job.finish(user)
            subscribe(user, receiver.address, at=address)
        with refused("Unavailable"):
            line.payload()
        assert waiting.payload()[0].findtext("{*}State") == "Terminated"
        with refused("NoCapacity"):
            at(chief, user).create(everything)
        at(chief, user).terminate(address)
        receiver.await_end(address)
        assert fleet.by_duty()[0] is not chief
        job.finish(at(chief, user))
        assert len(brief(receiver.events)) == len(set(brief(receiver.events)))


def test_a_crash_of_the_database_costs_errors_and_nothing_else(fleet, postgres):
    user = fleet.site.user()
    job = HeldJob(fleet, user)
    postgres.tell("crash")
    try:
        job.flag.touch()
        with refused("Unavailable"):
            user.list()
        stranger = [Caller(fleet.site, "nobody", "x" * 32).http("GET", "/api/session") for _ in range(20)]
        assert {answer.status for answer in stranger} == {503} and not any(b"PGSQL" in answer.body for answer in stranger)
    finally:
        postgres.tell("up")
    for daemon in fleet:
        job.finish(at(daemon, user))


def refusal(daemon, *options, site=None, **environment):
    command = [daemon.program, "serve", site or daemon.path, *daemon.serve_options, *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=30, env=os.environ | environment)
    assert done.returncode == 1, done.stderr
    return done.stderr


def test_daemons_never_sell_at_different_prices(fleet):
    first, *others = fleet
    config = fleet.site.path / "wsagd.conf"
    text = config.read_text()

    def reload(*daemons):
        for daemon in daemons:
            before = daemon.log.read_text().count("reloaded")
            daemon.process.send_signal(signal.SIGHUP)
            eventually(lambda daemon=daemon, before=before: daemon.log.read_text().count("reloaded") > before)

    start = soon(900 * HOUR)
    offer = reservation_offer(start, start + HOUR, cpus=1)
    config.write_text(text + "[price cpus]\nprice = 0.5\n")
    try:
        assert "here:  [price cpus] policy = fixed" in refusal(fleet.another())
        reload(first)
        eventually(lambda: "another daemon has set other prices" in others[0].log.read_text())
        with refused("Unavailable", "has not been reloaded"):
            others[0].admin.create(offer)
        reload(*others)
        assert fleet.site.show(others[0].admin.create(offer).rpartition("/")[2])["surcharge"] == "0.50"
    finally:
        config.write_text(text)
        reload(*fleet)


@pytest.mark.costly
def test_a_daemon_that_cannot_be_right_is_refused(fleet):
    newcomer, config = fleet.another(), fleet.site.path / "wsagd.conf"
    text = config.read_text()
    config.write_text(text.replace("cpus = 8", "cpus = 16"))
    try:
        assert "there: cpus = 8\n  here:  cpus = 16" in refusal(newcomer)
    finally:
        config.write_text(text)

    assert "--port" in refusal(newcomer, "--port", "many")
    assert "clock" in refusal(newcomer, **clock_ahead(90))

    copy = fleet.site.folder / "copy"
    shutil.copytree(fleet.site.path, copy, ignore=shutil.ignore_patterns("jobs"))
    assert f"{copy}/jobs" in refusal(newcomer, site=copy)
    job = HeldJob(fleet, fleet.site.admin)
    for daemon in fleet:
        daemon.stop()
    assert "unfinished jobs" in refusal(newcomer, site=copy)

    fleet.site.path.rename(fleet.site.folder / "moved")
    newcomer.path = fleet.site.folder / "moved"
    newcomer.serve_options.append("--moved")
    try:
        job.finish(newcomer.start().admin)
        newcomer.stop()
    finally:
        newcomer.path.rename(fleet.site.path)
