//! Where each inode and each list of children is stored.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hadoop_io::wire::Cursor;
use howdah_core::Context;

use crate::error::{Decoded, Fault};
use crate::image::{Chunk, Section, Shelf};
use crate::inode::peek;
use crate::tree::{Census, Links};
use crate::{Image, Result};

/// A record's offset on the shelf, above this many bits for its length.
const LENGTH_BITS: u32 = 16;

/// Stands for this length or more.
const LONG: u64 = (1 << LENGTH_BITS) - 1;

pub(super) struct Index {
    links: Links,
    shelf: Shelf,
    inodes: Vec<AtomicU64>,
    lists: Vec<u64>,
    pub(super) unreachable: u64,
}

impl Index {
    pub(super) fn build(image: &Image, context: &Context) -> Result<Self> {
        let ((links, _), shelf) = (Links::read(image, context)?, Shelf::nearby(image, context)?);
        let inodes = Vec::from_fn(links.slots(), |_| AtomicU64::new(0));
        let work = |census: &mut Census, chunk: &Chunk, _| {
            for (record, address) in addressed(chunk, shelf.keep(chunk)?.start) {
                let (is_directory, id) = peek(record)?;
                census.count(&links, id, is_directory);
                links.slot(id).inspect(|&slot| inodes[slot].store(address, Relaxed));
            }
            Ok(())
        };
        let census = Census::checked(
            image.fold_chunks("indexing inodes", Census::default, work, context)?,
            &links,
            image,
        )?;
        let lists = image.read_chunks(Section::DIRECTORIES, |chunks| {
            let mut lists = Vec::new();
            for chunk in chunks {
                let chunk = chunk?;
                lists.extend(
                    addressed(&chunk, shelf.keep(&chunk)?.start).map(|(_, address)| address),
                );
            }
            Ok(lists)
        })?;
        Ok(Self { links, shelf, inodes, lists, unreachable: census.unreachable })
    }

    pub(super) fn inode(&self, id: u64) -> Decoded<Vec<u8>> {
        self.read(self.address_of(id)?)
    }

    pub(super) fn address_of(&self, id: u64) -> Decoded<u64> {
        let address = self.links.slot(id).map(|slot| self.inodes[slot].load(Relaxed));
        address.filter(|&it| it != 0).ok_or_else(|| Fault::damage(format!("inode {id} is missing")))
    }

    /// The list of a directory's children, which is empty if it has none.
    pub(super) fn list(&self, id: u64) -> Decoded<Vec<u8>> {
        let number = self.links.lists.directory_numbers.get(id);
        number
            .and_then(|number| self.lists.get(number as usize))
            .map_or(Ok(Vec::new()), |&address| self.read(address))
    }

    fn read(&self, address: u64) -> Decoded<Vec<u8>> {
        let (offset, mut bytes) = (address >> LENGTH_BITS, Vec::new());
        self.shelf.read(offset..offset + (address & LONG), &mut bytes)?;
        let mut cursor = Cursor::new(&bytes);
        let length = cursor.varint()?;
        let prefix = bytes.len() - cursor.rest().len();
        if address & LONG == LONG {
            self.shelf.read(offset..(offset + prefix as u64).saturating_add(length), &mut bytes)?;
        }
        bytes.drain(..prefix);
        Ok(bytes)
    }
}

/// The records of a chunk that was kept at `start`, with their addresses.
fn addressed(chunk: &Chunk, start: u64) -> impl Iterator<Item = (&[u8], u64)> {
    let (mut cursor, end) = (Cursor::new(chunk.bytes()), start + chunk.bytes().len() as u64);
    std::iter::from_fn(move || {
        let before = cursor.rest().len() as u64;
        let record = cursor.delimited().ok()?;
        Some((
            record,
            (end - before) << LENGTH_BITS | (before - cursor.rest().len() as u64).min(LONG),
        ))
    })
}
