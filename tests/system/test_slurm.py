"""The daemon on a real Slurm. Each test has a cluster of its own, with 8 CPUs and 2 licences."""

import contextlib
import os
import re
import struct
import subprocess
from datetime import datetime, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from bookings import claim_offer, moment, resources, seconds_of, soon, with_content
from cluster import Cluster
from people import Person, join
from sites import PREFIX, Site, eventually
from soap import Fault, job_offer, offer_from, template

SLURM_ZONE, DAEMON_ZONE = ZoneInfo("Europe/Berlin"), ZoneInfo("America/New_York")
MARGIN = 4
HOUR = 3600
ROOT = os.geteuid() == 0
AS_THE_ADMINS_JOBS = ["--uid=nobody", "--gid=nogroup"] if ROOT else []


@pytest.fixture
def slurm(monkeypatch):
    with Cluster(8, "Licenses=Matlab:2", zone=SLURM_ZONE.key) as cluster:
        monkeypatch.setenv("SLURM_CONF", cluster.conf)
        monkeypatch.setenv("TZ", DAEMON_ZONE.key)
        yield cluster


@pytest.fixture
def open_site(slurm):
    with contextlib.ExitStack() as sites:

        def make(*options, **sections):
            site = Site("--adapter", "slurm", *options, slurm={"start_margin": f"{MARGIN}s"}, **sections)
            return sites.enter_context(site).start()

        yield make


@pytest.fixture
def site(open_site):
    return open_site(resources={"matlab": 2, "gpus": 2}, accounts={"alice": "games", "bob": "man"})


def booking(cpus, seconds, start=None, slack=0, **licences):
    """From `start`, or up to `slack` seconds later; with no start, as soon as there is room."""
    schedule = f"<wt:Duration>PT{seconds}S</wt:Duration>"
    if start:
        schedule = f"<wt:Start>{moment(start)}</wt:Start><wt:Deadline>{moment(start + seconds + slack)}</wt:Deadline>{schedule}"
    return with_content(offer_from(template("reservation")), Resources=resources(cpus, **licences), Schedule=schedule)


def refusal(caller, offer):
    with pytest.raises(Fault) as caught:
        caller.create(offer)
    return caught.value.reason


def earliest(reason):
    return seconds_of(re.search(r"earliest start is (\S+Z)", reason)[1])


def slot(held):
    return int(held["StartTime"]), int(held["EndTime"])


def job_of(report):
    return {"phase": report["JobPhase"], **report["Job"][0]}


def test_slurm_listens_on_loopback_alone(slurm):
    ports = re.findall(r"Port=(\d+)", Path(slurm.conf).read_text())
    rows = [line.split() for path in Path("/proc/net").glob("tcp*") for line in path.read_text().splitlines()]
    for port in ports:
        suffix = f":{int(port):04X}"
        assert [row[1] for row in rows if row[3] == "0A" and row[1].endswith(suffix)] == ["0100007F" + suffix]


def test_reserve_claim_release_and_terminate(slurm, site):
    assert "cpus = 8\n" in (site.path / "wsagd.conf").read_text()
    admin = site.admin
    reservation = admin.create(booking(6, HOUR))
    report = admin.describe(reservation)
    (held,) = slurm.reservations(reservation)
    assert held["CoreCnt"] == "6" and int(held["EndTime"]) == int(seconds_of(report["End"]))

    job = admin.create(claim_offer(reservation, "id -un; echo $SLURM_JOB_RESERVATION $SLURM_NTASKS; exit 7", 60, 4))
    ended = job_of(admin.wait(job))
    assert (ended["phase"], ended["ExitCode"]) == ("exited", "7") and int(ended["PeakMemory"]) > 0
    assert admin.output(job) == f"{held['Users']}\n{held['ReservationName']} 4\n"
    assert held["Users"] != "root" and slurm.show("jobs")[0]["ExitCode"] == "7:0"

    # Slurm refuses a plain change while another job runs on the node.
    slurm.submit("sleep 600", "--time=10")
    running = admin.create(claim_offer(reservation, "sleep 600", 600))
    admin.wait_running(running)
    admin.site_call(reservation, "Release")
    end = int(seconds_of(admin.describe(running)["End"]))
    eventually(lambda: slot(slurm.reservations(reservation)[0])[1] == end)

    slurm.submit("sleep 600", "--time=1", "--reservation=" + held["ReservationName"], *AS_THE_ADMINS_JOBS)
    admin.terminate(reservation)
    assert job_of(admin.wait(running))["phase"] == "cancelled"
    eventually(lambda: not slurm.reservations())
    eventually(lambda: slurm.states() == ["FAILED", "RUNNING", "CANCELLED", "CANCELLED"])


