"""The manual's commands do what it says, and whatever it names exists."""

import functools
import itertools
import re
import subprocess

import pytest
from manual import PAGES, Reader, agrees, page
from sites import PREFIX
from standards import SOURCE

pytestmark = pytest.mark.costly

# Following the pages


@pytest.mark.parametrize("name", [name for name in PAGES if name.startswith("tutorial-")])
def test_a_tutorial_can_be_followed(name):
    with Reader() as reader:
        reader.follow(name)
        reader.run("wsag --site site audit")
        reader.run("kill %1 && wait %1")


def test_the_readme_gets_a_user_running():
    with Reader() as reader:
        assert "\nhello\n" in reader.follow("README", "Run a site")
        reader.run("wsag ls --kind reservation | grep Observed")
        for path in "", "services/AgreementFactory?wsdl", "api/agreements":
            reader.run(f'curl --fail -sS --cacert site/ca.pem --user "admin:$(<site/admin.token)" https://localhost:8443/{path}')


def as_user(name):
    return f"wsag --site site user add {name} | wsag login https://localhost:8443 --user {name} --ca site/ca.pem"


def add_users(*names):
    return "; ".join(f"wsag --site site user add {name}" for name in names)


ADMIN, ALICE = "export WSAG_SITE=site", as_user("alice")
RESERVATION = "RESERVATION=$(wsag reserve --cpus 16 --from 'tomorrow 12:00' --for 2h)"
JOB = "JOB=$(wsag run --start 'tomorrow 12:00' --time 1h -- true)"
SERVICE = "AGREEMENT=$(wsag template new web --kind service --measure latency --measure up:boolean --objective 'up and latency lt 300' >web.xml && wsag template add web.xml >&2 && wsag offer web.xml)"


def part(*headings, given=(ADMIN,), without="^$"):
    return headings, given, without


# What one site can do at once. Left out is what needs another, root, or a wait.
REFERENCE = {
    "alliance": part("", without="--wait"),
    "api": part(),
    "auctions": part("", "Mechanisms", given=[ALICE], without="--wait"),
    "authoring": part("", "A new template"),
    "cli": part("", "Reserving", given=[]),
    "dialects": part("", given=[ADMIN, add_users("alice"), f"cp {SOURCE}/tests/dialects/atos.xml agreement.xml"]),
    "grid": part("", given=[ADMIN, "echo '&(executable=true)' >job.rsl"], without="job.jsdl"),
    "groups": part("", given=[as_user("maria"), add_users("alice", "bob"), "printf 'name\\nbob\\n' >members.csv"], without="as alice"),
    "ledger": part("", given=[ALICE]),
    "measurements": part("Sending them", given=[ADMIN, SERVICE, "ID=$AGREEMENT", "printf 'time,up\\n%s,no\\n' $((EPOCHSECONDS + 1)) >samples.csv"]),
    "monitoring": part("Replay", given=[f"ln -s {SOURCE}/templates", "printf 'time,up\\n2027-03-01 09:00,yes\\n' >samples.csv"]),
    "negotiation": part("", given=[ADMIN, "wsag reserve --cpus 58 --from 10am --for 2h"]),
    "operations": part("Tokens"),
    "prices": part(""),
    "records": part("The audit trail"),
    "renegotiation": part("", given=[ADMIN, JOB, RESERVATION], without="SERVICE"),
    "reservations": part(""),
    "workflows": part("", given=[ADMIN, f"ln -s {SOURCE}/examples"]),
}


@pytest.mark.parametrize("name", REFERENCE)
def test_a_reference_page_can_be_followed(name):
    headings, given, without = REFERENCE[name]
    with Reader() as reader:
        reader.prepare("wsagd init site --cpus 64 --memory 256G", "SITE=site")
        with open(reader.home / "site/wsagd.conf", "a") as config:
            config.writelines(block.text for block in page(name).under(*headings) if block.text.startswith("["))
        reader.prepare("wsagd serve site 2>wsagd.log &", *given)
        reader.follow(name, *headings, without=without)
        reader.run("wsag --site site audit")


