"""Plans the shortest drone route that stays clear of no-fly zones, checked leg by leg.

>>> import wideberth
>>> route = wideberth.example().plan((47.0, 15.0), (47.045, 15.13), margin=50)
>>> route.clearance_m >= 50
True

`wideberth.filters` has the motion filters, `wideberth.moving` the flights among moving obstacles,
`wideberth.envs` the Gymnasium environments, and `wideberth.cluster` the helpers for Dask.
"""

import sys

from . import cluster, filters, moving
from ._airspace import Airspace, example, load
from ._brief import Briefing, BriefOptions
from ._day import Day, DayOptions
from ._native import VERSION
from ._options import Options, RuleOptions, Terrain
from ._results import Batch, Repair, Route, Verdict
from ._survey import Survey, SurveyOptions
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
from .errors import (
    BadInput,
    BeyondVehicle,
    Blocked,
    Error,
    FileError,
    GaveUp,
    GoalBlocked,
    InternalError,
    NoRoute,
    StartBlocked,
    StopBlocked,
    Unreachable,
    WideberthWarning,
)

__version__ = VERSION

__all__ = [
    "Airspace",
    "BadInput",
    "Batch",
    "BeyondVehicle",
    "Blocked",
    "BriefOptions",
    "Briefing",
    "Change",
    "Conflict",
    "Crossed",
    "Day",
    "DayOptions",
    "Error",
    "FileError",
    "GaveUp",
    "GoalBlocked",
    "Hold",
    "InternalError",
    "NoRoute",
    "Options",
    "Repair",
    "Reserve",
    "Return",
    "Route",
    "RouteWaypoint",
    "RuleOptions",
    "StartBlocked",
    "StopBlocked",
    "Survey",
    "SurveyOptions",
    "Terms",
    "Terrain",
    "Unchecked",
    "Unfollowed",
    "Unreachable",
    "Verdict",
    "WideberthWarning",
    "cluster",
    "example",
    "filters",
    "load",
    "moving",
]

# Those who use Gymnasium expect this import to register the environments. The others should not
# wait for Gymnasium to load.
if sys.modules.get("gymnasium") is not None:
    from . import envs as envs