@pytest.mark.skipif(not ROOT, reason="only root can use other accounts")
def test_the_whole_cluster_passes_from_an_auction_to_its_winners(slurm, open_site, tmp_path):
    site = open_site(auctions={"sell": "yes"}, credit={"default": 100}, accounts={"ann": "games", "ben": "man"})
    owner = Person(PREFIX, tmp_path, "--site", site.path)
    owner.site = site
    ann, ben = join(owner, "ann"), join(owner, "ben")
    start = soon(HOUR)
    lots = ("--cpus", "4", "--winners", "2", "--from", moment(start), "--for", "1h", "--closes", "30m")
    auction = owner.make("auction", "open", *lots, "--mechanism", "dutch", "--start-price", "9", "--step", "1", "--tick", "1h")
    eventually(lambda: [each["CoreCnt"] for each in slurm.reservations()] == ["8"])
    ann("bid", auction, "9")
    ben("bid", auction, "9", "--wait")
    for winner, account in ((ann, "games"), (ben, "man")):
        (won,) = (bid for bid in winner.json("auction", "show", auction)["bids"] if bid["own"])
        (reservation,) = won["agreements"]
        eventually(lambda: [each["state"] for each in winner.json("ls")] == ["Observed"])
        (held,) = slurm.reservations(reservation)
        assert (held["CoreCnt"], held["Users"], slot(held)) == ("4", account, (start, start + HOUR))
    assert len(slurm.reservations()) == 2
    owner("audit")


def test_slurms_own_load_counts(slurm, site):
    start = soon(HOUR)
    slurm.reserve("theirs", start, start + HOUR, "CoreCnt=6")
    assert earliest(refusal(site.admin, booking(4, 600, start))) == start + HOUR
    assert not slurm.reservations("wsag")
    assert slot(slurm.reservations(site.admin.create(booking(2, 600, start)))[0]) == (start, start + 600)

    slurm.submit("sleep 600", "--ntasks=5", "--time=10")
    eventually(lambda: slurm.states() == ["RUNNING"])
    limit = int(slurm.show("jobs")[0]["EndTime"])
    assert earliest(refusal(site.admin, booking(4, 60, soon(30)))) == limit + 1
    moved = site.admin.create(booking(4, 60, soon(30), slack=HOUR))
    assert slot(slurm.reservations(moved)[0]) == (limit + 1, limit + 61)

    slurm.run("scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=repairs")
    assert "no room" in refusal(site.admin, booking(1, 60, soon(24 * HOUR)))


def test_sites_on_one_cluster_leave_each_other_alone(slurm, open_site):
    small, large = open_site("--cpus", "4"), open_site("--cpus", "100")
    start = soon(HOUR)
    assert "no room" in refusal(large.admin, booking(9, 600, start))
    first = large.admin.create(booking(4, 600, start))
    large.stop()
    second = small.admin.create(booking(4, 600, start))
    large.start()
    assert earliest(refusal(large.admin, booking(1, 600, start))) == start + 600
    small.admin.terminate(second)
    eventually(lambda: not slurm.reservations(second))
    assert slurm.reservations() == slurm.reservations(first) != []


def test_what_slurm_cannot_do_is_refused(slurm, site):
    plain = booking(1, 60)
    for element, words in ("TotalPhysicalMemory", "cannot reserve memory"), ("TotalDiskSpace", "cannot reserve storage"):
        amount = f"<jsdl:{element}><jsdl:Exact>2097152</jsdl:Exact></jsdl:{element}>"
        assert words in refusal(site.admin, plain.replace("</jsdl:Resources>", amount + "</jsdl:Resources>"))
    assert "no licence of that name" in refusal(site.admin, booking(1, 60, gpus=1))
    assert "1G for each" in refusal(site.admin, job_offer(TotalPhysicalMemory=2 << 30))
    assert "Slurm has no sandboxes" in refusal(site.admin, offer_from(template("sandbox")))
    assert ("[accounts]" if ROOT else "only the administrator") in refusal(site.user("carol"), job_offer())
    assert not slurm.reservations() and not slurm.states()


