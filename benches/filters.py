"""FilterPy's Kalman filter beside ours, and the 10 s prediction error on $WIDEBERTH_DATA/air."""

import json
import os
import subprocess
import time
from pathlib import Path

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


def main() -> None:
    print(output("cargo", "bench", "-q", "-p", "wideberth-track", "--bench", "filters"), end="")
    print(f"| FilterPy Kalman step, 2-D | {filterpy_rate():.0f} |\n")
    print("| Error at 10 s, filter / last two fixes | Mean, m | Median, m | RMS, m |")
    print("|---|---|---|---|")
    for path in sorted((Path(os.environ["WIDEBERTH_DATA"]).resolve() / "air").glob("*.csv")):
        command = ["filter", "run", str(path), "--horizons", "10", "--json"]
        score = json.loads(output(ROOT / "target/release/wideberth", *command))["horizons"][0]
        ours, plain = score["filter"], score["two_fixes"]
        print(f"| {path.stem} |", " | ".join(f"{ours[k]:.1f} / {plain[k]:.1f}" for k in ours), "|")


if __name__ == "__main__":
    main()
