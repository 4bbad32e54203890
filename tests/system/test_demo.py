"""Each scenario of scripts/demo checks its own outcome, and must leave nothing behind."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from sites import BUILD, eventually
from standards import SOURCE

SCENARIOS = sorted(path.name for path in (SOURCE / "scripts/scenarios").iterdir())


def processes_with(setting):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if setting.encode() in path.read_bytes():
                found.append(path.parent.name)
        except OSError:
            pass
    return found


@pytest.fixture
def start():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        environment = os.environ | {"WSAG_BUILD": str(BUILD), "TMPDIR": folder}
        yield lambda *command: subprocess.Popen(
            command, cwd=SOURCE, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        assert os.listdir(folder) == []
        eventually(lambda: not processes_with(f"TMPDIR={folder}"), seconds=5)


def on_stage(script):
    return "bash", "-euo", "pipefail", "-c", f"PATH=$WSAG_BUILD/prefix/bin:$PATH; source scripts/stage.sh; {script}"


# test_console.py plays the one that serves until it is interrupted.
@pytest.mark.parametrize("scenario", [name for name in SCENARIOS if name != "console"])
@pytest.mark.costly
def test_scenario(start, scenario):
    demo = start("scripts/demo", scenario)
    output, _ = demo.communicate(timeout=240)
    assert demo.returncode == 0, output
    assert "as the scenario expects" in output


def test_all_plays_each_scenario_and_fails_if_one_does(start, tmp_path):
    scripts = tmp_path / "scripts"
    (scripts / "scenarios").mkdir(parents=True)
    for name in "demo", "stage.sh":
        shutil.copy(SOURCE / "scripts" / name, scripts)

    def play(**scenarios):
        for name, script in scenarios.items():
            (scripts / "scenarios" / name).write_text(script)
        demo = start(scripts / "demo", "all")
        return re.findall(r"^(\w+) +(\w+) in \d+ s$", demo.communicate(timeout=60)[0], re.M), demo.returncode

    assert play(a="wsag --version", b="[[ $WSAG_UNATTENDED ]]") == ([("a", "passed"), ("b", "passed")], 0)
    assert play(a="false; true") == ([("a", "FAILED"), ("b", "passed")], 1)


def test_an_unknown_scenario_lists_the_known_ones(start):
    demo = start("scripts/demo", "nonesuch")
    output, _ = demo.communicate(timeout=60)
    assert demo.returncode == 2
    assert all(name in output for name in SCENARIOS)


def test_a_wrong_outcome_fails_and_ends_the_running_job(start):
    demo = start(
        *on_stage(
            """open_site; run wsag run -- sh -c 'echo up; exec sleep 600'; job=$output
            until wsag logs "$job" | grep up; do sleep 0.05; done
            expect "$job" '.job_phase == "running"' '.state == "Complete"' """
        )
    )
    output, _ = demo.communicate(timeout=120)
    assert demo.returncode == 1
    assert 'does not hold: .state == "Complete"' in output


def test_a_demo_that_is_stopped_cleans_up(start):
    demo = start(*on_stage("open_site; echo ready; while sleep 0.05; do :; done"))
    assert "ready\n" in demo.stdout
    demo.send_signal(signal.SIGTERM)
    demo.communicate(timeout=120)
    assert demo.returncode == -signal.SIGTERM
