"""Transfers and links, with real bytes between two sites. A rate is checked only from above."""

import http.client
import os
import re
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from bookings import seconds_of
from federation import Federation
from people import Person, between, booked, join
from sites import PREFIX, Site, eventually
from test_staging import web_server

DATA = os.urandom(300_000)
FAST = "--rate", "50M/s"


class Pair:
    """Ann is a user of the site `near`, which may fetch links of `far`, where Bob is."""


def open_to(name, site, home):
    home.mkdir()
    owner = Person(PREFIX, home, "--site", site.start().path)
    owner.site = site
    user = join(owner, name)
    user.owner = owner
    return user


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    pair, homes = Pair(), tmp_path_factory.mktemp("homes")
    with Site() as pair.far:
        pair.folder = pair.far.folder / "disk"
        pair.folder.mkdir()
        pair.folder.chmod(0o777)
        (pair.folder / "data").write_bytes(DATA)
        with web_server(pair.folder) as server:
            pair.web, pair.disk = f"http://localhost:{server.server_port}/", pair.folder.as_uri() + "/"
            allowed = "\nstage = ".join([pair.web, pair.disk, pair.far.address + "/files/"])
            jobs = {"stage": allowed, "stage_ca": pair.far.path / "ca.pem"}
            with Site("--cpus", "1", resources={"bandwidth": "1Gbit/s"}, jobs=jobs) as pair.near:
                pair.ann, pair.bob = open_to("ann", pair.near, homes / "a"), open_to("bob", pair.far, homes / "b")
                pair.box = pair.ann.make("sandbox", "--for", "1h")
                pair.far_box = pair.bob.make("sandbox", "--for", "1h")
                pair.ann("upload", pair.box, pair.folder / "data")
                pair.bob("upload", pair.far_box, pair.folder / "data", "a b/ü@%.bin")
                yield pair


def fetched(user, agreement, name):
    user("download", agreement, name, "fetched")
    return (user.home / "fetched").read_bytes()


def get(site, url, **headers):
    connection = http.client.HTTPSConnection("localhost", site.port, context=site.tls, timeout=60)
    connection.request("GET", urlsplit(url).path, headers=headers)
    return connection.getresponse()


def drafts(folder):
    return [path for path in folder.glob(".staging-*") if path.stat().st_size]


@pytest.mark.parametrize("source", ["web", "disk", "sandbox"])
@pytest.mark.parametrize("target", ["web", "disk", "sandbox"])
def test_bytes_move_no_faster_than_the_rate(pair, source, target):
    if source == target == "sandbox":
        assert "does not allow" in pair.ann("transfer", f"{pair.box}:data", f"{pair.box}:copy", code=1).err
        return
    places, name = {"web": pair.web, "disk": pair.disk, "sandbox": pair.box[:8] + ":"}, f"{source}-{target}"
    done = pair.ann.json("transfer", places[source] + "data", places[target] + name, "--size", "300000B", "--rate", "10Mbit/s", "--wait")
    arrived = fetched(pair.ann, pair.box, name) if target == "sandbox" else (pair.folder / name).read_bytes()
    assert arrived == DATA and done["job"]["detail"].startswith("moved 293K in ")
    legs = 2 if source == target == "web" else 1
    assert between(done["job"], "started", "finished") >= timedelta(seconds=0.24 * legs)
    assert booked(done)["bandwidth"] == 10**7 and "cpus" not in booked(done)
    assert booked(done).get("storage") == (None if target == "web" and legs == 1 else len(DATA))


