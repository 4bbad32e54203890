"""The wsag command, as people and scripts use it."""

import json
import os
import pty
import random
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from manual import page
from people import Person, between, read_to_end
from standin import StandIn, envelope, reply

TEMPLATES = Path(__file__).parent / "../../templates"
NOBODY = reply("WhoAmI", "<User><Name>nobody</Name><Administrator>false</Administrator></User>")


def offer_from(template):
    text = re.sub(r"(?s)<wsag:CreationConstraints.*</wsag:CreationConstraints>", "", template)
    return re.sub(r'wsag:Template\b( wsag:TemplateId="1")?', "wsag:AgreementOffer", text)


def service_offer():
    return offer_from((TEMPLATES / "service.xml").read_text())


# Without a site


@pytest.mark.costly
def test_every_command_has_help_that_fits_and_is_in_the_manual(person):
    listing = person("--help").out.split("Commands:\n")[1].split("\n\n")[0]
    names = [re.split(" {2,}", line.strip())[0] for line in listing.splitlines()]
    manual = page("cli").text
    assert {"run", "check", "template add", "user reset"} <= set(names)
    for name in names:
        text = person(*name.split(), "--help").out
        assert text.startswith(f"Usage: wsag {name} ") and person("help", *name.split()).out == text
        assert max(map(len, text.splitlines())) <= 100
        assert re.search(rf"`[a-z ]*\b{name.split()[-1]}\b", manual)
    assert "template add" in person("template", "--help").out


@pytest.mark.parametrize(
    "words, cause",
    [
        ([], "a command is missing"),
        (["launch"], "no command 'launch'"),
        (["user"], "add, list, reset"),
        (["show"], "AGREEMENT is missing"),
        (["show", "a", "b"], "'b' is one word too many"),
        (["run", "--"], "COMMAND is missing"),
        (["run", "--cpus"], "missing argument"),
        (["ls", "--colour"], "--colour"),
        (["ls"], "wsag login"),
        (["ls", "--site", "nowhere"], "nowhere is not a site"),
        (["ls", "--site", "a", "--profile", "b"], "not both"),
        (["ls", "--profile", "../up"], "cannot name a profile"),
    ],
)
def test_a_bad_command_line_is_explained(person, words, cause):
    done = person(*words, code=2)
    assert cause in done.err and done.out == ""


def test_replay_prices_a_history_without_a_site(person):
    days = [f"2027-{month:02}-{day:02}" for month in (1, 2) for day in range(1, 29)]
    rows = [f"{day} {hour}:00;{day != '2027-02-03'}" for day in days for hour in range(24)]
    command, history = ("replay", TEMPLATES / "availability.xml", "-"), "\n".join(["Time;Up", *rows]).encode()
    found = person.json(*command, "--set", "duration=P62D", typing=history)
    assert (found["price"], found["penalty"], found["cost"]) == ("200.00", "25.00", "175.00")
    assert any("648 true, 24 false" in finding.get("explanation", "") for finding in found["findings"])
    table = person(*command, typing=history).out
    assert "672 more were left out" in table and re.search(r"Consumer pays +100.00 EUR", table)
    assert "row 1346: up: 'perhaps'" in person(*command, typing=history + b"\n2027-01-05 3:30;perhaps", code=2).err


def test_check_gives_a_verdict_or_says_why_it_cannot(person, tmp_path):
    template, good = TEMPLATES / "service.xml", service_offer()
    person("check", template, "-", typing=good.encode())
    person("check", template, "-", typing=good.replace("UTF-8", "UTF-16").encode("utf-16"))

    bad = good.replace(">standard<", ">gold<").replace(">50<", ">5<").encode()
    reasons = person("check", template, "-", typing=bad, code=1).out.splitlines()
    assert len(reasons) == 2 and "gold" in reasons[0] and "premium" in reasons[0]
    verdict = person.json("check", template, "-", typing=bad, code=1)
    assert verdict == {"compliant": False, "reasons": reasons}

    assert "well-formed" in person("check", template, "-", typing=bad[:900], code=2).err
    assert "absent.xml" in person("check", template, tmp_path / "absent.xml", code=2).err
    assert "AgreementOffer" in person("check", template, template, code=2).err


