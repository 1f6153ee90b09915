"""Rewrites the measured tables of the manual.

A comment above such a table holds the command that prints it, and its header tells it from the others
that the command prints. With arguments, only the commands that hold one of those words are run.
"""

import functools
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TABLE = r"(?:^\|.*\n)+"
MARKED = re.compile(rf"^<!-- (?P<command>.+) -->\n(?P<table>{TABLE})", re.MULTILINE)


@functools.cache
def tables(command: str) -> dict[str, str]:
    """The tables that `command` prints, by their headers."""
    print(command, file=sys.stderr)
    printed = subprocess.check_output(shlex.split(command), cwd=ROOT, text=True)
    return {header(table): table for table in re.findall(TABLE, printed, re.MULTILINE)}


def header(table: str) -> str:
    return table.partition("\n")[0]


def main(words: list[str]) -> None:
    for page in sorted(ROOT.glob("docs/*.md")):
        for marked in MARKED.finditer(page.read_text()):
            command, old = marked["command"], marked["table"]
            if not words or any(word in command for word in words):
                new = marked[0].replace(old, tables(command)[header(old)])
                page.write_text(page.read_text().replace(marked[0], new))


if __name__ == "__main__":
    main(sys.argv[1:])
