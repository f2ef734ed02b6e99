//! The DetectCorruption processor: ids that directories list and the inodes lack.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};
use howdah_core::Context;

use super::DelimitedOptions;
use super::fields::Separator;
use crate::image::{Chunk, Position, Section, records};
use crate::inode::{ROOT_ID, peek};
use crate::message::Message;
use crate::snapshots::References;
use crate::tree::{Census, IdMap, Links, Lists, MAX_PATH, for_each_child, path_too_long};
use crate::{Image, InodeType, Result};

const COLUMNS: [&str; 8] = [
    "CorruptionType",
    "Id",
    "IsSnapshot",
    "ParentPath",
    "ParentId",
    "Name",
    "NodeType",
    "CorruptChildren",
];

/// What [`write_corruption`] found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Corruption {
    /// The lines under the header.
    pub findings: u64,
    /// See [`Namespace::unreachable_inodes`](crate::Namespace::unreachable_inodes). oiv has no
    /// line for them.
    pub unreachable_inodes: u64,
}

#[derive(Clone, Copy, Default)]
struct Finding {
    is_missing: bool,
    missing_children: u64,
}

/// An inode that a finding mentions.
struct Stored {
    order: (Position, usize),
    name: Vec<u8>,
    is_directory: bool,
}

/// Writes what `hdfs oiv -p DetectCorruption` does. Of the options only the delimiter matters.
///
/// # Errors
///
/// [`Error::Damaged`](crate::Error::Damaged) for damage that oiv has no line for, such as a cycle
/// or an inode with two parents; or if the delimiter cannot be used or `output` fails.
pub fn write_corruption(
    image: &Image,
    output: impl Write,
    options: &DelimitedOptions,
    context: &Context,
) -> Result<Corruption> {
    let separator = Separator::new(&options.delimiter)?;
    let ((links, _), references) = (Links::read(image, context)?, References::read(image)?);
    let (mut findings, census) = find(image, &links, &references, context)?;
    if findings.is_empty() {
        census.check(&links, image)?;
    }
    let found =
        Corruption { findings: findings.len() as u64, unreachable_inodes: census.unreachable };
    let (lists, referred) = (&links.lists, references.ids().collect::<HashSet<_>>());
    let stored = mentioned_inodes(image, lists, &findings, context)?;

    let mut output = BufWriter::new(output);
    output.write_all(separator.header(&COLUMNS).as_bytes())?;
    let mut print = |id: u64, finding: Finding, parent_path: Option<Vec<u8>>| {
        let mut line = Vec::from(match (finding.is_missing, finding.missing_children) {
            (true, 0) => "CorruptNode",
            (true, _) => "CorruptNodeWithMissingChild",
            (false, _) => "MissingChild",
        });
        separator.number(&mut line, id as i64);
        separator.text(&mut line, if parent_path.is_some() { b"false" } else { b"true" });
        separator.text(&mut line, parent_path.as_deref().unwrap_or_default());
        match parent_of(lists, id) {
            Some(parent) => separator.number(&mut line, parent as i64),
            None => separator.text(&mut line, b"Missing"),
        }
        let named = stored.get(&id).filter(|inode| inode.is_directory || parent_path.is_some());
        separator.text(&mut line, named.map_or(&[], |inode| &inode.name));
        let node_type = match finding.is_missing {
            false => "Node",
            true if referred.contains(&id) => "Ref",
            true => "Unknown",
        };
        separator.text(&mut line, node_type.as_bytes());
        separator.number(&mut line, finding.missing_children);
        line.push(b'\n');
        output.write_all(&line)
    };
    let mut present: Vec<_> =
        findings.keys().filter_map(|id| Some((stored.get(id)?.order, *id))).collect();
    present.sort_unstable();
    for (_, id) in present {
        if let Some(path) = parent_path(image, lists, &stored, id)? {
            print(id, findings.remove(&id).unwrap_or_default(), Some(path))?;
        }
    }
    findings.into_iter().try_for_each(|(id, finding)| print(id, finding, None))?;
    output.flush()?;
    Ok(found)
}

