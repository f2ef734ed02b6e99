//! The report and counters of HBase's MobRefReporter.

mod job;
mod spread;
mod status;

use std::io::{BufWriter, Write};

use hbase_io::{Escaped, Root, Scanner};
use histo::MagnitudeHistogram;
use howdah_core::{Context, OutputDir};

use crate::listing::file_name;
use crate::row_keys::KeyEncoder;
use crate::tally::Tally;
use crate::{Result, RowKeys, Sizes};
pub use job::{PartialReport, ReportJob, ReportOptions};
pub use spread::{report_on, report_task};
pub use status::Status;

const REPORT_FILE: &str = "part-r-00000";
const FRAMEWORK_GROUP: &str = "Map-Reduce Framework";

/// The status of every MOB file that a family's visible cells name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The files, sorted by name.
    pub files: Vec<ReportedFile>,
    /// The sizes of the values.
    pub sizes: Sizes,
}

/// One line of a [`Report`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReportedFile {
    /// Its name as the cells have it.
    pub name: Vec<u8>,
    /// Where it was found.
    pub status: Status,
    /// The rows that name it, if its status is a problem.
    pub affected_rows: RowKeys,
}

/// One of the Java job's counters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counter {
    /// Its group, such as `PROBLEM`.
    pub group: &'static str,
    /// Its name, such as `Affected rows`.
    pub name: String,
    /// Its value.
    pub value: u64,
}

/// Does what MobRefReporter does, with the references from `scanner` and the files under `root`.
///
/// # Errors
///
/// If the table has no such MOB family, its cells cannot be read, or a MOB directory cannot be
/// listed.
pub fn report(
    root: &Root,
    scanner: &dyn Scanner,
    options: &ReportOptions,
    context: &Context,
) -> Result<Report> {
    ReportJob::new(root, scanner, options, context)?.run()
}

impl Report {
    /// Whether every file was found where it should be.
    pub fn is_fine(&self) -> bool {
        self.problems().next().is_none()
    }

    fn new(tally: Tally<Status>) -> Self {
        let files = tally.files.into_iter().map(|file| ReportedFile {
            name: file.file.into(),
            status: file.note,
            affected_rows: file.kept,
        });
        Self { files: files.collect(), sizes: tally.sizes }
    }

    /// The files whose status is a problem.
    pub fn problems(&self) -> impl Iterator<Item = &ReportedFile> {
        self.files.iter().filter(|file| file.status.is_problem())
    }

    /// The counters in the order of the Java job's log. It has none for what it never counted.
    pub fn counters(&self) -> Vec<Counter> {
        let affected = || self.problems().map(|file| file.affected_rows.len());
        let per_file: MagnitudeHistogram = affected().collect();
        let Sizes { cells_per_row, cell_sizes, row_sizes } = &self.sizes;
        let totals = [
            (FRAMEWORK_GROUP, "Map input records", cells_per_row.total()),
            (FRAMEWORK_GROUP, "Reduce output records", self.files.len() as u64),
            ("MOB", "NUM_CELLS", cell_sizes.total()),
            ("PROBLEM", "Affected rows", affected().sum()),
            ("PROBLEM", "Problem MOB files", per_file.total()),
        ];
        let totals =
            totals.into_iter().filter(|&(group, _, value)| value > 0 || group == FRAMEWORK_GROUP);
        let mut counters: Vec<_> = totals
            .map(|(group, name, value)| Counter { group, name: name.into(), value })
            .collect();
        for (group, what, unit, histogram) in [
            ("CELLS PER ROW", "rows with", "cells per row", cells_per_row),
            ("ROWS WITH PROBLEMS PER FILE", "HFiles with", "affected rows", &per_file),
            ("SIZES OF CELLS", "cells with size in the", "bytes", cell_sizes),
            ("SIZES OF ROWS", "rows with total size in the", "bytes", row_sizes),
        ] {
            counters.extend(histogram.iter().map(|(bucket, value)| Counter {
                group,
                name: format!("Number of {what} {bucket} of {unit}"),
                value,
            }));
        }
        counters
            .sort_by_cached_key(|one| (one.group != FRAMEWORK_GROUP, one.group, one.name.clone()));
        counters
    }

    /// Writes `part-r-00000` and `_SUCCESS` as the Java job does, and `_counters.tsv`.
    ///
    /// The caller commits `output`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written.
    pub fn write(&self, output: &OutputDir) -> Result<()> {
        let mut file = output.create_file(REPORT_FILE)?;
        self.write_lines(&mut file)?;
        file.close()?;
        let line = |Counter { group, name, value }| format!("{group}\t{name}\t{value}\n");
        let counters: String = self.counters().into_iter().map(line).collect();
        output.write_file("_counters.tsv", counters.as_bytes())?;
        Ok(output.write_file("_SUCCESS", b"")?)
    }

    /// Writes the content of `part-r-00000`. A problem's rows come in ascending order.
    ///
    /// # Errors
    ///
    /// If `output` fails, or row keys that were spilled cannot be read back.
    pub fn write_lines(&self, output: impl Write) -> Result<()> {
        let failed = |cause| howdah_core::Error::io("write", REPORT_FILE, cause);
        let (mut output, mut encoder) =
            (BufWriter::with_capacity(1 << 18, output), KeyEncoder::default());
        for file in &self.files {
            match file_name(&file.name) {
                Some(name) => write!(output, "{}\t{name}", file.status),
                // It could break the line apart.
                None => write!(output, "{}\t{}", file.status, Escaped(&file.name)),
            }
            .map_err(failed)?;
            let mut separator: &[u8] = b"\t";
            file.affected_rows.try_for_each(|key| {
                output.write_all(std::mem::replace(&mut separator, b",")).map_err(failed)?;
                Ok(encoder.write(key, &mut output).map_err(failed)?)
            })?;
            output.write_all(b"\n").map_err(failed)?;
        }
        Ok(output.flush().map_err(failed)?)
    }
}