def test_a_sites_text_cannot_drive_the_terminal(person, tmp_path):
    fault = envelope("<s:Fault><faultstring>no&#x9b;2J&#13;\nnever</faultstring></s:Fault>")
    user = "<User><Name>a\x1b[2J\nb</Name><Administrator>false</Administrator></User>"
    answers = iter([NOBODY, (500, fault), reply("ListUsers", user), reply("ListUsers", user)])
    with StandIn(tmp_path, lambda _: next(answers)) as server:
        person.log_in(server.address, server.ca, "nobody", b"secret")
        assert person("whoami", code=1).err == "wsag: no\\xc2\\x9b2J\\x0d\n      never\n"
        assert person("user", "list").out.splitlines()[1].split() == ["a\\x1b[2J\\nb", "no"]
        assert person.json("user", "list")[0]["name"] == "a\x1b[2J\nb"


def test_audit_fails_on_findings(person, tmp_path):
    report = reply("Audit", "<Agreements>3</Agreements><Finding>too many CPUs</Finding>")
    with StandIn(tmp_path, lambda r: report if b"Audit" in r.body else NOBODY) as server:
        person.log_in(server.address, server.ca, "nobody", b"secret")
        assert "too many CPUs" in person("audit", code=1).out
    assert "cannot connect" in person("audit", code=3).err


def test_a_site_that_is_about_to_listen_is_waited_for(new_site, person):
    site = new_site()
    early = person.start("--site", site.path, "whoami")
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", site.port))
        listener.settimeout(30)
        time.sleep(0.3)
        listener.listen()
        listener.accept()[0].close()
    assert b"handshake failed" in early.communicate(timeout=60)[1]


# Logging in


def test_a_profile_is_private_and_the_token_is_never_shown(person, admin, site, tmp_path):
    token = admin("user", "add", "bea").out
    assert re.fullmatch(r"\S+\n", token)
    ca = tmp_path / "copy.pem"
    ca.write_bytes((site.path / "ca.pem").read_bytes())
    person.log_in(site.address, ca, "bea", b"wrong", code=1)
    (tmp_path / "token").write_text(token)
    assert "with --ca" in person("login", site.address, "--user", "bea", "--token-file", tmp_path / "token", code=1).err
    assert not (tmp_path / ".config").exists()

    as_saved_on_windows = b"\xef\xbb\xbf" + token.strip().encode() + b"\r\n"
    runs = [person.log_in(site.address, ca, "bea", as_saved_on_windows, "--profile", "work")]
    ca.unlink()
    runs += [person("whoami", WSAG_PROFILE="work"), person("whoami", "--profile=work", "--json")]
    assert runs[1].out == f"bea at {site.address}\n"
    profile = tmp_path / ".config/wsag/work.json"
    assert profile.stat().st_mode & 0o777 == 0o600

    profile.write_text(profile.read_text().replace(token.strip() + '"', token.strip()))
    runs.append(person("whoami", "--profile", "work", code=2))
    assert all(token.strip() not in run.out + run.err for run in runs)
    person("logout", "--profile", "work")
    assert list(profile.parent.iterdir()) == []


def test_a_typed_token_is_not_echoed(person, tmp_path):
    ours, theirs = pty.openpty()
    with StandIn(tmp_path, lambda _: NOBODY) as server:
        words = ["login", server.address, "--user", "nobody", "--ca", server.ca]
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        with person.start(*words, **streams, start_new_session=True) as process:
            os.close(theirs)
            assert os.read(ours, 100).startswith(b"Token")
            os.write(ours, b"secret\n")
            shown = read_to_end(ours)
    assert process.returncode == 0 and b"nobody at" in shown and b"secret" not in shown


def test_a_reset_ends_the_old_token(alice, admin, site):
    token = admin("user", "reset", alice.name).stdout
    assert json.loads(alice("whoami", "--json", code=1).err)["error"] == "Unauthenticated"
    alice.log_in(site.address, site.path / "ca.pem", alice.name, token)
    assert {"name": alice.name, "administrator": False, "token_expires": None, "revoked": None} in admin.json("user", "list")
    alice("user", "add", "mallory", code=1)


# Jobs


