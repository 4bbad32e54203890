"""How to reach each limit of docs/limits.md. The values and the errors are the page's."""

import base64
import functools
import hashlib
import itertools
import json
import math
import re
import resource
import socket
import subprocess
import time
from collections import namedtuple
from contextlib import ExitStack, closing
from pathlib import Path

import flows
import jsdl
from bookings import moment, reservation_offer, soon, with_content
from certificates import RSA, certify
from deals import ALLIANCE, elements, later
from interfaces import PREFIXES
from receivers import id_of
from sites import PREFIX, SANITIZED, Site, eventually
from soap import ADMINISTRATION, FACTORY, NS, PENDING_FACTORY, Caller, Line, create_input, envelope, job_offer, offer_from, renamed, service_offer, template
from standards import etree
from talks import DECLARED, Talk, item, proposal
from test_contracts import Signatory
from trading import ANY_PORT
from watched import watch, watched_template

MIB, DAY = 1024 * 1024, 24 * 3600
AUCTIONS, GROUPS, REGISTRY = "/services/Auctions", "/services/Groups", "/services/Registry"
TOMORROW = soon(DAY)
TRIALS = {}
Trial = namedtuple("Trial", "kind reach slack says far dear")


class Refusal(Exception):
    def __init__(self, code, reason):
        super().__init__(f"{code}: {reason[:500]}")
        self.code, self.reason = code, reason


def trial(kind, what, slack=0, says=None, far=None, dear=False):
    """
    size    reach(bench, n) asks for n, and raises if it is refused
    count   reach(bench) gives a function that makes one more
    cut     reach(bench, n) asks for n, and returns what it got

    `slack` is what the request adds to n by itself, at most. `says` is how the refusal puts the limit,
    if not as the page does. `far` is far enough past it. One that is `dear` runs only on request.
    """

    def note(reach):
        TRIALS[what] = Trial(kind, reach, slack, says, far, dear)
        return reach

    return note


def size(what, reach=None, **more):
    note = trial("size", what, **more)
    return note(reach) if reach else note


def count(what, **more):
    return trial("count", what, **more)


def cap():
    """A cost that grows out of bounds ends the process, and with it the test."""
    resource.setrlimit(resource.RLIMIT_CPU, (240, 240) if SANITIZED else (60, 60))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (1536 * MIB, 1536 * MIB))


class Bench:
    """A capped site with every limit at its default."""

    def __init__(self, stack, folder):
        settings = {
            "auctions": {"sell": "yes", "host": "yes"},
            "bidding": {"enabled": "yes"},
            "matching": {"enabled": "yes"},
            "evaluator": {"host": "partner\nhost = host"},
            "clearing": {"member": "partner"},
            "credit": {"default": "unlimited"},
            "price storage": {"price": 0},
        }
        self.folder, self.last_size = folder, 0
        self.numbers, self.years, self.sources = itertools.count(1), itertools.count(1), itertools.count(2)
        self.site = stack.enter_context(Site("--cpus", "10000", "--memory", "1000G", sites=ANY_PORT, callbacks=ANY_PORT, **settings))
        self.admin = self.site.start(preexec_fn=cap).admin
        self.user, self.partner = self.site.user(), self.site.user("partner")
        self.service = self.user.create(service_offer())
        self.sandbox = self.user.create(offer_from(template("sandbox")))
        login = {"Address": self.site.address, "Login": "partner"}
        secrets = {"Token": self.partner.token, "Authority": (self.site.path / "ca.pem").read_text()}
        self.ask(ADMINISTRATION, "AddSite", by=self.admin, Site=elements(Name="self", **login, Role="host"), **secrets)
        self.ask(REGISTRY, "SetRegistrant", by=self.admin, Name="partner", Address="https://partner.example", Reports="true")
        self.ask(GROUPS, "CreateGroup", by=self.admin, Group="group")
        self.ask(GROUPS, "SetGroupPartner", by=self.admin, Group="group", Provider="partner", **login, **secrets)

    @functools.cached_property
    def signatory(self):
        return Signatory(self.user, self.folder, certify(self.folder, "signer", kind=RSA)).register()

    def name(self):
        return f"n{next(self.numbers)}"

    def send(self, address, message, by=None, headers=None):
        self.last_size = len(message)
        reply = (by or self.user).http("POST", address, message.encode(), headers)
        if reply.status == 200:
            return reply.body
        if address.startswith("/api"):
            raise Refusal(json.loads(reply.body)["error"], " ".join(json.loads(reply.body)["reasons"]))
        root = etree.fromstring(reply.body)
        raise Refusal(root.findtext(".//{*}ErrorCode") or "Invalid", root.findtext(".//faultstring"))

    def call(self, address, body, by=None, headers=""):
        return etree.fromstring(self.send(address, envelope(body, headers), by), etree.XMLParser(huge_tree=True))

    def ask(self, address, operation, content="", by=None, **values):
        return self.call(address, elements(**{operation: content + elements(**values)}), by)

    def get(self, path, by=None):
        reply = (by or self.user).http("GET", path)
        if reply.status != 200:
            raise Refusal(json.loads(reply.body)["error"], " ".join(json.loads(reply.body)["reasons"]))

    def create(self, offer, more=""):
        return id_of(self.call(FACTORY, create_input(offer, more)).findtext(".//{*}Address"))

    def publish(self, text):
        self.ask(ADMINISTRATION, "AddTemplate", text[text.index("<wsag:Template") :], self.admin)

    def run(self, program, *words):
        return subprocess.run([PREFIX / "bin" / program, *words], cwd=self.folder, capture_output=True, text=True, preexec_fn=cap)

    def wsag(self, *words):
        if (done := self.run("wsag", *words)).returncode:
            assert done.returncode > 0, "it was stopped at its cap"
            error = json.loads(self.run("wsag", "--json", *words).stderr)
            raise Refusal(error["error"], " ".join(error["reasons"]))

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def check_settings(self, text):
        config = self.site.path / "wsagd.conf"
        before = config.read_text()
        config.write_text(f"[capacity]\ncpus = 1\nmemory = 1G\nstorage = 1G\n{text}\n")
        done = self.run("wsagd", "check", self.site.path)
        config.write_text(before)
        if done.returncode:
            raise Refusal("no start", done.stderr)


