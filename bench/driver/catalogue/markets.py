"""Auctions, the registry, the matching network and trade with another site."""

from ..interfaces import Command, Library, Requests, Soap, login
from ..scene import ADMIN, PENDING, Scene, listing, need


def open_an_auction(s: Scene) -> Requests:
    start, seconds, cpus = s.slot()
    lot = {"Booking": {"Resource": "cpus", "Amount": cpus}, "Start": start, "Duration": f"PT{seconds}S"}
    asked = Soap("Auctions", "OpenAuction", Terms={"Mechanism": "first-price", "Closes": "PT1H", "Lot": lot})
    lots = [{"amounts": [{"resource": "cpus", "amount": cpus}], "start": start, "length": f"PT{seconds}S"}]
    command = Command("auction open", cpus=cpus, from_=start, for_=f"{seconds}s", closes="1h")
    return (
        s.admin,
        asked,
        command,
        Library("open_auction", mechanism="first-price", closes="PT1H", lots=lots, lot_count=1),
    )


def list_auctions(s: Scene) -> Requests:
    return s.user, Soap("Auctions", "ListAuctions"), Command("auction list"), Library("list_auctions", False, None)


def show_an_auction(s: Scene) -> Requests:
    one = s.once(Scene.won_auction)
    return (
        s.user,
        Soap("Auctions", "GetAuction", Id=one),
        Command("auction show", one),
        Library("get_auction", one, 0, 0),
    )


def bid(s: Scene) -> Requests:
    one, amount = s.auction(), str(s.randint(1, 9))
    return (
        s.user,
        Soap("Auctions", "PlaceBid", Auction=one, Amount=amount),
        Command("bid", one, amount),
        Library("bid", auction=one, amount=amount),
    )


def commit_to_a_bid(s: Scene) -> Requests:
    auction = Library("get_auction", s.verifiable_auction("PT1H"), 0, 0).ready(s.user)()
    return s.user, Library(
        "commit_bid", auction, str(s.randint(1, 9)), signer_file=s.signer, folder=str(s.site.folder / "bids")
    )


def close_an_auction(s: Scene) -> Requests:
    one = s.auction()
    return (
        s.admin,
        Soap("Auctions", "CloseAuction", Id=one),
        Command("auction close", one),
        Library("close_auction", one),
    )


def cancel_an_auction(s: Scene) -> Requests:
    one = s.auction()
    return (
        s.admin,
        Soap("Auctions", "CancelAuction", Id=one),
        Command("auction cancel", one),
        Library("cancel_auction", one, None),
    )


def claim_a_deposit(s: Scene) -> Requests:
    return s.admin, Soap("Auctions", "ClaimDeposit", Id=s.won_auction(), Reference="low", Amount=1)


def release_deposits(s: Scene) -> Requests:
    return s.admin, Soap("Auctions", "ReleaseDeposits", Id=s.won_auction())


def transcript(s: Scene) -> Requests:
    one = s.transcribed
    return (
        s.admin,
        Soap("Auctions", "GetTranscript", Id=one),
        Command("auction transcript", one),
        Library("export_transcript", one),
    )


def evaluator_key(s: Scene) -> Requests:
    return s.user, Soap("Evaluator", "GetEvaluatorKey"), Command("evaluator key"), Library("evaluator_key")


def invite_a_bid(s: Scene) -> Requests:
    return s.admin, s.invitation(s.word())


def harden_a_bid(s: Scene) -> Requests:
    return s.admin, Soap(PENDING, "HardenBid", AgreementId=s.open_bid(), Price=9, HoldFor="PT10M")


def release_a_bid(s: Scene) -> Requests:
    return s.admin, Soap(PENDING, "ReleaseBid", AgreementId=s.open_bid())


def admit_a_registrant(s: Scene) -> Requests:
    name = s.new_user()
    return (
        s.admin,
        Soap("Registry", "SetRegistrant", Name=name, Reports=True),
        Command("registry admit", name, reporter=True),
        Library("set_registrant", name, None, True),
    )


