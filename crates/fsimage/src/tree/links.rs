//! Who is whose child, and what the root can reach. It is known before any inode is read.

use hadoop_io::wire::{Cursor, FieldValue, Fields};
use howdah_core::{Context, Unit};

use super::IdMap;
use crate::error::{Decoded, Fault};
use crate::image::{Section, records};
use crate::inode::ROOT_ID;
use crate::snapshots::{History, References};
use crate::{Error, Image, Result};

/// The parent of the root.
pub(crate) const NO_PARENT: u32 = u32::MAX;

/// Why an image holds an inode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Live,
    SnapshotOnly,
    /// Neither the root nor a snapshot leads to it.
    Unreachable,
}

/// The lists of children. Directories that have one are numbered in the order of the lists.
#[derive(Debug)]
pub(crate) struct Lists {
    /// The number of the parent of every child, and of the root.
    pub(crate) parents: IdMap,
    /// The id of each numbered directory.
    pub(crate) directory_ids: Vec<u64>,
    pub(crate) directory_numbers: IdMap,
}

#[derive(Debug)]
pub(crate) struct Links {
    pub(crate) lists: Lists,
    /// What snapshots remember as deleted from some directory.
    pub(crate) deleted: IdMap,
    standings: Vec<Standing>,
}

/// The shape of the numbered directories.
pub(crate) struct Hierarchy {
    pub(crate) parents: Vec<u32>,
    /// Their numbers, each parent before its children.
    pub(crate) top_down: Vec<u32>,
}

impl Lists {
    pub(crate) fn read(image: &Image, references: &References, context: &Context) -> Result<Self> {
        context.begin("reading directories", None, Unit::Bytes);
        image.read_chunks(Section::DIRECTORIES, |chunks| {
            let (mut stored, mut directory_ids, mut children) = (Vec::new(), Vec::new(), 1);
            for chunk in chunks {
                let chunk = chunk?;
                for record in records(chunk.bytes()) {
                    let (id, count) = measure(record)?;
                    directory_ids.push(id);
                    children += count;
                }
                stored.push(chunk.bytes().to_vec());
                context.advance(chunk.bytes().len() as u64)?;
            }
            let directory_numbers = IdMap::of_positions(&directory_ids)?;
            let parents = IdMap::build(children, |filler| {
                filler.add(ROOT_ID, NO_PARENT);
                context.check_cancelled()?;
                for (record, number) in stored.iter().flat_map(|bytes| records(bytes)).zip(0..) {
                    for_each_child(record, references, |id, _| filler.add(id, number))?;
                }
                Ok(())
            })?;
            Ok(Self { parents, directory_ids, directory_numbers })
        })
    }
}

/// The id of a list's directory, and how many children it has.
fn measure(record: &[u8]) -> Decoded<(u64, usize)> {
    let (mut id, mut count, mut fields) = (None, 0, Fields::new(record));
    while let Some(field) = fields.next_field()? {
        match field {
            (1, value) => id = Some(value.integer()?),
            (2 | 3, value) => count += value.bytes()?.iter().filter(|&&byte| byte < 0x80).count(),
            _ => {}
        }
    }
    Ok((id.ok_or_else(|| Fault::damage("a list of children has no directory"))?, count))
}

/// Visits the id of each child in a list, and says whether a reference stands for it.
#[inline(always)]
pub(crate) fn for_each_child(
    record: &[u8],
    references: &References,
    mut visit: impl FnMut(u64, bool),
) -> Decoded<()> {
    let mut fields = Fields::new(record);
    while let Some(field) = fields.next_field()? {
        let (number @ (2 | 3), FieldValue::Bytes(packed)) = field else { continue };
        let mut cursor = Cursor::new(packed);
        while !cursor.is_empty() {
            let stored = cursor.varint()?;
            let id = if number == 2 { stored } else { references.get(stored)?.id };
            if id == ROOT_ID {
                return Err(Fault::damage("the root is listed as a child, which makes a cycle"));
            }
            visit(id, number == 3);
        }
    }
    Ok(())
}

