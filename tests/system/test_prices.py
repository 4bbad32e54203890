"""Dynamic prices through each way in. tests/unit/prices.c has the policies and the charges."""

import signal
from datetime import datetime, timedelta, timezone

import pytest
from api import Visitor
from browser import LAPTOP, PHONE, Browser
from deals import Deal
from federation import Federation
from flows import after, task, workflow
from people import Person
from selenium.webdriver.common.keys import Keys
from sites import PREFIX, Site, eventually
from soap import refused
from talks import Talk
from test_alliance import entry, offers, quote, stock
from trading import ANY_PORT, introduce

BY_USE = {"policy": "utilisation", "floor": "0.10", "ceiling": "1.10"}
TODAY = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0, microsecond=0)


def at(day, hour):
    return (TODAY + timedelta(days=day, hours=hour)).strftime("%Y-%m-%dT%H:%M:%SZ")


def reload(site, old="", new=""):
    config, before = site.path / "wsagd.conf", site.log.read_text().count("reloaded")
    config.write_text(config.read_text().replace(old, new))
    site.process.send_signal(signal.SIGHUP)
    eventually(lambda: site.log.read_text().count("reloaded") > before)


@pytest.fixture(scope="module")
def site():
    with Site("--cpus", "10", prices={"every": "1d"}, **{"price cpus": BY_USE}) as made:
        yield made.start()


def crowd(site, day):
    """Half of the CPUs are booked from 9:00 to 11:00, which then cost 0.60 more each."""
    site.wsag("reserve", "--cpus", "5", "--from", at(day, 9), "--for", "2h")
    reload(site)


def slot(day):
    return "--cpus", "2", "--from", at(day, 9), "--for", "1h"


def test_a_site_with_no_prices_shows_none_until_a_reload_sets_some(new_site, tmp_path):
    site = new_site("--cpus", "10").start()
    admin, api = Person(PREFIX, tmp_path, "--site", site.path), Visitor(site.admin)
    assert "no dynamic prices" in admin("prices").err and not api("GET /api/session")["dynamic_prices"]
    assert api("GET /api/prices") == {"currency": None, "slot_length": None, "resources": []}
    assert "MaxPrice" not in admin("template", "make", "reservation").out
    before = admin.json("reserve", *slot(2))
    assert before["price"] == "0.20" and not {"surcharge", "deposit"} & before.keys()

    reload(site, "[capacity]", "[price cpus]\nprice = 0.01\npeak = 22:00 - 10:00 0.5\n[capacity]")
    rows = admin("prices", "--from", at(2, 8), "--for", "4h").out.splitlines()
    assert [row.split()[-4:] for row in rows[1:]] == [[each, "EUR", "hour", "fixed"] for each in ("0.50", "0.01")]
    assert (admin.json("reserve", *slot(2))["price"], admin.show(before["id"])["price"]) == ("1.20", "0.20")
    assert "'gpus' has no dynamic price" in admin("prices", "gpus", code=1).err
    assert "more than 2500 slots" in admin("prices", "--for", "200d", code=1).err


def test_what_was_shown_is_a_bound(site, admin):
    api, values = Visitor(site.admin), {"cpus": "2", "start": at(2, 9)}
    shown = api("POST /api/quotes", template="reservation", values=values)["offers"][0]
    made = admin("template", "make", "reservation", "cpus=2", f"start={at(2, 9)}").stdout
    assert shown["price"] == admin.json("find", *slot(2))["quotes"][0]["price"] == "0.40"
    assert b"MaxPrice>0.40<" in made

    crowd(site, 2)
    too_dear = "its price is now 1.40, which is above its MaxPrice of 0.40"
    assert too_dear in api.send("POST /api/agreements", xml=shown["xml"]).json["reasons"][0]
    assert too_dear in admin("offer", "-", typing=made, code=1).err
    assert too_dear in admin("reserve", *slot(2), "--max-price", "0.40", code=1).err
    assert "--max-price" in admin("reserve", *slot(2), "--max-price", "1,40", code=2).err
    assert admin.json("find", *slot(2))["quotes"][0]["price"] == "1.40"
    agreed = admin.json("reserve", *slot(2), "--max-price", "1.40")
    assert (agreed["price"], agreed["surcharge"], agreed["deposit"]) == ("1.40", "1.20", "0.12")
    assert admin.json("extend", agreed["id"], "--by", "2h")["price"] == "3.00"

    reload(site)
    site.kill()
    site.start()
    (cpus,) = api("GET /api/prices", **{"from": at(2, 8), "until": at(2, 12)})["resources"]
    assert [each["price"] for each in cpus["slots"]] == ["0.10", "0.80", "0.80", "0.30"]


