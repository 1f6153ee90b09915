"""Plans, checks, repairs and batches, against closed forms, Shapely and the command."""

import csv
import io
import json
import math
import pickle
import re
import shutil
import subprocess
import sys
import threading
import warnings
import xml.etree.ElementTree as ET
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import shapely
import wideberth
from shapely.geometry import shape
from wideberth import _options

START, GOAL = (47.0, 15.0), (47.045, 15.13)
IN_AIRFIELD = (47.019, 15.04)
ENDS = ("--from", "47.0,15.0", "--to", "47.045,15.13")


def in_keywords(printed):
    """The command's JSON, with the options in its notes named as Python names them."""

    def keyword(flag):
        return f"`{flag[1].replace('-', '_')}`"

    return printed | {"notes": [re.sub("--([a-z-]+)", keyword, it) for it in printed["notes"]]}


def test_the_way_round_a_square_has_its_closed_form():
    airspace = wideberth.load(shapely.box(-10, -10, 10, 10), planar=True)
    route = airspace.plan((-30, 0), shapely.Point(30, 0), margin=0)
    assert route.length_m == pytest.approx(20 + 2 * math.hypot(20, 10), abs=1e-3)
    assert np.abs(route.positions) == pytest.approx(
        np.array([[30, 0], [10, 10], [10, 10], [30, 0]]), abs=1e-3
    )


def test_routes_keep_their_margin_by_shapelys_measure():
    rng = np.random.default_rng(0)
    discs = [shapely.Point(at).buffer(40, 2) for at in rng.uniform(100, 900, (30, 2))]
    airspace = wideberth.load(discs, planar=True)
    assert len({zone["id"] for zone in airspace.zones}) == len(airspace) == 30
    for y in rng.uniform(0, 1000, 20):
        route = airspace.plan((0, y), (1000, 1000 - y), margin=7)
        least = shape(route).distance(shapely.union_all(discs))
        assert least >= 7 - 1e-6
        assert route.clearance_m == pytest.approx(least, abs=1e-3)


def test_a_plan_and_its_files_equal_the_commands(example, command, root):
    names = [
        f"a.{it}" for it in ("plan", "waypoints", "fence.waypoints", "geojson", "kml", "gpx", "svg")
    ]
    printed = command(
        *("plan", "--zones", root / "examples/zones.json", *ENDS, "--via", "46.98,15.06", "--json"),
        *("--margin", 45, "--ground", 300, "--wind", "270,4", "--allow", "EX-PLANT", "--return"),
        *("--depart", "2027-05-03T10:00Z", *(f"-o{name}" for name in names)),
    )
    route = example.plan(
        START,
        GOAL,
        via=[shapely.Point(15.06, 46.98)],
        margin=np.float32(45),
        ground=300,
        wind=(270, 4),
        allow="EX-PLANT",
        round_trip=True,
        depart=datetime(2027, 5, 3, 10, tzinfo=UTC),
    )
    assert route.summary == in_keywords(printed)
    assert route.save(*(f"python-{name}" for name in names)) == Path("python-a.plan")
    for name in names:
        assert Path(f"python-{name}").read_text() == Path(name).read_text()


def test_the_example_is_the_repositorys(root):
    assert wideberth._native.EXAMPLE_ZONES == (root / "examples/zones.json").read_text()


def test_a_mission_needs_the_ground_and_a_check_does_not(example, root):
    airspace = wideberth.load(root / "examples/missions/zones.geojson")
    repair = airspace.repair(root / "examples/missions/survey.plan")
    for zones, flight in [(example, example.plan(START, GOAL)), (airspace, repair)]:
        assert "ground" in flight.unchecked
        for extension in ("plan", "waypoints", "fence.waypoints"):
            with pytest.raises(wideberth.BadInput, match='`terrain="auto"`'):
                flight.save(f"a.{extension}")
        for copy in (flight, pickle.loads(pickle.dumps(flight))):
            verdict = zones.check(copy)
            assert verdict
            assert verdict.duration_s == pytest.approx(flight.flight_time_s)
    assert not list(Path().iterdir())


