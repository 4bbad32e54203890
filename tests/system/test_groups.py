"""Groups through the daemons and the command. Work costs 0.10, and 0.05 a CPU and hour."""

import csv
import io
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from bookings import reservation_offer, soon
from guilds import Guild, open_site
from people import Person
from receivers import id_of
from sites import eventually, read
from soap import Fault, fields, job_offer, offer_from, refused, renamed, template

GROUPS = "/services/Groups"
DAY = 86400


@pytest.fixture(scope="module")
def site():
    with open_site() as provider:
        yield provider.start()


@pytest.fixture(scope="module")
def elsewhere():
    with open_site() as manager:
        yield manager.start()


@pytest.fixture
def local(site):
    return Guild(site, site)


@pytest.fixture
def remote(site, elsewhere):
    return Guild(site, elsewhere)


@pytest.fixture(params=["local", "remote"])
def guild(request):
    return request.getfixturevalue(request.param)


def hour(cpus=1):
    return reservation_offer(start := soon(DAY), start + 3600, cpus=cpus)


def test_a_member_books_within_limits_and_sees_the_balance(guild, prefix, tmp_path):
    member = guild.member
    with refused("AccessDenied", "serial work only"):
        member.create(hour(cpus=2))
    booked = member.create(hour())
    assert guild.money() == ("0.00", "0.15")
    person = Person(prefix, tmp_path)
    person.log_in(guild.provider.address, guild.provider.path / "ca.pem", member.name, member.token.encode())
    own = person.json("group", "balance")
    assert (own["available"], own["cpu_held_seconds"], own["cap"]) == ("9.85", "3600.00", None)
    assert "9.85" in person("group", "balance").out and person.json("balance") == []

    guild.manager.wsag("group", "terminate", guild.name, id_of(booked)[:8], "--reason", "=not this week")
    assert "by the manager of" in member.wait(booked)["Event"][-1]["Why"]
    assert guild.money() == ("0.00", "0.00")
    assert guild.report()[-1]["state"] == "reqTerminated"
    (total,) = csv.DictReader(io.StringIO(guild.manager.wsag("group", "report", guild.name, "--by-member", "--csv").stdout))
    assert (total["member"], total["jobs"]) == (member.name, "1")
    for command in ("show", "members", "report"):
        assert guild.manager.wsag("group", command, guild.name).stdout.count("\n") > 1


def test_a_real_job_is_stopped_at_its_cap(remote):
    remote.set("--cpu-cap", "1s")
    job = remote.member.wait(remote.member.create(job_offer("sleep 60", WallTimeLimit=60)))
    assert (job["State"], job["Event"][-1]["Why"]) == ("Terminated", "stopped at its cap, after 1s")
    assert remote.money() == ("0.100014", "0.00")
    assert remote.report()[0]["cpu_used_seconds"] == "1.00"


def test_offers_at_once_do_not_overspend(guild):
    guild.set("--budget", "0.75")

    def attempt(_):
        try:
            return guild.member.again().create(hour())
        except Fault as fault:
            assert fault.code == "AccessDenied"

    with ThreadPoolExecutor(12) as pool:
        assert sum(map(bool, pool.map(attempt, range(12)))) == 5
    assert guild.money() == ("0.00", "0.75")


def test_the_connection_to_the_manager_is_kept(remote):
    def connections():
        rows = (line.split() for name in ("tcp", "tcp6") for line in Path("/proc/net", name).read_text().splitlines())
        return {row[1] for row in rows if row[2].endswith(f":{remote.manager.port:04X}") and row[3] == "01"}

    remote.member.create(hour())
    first = connections()
    for _ in range(3):
        remote.member.create(hour())
    assert first and connections() == first


def test_a_pending_offer_is_rejected_with_the_reason(remote):
    remote.set("--budget", "0")
    offer = remote.member.wait(remote.member.create_pending(hour()))
    assert offer["State"] == "Rejected" and "0.00 EUR available" in offer["Event"][-1]["Why"]


def test_killing_either_site_leaks_no_hold(remote):
    provider, manager, member = remote.provider, remote.manager, remote.member
    booked = member.create(hour())
    assert remote.money() == ("0.00", "0.15")
    manager.kill()
    with refused("Refused", "cannot be asked"):
        member.create(hour())
    assert len(member.list()) == 1 and read(provider, "group", "show", remote.name)["partners"][0]["waiting"] == 0
    member.terminate(booked)
    provider.kill()
    manager.start()
    provider.start()
    assert remote.money() == ("0.00", "0.00")

    manager.process.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        unanswered = pool.submit(member.again().create, hour())
        try:
            eventually(lambda: read(provider, "group", "report", remote.name)[-1]["state"] == "negotiating")
            provider.kill()
        finally:
            manager.process.send_signal(signal.SIGCONT)
        assert unanswered.exception()
    provider.start()
    assert remote.money() == ("0.00", "0.00")

    booked = member.create(hour())
    eventually(remote.at_rest)
    provider.kill()
    manager.wsag("group", "terminate", remote.name, id_of(booked))
    manager.kill()
    provider.start()
    manager.start()
    assert member.wait(booked)["State"] == "Terminated"
    assert remote.money() == ("0.00", "0.00")


def tell(caller, operation, group, kind, reference="r", money=0, member="nobody"):
    parts = dict(Kind=kind, Reference=reference, Member=member, Parallel="false", Money=money, CpuTime=0)
    parts |= dict(LeastMoney=0, LeastCpuTime=0, Revision=1)
    message = "".join(f"<site:{name}>{value}</site:{name}>" for name, value in parts.items())
    content = f"<site:Group>{group}</site:Group><site:Message>{message}</site:Message>"
    return fields(caller.call(GROUPS, f"<site:{operation}>{content}</site:{operation}>")[0])


