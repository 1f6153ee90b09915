"""Motion filters that predict where other traffic will be, so that a drone can stay clear of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._convert import Floats, floats
from .errors import BadInput

__all__ = ["Estimate", "Filter", "Model", "Track", "design", "run"]


@dataclass(frozen=True)
class Model:
    """A method with its noise model."""

    method: Literal["adaptive", "kalman", "alpha-beta", "smoothing"] = "adaptive"
    """`adaptive` follows turns and tunes itself. The last two need `alpha`."""
    noise: float | None = None
    """A measurement's standard deviation on each axis; by default 10."""
    manoeuvre: float | None = None
    """The standard deviation of the change in velocity over one second; by default 4."""
    alpha: float | None = None
    """The position gain."""
    beta: float | None = None
    """The velocity gain of `alpha-beta`; by default α² / (2 - α)."""
    gate: float | None = _native.GATE
    """A measurement this many standard deviations off is doubted; with None, none is."""

    def __post_init__(self) -> None:
        self._tuning()

    def _tuning(self) -> _native.Tuning:
        gains = self.alpha, self.beta
        return _native.Tuning(self.method, *gains, self.noise, self.manoeuvre, self.gate)


_USUAL = Model()


class Estimate(NamedTuple):
    """Where an object is expected at one time. `sigma` is the position's, on each axis."""

    time: float
    position: list[float]
    velocity: list[float]
    sigma: list[float]


class Filter:
    """Follows one object in 1, 2 or 3 dimensions of any one unit, such as metres or pixels."""

    def __init__(self, model: Model = _USUAL) -> None:
        self._tuning = model._tuning()
        self._native: _native.Filter | None = None

    def update(self, time: float, position: Sequence[float] | NDArray[Any]) -> bool:
        """Takes a measurement, later than the last, and says whether it was believed.

        An outlier is ignored unless later measurements bear it out. An error changes nothing.
        """
        if self._native is not None:
            return self._native.update(time, position)
        self._native = _native.Filter(self._tuning, time, position)
        return True

    def predict(self, time: float | None = None) -> Estimate:
        """The estimate at `time`, or at the latest believed measurement if that is later."""
        if self._native is None:
            raise BadInput("there is nothing to predict from\nhint: call update first")
        return Estimate(*self._native.predict(time))


@dataclass(frozen=True, eq=False)
class Track:
    """A row for each measurement. Positions have the columns that were given."""

    position: Floats
    """The filtered position."""
    velocity: Floats
    """Metres a second east and north, and up if there are altitudes."""
    sigma_m: Floats
    """The position's standard deviation on each level axis."""
    ahead: Floats
    """The predicted position."""
    ahead_sigma_m: Floats
    """Its standard deviation on each level axis, as the command's `pred_sigma_m`."""
    outlier: NDArray[np.bool_]
    """Which measurements were not believed when they came."""
    ahead_radius_m: Floats
    """The radius of the prediction's 95% circle, calibrated on the errors so far."""


def run(
    times: ArrayLike,
    positions: ArrayLike,
    model: Model = _USUAL,
    *,
    planar: bool,
    ahead: float = 10.0,
) -> Track:
    """Filters a whole recording, and predicts `ahead` seconds from each measurement.

    `times` are rising seconds. A row of `positions` is `x, y` if `planar`, or else `lat, lon`,
    and may end with an altitude, which is NaN where it is unknown.
    """
    if np.asarray(times).dtype.kind in "mM":
        raise BadInput("`times` are seconds\nhint: (times - times[0]) / np.timedelta64(1, 's')")
    times, positions = floats("times", times), floats("positions", positions)
    if times.ndim != 1 or positions.shape not in ((len(times), 2), (len(times), 3)):
        raise BadInput(
            "`times` and `positions` must have the shapes (n,) and (n, 2) or (n, 3), "
            f"not {times.shape} and {positions.shape}"
        )
    axes = positions.shape[1]
    fixes = np.full((len(times), 4), np.nan)
    fixes[:, 0], fixes[:, 1 : 1 + axes] = times, positions
    states = model._tuning().replay(fixes, planar, ahead)
    now, velocity, sigma, later, circle, outlier = np.hsplit(states, [3, 6, 7, 10, 12])
    return Track(
        position=now[:, :axes],
        velocity=velocity[:, :axes],
        sigma_m=sigma[:, 0],
        ahead=later[:, :axes],
        ahead_sigma_m=circle[:, 0],
        outlier=outlier[:, 0] > 0,
        ahead_radius_m=circle[:, 1],
    )


def design(
    *,
    alpha: float | None = None,
    beta: float | None = None,
    noise: float = 1.0,
    manoeuvre: float | None = None,
    period: float = 1.0,
    window: float | None = None,
    sigmas: float = 3.0,
) -> dict[str, Any]:
    """An α-β filter's gains, variances and lag, as `wideberth filter design --json` gives them.

    Without `alpha`, the gains are those that need the smallest window for an object whose
    acceleration is `manoeuvre`.
    """
    if alpha is None and (manoeuvre is None or beta is not None):
        raise BadInput("give `alpha` and perhaps `beta`, or else `manoeuvre` and `noise`")
    conditions = noise, period, manoeuvre or 0.0, sigmas
    figures: dict[str, Any] = json.loads(_native.design_filter(alpha, beta, conditions, window))
    return figures
