"""Accounts through the daemon and the command. A reservation costs 0.10, and 0.05 a CPU and hour."""

import csv
import io
import re
from datetime import date
from decimal import Decimal

import pytest
from bookings import moment, reservation_offer, soon
from races import race
from sites import read
from soap import ADMINISTRATION, Fault, fields, offer_from, template

DAY = 86400


def sheet(site, *words):
    return list(csv.DictReader(io.StringIO(site.wsag(*words, "--csv").stdout)))


def grant(site, user, amount, reference, currency="EUR"):
    return site.admin.site_call(
        ADMINISTRATION, "Grant", Account=user, Currency=currency, Amount=amount, Reference=reference
    )


def test_a_new_user_books_at_once_and_is_billed(new_site):
    site = new_site(ledger={"site_fee": "10%"}).start()
    ada = site.user("ada")
    assert read(site, "balance") == read(site, "statement") == read(site, "totals") == []
    unmetered = re.sub("<wt:Metered>.*</wt:Metered>", "", template("batch"), flags=re.S)
    site.admin.add_template(unmetered)
    job = ada.wait(ada.create(offer_from(unmetered, WallTimeLimit=720)))
    assert job["Charged"] == "0.11"
    ada.create(reservation_offer(start := soon(DAY), start + 3600, cpus=1))
    assert site.wsag("balance", "ada").stdout.split("\n")[1].split() == "ada EUR -0.11 0.15 unlimited unlimited".split()

    (statement,) = read(site, "statement", "ada")
    (charge,) = statement["entries"]
    assert (charge["purpose"], charge["amount"], charge["agreement"]) == ("price", "-0.11", job["Id"])
    for repeated in (False, True):
        correction = read(site, "correct", charge["number"], "0.01", "--reason", "slow node")
        assert (correction["account"], correction["amount"], correction["repeated"]) == ("ada", "0.10", repeated)
    shown = site.show(job["Id"])
    assert shown["balance"] == "0.01" and "corrected to 0.01: slow node" in shown["events"][-1]["why"]
    assert [(row["account"], row["purpose"], row["net"]) for row in sheet(site, "totals")] == [
        ("ada", "price", "-0.11"),
        ("ada", "correction", "0.10"),
        ("site:fees", "site-fee", "0.011"),
        ("site:provider", "price", "0.11"),
        ("site:provider", "site-fee", "-0.011"),
        ("site:provider", "correction", "-0.10"),
    ]
    assert sum(Decimal(each["closing"]) for each in read(site, "statement")) == 0


def test_limits_come_from_the_configuration_or_an_administrator(new_site):
    site = new_site("--cpus", "8", credit={"default": "0", "eur": "0.10"}).start()
    ada, offer = site.user("ada"), reservation_offer(start := soon(DAY), start + 3600, cpus=1)
    with pytest.raises(Fault, match="NoFunds: it needs 0.15 EUR, and you have 0.10 EUR available"):
        ada.create(offer)
    assert read(site, "balance") == []
    site.admin.create(offer)
    assert read(site, "credit", "ADA", "0.15", "eur")["available"] == "0.15"
    agreement = ada.create(offer)
    assert site.show(agreement)["money_held"] == "0.15"
    assert read(site, "credit", "ada", "default", "EUR")["available"] == "-0.05"
    ada.terminate(agreement)
    assert read(site, "balance", "ada")[0]["available"] == "0.10"
    assert read(site, "credit", "ada", "unlimited", "EUR")["credit_limit"] is None


@pytest.mark.parametrize("kill_after", [None, 0, 3])
def test_six_of_32_clients_get_the_last_of_a_balance(new_site, kill_after):
    site, start = new_site("--cpus", "64").start(), soon(DAY)
    site.wsag("credit", "admin", "0", "EUR")
    site.wsag("grant", "admin", "1", "EUR")
    offers = [reservation_offer(start, start + 3600, f"client-{n}", cpus=1) for n in range(32)]
    winners = race(site, offers, kill_after, refusal="NoFunds")
    assert len(winners) == 6 and set(winners) == {each["Address"] for each in site.admin.list()}
    assert [read(site, "balance", "admin")[0][field] for field in ("held", "available")] == ["0.90", "0.10"]


def test_a_grant_is_made_once_across_a_crash(new_site):
    site, words = new_site().start(), ("grant", "admin", "12.5", "EUR", "--reference", "invoice 7")
    first = site.wsag(*words)
    site.kill()
    site.start()
    again = site.wsag(*words)
    assert again.stdout == first.stdout and "already made" in again.stderr
    assert read(site, "balance", "admin")[0]["balance"] == "12.50"


