"""Seeds for the request path: a message for each of the site's own operations, from its schema."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

SOURCE = Path(__file__).resolve().parents[2]
XS = "{http://www.w3.org/2001/XMLSchema}"
PREFIXES = {
    "s": "http://schemas.xmlsoap.org/soap/envelope/",
    "bes": "http://schemas.ggf.org/bes/2006/08/bes-factory",
} | {
    name.lower(): uri
    for name, uri in re.findall(r'WSAG_NS_(\w+) "(.*)"', (SOURCE / "src/base/namespaces.h").read_text())
    if name in ("WSAG", "NEG", "JSDL", "POSIX", "XS", "WSA", "RP", "RL", "WSNT")
}

# By an element's name, or else its type: what makes sense at the site of requests.c.
VALUES = dict(
    pair.split("=")
    for pair in """
    Account=alice Owner=alice User=alice Member=bob Name=bob Group=team Currency=EUR Resource=cpus
    Id=$auction Auction=$auction Agreement=$job Reservation=$reservation Stream=output Template=batch
    Until=2030-01-02T00:00:00Z End=2030-01-01T13:00:00Z Address=https://partner.invalid Buy=cpus
    AgreementStateDefinition=Observed Hold=PT10M Limit=10 Deadline=PT5H Closes=PT1H Mechanism=first-price
    Category=main Kind=job Host=partner Application=solver
    boolean=true dateTime=2030-01-01T12:00:00Z duration=PT1H base64Binary=AAAA
    """.split()
)


def offer(name: str) -> str:
    template = (SOURCE / f"templates/{name}.xml").read_text()
    unwanted = r'<\?xml.*?>|<!--.*?-->| wsag:TemplateId="\w+"|<wsag:CreationConstraints.*(?=</wsag:Template>)'
    return re.sub(r"wsag:Template\b", "wsag:AgreementOffer", re.sub(unwanted, "", template, flags=re.S)).strip()


def completed(request: bytes) -> bytes:
    """With a SOAP body in its envelope, and a stock document in place of {offer NAME},
    {terms NAME} or {base64 PATH}."""
    forms = {
        "offer": offer,
        "terms": lambda name: re.sub(r"^<[^>]*>|</[^>]*>$", "", offer(name)),
        "base64": lambda path: base64.b64encode((SOURCE / path).read_bytes()).decode(),
    }
    line, _, body = request.decode().partition("\n")
    body = re.sub(r"{(offer|terms|base64) (\S+?)}", lambda found: forms[found[1]](found[2]), body)
    if body.startswith("<"):
        header, end, body = body.rpartition("</s:Header>")
        declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in PREFIXES.items())
        declared += ' xmlns="urn:wsag:site:1" xmlns:wt="urn:wsag:terms:1"'
        body = f"<s:Envelope {declared}>{header}{end}<s:Body>{body}</s:Body></s:Envelope>"
    return f"{line}\n{body}".encode()


def instance(element: ElementTree.Element, declared: dict[str, ElementTree.Element], whole: bool) -> str:
    """With all that is optional, or with none of it."""
    if element.get("minOccurs") == "0" and not whole:
        return ""
    if element.get("ref", "").startswith("wsag:"):
        return "{offer reservation}"
    name = element.get("name") or element.attrib["ref"].partition(":")[2]
    kind = element.get("type", "").partition(":")[2]
    parts = declared.get(kind, element).findall(f".//{XS}sequence/{XS}element")
    content = "".join(instance(part, declared, whole) for part in parts)
    is_simple = element.find(f"{XS}complexType") is None and not parts
    return f"<{name}>{VALUES.get(name, VALUES.get(kind, '1')) if is_simple else content}</{name}>"


def from_the_schemas() -> Iterator[str]:
    schemas = [ElementTree.parse(path).getroot() for path in SOURCE.glob("schema/site*.xsd")]
    declared = {each.attrib["name"]: each for schema in schemas for each in schema.findall("*[@name]")}
    header, table = ((SOURCE / f"src/soap/operations.{end}").read_text() for end in "hc")
    services = {bit: name for name, bit in re.findall(r'EACH\("(\w+)", (\w+)', header)}
    for name, bit, flags in re.findall(r"^ +SITE\((\w+), (\w+)(.*)", table, re.M):
        user = "admin" if "WSAG_FOR_ADMIN" in flags else "alice"
        service = services.get(bit, "AgreementFactory") + "/$job" * (bit == "WSAG_AT_AGREEMENT")
        for body in sorted({instance(declared[name], declared, whole) for whole in (False, True)}):
            yield f"{user} POST /services/{service}\n{body}"
