"""The briefing for a mission."""

import json
from pathlib import Path
from typing import TypedDict

from . import _convert, _native
from ._convert import FilePath
from ._options import RuleOptions
from ._results import Verdict


class VolumeOptions(TypedDict, total=False):
    """What the operational volumes are calculated from. Units are metres, seconds and degrees."""

    size: float
    """The aircraft's largest dimension; 1 by default."""
    top_speed: float | None
    """Its top speed over the ground. Without it, the mission's."""
    geography: float | None
    """How far the flight geography reaches to each side. Without it, 1.5 times the size."""
    gnss_error: float
    """The error of its satellite position; 3 by default."""
    position_error: float
    """How well it keeps a position; 3 by default."""
    map_error: float
    """The error of the map; 1 by default."""
    height_error: float
    """The error of its height; 4 by default."""
    reaction_time: float
    """How long the pilot takes to react; 1 by default."""
    manoeuvre_angle: float | None
    """The pitch at which a rotor stops (45), or the bank at which a wing turns (30)."""
    ballistic: bool
    """Whether a rotor's ground risk buffer is that of a ballistic fall, and not the 1:1 rule's."""


class BriefOptions(VolumeOptions, RuleOptions, total=False):
    """What the volumes are calculated from, and what the mission is checked against."""


class Briefing(Verdict):
    """A verdict with the operational volumes, which are a calculation aid and no approval.

    It is true if the mission is clear and its contingency volume meets no zone. The page saves as
    `.html`, and the volumes as `.kml` or `.geojson`.
    """

    def __init__(self, native: _native.Briefing, inputs: frozenset[str]) -> None:
        super().__init__(json.loads(native.summary()), native.describe())
        self._native, self._inputs = native, inputs
        self.contingency_m: float = self.summary["contingency_m"]
        """How far the contingency volume reaches beyond the flight geography."""
        self.contingency_height_m: float = self.summary["contingency_height_m"]
        """Its height above the ground."""
        self.ground_risk_buffer_m: float = self.summary["ground_risk_buffer_m"]
        """How far the ground risk buffer reaches beyond it."""
        self.contingency_zones: list[str] = self.summary["contingency_zones"]
        """The identifiers of the forbidden zones that it meets."""

    def render(self, extension: str) -> str:
        """The text that `save` would write to a file with this extension."""
        return self._native.render(f"briefing.{extension.lstrip('.')}")

    def save(self, path: FilePath, *more: FilePath) -> Path:
        """Writes the formats that the extensions name, all or none. Gives the first path."""
        files = [(each, self._native.render(each).encode()) for each in (path, *more)]
        return _convert.write(files, self._inputs)

    def __bool__(self) -> bool:
        return self.clear and not self.contingency_zones
