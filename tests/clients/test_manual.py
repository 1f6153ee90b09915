"""Runs the `sh` blocks of the README and of each page, and follows their links."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def commands(page):
    return "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda p: p.name)
def test_commands_run(page, binary, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = commands(page).replace("cargo run --release --", "wideberth")
    path = f"{binary.parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr


def test_links_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_every_command_has_an_example_in_its_help(wideberth):
    def names(*command):
        listed = wideberth(*command, "--help").stdout.partition("Commands:\n")[2].split("\n\n")[0]
        return [line.split()[0] for line in listed.splitlines() if line.split()[0] != "help"]

    tops = names()
    assert "plan" in tops
    for command in [[top] for top in tops] + [[top, sub] for top in tops for sub in names(top)]:
        assert "Example" in wideberth(*command, "--help").stdout, command
