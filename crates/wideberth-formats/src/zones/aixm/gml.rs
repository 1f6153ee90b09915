//! The outlines of an AIXM volume, in GML as OGC 12-028 profiles it for aviation.

use wideberth_core::{Coord, Gnomonic, LatLon, Outline};

use super::Features;
use crate::xml::{self, Element};
use crate::zones::arcs::{self, Arc, OutlinePiece};
use crate::zones::collector::Collector;
use crate::zones::json::Json;
use crate::zones::{ReadResult, coordinates, obstacles, quantity};

/// How a geometry orders its coordinates, and so counts its angles.
#[derive(Clone, Copy, PartialEq)]
enum Axes {
    /// EPSG:4326: clockwise from north.
    LatLon,
    /// CRS84: anticlockwise from east.
    LonLat,
}

impl Axes {
    /// Those that `element` names, or else these.
    fn within(self, element: Element) -> ReadResult<Self> {
        match element.attribute("srsName") {
            name if name.is_empty() => Ok(self),
            name if name.ends_with("4326") => Ok(Self::LatLon),
            name if name.ends_with("CRS84") => Ok(Self::LonLat),
            name => Err(format!("its coordinates are in {name:.60}, not WGS84").into()),
        }
    }
}

/// A stretch of a ring.
enum Member {
    Drawn(Vec<OutlinePiece>),
    /// A whole border, of which the ring follows the part between its neighbours.
    Border(Vec<LatLon>),
}

/// The surfaces and the corridor of `volume`.
pub(super) fn outlines(
    volume: Element,
    features: &Features,
    out: &mut Collector,
) -> ReadResult<Vec<Outline>> {
    let (mut outlines, mut reader) = (Vec::new(), GmlReader { features, out });
    for surface in volume.find_all(&["Surface", "ElevatedSurface"]) {
        let axes = Axes::LatLon.within(surface)?;
        if surface.find("PolygonPatch").is_none() {
            return Err("its surface has no polygon".into());
        }
        for patch in surface.find_all(&["PolygonPatch"]) {
            outlines.extend(reader.patch(patch, axes)?);
        }
    }
    if let Some(curve) = volume.child("centreline").and_then(|it| it.children().next()) {
        let line: Vec<_> = reader.line(curve, Axes::LatLon)?.into_iter().map(Coord::from).collect();
        let half_width_m = volume.child("width").and_then(length_m).map(|width_m| width_m / 2.0);
        outlines.extend(obstacles::along(&line, Some(half_width_m), reader.out)?);
    }
    Ok(outlines)
}

struct GmlReader<'a, 'r, 'o> {
    features: &'a Features<'r>,
    out: &'a mut Collector<'o>,
}

