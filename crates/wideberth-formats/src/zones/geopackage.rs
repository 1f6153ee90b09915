//! The feature tables of an OGC GeoPackage.

use std::error::Error;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, MAIN_DB};
use wideberth_core::Space;

use super::collector::Collector;
use super::feature::{self, Figures};
use super::json::Json;
use super::{ReadFault, ReadResult, wkb};
use crate::crs::Crs;

const LAYERS: &str = "
    SELECT table_name, column_name, srs_name, organization, organization_coordsys_id, definition
    FROM gpkg_geometry_columns LEFT JOIN gpkg_spatial_ref_sys USING (srs_id) ORDER BY table_name";

/// Whether `bytes` begin as an SQLite database does.
pub(super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"SQLite format 3\0") && bytes.len() >= 100
}

/// Refuses the database at `path` if its write-ahead log holds something.
pub(super) fn require_finished(path: &Path) -> ReadResult<()> {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    if Path::new(&log).metadata().is_ok_and(|log| log.len() > 0) {
        let cause = "it has changes that are not yet in the file; close the program that edits it";
        return Err(cause.into());
    }
    Ok(())
}

/// A copy of the database in memory, which leaves no trace beside its file.
fn load(mut source: impl Read + Seek) -> Result<Connection, Box<dyn Error>> {
    let size = usize::try_from(source.seek(SeekFrom::End(0))?)?;
    let mut header = [0; 20];
    source.rewind()?;
    source.read_exact(&mut header)?;
    // In memory there is no write-ahead log, which these two bytes may ask for.
    header[18..].fill(1);
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact(MAIN_DB, header.chain(source), size, true)?;
    // Pages are then read where they lie, and not copied again.
    database.execute_batch(&format!("PRAGMA mmap_size = {size}"))?;
    Ok(database)
}

pub(super) fn read(source: impl Read + Seek, out: &mut Collector) -> ReadResult<()> {
    let database = load(source).map_err(damaged)?;
    // A view can be a query without an end.
    let is_table = |name: &str| {
        let query = "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?1 COLLATE NOCASE";
        database.prepare(query).and_then(|mut it| it.exists([name])).map_err(damaged)
    };
    if !is_table("gpkg_geometry_columns")? || !is_table("gpkg_spatial_ref_sys")? {
        return Err("this database is not a GeoPackage with features".into());
    }
    let mut query = database.prepare(LAYERS).map_err(damaged)?;
    let mut layers = query.query([]).map_err(damaged)?;
    while let Some(layer) = layers.next().map_err(damaged)? {
        let [table, column, name, organisation, code, wkt] =
            [0, 1, 2, 3, 4, 5].map(|index| value(layer.get_ref_unwrap(index)).to_text());
        if !is_table(&table)? {
            out.skip(format!("the layer {table:.60}"), "a view is not read");
            continue;
        }
        let code = code.parse().ok().filter(|_| organisation.eq_ignore_ascii_case("EPSG"));
        if wkt == "undefined" && code.is_none() {
            out.crs = None;
            if out.space == Space::Geographic {
                out.warn(format_args!(
                    "{table:.60} has no coordinate system, so it is taken as WGS84"
                ));
            }
        } else {
            out.use_system(&name, code.and_then(Crs::epsg).or_else(|| Crs::wkt(&wkt)))?;
        }
        read_layer(&database, &table, &column, out)?;
    }
    Ok(())
}

fn read_layer(
    database: &Connection,
    table: &str,
    column: &str,
    out: &mut Collector,
) -> ReadResult<()> {
    let all = format!("SELECT * FROM \"{}\"", table.replace('"', "\"\""));
    let mut query = database.prepare(&all).map_err(damaged)?;
    let shape_column = query.column_index(column).map_err(damaged)?;
    let keys: Vec<String> = query.column_names().map(String::from).collect();
    let mut rows = query.query([]).map_err(damaged)?;
    while let Some(row) = rows.next().map_err(damaged)? {
        let members = (0..).zip(&keys).map(|(at, key)| (key.into(), value(row.get_ref_unwrap(at))));
        let figures = match row.get_ref_unwrap(shape_column) {
            ValueRef::Null => Ok(Figures::default()),
            shape => figures(shape.as_blob().unwrap_or_default(), out),
        };
        feature::add(&Json::Object(members.collect()), figures, "its geometry is null", out)?;
    }
    Ok(())
}

/// The shapes in a geometry's header and WKB.
fn figures(blob: &[u8], out: &mut Collector) -> ReadResult<Figures> {
    const IS_EMPTY: u8 = 0x10;
    let unknown = || ReadFault::from("its geometry is not a GeoPackage's");
    let [b'G', b'P', _, flags, ..] = *blob else { return Err(unknown()) };
    let box_bytes = [0, 32, 48, 48, 64].get(usize::from(flags >> 1 & 7)).ok_or_else(unknown)?;
    match flags & IS_EMPTY {
        0 => wkb::read(blob.get(8 + box_bytes..).ok_or_else(unknown)?, out),
        _ => Ok(Figures::default()),
    }
}

fn value(value: ValueRef) -> Json {
    match value {
        ValueRef::Integer(number) => Json::Number(number as f64),
        ValueRef::Real(number) => Json::Number(number),
        ValueRef::Text(text) => Json::Text(String::from_utf8_lossy(text)),
        ValueRef::Null | ValueRef::Blob(_) => Json::Null,
    }
}

fn damaged(cause: impl std::fmt::Display) -> ReadFault {
    format!("it is damaged: {cause}").into()
}
