"""Reserving with the wsag command, against a real site."""

import json
import os
import re
import subprocess
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from people import YEAR, at, between, booked, join
from sites import eventually
from standin import make_certificate

pytestmark = pytest.mark.costly

MIB = 2**20


def slot(agreement):
    return agreement["start"][11:-1], agreement["end"][11:-1]


def related(agreement):
    return sorted((relation["role"], relation["other"]) for relation in agreement["relations"])


def earliest_start(refusal):
    return re.search("the earliest start is (.*?),", refusal.err)[1]


# Reserving


def test_a_fixed_slot_is_that_time_or_a_refusal_that_names_one_that_works(owner):
    first = owner("reserve", "--cpus", "16", "--from", at("09:00"), "--for", "2h", "--name", "<a> & b")
    assert re.fullmatch("[0-9a-f]{16}\n", first.out) and at("11:00:00 CET") in first.err
    made = owner.show(first.out)
    assert (slot(made), booked(made), made["name"]) == (("08:00:00", "10:00:00"), {"cpus": 16}, "<a> & b")

    refusal = owner("reserve", "--from", at("10:59"), "--for", "1h", code=1)
    assert refusal.out == "" and earliest_start(refusal) == at("11:00:00 +01:00")
    for_programs = json.loads(owner("reserve", "--json", "--from", at("10:59"), code=1).err)
    assert for_programs["error"] == "NoCapacity" and f"{YEAR}-01-10T10:00:00Z" in for_programs["reasons"][0]
    assert slot(owner.json("reserve", "--from", earliest_start(refusal))) == ("10:00:00", "11:00:00")


def test_with_no_start_it_is_now_or_never(owner):
    now = owner.json("reserve", "--cpus", "16", "--for", "2h")
    assert now["start"] == now["created"] and between(now, "start", "end") == timedelta(hours=2)
    refusal = owner("reserve", "--for", "1h", code=1)
    assert owner.json("reserve", "--from", earliest_start(refusal))["start"] == now["end"]


@pytest.mark.parametrize(
    "words, expected",
    [
        (["--from", at("09:00"), "--for", "1h", "--earliest"], ("10:00:00", "11:00:00")),
        (["--from", at("09:00"), "--for", "1h", "--until", at("12:00")], ("10:00:00", "11:00:00")),
        (["--from", at("07:00"), "--for", "1h", "--until", at("23:00")], ("06:00:00", "07:00:00")),
        (["--from", at("11:00"), "--to", at("14:30")], ("10:00:00", "13:30:00")),
        (["--from", at("09:00"), "--for", "1h", "--until", at("11:59")], None),
        (["--from", at("08:00"), "--until", at("09:01")], None),
    ],
)
def test_windows(owner, words, expected):
    owner("reserve", "--cpus", "16", "--from", at("09:00"), "--for", "2h")
    done = owner("reserve", "--json", *words, code=0 if expected else 1)
    assert slot(json.loads(done.out)) == expected if expected else "no room" in done.err


