"""Each row of rights.py, in each role. The tests share a scene, and those that change it come last."""

import os
from contextlib import ExitStack

import pytest
from interfaces import Call, Command, Json, Page, Soap
from rights import LOCAL, ROWS
from scene import KNOWN_TO, PARTIES, ROLES, Scene
from soap import NS

THOROUGH = "WSAG_THOROUGH" in os.environ
each_interface = pytest.mark.parametrize("interface", [Soap, Json, Page, Command, Call])


def requests_of(interface):
    return [(row, request) for row in ROWS for request in row.requests if isinstance(request, interface)]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    with ExitStack() as stack:
        made = Scene(stack, tmp_path_factory.mktemp("access"))
        for _, request in requests_of(object):
            made.values(request, "owner")
        for row in ROWS:
            for name in row.shows:
                made[name]
        yield made


def in_full(request):
    """A command costs a process, so it is run by the nearest role on each side unless the test is to be thorough."""
    return THOROUGH or not isinstance(request, Command)


def allowed(row, request):
    roles = [role for role in ROLES if role in row.allowed]
    return roles if in_full(request) else roles[:1]


def refused(row, request):
    roles = [role for role in reversed(ROLES) if role not in row.allowed]
    return roles if in_full(request) or request.text == "whoami" else roles[:-1][:1]


def leaks(scene, role, answer, sent, reveals={}):
    hidden = (name for name in scene.things if name in KNOWN_TO and role not in reveals.get(name, KNOWN_TO[name]))
    return [name for name in hidden if name not in sent and scene[name] in answer.text]


def stored(scene):
    """All but what the daemon writes by itself as time passes."""
    store = scene.site.store
    tables = set(store.tables()) - {"census", "duty", "shifts"}
    rows = ((table, *row) for table in tables for row in store.query(f"SELECT * FROM {table}"))
    return {tuple(bytes(cell) if isinstance(cell, memoryview) else cell for cell in row) for row in rows}


def tells_what_exists(scene, request, role, values, answer):
    """Whether the answer differs once the things that the role may not know of are swapped for ones that do not exist."""
    known_to = KNOWN_TO | {"owner": PARTIES}
    absent = {name: values[name][:-4] + "0000" for name in request.places() if role not in known_to.get(name, ROLES)}
    if not absent or not in_full(request):
        return False
    text = request.send(scene, scene.callers[role], values | absent).text
    for name, other in absent.items():
        text = text.replace(other, values[name])
    return text != answer.text


@each_interface
def test_every_operation_has_a_row(scene, interface):
    covered = {name for _, request in requests_of(interface) for name in request.names}
    unmatched = covered ^ (interface.offered(scene) - LOCAL)
    assert not unmatched


def test_the_wsdl_describes_just_those_operations():
    covered = {element for _, request in requests_of(Soap) for _, element in request.names}
    of_initiators = {"{%s}%sAgreementInput" % (NS["wsag"], verb) for verb in ("Accept", "Reject")}
    assert Soap.described() ^ covered == of_initiators


@each_interface
def test_the_refused_learn_nothing_and_change_nothing(scene, interface):
    before, faults = stored(scene), []
    for row, request in requests_of(interface):
        for role in refused(row, request):
            answer = request.send(scene, scene.callers[role], values := scene.values(request, role))
            if answer.code not in ({"Unauthenticated"} if role == "anonymous" and "/files/" not in request.text else row.refusals):
                faults.append(f"{request}: {role} got {answer}")
            if leaked := leaks(scene, role, answer, values):
                faults.append(f"{request}: {role} learnt of {leaked}")
            if role != "anonymous" and tells_what_exists(scene, request, role, values, answer):
                faults.append(f"{request}: {role} can tell what exists from {answer}")
    assert not faults, "\n".join(faults)
    changed = stored(scene) ^ before
    assert not changed


def try_allowed(scene, requests):
    faults = []
    for row, request in requests:
        for role in allowed(row, request):
            answer = request.send(scene, scene.callers[role], values := scene.values(request, role))
            if answer.code != row.outcome:
                faults.append(f"{request}: {role} got {answer}")
            if leaked := leaks(scene, role, answer, values, row.reveals):
                faults.append(f"{request}: {role} learnt of {leaked}")
            if wrong := [name for name, roles in row.shows.items() if (role in roles) != (scene[name] in answer.text)]:
                faults.append(f"{request}: {role} is shown {wrong} or not, against the row")
            scene.renew(request)
            if row.then:
                row.then(scene)
    assert not faults, "\n".join(faults)


@each_interface
def test_listings_show_each_role_its_own(scene, interface):
    try_allowed(scene, [(row, request) for row, request in requests_of(interface) if row.shows])


@each_interface
def test_the_allowed_succeed(scene, interface):
    try_allowed(scene, [(row, request) for row, request in requests_of(interface) if not row.shows])
