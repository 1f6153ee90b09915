"""Zones on the map: finding and reading them, refusals, the keyboard, a phone and the base map."""

import io
import math
import re
import shutil

import numpy as np
import pytest
from map_page import circle, middle, zone_file
from PIL import Image
from playwright.sync_api import expect

pytest_plugins = ["map_page"]

MARKUP = '<img src=x onerror="document.title=1"><b>Tom & Jerry</b>'
KML = """<kml><Placemark><name>Quarry</name>
<description><![CDATA[<p>Blasting &amp; <b>dust</b></p><img src="x" onerror="document.title=1">]]></description>
<Polygon><outerBoundaryIs><LinearRing><coordinates>15.1,47 15.11,47 15.11,47.01 15.1,47</coordinates>
</LinearRing></outerBoundaryIs></Polygon></Placemark></kml>"""


def test_a_national_file_a_drag_and_a_mission_that_check_passes(visit, data, wideberth, tmp_path):
    shutil.copy(data / "zones/at_ed269.json", tmp_path)
    tab = visit("--ground", 300)
    tab.open("at_ed269.json")
    expect(tab.files).to_contain_text("at_ed269.json288 zones")
    tab.page.get_by_role("searchbox").fill("lo")
    expect(tab.page.locator("#found")).to_contain_text(re.compile(r"The first 20 of \d+"))
    tab.find("lor16")
    assert tab.page.locator(".zone dd li").count() > 1
    tab.page.keyboard.press("Escape")

    tab.type_stops("47.95,15.9", "47.75,16.45")
    tab.press("Fit")
    length = tab.result.locator("dd").first
    before = length.inner_text()
    x, y = middle(tab.pin("Start"))
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    tab.page.mouse.move(x - 15, y + 40, steps=4)
    expect(length).not_to_have_text(before)  # while the pin is still held
    tab.page.mouse.up()
    saved = tab.download()
    start = tab.field("Start").input_value().replace(" ", "")
    assert start in tab.arguments()
    wideberth("check", saved, "--zones", "at_ed269.json", "--ground", 300)
    wideberth(*tab.arguments(), "-o", "typed.plan")
    assert saved.read_text() == (tmp_path / "typed.plan").read_text()


def test_zones_are_found_and_read_and_their_markup_stays_text(visit):
    periods = [
        {"startDateTime": f"{month}-01T00:00:00Z", "endDateTime": f"{month}-20T00:00:00Z"}
        for month in ["2027-03", "2027-04", "2027-05"]
    ]
    names = [{"text": "Lake", "lang": "en"}, {"text": "Großer Wörthersee", "lang": "de"}]
    lake = circle(
        47, 15.02, 300, name=names, message="Nesting herons", limitedApplicability=periods
    )
    tab = visit("--depart", "2027-05-03T10:00Z")
    tab.drop("<u>bad.json", "{")
    expect(tab.notices).to_contain_text("<u>bad.json")
    tab.drop("<u>.json", zone_file(circle(47, 15, 300, name=MARKUP, message=MARKUP), lake))
    expect(tab.page.locator("#prompt")).to_contain_text("place the start")
    tab.click_zone("Jerry")
    card = tab.page.locator(".zone")
    expect(card.locator("h3, .message")).to_have_text([MARKUP, MARKUP])
    tab.press("Start here")
    tab.enter("Goal", "47.01, 15")
    tab.shows(f"inside zone {MARKUP}")
    assert tab.page.locator("img, b, u").count() == 0

    for words in ["grosser worther see", "HERONS"]:
        tab.find(words)
        expect(card.locator("h3")).to_have_text("Lake")
        tab.page.keyboard.press("Escape")
    tab.find("lake")
    lines = [re.compile(it) for it in ["^Active at the departure", "05-01", "03-01", "04-01"]]
    expect(card.locator("dd li")).to_have_text(lines)

    tab.drop("quarry.kml", KML)
    expect(tab.files).to_contain_text("quarry.kml")
    tab.find("quarry")
    expect(card.locator(".message")).to_have_text("Blasting & dust")
    assert tab.page.title() == "wideberth"


def test_a_refusal_names_its_zone_and_offers_what_helps(visit):
    tab = visit("--ground", 300)
    ways_out = tab.result.locator(".failure button")
    tab.enter("Goal", "47.02, 15.04")
    tab.shows("inside zone Example airfield")
    expect(ways_out).to_have_text(["Move to the nearest clear point", "Allow Example airfield"])
    assert "EX-" not in tab.result.inner_text() and "--" not in tab.result.inner_text()
    assert middle(tab.page.locator(".fault")) == pytest.approx(middle(tab.pin("Goal")), abs=1)
    tab.button("Allow Example airfield").press("Enter")
    tab.shows("Crosses Example airfield (allowed)")
    expect(tab.page.locator("#outcome")).to_be_focused()
    tab.enter("Goal", "47.042, 15.112")
    tab.shows("inside zone Example power plant")
    expect(ways_out).to_have_text(["Move to the nearest clear point"])
    ways_out.click()
    tab.shows("Clear route")

    items = [(16, 0, 47, 15), (22, 50, 47, 15), (16, 50, 47.042, 15.112), (21, 0, 47.045, 15.13)]
    rows = [
        f"{at}\t0\t{3 if at else 0}\t{command}\t0\t0\t0\t0\t{lat}\t{lon}\t{height or 0}\t1\n"
        for at, (command, height, lat, lon) in enumerate(items)
    ]
    tab.drop("m.waypoints", "QGC WPL 110\n" + "".join(rows))
    tab.press("Repair the mission")
    expect(ways_out).to_have_text(["Drop waypoints that lie in a zone"])
    ways_out.click()
    tab.shows("Dropped item 2, which Example power plant forbids")


