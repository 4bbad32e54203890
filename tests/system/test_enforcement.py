"""What the daemon's jobs get and cannot get, on a site started as this user and on an ordinary user's."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from people import Person, join, memory_limit
from sites import PREFIX, Site, eventually

AS_ROOT = os.geteuid() == 0
NOBODY = {"user": "nobody", "group": "nogroup", "extra_groups": []} if AS_ROOT else {}
HOLD = "ulimit -S -d unlimited; dd if=/dev/zero bs=60M count=1 status=none | { head -c 1 >/dev/null; echo held; sleep 60; }"


@pytest.fixture(scope="module", params=["root", "ordinary"])
def owner(request, tmp_path_factory):
    if request.param == "root" and not AS_ROOT:
        pytest.skip("only root can start a site as root")
    sections = {"accounts": {"admin": "nobody"}} if request.param == "root" else {}
    with Site("--cpus", "16", "--memory", "8G", resources={"gpus": 4}, **sections) as site:
        # Jobs see the folder around the site, so it is the sandbox alone that hides it.
        with open(site.path / "wsagd.conf", "a") as config:
            print(f"[jobs]\nshare = {site.folder}\ndefault_storage = 4M", file=config)
        site.account = NOBODY if request.param == "ordinary" else {}
        if site.account:
            site.program = shutil.copy(site.program, site.folder)
            subprocess.run(["chown", "-R", "nobody:nogroup", site.path], check=True)
        owner = Person(PREFIX, tmp_path_factory.mktemp("home"), "--site", site.path)
        owner.site = site.start(**site.account)
        yield owner


def restart(site):
    site.kill()
    site.start(**site.account)


def assert_overran(owner, job, words):
    report = owner.site.admin.again().wait(owner.show(job)["address"])
    assert (report["JobPhase"], report["Penalty"]) == ("overran", "0.00")
    assert words in report["Job"][0]["Detail"]


def test_a_job_reads_nothing_of_the_sites_or_of_another_users(owner):
    alice, bob, site = join(owner, "alice"), join(owner, "bob"), owner.site.path
    job = bob.make("run", "sh", "-c", "chmod 777 .; echo secret | tee result")
    bob("wait", job)
    secrets = owner.site.secret_files()
    secrets += [site / "jobs" / job / name for name in ("stdout", "work/result")]
    assert all(path.is_file() for path in secrets)
    reader = 'for path; do head -c 1 "$path" >/dev/null 2>&1 && echo "$path"; done; :'
    around = site.parent / "public"
    around.write_text("x")
    around.chmod(0o644)
    assert alice("run", "--wait", "sh", "-c", reader, "sh", *secrets, around).out == f"{around}\n"
    for path in secrets:
        assert "does not allow" in alice("run", "--stage-in", f"{path.as_uri()}=x", "true", code=1).err
        # The shared folder may be staged from, and a link there leads nowhere either.
        link = site.parent / f"link-{path.name}"
        link.symlink_to(path)
        assert "No such file" in alice("run", "--stage-in", link.as_uri(), "--wait", "true", code=126).err
    alice("download", job, "result", code=1)
    alice("logs", job, code=1)


def test_a_job_sees_what_it_booked(owner):
    booked = ["--cpus", "12", "--memory", "64M", "--resource", "gpus=3"]
    assert owner("run", *booked, "--wait", "printenv", "WSAG_CPUS", "WSAG_MEMORY", "WSAG_GPUS").out.split() == [
        "12",
        str(64 << 20),
        "3",
    ]


@pytest.mark.parametrize(
    "option, script, words",
    [
        ("--memory=32M", HOLD, "memory limit of 32M"),
        ("--storage=1M", "head -c 2M /dev/zero >a; sleep 60", "storage of 1M"),
        ("--cpus=1", "head -c 5M /dev/zero >a; sleep 60", "storage of 4M, which is what a job gets that books none"),
    ],
    ids=["memory", "storage", "unbooked-storage"],
)
def test_an_overrun_is_stopped_with_its_reason(owner, option, script, words):
    assert_overran(owner, owner.make("run", option, "sh", "-c", script), words)


@pytest.mark.skipif(not AS_ROOT, reason="only root can mount a small disk")
@pytest.mark.parametrize("account", [{}, NOBODY], ids=["root", "ordinary"])
def test_jobs_leave_room_on_the_disk_for_the_store(account, tmp_path):
    with Site() as site:
        jobs = site.path / "jobs"
        jobs.mkdir()
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=20M,mode=750", "tmpfs", jobs]).returncode:
            pytest.skip("this machine lets nothing be mounted")
        try:
            if account:
                site.program = shutil.copy(site.program, site.folder)
                subprocess.run(["chown", "-R", "nobody:nogroup", site.path], check=True)
            owner = Person(PREFIX, tmp_path, "--site", site.path)
            owner.site = site.start(**account)
            kept = owner.make("run", "sh", "-c", "head -c 12M /dev/zero >a")
            owner("wait", kept)
            for script in "cat /dev/zero >a", "mkdir -m 1777 d; exec >d/a; chmod 1000 d; head -c 7M /dev/zero; sleep 60":
                assert_overran(owner, owner.make("run", "sh", "-c", script), "nearly full; its files were removed")
                assert shutil.disk_usage(jobs).free > 7 << 20
            assert "stdout was kept: the site's disk" in owner("run", "--wait", "sh", "-c", "yes | head -c 9M").err
            (tmp_path / "more").write_bytes(bytes(1 << 20))
            assert "nearly full" in owner("upload", owner.make("run", "--start", "10m", "true"), "more", code=1).err
            assert owner("run", "--wait", "echo", "still").out == "still\n"
            assert shutil.disk_usage(jobs).free > 1 << 20 and (jobs / kept / "work/a").exists()
        finally:
            subprocess.run(["umount", "--lazy", jobs], check=True)


def test_a_binding_gives_memory_and_takes_it_back_across_a_restart(owner):
    script = f"until [ -e go ]; do ulimit -d; sleep 0.02; done; {HOLD}"
    job = owner.make("run", "--memory", "32M", "sh", "-c", script)
    eventually(lambda: memory_limit(owner, job) == 32)
    restart(owner.site)
    reservation = owner.make("reserve", "--cpus", "2", "--memory", "256M", "--for", "1h")
    binding = owner.make("bind", reservation, job, "--memory", "128M")
    eventually(lambda: memory_limit(owner, job) == 160)
    (owner.home / "go").touch()
    owner("upload", job, "go")
    eventually(lambda: "held" in owner("logs", job).out)
    restart(owner.site)
    owner("release", binding)
    assert_overran(owner, job, "memory limit of 32M")
    owner("terminate", reservation)


def test_an_outside_process_gains_cpus_until_its_reservation_ends(owner):
    if len(os.sched_getaffinity(0)) == 1:
        pytest.skip("this machine has no second CPU to give")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, **NOBODY) as process:
        os.sched_setaffinity(process.pid, [min(os.sched_getaffinity(0))])

        def share():
            cgroups = Path(f"/proc/{process.pid}/cgroup").read_text()
            return len(os.sched_getaffinity(process.pid)), os.getpriority(os.PRIO_PROCESS, process.pid), cgroups

        before, reservation = share(), owner.make("reserve", "--cpus", "2", "--for", "1h")
        owner("bind", reservation, "--pid", str(process.pid), "--cpus", "1")
        eventually(lambda: share()[0] == 2)
        restart(owner.site)
        owner("terminate", reservation)
        eventually(lambda: share() == before)


def test_jobs_in_a_sandbox_share_its_workspace_until_it_ends(owner):
    sandbox = owner.make("sandbox", "--storage", "1M", "--for", "1h")
    within = ["run", "--sandbox", sandbox, "--wait", "sh", "-c"]
    owner(*within, "echo first >note")
    assert owner(*within, "cat note").out == "first\n"
    assert "storage of 1M" in owner(*within, "head -c 2M /dev/zero >a; sleep 60", code=137).err
    workspace = owner.site.path / "jobs" / sandbox / "shared"
    assert workspace.is_dir()
    owner("terminate", sandbox)
    eventually(lambda: not workspace.exists())


def test_the_daemon_ends_if_its_launcher_dies(new_site):
    site = new_site().start()
    daemon = site.process
    for child in Path(f"/proc/{daemon.pid}/task/{daemon.pid}/children").read_text().split():
        os.kill(int(child), signal.SIGKILL)
    assert daemon.wait(30) == 1
    assert "the job launcher has died" in site.log.read_text()
    assert site.start().wsag("run", "--wait", "echo", "again").stdout == "again\n"
