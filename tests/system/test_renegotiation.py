"""Changing agreements through the command and over SOAP, with the local adapter."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest
from bookings import reservation_offer, soon
from people import Person, at, between, booked, join, memory_limit
from receivers import HOOKS, Receiver
from sites import PREFIX, Site, eventually
from soap import Fault, offer_from, refused, renamed, template
from talks import Talk
from watched import watched_template

HOUR = 3600
WAITER = "echo $$ >pid; echo before; until [ -e go ]; do sleep 0.02; done; echo after; [ $$ = $(cat pid) ] && exit 7"


@pytest.fixture(scope="module")
def site():
    with Site("--cpus", "16", "--memory", "8G", callbacks=HOOKS, **{"limits carol": {"length": "3h", "cpus": 4}}) as shared:
        yield shared.start()


@pytest.fixture(scope="module")
def owner(site, tmp_path_factory):
    owner = Person(PREFIX, tmp_path_factory.mktemp("home"), "--site", site.path)
    owner.site = site
    return owner


def superseding(address):
    return f"<site:Supersedes>{address}</site:Supersedes>"


def running(person, *words):
    job = person.make("run", *words)
    eventually(lambda: person("logs", job).out)
    return job


def test_a_reservation_is_extended_grown_moved_and_shrunk(alice):
    first = alice.make("reserve", "--cpus", "10", "--from", at("01:00"), "--for", "1h")
    done = alice("extend", first[:8], "--by", "1h", "--cpus", "16")
    assert "price 1.70 EUR" in done.err and f"it supersedes {first}" in done.err
    second = done.out.strip()
    old, new = alice.show(first), alice.show(second)
    assert (old["state"], old["superseded_by"], old["balance"], new["supersedes"]) == ("Complete", second, "0.00", first)
    assert (new["start"], between(new, "start", "end"), booked(new)) == (old["start"], timedelta(hours=2), {"cpus": 16})
    assert second in alice("show", first).out and first in alice("show", second).out
    assert second in alice("extend", first, "--by", "1h", code=1).err

    last = alice.json("extend", second, "--from", at("02:00"), "--shorten", "30m", "--cpus", "2")
    assert (last["start"][11:], last["end"][11:], booked(last)) == ("01:00:00Z", "02:30:00Z", {"cpus": 2})
    assert "nothing of its 1h30m" in alice("extend", last["id"], "--shorten", "2h", code=1).err
    assert "what to change" in alice("extend", last["id"], code=2).err
    alice("extend", last["id"], "--by", "1h", "--for", "1h", code=2)


@pytest.mark.parametrize("change", [["--by", "1h"], ["--until", "3h"], ["--until", "3h", "--hold", "5m"]])
def test_a_repeated_change_gets_the_same_successor(alice, change):
    for old in alice.make("reserve", "--cpus", "1", "--for", "1h"), running(alice, "--time", "1h", "sh", "-c", WAITER):
        new, again = (alice.make("extend", old, *change, "--id", old) for _ in "12")
        assert new == again
        assert new in alice("extend", old, *change, "--id", "another", code=1).err
        alice("extend", old, "--by", "5m", "--id", old, code=1)
        alice("terminate", old if "--hold" in change else new)


def test_a_signed_change_names_what_it_supersedes(alice):
    old = alice.make("reserve", "--cpus", "1", "--from", at("20:00"), "--for", "1h", "--sign")
    new, again = (alice.make("extend", old, "--by", "1h", "--sign", "--id", "signed") for _ in "12")
    reports = []
    for agreement in old, new:
        alice("contract", "export", agreement, "-o", agreement)
        reports.append(alice.json("contract", "verify", agreement))
    assert new == again and not reports[0].get("supersedes")
    assert (reports[1]["id"], reports[1]["supersedes"], reports[1]["price"]) == (new, old, "0.20")


def test_a_refused_change_leaves_the_agreement_as_it_was(alice, owner):
    mine = alice.make("reserve", "--cpus", "10", "--from", at("05:00"), "--for", "1h")
    owner("reserve", "--cpus", "12", "--from", at("06:30"), "--for", "1h")
    before = alice.show(mine), alice.json("balance"), alice.json("ls")
    refusal = alice("extend", mine, "--by", "1h", code=1).err
    assert "could last 1h30m in all" in refusal and "could have cpus 4" in refusal and "07:30" in refusal
    alice("extend", mine, "--until", at("04:00"), code=1)
    assert "more than the 16" in alice("extend", mine, "--cpus", "17", code=1).err
    assert (alice.show(mine), alice.json("balance"), alice.json("ls")) == before
    assert alice.json("extend", mine, "--by", "1h", "--earliest")["start"][11:16] == "06:30"


def test_limits_hold_for_a_chain_of_extensions(owner):
    carol = join(owner, "carol")
    held = carol.make("reserve", "--cpus", "1", "--for", "1h")
    for _ in range(2):
        held = carol.make("extend", held, "--by", "1h")
    assert "limit of 3h" in carol("extend", held, "--by", "1s", code=1).err
    assert "limit of 4" in carol("extend", held, "--cpus", "5", code=1).err
    carol("terminate", held)


def test_of_many_changes_at_once_one_is_made(site, user):
    start = soon(100 * HOUR)
    old = user.create(reservation_offer(start, start + HOUR, cpus=1))

    def change(number):
        try:
            offer = reservation_offer(start, start + HOUR + number, f"change-{number}", cpus=2)
            return number, user.again().create(offer, superseding(old))
        except Fault as fault:
            assert fault.code == "BadState" and "has been superseded" in fault.reason
            return None

    with ThreadPoolExecutor(8) as pool:
        ((number, new),) = filter(None, pool.map(change, range(16)))
    assert user.describe(old)["SupersededBy"] == user.describe(new)["Id"]
    assert change(number) == (number, new)
    with refused("Conflict"):
        user.create(reservation_offer(start, start + HOUR + number, f"change-{number}", cpus=2))
    with refused("NotFound"):
        site.user().create(reservation_offer(start, start + HOUR, cpus=1), superseding(new))


def test_a_negotiation_counters_a_change_with_what_would_fit(site, user):
    start = soon(200 * HOUR)
    old = user.create(reservation_offer(start, start + HOUR, cpus=12))
    site.admin.create(reservation_offer(start + 2 * HOUR, start + 3 * HOUR, cpus=8))
    talk = Talk(user, renegotiate=old)
    answers = talk.offer(reservation_offer(start, start + 3 * HOUR, cpus=12))
    smaller = next(each for each in answers if each.state == "Acceptable" and each.amounts == {"cpus": 8})
    assert user.state(old) == "Observed"
    new = user.create(smaller.offer, talk.extension(old))
    assert user.describe(old)["SupersededBy"] == user.describe(new)["Id"]


def test_a_job_outlives_its_first_wall_time_and_a_crash_and_is_followed(site, alice):
    waiting = alice.start("run", "--time", "3s", "--wait", "sh", "-c", WAITER)
    assert waiting.stdout.readline() == b"before\n"
    seen = time.monotonic()
    (old,) = [each["id"] for each in alice.json("ls")]
    logs, watch = alice.start("logs", "--follow", old), alice.start("watch", old)
    new = alice.make("extend", old, "--by", "10m", "--cpus", "2")
    assert logs.stdout.readline() == b"before\n" and watch.stdout.readline()  # so both have connected
    site.kill()
    time.sleep(max(0, seen + 3.2 - time.monotonic()))
    site.start()
    assert (alice.show(old)["job_phase"], alice.show(new)["job_phase"]) == ("superseded", "running")
    (alice.home / "go").touch()
    alice("upload", new, "go")
    assert (waiting.communicate(timeout=30)[0], waiting.returncode) == (b"after\n", 7)
    assert logs.communicate(timeout=30)[0] == b"after\n"
    assert f"{new}  Complete".encode() in watch.communicate(timeout=30)[0]
    assert Decimal("0.10") < sum(Decimal(alice.show(each)["charged"]) for each in (old, new)) < Decimal("0.11")


def test_a_running_job_gets_its_new_limits_and_is_never_moved(alice, owner):
    first = running(alice, "--time", "1h", "--memory", "64M", "sh", "-c", "while sh -c 'ulimit -d'; do sleep 0.05; done")
    blocker = owner.make("reserve", "--cpus", "16", "--from", "90m", "--for", "1h")
    assert "could last 1h29m" in alice("extend", first, "--by", "1h", code=1).err.replace("1h30m", "1h29m")
    assert "cannot be moved" in alice("extend", first, "--from", "3h", code=1).err
    owner("terminate", blocker)
    job = first
    for mebibytes in (128, 32):
        job = alice.make("extend", job, "--memory", f"{mebibytes}M")
        eventually(lambda: memory_limit(alice, first) == mebibytes)
    assert alice.show(job)["job"]["started"] == alice.show(first)["job"]["started"]
    last = alice.make("extend", job, "--until", "2s")
    assert "stopped at its wall time" in alice("wait", first, code=137).err
    assert alice.show(last)["penalty"] == "0.00"


def test_a_waiting_job_keeps_its_files_when_it_moves(alice):
    (alice.home / "data").write_text("kept")
    job = alice.make("run", "--start", "1d", "--upload", "data", "cat", "data")
    alice("wait", alice.make("extend", job, "--from", "1s", "--memory", "32M"))
    assert alice("logs", job).out == "kept"


def test_claims_claimants_and_subscriptions_pass_on(alice, owner):
    bob = join(owner, "bob")
    old = alice.make("reserve", "--cpus", "4", "--from", at("10:00"), "--for", "1h", "--allow", "bob")
    claim = bob.make("run", "--in", old, "--cpus", "3", "--time", "50m", "true")
    with Receiver() as receiver:
        alice("subscribe", receiver.address, old, "--topic", "state")
        assert claim in alice("extend", old, "--cpus", "2", code=1).err
        assert "only its owner" in bob("extend", old, "--by", "1h", code=1).err
        new = alice.make("extend", old, "--by", "1h")
        claim = bob.make("extend", claim, "--by", "1h")
        assert {"role": "reservation", "other": new} in bob.show(claim)["relations"]
        alice("terminate", new)
        moves = lambda: {(event["agreement"], event["to"]) for event in receiver.events}
        eventually(lambda: moves() == {(old, "Complete"), (new, "Observed"), (new, "Terminated")})
    assert bob.show(claim)["state"] == "Terminated"


def test_a_proposal_waits_for_its_owner_through_a_crash(site, alice, owner):
    old = alice.make("reserve", "--cpus", "4", "--from", at("14:00"), "--for", "1h")
    assert "may propose" in owner("extend", old, "--by", "1h", code=1).err
    declined = owner.make("propose", old, "--from", at("16:00"), "--reason", "new disks")
    record = alice.show(old)
    assert (record["pending_change"], record["events"][-1]["kind"]) == (declined, "warning")
    assert "new disks" in record["events"][-1]["why"] and alice.show(declined)["proposed_by"] == "admin"
    assert declined in alice("extend", old, "--by", "1h", code=1).err
    alice("reject", declined)
    accepted = owner.make("propose", old, "--cpus", "2")
    site.kill()
    site.start()
    owner("accept", accepted, code=1)
    assert alice.show(old)["state"] == "Observed"
    alice("accept", accepted)
    assert alice.show(old)["superseded_by"] == accepted


def test_the_fee_for_ending_early_is_paid_once_and_only_for_giving_back(site, alice, owner):
    text = renamed(template("reservation"), "with-fee").replace("<wt:Provider>", "<wt:Consumer>50% of price</wt:Consumer><wt:Provider>")
    site.admin.add_template(text)
    book = lambda day: alice.make("reserve", "--template", "with-fee", "--cpus", "2", "--from", day, "--for", "9h")
    line = [book("20d")]
    for change in (["--from", "21d"], ["--by", "10h"], ["--for", "1s"]):
        line.append(alice.make("extend", line[-1], *change))
    alice("terminate", line[-1])
    assert [alice.show(each)["balance"] for each in line] == ["0.00", "0.00", "1.00", "0.00"]

    old = book("30d")
    alice("accept", owner.make("propose", old, "--cpus", "1"))
    assert alice.show(old)["balance"] == "0.00"

    old = book("40d")
    site.admin.add_template(text.replace("0.10 +", "0.20 +").replace("50% of", "10% of"))
    new = alice.json("extend", old, "--from", "41d")
    alice("terminate", new["id"])
    assert (new["price"], alice.show(new["id"])["balance"]) == ("1.10", "0.50")


def test_a_service_goes_on_being_judged_from_where_it_stood(site, user, owner):
    text = watched_template("breaches(up over 1h) lt 2", assessment="<wt:Cap>4</wt:Cap>")
    site.admin.add_template(text)
    old = user.create(offer_from(text))
    owner("measure", old, "up=false")
    new = user.create(offer_from(text).replace("<h:Replicas>2", "<h:Replicas>4"), superseding(old))
    owner("measure", old, "up=false")
    assert [user.describe(each)["Penalty"] for each in (old, new)] == ["0.00", "2.75"]
    assert owner("explain", new).out.count("false") >= 2
    last = user.create(offer_from(text), superseding(new))
    assert user.term_states(last, "Guarantee") == {"promise": "Violated"}
    owner("measure", last, "up=false")
    assert user.describe(last)["Penalty"] == "1.25"
    site.admin.add_template(lenient := text.replace("lt 2", "lt 20"))
    with refused("Unsupported", "guarantees"):
        user.create(offer_from(lenient), superseding(last))


def test_a_sandbox_keeps_its_files_and_a_service_its_start(site, alice):
    old = alice.make("sandbox", "--for", "1h")
    alice("run", "--sandbox", old, "--wait", "sh", "-c", "echo kept >file")
    new = alice.make("extend", old, "--by", "1h", "--storage", "1M")
    assert alice("run", "--sandbox", new, "--time", "90m", "--wait", "cat", "file").out == "kept\n"
    alice("terminate", new)

    (alice.home / "offer.xml").write_text(offer_from(template("availability")))
    service = alice.show(alice.make("offer", "offer.xml"))
    assert "terminate it" in alice("extend", service["id"], "--shorten", "1h", code=1).err
    longer = alice.json("extend", alice.make("extend", service["id"], "--by", "1d"), "--by", "1d")
    assert between(longer | {"first": service["expires"]}, "first", "expires") == timedelta(days=2)
