"""Runs the `sh` blocks of the README and of each page, and follows their links.

A `text` block that follows one is what it prints. A line of `...` there stands for any lines.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def examples(page):
    """Each `sh` block, and the output that is shown for it, if any."""
    pattern = r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    return re.findall(pattern, page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_commands_run_and_print_what_is_shown(page, binary, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{binary.parent}{os.pathsep}{os.environ['PATH']}"
    for script, shown in examples(page):
        done = subprocess.run(
            [
                "bash",
                "-euo",
                "pipefail",
                "-c",
                script.replace("cargo run --release --", "wideberth"),
            ],
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        expected = r"(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
        assert not shown or re.fullmatch(expected, done.stdout), f"{script}printed:\n{done.stdout}"


def test_every_output_that_is_shown_is_compared():
    compared = sum(bool(shown) for page in PAGES for _, shown in examples(page))
    assert compared == sum(page.read_text().count("```text\n") for page in PAGES) > 0


def test_the_rust_example_is_the_one_that_the_library_runs():
    example = re.search(r"```rust\n(.*?)```", (ROOT / "docs/rust.md").read_text(), re.DOTALL)[1]
    doc_test = re.sub(r"(?m)^//! ?", "", (ROOT / "crates/wideberth-lib/src/lib.rs").read_text())
    assert example in doc_test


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
