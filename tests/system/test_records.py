"""The log, the audit trail, metrics, retention and backups, through the real daemon."""

import base64
import contextlib
import re
import shutil
import socket
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from api import Visitor, log_in
from bookings import claim_offer, moment, reservation_offer, seconds_of, soon
from clocks import clock_ahead
from guilds import ANY_PORT, introduce
from receivers import HOOKS, WEBHOOK, Receiver
from sites import ON_SQLITE, Site, eventually, read, wsagd
from soap import ADMINISTRATION, FACTORY, Caller, job_offer, refused, renamed, service_offer, template
from standards import SOURCE
from watched import post_json, watch

FIELD = r'(\w+)=(?:"((?:[^"\\]|\\["\\])*)"|([^ "\\]+))'


def fields_of(line):
    assert re.fullmatch(f"{FIELD}( {FIELD})*", line), line
    return [(key, bare or re.sub(r"\\(.)", r"\1", quoted)) for key, quoted, bare in re.findall(FIELD, line)]


def log_of(site):
    events = [fields_of(line) for line in site.log.read_text().splitlines()]
    assert all([key for key, _ in event[:3]] == ["time", "level", "message"] and len(dict(event)) == len(event) for event in events)
    return [dict(event) for event in events]


def metrics(caller):
    response = caller.http("GET", "/metrics")
    assert response.status == 200, response.body
    lines = [line for line in response.body.decode().splitlines() if not line.startswith("#")]
    series = dict(re.fullmatch(r'wsag_(\w+(?:\{\w+="[^"]*"(?:,\w+="[^"]*")*})?) (\S+)', line).groups() for line in lines)
    assert len(series) == len(lines)
    return Counter({name: float(value) for name, value in series.items()})


@pytest.fixture(scope="module")
def site():
    sections = {"log": {"level": "Debug"}, "metrics": {"reader": "scraper"}, "callbacks": HOOKS, "sites": ANY_PORT}
    with Site("--cpus", "8", **sections) as made:
        yield made.start()


def test_no_secret_reaches_the_log_or_the_trail_and_no_text_forges_a_line(site):
    user, partner = site.user(), Caller(site, "caller", "partner-token-" + "7" * 20)
    browser, response = log_in(user)
    secrets = [site.admin.token, user.token, partner.token, response.json["csrf_token"], browser.headers["Cookie"].split("=")[1]]
    swapped = Caller(site, user.token, user.name)
    assert {swapped.http("GET", "/metrics").status for _ in range(12)} == {401, 429}
    assert user.http("GET", f"/api/{user.token}?token={user.token}").status == 404
    with Receiver() as receiver:
        receiver.answer = lambda call: 503
        reference = f"<wsnt:ConsumerReference><wsa:Address>{receiver.address}</wsa:Address></wsnt:ConsumerReference>"
        policy = f"<wsnt:SubscriptionPolicy>{WEBHOOK}</wsnt:SubscriptionPolicy>"
        secrets += [user.call(FACTORY, f"<wsnt:Subscribe>{reference}{policy}</wsnt:Subscribe>").findtext("{*}Secret")]
        secrets += ["key-in-a-query"]
        user.create_pending(service_offer(), receiver.address + "?key=key-in-a-query")
        eventually(lambda: "announce will be tried again" in site.log.read_text())
        backlog = metrics(site.admin)
        assert backlog["outbox_backlog"] == 1 and 0 < backlog["outbox_lateness_seconds"] < 90
    site.wsag("group", "create", "far")
    introduce(site, ["provider", "far", user.name], site, partner)
    secrets += [browser("POST /api/users/{name}/token", name=user.name)["token"]]

    forged = 'x" level=error\ntime=0 level=error message=forged \\'
    site.admin.site_call(ADMINISTRATION, "Grant", Account=user.name, Currency="EUR", Amount=1, Reference="r", Reason=forged)
    [act] = read(site, "trail", "--about", "FORGED")
    assert dict(fields_of(act["details"]))["Reason"] == forged.replace("\n", "\\n")
    with refused("Forbidden"):
        Caller(site, user.name, secrets[-1]).site_call(ADMINISTRATION, "GetTrail")
    events = log_of(site)
    refusal = {"level": "warning", "operation": "GetTrail", "user": user.name, "outcome": "Forbidden"}
    assert any(refusal.items() <= event.items() for event in events)
    assert {"debug", "info", "warning"} == {event["level"] for event in events}
    kept = site.log.read_text() + site.wsag("trail", "--all", "--json").stdout
    assert "SetGroupPartner" in kept and not [secret for secret in secrets if secret in kept]


