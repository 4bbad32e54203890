"""Alliance2 between a requester and a provider: quotes from the catalogue, offers and endings."""

import random

import pytest
from deals import ACCEPTED, ALLIANCE, Deal, later
from sites import eventually
from soap import ADMINISTRATION, NS, elements, job_offer, refused, renamed, template
from standards import etree
from test_zeep import WSAG, Stock

GIB = 1 << 30


def entry(name, cpus, *applications, template="batch", memory=GIB, **more):
    listed = "".join(elements(Application=each) for each in applications)
    return elements(Resource=elements(Name=name, Template=template, Cpus=cpus, Memory=memory, **more) + listed)


def stock(site, *entries):
    site.admin.call(ADMINISTRATION, f"<site:AddToCatalogue>{''.join(entries)}</site:AddToCatalogue>")


def quote(user, **need):
    reply = user.site_call(ALLIANCE, "QuoteRequest", **need)
    return reply.findall("{*}Match"), [miss.text for miss in reply.findall("{*}Miss")]


def shares(match):
    return [(part.findtext("{*}Resource"), int(part.findtext("{*}Cpus"))) for part in match.findall("{*}Part")]


def offers(match):
    return [etree.tostring(each, encoding="unicode") for each in match.iter(f"{{{NS['wsag']}}}AgreementOffer")]


@pytest.fixture(scope="module", autouse=True)
def catalogue(site):
    site.admin.add_template(renamed(template("batch"), "dear").replace("0.10 +", "5 +"))
    stock(
        site,
        entry("small", 1, "shell=/bin/sh", "echo"),
        entry("medium", 2, "shell=/bin/sh", template="dear"),
        entry("large", 4, "Shell=/bin/sh", memory=4 * GIB),
        entry("fast", 8, Model="Xeon Gold", Speed=3600),
        entry("slow", 8, Model="Atom", Speed=1200),
    )


@pytest.mark.parametrize(
    "need, found_by, expected",
    [
        (dict(Application="SHELL"), "application", [[("small", 1)], [("large", 1)], [("medium", 1)]]),
        (dict(Application="shell", Cpus=2, MaxPrice=1), "application", [[("large", 2)]]),
        (dict(Application="shell", Memory=2 * GIB), "application", [[("large", 1)]]),
        (dict(Application="shell", Executable="sh", Cpus=6, Speed=2000, MostParts=4), "description", [[("fast", 6)]]),
        (dict(Executable="sh", Model="atom"), "description", [[("slow", 1)]]),
        (dict(Application="shell", Cpus=7, MostParts=3), "application", [[("large", 4), ("medium", 2), ("small", 1)]]),
        (dict(Executable="sh", Cpus=11, MostParts=2), "description", [[("fast", 8), ("slow", 3)]]),
    ],
)
def test_matchmaking(user, need, found_by, expected):
    matches, _ = quote(user, **need)
    assert [shares(match) for match in matches] == expected
    assert {match.findtext("{*}FoundBy") for match in matches} == {found_by}
    assert user.list() == []


@pytest.mark.parametrize(
    "need, why",
    [
        (dict(Application="shell", Cpus=5), "no single resource is enough"),
        (dict(Application="shel"), "no resource has it"),
        (dict(Application="shell", Cpus=7, MostParts=2), "no 2 resources are enough together"),
        (dict(Application="echo", WallTime="P31D"), "small: "),
        (dict(Application="echo", MaxPrice="0.01"), "above your limit"),
    ],
)
def test_a_quote_says_why_nothing_matches(user, need, why):
    matches, misses = quote(user, **need)
    assert not matches and why in misses[-1]


def test_the_index_finds_what_a_scan_does(site, user):
    seeded = random.Random(1)
    shapes = {f"r{i}": [seeded.randint(1, 9) for _ in range(4)] for i in range(80)}
    stock(site, *(entry(n, c, "seeded", memory=m * GIB, Speed=s, Cost=cost) for n, (c, m, s, cost) in shapes.items()))
    for _ in range(25):
        cpus, memory, speed = (seeded.randint(1, 9) for _ in range(3))
        fitting = sorted((c, m, cost, n) for n, (c, m, s, cost) in shapes.items() if c >= cpus and m >= memory and s >= speed)
        matches, _ = quote(user, Application="seeded", Cpus=cpus, Memory=memory * GIB, Speed=speed, Limit=3)
        assert [shares(match)[0][0] for match in matches] == [each[-1] for each in fitting[:3]]
    for name in shapes:
        site.admin.site_call(ADMINISTRATION, "RemoveFromCatalogue", Name=name)


def test_a_bad_resource_changes_nothing(site, user):
    for wrong, code, words in [
        (entry("a b", 1), "Invalid", "cannot name a resource"),
        (entry("x", 0), "Invalid", "must be positive"),
        (entry("x", 1, template="nonesuch"), "NotFound", "nonesuch"),
        (entry("x", 1, "twice", "TWICE"), "Invalid", "lists TWICE twice"),
    ]:
        with refused(code, words):
            stock(site, entry("small", 9, "new"), wrong)
    assert quote(user, Application="new")[0] == []
    with refused("Forbidden"):
        user.site_call(ADMINISTRATION, "RemoveFromCatalogue", Name="small")