@pytest.mark.parametrize(
    "shown, printed, same",
    [
        ("a  3f2a3f2a3f2a3f2a 2027-01-02 05:34:56\n", "a 0123456789abcdef 2031-11-12 23:00:00", True),
        ("one\n...\nfour 0.1...\n", "one\ntwo\nthree\nfour 0.125\n", True),
        ("one\n...\nfour\n", "one\ntwo\n", False),
        ("one\n", "one\ntwo\n", False),
        ("", "a warning\n", False),
        ("price 0.116667\n", "price 0.116668\n", False),
        ("2027-01-03 09:00:00\n", "2027-01-03 10:00:00\n", False),
        ("cpus ....88....\n", "cpus ....99....\n", False),
    ],
)
def test_only_what_varies_may_differ(shown, printed, same):
    assert agrees(shown, printed) == same


# What the pages name


def output(program, *words):
    done = subprocess.run([PREFIX / "bin" / program, *words], capture_output=True, text=True, timeout=60)
    return done.stdout + done.stderr


def options_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


@functools.cache
def commands():
    """The options of each, by its words."""
    common, *parts = output("wsag", "--help-all").split("\nUsage: ")
    known = {("wsag",): options_in(common)}
    for part in parts:
        own = "".join(re.findall(r"^ +(?:-\w, )?--\S+", part, re.M))
        words = tuple(part.partition(" [OPTION")[0].split())
        known[words] = known["wsag",] | options_in(own)
        for other in re.findall(r"\w+", "".join(re.findall(r"Further options: those of (.*)", part))):
            known[words] |= known["wsag", other]
        known.setdefault(words[:2], known["wsag",])
    text = output("wsagd", "--help")
    known["wsagd",] = {"--help", "--version"}
    for name, usage in re.findall(r"wsagd (\w+) [A-Z](.*)", text):
        listed = text.partition(f"Options of {name}")[2].partition("\n\n")[0]
        known["wsagd", name] = options_in(usage + listed)
    return known


def faults_of(line):
    """In a line that begins with wsag or wsagd."""
    line = re.sub(r"--(site|profile) \S+|'[^']*'|\"[^\"]*\"", "", line)
    words = re.split(r" -- |[|;)<>#&]| \./", line)[0].split()
    names = tuple(word for word in words if not word.startswith("-"))
    command = next(names[:length] for length in (3, 2, 1) if names[:length] in commands())
    following = names[len(command) : len(command) + 1]
    if following and following[0].islower() and any(each[:-1] == command for each in commands()):
        return [" ".join(command + following)]
    return [f"{' '.join(command)} {option}" for option in options_in(" ".join(words)) - commands()[command]]


def command_lines(name):
    texts = page(name).quoted + [command.replace("\\\n", " ") for block in page(name).blocks for command, _ in block.commands]
    start = r"(?:^|[(|;&] *|\b(?:sudo|do) )"
    return [line for text in texts for line in re.findall(rf"(?=(?:{start})(wsagd? .*))", text)]


def test_each_command_and_its_options_exist():
    assert faults_of("wsag --site x run --cpus 2 --colour -- ls --all") == ["wsag run --colour"]
    assert faults_of("wsag user remove x") == ["wsag user remove"]
    assert sum(len(command_lines(name)) for name in PAGES) > 300
    examples = re.findall(r"^  (wsag .*)", output("wsag", "--help-all"), re.M)
    assert len(examples) > 30 and [fault for line in examples for fault in faults_of(line)] == []
    assert [(name, fault) for name in PAGES for line in command_lines(name) for fault in faults_of(line)] == []


def test_an_option_that_is_named_alone_exists():
    scripts = "".join(path.read_text() for path in [*SOURCE.glob("scripts/*"), *SOURCE.glob("bench/driver/*")] if path.is_file())
    known = set().union(*commands().values(), options_in(scripts), {"--uid", "--mem-per-cpu"})  # Slurm's
    named = [(name, span.split()[0].partition("=")[0]) for name in PAGES for span in page(name).quoted if re.match(r"--\w", span)]
    assert len(named) > 100 and [(name, option) for name, option in named if option not in known] == []


ROWS = re.findall(r'^    \{"(\w+)", "(\w+)", [A-Z]+, AT\(\S+\), "?([^,"]*)', (SOURCE / "src/base/config.c").read_text(), re.M)
SETTINGS = {(section, key): default for section, key, default in ROWS}


def table_cells(name):
    """Each row, as its cells by their headings."""
    for table in re.findall(r"(?:^\|.*\n)+", page(name).prose, re.M):
        headings, _, *rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in table.splitlines()]
        assert all(len(row) == len(headings) for row in rows), f"{name}: the table of {headings} is ragged"
        yield from (dict(zip(headings, row)) for row in rows)