@pytest.mark.parametrize(
    "words, code, cause",
    [
        (["reserve", "--from", "2020-01-01 09:00", "--for", "1h"], 1, "2020-01-01 10:00:00 +01:00"),
        (["reserve", "--from", "2020-01-01 09:00", "--until", "2h"], 1, "passed"),
        (["reserve", "--until", "2020-01-01 09:00"], 2, "is not after the start"),
        (["reserve", "--from", at("09:00"), "--to", at("09:00")], 2, "is not after the start"),
        (["reserve", "--from", at("09:00"), "--to", at("10:00"), "--for", "2h"], 2, "2h does not fit in the 1h"),
        (["reserve", "--for", "0s"], 2, "--for: the length has to be more than zero"),
        (["reserve", "--to", "1h", "--until", "2h"], 2, "not both"),
        (["reserve", "--cpus", "65"], 1, "65 is more than the 64"),
        (["reserve", "--resource", "gpus=1"], 1, "has no gpus"),
        (["reserve", "--resource", "gpus"], 2, "like gpus=2"),
        (["reserve", "--resource", "gpus=0"], 2, "--resource"),
        (["reserve", "--cpus", "1", "--resource", "CPUs=2"], 2, "given twice"),
        (["reserve", "--allow", "nobody"], 1, "'nobody' is not a user"),
        (["reserve", "--hold", "2h"], 1, "1h at most"),
        (["reserve", "--template", "service"], 1, "has no Schedule"),
        (["reserve", "--template", "batch"], 1, "is for jobs"),
        (["run", "--best-effort", "--deadline", "1h", "true"], 2, "not both"),
        (["run", "--best-effort", "--preemptible", "true"], 2, "not both"),
        (["run", "--hold", "1m", "--wait", "true"], 2, "not both"),
        (["run", "--in", "0" * 16, "true"], 1, "0" * 16),
        (["bind", "ab", "--cpus", "1"], 2, "TASK or --pid"),
        (["bind", "ab", "cd", "--pid", "1", "--cpus", "1"], 2, "TASK or --pid"),
        (["bind", "ab", "cd"], 2, "say what to bind"),
        (["slots", "--cpus", "1"], 2, "--for LENGTH is missing"),
        (["calendar", "--ical", "--json"], 2, "not both"),
        (["maintenance", "add", "--from", "1h"], 2, "--for or --until is missing"),
        (["maintenance", "remove", "7"], 1, "no maintenance number 7"),
        (["template", "make", "batch", "cpus"], 1, "like ITEM=VALUE"),
    ],
)
def test_what_cannot_be_had_is_refused_with_the_cause(admin, words, code, cause):
    before = admin.json("ls")
    done = admin(*words, code=code)
    assert cause in done.err and done.out == "" and admin.json("ls") == before


def test_only_what_is_named_is_reserved(owner):
    assert booked(owner.json("reserve", "--storage", "5M")) == {"storage": 5 * MIB}
    everything = owner.json("reserve", "-r", " GPUs = 2", "--storage", "1M", "-m", "2M", "-c", "3")
    assert booked(everything) == {"gpus": 2, "storage": MIB, "memory": 2 * MIB, "cpus": 3}


def test_an_id_makes_a_repeated_command_harmless(owner):
    reserve = ["reserve", "--for", "1m", "--id", "mine"]
    reservation = owner.make(*reserve)
    run = ["run", "--in", reservation, "--id", "job", "true"]
    job = owner.make(*run)
    made = datetime.fromisoformat(owner.show(job)["created"])
    eventually(lambda: datetime.now(timezone.utc) > made + timedelta(seconds=1))
    assert (owner.make(*reserve), owner.make(*run)) == (reservation, job)


def test_a_hold_sets_capacity_aside_until_it_is_committed_or_given_up(owner):
    words = ["reserve", "--cpus", "16", "--from", at("09:00")]
    held = owner(*words, "--hold", "5m")
    assert f"wsag commit {held.out.strip()}" in held.err
    assert owner.show(held.out)["awaits"] == "owner"
    assert between(owner.show(held.out), "created", "held_until") // timedelta(minutes=1) == 5
    assert re.search(r"(?m)^Held +until ", owner("show", held.out).out) and " held " in owner("ls").out
    owner(*words, code=1)
    owner("terminate", held.out)
    assert "the hold is over" in owner("commit", held.out, code=1).err
    kept = owner.json("commit", owner.make(*words, "--hold", "5m"))
    assert (kept["state"], kept["held_until"]) == ("Observed", None)


def test_where_an_administrator_decides_offers_find_their_way(open_site):
    owner = open_site(pending={"manual": "yes"})
    ann = join(owner, "ann")
    reservation, job = ann("reserve"), ann.make("run", "true")
    assert "Pending" in reservation.err and "to decide" in reservation.err
    owner("accept", reservation.out)
    owner("reject", job)
    assert [each["state"] for each in ann.json("ls")] == ["Rejected", "Observed"]


