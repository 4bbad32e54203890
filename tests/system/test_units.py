"""Runs each CUnit suite."""

import os
import subprocess

import pytest
from sites import BUILD
from standards import SOURCE

SUITES = [
    pytest.param(suite, marks=[pytest.mark.costly] if suite.endswith("/sweeps") else [])
    for suite in (BUILD / "unit-suites").read_text().split()
]


@pytest.mark.parametrize("suite", SUITES)
def test_suite(suite):
    environment = os.environ | {"WSAG_SOURCE": str(SOURCE)}
    done = subprocess.run([BUILD / suite], cwd=BUILD, env=environment, capture_output=True, timeout=300)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