def test_a_stock_client_negotiates(user):
    stock = Stock(user, service="Alliance")
    alliance = stock.service("Alliance")
    match = alliance.QuoteRequest(Application="shell", Argument=["-c", "exit 7"], Cpus=5, MostParts=2).Match[0]
    deal = alliance.Offer(AgreementOffer=[part.AgreementOffer for part in match.Part], Wait="PT30S").Deal
    assert [message.Kind for message in deal.Message] == ACCEPTED
    assert alliance.Tell(deal.Agreement[0], "AcceptAck").State == "contracted"
    ended = alliance.Tell(deal.Agreement[0], Heard=deal.Heard, Wait="PT30S")
    assert (ended.State, [message.Kind for message in ended.Message]) == ("completed", ["Completed"])
    for each in deal.Agreement:
        part = stock.client.create_service(WSAG + "AgreementSoap11", f"{user.site.address}/services/Agreement/{each}")
        assert part.Describe().Job.ExitCode == 7


def test_a_message_out_of_turn_changes_nothing(site, user):
    deal = Deal(user, later())

    def check(*messages):
        before = user.describe(f"/services/Agreement/{deal.ids[0]}")
        for message in messages:
            with refused("BadState", message, "out of turn"):
                deal.say(message)
        assert user.describe(f"/services/Agreement/{deal.ids[0]}") == before

    check("ReqTerminate", "Offer", "Accept", "AccessSucceed")
    with refused("BadState", "at 'offered'"):
        deal.say("AcceptAck", Heard=1)
    assert deal.say("RevokeReq") == ("negotiating", ["RevokeRej"])
    assert deal.say("AcceptAck") == deal.say("AcceptAck") == ("contracted", [])
    check("RevokeReq", "Terminate")
    assert deal.say("ReqTerminate") == ("reqTerminated", ["ProTerminateAsked"])
    check("AcceptAck", "ReqTerminate")
    with refused("Invalid", "'Hello' is not"):
        deal.say("Hello")
    for stranger, code in (site.user(), "NotFound"), (site.admin, "Forbidden"):
        with refused(code):
            stranger.site_call(ALLIANCE, "Tell", Agreement=deal.ids[0], Message="Terminate")
    with refused("Unsupported", "not made by an Alliance2 Offer"):
        user.site_call(ALLIANCE, "Tell", Agreement=user.create(later()))


def test_messages_that_cross(site, user):
    withdrawn, broken = Deal(user, later(), later()), Deal(user, later(), later())
    broken.say("AcceptAck")
    for deal in withdrawn, broken:
        site.wsag("terminate", deal.ids[0], "--reason", "a fire")
        assert deal.states() == ["Terminated"] * 2
    assert withdrawn.say("AcceptAck") == ("uncontracted", ["Terminate"])
    assert withdrawn.messages[0]["RequiredBy"] == "provider" and "a fire" in withdrawn.messages[0]["Reason"]
    assert broken.say("ReqTerminate") == ("terminated", ["ProTerminate", "ProTerminateAgreed"])


def test_an_offer_sent_again_is_the_same_offer(user):
    one, two = later("one"), later("two")
    assert Deal(user, one, two).ids == Deal(user, one, two).ids
    user.create_pending(later("plain"))
    for parts in [one], [one, two, later()], [later(), two], [later("plain")]:
        with refused("Conflict"):
            Deal(user, *parts)
    with refused("Invalid", "part 2", "AgreementId of part 1"):
        Deal(user, later("same"), later("same"))
    assert len(user.list()) == 3


def test_a_reject_comes_with_what_the_provider_prefers(user):
    def whole_site():
        return job_offer("true", None, "P5D", Deadline="P5DT15M", TotalCPUCount=64)

    user.create(whole_site())
    rejected = Deal(user, whole_site())
    assert (rejected.state, rejected.kinds, rejected.ids) == ("uncontracted", ["OfferAck", "Reject"], [])
    assert "no room" in rejected.messages[1]["Reason"]
    assert Deal(user, *offers(rejected.reply.find("{*}Alternative"))).kinds == ACCEPTED


def test_renegotiation_keeps_to_the_resource(user):
    match = quote(user, Application="shell", Cpus=3, WallTime="PT1M")[0][0]
    script = "</posix:Executable><posix:Argument>-c</posix:Argument><posix:Argument>sleep 60</posix:Argument>"
    old = Deal(user, offers(match)[0].replace("</posix:Executable>", script))
    old.say("AcceptAck")
    user.wait_running(f"/services/Agreement/{old.ids[0]}")
    matches, misses = quote(user, Application="shell", Cpus=5, Supersedes=old.ids[0])
    assert not matches and "large, which the agreement has, is not enough" in misses[0]
    grown = offers(match)[0].replace("</posix:Executable>", script).replace("Exact>3<", "Exact>4<")
    new = Deal(user, grown, Supersedes=old.ids[0], Wait="PT30S")
    assert new.kinds == ACCEPTED and old.say() == ("contracted", [])
    new.say("AcceptAck")
    assert old.listen() == ("terminated", ["ProTerminateAgreed"])
    assert new.say("ReqTerminate")[0] == "reqTerminated"


