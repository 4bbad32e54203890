"""libwsag, as a C program finds it once it is installed."""

import os
import re
import shlex
import subprocess
import threading
from pathlib import Path

import pytest
from manual import page
from sites import SANITIZED
from standin import StandIn, envelope, forward, make_certificate, reply

HERE = Path(__file__).parent
ALICE = reply("WhoAmI", "<User><Name>alice</Name><Administrator>false</Administrator></User>")


def output_of(command, **variables):
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def build(prefix, source, program, *options):
    flags = output_of(
        ["pkg-config", "--cflags", "--libs", "wsag"], PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig"
    )
    output_of(
        ["cc", "-std=c11", "-D_POSIX_C_SOURCE=200809L", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
        + ["-pthread", source, "-o", program, *options, *shlex.split(flags), f"-Wl,-rpath,{prefix}/lib"]
        + (["-fsanitize=address,undefined"] if SANITIZED else [])
    )
    return program


@pytest.fixture(scope="module")
def play(prefix, tmp_path_factory):
    program = build(prefix, HERE / "library.c", tmp_path_factory.mktemp("library") / "program")

    def run(scenario, address, ca, user="admin", token="secret", **variables):
        return output_of([program, scenario, address, ca, user], TOKEN=token, **variables)

    return run


def relay(site, folder, lose):
    """Passes requests on to the daemon, and hangs up instead of answering where `lose` says so."""

    def answer(request):
        real = forward(request, site.port, site.path / "ca.pem")
        return None if lose(request) else real

    return StandIn(folder, answer)


def test_exports_are_the_headers_functions(prefix):
    header = (prefix / "include/wsag.h").read_text()
    symbols = output_of(["nm", "-D", "--defined-only", "-j", prefix / "lib/libwsag.so"])
    headers = "".join(path.read_text() for path in (prefix / "include").glob("*.h"))
    assert set(symbols.split()) == set(re.findall(r"\b(wsag_\w+)\(", headers))
    assert set(re.findall(r"#include (\S+)", header)) == {"<stdbool.h>", "<stddef.h>", "<stdint.h>"}


def test_the_manuals_example_runs_a_job(prefix, site, tmp_path):
    (tmp_path / "example.c").write_text(page("library").code("c")[0])
    program = build(prefix, tmp_path / "example.c", tmp_path / "example")
    printed = output_of(
        [program], ADDRESS=site.address, CA_FILE=str(site.path / "ca.pem"), TOKEN=site.admin.token
    )
    assert printed == "Complete: hello\n"


def test_clients_work_side_by_side(play, site):
    ids = play("threads", site.address, site.path / "ca.pem", token=site.admin.token).split()
    assert len(set(ids)) == len(ids) == 20
    assert all(re.fullmatch("[0-9a-f]{16}", id) for id in ids)


def test_a_wrong_token_keeps_the_sites_code(play, site):
    assert play("ask", site.address, site.path / "ca.pem").startswith("Unauthenticated: ")


def test_a_lost_reply_makes_no_second_agreement(play, site, tmp_path):
    offers = []

    def lose_two(request):
        if b"CreateAgreement" in request.body:
            offers.append(request.body)
        return 0 < len(offers) < 3

    before = site.wsag("ls").stdout.splitlines()[1:]
    with relay(site, tmp_path, lose_two) as server:
        id = play("book", server.address, server.ca, token=site.admin.token).strip()
    after = site.wsag("ls").stdout.splitlines()[1:]
    assert len(offers) == 3
    assert len(after) == len(before) + 1 and after[0].startswith(id)


def test_giving_up_on_an_offer_names_its_agreement_id(play, site, tmp_path):
    with relay(site, tmp_path, lambda request: b"CreateAgreement" in request.body) as server:
        said = play("book", server.address, server.ca, token=site.admin.token, IMPATIENT="1")
    agreement_id = re.search(r"^Unavailable: .*AgreementId (\w+)", said, re.S)[1]
    assert len(site.wsag("ls", "--id", agreement_id).stdout.splitlines()) == 2


def test_what_is_unsafe_to_repeat_is_sent_once(play, tmp_path):
    with StandIn(tmp_path, lambda _: None) as server:
        said = play("add-user", server.address, server.ca)
    assert said.startswith("Unavailable: ") and "may or may not" in said
    assert len(server.requests) == 1


def test_calls_share_a_connection(play, tmp_path):
    with StandIn(tmp_path, lambda _: ALICE) as server:
        assert play("ask-thrice", server.address, server.ca) == "alice\n" * 3
    assert len({request.connection for request in server.requests}) == 1


@pytest.mark.parametrize(
    "names, trusted, cause",
    [
        ("DNS:localhost", "system", "self-signed"),
        ("DNS:localhost", "another", "self-signed"),
        ("DNS:elsewhere.test", "own", "hostname mismatch"),
        ("DNS:*", "own", "hostname mismatch"),
    ],
)
def test_an_unproven_site_gets_no_credentials(play, tmp_path, names, trusted, cause):
    (tmp_path / "another").mkdir()
    another, _ = make_certificate(tmp_path / "another", names)
    with StandIn(tmp_path, lambda _: ALICE, names) as server:
        ca = {"system": "", "another": another, "own": server.ca}[trusted]
        said = play("ask", server.address, ca)
    assert said.startswith("Unauthenticated: ") and cause in said
    assert server.requests == []


def test_only_plain_https_addresses_are_taken(play, tmp_path):
    with StandIn(tmp_path, lambda _: ALICE) as server:
        port = server.server_port
        for address in [
            f"http://localhost:{port}",
            f"https://me:hidden@localhost:{port}",
            f"https://localhost:{port} https://localhost:{port}",
            f"https://localhost:{port + 65536}",
            "",
        ]:
            said = play("ask", address, server.ca)
            assert said.startswith("Invalid: ") and "hidden" not in said
    assert server.requests == []


def test_a_silent_site_times_out(play, tmp_path):
    finished = threading.Event()
    with StandIn(tmp_path, lambda _: finished.wait() and None) as server:
        said = play("ask", server.address, server.ca, IMPATIENT="1")
        finished.set()
    assert said == f"Unavailable: {server.address} did not answer within 1 s\n"


def test_a_hang_up_while_sending_is_an_error_and_not_a_signal(play, tmp_path):
    with StandIn(tmp_path, None) as server:
        server.hangs_up_early = True
        said = play("send-much", server.address, server.ca)
    assert said.startswith("Unavailable: ") and said.endswith("SIGPIPE is as it was\n")


@pytest.mark.parametrize(
    "answer, start",
    [
        ((404, b"no such page"), "Malformed: "),
        ((200, b"<html/>"), "Malformed: "),
        ((200, envelope("")), "Malformed: "),
        ((502, b"bad gateway"), "Unavailable: "),
        (None, "Unavailable: "),
        ((500, envelope("<s:Fault><faultstring>no</faultstring></s:Fault>")), "Refused: no"),
    ],
)
def test_a_strange_reply_fails_one_call(play, tmp_path, answer, start):
    answers = iter([answer, ALICE, ALICE])
    with StandIn(tmp_path, lambda _: next(answers)) as server:
        first, *rest = play("ask-thrice", server.address, server.ca, IMPATIENT="1").splitlines()
    assert first.startswith(start) and rest == ["alice", "alice"]
