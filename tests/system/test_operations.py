"""Running a site: reloads, certificates, tokens, rate limits, proxies and stopping."""

import json
import re
import signal
import socket
import ssl
import time
from datetime import datetime, timedelta, timezone

import api
import pytest
from certificates import OF_AUTHORITY, certify, tool
from sites import Site, eventually, wsagd
from soap import ADMINISTRATION, FACTORY, Caller, Line, create_input, job_offer, payload_of, refused, service_offer
from test_http import WHO, has_read_everything, parked
from test_people import username_token

PUBLIC = "https://wsag.example.org"
TOMORROW = datetime.now(timezone.utc).replace(microsecond=0) + timedelta(days=1)
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def site():
    """A daemon that has given up root could read none of its files."""
    with Site("--cpus", "8", "--memory", "8G", server={"public": PUBLIC + "/"}) as made:
        made.settings = (made.path / "wsagd.conf").read_text()
        (made.path / "wsagd.conf").chmod(0o600)
        yield made.start()


def reload(site, more="", cpus=8):
    """What the daemon logs on taking up its first settings and these."""
    (site.path / "wsagd.conf").write_text(site.settings.replace("cpus = 8", f"cpus = {cpus}") + more)
    seen = len(site.log.read_text())
    site.process.send_signal(signal.SIGHUP)
    eventually(lambda: "reloaded" in site.log.read_text()[seen:])
    return site.log.read_text()[seen:]


def who(caller):
    return caller.call(ADMINISTRATION, WHO).findtext("*/{*}Name")


def at(address, caller):
    """The same caller, from another address of the loopback network."""
    moved = caller.again()
    moved.connection.source_address = (address, 0)
    return moved


def log_in(caller, token=None, **headers):
    body = json.dumps({"name": caller.name, "token": token or caller.token})
    return Caller(caller.site).http("POST", "/api/session", body, JSON | headers)


def in_session(site, login):
    halves = {"Cookie": login.headers["Set-Cookie"].split(";")[0], "X-CSRF-Token": json.loads(login.body)["csrf_token"]}
    return Caller(site).http("GET", "/api/session", None, halves)


def book(caller, cpus):
    """The same ten minutes each time."""
    deadline = TOMORROW + timedelta(minutes=10)
    return caller.create(job_offer(start=TOMORROW.isoformat(), Deadline=deadline.isoformat(), TotalCPUCount=cpus))


def test_a_reload_takes_what_it_can_and_nothing_of_a_bad_file(site, user):
    limit = "[limits]\ncpus =\u00a02\u00a0\n"
    log = reload(site, limit + "[server]\nworkers = 3\n[jobs]\nshare = /opt\n[accounts]\nann = ann\n")
    assert "need a restart: [accounts], [server] workers, [jobs] share" in log and "error" not in log
    line = len(site.settings.splitlines()) + 2
    for bad, words in {
        "[pending]\nmanaul = yes": f"wsagd.conf:{line}: there is no key 'manaul'",
        "[scrape]\nallow = example.org": f"wsagd.conf:{line}: allow",
        "[server]\nproxy = 10.0.0.0/33": f"wsagd.conf:{line}: proxy",
        "[strategy]\nrules = absent.xml": "absent.xml",
        "[callbacks]\nca = absent.pem": "absent.pem",
    }.items():
        assert re.search("keeping the old settings.*" + re.escape(words), reload(site, bad))
        assert words in wsagd("check", site.path, code=1)
    with refused("Forbidden", "limit of 2"):
        book(user, 3)
    assert "restart" not in reload(site)
    assert "in order" in wsagd("check", site.path, code=0)
    user.terminate(book(user, 3))


def test_a_reload_reads_the_rules_again(site, alice):
    rules = site.path / "rules.xml"
    rules.touch(0o600)
    for reason in ("not today", "nor tomorrow"):
        rules.write_text(f'<Rules xmlns="urn:wsag:rules:1"><Rule><Reject>{reason}</Reject></Rule></Rules>')
        assert "error" not in reload(site, "[strategy]\nrules = rules.xml")
        assert reason in alice("negotiate", "--cpus", "1", "--for", "1h", code=1).err
    reload(site)