def test_deals_are_durable_bounded_and_revocable(new_site):
    site = new_site(pending={"manual": "yes", "holds": 3}).start()
    user = site.user()
    revoked, kept = Deal(user, later()), Deal(user, later())
    assert kept.kinds == ACCEPTED[:3]
    with refused("LimitExceeded", "pending"):
        Deal(user, later(), later())
    site.kill()
    site.start()
    revoked.user = kept.user = user.again()
    assert revoked.say("RevokeReq") == ("uncontracted", ["RevokeAcc"])
    site.wsag("accept", kept.ids[0])
    assert kept.listen() == ("negotiating", ["Accept"])
    assert kept.say("AcceptAck")[0] == "contracted"


def test_the_command_spreads_a_job(alice):
    script = "echo $WSAG_PART $WSAG_CPUS_BEFORE $WSAG_CPUS_HERE '<&>'"
    assert "4 on large + 2 on medium" in alice("alliance", "quote", "-c", "6", "--parts", "3", "shell").out
    done = alice("alliance", "run", "--wait", "-c", "6", "--parts", "3", "--", "shell", "-c", script)
    assert done.out == "1 0 4 <&>\n2 4 2 <&>\n"
    assert "no single resource is enough" in alice("alliance", "run", "-c", "6", "shell", code=1).err
    assert alice("alliance", "run", "--wait", "--anywhere", "-c", "6", "--", "sh", "-c", "exit 3", code=3)


def test_the_command_step_by_step(alice):
    (alice.home / "offer.xml").write_text(later(), encoding="utf-16")
    first, second = alice.make("alliance", "offer", "--hold", "5m", "--id", "x", "offer.xml", "offer.xml").split()
    assert "it has been accepted" in alice("alliance", "revoke", first, code=1).err
    assert alice.make("alliance", "acknowledge", second) == "contracted"
    assert "out of turn" in alice("alliance", "revoke", first, code=1).err
    assert alice.make("alliance", "terminate", first[:10], "--reason", "enough") == "reqTerminated"
    assert "from the requester: terminated by" in alice("alliance", "show", second).out


def test_the_command_repeated_and_changed(owner):
    def run(*words):
        return owner.make("alliance", "run", *words, "--", "shell", "-c", "sleep 60")

    owner("catalogue", "add", "all", "-c", "16", "-m", "1G", "--application", "shell=/bin/sh")
    whole = "--id", "whole", "-c", "16", "-m", "300M", "-t", "50m", "-d", "1h"
    old = run(*whole)
    assert run(*whole) == old
    eventually(lambda: owner.json("show", old)["job_phase"] == "running")
    smaller = run("--supersedes", old, "-c", "3")
    shorter, again = (run("--supersedes", smaller, "-t", "40m", "--id", "shorter") for _ in "12")
    first, second, third = (owner.json("show", each) for each in (old, smaller, shorter))
    assert second["end"] == first["end"] > third["end"] and third["deadline"] == first["deadline"]
    booked = {each["resource"]: each["amount"] for each in third["bookings"]}
    assert (booked["cpus"], booked["memory"], again) == (3, 300 << 20, shorter)
    assert f"superseded by {smaller}" in owner("alliance", "show", old).out
    owner("alliance", "terminate", shorter)


def test_the_catalogue_from_a_spreadsheet(owner):
    rows = "".join(f"n{i}; 2 ;4G;;0,25;blast=/opt/blast, sh\r\n" for i in range(250))
    (owner.home / "a.csv").write_text("Name;CPUs;Memory;Model;Cost;Applications\r\n" + rows, encoding="utf-16")
    owner("catalogue", "import", "a.csv")
    owner("catalogue", "add", "N7", "-c", "3", "-m", "1G", "--application", "sh", "--speed", "900")
    owner("catalogue", "remove", "n8")
    listed = {each["name"]: each for each in owner.json("catalogue", "list")}
    assert len(listed) == 249 and (listed["N7"]["cpus"], listed["N7"]["applications"]) == (3, ["sh"])
    assert (listed["n9"]["cost"], listed["n9"]["applications"]) == ("0.25", ["blast=/opt/blast", "sh"])
    (owner.home / "b.csv").write_text("name,cpus,memory\nok,1,1G\nbad,many,1G\n")
    assert "b.csv: row 3: cpus" in owner("catalogue", "import", "b.csv", code=2).err
    assert len(owner.json("catalogue", "list")) == 249
