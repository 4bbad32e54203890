"""Every operation on every interface, as the store grows."""

import functools
import time
from collections.abc import Iterator, Sequence
from typing import Any

from sites import Site
from soap import Caller

from . import past
from .catalogue import OPERATIONS, UNTIMED, Operation
from .figures import Amount, Broken, Effort, Row, Table, medians
from .interfaces import INTERFACES, Command
from .scene import Scene

Timings = dict[str, list[float]]  # milliseconds at each size, by interface


def milliseconds(scene: Scene, operation: Operation, place: int) -> float:
    caller, *requests = operation(scene)
    call = requests[place].ready(caller)
    began = time.perf_counter()
    call()
    return (time.perf_counter() - began) * 1000


def time_operation(name: str, scenes: Sequence[Scene], effort: Effort, seen: set[tuple[str, str]]) -> Timings:
    """The sizes take turns, and draw the same inputs."""
    timings = {}
    try:
        for place, request in enumerate(OPERATIONS[name](scenes[0])[1:]):
            for scene in scenes:
                scene.seed(f"{name} {place}")
            rounds = effort.rounds if isinstance(request, Command) else 3 * effort.rounds - 2
            timings[request.interface] = medians(
                rounds, *(functools.partial(milliseconds, scene, OPERATIONS[name], place) for scene in scenes)
            )
            seen.add((request.interface, request.name))
    except Exception as error:
        raise Broken(f"{name}: {error}") from error
    return timings


def require_all(seen: set[tuple[str, str]], caller: Caller) -> None:
    offered = {(each.interface, name) for each in INTERFACES for name in each.all(caller)}
    excused = {name for names in UNTIMED.values() for name in names}
    if missing := sorted(f"{name} ({interface})" for interface, name in offered - seen if name not in excused):
        raise Broken(f"bench/driver/catalogue has neither a request nor a reason for {', '.join(missing)}")
    if stale := excused - {name for _, name in offered - seen}:
        raise Broken(f"bench/driver/catalogue need not excuse {', '.join(sorted(stale))}")


def growth(work: str, times: list[float], sizes: Sequence[int]) -> Row:
    few, _ = past.compared(sizes)
    return Row(work, Amount(times[-1], "ms"), f"with {few:,}", Amount(times[sizes.index(few)], "ms"), past.FLAT)


def report(store: str, results: dict[str, Timings], sizes: Sequence[int]) -> Iterator[Row | Table]:
    """A row for each miss and for the worst of each interface, and a table of everything."""
    interfaces = [each.interface for each in INTERFACES]
    rows = {
        (name, interface): growth(f"{store}, {interface}: {name}", times, sizes)
        for name, timings in results.items()
        for interface, times in timings.items()
    }
    ranked = sorted(rows, key=lambda key: -rows[key].ratio.value)
    for interface in interfaces:
        worst, *others = (rows[key] for key in ranked if key[1] == interface)
        yield from [worst, *(row for row in others if row.missed)]

    def cells(name: str, timings: Timings) -> list[Any]:
        worst = next(rows[key] for key in ranked if key[0] == name)
        figures = (
            " / ".join(Amount(each, "ms").number for each in timings.get(interface, ())) for interface in interfaces
        )
        return [name, *figures, worst.ratio, worst.verdict]

    title = f"Milliseconds on {store} with {' / '.join(f'{size:,}' for size in sizes)} agreements. The baseline is `/healthz`."
    yield Table(
        title, ["operation", *interfaces, "worst growth", past.FLAT], [cells(*each) for each in results.items()]
    )


def operations(effort: Effort) -> Iterator[Row | Table]:
    """every operation through SOAP, JSON, wsag and libwsag, as each store grows"""
    for store in effort.stores:
        grown, seen = [past.grown(store, size) for size in effort.sizes], set()
        with Site("--cpus", "64", **past.SETTINGS) as neighbour, past.serving(
            neighbour, *(each.site for each in grown)
        ):
            scenes = [Scene(each, neighbour) for each in grown]
            results = {name: time_operation(name, scenes, effort, seen) for name in OPERATIONS}
            require_all(seen, scenes[0].user)
        yield from report(past.STORES[store], results, effort.sizes)
