"""Fixtures for the tests that check the command against outside clients."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def binary():
    return ROOT / "target" / "release" / "wideberth"


@pytest.fixture(scope="session")
def data():
    if "WIDEBERTH_DATA" not in os.environ:
        pytest.skip("needs WIDEBERTH_DATA")
    return Path(os.environ["WIDEBERTH_DATA"]).resolve()


@pytest.fixture
def wideberth(binary, tmp_path):
    """Runs the command in a scratch folder and checks its exit status."""

    def run(*args, status=(0,)):
        done = subprocess.run(
            [binary, *map(str, args)], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode in status, done.stdout + done.stderr
        return done

    return run
