"""Operations on users, money, templates, groups and signers."""

import time

from bookings import moment

from ..interfaces import Command, Json, Library, Requests, Soap, login, wsag
from ..scene import ADMIN, DAY, Scene, as_file, document, listing


def add_user(s: Scene) -> Requests:
    name = s.word()
    return (
        s.admin,
        Soap(ADMIN, "AddUser", Name=name),
        Json("POST /api/users", name=name),
        Command("user add", name),
        Library("add_user", name, False, None, None),
    )


def reset_token(s: Scene) -> Requests:
    name = s.new_user()
    return (
        s.admin,
        Soap(ADMIN, "ResetToken", Name=name),
        Json("POST /api/users/{name}/token", name=name),
        Command("user reset", name),
        Library("reset_token", name, None),
    )


def revoke_user(s: Scene) -> Requests:
    name = s.new_user()
    return (
        s.admin,
        Soap(ADMIN, "RevokeUser", Name=name),
        Json("DELETE /api/users/{name}/token", name=name),
        Command("user revoke", name),
        Library("revoke_user", name),
    )


def log_in(s: Scene) -> Requests:
    return (
        s.user,
        Json("POST /api/session", name=s.user.name, token=s.user.token),
        Command("login", *login(s.user), profile=s.word()),
    )


def log_out(s: Scene) -> Requests:
    wsag(s.user, "login", *login(s.user), "--profile", profile := s.word())
    return s.user, Json("DELETE /api/session"), Command("logout", profile=profile)


def grant(s: Scene) -> Requests:
    name, amount, reference = s.user.name, s.money(), s.word()
    values = {"amount": amount, "currency": "EUR", "reference": reference}
    asked = Soap(ADMIN, "Grant", Account=name, Currency="EUR", Amount=amount, Reference=reference)
    return (
        s.admin,
        asked,
        Json("POST /api/grants", account=name, **values),
        Command("grant", name, amount, "EUR"),
        Library("grant", user=name, **values),
    )


def set_credit(s: Scene) -> Requests:
    name, limit = s.owner.name, str(s.randint(10**6, 10**7))
    return (
        s.admin,
        Soap(ADMIN, "SetCredit", Account=name, Currency="EUR", CreditLimit=limit),
        Command("credit", name, limit, "EUR"),
        Library("set_credit", name, "EUR", limit),
    )


def correct(s: Scene) -> Requests:
    number, amount = int(grant(s)[1].reply(s.admin, "Number")), s.money()
    asked = Soap(ADMIN, "Correct", Number=number, Amount=amount, Reason="a slip")
    return (
        s.admin,
        asked,
        Command("correct", number, amount, reason="a slip"),
        Library("correct", number, amount, "a slip"),
    )


def add_maintenance(s: Scene) -> Requests:
    begins = int(time.time()) + s.randrange(400 * DAY, 800 * DAY)
    start, end = moment(begins), moment(begins + 3600)
    asked = Soap(ADMIN, "AddMaintenance", Start=start, End=end)
    return (
        s.admin,
        asked,
        Json("POST /api/maintenance", start=start, end=end),
        Command("maintenance add", from_=start, until=end),
        Library("add_maintenance", start, end, None, False),
    )


def remove_maintenance(s: Scene) -> Requests:
    number = int(add_maintenance(s)[1].reply(s.admin, "Number"))
    asked = Soap(ADMIN, "RemoveMaintenance", Number=number)
    return (
        s.admin,
        asked,
        Json("DELETE /api/maintenance/{number}", number=number),
        Command("maintenance remove", number),
        Library("remove_maintenance", number),
    )


def add_template(s: Scene, name: str | None = None) -> Requests:
    text = s.template(name or s.word())
    return (
        s.admin,
        Soap(ADMIN, "AddTemplate", File=as_file(text)),
        Json("POST /api/templates", xml=text),
        Command("template add", s.file(text)),
        Library("add_template", *document(text)),
    )


def retire_template(s: Scene) -> Requests:
    add_template(s, name := s.word())[1].reply(s.admin)
    return (
        s.admin,
        Soap(ADMIN, "RetireTemplate", Name=name),
        Json("DELETE /api/templates/{name}", name=name),
        Command("template retire", name),
        Library("retire_template", name),
    )


def import_templates(s: Scene) -> Requests:
    text, added = s.template(name := s.word()), moment(int(time.time()))
    asked = Soap(
        ADMIN,
        "RestoreTemplate",
        Template={"Name": name, "TemplateId": 1, "Version": 1, "Added": added, "AddedBy": "admin"},
        File=as_file(text),
    )
    version = {"name": name, "template_id": "1", "version": 1, "added": added, "added_by": "admin"}
    return (
        s.admin,
        asked,
        Command("template import", s.export, "service"),
        Library("restore_template", version, *document(text)),
    )


def create_group(s: Scene) -> Requests:
    name = s.word()
    return (
        s.admin,
        Soap("Groups", "CreateGroup", Group=name),
        Command("group create", name),
        Library("create_group", name, None, None),
    )


def allocate_to_a_group(s: Scene) -> Requests:
    amount = str(s.randint(10**6, 10**7))
    asked = Soap("Groups", "AllocateToGroup", Group=s.group, Money=amount)
    return (
        s.admin,
        asked,
        Command("group allocate", s.group, money=amount),
        Library("allocate", s.group, amount, None, None),
    )


def join_a_group(s: Scene) -> Requests:
    name = s.new_user()
    return (
        s.admin,
        Soap("Groups", "Affiliate", Group=s.group, User=name),
        Command("group join", s.group, name),
        Library("affiliate", s.group, [name]),
    )


