"""What an airspace answers. Each `summary` is what the command prints with `--json`."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _convert, _native
from ._convert import FilePath, Floats
from ._options import Encoded
from ._types import (
    Change,
    Conflict,
    Crossed,
    Hold,
    Reserve,
    Return,
    RouteWaypoint,
    Terms,
    Unchecked,
    Unfollowed,
)
from .errors import BadInput, _warn

if TYPE_CHECKING:
    from ._airspace import Airspace

_Checked: TypeAlias = _native.Plan | _native.Repair | _native.Survey
_Request = TypeVar("_Request")


class _Report:
    def __init__(self, summary: dict[str, Any]) -> None:
        self.summary: dict[str, Any] = summary
        """Everything, as plain data."""
        self.clearance_m: float | None = summary["clearance_m"]
        """The least distance from a zone that blocks; None in a conflict, or if none is near."""
        self.zones_crossed: list[Crossed] = summary["zones_crossed"]
        """The zones that a clear flight crosses on the map, each with the reason that it may."""
        self.terms: list[Terms] = summary.get("terms", [])
        """The conditions, contacts and permits of those that it may enter."""
        self.returns: list[Return] = summary.get("returns", [])
        """The stretches from which a return after a lost link is in conflict."""
        self.return_height_m: float | None = summary.get("return_height_m")
        """The least height above take-off at which every return keeps `min_height`."""
        self.reserve: Reserve | None = summary.get("reserve")
        """The share of the charge that is left on landing, and after the worst return."""
        self.unchecked: list[Unchecked] = summary.get("unchecked", [])
        """What was not verified, such as `ground`."""
        self.notes: list[str] = summary["notes"]
        """What was assumed."""
        self.warnings: list[str] = summary["warnings"]
        """What looks like a mistake."""


class _Flight(_Report, ABC, Generic[_Request]):
    def __init__(
        self,
        airspace: "Airspace",
        request: _Request,
        options: Encoded,
        checked: _Checked | None,
        summary: dict[str, Any],
    ) -> None:
        """Stored pickles give these arguments, and their summaries may lack the newer keys."""
        self._airspace, self._request, self._options = airspace, request, options
        if checked is not None:
            self._checked = checked
        super().__init__(summary)
        self.length_m: float = summary["length_m"]
        """The length over the ground."""
        self.duration_s: float = summary["duration_s"]
        """The time from the first waypoint to the last."""
        self.flight_time_s: float | None = summary.get("flight_time_s")
        """The time to expect from take-off to landing; None if the flight has no end."""
        self.waypoints: list[RouteWaypoint] = summary["waypoints"]
        """Each `lat`, `lon` (or `x`, `y`), `time_s`, and `height_m` and `amsl_m` where known."""

    @classmethod
    def _of(cls, airspace: "Airspace", request: _Request, options: Encoded) -> Self:
        checked = cls._make(airspace._problem(options), request)
        return cls(airspace, request, options, checked, json.loads(checked.summary()))

    @staticmethod
    @abstractmethod
    def _make(problem: _native.Problem, request: _Request) -> _Checked: ...

    def _inputs(self) -> frozenset[str]:
        """The files that were read, which no output may replace."""
        return self._airspace._files

    @cached_property
    def _checked(self) -> _Checked:
        """Only the checker makes a flight, so one from a pickle is made again for its files."""
        checked = self._make(self._airspace._problem(self._options), self._request)
        if json.loads(checked.summary())["waypoints"] != self.waypoints:
            raise BadInput("this pickled flight is no longer the one planned\nhint: plan it again")
        return checked

    def render(self, extension: str) -> str:
        """The text that `save` would write to a file with this extension."""
        if extension.lstrip(".").lower() == "kmz":
            raise BadInput("a .kmz file is not text\nhint: use `to_bytes` or `save`")
        return self.to_bytes(extension).decode()

    def to_bytes(self, extension: str) -> bytes:
        """The bytes that `save` would write to a file with this extension."""
        files, omissions = self._checked.render([f"route.{extension.lstrip('.')}"])
        if len(files) > 1:
            raise BadInput("these are several files\nhint: `save` writes each")
        _warn(omissions)
        return files[0][1]

    def save(self, path: FilePath, *more: FilePath) -> Path:
        """Writes the formats that the extensions name, all or none. Gives the first path."""
        files, omissions = self._checked.render((path, *more))
        _warn(omissions)
        return _convert.write(files, self._inputs())

    def __str__(self) -> str:
        return self._checked.describe()

    def __repr__(self) -> str:
        name, count = type(self).__name__, len(self.waypoints)
        return f"<{name} of {self.length_m:,.1f} m in {count} waypoints>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._airspace, self._request, self._options, None, self.summary)


class StopsRequest(NamedTuple):
    """It holds the bytes of a file of stops, since a pickle may outlast that."""

    stops: tuple[str, bytes]
    paths: frozenset[str]
    goal: tuple[float, float] | None


_RouteRequest: TypeAlias = list[tuple[float, float]] | StopsRequest


class Route(_Flight[_RouteRequest]):
    """A route that the checker has passed. In a notebook it draws itself.

    It saves as `.geojson`, `.kml`, `.gpx` or `.svg`; and, if it was planned with `terrain` or
    `ground`, as `.plan`, `.waypoints`, `.fence.waypoints`, `.rally.waypoints`, `.kmz` or `.csv`.
    """

    @staticmethod
    def _make(problem: _native.Problem, request: _RouteRequest) -> _native.Plan:
        if isinstance(request, StopsRequest):
            return problem.plan_stops(*request.stops, request.goal)
        return problem.plan(request)

    def _inputs(self) -> frozenset[str]:
        own = self._request.paths if isinstance(self._request, StopsRequest) else frozenset()
        return super()._inputs() | own

    @property
    def landing_heading_deg(self) -> float | None:
        """The heading on which a wing lands; None for other airframes."""
        return self.summary.get("landing_heading_deg")

    @property
    def depart(self) -> datetime | None:
        """When it leaves, which `wait` may have put off. No file holds this."""
        time: str | None = self.summary.get("depart")
        return datetime.fromisoformat(time) if time else None

    @property
    def holds(self) -> list[Hold]:
        """Where it hovers or circles until a zone ends: each `at`, `distance_m` and `seconds`."""
        holds: list[Hold] = self.summary.get("holds", [])
        return holds

    @property
    def positions(self) -> Floats:
        """A row of `lat, lon` or of `x, y` for each waypoint."""
        if self._airspace.planar:
            return np.array([(point["x"], point["y"]) for point in self.waypoints])
        return np.array([(point["lat"], point["lon"]) for point in self.waypoints])

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A Feature with a LineString, and the heights and times among its properties."""
        feature: dict[str, Any] = json.loads(self.render("geojson"))["features"][0]
        return feature

    def _repr_svg_(self) -> str:
        return self.render("svg")