def test_a_rotors_flight_time_counts_its_climb_and_descent():
    airspace = wideberth.load(shapely.box(0, 900, 10, 910), planar=True)
    route = airspace.plan((0, 0), (1000, 0), height=75)
    assert route.duration_s == pytest.approx(1000 / 10)
    assert route.flight_time_s >= 75 / 2.5 + 1000 / 10 + 75 / 1.5
    assert route.landing_heading_deg is None


def test_a_wing_gets_the_commands_mission(example, command, root):
    wing = {"airframe": "wing", "speed": 18, "launch_heading": 0, "ground": 300}
    landing = {"landing_heading": 180, "glide_slope": 6, "fence_bytes": 300}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in (wing | landing).items()]
    printed = command(
        "plan", "--zones", root / "examples/zones.json", *ENDS, *flags, "--json", "-oa.plan"
    )
    route = example.plan(START, GOAL, **wing, **landing)
    assert route.summary == in_keywords(printed)
    assert route.landing_heading_deg == 180
    assert route.render("plan") == Path("a.plan").read_text()
    assert example.check("a.plan", **wing)


def test_files_are_saved_together_and_a_lost_fence_warns(example):
    route = example.plan(START, GOAL, ground=300)
    with pytest.raises(wideberth.FileError):
        route.save("a.plan", "absent/a.svg")
    assert not list(Path().iterdir())
    with pytest.warns(wideberth.WideberthWarning, match="holds no fence") as caught:
        route.save("a.waypoints")
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        route.save("a.waypoints", "a.fence.waypoints")
    assert len(wideberth.load("a.fence.waypoints")) > 0


@pytest.mark.filterwarnings("ignore::wideberth.WideberthWarning")
def test_no_message_names_a_flag(example, root):
    np.full((121, 121), -80, dtype=">i2").tofile("N47E015.hgt")
    Path("bad.toml").write_text("sped = 1")
    route = example.plan(START, GOAL, allow="NONE", caution="NONE", airframe="wing", height=150)
    said = [str(route), str(example.check(route)), *route.warnings]
    for goal, options in [
        (IN_AIRFIELD, {}),
        (GOAL[::-1], {}),
        (GOAL, {"wind": (90, 30)}),
        (GOAL, {"endurance": 9}),
        (GOAL, {"height": 300, "ground": 0, "max_height": 90}),
        (GOAL, {"terrain": "N47E015.hgt"}),
        (GOAL, {"terrain": "N47E015.hgt", "ground": 0}),
        ((47.1, 16.1), {"terrain": wideberth.Terrain("N47E015.hgt", sea_floor=True)}),
        (GOAL, {"caution": "EX-PLANT", "planner": "rrt"}),
        (GOAL, {"airframe": "kite"}),
        (GOAL, {"vehicle": "bad.toml"}),
        ((47.0203, 15.014), {"airframe": "wing", "landing_heading": 270, "glide_slope": 1}),
    ]:
        with pytest.raises(wideberth.Error) as caught:
            example.plan(START, goal, **options)
        said.append(str(caught.value))
    with pytest.raises(wideberth.BadInput) as caught:
        wideberth.load(root / "examples/missions/circuit.waypoints")
    assert not re.search("--[a-z]", " ".join([*said, str(caught.value)]))


def test_a_route_draws_itself(example):
    route = example.plan(START, GOAL)
    assert ET.fromstring(route._repr_svg_()).tag.endswith("svg")
    assert f"{len(route.waypoints)} waypoints" in str(route)
    assert "--" not in str(route)


def test_options_of_one_call_do_not_reach_the_next(example):
    lengths = [example.plan(START, GOAL, margin=it).length_m for it in (30, 300, 30)]
    assert lengths[0] == lengths[2] < lengths[1]
    for speed in (5, 20):
        Path("quad.toml").write_text(f"speed = {speed}")
        route = example.plan(START, GOAL, vehicle="quad.toml")
        assert route.duration_s == pytest.approx(route.length_m / speed, rel=1e-3)