def test_a_reload_changes_the_capacity(site, user):
    first = book(user, 8)
    with refused("NoCapacity"):
        book(user, 8)
    assert "need a restart: [resources], [capacity] cpus" in reload(site, "[resources]\ngpus = 1", cpus=16)
    log = reload(site, cpus=16)
    if site.database:
        assert "need a restart: [capacity] cpus" in log and "restart" not in reload(site)
        return
    second = book(user, 8)
    assert "1 broken" in reload(site)
    assert sorted(map(user.state, (first, second))) == ["Observed", "Terminated"] and site.admin.audit() == []


def test_a_reload_replaces_the_administrators_token(site):
    (site.path / "admin.token").write_text("short")
    assert "keeping the old token of admin" in reload(site) and who(site.admin) == "admin"
    (site.path / "admin.token").write_text("0123456789" * 3 + "\n")
    reload(site)
    with refused("Unauthenticated"):
        who(site.admin)
    site.admin.token = "0123456789" * 3
    assert who(site.admin) == "admin"


def test_certificates_are_rotated_under_open_connections(site, user, tmp_path):
    pem, key = site.path / "server.pem", site.path / "server.key"
    first = pem.read_text(), key.read_text()
    root = certify(tmp_path, "root", extensions=OF_AUTHORITY)
    middle = certify(tmp_path, "middle", root, extensions=OF_AUTHORITY)
    own = certify(tmp_path, "own", middle, extensions=["subjectAltName=DNS:wsag.example.org"])
    expired = tool("openssl", "x509", "-in", own.pem, "-signkey", own.key, "-days", "-1")
    line = Line(user)

    def install(chain, private):
        pem.write_text(chain)
        key.write_text(private)
        return reload(site)

    for chain, private, words in [
        (own.pem.read_text(), first[1], "server.key does not hold"),
        (expired, own.key.read_text(), "server.pem expired"),
        ("", "", "server.pem is not in PEM form"),
        (first[0].replace("\n", "\r"), first[1], "the lines of server.pem end with CR alone"),
        (first[0], first[1].replace("\n", "\r"), "the lines of server.key end with CR alone"),
    ]:
        assert re.search("keeping the old certificate.*" + words, install(chain, private))
        assert words in wsagd("check", site.path, code=1)
        assert who(user.again()) == user.name and "admin" in site.wsag("whoami").stdout

    assert "CN=own" in install(own.pem.read_text() + middle.pem.read_text(), own.key.read_text())
    with socket.create_connection(("127.0.0.1", site.port)) as plain:
        ssl.create_default_context(cafile=root.pem).wrap_socket(plain, server_hostname="wsag.example.org").close()
    assert line.send(line.request(ADMINISTRATION, WHO)).payload().findtext("*/{*}Name") == user.name
    assert "admin" in site.wsag("whoami").stdout
    pem.write_text(middle.pem.read_text())
    assert "not trusted" in site.wsag("whoami", code=1).stderr
    install(*first)


def test_tokens_expire_and_only_an_administrator_extends_them(site, admin):
    def days_left(record, field="expires"):
        return round((datetime.fromisoformat(record[field]) - datetime.now(timezone.utc)) / timedelta(days=1))

    reload(site, "[users]\ntoken_lifetime = 30d")
    assert days_left(admin.json("user", "add", "guest")) == 30
    assert admin.json("user", "reset", "guest", "--expires", "Never")["expires"] is None
    assert "expired already" in admin("user", "reset", "guest", "--expires", "2001-01-01", code=1).err
    guest = Caller(site, "guest", admin.json("user", "reset", "guest", "--expires", "2d")["token"])
    renewed = json.loads(guest.http("POST", "/api/users/guest/token", '{"expires": "never"}', JSON).body)
    assert days_left(renewed) == 2
    assert [days_left(each, "token_expires") for each in admin.json("user", "list") if each["name"] == "guest"] == [2]

    guest.token = site.admin.site_call(ADMINISTRATION, "ResetToken", Name="guest", Expires="PT2S").findtext("{*}Token")
    login = log_in(guest)
    assert in_session(site, login).status == 200
    time.sleep(2)
    with refused("Unauthenticated", "token of guest expired"):
        who(guest)
    assert in_session(site, login).status == log_in(guest).status == 401
    reload(site)