impl GmlReader<'_, '_, '_> {
    fn patch(&mut self, patch: Element, axes: Axes) -> ReadResult<Vec<Outline>> {
        let exterior = patch.child("exterior").ok_or("a polygon has no exterior")?;
        let mut holes = Vec::new();
        for interior in patch.find_all(&["interior"]) {
            match corners(&self.ring(interior, axes)?) {
                Some(hole) => holes.push(hole.into_iter().map(Coord::from).collect()),
                None => self.out.warn_record("a hole with arcs is left in the zone"),
            }
        }
        let pieces = self.ring(exterior, axes)?;
        if let [OutlinePiece::Arc(arc @ Arc { is_full: true, .. })] = pieces[..]
            && holes.is_empty()
        {
            let radius_m = (arc.centre.distance(arc.from) * 1e6).round() / 1e6;
            return Ok(vec![coordinates::circle(arc.centre.into(), Some(radius_m))?]);
        }
        let mut shell = arcs::ring(&pieces, self.out)?;
        shell.dedup();
        match shell.len() {
            1 | 2 => obstacles::along(&shell, None, self.out),
            _ => Ok(vec![coordinates::polygon(shell, holes)?]),
        }
    }

    fn ring(&mut self, boundary: Element, axes: Axes) -> ReadResult<Vec<OutlinePiece>> {
        if let Some(ring) = boundary.child("LinearRing") {
            return self.segment(ring, axes);
        }
        let mut members = Vec::new();
        for member in boundary.find_all(&["curveMember"]) {
            members.push(match member.children().next() {
                None => Member::Border(self.line(self.features.follow(member)?, axes)?),
                Some(curve) => Member::Drawn(self.curve(curve, axes)?),
            });
        }
        let mut pieces = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let neighbour = |steps: usize| match &members[(index + steps) % members.len()] {
                Member::Drawn(pieces) => &pieces[..],
                Member::Border(_) => &[],
            };
            match member {
                Member::Drawn(drawn) => pieces.extend(drawn),
                Member::Border(border) => {
                    let ends = neighbour(members.len() - 1).last().zip(neighbour(1).first());
                    let (before, after) = ends.ok_or("it does not say where it joins a border")?;
                    let followed = between(border, before.ends()[1], after.ends()[0]);
                    pieces.extend(followed.into_iter().map(OutlinePiece::Corner));
                }
            }
        }
        Ok(pieces)
    }

    /// The corners of a curve, or of the one in a border.
    fn line(&mut self, owner: Element, axes: Axes) -> ReadResult<Vec<LatLon>> {
        let line = corners(&self.curve(owner.find("Curve").unwrap_or(owner), axes)?);
        Ok(line
            .filter(|it| it.len() > 1)
            .ok_or("a border or a centreline is not a line of points")?)
    }

    fn curve(&mut self, curve: Element, axes: Axes) -> ReadResult<Vec<OutlinePiece>> {
        let axes = axes.within(curve)?;
        let Some(segments) = curve.child("segments") else { return self.segment(curve, axes) };
        let pieces = segments.children().map(|segment| self.segment(segment, axes));
        Ok(pieces.collect::<ReadResult<Vec<_>>>()?.concat())
    }

    fn segment(&mut self, segment: Element, axes: Axes) -> ReadResult<Vec<OutlinePiece>> {
        let positions = self.positions(segment, axes)?;
        let number = |name: &str| {
            let degrees = segment.text_of(name).parse().ok().filter(|it: &f64| it.abs() <= 720.0);
            degrees.ok_or_else(|| format!("an arc's {name} is not an angle"))
        };
        let [start, end] = match segment.name() {
            "GeodesicString" | "Geodesic" | "LineStringSegment" | "LineString" | "LinearRing" => {
                return Ok(positions.into_iter().map(OutlinePiece::Corner).collect());
            }
            "CircleByCenterPoint" => [0.0, 360.0],
            "ArcByCenterPoint" => [number("startAngle")?, number("endAngle")?],
            other => return Err(format!("the curve `{other:.40}` is not known").into()),
        };
        let [centre] = positions[..] else { return Err("an arc has no single centre".into()) };
        let radius_m = segment.child("radius").and_then(length_m);
        let radius_m = radius_m.filter(|&metres| metres > 0.0 && metres <= arcs::MAX_RADIUS_M);
        let radius_m =
            radius_m.ok_or("an arc's radius is not a length up to 1,000 nautical miles")?;
        let [from, to] = [start, end].map(|it| if axes == Axes::LatLon { it } else { 90.0 - it });
        Ok(vec![OutlinePiece::Arc(Arc::between_bearings(centre, radius_m, from, to, from < to))])
    }

    fn positions(&mut self, segment: Element, axes: Axes) -> ReadResult<Vec<LatLon>> {
        let mut positions = Vec::new();
        for holder in segment.find_all(&["pos", "posList", "pointProperty", "pointRep"]) {
            let axes = axes.within(holder.children().next().unwrap_or(holder))?;
            let list = holder.find("pos").unwrap_or(holder);
            let numbers: Vec<f64> = xml::numbers(list.text()).collect::<Result<_, _>>()?;
            let is_flat = matches!(&*list.attribute("srsDimension"), "" | "2");
            let ((pairs @ [_, ..], []), true) = (numbers.as_chunks::<2>(), is_flat) else {
                return Err("a position is not given as two numbers".into());
            };
            self.out.reserve_vertices(pairs.len())?;
            positions.reserve(pairs.len());
            for &[first, second] in pairs {
                let (lon, lat) =
                    if axes == Axes::LatLon { (second, first) } else { (first, second) };
                positions
                    .push(coordinates::checked(Coord::new(lon, lat), self.out.space)?.lat_lon());
            }
        }
        Ok(positions)
    }
}

/// The positions of `pieces`, if none is an arc.
fn corners(pieces: &[OutlinePiece]) -> Option<Vec<LatLon>> {
    let corner = |piece: &_| if let OutlinePiece::Corner(at) = piece { Some(*at) } else { None };
    pieces.iter().map(corner).collect()
}

fn length_m(element: Element) -> Option<f64> {
    let unit_m = quantity::unit_m(&element.attribute("uom"))?;
    quantity::length_m(&Json::Number(element.text().parse().ok()?), &Json::Null, unit_m)
}

/// The corners of `border` from its edge nearest `from` to that nearest `to`. A closed border is
/// followed the shorter way round.
fn between(border: &[LatLon], from: LatLon, to: LatLon) -> Vec<LatLon> {
    let [first, last] = [from, to].map(|end| {
        let projection = Gnomonic::tangent_at(end);
        let point = projection.project(end.into());
        let gap = |edge: &usize| {
            let [a, b] = [*edge, edge + 1].map(|index| projection.project(border[index].into()));
            ordered_float::OrderedFloat(point.distance(a.lerp(b, point.share_along(a, b))))
        };
        (0..border.len() - 1).min_by_key(gap).unwrap_or_default()
    });
    let (low, high) = (first.min(last) + 1, first.max(last) + 1);
    let mut way = border[low..high].to_vec();
    let length_m = |way: &[LatLon]| way.array_windows().map(|[a, b]| a.distance(*b)).sum::<f64>();
    if border.first() == border.last() && length_m(&way) > length_m(border) / 2.0 {
        way = border[high..].iter().chain(&border[1..low]).rev().copied().collect();
    }
    if first > last {
        way.reverse();
    }
    way
}
