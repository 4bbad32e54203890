"""The JSON API. Every reply is also checked against the OpenAPI document."""

import json
import random
from datetime import datetime, timedelta, timezone
from hashlib import sha256
from itertools import product
from statistics import mean

import pytest
from api import ROUTES, TEXT, Visitor, log_in
from guilds import Guild, read
from sites import eventually
from soap import FACTORY, Caller, envelope, template
from watched import post_json, watch, watched_template

MARKUP = '</a>&amp;"é\''
NOW = datetime.now(timezone.utc).replace(microsecond=0)


def hour(number):
    return (NOW + timedelta(hours=number)).strftime("%FT%TZ")


def period(first, last):
    return {"from": hour(first), "until": hour(last)}


@pytest.fixture
def root(site):
    return Visitor(site.admin)


@pytest.fixture
def me(user):
    return Visitor(user)


def book(visitor, name, **values):
    return visitor("POST /api/agreements", template=name, values=values)


def test_the_document_and_the_routes_agree(site):
    def describe(operation):
        body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
        names = {each["name"]: each.get("required", False) for each in operation.get("parameters", [])}
        return operation["x-role"], names | {name: name in body.get("required", []) for name in body.get("properties", {})}

    anyone = Visitor(Caller(site))
    served = {
        (each["method"], each["path"]): (each["role"], dict.fromkeys(each["required"], True) | dict.fromkeys(each["optional"], False))
        for each in anyone("GET /api")["routes"]
    }
    assert served == {route: describe(operation) for route, operation in ROUTES.items()}
    assert anyone.send("GET /api/openapi.yaml").body.decode() == TEXT


def test_replies_are_those_of_the_command(site, root):
    guild = Guild(site, site)
    owner, boss, group = Visitor(guild.member), Visitor(guild.boss), guild.name
    job = book(owner, "batch", start="P1D", deadline="P2D")["id"]
    service = watch(site, "up", guild.member)[0]
    post_json(site.admin, service, {"name": "up", "value": False})
    boss("POST /api/groups/{group}/members", group=group, name=owner.name, budget="12.5")

    assert boss("GET /api/session")["manages"] == [group]
    assert owner("GET /api/membership") == read(site, "group", "balance", group, owner.name)
    assert owner("GET /api/membership")["budget"] == "12.50"
    assert root("GET /api/agreements/{id}", id=service) == site.show(service)
    assert root.pages("GET /api/users", "users", limit=2) == read(site, "user", "list")
    uses = root("GET /api/groups/{group}/uses", group=group, **period(-1, 1))["uses"]
    assert uses == guild.report() and uses[0]["agreement"] == job
    assert not root("GET /api/groups/{group}/uses", group=group, **period(1, 2))["uses"]


def test_sessions(site, user):
    browser, login = log_in(user)
    assert {"HttpOnly", "Secure", "SameSite=Strict"} <= set(login.headers["Set-Cookie"].split("; "))
    assert browser("GET /api/session") == login.json and login.json["name"] == user.name
    halves = browser.headers["Cookie"].split("=")[1].encode(), login.json["csrf_token"].encode()
    stored = site.store.contents()
    assert not any(half in stored for half in halves) and sha256(b";".join(halves)).hexdigest().encode() in stored

    other, _ = log_in(user)
    cookie = {"Cookie": browser.headers["Cookie"]}  # all that a browser shows to the host's other ports
    assert "X-CSRF-Token" in Visitor(Caller(site), cookie)("GET /api/session", 401)["reasons"][0]
    for headers in cookie, cookie | {"X-CSRF-Token": other.headers["X-CSRF-Token"]}, {"X-CSRF-Token": login.json["csrf_token"]}:
        forged = Visitor(Caller(site), headers)
        forged("GET /api/agreements", 401)
        forged("POST /api/agreements", 401, template="service")
        forged("DELETE /api/session", 401)
    Visitor(user, {"Content-Type": "text/plain"})("POST /api/agreements", 415, template="service")
    assert Caller(site).http("POST", FACTORY, envelope("<site:ListAgreements/>"), browser.headers).status == 401
    assert not browser("GET /api/agreements")["agreements"]

    browser("DELETE /api/session")
    assert "Basic" not in browser.send("GET /api/session").headers["WWW-Authenticate"]
    assert "Basic" in Visitor(Caller(site)).send("GET /api/session").headers["WWW-Authenticate"]
    wrong = browser.send("POST /api/session", name="admin", token=user.token)
    assert wrong.status == 401 and "Basic" not in wrong.headers["WWW-Authenticate"] and "Set-Cookie" not in wrong.headers

    token = other("POST /api/users/{name}/token", name=user.name)["token"]
    other("GET /api/session", 401)
    assert log_in(Caller(site, user.name, token))[0]("GET /api/session")["name"] == user.name


