//! What only snapshots keep: how much, where it was, and which snapshot is the newest to keep it.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use howdah_core::Context;

use super::paths::{Paths, Spot};
use super::scope::Scope;
use super::{Report, SnapshotSpace, SurveyOptions};
use crate::message::Message;
use crate::snapshots::{History, References, Snapshots};
use crate::tree::{Hierarchy, Links, Standing};
use crate::{Block, Image, Inode, Result, Totals};

/// What the diffs of the snapshots remember.
#[derive(Default)]
pub(super) struct Memory {
    /// The blocks of each file that was truncated or deleted, each with a snapshot that has it.
    former_blocks: HashMap<u64, Vec<(Block, u64)>>,
    /// For each slot of [`Links::deleted`]: the newest snapshot that has the inode, and the
    /// directory that lost it.
    losses: Vec<(u64, u64)>,
    /// For each snapshot, its directory and name.
    snapshots: BTreeMap<u64, Option<(u64, String)>>,
    pub(super) directories: HashSet<u64>,
    is_wanted: bool,
    needs_directories: bool,
}

/// Where something was, as far as its own record tells.
#[derive(Clone, Copy)]
struct Origin {
    directory: u64,
    snapshot: Option<u64>,
    /// Whether it went with its directory, so that any snapshot which has that one has it too.
    went_with_directory: bool,
}

/// The live directory that something was in or below, and the newest snapshot that has it.
type Home = (Option<u64>, Option<u64>);

/// What one thread has found.
#[derive(Default)]
pub(super) struct Finds {
    kept: Kept,
    /// The home of each deleted directory that it has climbed through.
    homes: HashMap<u64, Home>,
    /// The directories that have snapshots.
    pub(super) spots: HashMap<u64, Spot>,
}

#[derive(Default)]
pub(super) struct Kept {
    /// What the survey covers, for each snapshot that has to do with it.
    pub(super) by_snapshot: BTreeMap<Option<u64>, Totals>,
    /// For quotas, everything, by the id of the live directory that it was in or below.
    pub(super) by_directory: HashMap<u64, Totals>,
}

impl Memory {
    /// Reads the links too, as both need the diffs. It stays empty if no report needs it.
    pub(super) fn read(
        image: &Image,
        options: &SurveyOptions,
        context: &Context,
    ) -> Result<(Self, (Links, Hierarchy))> {
        if !options.wants_any(&[Report::Summary, Report::Snapshots, Report::Quotas]) {
            return Ok((Self::default(), Links::read(image, context)?));
        }
        let needs_directories = options.wants(Report::Quotas);
        let mut memory = Self { is_wanted: true, needs_directories, ..Self::default() };
        let mut losses = Vec::new();
        let remember = |history: &History, references: &References| {
            for diff in history.diffs() {
                let snapshot = diff.message().integer(1);
                if history.is_directory {
                    diff.for_each_deleted(references, |id, _| {
                        losses.push((id, (snapshot, history.id)));
                        Ok(())
                    })?;
                } else if let blocks @ [_, ..] = &diff.blocks()?[..] {
                    let former = memory.former_blocks.entry(history.id).or_default();
                    former.extend(blocks.iter().map(|&block| (block, snapshot)));
                }
            }
            Ok(())
        };
        let (links, hierarchy) = Links::read_with(image, remember, context)?;
        memory.losses = vec![(0, 0); links.deleted.len()];
        for (id, loss) in losses {
            if let Some((slot, _)) = links.deleted.find(id) {
                memory.losses[slot] = loss.max(memory.losses[slot]);
            }
        }
        for snapshot in Snapshots::read(image)?.all {
            let root = (!snapshot.root.is_empty()).then(|| Message::checked(&snapshot.root));
            let root = root.map(|root| (root.integer(2), root.text(3).into_owned()));
            memory.directories.extend(root.as_ref().map(|root| root.0));
            memory.snapshots.insert(snapshot.id, root);
        }
        Ok((memory, (links, hierarchy)))
    }

    /// Whether snapshots keep an inode, or blocks that it has lost, and a report needs to know.
    #[inline(always)]
    pub(super) fn concerns(&self, id: u64, standing: Standing) -> bool {
        match standing {
            Standing::Live => {
                !self.former_blocks.is_empty() && self.former_blocks.contains_key(&id)
            }
            Standing::SnapshotOnly => self.is_wanted,
            Standing::Unreachable => false,
        }
    }

