"""Times each call of the installed Python package on three sizes of input.

Then it sets Python's batch beside the command's, and counts the environments' steps. All times
are CPU times on one thread.
"""

import itertools
import math
import os
import pickle
import resource
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import wideberth
import wideberth.envs
from wideberth import filters

BINARY = Path(__file__).resolve().parents[1] / "target" / "release" / "wideberth"
SIZES = (10, 1_000, 10_000)
SPACING_DEG = 0.02
Calls = dict[str, Callable[[], object]]


def seconds(call: Callable[[], object], least_s: float = 0.1) -> float:
    """The mean time of a call, once it is warm."""
    call()
    count, began = 0, time.process_time()
    for repeats in (2**power for power in itertools.count()):
        for _ in range(repeats):
            call()
        count += repeats
        if time.process_time() - began >= least_s:
            break
    return (time.process_time() - began) / count


def shown(time_s: float) -> str:
    unit, scale = ("s", 1) if time_s >= 1 else ("ms", 1e3) if time_s >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{time_s * scale:.3g}'):g} {unit}"


def made_up_zones(count: int) -> dict[str, Any]:
    """Ragged zones of 32 corners, one to each square of a lattice whose lines stay clear."""
    rng, side = np.random.default_rng(0), math.ceil(math.sqrt(count))
    angles = np.linspace(0, math.tau, 32, endpoint=False)
    features = []
    for index in range(count):
        centre = (15, 47) + SPACING_DEG * (np.array(divmod(index, side)) + 0.5)
        reach = SPACING_DEG * rng.uniform(0.15, 0.35) * rng.uniform(0.8, 1, (32, 1))
        ring = (centre + reach * np.column_stack([np.cos(angles), np.sin(angles)])).round(7)
        geometry = {"type": "Polygon", "coordinates": [[*ring.tolist(), ring[0].tolist()]]}
        features.append({"type": "Feature", "properties": {"id": index}, "geometry": geometry})
    return {"type": "FeatureCollection", "features": features}


def calls(size: int, folder: Path) -> Calls:
    """The calls on `size` zones, flights, fixes, environments or cells."""
    zones = made_up_zones(size)
    path = wideberth.load(zones).save(folder / f"{size}.geojson")
    airspace = wideberth.load(path)
    pickled, margins = pickle.dumps(airspace), itertools.cycle([30, 31])
    ends = (47, 15), (47.06, 15.06)
    route = airspace.plan(*ends, ground=0)
    clear = route.render("plan").encode()
    straight = airspace.plan(*ends, allow="UNCLASSIFIED", fence_points=0, ground=0)
    through = straight.render("plan").encode()
    rng = np.random.default_rng(0)
    flights = (47, 15) + SPACING_DEG * rng.integers(0, 4, (2, size, 2))
    times = np.arange(size)
    fixes = rng.normal(size=(size, 2)).cumsum(0)
    side = max(10, round(math.sqrt(size)))
    return {
        "`load` a file (zones)": lambda: wideberth.load(path),
        "`load` a dictionary (zones)": lambda: wideberth.load(zones),
        "`load` and `zones` (zones)": lambda: wideberth.load(path).zones,
        "`__geo_interface__` (zones)": lambda: airspace.__geo_interface__,
        "`save` (zones)": lambda: airspace.save(folder / "zones.geojson"),
        "`pickle.dumps` (zones)": lambda: pickle.dumps(airspace),
        "`pickle.loads` (zones)": lambda: pickle.loads(pickled),
        "`plan`, 8 km (zones)": lambda: airspace.plan(*ends),
        "`plan` with new options (zones)": lambda: airspace.plan(*ends, margin=next(margins)),
        "`check` (zones)": lambda: airspace.check(clear),
        "`repair` (zones)": lambda: airspace.repair(through, drop_blocked=True),
        "`route.save` as `.plan` (zones)": lambda: route.save(folder / "route.plan"),
        "a route's picture (zones)": route._repr_svg_,
        "`batch` (zones and flights)": lambda: airspace.batch(*flights, threads=1),
        "`filters.run` (fixes)": lambda: filters.run(times, fixes, planar=True),
        "`GridMap.generate` (cells)": lambda: wideberth.envs.GridMap.generate(side),
        "grid vector `step` (environments)": vector_step("Grid", size),
        "moving vector `step` (environments)": vector_step("Moving", size),
    }


