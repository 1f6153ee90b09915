//! Zone files inside zip and gzip files.

use std::cell::Cell;

use super::collector::Collector;
use super::{ReadFault, ReadOptions, ZoneError, ZoneFile, parse_text};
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
        wrappers: usize,
    ) -> Result<ZoneFile, ZoneError> {
        let damaged = |cause| ReadFault::from(format!("cannot unpack it: {cause}")).in_file(name);
        if !file::is_zip(bytes) && !file::is_gzip(bytes) {
            parse_text(name, &file::text(bytes), self.options, self.vertices)
        } else if wrappers == MAX_WRAPPERS {
            Err(ReadFault::from("unpack this archive within two others first").in_file(name))
        } else if file::is_gzip(bytes) {
            let content = file::gunzip(bytes, &mut self.room_bytes).map_err(damaged)?;
            self.read(name.strip_suffix(".gz").unwrap_or(name), &content, wrappers + 1)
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
        for (member, bytes) in members {
            if bytes.is_empty() {
                others.skip(member, "an empty file");
                continue;
            }
            match self.read(&format!("{name}/{member}"), &bytes, wrappers) {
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
    let extension = member.rsplit('.').next().unwrap_or_default();
    !DECORATION.iter().any(|plain| extension.eq_ignore_ascii_case(plain))
}
