//! The `polyanya` crate as a command that answers a table, as `wideberth batch` does.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use glam::Vec2;
use polyanya::{Mesh, Triangulation};
use wideberth_core::{Coord, Outline, Space};

use super::worlds::{self, Query};
use crate::Result;

pub fn batch(table: &Path, zones: &Path, margin_m: f32) -> Result<()> {
    let queries = worlds::read_queries(table)?;
    let mesh = mesh(zones, margin_m, &queries)?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    writeln!(out, "row,status,length_m,micros")?;
    for (row, &[from, to]) in queries.iter().enumerate() {
        let asked = Instant::now();
        let path = mesh.path(vector(from), vector(to));
        let micros = asked.elapsed().as_secs_f32() * 1e6;
        match path {
            Some(path) => writeln!(out, "{row},ok,{},{micros}", path.length)?,
            None => writeln!(out, "{row},unreachable,,{micros}")?,
        }
    }
    Ok(out.flush()?)
}

/// The mesh as the crate's authors advise: polygons merged, then baked.
fn mesh(zones: &Path, margin_m: f32, queries: &[Query]) -> Result<Mesh> {
    let ring = |outline: &Outline| -> Vec<Vec2> {
        match *outline {
            Outline::Polygon { ref shell, .. } => shell.iter().copied().map(vector).collect(),
            // This is the coarsest polygon whose routes are within 0.1% of the shortest.
            Outline::Circle { centre, radius_m } => {
                Space::Planar.circle(centre, radius_m * 1.0012, 64).map(vector).collect()
            }
        }
    };
    let zones = worlds::read(zones)?;
    let rings: Vec<_> =
        zones.iter().flat_map(|zone| &zone.volumes).map(|it| ring(&it.outline)).collect();
    let points =
        rings.iter().flatten().copied().chain(queries.iter().flatten().copied().map(vector));
    let (low, high) =
        points.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let (low, high) = (low - 20.0, high + 20.0);
    let mut triangulation =
        Triangulation::from_outer_edges(&[low, low.with_x(high.x), high, high.with_x(low.x)]);
    triangulation.add_obstacles(rings);
    if margin_m > 0.0 {
        triangulation.set_agent_radius(margin_m);
    }
    let mut mesh = triangulation.as_navmesh();
    while mesh.merge_polygons() {}
    mesh.bake();
    Ok(mesh)
}

fn vector(at: Coord) -> Vec2 {
    Vec2::new(at.x as f32, at.y as f32)
}