def settings_named(name):
    """Pairs of a section, or None where the page leaves it to be understood, and a key."""
    prose = " ".join(page(name).prose.split())
    yield from re.findall(r"`\[(\w+)\] (\w+)", prose)
    yield from (pair[::-1] for pair in re.findall(r"`(\w+)(?: = [^`]*)?` (?:lines )?(?:under|in|in the) `\[(\w+)\]`", prose))
    for block in page(name).blocks:
        for section, lines in re.findall(r"^\[(\w+)\].*\n([^[]*)", block.text, re.M):
            yield from ((section, key) for key in re.findall(r"^(\w+) =", lines, re.M))
    yield from (each[:2] for each in settings_in_tables(name))


def settings_in_tables(name):
    """The same, each with the default that is shown for it, or None."""
    section = None
    for row in table_cells(name):
        heading = next((each for each in row if re.search(r"(?i)^keys?\b|^`\[[^]]*\]`( key)?$", each)), None)
        if heading:
            named = re.search(r"`\[?(\w+)", row.get("section", heading))
            section = named[1] if named else section if "section" in row else None
            keys, shown = re.findall(r"`(\w+)`", row[heading]), row.get("default", row.get("Default", ""))
            defaults = shown.replace("`", "").split(", ")
            yield from zip([section] * len(keys), keys, defaults if shown and len(defaults) == len(keys) else [None] * len(keys))


def test_each_setting_exists_and_is_described():
    price_keys = set(re.findall(r'"(\w+)"', (SOURCE / "src/base/prices.c").read_text()))
    free = {"limits", "credit", "resources", "accounts", "category", "Service"}
    keys = {key for _, key in SETTINGS} | price_keys
    named = [(name, section, key) for name in PAGES for section, key in settings_named(name) if section not in free]
    assert len(named) > 100
    assert [each for each in named if (each[2] not in keys if each[1] in (None, "price") else each[1:] not in SETTINGS)] == []
    described = {each[1:] for each in named}
    for name in PAGES:
        words = re.findall(r"\w+", " ".join(page(name).quoted))
        described.update(itertools.product(re.findall(r"`\[(\w+)\]", page(name).text), words))
    assert SETTINGS.keys() - described == set()


def test_each_default_that_a_table_shows_is_the_real_one():
    shown = [(name, *each) for name in PAGES for each in settings_in_tables(name) if SETTINGS.get(each[:2], "NULL") != "NULL"]
    compared = [(name, key, default, SETTINGS[section, key]) for name, section, key, default in shown if default]
    assert len(compared) > 50 and [each for each in compared if each[2] != each[3]] == []


def anchors(name):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", page(name).prose, re.M)}


def links(name):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page(name).prose):
        yield (page(name).path.parent / target).resolve() if target else page(name).path, anchor


def test_each_link_leads_somewhere():
    found = [(name, path, anchor) for name in PAGES for path, anchor in links(name)]
    assert len(found) > 300
    assert [each for each in found if not each[1].exists() or each[2] and each[2] not in anchors(each[1].stem)] == []


def test_the_readme_lists_each_page():
    assert set(PAGES[1:]) - {path.stem for path, _ in links("README")} == set()


def test_each_file_and_name_of_the_source_exists():
    source = "".join(path.read_text() for path in SOURCE.glob("src/**/*.[ch]"))
    names, folders = set(re.findall(r"\w+", source)), {path.name for path in SOURCE.glob("src/*")}
    tops = {"bench", "docs", "examples", "gen", "packaging", "schema", "scripts", "src", "tests", "wsdl"}
    shared = {"bench/offer-valid.xml"}

    def is_missing(word):
        if re.fullmatch(r"wsag_\w+", word):
            return word not in names
        first = word.partition("/")[0]
        if first in tops and "/" in word or first in folders and word.endswith((".c", ".h")):
            return word not in shared and not list((SOURCE if first in tops else SOURCE / "src").glob(re.sub(r"\b[A-Z]+\b", "*", word)))
        return False

    assert is_missing("wsag_nonesuch") and is_missing("agreement/nonesuch.c")
    assert [(name, span) for name in PAGES for span in page(name).quoted if is_missing(span.split()[0])] == []
