"""A day's flights."""

import csv
import io
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict

from . import _convert, _native
from ._convert import FilePath
from ._options import Options
from .errors import BadInput, _warn


class SeparationOptions(TypedDict, total=False):
    """How flights are kept apart. Units are metres and seconds."""

    separation: float | None
    """Two flights must stay this far apart. Without it, they are not compared."""
    separation_time: float
    """They must do so even if one is this much early or late; 60 by default."""
    delay: float
    """How much later a flight may leave, to keep apart from those before it."""


class DayOptions(SeparationOptions, Options, total=False):
    """How flights are kept apart, and the options that their rows leave open."""


class Day:
    """The flights of a table, in its order. It is true if no two come within the separation."""

    def __init__(self, native: _native.Day, inputs: frozenset[str]) -> None:
        self._native, self._inputs = native, inputs
        self.summary: dict[str, Any] = json.loads(native.summary())
        """Everything, as plain data."""
        self.flights: list[dict[str, Any]] = self.summary["flights"]
        """Each `id`, `delay_s` and `status`, and a route's summary or why there is none."""
        self.encounters: list[dict[str, Any]] = self.summary["encounters"]
        """Each two `flights` that come too near, with `distance_m`, `at`, `time` and `lag_s`."""

    def save(self, folder: FilePath, *extensions: str) -> list[Path]:
        """Writes each flight into `folder`, named by its identifier, by default as `.plan`."""
        if self.encounters:
            raise BadInput("some flights come within the separation\nhint: `delay` may part them")
        names = [f"flight.{extension.lstrip('.')}" for extension in extensions or ["plan"]]
        files, omissions = self._native.render(folder, names)
        _warn(dict.fromkeys(omissions))
        if files:
            os.makedirs(folder, exist_ok=True)
            _convert.write(files, self._inputs)
        return [Path(path) for path, _ in files]

    def __bool__(self) -> bool:
        return not self.encounters

    def __repr__(self) -> str:
        return f"<Day of {len(self.flights)} flights with {len(self.encounters)} encounters>"


def as_table(rows: Iterable[Mapping[str, Any]]) -> bytes:
    """Dictionaries, or a pandas table, as CSV."""
    if hasattr(rows, "to_csv"):
        return str(rows.to_csv(index=False)).encode()
    listed, text = list(rows), io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in listed for key in row)))
    writer.writeheader()
    writer.writerows(listed)
    return text.getvalue().encode()
