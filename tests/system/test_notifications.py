"""Subscriptions and their deliveries."""

import contextlib
import json
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import zeep
from bookings import moment
from manual import page
from receivers import DIALECTS, HOOKS, Receiver, brief, history, id_of, of, subscribe, subscriptions, topic
from sites import BUILD, ON_SQLITE, Site, eventually
from soap import FACTORY, NS, SOAP11, SOAP12, job_offer, refused, service_offer
from standards import etree
from test_pending import Confirmer
from test_zeep import WSAG, Stock


@pytest.fixture(scope="module")
def site():
    with Site("--cpus", "8", callbacks=HOOKS | {"subscriptions": 3, "longest_subscription": "2d"}) as shared:
        yield shared.start()


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


def ended(user):
    address = user.create(service_offer())
    user.terminate(address, "&lt;naïve&gt; &amp; \"early\"")
    return address


def renew(user, address, ends):
    return user.call(address, f"<wsnt:Renew><wsnt:TerminationTime>{ends}</wsnt:TerminationTime></wsnt:Renew>")


def unsubscribe(user, address):
    user.call(address, "<wsnt:Unsubscribe/>")


def await_all_delivered(user):
    eventually(lambda: all(each["Backlog"] == "0" for each in subscriptions(user)))


def await_problem(user, words):
    eventually(lambda: words in subscriptions(user)[-1].get("Problem", ""))


# Messages


@pytest.mark.parametrize("soap", [SOAP11, SOAP12])
def test_notify(user, receiver, soap):
    ticket = '<wsa:ReferenceParameters><t:Ticket xmlns:t="urn:example">7</t:Ticket></wsa:ReferenceParameters>'
    subscription = subscribe(user, receiver.address, policy="", parameters=ticket, soap=soap)
    address = ended(user)
    await_all_delivered(user)
    assert brief(receiver.events) == history(user, address)
    assert {event["owner"] for event in receiver.events} == {user.name}

    call = receiver.taken[0]
    message = etree.fromstring(call.body)
    action = "http://docs.oasis-open.org/wsn/bw-2/NotificationConsumer/Notify"
    assert etree.QName(message).namespace == soap and message.findtext("{*}Header/{*}Action") == action
    assert action in call.headers["SOAPAction" if soap == SOAP11 else "Content-Type"]
    assert message.findtext("{*}Header/{urn:example}Ticket") == "7"
    assert message.findtext(".//{*}SubscriptionReference/{*}Address") == subscription
    assert message.findtext(".//{*}ProducerReference/{*}Address") == address
    named = message.find(".//{*}Topic")
    assert named.text == "site:state" and named.nsmap["site"] == NS["site"]


def test_zeep_subscribes_renews_and_unsubscribes(user, receiver):
    stock = Stock(user, addressing=True)
    expression = stock.client.get_element(f"{{{NS['wsnt']}}}TopicExpression")
    made = stock.service("AgreementFactory").Subscribe(
        ConsumerReference={"Address": receiver.address},
        Filter={"_value_1": [zeep.xsd.AnyObject(expression, expression("site:state", Dialect=DIALECTS + "Simple"))]},
        InitialTerminationTime="PT1H",
    )
    assert (made.TerminationTime - made.CurrentTime).total_seconds() == 3600
    receiver.await_end(ended(user))
    manager = stock.client.create_service(WSAG + "SubscriptionManagerSoap11", made.SubscriptionReference.Address)
    renewed = manager.Renew(TerminationTime="PT2H")
    assert (renewed.TerminationTime - renewed.CurrentTime).total_seconds() == 7200
    manager.Unsubscribe()
    assert subscriptions(user) == []


