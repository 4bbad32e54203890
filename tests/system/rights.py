"""Who may do what. A row is one act, with its request in each interface that has it."""

import base64

import flows
import jsdl
from bookings import claim_offer, moment, with_content
from deals import later
from interfaces import Call, Command, Json, Page, Soap
from scene import ADMIN, ANYONE, DAY, GUEST, MANAGERS, NAMES, OWNER, PARTIES, PARTNER, TOMORROW, USERS, Scene
from soap import elements, expiring, renamed, service_offer, template
from talks import proposal, reference

MONITOR = {"monitor"}
BIDDERS = USERS - OWNER
FROM, UNTIL, FAR = (moment(seconds)[:19] + "Z" for seconds in (TOMORROW - 2 * DAY, TOMORROW + 2 * DAY, TOMORROW + 300 * DAY))
PERIOD = {"from": FROM, "until": UNTIL}
FACTORY, PENDING, ADMINISTRATION = "AgreementFactory", "PendingAgreementFactory", "Administration"
NEED = elements(Booking=elements(Resource="cpus", Amount=1), Duration="PT1H")
LOGIN = f"--user {NAMES['partner']} --token-file token --ca ca.pem"

# These call no site, or only hold a connection or an answer.
LOCAL = {"check", "convert", "replay", "template new", "contract verify", "match check", "auction verify", "logout"}
LOCAL |= {"wsag_client_open", "wsag_client_close", "wsag_client_check_negotiation", "wsag_verify_contract", "wsag_verify_auction"}
LOCAL |= {f"wsag_record_{name}" for name in ("text", "number", "child", "count", "item", "json", "free")}
LOCAL |= {"wsag_error_clear", "wsag_code_name"}


class Row:
    """
    shows     for things of the scene, the roles whose answer has them
    reveals   things that the allowed may learn of here, though nowhere else
    refusal   what the other users get, if it is not Forbidden or NotFound
    outcome   what the allowed get, if the act cannot succeed in the scene
    then      undoes the act
    """

    def __init__(self, allowed, *requests, shows={}, reveals=(), refusal=None, outcome="OK", then=None):
        self.allowed, self.requests, self.shows, self.outcome, self.then = allowed, requests, shows, outcome, then
        self.reveals = dict.fromkeys(reveals, allowed) | shows
        self.refusals = {refusal} if refusal else {"Forbidden", "NotFound"}


def properties(address, name):
    return (
        Soap(address, "rp:GetResourceProperty", name),
        Soap(address, "rp:GetMultipleResourceProperties", f"<rp:ResourceProperty>{name}</rp:ResourceProperty>"),
        Soap(address, "rp:QueryResourceProperties", '<rp:QueryExpression Dialect="http://www.w3.org/TR/1999/REC-xpath-19991116">count(*)</rp:QueryExpression>'),
    )


def subscribe(address):
    return Soap(address, "wsnt:Subscribe", "<wsnt:ConsumerReference><wsa:Address>$hook</wsa:Address></wsnt:ConsumerReference>")


def activity(operation, name):
    return Soap("BESFactory", f"bes:{operation}", f"<bes:ActivityIdentifier><wsa:Address>$address/services/Agreement/${name}</wsa:Address></bes:ActivityIdentifier>")


def negotiate(kind):
    context = f"<neg:NegotiationType>{kind}</neg:NegotiationType><neg:AgreementResponder>NegotiationResponder</neg:AgreementResponder>"
    return Soap("NegotiationFactory", "neg:InitiateNegotiationInput", f"<neg:NegotiationContext>{context}</neg:NegotiationContext>")


def create(offer, more=""):
    return Soap(FACTORY, "wsag:CreateAgreementInput", offer + more)


def file(text):
    return elements(Name="file.xml", Content=base64.b64encode(text.encode()).decode())


FLOW = file(flows.workflow(flows.task("a"), Start="1d", Deadline="2d"))
FOREIGN = file(expiring(service_offer(), DAY))
ACTIVITY = jsdl.job(jsdl.shell("true")) + '<Schedule xmlns="urn:wsag:terms:1"><Start>P1D</Start><Deadline>P2D</Deadline></Schedule>'
MEMBERS_AGREEMENTS = "spare_job done ended service unwatched reservation spare_reservation claim held proposal sandbox signed deal".split()
LATER = '.start = "P1D", .length = 60'
ONE_CPU = ".amounts = CPU, .length = 60"

PLAIN_PATHS = [
    Row(
        ANYONE,
        Page("/"),
        Page("/healthz"),
        Page("/readyz"),
        Page("/services/AgreementFactory?wsdl"),
        Json("GET /api"),
        Json("GET /api/openapi.yaml"),
    ),
    Row(MONITOR | ADMIN, Page("/metrics")),
    Row(ANYONE, Page("/files/$link")),
    Row(set(), Page("/files/$unsealed_link")),
]

