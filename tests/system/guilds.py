"""A provider, and a second site that manages groups for it."""

import random

from sites import Site, eventually, read
from trading import ANY_PORT


def introduce(site, command, other, login):
    """Tell `site` how to call `other` as the user `login`."""
    token = site.folder / "token"
    token.write_text(login.token)
    site.wsag("group", *command, other.address, "--user", login.name, "--token-file", token, "--ca", other.path / "ca.pem")


class Guild:
    """A new group with 100 EUR, and a member with 10."""

    def __init__(self, provider, manager):
        self.provider, self.manager = provider, manager
        self.name = f"g{random.getrandbits(32):x}"
        self.boss = provider.user()
        provider.wsag("group", "create", self.name, "--manager", self.boss.name)
        if manager is not provider:
            self.caller = manager.user()
            manager.wsag("group", "create", self.name)
            introduce(provider, ["manager", self.name], manager, self.caller)
            introduce(manager, ["provider", self.name, self.caller.name], provider, self.boss)
        self.member = provider.user()
        provider.wsag("group", "allocate", self.name, "--money", "100")
        provider.wsag("group", "join", self.name, self.member.name)
        self.set("--budget", "10")

    def set(self, *options):
        self.manager.wsag("group", "set", self.name, self.member.name, *options)

    def at_rest(self):
        groups = (read(site, "group", "show", self.name) for site in (self.manager, self.provider))
        return not any(partner["waiting"] for group in groups for partner in group["partners"])

    def money(self):
        """Used and held, which the member's account and the group's must agree on."""
        eventually(self.at_rest)
        member = read(self.manager, "group", "balance", self.name, self.member.name)
        group = read(self.provider, "group", "show", self.name)
        assert (member["used"], member["held"]) == (group["used"], group["held"])
        return member["used"], member["held"]

    def report(self, *options):
        eventually(self.at_rest)
        return read(self.manager, "group", "report", self.name, *options)


def open_site():
    return Site("--cpus", "64", sites=ANY_PORT)
