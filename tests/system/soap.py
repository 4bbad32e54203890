"""A bare SOAP client. Every reply that passes through it is held to the standards."""

import base64
import contextlib
import http.client
import re
import select
import socket
import time
from datetime import datetime, timedelta, timezone
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

from standards import SOURCE, etree, validate

SOAP11 = "http://schemas.xmlsoap.org/soap/envelope/"
SOAP12 = "http://www.w3.org/2003/05/soap-envelope"
NS = {
    "wsag": "http://schemas.ggf.org/graap/2007/03/ws-agreement",
    "wsa": "http://www.w3.org/2005/08/addressing",
    "rp": "http://docs.oasis-open.org/wsrf/rp-2",
    "rl": "http://docs.oasis-open.org/wsrf/rl-2",
    "wsnt": "http://docs.oasis-open.org/wsn/b-2",
    "site": "urn:wsag:site:1",
}
FACTORY = "/services/AgreementFactory"
PENDING_FACTORY = "/services/PendingAgreementFactory"
ADMINISTRATION = "/services/Administration"
FINAL = ("Complete", "Terminated", "Rejected")


def envelope(body, headers="", soap=SOAP11):
    prefixes = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NS.items())
    headers = f"<s:Header>{headers}</s:Header>" if headers else ""
    return f'<s:Envelope xmlns:s="{soap}" {prefixes}>{headers}<s:Body>{body}</s:Body></s:Envelope>'


def template(name):
    return (SOURCE / f"templates/{name}.xml").read_text()


def offer_from(text, agreement_id=None, **values):
    """The offer that a template stands for, with the text of some elements replaced."""
    text = text[text.index("<wsag:Template") :]
    text = re.sub(r"<wsag:CreationConstraints.*</wsag:CreationConstraints>|<!--.*?-->", "", text, flags=re.S)
    named = f' wsag:AgreementId="{agreement_id}"' if agreement_id else ""
    text = re.sub(r' wsag:TemplateId="[^"]*"', named, text, count=1)
    for name, value in values.items():
        text, count = re.subn(rf"(<\w+:{name}>(?:<jsdl:Exact>)?)[^<]*", lambda m: m[1] + str(value), text)
        assert count, name
    return re.sub(r"wsag:Template\b", "wsag:AgreementOffer", text)


def service_offer(agreement_id=None, **values):
    return offer_from(template("service"), agreement_id, **values)


def job_offer(script="true", agreement_id=None, start=None, **values):
    text = offer_from(template("batch"), agreement_id, Executable="/bin/sh", **values)
    arguments = f"<posix:Argument>-c</posix:Argument><posix:Argument>{escape(script)}</posix:Argument>"
    text = text.replace("</posix:Executable>", "</posix:Executable>" + arguments)
    return text.replace("<wt:Schedule>", f"<wt:Schedule><wt:Start>{start}</wt:Start>") if start else text


def create_input(offer, extra=""):
    return f"<wsag:CreateAgreementInput>{offer}{extra}</wsag:CreateAgreementInput>"


def expiring(offer, seconds):
    moment = datetime.now(timezone.utc) + timedelta(seconds=seconds)
    expiry = f"<wsag:ExpirationTime>{moment.isoformat()}</wsag:ExpirationTime>"
    return offer.replace("</wsag:ServiceProvider>", "</wsag:ServiceProvider>" + expiry)


def renamed(text, name):
    """A stock template, or an offer for it, under another name."""
    return re.sub(r"(<wsag:(?:Template)?Name>)[^<]*", rf"\g<1>{name}", text)


def names(elements):
    return [etree.QName(element).localname for element in elements]


def fields(element):
    return {etree.QName(child).localname: child.text for child in element}


class Fault(Exception):
    def __init__(self, status, element):
        self.status = status
        self.reason = element.findtext("faultstring") or element.findtext("{*}Reason/{*}Text")
        self.soap_code = (element.findtext("faultcode") or element.findtext("{*}Code/{*}Value")).split(":")[-1]
        code = element.find(".//{*}ErrorCode")
        self.code = code.text
        self.detail = etree.QName(code.getparent()).localname
        super().__init__(f"{self.code}: {self.reason}")


@contextlib.contextmanager
def refused(code, *words, detail=None):
    """The block must end in a fault with this code, whose reason holds all of `words`."""
    try:
        yield
    except Fault as fault:
        assert fault.code == code and all(word in fault.reason for word in words), fault
        assert detail in (None, fault.detail), fault.detail
    else:
        raise AssertionError(f"it was not refused with {code}")


def payload_of(status, body):
    message = etree.fromstring(body)
    validate(message)
    payload = message.find("{*}Body")[0]
    if etree.QName(payload).localname == "Fault":
        raise Fault(status, payload)
    assert status == 200
    return payload


def elements(**values):
    """Of the site's namespace. The values are XML already."""
    return "".join(f"<site:{name}>{value}</site:{name}>" for name, value in values.items())


