//! Reading and writing whole files, within limits and without half-written results.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempPath};

/// The most bytes that are read from one file, or unpacked from one archive.
pub const MAX_BYTES: u64 = 512 << 20;

/// The deepest nesting of lists, objects or elements in a file.
pub(crate) const MAX_DEPTH: usize = 100;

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
    write_all([(path, bytes)])
}

/// Like [`write`] for several files, which change together or not at all.
pub fn write_all(
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
) -> Result<(), FileError> {
    let mut drafts = Drafts::default();
    for (path, bytes) in files {
        drafts.add(path.as_ref(), |draft| std::fs::write(draft, bytes))?;
    }
    drafts.commit()
}

/// Files that are written beside their targets, and take their places together. Dropping them
/// leaves every target as it was.
#[derive(Default)]
pub struct Drafts(Vec<Draft>);

struct Draft {
    /// As the user named it.
    path: PathBuf,
    target: PathBuf,
    content: TempPath,
}

impl Drafts {
    /// Has `fill` write the draft for `path`, which has the same extension.
    pub fn add(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let attempt = || -> io::Result<Draft> {
            // Writing through a link keeps the link.
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let draft =
                beside(&target.with_extension(path.extension().unwrap_or_default()), |draft| {
                    File::create_new(draft)
                })?;
            match target.metadata() {
                Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Ok(old) => draft.as_file().set_permissions(old.permissions())?,
                Err(_) => {}
            }
            fill(draft.path())?;
            draft.as_file().sync_all()?;
            Ok(Draft { path: path.to_owned(), target, content: draft.into_temp_path() })
        };
        self.0.push(attempt().map_err(|cause| unwritable(path, cause))?);
        Ok(())
    }

    /// Puts every draft in its place. If one cannot go there, those before it are taken back.
    pub fn commit(self) -> Result<(), FileError> {
        let (last, mut replaced) = (self.0.len().saturating_sub(1), Vec::new());
        for (index, Draft { path, target, content }) in self.0.into_iter().enumerate() {
            let attempt = || -> io::Result<_> {
                let needs_backup = index < last && target.exists();
                let backup = needs_backup
                    .then(|| beside(&target, |copy| std::fs::copy(&target, copy)))
                    .transpose()?;
                content.persist(&target)?;
                Ok(backup)
            };
            match attempt() {
                Ok(backup) => replaced.push((target, backup)),
                Err(cause) => {
                    for (target, backup) in replaced.into_iter().rev() {
                        // The first cause is the one to tell.
                        let _ = match backup {
                            Some(backup) => {
                                backup.into_temp_path().persist(target).map_err(io::Error::from)
                            }
                            None => std::fs::remove_file(target),
                        };
                    }
                    return Err(unwritable(&path, cause));
                }
            }
        }
        Ok(())
    }
}

/// A temporary file in the folder of `target` and with its extension, which `make` creates.
fn beside<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    let suffix = format!(".{}", target.extension().unwrap_or_default().display());
    tempfile::Builder::new().suffix(&suffix).make_in(target.parent().unwrap_or(target), make)
}

fn unwritable(path: &Path, cause: io::Error) -> FileError {
    FileError { action: "write", path: path.to_owned(), cause }
}

/// `bytes` as text: UTF-8, or what a byte-order mark says.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The line, from 1, that holds the byte of `text` at `offset`.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Whether `bytes` begin as a zip archive does.
pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Whether `bytes` begin as a gzip file does.
pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1f\x8b")
}

/// The content of a gzip file, whose size is taken from `room`.
pub fn gunzip(bytes: &[u8], room: &mut u64) -> io::Result<Vec<u8>> {
    let content = read_within(flate2::bufread::MultiGzDecoder::new(bytes), 0, *room)?;
    *room -= content.len() as u64;
    Ok(content)
}

/// The name and bytes of each file in a zip archive that `wanted` picks. Their sizes are taken
/// from `room`.
pub fn unzip(
    bytes: &[u8],
    room: &mut u64,
    wanted: impl Fn(&str) -> bool,
) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        if member.is_file() && !name.starts_with("__MACOSX/") && wanted(&name) {
            let size = member.size();
            let content = read_within(member, size, *room)?;
            *room -= content.len() as u64;
            members.push((name, content));
        }
    }
    Ok(members)
}

/// A zip archive of `members`, each a name and its content. The same members give the same bytes.
pub fn zip(members: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Vec<u8> {
    let attempt = || -> io::Result<Vec<u8>> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in members {
            archive.start_file(name.as_ref(), zip::write::SimpleFileOptions::default())?;
            archive.write_all(content.as_ref())?;
        }
        Ok(archive.finish()?.into_inner())
    };
    attempt().expect("memory takes every write, and the names differ")
}

/// What tells one version of a file from another.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Fingerprint {
    /// As the user named it.
    pub name: String,
    /// When it was last changed, if that is known.
    pub modified: Option<jiff::Timestamp>,
    /// Its SHA-256 in hexadecimal, unless it is a folder.
    pub sha256: Option<String>,
}

impl Fingerprint {
    /// That of `bytes`, which are called `name`.
    pub fn of_bytes(name: &str, bytes: &[u8]) -> Self {
        Self {
            name: name.into(),
            modified: None,
            sha256: Some(format!("{:x}", Sha256::digest(bytes))),
        }
    }

    /// That of the file or folder at `path`.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let attempt = || -> io::Result<Self> {
            let (metadata, mut hash) = (path.metadata()?, Sha256::new());
            if metadata.is_file() {
                io::copy(&mut File::open(path)?, &mut hash)?;
            }
            Ok(Self {
                name: path.display().to_string(),
                modified: metadata.modified().ok().and_then(|time| time.try_into().ok()),
                sha256: metadata.is_file().then(|| format!("{:x}", hash.finalize())),
            })
        };
        attempt().map_err(|cause| FileError { action: "read", path: path.to_owned(), cause })
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_change_together_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new, last] = ["old", "new", "last"].map(|name| folder.path().join(name));
        write(&old, "old").unwrap();
        let is_untouched = || std::fs::read(&old).unwrap() == b"old" && !new.exists();
        assert!(
            write_all([(&old, "a"), (&new, "b"), (&last.join("missing"), "c")]).is_err()
                && is_untouched()
        );

        // The last target turns into a folder after its draft is written.
        let mut drafts = Drafts::default();
        for path in [&old, &new, &last] {
            drafts.add(path, |draft| std::fs::write(draft, "changed")).unwrap();
        }
        std::fs::create_dir(&last).unwrap();
        assert!(drafts.commit().is_err() && is_untouched());
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);

        write_all([(&old, "a"), (&new, "b")]).unwrap();
        assert_eq!([&old, &new].map(|path| std::fs::read(path).unwrap()), [b"a", b"b"]);
    }
}