/// Which ids of a map are stored.
struct Seen<'a>(&'a IdMap, Vec<AtomicBool>);

impl<'a> Seen<'a> {
    fn none(map: &'a IdMap) -> Self {
        Self(map, Vec::from_fn(map.len(), |_| AtomicBool::new(false)))
    }

    fn flag(&self, id: u64) -> Option<&AtomicBool> {
        self.0.find(id).map(|(slot, _)| &self.1[slot])
    }

    fn lacks(&self, id: u64) -> bool {
        self.flag(id).is_some_and(|flag| !flag.load(Relaxed))
    }
}

fn find(
    image: &Image,
    links: &Links,
    references: &References,
    context: &Context,
) -> Result<(BTreeMap<u64, Finding>, Census)> {
    let [children, parents] =
        [&links.lists.parents, &links.lists.directory_numbers].map(Seen::none);
    let work = |census: &mut Census, chunk: &Chunk, _| {
        image.for_each_inode(chunk.bytes(), |inode| {
            census.count(links, inode.id(), inode.kind() == InodeType::Directory);
            let flags = [&children, &parents].into_iter().filter_map(|seen| seen.flag(inode.id()));
            flags.for_each(|flag| flag.store(true, Relaxed));
            Ok(())
        })
    };
    let census =
        Census::sum(image.fold_chunks("checking inodes", Census::default, work, context)?);

    let mut findings = BTreeMap::<_, Finding>::new();
    image.read(Section::DIRECTORIES, |messages| {
        while let Some(list) = messages.next_record()? {
            let parent = Message::checked(list).integer(1);
            if parents.lacks(parent) {
                findings.entry(parent).or_default().is_missing = true;
            }
            for_each_child(list, references, |child, is_reference| {
                if !is_reference && children.lacks(child) {
                    findings.entry(child).or_default().is_missing = true;
                    findings.entry(parent).or_default().missing_children += 1;
                }
            })?;
        }
        Ok(())
    })?;
    Ok((findings, census))
}

fn parent_of(lists: &Lists, id: u64) -> Option<u64> {
    lists.directory_ids.get(lists.parents.get(id)? as usize).copied()
}

/// The inodes with findings, and their ancestors.
fn mentioned_inodes(
    image: &Image,
    lists: &Lists,
    findings: &BTreeMap<u64, Finding>,
    context: &Context,
) -> Result<HashMap<u64, Stored>> {
    let mut wanted = HashSet::default();
    for &id in findings.keys() {
        let mut next = Some(id);
        while let Some(id) = next.filter(|&id| wanted.insert(id)) {
            next = parent_of(lists, id);
        }
    }
    if wanted.is_empty() {
        return Ok(HashMap::default());
    }
    let work = |found: &mut Vec<_>, chunk: &Chunk, position| {
        for (index, record) in records(chunk.bytes()).enumerate() {
            let (is_directory, id) = peek(record)?;
            if wanted.contains(&id) {
                let name = Message::checked(record).bytes(3).to_vec();
                found.push((id, Stored { order: (position, index), name, is_directory }));
            }
        }
        Ok(())
    };
    Ok(image
        .fold_chunks("naming findings", Vec::new, work, context)?
        .into_iter()
        .flatten()
        .collect())
}

/// `None` unless its ancestors are all there, and lead to the root.
fn parent_path(
    image: &Image,
    lists: &Lists,
    stored: &HashMap<u64, Stored>,
    id: u64,
) -> Result<Option<Vec<u8>>> {
    let ancestors = std::iter::successors(Some(id), |&id| parent_of(lists, id));
    let ancestors: Vec<_> = ancestors.take(MAX_PATH + 1).collect();
    if ancestors.len() > MAX_PATH {
        return Err(path_too_long(image));
    }
    let names = ancestors[1..].iter().rev().skip(1).map(|id| Some(&stored.get(id)?.name[..]));
    let names = names.collect::<Option<Vec<_>>>().filter(|_| ancestors.last() == Some(&ROOT_ID));
    Ok(names.map(|names| [&b"/"[..], &names.join(&b'/')].concat()))
}
