"""A broker buys jobs by auction: north bids 50% of its list price, south 70% and east 90%."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from decimal import Decimal

import pytest
from bookings import reservation_offer, soon, with_content
from federation import Federation, supplier
from relay import Relay
from sites import eventually, read
from soap import PENDING_FACTORY, elements, job_offer, refused
from test_broker import held
from test_credentials import Grid, caller
from test_trade import balance, make
from trading import ANY_PORT, introduce

AUCTIONS = "/services/Auctions"
PERCENTS = {"north": 50, "south": 70, "east": 90}
SITES = ANY_PORT | {"timeout": "30s"}
JOB = "--cpus", 4, "--time", "1h", "--deadline", "90m"  # its list price is 0.30, and there is room for one
NORTH_DEFAULTS = {"north's funds": "-0.06", "west": "0.06", "south": "-0.21"}


def flat(text):
    """So that a short job costs what was agreed."""
    return text.replace("job.run_time", "booking.length")


def offer_of_job(name=None):
    return flat(job_offer(agreement_id=name, WallTimeLimit=3600, Deadline="PT90M")).replace("<jsdl:Exact>1<", "<jsdl:Exact>4<")


def bidder(percent, **more):
    policy = {"enabled": "yes", "price_percent": percent, "overbook_percent": 200, "buyers": "trusted hub"}
    return supplier(sites=SITES, bidding=policy, **more)


class Market:
    """The broker is the registry. It reaches west, the host, and north through relays."""

    def __init__(self, stack):
        self.federation = stack.enter_context(Federation({"drive": {"patience": "40s", "deposit": "25%"}, "broker": {"start_margin": "5m"}}))
        self.broker = self.federation.broker
        self.sites = {name: stack.enter_context(bidder(percent)).start() for name, percent in PERCENTS.items()}
        self.host = stack.enter_context(supplier(sites=SITES, auctions={"host": "yes", "open": 4})).start()
        self.relays = {"north": stack.enter_context(Relay(self.sites["north"])), "west": stack.enter_context(Relay(self.host))}
        self.buyers = {name: introduce(self.broker, self.relays.get(name, site), name, login="hub") for name, site in self.sites.items()}
        self.opener = introduce(self.broker, self.relays["west"], "west", roles=["peer"], login="hub")
        for name, site in self.sites.items():
            introduce(site, self.relays["west"], "west", roles=["host"], login=name)
            self.host.wsag("grant", name, 10, "EUR")
        for name, site in (self.sites | {"west": self.host}).items():
            member = self.broker.user(name)
            self.broker.wsag("registry", "admit", name, "--provider", self.relays.get(name, site).address)
            introduce(site, self.broker, "hub", roles=["registry"], login=member)
        for site in self.broker, *self.sites.values():
            site.admin.add_template(flat(site.wsag("template", "show", "batch").stdout))
        eventually(lambda: all(member["offers"] for member in read(self.broker, "registry", "list")))

    def fill(self, name):
        return name, make(self.sites[name], "reserve", "--cpus", 4, "--for", "2h")

    def free(self, *fillings):
        for name, reservation in fillings:
            self.sites[name].wsag("terminate", reservation)

    def reputation(self, name):
        return next(member["reputation"] for member in read(self.broker, "registry", "list") if member["name"] == name)

    def books(self):
        """What each site owes the broker by its own ledger, once the broker's says the same; and what each bidder has at the host."""

        def agreed():
            theirs = {name: balance(site, "hub") for name, site in (self.sites | {"west": self.host}).items()}
            return all(balance(self.broker, f"supplier:{name}") == -owed for name, owed in theirs.items()) and theirs

        eventually(lambda: self.broker.store.query("SELECT count(*) FROM parts WHERE state < 5")[0][0] == 0)
        assert self.deposits() == {}
        return eventually(agreed) | {f"{name}'s funds": balance(self.host, name) for name in self.sites}

    def deposits(self):
        held = self.host.store.query("SELECT bidder, held FROM bids WHERE held > 0")
        return {bidder: str(Decimal(amount) / 1000000) for bidder, amount in held}

    def outcome(self, job, before):
        """Where it ran, what its owner paid in all, and how the books have changed."""
        eventually(lambda: self.broker.show(job)["state"] == "Complete")
        paid = {name: str((amount - before[name]).normalize()) for name, amount in self.books().items() if amount != before[name]}
        shown = self.broker.show(job)
        return [part["site"] for part in shown["parts"]], shown["balance"], paid

    def tentative(self, *options):
        return make(self.broker, "run", *JOB, *options, "--auction", "--hold", "5m", "--tentative", "--", "true")