def test_a_webhook_verifies_as_the_manual_says(site, user, receiver):
    example = {}
    exec(page("notifications").code("python")[0], example)
    address = user.create(service_offer("mine"))
    subscription, secret = site.wsag("subscribe", receiver.address, id_of(address)[:10], "--for", "1h").stdout.split()
    user.terminate(address)
    receiver.await_end(address)
    call = receiver.taken[0]
    message = example["verified"](secret, call.headers, call.body)
    assert (message["site"], message["subscription"]) == (site.address, subscription)
    assert message["events"][0]["agreement_id"] == "mine" and message["events"][0]["revision"] > 1
    for wrong in [(secret, call.headers, call.body + b" "), (secret[:-4] + "AAAA", call.headers, call.body)]:
        with pytest.raises(ValueError):
            example["verified"](*wrong)

    listed = site.wsag("subscriptions").stdout
    assert subscription in listed and receiver.address in listed and secret not in listed
    ends = json.loads(site.wsag("resubscribe", subscription, "--for", "1d", "--json").stdout)["ends"]
    everyones = json.loads(site.wsag("subscriptions", "--json").stdout)
    assert [(each["ends"], each["agreement"]) for each in everyones if each["id"] == subscription] == [
        (ends, id_of(address))
    ]
    site.wsag("unsubscribe", subscription.upper())
    assert "no subscription" in site.wsag("unsubscribe", subscription, code=1).stderr
    assert "'site:states' is not a topic" in site.wsag("subscribe", receiver.address, "--topic", "states", code=1).stderr


def test_a_burst_of_violations_comes_in_order_with_its_penalties(site, user, receiver):
    subscribe(user, receiver.address, filters=topic("site:warning | site:violation"))
    address = user.create(service_offer())
    began = time.time()
    sample = "<site:Sample><site:Name>availability</site:Name><site:Value>{}</site:Value><site:At>{}</site:At></site:Sample>"
    samples = [sample.format(90 + 10 * (n % 2), moment(began + (n + 1) / 1000)) for n in range(500)]
    eventually(lambda: time.time() > began + 0.5)
    site.admin.call(address, f"<site:Measure>{''.join(samples)}</site:Measure>")
    await_all_delivered(user)
    assert brief(receiver.events) == [each for each in history(user, address) if each[1] in ("warning", "violation")]
    violations = [event for event in receiver.events if event["kind"] == "violation"]
    assert [(e["term"], e["penalty"], e["currency"]) for e in violations] == [("availability", "5.00", "EUR")] * 250
    assert len(receiver.taken) == 3


# Who hears what


def test_each_hears_only_of_what_it_may_see(site, user):
    other = site.user()
    chosen = user.create(service_offer())
    with Receiver() as one, Receiver() as own, Receiver() as everything:
        subscribe(user, one.address, at=chosen)
        subscribe(user, own.address)
        overseer = subscribe(site.admin, everything.address)
        with refused("NotFound", detail="ResourceUnknownFault"):
            subscribe(other, one.address, at=chosen)
        theirs, mine = ended(other), ended(user)
        user.terminate(chosen)
        await_all_delivered(site.admin)
        unsubscribe(site.admin, overseer)
        for listener, addresses in {one: [chosen], own: [chosen, mine], everything: [chosen, mine, theirs]}.items():
            assert {event["agreement"] for event in listener.events} == set(map(id_of, addresses))


def test_nobody_hears_of_a_hold_that_is_erased(new_site, receiver):
    confirmer = Confirmer(new_site)
    admin = confirmer.site.admin
    subscribe(admin, receiver.address)
    with ThreadPoolExecutor() as pool:
        creating = pool.submit(admin.again().create, job_offer(start="PT30M"))
        confirmer.wait_until_asked(1)
        confirmer.answer(1)
        with refused("Refused"):
            creating.result()
    confirmer.answer(0)
    address = admin.create(job_offer(start="PT30M"))
    await_all_delivered(admin)
    assert brief(receiver.events) == history(admin, address) and receiver.events[0]["to"] == "Pending"


def test_only_its_subscriber_or_an_administrator_changes_one(site, user, receiver):
    other, address = site.user(), subscribe(user, receiver.address)
    for attempt in (lambda: renew(other, address, "PT1H"), lambda: unsubscribe(other, address)):
        with refused("NotFound", detail="ResourceUnknownFault"):
            attempt()
    assert subscriptions(other) == []
    ends = renew(site.admin, address, "PT1H").findtext("{*}TerminationTime")
    assert [each["Ends"] for each in subscriptions(user)] == [ends]
    unsubscribe(site.admin, address)
    assert subscriptions(user) == []


