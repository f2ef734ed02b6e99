//! The sections that snapshots add: references, the snapshots themselves, and diffs.

use hadoop_io::wire::{Cursor, write_delimited};

use crate::error::{Decoded, Fault};
use crate::image::{Messages, Section};
use crate::message::{Message, for_each_field};
use crate::{Block, Image, Result};

/// What stands in a directory for an inode that was renamed while a snapshot held it.
#[derive(Debug)]
pub(crate) struct Reference {
    pub(crate) id: u64,
    /// The old name. The reference at the new place has none, and uses the inode's.
    pub(crate) name: Option<Box<[u8]>>,
}

#[derive(Debug)]
pub(crate) struct References(Vec<Reference>);

impl References {
    pub(crate) fn read(image: &Image) -> Result<Self> {
        image.read(Section::REFERENCES, |messages| {
            let mut references = Vec::new();
            while let Some(message) = messages.next()? {
                let name = message.optional_bytes(2).map(Box::from);
                references.push(Reference { id: message.integer(1), name });
            }
            Ok(Self(references))
        })
    }

    pub(crate) fn get(&self, position: u64) -> Decoded<&Reference> {
        let missing = || Fault::damage(format!("reference {position} is used but not stored"));
        self.0.get(position as usize).ok_or_else(missing)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|reference| reference.id)
    }
}

#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) id: u64,
    /// The record of an inode with the directory's id and attributes, and the snapshot's name.
    /// A dump by Hadoop 2.7 has none.
    pub(crate) root: Vec<u8>,
}

/// The snapshottable directories and the snapshots.
#[derive(Debug)]
pub(crate) struct Snapshots {
    pub(crate) counter: u64,
    pub(crate) directories: Vec<u64>,
    pub(crate) all: Vec<Snapshot>,
}

impl Snapshots {
    pub(crate) fn read(image: &Image) -> Result<Self> {
        image.read(Section::SNAPSHOTS, |messages| {
            let header = messages.next()?.unwrap_or_default();
            let (counter, directories) = (header.integer(1), header.integers(2)?);
            let all = (0..header.integer(3)).map(|_| {
                let snapshot = messages.promised()?;
                Ok(Snapshot { id: snapshot.integer(1), root: snapshot.bytes(2).to_vec() })
            });
            Ok(Self { counter, directories, all: all.collect::<Decoded<_>>()? })
        })
    }
}

/// How one inode differed from its next state in each snapshot that saw it change.
#[derive(Debug, Default)]
pub(crate) struct History {
    pub(crate) id: u64,
    pub(crate) is_directory: bool,
    /// For [`Diff::all_in`]: each diff's record and then its list of names, both after their lengths.
    pub(crate) bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Diff<'a> {
    record: &'a [u8],
    created: &'a [u8],
}

impl History {
    /// Becomes the next history, and says whether there is one.
    pub(crate) fn read(&mut self, messages: &mut Messages) -> Decoded<bool> {
        let Some(header) = messages.next_record()? else { return Ok(false) };
        let (mut kind, mut id, mut count) = (0, 0, 0);
        for_each_field!(header, [1 varint, 2 varint, 3 varint], |number, value| {
            match number {
                1 => kind = value.integer()?,
                2 => id = value.integer()?,
                3 => count = value.integer()?,
                _ => {}
            }
        });
        if !matches!(kind, 1 | 2) {
            return Err(Fault::damage(format!("a diff has the unknown type {kind}")));
        }
        (self.id, self.is_directory) = (id, kind == 2);
        self.bytes.clear();
        for _ in 0..count {
            let record = messages.promised_record()?;
            let message = Message::parse(record)?;
            write_delimited(&mut self.bytes, record);
            let mut created = Vec::new();
            for _ in 0..if self.is_directory { message.integer(6) } else { 0 } {
                write_delimited(&mut created, messages.promised()?.bytes(1));
            }
            write_delimited(&mut self.bytes, &created);
        }
        Ok(true)
    }

    /// Visits the history of each inode that has one.
    pub(crate) fn for_each(
        image: &Image,
        mut visit: impl FnMut(&Self) -> Decoded<()>,
    ) -> Result<()> {
        image.read(Section::DIFFS, |messages| {
            let mut history = Self::default();
            while history.read(messages)? {
                visit(&history)?;
            }
            Ok(())
        })
    }

    /// Newest first.
    pub(crate) fn diffs(&self) -> impl Iterator<Item = Diff<'_>> {
        Diff::all_in(&self.bytes)
    }
}

impl<'a> Diff<'a> {
    /// The diffs in the `bytes` of a [`History`], newest first.
    pub(crate) fn all_in(bytes: &'a [u8]) -> impl Iterator<Item = Self> {
        let mut parts = delimited(bytes);
        std::iter::from_fn(move || Some(Self { record: parts.next()?, created: parts.next()? }))
    }

    pub(crate) fn message(&self) -> Message<'a> {
        Message::checked(self.record)
    }

    /// The names that a directory gained after the snapshot.
    pub(crate) fn created(&self) -> impl Iterator<Item = &'a [u8]> {
        delimited(self.created)
    }

    /// The blocks that a file had, which are stored if it was then truncated or deleted.
    pub(crate) fn blocks(&self) -> Decoded<Vec<Block>> {
        self.message().repeated(5).map(|block| Ok(Block::decode(block)?)).collect()
    }

    /// Visits the id of each child that a directory lost, with its name if it has another now.
    pub(crate) fn for_each_deleted(
        &self,
        references: &References,
        mut visit: impl FnMut(u64, Option<&[u8]>) -> Decoded<()>,
    ) -> Decoded<()> {
        self.message().for_each_integer(7, |id| visit(id, None))?;
        self.message().for_each_integer(8, |position| {
            references.get(position).and_then(|lost| visit(lost.id, lost.name.as_deref()))
        })
    }
}

fn delimited(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut cursor = Cursor::new(bytes);
    std::iter::from_fn(move || if cursor.is_empty() { None } else { cursor.delimited().ok() })
}
