//! The ground that is to be surveyed, as files give it and in the plane.

use wideberth_core::{Coord, Gnomonic, Outline, Point, Space};
use wideberth_formats::zones::ZoneFile;
use wideberth_plan::survey::{Coverage, Region, corridor};

use crate::settings::within;
use crate::{Error, Setting};

/// The farthest across that a site may be, in metres, and the most corners that it may have.
const WIDEST_M: f64 = 200_000.0;
const MOST_CORNERS: usize = 50_000;
/// The most lines side by side.
const MOST_LINES: f64 = 5_000.0;
const CIRCLE_CORNERS: usize = 96;

/// The ground that is to be surveyed.
#[derive(Clone, Debug, PartialEq)]
pub enum Site {
    /// Polygons with holes, and circles.
    Area(Vec<Outline>),
    /// Centre lines, and the width about them in metres.
    Corridor(Vec<Vec<Coord>>, f64),
}

/// A site in a plane.
pub(super) struct FlatSite {
    pub projection: Gnomonic,
    pub region: Region,
    /// A corridor's lines.
    pub lines: Option<Vec<Vec<Point>>>,
}

impl Site {
    /// The area in `file`, which was read keeping its lines. An open line is closed, with a warning.
    pub fn area_in(file: &mut ZoneFile) -> Self {
        let volumes = file.zones.iter().flat_map(|zone| &zone.volumes);
        let mut outlines: Vec<Outline> = volumes.map(|volume| volume.outline.clone()).collect();
        let open: Vec<_> = file.lines.iter().filter(|line| line.len() >= 3).collect();
        if !open.is_empty() {
            file.warnings.push("an open line was closed to make the area".into());
        }
        outlines.extend(
            open.into_iter()
                .map(|line| Outline::Polygon { shell: line.clone(), holes: Vec::new() }),
        );
        Self::Area(outlines)
    }

    /// The corridor of `width_m` along the lines in `file`, or else round its outlines.
    pub fn corridor_in(file: &ZoneFile, width_m: f64) -> Self {
        let mut lines: Vec<_> = file.lines.iter().filter(|line| line.len() >= 2).cloned().collect();
        for volume in
            file.zones.iter().flat_map(|zone| &zone.volumes).filter(|_| file.lines.is_empty())
        {
            if let Outline::Polygon { shell, .. } = &volume.outline {
                lines.push(shell.iter().chain(shell.first()).copied().collect());
            }
        }
        Self::Corridor(lines, width_m)
    }

    /// Its rings or lines, each polygon's shell before its holes.
    fn shapes(&self, space: Space) -> Vec<Vec<Vec<Coord>>> {
        let rings = |outline: &Outline| match outline {
            Outline::Polygon { shell, holes } => {
                [shell].into_iter().chain(holes).cloned().collect()
            }
            Outline::Circle { centre, radius_m } => {
                vec![space.circle(*centre, *radius_m, CIRCLE_CORNERS).collect()]
            }
        };
        match self {
            Self::Area(outlines) => outlines.iter().map(rings).collect(),
            Self::Corridor(lines, _) => lines.iter().map(|line| vec![line.clone()]).collect(),
        }
    }

    /// This site in a plane, if it can be surveyed with `coverage`.
    pub(super) fn flattened(&self, space: Space, coverage: &Coverage) -> Result<FlatSite, Error> {
        let refuse = |cause: String| Err(Error::Survey(cause));
        let shapes = self.shapes(space);
        let corners: Vec<Coord> = shapes.iter().flatten().flatten().copied().collect();
        if corners.len() > MOST_CORNERS || !corners.iter().all(|&at| space.holds(at)) {
            return refuse(format!("a site has at most {MOST_CORNERS} corners, and all in range"));
        }
        let rough = Gnomonic::new(space, corners.first().copied().unwrap_or_default());
        let (low, high) = Point::extent(corners.iter().map(|&at| rough.project(at)));
        if low.distance(high) > WIDEST_M {
            return refuse(format!("the site is more than {} km across", WIDEST_M / 1e3));
        }
        let projection = Gnomonic::new(space, rough.unproject(low.lerp(high, 0.5)));
        let flat = |line: &Vec<Coord>| {
            let mut points: Vec<Point> = line.iter().map(|&at| projection.project(at)).collect();
            points.dedup_by(|next, kept| next.distance(*kept) < 1e-3);
            points
        };
        let (region, lines, across_m) = match self {
            Self::Corridor(lines, width_m) => {
                let centres: Vec<_> =
                    lines.iter().map(flat).filter(|line| line.len() >= 2).collect();
                let (region, lines) =
                    corridor(&centres, within(Setting::Width, *width_m, 1.0..=2_000.0)?, coverage);
                (region, Some(lines), *width_m)
            }
            Self::Area(_) => {
                let polygon = |rings: &Vec<Vec<Coord>>| {
                    (flat(&rings[0]), rings[1..].iter().map(flat).collect())
                };
                (Region::new(shapes.iter().map(polygon)), None, low.distance(high))
            }
        };
        if let Some(point) = lines.is_none().then(|| region.crossing()).flatten() {
            return refuse(format!(
                "the area's outline crosses itself at {}",
                space.describe(projection.unproject(point))
            ));
        } else if region.rings().map(wideberth_core::polygon::signed_area).sum::<f64>() < 1.0 {
            return refuse(
                if lines.is_some() { "the file has no line" } else { "the file has no area" }
                    .into(),
            );
        } else if across_m > MOST_LINES * coverage.spacing_m {
            return refuse(format!("the site is more than {MOST_LINES} lines across"));
        }
        Ok(FlatSite { projection, region, lines })
    }
}

impl FlatSite {
    /// Its polygons, as positions.
    pub fn outlines(&self) -> Vec<Outline> {
        let mut outlines = Vec::new();
        for ring in self.region.rings() {
            let positions = ring.iter().map(|&point| self.projection.unproject(point)).collect();
            match outlines.last_mut() {
                Some(Outline::Polygon { holes, .. })
                    if wideberth_core::polygon::signed_area(ring) < 0.0 =>
                {
                    holes.push(positions)
                }
                _ => outlines.push(Outline::Polygon { shell: positions, holes: Vec::new() }),
            }
        }
        outlines
    }
}