def test_users_see_only_their_own_accounts_and_change_none(site):
    ada, bo = site.user(), site.user()
    grant(site, ada.name, 5, ada.name)
    grant(site, bo.name, 7, bo.name)
    for operation, more in {"ListAccounts": {}, "GetTotals": {}, "GetStatement": {"Currency": "EUR"}}.items():
        for cursor in ({}, {"Cursor": "1" if more else "a A"}):
            reply = ada.site_call(ADMINISTRATION, operation, **more, **cursor)
            assert {each.text for each in reply.iterfind(".//{*}Account")} == {ada.name}
        for other in (bo.name, "site:grants", "nobody"):
            with pytest.raises(Fault, match="Forbidden"):
                ada.site_call(ADMINISTRATION, operation, Account=other, **more)
    own = {"Account": ada.name, "Currency": "EUR"}
    orders = {"Grant": own | {"Amount": 1, "Reference": "r"}, "SetCredit": own}
    for operation, values in (orders | {"Correct": {"Number": 1, "Amount": 9, "Reason": "r"}}).items():
        with pytest.raises(Fault, match="Forbidden"):
            ada.site_call(ADMINISTRATION, operation, **values)


def test_a_statement_covers_its_period_in_every_form(site):
    name = site.user().name
    times = [read(site, "grant", name, amount, "EUR")["at"] for amount in ("1", "20", "300")]
    grant(site, name, 4000, name, "USD")
    period = ("statement", name, "--currency", "eur", "--from", times[1], "--until", times[2])
    (statement,) = read(site, *period)
    assert (statement["opening"], statement["closing"], len(statement["entries"])) == ("1.00", "21.00", 1)
    assert [(row["purpose"], row["at"], row["amount"], row["balance"]) for row in sheet(site, *period)] == [
        ("opening", times[1], "", "1.00"),
        ("grant", times[1], "20.00", "21.00"),
        ("closing", times[2], "", "21.00"),
    ]
    opening, _, entry, closing = site.wsag(*period).stdout.splitlines()
    assert "opening balance 1.00 EUR" in opening and "20.00" in entry and "closing balance 21.00 EUR" in closing
    assert [(each["currency"], each["closing"]) for each in read(site, "statement", name)] == [
        ("EUR", "321.00"),
        ("USD", "4000.00"),
    ]
    december = read(site, "statement", name, "--month", "2020-12")[0]
    assert december["entries"] == [] and december["until"][:10] in ("2020-12-31", "2021-01-01")
    assert read(site, "totals", name, "--month", "last") == []
    assert read(site, "totals", name, "--month", f"{date.today():%Y-%m}")[0]["received"] == "321.00"


def test_long_lists_come_in_pages(new_site):
    site = new_site().start()
    for n in range(501):
        grant(site, "admin", 1, f"a{n}")
    for n in range(250):
        grant(site, "admin", 1, f"b{n}", f"C{n}")
    page = fields(site.admin.site_call(ADMINISTRATION, "GetStatement", Currency="EUR"))
    assert (page["NextCursor"], page["Closing"]) == ("501", "501.00")
    (statement,) = read(site, "statement", "admin", "--currency", "EUR")
    assert [entry["balance"] for entry in statement["entries"]] == [f"{n + 1}.00" for n in range(501)]
    for command in ("balance", "totals"):
        rows = sheet(site, command)
        assert len(rows) == len({(row["account"], row["currency"]) for row in rows}) == 502
    assert len(read(site, "statement", "--currency", "C99")) == 2


def test_text_stays_text_in_a_spreadsheet(site):
    name = site.user().name
    reasons = {
        "=1+1": "'=1+1",
        "@SUM(A1)": "'@SUM(A1)",
        "-2+3": "'-2+3",
        "a; +b": "a;' +b",
        'Zoë said "no", twice': 'Zoë said "no", twice',
    }
    for reason in (*reasons, "two\n=lines"):
        site.wsag("grant", name, "1", "EUR", f"--reason={reason}")
    *rows, broken = sheet(site, "statement", name)[1:-1]
    assert [row["reason"] for row in rows] == list(reasons.values()) and "\n" not in broken["reason"]
    assert [entry["reason"] for entry in read(site, "statement", name)[0]["entries"]][:-1] == list(reasons)


@pytest.mark.parametrize(
    "words, code, cause",
    [
        ("grant admin 1,50 EUR", 2, "no sign, commas or unit"),
        ("grant admin 0.0000001 EUR", 2, "6 decimal places"),
        ("grant admin 10000000000000 EUR", 2, "too large"),
        ("grant admin 0 EUR", 1, "more than zero"),
        ("grant nobody 1 EUR", 1, "no user 'nobody'"),
        ("credit admin none EUR", 2, "an amount or 'unlimited'"),
        ("correct 1 0", 2, "--reason"),
        ("correct 99999 0 --reason x", 1, "no entry 99999"),
        ("balance nobody --csv", 1, "no user 'nobody'"),
        ("statement --month 13", 2, "2027-03"),
        ("statement --from 2d", 2, "still to come"),
        ("statement --month last --until now", 2, "not both"),
        (f"totals --from {moment(2 * DAY)} --until {moment(DAY)}", 1, "end after it begins"),
    ],
)
def test_bad_input_names_its_cause(site, words, code, cause):
    done = site.wsag(*words.split(), code=code)
    assert cause in done.stderr and not done.stdout
