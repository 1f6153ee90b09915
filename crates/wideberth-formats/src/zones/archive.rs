//! Zone files inside zip and gzip files.

use std::cell::Cell;
use std::collections::HashMap;

use super::collector::Collector;
use super::shapefile::{COMPANIONS, Companions};
use super::{ReadFault, ReadOptions, ZoneError, ZoneFile, parse_plain};
use crate::file;

/// Members of an archive that hold no zones, and are passed over without a word.
const DECORATION: [&str; 8] = ["png", "jpg", "jpeg", "gif", "svg", "bmp", "pdf", "ds_store"];
/// Enough for a KMZ in a zip.
const MAX_WRAPPERS: usize = 2;

/// Reads one file. Its limits count through all that is packed in it.
pub(super) struct Unpacker<'a> {
    options: &'a ReadOptions,
    vertices: &'a Cell<usize>,
    room_bytes: u64,
}

impl<'a> Unpacker<'a> {
    pub fn new(options: &'a ReadOptions, vertices: &'a Cell<usize>) -> Self {
        Self { options, vertices, room_bytes: file::MAX_BYTES }
    }

    /// The zones in `bytes`, which came out of so many `wrappers`.
    pub fn read(
        &mut self,
        name: &str,
        bytes: &[u8],
        companions: Companions,
        wrappers: usize,
    ) -> Result<ZoneFile, ZoneError> {
        let damaged = |cause| ReadFault::from(format!("cannot unpack it: {cause}")).in_file(name);
        if !file::is_zip(bytes) && !file::is_gzip(bytes) {
            parse_plain(bytes, companions, Collector::new(name, self.options, self.vertices))
        } else if wrappers == MAX_WRAPPERS {
            Err(ReadFault::from("unpack this archive within two others first").in_file(name))
        } else if file::is_gzip(bytes) {
            let content = file::gunzip(bytes, &mut self.room_bytes).map_err(damaged)?;
            self.read(name.strip_suffix(".gz").unwrap_or(name), &content, companions, wrappers + 1)
        } else {
            let members = file::unzip(bytes, &mut self.room_bytes, may_hold_zones);
            self.read_members(name, members.map_err(damaged)?, wrappers + 1)
        }
    }

    fn read_members(
        &mut self,
        name: &str,
        members: Vec<(String, Vec<u8>)>,
        wrappers: usize,
    ) -> Result<ZoneFile, ZoneError> {
        let mut all: Option<ZoneFile> = None;
        let mut others = Collector::new(name, self.options, self.vertices);
        let (companions, members): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|(member, _)| {
                COMPANIONS.iter().any(|it| extension(member).eq_ignore_ascii_case(it))
            });
        let mut companions: HashMap<_, _> =
            companions.into_iter().map(|(member, bytes)| (member.to_lowercase(), bytes)).collect();
        for (member, bytes) in members {
            let stem = member.strip_suffix(extension(&member)).unwrap_or_default().to_lowercase();
            let is_shapes = extension(&member).eq_ignore_ascii_case("shp");
            let own = std::array::from_fn(|at| {
                is_shapes.then(|| companions.remove(&(stem.clone() + COMPANIONS[at])))?
            });
            if bytes.is_empty() {
                others.skip(member, "an empty file");
                continue;
            }
            match self.read(&format!("{name}/{member}"), &bytes, own, wrappers) {
                Err(ZoneError::Unrecognised { .. }) => others.skip(member, "not a zone file"),
                Ok(file) if file.zones.is_empty() && file.skipped.is_empty() => {
                    others.skip(member, "a file without zones");
                }
                result => all.get_or_insert_default().absorb(result?),
            }
        }
        let why = ": the archive holds none";
        let mut all = all.ok_or_else(|| ZoneError::Unrecognised { name: name.into(), why })?;
        all.absorb(others.finish());
        Ok(all)
    }
}

fn may_hold_zones(member: &str) -> bool {
    !DECORATION.iter().any(|plain| extension(member).eq_ignore_ascii_case(plain))
}

fn extension(member: &str) -> &str {
    member.rsplit('.').next().unwrap_or_default()
}