def test_the_trail_has_each_act_that_succeeded_by_any_interface(site, admin):
    start = admin.json("trail", "--limit", "1")
    boss, web = site.user("boss"), Visitor(site.admin)
    own = boss.create(service_offer())
    boss.terminate(boss.create(service_offer()))
    site.admin.terminate(own, "abuse")
    site.admin.add_template(renamed(template("service"), "traced"))
    web("DELETE /api/templates/{name}", name="traced")
    web("POST /api/grants", account="boss", currency="EUR", amount="5", reference="invoice-7")
    web("POST /api/users", 409, name="boss")
    web("GET /api/utilisation", **{"from": moment(soon(0)), "until": moment(soon(60)), "steps": 1})
    admin("credit", "boss", "9", "EUR")
    web("POST /api/maintenance", start=moment(soon(9000)), end=moment(soon(9900)))
    admin("group", "create", "chem", "--manager", "boss")
    Visitor(boss)("POST /api/groups/{group}/roles", group="chem", name="staff", cap="50")
    admin("catalogue", "add", "node", "-c", "1", "-m", "1G")
    admin("signer", "new")
    admin("user", "revoke", "boss")
    site.admin.call(ADMINISTRATION, import_request("admin", service_offer("old")))
    site.admin.token = "another-" + site.admin.token
    (site.path / "admin.token").write_text(site.admin.token)
    site.process.send_signal(signal.SIGHUP)
    eventually(lambda: "reloaded" in site.log.read_text())
    expected = [
        ("admin", "SOAP", "AddUser", "Name=boss"),
        ("admin", "SOAP", "Terminate", f"Id={own.rpartition('/')[2]} Reason=abuse"),
        ("admin", "SOAP", "AddTemplate", "template=traced version=1"),
        ("admin", "JSON", "RetireTemplate", "name=traced"),
        ("admin", "JSON", "Grant", "account=boss currency=EUR amount=5 reference=invoice-7"),
        ("admin", "SOAP", "SetCredit", "Account=boss"),
        ("admin", "JSON", "AddMaintenance", "number=1"),
        ("admin", "SOAP", "CreateGroup", "Manager=boss"),
        ("boss", "JSON", "SetGroupRole", "group=chem name=staff cap=50"),
        ("admin", "SOAP", "AddToCatalogue", "Name=node"),
        ("admin", "SOAP", "AddSigner", "fingerprint="),
        ("admin", "SOAP", "RevokeUser", "Name=boss"),
        ("admin", "SOAP", "ImportAgreement", "Owner=admin"),
        ("(site)", "wsagd", "ResetAdminToken", "token=new"),
    ]
    acts = [act for act in admin.json("trail")[::-1] if not start or act["number"] > start[0]["number"]]
    assert [(act["actor"], act["interface"], act["operation"]) for act in acts] == [each[:3] for each in expected]
    assert all(each[3] in act["details"] for each, act in zip(expected, acts)), acts
    assert admin.json("trail", "--user", "BOSS") == [acts[8]]
    assert admin.json("trail", "--operation", "grant", "--from", acts[4]["at"], "--until", acts[5]["at"]) == [acts[4]]
    assert admin.json("trail", "--before", str(acts[2]["number"]), "--limit", "2") == [acts[1], acts[0]]

    for _ in range(50):
        web("POST /api/users/{name}/token", name="boss")
    assert "older acts; add --before" in admin("trail").err
    numbers = [act["number"] for act in admin.json("trail", "--all")]
    assert numbers == list(range(acts[-1]["number"] + 50, 0, -1))


def import_request(owner, offer):
    file = f"<site:Name>old.xml</site:Name><site:Content>{base64.b64encode(offer.encode()).decode()}</site:Content>"
    return f"<site:ImportAgreement><site:Owner>{owner}</site:Owner><site:File>{file}</site:File></site:ImportAgreement>"