def test_terrain_gives_heights_above_the_sea(example):
    np.full((1201, 1201), 400, dtype=">i2").tofile("N47E015.hgt")
    terrain = pickle.loads(pickle.dumps(wideberth.Terrain("N47E015.hgt")))
    for given in (terrain, "N47E015.hgt", [Path("N47E015.hgt")]):
        route = example.plan((47.06, 15.01), (47.07, 15.1), terrain=given)
        assert {point["amsl_m"] for point in route.waypoints} == {460}
    with pytest.raises(wideberth.BadInput, match="terrain"):
        example.plan((46.9, 15.0), (46.95, 15.0), terrain=terrain)


@pytest.mark.parametrize(
    ("stops", "options", "kind"),
    [
        ((IN_AIRFIELD, GOAL), {}, wideberth.StartBlocked),
        ((START, IN_AIRFIELD), {}, wideberth.GoalBlocked),
        ((START, GOAL), {"via": [IN_AIRFIELD]}, wideberth.StopBlocked),
        ((START, GOAL), {"endurance": 60}, wideberth.BeyondVehicle),
    ],
)
def test_failures_are_typed_and_pickle(example, stops, options, kind):
    with pytest.raises(kind) as caught:
        example.plan(*stops, **options)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, wideberth.NoRoute)
    assert str(error) == str(caught.value)
    if isinstance(error, wideberth.Blocked):
        assert (error.at, error.zones) == (IN_AIRFIELD, ("EX-AIRFIELD",))
        assert example.plan(START, error.nearest_clear).length_m > 0


def test_a_yard_is_unreachable():
    walls = shapely.box(0, 0, 100, 100).difference(shapely.box(10, 10, 90, 90))
    with pytest.raises(wideberth.Unreachable):
        wideberth.load(walls, planar=True).plan((-50, 50), (50, 50), margin=1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"margin": -1}, "`margin` must be from 0"),
        ({"margin": math.nan}, "`margin` cannot be nan"),
        ({"speed": math.inf}, "`speed` cannot be inf"),
        ({"margin": "30"}, "`margin`: invalid type"),
        ({"margin": object()}, "`margin`: invalid type"),
        ({"seed": -1}, "`seed`"),
        ({"wind": (1, 2, 3)}, "`wind`"),
        ({"min_height": 20}, "`min_height` and `max_height` need `terrain` or `ground`"),
        ({"depart": datetime(2027, 5, 1, 10, tzinfo=UTC).replace(tzinfo=None)}, "no offset"),
        ({"planner": "best"}, "best"),
        ({"vehicle": "absent.toml"}, "absent.toml"),
        ({"terrain": []}, "terrain file"),
    ],
)
def test_bad_options_are_named(example, options, words):
    with pytest.raises(wideberth.BadInput, match=re.escape(words)):
        example.plan(START, GOAL, **options)


def test_a_route_waits_or_holds_and_a_refusal_names_all_that_it_needs():
    def zone(name, lon, **more):
        point = {"type": "Point", "coordinates": [lon, 47.0]}
        properties = {"id": name, "radius": 400, **more}
        return {"type": "Feature", "properties": properties, "geometry": point}

    def airspace(*zones):
        return wideberth.load({"type": "FeatureCollection", "features": list(zones)})

    with pytest.raises(wideberth.StartBlocked, match=re.escape('allow=["A","B"]')) as refusal:
        airspace(zone("A", 15.0), zone("B", 15.02)).plan(START, (47.0, 15.02))
    assert refusal.value.needs == ("A", "B")

    show = airspace(zone("SHOW", 15.02, endDateTime="2031-05-01T09:00Z"))
    depart = datetime(2031, 5, 1, 9, tzinfo=UTC)
    holding = show.plan(START, (47.0, 15.02), depart=depart)
    waiting = show.plan(START, (47.0, 15.02), depart=depart, wait=600)
    assert (holding.depart, len(holding.holds), waiting.holds) == (depart, 1, [])
    assert 0 < (waiting.depart - depart).total_seconds() < holding.holds[0]["seconds"]


