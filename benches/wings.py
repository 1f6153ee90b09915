"""A wing over real hills, beside OMPL's optimal planners.

The flights are seeded ones of 5 to 20 km on whose straight line no heights keep both the band and
the rates. OMPL gets a second of processor time, states that all lie in the band, a compiled check of
each edge every 10 m, and its own simplifier. It plans for a point with no limit on its turns, whereas
wideberth's flights pass the checker as a VTOL's.
"""

import json
import math
import os
import random
import statistics
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray
from ompl import base, geometric, util
from pyproj import Geod
from zones import BINARY, measure

TILE = Path(os.environ["WIDEBERTH_DATA"]).resolve() / "terrain" / "S36E149.hgt.zip"
NORTH, WEST, CELLS = -35.0, 149.0, 1200
SPEED, CLIMB, DESCENT = 18.0, 2.5, 2.0
LEAST_M, MOST_M = 30.0, 120.0
VEHICLE = f"--airframe vtol --speed {SPEED} --descent-rate {DESCENT} --turn-radius 45"
PLANNERS = ["BITstar", "InformedRRTstar", "SORRTstar"]
EARTH = Geod(ellps="WGS84")
# Metres in a cell eastward and southward, at the tile's middle.
CELL_M = (
    EARTH.inv(WEST, NORTH - 0.5, WEST + 1 / CELLS, NORTH - 0.5)[2],
    EARTH.inv(WEST, NORTH - 0.5, WEST, NORTH - 0.5 - 1 / CELLS)[2],
)

Grid = NDArray[np.float64]
# Metres east and south of the tile's corner, and the height above the ground.
State = tuple[float, float, float]
Flight = tuple[State, State]
Function = TypeVar("Function")


def compiled(function: Function) -> Function:
    jit: Any = numba.njit
    return cast("Function", jit(function))


@compiled
def ground_m(grid: Grid, x: float, y: float) -> float:
    x, y = x / CELL_M[0], y / CELL_M[1]
    column, row = min(int(x), CELLS - 1), min(int(y), CELLS - 1)
    east, south = x - column, y - row
    upper = grid[row, column] * (1 - east) + grid[row, column + 1] * east
    lower = grid[row + 1, column] * (1 - east) + grid[row + 1, column + 1] * east
    return float(upper * (1 - south) + lower * south)


@compiled
def is_flyable(grid: Grid, a: State, b: State) -> bool:
    start_m, end_m = ground_m(grid, a[0], a[1]) + a[2], ground_m(grid, b[0], b[1]) + b[2]
    length_m = math.hypot(b[0] - a[0], b[1] - a[1])
    if not -DESCENT * length_m <= (end_m - start_m) * SPEED <= CLIMB * length_m:
        return False
    steps = int(length_m / 10) + 1
    for step in range(1, steps):
        share = step / steps
        under_m = ground_m(grid, a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share)
        if not LEAST_M <= start_m + (end_m - start_m) * share - under_m <= MOST_M:
            return False
    return True


def has_straight_way(grid: Grid, a: State, b: State) -> bool:
    low_m, high_m, length_m = -math.inf, math.inf, math.dist(a, b)
    steps = int(length_m / 10)
    for x, y, _ in np.linspace(a, b, steps + 1):
        under_m, step_s = ground_m(grid, x, y), length_m / steps / SPEED
        low_m = max(low_m - DESCENT * step_s, under_m + LEAST_M)
        high_m = min(high_m + CLIMB * step_s, under_m + MOST_M)
        if low_m > high_m:
            return False
    return True


def flights(grid: Grid, seed: int, count: int) -> list[Flight]:
    rng = random.Random(seed)
    found: list[Flight] = []
    while len(found) < count:
        a, b = ((rng.uniform(1e4, 8e4), rng.uniform(1e4, 1e5), 75.0) for _ in range(2))
        if 5e3 < math.dist(a, b) < 2e4 and not has_straight_way(grid, a, b):
            found.append((a, b))
    return found