def test_waiting_gives_the_jobs_streams_and_exit_code(admin):
    done = admin("run", "--wait", "sh", "-c", "echo out; echo err >&2; exit 7", code=7)
    assert done.out == "out\n" and "err" in done.err.splitlines() and "Complete" in done.err
    id = done.err.split()[1].rstrip(":")
    logs = admin("logs", id)
    assert (logs.out, logs.err) == ("out\n", "err\n")
    admin("wait", id, code=7)
    shown = admin.json("show", id)
    assert (shown["state"], shown["violations"], shown["job"]["exit_code"]) == ("Complete", [], 7)
    assert isinstance(shown["penalty"], str) and Decimal(shown["penalty"]) == 0
    assert re.search(r"^deadline +Fulfilled", admin("show", id).out, re.M)
    assert admin.json("audit")["findings"] == []


@pytest.mark.parametrize("text, cause", [(b"#!/bin/sh\r\ntrue\r\n", "lines end with CR"), (b"#!/no/such\n", "the interpreter")])
def test_a_script_that_is_there_is_not_called_missing(admin, tmp_path, text, cause):
    (script := tmp_path / "script").write_bytes(text)
    script.chmod(0o755)
    assert cause in admin("run", "--upload", script, "--wait", "./script", code=127).err


def test_arguments_and_variables_arrive_as_typed(admin):
    chance = random.Random(1)
    pieces = [*" \t\n\r<>&\"'\\$%-é€😀\x7f\x85", "]]>", "&amp;", "<!--", "\r\n"]
    words = ["", " ", "-", "--", "--help", "  two  words ", "<a b='c'/>", "$HOME", "*"]
    words += ["".join(chance.choices(pieces, k=chance.randrange(8))) for _ in range(200)]
    options = ["-e", "A=first", "-e", "A= x=<y>\n", "--env", "B", "--env=C="]
    script = 'printf "%s\\0" "$A" "$B" "${C-unset}" "$@"'
    done = admin("run", "--wait", *options, "--", "sh", "-c", script, "sh", *words, B="mine")
    assert done.out.split("\0")[:-1] == [" x=<y>\n", "mine", "", *words]


@pytest.mark.parametrize(
    "words, code, cause",
    [
        (["--time", "10", "true"], 2, "--time: '10' is not a length of time with units"),
        (["--time", "0s", "true"], 2, "more than zero"),
        (["--cpus", "0", "true"], 2, "--cpus"),
        (["--memory", "4", "true"], 2, "--memory"),
        (["--env", "WSAG_UNSET", "true"], 2, "not set here"),
        (["--start", "2041-03-31 02:30", "true"], 2, "daylight-saving"),
        (["--deadline", "2041-10-27 02:30", "true"], 2, "happens twice"),
        (["echo", "\x1b[1m"], 1, "argument 1, '\\x1b[1m', holds a control character"),
        (["echo", "a", b"\xff"], 1, "argument 2, '\\xff', is not UTF-8"),
        (["--cpus", "5000", "true"], 1, "4096"),
        (["--cpus", "5000", "--wait", "true"], 125, "4096"),
        (["--time", "1h", "--deadline", "10m", "true"], 1, "wsag: the WallTimeLimit of 1h"),
        (["--template", "absent", "true"], 1, "absent"),
        (["--template", "service", "true"], 1, "no POSIXApplication"),
    ],
)
def test_a_job_that_cannot_be_is_refused_with_the_cause(admin, words, code, cause):
    before = admin.json("ls")
    done = admin("run", *words, code=code)
    assert cause in done.err and done.out == ""
    assert len(admin.json("ls")) == len(before)


def test_options_become_the_booking(admin):
    year = datetime.now().year + 1
    options = ["--cpus", "2", "--memory", "64M", "--time", "1h30m", "--name", "a <b> & c"]
    options += ["--start", f"{year}-01-05 14:00", "--deadline", f"{year}-01-05T16:00Z"]
    made = admin.json("run", *options, "true")
    assert (made["start"], made["end"]) == (f"{year}-01-05T13:00:00Z", f"{year}-01-05T14:30:00Z")
    assert (made["deadline"], made["title"]) == (f"{year}-01-05T16:00:00Z", "a <b> & c")
    assert {b["resource"]: b["amount"] for b in made["bookings"]} == {"cpus": 2, "memory": 64 << 20}
    assert f"{year}-01-05 14:00:00 CET" in admin("show", made["id"]).out