def dismiss_a_registrant(s: Scene) -> Requests:
    Soap("Registry", "SetRegistrant", Name=(name := s.new_user()), Reports=True).reply(s.admin)
    return (
        s.admin,
        Soap("Registry", "SetRegistrant", Name=name, Reports=False),
        Command("registry dismiss", name),
        Library("set_registrant", name, None, False),
    )


def list_registrants(s: Scene) -> Requests:
    return s.admin, Soap("Registry", "ListRegistrants"), Command("registry list"), Library("registrants", None)


def register_offers(s: Scene) -> Requests:
    return s.registrant, s.adverts()


def report_conduct(s: Scene) -> Requests:
    Soap("Registry", "SetRegistrant", Name=s.owner.name, Reports=True).reply(s.admin)
    return s.owner, Soap(
        "Registry",
        "ReportConduct",
        Testimony={"Address": s.neighbour.address, "Kept": s.randrange(10**6), "Failed": 0},
    )


def shortlist(s: Scene) -> Requests:
    _, seconds, cpus = s.slot()
    asked = Soap(
        "Registry", "GetShortlist", Need={"Booking": {"Resource": "cpus", "Amount": cpus}, "Duration": f"PT{seconds}S"}
    )
    return (
        s.registrant,
        asked,
        Command("registry shortlist", cpus=cpus, for_=f"{seconds}s"),
        Library("shortlist", need(cpus, seconds), 0),
    )


def list_hosts(s: Scene) -> Requests:
    return s.registrant, Soap("Registry", "ListHosts")


def find_providers(s: Scene) -> Requests:
    s.meet_neighbour()
    _, seconds, cpus = s.slot()
    asked = Soap(
        "Registry", "FindProviders", Need={"Booking": {"Resource": "cpus", "Amount": cpus}, "Duration": f"PT{seconds}S"}
    )
    return s.user, asked, Command("find", cpus=cpus, for_=f"{seconds}s"), Library("find_providers", need(cpus, seconds))


def find_matches(s: Scene) -> Requests:
    wish = f"cpus >= {s.randint(1, 64)}"
    return s.user, Soap("Matching", "FindMatches", Buy=wish), Command("match search", wish), Library("match", buy=wish)


def find_nodes(s: Scene) -> Requests:
    return s.user, Soap("Matching", "FindMatches"), Command("match who"), Library("match", hops=0)


def ask_a_node(s: Scene) -> Requests:
    nodes = {"From": f"ocean://localhost:{s.neighbour.port}", "To": f"ocean://localhost:{s.site.port}"}
    limits = {"Patience": "PT5S", "Id": s.getrandbits(60), "Hops": 1, "Budget": 1, "LastRing": False}
    return s.meet_neighbour(), Soap("Matching", "AskNode", Kind="Search", **nodes, **limits, Buy="cpus >= 1")


def describe_the_node(s: Scene) -> Requests:
    return s.admin, Soap("Matching", "DescribeNode"), Command("match peers"), Library("node")


def state_positions(s: Scene) -> Requests:
    return s.owner, Soap(ADMIN, "StatePositions")


def run_clearing(s: Scene) -> Requests:
    s.meet_neighbour()
    return s.admin, Soap(ADMIN, "RunClearing"), Command("clearing run"), Library("clear")


def settle_clearing(s: Scene) -> Requests:
    return s.admin, Soap(ADMIN, "SettleClearing", DryRun=False), Command("clearing settle"), Library("settle", False)


def add_a_site(s: Scene, name: str | None = None) -> Requests:
    name, there = name or s.word(), listing(s.neighbour.admin)
    site = {"Name": name, "Address": there["address"], "Login": there["login"]}
    asked = Soap(ADMIN, "AddSite", Site=site, Token=there["token"], Authority=there["authority"])
    return s.admin, asked, Command("site add", name, *login(s.neighbour.admin)), Library("add_site", name=name, **there)


def list_sites(s: Scene) -> Requests:
    return s.admin, Soap(ADMIN, "ListSites"), Command("site list"), Library("sites")


def remove_a_site(s: Scene) -> Requests:
    add_a_site(s, name := s.word())[1].reply(s.admin)
    return s.admin, Soap(ADMIN, "RemoveSite", Name=name), Command("site remove", name), Library("remove_site", name)
