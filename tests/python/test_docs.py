"""The manual's Python blocks and the quick example run as written."""

import doctest
import re
import runpy
import shutil
from pathlib import Path

import wideberth


def test_the_manual_runs(root):
    shutil.copytree(root / "examples", "examples")
    blocks = re.findall(
        r"^```python\n(.*?)^```", (root / "docs/python.md").read_text(), re.DOTALL | re.MULTILINE
    )
    Path("manual.py").write_text("\n".join(it for it in blocks if "Client(" not in it))
    names = runpy.run_path("manual.py")
    assert names["airspace"].check("route.plan")
    assert doctest.testmod(wideberth) == (0, 3)


def test_the_example_runs(root, capsys):
    runpy.run_path(str(root / "examples/python/plan.py"))
    assert "clear: " in capsys.readouterr().out
    assert Path("route.svg").exists()
