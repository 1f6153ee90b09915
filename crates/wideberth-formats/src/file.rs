//! Reading and writing whole files, within limits and without half-written results.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

/// The most bytes that are read from one file, or unpacked from one archive.
pub const MAX_BYTES: u64 = 512 << 20;

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    action: &'static str,
    path: PathBuf,
    cause: io::Error,
}

/// The bytes of the file at `path`, refused past [`MAX_BYTES`].
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    File::open(path)
        .and_then(|file| read_within(&file, file.metadata()?.len(), MAX_BYTES))
        .map_err(|cause| FileError { action: "read", path: path.to_owned(), cause })
}

/// Replaces the file at `path` with `bytes`. A kill or a full disk leaves the old file whole.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), FileError> {
    replace(path, |draft| File::create(draft)?.write_all(bytes.as_ref()))
}

/// Like [`write`], for a writer that needs a path: `fill` gets a draft with the same extension.
pub fn replace(path: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), FileError> {
    let attempt = || -> io::Result<()> {
        // Writing through a link keeps the link.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut builder = tempfile::Builder::new();
        let suffix = format!(".{}", path.extension().unwrap_or_default().display());
        let draft = builder
            .suffix(&suffix)
            .make_in(target.parent().unwrap_or(&target), |draft| File::create_new(draft))?;
        if let Ok(old) = target.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        fill(draft.path())?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(())
    };
    attempt().map_err(|cause| FileError { action: "write", path: path.to_owned(), cause })
}

/// `bytes` as text: UTF-8, or what a byte-order mark says.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether `bytes` begin as a zip archive does.
pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The name and bytes of each file in a zip archive that `wanted` picks, [`MAX_BYTES`] in all.
pub fn unzip(bytes: &[u8], wanted: impl Fn(&str) -> bool) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut members = Vec::new();
    let mut room = MAX_BYTES;
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        if member.is_file() && !name.starts_with("__MACOSX/") && wanted(&name) {
            let size = member.size();
            let content = read_within(member, size, room)?;
            room -= content.len() as u64;
            members.push((name, content));
        }
    }
    Ok(members)
}

/// Pipes and archives can hold more than they declare, so the limit is applied twice.
fn read_within(source: impl Read, declared: u64, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it holds more than {} MiB", MAX_BYTES >> 20));
    if declared > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(declared as usize + 1);
    source.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}
