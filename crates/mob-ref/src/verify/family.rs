//! Verifying one family: find its files, judge them, then fetch the rows of the bad ones.

use foldhash::HashMap;
use hbase_io::{FamilySchema, FileScanner, KeyRange, Origin, Scan, Scanner};
use howdah_core::Unit;
use serde::{Deserialize, Serialize};

use super::judge::{Judge, Judgement};
use super::keepers::Keepers;
use super::{Run, unchecked};
use crate::listing::Listings;
use crate::tally::{FileTally, Keep, Pass, Tally};
use crate::{Finding, Result, RowKeys, Verdict};

/// Opening a file in HDFS is nearly all waiting, so this many are opened at once for each thread.
const OPENS_PER_THREAD: usize = 8;

pub(super) const SCANNING: &str = "scanning";
pub(super) const JUDGING: &str = "checking the files of";
pub(super) const FINDING_ROWS: &str = "finding the affected rows of";

pub(super) struct FamilyCheck<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) scanner: &'a FileScanner,
    pub(super) family: &'a FamilySchema,
    pub(super) scan: Scan,
}

/// A file, without its list, and the verdict on it.
pub(super) type Judged = (FileTally<()>, Judgement);

/// What a scan saw of its splits, apart from their references.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Scanned {
    pub(super) with_references: Vec<KeyRange>,
    /// Why each that could not be read was not.
    pub(super) failures: Vec<String>,
}

/// Who does the two long steps of a check.
pub(super) trait Workers {
    /// [`FamilyCheck::find_files`] in the whole table, and then [`FamilyCheck::judge`].
    fn survey(&self, check: &FamilyCheck<'_>) -> Result<(Scanned, Vec<Judged>)>;

    /// [`FamilyCheck::find_rows`].
    fn find_rows(
        &self,
        check: &FamilyCheck<'_>,
        splits: &[KeyRange],
        suspects: &[Judged],
    ) -> Result<(Scanned, Tally<()>)>;
}

/// The threads of this process.
pub(super) struct Here;

impl Workers for Here {
    fn survey(&self, check: &FamilyCheck<'_>) -> Result<(Scanned, Vec<Judged>)> {
        let splits = check.scanner.plan(&check.scan, check.run.context)?;
        let (scanned, tally) = check.find_files(&splits)?;
        Ok((scanned, check.judge(tally.files)?))
    }

    fn find_rows(
        &self,
        check: &FamilyCheck<'_>,
        splits: &[KeyRange],
        suspects: &[Judged],
    ) -> Result<(Scanned, Tally<()>)> {
        check.find_rows(splits, suspects)
    }
}

impl<'a> FamilyCheck<'a> {
    pub(super) fn new(
        run: &'a Run<'a>,
        scanner: &'a FileScanner,
        family: &'a FamilySchema,
    ) -> Self {
        let scan = Scan::new().with_family(&family.name).with_only_mob_references();
        Self { run, scanner, family, scan: scan.with_now(run.options.now) }
    }

    /// Gives the findings and the unreadable rows.
    ///
    /// A problem counts only if two looks at the files find it and a cell names the file after
    /// that, so a compaction that retires a file during the run raises no alarm.
    pub(super) fn run(&self, workers: &dyn Workers) -> Result<(Vec<Finding>, RowKeys)> {
        let (Scanned { with_references, mut failures }, judged) = workers.survey(self)?;
        let (mut judged, suspects) = fine_and_suspect(judged);
        let mut unreadable = RowKeys::default();
        if !suspects.is_empty() {
            let (scanned, mut named) = workers.find_rows(self, &with_references, &suspects)?;
            failures.extend(scanned.failures);
            unreadable = named.unreadable;
            for (suspect, judgement) in suspects {
                let found = named.files.binary_search_by_key(&suspect.key(), FileTally::key);
                if let Ok(position) = found {
                    let file = &mut named.files[position];
                    let (rows, kept) = (file.rows, std::mem::take(&mut file.kept));
                    judged.push((FileTally { rows, kept, ..suspect }, judgement));
                }
            }
        }
        judged.sort_by(|left, right| left.0.key().cmp(&right.0.key()));
        let (table, family) = (&self.scanner.schema().name, &self.family.name);
        let failures = failures.into_iter().map(|reason| unchecked(table, family, reason));
        let findings = failures.chain(judged.into_iter().map(|judged| self.finding(judged)));
        Ok((findings.collect(), unreadable))
    }

