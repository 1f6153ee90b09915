"""DJI's and Litchi's files, read by others, and held against DJI's documentation and real files."""

import json
import re
import xml.etree.ElementTree as ET
import zipfile
from pathlib import Path

import geopandas
import pytest
from litchi_wp.waypoint import Waypoint

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PLACE = ["--zones", EXAMPLES / "masts.geojson", "--terrain", EXAMPLES / "terrain.tif", "--json"]
NUMBER = r"-?\d+(\.\d+)?"
# What DJI's Cloud API requires of waylines.wpml: each parent's elements, and their values.
REQUIRED = {
    "missionConfig": {
        "flyToWaylineMode": "safely|pointToPoint",
        "finishAction": "goHome|noAction|autoLand|gotoFirstWaypoint",
        "exitOnRCLost": "goContinue|executeLostAction",
        "executeRCLostAction": "goBack|landing|hover",
        "takeOffSecurityHeight": NUMBER,
        "globalTransitionalSpeed": NUMBER,
        "globalRTHHeight": NUMBER,
    },
    "droneInfo": {"droneEnumValue": "89|60|67|77|91", "droneSubEnumValue": "[012]"},
    "payloadInfo": {"payloadEnumValue": r"\d+", "payloadPositionIndex": "[012]"},
    "Folder": {
        "templateId": r"\d+",
        "waylineId": r"\d+",
        "autoFlightSpeed": NUMBER,
        "executeHeightMode": "WGS84|relativeToStartPoint|realTimeFollowSurface",
    },
    "Placemark": {"index": r"\d+", "executeHeight": NUMBER, "waypointSpeed": NUMBER},
    "waypointHeadingParam": {
        "waypointHeadingMode": "followWayline|manually|fixed|smoothTransition|towardPOI",
        "waypointHeadingPathMode": "clockwise|counterClockwise|followBadArc",
    },
    "waypointTurnParam": {"waypointTurnMode": "toPointAndStopWithDiscontinuityCurvature"},
    "actionGroup": {
        "actionGroupId": r"\d+",
        "actionGroupStartIndex": r"\d+",
        "actionGroupEndIndex": r"\d+",
        "actionGroupMode": "sequence",
    },
    "actionTrigger": {"actionTriggerType": "reachPoint|multipleTiming|multipleDistance"},
    "action": {"actionId": r"\d+", "actionActuatorFunc": "takePhoto|hover|gimbalRotate"},
}


def tree(path, name):
    return ET.fromstring(zipfile.ZipFile(path).read(f"wpmz/{name}"))


def names(root):
    return {element.tag.split("}")[1] for element in root.iter()}


@pytest.fixture
def survey(wideberth):
    site = ["--area", EXAMPLES / "field.geojson", "--spacing", 60, "--drone", "m3e"]
    return json.loads(wideberth("survey", *site, *PLACE, "-o", "a.kmz", "-o", "a.csv").stdout)


def test_wpml_has_what_dji_requires(survey, tmp_path):
    root = tree(tmp_path / "a.kmz", "waylines.wpml")
    for parent, children in REQUIRED.items():
        elements = root.findall(f".//{{*}}{parent}")
        assert elements, parent
        for element in elements:
            for child, values in children.items():
                assert re.fullmatch(values, element.findtext(f"{{*}}{child}")), child
    for name in ("index", "actionGroupId"):
        numbers = [int(element.text) for element in root.findall(f".//{{*}}{name}")]
        assert numbers == list(range(len(numbers)))
    triggers = [element.text for element in root.findall(".//{*}actionTriggerType")]
    assert triggers.count("multipleDistance") == survey["lines"]


def test_others_read_the_planned_waypoints(survey, tmp_path):
    planned = [(it["lon"], it["lat"], it["height_m"]) for it in survey["waypoints"]]
    (tmp_path / "a.kml").write_bytes(zipfile.ZipFile(tmp_path / "a.kmz").read("wpmz/waylines.wpml"))
    points = geopandas.read_file(tmp_path / "a.kml").geometry
    litchi = Waypoint.from_file(str(tmp_path / "a.csv"))
    assert [(it.x, it.y) for it in points] == [it[:2] for it in planned]
    read = [(it.lon, it.lat, it.altitude.value) for it in litchi]
    assert read == [pytest.approx(it, abs=1e-8) for it in planned]
    template = tree(tmp_path / "a.kmz", "template.kml").findall(".//{*}Placemark/{*}height")
    assert [float(it.text) for it in template] == pytest.approx([it[2] for it in planned])


def test_only_elements_of_real_files_are_written_and_a_rewrite_keeps_their_actions(
    survey, wideberth, data, tmp_path
):
    real = [data / "dji/pilot2_mapping3d.kmz", data / "dji/pilot2_waypoints.kmz"]
    files = ["template.kml", "waylines.wpml"]
    known = set().union(*(names(tree(path, name)) for path in real for name in files))
    written = set().union(*(names(tree(tmp_path / "a.kmz", name)) for name in files))
    assert written - known <= {"takeOffRefPoint"}

    wideberth("check", real[0], *PLACE[:2], "--ground", 220, "-o", "b.kmz")
    before, after = (tree(path, "waylines.wpml") for path in (real[0], tmp_path / "b.kmz"))
    for name in ("actionGroupEndIndex", "actionActuatorFunc", "gimbalYawRotateAngle", "waylineId"):
        texts = [[it.text for it in root.findall(f".//{{*}}{name}")] for root in (before, after)]
        assert texts[0] == texts[1] != []
