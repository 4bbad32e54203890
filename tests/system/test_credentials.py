"""Grid credentials, from an authority of the tests' own and the stock proxy tools."""

import os
import shutil
import ssl
import subprocess

import pytest
from certificates import OF_AUTHORITY, OF_USER, RSA, certify, tool
from sites import Site
from soap import ADMINISTRATION, Caller, refused

INHERITING = "proxyCertInfo=critical,language:id-ppl-inheritAll"
GROUPMAP = '"/testvo/Role=admin/Capability=NULL" physics:lead\n"/testvo/ops/*" operations\n/testvo physics\n'


class Grid:
    """An authority, a VO, and the files that a site keeps about them."""

    def __init__(self, folder):
        self.folder, self.files = folder, folder / "grid-security"
        self.certificates, self.mapfile = self.files / "certificates", self.files / "grid-mapfile"
        self.lsc = self.files / "vomsdir/testvo/voms.test.lsc"
        self.authority = certify(folder, "Test CA", kind=RSA, extensions=OF_AUTHORITY)  # the proxy tools need RSA
        self.alice = certify(folder, "Alice Smith", self.authority, RSA)
        self.server = certify(folder, "voms.test", self.authority, RSA, key=self.alice.key)
        self.crl = self.place(self.authority).with_suffix(".r0")
        self.settings = {
            "certificates": self.certificates,
            "mapfile": self.mapfile,
            "vomsdir": self.files / "vomsdir",
            "groupmap": self.files / "groupmap",
        }
        self.clean_crl, self.count = self.make_crl(self.authority), 0
        self.reset()

    def place(self, authority):
        return self.certificates / (tool("openssl", "x509", "-in", authority.pem, "-noout", "-hash").strip() + ".0")

    def reset(self):
        shutil.rmtree(self.files, ignore_errors=True)
        self.certificates.mkdir(parents=True)
        self.lsc.parent.mkdir(parents=True)
        self.crl.with_suffix(".0").write_text(self.authority.pem.read_text())
        self.crl.write_text(self.clean_crl)
        self.lsc.write_text(f"{self.server.subject}\n{self.authority.subject}\n")
        self.mapfile.write_text(f'"{self.alice.subject}" alice\n')
        self.settings["groupmap"].write_text(GROUPMAP)

    def make_crl(self, authority, *revoked, stale=False):
        (self.folder / "index").write_text("")
        (self.folder / "ca.cnf").write_text("[ca]\ndefault_ca=a\n[a]\ndatabase=index\ndefault_md=sha256\n")
        command = ["openssl", "ca", "-config", "ca.cnf", "-cert", authority.pem, "-keyfile", authority.key]
        for holder in revoked:
            tool(*command, "-revoke", holder.pem, cwd=self.folder)
        past = ["-crl_lastupdate", "20200101000000Z", "-crl_nextupdate", "20200102000000Z"]
        return tool(*command, "-gencrl", *(past if stale else ["-crldays", "7"]), cwd=self.folder)

    def new_file(self):
        self.count += 1
        return self.folder / f"proxy{self.count}"

    def proxy(self, *options, program="grid-proxy-init", of=None):
        made = self.new_file()
        environment = os.environ | {"X509_CERT_DIR": str(self.certificates), "RANDFILE": str(self.folder / "random")}
        owner = ["-cert", of or self.alice.pem, "-key", of or self.alice.key]
        tool(program, "-q", "-bits", "2048", *owner, "-out", made, *options, env=environment, cwd=self.folder)
        return made

    def voms_proxy(self, *attributes, server=None, uri="voms.test:15000", options=()):
        server = server or self.server
        signed = ["-hostcert", server.pem, "-hostkey", server.key, "-voms", "testvo", "-uri", uri]
        named = [word for attribute in attributes for word in ("-fqan", attribute)]
        return self.proxy("-rfc", "-hours", "12", *signed, *named, *options, program="voms-proxy-fake")

    def chain(self, *holders):
        made = self.new_file()
        made.write_text(holders[0].key.read_text() + "".join(holder.pem.read_text() for holder in holders))
        return made

    def quick_proxy(self, owner, *extensions, subject=None):
        subject = subject or owner.subject + "/CN=1"
        return self.chain(certify(self.folder, "quick", owner, extensions=OF_USER + extensions, subject=subject), owner)


def caller(site, credential):
    tls = ssl.create_default_context(cafile=site.path / "ca.pem")
    tls.load_cert_chain(credential)
    return Caller(site, tls=tls)


def who(someone):
    reply = someone.site_call(ADMINISTRATION, "WhoAmI")
    return ":".join(e.text for name in ("*/{*}Name", "{*}Group", "{*}Role") for e in reply.findall(name))


