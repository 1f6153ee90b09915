"""Times whole commands on small, usual and large inputs, with seeded flights."""

import os
import random
import subprocess
import tempfile
from pathlib import Path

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


def flights(box: Box, count: int) -> list[list[float]]:
    rng = random.Random(2)
    ranges = [(box[0], box[2]), (box[1], box[3])] * 2
    return [[round(rng.uniform(*ends), 6) for ends in ranges] for _ in range(count)]


def row(name: str, lines: list[str], runs: int = 3) -> None:
    """Prints the median and the worst over `lines`."""
    results = sorted(measure([str(BINARY), *line.split()], runs) for line in lines)
    memory = max(result[2] for result in results)
    worst = f"{results[-1][0]:,.0f}" if len(lines) > 1 else ""
    print(f"| {name} | {results[len(lines) // 2][0]:,.0f} | {worst} | {memory:.0f} |", flush=True)


def plans(options: str, box: Box, count: int = 20) -> list[str]:
    """The first `count` seeded flights in `box` that have a route."""
    lines: list[str] = []
    for a, b, c, d in flights(box, 1_000):
        line = f"plan {options} --from {a},{b} --to {c},{d} --ground 300 -o route.plan"
        if (
            subprocess.run([BINARY, *line.split()], check=False, capture_output=True).returncode
            == 0
        ):
            lines.append(line)
        if len(lines) == count:
            break
    return lines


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
    row("`check` of that mission", [f"check route.plan {AUSTRIA} --ground 300"])
    row("`plan --caution-ring 300`, Austria", plans(f"{AUSTRIA} --caution-ring 300", AUSTRIAN_BOX))
    for planner in ["rrt", "q-learning", "dqn-local"]:
        lines = plans(f"{AUSTRIA} --planner {planner}", AUSTRIAN_BOX, 8)
        row(f"`plan --planner {planner}`, Austria", lines, 1)
    for margin in [2, 30]:
        lines = plans(f"{MONACO} --margin {margin}", MONACO_BOX)
        row(f"`plan --margin {margin}`, 23,327 buildings", lines, 1)
    row("`plan`, 106 MB of zones", plans(NATIONAL, (39.0, -4.0, 40.5, -2.0), 8), 1)
    flight = "--from 48.02,-124.65 --to 48.1,-124.01 -o route.plan"
    row("`plan --terrain`, 49 km in Canada's zones", [f"plan {TERRAIN} {flight}"])
    for count in [10, 1_000, 10_000]:
        row(f"`batch`, {count:,} flights in Austria", batch(AUSTRIA, AUSTRIAN_BOX, count), 1)
    row("`batch`, 1,000 among the buildings", batch(f"{MONACO} --margin 2", MONACO_BOX, 1_000), 1)
    row("`compare grid`, 30 trials", ["compare grid --trials 30"], 1)
    row("`compare moving`", ["compare moving"], 1)
    row("`filter run`, 5,380 fixes", [f"filter run {DATA}/air/igc_1.csv"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