def test_unknown_options_are_refused(example):
    with pytest.raises(TypeError, match="did you mean `margin`"):
        example.plan(START, GOAL, margn=50)
    for name in ("planner", "round_trip", "landing_heading", "fence_bytes"):
        with pytest.raises(TypeError, match=f"no option `{name}`"):
            example.check(b"", **{name: None})
    with pytest.raises(TypeError, match="takes no `height`"):
        example.check(b"", height=60)


def test_results_have_the_keys_of_their_types(example):
    through = example.plan(START, GOAL, allow=["PROHIBITED", "REQ_AUTHORISATION"], ground=300)
    for kind, items in [
        (wideberth.RouteWaypoint, through.waypoints),
        (wideberth.Crossed, through.zones_crossed),
        (wideberth.Conflict, example.check(through).conflicts),
        (wideberth.Change, example.repair(through, drop_blocked=True).changes),
    ]:
        assert items
        for item in items:
            assert kind.__required_keys__ <= item.keys() <= kind.__annotations__.keys()


@pytest.mark.parametrize(
    "start",
    ["47", None, (47,), (47, 15, 60), (math.nan, 15), (91, 15), {47, 15}, shapely.box(0, 0, 1, 1)],
)
def test_bad_positions_are_refused(example, start):
    with pytest.raises(wideberth.BadInput):
        example.plan(start, GOAL)


def test_likely_mistakes_warn_at_the_callers_line(example):
    with pytest.warns(wideberth.WideberthWarning, match="swapped") as caught:
        example.plan(START[::-1], GOAL[::-1])
    assert caught[0].filename == __file__
    with pytest.warns(wideberth.WideberthWarning, match='`allow="NONE"` matches no zone'):
        example.batch(START, GOAL, allow=["NONE"])


def test_a_failed_save_keeps_the_old_file(example):
    example.save("zones.geojson")
    route = wideberth.load("zones.geojson").plan(START, GOAL, ground=300)
    Path("notes.txt").write_text("mine")
    for name in ("notes.txt", "zones.geojson"):
        before = Path(name).read_text()
        with pytest.raises(wideberth.BadInput):
            route.save(name)
        assert Path(name).read_text() == before
    with pytest.raises(OSError, match="absent"):
        route.save("absent/route.plan")


def test_check_finds_what_the_command_finds(example, command, root):
    through = example.plan(START, GOAL, allow=["PROHIBITED", "REQ_AUTHORISATION"], ground=300)
    path = through.save("through.plan")
    printed = command("check", path, "--zones", root / "examples/zones.json", "--json")
    for mission in (path, path.read_bytes(), through):
        verdict = example.check(mission)
        assert not verdict
        assert verdict.summary == in_keywords(printed)
    assert "EX-AIRFIELD" in {conflict["zone"] for conflict in verdict.conflicts}
    assert example.check(example.plan(START, GOAL))


def test_a_repaired_mission_is_clear(root):
    airspace = wideberth.load(root / "examples/missions/zones.geojson")
    mission = root / "examples/missions/survey.plan"
    assert not airspace.check(mission)
    copy = Path(shutil.copy(mission, "survey.plan"))
    repair = airspace.repair(copy, drop_blocked=True, ground=420)
    with pytest.raises(wideberth.BadInput, match="one of the files read"):
        repair.save(copy)
    copy.unlink()
    repair = pickle.loads(pickle.dumps(repair))
    assert repair.changes
    assert airspace.check(repair)
    assert airspace.check(repair.save("repaired.plan"))
    assert "<rtept" in repair.save("repaired.gpx").read_text()


def test_a_batch_equals_single_plans_and_the_command(example, flights, command, root):
    batch = example.batch(*flights, margin=40)
    for start, goal, status, length_m in zip(
        *flights[:, :60], batch.status, batch.length_m, strict=False
    ):
        try:
            assert example.plan(start, goal, margin=40).length_m == pytest.approx(length_m, 1e-3)
        except wideberth.NoRoute as error:
            assert (status, math.isnan(length_m)) == (error.status, True)
    header = "from_lat,from_lon,to_lat,to_lon"
    np.savetxt("flights.csv", np.hstack(flights), delimiter=",", header=header, comments="")
    text = command("batch", "flights.csv", "--zones", root / "examples/zones.json", "--margin", 40)
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {"ok", "start_blocked", "goal_blocked"} <= set(batch.status)
    assert [row["status"] for row in rows] == list(batch.status)
    np.testing.assert_array_equal([float(row["length_m"] or "nan") for row in rows], batch.length_m)


