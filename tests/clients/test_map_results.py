"""On the map a result belongs to its inputs, and no input is misread or lost."""

import json
import zipfile

from map_page import EXAMPLES, circle, places_in, zone_file
from playwright.sync_api import expect

pytest_plugins = ["map_page"]

MISSION = ["--zones", EXAMPLES / "missions/zones.geojson", "--ground", 420]
SURVEY_PLAN = EXAMPLES / "missions/survey.plan"
MAST = zone_file(circle(47, 15.01, 200, id=1, name="Mast"))


def test_a_download_is_for_the_goal_in_its_field(visit, server):
    tab = visit("--ground", 300)
    tab.shows("Clear route")
    tab.field("Goal").fill("47.0, 15.01")
    assert places_in(tab.save("Download"))[-1] == (47.0, 15.01)

    with server.paused():
        tab.enter("Goal", "47.0, 15.012")
        tab.button("Download").press("Enter")
    assert places_in(tab.downloaded())[-1] == (47.0, 15.012)

    with server.paused():
        tab.press("Download")
        tab.field("Margin").fill("40")
    expect(tab.download_notes).to_contain_text("Nothing was saved")

    tab.enter("Goal", "48.05 15.9 x")
    tab.shows("“Goal”: give degrees")
    tab.press("Download")
    expect(tab.download_notes).to_contain_text("no result to download")
    expect(tab.command).to_be_empty()


def test_text_is_read_whole_or_holds_up_the_result(visit):
    tab = visit()
    for name, bad, good in [
        ("Margin", ["150-", "1,5"], "150"),
        ("Goal", ["47.02,"], "47, 15.01"),
        ("Departure", ["27-05-03 10:00", "2027-05-03", "2027-02-30 10:00"], "2027-05-03 10:00"),
    ]:
        for text in bad:
            tab.field(name).fill(text)
            tab.shows(f"“{name}”: give")
            expect(tab.field(name)).to_have_attribute("aria-invalid", "true")
        tab.enter(name, good)
        tab.shows("Clear route")
    expect(tab.command).to_contain_text("--to 47,15.01 --depart 2027-05-03T10:00:00Z --margin 150")
    tab.field("Margin").fill("-5")
    tab.shows("The margin must be from 0")
    tab.field("Margin").fill("5x")
    tab.press("Save job")
    expect(tab.notices).to_contain_text("The job is not saved. “Margin”")


def test_a_repair_and_a_simulation_follow_their_options(visit, wideberth):
    tab = visit(*MISSION, "--mission", SURVEY_PLAN)
    tab.shows("survey.plan: 4 conflicts")
    tab.press("Download")
    expect(tab.download_notes).to_contain_text("leg")
    tab.press("Repair the mission")
    tab.shows("Repaired, and checked again")
    plain = json.loads(tab.download().read_text())
    tab.page.get_by_label("Add the nearest zones").check()
    expect(tab.download_notes).to_be_empty()
    fenced = tab.download()
    tab.shows("Added to the fence")
    assert json.loads(fenced.read_text())["geoFence"] != plain["geoFence"]
    wideberth("check", fenced, *MISSION)
    with zipfile.ZipFile(tab.download("Mission Planner, with fence")) as archive:
        assert archive.namelist() == ["repaired.waypoints", "repaired.fence.waypoints"]

    tab.go_to("Traffic")
    tab.type_stops("47.9,15.9", "47.902,15.903")
    tab.field("Separation").fill("40")
    assert json.loads(tab.download("All .json").read_text())["separation_m"] == 40
    tab.field("Separation").fill("")
    tab.shows("“Separation”: give a number")


def test_two_tabs_share_their_files_and_lose_no_drawing(visit, server, tmp_path):
    (tmp_path / "mast.json").write_text(MAST)
    first = visit("--zones", "mast.json", "--ground", 300)
    first.type_stops("47,15", "47,15.02")
    first.stop_polling()
    second = visit()
    second.press("Close mast.json")
    expect(second.files).to_be_empty()
    first.page.bring_to_front()
    first.press("Download")
    expect(first.download_notes).to_contain_text("Nothing was saved")
    first.shows("No zones are open")

    for tab, y in [(second, 200), (first, 300)]:
        tab.page.bring_to_front()
        tab.press("Draw a circle")
        tab.click_map((300, y), (330, y))
        expect(tab.files).to_contain_text("drawn-1.geojson")
    second.page.bring_to_front()
    for tab in [first, second]:
        expect(tab.files.locator("li")).to_contain_text(["drawn-1.geojson", "drawn-2.geojson"])

    # After a restart each tab opens its own again, though another gets in before it.
    server.stop()
    server.start()
    expect(second.files).to_contain_text("drawn-1.geojson")
    first.page.bring_to_front()
    first.page.evaluate("""() => {
        const plain = fetch;
        window.fetch = async (path, init) => {
            if (path.includes("kind=drawing")) {
                window.fetch = plain;
                await plain("api/files/1", {method: "DELETE"});
            }
            return plain(path, init);
        };
        document.dispatchEvent(new Event("visibilitychange"));
    }""")
    expect(first.files.locator("li")).to_contain_text(["drawn-1.geojson", "drawn-2.geojson"])
    expect(first.files).not_to_contain_text("example")