impl Links {
    pub(crate) fn read(image: &Image, context: &Context) -> Result<(Self, Hierarchy)> {
        Self::read_with(image, |_, _| Ok(()), context)
    }

    /// Also shows `visit` each history, which spares it a pass of its own over the diffs.
    pub(crate) fn read_with(
        image: &Image,
        mut visit: impl FnMut(&History, &References) -> Decoded<()>,
        context: &Context,
    ) -> Result<(Self, Hierarchy)> {
        let references = References::read(image)?;
        let mut deleted = Vec::new();
        History::for_each(image, |history| {
            for diff in history.diffs().filter(|_| history.is_directory) {
                diff.for_each_deleted(&references, |id, _| {
                    deleted.push(id);
                    Ok(())
                })?;
            }
            visit(history, &references)?;
            Ok(context.check_cancelled()?)
        })?;
        let deleted = IdMap::of_positions(&deleted);
        let deleted = deleted.map_err(|fault| fault.locate(image.name(), Section::DIFFS))?;
        let lists = Lists::read(image, &references, context)?;
        let mut links = Self { lists, deleted, standings: Vec::new() };
        let hierarchy = links.trace().map_err(|id| {
            Error::damaged(image.name(), format!("directory {id} is its own ancestor, in a cycle"))
        })?;
        Ok((links, hierarchy))
    }

    /// Finds each directory's standing by climbing to one that is known. Fails with the id of a
    /// directory in a cycle.
    fn trace(&mut self) -> Result<Hierarchy, u64> {
        let ids = &self.lists.directory_ids;
        let parents: Vec<_> =
            ids.iter().map(|&id| self.lists.parents.get(id).unwrap_or(NO_PARENT)).collect();
        let mut standings = vec![None; ids.len()];
        let (mut top_down, mut climbed) = (Vec::with_capacity(ids.len()), Vec::new());
        for mut number in 0..ids.len() as u32 {
            while standings.get(number as usize) == Some(&None) {
                if climbed.len() == ids.len() {
                    return Err(ids[number as usize]);
                }
                climbed.push(number);
                number = parents[number as usize];
            }
            let mut standing = standings.get(number as usize).copied().flatten();
            while let Some(number) = climbed.pop() {
                standing = Some(self.standing_under(standing, ids[number as usize]));
                standings[number as usize] = standing;
                top_down.push(number);
            }
        }
        self.standings = standings.into_iter().flatten().collect();
        Ok(Hierarchy { parents, top_down })
    }

    #[inline]
    fn standing_under(&self, parent: Option<Standing>, id: u64) -> Standing {
        match parent {
            Some(standing @ (Standing::Live | Standing::SnapshotOnly)) => standing,
            _ if id == ROOT_ID => Standing::Live,
            _ if self.deleted.get(id).is_some() => Standing::SnapshotOnly,
            _ => Standing::Unreachable,
        }
    }

    /// The standing of an inode, given the number of its parent if it is listed.
    #[inline]
    pub(crate) fn standing(&self, id: u64, parent: Option<u32>) -> Standing {
        let parent = parent.and_then(|number| self.standings.get(number as usize));
        self.standing_under(parent.copied(), id)
    }

    /// One more than the largest [`slot`](Self::slot).
    pub(crate) fn slots(&self) -> usize {
        self.lists.parents.len() + self.deleted.len()
    }

    /// A number that only this inode has, if a directory lists it or a snapshot remembers it.
    #[inline]
    pub(crate) fn slot(&self, id: u64) -> Option<usize> {
        let listed = self.lists.parents.find(id).map(|(slot, _)| slot);
        listed.or_else(|| Some(self.lists.parents.len() + self.deleted.find(id)?.0))
    }

    /// For a live inode, a number that only it has and the number of its parent.
    #[inline(always)]
    pub(crate) fn find_live(&self, id: u64) -> Option<(usize, u32)> {
        let found = self.lists.parents.find(id)?;
        (self.standing(id, Some(found.1)) == Standing::Live).then_some(found)
    }
}