class RepairRequest(NamedTuple):
    """It holds the mission's bytes, since a pickle may outlast the file."""

    mission: tuple[str, bytes]
    paths: frozenset[str]
    drop_blocked: bool
    add_fence: bool


class Repair(_Flight[RepairRequest]):
    """A repaired mission that the checker has passed.

    It saves as a route does. Its picture shows the old route too.
    """

    @staticmethod
    def _make(problem: _native.Problem, request: RepairRequest) -> _native.Repair:
        return problem.repair(request.mission, request.drop_blocked, request.add_fence)

    def _inputs(self) -> frozenset[str]:
        return super()._inputs() | self._request.paths

    @property
    def changes(self) -> list[Change]:
        """What was rerouted, moved, dropped, unfolded or fenced."""
        changes: list[Change] = self.summary["changes"]
        return changes


class Verdict(_Report):
    """The check of a mission. It is true if the mission is clear."""

    def __init__(self, summary: dict[str, Any], words: str) -> None:
        super().__init__(summary)
        self._words = words
        self.clear: bool = summary["clear"]
        """Whether every item could be followed, and none is in conflict."""
        self.conflicts: list[Conflict] = summary["conflicts"]
        """Each `leg`, `zone`, `kind`, `at` and `message`."""
        self.unfollowed: list[Unfollowed] = summary["unfollowed"]
        """The items whose path cannot be known."""
        self.duration_s: float | None = summary["duration_s"]
        """The time to expect from take-off to landing; None if the flight has no end."""

    def __str__(self) -> str:
        return self._words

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