def test_an_act_that_cannot_be_recorded_is_not_done(site):
    site.store.query("ALTER TABLE trail RENAME TO away")
    try:
        with refused("Unavailable"):
            site.user("unrecorded")
    finally:
        site.store.query("ALTER TABLE away RENAME TO trail")
    assert "unrecorded" not in site.wsag("user", "list").stdout
    assert any(event["level"] == "error" and event.get("operation") == "AddUser" for event in log_of(site))


def test_metrics_count_what_happened(site):
    user, scraper = site.user(), site.user("scraper")
    assert [each.http("GET", "/metrics").status for each in (Caller(site), user)] == [401, 403]
    assert Caller(site).http("GET", "/readyz").status == 200
    before = metrics(scraper)
    job = user.create(job_offer("sleep 60", TotalCPUCount=3))
    with refused("NotCompliant"):
        user.create(job_offer(TotalCPUCount=0))
    for path in ("/api/nowhere", "/api/elsewhere"):
        user.http("GET", path)
    agreement, _ = watch(site, "latency lt 200", user)
    post_json(site.admin, agreement, {"name": "latency", "value": 300})
    after = metrics(scraper)
    user.terminate(job)
    expected = {
        'requests_total{operation="CreateAgreement",outcome="OK"}': 2,
        'requests_total{operation="CreateAgreement",outcome="NotCompliant"}': 1,
        'requests_total{operation="unknown",outcome="NotFound"}': 2,
        'request_seconds_bucket{operation="CreateAgreement",le="+Inf"}': 3,
        'agreements{state="Observed"}': 2,
        'capacity_used{resource="cpus"}': 3,
        "violations_total": 1,
    }
    assert {name: after[name] - before[name] for name in expected} == expected
    assert after['capacity{resource="cpus"}'] == 8 and after["commit_seconds_count"] >= before["commit_seconds_count"] + 4


def test_retention_spares_evidence_and_the_census_stays_exact(new_site):
    site = new_site().start()
    user = site.user()

    def measured(values, end=True, **more):
        agreement, address = watch(site, "avg(latency over 1h) lt 200", user, **more)
        for part in values:
            assert post_json(site.admin, agreement, {"name": "latency", "value": part})[0] == 200
        if end:
            user.terminate(address)
        return agreement

    def sampled():
        return {id for (id,) in site.store.query("SELECT id FROM agreements WHERE key IN (SELECT agreement FROM samples)")}

    quiet, violated, live = measured([100] * 300), measured([100, 900]), measured([100], end=False)
    flat = measured([100], price="<wt:Amount>3</wt:Amount>")
    metered = measured([100, 50], price="<wt:Amount>3</wt:Amount><wt:Metered>sum(latency over agreement) * 0.01</wt:Metered>")
    assert [site.show(each)["charged"] for each in (flat, metered)] == ["3.00", "1.50"]
    paid = user.create(job_offer("echo paid", "paid"))
    free = [user.create(service_offer(f"free-{n}")) for n in range(260)]
    for address in free[:40]:
        user.terminate(address)
    user.wait(paid)
    evidence = [("explain", violated), ("show", violated), ("show", paid), ("statement", user.name), ("show", live)]
    before = [read(site, *words) for words in evidence]
    assert before[0][0]["samples"] and float(before[2]["charged"]) > 0 and sampled() == {quiet, violated, live, flat, metered}

    def restart_with(setting):
        site.stop()
        with open(site.path / "wsagd.conf", "a") as config:
            print("[retention]", setting, sep="\n", file=config)
        site.start()

    last_end = user.describe(paid)["Event"][-1]["At"], user.describe(free[39])["Event"][-1]["At"]
    eventually(lambda: time.time() > max(map(seconds_of, last_end)) + 1)
    restart_with("samples = 1s")
    eventually(lambda: "rows of old samples" in site.log.read_text())
    assert sampled() == {violated, live, metered} and site.show(quiet)["state"] == "Terminated"
    restart_with("agreements = 1s")
    eventually(lambda: "rows of old agreements" in site.log.read_text())
    assert {each["Id"] for each in user.list(State="Terminated")} == {violated, flat, metered}
    assert site.store.query("SELECT count(*) FROM offers") == [(225,)]
    assert [read(site, *words) for words in evidence] == before
    user.call(f"/services/Agreement/{violated}", "<rl:Destroy/>")
    assert read(site, "explain", violated) == before[0]
    for caller, gone in (user, violated), (site.admin, quiet):
        with refused("NotFound"):
            caller.site_call(f"/services/Agreement/{gone}", "Explain")
    with refused("Conflict", "destroyed"):
        user.create(service_offer("free-0"))
    eventually(lambda: not (site.path / "jobs" / paid.rpartition("/")[2]).exists())
    assert user.create(job_offer("echo paid", "paid")) == paid and read(site, *evidence[3]) == before[3]

    [(covered,)] = eventually(lambda: site.store.query("SELECT DISTINCT upto FROM census"))
    assert covered < 266
    for address in (free[40], free[-1]):
        user.terminate(address)
    post_json(site.admin, live, {"name": "latency", "value": 900})
    counts = metrics(site.admin)
    states = [counts[f'agreements{{state="{state}"}}'] for state in ("Observed", "Complete", "Terminated")]
    assert (states, counts["violations_total"]) == ([219, 1, 46], 2)
    with site.store.damaged("UPDATE census SET agreements = 0 WHERE state = 2"):
        assert "the census has miscounted" in site.admin.audit()[0]


