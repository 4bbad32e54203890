"""What a benchmark is given, and what it gives back."""

import operator
import statistics
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sites import BUILD


class Broken(Exception):
    """A run went wrong, so its figures would mean nothing."""


@dataclass(frozen=True)
class Effort:
    rounds: int
    seconds: int  # of load in one round
    agreements: int  # in a large store
    idle_connections: int
    sizes: Sequence[int]  # of the stores with a past, in rising order
    stores: Sequence[str]


def with_unit(number: str, unit: str) -> str:
    return f"{number} {unit}" if unit[0].isalpha() else number + unit


@dataclass(frozen=True)
class Amount:
    value: float
    unit: str

    @property
    def number(self) -> str:
        digits = 0 if self.value >= 100 else 1 if self.value >= 10 else 2
        return f"{self.value:,.{digits}f}"

    def __str__(self) -> str:
        return with_unit(self.number, self.unit)


@dataclass(frozen=True)
class Target:
    """A bound on a row's figure or on its ratio, whichever has this unit."""

    relation: str
    bound: float
    unit: str

    def __str__(self) -> str:
        return with_unit(f"{self.relation} {self.bound:g}", self.unit)

    def is_met_by(self, amount: Amount) -> bool:
        compare = {"≤": operator.le, "<": operator.lt, "≥": operator.ge}[self.relation]
        return compare(amount.value, self.bound)


@dataclass(frozen=True)
class Row:
    work: str
    figure: Amount
    baseline_name: str
    baseline: Amount
    target: Target | None = None
    as_speedup: bool = False  # the ratio is the baseline's time over ours

    @property
    def ratio(self) -> Amount:
        ratio = self.figure.value / self.baseline.value
        if self.as_speedup:
            return Amount(1 / ratio, "× faster")
        return Amount(100 * ratio, "%") if self.figure.unit == "/s" else Amount(ratio, "×")

    @property
    def missed(self) -> bool:
        if not self.target:
            return False
        by_unit = {amount.unit: amount for amount in (self.figure, self.ratio)}
        return not self.target.is_met_by(by_unit[self.target.unit])

    @property
    def verdict(self) -> str:
        return "" if not self.target else "**missed**" if self.missed else "met"


@dataclass(frozen=True)
class Table:
    """More figures than rows would hold. It is printed after them."""

    title: str
    headings: Sequence[object]
    lines: Sequence[Sequence[object]]

    def __str__(self) -> str:
        lines = self.headings, ["---"] * len(self.headings), *self.lines
        return "\n".join([self.title, "", *(f"| {' | '.join(map(str, line))} |" for line in lines)])


Benchmark = Callable[[Effort], Iterable[Row | Table]]


def medians(rounds: int, *trials: Callable[[], float]) -> list[float]:
    """The trials take turns, so that a busy spell of the machine falls on all of them alike."""
    results = [[trial() for trial in trials] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results)]


def output_of(*command: object, environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment)
    if done.returncode:
        raise Broken(f"{command[0]} exited with {done.returncode}: {done.stdout}{done.stderr}")
    return done.stdout


def figures_of(program: str, *arguments: object, environment: dict[str, str] | None = None) -> dict[str, float]:
    """Runs a program of bench/ that prints `name value` lines."""
    lines = output_of(BUILD / "bench" / program, *arguments, environment=environment).splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}