def test_release(owner):
    reservation = owner.make("reserve", "--from", at("09:00"), "--for", "4h")
    assert slot(owner.json("release", reservation, "--from", at("12:00"))) == ("08:00:00", "11:00:00")
    job = owner.make("run", "--in", reservation, "--time", "90m", "true")
    assert at("10:30:00 CET") in owner("release", reservation).err
    assert "cannot be released" in owner("release", job, code=1).err


# Jobs in reservations


def test_a_job_takes_its_defaults_from_its_reservation(owner):
    def job_in(reserving, *running):
        reservation = owner.make("reserve", "--cpus", "2", "--from", at("09:00"), *reserving)
        job = owner.json("run", "--in", reservation[:10], *running, "true")
        assert related(job) == [("reservation", reservation)]
        return slot(job), job["deadline"][11:-1], booked(job).get("memory")

    assert job_in(["--for", "2h"]) == (("08:00:00", "08:10:00"), "10:00:00", None)
    assert job_in(["--for", "5m"]) == (("08:00:00", "08:05:00"), "08:05:00", None)
    assert job_in([], "--start", at("09:57")) == (("08:57:00", "09:00:00"), "09:00:00", None)
    assert job_in([], "--time", "1m", "--deadline", at("09:30"))[:2] == (("08:00:00", "08:01:00"), "08:30:00")
    assert job_in(["--memory", "1G"])[2] == 256 * MIB
    assert job_in(["--memory", "100M"])[2] == 100 * MIB
    assert job_in([], "--memory", "2G")[2] == 2048 * MIB


def test_a_job_runs_in_what_is_left_of_a_reservation(owner):
    reservation = owner.make("reserve", "--cpus", "16", "--resource", "gpus=2", "--for", "2m")
    job = owner.json("run", "--in", reservation, "--resource", "gpus=2", "--wait", "true")
    assert timedelta(seconds=90) < between(job, "start", "end") < timedelta(minutes=2)
    assert booked(job) == {"cpus": 1, "gpus": 2}
    assert "is longer than" in owner("run", "--in", reservation, "--time", "3m", "true", code=1).err
    assert "is a job, not a reservation" in owner("run", "--in", job["id"], "true", code=1).err
    assert "not a sandbox" in owner("run", "--sandbox", reservation, "true", code=1).err


def test_only_those_allowed_may_claim_and_show_tells_who_and_what(owner):
    ann, bob, eve = (join(owner, name) for name in ("ann", "bob", "eve"))
    parent = ann.make("sandbox", "--for", "2h", "--storage", "1M")
    reservation = ann.make("reserve", "--allow", "bob", "--preemptible", "--depends-on", parent[:8])
    eve("run", "--in", reservation, "true", code=1)
    job = bob.make("run", "--in", reservation, "--start", "3m", "--time", "1m", "true")
    shown = dict(re.findall(r"(?m)^(.{12}) (.*)$", ann("show", reservation).out))
    expected = {"Kind": "reservation", "Commitment": "preemptible", "Revocable by": "owner and provider"}
    expected |= {"Notice": "5m", "Depends on": parent, "Allowed": "bob", "Dependents": job}
    assert {key: shown[key.ljust(12)] for key in expected} == expected
    assert re.search(rf"{reservation} +ann +reservation +Observed .* 1h +preemptible", ann("ls").out)
    assert [each["id"] for each in ann.json("ls", "--kind", "Sandbox")] == [parent]

    assert "has notice until" in owner("terminate", reservation).err
    assert "Revoked from" in ann("show", reservation).out and " revoked " in ann("ls").out
    assert reservation[:6] in ann("calendar").out
    ann("terminate", parent)
    assert "Terminated" in bob("wait", job, code=125).err


