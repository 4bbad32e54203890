"""Workflows through the daemon and the command. tests/unit/workflows.c has the rules of replanning."""

from decimal import Decimal
from hashlib import sha256

import pytest
from bookings import seconds_of
from federation import Federation
from flows import after, by_name, take, task, workflow
from people import YEAR, Person
from sites import eventually
from standards import SOURCE

WAIT_FOR_GO = "until [ -e go ]; do sleep 0.05; done"


def saved(person, document, name="w.xml"):
    (person.home / name).write_bytes(document if isinstance(document, bytes) else document.encode())
    return name


def running(person, started, name):
    def job():
        found = by_name(person.json("workflow", "status", started))[name]
        return found["state"] == "running" and found

    return eventually(job)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
def test_padding_before_the_declaration_is_passed_over(alice, encoding):
    text = (SOURCE / "examples/workflow.xml").read_text()
    assert text.startswith("<?xml")
    if "16" in encoding:
        text = "\ufeff\r\n \t\n" + text.replace("UTF-8", "UTF-16")
    else:
        text = "\r\n \t\n" + text
    assert len(alice.json("workflow", "plan", saved(alice, text.encode(encoding)))["tasks"]) == 4
    line = text[: text.index("</Workflow>")].count("\n") + 1
    broken = saved(alice, text.replace("</Workflow>", "</Work>").encode(encoding))
    assert f"w.xml:{line}: not well-formed" in alice("workflow", "plan", broken, code=1).err


def test_the_example_is_planned_for_nothing_and_then_run(alice, admin):
    example = SOURCE / "examples/workflow.xml"
    plan = alice.json("workflow", "plan", example, "--start", "1d", "--deadline", "2d")
    slots = {each["name"]: (seconds_of(each["planned_start"]), seconds_of(each["planned_end"])) for each in plan["tasks"]}
    assert slots["split"][1] == slots["low"][0] == slots["high"][0] and slots["high"][1] == slots["count"][0]
    assert slots["count"][1] - slots["split"][0] == pytest.approx(330)
    picture = alice("workflow", "plan", example, COLUMNS="80").out
    bars = {line.split()[0]: line for line in picture.splitlines() if "==" in line}
    assert bars["split"].index("=") < bars["low"].index("=") == bars["high"].index("=") < bars["count"].index("=")
    assert alice.json("ls") == [] == alice.json("workflow", "list")

    done = alice.json("workflow", "run", example, "--wait")
    assert (done["state"], done["done_count"], done["late"], done["price"]) == ("done", 4, False, plan["price"])
    assert alice("logs", by_name(done)["count"]["job"]).out == "17984\n"
    agreements = alice.json("ls")
    assert all(each["ended"] for each in agreements)
    assert 0 < Decimal(done["charged"]) == sum(Decimal(each["charged"]) for each in agreements) < Decimal(plan["price"])
    assert "done, 4 of 4 tasks done" in alice("workflow", "status", done["id"][:8].upper()).out
    assert [each["id"] for each in alice.json("workflow", "list")] == [done["id"]]
    assert admin.json("workflow", "status", done["id"]) == done


def test_files_arrive_whole_and_a_missing_one_fails_only_what_needs_it(alice):
    make = "seq 150000 >big; touch empty; echo 'sha256sum <in/big; wc -c <empty' >tool"
    inputs = take("make", "big", As="in/big"), take("make", "empty"), take("make", "tool", Executable="true")
    document = workflow(
        task("make", make),
        task("use", "./tool", *inputs),
        task("miss", "true", take("make", "nonesuch")),
        task("last", "true", after("miss"), after("use")),
    )
    ended = alice.json("workflow", "run", saved(alice, document), "--wait", code=1)
    tasks = by_name(ended)
    assert {name: each["state"] for name, each in tasks.items()} == dict(make="done", use="done", miss="failed", last="skipped")
    assert "task 'miss': the input from 'make': cannot read 'nonesuch'" in ended["reason"]
    digest = sha256("".join(f"{n}\n" for n in range(1, 150001)).encode()).hexdigest()
    assert alice("logs", tasks["use"]["job"]).out == f"{digest}  -\n0\n"


