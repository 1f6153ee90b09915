"""Times the map: each call of its API, and a drag and a pan in headless Chromium."""

import contextlib
import http.client
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright
from zones import BINARY, write_national

DATA = Path(os.environ["WIDEBERTH_DATA"])
AUSTRIA, MONACO = DATA / "zones/at_ed269.json", DATA / "buildings/monaco_region.geojson"
FLIGHTS = 100

# Drags a pin, and gives the times from each move of the pointer to the new result in the page.
DRAG = """async (pin) => {
    const {x, y} = pin.getBoundingClientRect();
    const fire = (type, away) => pin.dispatchEvent(new MouseEvent(type, {
        clientX: x - away, clientY: y - away, bubbles: true,
    }));
    let answered;
    new MutationObserver(() => answered(performance.now()))
        .observe(document.getElementById("result"), {childList: true});
    const times = [];
    fire("mousedown", 0);
    for (let step = 1; step <= 100; step++) {
        const moved = performance.now();
        fire("mousemove", 3 * step);
        times.push(await new Promise((resolve) => (answered = resolve)) - moved);
        await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return times;
}"""

# Drags the map round a circle, a step a frame, and gives the times between the frames.
PAN = """async (map) => {
    const fire = (type, angle) => map.dispatchEvent(new MouseEvent(type, {
        clientX: 500 + 400 * Math.cos(angle), clientY: 400 + 400 * Math.sin(angle), bubbles: true,
    }));
    const times = [];
    fire("mousedown", 0);
    for (let step = 1; step <= 180; step++) {
        fire("mousemove", step * Math.PI / 90);
        times.push(await new Promise(requestAnimationFrame));
    }
    fire("mouseup", 0);
    return times.slice(1).map((time, at) => time - times[at]);
}"""


@contextlib.contextmanager
def serve(*args: object) -> Iterator[str]:
    """Runs a server on a free port, and gives its address."""
    command = [str(BINARY), "serve", "--port", "0", *map(str, args)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().decode().strip()
        finally:
            server.terminate()


def spread(times_ms: list[float]) -> str:
    """The median and the 95th percentile."""
    return f"{statistics.median(times_ms):.1f} / {statistics.quantiles(times_ms, n=20)[-1]:.1f}"


def time_api(zones: Path, reach_deg: float, margin_m: float) -> list[str]:
    """A row of the table. Flights run between random places near the zones' corners."""
    with serve() as address:
        link = http.client.HTTPConnection(address.split("/")[2])

        def call(path: str, body: bytes | dict[str, Any] | None = None) -> tuple[float, bytes]:
            sent = json.dumps(body).encode() if isinstance(body, dict) else body
            began = time.perf_counter()
            link.request("GET" if sent is None else "POST", f"/api/{path}", sent)
            response = link.getresponse()
            answer = response.read()
            assert response.status == 200, answer
            return 1e3 * (time.perf_counter() - began), answer

        opened, _ = call(f"files?name={zones.name}", zones.read_bytes())
        listed, answer = call("zones")
        corners = [zone["volumes"][0]["rings"][0][:2] for zone in json.loads(answer)]
        settings = {"margin": margin_m}
        rng, plans = random.Random(1), []
        routes: list[dict[str, Any]] = []

        def near(lat: float, lon: float) -> dict[str, float]:
            offsets = [rng.uniform(-reach_deg, reach_deg) for _ in range(2)]
            return {"lat": lat + offsets[0], "lon": lon + offsets[1]}

        while len(routes) < FLIGHTS:
            corner = rng.choice(corners)
            flight = {"stops": [near(*corner), near(*corner)], "settings": settings}
            took, answer = call("plan", flight)
            plans.append(took)
            if json.loads(answer)["status"] == "ok":
                routes.append(flight)
        mission = {"format": "plan", "settings": settings | {"ground": 0}}
        call("files?name=a.plan", call("plan", routes[0] | mission)[1])
        start, goal = routes[0]["stops"]
        traffic = {"from": start, "to": goal, "separation": 100, "generate": 8}
        others: list[tuple[str, dict[str, Any]]] = [
            ("looks", {}),
            ("check", {}),
            ("repair", {"settings": {"margin": 1.1 * margin_m}}),
            ("simulate", traffic),
        ]
        rest = [call(path, {"settings": settings} | body)[0] for path, body in others]
    cells = [f"{opened:.0f}", f"{listed:.0f}", spread(plans), *(f"{took:.1f}" for took in rest)]
    return [zones.name, f"{len(corners):,}", *cells]


def settle(page: Page) -> None:
    """Waits until every tile is painted."""
    page.wait_for_timeout(500)
    page.wait_for_selector('#map[aria-busy="false"]')


def fly(page: Page, start: str, goal: str) -> None:
    """Types a flight in and brings it into view."""
    for name, place in [("Start", start), ("Goal", goal)]:
        page.get_by_role("textbox", name=name).fill(place)
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Fit").click()
    settle(page)


def gesture(page: Page, selector: str, script: str) -> str:
    """Two cells: the times that `script` gives, and the processor time of the page for each."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    times = page.locator(selector).last.evaluate(script)
    metrics = {it["name"]: it["value"] for it in tools.send("Performance.getMetrics")["metrics"]}
    tools.detach()
    return f"{spread(times)} | {1e3 * metrics['TaskDuration'] / len(times):.1f}"


def time_page(browser: Browser) -> Iterator[str]:
    """The rows of the second table."""
    with serve("--zones", AUSTRIA) as address, browser.new_page() as page:
        page.goto(address)
        settle(page)
        fly(page, "47.95, 15.9", "47.75, 16.45")
        yield f"Drag on {AUSTRIA.name}: pointer to result | {gesture(page, '#map .pin', DRAG)}"
    with serve("--zones", MONACO, "--margin", 5) as address, browser.new_page() as page:
        page.goto(address)
        settle(page)
        yield f"Pan over all of Monaco: frame to frame | {gesture(page, '#map', PAN)}"
        fly(page, "43.737, 7.418", "43.742, 7.43")
        yield f"Pan over its streets: frame to frame | {gesture(page, '#map', PAN)}"


def main() -> None:
    """Prints both tables."""
    print("| File | Zones | open | zones | plan | looks | check | repair | simulate |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as folder:
        national = Path(folder) / "national-100MB.json"
        write_national(national)
        example = BINARY.parents[2] / "examples/zones.json"
        cases = [(example, 0.05, 30), (AUSTRIA, 0.3, 30), (MONACO, 0.005, 5), (national, 0.3, 30)]
        for case in cases:
            print(f"| {' | '.join(time_api(*case))} |", flush=True)
    print("\n| In Chromium | Wall clock | Processor time of the page's thread |\n|---|---|---|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for row in time_page(browser):
            print(f"| {row} |", flush=True)
    print("\nMilliseconds. Two figures are the median and the 95th percentile.")


if __name__ == "__main__":
    main()