@pytest.fixture(scope="module")
def site():
    with Site("--cpus", "16") as made:
        (made.folder / "grid").mkdir()
        made.grid = Grid(made.folder / "grid")
        made.configure(grid=made.grid.settings).start()
        made.user("alice"), made.user("bob")
        made.plain = made.grid.proxy("-rfc")
        made.of_admin = made.grid.voms_proxy("/testvo/Role=admin", "/testvo/ops")
        yield made


@pytest.fixture
def grid(site):
    site.grid.reset()
    return site.grid


def test_logging_in_with_a_proxy(site, grid, person):
    login = ["login", site.address, "--ca", site.path / "ca.pem"]
    assert "proxy" in person(*login, "--proxy", X509_USER_PROXY="absent", code=2).err
    assert person(*login, X509_USER_PROXY=site.plain).out.startswith("alice at ")
    seen = person.json("whoami", X509_USER_PROXY=site.of_admin)
    assert (seen["subject"], seen["group"], seen["role"]) == (grid.alice.subject, "physics", "lead")
    assert seen["attributes"] == ["/testvo/Role=admin", "/testvo/ops"]
    agreement = person.make("reserve", "--for", "1h", "--cpus", "1", X509_USER_PROXY=site.plain)
    assert site.show(agreement)["owner"] == "alice"


def test_a_certificate_its_proxy_and_a_proxy_of_that_are_one_user(site, grid):
    assert who(caller(site, grid.chain(grid.alice))) == who(caller(site, site.plain)) == "alice"
    assert who(caller(site, grid.proxy("-rfc", "-hours", "1", of=site.of_admin))) == "alice:physics:lead"


def test_what_does_not_stand_for_its_owner_is_refused(site, grid, tmp_path):
    bob = certify(tmp_path, "bob", grid.authority)
    lookalike = certify(tmp_path, "Test CA", extensions=OF_AUTHORITY)
    stranger = certify(tmp_path, "Other CA", extensions=OF_AUTHORITY)
    limited = "proxyCertInfo=critical,language:1.3.6.1.4.1.3536.1.1.1.9"
    for credential, cause in [
        (grid.quick_proxy(grid.alice, limited), "limited"),
        (grid.quick_proxy(grid.alice, "proxyCertInfo=critical,language:id-ppl-independent"), "independent"),
        (grid.quick_proxy(grid.alice, subject=grid.alice.subject + "/CN=proxy"), ""),
        (grid.quick_proxy(bob, INHERITING, subject=grid.alice.subject + "/CN=1"), "proxy subject name"),
        (grid.voms_proxy("/testvo", options=["-hours", "1", "-pastproxy", "2:00"]), "expired"),
        (grid.chain(certify(tmp_path, "Alice Smith", lookalike), lookalike), "self-signed"),
        (grid.chain(certify(tmp_path, "Alice Smith", stranger), stranger), "authority"),
        (grid.quick_proxy(bob, INHERITING), "/O=Test/CN=bob is not in the site's grid-mapfile"),
    ]:
        with refused("Unauthenticated", cause):
            who(caller(site, credential))


def test_changes_reach_a_connection_that_is_open(site, grid):
    alice = caller(site, site.of_admin)
    assert who(alice) == "alice:physics:lead"
    line = alice.connection.sock
    policy = "access_id_CA X509 '/O=Test/CN=Test CA'\npos_rights globus CA:sign\ncond_subjects globus '\"/O=X/*\" \"%s\"'\n"
    lookalike = certify(grid.folder, "lookalike", extensions=OF_AUTHORITY, subject=grid.authority.subject)
    for file, content, cause in [
        (grid.crl, grid.make_crl(grid.authority, grid.alice), "Alice Smith: certificate revoked"),
        (grid.crl, grid.make_crl(grid.authority, grid.server), "VOMS"),
        (grid.crl, grid.make_crl(grid.authority, stale=True), f"{grid.crl}: CRL has expired"),
        (grid.crl, grid.make_crl(lookalike), f"{grid.crl}: CRL signature failure"),
        (grid.crl, grid.clean_crl[:150], f"{grid.crl} is not that authority's CRL"),
        (grid.crl, grid.make_crl(grid.authority, stale=True) + grid.make_crl(grid.authority, grid.alice), "certificate revoked"),
        (grid.crl, grid.clean_crl + grid.clean_crl[:150], f"{grid.crl} is not that authority's CRL"),
        (grid.crl, None, f"{grid.crl}: unable to get certificate CRL"),
        (grid.crl.with_suffix(".0"), None, "authority"),
        (grid.crl.with_suffix(".signing_policy"), policy % "/O=Other/*", "signing policy"),
        (grid.mapfile, "# nobody\n", "not in the site's grid-mapfile"),
        (grid.mapfile, f'\n"{grid.alice.subject} alice\n', "grid-mapfile:2: the quote is not closed"),
        (grid.mapfile, None, "grid-mapfile"),
        (grid.lsc, "/O=Test/CN=other\n/O=Test/CN=Test CA\n", "VOMS"),
        (grid.lsc, None, "VOMS"),
    ]:
        file.unlink() if content is None else file.write_text(content)
        with refused("Unauthenticated", cause):
            who(alice)
        assert who(site.admin) == "admin"
        grid.reset()
        assert who(alice) == "alice:physics:lead"
    grid.crl.with_suffix(".signing_policy").write_text(policy % "/O=Test/*")
    grid.settings["groupmap"].write_text("/testvo/ops operations")
    assert who(alice) == "alice:operations" and alice.connection.sock is line
    assert "a grid credential is refused" in site.log.read_text()


