"""A real disk that fills up: a small tmpfs, which takes root to mount. disk.c plays one for anybody."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from api import Visitor
from sites import ON_SQLITE, Site, eventually
from soap import job_offer, refused, service_offer
from watched import post_json, watch

ONCE = "echo ran >>runs; until [ -e go ]; do sleep 0.05; done; cat runs"


class SmallDisk:
    def __init__(self, folder):
        self.folder, self.filler = folder, folder / "filler"

    def __enter__(self):
        self.folder.mkdir(exist_ok=True)
        if os.geteuid() or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32M,mode=751", "tmpfs", self.folder]).returncode:
            pytest.skip("no tmpfs can be mounted here")
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=True)

    def fill(self):
        with pytest.raises(OSError, match="No space"), open(self.filler, "ab", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 20))

    def make_room(self):
        self.filler.unlink()


@pytest.fixture
def whole(monkeypatch):
    """A site whose store, log and jobs are all on the disk."""
    with tempfile.TemporaryDirectory() as folder, SmallDisk(Path(folder)) as disk:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        with Site(*ON_SQLITE, "--cpus", "4", log={"level": "debug"}) as site:
            yield site.start(), disk


def running(user):
    job = user.create(job_offer(ONCE))
    eventually(lambda: (user.site.path / "jobs" / job[-16:] / "work/runs").exists())
    return job


def let_end(site, job):
    (site.path / "jobs" / job[-16:] / "work/go").touch()


def test_the_store_the_log_and_the_jobs_share_a_full_disk(whole):
    site, disk = whole
    user = site.user()
    measured, address = watch(site, "latency lt 100", user)
    ending, lasting = running(user), running(user)
    acknowledged = {address, ending, lasting}
    disk.fill()
    with refused("Unavailable", "disk is full"):
        for _ in range(1000):  # the store's files may have some room inside
            acknowledged.add(user.create(service_offer()))
    status, error = post_json(site.admin, measured, {"name": "latency", "value": 900})
    assert status == 503 and "disk is full" in str(error)
    let_end(site, ending)

    logged = site.log.stat().st_size
    for _ in range(40):  # more lines than the log's last block has room for
        assert {each["Address"] for each in user.again().list_all()} == acknowledged
    assert Visitor(user)("GET /api/agreements/{id}", id=measured)["penalty"] == "0.00"
    assert site.log.stat().st_size <= logged + 4096 and site.admin.audit() == []

    disk.make_room()
    assert post_json(site.admin, measured, {"name": "latency", "value": 900})[0] == 200
    let_end(site, lasting)
    assert [user.wait(job)["Job"][0]["ExitCode"] for job in (ending, lasting)] == ["0", "0"]
    assert (user.output(lasting), user.describe(address)["Penalty"]) == ("ran\n", "2.75")
    assert {each["Address"] for each in user.list_all()} == acknowledged
    assert all(line.count("time=") == 1 for line in site.log.read_text().splitlines())
    assert site.log.stat().st_size > logged


def test_a_start_on_a_full_disk(whole):
    """A clean stop removes two of the store's files, and a start needs room for them."""
    site, disk = whole
    address = site.admin.create(service_offer())
    site.kill()
    disk.fill()
    assert site.start().admin.state(address) == "Observed"
    disk.make_room()  # or the log might have to stay, for want of room in the database
    site.stop()
    disk.fill()
    done = subprocess.run([site.program, "serve", site.path], capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "No space left" in done.stderr
    disk.make_room()
    site.start().admin.terminate(address)


def test_a_job_that_writes_little_goes_on_when_others_have_nearly_filled_the_disk(new_site):
    site = new_site("--cpus", "4")
    with SmallDisk(site.path / "jobs") as disk:
        user = site.start().user()
        disk.filler.write_bytes(bytes(30 << 20))
        job = user.create(job_offer("echo little >kept; sleep 0.3; cat kept"))
        assert (user.wait(job)["JobPhase"], user.output(job)) == ("exited", "little\n")
        site.stop()


def test_a_job_waits_until_the_storage_that_it_booked_is_there(new_site):
    site = new_site("--cpus", "4")
    with SmallDisk(site.path / "jobs") as disk:
        user = site.start().user()
        ended = user.create(job_offer("head -c 9M /dev/zero >kept"))
        user.wait(ended)
        disk.filler.write_bytes(bytes(10 << 20))
        job = site.wsag("run", "--storage", "14M", "--", "sh", "-c", "head -c 13M /dev/zero >big").stdout.split()[0]
        eventually(lambda: "has booked 14M of storage, and jobs/ has room for" in site.log.read_text())
        assert site.show(job)["state"] == "Observed"

        disk.filler.unlink()
        assert eventually(lambda: (shown := site.show(job))["state"] == "Complete" and shown)["job"]["exit_code"] == 0
        assert (site.path / "jobs" / ended[-16:] / "work/kept").stat().st_size == 9 << 20
        site.stop()


def test_jobs_wait_for_room_in_their_folder(new_site):
    site = new_site("--cpus", "4")
    with SmallDisk(site.path / "jobs") as disk:
        user = site.start().user()
        ending = running(user)
        disk.fill()
        let_end(site, ending)
        report = user.wait(ending)["Job"][0]
        assert report["ExitCode"] == "0" and "not all of its stdout was kept" in report["Detail"]
        waiting = user.create(job_offer("echo ran"))
        eventually(lambda: "No space left" in site.log.read_text())
        assert user.describe(waiting)["JobPhase"] == "waiting"

        disk.make_room()
        assert (user.wait(waiting)["JobPhase"], user.output(waiting)) == ("exited", "ran\n")
        site.wsag("audit")
        site.stop()
