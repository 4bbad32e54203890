"""Operations that only read."""

from ..interfaces import INTERFACES, Command, Health, Json, Library, Requests, Soap
from ..scene import ADMIN, FACTORY, Scene, listed, need


def baseline(s: Scene) -> Requests:
    return s.user, *(Health(each.interface) for each in INTERFACES)


def who_am_i(s: Scene) -> Requests:
    return s.user, Soap(ADMIN, "WhoAmI"), Json("GET /api/session"), Command("whoami"), Library("whoami")


def describe(s: Scene) -> Requests:
    one = s.any()
    return (
        s.user,
        Soap(f"Agreement/{one}", "Describe"),
        Json("GET /api/agreements/{id}", id=one),
        Command("show", one),
        Library("describe", one),
    )


def describe_by_prefix(s: Scene) -> Requests:
    start = s.any()[:10]
    return (
        s.user,
        Soap(FACTORY, "ListAgreements", IdPrefix=start),
        Json("GET /api/agreements", id_prefix=start),
        Command("show", start),
        Library("describe", start),
    )


def wait_for_what_has_ended(s: Scene) -> Requests:
    one = s.any("kind = 1 AND ended > 0")
    asked = Json("GET /api/agreements/{id}", id=one, after_revision=1, wait="PT1S")
    return (
        s.user,
        Soap(f"Agreement/{one}", "Describe", AfterRevision=1, Wait="PT1S"),
        asked,
        Command("wait", one),
        Library("watch", one, 1, 1000),
    )


def history(s: Scene) -> Requests:
    one = s.any("ended > 0")
    return s.user, Soap(f"Agreement/{one}", "Watch", Position=0), Command("watch", one), Library("events", one, "0", 0)


def one_property(s: Scene) -> Requests:
    return s.user, Soap(f"Agreement/{s.any()}", "rp:GetResourceProperty", "wsag:AgreementState")


def terms(s: Scene) -> Requests:
    one = s.any()
    names = "".join(
        f"<rp:ResourceProperty>wsag:{name}</rp:ResourceProperty>" for name in ("Terms", "GuaranteeTermState")
    )
    return (
        s.user,
        Soap(f"Agreement/{one}", "rp:GetMultipleResourceProperties", names),
        Json("GET /api/agreements/{id}/terms", id=one),
    )


def query_properties(s: Scene) -> Requests:
    query = (
        '<rp:QueryExpression Dialect="http://www.w3.org/TR/1999/REC-xpath-19991116">//wsag:Context</rp:QueryExpression>'
    )
    return s.user, Soap(f"Agreement/{s.any()}", "rp:QueryResourceProperties", query)


def list_(s: Scene) -> Requests:
    return s.user, *listed()


def list_everyones(s: Scene) -> Requests:
    return s.admin, *listed()


def list_those_in_force(s: Scene) -> Requests:
    return s.user, *listed(state="Observed")


def list_those_in_force_of_one_who_has_none(s: Scene) -> Requests:
    return s.boss, *listed(state="Observed")


def list_a_rare_kind(s: Scene) -> Requests:
    return s.choice([s.user, s.admin]), *listed(kind="binding")


def list_a_rare_kind_in_force(s: Scene) -> Requests:
    return s.choice([s.user, s.admin]), *listed(kind="binding", state="Observed")


def list_by_template_and_state(s: Scene) -> Requests:
    return s.user, *listed(template=s.choice(["service", "reservation"]), state="Terminated")


def list_by_agreement_id(s: Scene) -> Requests:
    name = s.named
    return (
        s.choice([s.user, s.admin]),
        Soap(FACTORY, "ListAgreements", AgreementId=name),
        Command("ls", id=name),
        Library("list", agreement_id=name),
    )


def list_a_periods_bookings(s: Scene) -> Requests:
    start, end = s.choice([s.past, s.coming])()
    period = {"from": start, "until": end, "limit": 25}
    return (
        s.user,
        Soap(FACTORY, "ListAgreements", From=start, Until=end, Limit=25),
        Json("GET /api/bookings", **period),
        Library("list", period),
    )


def agreements_at_risk(s: Scene) -> Requests:
    return s.admin, Json("GET /api/risks", limit=25)