def test_the_default_deadline_leaves_room_for_a_long_late_job(admin):
    made = admin.json("run", "--start", "in 2d", "--time", "3h", "true")
    assert between(made, "created", "deadline") == timedelta(days=2, hours=3, minutes=50)


def test_repeating_a_command_with_its_id_makes_one_agreement(admin):
    assert admin.book("--id", "nightly") == admin.book("--id", "nightly")
    assert "different offer" in admin("run", "--id", "nightly", "false", code=1).err


def test_output_comes_while_the_job_runs_and_a_stopped_job_has_failed(admin):
    script = "trap 'exit 0' TERM; echo ready; sleep 50 & wait"
    id = admin("run", "sh", "-c", script).out.strip()
    with admin.start("logs", "--follow", id) as follower, admin.start("wait", id) as waiter:
        assert follower.stdout.readline() == b"ready\n"
        admin("terminate", id, "--reason", "no <longer> needed")
        assert follower.wait(30) == 0 and waiter.wait(30) != 0
        assert b"Terminated" in waiter.stderr.read()
    assert "no <longer> needed" in admin("show", id).out


def test_a_job_that_never_ran_has_no_exit_code(admin):
    id = admin.book()
    assert "finished" in admin("destroy", id, code=1).err
    assert "not started" in admin("logs", id).err
    admin("terminate", id)
    admin("wait", id, code=125)
    admin("destroy", id)
    admin("show", id, code=1)


def test_waiting_outlasts_a_restart_of_the_site(admin, site):
    with admin.start("run", "--wait", "sh", "-c", "echo one; sleep 1; echo two; exit 4") as waiter:
        assert waiter.stdout.readline() == b"one\n"
        site.kill()
        site.start()
        assert waiter.communicate(timeout=30)[0] == b"two\n" and waiter.returncode == 4


def test_output_is_exact_in_a_pipe_and_escaped_on_a_terminal(admin):
    script = r"printf 'a\033[2J\0\377\tb\n'; yes €€€ | head -n 60000"
    id = admin.json("run", "--wait", "sh", "-c", script)["id"]
    rest = "€€€\n".encode() * 60000
    assert admin("logs", id).stdout == b"a\x1b[2J\0\xff\tb\n" + rest
    ours, theirs = pty.openpty()
    with admin.start("logs", id, stdout=theirs):
        os.close(theirs)
        shown = read_to_end(ours)
    assert shown.replace(b"\r\n", b"\n") == b"a\\x1b[2J\\x00\\xff\tb\n" + rest


def test_output_that_cannot_be_written_is_an_error(admin):
    with open("/dev/full", "wb") as full, admin.start("user", "list", stdout=full) as process:
        assert b"No space left" in process.stderr.read() and process.wait() == 1


# Agreements and templates


def test_an_agreement_goes_by_id_prefix_or_address(alice, tmp_path):
    ids = [alice("offer", "-", typing=service_offer().encode()).out.strip() for _ in range(17)]
    id, address = ids[0], alice.json("show", ids[0])["address"]
    for name in (id[:12], f" {id.upper()} ", address, address.replace("localhost", "LocalHost")):
        assert alice.json("show", name)["id"] == id
    shared = max((other[0] for other in ids), key=[other[0] for other in ids].count)
    assert "more than one" in alice("show", shared, code=1).err
    assert "not an agreement's id" in alice("show", "../Administration", code=1).err
    assert "has no job" in alice("logs", id, code=1).err
    with StandIn(tmp_path, lambda _: NOBODY) as other:
        refusal = alice("show", f"{other.address}/services/Agreement/{id}", code=1)
    assert "these credentials are for" in refusal.err and other.requests == []


def test_listings_filter_and_page(alice, admin):
    admin.book()
    services = [alice("offer", "-", typing=service_offer().encode()).out.strip() for _ in range(4)]
    job = alice.book("--name", "two\nlines")
    alice("terminate", services[0])

    def ids(who, *options):
        return [row["id"] for row in who.json("ls", *options)]

    everything = [job, *reversed(services)]
    assert ids(alice) == ids(admin, "--owner", alice.name) == everything
    assert ids(alice, "--kind", "Job") == ids(alice, "--template", "batch") == [job]
    assert ids(alice, "--state", "terminated,rejected") == services[:1]
    assert ids(alice, "--state", "complete") == []
    assert "Observed" in alice("ls", "--state", "running", code=2).err

    first = alice("ls", "--limit", "3")
    assert [line.split()[0] for line in first.out.splitlines()] == ["ID", *everything[:3]]
    assert ids(alice, "--cursor", first.err.split()[-1]) == everything[3:]