def test_commitments_of_jobs(admin):
    casual = admin.json("run", "--best-effort", "--time", "3h", "--wait", "true")
    assert (casual["commitment"], casual["deadline"]) == ("best-effort", None)
    assert admin.show(admin.book("--preemptible"))["commitment"] == "preemptible"


def test_wait_follows_every_kind_to_its_end(admin):
    reservation = admin.make("reserve", "--for", "3s")
    kinds = [admin.make("bind", reservation, admin.book(), "--cpus", "1"), admin.make("sandbox", "--for", "1s")]
    assert [admin.json("wait", each)["kind"] for each in [*kinds, reservation]] == ["binding", "sandbox", "reservation"]
    ended_early = admin.make("reserve")
    with admin.start("wait", ended_early) as waiting:
        assert b"booked from" in waiting.stderr.readline()
        admin("terminate", ended_early)
        assert waiting.wait(60) == 125


def test_bindings(owner):
    reservation = owner.make("reserve", "--cpus", "4", "--memory", "1G", "--from", at("09:00"), "--for", "2h")
    job = owner.make("run", "--start", at("08:00"), "--time", "4h", "true")
    whole = owner.json("bind", reservation[:8], job[:8], "--cpus", "1", "--memory", "64M")
    assert (slot(whole), booked(whole)) == (("08:00:00", "10:00:00"), {"cpus": 1, "memory": 64 * MIB})
    assert related(whole) == [("reservation", reservation), ("task", job)]
    bind = ["bind", reservation, job, "--cpus", "3", "--for", "30m"]
    assert slot(owner.json(*bind)) == ("08:00:00", "08:30:00")
    assert earliest_start(owner(*bind, "--from", at("09:15"), code=1)) == at("09:30:00 +01:00")
    assert slot(owner.json(*bind, "--from", at("10:15"))) == ("09:15:00", "09:45:00")


def test_binding_to_a_process(open_site):
    as_root = os.geteuid() == 0
    owner = open_site(accounts={"admin": "nobody"}) if as_root else open_site()
    account = {"user": "nobody", "group": "nogroup", "extra_groups": []} if as_root else {}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, **account) as process:
        os.sched_setaffinity(process.pid, [min(os.sched_getaffinity(0))])
        bind = ["bind", owner.make("reserve"), "--pid", str(process.pid), "--cpus", "1"]
        binding = owner.json(*bind)
        assert related(binding) == [("process", str(process.pid)), ("reservation", bind[1])]
        assert owner.json("release", binding["id"])["ended"]
    assert str(process.pid) in owner(*bind, code=1).err


# Daylight saving


def last_sunday(month):
    end = datetime(YEAR, month, 31)
    return (end - timedelta(days=(end.weekday() + 1) % 7)).strftime("%F")


@pytest.fixture
def abroad(open_site):
    """In Berlin, at a site whose own clocks change by half an hour and on other days."""
    owner = open_site({"TZ": "Australia/Lord_Howe"})
    owner.environment["TZ"] = "Europe/Berlin"
    return owner


def test_bookings_across_the_skipped_hour(abroad):
    day = last_sunday(3)
    book = ["reserve", "--cpus", "16", "--from"]
    assert "does not exist" in abroad(*book, f"{day} 02:30", code=2).err
    assert slot(abroad.json(*book, f"{day} 01:30", "--until", f"{day} 03:30")) == ("00:30:00", "01:30:00")
    assert earliest_start(abroad(*book, f"{day} 01:00", "--for", "1h", code=1)) == f"{day} 03:30:00 +02:00"

    in_new_york = datetime.fromisoformat(f"{day}T01:29Z").astimezone(ZoneInfo("America/New_York"))
    refusal = abroad(*book, in_new_york.strftime("%F %R"), code=1, TZ="America/New_York")
    assert earliest_start(refusal) == in_new_york.strftime("%F 21:30:00 -04:00")
    assert slot(abroad.json(*book, earliest_start(refusal))) == ("01:30:00", "02:30:00")
    assert re.search(r"\|01:00 +\|03:00 ", abroad("calendar", "--from", f"{day} 00:00", "--for", "4h").out)