@pytest.fixture(scope="module")
def market():
    with ExitStack() as stack:
        yield Market(stack)


def test_the_best_bid_runs_the_job_and_sets_its_price(market, tmp_path):
    before = market.books()
    (tmp_path / "in").write_text("payload")
    done = market.broker.wsag("run", *JOB, "--auction", "--id", "plain", "--upload", tmp_path / "in", "--wait", "--", "cat", "in")
    assert done.stdout == "payload"
    job = read(market.broker, "ls", "--id", "plain")[0]["id"]
    assert market.outcome(job, before) == (["north"], "0.15", {"north": "-0.15"})
    assert "north won at 0.15; backups: south at 0.21, east at 0.27" in market.broker.wsag("show", job).stdout
    assert [site.store.query("SELECT count(*) FROM pledges WHERE state = 0")[0][0] for site in market.sites.values()] == [0] * 3


@pytest.mark.costly
def test_each_defaulter_pays_its_step_from_its_deposit(market):
    before, job = market.books(), market.tentative()
    assert not any(buyer.list(State="Pending") for buyer in market.buyers.values())
    assert market.deposits() == dict.fromkeys(PERCENTS, "0.075")
    reputation, fillings = market.reputation("south"), [market.fill("north"), market.fill("south")]
    market.broker.wsag("commit", job)
    paid = {"north's funds": "-0.06", "south's funds": "-0.06", "west": "0.12", "east": "-0.27"}
    assert market.outcome(job, before) == (["east"], "0.15", paid)
    assert market.reputation("south") < reputation
    market.free(*fillings)


@pytest.mark.costly
def test_with_no_backup_left_there_is_another_auction(market):
    before, absent = market.books(), [market.fill("south"), market.fill("east")]
    job = market.tentative()
    filling = market.fill("north")
    market.free(absent[1])
    market.broker.wsag("commit", job)
    assert market.outcome(job, before) == (["east"], "0.195", {"north's funds": "-0.075", "west": "0.075", "east": "-0.27"})
    assert "north pays 0.075 of the 0.12" in market.broker.wsag("show", job).stdout
    market.free(filling, absent[0])


@pytest.mark.costly
def test_a_user_who_takes_the_winners_room_makes_no_default(market):
    before, reputation, job = market.books(), market.reputation("north"), market.tentative()
    obstacle = make(market.broker, "reserve", "--at", "north", "--cpus", 4, "--for", "2h", "--hold", "5m")
    eventually(lambda: market.broker.show(obstacle)["awaits"] == "owner")
    market.broker.wsag("commit", job)
    eventually(lambda: market.broker.show(job)["state"] != "Pending")
    market.broker.wsag("terminate", obstacle)
    assert market.outcome(job, before) == (["south"], "0.21", {"south": "-0.21"})
    assert market.reputation("north") == reputation


@pytest.mark.costly
def test_a_job_that_is_withdrawn_frees_its_deposits_which_do_not_grow_with_its_ceiling(market):
    before, job = market.books(), market.tentative("--ceiling", 1000)
    assert market.deposits() == dict.fromkeys(PERCENTS, "0.075")
    market.broker.wsag("terminate", job)
    assert market.books() == before


