"""A site with every feature on, a user in each role, and things for them to ask about."""

import hashlib
import itertools
import json
import shutil
import signal
from pathlib import Path

import flows
from bookings import claim_offer, moment, reservation_offer, soon
from certificates import certify
from deals import Deal, later
from interfaces import Call
from people import Person
from receivers import Receiver, id_of, subscribe
from sites import PREFIX, Site, eventually
from soap import ADMINISTRATION, PENDING_FACTORY, Caller, elements, expiring, job_offer, offer_from, renamed, service_offer, template
from talks import Talk
from trading import ANY_PORT
from watched import post_json, watched_template

# The guest may claim the owner's reservation, and bids in the owner's auctions. The monitor measures
# the owner's service and reads /metrics. The manager runs the owner's group. The partner is another site.
ROLES = "anonymous", "other", "partner", "monitor", "manager", "guest", "owner", "admin"
ANYONE, USERS = set(ROLES), set(ROLES[1:])
ADMIN, OWNER, GUEST, PARTNER = {"admin"}, {"owner"}, {"guest"}, {"partner"}
PARTIES, MANAGERS = OWNER | ADMIN, {"manager"} | ADMIN

DAY = 24 * 3600
TOMORROW = soon(DAY)
GROUPS, AUCTIONS = "/services/Groups", "/services/Auctions"
GENERATOR = "036b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"  # of P-256, as a second evaluator's key
NAMES = {role: f"{role}-user" for role in USERS - ADMIN}
KNOWN_TO, SPENT = {}, set()


def thing(known_to=None, spent=False):
    """Nobody but `known_to` may learn that it exists. One that is `spent` is made again after each use."""

    def note(make):
        if known_to:
            KNOWN_TO[make.__name__] = known_to
        if spent:
            SPENT.add(make.__name__)
        return make

    return note