@pytest.mark.parametrize(
    "wish, code, detail",
    [
        ({"filters": topic("site:weather")}, "Unsupported", "TopicNotSupportedFault"),
        ({"filters": topic("wsag:state")}, "Unsupported", "TopicNotSupportedFault"),
        ({"filters": topic("site:state|")}, "Unsupported", "TopicNotSupportedFault"),
        ({"filters": topic("site:state", "Other")}, "Unsupported", "TopicExpressionDialectUnknownFault"),
        ({"filters": topic("site:state") + topic("site:warning")}, "Invalid", "SubscribeCreationFailedFault"),
        ({"filters": '<wsnt:MessageContent Dialect="urn:x"/>'}, "Unsupported", "InvalidFilterFault"),
        ({"filters": "<Unqualified/>"}, "Unsupported", "InvalidFilterFault"),
        ({"policy": "<wsnt:UseRaw/>"}, "Unsupported", "UnsupportedPolicyRequestFault"),
        ({"policy": '<p:Fast xmlns:p="urn:a&amp;b"/>'}, "Unsupported", "UnrecognizedPolicyRequestFault"),
        ({"ends": "P3D"}, "Invalid", "UnacceptableInitialTerminationTimeFault"),
        ({"ends": "-PT1S"}, "Invalid", "UnacceptableInitialTerminationTimeFault"),
        ({"ends": "2001-01-01T00:00:00Z"}, "Invalid", "UnacceptableInitialTerminationTimeFault"),
        ({"ends": "soon"}, "Invalid", "SubscribeCreationFailedFault"),
    ],
)
def test_a_bad_wish_gets_the_standard_fault(user, receiver, wish, code, detail):
    with refused(code, detail=detail):
        subscribe(user, receiver.address, **wish)
    assert subscriptions(user) == []


def test_none_lasts_for_ever(user, receiver):
    address = subscribe(user, receiver.address, ends=" PT1H ")
    nil = '<wsnt:TerminationTime xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:nil="true"/>'
    with refused("Invalid", "2d", detail="UnacceptableTerminationTimeFault"):
        user.call(address, f"<wsnt:Renew>{nil}</wsnt:Renew>")
    receiver.answer = lambda call: 503
    ended(user)
    renew(user, address, "PT0.1S")
    eventually(lambda: subscriptions(user) == [])
    with refused("NotFound", "lapsed"):
        renew(user, address, "PT1H")


def test_a_user_has_only_so_many_but_spent_ones_make_room(user, receiver):
    address = user.create(service_offer())
    for at in (FACTORY, FACTORY, address):
        subscribe(user, receiver.address, at=at)
    with refused("LimitExceeded", "3 subscriptions", detail="SubscribeCreationFailedFault"):
        subscribe(user, receiver.address)
    user.terminate(address)
    await_all_delivered(user)
    subscribe(user, receiver.address)
    assert [each.get("Agreement") for each in subscriptions(user)] == [None] * 3


# Delivery


def test_order_survives_failures_and_sigkill(new_site, receiver):
    site = new_site(callbacks=HOOKS).start()
    admin, arrived, killed = site.admin, threading.Event(), threading.Event()
    subscribe(admin, receiver.address)
    receiver.answer = lambda call: 503
    addresses = [ended(admin) for _ in range(40)]
    await_problem(admin, "503")
    eventually(lambda: len(receiver.refused) >= 3)
    assert len({call.headers["webhook-id"] for call in receiver.refused[1:3]}) == 1
    assert subscriptions(admin)[0]["Backlog"] == "40"

    def take_without_answering(_):
        arrived.set()
        killed.wait(30)
        return 200

    site.kill()
    receiver.answer = take_without_answering
    site.start()
    assert arrived.wait(30)
    site.kill()
    killed.set()
    eventually(lambda: receiver.taken)
    site.start()
    await_all_delivered(admin)
    events = receiver.events
    for address in addresses:
        assert list(dict.fromkeys(brief(of(address, events)))) == history(admin, address)
    assert len(set(brief(of(addresses[0], events)))) < len(of(addresses[0], events))
    assert "Problem" not in subscriptions(admin)[0]