def test_bookings_across_the_repeated_hour(abroad):
    day = last_sunday(10)
    book = ["reserve", "--cpus", "16", "--from"]
    assert "add +02:00 for the first or +01:00 for the second" in abroad(*book, f"{day} 02:30", code=2).err
    first = abroad.json(*book, f"{day} 02:15 +02:00", "--for", "30m")
    second = abroad.json(*book, f"{day} 02:15 +01:00", "--for", "30m")
    assert (slot(first), slot(second)) == (("00:15:00", "00:45:00"), ("01:15:00", "01:45:00"))
    assert re.findall(r"02:15:00 (\w+)", abroad("ls").out) == ["CET", "CEST"]

    gaps = abroad("slots", "--for", "30m", "--from", f"{day} 02:00 +02:00").out.splitlines()[1:]
    assert [re.split("  +", gap) for gap in gaps] == [
        [f"{day} 02:45:00 +02:00", f"{day} 02:15:00 +01:00"],
        [f"{day} 02:45:00 +01:00", "no end"],
    ]
    assert earliest_start(abroad(*book, f"{day} 01:30", "--for", "1h", code=1)) == f"{day} 02:45:00 +01:00"
    night = abroad.json("reserve", "--memory", "1G", "--from", f"{day} 01:00", "--until", f"{day} 04:00")
    assert between(night, "start", "end") == timedelta(hours=4)
    assert re.search(r"\|02:00 +\|02:00 ", abroad("calendar", "--from", f"{day} 01:00", "--for", "4h").out)


# Templates and certificates


def test_a_made_template_fits_what_is_free(owner):
    owner("reserve", "--cpus", "10", "--from", at("09:00"))
    made = owner("template", "make", "reservation", "cpus=4", f"start={YEAR}-01-10T08:00:00Z", "--json")
    xml = json.loads(made.out)["xml"]
    assert "<jsdl:Exact>4</jsdl:Exact>" in xml and 'maxInclusive value="6"' in xml
    assert "colour" in owner("template", "make", "reservation", "colour=red", code=1).err


def test_logging_in_with_a_certificate(person, admin, site, tmp_path):
    (tmp_path / "other").mkdir()
    certificate, key = make_certificate(tmp_path, "DNS:carol")
    stranger, strange_key = make_certificate(tmp_path / "other", "DNS:mallory")
    admin("user", "add", "carol", "--certificate", certificate)
    locked = tmp_path / "locked.key"
    subprocess.run(["openssl", "pkey", "-in", key, "-aes128", "-passout", "pass:secret", "-out", locked], check=True)
    login = ["login", site.address, "--ca", site.path / "ca.pem", "--cert"]

    assert "no user's here" in person(*login, stranger, "--key", strange_key, code=1).err
    for wrong in (strange_key, locked, certificate):
        assert f"{wrong} does not hold the certificate's key" in person(*login, certificate, "--key", wrong, code=2).err
    assert "holds no certificate" in person(*login, key, code=2).err
    (old_mac := tmp_path / "mac.pem").write_bytes(certificate.read_bytes().replace(b"\n", b"\r"))
    assert "CR alone" in person(*login, old_mac, "--key", key, code=2).err
    assert "CR alone" in person("login", site.address, "--ca", old_mac, "--cert", certificate, "--key", key, code=2).err
    assert "not both" in person(*login, certificate, "--user", "carol", code=2).err
    assert "not logged in" in person("whoami", code=2).err

    assert person(*login, certificate.name, "--key", key.name).out.startswith("carol at ")
    person.home = tmp_path / "other"
    assert person.json("reserve", "--from", "1d")["owner"] == "carol"
    both = tmp_path / "both.pem"
    both.write_bytes(key.read_bytes() + certificate.read_bytes())
    assert person.json(*login, both)["name"] == "carol"
