//! The JSON formats. ED-269, ED-318 and GeoJSON are told apart record by record.

use std::sync::mpsc;
use std::thread;

use serde_json::error::Category;
use wideberth_core::schedule::parse_time_bounds;
use wideberth_core::{Outline, Restriction, Volume};

use super::collector::Collector;
use super::coordinates::{self, Cursor};
use super::json::{Json, NULL};
use super::keys::Field;
use super::limits::{self, Limits};
use super::obstacles::{self, Buffer};
use super::properties::Properties;
use super::quantity::{self, METRE};
use super::{ReadFault, ReadResult, Remedy, applicability, fence};
use crate::crs::Crs;

/// From this size on, a second thread reads ahead while the first builds zones.
const PIPELINE_BYTES: usize = 2 << 20;

/// Reads `text`, and says whether it is a zone file.
pub(super) fn read(text: &str, out: &mut Collector) -> ReadResult<bool> {
    let (file, mut records) = read_records(text, out);
    let file = file.map_err(|error| {
        // A number that is cut short counts as bad syntax.
        let ends_early =
            error.is_syntax() && is_at_end(&error, text) && !text.ends_with([']', '}']);
        match error.classify() {
            _ if error.is_eof() || ends_early => format!("the file is cut off: {error}"),
            Category::Syntax => format!("it is not valid JSON: {error}"),
            _ => error.to_string(),
        }
    })?;
    if file.get("fileType").is("Plan") {
        return fence::read_mission(text, out).map(|()| true);
    }
    // These may stand after the records, and explain a fault in them better.
    check_complete(&file)?;
    read_system(file.get("crs"), out)?;
    if out.crs.is_some() {
        out.restart();
        records = read_records(text, out).1;
    }
    records?;
    if !file.lists_records() {
        if !["geometry", "geometries", "coordinates"].iter().any(|key| file.find(key).is_some()) {
            return Ok(false);
        }
        read_record(&file, out)?;
    }
    read_validity(&file, out);
    Ok(true)
}

fn is_at_end(error: &serde_json::Error, text: &str) -> bool {
    let last_line = text.split('\n').enumerate().last();
    last_line.is_some_and(|(index, line)| error.line() > index && error.column() >= line.len())
}

/// The file without its records, and how reading those went.
fn read_records<'a>(
    text: &'a str,
    out: &mut Collector,
) -> (serde_json::Result<Json<'a>>, ReadResult<()>) {
    let mut read_batch = |batch: &[Json]| batch.iter().try_for_each(|it| read_record(it, out));
    if text.len() < PIPELINE_BYTES {
        let mut outcome = Ok(());
        let file = Json::stream(text, &mut |batch| {
            if outcome.is_ok() {
                outcome = read_batch(&batch);
            }
        });
        return (file, outcome);
    }
    thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel::<Vec<Json>>(16);
        // Sending fails only after a fault in a record, which is reported from here.
        let reader = scope.spawn(move || Json::stream(text, &mut |batch| _ = sender.send(batch)));
        let outcome = batches.into_iter().try_for_each(|batch| read_batch(&batch));
        (reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), outcome)
    })
}

fn check_complete(file: &Json) -> ReadResult<()> {
    let is_cut = |part: &Json| part.get("exceededTransferLimit").is_yes();
    let is_less = |part: &str, all: &str| matches!((file.get(part), file.get(all)), (Json::Number(part), Json::Number(all)) if part < all);
    let lacks_some = is_less("numberReturned", "numberMatched") || is_less("limit", "totalCount");
    if is_cut(file) || is_cut(file.get("properties")) || lacks_some {
        let cause = "this is one page of a server's reply, so zones are missing \
                     (exceededTransferLimit, numberMatched or totalCount says so)";
        return Err(ReadFault(cause.into(), Some(Remedy::AllPages)));
    }
    match file.get("error").get("message").as_str() {
        "" => Ok(()),
        message => Err(format!("this is a server's error reply: {message:.200}").into()),
    }
}

fn read_system(crs: &Json, out: &mut Collector) -> ReadResult<()> {
    let details = crs.get("properties");
    let names = [crs, details.get("name"), details.get("code"), details.get("href")];
    let Some(name) = names.iter().map(|name| name.to_text()).find(|name| !name.is_empty()) else {
        return Ok(());
    };
    let code = name.rsplit([':', '/', '#', ' ']).next().unwrap_or_default().to_uppercase();
    let code = match code.trim_start_matches("WGS") {
        "CRS84" | "CRS84H" | "84" | "4979" | "4937" => Some(4326),
        code => code.parse().ok(),
    };
    out.use_system(&name, code.and_then(Crs::epsg))
}

fn read_validity(file: &Json, out: &mut Collector) {
    let [from, to] = ["validFrom", "validTo"].map(|key| {
        let date = [file.get("metadata").get(key), file.get(key)];
        let date = date.into_iter().find(|date| !date.is_blank())?;
        let bounds = parse_time_bounds(date.as_str());
        bounds.inspect_err(|_| out.warn(format_args!("its {key} date cannot be read"))).ok()
    });
    out.file.valid_from = from.map(|bounds| bounds.start);
    out.file.valid_to = to.map(|bounds| bounds.end);
}