def test_files_go_to_another_site_if_the_winner_will_not_commit(market, tmp_path):
    before, reputation, fillings = market.books(), market.reputation("north"), []

    def meddle(step, deliver):
        if step == "UndoableCommit" and not fillings:
            (held,) = read(market.sites["north"], "ls", "--state", "pending")
            market.sites["north"].wsag("terminate", held["id"])
            fillings.append(market.fill("north"))
        return deliver()

    market.relays["north"].meddle = meddle
    (tmp_path / "in").write_text("payload")
    job = make(market.broker, "run", *JOB, "--auction", "--upload", tmp_path / "in", "--", "cat", "in")
    assert market.outcome(job, before) == (["south"], "0.21", {"south": "-0.21"})
    assert market.broker.wsag("logs", job).stdout == "payload" and market.reputation("north") < reputation
    market.free(*fillings)


def test_parts_have_several_winners_and_do_not_make_a_site_default(market):
    before, reputation = market.books(), market.reputation("north")
    parts = "--part", "a:cpus=4", "--part", "b:cpus=4"
    booked = make(market.broker, "reserve", "--from", "in 10h", "--for", "1h", *parts, "--auction")
    shown = market.broker.show(booked)
    assert [part["site"] for part in shown["parts"]] == ["north", "south"]
    assert shown["price"] == "0.36" and market.reputation("north") == reputation
    market.broker.wsag("terminate", booked)
    assert market.books()["east"] == before["east"]


@pytest.mark.costly
def test_a_ceiling_that_nobody_meets_leaves_nothing(market):
    before = market.books()
    for more in [], ["--upload", __file__], ["--hold", "1m", "--tentative"]:
        said = market.broker.wsag("run", *JOB, *more, "--auction", "--ceiling", "0.14", "--", "true", code=1).stderr
        assert all(f"{name}: " in said for name in ("north", "south")), said
    assert market.books() == before
    for options, words in [
        (["--ceiling", "1"], "need --auction"),
        (["--auction", "--ceiling", "-1"], "--ceiling"),
        (["--auction", "--tentative"], "needs --hold"),
        (["--auction", "--best-effort"], "needs a Deadline"),
    ]:
        assert words in market.broker.wsag("run", *options, "--", "true", code=None).stderr


def test_a_provider_is_held_to_its_bid_and_to_nothing_else(market):
    buyer = market.sites["north"].user()
    invited = " ".join(hashlib.sha256(name.encode()).hexdigest() for name in ("released", "one", "two"))

    def open_auction(deposit):
        terms = {"Direction": "buy", "Mechanism": "first-price", "Closes": "PT5M", "Reserve": 1, "Deposit": deposit, "Description": invited}
        opened = market.opener.call(AUCTIONS, f"<site:OpenAuction><site:Terms>{elements(**terms)}</site:Terms></site:OpenAuction>")
        return opened.findtext("*/{*}Id")

    def invite(name, host=market.relays["west"].address, binding="PT5M", auction=open_auction(0)):
        offer = offer_of_job(name)
        more = {"Job": name, "Host": host, "Auction": auction, "Currency": "EUR", "Binding": binding}
        buyer.call(PENDING_FACTORY, f"<site:InviteBid>{offer}{elements(**more)}</site:InviteBid>")

    def harden(name, price="0.15", who=buyer):
        return who.site_call(PENDING_FACTORY, "HardenBid", AgreementId=name, Price=price, HoldFor="PT1M").findtext("*/{*}Price")

    with refused("Unsupported", "not on this site's list"):
        invite("one", host=market.broker.address + "0")
    with refused("LimitExceeded", "20m"):
        invite("one", binding="PT1H")
    with refused("Forbidden", "[bidding] buyers"):
        invite("one", auction=open_auction(1))
    with refused("Forbidden", "not opened for this offer"):
        invite("stranger")
    for name in "released", "one", "one":
        invite(name)
    with refused("NoCapacity", "open bids"):
        invite("two")
    buyer.site_call(PENDING_FACTORY, "ReleaseBid", AgreementId="released")
    invite("two")
    for name, who in ("released", buyer), ("one", market.sites["north"].user()):
        with refused("NotFound", "no bid"):
            harden(name, who=who)
    with refused("Forbidden", "bid more"):
        harden("one", "0.149999")
    assert harden("one") == harden("one") == "0.15"
    with refused("NoCapacity", "has gone"):
        harden("two")
    buyer.site_call(PENDING_FACTORY, "Abort", AgreementId="one")
    buyer.site_call(PENDING_FACTORY, "ReleaseBid", AgreementId="two")


