"""Surveys and lists of stops."""

import pickle

import pytest
import shapely
import wideberth

FIELD = shapely.box(15.0, 47.0, 15.006, 47.003)


def test_a_survey_is_saved_flight_by_flight(example, tmp_path):
    survey = example.survey(FIELD, camera="m3e", resolution=2, ground=300, endurance=400)
    assert survey.coverage > 0.995
    assert survey.summary["resolution_cm"] == pytest.approx(2, abs=1e-3)
    first = pickle.loads(pickle.dumps(survey)).save(tmp_path / "field.plan")
    files = sorted(tmp_path.iterdir())
    assert len(files) == len(survey.flights) > 1
    assert first == files[0] == tmp_path / "field-1.plan"
    assert all(example.check(file, ground=300, endurance=400) for file in files)
    with pytest.raises(wideberth.BadInput, match="several files"):
        survey.render("plan")


def test_a_line_with_a_width_is_a_corridor(example):
    road = shapely.LineString([(15.0, 47.0), (15.01, 47.0)])
    assert example.survey(road, width=60, spacing=20).summary["lines"] == 3
    with pytest.raises(wideberth.BadInput, match="needs `spacing` or `camera`"):
        example.survey(road, width=60)


def test_stops_come_from_a_file_or_a_list(example, tmp_path):
    path = tmp_path / "stops.csv"
    path.write_text("name,lat,lon,hold\n,47,15,\nfar,47,15.004,\nnear,47,15.002,5\n")
    listed = [
        "47N 15E",
        {"at": (47, 15.004), "name": "far"},
        {"at": shapely.Point(15.002, 47), "name": "near", "hold": 5},
    ]
    from_file, from_list = (example.plan_stops(stops, reorder=True) for stops in (path, listed))
    assert from_file.summary == from_list.summary
    assert [stop["name"] for stop in from_file.summary["stops"]] == ["", "near", "far"]
    assert [hold["seconds"] for hold in from_file.holds] == [5]
