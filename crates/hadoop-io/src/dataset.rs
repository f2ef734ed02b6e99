//! The files that make up a table or an hour of logs, and what each holds.

use std::fmt;

use howdah_core::{Context, Error, Location, Result};

use crate::codec::Codec;

/// How deep directories may nest, which also ends a loop of symbolic links.
const MAX_DEPTH: usize = 32;

/// Enough for every binary format to show a control character.
const HEAD_SIZE: u64 = 64;

/// A file of records.
#[derive(Clone, Debug)]
pub struct DataFile {
    /// Where it is.
    pub location: Location,
    /// Its length in bytes.
    pub size: u64,
    /// What it holds.
    pub format: FileFormat,
}

/// What a file holds, going by its first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    /// Apache Parquet.
    Parquet,
    /// A Hadoop SequenceFile.
    SequenceFile,
    /// Anything not recognised, which its reader must check, under a codec if there is one.
    Text(Option<Codec>),
}

/// The file at `location`, or all files below it, in the order of their paths.
///
/// As in Hadoop, names below it that start with `_` or `.` are passed over.
///
/// ```
/// use hadoop_io::dataset::{FileFormat, list_files};
/// use howdah_core::{Context, Location};
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("part-0"), "{}\n")?;
/// std::fs::write(folder.path().join("_SUCCESS"), "")?;
/// let files = list_files(&Location::local(folder.path()), &Context::new())?;
/// assert_eq!(files.len(), 1);
/// assert_eq!(files[0].format, FileFormat::Text(None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn list_files(location: &Location, context: &Context) -> Result<Vec<DataFile>> {
    let mut files = Vec::new();
    if location.status()?.is_dir() {
        collect(location, 0, context, &mut files)?;
    } else {
        files.push(location.clone());
    }
    context.map(files, DataFile::inspect)
}

fn collect(
    dir: &Location,
    depth: usize,
    context: &Context,
    files: &mut Vec<Location>,
) -> Result<()> {
    context.check_cancelled()?;
    if depth > MAX_DEPTH {
        return Err(Error::bad_input(dir, format!("directories nest over {MAX_DEPTH} deep")));
    }
    for entry in dir.list()? {
        if matches!(entry.name.as_encoded_bytes(), [b'_' | b'.', ..]) {
            continue;
        } else if entry.status.is_dir() {
            collect(&dir.join(entry.name), depth + 1, context, files)?;
        } else {
            files.push(dir.join(entry.name));
        }
    }
    Ok(())
}

impl DataFile {
    /// Reads the start of a file to tell its format, and refuses by name the known formats that
    /// Howdah does not read.
    pub fn inspect(location: Location) -> Result<Self> {
        let file = location.open()?;
        let head = file.read_range(0..file.size().min(HEAD_SIZE))?;
        let extension = location.path().extension().unwrap_or_default().to_ascii_lowercase();
        match FileFormat::of(&head, extension.as_encoded_bytes()) {
            Ok(format) => Ok(Self { location, size: file.size(), format }),
            Err(kind) => Err(Error::bad_input(location, format!("{kind} is not supported"))),
        }
    }
}

impl FileFormat {
    /// Three of Hadoop's codecs have no magic, and go by the extension as they do in Hadoop.
    fn of(head: &[u8], extension: &[u8]) -> Result<Self, &'static str> {
        if let Some(codec) = Codec::from_magic(head) {
            return Ok(Self::Text(Some(codec)));
        }
        // Text can start with the letters of a magic, as `PARENT_ID` and `ORCHID` do.
        let is_textual = |byte: &u8| *byte >= b' ' || b"\x01\t\n\r".contains(byte);
        let is_text = head.len() > 4 && head.iter().all(is_textual);
        match (head, extension) {
            ([b'P', b'A', b'R', ..] | [b'O', b'R', b'C', ..], _) if is_text => Ok(Self::Text(None)),
            ([b'P', b'A', b'R', b'1', ..], _) => Ok(Self::Parquet),
            ([b'S', b'E', b'Q', ..=6, ..], _) => Ok(Self::SequenceFile),
            ([b'P', b'A', b'R', b'E', ..], _) => Err("encrypted Parquet"),
            ([b'O', b'R', b'C', ..], _) => Err("ORC"),
            ([b'O', b'b', b'j', 1, ..], _) => Err("Avro"),
            ([b'P', b'K', 3, 4, ..], _) => Err("a zip archive"),
            ([0xfd, b'7', b'z', b'X', b'Z', ..], _) => Err("xz compression"),
            ([0x04, 0x22, 0x4d, 0x18, ..], _) => Err("LZ4's frame format (unlike Hadoop's LZ4)"),
            ([0xff, 6, 0, 0, b's', ..], _) => Err("Snappy's frame format (unlike Hadoop's Snappy)"),
            ([0xff, 0xfe, ..] | [0xfe, 0xff, ..], _) => Err("UTF-16 text (save it as UTF-8)"),
            (_, b"lzo" | b"lzo_deflate") => Err("LZO compression"),
            (_, b"deflate") => Ok(Self::Text(Some(Codec::Zlib))),
            (_, b"snappy") => Ok(Self::Text(Some(Codec::Snappy))),
            (_, b"lz4") => Ok(Self::Text(Some(Codec::Lz4))),
            // Too short for a magic: its reader will say that it is cut short.
            ([] | [_], b"gz") => Ok(Self::Text(Some(Codec::Gzip))),
            ([] | [_] | [_, _] | [_, _, _], b"parquet") => Ok(Self::Parquet),
            _ => Ok(Self::Text(None)),
        }
    }
}

impl fmt::Display for FileFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parquet => formatter.write_str("Parquet"),
            Self::SequenceFile => formatter.write_str("a SequenceFile"),
            Self::Text(None) => formatter.write_str("text"),
            Self::Text(Some(codec)) => write!(formatter, "{codec} text"),
        }
    }
}
