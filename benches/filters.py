"""FilterPy's Kalman filter beside ours, and the predictions' errors and circles on real tracks."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from filterpy.common import kinematic_kf

ROOT = Path(__file__).resolve().parents[1]
STEPS = 20_000


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def filterpy_rate() -> float:
    peer = kinematic_kf(dim=2, order=1, dim_z=2)
    fixes = np.random.default_rng(1).normal(size=(STEPS, 2))
    start = time.process_time()
    for fix in fixes:
        peer.predict()
        peer.update(fix)
    return STEPS / (time.process_time() - start)


def scores(path: Path, *options: str) -> Any:
    command = ["filter", "run", str(path), *options, "--json"]
    return json.loads(output(ROOT / "target/release/wideberth", *command))["horizons"]


def print_errors(flights: list[Path]) -> None:
    print("| Error at 10 s, filter / last two fixes | Mean, m | Median, m | RMS, m |")
    print("|---|---|---|---|")
    for path in flights:
        score = scores(path, "--horizons", "10")[0]
        ours, plain = score["filter"], score["two_fixes"]
        print(f"| {path.stem} |", " | ".join(f"{ours[k]:.1f} / {plain[k]:.1f}" for k in ours), "|")


def print_coverage(paths: list[Path]) -> None:
    print("\n| Within the 95% circle, `adaptive` / `kalman` | 2 s | 10 s | 30 s |")
    print("|---|---|---|---|")
    for path in paths:
        runs = [scores(path, "--horizons=2,10,30", "--filter", it) for it in ("adaptive", "kalman")]
        cells = [f"{a['coverage']:.1%} / {b['coverage']:.1%}" for a, b in zip(*runs, strict=True)]
        print(f"| {path.stem} |", " | ".join(cells), "|")


def join_flights(paths: list[Path], to: Path) -> Path:
    """One table of the flights in `paths`, which have no column of ids."""
    rows = ["id," + paths[0].read_text().splitlines()[0]]
    for path in paths:
        rows += [f"{path.stem},{row}" for row in path.read_text().splitlines()[1:]]
    to.write_text("\n".join(rows))
    return to


def main() -> None:
    print(output("cargo", "bench", "-q", "-p", "wideberth-track", "--bench", "filters"), end="")
    print(f"| FilterPy Kalman step, 2-D | {filterpy_rate():.0f} |\n")
    data = Path(os.environ["WIDEBERTH_DATA"]).resolve()
    flights = sorted(data.glob("air/*.csv"))
    print_errors(flights)
    with tempfile.TemporaryDirectory() as scratch:
        flown = join_flights(sorted(data.glob("flown/*.csv")), Path(scratch) / "flown.csv")
        others = [*sorted(data.glob("tracks/*")), flown, data / "pedestrians/zara02.csv"]
        print_coverage(flights + others)


if __name__ == "__main__":
    main()