def test_revoking_shuts_every_way_in_until_a_reset(site, admin, user, tmp_path):
    held = certify(tmp_path, "eve")
    eve = Caller(site, "eve", admin.make("user", "add", "eve", "--certificate", held.pem))
    tls = ssl.create_default_context(cafile=site.path / "ca.pem")
    tls.load_cert_chain(held.pem, held.key)
    certified, login, address = Caller(site, tls=tls), log_in(eve), eve.create(service_offer())
    waiting = parked(eve, address)
    eventually(lambda: has_read_everything(site))
    assert who(certified) == "eve" and user.http("DELETE", "/api/users/eve/token").status == 403
    assert "admin.token" in admin("user", "revoke", "admin", code=1).err

    admin("user", "revoke", "EVE")
    site.admin.terminate(address)
    for attempt in (lambda: who(eve), lambda: who(certified), waiting.payload):
        with refused("Unauthenticated", "revoked"):
            attempt()
    assert in_session(site, login).status == 401
    assert [each["name"] for each in admin.json("user", "list") if each["revoked"]] == ["eve"]

    renewed = Caller(site, "eve", admin.make("user", "reset", "eve"))
    assert who(renewed) == who(certified) == "eve"
    assert in_session(site, login).status == log_in(eve).status == 401


def test_a_waiting_request_gets_no_news_once_its_token_or_session_has_ended(site):
    def in_session_waiting(user, address):
        browser, id = api.log_in(user)[0], address.split("/")[-1]
        query = f"after_revision={user.describe(address)['Revision']}&wait=PT30S"
        headers = "".join(f"{name}: {value}\r\n" for name, value in browser.headers.items())
        head = f"GET /api/agreements/{id}?{query} HTTP/1.0\r\n{headers}\r\n"
        return browser, Line(user).send(head.encode())

    for ending, statuses in (None, [200, 200, 200]), ("session", [200, 200, 401]), ("token", [401, 401, 401]):
        user = site.user()
        address = user.create(service_offer())
        browser, last = in_session_waiting(user, address)
        lines = [parked(user, address), parked(user, address, username_token(user.name, user.token)), last]
        eventually(lambda: has_read_everything(site))
        if ending == "session":
            browser("DELETE /api/session")
        if ending == "token":
            browser("POST /api/users/{name}/token", name=user.name)
        site.admin.terminate(address)
        assert [line.response()[0] for line in lines] == statuses


def test_a_user_who_sends_too_much_is_asked_to_wait(site, alice, user):
    reload(site, "[rates]\nrequests = 2")
    assert who(user) == user.name and log_in(user).status == 200
    with refused("TooManyRequests", "2 requests a minute", "try again in"):
        who(user)
    refusal = user.http("GET", "/api/session")
    assert refusal.status == 429 and 20 < int(refusal.headers["Retry-After"]) <= 30
    assert [who(site.admin) for _ in range(3)] == ["admin"] * 3

    alice.log_in(site.address, site.path / "ca.pem", user.name, user.token.encode(), code=3)
    reload(site, "[rates]\nrequests = 60")
    eventually(lambda: user.http("GET", "/api/session").status == 200)
    while user.http("GET", "/api/session").status == 200:
        pass
    alice.log_in(site.address, site.path / "ca.pem", user.name, user.token.encode())
    reload(site)


def test_failed_logins_hold_up_one_name_at_one_address(site, user):
    reload(site, "[rates]\nfailed_logins = 3\n[server]\nproxy = 127.0.0.8/31")
    login, wrong = log_in(user), Caller(site, user.name.upper(), "wrong")
    with refused("Unauthenticated"):
        who(wrong)
    assert wrong.http("GET", "/api/session").status == log_in(user, "wrong").status == 401
    with refused("TooManyRequests", "failed logins", "127.0.0.1"):
        who(wrong)
    assert log_in(user, "0" * len(user.token), **{"X-Forwarded-For": "192.0.2.1"}).status == 429
    assert who(user) == user.name, "nobody can shut a neighbour out"
    assert "too many failed logins" in site.log.read_text()
    assert [caller.http("GET", "/api/session").status for caller in (at("127.0.0.2", wrong), Caller(site, "other", "wrong"))] == [401, 401]
    assert in_session(site, login).status == 200

    def forwarded(caller, hops):
        return at("127.0.0.9", caller).http("GET", "/api/session", None, {"X-Forwarded-For": hops}).status

    assert forwarded(wrong, "192.0.2.1, 127.0.0.1, 127.0.0.8") == 429
    assert forwarded(wrong, "127.0.0.1, 192.0.2.1") == forwarded(wrong, "127.0.0.1, unknown") == 401
    assert [forwarded(wrong, f"2001:db8::{host}") for host in range(4)] == [401, 401, 401, 429]
    assert forwarded(wrong, "2001:db8:0:1::") == 401
    reload(site)


