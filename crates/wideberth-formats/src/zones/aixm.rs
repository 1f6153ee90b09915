//! The airspaces of AIXM 5.1.
//!
//! Only what can enlarge a zone is followed: every time slice counts, and a volume that is
//! subtracted or intersected takes nothing away.

mod gml;
mod timesheet;

use std::cell::OnceCell;
use std::collections::HashMap;

use wideberth_core::{Outline, Volume};

use super::collector::Collector;
use super::json::Json;
use super::limits::{Limits, Stated};
use super::quantity::Measure;
use super::xml::{self, Element, Records};
use super::{ReadResult, applicability, classes};

/// How long a chain of airspaces that are made of others may be.
const MAX_CONTRIBUTORS: usize = 8;
const NOT_REDUCED: &str = "a part that is subtracted or intersected is left in the zone";

/// Whether `text` declares AIXM 5's namespace near its start.
pub(super) fn recognises(text: &str) -> bool {
    text[..text.floor_char_boundary(10_000)].contains("www.aixm.aero/schema/5.")
}

/// The airspaces and borders of a file.
struct Features<'r> {
    records: &'r Records<'r>,
    /// By each name that a link may give. Many files have no link.
    named: OnceCell<HashMap<String, Element<'r>>>,
}

impl<'r> Features<'r> {
    fn by_name(&self) -> HashMap<String, Element<'r>> {
        let mut named = HashMap::new();
        for record in self.records.iter() {
            let curves = record.find_all(&["Curve"]);
            named.extend(curves.chain([record]).map(|it| (format!("#{}", it.attribute("id")), it)));
            let uuid = record.text_of("identifier").to_lowercase();
            // A later record of the same feature is a change to it, often without its shape.
            named.entry(format!("urn:uuid:{uuid}")).or_insert(record);
        }
        named
    }

    /// What `link` points to.
    fn follow(&self, link: Element) -> ReadResult<Element<'r>> {
        let (target, named) = (link.attribute("href"), self.named.get_or_init(|| self.by_name()));
        let found = named.get(&target).or_else(|| named.get(&target.to_lowercase()));
        found
            .copied()
            .ok_or_else(|| format!("it refers to `{target:.60}`, which is not in the file").into())
    }
}

pub(super) fn read(text: &str, out: &mut Collector) -> ReadResult<()> {
    out.require_geographic("AIXM")?;
    let records = xml::records(text, &["Airspace", "GeoBorder"])?;
    let features = Features { records: &records, named: OnceCell::new() };
    let airspaces = || records.iter().filter(|record| record.name() == "Airspace");
    let mut slice_counts = HashMap::<&str, usize>::new();
    for airspace in airspaces() {
        *slice_counts.entry(airspace.text_of("identifier")).or_default() += slices(airspace).len();
    }
    for airspace in airspaces() {
        let (slices, uuid) = (slices(airspace), airspace.text_of("identifier"));
        let first = |name| slices.iter().map(|it| it.text_of(name)).find(|it| !it.is_empty());
        let [kind, local_kind, name] =
            ["type", "localType", "name"].map(|it| first(it).unwrap_or(""));
        // In OpenAir's terms, D is a class of controlled airspace.
        let kind = if matches!(kind, "D" | "D_OTHER") { "DANGER" } else { kind };
        let mut zone = classes::identity(first("designator").unwrap_or(uuid), name, &[kind]);
        zone.classes.extend(Some(local_kind.to_owned()).filter(|it| !it.is_empty()));
        let volumes = volumes(airspace, &features, 0, out);
        zone.volumes = volumes.map_err(|fault| fault.at(out.label(&zone)))?;
        // Another slice may activate it at any time.
        if let [slice] = slices[..]
            && (uuid.is_empty() || slice_counts[uuid] == 1)
        {
            zone.schedule = applicability::settle(timesheet::periods(slice), out);
        }
        out.add(zone, "it has no outline")?;
    }
    Ok(())
}

fn slices(airspace: Element) -> Vec<Element> {
    airspace.find_all(&["AirspaceTimeSlice"]).collect()
}

/// The volumes of `airspace`, which is `depth` links away from the one being read.
fn volumes(
    airspace: Element,
    features: &Features,
    depth: usize,
    out: &mut Collector,
) -> ReadResult<Vec<Volume>> {
    if depth > MAX_CONTRIBUTORS {
        return Err("it is made of other airspaces without end".into());
    }
    let mut all = Vec::new();
    for component in airspace.find_all(&["AirspaceGeometryComponent"]) {
        // Links can repeat an airspace many times over.
        out.reserve_vertices(100)?;
        let Some(volume) = component.find("AirspaceVolume") else { continue };
        if matches!(component.text_of("operation"), "SUBTR" | "INTERS") {
            out.warn_record(NOT_REDUCED);
            continue;
        }
        let mut outlines: Vec<Outline> = gml::outlines(volume, features, out)?;
        if let Some(dependency) = volume.find("AirspaceVolumeDependency") {
            let link =
                dependency.child("theAirspace").ok_or("it names no contributing airspace")?;
            let parts = volumes(features.follow(link)?, features, depth + 1, out)?;
            match dependency.text_of("dependency") {
                "FULL_GEOMETRY" => all.extend(parts),
                _ => outlines.extend(parts.into_iter().map(|part| part.outline)),
            }
        }
        // The higher of the two ceilings holds.
        let has_maximum = !volume.text_of("maximumLimit").is_empty();
        for top in ["upperLimit"].into_iter().chain(has_maximum.then_some("maximumLimit")) {
            let [floor, ceiling] = ["lowerLimit", top].map(|name| limit(volume, name));
            let limits =
                Limits::read(Stated::of(&floor), Stated::of(&ceiling), Measure::default(), out);
            all.extend(outlines.iter().map(|outline| limits.around(outline.clone())));
        }
    }
    Ok(all)
}

/// The value, unit and reference of the limit called `name`.
fn limit<'r>(volume: Element<'r>, name: &str) -> [Json<'r>; 3] {
    let unit = volume.child(name).map(|limit| limit.attribute("uom")).unwrap_or_default();
    [
        Json::Text(volume.text_of(name).into()),
        Json::Text(unit.into()),
        Json::Text(volume.text_of(&format!("{name}Reference")).into()),
    ]
}
