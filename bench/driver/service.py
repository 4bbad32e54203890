"""The daemon's rates over SOAP."""

import dataclasses
import json
import random
from collections.abc import Iterator
from decimal import Decimal

from bookings import resources, with_content
from sites import Site
from soap import envelope, offer_from, template

from .figures import Broken, Effort, Row
from .load import AGREEMENT, CREATE, OFFER, VALUE, Request, beside_floor, creation, drive, large_site, require_stored

DAY = 86400


def create(effort: Effort) -> Iterator[Row]:
    """durable, authenticated CreateAgreement"""
    with Site() as site:
        work = f"CreateAgreement, {len(OFFER) / 1000:.1f} KB offer"
        rows, acknowledged = beside_floor(work, site.start(), CREATE, effort, percent=40)
        require_stored(site, acknowledged, effort.rounds)
    yield from rows


def reservations() -> Request:
    """Of 4 CPUs and 4 GiB, for an hour at any time of the coming year."""
    seeded = random.Random(1)
    starts = [f"PT{seeded.randrange(DAY, 365 * DAY):013}S" for _ in range(200_000)]
    schedule = f"<wt:Start>{VALUE}</wt:Start><wt:Duration>PT1H</wt:Duration>"
    memory = "<jsdl:TotalPhysicalMemory><jsdl:Exact>4294967296</jsdl:Exact></jsdl:TotalPhysicalMemory>"
    offer = with_content(offer_from(template("reservation")), Schedule=schedule, Resources=resources(4) + memory)
    return dataclasses.replace(creation(offer), values=starts)


def reserve(effort: Effort) -> Iterator[Row]:
    """durable, priced reservations at random times in a busy calendar"""
    request = reservations()
    with Site("--cpus", "256", "--memory", "256G") as site:
        site.start().wsag("credit", "admin", "100000000", "EUR")
        booked, rounds = [], effort.rounds
        while len(booked) < effort.agreements:
            booked += drive(site, site.port, request, seconds=effort.seconds)[1]
            rounds += 1
        rows, more = beside_floor(f"a reservation, after {len(booked):,}", site, request, effort, percent=25)
        require_stored(site, booked + more, rounds)
        (account,) = json.loads(site.wsag("balance", "--json").stdout)
        if Decimal(account["held"]) < Decimal("0.30") * len(booked + more):
            raise Broken(f"{len(booked + more)} reservations hold only {account['held']}")
    yield from rows


def state_of(ids: list[str]) -> Request:
    body = envelope("<rp:GetResourceProperty>wsag:AgreementState</rp:GetResourceProperty>")
    return Request(AGREEMENT, body, "State>(Observed)<", ids)


def read(effort: Effort) -> Iterator[Row]:
    """GetResourceProperty over many agreements"""
    site, ids = large_site(effort.agreements)
    yield from beside_floor(f"AgreementState, any of {len(ids):,}", site, state_of(ids), effort, percent=75)[0]
