"""The order of folders in docs/architecture.md is the one that the source keeps, and nothing in it is idle."""

import functools
import re
import subprocess
from collections import Counter, defaultdict

import pytest
from manual import page
from sites import BUILD
from standards import SOURCE

pytestmark = pytest.mark.costly

LAYOUT = page("architecture").text.partition("## Layout")[2].partition("\n## ")[0]
FOLDERS = [name for row in re.findall(r"^\| (`[^|]*)", LAYOUT, re.MULTILINE) for name in re.findall(r"`(\w+)`", row)]
FILES = {path: path.read_text() for path in SOURCE.glob("src/**/*.[ch]")}


def rank(path):
    return FOLDERS.index(path.relative_to(SOURCE / "src").parts[0])


def test_each_folder_has_its_row():
    assert sorted(FOLDERS) == sorted(path.name for path in (SOURCE / "src").iterdir())


def test_each_file_of_the_core_is_on_its_map():
    table = page("architecture").text.partition("## The core's files")[2].partition("\n## ")[0]
    assert set(re.findall(r"`(\w+)`", table)) == {path.stem for path in FILES if path.parent.name == "agreement"}


def test_a_folder_includes_only_those_above_it():
    def is_allowed(path, header):
        if header.startswith("gen/") or (path.parent / header).exists() and path.match("client/wsag*.h"):
            return True
        if not (SOURCE / "src" / header).exists():
            return False
        return ".." not in header and rank(SOURCE / "src" / header) <= rank(path)

    ours = "|".join([*FOLDERS, "src", "tests", "bench", r"\.\."])
    included = [(path, "".join(found)) for path in FILES for found in re.findall(rf'^ *# *include *(?:"(.*)"|<((?:{ours})/.*)>)', FILES[path], re.M)]
    assert len(included) > 1000 and [each for each in included if not is_allowed(*each)] == []


@functools.cache
def symbols():
    """By the objects of this build: the source that defines each, and those that refer to it."""
    sources, defined, users = {}, {}, defaultdict(set)
    for path in FILES:
        built = BUILD / path.parent.relative_to(SOURCE)
        if path.suffix == ".c":
            objects = [each for place in ("", ".libs/", "*-", ".libs/*-") for each in built.glob(f"{place}{path.stem}.o")]
            for name in () if objects else re.findall(r"\bwsag_\w+", FILES[path]):  # an image, linked in one step
                users[name].add(path)
            sources |= {f"{each}:": path for each in objects}
    listing = subprocess.check_output(["nm", "--portability", "--print-file-name", "--extern-only", *(name[:-1] for name in sources)], text=True)
    for place, name, kind, *_ in map(str.split, listing.splitlines()):
        if kind in "UW":
            users[name].add(sources[place])
        elif name.startswith("wsag"):
            defined[name] = sources[place]
    return defined, users


def test_a_folder_links_only_to_those_above_it():
    defined, users = symbols()
    assert len(defined) > 1000
    assert [(user, name) for name in defined for user in users[name] if rank(user) < rank(defined[name])] == []


def words_in(texts):
    return Counter(re.findall(r"\w+", "".join(texts)))


def test_whatever_a_file_exports_is_used():
    """By another file, as part of libwsag, or by its own file and a test. A test's clock drives the catch_ups."""
    defined, users = symbols()
    public = words_in(text for path, text in FILES.items() if path.match("client/wsag*.h"))
    tested = words_in(path.read_text() for folder in ("tests", "bench") for path in (SOURCE / folder).rglob("*.[ch]"))

    def is_used(name):
        if users[name] or public[name] or name.startswith("wsag_handler_"):
            return True
        return tested[name] and (words_in(FILES[defined[name]])[name] > 1 or name.endswith("_catch_up"))

    assert [name for name in defined if not is_used(name)] == []


def test_no_two_headers_give_a_type_the_same_name():
    pattern = r"^(?:\} |typedef [^;{(]*?)\**(wsag_\w+_t);"
    names = Counter(name for path in FILES if path.suffix == ".h" for name in set(re.findall(pattern, FILES[path], re.M)))
    assert len(names) > 300 and [name for name in names if names[name] > 1] == []