def test_a_host_pays_a_claim_once_and_within_the_deposit_and_the_reserve(market):
    host, buyer = market.host, market.host.user()

    def call(who, operation, **values):
        return who.site_call(AUCTIONS, operation, **values)

    def claim(name, amount, who=buyer):
        return Decimal(call(who, "ClaimDeposit", Id=auction, Reference=name, Amount=amount).findtext("{*}Paid"))

    def open_auction():
        terms = {"Direction": "buy", "Mechanism": "first-price", "Closes": "PT5M", "Reserve": 10, "Deposit": 3, "Binding": "PT1H"}
        return buyer.call(AUCTIONS, f"<site:OpenAuction><site:Terms>{elements(**terms)}</site:Terms></site:OpenAuction>").findtext("*/{*}Id")

    auction, *_ = [open_auction() for _ in range(4)]
    with refused("LimitExceeded", "4 undecided"):
        open_auction()
    for name, amount in {"low": 1, "high": 9, "spare": 5}.items():
        rival = host.user(name)
        with refused("NoFunds", "3.00"):
            call(rival, "PlaceBid", Auction=auction, Amount=amount, Reference=name)
        host.wsag("grant", name, 3, "EUR")
        call(rival, "PlaceBid", Auction=auction, Amount=amount, Reference=name)
    with refused("NotFound", "ranked"):
        claim("low", 1)
    call(buyer, "CloseAuction", Id=auction)
    eventually(lambda: read(host, "auction", "show", auction)["state"] == "awarded")
    open_auction()
    with refused("Forbidden", buyer.name):
        claim("low", 1, who=rival)
    assert claim("low", 100) == claim("low", 1) == 3
    call(buyer, "ReleaseDeposits", Id=auction, Keep="high")
    assert market.deposits() == {"high": "3"}
    assert (claim("spare", 100), claim("high", 100)) == (0, 1)
    assert balance(host, buyer.name) == 4 and read(host, "auction", "show", auction)["ended"]


@pytest.mark.costly
@pytest.mark.parametrize(
    "at, step, victim",
    [
        ("north", "InviteBid", "broker"),
        ("west", "PlaceBid", "west"),
        ("west", "CloseAuction", "west"),
        ("north", "HardenBid", "broker"),
        ("north", "HardenBid", "north"),
        ("west", "ClaimDeposit", "broker"),
    ],
)
def test_a_crash_changes_no_outcome(market, at, step, victim):
    """The victim dies when that step has had its effect, and its answer is lost."""
    before, once, struck = market.books(), threading.Lock(), threading.Event()
    site = {"broker": market.broker, "west": market.host}.get(victim) or market.sites[victim]
    created = threading.Event()

    def meddle(now, deliver):
        answer = deliver()
        if now != step or not once.acquire(blocking=False):
            return answer
        created.wait(60)
        site.kill()
        struck.set()
        return None

    def recover_at(*steps):
        if step in steps:
            assert struck.wait(60)
            site.start()

    market.relays[at].meddle = meddle
    auction = "<wt:Relations><wt:Supply><wt:Auction><wt:Tentative/></wt:Auction></wt:Supply></wt:Relations>"
    offer = offer_of_job().replace("<wt:Relations/>", auction)
    body = f"<wsag:CreatePendingAgreementInput>{offer}<site:Hold>PT5M</site:Hold></wsag:CreatePendingAgreementInput>"
    job = market.broker.admin.call(PENDING_FACTORY, body).findtext("*/{*}Address").rpartition("/")[2]
    created.set()
    recover_at("InviteBid", "PlaceBid", "CloseAuction")
    eventually(lambda: market.broker.show(job)["awaits"] == "owner")
    filling = market.fill("north")
    with ThreadPoolExecutor() as background:
        background.submit(market.broker.wsag, "commit", job, code=None)
        recover_at("HardenBid", "ClaimDeposit")
    assert market.outcome(job, before) == (["south"], "0.15", NORTH_DEFAULTS)
    market.free(filling)


