"""Verifiable auctions. Statements are also made here, with openssl, as the manual describes them."""

import base64
import hashlib
import json
import ssl
import subprocess
import time
from decimal import Decimal

import pytest
from people import Person, at, join
from sites import eventually
from soap import ADMINISTRATION, refused

AUCTIONS = "/services/Auctions"
TERMS = ("auction", "open", "--verifiable", "--closes", "1h", "--reveal-for", "1h", "--deposit", "5")
SLOT = ("--cpus", "4", "--from", at("10:00"), "--for", "1h")


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()


class Signer:
    def __init__(self, certificate, key=None):
        self.pem = certificate.read_text().partition("-----END CERTIFICATE-----")[0] + "-----END CERTIFICATE-----\n"
        self.der, self.key = ssl.PEM_cert_to_DER_cert(self.pem), key or certificate
        self.fingerprint = hashlib.sha256(self.der).hexdigest()

    def sign(self, **says):
        line = f"wsag-statement-1 {self.fingerprint} {digest(says)}".encode()
        signature = subprocess.check_output(["openssl", "dgst", "-sha256", "-sign", self.key], input=line)
        parts = {"certificate": self.der, "signature": signature}
        return json.dumps({"says": says} | {name: base64.b64encode(part).decode() for name, part in parts.items()})


def keyring(person):
    (folder,) = person.home.glob(".config/wsag/*.keyring")
    return folder


def funds(person):
    (account,) = person.json("balance")
    return Decimal(account["balance"]), Decimal(account["held"])


def skip_to(state, owner, auction):
    """Ends the present phase now, so that no test has a real deadline."""
    now = time.time_ns() // 1000
    owner.site.store.query(f"UPDATE auctions SET closing = {now}, due = {now} WHERE id = '{auction}'")
    eventually(lambda: owner.json("auction", "show", auction)["state"] == state)


@pytest.fixture
def market(open_site):
    owner = open_site(auctions={"sell": "yes", "host": "yes"})
    bidders = {name: join(owner, name) for name in ("ann", "ben", "cy")}
    for name in bidders:
        owner("credit", name, "100", "EUR")
    return owner, *bidders.values()


