"""Many clients who want the last of something."""

import http.client
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from soap import Fault

LONGEST_OUTAGE = 120


def answered(request, *arguments, **more):
    """Repeat the request until the site answers it."""
    deadline = time.monotonic() + LONGEST_OUTAGE
    while True:
        try:
            return request(*arguments, **more)
        except (OSError, http.client.HTTPException):
            assert time.monotonic() < deadline, "the site has not come back"
            time.sleep(0.02)


def insist(caller, offer, refusal):
    """The address of the agreement, or None for that refusal."""
    try:
        return answered(caller.create, offer)
    except Fault as fault:
        assert fault.code == refusal, fault
        return None


def race(site, offers, kill_after=None, refusal="NoCapacity"):
    """Each offer comes from a client of its own. The daemon is killed after so many answers."""
    callers = [site.admin.again() for _ in offers]
    for caller in callers:
        caller.http("GET", "/healthz")
    ready, answered = threading.Barrier(len(offers) + 1), threading.Semaphore(0)

    def run(caller, offer):
        ready.wait()
        try:
            return insist(caller, offer, refusal)
        finally:
            answered.release()

    with ThreadPoolExecutor(len(offers)) as threads:
        answers = threads.map(run, callers, offers)
        ready.wait()
        if kill_after is not None:
            for _ in range(kill_after):
                answered.acquire()
            site.kill()
            site.start()
        return [address for address in answers if address]
