"""Brief runs of the campaigns of scripts/stress."""

import os
import signal

import kills
import pytest
import soak
from sites import SANITIZED, eventually
from soap import FACTORY

SEED = int(os.environ.get("WSAG_SEED", 1))
measures_memory = pytest.mark.skipif(SANITIZED, reason="the sanitizer does not reuse freed memory at once")


def test_kill_9_at_random_moments():
    kills.campaign(8, SEED)


def test_the_soak_runs():
    """It is far too short for its verdict to mean anything."""
    figures = soak.campaign(1, SEED, samples=3, ballast=soak.BALLAST_PIECE)
    assert {name for name, _ in figures} >= {"wsagd", "wsag-launcher"}


def test_growth_counts_only_after_the_warm_up_and_if_it_lasts():
    def has_grown(sizes):
        return soak.growth([{("wsagd", "KiB"): size} for size in sizes])["wsagd", "KiB"].grown

    assert has_grown(range(0, 1800, 200))
    assert not has_grown([0, 5000, 9000, 9000, 9000, 9000, 9000, 20000, 9100])


@measures_memory
def test_reloading_the_same_settings_takes_no_memory(new_site):
    site, sizes = new_site().start(), []
    for count in range(1, 81):
        site.process.send_signal(signal.SIGHUP)
        eventually(lambda: site.log.read_text().count("reloaded") == count)
        sizes.append(soak.usage(site)["wsagd", "KiB"])
    assert sizes[-1] - sizes[20] < 200


@measures_memory
def test_serving_a_wsdl_again_takes_little_memory(new_site):
    site, sizes = new_site().start(), []
    for _ in range(12):
        assert site.admin.http("GET", FACTORY + "?wsdl").status == 200
        sizes.append(soak.usage(site)["wsagd", "KiB"])
    assert sizes[-1] - sizes[0] < 2000