def ours(flight: Flight) -> tuple[float | None, float]:
    """The length over the direct line, and the processor time of the whole command in ms."""
    start, goal = (
        f"{NORTH - y / CELL_M[1] / CELLS},{WEST + x / CELL_M[0] / CELLS}" for x, y, _ in flight
    )
    command = [str(BINARY), "plan", "--terrain", str(TILE), "--from", start, "--to", goal, "--json"]
    command += VEHICLE.split()
    result = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if result["status"] != "ok":
        return None, math.nan
    return result["length_m"] / result["direct_m"], measure(command, 3)[1]


def theirs(grid: Grid, flight: Flight, planner: str) -> float | None:
    """The length over the direct line."""

    class Edges(base.MotionValidator):  # type: ignore[misc]
        def checkMotion(self, a: State, b: State) -> bool:
            return is_flyable(grid, (a[0], a[1], a[2]), (b[0], b[1], b[2]))

    space, bounds = base.RealVectorStateSpace(3), base.RealVectorBounds(3)
    direct_m = math.dist(*flight)
    for axis in range(2):
        ends = [end[axis] for end in flight]
        bounds.setLow(axis, max(min(ends) - direct_m / 3, 0))
        bounds.setHigh(axis, min(max(ends) + direct_m / 3, CELLS * CELL_M[axis]))
    bounds.setLow(2, LEAST_M)
    bounds.setHigh(2, MOST_M)
    space.setBounds(bounds)
    setup = geometric.SimpleSetup(space)
    information = setup.getSpaceInformation()
    edges = Edges(information)
    setup.setStateValidityChecker(base.AllValidStateValidityChecker(information))
    information.setMotionValidator(edges)
    states = [space.allocState() for _ in flight]
    for state, end in zip(states, flight, strict=True):
        state[0], state[1], state[2] = end
    setup.setStartAndGoalStates(*states)
    setup.setOptimizationObjective(base.PathLengthOptimizationObjective(information))
    setup.setPlanner(getattr(geometric, planner)(information))
    deadline = time.process_time() + 1
    setup.solve(base.PlannerTerminationCondition(lambda: time.process_time() > deadline))
    if not setup.haveExactSolutionPath():
        return None
    path = setup.getSolutionPath()
    geometric.PathSimplifier(information).reduceVertices(path)
    points = [(state[0], state[1]) for state in path.getStates()]
    return sum(map(math.dist, points, points[1:])) / direct_m


def main(seed: int, count: int) -> None:
    util.setLogLevel(util.LogLevel.LOG_NONE)
    with zipfile.ZipFile(TILE) as archive:
        samples = np.frombuffer(archive.read(archive.namelist()[0]), ">i2")
    grid = samples.reshape(CELLS + 1, CELLS + 1).astype(np.float64)
    chosen = flights(grid, seed, count)
    is_flyable(grid, *chosen[0])
    lengths, times_ms = zip(*map(ours, chosen), strict=True)
    times_ms = tuple(ms for ms in times_ms if not math.isnan(ms))
    print(f"| Of {count} flights | Routes | Where both have one, over the direct line | ms |")
    print("|---|---|---|---|")
    timing = f"{statistics.median(times_ms):.0f} at the median, {max(times_ms):.0f} at worst"
    print(f"| wideberth | {len(times_ms)} | | {timing} |", flush=True)
    for planner in PLANNERS:
        found = [theirs(grid, flight, planner) for flight in chosen]
        both = [pair for pair in zip(found, lengths, strict=True) if all(pair)]
        peer, own = (100 * (statistics.mean(side) - 1) for side in zip(*both, strict=True))
        routes = sum(length is not None for length in found)
        print(f"| {planner} | {routes} | {peer:.1f}%, against {own:.1f}% | 1,000 |", flush=True)


if __name__ == "__main__":
    main(*(map(int, sys.argv[1:]) if sys.argv[1:] else (2027, 40)))