def test_a_counter_offer_keeps_its_price_and_a_cheaper_slot_is_found(site, admin, user):
    offer = Visitor(user)("POST /api/quotes", template="reservation", values={"cpus": "2", "start": at(3, 9)})
    (answer,) = Talk(user).offer(offer["offers"][0]["xml"].split("?>")[-1])
    crowd(site, 3)
    made = user.create(answer.offer).rpartition("/")[2]
    assert admin.show(made)["price"] == "0.40"
    later = admin.json("negotiate", *slot(3), "--max-price", "0.50")
    assert (later["start"], later["price"]) == (at(3, 11), "0.40")

    # The price of a change has the old rate in it, and is no good for a second agreement.
    address = admin.show(made)["address"]
    talk = Talk(user, renegotiate=address)
    (change,) = talk.offer(offer["offers"][0]["xml"].split("?>")[-1])
    with refused("NotCompliant", "has not offered you these terms"):
        user.create(change.offer)
    changed = user.create(change.offer, talk.extension(address))
    assert admin.show(changed)["price"] == "0.40"


def test_an_alliance_quote_is_a_bound_too(site, user):
    stock(site, entry("north", 8, "blast"))
    (match,), _ = quote(user, Application="blast", Cpus=2, WallTime="PT6M", Deadline="PT1H")
    assert match.findtext("{*}Price") == "0.13"
    reload(site, "floor = 0.10", "floor = 0.70")
    deal = Deal(user, *offers(match))
    reload(site, "floor = 0.70", "floor = 0.10")
    assert "above its MaxPrice" in deal.messages[-1]["Reason"]


def test_an_alliance_run_is_repeated_whatever_the_price_has_become(site, admin):
    stock(site, entry("north", 8, "blast"))
    words = "alliance", "run", "--id", "once", "--hold", "5m", "-t", "6m", "-d", "1h", "blast"
    first = admin.make(*words)
    reload(site, "floor = 0.10", "floor = 0.70")
    again, other = admin(*words), admin(*words, "an argument", code=1)
    reload(site, "floor = 0.70", "floor = 0.10")
    assert again.out.strip() == first and "for a different offer" in other.err
    admin("terminate", first)


def test_a_workflow_stays_within_its_bound(site, admin):
    def send(command, most, code=0):
        tasks = task("a", seconds=3590), task("b", "true", after("a"), seconds=3590)
        (admin.home / "w.xml").write_text(workflow(*tasks, Start=at(5, 9), Deadline=at(6, 9), MaxPrice=most))
        return admin("workflow", command, "w.xml", code=code)

    assert "MaxPrice: " in send("plan", "1,20", code=1).err
    assert "its plan costs 0.701, which is above its MaxPrice of 0.69" in send("run", "0.69", code=1).err
    started = send("run", "0.701").out.strip()
    assert admin.json("workflow", "status", started)["price"] == "0.701"
    admin("workflow", "cancel", started)


def test_a_broker_resells_at_a_price_and_deposit_of_its_own(tmp_path):
    with Federation(north={"cpus": 10, "price cpus": BY_USE}) as federation:
        broker = federation.broker
        admin = Person(PREFIX, tmp_path, "--site", broker.path)
        assert "would cost the community 0.40" in admin("reserve", *slot(2), code=1).err
        reload(broker, "[sites]", "[price cpus]\nprice = 1.10\n[sites]")
        assert "no fee or deposit of its own" in admin("reserve", *slot(2), code=1).err
        reload(broker, "price = 1.10", "price = 1.10\ndeposit = 10%")
        bought = admin.json("reserve", *slot(2))
        assert (bought["price"], bought["deposit"]) == ("2.40", "0.22")
        admin("terminate", bought["id"])
        eventually(lambda: {"site:provider": "0.20"}.items() <= {each["account"]: each["balance"] for each in admin.json("balance")}.items())


def test_adverts_follow_the_prices(new_site):
    registry = new_site(sites=ANY_PORT).start()
    seller = new_site("--cpus", "10", sites=ANY_PORT, **{"price cpus": BY_USE}).start()
    login = registry.user("seller")
    registry.wsag("registry", "admit", "seller", "--provider", seller.address)
    introduce(seller, registry, "registry", roles=("registry",), login=login)

    def shortlist():
        return registry.wsag("registry", "shortlist", "--cpus", 2, "--for", "1h", code=None).stdout

    eventually(lambda: "0.40 EUR" in shortlist())
    seller.wsag("reserve", "--cpus", "5", "--from", "2h", "--for", "3h")
    reload(seller)
    eventually(lambda: "1.40 EUR" in shortlist())


def test_the_console_charts_the_history(site):
    hour = 3600 * 10**6
    now = int(datetime.now().timestamp()) * 10**6 // hour
    for back in range(2, 20):
        row = "cpus", (now - back + 1) * hour, (now - back) * hour, back * 10**4, back * 5 * 10**6
        site.store.query(f"INSERT INTO slot_prices VALUES {row} RETURNING 1")
    browser = Browser(site.address)
    try:
        browser.resize(*LAPTOP)
        browser.log_in("admin", site.admin.token)
        browser.click("Prices")
        browser.sees("It follows how much of each slot is booked, from 0.10 to 1.10")
        browser.find("[role=slider]", "Chart of the price of cpus").send_keys(Keys.HOME)
        browser.sees("0.19\u00a0EUR", "95% used")
        browser.click("± 7 d")
        for size in LAPTOP, PHONE:
            browser.resize(*size)
            browser.wait("return document.querySelector('.chart .coming')?.getBoundingClientRect().right <= innerWidth")
            browser.looks_right()
        assert [each for each in browser.complaints() if "401" not in each] == []
    finally:
        browser.driver.quit()