def test_bad_input_is_refused_with_its_place_and_nothing_is_held(alice):
    cases = {
        "w.xml:2: the tasks form a cycle: 'a' needs 'b', which needs 'a'": workflow(task("a", "", after("b")), task("b", "", after("a"))),
        "w.xml:1: Deadline: ": workflow(task("a"), Deadline="2 parsecs"),
        "w.xml:3: task 'b': cpus: it needs 65, and the site has 64": workflow(task("a"), task("b", cpus=65)),
        "these take 2m20s: 'a' then 'b'": workflow(task("a"), task("b", "", after("a")), Deadline="2m"),
        "w.xml:2: task 'a': no supplier called 'far' answers": workflow(task("a", Site="far")),
        "w.xml:3: not well-formed": workflow("<Task>"),
    }
    for words, document in cases.items():
        assert words in alice("workflow", "run", saved(alice, document), code=1).err
    assert alice.json("ls") == [] == alice.json("workflow", "list")


def test_a_file_means_the_same_however_it_was_saved(alice):
    window = {"Start": f"{YEAR}-01-01T00:00:00Z", "Deadline": f"{YEAR}-01-02T00:00:00Z"}
    plain = workflow(task("a"), task("b", "true", take("a", "x")), Name="é", **window)
    padded = plain.replace('Task="a"', 'Task=" a "').replace("\n", "\r\n")
    plans = [
        alice.json("workflow", "plan", saved(alice, form)) | {"created": None}
        for form in (plain, padded.encode("utf-8-sig"), padded.encode("utf-16"))
    ]
    assert plans[0]["name"] == "é" and plans[0] == plans[1] == plans[2]


def test_a_retry_starts_no_other_and_only_its_owner_sees_it(alice, admin, user):
    name = saved(alice, workflow(task("a"), Start="1d", Deadline="2d"))
    started = alice.make("workflow", "run", name, "--id", "mine")
    assert alice.make("workflow", "run", name, "--id", "mine") == started
    assert "a different workflow" in alice("workflow", "run", name, "--id", "mine", "--deadline", "3d", code=1).err
    assert not len(user.site_call("/services/Workflows", "ListWorkflows"))
    admin("workflow", "cancel", started, "--reason", "<why>")
    ended = alice.json("workflow", "status", started, "--wait", code=1)
    assert (ended["state"], ended["reason"], ended["charged"]) == ("cancelled", "cancelled by admin: <why>", "0.00")


def test_without_money_for_every_slot_none_is_kept(alice, admin):
    admin("credit", alice.name, "0.25", "EUR")
    refusal = alice("workflow", "run", saved(alice, workflow(task("a"), task("b"), task("c"))), code=1).err
    assert "task 'c' got no slot" in refusal and "credit" in refusal
    assert [(each["state"], each["charged"]) for each in alice.json("ls")] == [("Terminated", "0.00")] * 2


def test_it_goes_on_after_the_daemon_is_killed(owner):
    document = workflow(task("a", f"{WAIT_FOR_GO}; echo once >out"), task("b", "cat out", take("a", "out")))
    started = owner.make("workflow", "run", saved(owner, document))
    job = running(owner, started, "a")["job"]
    owner.site.kill()
    owner.site.start()
    owner("upload", job, saved(owner, "", "go"))
    tasks = by_name(owner.json("workflow", "status", started, "--wait"))
    assert (tasks["a"]["job"], owner("logs", tasks["b"]["job"]).out) == (job, "once\n")
    assert len(owner.json("ls", "--kind", "job")) == 2


@pytest.fixture(scope="module")
def federation():
    with Federation(north={"cpus": 2}, south={"cpus": 4}, west={"cpus": 2}) as made:
        yield made


@pytest.fixture
def buyer(prefix, federation, tmp_path):
    yield Person(prefix, tmp_path, "--site", federation.broker.path)
    eventually(lambda: not federation.live())