def test_a_receiver_that_takes_only_small_messages_gets_everything(user, receiver):
    receiver.answer = lambda call: 413 if len(json.loads(call.body)["events"]) > 1 else 200
    subscribe(user, receiver.address)
    address = ended(user)
    await_all_delivered(user)
    assert receiver.refused and brief(receiver.events) == history(user, address)


def test_dead_silent_and_endless_receivers_delay_nobody(new_site, receiver):
    admin = new_site(callbacks=HOOKS).start().admin
    with socket.socket() as dead, socket.create_server(("127.0.0.1", 0), backlog=200) as silent, Receiver() as endless:
        dead.bind(("127.0.0.1", 0))
        endless.endless = True
        for each in (dead, silent) * 100:
            subscribe(admin, f"http://127.0.0.1:{each.getsockname()[1]}/hooks/")
        subscribe(admin, endless.address)
        subscribe(admin, receiver.address)
        for _ in range(3):
            address = ended(admin)
            receiver.await_end(address)
            endless.await_end(address)
        # None of the silent ones has even timed out yet.
        assert not any("Problem" in each for each in subscriptions(admin)[1:200:2])
        eventually(lambda: all("Problem" in each for each in subscriptions(admin)[0:200:2]))


def test_only_allowed_addresses_are_called(new_site, receiver):
    site = new_site(callbacks=HOOKS)
    with Receiver() as bystander:
        site.start({"http_proxy": bystander.origin, "ALL_PROXY": bystander.origin, "no_proxy": "", "NO_PROXY": ""})
        for path in ("/other", "/hooks/../other"):
            with refused("Forbidden", "[callbacks]", detail="SubscribeCreationFailedFault"):
                subscribe(site.admin, receiver.origin + path)
        receiver.answer, receiver.elsewhere = lambda call: 307, bystander.address
        subscribe(site.admin, receiver.address)
        ended(site.admin)
        await_problem(site.admin, "307")
        site.stop()
        assert not bystander.taken

    config = site.path / "wsagd.conf"
    config.write_text(config.read_text().replace("/hooks/", "/other/"))
    receiver.answer = lambda call: 200
    await_problem(site.start().admin, "does not allow")
    assert not receiver.taken


def test_https_needs_a_trusted_certificate(site, new_site):
    sender = new_site(callbacks={"allow": "https://localhost:*/", "ca": "receivers.pem"})
    (sender.path / "receivers.pem").write_bytes((site.path / "ca.pem").read_bytes())
    (sender.path / "receivers.pem").chmod(0o644)
    with contextlib.ExitStack() as stack:
        trusted, stranger = (
            stack.enter_context(Receiver(each.path / "server.pem", each.path / "server.key")) for each in (site, sender)
        )
        sender.start()
        subscribe(sender.admin, trusted.address)
        subscribe(sender.admin, stranger.address)
        trusted.await_end(ended(sender.admin))
        await_problem(sender.admin, "certificate")
        assert not stranger.taken


@pytest.mark.skipif(BUILD.name == "threads", reason="the sanitizer has a thread that never sleeps for long")
def test_a_site_with_nothing_to_deliver_sleeps(new_site, receiver):
    site = new_site(*ON_SQLITE, callbacks=HOOKS).start()
    subscribe(site.admin, receiver.address)
    receiver.await_end(ended(site.admin))
    site.admin.connection.close()

    def switches():
        threads = Path(f"/proc/{site.process.pid}/task").glob("*/status")
        return [re.findall(r"ctxt_switches:\s*(\d+)", status.read_text()) for status in threads]

    def sleeps():
        before = switches()
        time.sleep(1.2)
        return switches() == before

    eventually(sleeps, 10)
