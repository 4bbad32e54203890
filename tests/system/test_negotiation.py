"""WS-Agreement Negotiation on the wire: the tree, its states, its limits and its end."""

import time

import pytest
from bookings import reservation_offer, seconds_of, soon
from sites import eventually
from soap import Fault, refused, service_offer
from standards import etree, validate
from talks import HOUR, NEG, Talk, bidding, free_day, item, proposal
from test_zeep import WSAG, Stock


def wish(cpus=2, **more):
    day = free_day()
    return reservation_offer(day, day + HOUR, cpus=cpus, **more)


@pytest.mark.parametrize("parent", ["1", "1-reservation"])
def test_an_offer_that_fits_is_acceptable_and_books_nothing(user, parent):
    talk = Talk(user)
    (answer,) = talk.offer(wish(), parent, "Solicited", name="first")
    assert (answer.state, answer.parent, answer.change, answer.price) == ("Acceptable", "first", "none", "0.20")
    assert user.list() == []
    assert user.describe(user.create(answer.offer, talk.extension()))["Price"] == "0.20"


def test_an_outside_service_is_negotiated_too(user):
    offer = service_offer()
    (answer,) = Talk(user).offer(offer, etree.fromstring(offer).findtext("*/{*}TemplateId"))
    assert answer.state == "Acceptable" and not answer.start


def test_an_offer_that_breaks_its_template_is_rejected_with_its_terms(user):
    talk = Talk(user)
    (answer,) = talk.offer(wish(cpus=9999))
    assert (answer.state, answer.said["Code"]) == ("Rejected", "NotCompliant")
    assert "4096" in answer.said["Reason"] and ">9999<" in answer.offer
    with refused("BadState", "is Rejected"):
        talk.offer(wish(), answer.id)
    assert talk.offer(wish())[0].state == "Acceptable"


def test_a_message_out_of_turn_changes_nothing(user):
    talk = Talk(user)
    (answer,) = talk.offer(wish(), name="mine")
    for code, words, bad in [
        ("BadState", "no Solicited offer", proposal(answer.offer, answer.id, "Solicited")),
        ("BadState", "your own offer", proposal(wish(), "mine")),
        ("BadState", "Creator", proposal(wish(), creator="Responder")),
        ("Invalid", "'nonesuch', which is neither", proposal(wish(), "nonesuch")),
        ("Conflict", "another offer", proposal(wish(), name="mine")),
        ("Conflict", "another offer", proposal(wish(), name=answer.id)),
        ("Conflict", "another offer", proposal(wish(), name="twice") * 2),
        ("Invalid", "minInclusive", proposal(wish(), items=item("//jsdl:Exact", minInclusive="many"))),
        ("Invalid", "NegotiatedPrice", proposal(bidding(wish(), "-1"))),
        ("LimitExceeded", "repeats no group", proposal(wish(), items=item("//wt:Level", pattern="(a|b)*"))),
        ("LimitExceeded", "ways to match", proposal(wish(), items=item("//wt:Level", pattern="a?" * 50 + "a" * 50))),
        ("LimitExceeded", "ways to match", proposal(wish(), items=item("//wt:Level", pattern="(a|.)" * 20))),
        ("LimitExceeded", "ways to match", proposal(wish(), items=item("//wt:Level", pattern=r"[a\]]{0,99}" * 15))),
        ("Unsupported", "critical", '<x:More xmlns:x="urn:x"/>'),
    ]:
        with refused(code, words, detail="ContinuingFault"):
            talk.send(proposal(wish()), bad)
    assert len(talk.get("NegotiationOffer")) == 2
    assert talk.offer(answer.offer, answer.id, "Rejected") == []
    assert talk.offer(answer.offer, answer.id, "Acceptable")[0].state == "Acceptable"


def test_an_advertised_offer_is_kept_and_a_repeated_one_is_answered_once(user):
    talk, offer = Talk(user), proposal(wish())
    assert len(talk.call("Advertise", offer)) == 0
    assert len(talk.get("NegotiationOffer")) == 1
    assert talk.send(offer)[0].id == talk.send(offer)[0].id
    assert len(talk.get("NegotiationOffer")) == 2


def test_properties(site, user):
    talk = Talk(user, ends=soon(100 * HOUR))
    talk.offer(wish())
    (context,) = talk.get("NegotiationContext")
    assert seconds_of(context.findtext("{*}ExpirationTime")) <= soon(HOUR)
    assert context.findtext("{*}AgreementFactoryEPR/{*}Address") == site.address + "/services/AgreementFactory"
    assert "batch" in [each.findtext("{*}Name") for each in talk.get("NegotiableTemplate")]
    query = '<rp:QueryExpression Dialect="http://www.w3.org/TR/1999/REC-xpath-19991116">/*</rp:QueryExpression>'
    (whole,) = user.call(talk.address, f"<rp:QueryResourceProperties>{query}</rp:QueryResourceProperties>")
    assert whole.tag == f"{{{NEG}}}NegotiationProperties" and len(whole.findall("{*}NegotiationOffer")) == 2
    with refused("Invalid", "NegotiationOffer", detail="InvalidResourcePropertyQNameFault"):
        talk.get("Terms")


def test_a_negotiation_is_its_owners_until_it_is_terminated(site, user):
    talk = Talk(user)
    talk.user = site.user()
    with refused("NotFound", detail="ResourceUnknownFault"):
        talk.call("Terminate")
    talk.user = user
    talk.call("Terminate")
    with refused("NotFound", "terminated", detail="ResourceUnknownFault"):
        talk.offer(wish())