LOGGING_IN = [
    Row(
        USERS,
        Soap(ADMINISTRATION, "WhoAmI"),
        Json("GET /api/session"),
        Json("DELETE /api/session"),
        Json("POST /api/session", name="$me", token="$my_token"),
        Command("whoami"),
        Command("login $address --user $me --ca ca.pem"),
        Call("whoami(&out, client)"),
    ),
    Row(
        PARTIES,
        Soap(ADMINISTRATION, "ResetToken", Name="$owner"),
        Json("POST /api/users/{name}/token", name="$owner"),
        Command("user reset $owner"),
        Call("reset_token(&out, client, $owner, NULL)"),
        Soap(ADMINISTRATION, "RevokeUser", Name="$owner"),
        Json("DELETE /api/users/{name}/token", name="$owner"),
        Command("user revoke $owner"),
        Call("revoke_user(client, $owner)"),
        then=Scene.readmit_owner,
    ),
    Row(set(), Soap(ADMINISTRATION, "ResetToken", Name="admin"), Soap(ADMINISTRATION, "RevokeUser", Name="admin")),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "AddUser", Name="$new"),
        Json("POST /api/users", name="$new"),
        Command("user add $new"),
        Call("add_user(&out, client, $new, false, NULL, NULL)"),
    ),
    Row(ADMIN, Soap(ADMINISTRATION, "ListUsers"), Json("GET /api/users"), Command("user list"), Call("list_users(&out, client)")),
]

TEMPLATES = [
    Row(USERS, *properties(FACTORY, "wsag:Template"), *properties(PENDING, "wsag:Template")),
    Row(
        USERS,
        Soap(ADMINISTRATION, "ListTemplates"),
        Json("GET /api/templates"),
        Command("template list"),
        Call("list_templates(&out, client, true)"),
    ),
    Row(
        USERS,
        Soap(ADMINISTRATION, "GetTemplate", Name="service"),
        Json("GET /api/templates/{name}", name="service"),
        Command("template show service"),
        Command("template diff service service"),
        Command("template lint service"),
        Call('get_template(&out, client, "service", 0)'),
    ),
    Row(USERS, Soap(FACTORY, "MakeTemplate", Name="service"), Command("template make service"), Call('make_template(&out, client, "service", NULL)')),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "AddTemplate", "$template"),
        Json("POST /api/templates", xml="$template"),
        Command("template add template.xml"),
        Call("add_template(&out, client, XML($template))"),
    ),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "RetireTemplate", Name="$spare_template"),
        Json("DELETE /api/templates/{name}", name="$spare_template"),
        Command("template retire $spare_template"),
        Call("retire_template(client, $spare_template)"),
    ),
    Row(ADMIN, Json("GET /api/lint/{name}", name="service"), Json("POST /api/lint", xml="$template")),
    Row(ADMIN, Soap(ADMINISTRATION, "GetSchemas"), Command("template export $new"), Call("get_schemas(client, pass_over, NULL)")),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "RestoreTemplate", Template=elements(Name="old", TemplateId=1, Version=1, Added=FROM, AddedBy="admin"), File=file(renamed(template("service"), "old"))),
        Command("template import exported"),
        Call(f'restore_template(&changed, client, &(wsag_template_version_t){{"copy", "1", 1, "{FROM}", "admin"}}, XML($template))'),
    ),
]

CAPACITY = [
    Row(USERS, Soap(FACTORY, "FindSlots", NEED), Command("slots --cpus 1 --for 1h"), Call(f"find_slots(&out, client, OPTIONS(slot, {ONE_CPU}))")),
    Row(
        USERS,
        Soap(FACTORY, "GetCalendar", From=FROM, Until=UNTIL, Steps=2),
        Json("GET /api/calendar", **PERIOD, steps=2),
        Command("calendar --for 3d"),
        Command("maintenance list"),
        Call(f'calendar(&out, client, "{FROM}", "{UNTIL}", 2, NULL)'),
    ),
    Row(OWNER | GUEST, Soap(FACTORY, "FindSlots", NEED, Reservation="$reservation")),
    Row(
        PARTIES | GUEST,
        Soap(FACTORY, "GetCalendar", From=FROM, Until=UNTIL, Steps=2, Reservation="$reservation"),
        Json("GET /api/calendar", **PERIOD, steps=2, reservation="$reservation"),
    ),
    Row(USERS, Soap(FACTORY, "GetPrices"), Json("GET /api/prices"), Command("prices"), Call("prices(&out, client, NULL, NULL, NULL)")),
    Row(USERS, Soap(ADMINISTRATION, "GetGlue"), Command("glue"), Call("glue(&out, client)")),
    Row(ADMIN, Json("GET /api/utilisation", **PERIOD, steps=2), Json("GET /api/risks")),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "AddMaintenance", Start="2100-01-01T00:00:00Z", End="2100-01-02T00:00:00Z"),
        Json("POST /api/maintenance", start="2100-02-01T00:00:00Z", end="2100-02-02T00:00:00Z"),
        Command("maintenance add --from 2100-03-01 --for 1h"),
        Call('add_maintenance(&out, client, "2100-04-01T00:00:00Z", "2100-04-02T00:00:00Z", NULL, false)'),
    ),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "RemoveMaintenance", Number="$maintenance"),
        Json("DELETE /api/maintenance/{number}", number="$maintenance"),
        Command("maintenance remove $maintenance"),
        Call("remove_maintenance(client, atoi($maintenance))"),
    ),
]