    /// Adds an inode that only snapshots keep, or the blocks that a live one has lost. A block
    /// only ever belongs to one file, so it is enough to tell them apart within the file.
    #[inline(never)]
    pub(super) fn add(
        &self,
        finds: &mut Finds,
        (inode, is_owned): (&Inode<'_>, bool),
        standing: Standing,
        (links, scope): (&Links, &Scope),
    ) {
        let own = match standing {
            Standing::Live => {
                Origin { directory: inode.id(), snapshot: None, went_with_directory: false }
            }
            _ => self.origin(inode.id(), links),
        };
        let mut add = |origin, totals| {
            let (live, snapshot) = self.home(origin, links, &mut finds.homes);
            if is_owned && is_covered(live, links, scope) {
                let snapshot = snapshot.filter(|id| self.snapshots.contains_key(id));
                *finds.kept.by_snapshot.entry(snapshot).or_default() += totals;
            }
            if let Some(id) = live.filter(|_| self.needs_directories) {
                *finds.kept.by_directory.entry(id).or_default() += totals;
            }
        };
        let totals_of = |block: Block| {
            let (bytes, raw_bytes) = (block.size, inode.raw(block.size));
            Totals { blocks: 1, bytes, raw_bytes, ..Totals::default() }
        };
        if standing != Standing::Live {
            let mut totals = Totals { blocks: 0, bytes: 0, raw_bytes: 0, ..Totals::of(inode) };
            totals +=
                inode.blocks().filter(|block| !block.is_freed()).map(totals_of).sum::<Totals>();
            add(own, totals);
        }
        let Some(former) = self.former_blocks.get(&inode.id()) else { return };
        let mut lost = BTreeMap::new();
        for &(block, snapshot) in former {
            // The diffs come newest first. The oldest has the size, and the newest the snapshot.
            lost.entry(block.id).or_insert((block, snapshot)).0 = block;
        }
        inode.blocks().for_each(|block| _ = lost.remove(&block.id));
        for (block, snapshot) in lost.into_values().filter(|(block, _)| !block.is_freed()) {
            let origin = Origin { snapshot: Some(snapshot), went_with_directory: false, ..own };
            add(origin, totals_of(block));
        }
    }

    fn origin(&self, id: u64, links: &Links) -> Origin {
        let (lists, loss) = (&links.lists, links.deleted.find(id).map(|(at, _)| &self.losses[at]));
        let parent = lists.parents.get(id).and_then(|at| lists.directory_ids.get(at as usize));
        Origin {
            directory: parent.or(loss.map(|loss| &loss.1)).copied().unwrap_or(id),
            snapshot: loss.map(|loss| loss.0),
            went_with_directory: parent.is_some(),
        }
    }

    /// Climbs to a live directory. `known` remembers the way, and ends a cycle in damaged diffs.
    fn home(&self, origin: Origin, links: &Links, known: &mut HashMap<u64, Home>) -> Home {
        let below = |origin: Origin, (live, snapshot): Home| {
            (live, origin.snapshot.max(snapshot.filter(|_| origin.went_with_directory)))
        };
        let (mut id, mut climbed) = (origin.directory, Vec::new());
        let mut home = loop {
            if links.find_live(id).is_some() {
                break (Some(id), None);
            } else if let Some(&home) = known.get(&id) {
                break home;
            }
            known.insert(id, (None, None));
            let above = self.origin(id, links);
            climbed.push((std::mem::replace(&mut id, above.directory), above));
        };
        for (id, origin) in climbed.into_iter().rev() {
            home = below(origin, home);
            known.insert(id, home);
        }
        below(origin, home)
    }

    pub(super) fn finish(&self, finds: &[&Finds], links: &Links, scope: &Scope) -> Kept {
        let mut kept = Kept::default();
        for (&id, root) in &self.snapshots {
            if is_covered(root.as_ref().map(|root| root.0), links, scope) {
                kept.by_snapshot.insert(Some(id), Totals::default());
            }
        }
        for Finds { kept: part, .. } in finds {
            for (&snapshot, &totals) in &part.by_snapshot {
                *kept.by_snapshot.entry(snapshot).or_default() += totals;
            }
            for (&id, &totals) in &part.by_directory {
                *kept.by_directory.entry(id).or_default() += totals;
            }
        }
        kept
    }

    pub(super) fn rows(
        &self,
        kept: &Kept,
        finds: &[&Finds],
        paths: &Paths<'_>,
    ) -> Result<Vec<SnapshotSpace>> {
        let spots = finds.iter().flat_map(|finds| &finds.spots);
        let found = paths.of_spots(spots.clone().map(|(_, spot)| spot))?;
        let found: HashMap<_, _> = spots.map(|(&id, _)| id).zip(found).collect();
        let row = |(snapshot, &totals): (&Option<u64>, &Totals)| {
            let root = snapshot.and_then(|id| self.snapshots.get(&id)?.as_ref());
            let path = root.and_then(|root| found.get(&root.0).cloned());
            SnapshotSpace { path, name: root.map(|root| root.1.clone()), totals }
        };
        Ok(kept.by_snapshot.iter().map(row).collect())
    }
}

/// What has no live directory belongs only to a survey of everything.
fn is_covered(live: Option<u64>, links: &Links, scope: &Scope) -> bool {
    live.map_or(scope.path == "/", |id| scope.holds_id(id, links))
}
