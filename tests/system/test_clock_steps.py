"""The site's wall clock is stepped while work of every kind is live."""

import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from api import log_in
from bookings import reservation_offer, seconds_of
from clocks import SteppedClock
from deals import Deal, later
from receivers import HOOKS, Receiver, subscribe
from sites import Site, eventually
from soap import PENDING_FACTORY, Caller, job_offer
from watched import post_json, watch

MINUTE, HOUR, DAY = 60, 3600, 86400
STEPS = {"back 90 seconds": -90, "back 3 days": -3 * DAY, "forward 10 minutes": 10 * MINUTE, "forward 3 days": 3 * DAY}
UNTIL_TOLD = "echo ran; until [ -e go ]; do sleep 0.05; done"
HOURLY = "<wsag:TimeInterval>PT1H</wsag:TimeInterval>"


class Scene:
    """What was under way when the clock was stepped."""

    def __init__(self, site, receiver, threads, step):
        self.site, self.receiver, self.step, self.began = site, receiver, step, time.monotonic()
        self.clock = SteppedClock(site.folder)
        self.clock.step(4 * DAY)  # so that the site's certificates stay valid
        self.user = user = site.start(self.clock.environment).user()
        now = int(self.clock.now())
        self.ending, self.unwanted = self.run(), self.run()
        self.reservation = user.create(reservation_offer(now + 300, now + 360, cpus=12))
        self.booked = user.create(job_offer("echo ran", start="PT7M", Deadline="P30D", WallTimeLimit=60))
        offer = reservation_offer(now + 9 * DAY, now + 10 * DAY, cpus=1)
        self.held = user.call(PENDING_FACTORY, f"<site:PlaceHold>{offer}<site:Hold>PT5M</site:Hold></site:PlaceHold>").findtext("*/{*}Address")
        self.browser, _ = log_in(user)

        self.each = watch(site, "latency lt 100", user, price="<wt:Amount>7</wt:Amount>")[1]
        self.hourly = watch(site, "latency lt 100", user, interval=HOURLY)[1]
        self.unmeasured = watch(site, "latency lt 100", user)[1]
        self.violate(self.each, self.hourly)

        self.told = watch(site, "latency lt 100", user)[1]
        receiver.answer = lambda _: 503
        subscribe(user, receiver.address, at=self.told)
        user.terminate(self.told)
        eventually(lambda: receiver.refused)
        deal = Deal(user.again(), later())
        self.waiting = threads.submit(user.again().site_call, self.unmeasured, "Watch", Wait="PT30S"), threads.submit(deal.listen)

        self.guesser = Caller(site, site.user().name, "a guess")
        assert [self.guess() for _ in range(3)] == [401, 401, 429]
        time.sleep(0.1)  # for those requests to be parked
        self.clock.step(step)
        receiver.answer = lambda _: 202

    def run(self):
        job = self.user.create(job_offer(UNTIL_TOLD))
        eventually(lambda: self.user.output(job))
        return job

    def let_end(self, job):
        (self.site.path / "jobs" / job[-16:] / "work/go").touch()

    def guess(self):
        return self.guesser.http("GET", "/api/session").status

    def violate(self, *addresses):
        for address in addresses:
            status, counts = post_json(self.site.admin, address[-16:], {"name": "latency", "value": 900})
            assert (status, counts) == (200, {"stored": 1, "repeated": 0, "late": 0})


@pytest.fixture(scope="module", params=STEPS)
def scene(request):
    site = Site("--cpus", "16", "--memory", "8G", callbacks=HOOKS, rates={"failed_logins": 2})
    with ThreadPoolExecutor() as threads, site, Receiver() as receiver:
        yield Scene(site, receiver, threads, STEPS[request.param])


def test_rate_limits_neither_forgive_nor_shut_out(scene):
    assert scene.guess() == 429
    assert scene.user.state(scene.each) == "Observed"


def test_a_wait_for_news_ends(scene):
    for request in scene.waiting:
        request.result(timeout=60)


def test_a_failed_notification_is_sent_again(scene):
    assert scene.receiver.await_end(scene.told)


def test_a_job_is_charged_for_the_time_that_it_ran(scene):
    scene.let_end(scene.ending)
    report = scene.user.wait(scene.ending)
    ran = seconds_of(report["Job"][0]["Finished"]) - seconds_of(report["Job"][0]["Started"])
    assert 0 < ran < time.monotonic() - scene.began
    assert abs(float(report["Balance"]) - (0.10 + 0.05 * ran / HOUR)) < 1e-6
    assert (report["JobPhase"], scene.user.output(scene.ending)) == ("exited", "ran\n")


def test_a_job_can_be_stopped_and_another_started(scene):
    scene.user.terminate(scene.unwanted)
    assert scene.user.wait(scene.unwanted)["JobPhase"] == "cancelled"
    assert scene.user.wait(scene.user.create(job_offer()))["JobPhase"] == "exited"


def test_samples_are_judged_and_each_interval_is_charged_once(scene):
    scene.violate(scene.each, scene.hourly, scene.unmeasured)
    addresses = scene.each, scene.hourly, scene.unmeasured
    for address in addresses:
        scene.user.terminate(address)
    reports = [scene.user.describe(address) for address in addresses]
    assert [report["Penalty"] for report in reports] == ["5.50", "5.50" if scene.step > HOUR else "2.75", "2.75"]
    assert reports[0]["Charged"] == "7.00"


def test_promises_keep_their_instants(scene):
    user = scene.user
    assert scene.browser.send("GET /api/session").status == (401 if scene.step > DAY else 200)
    if scene.step < 0:
        assert [user.state(each) for each in (scene.held, scene.reservation, scene.booked)] == ["Pending", "Observed", "Observed"]
        scene.clock.step(10 * MINUTE - scene.step)
    assert [user.wait(each)["State"] for each in (scene.held, scene.reservation, scene.booked)] == ["Rejected", "Complete", "Complete"]
    charged = user.describe(scene.reservation)["Charged"]
    assert Decimal(charged) == Decimal("0.11")

    scene.clock.step(-10 * MINUTE)
    assert user.wait(user.create(job_offer()))["JobPhase"] == "exited"
    scene.clock.step(10 * MINUTE)
    assert user.wait(user.create(job_offer()))["JobPhase"] == "exited"
    assert (user.describe(scene.reservation)["Charged"], user.output(scene.booked)) == (charged, "ran\n")
    scene.site.wsag("audit")
