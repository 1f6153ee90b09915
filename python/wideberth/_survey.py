"""Surveys of areas and corridors."""

from typing import Any, NamedTuple, TypedDict

from . import _native
from ._convert import FilePath, Source
from ._options import Options
from ._results import _Flight


class LineOptions(TypedDict, total=False):
    """How the ground is covered. It needs `spacing` or `camera`. Units are metres and degrees."""

    spacing: float | None
    """The distance between lines. Without it, the camera's at `sidelap`."""
    swath: float | None
    """The width that one line covers, by which lines stop short of the edge."""
    photo_spacing: float | None
    """The distance between photos. Without it, the camera's at `overlap`, or else the spacing."""
    camera: FilePath | None
    """A shipped camera's name, or a TOML file."""
    resolution: float | None
    """The centimetres of ground in a pixel, which set the height."""
    overlap: float
    """The percentage that a photo shares with the next; 75 by default."""
    sidelap: float
    """The percentage that it shares with the next line's; 65 by default."""
    direction: float | None
    """The direction of the lines, clockwise from north. Without it, the quickest."""
    crosshatch: bool
    """Whether a second set of lines crosses the first."""
    inside: bool
    """Whether every leg keeps within the area."""


class SurveyOptions(LineOptions, Options, total=False):
    """How the ground is covered, and how the flight is planned and checked."""


class SurveyRequest(NamedTuple):
    sources: list[Source]
    paths: frozenset[str]
    width: float | None
    start: tuple[float, float] | None
    settings: str
    camera: str | None


class Survey(_Flight[SurveyRequest]):
    """A survey that the checker has passed. It saves as a route does.

    If the endurance makes several flights, `field.plan` is saved as `field-1.plan`, `field-2.plan`
    and so on, and the figures are those of all the flights together.
    """

    @staticmethod
    def _make(problem: _native.Problem, request: SurveyRequest) -> _native.Survey:
        sources, _, width, start, settings, camera = request
        return _native.Survey(problem, sources, width, start, settings, camera)

    def _inputs(self) -> frozenset[str]:
        return super()._inputs() | self._request.paths

    @property
    def coverage(self) -> float:
        """The share of the site that lies within half a swath of a line, from 0 to 1."""
        return float(self.summary["coverage"])

    @property
    def photos(self) -> int:
        """How many photos are taken."""
        return int(self.summary["photos"])

    @property
    def flights(self) -> list[dict[str, Any]]:
        """The summary of each flight."""
        flights: list[dict[str, Any]] = self.summary.get("flights", [self.summary])
        return flights
