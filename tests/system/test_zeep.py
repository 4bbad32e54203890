"""A stock SOAP client, which knows nothing of the site but the address of its WSDL."""

import subprocess
import sys

import pytest
import requests
import zeep
from manual import page
from sites import eventually
from soap import NS, renamed, template
from standards import etree, validate
from zeep.wsa import WsAddressingPlugin
from zeep.wsse.username import UsernameToken

WSAG = f"{{{NS['wsag']}}}"
POSIX = "{http://schemas.ggf.org/jsdl/2005/11/jsdl-posix}"
XPATH = "http://www.w3.org/TR/1999/REC-xpath-19991116"


class Transport(zeep.Transport):
    """Fetches one document and no other."""

    def __init__(self, wsdl, session):
        super().__init__(session=session)
        self.wsdl = wsdl

    def load(self, url):
        assert url == self.wsdl
        return super().load(url)


class Witness(zeep.Plugin):
    def ingress(self, envelope, http_headers, operation):
        validate(envelope)
        return envelope, http_headers


class Stock:
    def __init__(self, user, version="Soap11", addressing=False, basic=True, service="AgreementFactory"):
        self.version = version
        session = requests.Session()
        session.trust_env = False
        session.verify = str(user.site.path / "ca.pem")
        session.auth = (user.name, user.token) if basic else None
        wsdl = f"{user.site.address}/services/{service}?wsdl"
        self.client = zeep.Client(
            wsdl,
            transport=Transport(wsdl, session),
            settings=zeep.Settings(strict=True),
            wsse=None if basic else UsernameToken(user.name, user.token),
            plugins=[Witness(), *([WsAddressingPlugin()] if addressing else [])],
        )

    def service(self, name):
        return self.client.bind(name + "Service", name + self.version)

    def at(self, created, name="Agreement"):
        return self.client.create_service(WSAG + name + self.version, created.CreatedAgreementEPR.Address)

    def offer(self, name):
        templates = self.client.service.GetResourceProperty("wsag:Template")
        chosen = next(each for each in templates if each.Name == name)
        return {"Name": "from zeep", "Context": chosen.Context, "Terms": chosen.Terms}


def states(agreement, kind):
    return {term.termName: term.State for term in agreement.GetResourceProperty(f"wsag:{kind}TermState")}


def state(agreement):
    return agreement.GetResourceProperty("wsag:AgreementState")[0].State


def sleeper(stock):
    """An offer for a job that runs until there is a file "go" in its workspace."""
    offer = stock.offer("batch")
    job = offer["Terms"].All._value_1[0]["ServiceDescriptionTerm"]._value_1
    executable = job.find(f".//{POSIX}Executable")
    executable.text = "/bin/sh"
    for word in reversed(["-c", "until [ -e go ]; do sleep 0.05; done; echo done"]):
        executable.addnext(etree.Element(POSIX + "Argument"))
        executable.getnext().text = word
    return offer


@pytest.mark.parametrize("basic", [True, False], ids=["basic", "token"])
@pytest.mark.parametrize("addressing", [False, True], ids=["plain", "addressed"])
@pytest.mark.parametrize("version", ["Soap11", "Soap12"])
def test_the_whole_cycle(site, user, version, addressing, basic):
    stock = Stock(user, version, addressing, basic)
    factory = stock.service("AgreementFactory")
    finishing, ended = (stock.at(factory.CreateAgreement(AgreementOffer=sleeper(stock))) for _ in range(2))
    for agreement in (finishing, ended):
        eventually(lambda: states(agreement, "Service")["job"] == "Ready")
        assert (state(agreement), states(agreement, "Guarantee")) == ("Observed", {"deadline": "NotDetermined"})

    (site.path / "jobs" / finishing.Describe().Agreement.Id / "work/go").touch()
    eventually(lambda: state(finishing) == "Complete")
    assert states(finishing, "Service")["job"] == "Completed"
    assert states(finishing, "Guarantee") == {"deadline": "Fulfilled"}
    assert finishing.ReadOutput(Stream="output", Offset=0) == b"done\n"
    report = finishing.Describe()
    assert report.Job.ExitCode == 0 and 0 < report.Agreement.Charged < report.Agreement.Price

    ended.Terminate(zeep.xsd.AnyObject(stock.client.get_element(f"{{{NS['site']}}}Reason"), "no longer needed"))
    eventually(lambda: state(ended) == "Terminated")
    assert [each.State for each in factory.ListAgreements().Agreement] == ["Terminated", "Complete"]
    finishing.Destroy()
    assert [each.State for each in factory.ListAgreements().Agreement] == ["Terminated"]
    with pytest.raises(zeep.exceptions.Fault) as caught:
        state(finishing)
    detail = caught.value.detail[0]
    assert stock.client.get_element(detail.tag).parse(detail, stock.client.wsdl.types).ErrorCode._value_1


