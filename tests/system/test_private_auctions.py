"""Private auctions among a selling site and three evaluators."""

import base64
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from clocks import clock_ahead
from people import Person, join
from sites import PREFIX, Site, eventually
from soap import refused
from trading import ANY_PORT, introduce

AUCTIONS, EVALUATOR = "/services/Auctions", "/services/Evaluator"
SLOT = "--cpus", "2", "--from", "30d", "--for", "1h"
PRICES = "--reserve", "2", "--deposit", "9"


class Market:
    def __init__(self, stack, home):
        selling = {"auctions": {"sell": "yes"}, "credit": {"default": 1000}}
        self.site = stack.enter_context(Site("--cpus", "8", sites=ANY_PORT | {"timeout": "2m"}, **selling))
        self.evaluators = {
            name: stack.enter_context(Site(evaluator={"host": "seller", "auctions": 4})) for name in ("east", "north", "south")
        }
        self.restart(self.site, *self.evaluators.values())
        self.logins = {name: introduce(self.site, site, name, ["evaluator"], "seller") for name, site in self.evaluators.items()}
        self.seller = Person(PREFIX, home, "--site", self.site.path)
        self.seller.site = self.site
        self.keys = home / "keys"
        self.keys.write_text("".join(site.wsag("evaluator", "key").stdout for site in self.evaluators.values()))

    def restart(self, *sites, environment=None):
        for site in sites:
            if site.process:
                site.kill()
        with ThreadPoolExecutor() as starters:
            list(starters.map(lambda site: site.start(environment), sites))

    def open(self, *options, code=0):
        return self.seller("auction", "open", "--private", "--closes", "1h", *SLOT, *options, code=code)


def held(person):
    return person.json("balance")[0]["held"]


@pytest.fixture
def market(tmp_path):
    with ExitStack() as stack:
        yield Market(stack, tmp_path)


def charter_of(auction):
    return auction["parameters"].partition("\n\n")[0] + "\n\n"


def test_only_the_winner_and_the_price_come_out_across_crashes(market):
    seller, site = market.seller, market.site
    east, north, south = market.evaluators.values()
    second = market.open(*PRICES, "--threshold", "2").out.strip()
    first = market.open(*PRICES, "--threshold", "2", "--mechanism", "first-price", "--step", "3.5").out.strip()
    ann, bob, cat = (join(seller, name) for name in ("ann", "bob", "cat"))
    for bidder, amount in (ann, "4"), (bob, "8"), (cat, "6"):
        placed = bidder.json("bid", second, amount, "--evaluators", market.keys)
        assert placed["held"] == "9.00" and placed["amount"] is None
    receipt = seller.home / "receipt"
    receipt.write_text(placed["receipt"])
    for bidder in cat, ann:
        bidder("bid", first, "5.5", "--evaluators", market.keys)

    # A daemon that is stopped does not wait for an evaluator that hangs.
    east.kill()
    north.kill()
    market.restart(south, environment=clock_ahead("61m"))
    with socket.create_server(("127.0.0.1", east.port)) as silent:
        silent.settimeout(30)
        market.restart(site, environment=clock_ahead("61m"))
        with silent.accept()[0]:
            site.stop()
    site.start(clock_ahead("61m"))
    reason = eventually(lambda: seller.json("auction", "show", second)["reason"])
    assert "2 of the 3 evaluators; east: " in reason and "; north: " in reason and held(bob) == "9.00"
    market.restart(north, environment=clock_ahead("61m"))
    market.restart(site, environment=clock_ahead("62m"))

    [won] = [bid for bid in bob.json("auction", "show", second, "--wait")["bids"] if bid["own"]]
    agreement = bob.show(won["agreements"][0])
    assert (won["price"], agreement["price"], agreement["state"]) == ("6.00", "6.00", "Observed")
    tied = seller.json("auction", "show", first, "--wait")["bids"]
    assert [(bid["bidder"], bid["state"], bid["price"]) for bid in tied] == [("cat", "won", "5.50"), ("ann", "lost", None)]
    assert not any(bid["amount"] for bid in tied) and held(ann) == "0.00"

    transcript, certificate = seller.home / "transcript", seller.home / "seller.pem"
    transcript.write_text(ann("auction", "transcript", second).out)
    certificate.write_text(seller("signer", "export", "--provider").out)
    outsider = Person(PREFIX, seller.home)
    verify = "auction", "verify", transcript, "--provider", certificate
    report = outsider.json(*verify, "--receipt", receipt)
    assert (report["bidders"], report["winners"]) == (3, [{"bidder": "bob", "price": "6.00"}])
    assert all(evaluator["key"] in market.keys.read_text() for evaluator in report["evaluators"])
    assert "north" in outsider(*verify).out
    assert ann.json("auction", "verify", transcript)["receipts"] == 1
    text = transcript.read_text()
    transcript.write_text(text.replace('"6.00"', '"7.00"'))
    outsider(*verify, code=1)

    # What north has served outlasts a crash, and a new charter is no way round it.
    market.restart(north, environment=clock_ahead("3h"))
    login, charter = market.logins["north"].again(), charter_of(seller.json("auction", "show", second))
    [bid] = [line for line in json.loads(text)["says"]["record"]["board"].splitlines() if line.startswith("bid ann ")]
    with refused("Conflict", "another set of bids"):
        login.site_call(EVALUATOR, "Evaluate", Charter=charter, Kind="bid", Shown=bid.replace("ann", "eve", 1))
    with refused("Conflict", "under another charter"):
        login.site_call(EVALUATOR, "Evaluate", Charter=charter.replace("second-", "first-"), Kind="enrolment", Shown="")

    market.restart(north, environment=clock_ahead("3d"))
    eventually(lambda: not north.store.query("SELECT key FROM custodies"))


