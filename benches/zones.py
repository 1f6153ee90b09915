"""Times `wideberth zones` on real files and on a made-up one of national size.

The peer is Python's `json.load`, which only parses: it builds no zones and lists nothing.
"""

import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RELEASE = Path(__file__).resolve().parents[1] / "target" / "release" / "wideberth"
BINARY = Path(os.environ.get("WIDEBERTH", RELEASE)).resolve()
REAL = [
    "zones/at_ed269.json",
    "zones/se_ed318.json",
    "buildings/monaco_region.geojson",
    "zones/ca_openair.txt",
    "zones/nl_nofly.kmz",
]


def write_national(path: Path, zones: int = 15_000, vertices: int = 245) -> None:
    """Writes about 100 MB of ED-269: ragged zones scattered over a country the size of Spain."""
    rng = random.Random(1)
    with path.open("w") as out:
        for index in range(zones):
            lon, lat, size = rng.uniform(-9, 3), rng.uniform(36, 43), rng.uniform(0.002, 0.02)
            ring = []
            for step in range(vertices):
                angle, reach = math.tau * step / vertices, size * rng.uniform(0.9, 1)
                x, y = lon + reach * math.cos(angle), lat + reach * math.sin(angle)
                ring.append([round(x, 9), round(y, 9)])
            volume = {
                "uomDimensions": "M",
                "lowerLimit": 0,
                "upperLimit": 120,
                "lowerVerticalReference": "AGL",
                "upperVerticalReference": "AGL",
                "horizontalProjection": {"type": "Polygon", "coordinates": [[*ring, ring[0]]]},
            }
            zone = {
                "identifier": f"Z{index}",
                "name": f"Made-up zone {index}",
                "restriction": "REQ_AUTHORISATION",
                "applicability": [{"permanent": "YES"}],
                "geometry": [volume],
            }
            out.write(("," if index else "[") + json.dumps(zone, separators=(",", ":")))
        out.write("]")


def measure(command: list[str], runs: int) -> tuple[float, float, float]:
    """The medians of wall time and CPU time in milliseconds, and of peak memory in MB."""
    samples = []
    for _ in range(runs):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        wall_s = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
        cpu_s = usage.ru_utime + usage.ru_stime
        samples.append((wall_s * 1e3, cpu_s * 1e3, usage.ru_maxrss / 1e3))
    wall, cpu, memory = map(statistics.median, zip(*samples, strict=True))
    return wall, cpu, memory


def report(path: Path, runs: int) -> None:
    """Prints the row of one file."""
    wall, cpu, memory = measure([str(BINARY), "zones", str(path)], runs)
    peer = ""
    if path.suffix.endswith("json"):
        script = "import json, sys; json.load(open(sys.argv[1], 'rb'))"
        peer = f"{measure([sys.executable, '-S', '-c', script, str(path)], 3)[0]:.0f}"
    size = path.stat().st_size / 1e6
    print(f"| {path.name} | {size:.1f} | {wall:.0f} | {cpu:.0f} | {memory:.0f} | {peer} |")


def main() -> None:
    """Prints the table."""
    print("| File | MB | Wall, ms | CPU, ms | Peak memory, MB | json.load, wall ms |")
    print("|---|---|---|---|---|---|")
    for name in REAL:
        report(Path(os.environ["WIDEBERTH_DATA"]) / name, runs=15)
    with tempfile.TemporaryDirectory() as folder:
        national = Path(folder) / "made_up_15000_zones.json"
        write_national(national)
        report(national, runs=5)


if __name__ == "__main__":
    main()
