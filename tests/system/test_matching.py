"""The matching network among real daemons. Every message is a TLS call on loopback."""

import contextlib
import itertools
import json
import signal
import subprocess

import pytest
from sites import Site, eventually
from soap import ADMINISTRATION, Caller, fields, refused
from trading import ANY_PORT

MATCHING = "/services/Matching"


def node(stack, *options, **settings):
    """Not started, and not joined to anything."""
    settings = {"enabled": "yes", "timeout": "30s", "tick": "1s"} | settings
    return stack.enter_context(Site(*options, sites=ANY_PORT, matching=settings))


def name_of(site, *behind):
    return "ocean://" + "/".join(f"localhost:{each.port}" for each in (site, *behind))


def acquaint(one, other):
    """Lists each as a peer of the other, and returns the user as whom `one` calls `other`."""
    users = {site: site.user(f"s{guest.port}") for site, guest in ((one, other), (other, one))}
    for site, guest in (one, other), (other, one):
        entry = dict(Name=f"s{guest.port}", Address=guest.address, Login=users[guest].name, Caller=users[site].name, Role="peer")
        listed = "".join(f"<site:{key}>{value}</site:{key}>" for key, value in entry.items())
        secrets = f"<site:Token>{users[guest].token}</site:Token><site:Authority>{(guest.path / 'ca.pem').read_text()}</site:Authority>"
        site.admin.call(ADMINISTRATION, f"<site:AddSite><site:Site>{listed}</site:Site>{secrets}</site:AddSite>")
    return users[other]


def peers(site):
    return {peer.findtext("{*}Node") for peer in site.admin.site_call(MATCHING, "DescribeNode").findall("{*}Peer")}


def search(site, **values):
    reply = site.admin.site_call(MATCHING, "FindMatches", **values)
    return {match.findtext("{*}Node") for match in reply.findall("{*}Match")}, fields(reply)


def within(links, origin, hops):
    reached = {origin}
    for _ in range(hops):
        reached = reached.union(*(links[each] for each in reached))
    return reached


@pytest.fixture
def stack():
    with contextlib.ExitStack() as made:
        yield made


def test_twenty_daemons_join_at_one_and_find_what_is_in_reach(stack):
    sites = []
    for number in range(20):
        seed = {"join": sites[0].address} if sites else {}
        sites.append(node(stack, "--cpus", str(number + 1), peers=4, hops=4, discovery="yes", **seed).start())
    for one, other in itertools.combinations(sites, 2):
        acquaint(one, other)

    def settled():
        links = {name_of(site): peers(site) for site in sites}
        mutual = all(name in links[peer] for name in links for peer in links[name])
        return mutual and all(links.values()) and links

    links = eventually(settled, 90)
    assert max(map(len, links.values())) == 4
    assert within(links, name_of(sites[0]), 20) == set(links)
    large = {name_of(site) for site in sites[11:]}
    for site, hops in zip(sites[::3], itertools.cycle((4, 2, 1))):
        reach = within(links, name_of(site), hops)
        found, report = search(site, Buy="cpus >= 12 and memory >= 1M", Hops=hops)
        assert found == reach & large and report["Partial"] == "false"
        assert len(reach) - 1 <= int(report["Queries"]) <= 500
        assert search(site, Hops=hops)[0] == reach

    lost = next(site for site in sites[1:] if len(links[name_of(site)]) == 1)
    neighbour = next(site for site in sites if name_of(site) in links[name_of(lost)])
    lost.kill()
    assert search(neighbour, Hops=1)[0] == within(links, name_of(neighbour), 1) - {name_of(lost)}
    eventually(lambda: name_of(lost) not in peers(neighbour))


@pytest.fixture(scope="module")
def trio():
    """A buyer, and a private seller that knows only its gateway."""
    with contextlib.ExitStack() as stack:
        buyer, gateway = node(stack, seller="no"), node(stack, seller="no")
        private = node(stack, gateway=gateway.address, join=buyer.address, sell="gpu and os.version = 9.10")
        gateway.configure(matching={"relay": private.address})
        acquaint(private.start(), gateway.start())
        buyer.as_peer = acquaint(buyer.start(), gateway)
        eventually(lambda: peers(buyer) and peers(private))
        yield buyer, gateway, private