def test_what_is_refused_names_its_cause_and_holds_nothing(market):
    seller, site = market.seller, market.site
    for options, cause in (
        (("--reserve", "2"), "to its deposit, 0.00"),
        ((*PRICES, "--step", "2"), "whole steps of 2.00"),
        ((*PRICES, "--step", "0.01"), "1 to 255"),
        ((*PRICES, "--winners", "2"), "one winner"),
        ((*PRICES, "--threshold", "1"), "majority"),
        ((*PRICES, "--evaluator", "east", "--evaluator", "west"), "no evaluator 'west'"),
        ((*PRICES, "--evaluator", "east", "--evaluator", "EAST"), "the same evaluator"),
    ):
        assert cause in market.open(*options, code=1).err
    assert not seller.json("auction", "list") and "no evaluator" in seller("evaluator", "key", code=1).err

    private = market.open(*PRICES).out.strip()
    plain = seller.make("auction", "open", "--closes", "1h", *SLOT)
    ann, trusting = join(seller, "ann"), ("--evaluators", market.keys)
    some_keys = seller.home / "some"
    some_keys.write_text("".join(market.keys.read_text().splitlines(keepends=True)[:2]))
    assert "--evaluators" in ann("bid", private, "4", code=2).err
    assert "said to be south" in ann("bid", private, "4", "--evaluators", some_keys, code=1).err
    assert "2.00 to 9.00, in steps of 1.00" in ann("bid", private, "4.50", *trusting, code=1).err
    assert "not private" in ann("bid", plain, "4", *trusting, code=1).err
    ann("bid", private, "4", *trusting)
    ann("bid", private, "5", *trusting, code=1)

    eve = site.user("eve")
    [(anns,)] = site.store.query("SELECT sealed FROM bids")
    for sealed in anns, base64.b64encode(bytes(len(base64.b64decode(anns)))).decode():
        with refused("Invalid", "the bid of eve is malformed"):
            eve.site_call(AUCTIONS, "PlaceBid", Auction=private, Sealed=sealed)
    assert len(site.store.query("SELECT number FROM bids")) == 1 and held(ann) == "9.00"

    login, charter = market.logins["east"], charter_of(seller.json("auction", "show", private))
    assert "threshold 3 of 3" in ann("auction", "show", private).out
    with refused("Forbidden", "[evaluator] host"):
        market.evaluators["east"].user().site_call(EVALUATOR, "Evaluate", Charter=charter, Kind="enrolment", Shown="")
    with refused("BadState", "does not close until"):
        login.site_call(EVALUATOR, "Evaluate", Charter=charter, Kind="shares", Shown="")
    with refused("LimitExceeded", "[evaluator] auctions"):
        for number in range(4):
            login.site_call(EVALUATOR, "Evaluate", Charter=charter.replace(private, f"a{number}"), Kind="enrolment", Shown="")
