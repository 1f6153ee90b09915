"""Fixtures for the tests of the installed Python package."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import wideberth

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def real():
    if "WIDEBERTH_DATA" not in os.environ:
        pytest.skip("needs WIDEBERTH_DATA")
    return Path(os.environ["WIDEBERTH_DATA"]).resolve()


@pytest.fixture(scope="session")
def example():
    return wideberth.example()


@pytest.fixture(scope="session")
def flights():
    """Starts and goals all over the example's zones."""
    return np.random.default_rng(1).uniform((46.99, 14.99), (47.05, 15.14), (2, 600, 2))


@pytest.fixture(scope="session")
def command():
    """What the command prints, parsed if it is JSON. It must be built first."""

    def run(*args):
        line = [ROOT / "target" / "release" / "wideberth", *map(str, args)]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout) if "--json" in args else done.stdout

    return run
