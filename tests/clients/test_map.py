"""The map's page in headless Chromium, used as a person would use it."""

import http.server
import json
import re
import shlex
import shutil
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PATIENCE_MS = 30_000
MARKUP = '<img src=x onerror="document.title=1"><b>Tom & Jerry</b>'


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "the map's tests need Chromium on the PATH"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tiles():
    """A stand-in for the base map's host: its URL template, and the paths asked of it."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "image/svg+xml")
            self.end_headers()
            self.wfile.write(b'<svg xmlns="http://www.w3.org/2000/svg"/>')

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.png", asked
        server.shutdown()


@pytest.fixture
def visit(binary, browser, tiles):
    """Opens the page of a new server. A script error, or a request to elsewhere, fails the test."""
    servers, contexts, faults = [], [], []

    def open_page(*args, **device):
        command = [binary, "serve", "--port", "0", "--tiles", tiles[0], *map(str, args)]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        address = servers[-1].stdout.readline().strip()
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1100, "height": 700}} | device)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("request", lambda it: "//127.0.0.1:" in it.url or faults.append(it.url))
        page.goto(address)
        expect(page.locator("#key")).to_contain_text("Keep out")
        return page

    yield open_page
    for context in contexts:
        context.close()
    for server in servers:
        server.terminate()
        server.communicate()
    assert not faults


def type_stops(page, start, goal):
    for name, position in [("Start", start), ("Goal", goal)]:
        field = page.get_by_role("textbox", name=name)
        field.fill(position)
        field.press("Enter")
    expect(page.locator("#command")).to_contain_text(f"--from {start} --to {goal}")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def pin(page, letter):
    return page.locator("#map .pin", has_text=letter)


def length(page):
    return page.locator("#route .figures dd").first


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def save(page, name, path):
    with page.expect_download() as download:
        press(page, name)
    download.value.save_as(path)


def set_ground(page, amsl_m):
    page.get_by_label("Ground m AMSL").fill(str(amsl_m))
    expect(page.locator("#command")).to_contain_text(f"--ground {amsl_m}")


def drop(page, name, text):
    script = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    page.evaluate(script, [name, text])


def test_a_national_file_a_drag_and_a_mission_that_check_passes(visit, data, wideberth, tmp_path):
    zones = shutil.copy(data / "zones" / "at_ed269.json", tmp_path)
    page = visit()
    page.locator("#chooser").set_input_files(zones)
    expect(page.locator("#files")).to_contain_text("at_ed269.json288 zones")
    expect(page.locator(".zone-name", has_text="LOX").first).to_be_visible()
    type_stops(page, "47.95,15.9", "47.75,16.45")
    press(page, "Fit")
    before = length(page).inner_text()
    line = page.locator('#map path[stroke="#0072b2"]').first
    drawn = line.get_attribute("d")

    x, y = middle(pin(page, "A"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 15, y + 40, steps=4)
    expect(length(page)).not_to_have_text(before)  # while the pin is still held
    expect(line).not_to_have_attribute("d", drawn)
    page.mouse.up()
    start = page.get_by_role("textbox", name="Start").input_value().replace(" ", "")
    expect(page.locator("#command")).to_contain_text(f"--from {start} ")

    set_ground(page, 300)
    save(page, "Download .plan", tmp_path / "saved.plan")
    assert "clear" in wideberth("check", "saved.plan", "--zones", zones, "--ground", 300).stdout
    wideberth(*shlex.split(page.locator("#command").inner_text())[1:], "-o", "typed.plan")
    assert (tmp_path / "saved.plan").read_text() == (tmp_path / "typed.plan").read_text()


def test_markup_stays_text_and_a_failure_leads_out(visit):
    ring = [[15, 47], [15.01, 47], [15.01, 47.01], [15, 47.01], [15, 47]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    properties = {"identifier": "<i>Z</i>", "name": MARKUP, "message": MARKUP}
    page = visit()
    drop(page, "<u>bad.json", "{")
    expect(page.locator("#file-status")).to_contain_text("<u>bad.json")
    zone = {"type": "Feature", "properties": properties, "geometry": geometry}
    drop(page, "<u>.json", json.dumps(zone))
    expect(page.locator(".zone-name")).to_have_text([MARKUP])

    type_stops(page, "47.002,14.998", "47.002,15.002")
    expect(page.locator(".callout")).to_contain_text("inside zone <i>Z</i>")
    assert middle(page.locator(".fault")) == pytest.approx(middle(pin(page, "B")), abs=1)
    expect(page.locator("#route")).to_contain_text(MARKUP)
    expect(page.locator("#route-files")).to_be_hidden()
    page.get_by_role("searchbox").fill("jerry")
    page.locator("#found").get_by_text(MARKUP).click()
    expect(page.locator(".zone h3")).to_have_text(MARKUP)
    assert page.locator("img, b, i, u").count() == 0
    assert page.title() == "wideberth"

    press(page, "Move to the nearest clear point")
    expect(page.locator("#route")).to_contain_text("Clear route")
    expect(page.locator(".callout")).to_have_count(0)


def test_keyboard_alone_moves_a_pin_and_allows_a_zone(visit):
    page = visit()
    expect(length(page)).to_have_text(re.compile("km"))
    page.get_by_title("Goal: drag it").press("Shift+ArrowUp")
    expect(page.locator("#command")).not_to_contain_text("--to 47.045,")
    before = length(page).inner_text()
    page.get_by_role("searchbox").fill("reserve")
    page.keyboard.press("Enter")
    expect(page.locator(".zone")).to_contain_text("Ground to 300 m AGL")
    for key in ["Tab", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#command")).to_contain_text("--allow EX-RESERVE")
    expect(length(page)).not_to_have_text(before)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Start here")).to_be_focused()

    page.reload()
    page.get_by_role("button", name="Keep out of EX-RESERVE again").press("Enter")
    expect(length(page)).to_have_text(before)


def test_a_tablet_places_stops_and_draws_a_zone(visit, tiles, wideberth, tmp_path):
    page = visit(viewport={"width": 820, "height": 1180}, has_touch=True, is_mobile=True)
    page.get_by_role("button", name="Clear", exact=True).tap()
    page.touchscreen.tap(300, 130)
    page.touchscreen.tap(600, 130)
    expect(page.locator("#route")).to_contain_text("Detour+0.0%")
    page.get_by_role("button", name="Draw a zone").tap()
    for corner in [(420, 75), (480, 75), (450, 170)]:
        page.touchscreen.tap(*corner)
    page.get_by_role("button", name="Finish").tap()
    expect(page.locator("#command")).to_contain_text("--zones drawn-1.geojson")
    expect(page.locator("#route")).to_contain_text(re.compile(r"Detour\+(?!0\.0%)"))
    save(page, "Save drawn-1.geojson as GeoJSON", tmp_path / "mine.geojson")
    assert "1 blocking" in wideberth("zones", "mine.geojson").stdout

    assert not tiles[1]
    page.get_by_label("Base map").tap()
    expect(page.locator("img.leaflet-tile-loaded").first).to_be_attached()
    assert tiles[1]


def test_terrain_gives_a_profile_and_settings_change_the_route(visit, tmp_path):
    slope = np.linspace(300, 1500, 1201).astype(">i2")
    terrain = [tmp_path / name for name in ["N46E015.hgt", "N47E015.hgt"]]
    for path in terrain:
        np.tile(slope, (1201, 1)).tofile(path)
    page = visit()
    type_stops(page, "47.005,15.005", "47.045,15.13")
    expect(page.locator("#profile")).to_be_hidden()
    page.locator("#chooser").set_input_files(terrain)
    page.get_by_label("Height m").fill("80")
    page.get_by_label("Margin").fill("100")
    page.get_by_label("Departure").fill("2027-05-03T10:00")
    expect(page.locator("#command")).to_contain_text(
        "--depart 2027-05-03T10:00:00Z --height 80 --margin 100"
    )
    page.locator("#profile svg").hover(position={"x": 50, "y": 60})
    expect(page.locator("#profile")).to_contain_text("386 m above the sea, 80 m above the ground")
    expect(page.locator("#key")).to_contain_text("at some heights or times")
    page.get_by_label("Compare with").select_option("rrt")
    expect(page.locator("#rival-result")).to_contain_text("on the exact route")
    expect(page.locator('#map path[stroke-dasharray="7 7"]')).to_have_count(1)


def test_a_wing_gets_its_mission_once_the_ground_is_known(visit, wideberth, tmp_path):
    page = visit()
    route, files = page.locator("#route"), page.locator("#route-files")
    expect(route).to_contain_text("Not checked: whether it meets the ground;")
    expect(files.get_by_role("button", disabled=True)).to_have_text(
        [".plan", ".waypoints", ".fence.waypoints"]
    )
    expect(page.get_by_text("serve --terrain auto")).to_be_visible()
    press(page, "Set the ground")
    page.keyboard.type("300")
    expect(files).to_contain_text("Mission Planner needs .fence.waypoints for the fence")
    expect(page.get_by_text("serve --terrain auto")).to_be_hidden()
    expect(route).not_to_contain_text("meets the ground")

    page.get_by_label("Airframe").select_option("Wing")
    page.get_by_text("Heights, vehicle and wind").click()
    page.get_by_label("Launch heading").fill("0")
    page.get_by_label("Landing heading").fill("180")
    expect(page.locator("#command")).to_contain_text("--landing-heading 180 --launch-heading 0")
    expect(route).to_contain_text("Lands on a heading of 180°")
    assert "--" not in route.inner_text()
    save(page, "Save example.geojson as GeoJSON", tmp_path / "example.geojson")
    line = shlex.split(page.locator("#command").inner_text())[1:]
    printed = wideberth(*line, "--json", "-oa.waypoints", "-oa.fence.waypoints").stdout
    minutes = round(json.loads(printed)["flight_time_s"] / 60)
    expect(route).to_contain_text(f"Flight time{minutes} min")
    for extension in ["waypoints", "fence.waypoints"]:
        save(page, f"Download .{extension}", tmp_path / "saved")
        assert (tmp_path / "saved").read_text() == (tmp_path / f"a.{extension}").read_text()


def test_a_zone_that_is_crossed_is_not_called_no_zone(visit):
    zone = {
        "type": "Feature",
        "properties": {"name": "Mast", "radius": 200},
        "geometry": {"type": "Point", "coordinates": [15.01, 47]},
    }
    page = visit("--allow", "Mast")
    drop(page, "mast.json", json.dumps(zone))
    expect(page.locator(".zone-name")).to_have_text(["Mast"])
    type_stops(page, "47,15", "47,15.02")
    expect(page.locator("#route")).to_contain_text("Crosses Mast (allowed)")
    expect(page.locator("#route .figures dd").last).to_have_text("nothing blocks")


def test_a_mission_is_repaired_and_a_simulation_plays(visit, wideberth, tmp_path):
    zones = EXAMPLES / "missions" / "zones.geojson"
    page = visit("--zones", zones, "--mission", EXAMPLES / "missions" / "survey.plan")
    expect(page.locator("#verdict")).to_contain_text("survey.plan: 4 conflicts")
    expect(page.locator("#map .conflict")).to_have_count(4)
    press(page, "Repair the mission")
    expect(page.get_by_role("button", name="Download .plan")).to_be_disabled()
    set_ground(page, 420)
    press(page, "Repair the mission")
    save(page, "Download .plan", tmp_path / "repaired.plan")
    wideberth("check", "repaired.plan", "--zones", zones)
    expect(page.locator("#repaired-files")).not_to_contain_text("rally")

    mission = json.loads((EXAMPLES / "missions" / "survey.plan").read_text())
    mission["rallyPoints"]["points"] = [[47.907, 15.92, 50]]
    drop(page, "rally.plan", json.dumps(mission))
    expect(page.locator("#verdict")).to_contain_text("rally.plan")
    press(page, "Repair the mission")
    expect(page.locator("#repaired-files")).to_contain_text(".rally.waypoints for the rally points")
    save(page, "Download .rally.waypoints", tmp_path / "rally.txt")
    _home, point = np.loadtxt(tmp_path / "rally.txt", skiprows=1)
    assert list(point[[3, 8, 9, 10]]) == [5100, 47.907, 15.92, 50]

    page.get_by_role("radio", name="Traffic").check()
    page.get_by_role("textbox", name="Start").fill("47.9, 15.9")
    page.get_by_role("textbox", name="Goal").fill("47.905, 15.912")
    expect(page.get_by_label("Flown by")).to_have_value("space-time")
    page.get_by_label("Separation").fill("40")
    press(page, "Simulate")
    expect(page.locator("#simulated")).to_contain_text("Arrived")
    expect(page.locator(".aircraft").first).to_be_attached()
    for share, letter in [("0", "A"), ("1", "B")]:
        page.get_by_role("slider").fill(share)
        assert middle(page.locator(".spot")) == pytest.approx(middle(pin(page, letter)), abs=2)