def test_a_context_that_the_site_cannot_keep_to_is_refused(site, user):
    with refused("Unsupported", "NegotiationResponder"):
        Talk(user, responder="Initiator")
    with refused("Invalid", "has passed"):
        Talk(user, ends=soon(-60))
    with refused("Unsupported", "critical"):
        Talk(user, extra='<x:Binding xmlns:x="urn:x"/>')
    with refused("Invalid", "not the address of an agreement"):
        Talk(user, renegotiate=site.address)
    with refused("NotFound"):
        Talk(user, renegotiate=site.user().create(wish()))


def test_an_extension_holds_the_offer_to_the_negotiation(user):
    talk = Talk(user)
    (answer,) = talk.offer(wish(agreement_id="once"))
    with refused("NotCompliant", "no Acceptable offer with these terms"):
        user.create(wish(), talk.extension())
    with refused("BadState", "is Rejected"):
        user.create(answer.offer, talk.extension(state="Rejected"))
    made = user.create(answer.offer, talk.extension())
    talk.call("Terminate")
    assert user.create(answer.offer, talk.extension()) == made


def test_renegotiation_counts_the_old_agreement_as_free(user):
    day = free_day()
    old = user.create(reservation_offer(day, day + HOUR, cpus=64))
    user.create(reservation_offer(day + 2 * HOUR, day + 3 * HOUR, cpus=1))
    talk = Talk(user, renegotiate=old)
    answers = {each.change: each for each in talk.offer(reservation_offer(day, day + 3 * HOUR, cpus=64))}
    assert (answers["shorter"].start, answers["shorter"].end) == (day, day + 2 * HOUR)
    assert answers["smaller"].amounts == {"cpus": 63} and user.state(old) == "Observed"
    with refused("Invalid", "RenegotiationExtension"):
        user.create(answers["shorter"].offer, talk.extension())
    new = user.create(answers["shorter"].offer, talk.extension(old))
    assert (user.state(old), user.state(new)) == ("Complete", "Observed")
    with refused("BadState"):
        user.create(answers["smaller"].offer, talk.extension(old))


def has_fault(action):
    try:
        action()
    except Fault as fault:
        return fault


def test_limits_durability_and_expiry(new_site):
    site = new_site(negotiation={"open": 2, "rounds": 3, "offer_lifetime": "1s"}, pending={"holds": 2}).start()
    user = site.user()
    talk = Talk(user)
    (answer,) = talk.offer(wish(cpus=1))
    site.kill()
    site.start()
    assert len(talk.get("NegotiationOffer")) == 2
    brief = Talk(user, ends=time.time() + 1.5)
    with refused("LimitExceeded", "2 negotiations"):
        Talk(user)
    assert eventually(lambda: has_fault(lambda: brief.get("NegotiationContext"))).detail == "ResourceUnknownFault"
    Talk(user)
    assert site.store.query("SELECT count(*) FROM negotiations") == [(2,)]

    for (late,) in talk.offer(answer.offer, answer.id), talk.offer(wish(cpus=1), ends=soon(-60)):
        assert late.state == "Rejected" and "expired" in late.said["Reason"]
    with refused("BadState", "expired"):
        user.create(answer.offer, talk.extension())
    with refused("LimitExceeded", "3 rounds"):
        talk.offer(wish(cpus=1))

    holds = [user.create_pending(wish(cpus=1) + "<site:Hold>PT1H</site:Hold>") for _ in range(2)]
    with refused("LimitExceeded", "2 offers pending"):
        user.create_pending(wish(cpus=1) + "<site:Hold>PT1H</site:Hold>")
    user.terminate(holds[0])
    user.create_pending(wish(cpus=1) + "<site:Hold>PT1H</site:Hold>")


@pytest.mark.parametrize("version", ["Soap11", "Soap12"])
def test_zeep_negotiates_from_the_wsdl_alone(new_site, version):
    user = new_site("--cpus", "4", strategy={"discount": "50%", "rounds": 1}).start().user()
    stock = Stock(user, version, addressing=version == "Soap12", service="NegotiationFactory")
    stock.client.plugins[0].egress = lambda message, headers, *_, **__: validate(message) or (message, headers)
    kind = {"NegotiationType": {"Negotiation": {}}, "AgreementResponder": "NegotiationResponder"}
    created = stock.client.service.InitiateNegotiation(NegotiationContext=kind)
    talk = stock.client.create_service(WSAG + "Negotiation" + version, created.CreatedNegotiationEPR.Address)
    template = next(each for each in talk.GetResourceProperty("NegotiableTemplate") if each.Name == "reservation")

    def offer(source, name, parent):
        context = {"CounterOfferTo": parent, "Creator": "NegotiationInitiator", "State": {"Advisory": {}}}
        terms = {"Context": source.Context, "Terms": source.Terms}
        return terms | {"OfferId": name, "NegotiationOfferContext": context, "NegotiationConstraints": {}}

    talk.Advertise(NegotiationOffer=[offer(template, "a", template.TemplateId)])
    (first,) = talk.Negotiate(NegotiationOffer=[offer(template, "b", template.TemplateId)]).NegotiationCounterOffer
    (second,) = talk.Negotiate(NegotiationOffer=[offer(first, "c", first.OfferId)]).NegotiationCounterOffer
    assert second.NegotiationOfferContext.State.Acceptable._value_1.findtext("{*}Price") == "0.075"
    assert len(talk.GetResourceProperty("NegotiationOffer")) == 5
    agreed = {"Context": second.Context, "Terms": second.Terms}
    made = stock.service("AgreementFactory").CreateAgreement(AgreementOffer=agreed)
    talk.Terminate()
    assert user.describe(made.CreatedAgreementEPR.Address)["Price"] == "0.075"