fn read_record(record: &Json, out: &mut Collector) -> ReadResult<()> {
    let is_bare = record.find("coordinates").or(record.find("geometries")).is_some();
    let geometry = record.find("geometry").or(is_bare.then_some(record));
    let source = record.find("properties").unwrap_or(if is_bare { &NULL } else { record });
    let properties = Properties::mapped(source, out);
    let mut zone = properties.identity();
    if zone.id.is_empty() {
        zone.id = record.get("id").to_text();
    }
    if let Some(texts) = properties.translations() {
        let key = if zone.id.is_empty() { &zone.name } else { &zone.id };
        out.file.translations.insert(key.clone(), texts);
    }
    zone.schedule = applicability::read(&properties, out);
    let mut shapes = Shapes {
        properties: &properties,
        own_limits: None,
        own_radius: properties.radius_m(),
        restriction: zone.restriction,
        volumes: Vec::with_capacity(1),
        out,
    };
    let outcome = match geometry {
        None => Err("it has no geometry".into()),
        Some(Json::Null) if record.get("type").is("Feature") => Ok(()),
        Some(Json::List(volumes)) if !volumes.is_empty() => {
            volumes.iter().try_for_each(|volume| shapes.add(volume, None))
        }
        Some(geometry) => shapes.add(geometry, None),
    };
    zone.volumes = shapes.volumes;
    outcome.map_err(|fault: ReadFault| fault.at(out.label(&zone)))?;
    let is_null = geometry.is_some_and(Json::is_blank);
    out.add(zone, if is_null { "its geometry is null" } else { obstacles::NO_AREA })
}

/// The volumes of one record.
struct Shapes<'s, 'o> {
    properties: &'s Properties<'s>,
    /// What the properties say, read once for all of the record's shapes.
    own_limits: Option<Limits>,
    own_radius: Buffer,
    restriction: Restriction,
    volumes: Vec<Volume>,
    out: &'s mut Collector<'o>,
}

impl Shapes<'_, '_> {
    /// Adds an ED-269 volume or a GeoJSON geometry. `outer` are the limits of its collection.
    fn add(&mut self, geometry: &Json, outer: Option<Limits>) -> ReadResult<()> {
        if let Some(projection) = geometry.find("horizontalProjection") {
            self.out.require_geographic("ED-269")?;
            let volume = Properties::plain(geometry);
            let limits = limits::of_layer(&volume, None, self.out);
            return self.add_shape(projection, limits, volume.get(Field::Unit));
        }
        let limits = match (geometry.get("layer"), outer) {
            (layer @ Json::Object(_), _) => {
                limits::of_layer(&Properties::plain(layer), Some(METRE), self.out)
            }
            (_, Some(limits)) => limits,
            (_, None) => {
                *self.own_limits.get_or_insert_with(|| limits::of_record(self.properties, self.out))
            }
        };
        self.add_shape(geometry, limits, &NULL)
    }

    fn add_shape(&mut self, shape: &Json, limits: Limits, unit: &Json) -> ReadResult<()> {
        let kind = shape.get("type");
        if kind.is("GeometryCollection") {
            let members = shape.find("geometries").ok_or("its geometries are missing")?;
            // A table's row cannot keep layers in its geometry, so it lists them.
            let layers = match self.properties.get(Field::Layer) {
                Json::List(layers) if layers.len() == members.items().len() => &layers[..],
                _ => &[],
            };
            return members.items().iter().enumerate().try_for_each(|(index, member)| {
                let own = layers.get(index).map(Properties::plain);
                let own = own.map(|layer| limits::of_layer(&layer, Some(METRE), self.out));
                self.add(member, own.or(Some(limits)))
            });
        }
        if shape.find("rings").is_some() {
            return Err(ReadFault("its geometry is Esri JSON".into(), Some(Remedy::AskForGeoJson)));
        }
        if kind.as_str().is_empty() {
            return Err("its geometry is empty or has no type".into());
        }
        let radius = self.radius(shape, unit);
        let coordinates = shape.find("coordinates").unwrap_or(shape.get("center"));
        let mut cursor = Cursor::new(coordinates, self.out)?;
        let (before, mut traces) = (self.volumes.len(), Vec::new());
        let mut keep = |outline: Outline| self.volumes.push(limits.around(outline));
        let name = kind.as_str();
        let multiple =
            name.split_at_checked(5).filter(|(head, _)| head.eq_ignore_ascii_case("Multi"));
        let is = |word: &str| multiple.map_or(name, |(_, tail)| tail).eq_ignore_ascii_case(word);
        let mut read_one = |cursor: &mut Cursor| {
            if is("Polygon") {
                keep(cursor.polygon()?);
            } else if is("LineString") {
                match coordinates::enclosed_by(cursor.line()?) {
                    Ok(area) => keep(area),
                    Err(line) => traces.push(line),
                }
            } else if is("Circle") {
                keep(cursor.circle(radius.flatten())?);
            } else if is("Point") {
                traces.push(vec![cursor.position()?]);
            } else {
                return Err(format!("the geometry type `{name:.40}` is not known").into());
            }
            Ok(())
        };
        if multiple.is_some() { cursor.each(read_one) } else { read_one(&mut cursor) }?;
        if is("Polygon") && self.volumes.len() == before {
            return Err("its coordinates are empty".into());
        }
        let outlines = obstacles::of_record(&traces, radius, self.restriction, self.out)?;
        self.volumes.extend(outlines.into_iter().map(|outline| limits.around(outline)));
        Ok(())
    }

    fn radius(&self, shape: &Json, unit: &Json) -> Buffer {
        match (shape.get("extent"), shape.find("radius")) {
            (extent @ Json::Object(_), _) => {
                Some(quantity::length_m(extent.get("radius"), &NULL, METRE))
            }
            (_, Some(radius)) => Some(quantity::length_m(radius, unit, METRE)),
            _ => self.own_radius,
        }
    }
}
