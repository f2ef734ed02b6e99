//! YARN's indexed format for aggregated logs, which its settings call IFile.
//!
//! A file starts with a mark. Each round of aggregation appends its logs, each compressed by itself,
//! then an index of all rounds so far, the index's length and the mark again.

use std::io::{self, BufRead, ErrorKind};
use std::ops::Range;

use hadoop_io::wire::Cursor;
use howdah_core::InputFile;

use super::java_objects::{self, Object};
use super::logs::damaged;
use super::tfile;

/// How the name ends of the file that exists while a round is under way, or after one has failed.
pub(super) const CHECKPOINT_SUFFIX: &str = "-checksum";

const VERSION: u64 = 1;

/// A SHA-256 of the application's id.
const MARK_SIZE: u64 = 32;

/// Room for about four million logs on one node.
const MAX_INDEX_SIZE: u64 = 256 << 20;

/// The logs in a file, in the order of its index.
pub(super) struct Index {
    compression: Vec<u8>,
    pub(super) logs: Vec<StoredLog>,
}

pub(super) struct StoredLog {
    pub(super) container: String,
    pub(super) name: String,
    pub(super) size: u64,
    region: Range<u64>,
}

/// The name of the file that a checkpoint is for, and where its last whole round ends.
pub(super) fn parse_checkpoint(bytes: &[u8]) -> Option<(&[u8], u64)> {
    let mut input = Cursor::new(bytes);
    Some((input.after_u32().ok()?, input.i64().ok()?.try_into().ok()?))
}

impl Index {
    /// Reads the index of the round that ends at `end`.
    pub(super) fn read(file: &InputFile, end: u64) -> io::Result<Self> {
        let foreign = || damaged("not an aggregated log, or an indexed one that is cut short");
        let index_end = end.checked_sub(4 + MARK_SIZE).filter(|_| end <= file.size());
        let index_end = index_end.ok_or_else(foreign)?;
        let tail = &mut &file.read_range(index_end..end)?[..];
        let length = u64::from(u32::from_be_bytes(tfile::array(tail)?));
        if **tail != file.read_range(0..MARK_SIZE)? {
            return Err(foreign());
        } else if length > MAX_INDEX_SIZE {
            return Err(damaged("the index of its logs is over the limit of 256 MiB"));
        }
        let start = index_end.checked_sub(length).ok_or(ErrorKind::UnexpectedEof)?;
        Self::parse(&file.read_range(start..index_end)?, start)
    }

    /// The content of one of its logs.
    pub(super) fn open(&self, file: &InputFile, log: &StoredLog) -> io::Result<impl BufRead> {
        tfile::open(file, &self.compression, log.region.clone())
    }

    fn parse(bytes: &[u8], logs_end: u64) -> io::Result<Self> {
        let lacking = || damaged("the index of its logs is damaged");
        let (mut logs, mut head) = (Vec::new(), None);
        // Many logs can refer to one long name, of which each would get a copy.
        let mut room_for_names = MAX_INDEX_SIZE as usize;
        java_objects::for_each(bytes, |object| {
            if object.class.ends_with(b"$IndexedFileLogMeta") {
                let log = StoredLog::of(&object).filter(|log| log.region.end <= logs_end);
                let StoredLog { container, name, .. } = logs.push_mut(log.ok_or_else(lacking)?);
                let left = room_for_names.checked_sub(container.len() + name.len());
                room_for_names = left.ok_or_else(lacking)?;
            } else if object.class.ends_with(b"$IndexedLogsMeta") {
                head = object.number("version").zip(object.text("compressName"));
            }
            Ok(())
        })?;
        match head.ok_or_else(lacking)? {
            (VERSION, compression) => Ok(Self { compression: compression.into(), logs }),
            (other, _) => {
                Err(damaged(format!("indexed logs of version {other} are not supported")))
            }
        }
    }
}

impl StoredLog {
    fn of(object: &Object<'_>) -> Option<Self> {
        let text = |name| Some(String::from_utf8_lossy(object.text(name)?).into_owned());
        let start = object.number("startIndex")?;
        Some(Self {
            container: text("containerId")?,
            name: text("fileName")?,
            size: object.number("fileSize")?,
            region: start..start + object.number("fileCompressedSize")?,
        })
    }
}