def test_offers_wait_for_a_decision_and_sessions_outlast_the_daemon_but_not_their_time(new_site):
    site = new_site(pending={"manual": "yes"}).start()
    (me, _), root = log_in(site.user()), Visitor(site.admin)
    offer = me("POST /api/quotes", template="reservation")["offers"][0]
    made = me("POST /api/agreements", xml=offer["xml"])
    assert [each["id"] for each in root("GET /api/agreements", state="Pending")["agreements"]] == [made["id"]]
    me("POST /api/agreements/{id}/decision", 403, id=made["id"], accept=True)
    root("POST /api/agreements/{id}/decision", id=made["id"], accept=False, reason=MARKUP)
    site.stop()
    with open(site.path / "wsagd.conf", "a") as config:
        config.write("[web]\nsession_lifetime = 1s\n")
    site.start()
    (listed,) = me("GET /api/agreements", state="Rejected")["agreements"]
    rejected = me("GET /api/agreements/{id}", id=listed["id"])
    assert rejected["state"] == "Rejected" and any(MARKUP in event["why"] for event in rejected["events"])
    brief, _ = log_in(site.admin)
    eventually(lambda: brief.send("GET /api/session").status == 401)


def test_from_a_form_to_a_jobs_output(me):
    form = me("GET /api/templates/{name}", name="batch")
    fields = {field["name"]: field for field in form["fields"]}
    assert {name: (fields[name]["type"], fields[name]["unit"]) for name in ("command", "memory", "counted", "deadline")} == {
        "command": ("command", None),
        "memory": ("integer", "bytes"),
        "counted": ("resource", None),
        "deadline": ("moment", None),
    }
    assert [fields["wall-time"][part] for part in ("required", "default", "minimum", "maximum")] == [True, ["600"], "1", "2592000"]
    assert fields["commitment"]["choices"] == ["guaranteed", "preemptible", "best-effort"] and "staging" not in fields

    wrong = me("POST /api/quotes", 400, template="batch", values={"cpus": 0, "wall-time": "", "memory": "x", "colour": 1})
    assert [reason.split(":")[0] for reason in wrong["reasons"]] == ["cpus", "wall-time", "memory", "colour"]
    values = {"name": MARKUP, "cpus": 2, "wall-time": 1800, "command": ["printf", r"%s\n\377\033", MARKUP]}
    (offer,) = me("POST /api/quotes", template="batch", values=values)["offers"]
    assert (offer["change"], offer["price"]) == ("none", "0.15")
    request = {"agreement_id": "once", "name": MARKUP, "xml": offer["xml"]}
    made = me("POST /api/agreements", **request)
    assert me("POST /api/agreements", **request)["id"] == made["id"] and made["name"] == MARKUP
    me("POST /api/agreements", 409, agreement_id="once", template="service")
    while not made["ended"]:
        made = me("GET /api/agreements/{id}", id=made["id"], after_revision=made["revision"], wait="PT10S")
    output = me("GET /api/agreements/{id}/output", id=made["id"])
    assert output == {"text": MARKUP + "\n\\xff\\x1b", "next_offset": len(MARKUP.encode()) + 3}
    terms = me("GET /api/agreements/{id}/terms", id=made["id"])["terms"]
    assert terms == offer["terms"] and "with 2 CPUs and 256M memory, for up to 30m" in terms["sentences"][0]
    assert terms["guarantees"][0]["sentences"][0] == "The provider promises that the job's delay past its deadline is 0s."


def test_each_stock_form_takes_its_own_defaults(me):
    for name in "availability", "batch", "reservation", "service":
        form = me("GET /api/templates/{name}", name=name)
        (offer,) = me("POST /api/quotes", template=name, values={each["name"]: each["default"] for each in form["fields"]})["offers"]
        assert offer["terms"] == form["terms"]


