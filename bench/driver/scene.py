"""What the operations work on at one site, and their seeded inputs."""

import base64
import functools
import hashlib
import random
import time
from pathlib import Path
from typing import Any

import flows
import jsdl
from bookings import moment, resources, with_content
from certificates import Holder, certify
from sites import Site, eventually
from soap import Caller, job_offer, offer_from, renamed, service_offer, template

from . import libwsag
from .interfaces import Command, Json, Library, Requests, Soap, wsag
from .past import Grown, book

DAY = 86400
ADMIN, FACTORY, PENDING = "Administration", "AgreementFactory", "PendingAgreementFactory"


def as_file(text: str) -> dict[str, str]:
    return {"Name": "file.xml", "Content": base64.b64encode(text.encode()).decode()}


def document(text: str) -> tuple[str, int, str]:
    return text, len(text.encode()), "file.xml"


def need(cpus: int, seconds: int) -> dict[str, Any]:
    return {"amounts": [{"resource": "cpus", "amount": cpus}], "length": seconds}


def listed(**filters: str) -> Requests:
    """A page of agreements on each interface."""
    asked = Soap(
        FACTORY,
        "ListAgreements",
        **{name.title(): filters[name] for name in ("state", "kind", "template") if name in filters},
        Limit=25,
    )
    options = {
        "states": [filters["state"]] if "state" in filters else None,
        "kind": filters.get("kind"),
        "template_name": filters.get("template"),
    }
    return (
        asked,
        Json("GET /api/agreements", **filters, limit=25),
        Command("ls", **filters, limit=25),
        Library("list", **options, limit=25),
    )


