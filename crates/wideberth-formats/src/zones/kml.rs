//! KML placemarks. Drawing altitudes are ignored; limits come from extended data or not at all.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use wideberth_core::Coord;

use super::collector::Collector;
use super::feature::{self, Figures};
use super::json::Json;
use super::{MAX_DEPTH, ReadFault, ReadResult, coordinates, line_at, obstacles, xml};

const ROOTS: [&str; 4] = ["kml", "Document", "Folder", "Placemark"];
/// The most values of extended data that are kept for one placemark.
const MAX_DATA: usize = 1_000;

/// Reads `text`, and says whether it is KML.
pub(super) fn read(text: &str, out: &mut Collector) -> ReadResult<bool> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut kml =
        KmlReader { open: Vec::new(), text: String::new(), placemark: Placemark::default(), out };
    let mut has_root = false;
    loop {
        let event = reader.read_event();
        let line = || line_at(text, reader.buffer_position() as usize);
        let located = |fault: ReadFault| fault.at(format_args!("line {}", line()));
        match event.map_err(|error| located(format!("it is not valid XML: {error}").into()))? {
            Event::Start(tag) if !has_root && !ROOTS.contains(&tag.local_name().into_inner()) => {
                return Ok(false);
            }
            Event::Start(tag) => {
                has_root = true;
                kml.out.require_geographic("KML")?;
                kml.start(tag).map_err(located)?;
            }
            Event::End(_) => kml.end().map_err(located)?,
            Event::Text(part) => kml.text.push_str(&part),
            Event::CData(part) => kml.text.push_str(&part),
            Event::GeneralRef(name) => kml.text.push_str(&xml::entity(&name)),
            Event::Eof if kml.open.is_empty() => return Ok(has_root),
            Event::Eof => return Err(located("the file is cut off".into())),
            _ => {}
        }
    }
}

struct KmlReader<'a, 'c, 'o> {
    open: Vec<BytesStart<'a>>,
    /// The text since the last tag.
    text: String,
    placemark: Placemark,
    out: &'c mut Collector<'o>,
}

/// The placemark or link being read.
#[derive(Default)]
struct Placemark {
    properties: Vec<(Cow<'static, str>, Json<'static>)>,
    figures: Figures,
    /// The rings of the polygon being read.
    shell: Option<Vec<Coord>>,
    holes: Vec<Vec<Coord>>,
    fault: Option<ReadFault>,
}

impl<'a> KmlReader<'a, '_, '_> {
    fn start(&mut self, tag: BytesStart<'a>) -> ReadResult<()> {
        if self.open.len() >= MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} deep").into());
        }
        if is_record(tag.local_name().into_inner()) {
            if self.is_within("Placemark") {
                return Err("a placemark lies within a placemark".into());
            }
            self.placemark = Placemark::default();
        }
        self.open.push(tag);
        self.text.clear();
        Ok(())
    }

    fn end(&mut self) -> ReadResult<()> {
        let Some(tag) = self.open.pop() else { return Ok(()) };
        let name = tag.local_name().into_inner();
        let parent = self.open.last();
        match (name, parent.map_or("", |parent| parent.local_name().into_inner())) {
            _ if is_record(name) => return self.finish_record(name),
            ("name" | "description", parent) if is_record(parent) => self.keep(Some(name.into())),
            ("value", "Data") => self.keep(parent.and_then(name_attribute)),
            ("SimpleData", _) => self.keep(name_attribute(&tag)),
            ("coordinates" | "Polygon", _) if self.is_within("Placemark") => {
                let outcome =
                    if name == "Polygon" { self.close_polygon() } else { self.add_line() };
                self.placemark.fault = self.placemark.fault.take().or(outcome.err());
            }
            ("Polygon", _) => return Err("a polygon lies outside every placemark".into()),
            _ => {}
        }
        self.text.clear();
        Ok(())
    }

    fn is_within(&self, name: &str) -> bool {
        self.open.iter().any(|tag| tag.local_name().into_inner() == name)
    }

    fn keep(&mut self, key: Option<String>) {
        if let Some(key) = key.filter(|_| self.placemark.properties.len() < MAX_DATA) {
            self.placemark.properties.push((key.into(), Json::Text(self.text.clone().into())));
        }
    }

    fn add_line(&mut self) -> ReadResult<()> {
        let line = positions(&self.text, self.out)?;
        if self.is_within("innerBoundaryIs") {
            self.placemark.holes.push(line);
        } else if self.is_within("Polygon") {
            if self.placemark.shell.replace(line).is_some() {
                return Err("a polygon has two outer boundaries".into());
            }
        } else if self.is_within("LinearRing") {
            self.placemark.figures.areas.push(coordinates::polygon(line, Vec::new())?);
        } else {
            self.placemark.figures.add_line(line);
        }
        Ok(())
    }

    fn close_polygon(&mut self) -> ReadResult<()> {
        let shell = self.placemark.shell.take().unwrap_or_default();
        let holes = std::mem::take(&mut self.placemark.holes);
        self.placemark.figures.areas.push(coordinates::polygon(shell, holes)?);
        Ok(())
    }

    fn finish_record(&mut self, kind: &str) -> ReadResult<()> {
        let Placemark { properties, figures, fault, .. } = std::mem::take(&mut self.placemark);
        let if_empty = match kind {
            "NetworkLink" => "a link is not followed, so any zones outside this file are missing",
            "GroundOverlay" => "a picture has no outline",
            _ => obstacles::NO_AREA,
        };
        feature::add(&Json::Object(properties), fault.map_or(Ok(figures), Err), if_empty, self.out)
    }
}

fn is_record(name: &str) -> bool {
    matches!(name, "Placemark" | "NetworkLink" | "GroundOverlay")
}

fn name_attribute(tag: &BytesStart) -> Option<String> {
    let attribute = tag.try_get_attribute("name").ok()??;
    Some(unescape(&attribute.value).ok()?.into_owned())
}

/// Tuples of longitude, latitude and perhaps altitude. Spaces may surround their commas.
fn positions(text: &str, out: &mut Collector) -> ReadResult<Vec<Coord>> {
    let mut line = Vec::new();
    let mut rest = text.trim_ascii_start();
    while !rest.is_empty() {
        let tuple = rest;
        let fault = || {
            format!("`{:.30}` is not longitude,latitude", tuple.lines().next().unwrap_or_default())
        };
        let (mut numbers, mut count) = ([0.0; 3], 0);
        loop {
            let (number, length) = fast_float2::parse_partial(rest).map_err(|_| fault())?;
            *numbers.get_mut(count).ok_or_else(fault)? = number;
            count += 1;
            let after = &rest[length..];
            rest = after.trim_ascii_start();
            match rest.strip_prefix(',') {
                Some(next) => rest = next.trim_ascii_start(),
                None if count < 2 || rest.len() == after.len() && !rest.is_empty() => {
                    return Err(fault().into());
                }
                None => break,
            }
        }
        out.reserve_vertices(1)?;
        line.push(coordinates::checked(Coord::new(numbers[0], numbers[1]), out.space)?);
    }
    out.reserve_part().map(|()| line)
}
