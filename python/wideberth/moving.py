"""Flying among moving obstacles: the shipped policies, `compare` and `simulate`.

These are simulations, and no detect-and-avoid system for a real aircraft.
"""

import dataclasses
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _convert, _native, _options
from ._airspace import Airspace
from ._convert import FilePath, Position
from .errors import BadInput, _warn

__all__ = ["METHODS", "Agent", "Comparison", "Flight", "Policy", "Scenes", "compare", "simulate"]

Array: TypeAlias = NDArray[np.float32]

Agent: TypeAlias = Callable[[Array], ArrayLike]
"""Turns an observation of `Moving-v0` into its action. If it has a `reset`, each flight calls it."""

METHODS = tuple(_native.moving_methods())
"""The rows of `wideberth compare moving`."""


def _json(values: Mapping[str, Any]) -> str:
    pairs = (f'"{name}":{_options._json(name, value)}' for name, value in values.items())
    return "{" + ",".join(pairs) + "}"


@dataclasses.dataclass(frozen=True)
class Scenes:
    """What makes the scenes in the unit square easy or hard. `Scenes.named` makes one."""

    count: int
    """How many circles move."""
    speed_ratio: float
    """The speed of the fastest over the drone's."""
    acceleration: float | None
    """The drone's largest, in top speeds a second. With None it turns on the spot."""
    noise: float
    """The standard deviation of a range or a position, in sides of the square."""
    dropout: float
    """The share of steps at which the scan and the reports are lost."""
    occlusion: bool
    """Whether a circle behind another is hidden from the planners too."""

    def __post_init__(self) -> None:
        _native.check_scenes(_encoded(self))

    @classmethod
    def named(cls, name: Literal["standard", "hard"] = "standard", **changes: Any) -> Self:
        """The scenes of `--scenes`, with `changes`."""
        return cls(**json.loads(_native.named_scenes(name)) | changes)


def _encoded(scenes: Scenes | str) -> str:
    if isinstance(scenes, Scenes):
        return _json(dataclasses.asdict(scenes))
    return _native.named_scenes(scenes)


def _observed(numbers: Array, own_motion: bool) -> Array:
    """Observations with or without their last two numbers, the drone's own last move."""
    return numbers if own_motion else np.ascontiguousarray(numbers[..., : _native.RAYS + 1])


class Policy:
    """A network, with the shipped weights or those of `model`, as an agent.

    It takes the observations of `Moving-v0` with `own_motion=True`. Reset it before each flight.
    """

    own_motion = True

    def __init__(self, name: str = "cnn-lstm", model: FilePath | None = None) -> None:
        self._native = _native.MovingPolicy(name, model)

    def reset(self) -> None:
        """Forgets the last flight."""
        self._native.reset()

    def __call__(self, observation: ArrayLike) -> Array:
        numbers = _convert.floats("observation", observation)
        if numbers.shape != (_native.RAYS + 3,) or not np.isfinite(numbers).all():
            raise BadInput(
                f"a policy takes {_native.RAYS + 3} finite numbers, and got the shape "
                f"{numbers.shape}\nhint: make the environment with `own_motion=True`"
            )
        return np.array(self._native.act(numbers.tolist()), dtype=np.float32)


def _kind(path: FilePath, known: Iterable[str]) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in known:
        raise BadInput(f"cannot write {path}: end its name in .{', .'.join(known)}")
    return kind


class Comparison:
    """The table of `compare`. Printing it shows the table."""

    def __init__(self, native: _native.MovingComparison) -> None:
        self._native = native
        rows = json.loads(native.render("json"))["methods"]
        self.scores: dict[str, dict[str, Any]] = {row["name"]: row for row in rows}
        """Each row by its name, with the keys of `compare moving --json`."""

    def __str__(self) -> str:
        return self._native.render("text")

    def save(self, path: FilePath) -> Path:
        """Writes the report (`.html`) or the scores (`.json`, `.csv`, `.md`)."""
        text = self._native.render(_kind(path, ("html", "json", "csv", "md")))
        return _convert.write([(path, text.encode())], frozenset())


def _add_agent(table: _native.MovingComparison, name: str, agent: Agent) -> None:
    own_motion = getattr(agent, "own_motion", False)

    def act(observation: Array) -> list[float]:
        action = _convert.floats("an action", agent(_observed(observation, own_motion)))
        if action.shape != (2,) or not np.isfinite(action).all():
            raise BadInput(f"{name} must return two finite numbers, not {action}")
        return [float(share) for share in action]

    table.add_agent(name, getattr(agent, "reset", lambda: None), act)