def test_the_stock_penalties_and_fees_are_in_words(me):
    batch, availability = (me("GET /api/templates/{name}", name=name)["terms"] for name in ("batch", "availability"))
    assert batch["guarantees"][0]["sentences"][1] == (
        "If it is broken, the provider pays 0.01 EUR for each 1s of the job's delay past its deadline, but at most 0.216666 EUR."
    )
    assert availability["guarantees"][0]["sentences"][2] == (
        "If it is broken, the provider pays (100% if the share of samples with “up” in each month is below 95%, "
        "else 25% if it is below 99%, else 10% if it is below 99.9%) of 100 EUR, once for each month."
    )
    assert availability["sentences"][3:] == [
        "An owner who ends it early pays 0.00 EUR, whether at the start, halfway or at the very end.",
        "A provider that ends it early pays 100.00 EUR.",
    ]
    (longer,) = me("POST /api/quotes", template="availability", values={"duration": "P93D"})["offers"]
    assert longer["terms"]["sentences"][3] == (
        "An owner who ends it early pays a fee that depends on when: "
        "50.00 EUR at the start, 25.00 EUR halfway and 0.00 EUR at the very end."
    )


def test_counter_offers_the_timeline_and_utilisation(me, root):
    first = book(me, "reservation", cpus=48, start=hour(100), duration="PT3H")
    quote = me("POST /api/quotes", template="reservation", values={"cpus": 32, "start": hour(101), "deadline": hour(102)})
    offers = {offer["change"]: offer for offer in quote["offers"]}
    assert quote["refusal"]["error"] == "NoCapacity" and offers["later"]["start"] >= first["end"]
    second = me("POST /api/agreements", xml=offers["smaller"]["xml"])
    assert second["bookings"] == [{"resource": "cpus", "amount": 16}] and second["price"] == offers["smaller"]["price"]
    me("POST /api/agreements", 409, xml=offers["smaller"]["xml"])

    def cpus(reply):
        return next(each for each in reply["resources"] if each["name"] == "cpus")

    assert cpus(me("GET /api/calendar", steps=2, **period(100, 102)))["free"] == [16, 0]
    assert cpus(root("GET /api/utilisation", steps=3, **period(100, 106)))["booked"] == pytest.approx([56, 24, 0])
    for hours, expected in ((101, 102), [second, first]), ((102, 999), [first]), ((0, 100), []), ((103, 104), []):
        listed = me.pages("GET /api/bookings", "agreements", limit=1, **period(*hours))
        assert [(each["id"], each["bookings"]) for each in listed] == [(each["id"], each["bookings"]) for each in expected]
    me("POST /api/agreements/{id}/terminate", id=first["id"], reason=MARKUP)
    assert cpus(root("GET /api/utilisation", steps=1, **period(100, 104)))["booked"] == pytest.approx([4])