MAKING_AGREEMENTS = [
    Row(
        USERS,
        create("$offer"),
        Soap(PENDING, "wsag:CreatePendingAgreementInput", "$offer"),
        Soap(PENDING, "PlaceHold", service_offer("$new"), Hold="PT30M"),
        Soap("BESFactory", "bes:CreateActivity", f"<bes:ActivityDocument>{ACTIVITY}</bes:ActivityDocument>"),
        Json("POST /api/quotes", template="service"),
        Json("POST /api/agreements", template="service"),
        Command("offer offer.xml"),
        Command("run --start 1d true"),
        Command("reserve --from 1d"),
        Command("sandbox --from 1d"),
        Command("negotiate --cpus 1 --from 1d --for 1h"),
        Call("offer(&out, client, XML($offer), NULL)"),
        Call(f'run(&out, client, OPTIONS(job, LIST("true"), .booking = {{{LATER}}}), NULL)'),
        Call(f"reserve(&out, client, OPTIONS(booking, {LATER}), NULL)"),
        Call(f"make_sandbox(&out, client, OPTIONS(booking, {LATER}), NULL)"),
    ),
    Row(
        OWNER | GUEST,
        create(claim_offer("$reservation", "true", 60)),
        Json("POST /api/agreements", template="batch", values={"claim": "$reservation", "deadline": "P2D"}),
    ),
    Row(OWNER, create(with_content(later(), Relations="<wt:DependsOn>$job</wt:DependsOn>"))),
    Row(OWNER, Call('run(&out, client, OPTIONS(job, LIST("true"), .sandbox = $sandbox, .booking = {.start = "PT30M", .length = 60}), NULL)')),
    Row(
        OWNER,
        Command("bind $reservation $spare_job --cpus 1"),
        Call("bind(&out, client, $spare_job, 0, OPTIONS(booking, .amounts = CPU, .reservation = $reservation), NULL)"),
    ),
    Row(
        OWNER,
        Command("transfer $sandbox:file $sandbox:copy --start 30m --rate 1Mbit/s"),
        Call('transfer(&out, client, OPTIONS(transfer, {$sandbox, "file"}, {$sandbox, "copy"}, .rate = 1000000, .booking = {.start = "PT30M"}), NULL)'),
    ),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "ImportAgreement", Owner=NAMES["other"], File=FOREIGN),
        Command(f"agreement import foreign.xml --owner {NAMES['other']}"),
        Call(f'import(&out, client, "{NAMES["guest"]}", XML($foreign))'),
    ),
]

READING_AGREEMENTS = [
    Row(
        USERS,
        Soap(FACTORY, "ListAgreements", Limit=1000),
        Soap(PENDING, "ListAgreements", Limit=1000),
        Json("GET /api/agreements", limit=1000),
        Json("GET /api/bookings", **PERIOD, limit=1000),
        Command("ls"),
        Call("list(&out, client, OPTIONS(list, .limit = 1000))"),
        Soap("BESFactory", "bes:GetFactoryAttributesDocument"),
        shows={"job": PARTIES},
    ),
    Row(USERS, Soap(FACTORY, "ListAgreements", IdPrefix="$job"), Soap(FACTORY, "ListAgreements", AgreementId="$job_name"), shows={"job": PARTIES}),
    Row(
        PARTIES,
        Soap(FACTORY, "ListAgreements", Owner="$owner"),
        Json("GET /api/agreements", owner="$owner"),
        Json("GET /api/bookings", **PERIOD, owner="$owner"),
    ),
    Row(
        PARTIES,
        *properties("Agreement/$job", "wsag:Terms"),
        *properties("AgreementState/$job", "wsag:AgreementState"),
        Soap("Agreement/$service", "Describe"),
        activity("GetActivityStatuses", "job"),
        activity("GetActivityDocuments", "job"),
        Json("GET /api/agreements/{id}", id="$job"),
        Json("GET /api/agreements/{id}/terms", id="$job"),
        Json("GET /api/agreements/{id}/series", id="$service"),
        Command("show $job"),
        Command("wait $done"),
        Call("describe(&out, client, $job)"),
        Call("watch(&out, client, $job, 0, 1)"),
    ),
    Row(PARTIES | GUEST, Soap("Agreement/$reservation", "Describe"), Json("GET /api/agreements/{id}", id="$reservation"), shows={"claim": PARTIES}),
    Row(
        PARTIES | GUEST,
        *properties("Agreement/$reservation", "wsag:Terms"),
        Soap("Agreement/$reservation", "Watch"),
        Soap("Agreement/$reservation", "Explain"),
    ),
    Row(
        PARTIES,
        Soap("Agreement/$done", "ReadOutput", Stream="output", Offset=0),
        Json("GET /api/agreements/{id}/output", id="$done"),
        Command("logs $done"),
        Call('read(&text, &size, client, $done, "output", 0)'),
    ),
    Row(
        PARTIES,
        Soap("Agreement/$service", "Explain"),
        Json("GET /api/agreements/{id}/violations", id="$service"),
        Command("explain $service"),
        Call("explain(&out, client, $service, NULL, 0)"),
    ),
    Row(
        USERS,
        Soap(ADMINISTRATION, "GetUsageRecords"),
        Command("usage"),
        Call("usage_records(&out, client, OPTIONS(usage, .limit = 100))"),
        shows={"done": PARTIES},
    ),
    Row(PARTIES, Soap(ADMINISTRATION, "GetUsageRecords", Job="$done"), Soap(ADMINISTRATION, "GetUsageRecords", Owner="$owner")),
]