def compare(
    agents: Mapping[str, Agent] | None = None,
    *,
    methods: Iterable[str] = METHODS,
    models: Mapping[str, FilePath] | None = None,
    scenes: Scenes | str = "standard",
    trials: int = 300,
    seed: int = 0,
) -> Comparison:
    """Scores `methods` and your `agents` on the same scenes, as `wideberth compare moving` does.

    An agent whose attribute `own_motion` is true gets the observations of `own_motion=True`.
    `models` gives a network's name the file or folder that `train` wrote for it.
    """
    agents, models = agents or {}, models or {}
    methods = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    for name in methods:
        if name not in METHODS:
            raise BadInput(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    for name in agents.keys() & METHODS:
        raise BadInput(f"{name} is the name of a built-in method: give your agent another")
    for name in models:
        if f"{name}+safety" not in METHODS or not {name, f"{name}+safety"} & set(methods):
            raise BadInput(f"`models` names {name!r}, which is no network among `methods`")
    trials, seed = _convert.whole("trials", trials), _convert.whole("seed", seed)
    table = _native.MovingComparison(_encoded(scenes), trials, seed)
    for name in methods:
        table.add(name, models.get(name.removesuffix("+safety")))
    for name, agent in agents.items():
        _add_agent(table, name, agent)
    return Comparison(table)


class Flight:
    """The result of `simulate`. It is true if the drone arrived and kept its separation."""

    def __init__(
        self, report: str, words: str, files: Mapping[str, str], inputs: frozenset[str]
    ) -> None:
        self._words, self._files, self._inputs = words, {**files, "json": report}, inputs
        self.report: dict[str, Any] = json.loads(report)
        """All that `simulate --json` prints."""
        self.arrived: bool = self.report["arrived"]
        self.flown_by: str = self.report["flown_by"]
        """The method, then `+guide` and `+safety` if those made moves for it."""
        self.duration_s: float = self.report["duration_s"]
        self.conflicts: list[dict[str, Any]] = self.report["conflicts"]
        self.path: list[dict[str, float]] = self.report["path"]

    def __bool__(self) -> bool:
        return self.arrived and not self.conflicts

    def __str__(self) -> str:
        return self._words

    def save(self, path: FilePath) -> Path:
        """Writes the animation (`.svg`, `.html`), the result (`.json`) or the path (`.csv`)."""
        text = self._files[_kind(path, self._files)]
        return _convert.write([(path, text.encode())], self._inputs)


def simulate(
    start: Position,
    goal: Position,
    *,
    separation: float,
    traffic: FilePath | None = None,
    generate: int | None = None,
    planar: bool | None = None,
    zones: Airspace | None = None,
    margin: float = 30.0,
    allow: Sequence[str] = (),
    planner: str = "space-time",
    model: FilePath | None = None,
    bare: bool = False,
    depart: float | None = None,
    speed: float = 10.0,
    acceleration: float | None = None,
    altitude: float | None = None,
    vertical_separation: float | None = None,
    min_altitude: float | None = None,
    max_altitude: float | None = None,
    climb_rate: float | None = None,
    wind: tuple[float, float] | None = None,
    noise: float = 0.0,
    dropout: float = 0.0,
    camera_range: float | None = None,
    time_limit: float | None = None,
    seed: int = 0,
) -> Flight:
    """Flies through a file of `traffic`, or among `generate` made-up objects, knowing only the past.

    The keywords are the options of `wideberth simulate`. `camera_range` puts the simulated camera
    in place of the reports. A conflict raises nothing.
    """
    if (traffic is None) == (generate is None):
        raise BadInput("give either `traffic` or `generate`")
    if camera_range is not None and (noise or dropout):
        raise BadInput("`noise` and `dropout` are for reports; the camera has its own errors")
    if planar is None:
        planar = zones is not None and zones.planar
    problem, inputs = (
        None,
        _convert.real_paths([] if traffic is None else [_convert.source(traffic)]),
    )
    if zones is not None:
        if zones.planar != planar:
            raise BadInput("the zones and the flight must both be planar, or both geographic")
        rules = {"margin": margin, "allow": allow}
        problem = zones._problem(_options.encode(rules, _options.CHECK_NAMES))
        inputs |= zones._files
    request = {
        "start": _convert.position(start, planar),
        "goal": _convert.position(goal, planar),
        "planar": planar,
        "separation": separation,
        "generate": generate,
        "planner": planner,
        "bare": bare,
        "depart": depart,
        "speed": speed,
        "acceleration": acceleration,
        "altitude": altitude,
        "vertical_separation": vertical_separation,
        "min_altitude": min_altitude,
        "max_altitude": max_altitude,
        "climb_rate": climb_rate,
        "wind": wind,
        "noise": noise,
        "dropout": dropout,
        "camera_range": camera_range,
        "time_limit": time_limit,
        "seed": _convert.whole("seed", seed),
    }
    flight = Flight(*_native.simulate(_json(request), traffic, model, problem), inputs)
    _warn(flight.report["warnings"])
    return flight
