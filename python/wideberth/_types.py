"""Options and results. Generated from the Rust types by:

REGENERATE=1 cargo test --features schema --bin wideberth bindings
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NotRequired, TypeAlias, TypedDict

# fmt: off


Airframe: TypeAlias = Literal["rotor", "wing", "vtol"]
"""How an aircraft stays up, which decides how it takes off, turns, waits and lands."""


Wind: TypeAlias = tuple[float, float]
"""A steady wind. JSON gives it as its direction and its speed."""


class RuleSettings(TypedDict, total=False):
    """What a flight is checked against."""

    airframe: Airframe | None
    """The kind of aircraft. Without it, what a mission says; a planned flight is then a rotor's."""
    allow: str | Sequence[str]
    """The identifiers, names, classes or restrictions of the zones that may be entered."""
    battery: float | None
    """The watt hours in its battery."""
    caution: str | Sequence[str]
    """Those of the zones that are costly instead of forbidden."""
    clear_returns: bool
    """Whether a return after a lost link must be clear from every point, and keep the reserve."""
    climb_power: float | None
    """The watts in its fastest climb. Without them, a third more than the greater of the other two."""
    climb_rate: float | None
    """Its fastest climb; 2.5 by default."""
    cruise_power: float | None
    """The watts that it draws in cruise."""
    depart: datetime | str | None
    """When the flight leaves. Without it, every zone is active."""
    descent_rate: float | None
    """Its fastest descent; 1.5 by default."""
    drone: str | None
    """The DJI aircraft that a `.kmz` file is for, such as `m3e`."""
    endurance: float | None
    """Its longest flight."""
    geoid: float | None
    """The geoid's height above the ellipsoid. Without it, EGM96's."""
    ground: float | None
    """The altitude of the ground, if it is level."""
    home: tuple[float, float] | None
    """Where a mission takes off that holds no home, as DJI's and Litchi's do not."""
    hover_power: float | None
    """The watts in a hover. Without them, a rotor's in cruise."""
    launch_heading: float | None
    """The heading on which a wing is launched. Without it, any."""
    margin: float
    """The least distance from every zone that has no margin of its own."""
    margin_for: dict[str, float]
    """The margins of zones by identifier, name, class, restriction or file. The widest wins."""
    max_height: float | None
    """The greatest height above the ground; 120 with terrain."""
    min_height: float | None
    """The least height above the ground; 30 with terrain."""
    pressure_allowance: float
    """How far air pressure may move a flight level."""
    reserve: float | None
    """The percentage of its battery and its endurance that must be left on landing; 20 with a battery."""
    return_height: float | None
    """The height above take-off at which it is set to return. Without it, the autopilots' defaults."""
    slack: float
    """How early or late it may leave."""
    speed: float | None
    """The airspeed that it can hold; 10 by default."""
    turn_radius: float | None
    """Its tightest turn on wings. Alone, it makes the aircraft a wing."""
    vertical_margin: float
    """The least distance over or under a zone."""
    wind: Wind | None
    """A steady wind."""


PlannerName: TypeAlias = Literal["exact", "rrt", "random-walk", "q-learning", "epsilon-greedy", "sarsa", "dqn", "prioritised-sweeping", "dqn-local", "dqn-rays"]
"""A planner among fixed zones."""


class PlanSettings(TypedDict, total=False):
    """What only planning uses."""

    caution_cost: float
    """How many metres of plain flight one costly metre is worth."""
    caution_ring: float
    """The width of a costly ring outside the margin of every zone."""
    fence_bytes: int | None
    """The most bytes that ArduPilot may need for it; 560 by default, unless there are over 64 points."""
    fence_points: int
    """The most points in a geofence; 0 for none."""
    glide_slope: float | None
    """The steepest slope on which a wing lands; 5 by default."""
    height: float
    """The flight's height: above take-off, or above the ground where there is a band."""
    land_at_goal: bool
    """Whether it lands at the goal before it flies back."""
    landing_heading: float | None
    """The heading on which a wing lands. Without it, into the wind where there is room."""
    planner: PlannerName
    """The planner."""
    rally: tuple[float, float] | Sequence[tuple[float, float]]
    """The places other than home where it may land after a lost link."""
    reorder: bool
    """Whether the stops after the start are put in the quickest order."""
    retrace: bool
    """Whether the way back passes the stops again."""
    round_trip: bool
    """Whether it flies back from the goal to the start."""
    seed: int
    """The seed of a planner that uses chance."""
    wait: float
    """How much later than `depart` it may leave, if that makes the flight shorter."""