def test_a_transfer_is_built_from_two_reservations_and_a_binding(pair):
    ann = pair.ann
    storage = ann.make("reserve", "--storage", "300000B", "--for", "10m")
    network = ann.make("reserve", "--resource", "bandwidth=8Mbit/s", "--for", "10m")
    words = "transfer", pair.web + "data", "kept", "--size", "300000B", "--in", storage, "--over", network
    done = ann.json(*words, "--id", "built", "--wait")
    assert fetched(ann, done["id"], "kept") == DATA and "bandwidth" not in booked(done)
    assert between(done["job"], "started", "finished") >= timedelta(seconds=0.3)
    binding = ann.show(ann.json("ls", "--id", "bandwidth-of-" + done["id"])[0]["id"])
    assert booked(binding) == {"bandwidth": 8_000_000} and binding["ended"]
    assert ann.make(*words, "--id", "built") == done["id"]

    assert "cannot bind the bandwidth" in ann(*words, "--rate", "9Mbit/s", "--id", "greedy", code=1).err
    eventually(lambda: ann.json("ls", "--id", "greedy")[0]["state"] == "Terminated")
    assert "has no bandwidth" in ann(*words[:5], "--over", storage, code=1).err


def slow_transfer(pair, source, name):
    """One that would take five minutes, and has begun."""
    transfer = pair.ann.make("transfer", source, pair.disk + name, "--size", "20M", "--rate", "64K/s")
    eventually(lambda: drafts(pair.folder))
    return transfer


def hurry(pair, transfer):
    network = pair.ann.make("reserve", "--resource", "bandwidth=50M/s", "--for", "10m")
    pair.ann("bind", network, transfer, "--resource", "bandwidth=50M/s")
    try:
        pair.ann.start("wait", transfer).communicate(timeout=60)
        return pair.ann.show(transfer)["job"]
    finally:
        pair.ann("terminate", network)


@pytest.fixture(scope="module")
def large(pair):
    """More than the sockets between the sites can hold."""
    job = pair.bob.json("run", "--wait", "sh", "-c", "seq 2500000 >large")["id"]
    return pair.bob.make("link", job, "large"), "".join(f"{n + 1}\n" for n in range(2500000)).encode(), job


def test_a_binding_speeds_a_transfer_up_and_it_outlives_both_daemons(pair, large):
    link, content, _ = large
    transfer = slow_transfer(pair, link, "large")
    pair.near.kill()
    pair.far.stop()
    pair.near.start()
    pair.far.start()
    assert hurry(pair, transfer)["exit_code"] == 0
    assert (pair.folder / "large").read_bytes() == content and not drafts(pair.folder)


def test_a_source_that_changes_is_not_delivered_as_a_mixture(pair, large):
    link, _, job = large
    transfer = slow_transfer(pair, link, "mixed")
    with open(pair.far.path / "jobs" / job / "work/large", "r+b") as file:
        file.write(b"1")
    assert "has changed" in hurry(pair, transfer)["detail"]
    assert not (pair.folder / "mixed").exists() and not drafts(pair.folder)


def test_a_transfer_that_fails_or_is_ended_leaves_the_target_as_it_was(pair):
    ann, target = pair.ann, pair.folder / "old"
    target.write_text("old")
    target.chmod(0o666)
    for source, place, size, words in [
        (pair.web + "data", pair.disk, "299999B", "larger than the transfer's Size"),
        (pair.disk + "data", pair.web, "299999B", "larger than the transfer's Size"),
        (pair.web + "absent?key=secret", pair.disk, "1M", "/absent: the server answered with status 404"),
        (pair.web + "short", pair.disk, "1M", "4 bytes"),
        (pair.disk + "data", pair.disk + "nowhere/", "1M", "cannot transfer to file:"),
    ]:
        assert words in ann("transfer", source, place + "old", "--size", size, *FAST, "--wait", code=126).err
    transfer = slow_transfer(pair, pair.web + "stall", "old")
    ann("terminate", transfer)
    assert ann.json("wait", transfer, code=137)["job_phase"] == "cancelled"
    assert target.read_text() == "old" and not list(pair.folder.glob(".staging-*"))


def test_only_a_file_that_may_be_written_is_replaced_and_it_keeps_its_mode(pair):
    def send(name, code):
        return pair.ann("transfer", "data:,new", pair.disk + name, "--size", "1K", "--wait", code=code).err

    target = pair.folder / "guarded"
    target.write_text("old")
    target.chmod(0o444)
    assert "Permission denied" in send("guarded", 126) and target.read_text() == "old"
    assert "it is a folder" in send("", 126)
    target.chmod(0o606)
    send("guarded", 0)
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o606)


