"""Whatever arrives, the answer is a specific fault, nothing changes, and the daemon goes on."""

import gzip
import random
import re
import socket
import ssl
from pathlib import Path

import pytest
from limits import cap
from sites import SANITIZED, Site, eventually
from soap import (
    ADMINISTRATION,
    FACTORY,
    NS,
    SOAP11,
    Caller,
    Fault,
    Line,
    create_input,
    envelope,
    job_offer,
    payload_of,
    refused,
    service_offer,
)

MIB = 1024 * 1024
WHO = "<site:WhoAmI/>"
GOOD = envelope(create_input(service_offer()))


@pytest.fixture(scope="module")
def site():
    with Site(server={"workers": 1}) as capped:
        yield capped.start(preexec_fn=cap)


@pytest.fixture
def sender(user):
    """A user who still has no agreement after the test, and can make one."""
    yield user
    assert user.list() == []
    user.post(FACTORY, GOOD)


def in_offer(content):
    return GOOD.replace("</wsag:Context>", content + "</wsag:Context>")


def attributes(count, name="a"):
    return " ".join(f'{name}{i}="urn:{i}"' for i in range(count))


LATIN = '<?xml version="1.0" encoding="ISO-8859-1"?>'
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
CASES = {
    "empty": ("", "Malformed", "request:1"),
    "json": ('{"offer": 1}', "Malformed", "request:1"),
    "binary": (random.Random(1).randbytes(5000), "Malformed", "well-formed"),
    "cut short": (GOOD[:-400], "Malformed", "well-formed"),
    "two documents": (GOOD + GOOD, "Malformed", "well-formed"),
    "zero byte": (GOOD.replace("eu", "e\0u"), "Malformed", "well-formed"),
    "latin-1": (GOOD.replace(">eu<", ">é<").encode("latin-1"), "Malformed", "UTF-8"),
    "unknown encoding": ('<?xml version="1.0" encoding="runes"?>' + GOOD, "Malformed", "runes"),
    "undeclared prefix": (in_offer("<nobody:a/>"), "Malformed", "nobody"),
    "entity": (in_offer("&nbsp;"), "Malformed", "nbsp"),
    "dtd": ("<!DOCTYPE a>" + GOOD, "Malformed", "DTD"),
    "laughs": (f"<!DOCTYPE a [{LAUGHS}]>" + in_offer("&e12;"), "Malformed", "DTD"),
    "dtd in utf-16": ((f"<!DOCTYPE a [{LAUGHS}]>" + GOOD).encode("utf-16"), "Malformed", "DTD"),
    "very deep": ("<a>" * 300_000, "LimitExceeded", "64 deep"),
    "long namespace": (in_offer(f"<a xmlns='{'u' * 500_000}'>{'<a/>' * 100_000}</a>"), "LimitExceeded", "1024"),
    "larger as stored": ((LATIN + in_offer(f"<!--{'é' * 600_000}-->")).encode("latin-1"), "LimitExceeded", "UTF-8"),
    "no envelope": (service_offer(), "Unsupported", SOAP11),
    "other envelope": (GOOD.replace(SOAP11, "urn:soap"), "Unsupported", "urn:soap"),
    "no body": (f'<Envelope xmlns="{SOAP11}"/>', "Invalid", "Body"),
    "empty body": (envelope(""), "Invalid", "one element"),
    "two operations": (envelope(create_input(service_offer()) * 2), "Invalid", "one element"),
    "unknown operation": (envelope("<wsag:Haggle/>"), "Unsupported", "CreateAgreementInput"),
    "another service's": (envelope(WHO), "Unsupported", ADMINISTRATION),
    "message id": (envelope(WHO, "<wsa:MessageID>%%</wsa:MessageID>"), "Invalid", "MessageID"),
    "no offer": (envelope(create_input("")), "Invalid", "AgreementOffer"),
    "two predecessors": (envelope(create_input(service_offer(), "<site:Supersedes>0</site:Supersedes>" * 2)), "Invalid", "only one"),
    "no context": (re.sub("(?s)<wsag:Context>.*</wsag:Context>", "", GOOD), "Invalid", "Context"),
    "bare attribute": (GOOD.replace("wsag:ServiceName", "ServiceName"), "Invalid", "ServiceName"),
    "bad jsdl": (envelope(create_input(job_offer(TotalCPUCount="many"))), "Invalid", "many"),
    "many errors": (in_offer("<site:Since>x</site:Since>" * 30_000), "Invalid", "more"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_bad_message(sender, case):
    message, code, word = CASES[case]
    response = sender.http("POST", FACTORY, message.encode() if isinstance(message, str) else message)
    assert len(response.body) < 16 * 1024
    with refused(code, word):
        payload_of(response.status, response.body)


def test_nothing_that_a_message_points_to_is_fetched(site, sender):
    with socket.create_server(("127.0.0.1", 0)) as trap:
        url = f"http://127.0.0.1:{trap.getsockname()[1]}/"
        for doctype in [f'SYSTEM "{url}"', f'[<!ENTITY e SYSTEM "file://{site.path}/admin.token">]']:
            with refused("Malformed", "DTD"):
                sender.post(FACTORY, f"<!DOCTYPE a {doctype}>" + in_offer("&e;"))
        hint = f'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="urn:a {url}"'
        include = f'<include xmlns="http://www.w3.org/2001/XInclude" href="{url}" {hint}/>'
        site.admin.create(service_offer(), f"<wsag:NoncriticalExtension>{include}</wsag:NoncriticalExtension>")
        trap.setblocking(False)
        with pytest.raises(BlockingIOError):
            trap.accept()


def test_packaging_that_is_not_read_is_named(sender):
    with refused("Unsupported", "compressed"):
        sender.post(FACTORY, gzip.compress(GOOD.encode()), {"Content-Encoding": "gzip"})
    with refused("Unsupported", "MTOM"):
        sender.post(FACTORY, "--part\r\n\r\n" + GOOD, {"Content-Type": "multipart/related; boundary=part"})


def test_a_web_page_can_neither_call_nor_have_its_markup_repeated(sender):
    markup = '<b xmlns="http://www.w3.org/1999/xhtml">mine</b>'
    anonymous = f"<wsa:Address>{NS['wsa']}/anonymous</wsa:Address>"
    reply_to = f"<wsa:ReplyTo>{anonymous}<wsa:ReferenceParameters>{markup}</wsa:ReferenceParameters></wsa:ReplyTo>"
    message, form = envelope("<site:ListAgreements/>", reply_to), {"Content-Type": "text/plain"}
    assert b">mine<" in sender.http("POST", FACTORY, message, form).body
    for origin in "https://elsewhere.example", "null":
        response = sender.http("POST", FACTORY, message, form | {"Origin": origin})
        with refused("Forbidden", "Origin"):
            payload_of(response.status, response.body)
        assert b">mine<" not in response.body


@pytest.mark.parametrize("path", ["/", "/services/Factory", "/services/Agreement/", "/services/Agreement/%ff%0a<"])
def test_an_address_that_names_nothing(sender, path):
    with refused("NotFound", detail="ResourceUnknownFault"):
        sender.state(path)


def test_a_body_that_is_too_large_is_not_kept(sender):
    line = Line(sender)
    line.send(line.head(FACTORY, "Transfer-Encoding: chunked"))
    line.send((b"%x\r\n%s\r\n" % (MIB, b" " * MIB)) * 3 + b"0\r\n\r\n")
    with refused("LimitExceeded"):
        line.payload()
    assert line.send(line.head(FACTORY, f"Content-Length: {2**50}")).response()[0] == 413
    line = Line(sender)
    line.send(line.head(FACTORY, "Transfer-Encoding: chunked"))
    with pytest.raises(OSError):
        for _ in range(100):
            line.send(b"%x\r\n%s\r\n" % (MIB, b" " * MIB))


@pytest.mark.parametrize(
    "headers, body",
    [
        (["Content-Length: -1"], b""),
        (["Content-Length: many"], b""),
        (["Transfer-Encoding: chunked"], b"zz\r\n"),
        (["Padding: " + "x" * 100_000], b""),
        (["no colon"], b""),
    ],
    ids=["negative", "word", "chunk", "long", "colon"],
)
def test_bad_http_ends_the_connection(sender, headers, body):
    line = Line(sender)
    try:
        answer = line.send(line.head(FACTORY, *headers) + body).file.read()
    except (ConnectionError, ssl.SSLError):
        return
    assert not answer or answer.split()[1].startswith(b"4")


def test_mutated_requests_get_an_answer_that_is_not_the_sites_fault(user):
    chance = random.Random(1)
    address = user.create(service_offer())
    addressed = "<wsa:MessageID>urn:1</wsa:MessageID><wsa:ReplyTo><wsa:Address>{wsa}/anonymous</wsa:Address></wsa:ReplyTo>"
    requests = [
        (FACTORY, create_input(service_offer())),
        (FACTORY, create_input(job_offer(start="PT50M"))),
        (FACTORY, "<site:ListAgreements><site:Kind>job</site:Kind><site:Limit>5</site:Limit></site:ListAgreements>"),
        (address, "<site:Describe><site:AfterRevision>0</site:AfterRevision><site:Wait>PT0S</site:Wait></site:Describe>"),
        (address, "<rp:QueryResourceProperties><rp:QueryExpression>//*</rp:QueryExpression></rp:QueryResourceProperties>"),
    ]
    values = ["", "-1", "1e400", "NaN", "9" * 30, "%s%n", "𝄞", "&#13;", "<site:a/>", "P99999999999Y", "<![CDATA[<]]>"]
    outcomes = set()
    for _ in range(400):
        target, body = chance.choice(requests)
        message = envelope(body, addressed.format(**NS))
        spot = chance.choice(list(re.finditer(r'<([\w:]+)>([^<]*)</\1>|(?<=Name=")[^"]*', message)))
        changes = [message[: spot.start()] + spot[0] * count + message[spot.end() :] for count in (0, 2)]
        start, end = spot.span(2 if spot[1] else 0)
        changes += [message[:start] + chance.choice(values) + message[end:] for _ in range(3)]
        try:
            user.post(target, chance.choice(changes))
            outcomes.add("served")
        except Fault as fault:
            assert fault.soap_code == "Client", fault
            outcomes.add(fault.code)
    assert {"served", "Invalid", "NotCompliant"} <= outcomes


# Small requests, large costs


def test_reference_parameters_cannot_multiply(site):
    parameters = f"<wsa:ReferenceParameters>{'<site:a/>' * 800}</wsa:ReferenceParameters>"
    header = f"<wsa:ReplyTo {attributes(200, 'xmlns:p')}><wsa:Address>{NS['wsa']}/anonymous</wsa:Address>{parameters}"
    message = envelope(WHO, header + "</wsa:ReplyTo>")
    response = Caller(site).http("POST", ADMINISTRATION, message)
    assert len(response.body) < len(message)
    with refused("LimitExceeded", "reference parameters"):
        payload_of(response.status, response.body)


@pytest.fixture(scope="module")
def large(site):
    """An agreement as costly to read as one can be."""
    return site.admin.create(service_offer().replace("</h:Hosting>", "<!---->" * 140_000 + "</h:Hosting>"))


def test_a_reply_is_no_larger_than_its_resource_or_the_limit(site, large):
    asked = "<rp:ResourceProperty>Terms</rp:ResourceProperty>" * 32
    body = f"<rp:GetMultipleResourceProperties>{asked}</rp:GetMultipleResourceProperties>"
    response = site.admin.http("POST", large, envelope(body))
    assert response.status == 200 and len(response.body) < 1.1 * MIB
    body = "<rp:QueryResourceProperties><rp:QueryExpression>//*</rp:QueryExpression></rp:QueryResourceProperties>"
    with refused("LimitExceeded", detail="QueryEvaluationErrorFault"):
        site.admin.call(large, body)


def thread_states(site):
    return [(task / "stat").read_text().split() for task in Path(f"/proc/{site.process.pid}/task").iterdir()]


def thread_times(site):
    """The processor time so far, of the event loop and of all threads."""
    times = [(fields[1], int(fields[13]) + int(fields[14])) for fields in thread_states(site)]
    (loop,) = [time for name, time in times if "MHD" in name]
    return loop, sum(time for _, time in times)


def test_a_large_agreement_is_not_read_on_the_event_loop(site, large):
    before = thread_times(site)
    for _ in range(6):
        assert site.admin.get(large, "Name")[0].text == "service"
    loop, everything = (after - earlier for after, earlier in zip(thread_times(site), before))
    assert loop < everything / 2


@pytest.mark.skipif(SANITIZED, reason="the sanitizer does not reuse freed memory at once")
def test_parked_requests_do_not_keep_their_trees(new_site):
    site = new_site().start({"MALLOC_ARENA_MAX": "1"})
    address = site.admin.create(service_offer())
    wait = f"<site:AfterRevision>{2**40}</site:AfterRevision><site:Wait>PT30S</site:Wait>"
    message = envelope(f"<site:Describe>{wait}</site:Describe>", f"<site:Padding>{'<a/>' * 250_000}</site:Padding>")
    lines, sizes = [Line(site.admin) for _ in range(6)], []
    for line in lines:
        line.send(line.head(address, f"Content-Length: {len(message)}") + message.encode())
        eventually(lambda: all(fields[2] == "S" for _ in range(3) for fields in thread_states(site)))
        sizes.append(int(site.status("VmHWM")[0]) * 1024)
    assert sizes[-1] - sizes[0] < 75 * MIB  # a tree takes 30
    site.admin.terminate(address)
    for line in lines:
        assert line.payload().findtext("*/{*}State") == "Terminated"