def test_an_intermediate_authority_can_be_revoked(site, grid, tmp_path):
    middle = certify(tmp_path, "Middle", grid.authority, extensions=OF_AUTHORITY)
    grid.place(middle).write_text(middle.pem.read_text())
    grid.place(middle).with_suffix(".r0").write_text(grid.make_crl(middle))
    alice = caller(site, grid.quick_proxy(certify(tmp_path, "Alice Smith", middle), INHERITING))
    assert who(alice) == "alice"
    grid.crl.write_text(grid.make_crl(grid.authority, middle))
    with refused("Unauthenticated", "CN=Middle: certificate revoked"):
        who(alice)


def test_an_enrolled_certificate_needs_no_line_but_can_be_revoked(site, grid, tmp_path):
    carol, dave = certify(tmp_path, "carol", grid.authority), certify(tmp_path, "dave")
    for holder in (carol, dave):
        site.wsag("user", "add", holder.pem.stem, "--certificate", holder.pem)
    assert who(caller(site, grid.chain(dave))) == "dave"
    assert who(caller(site, grid.quick_proxy(carol, INHERITING))) == "carol"
    grid.crl.write_text(grid.make_crl(grid.authority, carol))
    with refused("Unauthenticated", "revoked"):
        who(caller(site, grid.chain(carol)))


def test_a_site_may_do_without_crls_but_not_with_a_stale_one(new_site, site, grid):
    lenient = new_site(grid={"certificates": grid.certificates, "mapfile": grid.mapfile, "require_crls": "no"}).start()
    lenient.user("alice")
    grid.crl.unlink()
    alice = caller(lenient, site.of_admin)
    assert who(alice) == "alice"
    grid.crl.write_text(grid.make_crl(grid.authority, stale=True))
    with refused("Unauthenticated", "CRL has expired"):
        who(alice)


def test_attributes_that_cannot_be_believed_refuse_the_credential(site, grid, tmp_path):
    forger = certify(tmp_path, "Test CA", extensions=OF_AUTHORITY)
    forged = certify(tmp_path, "voms.test", forger, key=grid.alice.key)
    for credential in [
        grid.voms_proxy("/testvo", server=grid.alice),
        grid.voms_proxy("/testvo", server=forged),
        grid.voms_proxy("/testvo", options=["-vomslife", "1", "-pastac", "2:00"]),
        grid.voms_proxy("/othervo/Role=admin"),
        grid.voms_proxy("/testvo", uri="../testvo/voms.test:15000"),
    ]:
        with refused("Unauthenticated", "VOMS"):
            who(caller(site, credential))


def test_the_first_attribute_that_has_a_line_decides(site, grid):
    operator = caller(site, grid.voms_proxy("/testvo/other", "/testvo/ops/Role=NULL/Capability=NULL", "/testvo/Role=admin"))
    assert who(operator) == "alice:operations"
    grid.mapfile.write_text('"/testvo/Role=*" alice\n"/testvo/ops" bob\n')
    assert who(operator) == "bob:operations"


SUBJECT = "/DC=org/O=Test, Inc./CN=host\\/Jürgen O'Neil #1/UID=j/emailAddress=j@example.org"
WRITTEN = "/DC=org/O=Test, Inc./CN=host/Jürgen O'Neil #1/UID=j/emailAddress=j@example.org"
LINE = f'"{WRITTEN}" bob\n'


@pytest.fixture(scope="module")
def juergen(site):
    holder = certify(site.grid.folder, "juergen", site.grid.authority, subject=SUBJECT)
    someone = caller(site, site.grid.chain(holder))
    someone.pem = holder.pem
    return someone