CHANGING_AGREEMENTS = [
    Row(
        PARTIES,
        Soap("Agreement/$spare_reservation", "wsag:TerminateInput"),
        activity("TerminateActivities", "spare_job"),
        Json("POST /api/agreements/{id}/terminate", id="$spare_reservation"),
        Command("terminate $spare_reservation"),
        Call("terminate(client, $spare_reservation, NULL)"),
    ),
    Row(PARTIES, Soap("Agreement/$ended", "rl:Destroy"), Command("destroy $ended"), Call("destroy(client, $ended)")),
    Row(
        ADMIN,
        Soap("Agreement/$undecided", "Decide", Accept="true"),
        Json("POST /api/agreements/{id}/decision", id="$undecided", accept=True),
        Command("accept $undecided"),
        Command("reject $undecided"),
        Call("decide(client, $undecided, true, NULL)"),
    ),
    Row(
        OWNER,
        Soap("Agreement/$held", "Commit"),
        Json("POST /api/agreements/{id}/commit", id="$held"),
        Command("commit $held"),
        Call("commit(client, $held)"),
    ),
    Row(OWNER, Soap("Agreement/$proposal", "Commit")),
    Row(OWNER, Soap(PENDING, "Abort", AgreementId="$held_name"), refusal="OK"),
    Row(
        OWNER,
        Soap("Agreement/$spare_reservation", "Release"),
        Command("release $spare_reservation"),
        Call("release(&out, client, $spare_reservation, NULL)"),
    ),
    Row(
        OWNER,
        create("$shared_offer", elements(Supersedes="$spare_reservation")),
        negotiate(f"<neg:Renegotiation>{reference('ResponderAgreementEPR', '$address/services/Agreement/$reservation')}</neg:Renegotiation>"),
        Command("extend $spare_reservation --by 1h"),
        Call("change(&out, client, $spare_reservation, &(wsag_change_t){.longer = 60}, NULL)"),
    ),
    Row(PARTIES, Call("draft_change(&out, client, $job, &(wsag_change_t){.longer = 60})")),
    Row(
        ADMIN,
        Soap(PENDING, "wsag:CreatePendingAgreementInput", "$shared_offer", Hold="PT30M", Supersedes="$spare_reservation", Proposal="why"),
        Command("propose $spare_reservation --by 1h --reason why"),
    ),
    Row(
        MONITOR | ADMIN,
        Soap("Agreement/$service", "Measure", Sample=elements(Name="up", Value="true")),
        Json("POST /api/agreements/{id}/samples", id="$service", name="up", value=True),
        Command("measure $service up=true"),
        Call('measure(&out, client, $service, &(wsag_observation_t){"up", "true"}, 1)'),
    ),
    Row(ADMIN, Soap("Agreement/$unwatched", "Measure", Sample=elements(Name="availability", Value=100))),
]

FILES = [
    Row(
        OWNER,
        Soap("Agreement/$sandbox", "WriteFile", Path="written", Offset=0, Data="YQ=="),
        Command("upload $sandbox note"),
        Call('upload(client, $sandbox, &(wsag_file_t){"note", "note"})'),
    ),
    Row(
        PARTIES,
        Soap("Agreement/$sandbox", "ReadFile", Path="file", Offset=0),
        Command("download $sandbox file got"),
        Call('download(client, $sandbox, &(wsag_file_t){"got", "file"})'),
    ),
    Row(
        OWNER,
        Soap("Agreement/$sandbox", "LinkFile", Path="file", Until=UNTIL),
        Command("link $sandbox file"),
        Call(f'link(&out, client, $sandbox, "file", "{UNTIL}")'),
    ),
]

