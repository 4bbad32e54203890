"""Benchmarks that need no daemon. A C program times each one beside its baseline."""

import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sites import BUILD
from soap import job_offer, offer_from, template
from standards import SHARED

from .figures import Amount, Broken, Effort, Row, Target, figures_of, output_of

SERVICES = 13  # make an offer ten times the size of one for a single service


def tenfold(text: str) -> str:
    """The service template for many services, each with its own terms and its own constraints."""

    def repeat(match: re.Match[str]) -> str:
        block = match[2].replace("/*/h:Hosting", "/*[@wsag:Name='hosting@@']/h:Hosting")
        block = re.sub(r'(Name="[^"]*|>availability)', r"\1@@", block)
        return match[1] + "".join(block.replace("@@", str(number)) for number in range(SERVICES))

    text = re.sub(r"(<wsag:All>)(.*)(?=</wsag:All>)", repeat, text, flags=re.S)
    return re.sub(r"(<wsag:CreationConstraints[^>]*>)(.*)(?=</wsag:CreationConstraints>)", repeat, text, flags=re.S)


def offers() -> Iterator[tuple[str, bytes, bytes]]:
    reference = SHARED / "bench"
    if reference.is_dir():
        yield "reference offer", (reference / "template.xml").read_bytes(), (reference / "offer-valid.xml").read_bytes()
    else:
        print(f"The reference offer is left out, since there is no {reference}.", file=sys.stderr)
    for name, text in ("service offer", template("service")), (f"{SERVICES} services", tenfold(template("service"))):
        yield name, text.encode(), offer_from(text).encode()
    yield "job offer", template("batch").encode(), job_offer().encode()


def check(_: Effort) -> Iterator[Row]:
    """judging an offer, with its parse and validation"""
    for name, template_text, offer_text in offers():
        with tempfile.TemporaryDirectory() as folder:
            files = Path(folder, "template.xml"), Path(folder, "offer.xml")
            for file, text in zip(files, (template_text, offer_text)):
                file.write_bytes(text)
            found = figures_of("check", *files)
        took, parse = Amount(found["check_us"], "µs"), Amount(found["parse_us"], "µs")
        yield Row(f"{name}, {len(offer_text) / 1000:.1f} KB", took, "bare parse", parse, Target("≤", 4, "×"))


def evaluate(_: Effort) -> Iterator[Row]:
    """evaluating a guarantee, and judging a sample in a window"""
    offer_text = next(offers())[2]
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(offer_text)
        found = {name: Amount(value, "µs") for name, value in figures_of("evaluate", Path(file.name)).items()}
    baseline = "bare parse"
    yield Row("condition, objective, penalty", found["evaluate_us"], baseline, found["parse_us"], Target("≤", 0.05, "×"))
    yield Row("a new agreement's monitor", found["begin_us"], baseline, found["parse_us"])
    for statistic, growth in ("avg", 1.5), ("max", 1.5), ("p95", 2):
        long, short = found[f"{statistic}_100000_us"], found[f"{statistic}_1000_us"]
        yield Row(f"a sample, {statistic} of 100,000", long, "of 1,000", short, Target("≤", growth, "×"))


def calendar(_: Effort) -> Iterator[Row]:
    """earliest fit among 1,000,000 bookings"""
    found = {name: Amount(value, "µs") for name, value in figures_of("calendar").items()}

    def beside_scan(work: str, kind: str, figure: str = "median", target: Target | None = None) -> Row:
        return Row(
            work,
            found[f"{kind}_{figure}_us"],
            "scan's median",
            found[f"{kind}_scan_median_us"],
            target,
            as_speedup=True,
        )

    yield beside_scan("earliest fit, median", "fit", target=Target("≥", 100, "× faster"))
    yield Row(
        "its growth", found["fit_median_us"], "100,000 bookings", found["fit_100k_median_us"], Target("≤", 2, "×")
    )
    yield beside_scan("slowest of those queries", "fit", "worst")
    yield beside_scan("three resources, median", "several")
    yield beside_scan("three resources, slowest", "several", "worst")
    yield Row(
        "worst case: all near misses", found["near_miss_median_us"], "scan's median", found["near_miss_scan_median_us"]
    )


def shortlist(_: Effort) -> Iterator[Row]:
    """the best 16 providers among 100,000 registered offers"""
    found = {name: Amount(value, "µs") for name, value in figures_of("shortlist").items()}
    for kind, work in ("single", "100,000 providers"), ("fifty", "2,000 providers of 50 offers"):
        scan = found[f"{kind}_scan_us"]
        yield Row(work, found[f"{kind}_index_us"], "scan", scan, Target("≥", 20, "× faster"), as_speedup=True)
        yield Row("slowest of those queries", found[f"{kind}_slowest_us"], "scan", scan, as_speedup=True)
    yield Row("building the index", found["single_build_us"], "one scan", found["single_scan_us"])


def jobs(_: Effort) -> Iterator[Row]:
    """the local adapter's rate and start delay"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        report = output_of(BUILD / "bench/jobs", folder)
    lines = re.findall(r"^(\D+?) +(\d+) a second; start delay: median ([\d.]+) ms", report, flags=re.M)
    found = {name: (Amount(float(rate), "/s"), Amount(float(delay), "ms")) for name, rate, delay in lines}
    baseline = "bubblewrap alone"
    if not {"local jobs", baseline} <= found.keys():
        raise Broken(f"bench/jobs printed: {report}")
    for work, ours, theirs in zip(("trivial jobs", "delay to a job's start"), found["local jobs"], found[baseline]):
        yield Row(work, ours, baseline, theirs)
