//! The one pass over the inodes, in which each goes to every report that wants it.

use foldhash::HashMap;
use histo::Magnitude;
use howdah_core::Context;
use jiff::Timestamp;

use super::bins::Bins;
use super::kept::{self, Memory};
use super::ledger::{Ledger, Pending};
use super::lists::{self, List};
use super::paths::{NameLog, Spot};
use super::quotas::Charges;
use super::scope::Scope;
use super::spread::Spread;
use super::{Report, SurveyOptions};
use crate::image::Chunk;
use crate::tree::{Census, Links, NO_PARENT, Standing};
use crate::{Clock, Image, Inode, InodeType, Result, StoragePolicy, Totals};

/// The reports that are lists of paths.
pub(super) const LISTS: [Report; 3] = [Report::OpenFiles, Report::Acls, Report::WorldWritable];

/// How far the NameNode's clock may be ahead of ours, in milliseconds.
const CLOCK_SKEW: i64 = 86_400_000;

/// What all threads share.
pub(super) struct Pass<'a> {
    image: &'a Image,
    links: &'a Links,
    options: &'a SurveyOptions,
    scope: &'a Scope,
    memory: &'a Memory,
    needs_names: bool,
    needs_sizes: bool,
    needs_groups: bool,
    needs_layout: bool,
    /// Later times are mistakes, and say nothing of when the image was saved.
    latest: i64,
    pub(super) sizes: Ledger,
    pub(super) small_files: Ledger,
    pub(super) charges: Ledger,
    pub(super) lists: [List; 3],
}

