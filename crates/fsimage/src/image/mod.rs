//! The file: its sections, and the small ones that everything else needs.

mod chunks;
mod contents;
mod locate;
mod scan;
mod shelf;
mod tables;

use std::sync::Arc;

use hadoop_io::codec::Codec;
use howdah_core::{Context, InputFile, Location};

pub(crate) use chunks::{Chunk, Chunks, Messages, read_fault, records};
use contents::Contents;
pub(crate) use contents::{MAGIC, Section};
pub(crate) use locate::newest_image;
#[cfg(feature = "fetch")]
pub(crate) use locate::transaction_of;
pub(crate) use scan::Position;
pub(crate) use shelf::Shelf;
pub(crate) use tables::{NUMBER_MASK, Tables};

use crate::error::Decoded;
use crate::{ErasureCodingPolicy, Error, Result, dump};

/// An open NameNode image. Opening a binary one reads only its small sections; clones share them.
///
/// ```
/// use fsimage::{Context, Image, Location};
///
/// # let path = "../../fixtures/fsimage/tour/plain.img";
/// let image = Image::open(&Location::local(path), &Context::new())?;
/// println!("{} inodes as of transaction {}", image.inode_count(), image.transaction_id());
/// # Ok::<(), fsimage::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Image {
    file: InputFile,
    pub(crate) contents: Arc<Contents>,
    pub(crate) tables: Arc<Tables>,
    namespace_id: u32,
    transaction_id: u64,
    pub(crate) last_inode_id: u64,
    inode_count: u64,
}

impl Image {
    /// The newest layout version whose every field is understood: that of Hadoop 3.4 and 3.5.
    pub const NEWEST_LAYOUT: i32 = -67;

    /// Opens a binary image, an `oiv` XML dump, or the newest image in a name directory.
    ///
    /// A dump may be compressed with gzip. It is converted at once, into a spill file.
    ///
    /// # Errors
    ///
    /// If it cannot be read. [`Error::Unsupported`] if it is no image or too old, and
    /// [`Error::Damaged`] if it is cut short.
    pub fn open(location: &Location, context: &Context) -> Result<Self> {
        Self::from_file(newest_image(location)?.open()?, context)
    }

    /// As [`open`](Self::open), for a file that is already open or is held in memory.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn from_file(file: InputFile, context: &Context) -> Result<Self> {
        let head = file.read_range(0..file.size().min(MAGIC.len() as u64))?;
        let file = match head[..] {
            [] => return Err(Error::unsupported(file.name(), "the file is empty")),
            [0xff, 0xff, 0xff, 0xc0..=0xff, ..] => {
                let reason = "images of Hadoop 2.3 and older, and edit logs, are not supported";
                return Err(Error::unsupported(file.name(), reason));
            }
            _ if MAGIC.starts_with(&head) => file,
            _ => dump::convert(&file, Codec::from_magic(&head), context)?,
        };
        let mut image = Self {
            contents: Arc::new(Contents::read(&file)?),
            file,
            tables: Arc::default(),
            namespace_id: 0,
            transaction_id: 0,
            last_inode_id: 0,
            inode_count: 0,
        };
        let mut tables = Tables::default();
        image.read(Section::STRINGS, |messages| tables.read_strings(messages))?;
        tables.policies = image.read(Section::ERASURE_CODING, |messages| {
            ErasureCodingPolicy::all(messages.next()?.unwrap_or_default())
        })?;
        image.tables = Arc::new(tables);
        (image.namespace_id, image.transaction_id) =
            image.read(Section::NAME_SYSTEM, |messages| {
                let name_system = messages.next()?.unwrap_or_default();
                Ok((name_system.integer(1) as u32, name_system.integer(6)))
            })?;
        (image.last_inode_id, image.inode_count) = image.read(Section::INODES, |messages| {
            messages.promised().map(|header| (header.integer(1), header.integer(2)))
        })?;
        Ok(image)
    }

    /// The path or URI of the file.
    pub fn name(&self) -> &str {
        self.file.name()
    }

    /// The layout version, a negative number that falls with each change of the format.
    pub fn layout_version(&self) -> i32 {
        self.contents.layout_version
    }

    /// Whether a Hadoop newer than [`NEWEST_LAYOUT`](Self::NEWEST_LAYOUT) wrote it. It can be read,
    /// but whatever that release added is passed over, which users should be told.
    pub fn has_newer_layout(&self) -> bool {
        self.layout_version() < Self::NEWEST_LAYOUT
    }

    /// How its sections are compressed.
    pub fn codec(&self) -> Option<Codec> {
        self.contents.codec
    }

    /// The number that the file system got when it was formatted; 0 in a dump by Hadoop 2.7.
    pub fn namespace_id(&self) -> u32 {
        self.namespace_id
    }

    /// The last edit that the image includes.
    pub fn transaction_id(&self) -> u64 {
        self.transaction_id
    }

    /// How many inodes it declares, those that only snapshots keep included.
    pub fn inode_count(&self) -> u64 {
        self.inode_count
    }

    /// The stock erasure-coding policies, and those that the image defines.
    pub fn erasure_coding_policies(&self) -> &[ErasureCodingPolicy] {
        &self.tables.policies
    }

    /// The length of the file, or for a dump that of its binary form.
    pub fn size(&self) -> u64 {
        self.file.size()
    }

    /// Fails unless `old` can be an image of the same file system.
    pub(crate) fn check_same_file_system(&self, old: &Self) -> Result<()> {
        let (id, old_id) = (self.namespace_id, old.namespace_id);
        if id == old_id || id == 0 || old_id == 0 {
            return Ok(());
        }
        let name = old.name();
        let reason =
            format!("it is of another file system than {name}: namespace {id}, not {old_id}");
        Err(Error::unsupported(self.name(), reason))
    }

    /// Hands the chunks of a section to `read`. A section that the image lacks is empty.
    pub(crate) fn read_chunks<T>(
        &self,
        section: Section,
        read: impl FnOnce(Chunks) -> Decoded<T>,
    ) -> Result<T> {
        Chunks::new(self, self.contents.range(section).unwrap_or_default())
            .and_then(read)
            .map_err(|fault| fault.locate(self.name(), section))
    }

    /// As [`read_chunks`](Self::read_chunks), one message at a time.
    pub(crate) fn read<T>(
        &self,
        section: Section,
        read: impl FnOnce(&mut Messages) -> Decoded<T>,
    ) -> Result<T> {
        self.read_chunks(section, |chunks| read(&mut Messages::new(chunks)))
    }
}