def test_a_batch_takes_any_layout(example, flights):
    table = np.hstack(flights)[:40]
    expected = example.batch(table[:, :2], table[:, 2:], threads=1).length_m
    for layout in (table, np.asfortranarray(table), table.astype(">f8"), table.tolist()):
        np.testing.assert_array_equal(example.batch(layout).length_m, expected)
    assert len(example.batch(START, flights[1])) == 600
    assert len(example.batch([], [])) == len(example.batch(np.empty((0, 4)))) == 0
    for bad in ([flights[0]], [flights[0], flights[1][:5]], [[["a", "b"]], GOAL], [flights, GOAL]):
        with pytest.raises(wideberth.BadInput):
            example.batch(*bad)


def test_a_bad_row_fails_alone(example):
    goals = np.ma.array([GOAL, (math.nan, 15), (1e300, math.inf), GOAL, GOAL])
    goals[3] = np.ma.masked
    batch = example.batch(START, goals)
    assert list(batch.status) == ["ok", "bad_input", "bad_input", "bad_input", "ok"]
    assert list(batch.ok) == [True, False, False, False, True]


def test_other_threads_run_during_a_batch(example, flights):
    table, order = np.tile(np.hstack(flights), (10, 1)), []
    problem = example._problem(_options.encode({}, _options.PLAN_NAMES))
    thread = threading.Thread(
        target=lambda: order.append(
            wideberth._native.batch(problem, table, 0, len(table), 1) and "batch"
        )
    )
    interval = sys.getswitchinterval()
    # Now a thread loses the interpreter only by letting go of it.
    sys.setswitchinterval(1000)
    try:
        thread.start()
        order.append("main")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert order == ["main", "batch"]


def test_threads_share_an_airspace(example):
    def length(margin):
        return example.plan(START, GOAL, margin=margin).length_m

    margins = [10, 20, 30, 40] * 10
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(length, margins)) == list(map(length, margins))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_process_plans_too():
    script = f"""
import multiprocessing, wideberth
def work(_):
    airspace = wideberth.example()
    via = [(47.0, 15.0 + n / 1e3) for n in range(1, 20)]
    tour = airspace.plan({START}, {GOAL}, via=via, reorder=True)
    return tour.length_m, airspace.batch({START}, [{GOAL}] * 99).ok.sum()
first = work(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(work, [0]).get(60) == [first]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_pickled_route_is_checked_again_before_it_is_written(example):
    route = example.plan(START, GOAL, margin=80, depart="now", ground=300)
    copy = pickle.loads(pickle.dumps(route))
    assert (copy.summary, copy.render("plan")) == (route.summary, route.render("plan"))
    changed = pickle.loads(pickle.dumps(route))
    del changed.waypoints[1:-1]
    with pytest.raises(wideberth.BadInput, match="plan it again"):
        changed.save("route.plan")


@pytest.mark.filterwarnings("ignore::wideberth.WideberthWarning")
def test_a_national_file_gives_the_commands_route(real, command):
    zones = real / "zones" / "at_ed269.json"
    printed = command(
        "plan", "--zones", zones, "--from", "47.95,15.9", "--to", "47.7,16.5", "--json"
    )
    route = wideberth.load(zones).plan((47.95, 15.9), (47.7, 16.5))
    assert json.dumps(route.summary) == json.dumps(in_keywords(printed))
    assert len(route.waypoints) > 2


def test_a_panic_becomes_an_ordinary_exception(example):
    problem = example._problem(_options.encode({"planner": "rrt"}, _options.PLAN_NAMES))
    with pytest.raises(wideberth.InternalError, match="out of range"):
        wideberth._native.batch(problem, np.zeros((1, 4)), 0, 9, 1)
    assert example.plan(START, GOAL).length_m > 0