def test_a_slot_is_sold_and_a_cheating_site_is_caught(market, prefix, tmp_path):
    owner, ann, ben, cy = market
    site = owner.site
    assert "needs a deposit" in owner(*TERMS[:-2], *SLOT, code=1).err
    assert "first-price or" in owner(*TERMS, *SLOT, "--mechanism", "english", "--step", "1", code=1).err
    auction = owner.make(*TERMS, *SLOT, "--reserve", "2")
    assert "below the reserve" in ann("bid", auction, "1", code=1).err
    waiting = ann.start("--json", "bid", auction, "31.25", "--wait")
    assert ben.json("bid", auction[:6], "17.50")["amount"] is None
    assert "committed to 17.50" in ben("bid", auction, "18", code=1).err
    assert "one sealed bid" in ben("bid", auction, "17.50", code=1).err
    assert "forfeit 5.00 EUR" in cy("bid", auction, "96").err
    eventually(lambda: any(ann.home.rglob("*.commitment.json")))
    assert "early" in ben("auction", "reveal", auction, code=1).err
    assert site.store.query("SELECT DISTINCT amount, opening FROM bids") == [(-1, None)]

    skip_to("closed", owner, auction)
    assert site.store.query("SELECT count(*) FROM auctions WHERE due > closing + interlude") == [(1,)], "a late close costs bidders no time"
    assert "available" in cy("auction", "reveal", auction, code=1).err
    assert ben.json("auction", "reveal", auction)["held"] == "22.50"
    eventually(lambda: any(ann.home.rglob("*.reveal.json")))
    assert "only once it is decided" in ben("auction", "transcript", auction, code=1).err
    site.kill()
    site.start()
    skip_to("awarded", owner, auction)
    (won,) = json.loads(waiting.communicate(timeout=60)[0])["bids"]
    assert (waiting.returncode, ann.show(won["agreements"][0])["price"]) == (0, "17.50")
    assert "late" in cy("auction", "reveal", auction, code=1).err
    ben("auction", "reveal", auction)
    assert [funds(each) for each in (ann, ben, cy)] == [(0, Decimal("17.5")), (0, 0), (-5, 0)]

    assert "took part" in join(owner, "di")("auction", "transcript", auction, code=1).err
    text, file = ben("auction", "transcript", auction).out, tmp_path / "transcript.json"
    provider = ("--provider", site.path / "signer.pem")
    site.stop()
    file.write_text(json.dumps(json.loads(text), indent=2), "utf-16")
    report = ben.json("auction", "verify", file)
    assert (report["winners"], report["receipts"]) == ([{"bidder": "ann", "price": "17.50"}], 2)
    assert [bid.get("forfeited") for bid in report["bids"] if bid["bidder"] == "cy"] == ["5.00"]
    stranger = Person(prefix, tmp_path)
    assert "not trusted" in stranger("auction", "verify", file, code=1).err
    assert "ann wins at 17.50 EUR" in stranger("auction", "verify", file, *provider).out

    def verify(person, content, *options, code):
        return person("auction", "verify", "-", *options, typing=content.encode(), code=code).err

    assert "has been altered" in verify(ben, text.replace("17.50", "17.51"), code=1)
    assert "not JSON" in verify(ben, text[:-9], code=2)
    cheat, says = Signer(site.path / "signer.pem", site.path / "signer.key"), json.loads(text)["says"]
    bids = {bid["commitment"]["says"]["bidder"]: bid for bid in says["record"]["bids"]}
    bids["ann"]["outcome"]["price"] = "2.00"
    assert "the rules give" in verify(stranger, cheat.sign(**says), *provider, code=1)
    bids["ben"] |= {"reveal": None, "outcome": bids["cy"]["outcome"]}
    without_ben, receipt = cheat.sign(**says), keyring(ben) / f"bids/{auction}.reveal.json"
    verify(stranger, without_ben, *provider, code=0)
    assert "left out" in verify(ben, without_ben, code=1)
    assert "reveal of ben" in verify(stranger, without_ben, *provider, "--receipt", receipt, code=1)
    receipt.write_text(Signer(keyring(ben) / "signer.pem").sign(**json.loads(receipt.read_text())["says"]))
    assert "not trusted" in verify(stranger, without_ben, *provider, "--receipt", receipt, code=2)


@pytest.mark.costly
def test_nobody_forfeits_for_an_outage_or_a_new_signer(market, tmp_path):
    owner, ann, ben, _ = market
    site, own = owner.site, tmp_path / "own.pem"
    patient, hurried = (owner.make(*TERMS, "--cpus", "1", *SLOT[2:]) for _ in range(2))
    ben("signer", "new")
    own.write_text((keyring(ben) / "signer.pem").read_text())
    ben("signer", "add", own)
    for auction in patient, hurried:
        ann("bid", auction, "7")
        ben("bid", auction, "9")
        skip_to("closed", owner, auction)
    assert not any("PRIVATE" in each.read_text() for each in keyring(ben).glob("bids/*.signer"))
    for bidder in ann, ben:
        bidder("signer", "withdraw", Signer(keyring(bidder) / "signer.pem").fingerprint)
        bidder("signer", "new")
    ann("auction", "reveal", hurried)

    site.kill()
    site.store.query("UPDATE auctions SET opens = opens - interlude, closing = closing - interlude, due = closing")
    site.store.query("UPDATE bids SET at = at - (SELECT max(interlude) FROM auctions)")
    site.store.query(
        f"UPDATE auction_lots SET slot_start = {time.time_ns() // 1000} WHERE auction = (SELECT key FROM auctions WHERE id = '{hurried}')"
    )
    site.start()
    eventually(lambda: "may be revealed until" in ann("auction", "show", patient).out)
    eventually(lambda: ann.json("auction", "show", hurried)["state"] == "cancelled")
    for bidder in ann, ben:
        bidder("auction", "reveal", patient)
    eventually(lambda: ann.json("auction", "show", patient)["state"] == "awarded")
    assert [funds(each) for each in (ann, ben)] == [(0, 0), (0, 7)]
    assert "ben wins at 7.00" in ann("auction", "verify", "-", typing=ann("auction", "transcript", patient).stdout).out