def test_bandwidth_is_not_sold_twice(pair):
    words = "transfer", pair.web + "data", "x", "--size", "10G", "--rate", "600Mbit/s", "--start", "1d"
    first, second = (pair.ann.json(*words) for _ in range(2))
    assert between({"end": first["end"], "start": second["start"]}, "end", "start") >= timedelta(0)
    assert "earliest start" in pair.ann(*words, "--deadline", "1d5m", code=1).err
    assert pair.ann.json(*words[:5], "--start", "2d")["deadline"]


def test_what_cannot_be_done_is_refused_with_the_cause(pair):
    ann, source = pair.ann, pair.web + "data"
    for words, code, cause in [
        ((source, "x"), 2, "--size"),
        (("here.txt", "x"), 2, "wsag upload"),
        ((source, "x", "--size", "1M", "--rate", "10M"), 2, "10M/s for bytes"),
        ((source, "../x", "--size", "1M"), 1, "no '..'"),
        ((source, "x", "--size", "1G", "--rate", "1M/s", "--deadline", "5m"), 1, "needs a slot of 18m57s"),
        ((source, "x", "--size", "1M", "--rate", "2Gbit/s"), 1, "2Gbit/s is more than the 1Gbit/s"),
        ((source, "file:///etc/motd", "--size", "1M"), 1, "does not allow"),
        ((f"{pair.box}:absent", pair.web + "x"), 1, "has no file 'absent'"),
    ]:
        assert cause in ann("transfer", *words, code=code).err
    assert "has no bandwidth" in pair.bob("transfer", "data:,x", "x", "--size", "1K", code=1).err


def test_a_job_that_books_bandwidth_stages_at_that_rate(pair):
    staging = "--stage-in", pair.web + "data", "--stage-out", f"data={pair.disk}staged"
    done = pair.ann.json("run", "--resource", "bandwidth=20Mbit/s", *staging, "--wait", "true")
    assert between(done["job"], "started", "finished") >= timedelta(seconds=0.24)
    assert (pair.folder / "staged").read_bytes() == DATA


def test_the_link_of_a_transfer_lasts_until_its_deadline(pair):
    """The site does not allow its own links, and so quotes this one."""
    later = pair.ann.json("reserve", "--storage", "1M", "--from", "5d", "--for", "1h")
    for when in ("--start", "5d"), ("--in", later["id"]):
        refusal = pair.ann("transfer", f"{pair.box}:data", "x", *when, code=1).err
        until = int(re.search(r"/files/\w+/(\d+)/", refusal)[1])
        assert 0 < until - seconds_of(later["end"]) < 3 * 86400


def test_one_owners_downloads_leave_room_for_others(pair, large):
    far, owner = pair.far, pair.bob.owner
    slow = [eventually(lambda: (reply := get(far, large[0])).status == 200 and reply) for _ in range(32)]
    refusal = get(far, large[0])
    assert refusal.status == 503 and b"32 of one user's" in refusal.read()
    box = owner.make("sandbox", "--for", "1h")
    owner("upload", box, pair.folder / "data")
    assert get(far, owner.make("link", box, "data")).read() == DATA
    for each in slow:
        each.close()
    eventually(lambda: get(far, large[0]).status == 200)