def numbered(pattern, n):
    return "".join(pattern.replace("#", str(i)) for i in range(n))


# Clients. Two limits depend on the clock, and are tried at lower settings.

TRIED_BY = {
    "silence on a connection": "test_http.py::test_an_idle_connection_is_dropped_but_a_parked_one_is_not",
    "requests of a user in a minute": "test_operations.py::test_a_user_who_sends_too_much_is_asked_to_wait",
    "what a user's new agreements take of the store in 30 days": "test_limits.py::test_large_offers_use_up_a_users_intake",
    "holds of a broker at one supplier, of which one user gets half": "test_broker.py::test_no_user_takes_all_of_the_brokers_holds_at_a_supplier",
}


def connect(site, stack, source):
    return stack.enter_context(socket.create_connection(("127.0.0.1", site.port), 10, (f"127.0.0.{source}", 0)))


def connect_last(site, sources):
    """From each of those addresses on loopback. The last one has to be served."""
    resource.setrlimit(resource.RLIMIT_NOFILE, 2 * resource.getrlimit(resource.RLIMIT_NOFILE)[1:])
    with ExitStack() as stack:
        connections = [connect(site, stack, source) for source in sources]
        try:
            stack.enter_context(site.tls.wrap_socket(connections[-1], server_hostname="localhost"))
        except OSError as error:
            raise Refusal("waits" if isinstance(error, TimeoutError) else "closed", "") from None


@size("connections from one address", says="", far=3000, dear=True)
def connections_of_one(bench, n):
    connect_last(bench.site, [next(bench.sources)] * n)