@pytest.mark.costly
def test_a_winner_whose_reservation_is_refused_is_named_as_undelivered(market):
    owner, ann, ben, _ = market
    site, auction = owner.site, owner.make(*TERMS, *SLOT)
    ann("bid", auction, "9")
    ben("bid", auction, "7")
    site.stop()
    with open(site.path / "wsagd.conf", "a") as config:
        config.write("[limits ann]\ncpus = 1\n")
    site.start()
    skip_to("closed", owner, auction)
    for bidder in ann, ben:
        bidder("auction", "reveal", auction)
    skip_to("unawarded", owner, auction)
    assert funds(ann) == (0, 0)

    text = ben("auction", "transcript", auction).out
    verdict = ben("auction", "verify", "-", typing=text.encode()).out
    assert "ann wins at 7.00 EUR.\nThe lot was not delivered" in verdict and "limit" not in text
    forged = Signer(site.path / "signer.pem", site.path / "signer.key").sign(**json.loads(text)["says"] | {"undelivered": {"ben": "x"}})
    assert "nobody else" in ben("auction", "verify", "-", typing=forged.encode(), code=1).err


def test_a_buyer_gets_backups_and_false_statements_are_refused(market):
    owner, ann, ben, cy = market
    auction = ann.make(*TERMS, "--buy", "a render of Zürich", "--reserve", "50", "--mechanism", "first-price")
    ben("bid", auction, "20")
    cy("signer", "new")
    eve, signer = owner.site.user("eve"), Signer(keyring(cy) / "signer.pem")
    owner("credit", "eve", "5", "EUR")
    terms = digest(json.loads(ann.json("auction", "show", auction)["parameters"]))
    opening = {"bidder": "eve", "amount": "20.00", "nonce": "ab" * 32}
    sealed = {"announcement": terms, "bidder": "eve", "signer": signer.fingerprint, "seal": digest([terms, *opening.values()])}

    def commit(**changes):
        eve.site_call(AUCTIONS, "PlaceBid", Auction=auction, Sealed=signer.sign(kind="commitment", **sealed | changes))

    def reveal(**changes):
        roll = ann.json("auction", "show", auction)["progress"]
        says = {"kind": "reveal", "roll": roll} | opening | changes
        eve.site_call(AUCTIONS, "RevealBid", Auction=auction, Reveal=signer.sign(**says))

    with refused("Signature", "registered"):
        commit()
    eve.site_call(ADMINISTRATION, "AddSigner", Certificate=signer.pem)
    for cause, changes in ("made for 'ben'", {"bidder": "ben"}), ("another auction", {"announcement": "0"}):
        with refused("Signature", cause):
            commit(**changes)
    with refused("Invalid", "a Sealed"):
        eve.site_call(AUCTIONS, "PlaceBid", Auction=auction, Amount="3")
    commit()
    with refused("BadState", "early"):
        reveal(roll=terms)
    assert "closed early" in ann("auction", "close", auction, code=1).err

    skip_to("closed", owner, auction)
    for cause, changes in ("committed to", {"amount": "19.00"}), ("another roll", {"roll": terms}):
        with refused("Signature", cause):
            reveal(**changes)
    reveal()
    ben("auction", "reveal", auction)
    skip_to("awarded", owner, auction)
    report = ann.json("auction", "verify", "-", typing=ann("auction", "transcript", auction).stdout)
    assert [(bid["bidder"], bid["state"], bid["price"]) for bid in report["bids"]] == [("ben", "won", "20.00"), ("eve", "backup", "20.00")]
