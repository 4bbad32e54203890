"""Signed contracts. The stock xmlsec1 is the other implementation, as a signer and as a verifier."""

import base64
import re
import uuid

import pytest
from certificates import OF_AUTHORITY, RSA, certify, tool
from manual import Reader, page
from people import Person, join
from soap import ADMINISTRATION, fields, offer_from, refused, renamed, service_offer, template

(FORM,) = page("contracts").code("xml")
DSIG = "http://www.w3.org/2000/09/xmldsig#"
DIGEST = '<DigestMethod Algorithm="http://www.w3.org/2001/04/xmlenc#sha256"/><DigestValue/>'


def swap(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


class Signatory:
    """A user who signs with xmlsec1, from the form in the manual."""

    def __init__(self, caller, folder, holder):
        self.caller, self.folder, self.holder = caller, folder, holder
        self.parties = fields(caller.site_call(ADMINISTRATION, "GetParties"))

    def register(self):
        reply = self.caller.site_call(ADMINISTRATION, "AddSigner", Certificate=self.holder.pem.read_text())
        self.fingerprint = reply.findtext("*/{*}Fingerprint")
        return self

    def draft(self, offer):
        form = FORM.replace("USER", self.parties["Consumer"]).replace("FINGERPRINT", self.parties["Provider"])
        return form.replace("<wsag:AgreementOffer/>", offer)

    def sign(self, draft, *options, holder=None):
        holder = holder or self.holder
        (self.folder / "draft.xml").write_text(draft)
        key = f"{holder.key},{holder.pem}"
        return tool("xmlsec1", "--sign", "--privkey-pem", key, *options, "draft.xml", cwd=self.folder)

    def send(self, offer, signed):
        return self.caller.create(offer, f"<site:Signed>{base64.encodebytes(signed.encode()).decode()}</site:Signed>")

    def countersign(self, signed, decision, holder=None):
        """What a provider could make of a document that the daemon refuses."""
        site = self.caller.site.path
        holder = holder or type(self.holder)(site / "signer.pem", site / "signer.key", "")
        signature = re.search("<Signature.*</Signature>", FORM, re.S)[0].replace("rsa-", "ecdsa-")
        enveloped = f'""><Transforms><Transform Algorithm="{DSIG}enveloped-signature"/></Transforms>'
        ending = decision + swap(signature, '"#offer">', enveloped) + "</c:Contract>"
        return self.sign(swap(signed, "</c:Contract>", ending), "--node-xpath", "/*/*[last()]", holder=holder)

    def contract(self, address):
        return base64.b64decode(self.caller.site_call(address, "GetContract").findtext("{*}Document")).decode()

    def verify(self, person, contract, code):
        (person.home / "given.xml").write_text(contract)
        trusted = ["--consumer", self.holder.pem, "--provider", self.caller.site.path / "signer.pem"]
        return person("contract", "verify", "given.xml", *trusted, code=code)


@pytest.fixture(scope="module")
def bob(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bob")
    bob = Signatory(site.user(), folder, certify(folder, "bob", kind=RSA)).register()
    offer = new_offer()
    bob.made = bob.contract(bob.send(offer, bob.sign(bob.draft(offer))))
    bob.decision = re.search("<Decision.*</Decision>", bob.made, re.S)[0]
    return bob


def new_offer():
    return service_offer(uuid.uuid4().hex)


def test_the_manual_leads_to_a_contract_that_xmlsec1_accepts(alice, site):
    with Reader(alice.home) as reader:
        printed = reader.follow("contracts")
    assert printed.count("OK\n") == 2 and f"/CN={alice.name}" in printed and "/CN=wsag site localhost" in printed

    report = alice.json("contract", "verify", "contract.xml")
    shown = alice.show(report["id"])
    same = ("address", "agreement_id", "template", "start", "end", "currency", "price")
    assert [report[name] for name in same] == [shown[name] for name in same] and report["start"]
    assert (report["user"], report["received"]) == (alice.name, shown["created"])
    assert [signer["fingerprint"] for signer in alice.json("signer", "list")] == [report["consumer"]["fingerprint"]]

    key = alice.home / ".config/wsag/default.keyring/signer.pem"
    secret = key.read_text().split("PRIVATE KEY-----")[1].split()[0].encode()
    assert key.stat().st_mode & 0o777 == 0o600
    assert secret not in site.store.contents()

    contract = alice.home / "contract.xml"
    contract.write_text(swap(contract.read_text(), "<Price>", "<Price>1"))
    with Reader(alice.home) as reader:
        assert [reader.type(command)[0] for command, _ in page("contracts").under("Verifying")[-1].commands] == [0, 1]


def test_a_contract_survives_a_restart_and_is_verified_with_the_site_down(owner):
    held = owner.make("reserve", "--cpus", "1", "--for", "1h", "--hold", "10m", "--sign")
    owner.site.kill()
    owner.site.start()
    assert "Pending" in owner("contract", "export", held, code=1).err
    owner("commit", held)
    owner("contract", "export", held, "-o", "contract.xml")
    owner("terminate", held)
    owner("destroy", held)  # which hides nothing from an administrator
    assert owner("contract", "export", held).out == (owner.home / "contract.xml").read_text()
    owner.site.stop()
    report = owner.json("contract", "verify", "contract.xml")
    assert report["id"] == held and report["made"] != report["received"]


def test_only_an_agreement_that_was_made_has_a_contract(open_site):
    owner = open_site(pending={"manual": "yes"})
    alice, carol = join(owner, "alice"), join(owner, "carol")
    accepted, rejected = (alice.make("reserve", "--cpus", "1", "--for", "1h", "--sign", "--allow", "carol") for _ in "12")
    owner("accept", accepted)
    owner("reject", rejected)
    assert "Rejected" in alice("contract", "export", rejected, code=1).err
    assert alice("contract", "export", accepted).out == owner("contract", "export", accepted).out
    assert "two parties only" in carol("contract", "export", accepted, code=1).err
    assert "not signed" in owner("contract", "export", owner.book(), code=1).err


def test_a_retry_gets_the_same_contract_but_cannot_sign_an_unsigned_agreement(alice):
    first, again = (alice.book("--id", "once", "--sign") for _ in "12")
    assert first == again and len(alice.json("signer", "list")) == 1
    alice.book("--id", "plain")
    assert "not signed" in alice("run", "--start", "1d", "--time", "1s", "--id", "plain", "--sign", "true", code=1).err


def test_a_withdrawn_signer_is_refused_and_what_it_signed_stands(alice, admin, user):
    alice("contract", "export", alice.book("--sign"), "-o", "old.xml")
    signer = alice.json("signer", "list")[0]
    with refused("Forbidden"):
        user.site_call(ADMINISTRATION, "WithdrawSigner", Fingerprint=signer["fingerprint"], User=alice.name)
    with refused("NotFound"):
        user.site_call(ADMINISTRATION, "WithdrawSigner", Fingerprint=signer["fingerprint"])
    admin("signer", "withdraw", signer["fingerprint"][:8].upper(), "--user", alice.name)
    assert "withdrawn" in alice("run", "--sign", "true", code=1).err
    (alice.home / "old.pem").write_text(signer["certificate"])
    assert "withdrawn" in alice("signer", "add", "old.pem", code=1).err

    new = alice.make("signer", "new")
    alice("contract", "export", alice.book("--sign"), "-o", "new.xml")
    signers = [alice.json("contract", "verify", name)["consumer"]["fingerprint"] for name in ("old.xml", "new.xml")]
    assert signers == [signer["fingerprint"], new]


def test_a_certificate_from_an_authority_signs_and_each_party_has_to_be_trusted(alice, site, prefix, tmp_path):
    authority = certify(tmp_path, "authority", extensions=OF_AUTHORITY)
    own = certify(tmp_path, "own", authority)
    assert "certificate's key" in alice("signer", "add", own.pem, "--key", authority.key, code=1).err
    alice("signer", "add", own.pem.name, "--key", own.key.name)
    contract = tmp_path / "contract.xml"
    alice("contract", "export", alice.book("--sign"), "-o", contract)

    (tmp_path / "auditor").mkdir()
    auditor, provider = Person(prefix, tmp_path / "auditor"), site.path / "signer.pem"
    lookalike = certify(auditor.home, "authority", extensions=OF_AUTHORITY)
    for options, distrusted in [
        ([], "provider"),
        (["--provider", provider], "consumer"),
        (["--provider", provider, "--consumer", lookalike.pem], "consumer"),
        (["--provider", own.pem, "--consumer", provider], "provider"),
    ]:
        assert re.search(f"the {distrusted}'s signer.*not trusted", auditor("contract", "verify", contract, *options, code=1).err)
    report = auditor.json("contract", "verify", contract, "--provider", provider, "--consumer", authority.pem)
    assert report["consumer"]["subject"] == own.subject
    assert "PEM" in auditor("contract", "verify", contract, "--provider", own.key, code=2).err


@pytest.mark.parametrize(
    "how, cause",
    [
        ({"kind": ("rsa:1024",)}, "2048"),
        ({"kind": ("ed25519",)}, "ECDSA"),
        ({"extensions": OF_AUTHORITY}, "key usage"),
    ],
)
def test_a_key_that_is_unfit_is_not_registered(user, tmp_path, how, cause):
    with refused("Signature", cause):
        Signatory(user, tmp_path, certify(tmp_path, "unfit", **how)).register()


def before(old, new):
    return lambda bob, draft: bob.sign(swap(draft, old, new))


def after(old, new):
    return lambda bob, draft: swap(bob.sign(draft), old, new)


def wrapped(place, keep_id):
    """The signed Offer is moved aside, and an altered one stands in its place."""

    def change(bob, draft):
        signed = bob.sign(draft)
        genuine = re.search("<c:Offer.*</c:Offer>", signed, re.S)[0]
        forged = swap(genuine, ">standard<", ">premium<")
        forged = forged if keep_id else swap(forged, ' xml:id="offer"', "")
        return swap(swap(signed, genuine, forged), place, f"<Object>{genuine}</Object>{place}")

    return change


def of_another_element(bob, draft):
    return bob.sign(swap(swap(draft, "<wsag:Context>", '<wsag:Context xml:id="part">'), '"#offer"', '"#part"'))


def of_another_file(bob, draft):
    (bob.folder / "other.xml").write_text("<other/>")
    return bob.sign(swap(draft, '"#offer"', '"other.xml"'))


FILTER = '<Transform Algorithm="http://www.w3.org/TR/1999/REC-xpath-19991116"><XPath>not(self::text())</XPath></Transform>'
FLAWS = {
    "altered terms": (after(">standard<", ">premium<"), "altered"),
    "a prefix bound anew": (after("<c:Offer ", '<c:Offer xmlns:xs="urn:other" '), "altered"),
    "wrapped": (wrapped("</Signature>", keep_id=False), "Offer must have xml:id"),
    "a second Id": (before("<wsag:Context>", '<wsag:Context xmlns:u="urn:u" u:Id="offer">'), "used twice"),
    "another element": (of_another_element, 'URI="#offer"'),
    "another file": (of_another_file, 'URI="#offer"'),
    "a second reference": (before("</SignedInfo>", f'<Reference URI="#offer">{DIGEST}</Reference></SignedInfo>'), "may not hold Reference"),
    "a transform": (before('"#offer">', f'"#offer"><Transforms>{FILTER}</Transforms>'), "may not hold Transforms"),
    "a weak digest": (before("http://www.w3.org/2001/04/xmlenc#sha256", DSIG + "sha1"), "DigestMethod must have"),
    "an unsigned addition": (after("</c:Offer>", "</c:Offer><c:Note>and for free</c:Note>"), "must hold"),
    "a key elsewhere": (after("</KeyInfo>", '<RetrievalMethod URI="other.xml"/></KeyInfo>'), "may not hold RetrievalMethod"),
    "a comment": (after("standard<", "stan<!-- -->dard<"), "comment"),
    "another provider": (before("<c:Provider>", "<c:Provider>0"), "another"),
    "no AgreementId": (lambda bob, draft: bob.sign(re.sub(' wsag:AgreementId="\\w+"', "", draft)), "AgreementId"),
}  # fmt: skip


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_signature_fails_in_the_daemon_and_in_verify(bob, person, flaw):
    spoil, cause = FLAWS[flaw]
    offer, known = new_offer(), bob.caller.list()
    signed = spoil(bob, bob.draft(offer))
    with refused("Signature", cause):
        bob.send(offer, signed)
    assert bob.caller.list() == known
    assert cause in bob.verify(person, bob.countersign(signed, bob.decision), 1).err


def test_an_id_that_two_offers_have_fails(bob, person):
    offer = new_offer()
    signed = wrapped("</Signature>", keep_id=True)(bob, bob.draft(offer))
    with refused("Malformed", "ID offer already defined"):
        bob.send(offer, signed)
    assert "already defined" in bob.verify(person, signed, 2).err


def test_verify_takes_only_the_named_providers_signature_of_everything(bob, person):
    signed = bob.sign(bob.draft(new_offer()))
    bob.verify(person, bob.countersign(signed, bob.decision), 0)
    assert "countersigned" in bob.verify(person, signed, 1).err
    assert "another provider" in bob.verify(person, bob.countersign(signed, bob.decision, certify(person.home, "other")), 1).err
    late = re.sub("<Made>....", "<Made>2999", bob.decision)
    assert "expired" in bob.verify(person, bob.countersign(signed, late), 1).err

    bob.verify(person, bob.made, 0)
    theirs = bob.made[bob.made.index("<Decision") :]
    for forged in (swap(bob.made, "<Agreement>", "<Agreement>0"), swap(signed, "</c:Contract>", theirs)):
        assert "provider's signature" in bob.verify(person, forged, 1).err


def test_a_contract_holds_however_its_file_is_saved(bob, person):
    trusted = ["--consumer", bob.holder.pem, "--provider", bob.caller.site.path / "signer.pem"]
    for saved in (bob.made.encode("utf-8-sig"), bob.made.encode("utf-16"), bob.made.replace("\n", "\r\n").encode()):
        person("contract", "verify", "-", *trusted, typing=saved)


def test_a_signature_is_good_for_one_offer_of_one_user(bob, user):
    offer = new_offer()
    signed = bob.sign(bob.draft(offer))
    for other in (swap(offer, ">standard<", ">premium<"), new_offer()):
        with refused("Signature", "differs"):
            bob.send(other, signed)
    with refused("Signature", "differs"):
        bob.send(offer, bob.sign(bob.draft(swap(offer, "<wsag:Terms>", '<wsag:Terms xmlns:site="urn:other">'))))
    with refused("Signature", "superseding"):
        bob.send(offer, bob.sign(swap(bob.draft(offer), "</c:Provider>", "</c:Provider><c:Supersedes>1</c:Supersedes>")))
    with refused("Signature", "may not hold Decision"):
        bob.send(offer, bob.countersign(signed, bob.decision))

    other = Signatory(user, bob.folder, bob.holder)
    with refused("Signature", "not registered"):
        other.send(offer, other.sign(other.draft(offer)))
    with refused("Signature", "signed for"):
        other.register().send(offer, signed)
    assert bob.send(offer, signed) == bob.send(offer, signed)


def test_a_template_can_require_signatures(bob, site):
    mark = re.search("<wt:SignatureRequired .*", page("contracts").text)[0]
    text = swap(renamed(template("service"), "solemn"), "</wsag:Context>", mark + "</wsag:Context>")
    site.admin.add_template(text)
    offer = offer_from(text, "solemn")
    for create in (bob.caller.create, bob.caller.create_pending, site.admin.create):
        with refused("Signature", "template takes only"):
            create(offer)
    with refused("NotCompliant"):
        bob.caller.create(swap(offer, mark, ""))
    assert "SignatureRequired" in bob.contract(bob.send(offer, bob.sign(bob.draft(offer))))


def test_a_site_can_require_signatures(open_site):
    owner = open_site(contracts={"require": "yes"})
    (owner.home / "offer.xml").write_text(service_offer().replace("<wsag:Terms>", "<!-- mine --><wsag:Terms>"))
    for command in (["offer", "offer.xml"], ["run", "true"], ["reserve", "--for", "1h", "--hold", "1m"]):
        assert "--sign" in owner(*command, code=1).err
        owner(command[0], "--sign", *command[1:])

    first = owner.make("reserve", "--cpus", "1", "--from", "1d", "--for", "1h", "--sign")
    for change in ("extend", "propose"):
        assert "only offers that the consumer has signed" in owner(change, first, "--by", "1h", code=1).err
    owner("contract", "export", owner.make("extend", first, "--by", "1h", "--sign"), "-o", "second.xml")
    assert owner.json("contract", "verify", "second.xml")["supersedes"] == first
