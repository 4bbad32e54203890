"""A mixed load that knows what must become of all it asks for, however often the site goes away.

Each request is repeated until it is answered, and never after that, so whatever was acknowledged and
then lost stays lost. A steady number of agreements is live: each new one ends the oldest of its kind.
"""

import collections
import contextlib
import itertools
import random
import socketserver
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from bookings import moment, reservation_offer, soon
from races import LONGEST_OUTAGE, answered
from sites import eventually
from soap import ADMINISTRATION, PENDING_FACTORY, Fault, fields, job_offer, offer_from
from watched import post_json, watched_template

SITE_OPTIONS = "--cpus", "512", "--memory", "512G"
SITE_SECTIONS = {"jobs": {"network": "yes"}, "auctions": {"sell": "yes"}, "credit": {"default": "unlimited"}}
AUCTIONS = "/services/Auctions"
PRICE, PENALTY, GRANT = Decimal("7.00"), Decimal("2.75"), Decimal("1.25")
BIDS = Decimal("5.00"), Decimal("3.00")
DAY = 86400
LIVE = 10  # of each kind, for each client


class Witness(socketserver.TCPServer):
    """Each run of a job reports here, so that the count does not rest on the site's own records."""

    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.runs = collections.Counter()
        self.script = f"bash -c 'exec 3<>/dev/tcp/127.0.0.1/{self.server_address[1]}; echo $WSAG_AGREEMENT >&3; cat <&3'"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, request, _):
        self.runs[request.recv(100).decode().strip()] += 1

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Client:
    """One user, who is alone in spending from their account."""

    def __init__(self, traffic, seed):
        self.traffic, self.chance = traffic, random.Random(seed)
        self.user, self.rival, self.admin = traffic.site.user(), traffic.site.user(), traffic.site.admin.again()
        self.names = (f"{self.user.name}-{number}" for number in itertools.count())
        self.expected = {}  # for each agreement's address, some of its summary
        self.services, self.reservations = collections.deque(), collections.deque()
        self.jobs, self.auctions = {}, {}
        self.granted = 0
        self.stories = [self.serve, self.serve, self.reserve, self.hold, self.run_job, self.cancel_job, self.bid, self.grant]

    def create(self, offer, supersedes=None):
        extra = f"<site:Supersedes>{supersedes}</site:Supersedes>" if supersedes else ""
        address = answered(self.user.create, offer, extra)
        self.expected[address] = {"State": "Observed"}
        if supersedes:
            self.expected[supersedes] = {"State": "Complete", "SupersededBy": address[-16:]}
        return address

    def terminate(self, address):
        answered(self.user.terminate, address)
        self.expected[address]["State"] = "Terminated"

    def keep(self, live, address, **at_its_end):
        live.append((address, at_its_end))
        if len(live) > LIVE:
            oldest, outcome = live.popleft()
            self.terminate(oldest)
            self.expected[oldest] |= outcome

    def serve(self):
        address = self.create(offer_from(self.traffic.template, next(self.names)))
        latencies = [self.chance.choice((10, 900)) for _ in range(3)]
        for latency in latencies:
            status, counts = answered(post_json, self.admin, address[-16:], {"name": "latency", "value": latency, "at": moment(time.time())})
            assert status == 200 and counts["stored"] + counts["repeated"] == 1, counts
        self.expected[address]["Penalty"] = PENALTY * latencies.count(900)
        self.keep(self.services, address, Charged=PRICE)

    def slot(self, cpus):
        start = soon(self.chance.randrange(DAY, 30 * DAY))
        return reservation_offer(start, start + 3600, next(self.names), cpus=cpus)

    def reserve(self):
        address = self.create(self.slot(cpus=1))
        self.keep(self.reservations, self.create(self.slot(cpus=2), supersedes=address))

    def hold(self):
        body = f"<site:PlaceHold>{self.slot(cpus=1)}<site:Hold>PT10M</site:Hold></site:PlaceHold>"
        address = fields(answered(self.user.call, PENDING_FACTORY, body)[0])["Address"]
        answered(self.user.site_call, address, "Commit")
        self.expected[address] = {"State": "Observed"}
        self.keep(self.reservations, address)

    def start_job(self, seconds, runs):
        address = self.create(job_offer(f"{self.traffic.witness.script}; sleep {seconds}", next(self.names)))
        self.jobs[address[-16:]] = runs
        return address

    def run_job(self):
        self.expected[self.start_job(0.2, runs={1})] = {"State": "Complete", "JobPhase": "exited"}

    def cancel_job(self):
        address = self.start_job(500, runs={0, 1})
        time.sleep(self.chance.uniform(0, 0.1))
        self.terminate(address)

    def bid(self):
        lot = "<site:Booking><site:Resource>cpus</site:Resource><site:Amount>1</site:Amount></site:Booking>"
        lot += f"<site:Start>{moment(soon(self.chance.randrange(DAY, 30 * DAY)))}</site:Start><site:Duration>PT1H</site:Duration>"
        terms = f"<site:Mechanism>second-price</site:Mechanism><site:Closes>PT1S</site:Closes><site:Reserve>1</site:Reserve><site:Lot>{lot}</site:Lot>"
        body = f"<site:OpenAuction><site:Terms>{terms}</site:Terms><site:Reference>{next(self.names)}</site:Reference></site:OpenAuction>"
        auction = answered(self.admin.call, AUCTIONS, body).findtext("*/{*}Id")
        self.auctions[auction] = acknowledged = set()
        for bidder, amount in zip((self.user, self.rival), BIDS):
            try:
                answered(bidder.site_call, AUCTIONS, "PlaceBid", Auction=auction, Amount=amount, Reference="only")
                acknowledged.add(amount)
            except Fault as fault:
                assert fault.code in ("Conflict", "BadState"), fault  # a replay, or late
        if len(self.auctions) > LIVE:
            self.collect(next(iter(self.auctions)))

    def collect(self, auction):
        def decided():
            found = answered(self.admin.site_call, AUCTIONS, "GetAuction", Id=auction)[0]
            return found.findtext("{*}State") in ("awarded", "unawarded") and [found]

        (found,) = eventually(decided, LONGEST_OUTAGE)
        bids = {Decimal(bid.findtext("{*}Amount")): bid for bid in found.findall("{*}Bid")}
        assert self.auctions.pop(auction) <= bids.keys(), f"auction {auction} has lost a bid"
        won = [each.text for each in found.findall("{*}Bid/{*}Agreement")]
        assert len(won) == min(len(bids), 1), f"auction {auction} has sold {won}"
        if BIDS[0] in bids:
            address = f"{self.user.site.address}/services/Agreement/{won[0]}"
            self.expected[address] = {"State": "Observed"}
            self.keep(self.reservations, address, Balance=BIDS[1] if len(bids) == 2 else Decimal(1))

    def grant(self):
        answered(self.admin.site_call, ADMINISTRATION, "Grant", Account=self.user.name, Currency="EUR", Amount=GRANT, Reference=next(self.names))
        self.granted += GRANT

    def run(self, stopping, pause):
        """Each round has every story, and the first is always finished."""
        for round_number in itertools.count():
            for story in self.chance.sample(self.stories, len(self.stories)):
                if round_number and stopping.wait(pause):
                    return
                story()
                self.traffic.told[story.__name__] += 1

    def verify(self):
        for auction in list(self.auctions):
            self.collect(auction)
        for address in self.expected:
            if address[-16:] in self.jobs:
                self.user.wait(address)
        stored = {each["Address"]: each for each in self.user.list_all()}
        assert stored.keys() == self.expected.keys(), f"lost or unasked for: {stored.keys() ^ self.expected.keys()}"
        for address, expected in self.expected.items():
            found = {name: type(value)(stored[address].get(name)) for name, value in expected.items()}
            assert found == expected, f"{address} has {found}, and should have {expected}"
        for job, runs in self.jobs.items():
            assert self.traffic.witness.runs[job] in runs, f"job {job} has run {self.traffic.witness.runs[job]} times"
        balance = Decimal(self.user.site_call(ADMINISTRATION, "ListAccounts").findtext("*/{*}Balance"))
        owed = sum(Decimal(each["Balance"]) for each in stored.values())
        assert balance == self.granted - owed, f"{self.user.name} has {balance}, after grants of {self.granted} and charges of {owed}"


class Traffic:
    def __init__(self, site, seed, clients=3, kind=Client):
        self.site, self.witness, self.told = site, Witness(), collections.Counter()
        self.template = watched_template("latency lt 100", PENALTY, price=f"<wt:Amount>{PRICE}</wt:Amount>")
        site.admin.add_template(self.template)
        self.clients = [kind(self, f"{seed}-{number}") for number in range(clients)]

    @contextlib.contextmanager
    def flowing(self, pause):
        """Gives a function that raises any client's failure. At the end, all that was asked for is checked."""
        stopping = threading.Event()
        with self.witness, ThreadPoolExecutor(len(self.clients)) as threads:
            running = [threads.submit(client.run, stopping, pause) for client in self.clients]
            try:
                yield lambda: [each.result() for each in running if each.done()]
            finally:
                stopping.set()
            for each, client in zip(running, self.clients):
                each.result()
                client.verify()

    def __str__(self):
        agreements, jobs = (sum(len(getattr(client, what)) for client in self.clients) for what in ("expected", "jobs"))
        return f"{agreements} agreements, {jobs} of them jobs; " + ", ".join(f"{name} {count}" for name, count in sorted(self.told.items()))