NOTIFICATIONS = [
    Row(USERS, subscribe(FACTORY), subscribe(PENDING), Soap(FACTORY, "Watch")),
    Row(PARTIES, subscribe("Agreement/$job"), Command("subscribe $hook $job"), Call("subscribe(&out, client, OPTIONS(subscription, $hook, $job))")),
    Row(PARTIES, Soap("Agreement/$done", "Watch"), Command("watch $done"), Call("events(&out, client, $done, NULL, 0)")),
    Row(OWNER, Soap(FACTORY, "Watch", Position="$position")),
    Row(
        USERS,
        Soap(FACTORY, "ListSubscriptions"),
        Command("subscriptions"),
        Call("list_subscriptions(&out, client)"),
        shows={"subscription": PARTIES},
    ),
    Row(
        PARTIES,
        Soap("SubscriptionManager/$subscription", "wsnt:Renew", "<wsnt:TerminationTime>P1D</wsnt:TerminationTime>"),
        Command("resubscribe $subscription --for 1d"),
        Call("resubscribe(&out, client, $subscription, 3600)"),
        Soap("SubscriptionManager/$spare_subscription", "wsnt:Unsubscribe"),
        Command("unsubscribe $spare_subscription"),
        Call("unsubscribe(client, $spare_subscription)"),
    ),
]

NEGOTIATIONS = [
    Row(USERS, negotiate("<neg:Negotiation/>")),
    Row(OWNER, *properties("Negotiation/$negotiation", "neg:NegotiationContext"), Soap("Negotiation/$spare_negotiation", "neg:TerminateInput")),
    Row(
        OWNER,
        Soap("Negotiation/$negotiation", "neg:NegotiateInput", proposal(service_offer(), name="$new")),
        Soap("Negotiation/$negotiation", "neg:AdvertiseInput", proposal(service_offer(), name="$new")),
    ),
]

ALLIANCE = [
    Row(
        USERS,
        Soap("Alliance", "QuoteRequest", Application="true"),
        Soap("Alliance", "Offer", later()),
        Command("alliance quote true"),
        Command("alliance run --hold 30m true"),
        Command("alliance offer job.xml"),
        Call('alliance_quote(&out, client, OPTIONS(quote, "true"))'),
        Call("alliance_offer(&out, client, LIST($offer), NULL)"),
        Call('alliance_quote(&found, owner, OPTIONS(quote, "true"))', 'alliance_choose(&out, client, wsag_record_item(found, "matches", 0), NULL)'),
    ),
    Row(
        PARTIES,
        Soap("Alliance", "Tell", Agreement="$deal"),
        Command("alliance show $deal"),
        Call("alliance_resume(&out, client, $deal)"),
        Call("alliance_resume(&found, owner, $deal)", "alliance_listen(&out, client, found, 0)"),
    ),
    Row(
        OWNER,
        Soap("Alliance", "Tell", Agreement="$deal", Message="AcceptAck", Heard=4),
        Command("alliance acknowledge $deal"),
        Command("alliance terminate $deal"),
        Call("alliance_resume(&found, owner, $deal)", 'alliance_say(&out, client, found, "AcceptAck", NULL)'),
    ),
    Row(OWNER, Command("alliance revoke $deal"), outcome="Refused"),  # it has been accepted
    Row(USERS, Soap("Alliance", "ListCatalogue"), Command("catalogue list"), Call("catalogue(&out, client, NULL)")),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "AddToCatalogue", Resource=elements(Name="$new", Template="batch", Cpus=1, Memory=1)),
        Command("catalogue add $new --cpus 1 --memory 1G"),
        Command("catalogue import catalogue.csv"),
        Call('catalogue_add(client, &(wsag_resource_t){$new, "batch", 1, 1}, 1)'),
        Soap(ADMINISTRATION, "RemoveFromCatalogue", Name="$spare_resource"),
        Command("catalogue remove $spare_resource"),
        Call("catalogue_remove(client, $spare_resource)"),
    ),
]

CONTRACTS = [
    Row(USERS, Soap(ADMINISTRATION, "GetParties"), Call("parties(&out, client)")),
    Row(
        USERS,
        Soap(ADMINISTRATION, "AddSigner", Certificate="$certificate"),
        Command("signer new"),
        Command("signer add $signer_file"),
        Call("make_signer(&out, client, $new)"),
        Call("add_signer(&out, client, $signer_file, NULL)"),
    ),
    Row(USERS, Soap(ADMINISTRATION, "ListSigners"), shows={"signer": OWNER}),
    Row(
        PARTIES,
        Soap(ADMINISTRATION, "ListSigners", User="$owner"),
        Command("signer list --user $owner"),
        Command("signer export --user $owner"),
        Call("list_signers(&out, client, $owner)"),
    ),
    Row(
        PARTIES,
        Soap(ADMINISTRATION, "WithdrawSigner", Fingerprint="$signer", User="$owner"),
        Command("signer withdraw $signer --user $owner"),
        Call("withdraw_signer(&out, client, $signer, $owner)"),
    ),
    Row(OWNER, Soap(ADMINISTRATION, "WithdrawSigner", Fingerprint="$signer")),
    Row(
        PARTIES,
        Soap("Agreement/$signed", "GetContract"),
        Command("contract export $signed"),
        Call("export_contract(&text, &size, client, $signed)"),
    ),
]