def test_filtered_pages_hold_what_the_whole_list_does(me, root):
    for number, name in enumerate(["service", "reservation", "availability"] * 4):
        made = book(me, name)
        if number % 2:
            me("POST /api/agreements/{id}/terminate", id=made["id"])
    for visitor in me, root:
        everything = visitor("GET /api/agreements", limit=1000)["agreements"]
        for choice in product([[], ["Observed"], ["Terminated"], ["Observed", "Terminated"]], [[], ["service"]], [[], ["availability"]]):
            wanted = {name: values for name, values in zip(["state", "kind", "template"], choice) if values}
            expected = [each["id"] for each in everything if all(each[name] in values for name, values in wanted.items())]
            listed = visitor.pages("GET /api/agreements", "agreements", limit=len(expected) // 2, **wanted)
            assert [each["id"] for each in listed] == expected


def test_series_match_a_model_and_violations_show_as_risks(site, user, me, root):
    agreement = watch(site, "avg(latency over 1ms) le 100 + 20", user)[0]
    calm = watch(site, "up or load lt 3", user)[0]
    assert me("GET /api/agreements/{id}/series", id=agreement)["series"][0]["points"] == []
    values = random.Random(7).choices(range(200), k=3000) + [900]
    start = datetime.now(timezone.utc)
    times = [(start + timedelta(microseconds=100 * i)).isoformat() for i in range(3001)]
    eventually(lambda: datetime.now(timezone.utc) > datetime.fromisoformat(times[-1]))
    assert post_json(site.admin, agreement, {"name": "latency", "value": values, "at": times})[0] == 200
    averages = [mean(values[max(0, i - 9) : i + 1]) for i in range(3001)]

    (whole,) = me("GET /api/agreements/{id}/series", id=agreement, steps=7)["series"]
    assert (whole["relation"], whole["threshold"], len(whole["points"])) == ("<=", 120, 7)
    assert sum(point["count"] for point in whole["points"]) == 3001
    (part,) = me("GET /api/agreements/{id}/series", id=agreement, steps=30, **{"from": times[1800], "until": times[2700]})["series"]
    for first, point in zip(range(1800, 2700, 30), part["points"], strict=True):
        step = averages[first : first + 30]
        assert [point["least"], point["mean"], point["most"]] == pytest.approx([min(step), mean(step), max(step)])

    post_json(site.admin, calm, [{"name": "up", "value": False}, {"name": "load", "value": 1}])
    (plain,) = me("GET /api/agreements/{id}/series", id=calm)["series"]
    assert plain["threshold"] is None and [point["mean"] for point in plain["points"]] == [1]
    assert me("GET /api/agreements/{id}/terms", id=agreement)["terms"]["guarantees"][0]["sentences"] == [
        "The provider promises that the average of “latency” over the last 0.001s is at most 100 + 20.",
        "If it is broken, the provider pays 2.75 EUR.",
    ]
    assert me("GET /api/agreements/{id}/violations", id=agreement, limit=1)["violations"][0]["samples"]
    risks = {each["id"]: each["risk"] for each in root.pages("GET /api/risks", "agreements", limit=1, **{"from": hour(1)})}
    assert risks[agreement]["term"] == "promise" and calm not in risks


def test_lint_finds_what_the_command_does(site, root, tmp_path):
    file = tmp_path / "never.xml"
    file.write_text(watched_template("load gt 5 and load lt 3"))
    found = root("POST /api/lint", xml=file.read_text(), file=str(file))
    assert found == json.loads(site.wsag("template", "lint", file, "--json", code=1).stdout)
    assert "never-met" in [finding["kind"] for finding in found["findings"]]
    assert root("POST /api/lint", 400, xml="<a")["error"] == "Invalid"


def test_bad_requests_name_cause_and_place(user, me):
    for route, values, words in [
        ("GET /api/agreements", {"limit": "ten"}, "limit: "),
        ("GET /api/agreements", {"limit": 1001}, "1 to 1000"),
        ("GET /api/agreements", {"limit": [1, 2]}, "limit: given twice"),
        ("GET /api/agreements", {"sort": "id"}, "sort: unknown"),
        ("GET /api/agreements", {"owner": b"\xff"}, "owner: "),
        ("GET /api/calendar", period(0, 1), "steps: missing"),
        ("GET /api/templates", {"cursor": "-1"}, "cursor: "),
        ("GET /api/agreements/{id}/series", {"id": book(me, "service")["id"]} | period(1, 0), "until: "),
        ("POST /api/agreements", {"template": "service", "name": "\x01"}, "name: "),
        ("POST /api/agreements", {"template": "service", "values": {"domain": {}}}, "domain: "),
        ("POST /api/agreements", {"template": 1.5}, "template: expected a string"),
        ("POST /api/agreements", {"xml": template("service")}, "AgreementOffer"),
        ("POST /api/agreements", {}, "either xml"),
    ]:
        assert words in me(route, 400, **values)["reasons"][0]
    for method, path, body, status, words in [
        ("POST", "/api/quotes", b'{\n"a":', 400, b"line 2"),
        ("POST", "/api/quotes", b"[]", 400, b"object"),
        ("POST", "/api/quotes", b'\xef\xbb\xbf{"template": "service"}', 200, b"offers"),
        ("POST", "/api/session?token=x", b"{}", 400, b"not in a query"),
        ("PUT", "/api/session", b"", 405, b"POST, GET, DELETE"),
        ("GET", "/api/agreements/", b"", 404, b"no route"),
    ]:
        response = user.http(method, path, body, {"Content-Type": "application/json; charset=utf-8"})
        assert response.status == status and words in response.body