def explain(s: Scene) -> Requests:
    one = s.monitored
    return (
        s.user,
        Soap(f"Agreement/{one}", "Explain"),
        Json("GET /api/agreements/{id}/violations", id=one),
        Command("explain", one),
        Library("explain", one, None, 0),
    )


def series(s: Scene) -> Requests:
    return s.user, Json("GET /api/agreements/{id}/series", id=s.monitored)


def read_output(s: Scene) -> Requests:
    one = s.finished_job
    asked = Soap(f"Agreement/{one}", "ReadOutput", Stream="output", Offset=0)
    return (
        s.user,
        asked,
        Json("GET /api/agreements/{id}/output", id=one),
        Command("logs", one),
        Library("read", one, "output", 0),
    )


def calendar(s: Scene) -> Requests:
    start, end = s.coming()
    period = {"from": start, "until": end, "steps": 200}
    asked = Soap(FACTORY, "GetCalendar", From=start, Until=end, Steps=200)
    return (
        s.user,
        asked,
        Json("GET /api/calendar", **period),
        Command("calendar", **period, json=True),
        Library("calendar", start, end, 200, None),
    )


def utilisation(s: Scene) -> Requests:
    start, end = s.past()
    return s.admin, Json("GET /api/utilisation", **{"from": start}, until=end, steps=200)


def find_slots(s: Scene) -> Requests:
    start, seconds, cpus = s.slot()
    asked = Soap(
        FACTORY, "FindSlots", Booking={"Resource": "cpus", "Amount": cpus}, Duration=f"PT{seconds}S", From=start
    )
    return (
        s.user,
        asked,
        Command("slots", cpus=cpus, from_=start, for_=f"{seconds}s"),
        Library("find_slots", **need(cpus, seconds), **{"from": start}),
    )


def quote(s: Scene) -> Requests:
    start, seconds, cpus = s.slot()
    return s.user, Json(
        "POST /api/quotes", template="reservation", values={"start": start, "duration": f"PT{seconds}S", "cpus": cpus}
    )


def prices(s: Scene) -> Requests:
    return (
        s.user,
        Soap(FACTORY, "GetPrices"),
        Json("GET /api/prices"),
        Command("prices"),
        Library("prices", None, None, None),
    )


def list_maintenance(s: Scene) -> Requests:
    return s.user, Command("maintenance list")


def balance(s: Scene) -> Requests:
    return s.user, Soap(ADMIN, "ListAccounts"), Json("GET /api/accounts"), Command("balance"), Library("accounts", {})


def statement(s: Scene) -> Requests:
    start, end = s.past()
    period = {"currency": "EUR", "from": start, "until": end}
    asked = Soap(ADMIN, "GetStatement", Currency="EUR", From=start, Until=end)
    return (
        s.user,
        asked,
        Json("GET /api/statement", **period),
        Command("statement", **period),
        Library("statement", period),
    )


def totals(s: Scene) -> Requests:
    start, end = s.past()
    period = {"from": start, "until": end}
    return (
        s.admin,
        Soap(ADMIN, "GetTotals", From=start, Until=end),
        Json("GET /api/totals", **period),
        Command("totals", **period),
        Library("totals", period),
    )


def usage_records(s: Scene) -> Requests:
    start, end = s.past(1)
    period = {"from": start, "until": end}
    return (
        s.user,
        Soap(ADMIN, "GetUsageRecords", From=start, Until=end),
        Command("usage", **period),
        Library("usage_records", period),
    )


def usage_records_of_one_who_has_none(s: Scene) -> Requests:
    return s.boss, Soap(ADMIN, "GetUsageRecords"), Command("usage"), Library("usage_records", {})


def glue(s: Scene) -> Requests:
    return s.user, Soap(ADMIN, "GetGlue"), Command("glue"), Library("glue")


def bes_attributes(s: Scene) -> Requests:
    return s.boss, Soap("BESFactory", "bes:GetFactoryAttributesDocument")


def bes_statuses(s: Scene) -> Requests:
    return s.user, s.about_activity("GetActivityStatuses", s.any("kind = 1"))


def bes_documents(s: Scene) -> Requests:
    return s.user, s.about_activity("GetActivityDocuments", s.any("kind = 1"))


