//! What a count found.

use std::fmt;

use histo::MagnitudeHistogram;

use crate::{Counter, HourlyColumns, RunbookColumns, Time};

/// The statistics of every counter, and the lines that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// One entry for each counter, ordered by host and then by process.
    pub counters: Vec<CounterStats>,
    /// How many lines held no readable record.
    pub unreadable: u64,
    /// The first [`LOCATED_LINES`](Self::LOCATED_LINES) of those, by file and line.
    pub unreadable_lines: Vec<UnreadableLine>,
}

/// The exact counts for one counter.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct CounterStats {
    /// Whose records these are.
    pub counter: Counter,
    /// All its records, with or without a number.
    pub records: u64,
    /// The records without a number.
    pub null_sequences: u64,
    /// The records with a number and without a time.
    pub untimed: u64,
    /// The lowest and the highest number, over all runs.
    pub range: Option<(i64, i64)>,
    /// How many different numbers there are, over all runs.
    pub distinct: u64,
    /// The numbers that are absent between the first and the last of each run.
    pub missing: u64,
    /// The records whose number their run already had.
    pub repeated: u64,
    /// The stretches between restarts, in the order of time.
    pub runs: Vec<Run>,
    /// The lengths of the gaps that make up [`missing`](Self::missing).
    pub gap_lengths: MagnitudeHistogram,
    /// The longest of those gaps.
    pub longest_gap: Option<Gap>,
    /// Why these counts may not be the truth, if the records leave that open.
    pub doubt: Option<Doubt>,
}

/// The records of a counter from one restart to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The lowest number.
    pub first: i64,
    /// The highest number.
    pub last: i64,
    /// The time of the lowest number that has one.
    pub start: Option<Time>,
    /// The time of the highest number that has one.
    pub end: Option<Time>,
    /// The numbers between `first` and `last` that are absent.
    pub missing: u64,
}

/// Consecutive numbers that a run lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Gap {
    /// The first missing number.
    pub first: i64,
    /// The last missing number.
    pub last: i64,
    /// The time of the nearest lower number that has one.
    pub time_before: Option<Time>,
    /// The time of the number that ends the gap.
    pub time_after: Option<Time>,
}

/// Why the records of a counter fit more than one story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Doubt {
    /// The records name no host, so they may come from several.
    NoHost,
    /// No record has a number.
    NoNumbers,
    /// Numbers repeat, and no record has a time that could show a restart.
    NoTimes,
    /// Numbers come again at other times, but not in the way of a restart.
    ReusedNumbers,
    /// A long gap may be the distance between two runs.
    GapOrRestart,
    /// A run of one or two records may be late or early records of its neighbour.
    BriefRun,
    /// Records near a restart fit either run, so the counts may be off by those few.
    ContestedRecords,
    /// Records without a time lie apart from every run. The numbers between are not counted.
    StrayNumbers,
}

/// One word for the state of a counter: the first of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// There is a [`Doubt`].
    Unclear,
    /// Numbers are missing.
    Loss,
    /// Some records have no number.
    Unnumbered,
    /// Records are repeated.
    Repeats,
    /// Each run has each of its numbers once.
    Fine,
}

/// Where a line without a readable record is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnreadableLine {
    /// The path or URI.
    pub file: String,
    /// The line's number, from 1, among the splits of the file that were counted.
    pub line: u64,
    /// What is wrong with it.
    pub flaw: Flaw,
}

/// What makes a line unreadable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Flaw {
    /// It does not begin and end as one JSON object does.
    NotAnObject,
    /// A wanted field holds no string, number or null.
    BadValue,
    /// The sequence is not a whole number of 64 bits.
    BadSequence,
}

impl Report {
    /// How many unreadable lines are located.
    pub const LOCATED_LINES: usize = 10;

    /// Whether every line was read and every counter is [`Verdict::Fine`].
    pub fn is_fine(&self) -> bool {
        self.unreadable == 0 && self.counters.iter().all(|stats| stats.verdict() == Verdict::Fine)
    }

    /// The records of all counters.
    pub fn records(&self) -> u64 {
        self.sum(|stats| stats.records)
    }

    /// The missing numbers of all counters.
    pub fn missing(&self) -> u64 {
        self.sum(|stats| stats.missing)
    }

    /// The repeated records of all counters.
    pub fn repeated(&self) -> u64 {
        self.sum(|stats| stats.repeated)
    }

    /// The restarts of all counters.
    pub fn restarts(&self) -> u64 {
        self.sum(CounterStats::restarts)
    }

    /// The roll-up of the runbook's columns over all counters.
    pub fn hourly(&self) -> HourlyColumns {
        HourlyColumns::of(self.counters.iter().map(CounterStats::runbook))
    }

    /// The lengths of the gaps of all counters.
    pub fn gap_lengths(&self) -> MagnitudeHistogram {
        let mut lengths = MagnitudeHistogram::new();
        self.counters.iter().for_each(|stats| lengths += &stats.gap_lengths);
        lengths
    }

    fn sum(&self, count: impl Fn(&CounterStats) -> u64) -> u64 {
        self.counters.iter().map(count).fold(0, u64::saturating_add)
    }
}

impl CounterStats {
    /// How often the counter started again from a lower number.
    pub fn restarts(&self) -> u64 {
        self.runs.len().saturating_sub(1) as u64
    }

    /// What the runbook's SQL query says of the same records.
    pub fn runbook(&self) -> RunbookColumns {
        RunbookColumns::of(self)
    }

    /// The counts in a word.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self { doubt: Some(_), .. } => Verdict::Unclear,
            Self { missing: 1.., .. } => Verdict::Loss,
            Self { null_sequences: 1.., .. } => Verdict::Unnumbered,
            Self { repeated: 1.., .. } => Verdict::Repeats,
            _ => Verdict::Fine,
        }
    }
}

impl Gap {
    /// How many numbers are missing.
    pub fn length(&self) -> u64 {
        self.last.abs_diff(self.first).saturating_add(1)
    }
}

impl Doubt {
    /// The word for it in saved statistics.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoHost => "no_host",
            Self::NoNumbers => "no_numbers",
            Self::NoTimes => "no_times",
            Self::ReusedNumbers => "reused_numbers",
            Self::GapOrRestart => "gap_or_restart",
            Self::BriefRun => "brief_run",
            Self::ContestedRecords => "contested_records",
            Self::StrayNumbers => "stray_numbers",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Unclear => "unclear",
            Self::Loss => "loss",
            Self::Unnumbered => "unnumbered",
            Self::Repeats => "repeats",
            Self::Fine => "fine",
        })
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoHost => "the records name no host, so they may come from several",
            Self::NoNumbers => "no record has a number",
            Self::NoTimes => "no record has a time, so the repeats may be a restart",
            Self::ReusedNumbers => "numbers come again at other times, which may be a restart",
            Self::GapOrRestart => "the times do not show whether a long gap is loss or a restart",
            Self::BriefRun => "what looks like a restart rests on one or two records",
            Self::ContestedRecords => "a few records near a restart fit either run",
            Self::StrayNumbers => {
                "records without a time lie apart from the rest, perhaps from another hour"
            }
        })
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotAnObject => "not one whole JSON object",
            Self::BadValue => "a wanted field holds no string, number or null",
            Self::BadSequence => "the sequence is not a whole number of 64 bits",
        })
    }
}

impl fmt::Display for UnreadableLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, line {}: {}", self.file, self.line, self.flaw)
    }
}
