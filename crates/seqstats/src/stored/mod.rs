//! The statistics of an hour as Parquet: ours, and those of the Hive table.

mod coverage;
mod read;
mod write;

pub(crate) use coverage::{Coverage, CoveredRun, Numbers};
pub use write::StatsOutput;
pub(crate) use write::state_of;

use crate::{Counter, Figures, Hour, HourlyColumns, RunbookColumns};

/// The key in a Parquet footer that marks our files, and its value.
const VERSION_KEY: &str = "seqstats.version";
const VERSION: &str = "1";

/// Since when the Hive table counts bad requests among the records again.
const BAD_REQUESTS_COUNT_SINCE: [i16; 4] = [2026, 4, 1, 0];

/// The rows of one partition.
pub(crate) struct StoredHour {
    pub(crate) kind: TableKind,
    pub(crate) rows: Vec<StoredRow>,
}

/// Who wrote a table, which its columns tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableKind {
    Ours,
    /// Hive until 2016-11, with all rows counted.
    AllRows,
    /// Hive with `count_incomplete`: rows whose time is `-` or null are left out.
    WithoutUntimed,
    /// Hive with `count_bad_requests`, which are left out until 2026-04.
    WithBadRequests,
}

pub(crate) struct StoredRow {
    pub(crate) counter: Counter,
    pub(crate) columns: RunbookColumns,
    /// `count_incomplete` or `count_bad_requests`.
    pub(crate) bad_rows: u64,
    /// The exact counts, which only our files have.
    pub(crate) missing: u64,
    pub(crate) repeated: u64,
    /// The name of a [`Doubt`](crate::Doubt), in our files.
    pub(crate) doubt: Option<String>,
    pub(crate) coverage: Coverage,
}

impl StoredHour {
    /// Whether the query of that hour's era left the bad rows out of `count_actual`.
    pub(crate) fn leaves_out_bad_rows(&self, hour: Hour) -> bool {
        self.kind != TableKind::WithBadRequests || hour.fields() < BAD_REQUESTS_COUNT_SINCE
    }

    /// The share of bad rows, as the load job has it. Only the Hive table counts them.
    pub(crate) fn percent_bad(&self, hour: Hour) -> f64 {
        let sum =
            |count: fn(&StoredRow) -> u64| self.rows.iter().map(count).fold(0, u64::saturating_add);
        let bad_records = sum(|row| row.bad_rows);
        let left_out = if self.leaves_out_bad_rows(hour) { bad_records } else { 0 };
        let records = sum(|row| row.columns.count_actual).saturating_add(left_out);
        Figures { records, bad_records, ..Figures::default() }.percent_bad()
    }

    /// The loss of the whole hour, as the table's own roll-up has it.
    pub(crate) fn percent_lost(&self) -> Option<f64> {
        match self.kind {
            TableKind::AllRows | TableKind::WithoutUntimed => {
                HourlyColumns::without_zero_min(self.rows.iter().map(|row| row.columns))
                    .percent_lost
            }
            _ => self.percent_lost_of(&self.rows),
        }
    }

    /// The loss of some of its rows: exact in our files, and by the roll-up's formula in Hive's.
    pub(crate) fn percent_lost_of<'a>(
        &self,
        rows: impl IntoIterator<Item = &'a StoredRow>,
    ) -> Option<f64> {
        if self.kind != TableKind::Ours {
            return HourlyColumns::of(rows.into_iter().map(|row| row.columns)).percent_lost;
        }
        let figures = rows.into_iter().map(|row| Figures {
            records: row.columns.count_actual,
            null_sequences: row.columns.count_null_sequence,
            missing: row.missing,
            repeated: row.repeated,
            ..Figures::default()
        });
        figures.reduce(Figures::plus).map(|total| total.percent_lost())
    }
}
