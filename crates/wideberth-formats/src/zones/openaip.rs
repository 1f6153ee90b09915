//! openAIP's XML. Its JSON is read as any other, through the `openaip` mapping.

use wideberth_core::{Coord, Outline};

use super::collector::Collector;
use super::json::Json;
use super::limits::{Limits, Stated};
use super::quantity::Measure;
use super::xml::{self, Element};
use super::{ReadResult, classes, coordinates};

pub(super) fn read(text: &str, out: &mut Collector) -> ReadResult<()> {
    out.require_geographic("openAIP")?;
    for record in xml::records(text, &["ASP"])?.iter() {
        let category = record.attribute("CATEGORY");
        let mut zone =
            classes::identity(record.text_of("ID"), record.text_of("NAME"), &[&category]);
        let outlines = record.find_all(&["POLYGON"]).map(|it| polygon(it, out));
        let outlines: ReadResult<Vec<_>> = outlines.collect();
        let outlines = outlines.map_err(|fault| fault.at(out.label(&zone)))?;
        let [floor, ceiling] = ["ALTLIMIT_BOTTOM", "ALTLIMIT_TOP"].map(|name| limit(record, name));
        let limits =
            Limits::read(Stated::of(&floor), Stated::of(&ceiling), Measure::default(), out);
        zone.volumes = outlines.into_iter().map(|outline| limits.around(outline)).collect();
        out.add(zone, "it has no outline")?;
    }
    Ok(())
}

/// The value, unit and reference of the limit called `name`.
fn limit(record: Element, name: &str) -> [Json<'static>; 3] {
    let Some((limit, value)) = record.child(name).and_then(|it| Some((it, it.child("ALT")?)))
    else {
        return Default::default();
    };
    [value.text().into(), value.attribute("UNIT"), limit.attribute("REFERENCE")]
        .map(|text| Json::Text(text.into()))
}

fn polygon(element: Element, out: &mut Collector) -> ReadResult<Outline> {
    let corner = |pair| {
        out.reserve_vertices(1)?;
        let mut numbers = xml::numbers(pair);
        match (numbers.next().transpose()?, numbers.next().transpose()?, numbers.next()) {
            (Some(lon), Some(lat), None) => coordinates::checked(Coord::new(lon, lat), out.space),
            _ => Err(format!("`{:.40}` is not a longitude and a latitude", str::trim(pair)).into()),
        }
    };
    let shell = element.text().split_terminator(',').map(corner).collect::<ReadResult<_>>()?;
    coordinates::polygon(shell, Vec::new())
}
