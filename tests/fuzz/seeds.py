"""What each fuzz target starts from. Usage: seeds.py TARGET FOLDER

That writes FOLDER/seeds/* and FOLDER/dictionary. In seeds/TARGET.txt each line is a seed, an
indented line continues the one before, and \\xNN is a byte. Past findings are kept there too.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import messages
from messages import SOURCE

# Its parsers, whose short strings are its dictionary; and the suites whose strings are seeds.
TARGETS = {
    "amounts": ("src/base/clock.c src/base/rate.c src/cli/when.c src/cli/cells.c src/dialects/times.c", "base when"),
    "dialects": ("src/dialects/*.c", ""),
    "expressions": ("src/terms/lexer.c src/terms/parser.c src/terms/operations.c src/terms/forms.c", "expression"),
    "locations": ("src/terms/*.c src/terms/compliance/*.c", "xpath"),
    "others": ("src/base/*.c src/auth/*.c src/cli/samples.c src/cli/members.c src/jobs/slurm/cluster.c", ""),
    "proposals": ("src/matching/proposal.c src/matching/measure.c src/matching/name.h", "proposals"),
    "requests": ("src/web/*.c src/soap/*.c", ""),
    "rules": ("src/bargain/rulebook.c src/bargain/deal.c", ""),
}


def files(patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns.split() for path in sorted(SOURCE.glob(pattern))]


def strings(patterns: str) -> list[bytes]:
    found = {text for code in files(patterns) for text in re.findall(rb'"((?:[^"\\\n]|\\.)+)"', code)}
    return sorted(text for text in found if b"\\" not in text and not text.endswith(b".h"))


def written(target: str) -> list[bytes]:
    text = (SOURCE / f"tests/fuzz/seeds/{target}.txt").read_bytes().rstrip(b"\n")
    return [
        re.sub(rb"\\x(..)", lambda code: bytes.fromhex(code[1].decode()), seed.replace(b"\n  ", b"\n"))
        for seed in re.split(rb"\n(?!  )", text)
    ]


def documents(target: str) -> Iterator[bytes]:
    templates = files("templates/*.xml")
    if target == "others":
        yield b"w" + files("examples/workflow.xml")[0]
    if target == "requests":
        yield from (text.encode() for text in messages.from_the_schemas())
    if target == "dialects":
        yield from files("tests/dialects/*.xml templates/service.xml")
    if target == "locations":
        yield from templates
        yield from (messages.offer(path.stem).encode() for path in sorted(SOURCE.glob("templates/*.xml")))
        yield from {text for each in templates for text in re.findall(rb"<wsag:Location>([^<]*)", each)}


def seeds(target: str) -> list[bytes]:
    suites = " ".join(f"tests/unit/{suite}.c" for suite in TARGETS[target][1].split())
    found = [*written(target), *documents(target), *strings(suites)]
    return list(map(messages.completed, found)) if target == "requests" else found


def write(target: str, folder: Path) -> list[Path]:
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    paths = []
    for number, seed in enumerate(seeds(target)):
        paths.append(folder / "seeds" / str(number))
        paths[-1].write_bytes(seed)
    words = [word for word in strings(TARGETS[target][0]) if len(word) <= 24 and word.isascii() and b"%s" not in word]
    (folder / "dictionary").write_bytes(b"".join(b'"%s"\n' % word for word in words))
    return paths


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
