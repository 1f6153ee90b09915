//! The folder of fetched tiles, which several processes may share.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const DRAFT_PREFIX: &str = ".wideberth-draft-";
/// A draft is written in one go, so the writer of one this old is gone.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

pub struct TileStore {
    folder: PathBuf,
}

impl TileStore {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, tile: &str) -> PathBuf {
        self.folder.join(format!("{tile}.tif"))
    }

    pub fn keep(&self, tile: &str, bytes: &[u8]) -> io::Result<()> {
        self.write(&self.path(tile), bytes)
    }

    /// Notes that there is no tile at `url`.
    pub fn note_missing(&self, tile: &str, url: &str) -> io::Result<()> {
        if self.was_missing(tile, url) {
            return Ok(());
        }
        self.write(&self.note_path(tile), url.as_bytes())
    }

    /// What another server said does not count: a mistyped address lacks every tile.
    pub fn was_missing(&self, tile: &str, url: &str) -> bool {
        fs::read(self.note_path(tile)).is_ok_and(|noted| noted == url.as_bytes())
    }

    fn note_path(&self, tile: &str) -> PathBuf {
        self.folder.join(format!("{tile}.missing"))
    }

    /// The file appears whole or not at all.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        for draft in self.folder.read_dir()?.flatten().filter(is_abandoned_draft) {
            // Another process may be quicker.
            let _ = fs::remove_file(draft.path());
        }
        let mut builder = tempfile::Builder::new();
        // Unlike a plain temporary file, this one gets the usual permissions.
        let mut draft =
            builder.prefix(DRAFT_PREFIX).make_in(&self.folder, |path| File::create_new(path))?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        Ok(())
    }
}

fn is_abandoned_draft(entry: &DirEntry) -> bool {
    let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)
        && age().is_some_and(|age| age > ABANDONED_AFTER)
}

#[test]
fn a_draft_that_a_kill_left_is_removed_and_one_being_written_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let long_ago = std::time::SystemTime::now() - 2 * ABANDONED_AFTER;
    let [old, fresh, other] =
        [".wideberth-draft-a", ".wideberth-draft-b", "notes"].map(|it| folder.path().join(it));
    File::create(&fresh).unwrap();
    for path in [&old, &other] {
        File::create(path).unwrap().set_modified(long_ago).unwrap();
    }
    TileStore::new(folder.path().into()).keep("tile", b"heights").unwrap();
    assert_eq!([old.exists(), fresh.exists(), other.exists()], [false, true, true]);
    assert_eq!(fs::read(folder.path().join("tile.tif")).unwrap(), b"heights");
}
