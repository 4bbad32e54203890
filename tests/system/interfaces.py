"""One request in each interface's form. `$name` in it stands for that thing of the scene."""

import json
import re
import shlex
import subprocess
from collections import namedtuple
from pathlib import Path

from api import DOCUMENT, VALIDATORS
from sites import PREFIX
from soap import NS, elements, envelope
from standards import SOURCE, etree
from talks import NEG
from test_library import build

Answer = namedtuple("Answer", "code text")
PREFIXES = NS | {"neg": NEG, "bes": "http://schemas.ggf.org/bes/2006/08/bes-factory"}
PLACE = re.compile(r"\$(\w+)")


def fill(text, values):
    return PLACE.sub(lambda place: str(values[place[1]]), text)


class Request:
    """`names` are the operations that it covers, and `offered` gives all that the product has."""

    def places(self):
        return PLACE.findall(self.text)

    def __repr__(self):
        return f"{type(self).__name__} {self.text[:150]}"


class Soap(Request):
    BES_FAULTS = {"UnknownActivityIdentifierFault": "NotFound", "NotAuthorizedFault": "Unauthenticated"}

    def __init__(self, address, operation, content="", /, **values):
        prefix, _, name = operation.rpartition(":")
        prefix = prefix or "site"
        self.names = {(address.split("/")[0], f"{{{PREFIXES[prefix]}}}{name}")}
        self.text = f'{address} <{prefix}:{name} xmlns:{prefix}="{PREFIXES[prefix]}">{content}{elements(**values)}</{prefix}:{name}>'

    def send(self, scene, caller, values):
        address, body = fill(self.text, values).split(" ", 1)
        reply = caller.http("POST", "/services/" + address, envelope(body).encode())
        text = re.sub(r"Timestamp>[^<]+", "Timestamp>", reply.body.decode())
        code = re.search(r"ErrorCode[^>]*>(\w+)", text)
        bes = next((code for fault, code in self.BES_FAULTS.items() if fault in text), None)
        return Answer(bes or (code[1] if code else "OK" if reply.status == 200 else reply.status), text)

    @staticmethod
    def offered(scene):
        """A service lists its operations when it is asked for one that it lacks."""
        services = re.findall(r'EACH\("(\w+)"', (SOURCE / "src/soap/operations.h").read_text())
        listings = {name: Soap(name, "Nothing").send(scene, scene.site.admin, {}).text for name in services}
        return {(name, element) for name, text in listings.items() for element in re.findall(r"^\{\S+}\w+", text, re.M)}

    @staticmethod
    def described():
        """The elements that wsdl/ has a site take."""
        roots = [etree.parse(path).getroot() for path in (SOURCE / "wsdl").glob("*.wsdl")]
        inputs = {each.get("message").split(":")[-1] for root in roots for each in root.iterfind("{*}portType/*/{*}input")}
        parts = [message.find("{*}part") for root in roots for message in root.iterfind("{*}message") if message.get("name") in inputs]
        return {"{%s}%s" % (part.nsmap[prefix], name) for part in parts for prefix, name in [part.get("element").split(":")]}


class Json(Request):
    def __init__(self, route, /, **values):
        self.names, self.text = {route}, f"{route} {json.dumps(values)}"

    def send(self, scene, caller, values):
        method, path, given = fill(self.text, {name: json.dumps(str(value))[1:-1] for name, value in values.items()}).split(" ", 2)
        given, route = json.loads(given), (method, path)
        path = re.sub(r"\{(\w+)}", lambda place: given.pop(place[1]), path)
        if method == "POST":
            reply = caller.http(method, path, json.dumps(given), {"Content-Type": "application/json"})
        else:
            reply = caller.http(method, path + "?" + "&".join(f"{name}={value}" for name, value in given.items()))
        if validator := VALIDATORS.get((route, "200" if reply.status == 200 else "default")):
            validator.validate(json.loads(reply.body))
        return Answer("OK" if reply.status == 200 else json.loads(reply.body)["error"], reply.body.decode())

    @staticmethod
    def offered(scene):
        routes = json.loads(scene.site.admin.http("GET", "/api").body)["routes"]
        described = {f"{method.upper()} {path}" for path, methods in DOCUMENT["paths"].items() for method in methods}
        return described | {f"{route['method']} {route['path']}" for route in routes}