@contextlib.contextmanager
def load(site, user):
    """Yields the addresses of the agreements that two clients have made so far."""
    made, stop = [], threading.Event()

    def book(caller):
        while not stop.wait(0.002):
            made.append(caller.create(service_offer()))

    with ThreadPoolExecutor(2) as threads:
        clients = [threads.submit(book, user.again()) for _ in range(2)]
        try:
            eventually(lambda: len(made) > 10)
            yield made
        finally:
            stop.set()
        for client in clients:
            client.result()


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_backup_under_load_restores_to_a_site_that_serves(kind, new_site, request):
    server = request.getfixturevalue("postgres") if kind == "postgresql" else None
    site = new_site(*(("--store", server.database()) if server else ON_SQLITE))
    (site.path / "schemas").mkdir()
    shutil.copy(SOURCE / "tests/system/hosting.xsd", site.path / "schemas")
    user, backup, old = site.start().user(), site.folder / "backup", site.folder / "old"
    done, running = user.create(job_offer("echo once", "done")), user.create(job_offer("sleep 60"))
    user.wait(done), user.wait_running(running)
    with load(site, user) as made:
        acknowledged = list(made)
        wsagd("backup", site.path, backup)
    late = job_offer("echo $RANDOM$$; date +%N", "late")
    user.wait(since := user.create(late))
    output = user.output(since)
    assert all(path.stat().st_mode & 0o077 == 0 for path in [backup, *backup.rglob("*")])
    assert "exists" in wsagd("backup", site.path, backup, code=1)
    assert "inside its site" in wsagd("backup", site.path, site.path / "schemas/copy", code=1)
    assert "is not empty" in wsagd("restore", backup, site.path, code=1)
    assert "URL must be" in wsagd("restore", backup, site.folder / "other", "--store", "user=a@b", code=1)
    if server:
        server.tell("down")
        assert [Caller(site).http("GET", path).status for path in ("/healthz", "/readyz")] == [200, 503]
        said = wsagd("backup", site.path, site.folder / "failed", code=1)
        server.tell("up")
        eventually(lambda: Caller(site).http("GET", "/readyz").status == 200)
        said += wsagd("restore", backup, site.folder / "other", code=1)
        assert "must exist and be empty" in said and urlsplit(server.url).password not in said + site.log.read_text()
    assert not list(site.folder.rglob("*.partial-*"))
    site.end_running_jobs()
    site.stop()
    site.path.rename(old)

    store = ("--store", server.database()) if server else ()
    dump = (backup / "store.dump").read_bytes()
    (backup / "store.dump").write_bytes(dump[:-1])
    assert "damaged, in store.dump" in wsagd("restore", backup, site.path, *store, code=1)
    assert not list(site.path.iterdir())
    (backup / "store.dump").write_bytes(dump)
    assert "audited" in wsagd("restore", backup, site.path, *store)
    for name in ("ca.pem", "server.key", "signer.key", "admin.token", "schemas/hosting.xsd"):
        assert len({(file.read_bytes(), file.stat().st_mode) for file in (old / name, site.path / name)}) == 1
    if server:
        assert site.store.query("SELECT 1 FROM pg_stats WHERE tablename = 'agreements'")
    else:
        (old / "jobs").rename(site.path / "jobs")
    site.start()
    assert {address.rpartition("/")[2] for address in acknowledged} <= {each["Id"] for each in user.list(Limit=1000)}
    assert [act["operation"] for act in read(site, "trail")] == ["Restore", "AddUser"]
    assert user.create(job_offer("echo once", "done")) == done
    assert user.wait(running)["JobPhase"] == ("lost" if server else "cancelled")
    with refused("NotFound"):
        user.describe(since)
    user.wait(user.create(late))
    assert (user.output(since) == output, user.output(done)) == ((False, "") if server else (True, "once\n"))