MONEY = [
    Row(
        USERS,
        Soap(ADMINISTRATION, "ListAccounts"),
        Json("GET /api/accounts"),
        Soap(ADMINISTRATION, "GetTotals"),
        Json("GET /api/totals"),
        shows={"granted": PARTIES},
    ),
    Row(
        PARTIES,
        Soap(ADMINISTRATION, "ListAccounts", Account="$owner"),
        Json("GET /api/accounts", account="$owner"),
        Command("balance $owner"),
        Call("accounts(&out, client, OPTIONS(ledger, $owner))"),
        Soap(ADMINISTRATION, "GetStatement", Account="$owner", Currency="EUR"),
        Json("GET /api/statement", account="$owner", currency="EUR"),
        Command("statement $owner"),
        Call('statement(&out, client, OPTIONS(ledger, $owner, "EUR"))'),
        Soap(ADMINISTRATION, "GetTotals", Account="$owner"),
        Json("GET /api/totals", account="$owner"),
        Command("totals $owner"),
        Call("totals(&out, client, OPTIONS(ledger, $owner))"),
    ),
    Row(
        ADMIN,
        *(Soap(ADMINISTRATION, "GetStatement", Account=account, Currency="EUR") for account in ("site:grants", "group:$group", "member:$group/$owner")),
    ),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "Grant", Account="$me", Currency="EUR", Amount=1, Reference="$new"),
        Json("POST /api/grants", account="$me", currency="EUR", amount="1", reference="$new"),
        Command("grant $me 1 EUR"),
        Call('grant(&out, client, OPTIONS(grant, $me, "1", "EUR"))'),
    ),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "SetCredit", Account="$me", Currency="USD", CreditLimit=1),
        Command("credit $me 1 USD"),
        Call('set_credit(&out, client, $me, "USD", "1")'),
    ),
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "Correct", Number="$entry", Amount=2, Reason="why"),
        Command("correct $entry 3 --reason why"),
        Call('correct(&out, client, atoi($entry), "4", "why")'),
    ),
    Row(ADMIN, Soap(ADMINISTRATION, "Audit"), Command("audit"), Call("audit(&out, client)")),
    Row(ADMIN, Soap(ADMINISTRATION, "GetTrail"), Command("trail"), Call("trail(&out, client, OPTIONS(trail, .limit = 50))")),
]

GROUPS = [
    Row(
        ADMIN,
        Soap("Groups", "CreateGroup", Group="$group", Manager=NAMES["manager"]),
        Command("group create $new"),
        Call("create_group(client, $new, NULL, NULL)"),
    ),
    Row(
        ADMIN,
        Soap("Groups", "AllocateToGroup", Group="$group", Money="unlimited"),
        Command("group allocate $group --money unlimited"),
        Call('allocate(client, $group, "unlimited", NULL, NULL)'),
    ),
    Row(
        ADMIN,
        Soap("Groups", "Affiliate", Group="$group", User="$spare_user"),
        Command("group join $group $spare_user"),
        Command("group leave $spare_user"),
        Call("affiliate(client, $group, LIST($spare_user))"),
    ),
    Row(
        ADMIN,
        Soap("Groups", "SetGroupPartner", Group="$group", Provider=NAMES["partner"], Address="$address", Login="nobody", Token="none"),
        Command(f"group provider $group {NAMES['partner']} $address {LOGIN}"),
        Command(f"group manager $remote_group $address {LOGIN}"),
        Call(f'set_partner(client, $group, OPTIONS(partner, "{NAMES["partner"]}", $address, "nobody", "none"))'),
    ),
    Row(
        USERS,
        Soap("Groups", "ListGroups"),
        Json("GET /api/groups"),
        Command("group list"),
        Call("groups(&out, client, NULL)"),
        shows={"group": MANAGERS},
    ),
    Row(MANAGERS, Soap("Groups", "ListGroups", Group="$group"), Json("GET /api/groups", group="$group"), Command("group show $group")),
    Row(
        MANAGERS,
        Soap("Groups", "SetGroupRole", Group="$group", Role=elements(Name="staff")),
        Json("POST /api/groups/{group}/roles", group="$group", name="staff"),
        Command("group role $group staff --cap 1"),
        Call('set_role(client, $group, OPTIONS(member, "staff"))'),
        Soap("Groups", "SetGroupMembers", Group="$group", Member=elements(Name="$new")),
        Json("POST /api/groups/{group}/members", group="$group", name="$new"),
        Command("group set $group $new --budget 1"),
        Command("group import $group members.csv"),
        Call("set_members(&out, client, $group, OPTIONS(member, $new), 1)"),
    ),
    Row(
        MANAGERS,
        Soap("Groups", "ListGroupMembers", Group="$group"),
        Json("GET /api/groups/{group}/members", group="$group"),
        Command("group members $group"),
        Call("members(&out, client, &(wsag_group_query_t){$group})"),
    ),
    Row(
        MANAGERS,
        Soap("Groups", "GetGroupUse", Group="$group", ByMember="false"),
        Json("GET /api/groups/{group}/uses", group="$group"),
        Command("group report $group"),
        Call("group_use(&out, client, &(wsag_group_query_t){$group})"),
        shows={"job": MANAGERS},
        reveals=MEMBERS_AGREEMENTS,
    ),
    Row(OWNER, Soap("Groups", "GetGroupMember"), Json("GET /api/membership")),
    Row(
        MANAGERS | PARTNER,
        Soap("Groups", "GetGroupMember", Group="$group", Member="$owner"),
        Command("group balance $group $owner"),
        Call("member(&out, client, $group, $owner)"),
    ),
    Row(
        MANAGERS,
        Soap("Groups", "TerminateForGroup", Group="$group", Agreement="$spare_job"),
        Json("POST /api/groups/{group}/terminate", group="$group", agreement="$spare_job"),
        Command("group terminate $group $spare_job"),
        Call("terminate_for_group(&out, client, $group, $spare_job, NULL)"),
    ),
    Row(
        set(),
        Soap("Groups", "TerminateForGroup", Group="spare", Agreement="$job"),
        Soap("Groups", "TerminateForGroup", Group="$group", Agreement="$outsiders"),
    ),
    Row(PARTNER, Soap("Groups", "TellManager", Group="$group"), Soap("Groups", "TellProvider", Group="$remote_group")),
]

