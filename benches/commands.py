"""Times whole commands on small, usual and large inputs, with seeded flights."""

import math
import os
import random
import resource
import subprocess
import tempfile
from pathlib import Path

from pyproj import Geod
from scenes import LEVEL, at, circle, write_features, write_sweep
from zones import BINARY, measure, write_national

DATA = Path(os.environ["WIDEBERTH_DATA"]).resolve()
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
AUSTRIA = f"--zones {DATA}/zones/at_ed269.json"
MONACO = f"--zones {DATA}/buildings/monaco_region.geojson"
TERRAIN = f"--zones {DATA}/zones/ca_openair.txt --terrain {DATA}/terrain/N48W125.hgt.zip"
NATIONAL = "--zones national.json"
# South, west, north, east.
Box = tuple[float, float, float, float]
AUSTRIAN_BOX: Box = (47.0, 14.0, 48.3, 16.5)
MONACO_BOX: Box = (43.72, 7.35, 43.77, 7.48)
TERRAIN_BOX: Box = (48.02, -124.6, 48.9, -124.02)
WING = "--airframe wing --speed 18 --turn-radius 45"


def flights(box: Box, count: int) -> list[list[float]]:
    rng = random.Random(2)
    ranges = [(box[0], box[2]), (box[1], box[3])] * 2
    return [[round(rng.uniform(*ends), 6) for ends in ranges] for _ in range(count)]


def row(name: str, lines: list[str], runs: int = 3) -> None:
    """Prints the median and the worst over `lines`."""
    results = sorted(measure([str(BINARY), *line.split()], runs) for line in lines)
    memory = max(result[2] for result in results)
    worst = f"{results[-1][0]:,.0f}" if len(lines) > 1 else ""
    # A child's peak starts at its parent's.
    own_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    peak = f"{memory:.0f}" if memory > own_mb + 1 else f"under {own_mb + 1:.0f}"
    print(f"| {name} | {results[len(lines) // 2][0]:,.0f} | {worst} | {peak} |", flush=True)


def plans(options: str, box: Box, count: int = 20, km: float | None = None) -> list[str]:
    """The first `count` seeded flights in `box` that have a route, of about `km` if it is given."""
    lines: list[str] = []
    ground = "" if "--terrain" in options else LEVEL
    for a, b, c, d in flights(box, 1_000):
        if km and abs(Geod(ellps="WGS84").inv(b, a, d, c)[2] / 1e3 - km) > 2:
            continue
        line = f"plan {options} --from {a},{b} --to {c},{d} {ground} -o route.plan"
        if (
            subprocess.run([BINARY, *line.split()], check=False, capture_output=True).returncode
            == 0
        ):
            lines.append(line)
        if len(lines) == count:
            break
    return lines


def across_circles(count: int, is_timed: bool) -> list[str]:
    """Flights across seeded fields of overlapping circles."""
    lines, side_m = [], 400 * count**0.5
    for seed in range(5):
        rng, circles = random.Random(seed), []
        for number in range(count):
            start, end = sorted(rng.sample(range(60), 2))
            hours = {
                "startDateTime": f"2031-05-01T09:{start:02}:00Z",
                "endDateTime": f"2031-05-01T09:{end:02}:00Z",
            }
            x, y = rng.uniform(0, side_m), rng.uniform(0, side_m)
            circles.append(circle(f"Z{number}", x, y, 200, **(hours if is_timed else {})))
        write_features(f"circles{seed}.geojson", circles)
        ends = f"--from {at(-400, side_m / 2)} --to {at(side_m + 400, side_m / 2)}"
        options = f"--zones circles{seed}.geojson --depart 2031-05-01T09:15Z {LEVEL}"
        lines.append(f"plan {options} {ends} -o route.plan")
    return lines