def test_a_private_site_is_found_through_its_gateway(trio):
    buyer, gateway, private = trio
    path = name_of(gateway, private)
    found = json.loads(buyer.wsag("match", "search", "gpu and os.version >= 9.2", "--json").stdout)
    assert found["matches"] == [{"node": path, "hops": 1, "sell": "gpu and os.version = 9.10"}]
    assert path in buyer.wsag("match", "search", "gpu", "--at", path.upper()).stdout
    assert "nothing matches" in buyer.wsag("match", "search", "gpu and cpus >= 1", code=1).stderr
    assert path in buyer.wsag("match", "peers").stdout
    assert "is not listed as a peer" in buyer.wsag("match", "search", "gpu", "--at", private.address, code=1).stderr
    assert "is no gateway to" in buyer.wsag("match", "search", "gpu", "--at", name_of(gateway, buyer), code=1).stderr


def test_only_listed_peers_ask_and_only_in_their_own_name(trio):
    buyer, gateway, private = trio
    query = dict(Kind="Search", From=name_of(buyer), To=name_of(gateway), Patience="PT30S", Id=1, Hops=1, Budget=1, LastRing="false", Buy="gpu")
    assert fields(buyer.as_peer.site_call(MATCHING, "AskNode", **query))["Queries"] == "0"
    with refused("Unauthenticated"):
        Caller(gateway).site_call(MATCHING, "AskNode", **query)
    user = gateway.user()
    with refused("Forbidden", "listed as a peer"):
        user.site_call(MATCHING, "AskNode", **query)
    with refused("Forbidden", "administrator"):
        user.site_call(MATCHING, "DescribeNode")
    for code, words, change in (
        ("Forbidden", "cannot speak for", {"From": name_of(gateway, private)}),
        ("Invalid", "must be names", {"To": "nowhere"}),
        ("Invalid", "must be positive", {"Hops": -1}),
        ("Invalid", "Kind", {"Kind": "Shout"}),
        ("Invalid", "unknown unit", {"Id": 2, "Buy": "memory >= 3 cubits"}),
    ):
        with refused(code, words):
            buyer.as_peer.site_call(MATCHING, "AskNode", **query | change)


def test_discovery_is_off_unless_configured(trio):
    assert "discovery is off" in trio[0].wsag("match", "who", code=1).stderr


def test_a_reload_changes_what_is_sold(trio):
    buyer, _, private = trio
    private.configure(matching={"sell": "fpga"})
    private.process.send_signal(signal.SIGHUP)
    eventually(lambda: search(buyer, Buy="fpga")[0])


@pytest.mark.parametrize("evolution", ["wave", "undertow"])
def test_a_buyer_moves_next_to_its_seller(stack, evolution):
    common = dict(peers=3, discovery="yes")
    buyer = node(stack, evolution=evolution, round=1, **common)
    idle, between = (node(stack, join=buyer.address, **common) for _ in range(2))
    seller = node(stack, join=between.address, sell="gpu", **common)
    for site in buyer, idle, between, seller:
        site.start()
    for pair in (buyer, idle), (buyer, between):
        acquaint(*pair)
    eventually(lambda: len(peers(buyer)) == 2)
    acquaint(between, seller)
    eventually(lambda: peers(seller))
    acquaint(buyer, seller)
    eventually(lambda: search(buyer, Buy="gpu")[0] and name_of(seller) in peers(buyer))


def test_bad_proposals_and_settings_are_refused_with_the_cause(new_site, person):
    assert person("match", "check", "memory >= 64G", "memory <= 1T").stdout == b"they match\n"
    person("match", "check", "memory >= 64G and gpu", "memory <= 1T", code=1)
    assert b"buy proposal: column 11" in person("match", "check", "memory >= 64Q", "gpu", code=2).stderr
    site = new_site().start()
    assert "no matching network" in site.wsag("match", "search", "gpu", code=1).stderr
    site.stop()
    original = (site.path / "wsagd.conf").read_text()
    for words, settings in (
        ("sell: 'memory <= 4 cubits': column 11", {"sell": "memory <= 4 cubits"}),
        ("undertow needs discovery", {"evolution": "undertow"}),
        ("join: 'somewhere' is not a name", {"join": "somewhere"}),
    ):
        (site.path / "wsagd.conf").write_text(original)
        site.configure(matching={"enabled": "yes", **settings})
        done = subprocess.run([site.program, "check", site.path], capture_output=True, text=True)
        assert done.returncode and words in done.stderr