@size("connections in all", slack=10, says="", far=12_000, dear=True)
def connections(bench, n):
    with Site() as site:
        connect_last(site.start(preexec_fn=cap), [2 + i // 1000 for i in range(n)])


@count("failed logins in a minute", says="too many failed logins")
def failed_logins(bench):
    guesser = Caller(bench.site, bench.name(), "wrong")

    def guess():
        try:
            bench.ask(ADMINISTRATION, "WhoAmI", by=guesser)
        except Refusal as refusal:
            if refusal.code != "Unauthenticated":
                raise

    return guess


@trial("cut", "sessions of a user", far=150)
def sessions(bench, n):
    user = bench.site.user()
    login, browser = json.dumps({"name": user.name, "token": user.token}), Caller(bench.site)
    replies = [browser.http("POST", "/api/session", login, {"Content-Type": "application/json"}) for _ in range(n)]
    proofs = [{"Cookie": each.headers["Set-Cookie"].split(";")[0], "X-CSRF-Token": json.loads(each.body)["csrf_token"]} for each in replies]
    return sum(browser.http("GET", "/api/session", None, proof).status == 200 for proof in proofs)


@trial("cut", "a wait for news", far=3600, dear=True)
def waiting(bench, seconds):
    began = time.monotonic()
    bench.ask(bench.service, "Describe", AfterRevision=2**40, Wait=f"PT{seconds}S")
    return int(time.monotonic() - began)


# Requests

WHO = "<site:WhoAmI/>"


def with_header(bench, header):
    bench.call(ADMINISTRATION, WHO, headers=header)


@size("its body", far=12 * MIB)
def body(bench, n):
    bench.send(FACTORY, envelope(create_input(service_offer())).ljust(n))


@size("its HTTP headers, roughly", slack=2048, says="", far=MIB)
def http_headers(bench, n):
    try:
        if bench.user.again().http("GET", "/healthz", None, {"Padding": "x" * n}).status == 200:
            return
    except OSError:
        pass
    raise Refusal("closed", "")


def unread_bytes(site):
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines() if f":{site.port:04X} " in line]
    return sum(int(queue, 16) for fields in sockets if fields[3] == "01" for queue in fields[4].split(":") if fields[1].endswith(f":{site.port:04X}"))


@size("all bodies on their way in, past the first 16 KiB of each", slack=8 * MIB, says="busy", far=400 * MIB, dear=True)
def bodies(bench, n):
    """Each lacks its last byte until all have been sent."""
    with ExitStack() as stack:
        message = envelope(WHO).ljust(MIB).encode()
        lines = [stack.enter_context(closing(Line(bench.user))) for _ in range(n // (MIB - 16 * 1024) + 1)]
        for line in lines:
            line.send(line.head(ADMINISTRATION, f"Content-Length: {MIB}") + message[:-1])
        eventually(lambda: not unread_bytes(bench.site))
        for line in lines:
            line.send(message[-1:]).payload()


size("nesting of elements", lambda bench, n: with_header(bench, "<site:a>" * (n - 2) + "</site:a>" * (n - 2)))
size("attributes of an element", lambda bench, n: with_header(bench, "<site:a" + numbered(' a#="v"', n) + "/>"))
size("namespaces in scope", lambda bench, n: with_header(bench, "<site:a" + numbered(' xmlns:p#="urn:#"', n - len(NS) - 1) + "/>"))


@size("an XML name or namespace", far=40_000)
def xml_name(bench, n):
    with_header(bench, f"<site:{'a' * n}/>")


@size("reference parameters, as headers", slack=1024)
def reference_parameters(bench, n):
    parameters = f"<wsa:ReferenceParameters><site:a>{'x' * n}</site:a></wsa:ReferenceParameters>"
    with_header(bench, f"<wsa:ReplyTo><wsa:Address>{NS['wsa']}/anonymous</wsa:Address>{parameters}</wsa:ReplyTo>")


@size("an address for acceptance")
def acceptance(bench, n):
    reference = f"<wsag:AgreementAcceptanceEPR><wsa:Address>{(bench.site.address + '/').ljust(n, 'a')}</wsa:Address></wsag:AgreementAcceptanceEPR>"
    bench.call(PENDING_FACTORY, f"<wsag:CreatePendingAgreementInput>{reference}{service_offer()}</wsag:CreatePendingAgreementInput>")


@size("resource properties asked for")
def properties(bench, n):
    bench.call(bench.service, f"<rp:GetMultipleResourceProperties>{'<rp:ResourceProperty>Terms</rp:ResourceProperty>' * n}</rp:GetMultipleResourceProperties>")


def query(bench, address, expression):
    bench.call(address, f"<rp:QueryResourceProperties><rp:QueryExpression>{expression}</rp:QueryExpression></rp:QueryResourceProperties>")


size("an XPath query or Location", lambda bench, n: query(bench, bench.service, f"'{'a' * (n - 2)}'"))


@size("a query's result", slack=32 * 1024, far=5 * MIB - 20_000)
def result(bench, n):
    """The comment comes five times."""
    made = bench.create(service_offer().replace("</h:Hosting>", f"<!--{'x' * (n // 5)}--></h:Hosting>"))
    query(bench, f"/services/Agreement/{made}", "//comment() | //comment()/ancestor::*[position() &lt; 5]")


@size("BES activities asked about")
def activities(bench, n):
    named = f"<b:ActivityIdentifier><wsa:Address>{bench.service}</wsa:Address></b:ActivityIdentifier>" * n
    bench.call("/services/BESFactory", f'<b:GetActivityStatuses xmlns:b="{PREFIXES["bes"]}">{named}</b:GetActivityStatuses>')


@size("parameters of a made template")
def parameters(bench, n):
    bench.ask(FACTORY, "MakeTemplate", elements(Name="batch") + elements(Parameter=elements(Name="memory", Value="")) * n)


# Pages

NEED = elements(Booking=elements(Resource="cpus", Amount=1), Duration="PT1H")


def all_of(*requests):
    """They share a limit, so all are served or all are refused alike."""

    def reach(bench, n):
        refusals = []
        for request in requests:
            try:
                request(bench, n)
            except Refusal as refusal:
                refusals.append(refusal)
        assert len(refusals) in (0, len(requests)), refusals
        assert len({(each.code, *re.findall(r"\d+", each.reason)[-1:]) for each in refusals}) <= 1, refusals
        if refusals:
            raise refusals[0]

    return reach


def page(address, operation, content=""):
    return lambda bench, n: bench.ask(address or bench.service, operation, content, bench.admin, Limit=n)


def listing(path):
    return lambda bench, n: bench.get(f"/api/{path.replace('ID', id_of(bench.service))}={n}", bench.admin)


PERIOD = f"from={moment(TOMORROW)[:19]}Z&until={moment(TOMORROW + DAY)[:19]}Z"
size("agreements", page(FACTORY, "ListAgreements"))
size("items of a JSON list", all_of(*map(listing, ["agreements?limit", "users?limit", "templates?limit", "groups?limit", "risks?limit"])))
size(
    "accounts, entries or totals",
    all_of(page(ADMINISTRATION, "ListAccounts"), page(ADMINISTRATION, "GetTotals"), page(ADMINISTRATION, "GetStatement", elements(Currency="EUR"))),
)
size("usage records", page(ADMINISTRATION, "GetUsageRecords"))
size("acts on the trail", page(ADMINISTRATION, "GetTrail"))
size(
    "violations, workflows, auctions, slots or shortlisted providers",
    all_of(
        page(None, "Explain"),
        page(flows.SERVICE, "ListWorkflows"),
        page(AUCTIONS, "ListAuctions"),
        page(FACTORY, "FindSlots", NEED),
        page(REGISTRY, "GetShortlist", elements(Need=NEED)),
    ),
)
size("steps of a calendar or a series", all_of(*map(listing, [f"calendar?{PERIOD}&steps", f"utilisation?{PERIOD}&steps", "agreements/ID/series?steps"])))


@size("slots of a resource's prices")
def prices(bench, n):
    first = TOMORROW // DAY * DAY
    bench.ask(FACTORY, "GetPrices", From=moment(first), Until=moment(first + 3600 * n))


# Templates


def with_terms(terms):
    return watched_template("up").replace("</wsag:All>", terms + "</wsag:All>")


def with_variables(n, objective="up"):
    variables = numbered('<wsag:Variable wsag:Name="v#" wsag:Metric="integer"><wsag:Location>v#</wsag:Location></wsag:Variable>', n)
    return watched_template(objective).replace("</wsag:VariableSet>", variables + "</wsag:VariableSet>")


def with_remedies(n, violations=1):
    remedy = f'<wt:Remedy xmlns:wt="urn:wsag:terms:1" Count="{violations}" Within="PT1H">discount</wt:Remedy>'
    return watched_template("up").replace("</wsag:BusinessValueList>", f"<wsag:CustomBusinessValue>{remedy}</wsag:CustomBusinessValue>" * n + "</wsag:BusinessValueList>")


def with_pattern(signs):
    values = '<xs:enumeration value="standard"/><xs:enumeration value="premium"/>'
    return renamed(template("service"), "patterned").replace(values, f'<xs:pattern value="standard{"x?" * signs}"/>')


def agreed(make):
    """The template is published, and an offer for it is accepted."""

    def reach(bench, n):
        bench.publish(text := make(n))
        bench.create(offer_from(text))

    return reach


TERM = '<wsag:ServiceDescriptionTerm wsag:Name="t#" wsag:ServiceName="web"><h:Part/></wsag:ServiceDescriptionTerm>'
SCOPE = '<wsag:ServiceScope wsag:ServiceName="web"/>'
OBJECTIVE = "<wsag:ServiceLevelObjective>"
size("terms", agreed(lambda n: with_terms(numbered(TERM, n - 4))))
size("variables", agreed(lambda n: with_variables(n - 3)))
size("variables and statistics that a term reads", agreed(lambda n: with_variables(n, "0 lt 0" + numbered("+v#", n))), far=600)
size("service scopes of a guarantee", agreed(lambda n: watched_template("up").replace(OBJECTIVE, SCOPE * n + OBJECTIVE)))
size("penalties, or rewards, of a guarantee", agreed(lambda n: re.sub(r"(?s)<wsag:Penalty>.*</wsag:Penalty>", lambda m: m[0] * n, watched_template("up"))))
size("remedies of a guarantee", agreed(with_remedies))
size("violations that a remedy counts", agreed(lambda n: with_remedies(1, n)))
size("an expression", agreed(lambda n: watched_template("up and".ljust(n - 2) + "up")))
size("nesting in an expression", agreed(lambda n: watched_template("(" * (n - 1) + "up" + ")" * (n - 1))), far=2000)
size("the signs `?`, `*`, `{` and `(` in a pattern", agreed(with_pattern), far=10_000)

# Offers


def reservation(relations):
    return with_content(reservation_offer(TOMORROW, TOMORROW + 3600, cpus=1), Relations=relations)


def hold(bench, length="PT10M", by=None):
    bench.ask(PENDING_FACTORY, "PlaceHold", service_offer(bench.name()), by, Hold=length)


size("its AgreementId", lambda bench, n: bench.create(service_offer("x" * n)))
size("the length of a hold", lambda bench, n: hold(bench, f"PT{n}S"))


@size("agreements that it depends on", far=65)
def parents(bench, n):
    bench.create(reservation("".join(f"<wt:DependsOn>{bench.create(service_offer())}</wt:DependsOn>" for _ in range(n))))


@size("claimants")
def claimants(bench, n):
    names = [bench.site.user().name if n <= 64 else f"u{i}" for i in range(n)]
    bench.create(reservation("".join(f"<wt:Claimant>{name}</wt:Claimant>" for name in names)))


@size("all that a user has booked, as time of the whole site", far=300 * DAY)
def quota(bench, n):
    start = TOMORROW + next(bench.years) * 365 * DAY
    halves = [reservation_offer(start + first, start + last, cpus=10_000) for first, last in ((0, 15 * DAY), (15 * DAY, n))]
    bench.publish(re.sub(r"<xs:maxInclusive [^>]*>", "", renamed(template("reservation"), "whole")))
    user = bench.site.user()
    for offer in halves:
        bench.call(FACTORY, create_input(renamed(offer, "whole")), user)


@count("reservations inside each other")
def nested_reservations(bench):
    chain = []
    return lambda: chain.append(bench.create(reservation(f"<wt:Claim>{chain[-1]}</wt:Claim>" if chain else "")))


@count("held and undecided offers of a user")
def holds(bench):
    user = bench.site.user()
    return lambda: hold(bench, by=user)


def signed(addition):
    """What `addition` makes of n goes into the offer's description."""

    def reach(bench, n):
        signatory = bench.signatory
        bench.publish(template("service").replace("</wsag:CreationConstraints>", OPEN_DESCRIPTION + "</wsag:CreationConstraints>"))
        offer = service_offer(bench.name()).replace("</h:Hosting>", addition(n) + "</h:Hosting>")
        document = signatory.sign(signatory.draft(offer))
        bench.create(offer, elements(Signed=base64.b64encode(document.encode()).decode()))

    return reach


OPEN_DESCRIPTION = "<wsag:Item><wsag:Location>//h:Hosting</wsag:Location><wsag:ItemConstraint/></wsag:Item>"
size("a signed offer", signed(lambda n: f"<h:a>{'x' * n}</h:a>"), slack=8192, far=430 * 1024)
size("elements of a signed offer", signed(lambda n: "<h:a/>" * n), slack=60, far=30_000)
size("namespaces in scope in a signed offer", signed(lambda n: "<h:a" + numbered(' xmlns:p#="urn:#"', n - 3) + "/>"), far=240)
size("parts of an Alliance2 offer", lambda bench, n: bench.ask(ALLIANCE, "Offer", service_offer() * n, bench.admin))
size("an Alliance2 QuoteRequest", lambda bench, n: bench.ask(ALLIANCE, "QuoteRequest", Application="true", Argument="x" * n), slack=1024)

# Jobs


def job_with(content, after="</posix:Executable>"):
    return lambda bench, n: bench.create(later().replace(after, after + content(n)))


STAGED = "<jsdl:DataStaging><jsdl:FileName>f#</jsdl:FileName><jsdl:CreationFlag>overwrite</jsdl:CreationFlag>"
STAGED += "<jsdl:Source><jsdl:URI>data:,a</jsdl:URI></jsdl:Source></jsdl:DataStaging>"
size("arguments, with the executable", job_with(lambda n: "<posix:Argument>a</posix:Argument>" * (n - 3)))
size("environment variables", job_with(lambda n: numbered('<posix:Environment name="V#"/>', n), after="true</posix:Argument>"))
size("one argument", job_with(lambda n: f"<posix:Argument>{'a' * n}</posix:Argument>"))
size("staged files", job_with(lambda n: numbered(STAGED, n), after="</jsdl:Resources>"))
size("parts of a path in its workspace", lambda bench, n: bench.ask(bench.sandbox, "WriteFile", Path="/".join("a" * n), Offset=0, Data=""), far=2000)


@size("the life of a link to a file")
def link(bench, seconds):
    """In whole minutes, since the clock moves on."""
    bench.ask(bench.sandbox, "LinkFile", Path="linked", Until=moment(int(time.time()) + math.ceil(seconds / 60) * 60))


@size("reruns")
def reruns(bench, n):
    bench.publish(renamed(template("batch"), "rerun").replace('<xs:maxInclusive value="10"/>', ""))
    bench.create(renamed(later(), "rerun").replace("</wt:Level>", f"</wt:Level><wt:Rerun>{n}</wt:Rerun>"))


@trial("cut", "each output stream", far=256 * MIB, dear=True)
def output(bench, n):
    made = bench.create(job_offer(f"head -c {n} /dev/zero"))
    bench.user.wait(f"/services/Agreement/{made}")
    return (bench.site.path / "jobs" / made / "stdout").stat().st_size


@size("its workspace, if it books no storage", slack=MIB, says="1G", far=2048 * MIB, dear=True)
def workspace(bench, n):
    ended = bench.user.wait(bench.user.create(job_offer(f"fallocate --length {n} big")))
    if ended["JobPhase"] == "overran":
        raise Refusal("stopped", ended["Job"][0]["Detail"])
    assert ended["Job"][0]["ExitCode"] == "0"


# Measurements


def measure(bench, samples):
    _, address = watch(bench.site, "latency lt 200", bench.user)
    bench.send(f"/api/agreements/{id_of(address)}/samples", json.dumps(samples), bench.admin, {"Content-Type": "application/json"})


size("samples in a batch", lambda bench, n: measure(bench, [{"name": "latency", "value": 1}] * n))
size("a sample's value", lambda bench, n: measure(bench, {"name": "latency", "value": "1".rjust(n, "0")}))

# Users


def subscribe(bench, by=None, ends=""):
    ends = f"<wsnt:InitialTerminationTime>{ends}</wsnt:InitialTerminationTime>" if ends else ""
    receiver = f"<wsnt:ConsumerReference><wsa:Address>{bench.site.address}/hook</wsa:Address></wsnt:ConsumerReference>"
    bench.call(FACTORY, f"<wsnt:Subscribe>{receiver}{ends}</wsnt:Subscribe>", by)


size("a name", lambda bench, n: bench.ask(ADMINISTRATION, "AddUser", by=bench.admin, Name="a" * n))
size("the life of a subscription", lambda bench, n: subscribe(bench, bench.site.user(), f"PT{n}S"))


@count("signers in use")
def signers(bench):
    user = bench.site.user()
    return lambda: bench.ask(ADMINISTRATION, "AddSigner", by=user, Certificate=certify(bench.folder, "many").pem.read_text())


@count("subscriptions")
def subscriptions(bench):
    user = bench.site.user()
    return lambda: subscribe(bench, user)


# Negotiations


def negotiate(bench, offers, talk=None):
    talk = talk or Talk(bench.admin)
    bench.call(talk.address, f"<neg:NegotiateInput {DECLARED}>{offers}</neg:NegotiateInput>", talk.user)


def padded(n):
    return proposal(service_offer().replace("</wsag:Name>", "x" * n + "</wsag:Name>"), state="Rejected")


size("offers in a message", lambda bench, n: negotiate(bench, "".join(proposal(service_offer()) for _ in range(n))), far=300)
size("one of its offers", lambda bench, n: negotiate(bench, padded(n)), slack=4096)
size("an OfferId", lambda bench, n: negotiate(bench, proposal(service_offer(), name="x" * n)), far=50_000)
size("Items of an offer", lambda bench, n: negotiate(bench, proposal(service_offer(), items=item("//h:Cores", maxInclusive=4) * n)), far=300)
size("a pattern in an Item", lambda bench, n: negotiate(bench, proposal(service_offer(), items=item("//h:Domain", pattern="x" * n))), far=50_000)


@size("ways in which its patterns could match", slack=3000, far=10**7)
def ways(bench, n):
    """Two stars divide a text of some size in (size + 1) * (size + 2) / 2 ways, and this one tries them all."""
    offer = service_offer(Plan="a" * math.isqrt(2 * n))
    bench.publish(renamed(template("service"), "any").replace('<xs:enumeration value="standard"/><xs:enumeration value="premium"/>', ""))
    negotiate(bench, proposal(renamed(offer, "any"), items=item("//h:Plan", pattern="a*a*b")))


@count("open negotiations of a user")
def negotiations(bench):
    user = bench.site.user()
    return lambda: Talk(user)


@count("rounds")
def rounds(bench):
    talk = Talk(bench.user)
    return lambda: negotiate(bench, proposal(service_offer()), talk)


@size("all of its offers", slack=400 * 1024, far=8 * MIB)
def tree(bench, n):
    talk, each = Talk(bench.admin), 56 * 1024
    for sent in range(0, n, 8 * each):
        negotiate(bench, "".join(padded(min(each, n - at)) for at in range(sent, min(n, sent + 8 * each), each)), talk)


# Workflows


def plan(bench, *tasks, **more):
    content = base64.b64encode(flows.workflow(*tasks, Deadline="30d", **more).encode()).decode()
    bench.ask(flows.SERVICE, "PlanWorkflow", File=elements(Name="flow.xml", Content=content))


size("tasks", lambda bench, n: plan(bench, *(flows.task(f"t{i}") for i in range(n))))
size("a task's name", lambda bench, n: plan(bench, flows.task("a" * n)))
size("restarts of a task", lambda bench, n: plan(bench, flows.task("a"), Restarts=n))


@size("links between tasks", far=19_000)
def links(bench, n):
    pairs = list(itertools.islice(((task, before) for task in range(200) for before in range(task)), n))
    plan(bench, *(flows.task(f"t{i}", "true", *(flows.after(f"t{b}") for task, b in pairs if task == i)) for i in range(pairs[-1][0] + 1)))


# Auctions


def buy(bench, by=None, **changes):
    terms = dict(Direction="buy", Mechanism="first-price", Closes="PT1H", Reserve=10**9, Binding="PT0S", Winners=None, Step=None, Description="it")
    terms = elements(**{name: value for name, value in (terms | changes).items() if value is not None})
    return bench.ask(AUCTIONS, "OpenAuction", by=by or bench.admin, Terms=terms).findtext(".//{*}Id")


def sell(bench, lots, units=1):
    lot = elements(Lot=elements(Name="l#", Units=units, Booking=elements(Resource="cpus", Amount=1), Start="P3D", Duration="PT1H"))
    return bench.ask(AUCTIONS, "OpenAuction", by=bench.admin, Terms=elements(Mechanism="combinatorial", Closes="PT1H") + numbered(lot, lots)).findtext(".//{*}Id")


size("time from opening to end", lambda bench, n: buy(bench, Closes=f"PT{n}S"))
size("its description", lambda bench, n: buy(bench, Description="x" * n))
size("winners", lambda bench, n: buy(bench, Winners=n))
size("lots", sell)
size("units sold", lambda bench, n: sell(bench, 1, n), far=10**6)
size("an amount", lambda bench, n: buy(bench, Reserve=n), far=10**12)


@count("undecided auctions of a user")
def auctions(bench):
    user = bench.site.user()
    return lambda: buy(bench, user)


@count("sealed bids", dear=True)
def sealed_bids(bench):
    auction = buy(bench)
    return lambda: bench.ask(AUCTIONS, "PlaceBid", by=bench.site.user(), Auction=auction, Amount=1)


@count("open bids of one bidder", dear=True)
def open_bids(bench):
    auction, amounts = buy(bench, Mechanism="english", Step=1), itertools.count(10**6, -1)
    return lambda: bench.ask(AUCTIONS, "PlaceBid", Auction=auction, Amount=next(amounts))


@count("bundles of one bidder")
def bundles(bench):
    auction, units = sell(bench, 1, 100), itertools.count(1)
    return lambda: bench.ask(AUCTIONS, "PlaceBid", Auction=auction, Amount=1, Share=elements(Lot="l0", Units=next(units)))


def enrol(bench, prices=2, evaluators=2, by=None):
    keys = [bench.ask("/services/Evaluator", "GetEvaluatorKey").findtext(".//{*}Key"), *OTHER_KEYS][:evaluators]
    terms = f"auction {bench.name()}\nrule first-price\nprices {prices} from 1.00 by 1.00 EUR\ncloses {moment(TOMORROW)[:19]}Z\nthreshold {evaluators} of {evaluators}\n"
    charter = "wsag private auction 1\n" + terms + "".join(f"evaluator e{i} {key}\n" for i, key in enumerate(keys)) + "\n"
    bench.ask("/services/Evaluator", "Evaluate", by=by or bench.partner, Charter=charter, Kind="enrolment", Shown="")


OTHER_KEYS = [f"0{sign}{x:064x}" for x in (5, 6, 8, 9, 12) for sign in (2, 3)]  # P-256 has points there
size("prices of a private auction", lambda bench, n: enrol(bench, prices=n))
size("evaluators of a private auction", lambda bench, n: enrol(bench, evaluators=n))


@count("auctions that an evaluator keeps for a host")
def custodies(bench):
    host = bench.site.user("host")
    return lambda: enrol(bench, by=host)


# Administration


def administer(bench, operation, content="", **values):
    bench.ask(ADMINISTRATION, operation, content, bench.admin, **values)


GRANT = {"Account": "partner", "Currency": "EUR", "Amount": 1}
RESOURCE = elements(Name="node", Template="batch", Cpus=1, Memory=1)
size("a grant's reference", lambda bench, n: administer(bench, "Grant", **GRANT, Reference="x" * n))
size("a grant's reason", lambda bench, n: administer(bench, "Grant", **GRANT, Reference=bench.name(), Reason="x" * n))
size("the name of a catalogue's resource", lambda bench, n: administer(bench, "AddToCatalogue", Resource=re.sub("Name>[^<]+", "Name>" + "a" * n, RESOURCE, count=1)))
size("applications of a catalogue's resource", lambda bench, n: administer(bench, "AddToCatalogue", Resource=RESOURCE + numbered(elements(Application="a#"), n)))
size("members set at once", lambda bench, n: bench.ask(GROUPS, "SetGroupMembers", elements(Group="group") + numbered(elements(Member=elements(Name="m#")), n), bench.admin))
size(
    "a user or token for another site",
    all_of(
        lambda bench, n: administer(bench, "AddSite", Site=elements(Name="s", Address="https://localhost:1", Login="x" * n, Role="evaluator"), Token="x"),
        lambda bench, n: administer(bench, "AddSite", Site=elements(Name="s", Address="https://localhost:1", Login="x", Role="evaluator"), Token="x" * n),
    ),
)

# Other sites


def as_partner(address, operation, first, each):
    return lambda bench, n: bench.ask(address, operation, first + numbered(each, n), bench.partner)


LETTER = elements(Kind="Uncontracted", Reference="r#", Parallel="false", Money=0, CpuTime=0, LeastMoney=0, LeastCpuTime=0, Revision=0)
ADVERT = elements(Category="c#", Ware=elements(Resource="cpus", Most=1))
size("offers that it registers", as_partner(REGISTRY, "RegisterOffers", elements(Lease="PT1M", Currency="EUR"), elements(Offer=ADVERT)))
size("reports that it sends at once", as_partner(REGISTRY, "ReportConduct", "", elements(Testimony=elements(Address="https://h#.example", Kept=1, Failed=0))))
size("positions that it states at once", as_partner(ADMINISTRATION, "StatePositions", "", elements(Position=elements(Site="s#", Currency="EUR", Amount=0))))
size("a group's messages in one call", as_partner(GROUPS, "TellManager", elements(Group="group"), elements(Message=LETTER)))


@size("an offer to bid for", slack=8192, far=120_000)
def invitation(bench, n):
    auction = buy(bench, Description=hashlib.sha256((name := bench.name()).encode()).hexdigest())
    offer = later(name).replace("true</posix:Argument>", "x" * n + "</posix:Argument>")
    bench.ask(PENDING_FACTORY, "InviteBid", offer, Job=name, Host=bench.site.address, Auction=auction, Currency="EUR", Binding="PT5M")


# Proposals


def search(text):
    return lambda bench, n: bench.ask("/services/Matching", "FindMatches", Buy=text(n))


size("its length", search(lambda n: "a and".ljust(n - 1) + "b"))
size("constraints", search(lambda n: " and ".join(f"a{i}" for i in range(n))), far=200)
size("alternatives", search(lambda n: " or ".join(f"a{i}" for i in range(n))), far=32)
size("nesting of brackets", search(lambda n: "(" * n + "a" + ")" * n), far=990)

# Files


def replay(bench, text):
    bench.wsag("replay", bench.file("watched.xml", watched_template("up")), bench.file("samples.csv", text))


def convert(bench, text):
    bench.wsag("convert", bench.file("document", text))


def filled(start, comment, n):
    return (start + comment * ((n - len(start)) // len(comment))).ljust(n, "\n")


SAMPLES = "time,name,value\n1199145600,up,true\n"
size("a document to convert", lambda bench, n: convert(bench, filled(template("service"), f"<!--{'x' * 1000}-->\n", n)), far=256 * MIB, dear=True)
size("a CSV file", lambda bench, n: replay(bench, filled(SAMPLES, "#" * 1000 + "\n", n)), far=512 * MIB, dear=True)
size("columns of a CSV file", lambda bench, n: replay(bench, SAMPLES.replace("\n", ",a" * (n - 3) + "\n")))
size("jobs of a sweep", lambda bench, n: convert(bench, jsdl.job(jsdl.shell("true", "0"), sweep=jsdl.over("//p:Argument[3]", n))), far=10**9)
size("words and signs of RSL", lambda bench, n: convert(bench, "&(executable=sh)(arguments=" + "a " * (n - 10) + ")"), far=400_000)

# Settings


def settings(text):
    return lambda bench, n: bench.check_settings(text(n))


size("a line", settings(lambda n: "[metrics]\nreader =".ljust(n + 9) + "a"))
size("counted resources", settings(lambda n: "[resources]\n" + numbered("r# = 1\n", n)), says="32")
size("categories", settings(lambda n: numbered("[category c#]\ncpus = 1..\n", n)), far=20_000)
size("peaks of a resource's price", settings(lambda n: "[price cpus]\nprice = 1\n" + "peak = 09:00-17:00 2\n" * n))
size("a resource's price", settings(lambda n: f"[price cpus]\nprice = {n}"), far=10**9)
size("hops of a search", settings(lambda n: f"[matching]\nhops = {n}"))
size("the time-out of a search", settings(lambda n: f"[matching]\nenabled = yes\ntimeout = {n}s"))
size("auctions for one job", settings(lambda n: f"[drive]\nrounds = {n}"))
size("proposals to sell", settings(lambda n: "[matching]\nenabled = yes\n" + numbered("sell = a#\n", n)))


@size("rules of a strategy", far=20_000)
def rules(bench, n):
    rule = '<Rule><If Element="length" Is="above" Value="2d"/><Accept/></Rule>'
    (bench.site.path / "rules.xml").write_text(f'<Rules xmlns="urn:wsag:rules:1">{rule * min(n, 15_000)}</Rules>')
    bench.check_settings("[strategy]\nrules = rules.xml")
