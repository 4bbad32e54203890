"""Runs benchmarks and prints a Markdown table. docs/performance.md has the method."""

import argparse
import dataclasses
import os
import re
import signal
import statistics
import sys
import tempfile
import time
import traceback
from pathlib import Path

from . import alliance, bids, broker, clients, components, console, dialects, fulfilment, load, matching, mechanisms
from . import crowd, monitoring, operations, overbooking, past, postgres, prices, private, service, slurm, startup
from . import takeover, workflow
from .figures import Benchmark, Effort, Row, Table, output_of

BENCHMARKS: dict[str, Benchmark] = {
    "check": components.check,
    "convert": dialects.convert,
    "create": service.create,
    "postgres": postgres.postgres,
    "reserve": service.reserve,
    "bids": bids.bids,
    "prices": prices.prices,
    "equilibrium": prices.equilibrium,
    "read": service.read,
    "start": startup.start,
    "cli": clients.cli,
    "crowd": crowd.crowd,
    "evaluate": components.evaluate,
    "calendar": components.calendar,
    "shortlist": components.shortlist,
    "jobs": components.jobs,
    "slurm": slurm.slurm,
    "samples": monitoring.samples,
    "live": monitoring.live,
    "alliance": alliance.alliance,
    "coallocate": broker.coallocate,
    "matching": matching.matching,
    "mechanisms": mechanisms.mechanisms,
    "private": private.private,
    "fulfilment": fulfilment.fulfilment,
    "overbooking": overbooking.overbooking,
    "takeover": takeover.takeover,
    "workflow": workflow.workflow,
    "console": console.console,
    "restart": startup.restart,
    "operations": operations.operations,
}
FULL = Effort(
    rounds=5,
    seconds=4,
    agreements=100_000,
    idle_connections=5_000,
    sizes=(1_000, 10_000, 100_000, 1_000_000),
    stores=tuple(past.STORES),
)
QUICK = Effort(rounds=1, seconds=1, agreements=1_000, idle_connections=100, sizes=(1_000,), stores=("sqlite",))
EXIT_MISSED, EXIT_BROKEN = 1, 2


def sizes(text: str) -> list[int]:
    result = sorted({int(size) for size in text.split(",")})
    if any(size % past.SHIFT or not 0 < size <= past.LARGEST for size in result):
        raise argparse.ArgumentTypeError(f"each must be a multiple of {past.SHIFT}, up to {past.LARGEST}")
    return result


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=f"Exits with {EXIT_MISSED} if a target is missed, and {EXIT_BROKEN} if a run goes wrong.",
        epilog="\n".join(f"  {name:13}{benchmark.__doc__}" for name, benchmark in BENCHMARKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--quick", action="store_true", help="one short round and a small store")
    parser.add_argument(
        "--store", dest="stores", action="append", choices=past.STORES, help="for operations and restart"
    )
    parser.add_argument("--sizes", type=sizes, metavar="N,N", help="how many agreements, for those two and console")
    parser.add_argument("names", nargs="*", metavar="NAME", help="of those below; all by default")
    arguments = parser.parse_args()
    for name in set(arguments.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark '{name}'; choose from {', '.join(BENCHMARKS)}")
    return arguments


def sync_ms() -> float:
    times = []
    with tempfile.TemporaryFile(buffering=0) as file:
        for _ in range(21):
            began = time.perf_counter()
            file.write(bytes(4096))
            os.fsync(file.fileno())
            times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def conditions(effort: Effort) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    disk = output_of("df", "--output=fstype", tempfile.gettempdir()).split()[-1]
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}, "
        f"with a load average of {os.getloadavg()[0]:.1f} at the start.\n"
        f"Stores on {disk}, where a synced 4 KiB write takes {sync_ms():.2f} ms. "
        f"Rounds of load: {effort.rounds} of {effort.seconds} s.\n"
    )


def print_row(name: str, row: Row) -> None:
    cells = (
        name,
        row.work,
        row.figure,
        f"{row.baseline} ({row.baseline_name})",
        row.ratio,
        row.target or "",
        row.verdict,
    )
    print_cells(*cells)


def print_cells(*cells: object) -> None:
    widths = 9, 34, 9, 30, 13, 13, 10
    print("|", " | ".join(f"{cell!s:{width}}" for cell, width in zip(cells, widths)), "|", flush=True)


def main() -> int:
    arguments = read_arguments()
    effort = QUICK if arguments.quick else FULL
    effort = dataclasses.replace(
        effort, sizes=arguments.sizes or effort.sizes, stores=arguments.stores or effort.stores
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that sites are closed
    print(conditions(effort))
    print_cells("benchmark", "work", "wsag", "baseline", "ratio", "target", "verdict")
    print_cells(*["---"] * 7)
    status, tables = 0, []
    with load.at_end:
        for name in arguments.names or BENCHMARKS:
            try:
                for row in BENCHMARKS[name](effort):
                    if isinstance(row, Table):
                        tables.append(row)
                    else:
                        print_row(name, row)
                        status = max(status, EXIT_MISSED if row.missed else 0)
            except Exception:
                traceback.print_exc()
                print_cells(name, *[""] * 5, "**broken**")
                status = EXIT_BROKEN
    for table in tables:
        print(f"\n{table}")
    return status


sys.exit(main())