def test_a_job_that_ran_after_the_backup_is_settled_by_its_record_however_late(new_site):
    site = new_site(*ON_SQLITE).start()
    user, backup, old = site.user(), site.folder / "backup", site.folder / "old"
    job = user.create(claim_offer(user.create(reservation_offer(soon(2), soon(3600), cpus=1)), "echo once", 60))
    wsagd("backup", site.path, backup)
    user.wait(job)
    first = site.show(job)
    site.stop()
    site.path.rename(old)
    wsagd("restore", backup, site.path)
    (old / "jobs").rename(site.path / "jobs")

    site.start(clock_ahead("2h"))  # past the reservation
    assert user.wait(job)["JobPhase"] == "exited" and user.output(job) == "once\n"
    assert [site.show(job)[sum] for sum in ("charged", "penalty")] == [first["charged"], "0.00"]


@pytest.mark.parametrize("with_records", [False, True])
def test_a_restore_starts_no_job_twice_unless_its_owner_asked(new_site, with_records):
    site = new_site(*ON_SQLITE, "--cpus", "1").start()
    backup, old = site.folder / "backup", site.folder / "old"

    def run(*options):
        return site.wsag("run", "--time", "1m", *options, "--", "sh", "-c", "date +%N").stdout.strip()

    def ended(job):
        return site.admin.wait(next(each["Address"] for each in site.admin.list() if each["Id"] == job))["JobPhase"]

    blocker = site.wsag("reserve", "--cpus", "1", "--for", "1h").stdout.strip()
    moved_up, best_effort, repeatable = run("--deadline", "3h"), run("--best-effort"), run("--deadline", "3h", "--reruns", "1")
    tomorrow = run("--start", "1d", "--deadline", "2d")
    wsagd("backup", site.path, backup)
    site.wsag("terminate", blocker)
    assert [ended(job) for job in (moved_up, best_effort, repeatable)] == ["exited"] * 3
    output = site.wsag("logs", moved_up).stdout
    site.stop()
    site.path.rename(old)
    wsagd("restore", backup, site.path)
    if with_records:
        (old / "jobs").rename(site.path / "jobs")
    with socket.create_server(("127.0.0.1", site.port)):  # a start that fails after it has made jobs/
        wsagd("serve", site.path, code=1)
    site.start().stop()
    site.start().wsag("terminate", blocker)

    assert [ended(job) for job in (moved_up, best_effort)] == ["exited" if with_records else "lost"] * 2
    assert site.wsag("logs", moved_up).stdout == (output if with_records else "")
    assert (ended(repeatable), site.show(tomorrow)["state"]) == ("exited", "Observed")


def test_a_backup_that_fails_its_audit_is_restored_only_by_force(new_site):
    site = new_site(*ON_SQLITE, "--cpus", "8").start()
    booked, backup, config = site.admin.create(reservation_offer(soon(3600), soon(7200), cpus=6)), site.folder / "backup", site.path / "wsagd.conf"
    site.stop()
    site.store.query("UPDATE events SET why = ''")
    config.write_text(config.read_text().replace("cpus = 8", "cpus = 4"))  # not taken up yet, so no finding
    wsagd("backup", site.path, backup)
    shutil.rmtree(site.path)
    said = wsagd("restore", backup, site.path, code=1)
    assert "who, when and why" in said and "--force" in said and "booked" not in said
    assert not list(site.path.iterdir())

    assert "who, when and why" in wsagd("restore", backup, site.path, "--force")
    site.store.query("UPDATE events SET why = 'mended'")
    site.start()
    assert site.admin.state(booked) == "Terminated" and read(site, "trail")[0]["details"].endswith("findings=1")