def test_a_token_that_was_written_by_hand_cannot_be_guessed_at_speed(new_site):
    site = new_site(rates={"failed_logins": 1})
    (site.path / "admin.token").write_text(phrase := "correct-horse-battery-staple")
    site.admin = Caller(site, "admin", phrase)
    site.start()
    tries = [at("127.0.0.2", Caller(site, "admin", token)).http("GET", "/api/session").status for token in (phrase, "wrong", phrase)]
    assert tries == [200, 401, 429]


def test_an_address_has_only_so_many_connections(site):
    reload(site, "[rates]\nconnections = 2\n[server]\nproxy = 127.0.0.8")

    def connects(caller):
        try:
            return caller.http("GET", "/healthz").status == 200
        except OSError:
            return False

    callers, proxies = ([at(address, Caller(site)) for _ in range(3)] for address in ("127.0.0.3", "127.0.0.8"))
    assert list(map(connects, callers + proxies)) == [True, True, False, True, True, True]
    callers[0].connection.close()
    eventually(lambda: connects(callers[2]))
    reload(site)


def test_replies_name_the_public_address(site, user):
    assert user.create(service_offer()).startswith(PUBLIC + "/services/Agreement/")
    assert f'"{PUBLIC}{FACTORY}"'.encode() in user.http("GET", FACTORY + "?wsdl").body


def test_a_stop_answers_what_has_begun_and_ends_in_time(new_site):
    site = new_site()
    gate, program = site.folder / "gate", site.folder / "confirm"
    gate.mkdir()
    gate.chmod(0o777)
    program.write_text(f"#!/bin/sh\ntouch {gate}/asked\nwhile [ -e {gate}/asked ]; do sleep 0.05; done\n")
    program.chmod(0o755)
    site.settings = (site.path / "wsagd.conf").read_text() + f"[jobs]\nconfirm = {program}\n"
    (site.path / "wsagd.conf").write_text(site.settings)

    def being_confirmed():
        line = Line(site.admin)
        line.send(line.request(FACTORY, create_input(job_offer())))
        eventually((gate / "asked").exists)
        return line

    waiting = parked(site.start().admin, site.admin.create(service_offer()))
    offer, slow, idle = being_confirmed(), Line(site.admin), Line(site.admin)
    request = slow.request(FACTORY, create_input(service_offer()), "Expect: 100-continue")
    body_at = request.index(b"\r\n\r\n") + 4
    assert slow.send(request[:body_at]).response()[0] == 100
    eventually(lambda: has_read_everything(site))
    site.process.terminate()
    for line in (waiting, idle):
        status, headers, body = line.response()
        with refused("Unavailable", "shutting down"):
            payload_of(status, body)
        assert headers["Retry-After"] == "1"
        if line is waiting:
            slow.send(request[body_at:])
            idle.send(idle.request(ADMINISTRATION, WHO))
    with pytest.raises(OSError):
        Line(site.admin)
    (gate / "asked").unlink()
    made = [line.payload().findtext("*/{*}Address") for line in (slow, offer)]
    assert site.process.wait(60) == 0
    assert site.start().admin.state(made[0]) == "Observed" and site.admin.wait(made[1])["State"] == "Complete"

    reload(site, "[server]\nstop_timeout = 1s")
    offer = being_confirmed()
    site.process.terminate()
    assert site.process.wait(60) == 1 and "stop_timeout has passed" in site.log.read_text()
    (gate / "asked").unlink()
    assert len(site.start().admin.list()) == 3
