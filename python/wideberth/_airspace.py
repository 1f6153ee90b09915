"""Zones, and all that is asked of them."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _convert, _native
from ._brief import Briefing, BriefOptions, VolumeOptions
from ._convert import FilePath, Floats, Position, Positions, Shape, Zones
from ._day import Day, DayOptions, SeparationOptions, as_table
from ._options import CHECK_NAMES, PLAN_NAMES, Encoded, Options, RuleOptions, encode, take
from ._results import Batch, Repair, RepairRequest, Route, StopsRequest, Verdict
from ._survey import LineOptions, Survey, SurveyOptions, SurveyRequest
from .errors import BadInput, _warn

Mission: TypeAlias = FilePath | bytes | Route | Repair

_MOST_THREADS = 1024


def load(
    *zones: Zones,
    planar: bool = False,
    mapping: FilePath | None = None,
    ignore_points: bool = False,
    level_height: float | None = None,
) -> "Airspace":
    """Reads zone files as one airspace.

    It knows ED-269, ED-318, GeoJSON, AIXM, openAIP, OpenAir, KML, shapefiles, GeoPackages and
    fences, zipped or not.

    Each argument is a path, a file's bytes, GeoJSON as text or as a dictionary, anything with
    `__geo_interface__`, or a list of those. With `planar`, coordinates are metres on a plane.
    `mapping` says which properties hold names, limits and restrictions: a TOML file, or a
    publisher's name. With `ignore_points`, points without a radius are not obstacles.
    `level_height` gives buildings that have `building:levels` and no height so many metres a level.
    """
    sources = _convert.zone_sources(zones, planar)
    if not sources:
        # An empty glob must not pass for an empty sky.
        raise BadInput("no zones were given\nhint: wideberth.example() has some to try")
    native = _native.Airspace(sources, bool(planar), mapping, bool(ignore_points), level_height)
    airspace = Airspace(native, json.loads(native.remarks()), _convert.real_paths(sources))
    _warn(airspace.warnings)
    return airspace


def example() -> "Airspace":
    """Made-up zones about 47.02, 15.07, for trying things out. Never fly by them."""
    return load(_native.EXAMPLE_ZONES.encode())


class Airspace:
    """Indexed zones, from `wideberth.load`. It never changes; threads may share it; it pickles.

    Positions are `(lat, lon)`, or `(x, y)` if it is planar, or points with `__geo_interface__`.
    """

    def __init__(
        self, native: _native.Airspace, remarks: Mapping[str, Any], files: frozenset[str]
    ) -> None:
        if not isinstance(native, _native.Airspace):
            raise TypeError("an Airspace comes from wideberth.load")
        self._native, self._remarks, self._files = native, remarks, files
        self._latest: tuple[Encoded, _native.Problem] | None = None
        self.planar: bool = native.is_planar()
        """Whether positions are metres on a plane."""
        self.skipped: list[dict[str, str]] = remarks["skipped"]
        """The records that gave no zone, each with its `file`, `record` and `reason`."""
        self.warnings: list[str] = remarks["warnings"]
        """What was assumed while reading."""

    def plan(
        self,
        start: Position,
        goal: Position,
        *,
        via: Iterable[Position] | None = None,
        **options: Unpack[Options],
    ) -> Route:
        """The quickest route that keeps the margin from every zone, checked leg by leg.

        Raises a kind of `NoRoute` if there is none.
        """
        given = start, *(() if via is None else via), goal
        stops = [_convert.position(stop, self.planar) for stop in given]
        encoded = encode(options, PLAN_NAMES, self.planar)
        route = Route._of(self, stops, encoded)
        _warn(route.warnings[len(self.warnings) :])
        return route

    def plan_stops(
        self,
        stops: FilePath | bytes | Shape | Iterable[Position | Mapping[str, Any]],
        goal: Position | None = None,
        **options: Unpack[Options],
    ) -> Route:
        """The route from the first of `stops` through the others, and then to any `goal`.

        They are a CSV, GPX, KML or GeoJSON file, a table of points, or a list. Each in a list is a
        position, or a dictionary with one `at` and any of `name`, `height`, `hold`, `photo` and
        `land`. `reorder=True` may move all but the first.
        """
        source = _convert.stops_source(stops, self.planar)
        content = (source, _native.read(source)) if isinstance(source, str) else source
        last = None if goal is None else _convert.position(goal, self.planar)
        request = StopsRequest(content, _convert.real_paths([source]), last)
        route = Route._of(self, request, encode(options, PLAN_NAMES, self.planar))
        _warn(route.warnings[len(self.warnings) :])
        return route

    def survey(
        self,
        site: Zones,
        *,
        width: float | None = None,
        start: Position | None = None,
        **options: Unpack[SurveyOptions],
    ) -> Survey:
        """Lines that cover an area, or with `width` a corridor along a line, clear of every zone.

        `site` is a file or a shape, as `load` takes them. Without `start`, the flight starts and
        ends on a line.
        """
        others: dict[str, Any] = dict(options)
        camera, sources = others.pop("camera", None), _convert.zone_sources([site], self.planar)
        home = None if start is None else _convert.position(start, self.planar)
        paths, settings = _convert.real_paths(sources), take(others, LineOptions.__optional_keys__)
        request = SurveyRequest(sources, paths, width, home, settings, camera and os.fspath(camera))
        survey = Survey._of(self, request, encode(others, PLAN_NAMES, self.planar))
        _warn(survey.warnings[len(self.warnings) :])
        return survey

    def batch(
        self,
        starts: Positions,
        goals: Positions | None = None,
        *,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> Batch:
        """Plans and checks many flights, by default on all cores. A bad row fails alone.

        Give two arrays of the shape `(n, 2)`, of which either may be a single position, or one of
        the shape `(n, 4)`. Points, and lists or tables of them, work as arrays do. Other Python
        threads run meanwhile.
        """
        flights, encoded = (
            _convert.flights(starts, goals, self.planar),
            encode(options, PLAN_NAMES, self.planar),
        )
        count = 0 if threads is None else _convert.whole("threads", threads, 0, _MOST_THREADS)
        _warn(self._batch_warnings(flights, encoded))
        return self._batch(flights, range(len(flights)), encoded, count)

    def check(
        self,
        mission: Mission | Shape | ArrayLike,
        *,
        height: float | None = None,
        **options: Unpack[RuleOptions],
    ) -> Verdict:
        """Checks every leg of a mission's file, its bytes, a route or a repair.

        It also takes a line, or an array of positions, flown `height` (60) m above its start. An
        array's third column gives each position's own height.

        The verdict is true if the mission is clear. A conflict raises nothing.
        """
        encoded = encode(options, CHECK_NAMES, self.planar)
        problem = self._problem(encoded)
        if not isinstance(mission, Route | Repair | Survey | str | os.PathLike | bytes):
            report, words = problem.check(_convert.line(mission, self.planar, height))
        elif height is not None:
            raise TypeError("a mission has its own heights, so it takes no `height`")
        else:
            report, words = problem.check(_flight(mission))
        verdict = Verdict(json.loads(report), words)
        _warn(verdict.warnings[len(self.warnings) :])
        return verdict

    def brief(self, mission: Mission, **options: Unpack[BriefOptions]) -> Briefing:
        """Checks a mission, and works out its operational volumes and the page for its pilot."""
        others: dict[str, Any] = dict(options)
        settings = take(others, VolumeOptions.__optional_keys__)
        encoded = encode(others, CHECK_NAMES, self.planar)
        inputs = [path for path in (*sorted(self._files), *encoded.paths) if os.path.exists(path)]
        flight = _flight(mission)
        read = [flight] if isinstance(flight, str) else []
        native = _native.Briefing(self._problem(encoded), flight, settings, inputs)
        briefing = Briefing(native, _convert.real_paths([*inputs, *read]))
        _warn(briefing.warnings[len(self.warnings) :])
        return briefing

    def convert(
        self,
        mission: FilePath | bytes,
        path: FilePath,
        *more: FilePath,
        **options: Unpack[RuleOptions],
    ) -> Path:
        """Writes a mission in the formats that the extensions name, if it is clear in each.

        It warns of all that a format cannot hold, and gives the first path.
        """
        source, problem = (
            _mission(mission),
            self._problem(encode(options, CHECK_NAMES, self.planar)),
        )
        files, omissions = problem.convert(source, (path, *more))
        _warn(omissions)
        return _convert.write(files, self._files | _convert.real_paths([source]))

    def day(
        self, flights: FilePath | Iterable[Mapping[str, Any]], **options: Unpack[DayOptions]
    ) -> Day:
        """Plans flights that each have their own `id`, `depart`, `height` or `vehicle`.

        They are a CSV file, a pandas table or dictionaries, with the columns of `wideberth batch`.
        A bad row fails alone.
        """
        others: dict[str, Any] = dict(options)
        settings = take(others, SeparationOptions.__optional_keys__)
        problem, inputs = self._problem(encode(others, PLAN_NAMES, self.planar)), self._files
        if isinstance(flights, str | os.PathLike):
            table, folder = _native.read(flights), Path(flights).parent
            inputs |= {os.path.realpath(flights)}
        else:
            table, folder = as_table(flights), Path()
        native = _native.Day(problem, table, folder, settings)
        _warn(native.warnings())
        return Day(native, inputs)

    def repair(
        self,
        mission: Mission,
        *,
        drop_blocked: bool = False,
        add_fence: bool = False,
        **options: Unpack[Options],
    ) -> Repair:
        """Reroutes the legs of a mission that are in conflict, and keeps all else.

        `drop_blocked` drops the waypoints that lie in a zone, which otherwise raise `NoRoute`.
        `add_fence` adds the nearest zones to the mission's fence. Saving needs the ground.
        """
        source, encoded = _mission(mission), encode(options, PLAN_NAMES, self.planar)
        content = (source, _native.read(source)) if isinstance(source, str) else source
        request = RepairRequest(content, _convert.real_paths([source]), drop_blocked, add_fence)
        repair = Repair._of(self, request, encoded)
        _warn(repair.warnings[len(self.warnings) :])
        return repair

    @cached_property
    def zones(self) -> list[dict[str, Any]]:
        """Each zone's `id`, `name`, `restriction`, `volumes` and times, without its coordinates."""
        zones: list[dict[str, Any]] = json.loads(self._native.listing())["zones"]
        return zones

    def save(self, path: FilePath) -> Path:
        """Writes the zones to a `.geojson`, `.json` or `.kml` file."""
        match Path(path).suffix.lower():
            case ".geojson" | ".json":
                return _convert.write([(path, self._native.to_geojson(True).encode())], self._files)
            case ".kml":
                return _convert.write([(path, self._native.to_kml().encode())], self._files)
        raise BadInput(f"cannot tell a format from {path}\nhint: use .geojson, .json or .kml")

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A FeatureCollection, in which each circle is a polygon that encloses it."""
        collection: dict[str, Any] = json.loads(self._native.to_geojson(False))
        # A table keeps only the properties of a feature, so its limits are repeated there.
        for feature in collection["features"]:
            shape = feature["geometry"]
            layer = shape.get("layer") or [member["layer"] for member in shape["geometries"]]
            feature["properties"]["layer"] = layer
        return collection

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        kind = "planar zone" if self.planar else "zone"
        return f"<Airspace of {len(self):,} {kind}{'' if len(self) == 1 else 's'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (*self._native.pickle(), self._remarks, self._files)

    def _problem(self, encoded: Encoded) -> _native.Problem:
        """Preparing goes through every zone, so a run of calls with equal options does it once."""
        latest = self._latest
        # A vehicle's profile or the permits may have been edited since.
        if latest is None or latest[0] != encoded or encoded.vehicle or encoded.permits:
            latest = self._latest = encoded, _native.Problem(self._native, *encoded.arguments)
        return latest[1]

    def _batch_warnings(self, flights: Floats, encoded: Encoded) -> list[str | None]:
        mistakes = self._problem(encoded).warnings(flights[:1].reshape(-1, 2).tolist())
        return [self._native.validity_warning(encoded.depart), *mistakes]

    def _batch(self, flights: Floats, rows: range, encoded: Encoded, threads: int) -> Batch:
        problem, first, end = self._problem(encoded), rows.start, rows.stop
        words, codes, length_m, search_s = _native.batch(problem, flights, first, end, threads)
        return Batch(np.array(words, dtype=np.str_)[codes], length_m, search_s)


def _flight(mission: Mission | Survey) -> _native.Plan | _native.Repair | _convert.Source:
    if not isinstance(mission, Route | Repair | Survey):
        return _mission(mission)
    checked = mission._checked
    if isinstance(checked, _native.Survey):
        raise TypeError("a survey may be several flights: save it, and pass each file")
    return checked


def _mission(mission: Mission) -> _convert.Source:
    if isinstance(mission, Route | Repair):
        mission = mission.render("plan").encode()
    return _convert.source(mission)


def _unpickle(version: int, *state: Any) -> Airspace:
    """Stored pickles name this function. The version comes first, whatever follows it."""
    content, *rest = state
    remarks = json.dumps(rest[0] if rest else {})
    return Airspace(_native.Airspace.unpickle(version, content, remarks), *rest)
