"""A broker resells and co-allocates what its suppliers have."""

import json
import os
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from decimal import Decimal

import pytest

from bookings import reservation_offer, soon, with_content
from federation import Federation, broker
from relay import Relay
from sites import eventually
from soap import FINAL, PENDING_FACTORY, Fault, envelope, job_offer, refused, renamed, template
from standin import reply
from trading import introduce


@pytest.fixture(scope="module")
def shared_federation():
    with Federation(north={"cpus": 4}, south={"cpus": 8, "resources": {"licences": 2}}) as made:
        yield made


@pytest.fixture
def federation(shared_federation):
    """Whatever a test ends at the broker must end at the suppliers."""
    yield shared_federation
    admin = shared_federation.broker.admin
    for summary in admin.list(Limit=1000):
        if summary["State"] not in FINAL:
            shared_federation.broker.wsag("terminate", summary["Id"], code=None)
    eventually(lambda: not shared_federation.live())
    assert not admin.audit()


def made(site, *words):
    return site.wsag(*words).stdout.split()[0]


def refusal(site, *words):
    done = site.wsag(*words, code=None)
    assert done.returncode, done.stdout
    return done.stderr


def shown_once(site, agreement, state):
    return eventually(lambda: (shown := site.show(agreement))["state"] == state and shown)


