//! What a check found.

use std::fmt;

use crate::Doubt;

/// The verdict on one hour of one source.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HourCheck {
    /// All that applies, the most urgent first. It is never empty.
    pub findings: Vec<Finding>,
    /// The sums over all hosts.
    pub figures: Figures,
    /// Every host that has records or was expected to, by name.
    pub hosts: Vec<HostCheck>,
    /// What else a reader should know, such as what could not be compared. Each is a sentence.
    pub notes: Vec<String>,
}

/// One conclusion, and what it rests on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The conclusion.
    pub diagnosis: Diagnosis,
    /// The facts behind it, in sentences.
    pub evidence: String,
}

/// One host in the hour, with all its processes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HostCheck {
    /// Its name.
    pub host: String,
    /// The first that applies to it.
    pub diagnosis: Diagnosis,
    /// Its counts.
    pub figures: Figures,
    /// What the neighbouring hours could not settle.
    pub doubt: Option<Doubt>,
}

/// The counts of a host or an hour.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The raw records.
    pub records: u64,
    /// Those without a number.
    pub null_sequences: u64,
    /// Those with a number and without a time.
    pub untimed: u64,
    /// Those that lack a time in a log that has times, or the bad requests if they are more.
    pub bad_records: u64,
    /// Those whose number their run already had.
    pub repeated: u64,
    /// The restarts within the hour.
    pub restarts: u64,
    /// The numbers that this hour lacks within its runs.
    pub missing: u64,
    /// Those of them that a neighbouring hour has.
    pub in_neighbour_hours: u64,
    /// Those of them from the hour's very end, which the next may have once it is imported.
    pub awaited: u64,
    /// The numbers that no hour has, between this one's and a neighbour's.
    pub between_hours: u64,
    /// The raw records that the statistics did not see.
    pub arrived_since: u64,
    /// The records that the statistics saw and the raw data no longer has.
    pub vanished_since: u64,
    /// The loss according to the statistics.
    pub stored_percent_lost: Option<f64>,
}

/// What happened to an hour or a host. They are ordered from the most urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Diagnosis {
    /// The importer has not flagged the hour, or the next one may still fill its last gaps.
    ImportUnfinished,
    /// Over the threshold of the records are in no hour, or have gone from the raw data.
    RealLoss,
    /// An expected host has no records.
    SilentHosts,
    /// The records fit more than one story, or too many cannot be counted.
    Unclear,
    /// Too many records of the hour lack a time or are bad requests. No single host gets this.
    BadRecords,
    /// The statistics were taken before the import ended.
    StaleStatistics,
    /// The hour lacks records, but they only landed in a neighbouring hour.
    NeighbouringHour,
    /// Any loss is within the threshold.
    Fine,
}

impl HourCheck {
    /// Whether nobody needs to do anything.
    pub fn is_fine(&self) -> bool {
        !self.diagnosis().needs_action()
    }

    /// The most urgent of the findings.
    pub fn diagnosis(&self) -> Diagnosis {
        self.findings.first().map_or(Diagnosis::Fine, |finding| finding.diagnosis)
    }
}

impl Figures {
    /// The numbers that are in no hour.
    pub fn lost(&self) -> u64 {
        let explained = self.in_neighbour_hours.saturating_add(self.awaited);
        self.missing.saturating_sub(explained).saturating_add(self.between_hours)
    }

    /// [`lost`](Self::lost) as a percentage of the records that there should be.
    pub fn percent_lost(&self) -> f64 {
        self.percent_absent(self.lost())
    }

    /// [`bad_records`](Self::bad_records) as a percentage of the records.
    pub fn percent_bad(&self) -> f64 {
        percent(self.bad_records, self.records)
    }

    /// So many absent numbers as a percentage of them and the present ones.
    pub(super) fn percent_absent(&self, absent: u64) -> f64 {
        let present =
            self.records.saturating_sub(self.null_sequences).saturating_sub(self.repeated);
        percent(absent, present.saturating_add(absent))
    }

    /// The sum of the counts, without a stored percentage.
    pub(crate) fn plus(self, other: Self) -> Self {
        let sum = |count: fn(&Self) -> u64| count(&self).saturating_add(count(&other));
        Self {
            records: sum(|figures| figures.records),
            null_sequences: sum(|figures| figures.null_sequences),
            untimed: sum(|figures| figures.untimed),
            bad_records: sum(|figures| figures.bad_records),
            repeated: sum(|figures| figures.repeated),
            restarts: sum(|figures| figures.restarts),
            missing: sum(|figures| figures.missing),
            in_neighbour_hours: sum(|figures| figures.in_neighbour_hours),
            awaited: sum(|figures| figures.awaited),
            between_hours: sum(|figures| figures.between_hours),
            arrived_since: sum(|figures| figures.arrived_since),
            vanished_since: sum(|figures| figures.vanished_since),
            stored_percent_lost: None,
        }
    }
}

/// Multiplies first, so that a share which is exactly the threshold does not come out above it.
pub(super) fn percent(part: u64, whole: u64) -> f64 {
    part as f64 * 100.0 / whole.max(1) as f64
}

impl Diagnosis {
    /// Whether a person must do something.
    pub fn needs_action(self) -> bool {
        !matches!(self, Self::NeighbouringHour | Self::Fine)
    }

    /// What to do, in a sentence.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::ImportUnfinished => {
                "Wait for the importer, or find out why it lags. Then check again."
            }
            Self::RealLoss => "Escalate: a rerun cannot bring these records back.",
            Self::SilentHosts => "Escalate, unless these hosts were taken out of service.",
            Self::Unclear => "Look at this hour's counters and gaps before trusting it.",
            Self::BadRecords => "Escalate: a rerun would find the same records.",
            Self::StaleStatistics => {
                "Rerun the load job and every job that depends on it, for this source and hour."
            }
            Self::NeighbouringHour => "Nothing to recover: an alarm about these records is false.",
            Self::Fine => "Nothing to do.",
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::ImportUnfinished => "import_unfinished",
            Self::RealLoss => "real_loss",
            Self::SilentHosts => "silent_hosts",
            Self::Unclear => "unclear",
            Self::BadRecords => "bad_records",
            Self::StaleStatistics => "stale_statistics",
            Self::NeighbouringHour => "neighbouring_hour",
            Self::Fine => "fine",
        })
    }
}
