"""The README and the pages of docs/, and a reader who types what they show.

A block of commands is indented, or fenced as `sh` or `console`. Where its commands begin with `$ `,
the other lines are all that they print. There, `...` stands for anything, and an id, a time or a run
of spaces for any other. A command must succeed, unless its comment says `exits with N`.
A block after the words "Save this as `FILE`" or "Add this to `FILE`" is written there.
"""

import functools
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from sites import PREFIX, eventually, free_port
from standards import SOURCE

PAGES = ["README", *sorted(path.stem for path in SOURCE.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n((?s:.*?))^```$|(?<=\n\n)((?:    .*\n)+)", re.M)
START = r"\$ |\w+=\$\(|(wsagd?|xmlsec1|sudo|cat|voms-proxy-init) (?! )"
COMMAND = r"((?:.*[\\|]\n)*.+)\n"
ID, DAY, TIME = r"\b[0-9a-f]{16,}\b|^[0-9a-f]{6}(?= )", r"\d{4}-\d\d-\d\d|[A-Z]\w\w \d+ [A-Z]\w\w$", r"\d\d:\d\d:\d\d(?:\.\d+)?"
# What a page shows, and what may be printed for it. A time on the hour was asked for, and so is exact.
VARYING = {
    r"^\.\.\.\n": r"(?:.*\n)*?",
    r"(?<!\.)\.\.\.(?!\.)": ".*",
    ID: ID,
    DAY: DAY,
    r"(?!\d\d:00:00)" + TIME: TIME,
    r"\+00:00": r"[-+]\d\d:00",
}


@dataclass
class Block:
    language: str
    text: str
    heading: str
    introduction: str

    @property
    def commands(self):
        """Each with the output that is shown for it, or None."""
        if self.language not in ("sh", "console") and (self.language or not re.match(START, self.text)):
            return []
        if self.text.startswith("$ "):
            return re.findall(rf"^\$ {COMMAND}((?:(?!\$ ).*\n)*)", self.text, re.M)
        return [(command, None) for command in re.findall(COMMAND, self.text)]


class Page:
    def __init__(self, name):
        self.path = SOURCE / ("README.md" if name == "README" else f"docs/{name}.md")
        self.text = self.path.read_text()
        self.prose = BLOCK.sub("", self.text)
        self.blocks = []
        heading, end = "", 0
        for found in BLOCK.finditer(self.text):
            before, end = self.text[end : found.start()], found.end()
            heading = [heading, *re.findall(r"^##+ (.*)", before, re.M)][-1]
            text = found[2] or re.sub(r"(?m)^    ", "", found[3])
            self.blocks.append(Block(found[1] or "", text, heading, " ".join(before.rstrip().split("\n\n")[-1].split())))

    def under(self, *headings):
        """The blocks there, or all of them. "" is the page's beginning."""
        blocks = [block for block in self.blocks if not headings or block.heading in headings]
        assert set(headings) <= {block.heading for block in blocks if block.commands}
        return blocks

    def code(self, language):
        return [block.text for block in self.blocks if block.language == language]

    @property
    def quoted(self):
        """What the prose has in backquotes."""
        return [" ".join(span.replace("\\|", "|").split()) for span in re.findall(r"`([^`]+)`", self.prose) if span.strip()]


page = functools.cache(Page)


def agrees(shown, printed):
    def plain(text):
        return "".join(" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip())

    def pattern(found):
        return f"(?:{list(VARYING.values())[found.lastindex - 1]})" if found.lastindex else re.escape(found[0])

    pieces = "".join(f"({each})|" for each in VARYING) + r".|\n"
    return bool(re.fullmatch(re.sub(pieces, pattern, plain(shown), flags=re.M), plain(printed), re.M))


class Reader:
    """One shell, at home in an empty folder or in `home`. A free port takes the place of 8443."""

    def __init__(self, home=None):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="wsag-"))
        self.folder.chmod(0o755)
        self.home = home or self.folder
        self.placeholders = set()
        noon = f"UTC{time.gmtime().tm_hour - 12:+}"  # so that "tomorrow" stays one day
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("WSAG_", "XDG_"))}
        environment |= {"HOME": str(self.home), "PATH": f"{PREFIX}/bin:/usr/bin:/bin", "TZ": noon}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.shell = subprocess.Popen(
            ["bash", "-o", "pipefail"], cwd=self.home, env=environment, text=True, start_new_session=True, **pipes
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.shell.communicate("kill $(jobs -p) 2>/dev/null; wait\n", timeout=60)
        except subprocess.TimeoutExpired:
            os.killpg(self.shell.pid, signal.SIGKILL)
            raise
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)

    def type(self, command):
        """Its exit code, and all that it printed."""
        assert not re.search(r"://(?!localhost:8443\b)\w", command), "that is not the reader's own site"
        command = re.sub(r"^wsagd init \S+", r"\g<0> --port 8443", command).replace("8443", str(self.port))
        for word in self.placeholders:
            command = re.sub(rf"(?<![\w$]){word}\b(?!=)", f"${word}", command)
        with tempfile.NamedTemporaryFile("r") as output:
            print(f"{{ {command}\n}} </dev/null &>>{output.name}; echo $?", file=self.shell.stdin, flush=True)
            assert select.select([self.shell.stdout], [], [], 120)[0], f"{command} does not end"
            return int(self.shell.stdout.readline()), output.read().replace(f":{self.port}", ":8443")

    def run(self, command, shown=None):
        code, printed = self.type(command)
        told = re.search(r"#.*exits with (\d+)", command)
        assert code == (int(told[1]) if told else 0), f"$ {command}\n{printed}"
        if command.endswith("&"):
            eventually(self.is_serving)
        assert shown is None or agrees(shown, printed), f"$ {command}\n{printed}\nThe page shows:\n{shown}"
        return printed

    def is_serving(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def prepare(self, *commands):
        """What a page takes for granted. A variable that this sets takes the place of that word there."""
        for command in commands:
            self.run(command)
            self.placeholders.update(re.findall(r"^([A-Z]+)=", command))

    def follow(self, name, *headings, without="^$"):
        """Returns what was printed. Commands in which `without` is found are left out."""
        printed = ""
        for block in page(name).under(*headings):
            if file := re.search(r"(Save this as|Add this to) `(?!wsagd.conf)([^`]+)`", block.introduction):
                with open(self.home / file[2], "w" if file[1].startswith("Save") else "a") as written:
                    written.write(block.text.replace("8443", str(self.port)))
            else:
                printed += "".join(self.run(*each) for each in block.commands if not re.search(without, each[0]))
        return printed