def test_the_keyboard_does_it_all_and_keeps_its_focus(visit):
    tab = visit()
    keys = tab.page.keyboard
    tab.page.get_by_title("Goal: drag it").press("Shift+ArrowUp")
    expect(tab.field("Goal")).not_to_have_value("47.045, 15.13")
    tab.find("reserve")
    for key in ["Tab"] * 5 + ["Enter"]:
        keys.press(key)
    expect(tab.command).to_contain_text("example.geojson#EX-RESERVE")
    expect(tab.page.locator("#map")).to_be_focused()
    tab.button("Keep out of Example nature reserve again").press("Enter")
    expect(tab.page.get_by_role("region", name="Flight")).to_be_focused()

    tab.button("+ Stop").press("Enter")
    keys.type("47.06, 15.06\n")
    expect(tab.command).to_contain_text("--via 47.06,15.06")
    expect(tab.field("Stop 1")).to_be_focused()
    tab.button("Move the goal up").press("Enter")
    keys.press("Enter")
    expect(tab.command).to_contain_text("--via 47,15 --to 47.06,15.06")
    tab.button("Close example.geojson").press("Enter")
    expect(tab.page.get_by_role("region", name="Files")).to_be_focused()


def test_a_phone_shows_the_map_and_draws_a_zone(visit, browser, wideberth):
    # Firefox cannot be made to act as a touch screen.
    has_touch = browser.browser_type.name == "chromium"
    tab = visit("--ground", 300, viewport={"width": 360, "height": 740}, has_touch=has_touch)
    page = tab.page
    tab.shows("Clear route")
    boxes = {it: page.locator(it).bounding_box() for it in ["#map", "#tools", "#key", "#profile"]}
    areas = {name: box["width"] * box["height"] for name, box in boxes.items()}
    assert areas.pop("#map") > 4 * sum(areas.values())
    tabs = [label.bounding_box() for label in page.locator("#tabs label").all()]
    assert all(box["width"] > 70 and box["x"] + box["width"] <= 360 for box in tabs)
    expect(tab.button("Download")).to_be_in_viewport()

    tab.unfold("Tools")
    tab.press("Draw a zone")
    for x, y in [(120, 70), (200, 70), (160, 130), (120, 70)]:
        (page.touchscreen.tap if has_touch else page.mouse.click)(x, y)
    expect(tab.command).to_contain_text("--zones drawn-1.geojson")
    assert "1 blocking" in wideberth("zones", tab.save("Save drawn-1.geojson as GeoJSON")).stdout


def test_the_base_map_lies_under_the_zones_and_the_pins(visit, tile_host, tmp_path):
    lat, lon = 47.3, 15.2

    def tile_with_a_dot(path):
        z, x, y = map(int, re.findall(r"\d+", path))
        across = (lon / 360 + 0.5) * 2**z - x
        down = (0.5 - math.asinh(math.tan(math.radians(lat))) / math.tau) * 2**z - y
        dot = f'<circle cx="{across}" cy="{down}" r="0.08" fill="blue"/>'
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1">{dot}</svg>'
        return "image/svg+xml", svg.encode()

    def centre_of(is_wanted):
        picture = Image.open(io.BytesIO(page.screenshot(caret="initial")))
        pixels = np.asarray(picture.convert("RGB"), dtype=int)
        rows, columns = np.nonzero(is_wanted(pixels[100:600, 400:1000]))
        return [400.5 + np.median(columns), 100.5 + np.median(rows)]

    tile_host.make = tile_with_a_dot
    (tmp_path / "round.json").write_text(zone_file(circle(lat, lon, 500, id="")))
    tab = visit("--zones", "round.json")
    page = tab.page
    page.get_by_role("button", name="Zoom out").click()
    tab.enter("Start", f"{lat}, {lon}")
    expect(
        page.locator(".leaflet-zoom-anim, .leaflet-tile:not(.leaflet-tile-loaded)")
    ).to_have_count(0)
    pin = middle(tab.pin("Start"))
    tab.press("Clear")
    assert centre_of(lambda it: (it == [0xF0, 0xB7, 0x8E]).all(2)) == pytest.approx(pin, abs=2)

    assert not tile_host.asked
    page.get_by_label("Base map").check()
    expect(page.locator("img.leaflet-tile-loaded").first).to_be_attached()
    expect(page.locator("img.leaflet-tile:not(.leaflet-tile-loaded)")).to_have_count(0)
    assert centre_of(lambda it: it[..., 2] > it[..., 1] + 50) == pytest.approx(pin, abs=2)