WORKFLOWS = [
    Row(
        USERS,
        Soap("Workflows", "PlanWorkflow", File=FLOW),
        Soap("Workflows", "RunWorkflow", File=FLOW),
        Command("workflow plan flow.xml"),
        Command("workflow run flow.xml"),
        Call("plan_workflow(&out, client, OPTIONS(workflow, XML($flow)))"),
        Call("run_workflow(&out, client, OPTIONS(workflow, XML($flow)))"),
    ),
    Row(
        USERS,
        Soap("Workflows", "ListWorkflows"),
        Json("GET /api/workflows"),
        Command("workflow list"),
        Call("list_workflows(&out, client, NULL)"),
        shows={"workflow": PARTIES},
    ),
    Row(
        PARTIES,
        Soap("Workflows", "GetWorkflow", Id="$workflow"),
        Json("GET /api/workflows/{id}", id="$workflow"),
        Command("workflow status $workflow"),
        Call("get_workflow(&out, client, $workflow)"),
    ),
    Row(
        PARTIES,
        Soap("Workflows", "CancelWorkflow", Id="$spare_workflow"),
        Json("POST /api/workflows/{id}/cancel", id="$spare_workflow"),
        Command("workflow cancel $spare_workflow"),
        Call("cancel_workflow(client, $spare_workflow, NULL)"),
    ),
]

AUCTIONS = [
    Row(
        USERS,
        Soap("Auctions", "OpenAuction", Terms=elements(Direction="buy", Mechanism="first-price", Closes="PT1H", Reserve=1, Description="it")),
        Call('open_auction(&out, client, OPTIONS(auction, .buying = true, .mechanism = "first-price", .closes = "PT1H", .reserve = "1", .description = "it"))'),
    ),
    Row(
        ADMIN,
        Soap("Auctions", "OpenAuction", Terms=elements(Mechanism="first-price", Closes="PT1H", Lot=elements(Booking=elements(Resource="cpus", Amount=1), Start="P1D", Duration="PT1H"))),
        Command("auction open --cpus 1 --from 1d --for 1h --closes 1h"),
    ),
    Row(USERS, Soap("Auctions", "ListAuctions"), Command("auction list"), Call("list_auctions(&out, client, true, NULL)")),
    Row(
        USERS,
        Soap("Auctions", "GetAuction", Id="$auction"),
        Command("auction show $auction"),
        Call("get_auction(&out, client, $auction, 0, 0)"),
        shows={"sealed_amount": GUEST},
    ),
    Row(
        PARTIES,
        Soap("Auctions", "CloseAuction", Id="$spare_auction"),
        Command("auction close $spare_auction"),
        Call("close_auction(&out, client, $spare_auction)"),
        Soap("Auctions", "CancelAuction", Id="$spare_auction"),
        Command("auction cancel $spare_auction"),
        Call("cancel_auction(client, $spare_auction, NULL)"),
    ),
    Row(PARTIES, Soap("Auctions", "ClaimDeposit", Id="$decided", Reference="bid", Amount=1), Soap("Auctions", "ReleaseDeposits", Id="$decided")),
    Row(
        BIDDERS,
        Soap("Auctions", "PlaceBid", Auction="$spare_auction", Amount=1),
        Command("bid $spare_auction 1"),
        Call('bid(&out, client, OPTIONS(bid, $spare_auction, "1"))'),
    ),
    Row(
        BIDDERS,
        Call("get_auction(&found, owner, $verifiable, 0, 0)", 'commit_bid(&out, client, found, "1", &(wsag_bidder_t){$me, NULL, $new})'),
    ),
    Row(USERS, Call('private_bid(&out, client, OPTIONS(bid, $auction, "1"), &(wsag_private_bidder_t){"one", "."})'), outcome="Signature"),  # it is not private
    Row(GUEST, Soap("Auctions", "RevealBid", Auction="$revealed", Reveal="$reveal")),
    Row(
        GUEST,
        Command("auction reveal $revealed"),
        Call("get_auction(&found, owner, $revealed, 0, 0)", "reveal_bid(&out, client, found, &(wsag_bidder_t){$me, NULL, $guests_bids})"),
    ),
    Row(
        PARTIES | GUEST,
        Soap("Auctions", "GetTranscript", Id="$revealed"),
        Command("auction transcript $revealed"),
        Call("export_transcript(&text, client, $revealed)"),
    ),
    Row(USERS, Soap("Evaluator", "GetEvaluatorKey"), Command("evaluator key"), Call("evaluator_key(&out, client)")),
    Row(PARTNER, Soap("Evaluator", "Evaluate", Charter="$charter", Kind="enrolment", Shown="")),
    Row(USERS, Soap(PENDING, "InviteBid", "$invitation")),
    Row(OWNER, Soap(PENDING, "HardenBid", AgreementId="$pledge", Price=10, HoldFor="PT5M")),
    Row(OWNER, Soap(PENDING, "ReleaseBid", AgreementId="$pledge"), refusal="OK"),
]

