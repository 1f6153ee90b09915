//! QGroundControl's structure scan, whose laps the station works out only as it sends them.

use serde_json::Value;
use wideberth_core::{Gnomonic, Point, Scan, Space, polygon};

use super::plan::{number, position};

/// The most layers, and the farthest that a lap lies from its structure or above home in metres.
const MOST: f64 = 10_000.0;

/// The laps of the scan in `entry`, if it has all that they depend on.
pub(super) fn read(entry: &Value) -> Option<Scan> {
    let within = |value: &Value| number(value).filter(|it| it.abs() <= MOST);
    let corners = entry["polygon"].as_array()?.iter().map(|corner| position(corner).ok());
    let mut corners = corners.collect::<Option<Vec<_>>>()?;
    corners.dedup();
    let projection = Gnomonic::new(Space::Geographic, *corners.first()?);
    let ring: Vec<Point> = corners.iter().map(|&at| projection.project(at)).collect();
    let lap = mitred(&ring, within(&entry["CameraCalc"]["DistanceToSurface"])?)?;

    let laps = within(&entry["Layers"])?.max(1.0);
    let layer_m = within(&entry["CameraCalc"]["AdjustedFootprintFrontal"])?;
    let (bottom_m, top_m) = (within(&entry["ScanBottomAlt"])?, within(&entry["StructureHeight"])?);
    let lowest_m = match entry["StartFromTop"].as_bool()? {
        true => top_m - layer_m * (laps - 0.5),
        false => bottom_m + layer_m / 2.0,
    };
    Some(Scan {
        lap: lap.into_iter().map(|point| projection.unproject(point)).collect(),
        laps: laps as u32,
        heights_m: (lowest_m, lowest_m + layer_m.abs() * (laps - 1.0)),
        entrance_m: within(&entry["EntranceAltitude"])?,
    })
}

/// The corners in which the edges of `ring` meet once each is moved outward by `distance_m`.
fn mitred(ring: &[Point], distance_m: f64) -> Option<Vec<Point>> {
    let count = ring.len();
    let corner = |index: usize| [count - 1, 0, 1].map(|step| ring[(index + step) % count]);
    let area = polygon::signed_area(ring);
    let moved = (0..count).map(corner).map(|[before, at, after]| {
        let [one, other] =
            [at - before, after - at].map(|edge| edge.unit().left() * -area.signum());
        let offset = (one + other) * (distance_m / (1.0 + one.dot(other)));
        (count > 2 && offset.length() <= 10.0 * MOST).then_some(at + offset)
    });
    moved.collect()
}
