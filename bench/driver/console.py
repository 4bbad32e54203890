"""The console's pages and `wsag ls`, on a young site and on one that has run for years."""

import functools
import time
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from typing import Any

from sites import PREFIX

from .clients import milliseconds
from .figures import Amount, Effort, Row, medians
from .past import FLAT, Grown, book, call, compared, grown, serving


class Scene:
    """A user, a group's member and its manager, and a service that has been measured."""

    def __init__(self, past: Grown) -> None:
        self.site, self.guild, self.user = past.site, past.guild, past.user
        self.service = book(self.user, "service")
        for value in range(30):
            call(self.site.admin, f"agreements/{self.service}/samples", {"name": "availability", "value": 80 + value})

    def pages(self) -> dict[str, list[functools.partial[Any]]]:
        user, boss, admin = (functools.partial(functools.partial, call, each) for each in (self.user, self.guild.boss, self.site.admin))
        agreement, group = f"agreements/{self.service}", f"groups/{self.guild.name}"
        filters = [
            {"state": ["Observed", "ObservedAndTerminating"]},
            {"state": "Complete"},
            {"state": "Rejected"},
            {"kind": "reservation"},
            {"kind": "sandbox"},
            {"template": "availability"},
            {"template": "service", "state": "Complete"},
            {"id_prefix": self.service[:6]},
        ]
        return {
            "timeline": [user("session"), user("calendar", steps=200, **days(0, 3)), user("bookings", limit=500, **days(-1, 3))],
            "timeline, a month ago": [user("calendar", steps=200, **days(-30, -27)), user("bookings", limit=500, **days(-30.2, -27.2))],
            "book": [user("templates"), user("templates/batch"), user("quotes", {"template": "reservation", "values": {"cpus": 64, "start": "PT2H"}})],
            "agreements": [user("agreements", limit=25), admin("agreements", limit=25)],
            "a user's, by 8 filters": [user("agreements", limit=25, **each) for each in filters],
            "everyone's, by 8 filters": [admin("agreements", limit=25, **each) for each in filters],
            "an agreement": [user(agreement + part) for part in ("", "/terms", "/series", "/violations")],
            "account": [user("accounts"), user("statement", currency="EUR", limit=25, **days(-30, 1)), user("totals", **days(-30, 1))],
            "group": [boss("groups"), boss(f"{group}/members"), *(boss(f"{group}/uses", by_member=each, **days(-30, 1)) for each in ("true", "false"))],
            "templates, users, maintenance": [admin("templates", all_versions="true"), admin("users"), admin("calendar", steps=1, **days(0, 3650))],
            "pending offers": [admin("agreements", state="Pending", limit=25)],
            "at risk": [admin("risks", limit=25)],
            "utilisation": [admin("utilisation", steps=200, **days(-7, 3))],
        }

    def list_ms(self) -> float:
        return milliseconds(PREFIX / "bin/wsag", "--site", self.site.path, "ls", "--limit", 50)


def days(first: float, last: float) -> dict[str, str]:
    now = datetime.now(timezone.utc)
    return {"from": (now + timedelta(first)).isoformat(), "until": (now + timedelta(last)).isoformat()}


def page_ms(requests: list[functools.partial[Any]]) -> float:
    began = time.perf_counter()
    for request in requests:
        request()
    return (time.perf_counter() - began) * 1000


def console(effort: Effort) -> Iterator[Row]:
    """the calls behind each page of the console, and wsag ls, as the store grows"""
    few, many = compared(effort.sizes)
    sites = [grown("sqlite", size) for size in (few, many)]
    with serving(*{each.site for each in sites}):
        scenes = [Scene(each) for each in sites]
        pages = [scene.pages() for scene in scenes]
        trials = {name: [functools.partial(page_ms, each[name]) for each in pages] for name in pages[0]}
        for name, pair in (trials | {"`wsag ls --limit 50`": [scene.list_ms for scene in scenes]}).items():
            small, large = medians(5 * effort.rounds, *pair)
            yield Row(name, Amount(large, "ms"), f"with {few:,}", Amount(small, "ms"), FLAT)