def test_a_repair_is_not_saved_once_another_tab_has_closed_its_zones(visit):
    first = visit(*MISSION, "--mission", SURVEY_PLAN)
    first.press("Repair the mission")
    first.shows("Repaired, and checked again")
    first.stop_polling()
    second = visit()
    second.press("Close zones.geojson")
    second.shows("survey.plan: clear")
    first.page.bring_to_front()
    first.press("Download")
    expect(first.download_notes).to_contain_text("Nothing was saved")
    first.shows("nothing to repair")


def test_the_server_gives_up_what_the_page_no_longer_asks(visit, server):
    tab = visit()
    tab.enter("Goal", "48.5, 16")
    tab.field("Speed").fill("2")
    tab.go_to("Traffic")
    tab.field("Made-up aircraft").fill("1000")

    def works():
        before = server.processor_seconds()
        tab.page.wait_for_timeout(300)
        return server.processor_seconds() > before + 0.015

    assert works()
    tab.go_to("Mission")
    left_at = server.processor_seconds()
    while works():
        assert server.processor_seconds() < left_at + 2


def test_allowing_a_zone_opens_no_other(visit):
    tab = visit()
    tab.drop("a.json", MAST)
    expect(tab.files).to_contain_text("a.json")
    tab.drop("b.json", zone_file(circle(47, 15.03, 200, id=1, name="Tower")))
    expect(tab.files).to_contain_text("b.json")
    tab.find("mast")
    tab.press("Allow: I am authorised")
    expect(tab.page.locator("#chips")).to_contain_text("Allowed: Mast")
    tab.type_stops("47,15.01", "47,15.03")
    tab.shows("The goal lies 200 m inside zone Tower")

    tab.drop("a.json", zone_file(circle(47, 15.01, 200, id=1, name="Prison")))
    tab.shows("The start lies 200 m inside zone Prison")
    expect(tab.notices).to_contain_text("zones of a.json are no longer allowed")
    expect(tab.notices).to_contain_text("took the place of the a.json")
    tab.drop("a.json", zone_file())
    expect(tab.notices).to_contain_text("a.json: it gives no zone")
    expect(tab.files.locator("li")).to_have_count(2)
    tab.shows("inside zone Prison")

    # A new drawing takes the name of one that was closed, and not its authorisation.
    tab.press("Draw a circle")
    tab.click_map((300, 150), (330, 150))
    expect(tab.files).to_contain_text("drawn-1.geojson")
    tab.find("drawn")
    tab.press("Allow: I am authorised")
    expect(tab.page.locator("#chips")).to_contain_text("Allowed: Drawn zone 1")
    tab.press("Close drawn-1.geojson")
    expect(tab.files.locator("li")).to_have_count(2)
    tab.press("Draw a circle")
    tab.click_map((300, 150), (330, 150))
    expect(tab.command).to_contain_text("--zones drawn-1.geojson")
    assert "--allow" not in tab.arguments()


def test_the_job_outlasts_a_first_file_a_reload_and_a_restart(visit, server, tmp_path):
    tab = visit()
    tab.type_stops("47,15", "47,15.02")
    tab.field("Margin").fill("45")
    tab.drop("mast.json", MAST)
    job = "--from 47,15 --to 47,15.02 --margin 45"
    expect(tab.command).to_contain_text(f"--zones mast.json {job}")
    tab.press("Draw a circle")
    tab.click_map((150, 150), (170, 150))
    expect(tab.command).to_contain_text(f"--zones drawn-1.geojson {job}")
    tab.page.reload()
    expect(tab.command).to_contain_text(f"--zones drawn-1.geojson {job}")

    server.stop()
    tab.shows("The server does not answer")
    (tmp_path / "other.json").write_text(zone_file(circle(47.1, 15, 100)))
    server.start("--zones", "other.json", "--speed", 12)
    expect(tab.notices).to_contain_text("restarted without mast.json")
    expect(tab.command).to_have_text(
        f"wideberth plan --zones other.json --zones drawn-1.geojson {job} --speed 12"
    )

    # The file's identifier is the same in each run, and the page has not seen this one.
    tab.stop_polling()
    server.stop()
    (tmp_path / "mast.json").write_text(MAST)
    server.start("--zones", "mast.json")
    tab.press("Close other.json")
    expect(tab.notices).to_contain_text("other.json was not closed")
    expect(tab.files).to_contain_text("mast.json")


def test_the_page_and_its_report_give_the_same_warnings(visit):
    tab = visit("--ground", 300)
    lost = {"type": "Feature", "properties": {"name": "Lost"}, "geometry": None}
    tab.drop("old.json", zone_file(circle(47, 15.01, 200), lost, validTo="2020-01-01T00:00Z"))
    tab.shows("The zone data expired")
    tab.type_stops("47,15", "47,15.02")
    tab.shows("Clear route")
    shown = tab.result.locator(".warning").all_inner_texts()
    briefing = tab.download("Briefing .html").read_text()
    for words in ["zone data expired", "record 2 (Lost)"]:
        assert words in " ".join(shown) and words in briefing
