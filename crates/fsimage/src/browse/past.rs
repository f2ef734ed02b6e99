//! Inodes and directories as they were in a snapshot.
//!
//! A diff holds the state of its inode in its own snapshot and in the earlier ones back to the
//! diff before it. So the state in a snapshot is found in the oldest diff that is not older.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::error::Decoded;
use crate::message::{Encode, Message};
use crate::snapshots::{Diff, History, References, Snapshot, Snapshots};
use crate::{Block, Image, InodeType, Result};

pub(super) struct Past {
    pub(super) references: References,
    pub(super) snapshots: Snapshots,
    image: Image,
    /// Read when first needed, since the live tree needs none.
    histories: OnceLock<Histories>,
}

#[derive(Default)]
struct Histories {
    bytes: Vec<u8>,
    by_id: HashMap<u64, Range<usize>>,
}

/// A directory's children by name, each with its present record.
pub(super) type Children = BTreeMap<Vec<u8>, Vec<u8>>;

impl Past {
    pub(super) fn read(image: &Image) -> Result<Self> {
        Ok(Self {
            references: References::read(image)?,
            snapshots: Snapshots::read(image)?,
            image: image.clone(),
            histories: OnceLock::new(),
        })
    }

    fn histories(&self) -> Result<&Histories> {
        if let Some(histories) = self.histories.get() {
            return Ok(histories);
        }
        let mut all = Histories::default();
        History::for_each(&self.image, |history| {
            let start = all.bytes.len();
            all.bytes.extend_from_slice(&history.bytes);
            all.by_id.insert(history.id, start..all.bytes.len());
            Ok(())
        })?;
        Ok(self.histories.get_or_init(|| all))
    }

    /// The snapshots of a directory.
    pub(super) fn snapshots_of(&self, id: u64) -> impl Iterator<Item = &Snapshot> {
        self.snapshots
            .all
            .iter()
            .filter(move |snapshot| Message::checked(&snapshot.root).integer(2) == id)
    }

    /// Visits the snapshottable directories, and the inodes that diffs remember as deleted.
    pub(super) fn for_each_mentioned(
        &self,
        mut visit: impl FnMut(u64) -> Decoded<()>,
    ) -> Decoded<()> {
        self.snapshots.directories.iter().try_for_each(|&id| visit(id))?;
        Ok(History::for_each(&self.image, |history| {
            let mut diffs = history.diffs().filter(|_| history.is_directory);
            diffs.try_for_each(|diff| diff.for_each_deleted(&self.references, |id, _| visit(id)))
        })?)
    }

    /// The diffs of an inode from the newest back to the one that holds for `snapshot`.
    fn diffs_since(&self, id: u64, snapshot: u64) -> Result<Vec<Diff<'_>>> {
        let Histories { bytes, by_id } = self.histories()?;
        let diffs = Diff::all_in(&bytes[by_id.get(&id).cloned().unwrap_or_default()]);
        Ok(diffs.take_while(|diff| diff.message().integer(1) >= snapshot).collect())
    }

    /// Takes a directory's children back to a snapshot.
    pub(super) fn rewind_children(
        &self,
        id: u64,
        snapshot: u64,
        children: &mut Children,
        record_of: impl Fn(u64) -> Decoded<Vec<u8>>,
    ) -> Decoded<()> {
        for diff in self.diffs_since(id, snapshot)? {
            diff.created().for_each(|name| _ = children.remove(name));
            diff.for_each_deleted(&self.references, |id, old_name| {
                let record = record_of(id)?;
                let name = old_name.unwrap_or(Message::parse(&record)?.bytes(3)).to_vec();
                children.insert(name, record);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The record that an inode would have had in a snapshot, where it was called `name`.
    pub(super) fn rewind_record(
        &self,
        record: &[u8],
        name: &[u8],
        snapshot: u64,
    ) -> Decoded<Vec<u8>> {
        let record = Message::parse(record)?;
        let (kind, id) = (record.integer(1), record.integer(2));
        let body_field = 3 + kind.clamp(1, 3) as u32;
        let (diffs, present) = (self.diffs_since(id, snapshot)?, record.bytes(body_field));
        let body = if kind == InodeType::File as u64 {
            rewind_file(present, &diffs)?
        } else {
            diffs
                .iter()
                .rev()
                .find_map(|diff| self.directory_copy(diff))
                .unwrap_or(present)
                .to_vec()
        };
        let mut rewound = Vec::with_capacity(name.len() + body.len() + 32);
        rewound.put_integer(1, kind);
        rewound.put_integer(2, id);
        rewound.put_bytes(3, name);
        rewound.put_bytes(body_field, &body);
        Ok(rewound)
    }

    /// The copy for the very directory of a snapshot is stored with the snapshot.
    fn directory_copy<'a>(&'a self, diff: &Diff<'a>) -> Option<&'a [u8]> {
        let diff = diff.message();
        if diff.integer(3) == 0 {
            return diff.optional_bytes(5);
        }
        let snapshot = self.snapshots.all.iter().find(|snapshot| snapshot.id == diff.integer(1))?;
        Message::checked(&snapshot.root).optional_bytes(5)
    }
}

fn rewind_file(present: &[u8], diffs: &[Diff<'_>]) -> Decoded<Vec<u8>> {
    const BLOCKS: u32 = 6;
    const WRITER: u32 = 7;
    let Some(oldest) = diffs.last() else { return Ok(present.to_vec()) };
    let oldest_with = |field| {
        diffs.iter().rev().map(Diff::message).find(|diff| diff.optional_bytes(field).is_some())
    };
    let attributes = Message::parse(oldest_with(4).map_or(present, |diff| diff.bytes(4)))?;
    let mut body = Vec::with_capacity(2 * present.len());
    for (number, value) in attributes.fields().filter(|field| ![BLOCKS, WRITER].contains(&field.0))
    {
        match value.integer() {
            Ok(integer) => body.put_integer(number, integer),
            Err(_) => body.put_bytes(number, value.bytes()?),
        }
    }
    // Appending leaves no list behind: the present blocks are then cut to the old size.
    let (holder, field) =
        oldest_with(5).map_or((Message::checked(present), BLOCKS), |diff| (diff, 5));
    let (mut blocks, mut left) = (holder.repeated(field).peekable(), oldest.message().integer(2));
    while left > 0 {
        let block = Block::decode(blocks.next().unwrap_or_default())?;
        let size = if blocks.peek().is_some() { block.size.min(left) } else { left };
        body.put_bytes(BLOCKS, &Block { size, ..block }.encode());
        left -= size;
    }
    Ok(body)
}
