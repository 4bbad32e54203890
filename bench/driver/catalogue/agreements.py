"""Operations that make, change and end agreements."""

import base64
import time

from bookings import moment
from soap import job_offer
from talks import Talk, proposal

from .. import libwsag
from ..interfaces import Command, Json, Library, Requests, Soap
from ..scene import ADMIN, FACTORY, PENDING, Scene, as_file, document, need


def create_a_service(s: Scene) -> Requests:
    offer = s.service_offer()
    return (
        s.user,
        Soap(FACTORY, "wsag:CreateAgreementInput", offer),
        Json("POST /api/agreements", xml=offer),
        Command("offer", s.file(offer)),
        Library("offer", *document(offer), None),
    )


def create_a_pending_one(s: Scene) -> Requests:
    offer = s.service_offer()
    return (
        s.user,
        Soap(PENDING, "wsag:CreatePendingAgreementInput", offer),
        Command("offer", s.file(offer), pending=True),
        Library("offer", *document(offer), pending=True),
    )


def reserve(s: Scene) -> Requests:
    start, seconds, cpus = slot = s.slot()
    asked = Soap(FACTORY, "wsag:CreateAgreementInput", s.reservation_offer(slot=slot))
    posted = Json(
        "POST /api/agreements",
        template="reservation",
        values={"start": start, "duration": f"PT{seconds}S", "cpus": cpus},
    )
    return (
        s.user,
        asked,
        posted,
        Command("reserve", cpus=cpus, from_=start, for_=f"{seconds}s"),
        Library("reserve", {"start": start, **need(cpus, seconds)}, None),
    )


def reserve_for_a_group(s: Scene) -> Requests:
    return s.member, *reserve(s)[1:]


def submit_a_job(s: Scene) -> Requests:
    start, offer = s.slot()[0], s.job_offer()
    asked, job = Soap(FACTORY, "wsag:CreateAgreementInput", offer), {"command": ["true"], "booking": {"start": start}}
    return (
        s.user,
        asked,
        Json("POST /api/agreements", xml=offer),
        Command("run", "true", start=start),
        Library("run", job, None),
    )


def bes_create(s: Scene) -> Requests:
    return s.user, Soap(
        "BESFactory", "bes:CreateActivity", f"<bes:ActivityDocument>{s.job_description()}</bes:ActivityDocument>"
    )


def bes_terminate(s: Scene) -> Requests:
    return s.user, s.about_activity("TerminateActivities", s.create(s.job_offer()))


def book_a_sandbox(s: Scene) -> Requests:
    start = s.slot()[0]
    return s.user, Command("sandbox", from_=start), Library("make_sandbox", {"start": start}, None)


def bind(s: Scene) -> Requests:
    start = s.slot()[0]
    reservation = s.create(s.reservation_offer(slot=(start, 3600, 1)))
    task = s.create(job_offer("true", s.word(), start, Deadline="P40D"))
    return (
        s.user,
        Command("bind", reservation, task, cpus=1),
        Library("bind", task, 0, {"reservation": reservation, **need(1, 0)}, None),
    )


def book_a_transfer(s: Scene) -> Requests:
    start, name = moment(int(time.time()) + s.randrange(1800, 2700)), s.word()
    ends = {"source": {"agreement": s.sandbox, "place": "kept"}, "target": {"agreement": s.sandbox, "place": name}}
    return (
        s.user,
        Command("transfer", f"{s.sandbox}:kept", f"{s.sandbox}:{name}", start=start),
        Library("transfer", {**ends, "booking": {"start": start}}, None),
    )


def import_an_agreement(s: Scene) -> Requests:
    offer, owner = s.service_offer(), s.user.name
    asked = Soap(ADMIN, "ImportAgreement", Owner=owner, File=as_file(offer))
    return (
        s.admin,
        asked,
        Command("agreement import", s.file(offer), owner=owner),
        Library("import", owner, *document(offer)),
    )


def hold(s: Scene) -> Requests:
    offer = s.reservation_offer()
    return (
        s.admin,
        Soap(PENDING, "PlaceHold", offer, Hold="PT1H"),
        Command("offer", s.file(offer), hold="1h"),
        Library("offer", *document(offer), hold=3600),
    )


def commit(s: Scene) -> Requests:
    one = s.hold()
    return (
        s.user,
        Soap(f"Agreement/{one}", "Commit"),
        Json("POST /api/agreements/{id}/commit", id=one),
        Command("commit", one),
        Library("commit", one),
    )


def abort(s: Scene) -> Requests:
    s.hold(name := s.word())
    return s.user, Soap(PENDING, "Abort", AgreementId=name)