/// One thread's share. It counts by number, and numbers become names at the end.
#[derive(Default)]
pub(super) struct Part {
    pub(super) census: Census,
    pub(super) newest_time: i64,
    pub(super) open_files: u64,
    pub(super) users: Bins,
    pub(super) groups: Bins,
    /// By the stored word that holds user, group and mode.
    pub(super) permissions: HashMap<u64, Totals>,
    pub(super) spreads: HashMap<u64, Spread>,
    pub(super) file_sizes: HashMap<Magnitude, Totals>,
    pub(super) replication: Bins,
    pub(super) striping: Bins,
    pub(super) policies: Bins,
    pub(super) changed: Bins,
    pub(super) used: Bins,
    pub(super) small_total: Totals,
    pub(super) sizes: Pending,
    pub(super) small_files: Pending,
    pub(super) charges: Charges,
    pub(super) names: NameLog,
    pub(super) lists: [lists::Finds; 3],
    pub(super) kept: kept::Finds,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        (image, links): (&'a Image, &'a Links),
        options: &'a SurveyOptions,
        scope: &'a Scope,
        memory: &'a Memory,
    ) -> Self {
        use Report::*;
        let needs_sizes = options.wants(Directories) || options.has_map || options.cut.is_some();
        let ledger =
            |is_needed| Ledger::new(if is_needed { links.lists.directory_ids.len() } else { 0 });
        Self {
            image,
            links,
            options,
            scope,
            memory,
            needs_names: needs_sizes
                || options.wants_any(&LISTS)
                || options.wants_any(&[SmallFiles, Quotas, Snapshots]),
            needs_sizes,
            needs_groups: options.wants(Groups) || options.has_metrics,
            needs_layout: options.wants_any(&[Replication, ErasureCoding]),
            latest: Timestamp::now().as_millisecond() + CLOCK_SKEW,
            sizes: ledger(needs_sizes),
            small_files: ledger(options.wants(SmallFiles)),
            charges: ledger(options.wants(Quotas)),
            lists: LISTS.map(|report| List::new(report, options)),
        }
    }

    pub(super) fn run(&self, context: &Context) -> Result<Vec<Part>> {
        let start = || (Part::default(), Clock::new(self.options.zone.clone()));
        let work = |(part, clock): &mut (Part, Clock), chunk: &Chunk, _| {
            self.image.for_each_inode(chunk.bytes(), |inode| {
                self.visit(part, clock, inode);
                Ok(())
            })?;
            self.sizes.enter(&mut part.sizes);
            self.small_files.enter(&mut part.small_files);
            self.charges.enter(&mut part.charges.pending);
            Ok(self
                .lists
                .iter()
                .zip(&mut part.lists)
                .try_for_each(|(list, new)| list.enter(new))?)
        };
        let states = self.image.fold_chunks("adding up inodes", start, work, context)?;
        Ok(states.into_iter().map(|(part, _)| part).collect())
    }

    #[inline(always)]
    fn visit(&self, part: &mut Part, clock: &mut Clock, inode: &Inode<'_>) {
        let (id, options) = (inode.id(), self.options);
        let is_directory = inode.kind() == InodeType::Directory;
        let parent = self.links.lists.parents.get(id);
        let (standing, number) = part.census.count_child(self.links, id, is_directory, parent);
        let is_owned = options.user.as_ref().is_none_or(|user| user == inode.user())
            && options.group.as_ref().is_none_or(|group| group == inode.group());
        if self.memory.concerns(id, standing) {
            self.memory.add(&mut part.kept, (inode, is_owned), standing, (self.links, self.scope));
        }
        if standing != Standing::Live {
            return;
        }

        let parent = parent.unwrap_or(NO_PARENT);
        for time in [inode.mtime(), inode.atime()] {
            part.newest_time = part.newest_time.max(if time <= self.latest { time } else { 0 });
        }
        if is_directory && self.needs_names {
            number.inspect(|&number| part.names.add(number, inode.name()));
            if self.memory.directories.contains(&id) {
                part.kept.spots.insert(id, Spot::new(inode, parent));
            }
        }
        if !self.scope.holds(id, parent) {
            return;
        }
        // A directory with children counts itself; anything else counts for its parent.
        let (totals, holder) = (Totals::of(inode), number.unwrap_or(parent));
        if options.wants(Report::Quotas) {
            part.charges.charge((inode, totals), holder, self.nearest_policy(inode, parent));
            if is_directory && is_owned {
                part.charges.note_limits(inode, parent);
            }
        }
        if is_owned {
            if self.needs_sizes {
                part.sizes.add(holder, totals);
            }
            self.count_inode(part, clock, (inode, totals), parent);
            if inode.kind() == InodeType::File {
                self.count_file(part, clock, (inode, totals), parent);
            }
        }
    }

    #[inline(always)]
    fn count_inode(
        &self,
        part: &mut Part,
        clock: &mut Clock,
        counted: (&Inode<'_>, Totals),
        parent: u32,
    ) {
        let ((inode, totals), options) = (counted, self.options);
        let user = user_number(inode.permission);
        part.users.add(user, totals);
        if self.needs_groups {
            part.groups.add(group_number(inode.permission), totals);
        }
        if options.wants(Report::Permissions) {
            *part.permissions.entry(inode.permission).or_default() += totals;
        }
        if options.wants(Report::Changes) {
            part.changed.add(clock.day(inode.mtime()), totals);
        }
        // A symlink's mode means nothing.
        let is_writable = inode.mode() & 0o002 != 0 && inode.kind() != InodeType::Symlink;
        let traits = [inode.is_open(), inode.has_acl(), is_writable];
        for ((report, finds), has_trait) in LISTS.into_iter().zip(&mut part.lists).zip(traits) {
            if has_trait && options.wants(report) {
                finds.add(report, inode, parent, user);
            }
        }
    }

    #[inline(always)]
    fn count_file(
        &self,
        part: &mut Part,
        clock: &mut Clock,
        counted: (&Inode<'_>, Totals),
        parent: u32,
    ) {
        let ((file, totals), options) = (counted, self.options);
        part.open_files += u64::from(file.is_open());
        if options.wants(Report::FileSizes) {
            *part.file_sizes.entry(Magnitude::of(file.size())).or_default() += totals;
        }
        if options.wants(Report::SmallFiles) {
            // Adding nothing is quicker than a branch that goes either way at random.
            let small = [Totals::default(), totals][usize::from(file.size() < options.small_size)];
            part.small_total += small;
            part.small_files.add(parent, small);
        }
        if self.needs_layout {
            match file.striping() {
                Some(policy) => part.striping.add(policy.id(), totals),
                None => part.replication.add(file.replication(), totals),
            }
        }
        if options.wants(Report::StoragePolicies) {
            let nearest = self.nearest_policy(file, parent);
            part.policies
                .add(StoragePolicy::in_force(nearest, file.striping().is_some()).id(), totals);
        }
        if options.wants(Report::Cold) {
            part.used.add(clock.day(file.atime().max(file.mtime())), totals);
        }
        if options.has_metrics {
            part.spreads
                .entry(file.permission & !0xffff)
                .or_default()
                .record(file, totals.raw_bytes);
        }
    }

    #[inline(always)]
    fn nearest_policy(&self, inode: &Inode<'_>, parent: u32) -> Option<StoragePolicy> {
        inode.own_storage_policy().or_else(|| self.scope.policy(parent))
    }
}

#[inline(always)]
pub(super) fn user_number(permission: u64) -> u32 {
    (permission >> 40) as u32
}

#[inline(always)]
pub(super) fn group_number(permission: u64) -> u32 {
    (permission >> 16) as u32 & crate::image::NUMBER_MASK
}