def vector_step(name: str, count: int) -> Callable[[], object]:
    """A step with random actions, which are drawn beforehand."""
    envs = gymnasium.make_vec(f"wideberth/{name}-v0", count)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = itertools.cycle([envs.action_space.sample() for _ in range(97)])
    return lambda: envs.step(next(actions))


def single_step(name: str) -> Callable[[], object]:
    env = gymnasium.make(f"wideberth/{name}-v0")
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = itertools.cycle([env.action_space.sample() for _ in range(97)])
    return lambda: any(env.step(next(actions))[2:4]) and env.reset()


def small_calls() -> Calls:
    follower, clock = filters.Filter(filters.Model("kalman")), itertools.count()
    pictured = gymnasium.make("wideberth/Moving-v0", render_mode="rgb_array")
    pictured.reset(seed=0)
    return {
        "Kalman `update`": lambda: follower.update(next(clock), (1.0, 2.0)),
        "Kalman `predict`": follower.predict,
        "`filters.design`": lambda: filters.design(manoeuvre=3),
        "grid `step`, with Gymnasium's wrappers": single_step("Grid"),
        "moving `step`, with Gymnasium's wrappers": single_step("Moving"),
        "moving `render`": pictured.render,
    }


def batch_beside_command(world: Path, queries: Path) -> tuple[float, float]:
    """The best of five runs of each, from the files to the lengths."""

    def python() -> float:
        began = time.process_time()
        flights = np.loadtxt(queries, delimiter=",", skiprows=1, usecols=range(4))
        wideberth.load(world, planar=True).batch(flights, margin=0, threads=1)
        return time.process_time() - began

    def command() -> float:
        began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        line = ["batch", str(queries), f"--zones={world}", "--planar", "--margin=0", "--threads=1"]
        subprocess.run([BINARY, *line], check=True, stdout=subprocess.DEVNULL)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began

    runs = [(python(), command()) for _ in range(5)]
    return min(run[0] for run in runs), min(run[1] for run in runs)


def table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] + ["---:"] * (len(header) - 1), *rows]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def main() -> None:
    warnings.simplefilter("ignore", wideberth.WideberthWarning)
    with tempfile.TemporaryDirectory() as folder:
        columns = [
            {name: shown(seconds(call)) for name, call in calls(size, Path(folder)).items()}
            for size in SIZES
        ]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    table(["Call (what is counted)", *(f"{size:,}" for size in SIZES)], rows)
    table(["Call", "Time"], [[name, shown(seconds(call))] for name, call in small_calls().items()])

    rows = []
    for count in (16, 64, 256, 4096):
        rates = (count / seconds(vector_step(name, count), 0.3) for name in ("Grid", "Moving"))
        rows.append([f"{count:,}", *(f"{rate / 1e6:.3g}" for rate in rates)])
    table(["Environments", "Grid, million steps/s", "Moving, million steps/s"], rows)

    rows = []
    for name in ("nyc_130", "monaco_1000", "monaco_10000"):
        world = Path(os.environ["WIDEBERTH_DATA"]) / "worlds" / f"{name}.geojson"
        python_s, command_s = batch_beside_command(world, world.with_suffix(".csv"))
        rows.append([name, shown(python_s), shown(command_s), f"{python_s / command_s:.2f}"])
    table(["Batch of 1,000", "Python", "Command", "Ratio"], rows)


if __name__ == "__main__":
    main()
