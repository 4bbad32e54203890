"""Each party dies at each step of a co-allocation: a job at one site, with storage at another."""

import copy
import http.client
import itertools
import signal
import threading
from contextlib import ExitStack, suppress
from datetime import datetime
from decimal import Decimal

import pytest

from federation import Federation, broker, supplier
from relay import Relay
from sites import eventually
from soap import FINAL, Fault, job_offer
from trading import introduce

STEPS = "FindSlots", "PlaceHold", "UndoableCommit", "Commit"
SUPPLY = """<wt:Relations><wt:Supply>
    <wt:Site>compute</wt:Site>
    <wt:Part><wt:Name>data</wt:Name><wt:Site>store</wt:Site><wt:Need Name="storage">1000000</wt:Need></wt:Part>
  </wt:Supply></wt:Relations>"""
OFFER = job_offer("echo ran").replace("<wt:Relations/>", SUPPLY)


class Stage:
    def __init__(self, stack, **settings):
        sites = {name: stack.enter_context(supplier(**settings)).start() for name in ("compute", "store")}
        self.relays = {name: stack.enter_context(Relay(site)) for name, site in sites.items()}
        self.broker = stack.enter_context(Federation({"broker": {"start_margin": "5m"}})).broker
        self.buyers = {name: introduce(self.broker, relay, name) for name, relay in self.relays.items()}
        self.parties = sites | {"broker": self.broker}
        self.offer = OFFER

    def bought(self):
        return {each["Address"]: (name, each) for name, buyer in self.buyers.items() for each in buyer.list(Limit=1000)}

    def attempt(self, site, step, strike, recover):
        """`strike(deliver)` answers that step at that site. Says whether the user got all, or else none."""
        user, before, struck, once = self.broker.user(), self.bought(), threading.Event(), threading.Lock()

        def meddle(now, deliver):
            if now != step or not once.acquire(blocking=False):
                return deliver()
            try:
                return strike(deliver)
            finally:
                struck.set()

        self.relays[site].meddle = meddle
        acknowledged = None
        with suppress(Fault, OSError, http.client.HTTPException):
            acknowledged = user.create(self.offer)
        assert struck.wait(60)
        recover()
        agreements = [user.wait(each["Address"]) for each in user.list()]

        def settled():
            new = [part for address, part in self.bought().items() if address not in before]
            return all(each["State"] in FINAL for _, each in new) and [new]

        (parts,) = eventually(settled, 90)
        histories = [(name, self.buyers[name].describe(each["Address"])["Event"]) for name, each in parts]
        if agreements:
            (whole,) = agreements
            assert (whole["State"], user.output(whole["Address"])) == ("Complete", "ran\n")
            assert sorted(name for name, _ in histories) == ["compute", "store"]
            committed = [next(event["At"] for event in events if "can be undone" in event["Why"]) for _, events in histories]
            assert max(map(datetime.fromisoformat, committed)) < datetime.fromisoformat(whole["Job"][0]["Started"])
        else:
            assert not acknowledged
            assert not any(event["To"] == "Observed" for _, events in histories for event in events)
            assert all(Decimal(each["Balance"]) == 0 for _, each in parts)
            accounts = user.site_call("/services/Administration", "ListAccounts")
            assert all(Decimal(sum.text) == 0 for sum in accounts.iter("{*}Balance", "{*}Held"))
        assert not [finding for party in self.parties.values() for finding in party.admin.audit()]
        return bool(agreements)


@pytest.fixture(scope="module")
def stage():
    with ExitStack() as stack:
        yield Stage(stack)


@pytest.mark.parametrize(
    "victim, step, delivered", itertools.product(("broker", "compute", "store"), STEPS, (False, True))
)
def test_a_party_dies(stage, victim, step, delivered):
    party = stage.parties[victim]

    def strike(deliver):
        if delivered:
            deliver()
        party.kill()

    site = "store" if victim == "broker" else victim
    assert stage.attempt(site, step, strike, party.start) == (step == "Commit")


@pytest.fixture(scope="module")
def stacked(stage):
    """The user deals with a broker that buys from the stage's."""
    tiers = copy.copy(stage)
    with broker(broker={"start_margin": "5m"}) as tiers.broker:
        introduce(tiers.broker.start(), stage.broker, "lower")
        tiers.parties = stage.parties | {"upper": tiers.broker}
        tiers.offer = OFFER.replace("<wt:Site>", "<wt:Site>lower/")
        yield tiers


@pytest.mark.costly
@pytest.mark.parametrize("victim, step", itertools.product(("upper", "broker"), STEPS[2:]))
def test_one_of_two_tiers_dies(stacked, victim, step):
    party = stacked.parties[victim]

    def strike(deliver):
        deliver()
        party.kill()

    assert stacked.attempt("store", step, strike, party.start) == (step == "Commit")


@pytest.mark.costly
def test_the_broker_is_away_for_longer_than_the_undo_window():
    with ExitStack() as stack:
        stage = Stage(stack, pending={"undo_window": "1s"})

        def strike(deliver):
            deliver()
            stage.broker.kill()

        def recover():
            eventually(lambda: stage.buyers["store"].list(State="Pending") == [])
            stage.broker.start()

        assert not stage.attempt("store", "UndoableCommit", strike, recover)


def test_a_site_hangs_while_the_other_has_committed(stage):
    process = stage.parties["store"].process

    def strike(deliver):
        process.send_signal(signal.SIGSTOP)
        threading.Thread(target=deliver).start()
        return 504, b""

    assert not stage.attempt("store", "UndoableCommit", strike, lambda: process.send_signal(signal.SIGCONT))


def test_a_hold_is_gone_while_the_other_site_has_committed(stage):
    def strike(deliver):
        (hold,) = stage.buyers["store"].list(State="Pending")
        stage.buyers["store"].terminate(hold["Address"])
        return deliver()

    assert not stage.attempt("store", "UndoableCommit", strike, lambda: None)


@pytest.mark.costly
@pytest.mark.parametrize("end", ["kill", "stop"])
def test_the_commit_of_a_users_hold_goes_on_after_a_restart(stage, end, tmp_path):
    (tmp_path / "note").write_text("sent before")
    words = "--at", "compute", "--part", "data@store:storage=1M", "--hold", "5m", "--upload", tmp_path / "note"
    job = stage.broker.wsag("run", *words, "--", "cat", "note").stdout.split()[0]
    address, ended = stage.broker.show(job)["address"], threading.Event()

    def meddle(step, deliver):
        if step != "UndoableCommit" or ended.is_set():
            return deliver()
        getattr(stage.broker, end)()
        ended.set()

    stage.relays["store"].meddle = meddle
    with suppress(Fault, OSError, http.client.HTTPException):
        stage.broker.admin.site_call(address, "Commit")
    assert ended.wait(60)
    assert stage.broker.start().admin.wait(address)["State"] == "Complete"
    assert stage.broker.admin.output(address) == "sent before"