def test_a_listing_joins_the_sites_pages(prefix, new_site, tmp_path):
    site = new_site().start()
    offer = service_offer().split("-->", 1)[1]

    def make_some(caller):
        return [caller.create(offer) for _ in range(77)]

    with ThreadPoolExecutor(13) as threads:
        made = sum(threads.map(make_some, [site.admin.again() for _ in range(13)]), [])
    admin = Person(prefix, tmp_path, "--site", site.path)
    assert len(made) > 1000 and sorted(row["address"] for row in admin.json("ls")) == sorted(made)
    ours, theirs = pty.openpty()
    with admin.start("ls", stdout=theirs) as process:
        os.close(theirs)
        assert len(read_to_end(ours).splitlines()) == 51 and b"--cursor" in process.stderr.read()


def test_an_offer_is_read_however_it_was_saved(admin, tmp_path):
    file, text = tmp_path / "offer.xml", service_offer()
    unprefixed = re.sub(r"(</?)wsag:", r"\1", text).replace(
        "xmlns:h=", 'xmlns="http://schemas.ggf.org/graap/2007/03/ws-agreement" xmlns:h='
    )
    for saved in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.replace("UTF-8", "UTF-16").encode("utf-16"),
        unprefixed.encode(),
    ):
        file.write_bytes(saved)
        assert admin.json("offer", file)["state"] == "Observed"
    file.write_text(text.replace(">standard<", ">gold<").replace(">50<", ">5<"))
    refusal = admin("offer", file, code=1).err.removeprefix("wsag:")
    reasons = [line.strip() for line in refusal.splitlines()]
    assert reasons == admin("check", TEMPLATES / "service.xml", file, code=1).out.splitlines()
    file.write_text(text[:900])
    assert "offer.xml:" in admin("offer", file, code=2).err


def test_a_template_from_adding_to_retiring(admin, tmp_path):
    file = tmp_path / "cheap.xml"
    cheap = admin("template", "show", "batch").out.replace(">batch<", ">cheap<")
    file.write_text(cheap)
    assert admin("template", "add", file).out == "cheap, version 1: added\n"
    assert admin("template", "add", file).out == "cheap, version 1: unchanged\n"
    file.write_text(cheap.replace("0.10 + (", "0.01 + 0 * ("))
    assert admin.json("template", "add", file)["version"] == 2
    assert "0.10 + (" in admin("template", "show", "cheap", "--version", "1").out
    assert admin.json("show", admin.book("--template", "cheap"))["price"] == "0.01"

    file.write_text(broken := cheap.replace('maxLength value="200"', 'maxLength value="many"'))
    line = broken[: broken.index('"many"')].count("\n") + 1
    assert f"cheap.xml:{line}:" in admin("template", "add", file, code=1).err

    admin("template", "retire", "cheap")
    assert "cheap" not in admin("template", "list").out
    assert admin("template", "list", "--all").out.count("cheap") == 2
    admin("run", "--template", "cheap", "true", code=1)


def test_an_administrator_decides_on_pending_offers(prefix, new_site, person, tmp_path):
    site = new_site(pending={"manual": "yes"}).start()
    admin = Person(prefix, tmp_path, "--site", site.path)
    person.log_in(site.address, site.path / "ca.pem", "dan", admin("user", "add", "dan").stdout)
    job = person.json("run", "--pending", "echo", "approved")
    service = person.json("offer", "--pending", "-", typing=service_offer().encode())
    assert job["state"] == service["state"] == "Pending"
    person("accept", job["id"], code=1)
    admin("accept", job["id"])
    assert person("logs", "--follow", job["id"]).out == "approved\n"
    assert "is Rejected" in admin("reject", service["id"], "--reason", "too dear").out
    assert "too dear" in person("wait", service["id"], code=125).err