def test_a_link_gives_one_file_while_it_and_its_owner_last(pair, large):
    bob, far = pair.bob, pair.far
    link = bob.json("link", pair.far_box, "./a b//ü@%.bin")
    url, whole = link["url"], get(far, link["url"])
    assert (link["size"], whole.status, whole.read()) == (len(DATA), 200, DATA)
    rest = get(far, url, Range="bytes=7-", **{"If-Range": whole.headers["ETag"]})
    assert (rest.status, rest.read()) == (206, DATA[7:])
    assert get(far, url, Range="bytes=7-", **{"If-Range": '"other"'}).read() == DATA
    assert fetched(pair.ann, pair.ann.json("transfer", url, "x", "--size", "1M", *FAST, "--wait")["id"], "x") == DATA

    _, _, agreement, until, seal, *_ = urlsplit(url).path.split("/")
    for altered in url + "x", url.replace(until, str(int(until) + 1)), url.replace(seal, ""), url.split(seal)[0]:
        assert get(far, altered).status == 403
    assert get(pair.near, url).status == 403
    assert "only its owner" in bob.owner("link", agreement, "x", code=1).err
    assert "holds '..'" in bob("link", agreement, "../record", code=1).err
    assert "within the next 90d" in bob("link", agreement, "x", "--for", "91d", code=1).err

    early = bob.make("link", agreement, "empty")
    assert get(far, early).status == 404
    failure = pair.ann("transfer", early, "x", "--size", "1K", "--wait", code=126).err
    assert early.replace(early.split("/")[-2], "...") + ": the server answered with status 404" in failure
    (bob.home / "empty").touch()
    bob("upload", agreement, "empty")
    assert (get(far, early).status, get(far, early).read()) == (200, b"")
    brief = eventually(lambda: bob.start("link", agreement, "empty", "--for", "1s").communicate()[0]).decode().strip()
    eventually(lambda: b"the link ended" in get(far, brief).read())
    begun = get(far, large[0])
    bob.owner("user", "revoke", "bob")
    assert get(far, url).status == 403
    with pytest.raises((http.client.IncompleteRead, OSError)):
        begun.read()


@pytest.mark.costly
def test_a_broker_reserves_both_ends_and_the_bytes_go_straight(tmp_path):
    line = {"resources": {"bandwidth": "100Mbit/s"}}
    north = Site("--cpus", "4", **line)
    jobs = {"stage": north.address + "/files/", "stage_ca": north.path / "ca.pem"}
    with Federation(north=north, south=line | {"jobs": jobs}) as federation:
        user = Person(PREFIX, tmp_path, "--site", federation.broker.path)
        (tmp_path / "data").write_bytes(DATA)
        here, there = (user.make("sandbox", "--at", site, "--for", "1h") for site in ("north", "south"))
        user("upload", here, "data")
        assert user.make("link", here, "data").startswith(north.address)
        words = "transfer", f"{here}:data", f"{there}:copy"

        done = user.json(*words, "--rate", "8Mbit/s", "--wait")
        assert [(part["name"], part["site"]) for part in done["parts"]] == [("main", "south"), ("source", "north")]
        assert booked(north.show(done["parts"][1]["id"])) == {"bandwidth": 8_000_000}
        assert between(done["job"], "started", "finished") >= timedelta(seconds=0.3)
        assert fetched(user, there, "copy") == DATA

        parts = "disk@south:storage=1M", "in@south:bandwidth=20Mbit/s", "out@north:bandwidth=20Mbit/s"
        path = user.make("reserve", "--for", "10m", "--earliest", *(f"--part={part}" for part in parts))
        built = user.json(*words[:2], "x", "--in", path, "--in-part", "disk", "--over", path, "--rate", "20Mbit/s", "--wait")
        assert fetched(user, built["id"], "x") == DATA
        assert booked(federation["south"].show(federation.buyers["south"].list(Kind="binding")[0]["Id"])) == {"bandwidth": 20_000_000}
        user("terminate", path)

        line = user.json("reserve", "--at", "south", "--resource", "bandwidth=20Mbit/s", "--for", "10m")
        assert booked(user.show(line["id"])) == {"bandwidth": 20_000_000}
        user("transfer", *words[1:], "--over", line["id"], "--wait")
        user("terminate", line["id"])

        later = user.json(*words, "--size", "900M", "--start", "1m", "--deadline", "20m")
        parts = [booked(federation[part["site"]].show(part["id"]))["bandwidth"] for part in later["parts"]]
        assert parts[0] == parts[1] > (900 << 23) / (19 * 60)
        user("terminate", later["id"])

        eventually(lambda: len(federation.live()["north"]) == 1)
        north.wsag("reserve", "--resource", "bandwidth=95Mbit/s", "--for", "1d")
        assert "earliest start" in user(*words, "--rate", "8Mbit/s", code=1).err
        eventually(lambda: [len(each) for each in federation.live().values()] == [1, 1])
