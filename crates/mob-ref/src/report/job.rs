use std::fmt;
use std::ops::AddAssign;
use std::time::SystemTime;

use foldhash::HashSet;
use hbase_io::{KeyRange, MobReference, Origin, Root, Row, Scan, Scanner};
use howdah_core::{Context, Unit};
use serde::{Deserialize, Serialize};

use super::status::StatusLookup;
use crate::row_keys::Spiller;
use crate::tally::{Keep, Pass, Tally};
use crate::{Error, Report, Result, RowKeys, Status};

/// How often a split is read again because a compaction retired one of its problem files.
const MOST_REREADS: usize = 3;

/// What [`report`](crate::report) looks at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReportOptions {
    family: String,
    now: SystemTime,
}

/// The steps of [`report`](crate::report), for running its splits on many machines.
///
/// The options, the splits and the partial results all serialise. Their form is for passing
/// between tasks of one release, not for keeping.
///
/// ```no_run
/// use mob_ref::{Context, FileScanner, Location, PartialReport, ReportJob, ReportOptions, Root};
///
/// let (root, context) = (Root::open(&Location::local("/backup/hbase"))?, Context::new());
/// let scanner = FileScanner::table(&root, &"photos".parse()?)?;
/// let job = ReportJob::new(&root, &scanner, &ReportOptions::new("m"), &context)?;
/// let mut all = PartialReport::default();
/// for split in job.plan()? {
///     all += job.work(&split)?;
/// }
/// println!("{} problem files", job.finish(all)?.problems().count());
/// # Ok::<(), mob_ref::Error>(())
/// ```
pub struct ReportJob<'a> {
    root: &'a Root,
    scanner: &'a dyn Scanner,
    family: String,
    pub(super) scan: Scan,
    first_look: StatusLookup,
    pub(super) spiller: Spiller,
    context: &'a Context,
}

/// What some of a [`ReportJob`]'s splits gave. They add up with `+=`, in any order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PartialReport(Vec<Tally<Status>>);

impl ReportOptions {
    /// A report on `family`, with TTLs judged at this moment.
    pub fn new(family: impl Into<String>) -> Self {
        Self { family: family.into(), now: SystemTime::now() }
    }

    /// Judges TTLs at `now`, such as the time when a copy of the root was made.
    #[must_use]
    pub fn with_now(self, now: SystemTime) -> Self {
        Self { now, ..self }
    }
}

impl<'a> ReportJob<'a> {
    /// Checks that the family is a MOB family. The MOB files are sought under `root`.
    ///
    /// # Errors
    ///
    /// [`Error::HBase`] if the table has no such MOB family.
    pub fn new(
        root: &'a Root,
        scanner: &'a dyn Scanner,
        options: &ReportOptions,
        context: &'a Context,
    ) -> Result<Self> {
        let (schema, family) = (scanner.schema(), options.family.clone());
        match scanner.origin() {
            // Thrift1 cannot say, and under another cluster's root every file would seem missing.
            Origin::Gateway(_) => root.read_schema(&schema.name)?.require_mob(&family)?,
            _ => schema.require_mob(&family)?,
        }
        let scan =
            Scan::new().with_family(&family).with_only_mob_references().with_now(options.now);
        let first_look = StatusLookup::new(root, &schema.name, &family);
        Ok(Self {
            root,
            scanner,
            family,
            scan,
            first_look,
            spiller: Spiller::new(context),
            context,
        })
    }

    /// The splits.
    ///
    /// # Errors
    ///
    /// If the regions cannot be listed.
    pub fn plan(&self) -> Result<Vec<KeyRange>> {
        Ok(self.scanner.plan(&self.scan, self.context)?)
    }

    /// Scans one split.
    ///
    /// # Errors
    ///
    /// If its cells cannot be read, or a MOB directory cannot be listed.
    pub fn work(&self, split: &KeyRange) -> Result<PartialReport> {
        Ok(PartialReport(vec![self.tally(split, &self.first_look)?]))
    }

