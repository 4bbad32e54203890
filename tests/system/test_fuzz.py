"""Each fuzz target takes its seeds, among which are its past findings. scripts/fuzz runs them for real."""

import os
import re
import subprocess
import sys

import pytest
from sites import BUILD
from standards import SOURCE

TARGETS = sorted(path.stem for path in (SOURCE / "tests/fuzz/seeds").iterdir())


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_takes_its_seeds(target, tmp_path):
    subprocess.run([sys.executable, "-B", SOURCE / "tests/fuzz/seeds.py", target, tmp_path], check=True)
    seeds = sorted((tmp_path / "seeds").iterdir())
    environment = os.environ | {"WSAG_FUZZ": target, "WSAG_FUZZ_SHOW": "1", "TMPDIR": str(tmp_path)}
    done = subprocess.run([BUILD / "tests/fuzz/replay", *seeds], env=environment, capture_output=True, timeout=300)
    said = done.stderr.decode(errors="replace")
    assert done.returncode == 0 and str(seeds[-1]) in said, said[-5000:]
    if target == "requests":  # seeds that are refused at the door would test little
        assert len(re.findall(rb"^200 [A-Z]+ /", done.stdout, re.MULTILINE)) > len(seeds) / 2
