"""The programs of examples/, each of which knows nothing of the site but its WSDL or libwsag."""

import os
import re
import subprocess
import sys

import pytest
from manual import page
from standards import SOURCE, etree
from test_library import build

EXAMPLES = SOURCE / "examples"
SERVICES = re.findall(r'EACH\("(\w+)", WSAG_AT_', (SOURCE / "src/soap/operations.h").read_text())
JARS = "/usr/share/java/jaxws-rt.jar:/usr/share/java/jaxws-api.jar"


def with_java(run, site, folder):
    options = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    run("keytool", "-importcert", "-noprompt", "-file", site.path / "ca.pem", "-keystore", "trust.p12",
        "-storepass", "changeit", JAVA_TOOL_OPTIONS=options)
    options += " -Djavax.net.ssl.trustStore=trust.p12 -Djavax.net.ssl.trustStorePassword=changeit"
    java = {"JAVA_TOOL_OPTIONS": options, "CLASSPATH": ".:" + JARS}
    said = run("wsimport", "-extension", "-Xnocompile", site.address + "/services/AgreementFactory?wsdl", **java)
    assert all("SOAP 1.2" in line for line in said.splitlines() if "WARNING" in line), said
    run("javac", "-d", ".", EXAMPLES / "Reserve.java", *folder.glob("**/*.java"), **java)
    return run("java", "Reserve", **java)


@pytest.mark.parametrize("toolkit", ["zeep", "java", "php", "node", "c"])
@pytest.mark.costly
def test_from_template_to_termination(toolkit, prefix, site, user, tmp_path):
    login = {"ADDRESS": site.address, "CA_FILE": str(site.path / "ca.pem"), "LOGIN": user.name, "TOKEN": user.token}

    def run(*command, **variables):
        environment = os.environ | login | variables
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    printed = {
        "zeep": lambda: run(sys.executable, EXAMPLES / "reserve.py"),
        "java": lambda: with_java(run, site, tmp_path),
        "php": lambda: run("php", EXAMPLES / "reserve.php"),
        "node": lambda: run("node", EXAMPLES / "reserve.js", NODE_EXTRA_CA_CERTS=login["CA_FILE"]),
        "c": lambda: run(build(prefix, EXAMPLES / "reserve.c", tmp_path / "reserve")),
    }[toolkit]()
    before, fault, after = printed.splitlines()
    assert (before, after) == ("Observed", "Terminated")
    assert re.match(r'NotCompliant .*Item "cpus": TotalCPUCount/Exact is "9999"', fault)
    (made,) = user.list()
    shown = site.show(made["Id"])
    assert shown["bookings"] == [{"resource": "cpus", "amount": 2}]
    assert shown["state"] == "Terminated" and any("not needed" in event["why"] for event in shown["events"])


def test_the_manual_shows_the_examples():
    shown = [block.text for block in page("clients").blocks if block.language]
    assert sorted(shown) == sorted(each.read_text() for each in EXAMPLES.glob("[Rr]eserve.*"))


def wsdl_of(user, service):
    return etree.fromstring(user.http("GET", f"/services/{service}?wsdl").body)


def test_a_wsdl_holds_only_what_its_service_leads_to(user):
    def contents(service):
        wsdl = wsdl_of(user, service)
        elements = {each.get("name") for each in wsdl.findall("{*}types/{*}schema/{*}element")}
        return {each.get("name") for each in wsdl.findall("{*}portType")}, elements

    ports, elements = contents("AgreementFactory")
    assert ports == {"AgreementFactory", "Agreement", "AgreementState", "SubscriptionManager"}
    assert {"Template", "Reason", "Describe"} <= elements and not {"AddUser", "JobDefinition"} & elements
    ports, elements = contents("Administration")
    assert ports == {"Administration"} and "AddUser" in elements and not {"Describe", "Subscribe"} & elements


@pytest.mark.parametrize("service", SERVICES)
def test_a_wsdl_defines_all_that_it_names(user, service, tmp_path):
    wsdl = wsdl_of(user, service)
    assert wsdl.find("{*}service").get("name") == service + "Service"
    holders = [wsdl, *wsdl.findall("{*}types/{*}schema")]
    defined = {(each is wsdl, each.get("targetNamespace"), part.get("name")) for each in holders for part in each}
    for element in wsdl.iter(etree.Element):
        names_wsdl = etree.QName(element).localname in ("port", "binding", "input", "output", "fault")
        for kind in ("binding", "message", "element", "type", "ref", "base", "itemType", "memberTypes"):
            for prefix, _, name in (word.rpartition(":") for word in element.get(kind, "").split()):
                namespace = element.nsmap.get(prefix or None, "")
                assert namespace.endswith("/XMLSchema") or (names_wsdl, namespace, name) in defined
    imported = {each.get("namespace") for each in wsdl.iter("{*}import")}
    (tmp_path / "w.wsdl").write_bytes(etree.tostring(wsdl))
    subprocess.run(["php", "-d", "soap.wsdl_cache_enabled=0", "-r", "new SoapClient('w.wsdl');"], cwd=tmp_path, check=True)
    assert imported <= {each.get("targetNamespace") for each in holders}