def draft_a_change(s: Scene) -> Requests:
    return s.user, Library("draft_change", s.create(s.reservation_offer()), longer=60)


def extend(s: Scene) -> Requests:
    one = s.create(s.reservation_offer())
    return s.user, Command("extend", one, by="1m"), Library("change", one, {"longer": 60}, None)


def propose(s: Scene) -> Requests:
    one = s.create(s.reservation_offer(), s.admin)
    return (
        s.admin,
        Command("propose", one, by="1m", reason="more time"),
        Library("change", one, {"longer": 60}, hold=3600, proposal="more time"),
    )


def accept(s: Scene, agreed: bool = True) -> Requests:
    one = s.proposal()
    asked, posted = Soap(f"Agreement/{one}", "Decide", Accept=agreed), Json(
        "POST /api/agreements/{id}/decision", id=one, accept=agreed
    )
    return s.user, asked, posted, Command("accept" if agreed else "reject", one), Library("decide", one, agreed, None)


def reject(s: Scene) -> Requests:
    return accept(s, False)


def release(s: Scene) -> Requests:
    one = s.create(s.reservation_offer())
    return s.user, Soap(f"Agreement/{one}", "Release"), Command("release", one), Library("release", one, None)


def terminate(s: Scene) -> Requests:
    one = s.create(s.reservation_offer())
    return (
        s.user,
        Soap(f"Agreement/{one}", "wsag:TerminateInput"),
        Json("POST /api/agreements/{id}/terminate", id=one),
        Command("terminate", one),
        Library("terminate", one, None),
    )


def destroy(s: Scene) -> Requests:
    one = s.ended()
    return s.user, Soap(f"Agreement/{one}", "rl:Destroy"), Command("destroy", one), Library("destroy", one)


def measure(s: Scene) -> Requests:
    one, value = s.any("kind = 0 AND ended = 0"), f"{s.uniform(99.9, 100):.3f}"
    sample = {"name": "availability", "value": value}
    asked = Soap(f"Agreement/{one}", "Measure", Sample={"Name": "availability", "Value": value})
    return (
        s.admin,
        asked,
        Json("POST /api/agreements/{id}/samples", id=one, **sample),
        Command("measure", one, f"availability={value}"),
        Library("measure", one, [sample], 1),
    )


def export_a_contract(s: Scene) -> Requests:
    return (
        s.user,
        Soap(f"Agreement/{s.contract}", "GetContract"),
        Command("contract export", s.contract),
        Library("export_contract", s.contract),
    )


def upload(s: Scene) -> Requests:
    name, text = s.word(), s.randbytes(5000).hex()
    asked, path = Soap(
        f"Agreement/{s.sandbox}", "WriteFile", Path=name, Offset=0, Data=base64.b64encode(text.encode()).decode()
    ), s.file(text)
    return (
        s.user,
        asked,
        Command("upload", s.sandbox, path, name),
        Library("upload", s.sandbox, place=str(path), name=name),
    )


def download(s: Scene) -> Requests:
    asked, path = Soap(f"Agreement/{s.sandbox}", "ReadFile", Path="kept", Offset=0), s.file()
    return (
        s.user,
        asked,
        Command("download", s.sandbox, "kept", path),
        Library("download", s.sandbox, place=str(path), name="kept"),
    )


def link(s: Scene) -> Requests:
    until = moment(int(time.time()) + 600)
    return (
        s.user,
        Soap(f"Agreement/{s.sandbox}", "LinkFile", Path="kept", Until=until),
        Command("link", s.sandbox, "kept"),
        Library("link", s.sandbox, "kept", until),
    )


def subscribe(s: Scene) -> Requests:
    receiver = s.neighbour.address
    asked = Soap(
        f"Agreement/{s.quiet}",
        "wsnt:Subscribe",
        f"<wsnt:ConsumerReference><wsa:Address>{receiver}</wsa:Address></wsnt:ConsumerReference>",
    )
    return (
        s.admin,
        asked,
        Command("subscribe", receiver, s.quiet),
        Library("subscribe", receiver=receiver, agreement=s.quiet),
    )


def list_subscriptions(s: Scene) -> Requests:
    return s.admin, Soap(FACTORY, "ListSubscriptions"), Command("subscriptions"), Library("list_subscriptions")


def renew_a_subscription(s: Scene) -> Requests:
    one = s.subscription()
    asked = Soap(f"SubscriptionManager/{one}", "wsnt:Renew", "<wsnt:TerminationTime>PT1H</wsnt:TerminationTime>")
    return s.admin, asked, Command("resubscribe", one, for_="1h"), Library("resubscribe", one, 3600)