def test_a_message_out_of_turn_changes_nothing(remote):
    def send(kind, **more):
        return tell(remote.caller, "TellManager", remote.name, kind, member=remote.member.name, **more)

    assert "out of turn" in send("Completed", money=5)["Reason"]
    assert "out of turn" in tell(remote.boss, "TellProvider", remote.name, "AccessSucceed")["Reason"]
    with refused("Invalid", "no message of Alliance2"):
        send("Hello")
    with refused("Invalid", "negative"):
        send("AccessReq", money=-1)
    assert send("Uncontracted")["Kind"] == "None"
    assert send("AccessReq", money=5)["Kind"] == "AccessDenied"
    assert remote.money() == ("0.00", "0.00")


def test_a_manager_has_no_say_beyond_its_group(local, remote, site):
    boss, outsider = local.boss, site.user()
    assert [fields(each)["Name"] for each in boss.site_call(GROUPS, "ListGroups")] == [local.name]
    for operation in ("ListGroups", "ListGroupMembers"):
        for caller, group in ((boss, remote.name), (local.member, local.name)):
            with refused("NotFound"):
                caller.site_call(GROUPS, operation, Group=group)
    for operation, values in (("Affiliate", {"User": outsider.name}), ("AllocateToGroup", {"Money": 1000})):
        with refused("Forbidden"):
            boss.site_call(GROUPS, operation, Group=local.name, **values)
    for caller, operation in ((boss, "TellProvider"), (remote.boss, "TellManager")):
        with refused("NotFound", "not registered"):
            tell(caller, operation, remote.name, "Terminate")

    member = f"<site:Member><site:Name>{outsider.name}</site:Name><site:Privilege>none</site:Privilege></site:Member>"
    boss.call(GROUPS, f"<site:SetGroupMembers><site:Group>{local.name}</site:Group>{member}</site:SetGroupMembers>")
    own = outsider.create(hour())
    with refused("NotFound"):
        boss.site_call(GROUPS, "TerminateForGroup", Group=local.name, Agreement=id_of(own))
    site.wsag("group", "leave", local.member.name)
    local.member.create(hour(cpus=2))
    assert local.money() == ("0.00", "0.00")


def test_a_partner_needs_an_allowed_address_and_a_known_certificate(remote, site, tmp_path):
    token = tmp_path / "token"
    token.write_text(remote.caller.token)
    command = ["group", "manager", remote.name, "--user", remote.caller.name, "--token-file", token]
    assert "[sites]" in site.wsag(*command, f"https://127.0.0.1:{remote.manager.port}", code=1).stderr
    site.wsag(*command, remote.manager.address, "--ca", site.path / "ca.pem")
    with refused("Refused", "certificate"):
        remote.member.create(hour())
    token.write_text("an old token")
    site.wsag(*command, remote.manager.address, "--ca", remote.manager.path / "ca.pem")
    with refused("Refused", "wrong user name or token"):
        remote.member.create(hour())
    assert remote.report() == []


def test_members_are_imported_whole_or_not_at_all(local, site, tmp_path):
    sheet = tmp_path / "members.csv"

    def load(text, code=0, encoding="utf-8"):
        sheet.write_text(text, encoding=encoding)
        return site.wsag("group", "import", local.name, sheet, code=code).stderr

    site.wsag("group", "role", local.name, "staff", "--privilege", "parallel", "--cap", "50")
    text = "Our group\r\nName;User;Role;Budget;CPU cap (hours)\r\nZoë;zoe;Staff;1.200,50;1,5\r\nYan;yan;;20;\r\n"
    assert "'Name' is not used" in load(text, encoding="utf-16")
    assert "0 added, 0 changed, 2 as before" in load(text)
    problems = load("name,role,budget\nxia,,5\nzoe,dean,1\nyan,,lots\nXIA,,5\n", code=1)
    assert all(words in problems for words in ("row 3", "no role 'dean'", "row 4", "'lots'", "listed twice"))
    assert "Budget (USD)" in load("name,Budget (USD)\nxia,5\n", code=2)
    assert "no column 'name'" in load("role,budget\nmember,5\nstaff,6\n", code=2)
    assert "row 3" in load("name,budget\nxia,5\nTotal,5\n", code=2)
    keys = ("name", "privilege", "budget", "cap", "cpu_cap_seconds")
    assert [[member[key] for key in keys] for member in read(site, "group", "members", local.name)[1:]] == [
        ["yan", "serial", "20.00", None, None],
        ["zoe", "parallel", "1200.50", "50.00", "5400.00"],
    ]
    load("name\n" + "".join(f"m{number}\n" for number in range(600)))
    assert len(read(site, "group", "members", local.name)) == 603


def test_a_price_by_the_hour_charges_each_hour_begun(local, site):
    unit = "</wt:Currency><wt:BillingUnit>PT1H</wt:BillingUnit>"
    hourly = renamed(template("batch"), "hourly").replace("</wt:Currency>", unit)
    with refused("Invalid", "BillingUnit"):
        site.admin.add_template(hourly.replace("PT1H</wt:Bill", "PT0S</wt:Bill"))
    site.admin.add_template(hourly)
    local.set("--cap", "0.22")
    job = local.member.wait(local.member.create(offer_from(hourly, WallTimeLimit=3 * 3600 + 1, Deadline="P1D")))
    assert "its cap lets it run for 2h" in [event["Why"] for event in job["Event"]]
    assert (job["Price"], job["Charged"]) == ("0.20", "0.15")