    /// Checks each problem a second time and makes the report.
    ///
    /// # Errors
    ///
    /// [`Error::BadRequest`] unless `all` holds each split once; or if the second look fails.
    pub fn finish(&self, all: PartialReport) -> Result<Report> {
        let PartialReport(mut tallies) = all;
        tallies.sort_unstable_by(|left, right| left.range.cmp(&right.range));
        if let Some(rows) = KeyRange::first_misfit(tallies.iter().map(|tally| &tally.range)) {
            return Err(Error::BadRequest(format!("the partial reports lack or repeat {rows}")));
        }
        self.settle(&mut tallies)?;
        Ok(Report::new(Tally::join(tallies)))
    }

    /// Checks each problem a second time.
    pub(super) fn settle(&self, tallies: &mut [Tally<Status>]) -> Result<()> {
        let mut doubtful: Vec<_> = tallies.iter_mut().collect();
        for rereads_left in (0..=MOST_REREADS).rev() {
            let look = StatusLookup::new(self.root, &self.scanner.schema().name, &self.family);
            let reread = self.context.map(doubtful, |tally| {
                if self.confirm(tally, &look)? || rereads_left == 0 {
                    return Ok::<_, Error>(None);
                }
                *tally = self.tally(&tally.range, &look)?;
                Ok(Some(tally))
            })?;
            doubtful = reread.into_iter().flatten().collect();
        }
        Ok(())
    }

    pub(super) fn run(&self) -> Result<Report> {
        self.finish(PartialReport(self.scan_all(&self.plan()?)?))
    }

    pub(super) fn scan_all(&self, splits: &[KeyRange]) -> Result<Vec<Tally<Status>>> {
        self.context.begin("scanning key ranges", Some(splits.len() as u64), Unit::Items);
        self.context.map(splits, |split| {
            let tally = self.tally(split, &self.first_look)?;
            self.context.advance(1)?;
            Ok(tally)
        })
    }

    fn tally(&self, range: &KeyRange, look: &StatusLookup) -> Result<Tally<Status>> {
        let Self { scanner, scan, spiller, context, .. } = self;
        Pass { scanner: *scanner, scan, by_owner: false, spiller, context }.run(range, |_, file| {
            let status = look.status_of(file)?;
            let rows = Keep::Rows { only: None, are_unreadable: false };
            Ok((status, if status.is_problem() { rows } else { Keep::Nothing }))
        })
    }

    /// Keeps the problems that a later `look` finds too, and that a cell still names after that.
    ///
    /// The first test clears a file that was flushed after the first look. The second clears one
    /// that a compaction retired, which makes the tally stale: then this gives `false`.
    fn confirm(&self, tally: &mut Tally<Status>, look: &StatusLookup) -> Result<bool> {
        let (mut unseen, mut first_row) = (HashSet::default(), None::<Vec<u8>>);
        for file in tally.files.iter_mut().filter(|file| file.note.is_problem()) {
            file.note = look.status_of(&file.file)?;
            if file.note.is_problem() {
                unseen.insert(file.file.clone());
                first_row = first_row.into_iter().chain(file.kept.iter().next().transpose()?).min();
            } else {
                file.kept = RowKeys::default();
            }
        }
        let Some(first_row) = first_row else { return Ok(true) };
        let range = KeyRange::new(first_row, &*tally.range.end);
        let (mut rows, mut row) =
            (self.scanner.rows(&self.scan, &range, self.context)?, Row::new());
        while !unseen.is_empty() && rows.read_row(&mut row)? {
            for reference in row.cells().filter_map(|cell| MobReference::parse(cell.value)) {
                unseen.remove(reference.file);
            }
        }
        tally.files.retain(|file| !unseen.contains(&file.file));
        Ok(unseen.is_empty())
    }
}

impl AddAssign for PartialReport {
    fn add_assign(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

impl fmt::Debug for ReportJob<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ReportJob")
            .field("root", self.root)
            .field("scan", &self.scan)
            .finish_non_exhaustive()
    }
}