class Caller:
    """One user on one connection, which is opened again after the site has closed it."""

    def __init__(self, site, name=None, token=None, tls=None):
        self.site, self.name, self.token = site, name, token
        self.connection = http.client.HTTPSConnection("localhost", site.port, context=tls or site.tls, timeout=90)

    def again(self):
        return Caller(self.site, self.name, self.token)

    @property
    def authorization(self):
        return "Basic " + base64.b64encode(f"{self.name}:{self.token}".encode()).decode()

    def http(self, method, address, body=None, headers=None):
        headers = ({"Authorization": self.authorization} if self.name else {}) | (headers or {})
        if self.connection.sock:
            closed = select.poll()
            closed.register(self.connection.sock, select.POLLRDHUP)
            if closed.poll(0):
                self.connection.close()
        try:
            self.connection.request(method, urlsplit(address)._replace(scheme="", netloc="").geturl(), body, headers)
            response = self.connection.getresponse()
            response.body = response.read()
        except BaseException:
            self.connection.close()
            raise
        return response

    def post(self, address, message, headers=None):
        body = message.encode() if isinstance(message, str) else message
        response = self.http("POST", address, body, {"Content-Type": "text/xml"} | (headers or {}))
        return payload_of(response.status, response.body)

    def call(self, address, body, **more):
        return self.post(address, envelope(body, **more))

    def site_call(self, address, operation, **values):
        content = elements(**{name: escape(str(value)) for name, value in values.items()})
        return self.call(address, f"<site:{operation}>{content}</site:{operation}>")

    def create(self, offer, extra="", **more):
        return self.call(FACTORY, create_input(offer, extra), **more).findtext("*/{*}Address")

    def create_pending(self, offer, acceptance=None, parameters="", **more):
        if acceptance:
            reference = f"<wsa:Address>{acceptance}</wsa:Address>{parameters}"
            offer = f"<wsag:AgreementAcceptanceEPR>{reference}</wsag:AgreementAcceptanceEPR>{offer}"
        body = f"<wsag:CreatePendingAgreementInput>{offer}</wsag:CreatePendingAgreementInput>"
        return self.call(PENDING_FACTORY, body, **more).findtext("*/{*}Address")

    def get(self, address, name):
        return list(self.call(address, f"<rp:GetResourceProperty>wsag:{name}</rp:GetResourceProperty>"))

    def state(self, address):
        return self.get(address, "AgreementState")[0].findtext("{*}State")

    def term_states(self, address, kind):
        name = f"{{{NS['wsag']}}}termName"
        return {term.get(name): term.findtext("{*}State") for term in self.get(address, kind + "TermState")}

    def describe(self, address, **values):
        """The summary, with each other part of the report as a list under its name."""
        report = self.site_call(address, "Describe", **values)
        parts = ("Booking", "Job", "Guarantee", "Violation", "Event")
        return fields(report[0]) | {part: [fields(e) for e in report.findall("{*}" + part)] for part in parts}

    def wait(self, address, until=lambda report: report["State"] in FINAL):
        deadline = time.monotonic() + 60
        report = self.describe(address)
        while not until(report):
            assert time.monotonic() < deadline, report
            report = self.describe(address, AfterRevision=report["Revision"], Wait="PT5S")
        return report

    def wait_running(self, address):
        return self.wait(address, lambda report: report["JobPhase"] != "waiting")

    def output(self, address, stream="output"):
        data = self.site_call(address, "ReadOutput", Stream=stream, Offset=0).findtext("{*}Data")
        return base64.b64decode(data).decode()

    def terminate(self, address, reason=""):
        self.call(address, f"<wsag:TerminateInput><site:Reason>{reason}</site:Reason></wsag:TerminateInput>")

    def list(self, **conditions):
        order = ["State", "Kind", "Template", "Owner", "IdPrefix", "AgreementId", "Limit", "Cursor"]
        conditions = dict(sorted(conditions.items(), key=lambda pair: order.index(pair[0])))
        return [fields(e) for e in self.site_call(FACTORY, "ListAgreements", **conditions).findall("{*}Agreement")]

    def list_all(self):
        cursor = {}
        while None not in cursor.values():
            page = self.site_call(FACTORY, "ListAgreements", Limit=1000, **cursor)
            yield from map(fields, page.findall("{*}Agreement"))
            cursor = {"Cursor": page.findtext("{*}NextCursor")}

    def add_template(self, text):
        text = text[text.index("<wsag:Template") :]
        return fields(self.call(ADMINISTRATION, f"<site:AddTemplate>{text}</site:AddTemplate>")[0])

    def audit(self):
        return [finding.text for finding in self.site_call(ADMINISTRATION, "Audit").findall("{*}Finding")]


class Line:
    """A TLS connection on which a test writes the HTTP itself."""

    def __init__(self, caller):
        self.caller = caller
        plain = socket.create_connection(("127.0.0.1", caller.site.port), timeout=60)
        # Otherwise what is sent may wait here for 40 ms, until the handshake is acknowledged.
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = caller.site.tls.wrap_socket(plain, server_hostname="localhost")
        self.file = self.socket.makefile("rb")

    def head(self, address, *headers, version="1.1"):
        start = f"POST {urlsplit(address).path} HTTP/{version}"
        host = [f"Host: localhost:{self.caller.site.port}"] if version == "1.1" else []
        return "\r\n".join([start, *host, f"Authorization: {self.caller.authorization}", *headers, "", ""]).encode()

    def request(self, address, body, *headers, **more):
        message = envelope(body).encode()
        return self.head(address, f"Content-Length: {len(message)}", *headers, **more) + message

    def send(self, data):
        self.socket.sendall(data)
        return self

    def response(self):
        """The next status, headers and body. All but an interim response must state its length."""
        status = int(self.file.readline().split()[1])
        headers = http.client.parse_headers(self.file)
        return status, headers, b"" if status == 100 else self.file.read(int(headers["Content-Length"]))

    def payload(self):
        status, _, body = self.response()
        return payload_of(status, body)

    def is_closed(self):
        return self.file.read(1) == b""

    def close(self):
        self.file.close()
        self.socket.close()