def unsubscribe(s: Scene) -> Requests:
    one = s.subscription()
    return (
        s.admin,
        Soap(f"SubscriptionManager/{one}", "wsnt:Unsubscribe"),
        Command("unsubscribe", one),
        Library("unsubscribe", one),
    )


def begin_a_negotiation(s: Scene) -> Requests:
    context = "<neg:NegotiationType><neg:Negotiation/></neg:NegotiationType><neg:AgreementResponder>NegotiationResponder</neg:AgreementResponder>"
    return s.admin, Soap(
        "NegotiationFactory",
        "neg:InitiateNegotiationInput",
        f"<neg:NegotiationContext>{context}</neg:NegotiationContext>",
    )


def negotiate(s: Scene, message: str = "neg:NegotiateInput") -> Requests:
    return s.admin, Soap(Talk(s.admin).address.partition("/services/")[2], message, proposal(s.reservation_offer()))


def advertise(s: Scene) -> Requests:
    return negotiate(s, "neg:AdvertiseInput")


def end_a_negotiation(s: Scene) -> Requests:
    return s.admin, Soap(Talk(s.admin).address.partition("/services/")[2], "neg:TerminateInput")


def negotiate_and_agree(s: Scene) -> Requests:
    offer = s.reservation_offer()
    return (
        s.user,
        Command("negotiate", offer=s.file(offer), max_price=100),
        Library("offer", *document(offer), negotiation={"max_price": "100"}),
    )


def alliance_quote(s: Scene) -> Requests:
    cpus = s.randint(1, 8)
    asked = Soap("Alliance", "QuoteRequest", Application=s.catalogued, Cpus=cpus)
    return (
        s.user,
        asked,
        Command("alliance quote", s.catalogued, cpus=cpus),
        Library("alliance_quote", application=s.catalogued, cpus=cpus),
    )


def alliance_offer(s: Scene) -> Requests:
    offer = s.job_offer()
    return (
        s.admin,
        Soap("Alliance", "Offer", offer, Hold="PT1H"),
        Command("alliance offer", s.file(offer)),
        Library("alliance_offer", [offer], hold=3600),
    )


def alliance_choose(s: Scene) -> Requests:
    quote = Library("alliance_quote", application=s.catalogued, cpus=1).ready(s.admin)()
    return (
        s.admin,
        Command("alliance run", s.catalogued, cpus=1),
        Library("alliance_choose", libwsag.item(quote, "matches"), hold=3600),
    )


def alliance_acknowledge(s: Scene, message: str = "AcceptAck", command: str = "alliance acknowledge") -> Requests:
    deal, one = s.deal()
    return (
        s.admin,
        Soap("Alliance", "Tell", Agreement=one, Message=message),
        Command(command, one),
        Library("alliance_say", deal, message, None),
    )


def alliance_terminate(s: Scene) -> Requests:
    return alliance_acknowledge(s, "Terminate", "alliance terminate")


def alliance_show(s: Scene) -> Requests:
    _, one = s.deal()
    return (
        s.admin,
        Soap("Alliance", "Tell", Agreement=one),
        Command("alliance show", one),
        Library("alliance_resume", one),
    )


def alliance_listen(s: Scene) -> Requests:
    return s.admin, Library("alliance_listen", s.deal()[0], 0)


def plan_a_workflow(s: Scene) -> Requests:
    text = s.workflow()
    return (
        s.user,
        Soap("Workflows", "PlanWorkflow", File=as_file(text)),
        Command("workflow plan", s.file(text)),
        Library("plan_workflow", xml=text, size=len(text)),
    )


def run_a_workflow(s: Scene) -> Requests:
    text = s.workflow()
    return (
        s.admin,
        Soap("Workflows", "RunWorkflow", File=as_file(text)),
        Command("workflow run", s.file(text)),
        Library("run_workflow", xml=text, size=len(text)),
    )


def show_a_workflow(s: Scene) -> Requests:
    one = s.once(Scene.reserved_workflow)
    return (
        s.admin,
        Soap("Workflows", "GetWorkflow", Id=one),
        Json("GET /api/workflows/{id}", id=one),
        Command("workflow status", one),
        Library("get_workflow", one),
    )


def list_workflows(s: Scene) -> Requests:
    return (
        s.admin,
        Soap("Workflows", "ListWorkflows"),
        Json("GET /api/workflows"),
        Command("workflow list"),
        Library("list_workflows", None),
    )


def cancel_a_workflow(s: Scene) -> Requests:
    one = s.reserved_workflow()
    return (
        s.admin,
        Soap("Workflows", "CancelWorkflow", Id=one),
        Json("POST /api/workflows/{id}/cancel", id=one),
        Command("workflow cancel", one),
        Library("cancel_workflow", one, None),
    )
