"""The money between a broker and its suppliers, its stock, and clearing."""

from decimal import Decimal

import pytest
from bookings import moment, reservation_offer, soon, with_content
from federation import Federation, broker
from sites import Site, eventually, read
from soap import ADMINISTRATION, refused, template
from trading import ANY_PORT, introduce


def balance(site, holder):
    return sum(Decimal(account["balance"]) for account in read(site, "balance") if account["account"] == holder)


def make(site, *words):
    return site.wsag(*words).stdout.strip()


def hour(start):
    return "--from", moment(start), "--for", "1h"


@pytest.fixture(scope="module")
def market():
    """north is dear, and pays 3 EUR for breaking a reservation."""
    with Federation(north={"cpus": 64}, south={"cpus": 8, "sites": ANY_PORT}) as made:
        text = template("reservation").replace("<wt:Provider>price", "<wt:Provider>3").replace("0.05 * booking.cpus", "0.5 * (booking.cpus - 1)")
        made["north"].admin.add_template(text)
        yield made


def test_a_suppliers_penalty_reaches_the_user(market):
    user, start = market.broker.user(), soon(90000)
    market["south"].wsag("reserve", "--cpus", 8, *hour(start))
    address = user.create(reservation_offer(start, start + 3600, cpus=1))
    market["north"].wsag("terminate", market.parts(address)["main"]["id"])
    assert user.wait(address)["Balance"] == "-3.00"
    assert balance(market.broker, "supplier:north") == -3 == -balance(market["north"], market.buyers["north"].name)
    entries = read(market.broker, "statement", user.name)[0]["entries"]
    assert [(entry["purpose"], entry["amount"]) for entry in entries] == [("ending-fee", "0.15"), ("passed-on", "2.85")]


def test_what_is_too_dear_is_not_bought(market):
    when = hour(soon(180000))
    assert "would cost the community 7.60" in market.broker.wsag("reserve", "--cpus", 16, *when, code=1).stderr
    assert {market.parts(make(market.broker, "reserve", "--cpus", 2, *when))["main"]["site"] for _ in range(3)} == {"south"}


def test_stock_is_resold(market):
    hub, south, user = market.broker, market["south"], market.broker.user()
    stock = make(hub, "reserve", "--stock", "--cpus", 8, "--for", "2h", "--at", "south")
    bought = market.parts(stock)["main"]["id"]

    def claimed(agreement):
        relations = south.show(market.parts(agreement)["main"]["id"])["relations"]
        return [each["other"] for each in relations if each["role"] == "reservation"]

    job = make(hub, "run", "--cpus", 8, "--time", "1m", "--deadline", "10m", "--", "echo", "resold")
    assert hub.admin.wait(hub.show(job)["address"])["JobPhase"] == "exited" and claimed(job) == [bought]
    start = soon(3000)
    share = user.create(reservation_offer(start, start + 3600, cpus=7))
    assert claimed(share) == [bought] and user.describe(share)["Price"] == "0.45"
    assert market.parts(user.create(reservation_offer(start, start + 3600, cpus=1)))["main"]["site"] == "south"
    assert market.parts(user.create(reservation_offer(start, start + 3600, cpus=1)))["main"]["site"] == "north"
    assert "north" in hub.wsag("reserve", "--cpus", 1, "--resource", "gpus=1", "--for", "1m", code=1).stderr
    with refused("Forbidden", "stock"):
        user.create(with_content(reservation_offer(start, start + 60, cpus=1), Relations="<wt:Claimant>*</wt:Claimant>"))
    assert "only a broker" in south.wsag("reserve", "--stock", *hour(start), code=1).stderr

    hub.wsag("terminate", stock)
    assert user.wait(share)["Balance"] == "-0.45" and hub.show(stock)["balance"] == "0.00"
    eventually(lambda: south.show(bought)["state"] == "Terminated")


@pytest.mark.costly
def test_a_community_may_sell_from_stock_alone(market):
    with broker(community={"on_demand": "no"}) as hub:
        introduce(hub.start(), market["south"], "south")
        when = hour(soon(270000))
        assert "only from its stock" in hub.wsag("reserve", *when, code=1).stderr
        hub.wsag("reserve", "--stock", *when)
        hub.wsag("reserve", *when)


def test_accounts_are_cleared_and_settled(market):
    hub, south, buyer = market.broker, market["south"], market.buyers["south"]
    hub.admin.wait(hub.show(make(hub, "run", "--at", "south", "--", "true"))["address"])
    eventually(lambda: balance(hub, "supplier:south") == -balance(south, buyer.name) > 0)
    debt = balance(hub, "supplier:south")

    def clear(site, other):
        (line,) = (each for each in read(site, "clearing", "run") if each["site"] == other)
        return line["cleared"] and Decimal(line["cleared"]), Decimal(line["open"])

    with Site("--cpus", "1", clearing={"member": "hub\nmember = south"}) as centre:
        assert "listed as clearing" in hub.wsag("clearing", "run", code=None).stderr
        introduce(hub, centre.start(), "centre", ["clearing"], "hub")
        introduce(south, centre, "centre", ["clearing"], "south")
        introduce(south, hub, "hub", ["peer"], caller=buyer.name)
        with refused("Forbidden", "no member"):
            centre.user().site_call(ADMINISTRATION, "StatePositions")
        assert clear(hub, "south") == (0, debt)
        assert clear(south, "hub") == (-debt, 0) and balance(south, buyer.name) == 0

        hub.stop()
        with open(hub.path / "wsagd.conf", "a") as config:
            print("[clearing]\nevery = 1s", file=config)
        hub.start()
        eventually(lambda: balance(hub, "supplier:south") == 0)
        assert clear(hub, "south") == (0, 0) and balance(hub, "site:clearing") == debt

        dues = read(centre, "clearing", "settle", "--dry-run")
        assert [(due["site"], Decimal(due["amount"])) for due in dues] == [("hub", debt), ("south", -debt)]
        assert read(centre, "clearing", "settle") == dues and read(centre, "clearing", "settle") == []
        assert balance(centre, "hub") == balance(centre, "south") == 0


@pytest.mark.costly
def test_a_penalty_passes_along_a_chain_of_brokers(market):
    with broker() as upper:
        introduce(upper.start(), market.broker, "hub")
        agreement = make(upper, "reserve", *hour(soon(360000)), "--at", "hub/north")
        middle = eventually(lambda: [part for part in upper.show(agreement)["parts"] if part["state"] != "committed"])
        market["north"].wsag("terminate", market.parts(middle[0]["id"])["main"]["id"])
        assert upper.admin.wait(upper.show(agreement)["address"])["Balance"] == "-3.00"
        assert balance(upper, "site:provider") == 0