class Scene:
    def __init__(self, stack, folder):
        self.things, self.numbers, self.folder = {}, itertools.count(1), folder
        self.receiver = stack.enter_context(Receiver())
        site = Site(
            *("--cpus", "1000", "--memory", "1000G"),
            resources={"bandwidth": "10Gbit/s"},
            rates={"failed_logins": 0},
            metrics={"reader": NAMES["monitor"]},
            callbacks={"allow": self.receiver.address},
            sites=ANY_PORT,
            jobs={"stage": ANY_PORT["allow"] + "/files/"},
            credit={"default": "unlimited"},
            auctions={"sell": "yes", "host": "yes", "open": 100},
            bidding={"enabled": "yes"},
            matching={"enabled": "yes", "discovery": "yes"},
            evaluator={"host": NAMES["partner"]},
            clearing={"member": NAMES["partner"]},
            pending={"manual": "yes"},
        )
        self.site = stack.enter_context(site)
        self.admin = site.start().admin
        self.callers = {role: self.site.user(name) for role, name in NAMES.items()} | {"admin": self.admin, "anonymous": Caller(self.site)}
        self.user = self.callers["owner"]
        self.person = Person(PREFIX, folder)
        self.program = stack.enter_context(Call.start(self.site, folder))
        self.undecided_offers = [id_of(self.user.create_pending(service_offer())) for _ in range(5)]
        self.stop_deciding()
        self.write_files()
        self.enrol()

    def stop_deciding(self):
        config = self.site.path / "wsagd.conf"
        config.write_text(config.read_text().replace("\nmanual = yes", "\nmanual = no"))
        self.site.process.send_signal(signal.SIGHUP)
        eventually(lambda: "reloaded" in self.site.log.read_text())

    def write_files(self):
        files = {
            "offer.xml": service_offer(),
            "job.xml": later(),
            "foreign.xml": self["foreign"],
            "template.xml": self["template"],
            "flow.xml": self["flow"],
            "members.csv": "name,budget\nsomebody,1\n",
            "catalogue.csv": "name,cpus,memory\nimported,1,1G\n",
            "token": self["partners_token"],
            "ca.pem": self["authority"],
            "note": "a note",
            "evaluators": f"one {GENERATOR}\n",
        }
        for name, text in files.items():
            (self.folder / name).write_text(text)
        self.person.log_in(self.site.address, "ca.pem", "admin", self.admin.token.encode())
        self.person("template", "export", "exported")
        for caller in self.callers.values():
            self.save_profile(caller)
            self.save_signer(caller)

    def save_signer(self, caller):
        file = Path(self.signer_file()).rename(self.folder / (caller.name or "nobody"))
        if caller.name:
            (keyring := self.folder / f".config/wsag/{caller.name}.keyring").mkdir(0o700)
            shutil.copy(file, keyring / "signer.pem")
            caller.site_call(ADMINISTRATION, "AddSigner", Certificate=file.read_text().split("KEY-----\n")[-1])

    def save_profile(self, caller):
        """As `wsag login` would, which takes longer and wants a real user."""
        profiles, name = self.folder / ".config/wsag", caller.name or "nobody"
        saved = json.loads((profiles / "default.json").read_text()) | {"user": name, "token": caller.token or "none"}
        (profiles / f"{name}.json").write_text(json.dumps(saved))
        (profiles / f"{name}.pem").write_text(self["authority"])

    def enrol(self):
        """The site is its own partner, so that no second one is needed."""
        admin, owner, partner = self.admin, NAMES["owner"], NAMES["partner"]
        login = {"Address": self.site.address, "Login": partner}
        secrets = {"Token": self["partners_token"], "Authority": self["authority"]}
        admin.site_call(GROUPS, "CreateGroup", Group=self["group"], Manager=NAMES["manager"])
        admin.site_call(GROUPS, "AllocateToGroup", Group=self["group"], Money="unlimited")
        admin.site_call(GROUPS, "Affiliate", Group=self["group"], User=owner)
        member = elements(Name=owner, Privilege="parallel", MoneyBudget="unlimited")
        admin.call(GROUPS, elements(SetGroupMembers=elements(Group=self["group"], Member=member)))
        admin.site_call(GROUPS, "SetGroupPartner", Group=self["group"], Provider=partner, **login, **secrets)
        admin.site_call(GROUPS, "CreateGroup", Group=self["remote_group"], Manager=partner)
        admin.site_call(GROUPS, "SetGroupPartner", Group=self["remote_group"], **login, **secrets)
        admin.site_call(GROUPS, "CreateGroup", Group="spare")
        roles = "".join(elements(Role=role) for role in ("host", "clearing"))
        admin.call(ADMINISTRATION, elements(AddSite=elements(Site=elements(Name="self", **login) + roles, **secrets)))
        admin.site_call("/services/Registry", "SetRegistrant", Name=partner, Address="https://partner.example", Reports="true")
        peer = elements(Name="peer", Address=self["peer"].replace("ocean", "https"), Login=partner, Caller=partner, Role="peer")
        admin.call(ADMINISTRATION, elements(AddSite=elements(Site=peer, Token="none")))
        node = elements(Name="node", Template="batch", Cpus=4, Memory=2**30, Application="true")
        admin.call(ADMINISTRATION, elements(AddToCatalogue=elements(Resource=node)))
        admin.site_call(ADMINISTRATION, "Grant", Account=owner, Currency="EUR", Amount=self["granted"], Reference="first")
        admin.add_template(self["template"])

    def __getitem__(self, name):
        if name not in self.things:
            self.things[name] = getattr(self, name)()
        return self.things[name]

    def values(self, request, role):
        caller = self.callers[role]
        who = {"me": caller.name or "nobody", "my_token": caller.token or "none", "owner": self.user.name, "owners_token": self.user.token}
        return who | {name: self[name] for name in request.places() if name not in who}

    def renew(self, request):
        for name in SPENT.intersection(request.places()):
            del self.things[name]

    def readmit_owner(self):
        self.user.token = self.admin.site_call(ADMINISTRATION, "ResetToken", Name=self.user.name).findtext("{*}Token")
        self.save_profile(self.user)

    # Plain values

    def address(self):
        return self.site.address

    def node(self):
        return f"ocean://localhost:{self.site.port}"

    def peer(self):
        return f"ocean://localhost:{self.receiver.server_port}"

    def authority(self):
        return (self.site.path / "ca.pem").read_text()

    def hook(self):
        return self.receiver.address

    def offer(self):
        return service_offer()

    def foreign(self):
        return expiring(service_offer(), DAY)

    def template(self):
        text = renamed(template("service"), "copy")
        return text[text.index("<wsag:Template") :]

    def flow(self):
        return flows.workflow(flows.task("a"), Start="1d", Deadline="2d")

    @thing(spent=True)
    def new(self):
        return f"new{next(self.numbers)}"

    @thing(spent=True)
    def signer_file(self):
        """A key and its certificate."""
        made = certify(self.folder, self.new())
        made.key.write_text(made.key.read_text() + made.pem.read_text())
        return str(made.key)

    @thing(spent=True)
    def certificate(self):
        return certify(self.folder, "signer").pem.read_text()

    def charter(self):
        key = self.admin.site_call("/services/Evaluator", "GetEvaluatorKey").findtext("{*}Key")
        terms = f"auction a\nrule first-price\nprices 2 from 1.00 by 1.00 EUR\ncloses {moment(TOMORROW)[:19]}Z\nthreshold 2 of 2"
        return f"wsag private auction 1\n{terms}\nevaluator one {key}\nevaluator two {GENERATOR}\n\n"

    # The administrator's

    @thing(PARTNER)
    def partners_token(self):
        return self.callers["partner"].token

    @thing(MANAGERS | OWNER | PARTNER)
    def group(self):
        return "chemistry"

    @thing(ADMIN | PARTNER)
    def remote_group(self):
        return "elsewhere-run"

    @thing(PARTIES)
    def granted(self):
        return "4321.87"

    def entry(self):
        return self.admin.site_call(ADMINISTRATION, "Grant", Account=NAMES["other"], Currency="EUR", Amount=1, Reference="r").findtext(".//{*}Number")

    @thing(spent=True)
    def spare_user(self):
        return self.site.user().name

    @thing(spent=True)
    def registrant(self):
        self.admin.site_call("/services/Registry", "SetRegistrant", Name=(name := self.spare_user()), Reports="true")
        return name

    @thing(ADMIN)
    def outsiders(self):
        """An agreement that no group pays for."""
        return id_of(self.admin.create(service_offer()))

    @thing(spent=True)
    def spare_template(self):
        return self.admin.add_template(renamed(template("service"), f"spare{next(self.numbers)}"))["Name"]

    @thing(spent=True)
    def spare_resource(self):
        self.admin.call(ADMINISTRATION, elements(AddToCatalogue=elements(Resource=elements(Name="spare", Template="batch", Cpus=1, Memory=1))))
        return "spare"

    @thing(spent=True)
    def spare_site(self):
        site = elements(Name="spare", Address=self.site.address, Login="nobody", Role="evaluator")
        self.admin.call(ADMINISTRATION, elements(AddSite=elements(Site=site, Token="none")))
        return "spare"

    @thing(spent=True)
    def maintenance(self):
        start = soon(100 * DAY + 100 * next(self.numbers))
        return self.admin.site_call(ADMINISTRATION, "AddMaintenance", Start=moment(start), End=moment(start + 1)).findtext(".//{*}Number")

    # The owner's agreements

    def agree(self, offer):
        return id_of(self.user.create(offer))

    def hold(self, offer):
        return self.user.call(PENDING_FACTORY, elements(PlaceHold=offer + elements(Hold="PT30M"))).findtext(".//{*}Id")

    @thing(PARTIES)
    def job(self):
        return self.agree(later(agreement_id=self["job_name"]))

    @thing(PARTIES)
    def job_name(self):
        return "the-owners-own-name"

    @thing(PARTIES, spent=True)
    def spare_job(self):
        return self.agree(later())

    @thing(PARTIES)
    def done(self):
        return self.user.wait(self.user.create(job_offer("echo result")))["Id"]

    @thing(PARTIES, spent=True)
    def ended(self):
        self.user.terminate(address := self.user.create(service_offer()))
        return id_of(address)

    @thing(PARTIES | {"monitor"})
    def service(self):
        self.admin.add_template(text := watched_template("up", monitoring=f"<wt:Monitor>{NAMES['monitor']}</wt:Monitor>"))
        post_json(self.admin, made := self.agree(offer_from(text)), {"name": "up", "value": False})
        return made

    @thing(PARTIES)
    def unwatched(self):
        return self.agree(service_offer())

    def shared_offer(self):
        claimant = f"<wt:Relations><wt:Claimant>{NAMES['guest']}</wt:Claimant></wt:Relations>"
        return reservation_offer(TOMORROW, TOMORROW + DAY // 2, cpus=16).replace("<wt:Relations/>", claimant)

    @thing(PARTIES | GUEST)
    def reservation(self):
        return self.agree(self["shared_offer"])

    @thing(PARTIES)
    def claim(self):
        return self.agree(claim_offer(self["reservation"], "true", 60))

    @thing(PARTIES | GUEST, spent=True)
    def spare_reservation(self):
        return self.agree(self["shared_offer"])

    @thing(PARTIES | GUEST, spent=True)
    def held(self):
        return self.hold(self["shared_offer"].replace("<wsag:AgreementOffer", f'<wsag:AgreementOffer wsag:AgreementId="held{next(self.numbers)}"'))

    @thing(spent=True)
    def held_name(self):
        self.hold(service_offer(name := f"held{next(self.numbers)}"))
        return name

    @thing(PARTIES | GUEST, spent=True)
    def proposal(self):
        return self.site.wsag("propose", self.spare_reservation(), "--by", "1h", "--reason", "none").stdout.strip()

    @thing(PARTIES, spent=True)
    def undecided(self):
        return self.undecided_offers.pop()

    @thing(PARTIES)
    def sandbox(self):
        made = self.agree(offer_from(template("sandbox")))
        self.user.site_call(f"/services/Agreement/{made}", "WriteFile", Path="file", Offset=0, Data="YQ==")
        return made

    def link(self):
        link = self.user.site_call(f"/services/Agreement/{self['sandbox']}", "LinkFile", Path="file", Until=moment(TOMORROW))
        return link[0].text.split("/files/")[1]

    def unsealed_link(self):
        return self["link"].replace("/file", "/other")

    def as_role(self, role, *words):
        return self.person.make("--profile", NAMES[role], *words)

    @thing(PARTIES | GUEST)
    def signed(self):
        return self.as_role("owner", "reserve", "--from", "1d", "--allow", NAMES["guest"], "--sign")

    @thing(PARTIES, spent=True)
    def signer(self):
        return self.user.site_call(ADMINISTRATION, "AddSigner", Certificate=self.certificate()).findtext(".//{*}Fingerprint")

    # The owner's other things

    @thing(PARTIES)
    def subscription(self):
        return id_of(subscribe(self.user, self["hook"], f"/services/Agreement/{self['job']}"))

    @thing(PARTIES, spent=True)
    def spare_subscription(self):
        return self.subscription()

    @thing(PARTIES)
    def position(self):
        return self.user.site_call("/services/AgreementFactory", "Watch").findtext("{*}Position")

    @thing(PARTIES)
    def negotiation(self):
        return id_of(Talk(self.user).address)

    @thing(PARTIES, spent=True)
    def spare_negotiation(self):
        return self.negotiation()

    @thing(PARTIES, spent=True)
    def deal(self):
        return Deal(self.user, later(), Hold="PT30M").ids[0]

    @thing(PARTIES)
    def workflow(self):
        made = flows.send(self.user, self["flow"])
        eventually(lambda: self.user.site_call(flows.SERVICE, "GetWorkflow", Id=made).findtext(".//{*}Job"))
        return made

    @thing(PARTIES, spent=True)
    def spare_workflow(self):
        return self.workflow()

    # The owner's auctions, of which every user may know

    def open_auction(self, **changes):
        terms = dict(Direction="buy", Mechanism="first-price", Protocol=None, Closes="PT1H", Interlude=None, Reserve=10, Deposit=1, Binding="PT1H", Description="it")
        terms = elements(**{name: value for name, value in (terms | changes).items() if value is not None})
        return self.user.call(AUCTIONS, elements(OpenAuction=elements(Terms=terms))).findtext("*/{*}Id")

    def decide(self, auction):
        eventually(lambda: self.user.site_call(AUCTIONS, "GetAuction", Id=auction).findtext("*/{*}State") == "awarded")
        return auction

    @thing(GUEST)
    def sealed_amount(self):
        return "7.654321"

    def auction(self):
        made = self.open_auction()
        self.callers["guest"].site_call(AUCTIONS, "PlaceBid", Auction=made, Amount=self["sealed_amount"], Reference="bid")
        return made

    @thing(spent=True)
    def spare_auction(self):
        return self.open_auction()

    def decided(self):
        made = self.open_auction()
        self.callers["guest"].site_call(AUCTIONS, "PlaceBid", Auction=made, Amount=5, Reference="bid")
        self.user.site_call(AUCTIONS, "CloseAuction", Id=made)
        return self.decide(made)

    @thing(spent=True)
    def verifiable(self):
        return self.open_auction(Protocol="verifiable")

    def revealed(self):
        """It cannot be closed early, so on a slow machine it is held again with more time."""
        for seconds in 1, 4, 16:
            made = self.open_auction(Protocol="verifiable", Closes=f"PT{seconds}S", Interlude=f"PT{seconds}S")
            if self.person("--profile", NAMES["guest"], "bid", made, "5", "--wait", code=None).returncode == 0:
                return made
        raise AssertionError("no bid was revealed in time")

    def guests_bids(self):
        return f".config/wsag/{NAMES['guest']}.keyring/bids"

    def reveal(self):
        return self.site.store.query("SELECT opening FROM bids WHERE opening IS NOT NULL ORDER BY auction DESC")[0][0]

    # A bid that the site has made for the owner

    @thing(spent=True)
    def invitation(self):
        name = f"invited{next(self.numbers)}"
        auction = self.open_auction(Deposit=0, Description=hashlib.sha256(name.encode()).hexdigest())
        return later(name) + elements(Job=name, Host=self.site.address, Auction=auction, Currency="EUR", Binding="PT15M")

    @thing(PARTIES, spent=True)
    def pledge(self):
        self.user.call(PENDING_FACTORY, elements(InviteBid=(invitation := self.invitation())))
        return invitation.split("Job>")[-2].split("<")[0]