@pytest.mark.costly
def test_a_silent_winner_loses_the_job_and_reputation_and_pays(market):
    settings = market.broker.path / "wsagd.conf"
    settings.write_text(settings.read_text().replace("patience = 40s", "patience = 1s"))
    market.broker.stop()
    market.broker.start()
    before, reputation = market.books(), market.reputation("north")
    market.relays["north"].meddle = lambda step, deliver: None if step == "HardenBid" else deliver()
    job = make(market.broker, "run", *JOB, "--auction", "--", "true")
    assert market.outcome(job, before) == (["south"], "0.15", NORTH_DEFAULTS)
    assert market.reputation("north") < reputation
    market.relays["north"].meddle = None


@pytest.mark.costly
def test_only_members_of_the_virtual_organisation_take_part():
    with ExitStack() as stack:
        hall = stack.enter_context(supplier())
        (hall.folder / "grid").mkdir()
        grid = Grid(hall.folder / "grid")
        grid.mapfile.write_text("/testvo/buyers hub\n/testvo/sellers north\n/testvo/guests guest\n")
        settings = {key: value for key, value in grid.settings.items() if key != "groupmap"}
        proxies = {name: grid.voms_proxy(f"/testvo/{name}") for name in ("buyers", "sellers", "guests")}
        for proxy in proxies.values():
            proxy.chmod(0o644)  # the daemons may have accounts of their own
        members = {"members": "/testvo/*ers"}
        host = stack.enter_context(supplier(grid=settings, drive=members, auctions={"host": "yes"})).start()
        sections = {"grid": settings, "drive": members | {"proxy": proxies["sellers"]}, "price cpus": {"price": "0.01"}}
        north = stack.enter_context(bidder(50, **sections)).start()
        broker = stack.enter_context(Federation({"drive": {"proxy": proxies["buyers"], "second_price": "yes"}})).broker
        buyer = introduce(broker, north, "north", login="hub")
        assert "hosts auctions" in broker.wsag("run", "--auction", "--", "true", code=1).stderr
        opener = introduce(broker, host, "west", roles=["host"], login="hub")
        introduce(north, host, "west", roles=["host"], login="north")
        assert "a bid has no credit" in broker.wsag("run", *JOB, "--auction", "--", "true", code=1).stderr
        host.wsag("grant", "north", 1, "EUR")
        assert broker.show(make(broker, "run", *JOB, "--auction", "--ceiling", "0.40", "--", "true"))["price"] == "0.40"
        assert [tuple(row) for row in north.store.query("SELECT price FROM pledges")] == [(170000,)]  # with its surcharge
        eventually(lambda: read(host, "auction", "list") == [])
        host.user("guest")
        for someone in opener, caller(host, proxies["guests"]):
            for operation in "OpenAuction", "PlaceBid":
                with refused("Forbidden", "members of /testvo/*ers"):
                    someone.site_call(AUCTIONS, operation)
        with refused("Forbidden", "members of"):
            buyer.site_call(PENDING_FACTORY, "InviteBid")


def test_an_auction_gets_no_hold_past_its_owners_share(market):
    market.broker.stop()
    market.broker.configure(broker={"holds": 2}).start()
    user = market.broker.user()
    later = with_content(reservation_offer(soon(86400), soon(86460), cpus=1), Relations="<wt:Supply><wt:Site>north</wt:Site></wt:Supply>")
    first = held(user, later)
    absent = [market.fill("south"), market.fill("east")]
    offer = offer_of_job().replace("<wt:Relations/>", "<wt:Relations><wt:Supply><wt:Auction/></wt:Supply></wt:Relations>")
    with refused("Refused", "all your share of the broker's holds at north"):
        held(user, offer)
    user.terminate(first)
    market.free(*absent)
    market.books()
