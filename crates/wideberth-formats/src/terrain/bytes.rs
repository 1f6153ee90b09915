//! Where a tile's bytes are.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use crate::file;

pub(super) trait ReadSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadSeek for T {}

#[derive(Clone)]
pub(super) enum TileBytes {
    File(PathBuf),
    Memory(Arc<Vec<u8>>),
    /// A zip archive, and the name of a file in it.
    Member(Box<TileBytes>, String),
}

struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl TileBytes {
    /// The bytes as a stream, and how much memory that takes.
    pub fn open(&self) -> io::Result<(Box<dyn ReadSeek>, usize)> {
        Ok(match self {
            Self::File(path) => (Box::new(BufReader::new(File::open(path)?)), 0),
            Self::Memory(bytes) => (Box::new(Cursor::new(SharedBytes(bytes.clone()))), 0),
            Self::Member(archive, name) => {
                let mut packed = Vec::new();
                archive.open()?.0.take(file::MAX_BYTES).read_to_end(&mut packed)?;
                let member =
                    file::unzip(&packed, &mut { file::MAX_BYTES }, |found| found == name)?.pop();
                let (_, bytes) = member.ok_or(io::ErrorKind::NotFound)?;
                let size = bytes.len();
                (Box::new(Cursor::new(bytes)), size)
            }
        })
    }

    /// The first four bytes, and the size.
    pub fn peek(&self) -> io::Result<(Vec<u8>, u64)> {
        let (mut stream, _) = self.open()?;
        let mut magic = Vec::new();
        stream.by_ref().take(4).read_to_end(&mut magic)?;
        Ok((magic, stream.seek(SeekFrom::End(0))?))
    }

    /// The name and unpacked size of each file in this zip archive.
    pub fn members(&self) -> io::Result<Vec<(String, u64)>> {
        if self.peek()?.1 > file::MAX_BYTES {
            let limit = file::MAX_BYTES >> 20;
            return Err(io::Error::other(format!("a zip may hold {limit} MiB\nhint: unpack it")));
        }
        let mut archive = zip::ZipArchive::new(self.open()?.0)?;
        let count = archive.len();
        let describe = |index| {
            let member = archive.by_index(index)?;
            Ok((String::from_utf8_lossy(member.name_raw()).into_owned(), member.size()))
        };
        (0..count).map(describe).collect()
    }
}
