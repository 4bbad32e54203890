"""Each limit of docs/limits.md: at it, just past it and far past it, under caps on memory and processor time."""

import os
import re
from collections import namedtuple
from contextlib import ExitStack
from pathlib import Path

import pytest
from limits import MIB, TRIALS, TRIED_BY, Bench, Refusal
from sites import SANITIZED
from soap import Fault, job_offer, refused
from standards import SOURCE

Limit = namedtuple("Limit", "written value setting past")
UNITS = {"": 1, "bytes": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "s": 1, "m": 60, "h": 3600, "d": 86400}
SECONDS_TO_REFUSE = 10 if SANITIZED else 1


def read_page():
    for line in re.findall(r"(?m)^\|.*", (SOURCE / "docs/limits.md").read_text())[2:]:
        what, written, setting, past = (cell.strip(" `†") for cell in line.split("|")[2:-1])
        number, unit = re.fullmatch(r"([\d,]+) ?(\w*)", written).groups()
        yield what, Limit(written, int(number.replace(",", "")) * UNITS[unit], setting, past)


LIMITS = dict(read_page())


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with ExitStack() as stack:
        yield Bench(stack, tmp_path_factory.mktemp("limits"))


def processor_time(bench):
    """Of the daemon, and of the commands that have ended."""
    fields = Path(f"/proc/{bench.site.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK") + os.times().children_user + os.times().children_system


def require_refusal(bench, what, attempt):
    limit, says, before = LIMITS[what], TRIALS[what].says, processor_time(bench)
    with pytest.raises((Refusal, Fault)) as refusal:
        attempt()
    assert refusal.value.code == limit.past, refusal.value
    names = re.escape(says) if says is not None else rf"\b({limit.value}|{limit.written})\b"
    assert re.search(names, refusal.value.reason), refusal.value
    assert processor_time(bench) - before < SECONDS_TO_REFUSE * (10 if TRIALS[what].dear else 1)


def test_each_limit_on_the_page_is_tried():
    assert len(LIMITS) == len(list(read_page()))
    unmatched = set(LIMITS) ^ {*TRIALS, *TRIED_BY}
    assert not unmatched
    for file, name in (test.split("::") for test in TRIED_BY.values()):
        assert f"def {name}(" in Path(__file__).with_name(file).read_text()


def test_each_setting_takes_its_value(bench):
    settings = [(*limit.setting.split(), limit.written) for limit in LIMITS.values() if limit.setting]
    bench.check_settings("\n".join(f"{section}\n{key} = {value.replace(',', '')}" for section, key, value in settings))


def test_large_offers_use_up_a_users_intake(new_site):
    site = new_site(limits={"intake": "250K"}).start()
    user, offer = site.user(), job_offer("x" * 100_000, start="PT30M")
    for caller in (user, site.admin, site.admin) * 2:
        caller.terminate(caller.create(offer))
    with refused("Forbidden", "250K of the site's store"):
        user.create(offer)


@pytest.mark.parametrize("what", TRIALS)
def test_both_sides(bench, what):
    trial, most = TRIALS[what], LIMITS[what].value
    if trial.dear and "WSAG_THOROUGH" not in os.environ:
        pytest.skip("it takes long; set WSAG_THOROUGH=1")
    if trial.kind == "count":
        one_more = trial.reach(bench)
        for _ in range(most):
            one_more()
        require_refusal(bench, what, one_more)
    elif trial.kind == "cut":
        assert [trial.reach(bench, n) for n in (most, most + 1, trial.far)] == [most] * 3
    else:
        trial.reach(bench, most - trial.slack)
        bench.last_size = 1
        require_refusal(bench, what, lambda: trial.reach(bench, most + 1))
        fills_a_request = most * MIB // bench.last_size * 3 // 4
        require_refusal(bench, what, lambda: trial.reach(bench, trial.far or max(most + 2, min(1000 * most, fills_a_request))))
