"""What the map plans: surveys, stops, wings, terrain, traffic, each format, and the saved job."""

import itertools
import json
import re
import zipfile

import numpy as np
import pytest
import rasterio
from map_page import EXAMPLES, circle, middle, places_in, zone_file
from playwright.sync_api import expect

pytest_plugins = ["map_page"]


def test_a_survey_follows_a_corner_and_its_job_opens_in_both(visit, wideberth, tmp_path):
    tab = visit("--zones", EXAMPLES / "masts.geojson", "--ground", 350)
    page = tab.page
    tab.go_to("Survey")
    tab.open(EXAMPLES / "field.geojson", by="Open an area…")
    tab.shows(re.compile("of 23.1 ha.*Left out: .* by Example mast"))
    tab.press("Draw a corridor")
    tab.press("Cancel")
    tab.shows("of 23.1 ha")
    tab.press("Draw a corridor")
    tab.click_map((100, 120), (300, 120))
    tab.press("Finish")
    expect(tab.pin("Corner 3")).to_have_count(0)
    tab.shows("Clear survey")

    tab.press("Draw an area")
    tab.click_map((100, 120), (300, 120), (200, 220), (100, 120))
    tab.shows("Clear survey")
    headline = tab.result.locator(".headline")
    before = headline.inner_text()
    x, y = middle(tab.pin("Corner 3"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 80, y + 40, steps=3)
    expect(headline).not_to_have_text(before)  # while the corner is still held
    page.mouse.up()
    tab.field("Height").fill("80")
    saved, job = tab.download().read_text(), tab.save("Save job")
    shown = tab.result.inner_text()
    assert tab.arguments() == ["job", job.name]
    wideberth("job", job, "-o", "again.plan")
    assert (tmp_path / "again.plan").read_text() == saved

    tab.press("Reset stops and settings")
    tab.press("Close masts.geojson")
    expect(tab.files).to_be_empty()
    # Firefox takes its first file dialog to be still open, and shows no second.
    page.locator("#chooser").set_input_files(job)
    expect(tab.result).to_have_text(shown, use_inner_text=True)
    expect(tab.field("Height")).to_have_value("80")


def test_stops_holds_returns_and_each_format(visit, wideberth, tmp_path):
    zones = ["--zones", EXAMPLES / "masts.geojson", "--ground", 350]
    tab = visit(*zones)
    page = tab.page
    tab.open(EXAMPLES / "stops.csv")
    expect(page.locator("#stops")).to_contain_text("Pole 4, 40 m, holds 10 s, photo")
    page.get_by_label("Quickest order").check()
    tab.shows("In this order: Base, Pole 1, Pole 2, Pole 5, Pole 4, Pole 3")
    expect(page.locator(".hold")).to_have_text(["Holds 10 s"] * 4)

    tab.press("Clear")
    tab.type_stops("47,15", "47.004,15.012")
    tab.shows("a straight return meets Example mast")
    expect(page.locator("#map .returns")).to_have_count(1)
    tab.press("Fit")
    # Only a rally point near the mast takes every return past it.
    (x, y), (goal_x, goal_y) = middle(tab.pin("Start")), middle(tab.pin("Goal"))
    page.mouse.click(x + 0.4 * (goal_x - x), y + 0.3 * (goal_y - y))
    tab.press("Rally point here")
    expect(tab.command).to_contain_text("--rally 47.00")
    expect(page.locator("#map .returns")).to_have_count(0)
    expect(tab.pin("Rally point 1")).to_be_visible()
    with zipfile.ZipFile(tab.download("Mission Planner, with fence")) as archive:
        assert "route.rally.waypoints" in archive.namelist()

    tab.press("Remove rally point 1")
    page.get_by_label("Format").select_option("kmz")
    tab.press("Download")
    expect(tab.download_notes).to_contain_text("Choose the “DJI aircraft”")
    page.get_by_label("DJI aircraft").select_option("m3e")
    for name in ["DJI .kmz", "Litchi .csv"]:
        saved = tab.download(name)
        wideberth(*tab.arguments(), "-o", saved.name)
        assert saved.read_bytes() == (tmp_path / saved.name).read_bytes()
    tab.unfold("Briefing")
    tab.field("Aircraft's size").fill("2.5")
    assert "2.5 m" in tab.download("Briefing .html").read_text()


def test_a_mission_asks_for_the_ground_and_one_button_fetches_it(visit, tile_host):
    def slope(_path):
        step = 1 / 1200
        place = {"crs": 4326, "transform": rasterio.Affine(step, 0, 15, 0, -step, 48)}
        with rasterio.MemoryFile() as file:
            with file.open("GTiff", 1200, 1200, 1, dtype="float32", **place) as raster:
                raster.write(np.tile(np.arange(300, 1500, dtype="float32"), (1200, 1)), 1)
            return "image/tiff", file.read()

    tab = visit()
    page = tab.page
    tab.type_stops("47.1,15.1", "47.11,15.12")
    tab.shows("Not checked: whether it meets the ground")
    tab.press("Download")
    expect(tab.download_notes).to_contain_text(f"asks 127.0.0.1:{tile_host.server_port} for")
    assert not tile_host.asked
    tab.download_notes.get_by_role("button", name="Fetch terrain").click()
    tab.shows("cannot fetch")
    tile_host.make = slope
    tab.press("Try again")
    expect(tab.command).to_contain_text("--terrain auto")
    assert all("N47_00_E015_00" in path for path in tile_host.asked)
    page.locator("#heights svg").hover(position={"x": 50, "y": 60})
    expect(page.locator("#reading")).to_contain_text("480 m above the sea, 60 m above the ground")

    page.get_by_label("Airframe").select_option("Wing")
    tab.unfold("Vehicle and wind")
    tab.field("Landing heading").fill("180")
    tab.shows("Lands on a heading of 180°")
    assert places_in(tab.download())[-1] == (47.11, 15.12)
    tab.unfold("Planner")
    page.get_by_label("Airframe").select_option("Rotor")
    tab.field("Landing heading").fill("")
    page.get_by_label("Compare with").select_option("rrt")
    expect(page.locator("#rival-result")).to_contain_text("on the exact route")


def test_conflict_numbers_do_not_cover_each_other(visit):
    tab = visit("--mission", EXAMPLES / "missions/survey.plan")
    tab.shows("survey.plan: clear")
    lat, lon, _ = json.loads((EXAMPLES / "missions/survey.plan").read_text())["mission"][
        "plannedHomePosition"
    ]
    tab.drop("home.json", zone_file(*[circle(lat, lon, 20 + at, id=at) for at in range(4)]))
    tab.shows("conflicts")
    numbers = tab.page.locator("#map .conflict").all()
    assert len(numbers) == tab.result.locator(".conflict").count() > 4
    for a, b in itertools.combinations([middle(number) for number in numbers], 2):
        assert max(abs(a[0] - b[0]), abs(a[1] - b[1])) >= 22


def test_traffic_comes_into_view_and_its_closest_approach_is_marked(visit):
    tab = visit()
    page = tab.page
    rows = [f"OE-ABC,{time},{48 + time / 1e5},16.005,{500 + time}\n" for time in range(0, 401, 5)]
    tab.drop("tracks.csv", "id,time,lat,lon,alt_m\n" + "".join(rows))
    expect(page.locator("#map .tracks")).to_be_in_viewport(ratio=1)
    expect(tab.field("Start")).to_be_empty()
    tab.field("Separation").fill("40")
    tab.type_stops("48.002,16", "48.002,16.008")
    tab.shows("Arrived")
    closest = json.loads(tab.download("All .json").read_text())["closest"]
    words = page.locator("#map .closest").text_content()
    seconds, altitude = re.search(r"OE-ABC: .* after (\d+) s, altitude (\d+) m", words).groups()
    assert [int(seconds), int(altitude) - 500] == pytest.approx([closest["time_s"]] * 2, abs=1)
    for share, name in [("0", "Start"), ("1", "Goal")]:
        page.get_by_role("slider").fill(share)
        assert middle(page.locator(".spot")) == pytest.approx(middle(tab.pin(name)), abs=2)