    pub(super) fn find_files(&self, splits: &[KeyRange]) -> Result<(Scanned, Tally<()>)> {
        let keep = if self.run.options.is_deep { Keep::Fingerprints } else { Keep::Nothing };
        self.scan_all(SCANNING, splits, |_, _| keep)
    }

    /// Looks at each file, and once more at those that are not fine.
    pub(super) fn judge(&self, files: Vec<FileTally<()>>) -> Result<Vec<Judged>> {
        let (mut judged, suspects) = fine_and_suspect(self.look_at(files, &self.run.keepers)?);
        if !suspects.is_empty() {
            let files = suspects.into_iter().map(|(file, _)| file).collect();
            judged.extend(self.look_at(files, &Keepers::new(self.run.root))?);
        }
        judged.iter_mut().for_each(|(file, _)| file.kept = RowKeys::default());
        Ok(judged)
    }

    /// Keeps the rows that the `suspects` affect.
    pub(super) fn find_rows(
        &self,
        splits: &[KeyRange],
        suspects: &[Judged],
    ) -> Result<(Scanned, Tally<()>)> {
        let keeps = suspects.iter().map(|(file, judgement)| {
            let keep = Keep::Rows {
                only: judgement.only.as_ref(),
                are_unreadable: judgement.verdict.is_unreadable(),
            };
            (file.key(), keep)
        });
        let keeps: HashMap<_, _> = keeps.collect();
        let (scanned, mut tally) = self.scan_all(FINDING_ROWS, splits, |owner, file| {
            keeps.get(&(file, owner)).copied().unwrap_or(Keep::Nothing)
        })?;
        tally.files.retain(|file| keeps.contains_key(&file.key()));
        Ok((scanned, tally))
    }

    pub(super) fn stage(&self, step: &str) -> String {
        format!("{step} {} {}", self.scanner.schema().name, self.family.name)
    }

    fn scan_all<'k>(
        &self,
        step: &str,
        splits: &[KeyRange],
        keep: impl Fn(&[u8], &[u8]) -> Keep<'k> + Sync,
    ) -> Result<(Scanned, Tally<()>)> {
        let Run { spiller, context, .. } = self.run;
        let pass =
            Pass { scanner: self.scanner, scan: &self.scan, by_owner: true, spiller, context };
        context.begin(&self.stage(step), Some(splits.len() as u64), Unit::Items);
        let outcomes = context.map(splits, |split| {
            let outcome = pass.run(split, |owner, file| Ok(((), keep(owner, file))));
            context
                .advance(1)
                .map(|()| outcome.map_err(|error| format!("cannot read {split}: {error}")))
        })?;
        let (mut scanned, mut tallies) = (Scanned::default(), Vec::new());
        for outcome in outcomes {
            match outcome {
                Ok(tally) if tally.files.is_empty() => {}
                Ok(tally) => {
                    scanned.with_references.push(tally.range.clone());
                    tallies.push(tally);
                }
                Err(reason) => scanned.failures.push(reason),
            }
        }
        Ok((scanned, Tally::join(tallies)))
    }

    fn look_at(&self, files: Vec<FileTally<()>>, keepers: &Keepers) -> Result<Vec<Judged>> {
        let Run { root, options, context, .. } = *self.run;
        let judge = Judge {
            table: &self.scanner.schema().name,
            is_mob: self.family.is_mob(),
            is_snapshot: self.scanner.origin() != Origin::Files,
            is_deep: options.is_deep,
            listings: Listings::new(root, &self.family.name),
            keepers,
            context,
        };
        let is_waiting = !options.is_deep && !root.location().storage().uri_prefix().is_empty();
        let threads = context.threads() * if is_waiting { OPENS_PER_THREAD } else { 1 };
        context.begin(&self.stage(JUDGING), Some(files.len() as u64), Unit::Items);
        let judgements = context.clone().with_threads(threads).map(&files, |file| {
            context.advance(1)?;
            judge.judge(file)
        })?;
        Ok(files.into_iter().zip(judgements).collect())
    }

    fn finding(&self, (file, Judgement { verdict, reason, mend, .. }): Judged) -> Finding {
        Finding {
            table: self.scanner.schema().name.clone(),
            family: self.family.name.clone(),
            file: file.file.into(),
            verdict,
            reason,
            rows: file.rows,
            affected_rows: file.kept,
            mend,
        }
    }
}

fn fine_and_suspect(mut judged: Vec<Judged>) -> (Vec<Judged>, Vec<Judged>) {
    let suspects = judged.extract_if(.., |(_, found)| found.verdict != Verdict::Fine).collect();
    (judged, suspects)
}