class Scene(random.Random):
    """`neighbour` is a small site that hosts auctions and clears accounts for this one."""

    def __init__(self, grown: Grown, neighbour: Site) -> None:
        super().__init__()
        self.site, self.neighbour, self.group = grown.site, neighbour, grown.guild.name
        self.admin, self.user, self.owner = grown.site.admin, grown.user, grown.owner
        self.boss, self.member = grown.guild.boss, grown.guild.member
        self.run = f"{time.time_ns() // 1000:x}"
        self.words = 0

    def word(self) -> str:
        """One that the site has not seen."""
        self.words += 1
        return f"w{self.run}{self.words}"

    def file(self, text: str = "") -> Path:
        path = self.site.folder / self.word()
        path.write_text(text)
        return path

    def money(self) -> str:
        return f"{self.uniform(1, 1000):.2f}"

    def past(self, days: float = 4) -> tuple[str, str]:
        """So many days within the last five, which the smallest store has too."""
        end = time.time() - self.uniform(0, 5 - days) * DAY
        return moment(end - days * DAY), moment(end)

    def coming(self) -> tuple[str, str]:
        """A day that 10,000 agreements have booked as densely as 1,000,000."""
        start = time.time() + self.uniform(1.5, 2.5) * DAY
        return moment(start), moment(start + DAY)

    def slot(self) -> tuple[str, int, int]:
        """A start, seconds and CPUs."""
        return moment(int(time.time()) + self.randrange(DAY, 30 * DAY)), 60 * self.randint(10, 120), self.randint(1, 8)

    def service_offer(self) -> str:
        return service_offer(
            self.word(), Cores=self.randint(1, 4), Replicas=self.randint(1, 16), Region=self.choice(["eu", "us"])
        )

    def reservation_offer(self, name: str | None = None, slot: tuple[str, int, int] | None = None) -> str:
        start, seconds, cpus = slot or self.slot()
        schedule = f"<wt:Start>{start}</wt:Start><wt:Duration>PT{seconds}S</wt:Duration>"
        return with_content(
            offer_from(template("reservation"), name or self.word()), Schedule=schedule, Resources=resources(cpus)
        )

    def job_offer(self, name: str | None = None) -> str:
        days = self.randint(1, 25)
        return job_offer(f"echo {days}", name or self.word(), f"P{days}D", Deadline=f"P{days + 1}D")

    def template(self, name: str) -> str:
        return renamed(template("service"), name)

    def workflow(self) -> str:
        tasks = flows.task("a", cpus=self.randint(1, 8)), *(flows.task(name, "true", flows.after("a")) for name in "bc")
        days = self.randint(1, 25)
        return flows.workflow(*tasks, Start=f"P{days}D", Deadline=f"P{days + 1}D")

    def job_description(self) -> str:
        later = '<Schedule xmlns="urn:wsag:terms:1"><Start>P1D</Start><Deadline>P9D</Deadline></Schedule>'
        return jsdl.job(jsdl.shell(f"echo {self.random()}")) + later

    @functools.cache
    def stored(self, condition: str) -> list[tuple[str]]:
        documented = f"FROM agreements JOIN offers USING (key) WHERE owner = '{self.user.name}' AND destroyed = 0"
        return self.site.store.query(f"SELECT id {documented} AND {condition} ORDER BY key")

    def any(self, condition: str = "TRUE") -> str:
        """One of the user's copied agreements that has its documents."""
        return self.choice(self.stored(condition))[0]

    def create(self, offer: str, caller: Caller | None = None) -> str:
        return Json("POST /api/agreements", xml=offer).reply(caller or self.user)["id"]

    def hold(self, name: str | None = None) -> str:
        return Soap(PENDING, "PlaceHold", self.reservation_offer(name), Hold="PT1H").reply(self.user)

    def ended(self) -> str:
        made = self.create(self.service_offer())
        Json("POST /api/agreements/{id}/terminate", id=made).reply(self.user)
        return made

    def proposal(self) -> str:
        made = self.create(self.reservation_offer())
        return libwsag.text(
            Library("change", made, {"longer": 60}, hold=300, proposal="more time").ready(self.admin)(), "id"
        )

    def new_user(self) -> str:
        return self.site.user(self.word()).name

    def certificate(self) -> Holder:
        return certify(self.site.folder, self.word())

    def subscription(self) -> str:
        return libwsag.text(
            Library("subscribe", receiver=self.neighbour.address, agreement=self.quiet).ready(self.admin)(), "id"
        )

    def auction(self, caller: Caller | None = None, **terms: Any) -> str:
        terms = {
            "Direction": "buy",
            "Mechanism": "first-price",
            "Closes": "PT20M",
            "Reserve": 10,
            "Deposit": 1,
            "Binding": "PT1H",
        } | terms
        return Soap("Auctions", "OpenAuction", Terms=terms).reply(caller or self.admin)

    def won_auction(self) -> str:
        auction = self.auction()
        Soap("Auctions", "PlaceBid", Auction=auction, Amount=self.randint(1, 9), Reference="low").reply(self.user)
        Soap("Auctions", "CloseAuction", Id=auction).reply(self.admin)
        eventually(lambda: Soap("Auctions", "GetAuction", Id=auction).reply(self.admin, "Decided"))
        return auction

    def invitation(self, name: str) -> Soap:
        auction = self.auction(self.neighbour.admin, Description=hashlib.sha256(name.encode()).hexdigest())
        more = {"Job": name, "Host": self.neighbour.address, "Auction": auction, "Currency": "EUR", "Binding": "PT5M"}
        self.meet_neighbour()
        return Soap(PENDING, "InviteBid", self.job_offer(name), **more)

    def open_bid(self) -> str:
        self.invitation(name := self.word()).reply(self.admin)
        return name

    def verifiable_auction(self, closes: str) -> str:
        lot = {"Booking": {"Resource": "cpus", "Amount": 1}, "Start": self.slot()[0], "Duration": "PT1H"}
        terms = {
            "Mechanism": "first-price",
            "Protocol": "verifiable",
            "Closes": closes,
            "Interlude": closes,
            "Deposit": 1,
            "Lot": lot,
        }
        return Soap("Auctions", "OpenAuction", Terms=terms).reply(self.admin)

    def deal(self) -> tuple[Any, str]:
        """One that the provider has accepted, and its agreement."""
        deal = Library("alliance_offer", [self.job_offer()], hold=3600, wait=30_000).ready(self.admin)()
        return deal, libwsag.text(libwsag.item(deal, "agreements"), None)

    def about_activity(self, operation: str, job: str) -> Soap:
        address = f"<wsa:Address>{self.site.address}/services/Agreement/{job}</wsa:Address>"
        return Soap("BESFactory", f"bes:{operation}", f"<bes:ActivityIdentifier>{address}</bes:ActivityIdentifier>")

    def letter(self, operation: str, group: str, kind: str) -> Soap:
        amounts = {"Money": 0, "CpuTime": 0, "LeastMoney": 0, "LeastCpuTime": 0}
        message = {
            "Kind": kind,
            "Reference": self.word(),
            "Member": self.member.name,
            "Parallel": False,
            **amounts,
            "Revision": 1,
        }
        return Soap("Groups", operation, Group=group, Message=message)

    def reserved_workflow(self) -> str:
        made = Soap("Workflows", "RunWorkflow", File=as_file(self.workflow())).reply(self.admin)
        eventually(lambda: Soap("Workflows", "GetWorkflow", Id=made).reply(self.admin, "State") != "reserving")
        return made

    @functools.cache
    def meet_neighbour(self) -> Caller:
        """The user here as whom it calls."""
        here, there = self.site.user(self.word()), self.neighbour.user(self.word())
        for caller, other, name, roles in (here, there, "neighbour", ["host", "clearing", "peer", "supplier"]), (
            there,
            here,
            there.name,
            ["peer"],
        ):
            Library("add_site", **listing(other), name=name, caller=caller.name, roles=roles).ready(caller.site.admin)()
        return here

    @functools.cache
    def once(self, make: Any) -> Any:
        return make(self)

    @functools.cached_property
    def quiet(self) -> str:
        return book(self.user, "service")

    @functools.cached_property
    def named(self) -> str:
        """The AgreementId of a real agreement. A copy's id does not follow from its own."""
        self.create(service_offer(name := self.word()))
        return name

    @functools.cached_property
    def monitored(self) -> str:
        made = book(self.user, "service")
        for value in range(20):
            Json("POST /api/agreements/{id}/samples", id=made, name="availability", value=90 + value).reply(self.admin)
        return made

    @functools.cached_property
    def finished_job(self) -> str:
        made = self.create(job_offer("seq 1000"))
        self.user.wait(f"/services/Agreement/{made}")
        return made

    @functools.cached_property
    def sandbox(self) -> str:
        made = book(self.user, "sandbox")
        eventually(lambda: "Ready" in self.user.term_states(f"/services/Agreement/{made}", "Service").values())
        Library("upload", made, place=str(self.file("x" * 10_000)), name="kept").ready(self.user)()
        return made

    @functools.cached_property
    def export(self) -> Path:
        wsag(self.admin, "template", "export", folder := self.site.folder / self.word())
        return folder

    @functools.cached_property
    def transcribed(self) -> str:
        auction = self.verifiable_auction("PT1S")
        eventually(lambda: Soap("Auctions", "GetAuction", Id=auction).reply(self.admin, "Decided"))
        return auction

    @functools.cached_property
    def signer(self) -> str:
        path = str(self.site.folder / self.word())
        Library("make_signer", path).ready(self.user)()
        return path

    @functools.cached_property
    def contract(self) -> str:
        offer = self.service_offer()
        return libwsag.text(
            Library("offer", offer, len(offer), "offer", signer_file=self.signer).ready(self.user)(), "id"
        )

    @functools.cached_property
    def catalogued(self) -> str:
        resource = {"name": "node", "cpus": 16, "memory": 1 << 34, "applications": ["solver=/bin/true"]}
        Library("catalogue_add", [resource], 1).ready(self.admin)()
        return "solver"

    @functools.cached_property
    def registrant(self) -> Caller:
        """It has registered the neighbour."""
        user = self.site.user(self.word())
        Soap("Registry", "SetRegistrant", Name=user.name, Address=self.neighbour.address, Reports="true").reply(
            self.admin
        )
        self.adverts().reply(user)
        return user

    def adverts(self) -> Soap:
        ware = {"Resource": "cpus", "Most": self.randint(16, 64), "Hourly": self.random()}
        return Soap(
            "Registry", "RegisterOffers", Lease="PT1H", Currency="EUR", Offer={"Category": "general", "Ware": ware}
        )


def listing(caller: Caller) -> dict[str, str]:
    """How to call its site as the caller."""
    return {
        "address": caller.site.address,
        "login": caller.name,
        "token": caller.token,
        "authority": (caller.site.path / "ca.pem").read_text(),
    }