def test_a_job_is_resold_with_its_files_output_and_outcome(federation, tmp_path):
    data = os.urandom(700_000)
    (tmp_path / "in").write_bytes(data)
    script = "cp in out; echo '<said & done>'; echo oops >&2; exit 3"
    job = made(federation.broker, "run", "--cpus", 6, "--upload", tmp_path / "in", "--", "sh", "-c", script)
    shown = shown_once(federation.broker, job, "Complete")
    (part,) = shown["parts"]
    there = federation["south"].show(part["id"])
    assert (part["site"], part["state"]) == ("south", "ended")
    assert shown["job"] == there["job"] and shown["job"]["exit_code"] == 3
    assert Decimal(shown["charged"]) > 0
    assert federation.broker.admin.output(shown["address"]) == "<said & done>\n"
    assert federation.broker.admin.output(shown["address"], "error") == "oops\n"
    federation.broker.wsag("download", job, "out", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == data


def test_a_running_job_is_mirrored_and_stopped(federation):
    user = federation.broker.user()
    address = user.create(job_offer("sleep 600"))
    assert user.wait_running(address)["JobPhase"] == "running"
    with refused("NotFound"):
        federation.broker.user().output(address)
    user.terminate(address)
    ended = user.wait(address)
    assert (ended["State"], ended["JobPhase"]) == ("Terminated", "cancelled")
    assert not federation.live()


def test_a_best_effort_job_is_resold(federation):
    assert federation.broker.wsag("run", "--best-effort", "--wait", "--", "echo", "gap").stdout.endswith("gap\n")


def test_a_template_that_the_supplier_lacks_is_sold_as_a_batch_job(federation):
    admin = federation.broker.admin
    admin.add_template(renamed(template("batch"), "search"))
    assert admin.output(admin.wait(admin.create(renamed(job_offer("echo found"), "search")))["Address"]) == "found\n"


def test_the_supplier_with_the_earliest_room_is_chosen(federation):
    broker = federation.broker
    first, second, third = (made(broker, "reserve", "--cpus", 4, "--for", "1h", *at) for at in (["--at", "north"], [], []))
    assert [federation.parts(each)["main"]["site"] for each in (first, second, third)] == ["north", "south", "south"]
    assert "the earliest start is" in refusal(broker, "reserve", "--cpus", 4, "--for", "1h")
    later = made(broker, "reserve", "--cpus", 4, "--for", "1h", "--earliest", "--avoid", "south")
    assert broker.show(later)["start"] == federation.parts(later)["main"]["start"] == broker.show(first)["end"]


def test_a_reservation_takes_claims_and_bindings_and_is_released(federation):
    broker = federation.broker
    reservation = made(broker, "reserve", "--cpus", 4, "--for", "2h", "--at", "south")
    job = made(broker, "run", "--in", reservation, "--time", "10m", "--", "sleep", "600")
    binding = made(broker, "bind", reservation, job, "--cpus", 2, "--for", "10m")
    ids = {each: federation.parts(each)["main"]["id"] for each in (reservation, job, binding)}
    relations = {each["role"]: each["other"] for each in federation["south"].show(ids[binding])["relations"]}
    assert relations == {"reservation": ids[reservation], "task": ids[job]}
    broker.wsag("release", reservation, "--from", "1h")
    eventually(lambda: federation["south"].show(ids[reservation])["end"] == broker.show(reservation)["end"])


def test_jobs_follow_their_sandbox(federation):
    broker = federation.broker
    sandbox = made(broker, "sandbox", "--for", "1h", "--at", "south")
    broker.wsag("run", "--sandbox", sandbox, "--wait", "--", "sh", "-c", "echo kept > note")
    assert broker.wsag("run", "--sandbox", sandbox, "--wait", "--", "cat", "note").stdout.endswith("kept\n")


def test_a_reservation_runs_out_at_both_ends(federation):
    reservation = made(federation.broker, "reserve", "--cpus", 1, "--for", "1s", "--earliest")
    shown_once(federation.broker, reservation, "Complete")
    eventually(lambda: federation.parts(reservation)["main"]["state"] == "ended")
    assert not federation.live()


def test_parts_get_the_first_slot_that_all_sites_have(federation):
    federation["north"].wsag("reserve", "--cpus", 4, "--for", "1h", "--from", "1d")
    last = made(federation["south"], "reserve", "--resource", "licences=1", "--for", "1h", "--from", "25h30m")
    parts = "--part", "solver@north:cpus=4", "--part", "data:storage=1M", "--part", "keys:licences=2"
    whole = made(federation.broker, "reserve", *parts, "--for", "1h", "--from", "23h30m", "--earliest")
    shown, found = federation.broker.show(whole), federation.parts(whole)
    assert shown["start"] == federation["south"].show(last)["end"]
    assert found["keys"]["site"] == "south" and len(found) == 3
    there = [federation[part["site"]].show(part["id"]) for part in found.values()]
    assert {(each["state"], each["start"], each["end"]) for each in there} == {("Observed", shown["start"], shown["end"])}
    assert Decimal(shown["price"]) == sum(Decimal(each["price"]) for each in there)


def test_parts_that_compete_are_spread_until_they_fit(federation):
    parts = [word for name in "abc" for word in ("--part", f"{name}:cpus=4")]
    whole = made(federation.broker, "reserve", *parts, "--for", "1h")
    assert sorted(part["site"] for part in federation.parts(whole).values()) == ["north", "south", "south"]
    job = made(federation.broker, "run", "--in", whole, "--in-part", "b", "--", "true")
    assert shown_once(federation.broker, job, "Complete")["parts"][0]["site"] == federation.parts(whole)["b"]["site"]
    assert "has no part z" in refusal(federation.broker, "run", "--in", whole, "--in-part", "z", "--", "true")


def test_a_coallocated_job_gives_its_parts_back(federation):
    job = made(federation.broker, "run", "--at", "north", "--part", "keys:licences=2", "--", "true")
    assert shown_once(federation.broker, job, "Complete")["job"]["exit_code"] == 0
    eventually(lambda: not federation.live())


def test_a_part_that_is_broken_ends_the_whole(federation):
    whole = made(federation.broker, "reserve", "--part", "a@north:cpus=1", "--part", "b@south:cpus=1", "--for", "1h")
    federation["south"].wsag("terminate", federation.parts(whole)["b"]["id"], "--reason", "fire")
    shown = shown_once(federation.broker, whole, "Terminated")
    assert any("part b at south" in event["why"] and "fire" in event["why"] for event in shown["events"])
    assert Decimal(shown["balance"]) < 0
    eventually(lambda: not federation.live())


def test_a_hold_at_the_broker_is_only_a_hold_at_the_suppliers(federation):
    whole = made(federation.broker, "reserve", "--part", "a:cpus=4", "--part", "b:cpus=8", "--for", "1h", "--hold", "10m")
    eventually(lambda: [part["state"] for part in federation.broker.show(whole)["parts"]] == ["held", "held"])
    assert [each["State"] for found in federation.live().values() for each in found] == ["Pending", "Pending"]
    federation.broker.wsag("commit", whole)
    shown_once(federation.broker, whole, "Observed")
    assert {part["state"] for part in federation.parts(whole).values()} == {"active"}


def test_a_hold_that_is_lost_at_one_site_is_committed_at_none(federation):
    parts = "--part", "a@north:cpus=1", "--part", "b@south:cpus=1"
    whole = made(federation.broker, "reserve", *parts, "--for", "1h", "--hold", "10m")
    eventually(lambda: federation.broker.show(whole)["awaits"] == "owner")
    kept, lost = federation.broker.show(whole)["parts"]
    federation["south"].wsag("terminate", lost["id"])
    federation.broker.wsag("commit", whole, code=None)
    assert "part b at south could not be committed" in shown_once(federation.broker, whole, "Rejected")["events"][-1]["why"]
    assert Decimal(shown_once(federation["north"], kept["id"], "Terminated")["balance"]) == 0


@pytest.mark.parametrize(
    "words, cause",
    [
        (["--part", "a:cpus=1", "--part", "b:unicorns=1"], "part b: north: it says: the site has no unicorns"),
        (["--part", "a:cpus=9"], "south: it says: cpus: 9 is more than the 8"),
        (["--part", "a@west:cpus=1"], "no supplier 'west'"),
        (["--part", "a:cpus=1", "--part", "a:cpus=1"], "a Name of its own"),
        (["--part", "a:storage=3 parsecs"], "not a size with a unit"),
        (["--part", "cpus=1"], "not a part like"),
        (["--at", "<north>"], "is not a name"),
        (["--at", "north/west"], "it is no broker"),
        (["--avoid", "north", "--avoid", "SOUTH"], "every supplier is to be avoided"),
    ],
)
def test_what_cannot_be_had_is_refused_before_anything_is_held(federation, words, cause):
    before = [len(buyer.list(Limit=1000)) for buyer in federation.buyers.values()]
    assert cause in refusal(federation.broker, "reserve", "--for", "1h", *words)
    assert [len(buyer.list(Limit=1000)) for buyer in federation.buyers.values()] == before


def test_only_a_broker_has_suppliers(federation):
    assert "only a broker" in refusal(federation["north"], "reserve", "--for", "1h", "--at", "south")


def test_brokers_stack_and_do_not_go_round(federation):
    with broker() as top:
        introduce(top.start(), federation.broker, "lower")
        introduce(federation.broker, top, "upper")
        try:
            assert top.wsag("run", "--cpus", 6, "--wait", "--", "echo", "deep").stdout.endswith("deep\n")
            assert "passed this broker already" in refusal(top, "reserve", "--cpus", 9, "--for", "1h")
            assert json.loads(top.wsag("slots", "--cpus", 8, "--for", "1h", "--json").stdout)
            whole = made(top, "reserve", "--part", "a@lower/north:cpus=1", "--part", "b:licences=1", "--for", "1h")
            eventually(lambda: [[each["State"] for each in found] for found in federation.live().values()] == [["Observed"]] * 2)
            top.wsag("terminate", whole)
            eventually(lambda: not federation.live())
        finally:
            federation.broker.wsag("site", "remove", "upper")


def elsewhen(deliver):
    status, body = deliver()
    return status, body.replace(b"Start>2", b"Start>3").replace(b"End>2", b"End>3")


def changed(old, new):
    def answer(deliver):
        status, body = deliver()
        return status, body.replace(old, new)

    return answer


@contextmanager
def meddling(federation, name, **answers):
    """north, listed once more under `name`, with other answers to some steps."""
    with Relay(federation["north"]) as relay:
        buyer = introduce(federation.broker, relay, name)
        relay.meddle = lambda step, deliver: answers[step](deliver) if step in answers else deliver()
        try:
            yield buyer
            eventually(lambda: all(each["State"] in FINAL for each in buyer.list()))
        finally:
            federation.broker.wsag("site", "remove", name)


LIES = {
    "no answer": ("FindSlots", lambda deliver: None),
    "nonsense": ("FindSlots", lambda deliver: reply("FindSlots", "<Slot><Start>soon</Start></Slot>")),
    "no template": ("GetTemplate", lambda deliver: reply("GetTemplate", "")),
    "another slot": ("PlaceHold", elsewhen),
    "a hidden fee": ("PlaceHold", changed(b"EndingFee>0.00", b"EndingFee>0.01")),
    "a lost commit": ("UndoableCommit", lambda deliver: deliver() and None),
}


@pytest.mark.parametrize("lie", LIES)
def test_a_supplier_that_fails_or_lies_is_passed_over(federation, lie):
    step, answer = LIES[lie]
    name = f"a{list(LIES).index(lie)}"
    with Relay(federation["north"]) as relay:
        buyer = introduce(federation.broker, relay, name)
        told = []
        relay.meddle = lambda now, deliver: told.append(now) or (answer(deliver) if now == step else deliver())
        # The liar has the earlier slot, so it is preferred whatever the reputations are.
        filler = made(federation["south"], "reserve", "--cpus", 8, "--for", "1h")
        try:
            reservation = made(federation.broker, "reserve", "--cpus", 1, "--for", "1h", "--until", "3h", "--avoid", "north")
            assert step in told and federation.parts(reservation)["main"]["site"] == "south"
            eventually(lambda: all(each["State"] in FINAL and Decimal(each["Balance"]) == 0 for each in buyer.list()))
        finally:
            federation.broker.wsag("site", "remove", name)
            federation["south"].wsag("terminate", filler)


def test_a_hold_far_later_than_its_quote_is_not_taken(federation):
    def years_later(deliver):
        status, body = deliver()
        return status, re.sub(rb"(Start>|End>)(\d{4})", lambda m: b"%s%d" % (m[1], int(m[2]) + 4), body)

    # The liar quotes the earlier slot, so it is preferred whatever the reputations are.
    filler = made(federation["south"], "reserve", "--cpus", 8, "--for", "1h")
    with meddling(federation, "tardy", PlaceHold=years_later) as buyer:
        reservation = made(federation.broker, "reserve", "--for", "1h", "--earliest", "--avoid", "north")
        assert federation.parts(reservation)["main"]["site"] == "south" and len(buyer.list()) == 4
        federation.broker.wsag("terminate", reservation)
    federation["south"].wsag("terminate", filler)


def test_a_sole_supplier_may_offer_a_late_slot(federation):
    filler = made(federation["south"], "reserve", "--cpus", 8, "--for", "2d")
    federation.broker.wsag("terminate", made(federation.broker, "reserve", "--for", "1h", "--earliest", "--at", "south"))
    federation["south"].wsag("terminate", filler)


def test_users_are_not_put_in_one_account_unless_the_community_allows_it(federation):
    with meddling(federation, "mixed", PlaceHold=changed(b"SharedAccount>false", b"SharedAccount>true")) as buyer:
        assert "share_accounts" in refusal(federation.broker, "run", "--at", "mixed", "--", "true")
        assert [each["State"] for each in buyer.list()] == ["Terminated"]
    with broker(community={"share_accounts": "yes"}) as trusting, Relay(federation["north"]) as relay:
        relay.meddle = lambda _, deliver: changed(b"SharedAccount>false", b"SharedAccount>true")(deliver)
        introduce(trusting.start(), relay, "mixed")
        user = trusting.user()
        assert held(user, job_offer(), "SharedAccount") == "true"
        user.terminate(user.list()[0]["Address"])
        eventually(lambda: not federation["north"].admin.list(State="Pending"))


def test_nothing_is_booked_for_a_part_that_was_undone(federation):
    lies = {"PlaceHold": elsewhen, "Abort": changed(b"Balance>0.00", b"Balance>5.00")}
    lies["Describe"] = lies["Abort"]
    with meddling(federation, "greedy", **lies):
        assert "another slot" in refusal(federation.broker, "reserve", "--for", "1h", "--at", "greedy")
    assert "supplier:greedy" not in federation.broker.wsag("balance").stdout


def test_a_part_that_cannot_start_ends_the_whole_at_once(federation):
    def full(_):
        too_large = envelope(hold_of(reservation_offer(soon(60), soon(120), cpus=99)))
        fault = federation["north"].admin.http("POST", PENDING_FACTORY, too_large.encode(), {"Content-Type": "text/xml"})
        return fault.status, fault.body

    with meddling(federation, "late", Commit=full):
        whole = made(federation.broker, "reserve", "--part", "a@late:cpus=1", "--part", "b@south:cpus=1", "--for", "1h")
        assert Decimal(shown_once(federation.broker, whole, "Terminated")["balance"]) < 0


def test_a_reservation_that_its_supplier_moves_away_is_broken(federation):
    with meddling(federation, "shifty", Describe=elsewhen):
        reservation = made(federation.broker, "reserve", "--for", "1h", "--at", "shifty")
        assert any("moved it" in event["why"] for event in shown_once(federation.broker, reservation, "Terminated")["events"])


def hold_of(offer):
    return f"<site:PlaceHold>{offer}<site:Hold>PT5M</site:Hold></site:PlaceHold>"


def held(user, offer, name="Agreement/{*}Address"):
    return user.call(PENDING_FACTORY, hold_of(offer)).findtext("{*}" + name)


def test_no_user_takes_all_of_the_brokers_holds_at_a_supplier(federation):
    def hold(user, number):
        start = soon(86400 + 600 * number)
        return held(user, reservation_offer(start, start + 60, cpus=5))  # too large for north

    greedy, other = federation.broker.user(), federation.broker.user()
    holds = [hold(greedy, number) for number in range(32)]
    with refused("Refused", "all your share of the broker's holds at south, which is 32"):
        hold(greedy, 32)
    hold(other, 33)
    greedy.create(reservation_offer(soon(3600), soon(3660), cpus=5))
    for address in holds[:2]:
        greedy.terminate(address)
    assert greedy.describe(hold(greedy, 34))["Awaits"] == "owner"


def test_a_user_who_delays_the_final_commit_gains_no_penalty(federation):
    user = federation.broker.user()
    address = held(user, with_content(job_offer(), Schedule="<wt:Deadline>PT10M30S</wt:Deadline>"))
    user.wait(address, lambda report: report["Awaits"] == "owner")
    user.site_call(address, "Commit", Undoable="true")
    bound = user.wait(address, lambda report: report["Awaits"] == "owner")
    (part,) = federation.broker.show(bound["Id"])["parts"]
    there = federation.buyers[part["site"]].list(State="Pending")[0]
    assert bound["UndoUntil"] < there["UndoUntil"]
    federation[part["site"]].wsag("terminate", part["id"])
    eventually(lambda: time.time() > datetime.fromisoformat(bound["Start"]).timestamp() + 1)
    with suppress(Fault):
        user.site_call(address, "Commit")
    ended = user.wait(address)
    assert (ended["State"], ended["Balance"]) == ("Rejected", "0.00")


def test_a_slot_that_moves_while_it_is_held_moves_at_the_broker_too(federation):
    broker = federation.broker
    reservation = made(broker, "reserve", "--for", "1h", "--earliest", "--hold", "10m")
    first = eventually(lambda: (shown := broker.show(reservation))["awaits"] == "owner" and shown)
    eventually(lambda: time.time() > datetime.fromisoformat(first["start"]).timestamp() + 1.1)
    broker.wsag("commit", reservation)
    shown_once(broker, reservation, "Observed")
    part = federation.parts(reservation)["main"]
    eventually(lambda: first["end"] != broker.show(reservation)["end"] == federation[part["site"]].show(part["id"])["end"])


def test_terms_within_a_jobs_notes_do_not_stand_in_for_its_own(federation):
    user, decoys = federation.broker.user(), "<x:Note xmlns:x='urn:x'><wt:Relations/><wt:Schedule/><wt:Commitment><wt:Level>guaranteed</wt:Level></wt:Commitment></x:Note>"
    offer = with_content(job_offer(), Schedule="<wt:Deadline>PT20M</wt:Deadline>", Level="preemptible")
    ended = user.wait(user.create(offer.replace("</jsdl:JobIdentification>", decoys + "</jsdl:JobIdentification>")))
    part = federation.parts(ended["Id"])["main"]
    there, here = federation[part["site"]].show(part["id"]), federation.broker.show(ended["Id"])
    assert (there["deadline"], there["commitment"]) == (here["deadline"], "preemptible")


def test_a_supplier_that_hangs_costs_a_time_out(federation):
    with broker(sites={"timeout": "1s"}) as impatient:
        introduce(impatient.start(), federation["north"], "north")
        federation["north"].process.send_signal(signal.SIGSTOP)
        try:
            assert "no supplier can provide it: north" in refusal(impatient, "reserve", "--for", "1h")
            with ThreadPoolExecutor(4) as users:
                eventually(lambda: "others are waiting" in "".join(users.map(lambda _: refusal(impatient, "reserve", "--for", "1h"), range(4))))
        finally:
            federation["north"].process.send_signal(signal.SIGCONT)


def test_a_job_whose_site_stays_away_is_lost_and_is_stopped_when_that_returns():
    with Federation({"broker": {"patience": "1s"}}, north={}) as federation:
        user = federation.broker.user()
        address = user.create(job_offer("sleep 600"))
        user.wait_running(address)
        federation["north"].kill()
        ended = user.wait(address)
        assert ended["JobPhase"] == "lost" and "has not answered" in ended["Job"][0]["Detail"]
        assert Decimal(ended["Balance"]) < 0
        federation["north"].start()
        eventually(lambda: not federation.live())
