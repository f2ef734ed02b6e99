//! Any set of reports, from one pass over the inodes.
//!
//! No path is made during the pass. Totals go to the number of a directory, and only the rows that
//! a report ends up with are given their paths.

mod best;
mod bins;
mod calendar;
mod findings;
mod kept;
mod ledger;
mod lists;
mod options;
mod pass;
mod paths;
mod quotas;
mod rankings;
mod scope;
mod spread;

use std::collections::BTreeMap;

use howdah_core::Context;

use bins::{Bins, merged};
pub use findings::{Age, FileList, ListedPath, Quota, QuotaKind, SnapshotSpace, Survey};
use kept::Memory;
pub use options::{Measure, Report, SurveyOptions};
use pass::{Part, Pass, group_number, user_number};
use paths::Paths;
use rankings::Rankings;
use scope::Scope;
#[cfg(feature = "render")]
pub(crate) use spread::Spread;

use crate::tree::Census;
use crate::{Clock, Image, Result, StoragePolicy, Totals};

/// Makes the reports that `options` names, and checks that every inode that the image's
/// directories list is there.
///
/// ```
/// use fsimage::{Report, SurveyOptions};
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let options = SurveyOptions::new(&[Report::Directories, Report::Quotas]).with_path("/warehouse");
/// let survey = fsimage::survey(&image, &options, &context)?;
/// assert_eq!(survey.directories[0].0, "/warehouse/sales");
/// assert!(survey.quotas.iter().all(|quota| quota.used < quota.limit));
/// # Ok::<(), fsimage::Error>(())
/// ```
///
/// # Errors
///
/// If the image is damaged or lacks the path, user or group of the options, the dates are out of
/// order, or a report would have too many rows.
pub fn survey(image: &Image, options: &SurveyOptions, context: &Context) -> Result<Survey> {
    scope::check_filters(image, options)?;
    if let Some(last) = options.dates.1.or(options.as_of) {
        calendar::range(options, last)?;
    }
    let (memory, (links, hierarchy)) = Memory::read(image, options, context)?;
    let scope = Scope::read(image, (&links, &hierarchy), options, context)?;
    let pass = Pass::new((image, &links), options, &scope, &memory);
    let parts = pass.run(context)?;
    let census = Census::checked(parts.iter().map(|part| part.census), &links, image)?;

    let mut survey = tallied(image, options, &scope, &parts)?;
    survey.unreachable_inodes = census.unreachable;
    let logs = parts.iter().map(|part| &part.names).collect();
    let paths = Paths { image, hierarchy: &hierarchy, logs };
    let Pass { sizes, small_files, charges, lists, .. } = pass;

    let finds: Vec<_> = parts.iter().map(|part| &part.kept).collect();
    let kept = memory.finish(&finds, &links, &scope);
    survey.snapshot_only = kept.by_snapshot.values().copied().sum();
    survey.snapshot_count = kept.by_snapshot.keys().flatten().count() as u64;
    if options.wants(Report::Snapshots) {
        survey.snapshots = memory.rows(&kept, &finds, &paths)?;
    }
    if options.wants(Report::Quotas) {
        let found: Vec<_> = parts.iter().map(|part| &part.charges).collect();
        let sums = charges.finish(found.iter().map(|found| &found.pending));
        survey.quotas = quotas::finish(&found, sums, &kept.by_directory, (&links, &paths))?;
    }
    let listed = [&mut survey.open_files, &mut survey.acls, &mut survey.world_writable];
    for (position, (list, listed)) in lists.into_iter().zip(listed).enumerate() {
        if options.wants(pass::LISTS[position]) {
            let by_user = named(&parts, |part| &part.lists[position].by_user, |at| user(image, at));
            *listed = list.finish(by_user.into_iter(), &paths)?;
        }
    }

    let needs_trees = options.wants(Report::Directories) || options.has_map;
    if needs_trees || options.cut.is_some() || options.wants(Report::SmallFiles) {
        let rankings = Rankings::new(scope.top, &links, &paths, options);
        if options.wants(Report::SmallFiles) {
            let sums = small_files.finish(parts.iter().map(|part| &part.small_files));
            survey.small_file_directories = rankings.with_most_small_files(sums)?;
        }
        let mut sums = sizes.finish(parts.iter().map(|part| &part.sizes));
        if let Some(depth) = options.cut {
            rankings.gather(&mut sums, depth);
            survey.parts = rankings.parts(&sums, depth)?;
        }
        if needs_trees {
            rankings.gather_from(&mut sums, options.cut.unwrap_or(u32::MAX - 1));
            survey.directories = rankings.largest(&sums)?;
        }
        if options.has_map {
            survey.map = rankings.map(&sums);
        }
    }
    Ok(survey)
}

