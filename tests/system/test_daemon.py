"""wsagd init and wsagd serve, used and misused."""

import os
import pwd
import shutil
import signal
import socket
import stat
from pathlib import Path

import pytest
from sites import ON_SQLITE, eventually, wsagd
from soap import job_offer, refused, service_offer

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def runs_a_job(site):
    address = site.admin.create(job_offer("id -u"))
    return site.admin.wait(address)["State"] == "Complete" and int(site.admin.output(address)) != 0


@pytest.mark.parametrize(
    "words",
    [[], ["init"], ["start", "s"], ["init", "s", "t"], ["init", "s", "--colour"], ["init", "s", "--port"]]
    + [["serve", "s", "--cpus", "1"], ["init", "s", "--host", "a\n[jobs]"]],
)
def test_a_wrong_command_line(tmp_path, words):
    assert "--help" in wsagd(*words, code=2, cwd=tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "option, value",
    [
        ("port", "0"),
        ("port", "https"),
        ("cpus", "-1"),
        ("cpus", ""),
        ("memory", "lots"),
        ("adapter", "abacus"),
        ("store", "oracle://db"),
        ("store", "sqlite:absent/below/wsag.db"),
        ("host", "https://example.org"),
        ("host", "example.org:8443"),
        ("host", "a,DNS:b"),
    ],
)
def test_a_bad_option_is_named_and_init_can_be_run_again(tmp_path, option, value):
    assert option in wsagd("init", tmp_path / "s", f"--{option}", value, code=1).replace(str(tmp_path), "")
    wsagd("init", tmp_path / "s", code=0)


def test_init_leaves_what_exists_alone(tmp_path):
    wsagd("init", tmp_path / "deep/site", code=0)
    (tmp_path / "file").write_text("mine")
    before = contents(tmp_path)
    for taken in (tmp_path, tmp_path / "deep/site"):
        assert "not empty" in wsagd("init", taken, code=1)
    assert "file" in wsagd("init", tmp_path / "file", code=1)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("umask", [0, 0o077])
def test_secrets_are_private_whatever_the_umask(tmp_path, umask):
    wsagd("init", tmp_path, code=0, umask=umask)
    modes = {"admin.token": 0o600, "server.key": 0o600, "store": 0o700, "ca.pem": 0o644, "wsagd.conf": 0o644}
    assert {name: stat.S_IMODE((tmp_path / name).stat().st_mode) for name in modes} == modes


def test_serving_what_is_no_site(tmp_path):
    assert "wsagd init" in wsagd("serve", tmp_path, code=1)
    assert not any(tmp_path.iterdir())


def test_a_port_in_use(new_site):
    site = new_site()
    with socket.create_server(("127.0.0.1", site.port)):
        assert f"port {site.port}: Address already in use" in wsagd("serve", site.path, code=1)
    site.start()


def test_a_second_daemon_leaves_the_first_alone(site):
    on_sqlite = (site.path / "store").exists()
    assert ("another wsagd" if on_sqlite else "already in use") in wsagd("serve", site.path, code=1)
    assert runs_a_job(site)


@pytest.mark.parametrize(
    "settings, words",
    [
        ("[server]\nprot = 1", "wsagd.conf:LINE: there is no key 'prot'"),
        ("[pending]\nmanual = perhaps", "wsagd.conf:LINE: manual"),
        ("[server]\nport = 1", "wsagd.conf:LINE: 'port' was already set"),
        ("[callbacks]\nallow = example.org", "example.org"),
        ("[callbacks]\nca = absent.pem", "absent.pem"),
        ("[jobs]\nconfirm = /absent", "/absent"),
        pytest.param("[server]\nuser = root", "unprivileged", marks=as_root),
    ],
)
def test_a_bad_configuration(new_site, settings, words):
    config = new_site().path / "wsagd.conf"
    config.write_text(config.read_text() + settings)
    line = str(len(config.read_text().splitlines()))
    assert words.replace("LINE", line) in wsagd("serve", config.parent, code=1)


@pytest.mark.parametrize(
    "name, content",
    [("server.key", None), ("server.pem", "rubbish"), ("admin.token", "short")]
    + [("store/wsag.db", None), ("store/wsag.db", ""), ("store/wsag.db", "rubbish" * 100)],
    ids=lambda value: str(value)[:13],
)
def test_a_missing_or_damaged_file_is_named(new_site, name, content):
    site = new_site(*ON_SQLITE)
    (site.path / name).unlink()
    if content is not None:
        (site.path / name).write_text(content)
    assert name in wsagd("serve", site.path, code=1)


def test_removing_the_administrators_token_replaces_it(new_site):
    site = new_site()
    (site.path / "admin.token").unlink()
    with refused("Unauthenticated"):
        site.start().admin.list()
    site.admin.token = (site.path / "admin.token").read_text()
    assert site.admin.list() == []


def test_an_interrupt_ends_it_cleanly_and_a_site_can_be_moved(new_site):
    site = new_site().start()
    address = site.admin.create(service_offer())
    site.process.send_signal(signal.SIGINT)
    assert site.process.wait(60) == 0
    site.path = site.path.rename(site.folder / "a site's new home")
    assert site.start().admin.state(address) == "Observed" and runs_a_job(site)


def test_no_process_of_an_idle_site_outlives_it(new_site):
    site = new_site().start()
    children = Path(f"/proc/{site.process.pid}/task/{site.process.pid}/children").read_text().split()
    assert children
    site.kill()
    for child in children:
        eventually(lambda: not Path(f"/proc/{child}/cwd").exists())


@as_root
def test_the_serving_process_holds_no_root_even_below_a_private_folder(new_site):
    site = new_site()
    site.folder.chmod(0o700)
    site.start()
    assert "0" not in site.status("Uid") + site.status("Gid") + site.status("Groups")
    assert int(site.status("CapPrm")[0], 16) == 0 and site.status("NoNewPrivs") == ["1"]
    assert runs_a_job(site)


@as_root
def test_an_ordinary_users_site(new_site):
    site, nobody = new_site(), pwd.getpwnam("nobody")
    account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    site.program = shutil.copy(site.program, site.folder)
    assert "Permission denied" in wsagd("serve", site.path, code=1, program=site.program, **account)

    shutil.rmtree(site.path)
    os.chown(site.folder, nobody.pw_uid, nobody.pw_gid)
    wsagd("init", site.path, "--port", str(site.port), code=0, program=site.program, **account)
    site.tls.load_verify_locations(site.path / "ca.pem")
    site.admin.token = (site.path / "admin.token").read_text()
    assert runs_a_job(site.start(**account))