def trail(s: Scene) -> Requests:
    return s.admin, Soap(ADMIN, "GetTrail", Limit=25), Command("trail", limit=25), Library("trail", limit=25)


def trail_of_one_user(s: Scene) -> Requests:
    name = s.owner.name
    return s.admin, Soap(ADMIN, "GetTrail", Actor=name), Command("trail", user=name), Library("trail", actor=name)


def trail_of_a_day(s: Scene) -> Requests:
    start, end = s.past(1)
    period = {"from": start, "until": end}
    return s.admin, Soap(ADMIN, "GetTrail", From=start, Until=end), Command("trail", **period), Library("trail", period)


def list_groups(s: Scene) -> Requests:
    return s.boss, Soap("Groups", "ListGroups"), Json("GET /api/groups"), Command("group list"), Library("groups", None)


def show_group(s: Scene) -> Requests:
    return (
        s.boss,
        Soap("Groups", "ListGroups", Group=s.group),
        Json("GET /api/groups", group=s.group),
        Command("group show", s.group),
        Library("groups", s.group),
    )


def group_members(s: Scene) -> Requests:
    asked = Soap("Groups", "ListGroupMembers", Group=s.group)
    return (
        s.boss,
        asked,
        Json("GET /api/groups/{group}/members", group=s.group),
        Command("group members", s.group),
        Library("members", group=s.group),
    )


def group_balance(s: Scene) -> Requests:
    return (
        s.member,
        Soap("Groups", "GetGroupMember"),
        Json("GET /api/membership"),
        Command("group balance"),
        Library("member", None, None),
    )


def group_report(s: Scene) -> Requests:
    (start, end), summed = s.past(), s.choice([True, False])
    period = {"from": start, "until": end} | ({"by_member": True} if summed else {})
    asked = Soap("Groups", "GetGroupUse", Group=s.group, From=start, Until=end, ByMember=summed)
    return (
        s.boss,
        asked,
        Json("GET /api/groups/{group}/uses", group=s.group, **period),
        Command("group report", s.group, **period),
        Library("group_use", group=s.group, **period),
    )


def group_report_of_one_who_has_none(s: Scene) -> Requests:
    values = {"group": s.group, "member": s.boss.name}
    asked = Soap("Groups", "GetGroupUse", Group=s.group, Member=s.boss.name, ByMember=False)
    return (
        s.boss,
        asked,
        Json("GET /api/groups/{group}/uses", **values),
        Command("group report", *values.values()),
        Library("group_use", values),
    )


def list_templates(s: Scene) -> Requests:
    return (
        s.user,
        Soap(ADMIN, "ListTemplates"),
        Json("GET /api/templates"),
        Command("template list"),
        Library("list_templates", False),
    )


def get_template(s: Scene) -> Requests:
    name = s.choice(["batch", "reservation", "service"])
    return (
        s.user,
        Soap(ADMIN, "GetTemplate", Name=name),
        Json("GET /api/templates/{name}", name=name),
        Command("template show", name),
        Library("get_template", name, 0),
    )


def make_template(s: Scene) -> Requests:
    name = s.choice(["batch", "reservation"])
    return (
        s.user,
        Soap(FACTORY, "MakeTemplate", Name=name),
        Command("template make", name),
        Library("make_template", name, None),
    )


def lint_a_template(s: Scene) -> Requests:
    return s.admin, Json("GET /api/lint/{name}", name="service"), Command("template lint", "service")


def lint_a_file(s: Scene) -> Requests:
    return s.admin, Json("POST /api/lint", xml=s.template("draft"))


def compare_templates(s: Scene) -> Requests:
    return s.admin, Command("template diff", "service", "service")


def export_templates(s: Scene) -> Requests:
    return (
        s.admin,
        Soap(ADMIN, "GetSchemas"),
        Command("template export", s.site.folder / s.word()),
        Library("get_schemas", lambda *_: None, None),
    )


def list_users(s: Scene) -> Requests:
    return s.admin, Soap(ADMIN, "ListUsers"), Json("GET /api/users"), Command("user list"), Library("list_users")


def api_routes(s: Scene) -> Requests:
    return s.user, Json("GET /api")


def api_description(s: Scene) -> Requests:
    return s.user, Json("GET /api/openapi.yaml")