/// The reports that need no paths.
fn tallied(
    image: &Image,
    options: &SurveyOptions,
    scope: &Scope,
    parts: &[Part],
) -> Result<Survey> {
    let newest_time = parts.iter().map(|part| part.newest_time).max().unwrap_or(0);
    let newest_day = || calendar::date_of(Clock::new(options.zone.clone()).day(newest_time));
    let as_of = options.as_of.unwrap_or_else(newest_day);
    let changes = match options.wants(Report::Changes) {
        true => {
            let by_day = named(parts, |part| &part.changed, |day| day);
            calendar::changes(&by_day, calendar::range(options, as_of)?)
        }
        false => Vec::new(),
    };
    let ages = match options.wants(Report::Cold) {
        true => calendar::ages(&named(parts, |part| &part.used, |day| day), as_of),
        false => Vec::new(),
    };
    let owners =
        |word| (user(image, user_number(word).into()), group(image, group_number(word).into()));
    let permissions = parts.iter().flat_map(|part| &part.permissions).map(|(&word, &totals)| {
        let (user, group) = owners(word);
        ((user, group, word as u16 & 0o1777), totals)
    });
    let spreads = parts.iter().flat_map(|part| &part.spreads);
    let policy_name =
        |id| image.tables.policy(id as u64).map_or("", |policy| policy.name()).to_owned();
    let users = named(parts, |part| &part.users, |number| user(image, number));
    Ok(Survey {
        image: image.clone(),
        options: options.clone(),
        path: scope.path.clone(),
        newest_time,
        as_of,
        unreachable_inodes: 0,
        live: users.values().copied().sum(),
        snapshot_only: Totals::default(),
        snapshot_count: 0,
        open_file_count: parts.iter().map(|part| part.open_files).sum(),
        users,
        groups: named(parts, |part| &part.groups, |number| group(image, number)),
        permissions: merged(permissions),
        directories: Vec::new(),
        file_sizes: merged(parts.iter().flat_map(|part| part.file_sizes.clone())),
        small_files: parts.iter().map(|part| part.small_total).sum(),
        small_file_directories: Vec::new(),
        changes,
        ages,
        replication: named(parts, |part| &part.replication, |factor| factor as u16),
        erasure_coding: named(parts, |part| &part.striping, policy_name),
        storage_policies: named(parts, |part| &part.policies, |id| StoragePolicy(id as u8)),
        quotas: Vec::new(),
        snapshots: Vec::new(),
        open_files: FileList::default(),
        acls: FileList::default(),
        world_writable: FileList::default(),
        spreads: merged(spreads.map(|(&word, &spread)| (owners(word), spread))),
        map: Vec::new(),
        parts: BTreeMap::new(),
    })
}

/// The sums of all threads' bins, under the names that their numbers stand for.
fn named<K: Ord>(
    parts: &[Part],
    bins: impl Fn(&Part) -> &Bins,
    name: impl Fn(i64) -> K,
) -> BTreeMap<K, Totals> {
    let all = parts.iter().flat_map(|part| bins(part).iter());
    merged(all.map(|(number, totals)| (name(number), totals)))
}

fn user(image: &Image, number: i64) -> String {
    image.tables.users.get(number as u32).unwrap_or_default().to_owned()
}

fn group(image: &Image, number: i64) -> String {
    image.tables.groups.get(number as u32).unwrap_or_default().to_owned()
}
