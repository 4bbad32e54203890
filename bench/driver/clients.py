"""What the command and the library add to a call."""

import functools
import os
import time
from collections.abc import Iterator

from sites import PREFIX, Site
from soap import envelope, service_offer

from .figures import Amount, Effort, Row, figures_of, medians, output_of
from .load import AGREEMENT, Request, drive

LISTED = 50


def milliseconds(*command: object) -> float:
    began = time.perf_counter()
    output_of(*command)
    return (time.perf_counter() - began) * 1000


def curl_health(site: Site) -> list[object]:
    return ["curl", "-q", "--fail", "--noproxy", "*", "--cacert", site.path / "ca.pem", f"{site.address}/healthz"]


def commands(site: Site, agreement: str, effort: Effort) -> Iterator[Row]:
    offer = site.folder / "offer.xml"
    offer.write_text(service_offer())
    lines: dict[str, list[object]] = {
        "whoami": ["whoami"],
        "show": ["show", agreement],
        f"ls --limit {LISTED}": ["ls", "--limit", LISTED],
        "offer FILE": ["offer", offer],
        "run --wait true": ["run", "--wait", "true"],
    }
    whole_lines = [curl_health(site), *([PREFIX / "bin/wsag", "--site", site.path, *line] for line in lines.values())]
    baseline, *times = medians(5 * effort.rounds, *(functools.partial(milliseconds, *line) for line in whole_lines))
    for name, took in zip(lines, times):
        yield Row(f"`wsag {name}`", Amount(took, "ms"), "`curl /healthz`", Amount(baseline, "ms"))


def library(site: Site, agreement: str, effort: Effort) -> Row:
    def through_library() -> float:
        environment = os.environ | {"WSAG_TOKEN": site.admin.token}
        return figures_of("calls", site.address, site.path / "ca.pem", agreement, 1, environment=environment)[
            "calls_per_second"
        ]

    request = Request(AGREEMENT, envelope("<site:Describe/>"), "State>(Observed)<", [agreement])
    theirs, ours = medians(effort.rounds, lambda: drive(site, site.port, request, 1, connections=1)[0], through_library)
    return Row("libwsag's describe in a loop", Amount(ours, "/s"), "wrk, one connection", Amount(theirs, "/s"))


def cli(effort: Effort) -> Iterator[Row]:
    """commands of wsag, and a loop of libwsag calls"""
    with Site() as site:
        site.start()
        addresses = [site.admin.create(service_offer()) for _ in range(LISTED)]
        agreement = addresses[0].rpartition("/")[2]
        yield from commands(site, agreement, effort)
        yield library(site, agreement, effort)
