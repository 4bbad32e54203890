"""A request on each of the four interfaces, and the lists of all that the product has there."""

import functools
import json
import os
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode
from xml.sax.saxutils import escape

from sites import PREFIX
from soap import NS, Caller, envelope
from standards import SOURCE, etree
from talks import NEG

from . import libwsag
from .clients import curl_health
from .figures import Broken, output_of

MORE_NS = {"neg": NEG, "bes": "http://schemas.ggf.org/bes/2006/08/bes-factory"}
Timed = Callable[[], Any]


def send(caller: Caller, method: str, address: str, body: bytes | None = None, content_type: str = "text/xml") -> bytes:
    response = caller.http(method, address, body, {"Content-Type": content_type})
    if response.status != 200:
        raise Broken(f"{address}: {response.body.decode()}")
    return response.body


def spell(value: object) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value)


def elements(**values: Any) -> str:
    """A dict is the content of an element, and a list repeats one."""
    listed = (
        (name, each) for name, value in values.items() for each in (value if isinstance(value, list) else [value])
    )
    return "".join(
        f"<site:{name}>{elements(**v) if isinstance(v, dict) else escape(spell(v))}</site:{name}>" for name, v in listed
    )


class Soap:
    interface = "SOAP"

    def __init__(self, service: str, element: str, content: str = "", /, **values: Any) -> None:
        self.address, self.name = f"/services/{service}", element if ":" in element else f"site:{element}"
        prefix = self.name.partition(":")[0]
        declared = f' xmlns:{prefix}="{MORE_NS[prefix]}"' if prefix in MORE_NS else ""
        self.body = envelope(f"<{self.name}{declared}>{content}{elements(**values)}</{self.name}>").encode()

    def ready(self, caller: Caller) -> Timed:
        return lambda: send(caller, "POST", self.address, self.body)

    def reply(self, caller: Caller, field: str = "Id") -> str:
        return etree.fromstring(self.ready(caller)()).findtext(f"{{*}}Body//{{*}}{field}")

    @staticmethod
    def all(_: Caller) -> set[str]:
        contracts = [etree.parse(str(path)) for path in (SOURCE / "wsdl").glob("*.wsdl")]
        inputs = {
            each.get("message").partition(":")[2]
            for wsdl in contracts
            for each in wsdl.iterfind("{*}portType/*/{*}input")
        }
        parts = (
            each
            for wsdl in contracts
            for each in wsdl.iterfind("{*}message/{*}part")
            if each.getparent().get("name") in inputs
        )
        prefixes = {uri: prefix for prefix, uri in (NS | MORE_NS).items()}
        return {re.sub(r"^\w+", lambda prefix: prefixes[part.nsmap[prefix[0]]], part.get("element")) for part in parts}


class Json:
    interface = "JSON"

    def __init__(self, route: str, /, **inputs: Any) -> None:
        self.name, (self.method, path) = route, route.split()
        self.address = re.sub(r"{(\w+)}", lambda name: str(inputs.pop(name[1])), path)
        self.body = json.dumps(inputs).encode() if self.method == "POST" else None
        self.address += "" if self.body else f"?{urlencode({name: spell(value) for name, value in inputs.items()})}"

    def ready(self, caller: Caller) -> Timed:
        return lambda: send(caller, self.method, self.address, self.body, "application/json")

    def reply(self, caller: Caller) -> Any:
        return json.loads(self.ready(caller)())

    @staticmethod
    def all(caller: Caller) -> set[str]:
        return {f"{route['method']} {route['path']}" for route in Json("GET /api").reply(caller)["routes"]}


def wsag(caller: Caller, *words: object) -> str:
    """With a profile that is named after the caller."""
    settings = {"XDG_CONFIG_HOME": str(caller.site.folder), "WSAG_PROFILE": caller.name}
    return output_of(PREFIX / "bin/wsag", *words, environment=os.environ | settings)


def login(caller: Caller) -> tuple[object, ...]:
    """The options with which to call its site as the caller."""
    token = caller.site.folder / f"{caller.name}.token"
    token.write_text(caller.token)
    return caller.site.address, "--user", caller.name, "--token-file", token, "--ca", caller.site.path / "ca.pem"


@functools.cache
def log_in(caller: Caller) -> None:
    wsag(caller, "login", *login(caller))


class Command:
    interface = "wsag"

    def __init__(self, name: str, *words: object, **options: object) -> None:
        flags = (
            [f"--{option.strip('_').replace('_', '-')}"] + ([] if value is True else [value])
            for option, value in options.items()
        )
        self.name, self.words = name, [*name.split(), *(word for flag in flags for word in flag), *words]

    def ready(self, caller: Caller) -> Timed:
        log_in(caller)
        return lambda: wsag(caller, *self.words)

    @staticmethod
    def all(_: Caller) -> set[str]:
        commands = output_of(PREFIX / "bin/wsag", "--help").partition("Commands:\n")[2].partition("\n\n")[0]
        return {
            line.strip().partition("  ")[0] for line in commands.splitlines() if not line.endswith("without a site")
        }


class Library:
    interface = "libwsag"
    client = staticmethod(functools.cache(libwsag.Client))

    def __init__(self, name: str, /, *arguments: Any, **options: Any) -> None:
        """`options` are the fields of a last argument."""
        self.name, self.arguments = name, (*arguments, options) if options else arguments

    def ready(self, caller: Caller) -> Timed:
        return self.client(caller).ready(self.name, *self.arguments)

    @staticmethod
    def all(_: Caller) -> set[str]:
        return libwsag.calls()


class Health:
    """The least that a request costs on an interface: on the connection, or in a process of its own."""

    name = "/healthz"

    def __init__(self, interface: str) -> None:
        self.interface = interface

    def ready(self, caller: Caller) -> Timed:
        if self.interface == Command.interface:
            return lambda: output_of(*curl_health(caller.site))
        return lambda: send(caller, "GET", self.name)


Requests = tuple[Any, ...]  # who asks, and a request for each interface
INTERFACES = Soap, Json, Command, Library