@pytest.mark.skipif(not ROOT, reason="only root can use other accounts")
def test_a_claimant_runs_under_their_own_account_and_reads_no_secret(slurm, site):
    alice, bob = site.user("alice"), site.user("bob")
    reservation = alice.create(with_content(booking(2, HOUR), Relations="<wt:Claimant>bob</wt:Claimant>"))
    assert slurm.reservations()[0]["Users"] == "games"
    first = alice.create(claim_offer(reservation, "echo secret | tee file", 60))
    assert job_of(alice.wait(first))["ExitCode"] == "0"
    folder = site.path / "jobs" / first.rpartition("/")[2]
    secrets = site.secret_files()
    secrets += [folder / "work/file", *(path for path in folder.iterdir() if path.is_file())]
    assert all(path.exists() for path in secrets)
    second = bob.create(claim_offer(reservation, "id -un; cat " + " ".join(map(str, secrets)), 60))
    bob.wait(second)
    assert bob.output(second) == "man\n"
    assert bob.output(second, "error").count("Permission denied") == len(secrets)
    assert slurm.reservations()[0]["Users"] == "games,man"


def test_a_job_that_its_account_holds_back_earns_nothing(slurm, site):
    reservation = site.admin.create(booking(8, 600))
    name = slurm.reservations(reservation)[0]["ReservationName"]
    slurm.submit("sleep 60", "--ntasks=8", "--time=1", f"--reservation={name}", *AS_THE_ADMINS_JOBS)
    eventually(lambda: slurm.states() == ["RUNNING"])
    jobs = [site.admin.create(claim_offer(reservation, "true", 10)) for _ in range(2)]
    eventually(lambda: slurm.states().count("PENDING") == 2)
    first, second = slurm.run("squeue", "--noheader", "--states=PENDING", "--format=%i").split()
    slurm.run("scontrol", "uhold", first)
    slurm.run("scontrol", "update", f"JobId={second}", "StartTime=now+1hour")
    for report in map(site.admin.wait, jobs):
        assert (report["JobPhase"], report["Penalty"]) == ("exited", "0.00")


def test_only_a_wait_that_is_the_providers_doing_is_paid_for(slurm, site):
    def due_soon(offer):
        return with_content(offer, Schedule=f"<wt:Deadline>PT{MARGIN + 3}S</wt:Deadline>")

    def number_of(job):
        listed = slurm.run("squeue", "--noheader", "--format=%i %j")
        return (found := re.search(rf"(\d+) \S+{job[-16:]}", listed)) and found[1]

    def noted(job):
        """The ticket's last fields: its two digests, and whether it was hindered."""
        return struct.unpack("3q", (site.path / "jobs" / job[-16:] / "ticket").read_bytes()[-24:])

    reservation = site.admin.create(booking(2, 600))
    name = slurm.reservations(reservation)[0]["ReservationName"]
    stranger = slurm.submit("sleep 60", "--ntasks=2", "--time=1", f"--reservation={name}", *AS_THE_ADMINS_JOBS)
    eventually(lambda: slurm.states() == ["RUNNING"])
    slurm.run("scontrol", "update", "PartitionName=main", "MaxNodes=0")
    crowded = site.admin.create(due_soon(claim_offer(reservation, "true", 1)))
    untouched, enlarged, lowered = jobs = [site.admin.create(due_soon(job_offer(WallTimeLimit=1))) for _ in range(3)]
    numbers = {job: eventually(lambda: number_of(job)) for job in jobs}
    slurm.run("scontrol", "update", f"JobId={numbers[enlarged]}", "NumTasks=2", "NumCPUs=2")
    eventually(lambda: noted(lowered)[0])
    slurm.run("scontrol", "update", f"JobId={numbers[lowered]}", "Nice=1000")
    eventually(lambda: noted(lowered)[2] and noted(enlarged)[2])
    eventually(lambda: "at risk" in site.wsag("show", lowered).stdout)  # its deadline is the last
    slurm.run("scancel", stranger)
    slurm.run("scontrol", "update", "PartitionName=main", "MaxNodes=UNLIMITED")

    reports = [site.admin.wait(job) for job in (untouched, enlarged, lowered, crowded)]
    assert [job_of(report)["ExitCode"] for report in reports] == ["0"] * 4
    assert [float(report["Penalty"]) > 0 for report in reports] == [True, False, False, False]
    assert "its own side kept it waiting" in site.wsag("show", crowded).stdout


