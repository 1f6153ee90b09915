//! Esri shapefiles, with the properties in their `.dbf`, its encoding in their `.cpg` and the system
//! in their `.prj`.

mod shapes;

use std::io::{Cursor, Read, Seek};
use std::path::Path;

use dbase::encoding::DynEncoding;
use dbase::{FieldError, FieldIterator, FieldValue};
use wideberth_core::Space;

use super::collector::Collector;
use super::json::Json;
use super::{ReadFault, ReadResult, feature};
use crate::crs::{self, Crs};
use crate::file::{self, FileError};
use shapes::ShapeRecords;

/// The extensions of the files that come with a `.shp`. The first three are read.
pub(super) const COMPANIONS: [&str; 8] = ["dbf", "prj", "cpg", "shx", "sbn", "sbx", "qix", "qmd"];

/// The `.dbf`, the `.prj` and the `.cpg`, if they are there.
pub(super) type Companions = [Option<Vec<u8>>; 3];

/// Whether `bytes` begin as a `.shp` does.
pub(super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(&9994_u32.to_be_bytes())
}

/// Those that lie beside the `.shp` at `path`.
pub(super) fn companions_of(path: &Path) -> Result<Companions, FileError> {
    let mut companions = Companions::default();
    for (content, extension) in companions.iter_mut().zip(COMPANIONS) {
        let spellings = [extension.to_owned(), extension.to_uppercase()];
        let found = spellings.into_iter().map(|it| path.with_extension(it)).find(|it| it.exists());
        *content = found.map(|path| file::read(&path)).transpose()?;
    }
    Ok(companions)
}

pub(super) fn read(
    source: impl Read,
    [table, system, code_page]: Companions,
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
    let encoding = code_page.and_then(|name| DynEncoding::from_name(&file::text(&name)));
    let builder =
        dbase::ReaderBuilder::new().with_encoding(encoding.unwrap_or(dbase::UnicodeLossy.into()));
    let table = table.map(|bytes| builder.build(Cursor::new(bytes))).transpose();
    let mut table = table.map_err(|cause| damaged(&cause))?;
    let columns = table.iter().flat_map(dbase::Reader::fields);
    let keys: Vec<String> = columns.map(|column| column.name().into()).collect();
    let mut rows = table.as_mut().map(dbase::Reader::iter_records_as::<Row>);
    let mismatch = || ReadFault::from("its .dbf file does not have one row for each shape");
    let mut records = ShapeRecords::new(source).map_err(|cause| damaged(&cause))?;
    while let Some(content) = records.next_record().map_err(|cause| damaged(&cause))? {
        let row = rows.as_mut().map(|rows| rows.next().ok_or_else(mismatch)).transpose()?;
        let Row(values) = row.transpose().map_err(|cause| damaged(&cause))?.unwrap_or_default();
        let members = keys.iter().map(Into::into).zip(values).collect();
        let figures = shapes::figures(content, out);
        feature::add(&Json::Object(members), figures, "its shape is null", out)?;
    }
    if rows.is_some_and(|mut rows| rows.next().is_some()) { Err(mismatch()) } else { Ok(()) }
}

/// The values of one record, in the order of the columns.
#[derive(Default)]
struct Row(Vec<Json<'static>>);

impl dbase::ReadableRecord for Row {
    fn read_using<T: Read + Seek, M: Read + Seek>(
        fields: &mut FieldIterator<T, M>,
    ) -> Result<Self, FieldError> {
        fields.map(|field| Ok(value(field?.value))).collect::<Result<_, _>>().map(Self)
    }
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