class RouteWaypoint(TypedDict):
    """A corner of a flight."""

    agl_m: NotRequired[float]
    """Metres above the ground."""
    amsl_m: NotRequired[float]
    """Metres above mean sea level."""
    height_m: NotRequired[float]
    """Metres above the take-off point."""
    lat: NotRequired[float]
    """Degrees north."""
    lon: NotRequired[float]
    """Degrees east."""
    speed_mps: NotRequired[float]
    """A rotor's speed over the ground on the way here, where that is not the cruise speed."""
    time_s: float
    """Seconds from the first waypoint, at steady speeds."""
    x: NotRequired[float]
    """Metres east."""
    y: NotRequired[float]
    """Metres north."""


class Place(TypedDict):
    """A position, as JSON gives it."""

    lat: NotRequired[float]
    """Degrees north."""
    lon: NotRequired[float]
    """Degrees east."""
    x: NotRequired[float]
    """Metres east."""
    y: NotRequired[float]
    """Metres north."""


ConflictKind: TypeAlias = Literal["zone", "fence", "too_low", "too_high", "too_steep", "too_long", "return"]
"""The kinds of `Conflict`."""


class Conflict(TypedDict):
    """One thing wrong with one leg."""

    at: Place
    """Where it happens."""
    from_item: int
    """The item that the leg begins at; 0 is home."""
    kind: ConflictKind
    """What is wrong."""
    leg: int
    """The leg's number, from 1."""
    message: str
    """The leg and the fault, in words."""
    to_item: int
    """The item that makes the vehicle fly it."""
    zone: str | None
    """The identifier of the zone or fence, if one is at fault."""


class Unfollowed(TypedDict):
    """A step whose path cannot be known."""

    item: int
    """The step's number; 0 stands for the whole plan."""
    reason: str
    """Why."""


Unchecked: TypeAlias = Literal["zones", "ground", "airframe", "endurance", "landing", "lost_link", "home", "finish"]
"""Something that a result does not vouch for."""


class Crossed(TypedDict):
    """A zone under or over a flight."""

    name: str
    """Its name."""
    over_m: NotRequired[float]
    """The least by which the flight is over its ceiling, in metres, where it passes over."""
    reason: str
    """`caution`, `allowed`, `permit`, `no restriction`, `over or under` or `not active`."""
    under_m: NotRequired[float]
    """The least by which it is under its floor, where it passes under."""
    zone: str
    """Its identifier."""


class Terms(TypedDict):
    """What the zone data and the permits say about entering a zone."""

    conditions: str
    """The publisher's message and conditions; may be empty."""
    contact: str
    """Whom to ask, and how; may be empty."""
    permit: str | None
    """The permits that open it, each with its limits."""
    zone: str
    """Its identifier."""


class Return(TypedDict):
    """A stretch of a flight from which the straight return is in conflict."""

    at: Place
    """Where it begins."""
    from_m: float
    """Where it begins, in metres along the flight."""
    target: Place
    """Where the return from there leads."""
    to_m: float
    """Where it ends."""
    zone: str | None
    """The identifier of the zone that the return meets. Without one, it meets the ground."""


class Reserve(TypedDict):
    """Shares of a full charge, from 0 to 1, at the slowest that the flight can be flown."""

    after_worst_return: float | None
    """The least that is left after any return; below 0 if it cannot get back."""
    on_landing: float
    """What is left on landing."""
    required: float
    """What must be left."""


class Hold(TypedDict):
    """A wait at a waypoint."""

    at: Place
    """Where."""
    distance_m: float
    """Metres from the start."""
    seconds: float
    """For how long."""


class Fenced(TypedDict):
    """An outline that the fence covers."""

    distance_m: float
    """The outline's distance from the flight, in metres."""
    points: int
    """The points spent on it."""
    zone: str
    """The zone's identifier."""


Omission: TypeAlias = Literal["crossed", "too_close", "no_points"]
"""Why a zone has no fence."""


class LeftOut(TypedDict):
    """A near zone that the fence does not cover."""

    reason: Omission
    """Why."""
    zone: str
    """The zone's identifier."""


class Change(TypedDict):
    """One thing that a repair did."""

    added_m: NotRequired[float]
    """How much longer it is, in metres."""
    change: Literal["rerouted", "moved", "dropped", "unfolded", "fenced"]
    fenced: NotRequired[list[Fenced]]
    """What they cover, nearest first."""
    from_item: NotRequired[int]
    """The item that it begins at; 0 is home."""
    item: NotRequired[int]
    left_out: NotRequired[list[LeftOut]]
    """The near zones that have no fence."""
    lowered_m: NotRequired[float]
    """The most that it lies below them."""
    moved_m: NotRequired[float]
    """How far, in metres."""
    pattern: NotRequired[str]
    """Its kind."""
    points: NotRequired[int]
    """Their corners, with one more for each circle."""
    raised_m: NotRequired[float]
    """The most that it now lies above the leg's own heights, in metres."""
    to_item: NotRequired[int]
    """The item that it leads to; the same, for the return after the last item."""
    waypoints: NotRequired[int]
    """How many waypoints were added."""
    zone: NotRequired[str]
    zones: NotRequired[list[str]]
    """The zones and fences that it was in conflict with."""