class Page(Request):
    def __init__(self, path):
        self.names, self.text = {re.match(r"/\w*", path)[0]}, path

    def send(self, scene, caller, values):
        reply = caller.http("GET", fill(self.text, values))
        return Answer({200: "OK", 401: "Unauthenticated", 403: "Forbidden"}.get(reply.status, reply.status), reply.body.decode())

    @staticmethod
    def offered(scene):
        """Besides the console's files, which are all served alike."""
        sources = "".join(path.read_text() for path in (SOURCE / "src").glob("*/*.[ch]"))
        return {"/", *re.findall(r'(?:request->path, |#define \w+ (?="/\w+/"))"(/\w+)', sources)}


class Command(Request):
    GROUPS = "agreement template maintenance user contract signer group alliance catalogue match site clearing registry workflow auction evaluator"
    WORDINGS = {"you have no": "NotFound", "token": "Unauthenticated"}

    def __init__(self, line):
        words = line.split()
        self.names, self.text = {" ".join(words[: 1 + (words[0] in self.GROUPS.split())])}, line

    def send(self, scene, caller, values):
        words = [fill(word, values) for word in shlex.split(self.text)]
        has_json = words[0] not in ("logs", "usage", "glue")
        done = scene.person("--profile", values["me"], *["--json"] * has_json, *words, code=None, typing=values["my_token"].encode())
        if not done.returncode or done.out == "[]\n":  # a search that finds nothing exits with 1
            return Answer("OK", done.out + done.err)
        codes = re.findall(r'"error": "(\w+)"', done.err) or [code for words, code in self.WORDINGS.items() if words in done.err]
        return Answer(" ".join(codes), done.out + done.err)

    @staticmethod
    def offered(scene):
        return set(re.findall(r"^Usage: wsag ([a-z ]+) \[OPTION", scene.person("--help-all").out, re.M))


class Call(Request):
    """C for calls.c. All but the last only fetch what that needs."""

    every = []
    PREAMBLE = """
        #include <stdlib.h>
        #include <string.h>
        #define XML(text) text, strlen(text), "file.xml"
        #define LIST(...) ((const char *[]){__VA_ARGS__, NULL})
        #define CPU ((wsag_amount_t[]){{"cpus", 1}, {0}})
        #define OPTIONS(kind, ...) (&(wsag_##kind##_options_t){__VA_ARGS__})
        extern wsag_record_t *out, *found;
        static const char *text;
        static size_t size;
        static bool changed;
        static void pass_over(void *a, const char *b, const char *c, size_t d) { (void)a, (void)b, (void)c, (void)d; }
        wsag_error_t *make_call(long number, wsag_client_t *client, wsag_client_t *owner)
    """

    def __init__(self, *calls):
        self.names, self.text = {"wsag_client_" + calls[-1].split("(")[0]}, "; ".join(calls)
        steps = [PLACE.sub(r'getenv("\1")', f"err = err ? err : wsag_client_{call};") for call in calls]
        self.number, self.code = len(self.every), f"case {len(self.every)}: {' '.join(steps)} break;\n"
        self.every.append(self)

    @classmethod
    def start(cls, site, folder):
        headers = "".join(f"#include <{path.name}>\n" for path in (PREFIX / "include").glob("*.h"))
        cases = "".join(call.code for call in cls.every)
        (folder / "rows.c").write_text(f"{headers}{cls.PREAMBLE}{{ wsag_error_t *err = NULL; switch (number) {{{cases}}} return err; }}\n")
        program = build(PREFIX, Path(__file__).with_name("calls.c"), folder / "calls", folder / "rows.c", "-Wno-missing-field-initializers")
        return subprocess.Popen([program, site.address, site.path / "ca.pem"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def send(self, scene, caller, values):
        program, answer = scene.program, b""
        print(*(f"{name}={value}" for name, value in values.items()), self.number, sep="\0", end="\0", file=program.stdin, flush=True)
        while not answer.endswith(b"\0"):
            assert (more := program.stdout.buffer.read1()), "the program has ended"
            answer += more
        return Answer(*answer[:-1].decode().split(" ", 1))

    @staticmethod
    def offered(scene):
        return set(subprocess.check_output(["nm", "-D", "--defined-only", "-j", PREFIX / "lib/libwsag.so"], text=True).split())