def test_a_job_cannot_have_itself_lost(slurm, site):
    """Each is something that the job's own account may do."""
    rows = "\n".join(f"{number}|{os.geteuid()}|x|NODE_FAIL|1|2|1|n1|(null)|(null)|0|" for number in range(1, 9))
    scripts = [
        "scancel $SLURM_JOB_ID; sleep 60",
        "kill -KILL $SLURM_TASK_PID; sleep 60",
        "printf '\\005\\0\\0\\0%0500d' 0 >../report; kill -KILL $SLURM_TASK_PID",
        ": >../report; chmod 0 ../report ../stdout .; kill -KILL $SLURM_TASK_PID",
        f"scontrol update JobId=$SLURM_JOB_ID JobName='\n{rows}'; sleep 1",
    ]
    for job in [site.admin.create(job_offer(script, WallTimeLimit=60)) for script in scripts]:
        report = site.admin.wait(job)
        assert (report["State"], report["JobPhase"], float(report["Penalty"])) == ("Complete", "exited", 0), report


def test_reconciling_after_the_daemon_is_killed(slurm, site):
    admin, start = site.admin, soon(HOUR)
    remade, broken = (admin.create(booking(8, 600, at)) for at in (start, start + HOUR))
    job = admin.create(job_offer("echo ran; until [ -e go ]; do sleep 0.05; done; exit 3", WallTimeLimit=60))
    admin.wait_running(job)
    site.kill()

    names = [slurm.reservations(each)[0]["ReservationName"] for each in (remade, broken)]
    for name in names:
        slurm.run("scontrol", "delete", "ReservationName=" + name)
    slurm.reserve("theirs", start + HOUR, start + 2 * HOUR, "CoreCnt=1")
    orphan = re.sub(r"-\w+-1$", "-0123456789abcdef", names[0])
    slurm.reserve(orphan + "-1", soon(3 * HOUR), soon(4 * HOUR), "CoreCnt=1")
    slurm.submit("sleep 600", "--time=10", "--job-name=" + orphan, *AS_THE_ADMINS_JOBS)
    (site.path / "jobs" / job.rpartition("/")[2] / "work/go").touch()
    eventually(lambda: "FAILED" in slurm.states())

    site.start()
    assert job_of(admin.wait(job))["ExitCode"] == "3" and admin.output(job) == "ran\n"
    report = admin.wait(broken)
    assert report["State"] == "Terminated" and "broken" in str(report["Event"])
    eventually(lambda: [slot(held) for held in slurm.reservations("wsag")] == [(start, start + 600)])
    eventually(lambda: "RUNNING" not in slurm.states())
    assert admin.state(remade) == "Observed"


def test_an_outage_refuses_nothing_and_loses_nothing(slurm, site):
    admin, start = site.admin, soon(HOUR)
    unwanted = admin.create(booking(1, 600, start))
    until_told = job_offer("echo ran; until [ -e go ]; do sleep 0.05; done", WallTimeLimit=300)
    ending, lasting, stopped = (admin.create(until_told) for _ in range(3))
    eventually(lambda: all(admin.describe(job)["JobPhase"] == "running" for job in (ending, lasting, stopped)))
    starting = admin.create(job_offer("echo ran", start=moment(soon(2)), WallTimeLimit=60))
    slurm.tell("down")
    (site.path / "jobs" / ending.rpartition("/")[2] / "work/go").touch()
    admin.terminate(unwanted)
    admin.terminate(stopped)
    pending = admin.create_pending(booking(2, 600, start))
    submitted = admin.create_pending(job_offer("echo ran", WallTimeLimit=60))
    eventually(lambda: "Slurm does not answer" in site.log.read_text())
    site.kill()
    site.start()
    assert [admin.state(each) for each in (pending, submitted, ending, lasting, starting)] == ["Pending"] * 2 + ["Observed"] * 3
    assert admin.output(lasting) == "ran\n"

    slurm.tell("up")
    slurm.run("scontrol", "reconfigure")  # so that the node reports at once
    assert admin.wait(pending, lambda report: report["State"] != "Pending")["State"] == "Observed"
    (site.path / "jobs" / lasting.rpartition("/")[2] / "work/go").touch()
    for job in ending, lasting, starting, submitted:
        assert (job_of(admin.wait(job))["ExitCode"], admin.output(job)) == ("0", "ran\n")
    assert admin.wait(stopped)["JobPhase"] == "cancelled"
    assert sorted(slurm.states()) == ["CANCELLED"] + ["COMPLETED"] * 4
    eventually(lambda: slurm.reservations() == slurm.reservations(pending) != [])


def clock_changes(zone):
    """The next two instants at which the zone's offset changes."""
    first = datetime.now(timezone.utc).replace(minute=0, second=0, microsecond=0) + timedelta(days=1)
    hours = [first + timedelta(hours=n) for n in range(366 * 24)]
    pairs = zip(hours, hours[1:])
    changes = [after for before, after in pairs if before.astimezone(zone).dst() != after.astimezone(zone).dst()]
    return [int(change.timestamp()) for change in changes[:2]]