def nested_template():
    text = renamed(template("service"), "nested")
    reference = (
        '<wsag:ServiceReference wsag:Name="{}" wsag:ServiceName="web">'
        '<h:Hosting h:tier="1">mixed <h:Mirror/> text</h:Hosting></wsag:ServiceReference>'
    )
    inner = f"<wsag:OneOrMore><wsag:All>{reference.format('a')}</wsag:All>{reference.format('b')}</wsag:OneOrMore>"
    text = text.replace("</wsag:All>", f"<wsag:ExactlyOne>{inner}{reference.format('c')}</wsag:ExactlyOne></wsag:All>")
    text = text.replace("*/h:Hosting", "wsag:ServiceDescriptionTerm/h:Hosting")
    return text.replace("</wsag:Context>", "<h:Contact>desk</h:Contact></wsag:Context>")


@pytest.mark.parametrize("version", ["Soap11", "Soap12"])
def test_nested_compositors_and_foreign_content_make_the_round_trip(site, user, version):
    site.admin.add_template(nested_template())
    stock = Stock(user, version, service="PendingAgreementFactory")
    created = stock.service("PendingAgreementFactory").CreatePendingAgreement(AgreementOffer=stock.offer("nested"))
    agreement = stock.at(created)
    wanted = ["Name", "AgreementId", "Context", "Terms", "AgreementState"]
    name, _, context, terms, now = agreement.GetMultipleResourceProperties(wanted)
    assert (name, context._value_1[0].text, now.State) == ("from zeep", "desk", "Observed")
    inner = terms.All._value_1[-1]["ExactlyOne"]._value_1[0]["OneOrMore"]._value_1[0]["All"]._value_1[0]
    assert (inner["ServiceReference"].Name, inner["ServiceReference"]._value_1.text) == ("a", "mixed ")

    def query(expression):
        return agreement.QueryResourceProperties({"Dialect": XPATH, "_value_1": expression})

    assert query("count(//wsag:ServiceReference)") == ["3"]
    assert query("/")[1].AgreementState.State == state(stock.at(created, "AgreementState")) == "Observed"


def test_administration(new_site):
    site = new_site(pending={"manual": "yes"}).start()
    stock = Stock(site.admin, service="PendingAgreementFactory")
    administration = Stock(site.admin, service="Administration").client.service
    assert administration.WhoAmI().User.Administrator
    assert administration.AddUser(Name="zoe") != administration.ResetToken(Name="zoe")
    assert {each.Name for each in administration.ListUsers()} == {"admin", "zoe"}
    assert administration.AddTemplate(File={"Name": "t.xml", "Content": nested_template().encode()}).Changed
    assert administration.GetTemplate(Name="nested").TemplateId == "1"
    created = stock.service("PendingAgreementFactory").CreatePendingAgreement(AgreementOffer=stock.offer("nested"))
    stock.at(created).Decide(Accept=False, Reason="full")
    assert state(stock.at(created)) == "Rejected"
    administration.RetireTemplate(Name="nested")
    assert [each.Name for each in administration.ListTemplates(AllVersions=True) if each.Retired] == ["nested"]
    assert administration.Audit().Agreements == 1


def test_the_manuals_example(site, user):
    (example,) = page("soap").code("python")
    command = [sys.executable, "-c", example, site.address, site.path / "ca.pem", user.name, user.token]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stdout.splitlines()[:2] == ["Complete", "deadline Fulfilled"], done.stderr
    assert f"WSAG_USER={user.name}\n" in done.stdout