OTHER_SITES = [
    Row(
        ADMIN,
        Soap(ADMINISTRATION, "AddSite", Site=elements(Name="spare", Address="$address", Login="nobody", Role="evaluator"), Token="none"),
        Command(f"site add spare $address --as evaluator {LOGIN}"),
        Call('add_site(client, OPTIONS(site, "spare", $address, "nobody", "none", .roles = LIST("evaluator")))'),
    ),
    Row(ADMIN, Soap(ADMINISTRATION, "RemoveSite", Name="$spare_site"), Command("site remove $spare_site"), Call("remove_site(client, $spare_site)")),
    Row(ADMIN, Soap(ADMINISTRATION, "ListSites"), Command("site list"), Call("sites(&out, client)")),
    Row(PARTNER, Soap(ADMINISTRATION, "StatePositions")),
    Row(ADMIN, Soap(ADMINISTRATION, "RunClearing"), Command("clearing run"), Call("clear(&out, client)")),
    Row(ADMIN, Soap(ADMINISTRATION, "SettleClearing", DryRun="false"), Command("clearing settle"), Call("settle(&out, client, false)")),
    Row(
        ADMIN,
        Soap("Registry", "SetRegistrant", Name="$spare_user", Reports="true"),
        Command("registry admit $spare_user --reporter"),
        Command("registry dismiss $registrant"),
        Call("set_registrant(client, $spare_user, NULL, true)"),
    ),
    Row(ADMIN, Soap("Registry", "ListRegistrants"), Command("registry list"), Call("registrants(&out, client, NULL)")),
    Row(
        PARTNER,
        Soap("Registry", "RegisterOffers", Lease="PT5M"),
        Soap("Registry", "ReportConduct", Testimony=elements(Address="https://rival.example", Kept=1, Failed=0)),
    ),
    Row(
        USERS,
        Soap("Registry", "GetShortlist", Need=NEED),
        Soap("Registry", "ListHosts"),
        Command("registry shortlist --cpus 1 --for 1h"),
        Call(f"shortlist(&out, client, OPTIONS(find, {ONE_CPU}), 1)"),
    ),
    Row(
        USERS,
        Soap("Registry", "FindProviders", Need=NEED),
        Command("find --cpus 1 --for 1h"),
        Call(f"find_providers(&out, client, OPTIONS(find, {ONE_CPU}))"),
    ),
    Row(
        USERS,
        Soap("Matching", "FindMatches", Buy="cpus"),
        Command("match search cpus"),
        Command("match who"),
        Call('match(&out, client, OPTIONS(match, "cpus"))'),
    ),
    Row(ADMIN, Soap("Matching", "DescribeNode"), Command("match peers"), Call("node(&out, client)")),
    Row(
        PARTNER,
        Soap("Matching", "AskNode", Kind="Search", From="$peer", To="$node", Patience="PT5S", Id=1, Hops=1, Budget=1, LastRing="false", Buy="cpus"),
    ),
]

ROWS = PLAIN_PATHS + LOGGING_IN + TEMPLATES + CAPACITY + MAKING_AGREEMENTS + READING_AGREEMENTS + CHANGING_AGREEMENTS + FILES
ROWS += NOTIFICATIONS + NEGOTIATIONS + ALLIANCE + CONTRACTS + MONEY + GROUPS + WORKFLOWS + AUCTIONS + OTHER_SITES