def test_times_hold_across_summer_time_in_every_zone(slurm, site):
    client = ZoneInfo("Australia/Lord_Howe")
    for change in clock_changes(SLURM_ZONE) + clock_changes(DAEMON_ZONE):
        for start in change - HOUR, change:
            offer = booking(8, HOUR, start).replace(moment(start), datetime.fromtimestamp(start, client).isoformat())
            assert slot(slurm.reservations(site.admin.create(offer))[0]) == (start, start + HOUR)
        assert earliest(refusal(site.admin, booking(1, 60, change - 30))) == change + HOUR

    # Slurm itself looks only a week ahead for the repeats of a reservation.
    noon = datetime.now(SLURM_ZONE).replace(hour=15, minute=0, second=0, microsecond=0) + timedelta(days=1)
    slurm.reserve("daily", noon.timestamp(), noon.timestamp() + 600, "CoreCnt=8", "Flags=DAILY")
    for change in clock_changes(SLURM_ZONE):
        day = datetime.fromtimestamp(change, SLURM_ZONE).date() + timedelta(days=2)
        repeat = int(datetime.combine(day, noon.timetz()).timestamp())
        assert earliest(refusal(site.admin, booking(1, 60, repeat))) >= repeat + 600


def test_a_job_fits_its_reservation_to_the_second(slurm, site):
    reservation = site.admin.create(booking(8, 20))
    end = int(seconds_of(site.admin.describe(reservation)["End"]))
    slurm.reserve("next", end, end + HOUR, "Nodes=n1")
    assert "for the 21s" in refusal(site.admin, claim_offer(reservation, "true", 21))

    job = site.admin.create(claim_offer(reservation, "setsid sleep 600 & echo $!; sleep 600", 1, cpus=8))
    ended = job_of(site.admin.wait(job))
    assert (ended["phase"], ended["Detail"]) == ("overran", "stopped at its wall time of 1s")
    assert seconds_of(ended["Finished"]) - seconds_of(ended["Started"]) >= 1
    assert not Path("/proc", site.admin.output(job).strip()).exists()


def test_licences_are_counted_over_the_interval(slurm, site):
    admin, start = site.admin, soon(HOUR)
    slurm.reserve("theirs", start, start + HOUR, "Flags=LICENSE_ONLY", "Licenses=Matlab:2")
    assert earliest(refusal(admin, booking(1, 600, start - 300, matlab=1))) == start + HOUR
    before = admin.create(booking(1, 600, start - 600, matlab=2))
    assert slurm.reservations(before)[0]["Licenses"] == "Matlab:2"

    # Slurm itself would reserve the licence that this job holds.
    slurm.submit("sleep 600", "--time=10", "--licenses=Matlab:1")
    eventually(lambda: slurm.states() == ["RUNNING"])
    limit = int(slurm.show("jobs")[0]["EndTime"])
    assert earliest(refusal(admin, booking(1, 60, soon(30), matlab=2))) == limit + 1
    job = admin.create(with_content(job_offer(WallTimeLimit=60), Resources=resources(1, matlab=1)))
    assert job_of(admin.wait(job))["ExitCode"] == "0"


def test_back_to_back_at_full_capacity(slurm, site):
    """The second is booked while the first runs, which Slurm takes to last a whole minute."""
    admin, start = site.admin, soon(1)
    first = admin.create(claim_offer(admin.create(booking(8, 6, start)), "sleep 600", 6, cpus=8))
    admin.wait_running(first)
    limit = slurm.show("jobs")[0]["EndTime"]
    second = admin.create(job_offer(start=moment(start + 6), TotalCPUCount=8, WallTimeLimit=2))
    assert slot(slurm.reservations(second)[0]) == (start + 6, start + 6 + 2 + MARGIN)
    assert slurm.show("jobs")[0]["EndTime"] == limit
    report = admin.wait(second)
    assert job_of(report)["ExitCode"] == "0" and seconds_of(report["Start"]) == start + 6
    eventually(lambda: not slurm.reservations())


def test_init_says_when_it_cannot_ask_slurm(tmp_path):
    command = [PREFIX / "bin/wsagd", "init", tmp_path / "site", "--adapter", "slurm"]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": str(tmp_path)})
    assert done.returncode and "sinfo" in done.stderr and "--cpus" in done.stderr
    assert not (tmp_path / "site").exists()