def print_long_missions() -> None:
    """Sweeps with 300 m between waypoints. Repair meets a mast on every twentieth leg."""
    for waypoints in [2_000, 20_000]:
        write_sweep("sweep.waypoints", waypoints, 300)
        side = round(waypoints**0.5)
        masts = [
            circle(f"M{n}", 150 + 300 * (n % side), 300 * (n // side), 10)
            for n in range(10, waypoints - side, 20)
        ]
        write_features("masts.geojson", masts)
        repair = f"plan --mission sweep.waypoints --zones masts.geojson {LEVEL} -o repaired.plan"
        row(f"Repair of {waypoints:,} waypoints", [repair], 1)
    write_features("far.geojson", [circle("FAR", -9_000, 0, 100)])
    write_sweep("sweep.waypoints", 40_000, 300)
    check = f"check sweep.waypoints --zones far.geojson {LEVEL} {WING}"
    row("`check` of a wing's 40,000 waypoints", [check], 1)


def write_fixes(count: int) -> None:
    rng = random.Random(1)
    with Path("fixes.csv").open("w") as table:
        table.write("id,t,x,y\n")
        for time_s in range(count):
            x, y = 3e3 * math.cos(time_s / 200), 3e3 * math.sin(time_s / 130)
            table.write(f"a,{time_s},{rng.gauss(x, 3):.2f},{rng.gauss(y, 3):.2f}\n")


def batch(options: str, box: Box, count: int) -> list[str]:
    table = "".join(",".join(map(str, flight)) + "\n" for flight in flights(box, count))
    Path("flights.csv").write_text("from_lat,from_lon,to_lat,to_lon\n" + table)
    return [f"batch flights.csv {options}"]


def main() -> None:
    write_national(Path("national.json"))
    print("| Command | Median ms | Worst ms | Peak MB |\n|---|---|---|---|")
    example = f"--zones {EXAMPLES}/zones.json"
    row("`plan`, the example", plans(example, (46.99, 14.99, 47.05, 15.14)))
    row("`plan`, Austria", plans(AUSTRIA, AUSTRIAN_BOX))
    row("`check` of that mission", [f"check route.plan {AUSTRIA} {LEVEL}"])
    row("`brief` of that mission", [f"brief route.plan {AUSTRIA} {LEVEL} --margin 0 -o brief.html"])
    row("`plan --caution-ring 300`, Austria", plans(f"{AUSTRIA} --caution-ring 300", AUSTRIAN_BOX))
    for planner in ["rrt", "q-learning", "dqn-local"]:
        lines = plans(f"{AUSTRIA} --planner {planner}", AUSTRIAN_BOX, 8)
        row(f"`plan --planner {planner}`, Austria", lines, 1)
    for margin in [2, 30]:
        lines = plans(f"{MONACO} --margin {margin}", MONACO_BOX)
        row(f"`plan --margin {margin}`, 23,327 buildings", lines, 1)
    row("`plan`, 106 MB of zones", plans(NATIONAL, (39.0, -4.0, 40.5, -2.0), 8), 1)
    row("`plan --terrain`, 30 km in Canada's zones", plans(TERRAIN, TERRAIN_BOX, km=30))
    row("`plan`, 200 overlapping circles with hours", across_circles(200, is_timed=True))
    row("`plan`, 3,000 overlapping circles", across_circles(3_000, is_timed=False))
    print_long_missions()
    for count in [10, 1_000, 10_000]:
        row(f"`batch`, {count:,} flights in Austria", batch(AUSTRIA, AUSTRIAN_BOX, count), 1)
    row("`batch`, 1,000 among the buildings", batch(f"{MONACO} --margin 2", MONACO_BOX, 1_000), 1)
    row("`compare grid`, 30 trials", ["compare grid --trials 30"], 1)
    row("`compare moving`", ["compare moving"], 1)
    row("`filter run`, 5,380 fixes", [f"filter run {DATA}/air/igc_1.csv"])
    write_fixes(1_000_000)
    row("`filter run`, a million fixes", ["filter run fixes.csv"], 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
