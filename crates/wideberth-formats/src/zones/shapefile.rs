//! Esri shapefiles, with the properties in their `.dbf` and the system in their `.prj`.

use std::io::Cursor;

use ::shapefile::dbase::{self, FieldValue};
use ::shapefile::record::polygon::GenericPolygon;
use ::shapefile::record::traits::HasXY;
use ::shapefile::{PolygonRing, Shape, ShapeReader};
use wideberth_core::{Coord, Space};

use super::collector::Collector;
use super::feature::{self, Figures};
use super::json::Json;
use super::{ReadFault, ReadResult, coordinates};
use crate::crs::{self, Crs};
use crate::file;

/// The extensions of the files that come with a `.shp`. The first two are read.
pub(super) const COMPANIONS: [&str; 8] = ["dbf", "prj", "shx", "cpg", "sbn", "sbx", "qix", "qmd"];

/// The `.dbf` and the `.prj`, if they are there.
pub(super) type Companions = [Option<Vec<u8>>; 2];

/// Whether `bytes` begin as a `.shp` does.
pub(super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(&9994_u32.to_be_bytes())
}

pub(super) fn read(
    bytes: &[u8],
    [table, system]: Companions,
    out: &mut Collector,
) -> ReadResult<()> {
    match system.as_deref().map(file::text) {
        Some(wkt) => out.use_system(crs::name_in(&wkt), Crs::wkt(&wkt))?,
        None if out.space == Space::Geographic => {
            out.warn("it has no .prj file, so it is taken as WGS84")
        }
        None => {}
    }
    if table.is_none() {
        out.warn("it has no .dbf file, so its zones have no names or limits");
    }
    let damaged =
        |cause: &dyn std::fmt::Display| ReadFault::from(format!("it is damaged: {cause}"));
    let table = table.map(|bytes| dbase::Reader::new(Cursor::new(bytes))).transpose();
    let mut table = table.map_err(|cause| damaged(&cause))?;
    let mut rows = table.as_mut().map(dbase::Reader::iter_records);
    let mismatch = || ReadFault::from("its .dbf file does not have one row for each shape");
    let mut shapes = ShapeReader::new(Cursor::new(bytes)).map_err(|cause| damaged(&cause))?;
    for shape in shapes.iter_shapes() {
        let shape = shape.map_err(|cause| damaged(&cause))?;
        let row = rows.as_mut().map(|rows| rows.next().ok_or_else(mismatch)).transpose()?;
        let row = row.transpose().map_err(|cause| damaged(&cause))?.unwrap_or_default();
        let mut members: Vec<_> =
            row.into_iter().map(|(key, it)| (key.into(), value(it))).collect();
        // A row's fields come in no fixed order.
        members.sort_unstable_by(|(a, _), (b, _)| std::borrow::Cow::<str>::cmp(a, b));
        let figures = figures(&shape, out);
        feature::add(&Json::Object(members), figures, "its shape is null", out)?;
    }
    if rows.is_some_and(|mut rows| rows.next().is_some()) { Err(mismatch()) } else { Ok(()) }
}

fn value(field: FieldValue) -> Json<'static> {
    match field {
        FieldValue::Character(Some(text)) | FieldValue::Memo(text) => Json::Text(text.into()),
        FieldValue::Numeric(Some(number)) | FieldValue::Double(number) => Json::Number(number),
        FieldValue::Float(Some(number)) => Json::Number(number.into()),
        FieldValue::Integer(number) => Json::Number(number.into()),
        FieldValue::Logical(Some(truth)) => Json::Bool(truth),
        FieldValue::Date(Some(date)) => {
            Json::Text(format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day()).into())
        }
        _ => Json::Null,
    }
}

fn figures(shape: &Shape, out: &mut Collector) -> ReadResult<Figures> {
    match shape {
        Shape::NullShape => Ok(Figures::default()),
        Shape::Point(point) => lines([&[*point][..]], out),
        Shape::PointM(point) => lines([&[*point][..]], out),
        Shape::PointZ(point) => lines([&[*point][..]], out),
        Shape::Multipoint(shape) => lines(shape.points().chunks(1), out),
        Shape::MultipointM(shape) => lines(shape.points().chunks(1), out),
        Shape::MultipointZ(shape) => lines(shape.points().chunks(1), out),
        Shape::Polyline(shape) => lines(shape.parts().iter().map(Vec::as_slice), out),
        Shape::PolylineM(shape) => lines(shape.parts().iter().map(Vec::as_slice), out),
        Shape::PolylineZ(shape) => lines(shape.parts().iter().map(Vec::as_slice), out),
        Shape::Polygon(shape) => areas(shape, out),
        Shape::PolygonM(shape) => areas(shape, out),
        Shape::PolygonZ(shape) => areas(shape, out),
        Shape::Multipatch(_) => Err("a multipatch is not read".into()),
    }
}

fn line(points: &[impl HasXY], out: &mut Collector) -> ReadResult<Vec<Coord>> {
    out.reserve_vertices(points.len())?;
    out.line(points.iter().map(|point| Coord::new(point.x(), point.y())).collect())
}

fn lines<'a, P: HasXY + 'a>(
    parts: impl IntoIterator<Item = &'a [P]>,
    out: &mut Collector,
) -> ReadResult<Figures> {
    let mut figures = Figures::default();
    for part in parts {
        figures.add_line(line(part, out)?);
    }
    Ok(figures)
}

/// A hole goes to the shell before it. If it lies outside that, it becomes an area later.
fn areas<P: HasXY>(shape: &GenericPolygon<P>, out: &mut Collector) -> ReadResult<Figures> {
    let mut figures = Figures::default();
    for rings in shape.rings().chunk_by(|_, next| matches!(next, PolygonRing::Inner(_))) {
        let rings = rings.iter().map(|ring| line(ring.points(), out));
        figures.areas.push(coordinates::of_rings(rings.collect::<ReadResult<_>>()?)?);
    }
    Ok(figures)
}
