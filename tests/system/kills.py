"""SIGKILL at random moments under a mixed load, with a new start at once each time."""

import random
import time

from sites import Site
from traffic import SITE_OPTIONS, SITE_SECTIONS, Traffic

AUDIT_EVERY = 50
WHILE_STARTING = 0.1


def campaign(count, seed, say=print):
    chance = random.Random(seed)
    with Site(*SITE_OPTIONS, **SITE_SECTIONS) as site:
        traffic = Traffic(site.start(), seed)
        with traffic.flowing(pause=0.02) as check_clients:
            for number in range(1, count + 1):
                time.sleep(chance.uniform(0, 0.3))
                site.kill()
                if chance.random() < WHILE_STARTING:
                    site.launch()
                    time.sleep(chance.uniform(0, 0.05))
                    site.kill()
                site.start()
                check_clients()
                if number % AUDIT_EVERY == 0:
                    site.wsag("audit")
                    say(f"{number} kills: {traffic}")
        site.wsag("audit")
        say(f"All was there after {count} kills: {traffic}")
