"""Returns, permits, briefings, a day's flights and DJI's files give what the command gives."""

import pickle
from pathlib import Path

import pandas
import pytest
import wideberth

START, GOAL = (47.0, 15.0), (47.03, 15.062)


@pytest.fixture
def zones(root):
    return root / "examples/zones.json"


def test_returns_rally_points_and_the_reserve(example, root):
    route = example.plan(START, GOAL, ground=350, vehicle=root / "examples/quad.toml")
    assert {each["zone"] for each in route.returns} == {"EX-AIRFIELD"}
    assert route.return_height_m == 30
    assert route.reserve["after_worst_return"] < route.reserve["on_landing"] < 1
    with pytest.raises(wideberth.GaveUp, match="`rally`"):
        example.plan(START, GOAL, ground=350, clear_returns=True)
    safe = example.plan(START, GOAL, ground=350, clear_returns=True, rally=["47.012N 15.06E"])
    assert example.check(safe.to_bytes("plan"), ground=350, clear_returns=True).returns == []


def test_a_permit_holds_for_its_call_alone_and_terms_survive_a_pickle(zones, root):
    airspace = pickle.loads(pickle.dumps(wideberth.load(zones)))
    options = {"ground": 350, "depart": "2027-05-03T08:00Z"}
    route = airspace.plan(START, (47.02, 15.04), permits=root / "examples/permits.toml", **options)
    assert route.terms[0]["permit"].startswith("EX-2027-014, up to 80 m")
    with pytest.raises(wideberth.GoalBlocked) as refusal:
        airspace.plan(START, (47.02, 15.04), allow="nothing", **options)
    assert refusal.value.terms[0]["conditions"].startswith("Made up")
    assert "matches no zone" in refusal.value.__notes__[0]

    properties = {"radius": 9, "message": "Mast", "conditions": "Ask", "phone": "0123"}
    point = {"type": "Point", "coordinates": [15, 47]}
    own = wideberth.load({"type": "Feature", "properties": properties, "geometry": point})
    for again in (pickle.loads(pickle.dumps(own)), wideberth.load(own.save("own.kml"))):
        assert (again.zones[0]["conditions"], again.zones[0]["contact"]) == ("Ask", "0123")


def test_a_briefing_and_dji_files_equal_the_commands(zones, command):
    airspace, place = wideberth.load(zones), ["--zones", zones, "--ground", 350]
    route = airspace.plan(START, GOAL, ground=350, drone="m3e")
    with pytest.warns(wideberth.WideberthWarning):
        route.save("a.kmz", "a.plan")
    with pytest.warns(wideberth.WideberthWarning):
        airspace.convert("a.plan", "b.kmz", ground=350, drone="m3e")
    command("check", "a.plan", *place, "--drone", "m3e", "-o", "c.kmz")
    assert Path("b.kmz").read_bytes() == Path("c.kmz").read_bytes()
    briefing = airspace.brief("a.kmz", ground=350, size=2)
    printed = command("brief", "a.kmz", *place, "--size", 2, "--json")
    # Notes name keywords in one, and flags in the other.
    assert briefing.summary == {**printed, "notes": briefing.summary["notes"]}
    assert len(briefing.summary["notes"]) == len(printed["notes"])
    assert briefing and "Flight briefing: a.kmz" in briefing.save("brief.html").read_text()
    assert airspace.brief(route, ground=350, top_speed=30).contingency_zones == ["EX-AIRFIELD"]


def test_a_day_comes_from_a_file_or_a_table(zones, root, command):
    airspace, table = wideberth.load(zones), root / "examples/day.csv"
    day = airspace.day(table, ground=350, separation=50, delay=900)
    more = ["--ground", 350, "--separation", 50, "--delay", 900, "--json"]
    assert day and day.summary == command("batch", table, "--zones", zones, *more)
    assert [path.name for path in day.save("out")] == ["samples.plan", "parts.plan", "photos.plan"]
    rows = pandas.read_csv(table).drop(columns="vehicle")
    for flights in (rows, rows.to_dict("records")):
        met = airspace.day(flights, ground=350, separation=50)
        assert [each["flights"] for each in met.encounters] == [["samples", "parts"]]
    with pytest.raises(wideberth.BadInput, match="within the separation"):
        met.save("out")