def test_a_broker_spreads_tasks_over_its_suppliers_and_carries_their_files(buyer):
    wide = workflow(*(task(name, cpus=2) for name in "abcd"), task("e", "true", *map(after, "abcd"), cpus=4))
    plan = buyer.json("workflow", "plan", saved(buyer, wide))
    *spread, last = (each["site"] for each in plan["tasks"])
    assert (sorted(spread), last) == (["north", "south", "south", "west"], "south")
    document = workflow(
        task("first", "seq 99999 >out", Site="West"),
        task("second", "tail -1 in >out", take("first", "out", As="in"), Site="north"),
        task("merge", "wc -l <a; cat b", take("first", "out", As="a"), take("second", "out", As="b"), Site="south"),
    )
    tasks = buyer.json("workflow", "run", saved(buyer, document), "--wait")["tasks"]
    assert [each["site"] for each in tasks] == ["west", "north", "south"]
    assert buyer("logs", tasks[-1]["job"]).out == "99999\n" * 2
    too_large = buyer("workflow", "plan", saved(buyer, workflow(task("a", cpus=5))), code=1).err
    assert "cpus: it needs 5, and north has 2; cpus: it needs 5, and south has 4" in too_large


def test_slots_are_where_the_plan_had_them_unless_that_supplier_refuses(buyer, federation):
    def reserved_at():
        started = buyer.make("workflow", "run", name)
        status = buyer.json("workflow", "status", started)
        buyer("workflow", "cancel", started)
        eventually(lambda: not federation.live())
        return [each["site"] for each in status["tasks"]], str(status["notes"])

    def planned_at():
        return [each["site"] for each in buyer.json("workflow", "plan", name)["tasks"]]

    name = saved(buyer, workflow(task("a", cpus=2), task("b", cpus=2), Start="1d", Deadline="2d"))
    assert planned_at() == reserved_at()[0]
    first = planned_at()[0]
    federation[first].wsag("credit", federation.buyers[first].name, "0", "EUR")
    try:
        sites, notes = reserved_at()
    finally:
        federation[first].wsag("credit", federation.buyers[first].name, "1000", "EUR")
    assert first not in sites and f"cannot have its planned slot at {first}" in notes


def test_if_one_supplier_refuses_the_others_keep_nothing(buyer, federation):
    federation["west"].wsag("credit", federation.buyers["west"].name, "0", "EUR")
    document = workflow(task("a", Site="north"), task("b", "true", after("a"), Site="west"))
    assert "task 'b' got no slot" in buyer("workflow", "run", saved(buyer, document), code=1).err
    federation["west"].wsag("credit", federation.buyers["west"].name, "1000", "EUR")
    assert buyer.json("workflow", "list")[0]["charged"] == "0.00"


def test_tasks_and_their_files_leave_a_site_that_fails(prefix, new_site, tmp_path):
    document = workflow(
        task("source", "echo data >out", Site="small"),
        task("running", f"{WAIT_FOR_GO}; cat in >out", take("source", "out", As="in"), cpus=2, Restarts=1),
        task("waiting", "cat out", take("running", "out"), cpus=2),
    )
    with Federation({"broker": {"patience": "6s"}}, small={"cpus": 1}, doomed={"cpus": 4}) as federation:
        buyer = Person(prefix, tmp_path, "--site", federation.broker.path)
        started = buyer.make("workflow", "run", saved(buyer, document))
        lost = running(buyer, started, "running")
        assert lost["site"] == by_name(buyer.json("workflow", "status", started))["waiting"]["site"] == "doomed"
        federation.add("spare", new_site("--cpus", "4").start())
        federation["doomed"].kill()
        try:
            again = eventually(lambda: (now := running(buyer, started, "running"))["job"] != lost["job"] and now)
            buyer("upload", again["job"], saved(buyer, "", "go"))
            tasks = buyer.json("workflow", "status", started, "--wait")["tasks"]
        finally:
            federation["doomed"].start()
        assert [(each["site"], each["restarts"]) for each in tasks] == [("small", 0), ("spare", 1), ("spare", 0)]
        assert buyer("logs", tasks[-1]["job"]).out == "data\n"
        eventually(lambda: not federation.live())
