"""What an airspace answers. Each `summary` is what the command prints with `--json`."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _convert, _native
from ._convert import FilePath, Floats
from ._options import Encoded
from .errors import BadInput, Error, _warn

if TYPE_CHECKING:
    from ._airspace import Airspace


class _Report:
    def __init__(self, summary: dict[str, Any], words: str) -> None:
        self._words = words
        self.summary: dict[str, Any] = summary
        """Everything, as plain data."""
        self.clearance_m: float | None = summary["clearance_m"]
        """The least distance from a zone that blocks; None in a conflict, or if none is near."""
        self.notes: list[str] = summary["notes"]
        """What was assumed."""
        self.unchecked: list[str] = summary.get("unchecked", [])
        """What was not verified, such as `ground`."""
        self.warnings: list[str] = summary["warnings"]
        """What looks like a mistake."""

    def __str__(self) -> str:
        return self._words


class _Flight(_Report):
    def __init__(self, summary: dict[str, Any], words: str, inputs: frozenset[str]) -> None:
        super().__init__(summary, words)
        self._inputs = inputs
        self.length_m: float = summary["length_m"]
        """The length over the ground."""
        self.duration_s: float = summary["duration_s"]
        """The time from the first waypoint to the last."""
        self.waypoints: list[dict[str, float]] = summary["waypoints"]
        """Each `lat`, `lon` (or `x`, `y`), `time_s`, and `height_m` and `amsl_m` where known."""

    def _file(self, path: FilePath) -> tuple[str, list[str]]:
        """The text for `path`, and warnings of what that leaves out."""
        raise NotImplementedError

    def _text(self, path: FilePath) -> str:
        text, omissions = self._file(path)
        _warn(omissions, stacklevel=4)
        return text

    def _checkable(self) -> _native.Flight | _convert.Source:
        return _convert.source(self.render("plan").encode())

    def render(self, extension: str) -> str:
        """The text that `save` would write to a file with this extension."""
        return self._text(f"route.{extension.lstrip('.')}")

    def save(self, path: FilePath) -> Path:
        """Writes the format that the extension names. A failure leaves the old file whole."""
        return _convert.write(path, self._text(path), self._inputs)

    def __repr__(self) -> str:
        name, count = type(self).__name__, len(self.waypoints)
        return f"<{name} of {self.length_m:,.1f} m in {count} waypoints>"


class Route(_Flight):
    """A route that the checker has passed. In a notebook it draws itself.

    It saves as `.geojson`, `.kml`, `.gpx` or `.svg`; and, if it was planned with `terrain` or
    `ground`, as `.plan`, `.waypoints` or `.fence.waypoints`.
    """

    def __init__(
        self,
        airspace: "Airspace",
        stops: list[tuple[float, float]],
        options: Encoded,
        plan: _native.Plan | None,
        summary: dict[str, Any],
    ) -> None:
        super().__init__(summary, "", airspace._files)
        self._airspace, self._stops, self._options = airspace, stops, options
        if plan is not None:
            self._plan = plan

    @cached_property
    def _plan(self) -> _native.Plan:
        """Only the checker makes a route, so one from a pickle is planned again for its files."""
        plan, summary = self._airspace._problem(self._options).plan(self._stops)
        if json.loads(summary)["waypoints"] != self.waypoints:
            raise BadInput("this pickled route is no longer the one planned\nhint: plan it again")
        return plan

    @property
    def positions(self) -> Floats:
        """A row of `lat, lon` or of `x, y` for each waypoint."""
        first, second = ("x", "y") if self._airspace.planar else ("lat", "lon")
        return np.array([(point[first], point[second]) for point in self.waypoints])

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A Feature with a LineString, and the heights and times among its properties."""
        feature: dict[str, Any] = json.loads(self.render("geojson"))["features"][0]
        return feature

    def _file(self, path: FilePath) -> tuple[str, list[str]]:
        return self._plan.render(path)

    def _checkable(self) -> _native.Flight:
        return self._plan.flight()

    def _repr_svg_(self) -> str:
        return self.render("svg")

    def __str__(self) -> str:
        return self._plan.describe()

    def __reduce__(self) -> tuple[Any, ...]:
        return Route, (self._airspace, self._stops, self._options, None, self.summary)


class Repair(_Flight):
    """A repaired mission that the checker has passed. It saves as `.plan` or `.waypoints`."""

    def __init__(
        self,
        summary: dict[str, Any],
        words: str,
        flight: _native.Flight,
        files: dict[str, tuple[str, list[str]] | Error],
        inputs: frozenset[str],
    ) -> None:
        super().__init__(summary, words, inputs)
        self._flight: _native.Flight | None = flight
        self._files = files
        self.changes: list[dict[str, Any]] = summary["changes"]
        """What was rerouted, dropped, unfolded or fenced."""

    def _file(self, path: FilePath) -> tuple[str, list[str]]:
        name = Path(path).name.lower()
        file = next((it for kind, it in self._files.items() if name.endswith(f".{kind}")), None)
        if isinstance(file, tuple):
            return file
        raise file or BadInput(f"cannot write {path}: a repaired mission is .plan or .waypoints")

    def _checkable(self) -> _native.Flight | _convert.Source:
        return self._flight or super()._checkable()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_flight": None}


class Verdict(_Report):
    """The check of a mission. It is true if the mission is clear."""

    def __init__(self, summary: dict[str, Any], words: str) -> None:
        super().__init__(summary, words)
        self.clear: bool = summary["clear"]
        """Whether every item could be followed, and none is in conflict."""
        self.conflicts: list[dict[str, Any]] = summary["conflicts"]
        """Each `leg`, `zone`, `kind`, `at` and `message`."""
        self.unfollowed: list[dict[str, Any]] = summary["unfollowed"]
        """The items whose path cannot be known."""
        self.duration_s: float | None = summary["duration_s"]
        """The time to expect from take-off to landing; None if the flight has no end."""

    def __bool__(self) -> bool:
        return self.clear

    def __repr__(self) -> str:
        counts = f"{len(self.conflicts)} conflicts, {len(self.unfollowed)} items not checked"
        return f"<Verdict: {'clear' if self.clear else f'NOT clear, {counts}'}>"


@dataclass(frozen=True, eq=False)
class Batch:
    """A row for each flight, in the order given. `vars(batch)` has the columns by name."""

    status: NDArray[np.str_]
    """`ok`, or the `status` of the exception that `plan` would raise."""
    length_m: Floats
    """The checked route's length; NaN where there is none."""
    search_s: Floats
    """The time of the search, without the shared preparation and the checker."""

    @property
    def ok(self) -> NDArray[np.bool_]:
        """Which flights have a route."""
        return ~np.isnan(self.length_m)

    def __len__(self) -> int:
        return len(self.status)