def test_a_mapfile_as_people_write_it(grid, juergen):
    printed = [
        tool("openssl", "x509", "-in", juergen.pem, "-noout", "-subject", "-nameopt", form).strip().removeprefix("subject=")
        for form in ("compat", "RFC2253")
    ]
    for text in [
        *(f'"{subject}" bob' for subject in printed),
        '"DC = org, O = Test\\, Inc., CN = host/Jürgen O\'Neil #1, UID = j, emailAddress = j@example.org" bob',
        f'# people\n\n  "/O=Test/CN=Other" alice\n\t" {WRITTEN} "\t\tBob , alice # since May\n{LINE.replace("bob", "alice")}',
        LINE.replace("emailAddress", "Email").replace("UID", "USERID").replace("Neil", "NEIL"),
        LINE.replace("ü", "\\xc3\\xbc").replace("emailAddress", "E").replace("bob", '"bob"'),
        LINE.replace('"', "'").replace("bob", "bob,alice"),
        LINE.replace('"', "").replace(" #", " \\#").replace("bob", "bob, alice # both"),
    ]:
        grid.mapfile.write_text(text)
        assert who(juergen) == "bob", text
    for saved in (LINE.encode("utf-8-sig"), LINE.encode("utf-16"), ("#\n" + LINE).replace("\n", "\r\n").encode(), f"#\r{LINE}".encode()):
        grid.mapfile.write_bytes(saved)
        assert who(juergen) == "bob", saved


def test_a_subject_with_commas_is_read_from_either_end_whatever_stands_there(site, grid, tmp_path):
    eve = caller(site, grid.chain(certify(tmp_path, "eve", grid.authority, subject="/CN=Eve/O=Test/serialNumber=1")))
    for subject in ("CN=Eve,O=Test,serialNumber=1", "serialNumber=1,O=Test,CN=Eve"):
        grid.mapfile.write_text(f'"/serialNumber=1/O=Test/CN=Eve" alice\n"{subject}" bob\n')
        assert who(eve) == "bob"


@pytest.mark.parametrize(
    "text, cause",
    [
        (LINE.replace("/UID=j", ""), "not in the site's grid-mapfile"),
        (LINE.replace("/UID", "\\/UID"), "not in the site's grid-mapfile"),
        ('"/DC=org/*" bob', "not in the site's grid-mapfile"),
        (LINE.replace("bob", "nobody"), "'nobody', who is no user"),
        (LINE.replace("bob", ".pool"), "pool accounts"),
        (LINE.replace(" bob", ""), ":1: no name"),
        (LINE + "bob Bob Jones", ":2: expected a subject"),
        (LINE + '"/testvo" physics: guest', ":2: an attribute, a name and GROUP:ROLE hold no space"),
        (LINE + "/testvo physics : guest", ":2: an attribute, a name and GROUP:ROLE hold no space"),
        (LINE + "/testvo :guest", ":2: no name"),
    ],
)
def test_a_line_that_does_not_fit_lets_nobody_in(grid, juergen, text, cause):
    grid.mapfile.write_text(text)
    with refused("Unauthenticated", cause):
        who(juergen)


def test_the_daemon_does_not_start_with_grid_files_that_it_cannot_use(new_site, grid):
    site = new_site()
    config = (site.path / "wsagd.conf").read_text()
    grid.mapfile.write_text("\n\n/O=Test/CN=Alice\n")
    for settings, cause in [
        ({"mapfile": grid.mapfile}, "needs certificates"),
        ({"certificates": "absent"}, "cannot read the folder absent"),
        (grid.settings, "grid-mapfile:3: no name"),
    ]:
        (site.path / "wsagd.conf").write_text(config)
        command = [site.program, "serve", site.configure(grid=settings).path]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert done.returncode and cause in done.stderr


def test_attributes_choose_the_group_that_decides_and_pays_and_the_role(site, grid, person):
    def reserve(proxy, code=0):
        return person("reserve", "--cpus", "2", "--for", "1h", X509_USER_PROXY=proxy, code=code)

    person("login", site.address, "--ca", site.path / "ca.pem", X509_USER_PROXY=site.plain)
    ordinary = grid.voms_proxy("/testvo")
    assert "physics, is not known" in reserve(site.of_admin, 1).err
    site.wsag("group", "create", "physics")
    site.wsag("group", "allocate", "physics", "--money", "1000")
    assert "not among the members" in reserve(site.of_admin, 1).err
    site.wsag("group", "set", "physics", "alice", "--budget", "500")
    assert "role 'lead'" in reserve(site.of_admin, 1).err
    site.wsag("group", "role", "physics", "lead", "--privilege", "parallel")

    assert "serial work only" in reserve(ordinary, 1).err
    paid, own = (reserve(proxy).out.strip() for proxy in (site.of_admin, site.plain))
    report = site.wsag("group", "report", "physics", "--json").stdout
    assert paid in report and own not in report

    site.wsag("group", "role", "physics", "guest", "--privilege", "none")
    site.wsag("group", "set", "physics", "alice", "--role", "guest")
    assert "no work" in reserve(site.of_admin, 1).err
