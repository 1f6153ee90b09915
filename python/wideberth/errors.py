"""The exceptions and the warning that wideberth raises."""

import json
import warnings
from collections.abc import Iterable, Sequence
from typing import ClassVar

from ._types import Terms

_CLASSES: dict[str, type["Error"]] = {}


class Error(Exception):
    """Any failure. Positions are `(lat, lon)`, or `(x, y)` in a planar airspace."""

    status: ClassVar[str]
    """The word for this failure in a batch, and in the command's JSON."""
    at: tuple[float, float] | None = None
    """Where it happens."""
    zones: Sequence[str] = ()
    """The identifiers of the zones at fault."""
    needs: Sequence[str] = ()
    """The identifiers of all the zones that must be allowed for a route to exist."""
    terms: Sequence[Terms] = ()
    """The conditions and contacts of those zones."""
    nearest_clear: tuple[float, float] | None = None
    """For a blocked stop, the nearest position that is clear."""

    def __init_subclass__(cls) -> None:
        if "status" in vars(cls):
            _CLASSES.setdefault(cls.status, cls)


class BadInput(Error, ValueError):
    """A file, an option or a position cannot be used."""

    status = "bad_input"


class FileError(BadInput, OSError):
    """A file cannot be read or written."""

    status = "file"


class InternalError(Error, RuntimeError):
    """A bug in wideberth. No result was given, and the interpreter is unharmed."""

    status = "internal"


class NoRoute(Error):
    """The input is sound, and no route was found."""


class Blocked(NoRoute):
    """A stop is within a zone or its margin."""


class StartBlocked(Blocked):
    """The start is within a zone or its margin."""

    status = "start_blocked"


class StopBlocked(Blocked):
    """A stop on the way is within a zone or its margin."""

    status = "stop_blocked"


class GoalBlocked(Blocked):
    """The goal is within a zone or its margin."""

    status = "goal_blocked"


class Unreachable(NoRoute):
    """No route exists."""

    status = "unreachable"


class GaveUp(NoRoute):
    """The planner found no route, though one may exist."""

    status = "gave_up"


class BeyondVehicle(NoRoute):
    """The wind, the distance or the slope is more than the vehicle can do."""

    status = "beyond_vehicle"


class WideberthWarning(UserWarning):
    """Something looks like a mistake, or a safe default stands in for unreadable data."""


def _warn(messages: Iterable[str | None]) -> None:
    """Warns at the line that called the caller."""
    for message in filter(None, messages):
        warnings.warn(message, WideberthWarning, stacklevel=3)


def _from_json(text: str) -> Error:
    """The exception for a failure of the compiled module, which calls this."""
    failure = json.loads(text)
    error = _CLASSES.get(failure["status"], NoRoute)(failure["error"])
    error.zones = tuple(failure.get("zones", ()))
    error.needs = tuple(failure.get("needs", ()))
    error.terms = tuple(failure.get("terms", ()))
    for warning in failure.get("warnings", ()):
        error.add_note(f"warning: {warning}")
    for name in ("at", "nearest_clear"):
        if place := failure.get(name):
            keys = ("lat", "lon") if "lat" in place else ("x", "y")
            setattr(error, name, tuple(place[key] for key in keys))
    return error