def leave_a_group(s: Scene) -> Requests:
    Soap("Groups", "Affiliate", Group=s.group, User=(name := s.new_user())).reply(s.admin)
    return (
        s.admin,
        Soap("Groups", "Affiliate", User=name),
        Command("group leave", name),
        Library("affiliate", None, [name]),
    )


def set_a_role(s: Scene) -> Requests:
    name, cap = s.word(), s.money()
    asked = Soap("Groups", "SetGroupRole", Group=s.group, Role={"Name": name, "MoneyCap": cap})
    posted = Json("POST /api/groups/{group}/roles", group=s.group, name=name, cap=cap)
    return (
        s.boss,
        asked,
        posted,
        Command("group role", s.group, name, cap=cap),
        Library("set_role", s.group, name=name, money_cap=cap),
    )


def set_a_member(s: Scene) -> Requests:
    name, budget = s.member.name, str(s.randint(10**6, 10**7))
    asked = Soap("Groups", "SetGroupMembers", Group=s.group, Member={"Name": name, "MoneyBudget": budget})
    posted = Json("POST /api/groups/{group}/members", group=s.group, name=name, budget=budget)
    return (
        s.boss,
        asked,
        posted,
        Command("group set", s.group, name, budget=budget),
        Library("set_members", s.group, [{"name": name, "money_budget": budget}], 1),
    )


def import_members(s: Scene) -> Requests:
    return s.boss, Command(
        "group import", s.group, s.file("name,budget\n" + "".join(f"{s.word()},{s.money()}\n" for _ in range(10)))
    )


def terminate_for_a_group(s: Scene) -> Requests:
    one = s.create(s.reservation_offer(), s.member)
    asked = Soap("Groups", "TerminateForGroup", Group=s.group, Agreement=one)
    posted = Json("POST /api/groups/{group}/terminate", group=s.group, agreement=one)
    return (
        s.boss,
        asked,
        posted,
        Command("group terminate", s.group, one),
        Library("terminate_for_group", s.group, one, None),
    )


def name_a_groups_manager(s: Scene) -> Requests:
    Soap("Groups", "CreateGroup", Group=(group := s.word()), Manager=s.boss.name).reply(s.admin)
    there = listing(s.neighbour.admin)
    asked = Soap("Groups", "SetGroupPartner", Group=group, **{name.title(): value for name, value in there.items()})
    return (
        s.admin,
        asked,
        Command("group manager", group, *login(s.neighbour.admin)),
        Library("set_partner", group, there),
    )


def name_a_groups_provider(s: Scene) -> Requests:
    return s.admin, Command("group provider", s.group, s.owner.name, *login(s.neighbour.admin))


def tell_a_manager(s: Scene) -> Requests:
    Library("set_partner", s.group, provider=s.owner.name, **listing(s.neighbour.admin)).ready(s.admin)()
    return s.owner, s.letter("TellManager", s.group, "Uncontracted")


def tell_a_provider(s: Scene) -> Requests:
    Soap("Groups", "CreateGroup", Group=(group := s.word()), Manager=s.boss.name).reply(s.admin)
    Library("set_partner", group, listing(s.neighbour.admin)).ready(s.admin)()
    return s.boss, s.letter("TellProvider", group, "Terminate")


def parties(s: Scene) -> Requests:
    return s.user, Soap(ADMIN, "GetParties"), Command("signer export", provider=True), Library("parties")


def add_signer(s: Scene) -> Requests:
    made = s.certificate()
    return (
        s.site.user(),
        Soap(ADMIN, "AddSigner", Certificate=made.pem.read_text()),
        Command("signer add", made.pem, key=made.key),
        Library("add_signer", str(made.pem), str(made.key)),
    )


def make_signer(s: Scene) -> Requests:
    return s.site.user(), Command("signer new"), Library("make_signer", str(s.site.folder / s.word()))


def list_signers(s: Scene) -> Requests:
    return s.user, Soap(ADMIN, "ListSigners"), Command("signer list"), Library("list_signers", None)


def withdraw_signer(s: Scene) -> Requests:
    user, adding, *_ = add_signer(s)
    mark = adding.reply(user, "Fingerprint")
    return (
        user,
        Soap(ADMIN, "WithdrawSigner", Fingerprint=mark),
        Command("signer withdraw", mark),
        Library("withdraw_signer", mark, None),
    )


def add_to_the_catalogue(s: Scene, name: str | None = None) -> Requests:
    name, cpus = name or s.word(), s.randint(1, 64)
    asked = Soap(ADMIN, "AddToCatalogue", Resource={"Name": name, "Template": "batch", "Cpus": cpus, "Memory": 1 << 30})
    return (
        s.admin,
        asked,
        Command("catalogue add", name, cpus=cpus, memory="1G"),
        Library("catalogue_add", [{"name": name, "cpus": cpus, "memory": 1 << 30}], 1),
    )


def import_a_catalogue(s: Scene) -> Requests:
    return s.admin, Command(
        "catalogue import",
        s.file("name,cpus,memory\n" + "".join(f"{s.word()},{s.randint(1, 64)},1G\n" for _ in range(10))),
    )


def list_the_catalogue(s: Scene) -> Requests:
    return s.user, Soap("Alliance", "ListCatalogue"), Command("catalogue list"), Library("catalogue", None)


def remove_from_the_catalogue(s: Scene) -> Requests:
    add_to_the_catalogue(s, name := s.word())[1].reply(s.admin)
    return (
        s.admin,
        Soap(ADMIN, "RemoveFromCatalogue", Name=name),
        Command("catalogue remove", name),
        Library("catalogue_remove", name),
    )
